#include "sched/plan.h"

#include "sched/cells.h"
#include "util/text.h"

const char *const tier_names[] = {"thread", "split", "warp", "block"};

/* A cooperative body is one function, and past this ptxas takes too long over it. */
enum { LONGEST_BODY = 16000, LONGEST_SPREAD_BODY = 40000 /* which its loops break up */ };

bool is_short_enough_to_split(const thread_schedule *order) {
    return order->steps.count <= LONGEST_BODY;
}

static void plan_split(arena *memory, tier_plan *plan) {
    plan->problems = WARP_SIZE;
    if (!plan->formulation->tasks) {
        plan->load = thread_workload(plan->formulation->order, 1);
        return;
    }
    plan->split = schedule_split(memory, plan->formulation->tasks, plan->threads / WARP_SIZE);
    plan->load = plan->split->load;
    plan->cells = WARP_SIZE * plan->split->cells;
}

/* The body moves its cells up to a 16-byte boundary, which takes a spare quad. */
static void plan_lanes(arena *memory, tier_plan *plan) {
    uint32_t lanes = plan->threads / plan->problems;
    plan->lanes = schedule_lanes(memory, plan->formulation->rolled, lanes);
    plan->load = plan->lanes->load;
    plan->cells_per_problem = plan->lanes->cells;
    while (plan->problems > 1 &&
           plan->cells_per_problem % WARP_SIZE != (lanes > QUAD ? lanes : QUAD))
        plan->cells_per_problem += QUAD; /* so that each problem starts in its own banks */
    plan->cells = plan->problems * plan->cells_per_problem + QUAD;
}

/* Whether some of the work lies in maps, whose rounds lanes can take without any exchange. */
static bool can_spread(const thread_schedule *order, uint32_t lanes) {
    if (!order || order->steps.count > LONGEST_SPREAD_BODY)
        return false;
    const ir_outline *outline = order->outline;
    bool has_map = false;
    for (uint32_t r = 0; r < outline->graph->regions.count; r++) {
        uint32_t members = outline->first[r + 1] - outline->first[r];
        if (members > LONGEST_BODY)
            return false;
        has_map |= members && outermost_map(outline->graph, r);
    }
    return has_map && thread_workload(order, lanes).path < thread_workload(order, 1).path;
}

/* Its one pattern of barriers is in spread.cuh, and needs no verifier. */
static void plan_spread(tier_plan *plan) {
    enum { BLOCK_CELLS = 32 };
    uint32_t lanes = plan->threads / plan->problems;
    plan->is_spread = true;
    plan->load = thread_workload(plan->formulation->order, lanes);
    /* A warp needs none, but a user's array cannot be empty. */
    plan->cells = plan->tier == CROCKET_BLOCK ? BLOCK_CELLS : QUAD;
}

tier_plan *plan_tier(arena *memory, const traced_formulation *formulation, crocket_tier tier,
                     uint32_t threads, uint32_t problems) {
    tier_plan *plan = NEW(memory, tier_plan, 1);
    *plan = (tier_plan){tier, formulation, .problems = tier == CROCKET_WARP ? problems : 1};
    plan->threads = tier == CROCKET_THREAD ? 1 : tier == CROCKET_WARP ? WARP_SIZE : threads;
    if (tier == CROCKET_THREAD) {
        plan->load = thread_workload(formulation->order, 1);
        return plan;
    }
    tier_plan spread = *plan;
    (tier == CROCKET_SPLIT ? plan_split : plan_lanes)(memory, plan);
    if (plan->lanes ? plan->load.code > LONGEST_BODY : !plan->split)
        plan->left_out =
            arena_printf(memory, "it would be one function of over %d statements", LONGEST_BODY);
    if (plan->lanes && can_spread(formulation->order, plan->threads / plan->problems)) {
        plan_spread(&spread);
        *plan = plan->left_out || spread.load.path < plan->load.path ? spread : *plan;
    }
    return plan;
}

void prove_plan(arena *memory, tier_plan *plan) {
    if (plan->is_proved || plan->left_out || plan->cells * sizeof(float) > MOST_SHARED_BYTES)
        return;
    plan->is_proved = true;
    arena *scratch = arena_child(memory);
    const char *fault = plan->split   ? verify_split(scratch, plan->split)
                        : plan->lanes ? verify_lanes(scratch, plan->lanes)
                                      : NULL;
    if (fault)
        plan->left_out = arena_printf(memory, "a fault in crocket spoilt its schedule: %s", fault);
    arena_destroy(scratch);
}

const char *plan_obstacle(arena *memory, const tier_plan *plan, size_t cell_bytes, size_t teams,
                          size_t limit) {
    size_t bytes = teams * plan->cells * cell_bytes;
    limit = limit < MOST_SHARED_BYTES ? limit : MOST_SHARED_BYTES;
    if (plan->left_out || bytes <= limit)
        return plan->left_out;
    return arena_printf(memory, "it needs %zu bytes of shared memory in %s, and the limit is %zu",
                        bytes, cell_bytes == sizeof(float) ? "float" : "double", limit);
}
