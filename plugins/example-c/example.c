/* An example plugin in plain C: an operator library, a generator and a sampler.
 *
 *     cc -shared -fPIC -I engine/plugin/include plugins/example-c/example.c -o libexample.so
 */
#include <stdlib.h>
#include <string.h>

#include <noisyn_plugin.h>

static void give(const NoisynReply *reply, const void *result) { reply->give(reply->payload, result); }
static void fail(const NoisynReply *reply, const char *message) { reply->fail(reply->payload, message); }

/* The library has one operator, `reverse`, at every width. A kernel's payload is its width. */

static void reverse(const void *payload, NoisynArray_Column operands, const NoisynReply *reply) {
    enum { BLOCK = 256 };
    const unsigned width = (unsigned)(uintptr_t)payload;
    const uint64_t *words = operands.items[0].data;
    const size_t rows = operands.items[0].rows;
    /* Results are only lent, and may come in several pieces, so they can lie on the stack. */
    for (size_t start = 0; start < rows; start += BLOCK) {
        uint64_t results[BLOCK] = {0};
        NoisynColumn column = {.layout = NOISYN_WORDS, .data = results};
        for (; column.rows < BLOCK && start + column.rows < rows; column.rows++) {
            for (unsigned bit = 0; bit < width; bit++) {
                results[column.rows] |= (words[start + column.rows] >> bit & 1) << (width - 1 - bit);
            }
        }
        give(reply, &column);
    }
}

/* It is its own inverse. */
static void unreverse(const void *payload, size_t position, NoisynArray_Column operands, const NoisynReply *reply) {
    (void)position;
    reverse(payload, operands, reply);
}

static void resolve(const void *payload, const char *name, NoisynNumbers indices, NoisynArray_Type operands,
                    const NoisynReply *reply) {
    (void)payload;
    if (strcmp(name, "reverse") != 0 || indices.count != 0 || operands.count != 1 ||
        operands.items[0].kind != NOISYN_BITS) {
        return;
    }
    const NoisynHandle width = {.payload = (const void *)(uintptr_t)operands.items[0].width};
    const NoisynOperator found = {
        .name = "reverse",
        .operands = operands,
        .result = operands.items[0],
        .laws = NOISYN_INVERTS_FIRST,
        .kernel = {.handle = width, .apply = reverse, .invert = unreverse},
    };
    give(reply, &found);
}

static void catalogue(const void *payload, const NoisynReply *reply) {
    (void)payload;
    give(reply, &(NoisynEntry){"reverse", "(bits) -> bits", "The bits in the opposite order"});
}

/* The generator tries each unary operator of the grammar on each input. The judge says what is in the grammar. */

typedef struct {
    size_t count;
    NoisynNode programs[][2];
} Candidates;

static const uint32_t FIRST_NODE = 0;

typedef struct {
    bool is_given;
    NoisynScore score;
    const NoisynReply *outer;
    bool has_failed;
} Verdict;

static void take_score(void *payload, const void *score) {
    Verdict *verdict = payload;
    verdict->is_given = true;
    verdict->score = *(const NoisynScore *)score;
}

static void pass_failure(void *payload, const char *message) {
    Verdict *verdict = payload;
    verdict->has_failed = true;
    fail(verdict->outer, message);
}

static bool beats(NoisynScore one, NoisynScore other) {
    return one.over_bound != other.over_bound ? other.over_bound : one.risk + one.penalty < other.risk + other.penalty;
}

static void generate(const void *payload, const NoisynRound *round, const NoisynReply *reply) {
    const Candidates *candidates = payload;
    NoisynTerm best = {0};
    NoisynScore least = {0};
    for (size_t index = 0; index < candidates->count && !round->host.should_stop(round->host.payload); index++) {
        const NoisynTerm program = {{candidates->programs[index], 2}};
        Verdict verdict = {.outer = reply};
        round->judge.score(round->judge.payload, &program, &(NoisynReply){&verdict, take_score, pass_failure});
        if (verdict.has_failed) {
            return;
        }
        if (verdict.is_given && (best.nodes.count == 0 || beats(verdict.score, least))) {
            best = program;
            least = verdict.score;
        }
    }
    give(reply, &(NoisynGenerated){.programs = {&best, best.nodes.count > 0}});
}

static void release(const void *payload) { free((void *)payload); }

static bool same(NoisynType a, NoisynType b) {
    return a.kind == b.kind && a.width == b.width && a.is_signed == b.is_signed;
}

static void create_generator(const void *payload, const NoisynSetup *setup, const NoisynReply *reply) {
    (void)payload;
    /* The setup is only lent, so what is needed later is copied. */
    const NoisynGrammar *grammar = &setup->grammar;
    const size_t most = grammar->operators.count * grammar->inputs.count;
    Candidates *candidates = calloc(1, sizeof *candidates + most * sizeof candidates->programs[0]);
    if (candidates == NULL) {
        fail(reply, "out of memory");
        return;
    }
    for (size_t index = 0; index < grammar->operators.count; index++) {
        const NoisynOperator *applied = &grammar->operators.items[index];
        for (size_t input = 0; applied->operands.count == 1 && input < grammar->inputs.count; input++) {
            if (same(applied->operands.items[0], grammar->inputs.items[input].ty)) {
                NoisynNode *nodes = candidates->programs[candidates->count++];
                nodes[0] = (NoisynNode){.kind = NOISYN_INPUT, .ty = applied->operands.items[0], .index = input};
                nodes[1] = (NoisynNode){
                    .kind = NOISYN_APPLY, .ty = applied->result, .index = index, .operands = {&FIRST_NODE, 1}};
            }
        }
    }
    give(reply, &(NoisynGenerator){.handle = {.payload = candidates, .release = release}, .generate = generate});
}

/* The sampler takes rows at even steps through the dataset. It has no state. */

static void sample(const void *payload, const NoisynExplored *explored, size_t size, const NoisynHost *host,
                   const NoisynReply *reply) {
    (void)payload, (void)host;
    const size_t wanted = size < 16 ? 16 : size, count = wanted < explored->size ? wanted : explored->size;
    uint32_t *rows = calloc(count + 1, sizeof *rows);
    if (rows == NULL) {
        fail(reply, "out of memory");
        return;
    }
    for (size_t index = 0; index < count; index++) {
        rows[index] = (uint32_t)(index * explored->size / count);
    }
    give(reply, &(NoisynNumbers){rows, count});
    free(rows);
}

static void create_sampler(const void *payload, const NoisynSetup *setup, const NoisynReply *reply) {
    (void)payload, (void)setup;
    give(reply, &(NoisynSampler){.sample = sample});
}

void noisyn_plugin(const NoisynReply *reply) {
    static const NoisynComponent components[] = {
        {.kind = NOISYN_LIBRARY, .name = "mirror", .summary = "Bit reversal", .resolve = resolve, .catalogue = catalogue},
        {.kind = NOISYN_GENERATOR, .name = "unary", .summary = "One operator on one input", .create = create_generator},
        {.kind = NOISYN_SAMPLER, .name = "spaced", .summary = "Rows at even steps", .create = create_sampler},
    };
    give(reply, &(NoisynPlugin){NOISYN_ABI_VERSION, "example-c", {components, sizeof components / sizeof *components}});
}
