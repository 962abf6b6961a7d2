#include "tune/cost_model.h"

/* Every GPU since Ampere can give one block this much. */
enum { PORTABLE_SHARED_BYTES = 96 << 10, FEWEST_THREADS = 64, MOST_THREADS = 256 };

/* A larger block must be this much sooner, since it takes more of the GPU. */
static const double worthwhile = 0.95;

const char *block_obstacle(arena *memory, const tier_plan *plan, const tier_wishes *wishes,
                           size_t default_limit) {
    size_t limit = wishes->shared_bytes == UINT32_MAX ? default_limit : wishes->shared_bytes;
    size_t teams = plan->tier == CROCKET_WARP && wishes->threads ? wishes->threads / WARP_SIZE : 1;
    return plan_obstacle(memory, plan, sizeof(float), teams, limit);
}

const char *header_obstacle(arena *memory, const tier_plan *plan, const tier_wishes *wishes) {
    return block_obstacle(memory, plan, wishes, PORTABLE_SHARED_BYTES);
}

/* Of plans that do not fit, the smallest is the most likely to fit some device. */
static bool beats(arena *memory, const tier_plan *plan, const tier_plan *best,
                  const tier_wishes *wishes, double margin) {
    if (!best || !plan->left_out != !best->left_out)
        return !best || best->left_out;
    bool fits = !header_obstacle(memory, plan, wishes);
    if (!fits || header_obstacle(memory, best, wishes))
        return plan->cells < best->cells;
    return estimate_latency(plan) < margin * estimate_latency(best);
}

const tier_plan *usual_plan(arena *memory, const traced_formulation *ways, uint32_t count,
                            crocket_tier tier, const tier_wishes *wishes) {
    uint32_t threads = wishes->threads ? wishes->threads : MOST_THREADS;
    uint32_t problems = wishes->problems ? wishes->problems : 1;
    tier_plan *best = NULL;
    for (const traced_formulation *way = ways; way < ways + count; way++) {
        if (tier == CROCKET_SPLIT && !way->order)
            continue;
        tier_plan *plan = plan_tier(memory, way, tier, threads, problems);
        best = beats(memory, plan, best, wishes, 1) ? plan : best;
    }
    while (best && tier != CROCKET_WARP && !wishes->threads && (threads /= 2) >= FEWEST_THREADS) {
        tier_plan *smaller = plan_tier(memory, best->formulation, tier, threads, problems);
        best = beats(memory, best, smaller, wishes, worthwhile) ? best : smaller;
    }
    prove_plan(memory, best);
    return best;
}
