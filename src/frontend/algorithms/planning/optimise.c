/* Changing a route so that its motion takes less time. */
#include "frontend/algorithms/planning/timing.h"

void quicken(const planner *p, const motion_limits *limits, route *way) {
    (void)p, (void)limits, (void)way;
}
