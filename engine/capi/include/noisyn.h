/* The C interface of noisyn; see docs/c.md. Generated from engine/capi/src: do not edit.
 *
 * Errors.    A function that can fail returns NULL, or a NoisynError that the caller deletes. It then sets a handle
 *            or string that it was to give to NULL. A null or invalid argument is an error; `options` may be NULL.
 * Ownership. The caller owns what it gets through a `T **`, and gives it to `noisyn_T_delete`, which ignores NULL.
 *            A `const` pointer that it gets lasts as long as the handle that it came from. Arguments are copied.
 * Threads.   Any number of threads may use a handle at once, as long as all pass it as `const`.
 * Text.      Strings and paths are UTF-8 and end in a zero.
 */

#ifndef NOISYN_H
#define NOISYN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Defined in noisyn_plugin.h.
struct NoisynPlugin;

// `NoisynSeries.kind` for `const char *` values, which are read as a file's cells are. NULL is blank.
#define NOISYN_STRINGS 1

// For `int64_t` values.
#define NOISYN_INT64S 2

// For `uint64_t` values.
#define NOISYN_UINT64S 3

// For `double` values, which are read to 15 digits. NaN is blank.
#define NOISYN_DOUBLES 4

// What an error is about.
typedef enum {
    // There is no error.
    NOISYN_ERROR_KIND_NONE,
    // The call itself: a null or invalid argument, or an unknown name.
    NOISYN_ERROR_KIND_USAGE,
    // The content of a table, a saved program or a model.
    NOISYN_ERROR_KIND_DATA,
    // A spec or a SyGuS file.
    NOISYN_ERROR_KIND_SPEC,
    // A plugin, a callback, or a search that could not go on.
    NOISYN_ERROR_KIND_ENGINE,
    // Reading or writing.
    NOISYN_ERROR_KIND_IO,
    // Work that has no partial result was cancelled.
    NOISYN_ERROR_KIND_CANCELLED,
    // A bug in noisyn.
    NOISYN_ERROR_KIND_PANIC,
} NoisynErrorKind;

// How far a result can be trusted.
typedef enum {
    // The program explains the data, and none costs less.
    NOISYN_STATUS_OPTIMAL,
    // The program explains the data, and is the best that was found.
    NOISYN_STATUS_BEST,
    // Nothing that was found explains the data, so no row is blamed.
    NOISYN_STATUS_UNEXPLAINED,
} NoisynStatus;

// Asks a model. It remembers the last text, so that asking again in the same file parses little.
typedef struct NoisynCompleter NoisynCompleter;

// A set of plugins. Engines are independent, and what one gives may outlive it.
typedef struct NoisynEngine NoisynEngine;

// A failure.
typedef struct NoisynError NoisynError;

// A completion model.
typedef struct NoisynModel NoisynModel;

// Settings and callbacks, for any number of calls.
typedef struct NoisynOptions NoisynOptions;

// A function from some columns of a table to one more.
typedef struct NoisynProgram NoisynProgram;

// The rule, the rows that break it, and the blanks filled.
typedef struct NoisynReport NoisynReport;

// Named columns of cells.
typedef struct NoisynTable NoisynTable;

// A name that may stand at the cursor.
typedef struct {
    // The whole name, the typed letters included.
    const char *text;
    double probability;
} NoisynCandidate;

// The likeliest first.
typedef struct {
    const NoisynCandidate *items;
    size_t count;
} NoisynCandidates;

// An operand or the result of a `NoisynFunction`. An operand has every member that applies to its type.
typedef struct {
    // A Boolean, or a bit-vector with zeros above. The result, for those types.
    uint64_t bits;
    // The nearest double to a number of any type. The result, for a float and for a loss.
    double number;
    // Any other value, as a cell would hold it. The result for those types, which is copied once the function returns.
    const char *text;
    // There is no value. An oracle skips a question by setting it.
    bool is_undefined;
} NoisynValue;

// Computes `result`, which starts as all zeros. Returns NULL, or a message that ends the search with an error.
// It must not throw, or leave by `longjmp`.
typedef const char *(*NoisynFunction)(void *payload, const NoisynValue *operands, size_t count, NoisynValue *result);

// Hears a line of news, on any of the call's threads.
typedef void (*NoisynListener)(void *payload, const char *news);

// What `noisyn_program_apply` met.
typedef struct {
    size_t rows;
    // The rows whose target differs from the prediction.
    size_t broken;
    // The rows that have no prediction.
    size_t unhandled;
} NoisynApplied;

// A report in brief.
typedef struct {
    NoisynStatus status;
    // The same in words.
    const char *message;
    // The number of rows that have a target.
    size_t rows;
    // The number of those that break the program.
    size_t outliers;
} NoisynSummary;

// A row that breaks the program.
typedef struct {
    // Its position among the data rows, from 0.
    size_t row;
    // The target's cell.
    const char *expected;
    // What the program says that it should be.
    const char *predicted;
} NoisynOutlier;

