/* A ray needs some thirty random numbers, and a hash for each would cost as much as half its
 * collision check. So one hash seeds a linear congruential generator, whose top bits serve. */
#include "frontend/algorithms/planning/search.h"

#include <crocket/random.h>

dice dice_for(crocket_scalar seed, crocket_scalar stream, crocket_scalar index) {
    return (dice){crocket_random_u32(seed, stream, index)};
}

/* The constants are from Numerical Recipes. */
crocket_scalar roll(dice *d) {
    d->state = crocket_mul_add(d->state, crocket_like(d->state, 1664525),
                               crocket_like(d->state, 1013904223));
    crocket_scalar whole =
        crocket_cast(crocket_shift_right(d->state, crocket_like(d->state, 8)), CROCKET_REAL);
    return crocket_mul(whole, crocket_like(whole, 0x1p-24));
}

crocket_scalar roll_between(dice *d, double low, double high) {
    crocket_scalar fraction = roll(d);
    return crocket_mul_add(fraction, crocket_like(fraction, high - low),
                           crocket_like(fraction, low));
}

crocket_scalar happens(dice *d, double chance) {
    crocket_scalar fraction = roll(d);
    return crocket_less(fraction, crocket_like(fraction, chance));
}

/* Of unit length, along those `axes` that are true, or all if that is null. */
crocket_array random_direction(crocket_trace *trace, dice *d, const bool *axes, size_t count) {
    crocket_array v = crocket_zeros(trace, count);
    for (size_t i = 0; i < count; i++)
        if (!axes || axes[i])
            v.at[i] = roll_between(d, -1, 1);
    return with_length(trace, v, crocket_real(trace, 1));
}
