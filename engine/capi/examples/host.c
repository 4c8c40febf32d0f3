/* An example host, in the C that C++ also compiles.
 *
 *     cc host.c $(pkg-config --cflags --libs noisyn) -o host
 */
#include <stdio.h>
#include <stdlib.h>

#include <noisyn.h>

static void check(NoisynError *error) {
    if (error != NULL) {
        fprintf(stderr, "error: %s\n", noisyn_error_message(error));
        noisyn_error_delete(error);
        exit(1);
    }
}

/* Prints a string of the library's, and deletes it. */
static void say(const char *label, char *text) {
    printf("%s: %s\n", label, text != NULL ? text : "undefined");
    noisyn_string_delete(text);
}

/* Prints a report's rule and outliers, and gives its program. */
static NoisynProgram *show(const char *label, NoisynReport *report) {
    NoisynProgram *program;
    NoisynSummary summary;
    char *text;
    check(noisyn_report_program(report, &program));
    check(noisyn_program_text(program, &text));
    say(label, text);
    check(noisyn_report_summary(report, &summary));
    for (size_t index = 0; index < summary.outliers; index++) {
        NoisynOutlier outlier;
        check(noisyn_report_outlier(report, index, &outlier));
        printf("  row %zu holds %s, and should hold %s\n", outlier.row, outlier.expected, outlier.predicted);
    }
    noisyn_report_delete(report);
    return program;
}

static NoisynTable *table_of(const int64_t *x, const int64_t *y, size_t rows) {
    const NoisynSeries columns[] = {{"x", NOISYN_INT64S, x}, {"y", NOISYN_INT64S, y}};
    NoisynTable *table;
    check(noisyn_table_new(columns, 2, rows, &table));
    return table;
}

static void learn_and_use(const NoisynEngine *engine) {
    const int64_t x[] = {2, 5, 10, 15, -2}, y[] = {3, 6, 11, 16, -2};
    NoisynTable *table = table_of(x, y, 5), *predicted;
    NoisynOptions *options;
    NoisynReport *report;
    check(noisyn_options_new(&options));
    check(noisyn_options_set(options, "spec", "bitsyn"));
    check(noisyn_options_set(options, "timeout", "600"));
    check(noisyn_engine_learn(engine, table, options, &report));
    noisyn_options_delete(options);
    NoisynProgram *program = show("learned", report), *copy;

    char *text;
    check(noisyn_program_to_json(program, &text));
    check(noisyn_program_from_json(engine, text, &copy));
    noisyn_string_delete(text);
    const char *cells[] = {"41"};
    check(noisyn_program_call(copy, cells, 1, &text));
    say("on 41", text);
    check(noisyn_program_predict(copy, table, &predicted));
    check(noisyn_table_cell(predicted, 4, 0, &text));
    say("on the last row", text);
    check(noisyn_program_export(engine, copy, "smtlib", "next", NULL, &text));
    say("exported", text);

    noisyn_table_delete(predicted);
    noisyn_table_delete(table);
    noisyn_program_delete(copy);
    noisyn_program_delete(program);
}

static const char *scramble(void *key, const NoisynValue *operands, size_t count, NoisynValue *result) {
    (void)count;
    result->bits = (operands[0].bits * *(const uint64_t *)key) ^ (operands[0].bits >> 3);
    return NULL;
}

static const char *differs(void *payload, const NoisynValue *operands, size_t count, NoisynValue *result) {
    (void)payload, (void)count;
    result->number = operands[0].bits != operands[1].bits;
    return NULL;
}

static void own_operator_and_loss(NoisynEngine *engine) {
    static uint64_t key = 37;
    check(noisyn_engine_add_operator(engine, "scramble(u8) -> u8", scramble, &key));
    int64_t x[30], y[30];
    for (int row = 0; row < 30; row++) {
        x[row] = row;
        y[row] = row == 7 ? 0 : (((row + 1) * 37) ^ ((row + 1) >> 3)) & 0xff;
    }
    NoisynTable *table = table_of(x, y, 30);
    NoisynOptions *options;
    NoisynReport *report;
    check(noisyn_options_new(&options));
    check(noisyn_options_set(options, "spec",
                             "{ version: 1, inputs: u8, output: u8, grammar: { S: [input, 1, S + S, scramble(S)] } }"));
    check(noisyn_options_set(options, "threads", "1"));
    check(noisyn_options_set_loss(options, differs, NULL));
    check(noisyn_engine_learn(engine, table, options, &report));
    noisyn_program_delete(show("with an operator", report));
    noisyn_options_delete(options);
    noisyn_table_delete(table);
}

static const char *black_box(void *questions, const NoisynValue *inputs, size_t count, NoisynValue *answer) {
    (void)count;
    ++*(int *)questions;
    answer->bits = inputs[0].bits & (inputs[0].bits - 1);
    return NULL;
}

static void ask(const NoisynEngine *engine) {
    NoisynOptions *options;
    NoisynReport *report;
    int questions = 0;
    check(noisyn_options_new(&options));
    check(noisyn_options_set(options, "spec", "{ version: 1, inputs: u8, output: u8, grammar: { S: [input, 1, S - S, S & S] } }"));
    check(noisyn_options_set(options, "threads", "1"));
    check(noisyn_engine_ask(engine, NULL, black_box, &questions, options, &report));
    noisyn_program_delete(show(questions > 0 ? "by asking" : "without asking", report));
    noisyn_options_delete(options);
}

static void cancel(void *options, const char *news) {
    (void)news;
    check(noisyn_options_cancel((const NoisynOptions *)options));
}

static void cancel_and_fail(const NoisynEngine *engine) {
    const int64_t x[] = {1, 2, 3, 4, 5, 6}, y[] = {1, 4, 9, 16, 25, 0};
    NoisynTable *table = table_of(x, y, 6);
    NoisynOptions *options;
    NoisynReport *report;
    check(noisyn_options_new(&options));
    check(noisyn_options_set_progress(options, cancel, options));
    check(noisyn_engine_learn(engine, table, options, &report));
    noisyn_report_delete(report);

    check(noisyn_options_set(options, "target", "z"));
    NoisynError *error = noisyn_engine_learn(engine, table, options, &report);
    printf("%s: %s\n", noisyn_error_kind(error) == NOISYN_ERROR_KIND_DATA ? "data" : "other", noisyn_error_message(error));
    noisyn_error_delete(error);
    noisyn_options_delete(options);
    noisyn_table_delete(table);
}

int main(void) {
    NoisynEngine *engine;
    check(noisyn_engine_new(&engine));
    learn_and_use(engine);
    own_operator_and_loss(engine);
    ask(engine);
    cancel_and_fail(engine);
    noisyn_engine_delete(engine);
    return 0;
}