// One column of the host's data.
typedef struct {
    const char *name;
    uint32_t kind;
    // An array with a value for each row.
    const void *values;
} NoisynSeries;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "1.2.0".
const char *noisyn_version(void);

// What went wrong, where, and how to fix it. NULL for NULL.
const char *noisyn_error_message(const NoisynError *error);

// What the error is about.
NoisynErrorKind noisyn_error_kind(const NoisynError *error);

void noisyn_error_delete(NoisynError *error);

// Deletes a string that the library gave. `free` must not be used on one.
void noisyn_string_delete(char *string);

// Learns a model from the source files under a folder. The option "language" is needed, and is set first.
NoisynError *noisyn_engine_train(const NoisynEngine *engine,
                                 const char *folder,
                                 const NoisynOptions *options,
                                 NoisynModel **out);

// Opens a saved model. `grammar` is NULL for a bundled language, or else the path of its grammar, whose code runs.
NoisynError *noisyn_model_open(const char *path, const char *grammar, NoisynModel **out);

void noisyn_model_delete(NoisynModel *model);

// Saves it in a file, which appears whole or not at all.
NoisynError *noisyn_model_save(const NoisynModel *model, const char *path);

// Scores it on the source files under a folder, and gives the JSON of `noisyn eval --json`.
NoisynError *noisyn_model_evaluate(const NoisynEngine *engine,
                                   const NoisynModel *model,
                                   const char *folder,
                                   const NoisynOptions *options,
                                   char **out);

// A completer that also draws on the source files under the folder `project`, as they are now, unless that is NULL.
NoisynError *noisyn_completer_new(const NoisynModel *model, const char *project, NoisynCompleter **out);

void noisyn_completer_delete(NoisynCompleter *completer);

// Ranks names for the cursor between two texts. `path` places the file in the project. The candidates last until the
// completer's next call.
NoisynError *noisyn_completer_complete(NoisynCompleter *completer,
                                       const char *path,
                                       const char *before,
                                       const char *after,
                                       NoisynCandidates *out);

// The programs, contexts and counts behind the first candidate for that cursor. It is empty if there is none.
NoisynError *noisyn_completer_explain(NoisynCompleter *completer,
                                      const char *path,
                                      const char *before,
                                      const char *after,
                                      char **out);

// An engine with the bundled plugins.
NoisynError *noisyn_engine_new(NoisynEngine **out);

void noisyn_engine_delete(NoisynEngine *engine);

// Adds the plugin in a shared library. That runs its code, so it must be trusted.
NoisynError *noisyn_engine_load_plugin(NoisynEngine *engine, const char *path);

// Adds the host's own libraries, generators, samplers and domains, as a plugin's entry point would give them.
NoisynError *noisyn_engine_add_plugin(NoisynEngine *engine, const struct NoisynPlugin *plugin);

// Adds an operator with a signature such as "mix(u32, u32) -> u32". `function` is called from several threads at once,
// and equal operands must give equal results. `payload` must outlive the engine and the programs that it gives.
NoisynError *noisyn_engine_add_operator(NoisynEngine *engine,
                                        const char *signature,
                                        NoisynFunction function,
                                        void *payload);

// Learns the rule behind one column, finds the rows that break it, and fills those that are blank.
NoisynError *noisyn_engine_learn(const NoisynEngine *engine,
                                 const NoisynTable *table,
                                 const NoisynOptions *options,
                                 NoisynReport **out);

// Learns by asking `oracle` for the output on some inputs, one call at a time. The questions are the blank rows of
// `table`, or are made up if that is NULL.
NoisynError *noisyn_engine_ask(const NoisynEngine *engine,
                               const NoisynTable *table,
                               NoisynFunction oracle,
                               void *payload,
                               const NoisynOptions *options,
                               NoisynReport **out);

// Solves the text of a SyGuS file, and gives the standard's response: a `define-fun`, `infeasible` or `fail`.
NoisynError *noisyn_engine_sygus(const NoisynEngine *engine,
                                 const char *source,
                                 const NoisynOptions *options,
                                 char **out);

// Finds a smaller expression with the same value. `is_proved`, unless it is NULL, learns whether Z3 proved that, or
// whether it was only tested.
NoisynError *noisyn_engine_simplify(const NoisynEngine *engine,
                                    const char *expression,
                                    const NoisynOptions *options,
                                    bool *is_proved,
                                    NoisynProgram **out);

// Runs a spec whose data and cost come from a plugin's domain, and gives the JSON of `noisyn solve --json`.
NoisynError *noisyn_engine_solve(const NoisynEngine *engine,
                                 const char *spec,
                                 const NoisynOptions *options,
                                 char **out);

// The specs, plugins, operators and languages, as JSON: `[{"title", "items": [{"name", "summary"}]}]`.
NoisynError *noisyn_engine_list(const NoisynEngine *engine, char **out);

// The YAML of a bundled spec.
NoisynError *noisyn_engine_spec(const NoisynEngine *engine, const char *name, char **out);

// Checks a spec, which is a bundled name, a path or the YAML itself, and gives an outline of its grammar.
NoisynError *noisyn_engine_check(const NoisynEngine *engine, const char *spec, char **out);

