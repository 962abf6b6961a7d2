/* A trace of the simulator's search for contacts, without its solver. */
#pragma once

#include <crocket/trace.h>

typedef struct {
    double geoms[2], distance, point[3], normal[3], tangent[3];
} listed;

enum { LISTED_WIDTH = sizeof(listed) / sizeof(double) };

/* From `qpos` to `listed`, `count`, `overflowed` and `valid`. With the switch `every-pair`, it has
 * no broad phase. */
crocket_trace_function trace_contact_list;

/* How far some random balls stick out of the ball or the capsule that is made to hold them. */
double excess_over_bounds(uint64_t seed);
