#include "sched/plan.h"

#include "sched/verify/versions.h"
#include "util/error.h"
#include "util/text.h"

#include <math.h>

const char *const tier_names[] = {"thread", "split", "warp", "block"};

bool is_short_enough_to_split(const thread_schedule *order) {
    return order->steps.count <= LONGEST_TEAM_BODY;
}

static const char *too_long(arena *memory) {
    return arena_printf(memory, "it would be one function of over %d statements", LONGEST_BODY);
}

/* The thread tier stands in for any other, so a fault in it can only be raised. */
static void plan_thread(arena *memory, tier_plan *plan) {
    const thread_schedule *order = plan->formulation->order;
    plan->load = thread_workload(order);
    uint32_t *held = NEW(memory, uint32_t, order->outline->graph->arrays.count);
    for (uint32_t s = 0; s < order->steps.count; s++)
        if (replay_versions(order->outline, &order->steps.at[s], held))
            raise_error(CROCKET_UNSUPPORTED,
                        "a fault in crocket put step %u of a thread out of order", s);
}

static void plan_split(arena *memory, tier_plan *plan) {
    plan->problems = WARP_SIZE;
    const task_graph *tasks = plan->formulation->tasks;
    if (!tasks || (!tasks->limbs && tasks->order->steps.count > LONGEST_BODY)) {
        plan->load = thread_workload(plan->formulation->order);
        plan->left_out = too_long(memory);
        return;
    }
    plan->split = schedule_split(memory, tasks, plan->threads / WARP_SIZE);
    plan->load = plan->split->load;
    plan->cells = WARP_SIZE * plan->split->cells;
}

/* The body moves its cells up to a 16-byte boundary, which takes a spare quad. */
static void share_cells(tier_plan *plan, uint32_t cells_per_problem) {
    uint32_t lanes = plan->threads / plan->problems;
    plan->cells_per_problem = cells_per_problem;
    while (plan->problems > 1 &&
           plan->cells_per_problem % WARP_SIZE != (lanes > QUAD ? lanes : QUAD))
        plan->cells_per_problem += QUAD; /* so that each problem starts in its own banks */
    plan->cells = plan->problems * plan->cells_per_problem + QUAD;
}

static void plan_lanes(arena *memory, tier_plan *plan) {
    plan->lanes = schedule_lanes(memory, plan->formulation->rolled, plan->threads / plan->problems);
    plan->load = plan->lanes->load;
    share_cells(plan, plan->lanes->cells);
}

static void plan_team(arena *memory, tier_plan *plan, size_t most_cells) {
    size_t own = most_cells / plan->problems,
           padding = plan->problems > 1 ? WARP_SIZE + QUAD : QUAD;
    team_limits limits = {plan->threads / plan->problems, own > padding ? own - padding : 0,
                          plan->tier == CROCKET_BLOCK};
    plan->team = schedule_team(memory, plan->formulation->order, limits);
    if (!plan->team)
        return;
    plan->load = plan->team->load;
    plan->most_blocks = plan->team->most_blocks;
    plan->cells = QUAD; /* a user's array cannot be empty */
    if (plan->team->cells)
        share_cells(plan, plan->team->cells);
}

static bool has_maps(const ir_outline *outline) {
    for (uint32_t r = 0; r < outline->graph->regions.count; r++)
        if (ir_is_map(&outline->graph->regions.at[r]) &&
            ir_is_live(outline, outline->graph->regions.at[r].end))
            return true;
    return false;
}

/* Lanes go on the items of fields, or on the rounds of maps and eaches: whichever is sooner. */
static void plan_cooperation(arena *memory, tier_plan *plan, size_t most_cells) {
    const thread_schedule *order = plan->formulation->order;
    tier_plan as_team = *plan;
    if (suits_lanes(plan->formulation->rolled))
        plan_lanes(memory, plan);
    if (!plan->lanes || plan->load.code > LONGEST_BODY)
        plan->left_out = too_long(memory);
    if (!order || (plan->lanes && !has_maps(order->outline)))
        return;
    plan_team(memory, &as_team, most_cells);
    if (as_team.team && (plan->left_out || as_team.most_blocks > 1 ||
                         as_team.load.path < fmin(plan->load.path, thread_workload(order).path)))
        *plan = as_team;
}

tier_plan *plan_tier(arena *memory, const traced_formulation *formulation, crocket_tier tier,
                     uint32_t threads, uint32_t problems, size_t most_cells) {
    tier_plan *plan = NEW(memory, tier_plan, 1);
    *plan = (tier_plan){tier, formulation, .problems = tier == CROCKET_WARP ? problems : 1,
                        .most_blocks = 1};
    plan->threads = tier == CROCKET_THREAD ? 1 : tier == CROCKET_WARP ? WARP_SIZE : threads;
    if (tier == CROCKET_THREAD)
        plan_thread(memory, plan);
    else if (tier == CROCKET_SPLIT)
        plan_split(memory, plan);
    else
        plan_cooperation(memory, plan, most_cells);
    if (!plan->left_out)
        plan->scratch_cells =
            scratch_cells((plan->lanes ? formulation->rolled : formulation->unrolled)->graph);
    return plan;
}

void prove_plan(arena *memory, tier_plan *plan) {
    if (plan->is_proved || plan->left_out || plan->cells * sizeof(float) > MOST_SHARED_BYTES)
        return;
    plan->is_proved = true;
    arena *scratch = arena_child(memory);
    const char *fault = plan->split   ? verify_split(scratch, plan->split)
                        : plan->lanes ? verify_lanes(scratch, plan->lanes)
                        : plan->team  ? verify_team(scratch, plan->team)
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
