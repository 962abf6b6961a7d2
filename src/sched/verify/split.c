/* Replays a split schedule. No lane touches another's cells, so one lane stands for each warp.
 * Shared loops go round twice; and for each depth there is a replay in which those run no round. */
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
    uint32_t epoch, skipped_depth;
    bool repeats; /* such a replay leaves the versions of arrays to the plain one */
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

static void check_versions(replay *r, uint32_t warp, const thread_step *step) {
    const ir_outline *outline = r->schedule->outline;
    uint32_t array =
        replay_versions(outline, step, r->versions + (size_t)warp * outline->graph->arrays.count);
    if (array && !r->repeats)
        report(r, "uses array", array, "without having that version");
}

static void replay_run(replay *r, uint32_t warp, const thread_step *step) {
    const ir_outline *outline = r->schedule->outline;
    visit_definitions(outline, step, define, r, warp);
    visit_uses(outline, step, use, r, warp);
    replay_effect(r, warp, step->node);
    check_versions(r, warp, step);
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

/* ---- Shared loops ---- */

typedef struct {
    uint32_t next;
    uint32_t
        *entries; /* by region: the step that follows its SPLIT_ENTER, or 0 in its second round */
} cursor;

/* The values that a warp got inside a loop are out of its sight after the round. */
static void forget_round(replay *r, uint32_t warp, const split_step *leave) {
    const split_step *step = leave - 1;
    for (; step->kind != SPLIT_ENTER || step->step.node != leave->step.node; step--)
        if (step->kind == SPLIT_READ ||
            (step->kind == SPLIT_RUN && step->step.kind == STEP_STATEMENT))
            r->holders[step->step.node] &= ~(1U << warp);
}

static void replay_boundary(replay *r, uint32_t warp, const thread_step *step) {
    const ir_outline *outline = r->schedule->outline;
    const ir_region *loop =
        &outline->graph->regions.at[outline->graph->nodes.at[step->node].detail];
    visit_boundary_uses(r->schedule, step, warp, use, r);
    if (step->kind == STEP_OPEN) {
        define(r, loop->index, warp);
        for (uint32_t c = 0; c < loop->carries.count; c++)
            r->holders[ir_number(loop->carries.at[c])] |=
                r->schedule->carriers[ir_number(loop->carries.at[c])] & 1U << warp;
        replay_effect(r, warp, step->node);
    }
    r->effects[step->node].epoch = r->epoch - 1; /* a barrier comes before each boundary */
    if (warp == r->schedule->array_warp)
        check_versions(r, warp, step);
}

/* Gives whether the warp has come to a barrier, and not to its end. */
static bool run_to_barrier(replay *r, uint32_t warp, cursor *at) {
    const warp_program *program = &r->schedule->programs[warp];
    const ir_graph *graph = r->schedule->outline->graph;
    while (at->next < program->count) {
        const split_step *step = &program->at[at->next++];
        uint32_t region = graph->nodes.at[step->step.node].detail;
        if (step->kind == SPLIT_BARRIER)
            return true;
        if (step->kind == SPLIT_ENTER) {
            replay_boundary(r, warp, &step->step);
            at->entries[region] = at->next;
            if (graph->regions.at[region].depth == r->skipped_depth)
                while (program->at[at->next++].step.node != step->step.node)
                    continue;
        } else if (step->kind == SPLIT_LEAVE) {
            replay_boundary(r, warp, &step->step);
            forget_round(r, warp, step);
            if (at->entries[region] && graph->regions.at[region].kind == IR_LOOP && r->repeats)
                at->next = at->entries[region];
            at->entries[region] = 0;
        } else {
            replay_step(r, warp, step);
        }
    }
    return false;
}

static const char *replay_all(arena *memory, const split_schedule *schedule, uint32_t skipped_depth,
                              bool repeats) {
    const ir_graph *graph = schedule->outline->graph;
    replay r = {memory,
                schedule,
                ir_dependences_of(memory, schedule->outline),
                shadow_new(memory, schedule->cells),
                .epoch = 1,
                .skipped_depth = skipped_depth,
                .repeats = repeats};
    r.holders = NEW(memory, uint32_t, graph->nodes.count);
    r.versions = NEW(memory, uint32_t, (size_t)schedule->warps * graph->arrays.count);
    r.effects = NEW(memory, effect_record, graph->nodes.count);
    cursor *cursors = NEW(memory, cursor, schedule->warps);
    for (uint32_t warp = 0; warp < schedule->warps; warp++)
        cursors[warp] = (cursor){0, NEW(memory, uint32_t, graph->regions.count)};
    uint32_t waiting;
    do {
        waiting = 0;
        for (uint32_t warp = 0; warp < schedule->warps; warp++)
            waiting += run_to_barrier(&r, warp, &cursors[warp]);
        shadow_block_barrier(r.shadow);
        r.epoch++;
    } while (waiting == schedule->warps);

    if (waiting)
        return "some warps wait at a barrier that others never reach";
    return r.fault ? r.fault : shadow_fault(r.shadow);
}

const char *verify_split(arena *memory, const split_schedule *schedule) {
    const ir_graph *graph = schedule->outline->graph;
    const char *fault = replay_all(memory, schedule, 0, false);
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < schedule->programs[0].count; i++) {
        const split_step *step = &schedule->programs[0].at[i];
        if (step->kind == SPLIT_ENTER) {
            uint32_t depth = graph->regions.at[graph->nodes.at[step->step.node].detail].depth;
            deepest = depth > deepest ? depth : deepest;
        }
    }
    for (uint32_t depth = 0; !fault && deepest && depth <= deepest; depth++)
        fault = replay_all(memory, schedule, depth, true);
    return fault;
}
