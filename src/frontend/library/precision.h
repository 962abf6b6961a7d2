/* Constants that depend on the precision in which the kernel runs. */
#pragma once

#include <crocket/trace.h>
#include <float.h>

/* The value in float, or the other in double. A float drops 2^-30 from 1 + 2^-30, and constants
 * fold once in each precision. */
static inline crocket_scalar by_precision(crocket_trace *trace, crocket_type type, float narrow,
                                          double wide) {
    crocket_scalar one = crocket_constant(trace, type, 1);
    crocket_scalar kept = crocket_sub(crocket_add(one, crocket_like(one, 0x1p-30)), one);
    return crocket_mul_add(kept, crocket_like(one, (wide - narrow) * 0x1p30),
                           crocket_like(one, narrow));
}

/* So many times the spacing of the kernel's reals at 1. */
static inline crocket_scalar epsilons(crocket_trace *trace, float count) {
    return by_precision(trace, CROCKET_REAL, count * FLT_EPSILON, count * DBL_EPSILON);
}
