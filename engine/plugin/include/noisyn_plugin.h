/* The plugin ABI of noisyn; see docs/plugins.md. Generated from engine/plugin/src/abi.rs: do not edit. */

#ifndef NOISYN_PLUGIN_H
#define NOISYN_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The version that a plugin states in `NoisynPlugin`. It rises with any change to the layouts here.
#define NOISYN_ABI_VERSION 1

// Values of `NoisynType.kind`. Booleans, bit-vectors (zero-extended), floats (IEEE bits) and dates (milliseconds)
// lie in words; integers and decimals (digits << 8 | scale) in wides; texts and lists in texts.
#define NOISYN_BOOL 0

#define NOISYN_BITS 1

#define NOISYN_INT 2

#define NOISYN_DECIMAL 3

#define NOISYN_FLOAT 4

#define NOISYN_DATE 5

#define NOISYN_TEXT 6

#define NOISYN_LIST 7

#define NOISYN_OPAQUE 8

// Values of `NoisynColumn.layout`.
#define NOISYN_WORDS 0

#define NOISYN_WIDES 1

#define NOISYN_TEXTS 2

// Values of `NoisynNode.kind`.
#define NOISYN_INPUT 0

#define NOISYN_HOLE 1

#define NOISYN_LITERAL 2

#define NOISYN_APPLY 3

// Values of `NoisynComponent.kind`.
#define NOISYN_LIBRARY 0

#define NOISYN_GENERATOR 1

#define NOISYN_SAMPLER 2

#define NOISYN_DOMAIN 3

// Bits of `NoisynOperator.laws`, which docs/plugins.md defines.
#define NOISYN_COMMUTATIVE 1

#define NOISYN_LOW_BITS (1 << 1)

#define NOISYN_SELECT (1 << 2)

#define NOISYN_INVERTS_FIRST (1 << 3)

#define NOISYN_INVERTS_SECOND (1 << 4)

#define NOISYN_CONCATENATES (1 << 5)

#define NOISYN_SUBSTRING (1 << 6)

#define NOISYN_SLICES (1 << 16)

#define NOISYN_FINDS (1 << 17)

#define NOISYN_MEASURES (1 << 18)

#define NOISYN_ADDS (1 << 19)

#define NOISYN_SUBTRACTS (1 << 20)

#define NOISYN_RECOVERS (1 << 21)

#define NOISYN_TABULATES (1 << 22)

// Stands for "no limit" in `max_nodes` and `max_errors`.
#define NOISYN_UNBOUNDED 18446744073709551615ull

// How every function answers, so that no memory changes owner.
//
// The callee calls `give` once for each result, or `fail` with a message, on the calling thread and before it
// returns. Arguments and results are lent for the length of the call alone. Strings are UTF-8 and end in a zero.
typedef struct NoisynReply {
    void *payload;
    void (*give)(void *payload, const void *result);
    void (*fail)(void *payload, const char *message);
} NoisynReply;

// A plugin's entry point. It is called `noisyn_plugin`, or `NAME_plugin` in the file `libNAME.so`.
typedef void (*NoisynEntryPoint)(const struct NoisynReply *reply);

// The state behind an object's functions. Whoever keeps the object calls `retain`, and in the end `release`, on any
// thread. Either may be null; without `retain`, `release` is called once.
typedef struct NoisynHandle {
    const void *payload;
    void (*retain)(const void *payload);
    void (*release)(const void *payload);
} NoisynHandle;

// `items` may be null if `count` is 0.
typedef struct NoisynNumbers {
    const uint32_t *items;
    size_t count;
} NoisynNumbers;

typedef struct NoisynType {
    uint8_t kind;
    // Of a bit-vector: 1 to 64.
    uint8_t width;
    bool is_signed;
} NoisynType;

// `items` may be null if `count` is 0.
typedef struct NoisynArray_Type {
    const struct NoisynType *items;
    size_t count;
} NoisynArray_Type;

// A name with its value.
typedef struct NoisynPair {
    const char *name;
    const char *value;
} NoisynPair;

// `items` may be null if `count` is 0.
typedef struct NoisynArray_Pair {
    const struct NoisynPair *items;
    size_t count;
} NoisynArray_Pair;

// `data` points to `rows` 64-bit words, to `rows` aligned 128-bit wides, or to UTF-8 in which text `i` lies between
// `offsets[i]` and `offsets[i + 1]`.
typedef struct NoisynColumn {
    uint32_t layout;
    size_t rows;
    const void *data;
    const size_t *offsets;
} NoisynColumn;

// `items` may be null if `count` is 0.
typedef struct NoisynArray_Column {
    const struct NoisynColumn *items;
    size_t count;
} NoisynArray_Column;

// `items` may be null if `count` is 0.
typedef struct NoisynLanes {
    const uint8_t *const *items;
    size_t count;
} NoisynLanes;