// Checks the text of a SyGuS file, and gives an outline of its grammar.
NoisynError *noisyn_engine_check_sygus(const NoisynEngine *engine, const char *source, char **out);

// Runs and tests the plugin in a shared library, and gives JSON: `{"plugin", "components": [], "faults": []}`.
// `spec` is NULL, or names a domain of the plugin.
NoisynError *noisyn_engine_check_plugin(const NoisynEngine *engine,
                                        const char *path,
                                        const char *spec,
                                        uint64_t seed,
                                        char **out);

// Installs Z3 for this user with pip, unless it is there, and gives the library's path.
NoisynError *noisyn_install_z3(char **out);

NoisynError *noisyn_options_new(NoisynOptions **out);

void noisyn_options_delete(NoisynOptions *options);

// Sets the option that the command line calls `--name`, with `_` for `-`: "target", "max_errors", "timeout".
// A list, such as "inputs", gains one item. The call that uses the options checks them.
NoisynError *noisyn_options_set(NoisynOptions *options, const char *name, const char *value);

// Sets the loss of a row for `noisyn_engine_learn`. `function` gets the predicted and the expected value, from several
// threads at once, and gives a `number` that is not negative.
NoisynError *noisyn_options_set_loss(NoisynOptions *options, NoisynFunction function, void *payload);

// Tells `listener` of progress.
NoisynError *noisyn_options_set_progress(NoisynOptions *options, NoisynListener listener, void *payload);

// Ends every call that uses these options, now or later. A search gives its best program so far.
// It may be called from another thread, a callback or a signal handler.
NoisynError *noisyn_options_cancel(const NoisynOptions *options);

void noisyn_program_delete(NoisynProgram *program);

// The program in infix.
NoisynError *noisyn_program_text(const NoisynProgram *program, char **out);

// The number of columns that it takes.
NoisynError *noisyn_program_inputs(const NoisynProgram *program, size_t *out);

// The name of the input at `index`.
NoisynError *noisyn_program_input(const NoisynProgram *program, size_t index, char **out);

// Its value on a cell for each input, or NULL where it is undefined.
NoisynError *noisyn_program_call(const NoisynProgram *program, const char *const *cells, size_t count, char **out);

// Its value on each row, as a table of one column. A cell is empty where there is none.
NoisynError *noisyn_program_predict(const NoisynProgram *program, const NoisynTable *table, NoisynTable **out);

// Streams the table in the file `source` to the file `destination`, with one more column, `predicted`.
NoisynError *noisyn_program_apply(const NoisynEngine *engine,
                                  const NoisynProgram *program,
                                  const char *source,
                                  const char *destination,
                                  const NoisynOptions *options,
                                  NoisynApplied *out);

// Saves it in a file, which appears whole or not at all.
NoisynError *noisyn_program_save(const NoisynProgram *program, const char *path);

// Loads a saved program. The engine must have its operators.
NoisynError *noisyn_program_load(const NoisynEngine *engine, const char *path, NoisynProgram **out);

// The text that `noisyn_program_save` writes.
NoisynError *noisyn_program_to_json(const NoisynProgram *program, char **out);

// As `noisyn_program_load`, from that text.
NoisynError *noisyn_program_from_json(const NoisynEngine *engine, const char *json, NoisynProgram **out);

// Source code that stands alone, in "c", "rust", "python", "javascript", "sql" or "smtlib". `name` names the
// function and `table_name` the table that SQL reads; either may be NULL.
NoisynError *noisyn_program_export(const NoisynEngine *engine,
                                   const NoisynProgram *program,
                                   const char *language,
                                   const char *name,
                                   const char *table_name,
                                   char **out);

void noisyn_report_delete(NoisynReport *report);

// The status and the counts.
NoisynError *noisyn_report_summary(const NoisynReport *report, NoisynSummary *out);

// The outlier at `index`, in the table's order.
NoisynError *noisyn_report_outlier(const NoisynReport *report, size_t index, NoisynOutlier *out);

// A copy of the best program. If the status is unexplained, it is only the best try, and there may be none.
NoisynError *noisyn_report_program(const NoisynReport *report, NoisynProgram **out);

// The whole report as "text", "json" or "html".
NoisynError *noisyn_report_format(const NoisynReport *report, const char *format, char **out);

// Copies `count` columns of `rows` values each.
NoisynError *noisyn_table_new(const NoisynSeries *columns, size_t count, size_t rows, NoisynTable **out);

// Reads a CSV, TSV, JSON, JSON Lines or xlsx file. It takes the options of `noisyn_engine_learn`.
NoisynError *noisyn_table_read(const NoisynEngine *engine,
                               const char *path,
                               const NoisynOptions *options,
                               NoisynTable **out);

void noisyn_table_delete(NoisynTable *table);

// The number of data rows.
NoisynError *noisyn_table_rows(const NoisynTable *table, size_t *out);

// A cell. Rows and columns count from 0.
NoisynError *noisyn_table_cell(const NoisynTable *table, size_t row, size_t column, char **out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* NOISYN_H */
