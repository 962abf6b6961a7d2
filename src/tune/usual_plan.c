/* Chooses each tier's formulation and block size for a header, by the cost model alone. */
#include "tune/cost_model.h"

/* Every GPU since Ampere can give one block this much. */
enum { PORTABLE_SHARED_BYTES = 96 << 10, FEWEST_THREADS = 64, MOST_THREADS = 256 };

/* A larger block must be this much sooner, since it takes more of the GPU. */
static const double worthwhile = 0.95;

static size_t shared_limit(const tier_constraints *constraints, size_t default_limit) {
    return constraints->shared_bytes == UINT32_MAX ? default_limit : constraints->shared_bytes;
}

/* Those of one block, each with its own shared memory. */
static size_t team_count(const tier_constraints *constraints, crocket_tier tier) {
    return tier == CROCKET_WARP && constraints->threads ? constraints->threads / WARP_SIZE : 1;
}

size_t header_cells(const tier_constraints *constraints, crocket_tier tier) {
    return shared_limit(constraints, PORTABLE_SHARED_BYTES) / sizeof(float) /
           team_count(constraints, tier);
}

const char *block_refusal(arena *memory, const tier_plan *plan, const tier_constraints *constraints,
                          size_t default_limit) {
    return plan_obstacle(memory, plan, sizeof(float), team_count(constraints, plan->tier),
                         shared_limit(constraints, default_limit));
}

const char *header_refusal(arena *memory, const tier_plan *plan,
                           const tier_constraints *constraints) {
    return block_refusal(memory, plan, constraints, PORTABLE_SHARED_BYTES);
}

/* Of plans that do not fit, the smallest is the most likely to fit some device. */
static bool beats(arena *memory, const tier_plan *plan, const tier_plan *best,
                  const tier_constraints *constraints, double margin) {
    if (!best || !plan->left_out != !best->left_out)
        return !best || best->left_out;
    bool fits = !header_refusal(memory, plan, constraints);
    if (!fits || header_refusal(memory, best, constraints))
        return plan->cells < best->cells;
    return estimate_latency(plan) < margin * estimate_latency(best);
}

const tier_plan *usual_plan(arena *memory, const kernel_program *program, crocket_tier tier) {
    const tier_constraints *constraints = &program->constraints;
    uint32_t threads = constraints->threads ? constraints->threads : MOST_THREADS;
    uint32_t problems = constraints->problems ? constraints->problems : 1;
    size_t cells = header_cells(constraints, tier);
    tier_plan *best = NULL;
    for (uint32_t i = 0; i < program->formulation_count; i++) {
        const traced_formulation *form = &program->formulations[i];
        if (tier == CROCKET_SPLIT && !form->order)
            continue;
        tier_plan *plan = plan_tier(memory, form, tier, threads, problems, cells);
        best = beats(memory, plan, best, constraints, 1) ? plan : best;
    }
    while (best && tier != CROCKET_WARP && !constraints->threads &&
           (threads /= 2) >= FEWEST_THREADS) {
        tier_plan *smaller = plan_tier(memory, best->formulation, tier, threads, problems, cells);
        best = beats(memory, best, smaller, constraints, worthwhile) ? best : smaller;
    }
    prove_plan(memory, best);
    return best;
}