// Computes an operator on a block of rows. Its functions are called from several threads at once.
typedef struct NoisynKernel {
    struct NoisynHandle handle;
    // Gives the results as one `NoisynColumn`, or as several in order.
    void (*apply)(const void *payload, struct NoisynArray_Column operands, const struct NoisynReply *reply);
    // Optional. Writes the results for operands packed in aligned lanes of `lane` bytes, each operand as long as
    // `out`, and returns true; or returns false. It gives nothing, but may fail.
    bool (*apply_lanes)(const void *payload,
                        size_t lane,
                        struct NoisynLanes operands,
                        uint8_t *out,
                        size_t bytes,
                        const struct NoisynReply *reply);
    // Optional. As `apply`, but solves for the operand at `position`, which holds the wanted result.
    void (*invert)(const void *payload,
                   size_t position,
                   struct NoisynArray_Column operands,
                   const struct NoisynReply *reply);
} NoisynKernel;

typedef struct NoisynNode {
    uint32_t kind;
    struct NoisynType ty;
    // The position of the input, the hole, or the operator in `NoisynGrammar.operators`.
    size_t index;
    // Earlier nodes.
    struct NoisynNumbers operands;
    // Of a literal: one row.
    struct NoisynColumn value;
} NoisynNode;

// `items` may be null if `count` is 0.
typedef struct NoisynArray_Node {
    const struct NoisynNode *items;
    size_t count;
} NoisynArray_Node;

// Operands first, the root last.
typedef struct NoisynTerm {
    struct NoisynArray_Node nodes;
} NoisynTerm;

// An operator at fixed types.
typedef struct NoisynOperator {
    const char *name;
    // May be null.
    const char *symbol;
    struct NoisynNumbers indices;
    struct NoisynArray_Type operands;
    struct NoisynType result;
    uint64_t laws;
    // Templates by target language.
    struct NoisynArray_Pair forms;
    // A library's operator has a kernel, a user's a body, and a domain's neither.
    struct NoisynKernel kernel;
    struct NoisynTerm body;
} NoisynOperator;

// `items` may be null if `count` is 0.
typedef struct NoisynArray_Operator {
    const struct NoisynOperator *items;
    size_t count;
} NoisynArray_Operator;

typedef struct NoisynInput {
    const char *name;
    struct NoisynType ty;
} NoisynInput;

// `items` may be null if `count` is 0.
typedef struct NoisynArray_Input {
    const struct NoisynInput *items;
    size_t count;
} NoisynArray_Input;

// `items` may be null if `count` is 0.
typedef struct NoisynSizes {
    const size_t *items;
    size_t count;
} NoisynSizes;

typedef struct NoisynRule {
    struct NoisynTerm pattern;
    // The nonterminal of each hole.
    struct NoisynSizes holes;
    double weight;
} NoisynRule;

// `items` may be null if `count` is 0.
typedef struct NoisynArray_Rule {
    const struct NoisynRule *items;
    size_t count;
} NoisynArray_Rule;

typedef struct NoisynNonterminal {
    const char *name;
    struct NoisynType ty;
    struct NoisynArray_Rule rules;
    // It also derives every constant.
    bool constants;
} NoisynNonterminal;

// `items` may be null if `count` is 0.
typedef struct NoisynArray_Nonterminal {
    const struct NoisynNonterminal *items;
    size_t count;
} NoisynArray_Nonterminal;

typedef struct NoisynGrammar {
    // A body uses only operators before its own.
    struct NoisynArray_Operator operators;
    struct NoisynArray_Input inputs;
    // The start first.
    struct NoisynArray_Nonterminal nonterminals;
    uint64_t max_nodes;
} NoisynGrammar;

// What a generator, sampler or domain is made from.
typedef struct NoisynSetup {
    struct NoisynGrammar grammar;
    uint64_t max_errors;
    // Of the regularizer: 0 additive over rules, 1 never less than a subterm's, 2 unknown.
    uint32_t growth;
    bool description_length;
    bool custom_loss;
    // The regularizer is just the number of instructions.
    bool by_instructions;
    struct NoisynArray_Column unlabelled;
    struct NoisynArray_Pair options;
    uint64_t seed;
    size_t memory;
    size_t programs;
} NoisynSetup;

// An operator library, or the maker of a generator, sampler or domain. Callable from any thread.
typedef struct NoisynComponent {
    uint32_t kind;
    const char *name;
    const char *summary;
    struct NoisynHandle handle;
    // Not of a library. Gives a `NoisynGenerator`, `NoisynSampler` or `NoisynDomain`.
    void (*create)(const void *payload, const struct NoisynSetup *setup, const struct NoisynReply *reply);
    // Of a library. Gives the `NoisynOperator` that a name or symbol stands for at these types, or nothing.
    void (*resolve)(const void *payload,
                    const char *name,
                    struct NoisynNumbers indices,
                    struct NoisynArray_Type operands,
                    const struct NoisynReply *reply);
    // Of a library. Gives a `NoisynEntry` for each operator.
    void (*catalogue)(const void *payload, const struct NoisynReply *reply);
    // Of a library, and optional. Gives a `const char *`: the source code that its forms for a target language use.
    void (*helpers)(const void *payload, const char *target, const struct NoisynReply *reply);
} NoisynComponent;

