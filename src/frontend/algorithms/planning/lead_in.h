/* A lead-in takes a robot from a moving start, in four spans on each of which the acceleration is
 * linear. The first eases off the start's acceleration, and the others are a ramp, a plateau and a
 * ramp. */
#pragma once

#include "frontend/algorithms/planning/timing.h"

/* The share of a limit that a lead-in may use, for rounding. It is more than a spline does. */
static const double usable = 0.9999;

typedef struct {
    crocket_array durations;                     /* of the spans */
    crocket_array accelerations[LEAD_SPANS + 1]; /* at their ends */
} lead_in;

/* So that a lead-in can leave a map, it lies in one array. */
lead_in lead_in_from(crocket_array all, size_t n);

crocket_scalar lead_duration(lead_in lead);

/* Gives the state at the start of each span, and at the end of the last. */
void integrate_lead(const moving_start *start, lead_in lead, cubic states[LEAD_SPANS + 1]);

/* Ends a map of lead-ins with the one of the least `key` that keeps to the limits, and gives that
 * key, or infinity. `payload` starts with the lead-in. */
crocket_scalar choose_lead(const moving_start *start, crocket_array payload, crocket_scalar key);

crocket_scalar is_lead_free(const moving_start *start, lead_in lead, crocket_scalar is_wanted);
