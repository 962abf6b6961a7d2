/* Chooses the order of a thread's steps, and how long its stages are. */
#include "sched/thread_order.h"

/* One function runs faster while ptxas copes with it; past that, short stages compile sooner. */
enum { LONGEST_WHOLE_BODY = 10000, STAGE_BUDGET = 4000 };

/* So few fit the registers in any order. */
enum { FEW_LIVE_VALUES = 128 };

static thread_schedule *staged_order(arena *memory, const ir_outline *unrolled, unsigned budget,
                                     lap_choice choice) {
    thread_schedule *order = order_for_thread(memory, unrolled, choice);
    if (!budget)
        budget = order->steps.count <= LONGEST_WHOLE_BODY ? LONGEST_WHOLE_BODY : STAGE_BUDGET;
    cut_into_stages(memory, order, budget);
    return order;
}

/* Putting work off helps where a second pass over the robot shares values with the first. */
const thread_schedule *best_thread_order(arena *memory, const ir_outline *unrolled,
                                         unsigned budget) {
    const thread_schedule *early = staged_order(memory, unrolled, budget, FIRST_LAP);
    if (early->peak_live <= FEW_LIVE_VALUES)
        return early;
    arena *trial = arena_child(memory);
    const thread_schedule *late = staged_order(trial, unrolled, budget, LAST_LAP);
    if (late->peak_live < early->peak_live)
        return late;
    arena_destroy(trial);
    return early;
}
