/* The C side of hosts.py: `hosts FILE REPEATS` prints the median seconds to learn and to predict. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <noisyn.h>

static NoisynEngine *engine;
static NoisynProgram *program;
static NoisynSeries columns[2];
static size_t rows;

static void learn(void) {
    NoisynTable *table;
    NoisynReport *report;
    assert(!noisyn_table_new(columns, 2, rows, &table) && !noisyn_engine_learn(engine, table, NULL, &report));
    assert(program != NULL || !noisyn_report_program(report, &program));
    noisyn_report_delete(report);
    noisyn_table_delete(table);
}

static void predict(void) {
    NoisynTable *table, *predicted;
    assert(!noisyn_table_new(columns, 1, rows, &table) && !noisyn_program_predict(program, table, &predicted));
    noisyn_table_delete(predicted);
    noisyn_table_delete(table);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static int rising(const void *a, const void *b) { return *(const double *)a < *(const double *)b ? -1 : 1; }

static double median(int repeats, void (*work)(void)) {
    double times[repeats];
    for (int index = 0; index < repeats; index++) {
        const double start = now();
        work();
        times[index] = now() - start;
    }
    qsort(times, repeats, sizeof *times, rising);
    return times[repeats / 2];
}

int main(int count, char **arguments) {
    FILE *file = count == 3 ? fopen(arguments[1], "rb") : NULL;
    assert(file != NULL && fseek(file, 0, SEEK_END) == 0);
    rows = ftell(file) / 16;
    int64_t *numbers = malloc(16 * rows);
    rewind(file);
    assert(fread(numbers, 16, rows, file) == rows && !noisyn_engine_new(&engine));
    columns[0] = (NoisynSeries){"x", NOISYN_INT64S, numbers};
    columns[1] = (NoisynSeries){"y", NOISYN_INT64S, numbers + rows};
    learn();
    const double learning = median(atoi(arguments[2]), learn), predicting = median(atoi(arguments[2]), predict);
    char *text;
    assert(!noisyn_program_text(program, &text));
    printf("%g %g %s\n", learning, predicting, text);
}
