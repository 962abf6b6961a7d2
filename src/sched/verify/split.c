/* Replays a split schedule. No lane touches another's cells, so one lane stands for each warp. */
#include "sched/split/split.h"

#include "sched/cells.h"
#include "sched/verify/shadow.h"
#include "sched/verify/versions.h"
#include "util/text.h"

/* Where and when an ordered effect ran. */
typedef struct {
    uint32_t warp, epoch; /* epochs count from 1 */
} effect_record;

typedef struct {
    arena *memory;
    const split_schedule *schedule;
    const ir_dependences *dependences;
    shadow_memory *shadow;
    uint32_t *holders;      /* by node: the set of warps that have it */
    uint32_t *versions;     /* by warp, then by array: each warp has arrays of its own */
    effect_record *effects; /* by node */
    uint32_t epoch;
    const char *fault;
} replay;

static void report(replay *r, const char *deed, uint32_t number, const char *flaw) {
    if (!r->fault)
        r->fault = arena_printf(r->memory, "a warp %s %u %s", deed, number, flaw);
}

static void define(void *context, ir_value value, uint32_t warp) {
    ((replay *)context)->holders[ir_number(value)] |= 1U << warp;
}

static void use(void *context, ir_value value, uint32_t warp) {
    replay *r = context;
    if (value && !ir_is_constant(r->schedule->outline->graph, value) &&
        !(r->holders[ir_number(value)] >> warp & 1))
        report(r, "uses node", ir_number(value), "without having it");
}

static void replay_effect(replay *r, uint32_t warp, uint32_t n) {
    uint32_t before = r->dependences->last_effect[n];
    effect_record last = r->effects[before];
    if (before && (!last.epoch || (last.warp != warp && last.epoch == r->epoch)))
        report(r, "runs node", n, "before the store that it must follow");
    r->effects[n] = (effect_record){warp, r->epoch};
}

static void replay_run(replay *r, uint32_t warp, const thread_step *step) {
    const ir_outline *outline = r->schedule->outline;
    visit_definitions(outline, step, define, r, warp);
    visit_uses(outline, step, use, r, warp);
    replay_effect(r, warp, step->node);
    uint32_t array =
        replay_versions(outline, step, r->versions + (size_t)warp * outline->graph->arrays.count);
    if (array)
        report(r, "uses array", array, "without having that version");
}

static void replay_step(replay *r, uint32_t warp, const split_step *step) {
    const ir_outline *outline = r->schedule->outline;
    if (step->kind == SPLIT_RUN) {
        replay_run(r, warp, &step->step);
        return;
    }
    ir_value value = ir_value_of(step->step.node);
    (step->kind == SPLIT_READ ? define : use)(r, value, warp);
    for (uint32_t part = 0; part < cells_of_type(ir_get(outline->graph, value)->type); part++)
        (step->kind == SPLIT_READ ? shadow_read : shadow_write)(r->shadow, warp * WARP_SIZE,
                                                                step->cell + part, value + part);
}

const char *verify_split(arena *memory, const split_schedule *schedule) {
    const ir_graph *graph = schedule->outline->graph;
    replay r = {memory, schedule, ir_dependences_of(memory, schedule->outline),
                shadow_new(memory, schedule->cells), .epoch = 1};
    r.holders = NEW(memory, uint32_t, graph->nodes.count);
    r.versions = NEW(memory, uint32_t, (size_t)schedule->warps * graph->arrays.count);
    r.effects = NEW(memory, effect_record, graph->nodes.count);
    uint32_t next[MAX_WARPS] = {0}, waiting;
    do {
        waiting = 0;
        for (uint32_t warp = 0; warp < schedule->warps; warp++) {
            const warp_program *program = &schedule->programs[warp];
            while (next[warp] < program->count && program->at[next[warp]].kind != SPLIT_BARRIER)
                replay_step(&r, warp, &program->at[next[warp]++]);
            waiting += next[warp]++ < program->count;
        }
        shadow_block_barrier(r.shadow);
        r.epoch++;
    } while (waiting == schedule->warps);

    if (waiting)
        return "some warps wait at a barrier that others never reach";
    return r.fault ? r.fault : shadow_fault(r.shadow);
}
