#include "ir/diff/tape_plan.h"

#include "ir/bounds.h"
#include "util/error.h"

#include <string.h>

/* In elements for each problem. A graph that has arrays of its own gets so many times theirs too.
 */
enum { TAPE_BUDGET = 4096, COPIES_OF_ARRAYS = 64 };

/* A loop whose count has no bound is mostly short, so its tapes are kept small. */
enum { UNBOUNDED_DIGIT_BITS = 4 };

static size_t size_of(const ir_graph *graph, const ir_node *node) {
    const ir_array *array = &graph->arrays.at[node->array];
    return node->array ? (size_t)array->rows * array->columns : 1;
}

static size_t budget_of(const ir_outline *source) {
    size_t budget = TAPE_BUDGET;
    for (uint32_t n = 1; n < source->graph->nodes.count; n++)
        if (source->live[n] && source->graph->nodes.at[n].op == IR_ARRAY)
            budget += COPIES_OF_ARRAYS * size_of(source->graph, &source->graph->nodes.at[n]);
    return budget < IR_MAX_ARRAY_ELEMENTS ? budget : IR_MAX_ARRAY_ELEMENTS;
}

static size_t state_size(const ir_outline *source, uint32_t region) {
    size_t size = 0;
    FOR_EACH_MEMBER (member, source, region)
        if (source->graph->nodes.at[*member].op == IR_CARRY)
            size += size_of(source->graph, &source->graph->nodes.at[*member]);
    return size;
}

/* With the fewest digits that fit in `room`, or else with binary ones. */
static tape_plan checkpoints_within(const ir_outline *source, uint32_t region, size_t room) {
    uint32_t most_rounds = ir_most_rounds(source->graph, &source->graph->regions.at[region]),
             bits = 2;
    while (1ULL << bits < most_rounds)
        bits++;
    for (uint32_t digits = bits == 32 ? 32 / UNBOUNDED_DIGIT_BITS : 2;; digits++) {
        tape_plan plan = {CHECKPOINTS, .digit_bits = (bits + digits - 1) / digits};
        plan.rows = 1 + digits * ((1U << plan.digit_bits) - 1);
        if (plan.digit_bits == 1 || plan.rows * state_size(source, region) <= room)
            return plan;
    }
}

tape_plans plan_tapes(arena *memory, const ir_outline *source, const bool *has_work) {
    const ir_graph *graph = source->graph;
    tape_plan *plans = NEW(memory, tape_plan, graph->regions.count);
    size_t budget = budget_of(source);
    for (uint32_t r = 1; r < graph->regions.count; r++) {
        if (!has_work[r] || graph->regions.at[r].kind != IR_LOOP)
            continue;
        uint32_t most_rounds = ir_most_rounds(graph, &graph->regions.at[r]);
        plans[r] = most_rounds > budget
                       ? checkpoints_within(source, r, budget)
                       : (tape_plan){GENEROUS_TAPE, .rows = most_rounds ? most_rounds : 1};
    }
    return (tape_plans){plans, .own_tapes = NEW(memory, ir_value, graph->nodes.count)};
}

static size_t live_size(const tape_plans *plans, const ir_outline *source, uint32_t region,
                        const ir_outline *derivative) {
    size_t size = 0;
    FOR_EACH_MEMBER (member, source, region)
        if (ir_is_live(derivative, plans->own_tapes[*member]))
            size +=
                size_of(derivative->graph, ir_get(derivative->graph, plans->own_tapes[*member]));
    return size;
}

static bool shrink(tape_plan *plan, tape_plan checkpoints, size_t size, size_t state) {
    if (plan->kind == GENEROUS_TAPE) {
        plan->kind = LEAN_TAPE;
        return true;
    }
    bool is_smaller =
        plan->kind == CHECKPOINTS ? checkpoints.rows < plan->rows : checkpoints.rows * state < size;
    if (is_smaller)
        *plan = checkpoints;
    return is_smaller;
}

/* Each loop that reads its tapes at all is entitled to an equal share. */
static bool shrink_tapes(tape_plans *plans, const ir_outline *source,
                         const ir_outline *derivative) {
    size_t budget = budget_of(source), total = 0, users = 0;
    for (uint32_t r = 1; r < source->graph->regions.count; r++) {
        size_t size = live_size(plans, source, r, derivative);
        total += size;
        users += size != 0;
    }
    bool has_changed = false;
    for (uint32_t r = 1; total > budget && r < source->graph->regions.count; r++) {
        size_t size = live_size(plans, source, r, derivative), share = budget / users;
        if (size > share)
            has_changed |= shrink(&plans->loops[r], checkpoints_within(source, r, share), size,
                                  state_size(source, r));
    }
    if (!has_changed && total > IR_MAX_ARRAY_ELEMENTS)
        raise_error(CROCKET_UNSUPPORTED,
                    "reverse mode would have to save %zu elements of the matrices that loops "
                    "change, and the limit is %d",
                    total, IR_MAX_ARRAY_ELEMENTS);
    return has_changed;
}

static bool pack_tapes(arena *memory, tape_plans *plans, const ir_outline *source,
                       const ir_outline *derivative) {
    bool has_any = false;
    plans->is_packed = NEW(memory, bool, source->graph->nodes.count);
    for (uint32_t n = 1; n < source->graph->nodes.count; n++) {
        const ir_node *node = &source->graph->nodes.at[n];
        plans->is_packed[n] = ir_is_live(derivative, plans->own_tapes[n]) && !node->array &&
                              node->type == CROCKET_REAL;
        has_any |= plans->is_packed[n];
    }
    return has_any;
}

bool revise_tapes(arena *memory, tape_plans *plans, const ir_outline *source,
                  const ir_outline *derivative) {
    if (plans->is_packed)
        return false;
    bool has_shrunk = shrink_tapes(plans, source, derivative);
    if (has_shrunk)
        memset(plans->own_tapes, 0, source->graph->nodes.count * sizeof *plans->own_tapes);
    return has_shrunk || pack_tapes(memory, plans, source, derivative);
}