// `items` may be null if `count` is 0.
typedef struct NoisynArray_Component {
    const struct NoisynComponent *items;
    size_t count;
} NoisynArray_Component;

// What the entry point gives. `abi_version` stays first, and `NoisynReply` stays as it is, in every version.
typedef struct NoisynPlugin {
    uint32_t abi_version;
    const char *name;
    struct NoisynArray_Component components;
} NoisynPlugin;

// One line of a library's catalogue.
typedef struct NoisynEntry {
    const char *name;
    const char *signature;
    const char *summary;
} NoisynEntry;

typedef struct NoisynExamples {
    struct NoisynArray_Column inputs;
    struct NoisynColumn outputs;
    double tolerance;
} NoisynExamples;

// The cost on one sample. Callable from any thread.
typedef struct NoisynJudge {
    const void *payload;
    // Gives a `NoisynScore`, or nothing for a program outside the grammar.
    void (*score)(const void *payload, const struct NoisynTerm *program, const struct NoisynReply *reply);
    // Gives a `NoisynScore`, without penalty and doubt, for these values on the sample.
    void (*risk)(const void *payload, const struct NoisynColumn *predicted, const struct NoisynReply *reply);
    // Gives a double.
    void (*penalty)(const void *payload,
                    const struct NoisynTerm *term,
                    double weight,
                    double bits,
                    const struct NoisynReply *reply);
} NoisynJudge;

// The host's threads and clock. Callable from any thread.
typedef struct NoisynHost {
    const void *payload;
    bool (*should_stop)(const void *payload);
    size_t (*threads)(const void *payload);
    void (*parallel)(const void *payload, size_t count, void (*job)(const void *state, size_t index), const void *state);
    void (*note)(const void *payload, const char *text);
} NoisynHost;

typedef struct NoisynRound {
    struct NoisynNumbers rows;
    // Null if a domain has the data.
    const struct NoisynExamples *examples;
    struct NoisynJudge judge;
    struct NoisynHost host;
} NoisynRound;

typedef struct NoisynGenerator {
    struct NoisynHandle handle;
    // Gives a `NoisynGenerated`.
    void (*generate)(const void *payload, const struct NoisynRound *round, const struct NoisynReply *reply);
} NoisynGenerator;

// `items` may be null if `count` is 0.
typedef struct NoisynArray_Term {
    const struct NoisynTerm *items;
    size_t count;
} NoisynArray_Term;

typedef struct NoisynGenerated {
    // The best first.
    struct NoisynArray_Term programs;
    // The first is proved best on the sample.
    bool exact;
    // No other program is without error on the sample.
    bool complete;
    bool out_of_memory;
    // It would have gone on, but for a limit on steps in its own options.
    bool out_of_effort;
} NoisynGenerated;

typedef struct NoisynScore {
    double risk;
    double penalty;
    size_t errors;
    bool over_bound;
    // 0 if the program explains the sample; 1 over the noise bound, 2 a poor fit, 3 too few rows.
    uint32_t doubt;
} NoisynScore;

// The dataset and the programs so far. `rows` may be null, for all rows.
typedef struct NoisynExplored {
    const void *payload;
    size_t size;
    struct NoisynArray_Term programs;
    struct NoisynArray_Term latest;
    // Gives a `NoisynLosses` that lasts as long as this struct, or nothing.
    void (*losses)(const void *payload, size_t program, const struct NoisynReply *reply);
    // Gives a double.
    void (*risk)(const void *payload,
                 size_t program,
                 const struct NoisynNumbers *rows,
                 const struct NoisynReply *reply);
} NoisynExplored;

typedef struct NoisynSampler {
    struct NoisynHandle handle;
    // Gives a `NoisynNumbers` of at least `size` distinct rows.
    void (*sample)(const void *payload,
                   const struct NoisynExplored *explored,
                   size_t size,
                   const struct NoisynHost *host,
                   const struct NoisynReply *reply);
} NoisynSampler;

// Its functions are called from several threads at once.
typedef struct NoisynDomain {
    struct NoisynHandle handle;
    size_t size;
    // Gives a double. `rows` may be null, for all rows.
    void (*risk)(const void *payload,
                 const struct NoisynTerm *program,
                 const struct NoisynNumbers *rows,
                 const struct NoisynReply *reply);
    // Optional. Gives a `NoisynLosses`, or nothing.
    void (*losses)(const void *payload, const struct NoisynTerm *program, const struct NoisynReply *reply);
} NoisynDomain;

// `items` may be null if `count` is 0.
typedef struct NoisynFloats {
    const float *items;
    size_t count;
} NoisynFloats;

// The loss on each example.
typedef struct NoisynFloats NoisynLosses;

#endif  /* NOISYN_PLUGIN_H */
