#include "ir/passes/probes.h"

#include "ir/passes/canonical.h"
#include "ir/passes/copier.h"
#include "ir/passes/select.h"

typedef struct {
    const ir_outline *before, *after;
} replacement;

/* A function that several others call is stripped once. */
typedef struct {
    arena *memory, *scratch;
    VECTOR(replacement) done;
} stripper;

static bool is_not_a_probe(const ir_node *effect, const void *unused) {
    (void)unused;
    return effect->op != IR_PROBE;
}

/* Outputs of calls that only a probe read go too. */
static const ir_outline *copy_without_probes(const stripper *s, const ir_graph *graph,
                                             const ir_function *functions) {
    ir_copier c = ir_begin_copy(s->memory, ir_outline_for(s->scratch, graph, is_not_a_probe, NULL));
    c.is_verbatim = true;
    c.functions = functions;
    ir_copy_members(&c, 0);
    return ir_canonical(s->memory, ir_narrow_calls(s->memory, ir_finish_copy(&c)));
}

static const ir_outline *strip(stripper *s, const ir_outline *outline) {
    for (uint32_t i = 0; i < s->done.count; i++)
        if (s->done.at[i].before == outline)
            return s->done.at[i].after;
    const ir_graph *graph = outline->graph;
    ir_function *functions = NEW(s->scratch, ir_function, graph->functions.count);
    bool has_probes = graph->labels.count;
    for (uint32_t f = 0; f < graph->functions.count; f++) {
        functions[f] = graph->functions.at[f];
        functions[f].body = strip(s, functions[f].body);
        has_probes |= functions[f].body != graph->functions.at[f].body;
    }
    replacement made = {outline, has_probes ? copy_without_probes(s, graph, functions) : outline};
    PUSH(s->scratch, s->done, made);
    return made.after;
}

const ir_outline *ir_strip_probes(arena *memory, const ir_outline *outline) {
    stripper s = {memory, .scratch = arena_child(memory)};
    outline = strip(&s, outline);
    arena_destroy(s.scratch);
    return outline;
}
