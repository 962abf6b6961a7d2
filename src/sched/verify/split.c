/* Replays a split schedule. No lane touches another's cells, so one lane stands for each warp. */
#include "sched/split/split.h"

#include "sched/cells.h"
#include "sched/verify/ledger.h"
#include "util/text.h"

typedef struct {
    const split_schedule *schedule;
    ledger *book;
    uint32_t *holders; /* by node: the set of warps that have it */
    uint32_t lacking;  /* a node that some warp used without having it */
} replay;

static void define(void *context, ir_value value, uint32_t warp) {
    ((replay *)context)->holders[ir_number(value)] |= 1U << warp;
}

static void use(void *context, ir_value value, uint32_t warp) {
    replay *r = context;
    if (value && !ir_is_constant(r->schedule->outline->graph, value) &&
        !(r->holders[ir_number(value)] >> warp & 1))
        r->lacking = ir_number(value);
}

static void replay_step(replay *r, uint32_t warp, const split_step *step) {
    const ir_outline *outline = r->schedule->outline;
    if (step->kind == SPLIT_RUN) {
        visit_definitions(outline, &step->step, define, r, warp);
        visit_uses(outline, &step->step, use, r, warp);
        return;
    }
    ir_value value = ir_value_of(step->step.node);
    (step->kind == SPLIT_READ ? define : use)(r, value, warp);
    for (uint32_t part = 0; part < cells_of_type(ir_get(outline->graph, value)->type); part++)
        (step->kind == SPLIT_READ ? ledger_read : ledger_write)(r->book, warp * WARP_SIZE,
                                                                step->cell + part, value + part);
}

const char *verify_split(arena *memory, const split_schedule *schedule) {
    replay r = {schedule, ledger_new(memory, schedule->cells),
                NEW(memory, uint32_t, schedule->outline->graph->nodes.count), 0};
    uint32_t next[MAX_WARPS] = {0}, waiting;
    do {
        waiting = 0;
        for (uint32_t warp = 0; warp < schedule->warps; warp++) {
            const warp_program *program = &schedule->programs[warp];
            while (next[warp] < program->count && program->at[next[warp]].kind != SPLIT_BARRIER)
                replay_step(&r, warp, &program->at[next[warp]++]);
            waiting += next[warp]++ < program->count;
        }
        ledger_block_barrier(r.book);
    } while (waiting == schedule->warps);

    if (waiting)
        return "some warps wait at a barrier that others never reach";
    if (r.lacking)
        return arena_printf(memory, "a warp uses node %u without having it", r.lacking);
    return ledger_fault(r.book);
}
