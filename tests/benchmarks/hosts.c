/* The C side of hosts.py, which says what `hosts FEATURE SIZE SECONDS` does. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include <noisyn.h>

static NoisynEngine *engine;
static NoisynOptions *options;
static NoisynProgram *program;
static NoisynModel *model;
static NoisynSeries columns[2];
static size_t rows;
static char *before, result[1 << 16];

static void check(NoisynError *error) {
    if (error != NULL) {
        fprintf(stderr, "%s\n", noisyn_error_message(error));
        exit(1);
    }
}

static void keep(char *text) {
    snprintf(result, sizeof result, "%s", text);
    noisyn_string_delete(text);
}

static void keep_program(NoisynProgram *found) {
    char *text;
    check(noisyn_program_text(found, &text));
    keep(text);
    noisyn_program_delete(found);
}

static void keep_rule(NoisynReport *report) {
    NoisynProgram *found;
    check(noisyn_report_program(report, &found));
    keep_program(found);
    noisyn_report_delete(report);
}

static void learn(void) {
    NoisynTable *table;
    NoisynReport *report;
    check(noisyn_table_new(columns, 2, rows, &table));
    check(noisyn_engine_learn(engine, table, NULL, &report));
    keep_rule(report);
    noisyn_table_delete(table);
}

static const char *oracle(void *payload, const NoisynValue *inputs, size_t count, NoisynValue *answer) {
    answer->bits = inputs[0].bits & (inputs[0].bits - 1);
    return NULL;
}

static void ask(void) {
    NoisynReport *report;
    check(noisyn_engine_ask(engine, NULL, oracle, NULL, options, &report));
    keep_rule(report);
}

static void predict(void) {
    NoisynTable *table, *predicted;
    char *text;
    check(noisyn_table_new(columns, 1, rows, &table));
    check(noisyn_program_predict(program, table, &predicted));
    check(noisyn_table_cell(predicted, 0, 0, &text));
    keep(text);
    noisyn_table_delete(predicted);
    noisyn_table_delete(table);
}

static void apply(void) {
    NoisynApplied applied;
    check(noisyn_program_apply(engine, program, "data.csv", "out.csv", NULL, &applied));
    sprintf(result, "%zu", applied.broken);
}

static void save(void) {
    NoisynProgram *copy;
    check(noisyn_program_save(program, "copy.json"));
    check(noisyn_program_load(engine, "copy.json", &copy));
    keep_program(copy);
}

static void export(void) {
    char *text;
    check(noisyn_program_export(engine, program, "c", NULL, NULL, &text));
    keep(text);
}

static void train(void) {
    struct stat file;
    check(noisyn_engine_train(engine, "corpus", options, &model));
    check(noisyn_model_save(model, "js.model"));
    noisyn_model_delete(model);
    assert(stat("js.model", &file) == 0);
    sprintf(result, "%zu", (size_t)file.st_size);
}

static void complete(void) {
    NoisynCompleter *completer;
    NoisynCandidates candidates;
    check(noisyn_completer_new(model, NULL, &completer));
    check(noisyn_completer_complete(completer, "", before, "", &candidates));
    snprintf(result, sizeof result, "%s", candidates.items[0].text);
    noisyn_completer_delete(completer);
}

/* A file's bytes, and a zero. */
static void *slurp(const char *path, size_t *size) {
    struct stat file;
    assert(stat(path, &file) == 0);
    char *bytes = calloc((*size = file.st_size) + 1, 1);
    assert(fread(bytes, 1, *size, fopen(path, "rb")) == *size);
    return bytes;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static int rising(const void *a, const void *b) { return *(const double *)a < *(const double *)b ? -1 : 1; }

static void measure(double seconds, void (*work)(void)) {
    static double times[1 << 20];
    size_t count = 0;
    for (const double start = now(); count == 0 || (now() - start < seconds && count < 1 << 20); count++) {
        const double then = now();
        work();
        times[count] = now() - then;
    }
    qsort(times, count, sizeof *times, rising);
    printf("%g %s\n", times[count / 2], result);
}

int main(int count, char **arguments) {
    const char *names[] = {"learn", "ask", "predict", "apply", "save", "export", "train", "complete"};
    void (*const works[])(void) = {learn, ask, predict, apply, save, export, train, complete};
    size_t feature = 0, size;
    assert(count == 4);
    while (strcmp(names[feature], arguments[1]) != 0) {
        assert(++feature < sizeof names / sizeof *names);
    }
    const int64_t *numbers = slurp("numbers", &size);
    rows = size / 16;
    columns[0] = (NoisynSeries){"x", NOISYN_INT64S, numbers};
    columns[1] = (NoisynSeries){"y", NOISYN_INT64S, numbers + rows};
    check(noisyn_engine_new(&engine));
    check(noisyn_options_new(&options));
    check(noisyn_program_load(engine, "program.json", &program));
    if (works[feature] == ask) {
        check(noisyn_options_set(options, "confirmations", arguments[2]));
    } else if (works[feature] == train) {
        check(noisyn_options_set(options, "language", "javascript"));
    } else if (works[feature] == complete) {
        check(noisyn_model_open("js.model", NULL, &model));
        before = slurp("before.js", &size);
    }
    measure(atof(arguments[3]), works[feature]);
}
