#include "tune/cost_model.h"

#include <math.h>

double estimate_latency(const tier_plan *plan) {
    return 1000 + 2 * plan->load.path + 60 * plan->load.barriers;
}

double estimate_launch(const kernel_variant *variant, const launch_shape *shape) {
    const tier_plan *plan = variant->plan;
    double blocks =
        ceil(ceil((double)shape->batch / problems_per_block(variant)) / shape->multiprocessors);
    double problems = blocks * problems_per_block(variant), accesses = plan->load.accesses;
    for (uint32_t p = 0; p < graph_of(plan)->ports.count; p++)
        if (!plan->lanes && shape->buffers[p].problem_stride > 1 && !(variant->staged >> p & 1))
            accesses += 10.0 * graph_of(plan)->ports.at[p].width;
    return estimate_latency(plan) + problems * fmax(plan->load.issued / 4, accesses);
}
