/* Short cuts for derivatives. An algorithm detaches a result, and adds a term whose value is zero
 * but whose derivative is the result's own. In the derivative's code, that value folds away. */
#pragma once

#include "frontend/algorithms/algorithms.h"

/* Whether short cuts are allowed, and of use. They give the right first derivative, but not the
 * right second. So they are for a kernel with exactly one setting `derivative`. */
bool is_differentiated_once(const crocket_trace *trace);

/* Each value x becomes detach(x); or x - detach(x). */
void detach_all(crocket_array values);
void keep_only_slopes(crocket_array values);

/* x - detach(x) too, for a form that is right beyond the first order. A chain of derivatives
 * refuses the plain difference, and lets this one pass. */
crocket_scalar change_of(crocket_scalar x);

/* `poses`, the field of world poses that the bodies' `local` ones compose to. */
crocket_transform with_twist_slope(crocket_trace *trace, crocket_transform local,
                                   crocket_transform poses);
