/* Minimising over a few controls at once. Every lane repeats this in its registers, which is
 * quicker than sharing it and meeting after each pivot. */
#include "frontend/algorithms/control/control.h"

/* So many guesses at which controls are held. One or two are usual. */
enum { MOST_GUESSES = 8 };

/* A pivot that is not positive is mirrored, which gives a convex model that still leads downhill.
 */
static crocket_scalar safe_pivot(crocket_scalar pivot, crocket_scalar diagonal) {
    crocket_scalar least = crocket_mul_add(crocket_abs(diagonal), crocket_like(pivot, 1e-7),
                                           crocket_like(pivot, 1e-20));
    return crocket_max(crocket_abs(pivot), least);
}

/* `sides` is empty, or has 0 for each control that is free. */
static pivots factor(crocket_trace *trace, crocket_array curvature, uint32_t n,
                     crocket_array sides) {
    pivots p = {trace, n, .lower = crocket_zeros(trace, (size_t)n * n)};
    crocket_array rest = copy_of(trace, curvature);
    for (uint32_t j = 0; j < n; j++) {
        crocket_scalar inverse =
            crocket_reciprocal(safe_pivot(rest.at[j * n + j], curvature.at[j * n + j]));
        if (sides.count)
            inverse = crocket_select(crocket_cast(sides.at[j], CROCKET_BOOL),
                                     crocket_real(trace, 0), inverse);
        p.lower.at[j * n + j] = inverse;
        for (uint32_t i = j + 1; i < n; i++) {
            crocket_scalar l = p.lower.at[i * n + j] = crocket_mul(rest.at[i * n + j], inverse);
            for (uint32_t k = j + 1; k <= i; k++)
                rest.at[i * n + k] =
                    crocket_mul_add(crocket_neg(l), rest.at[k * n + j], rest.at[i * n + k]);
        }
    }
    return p;
}

pivots factor_freely(crocket_trace *trace, crocket_array curvature, uint32_t count) {
    return factor(trace, curvature, count, (crocket_array){0});
}

crocket_array solve_pivots(const pivots *p, crocket_array b) {
    const uint32_t n = p->count;
    const crocket_scalar *l = p->lower.at;
    crocket_array x = copy_of(p->trace, b);
    for (uint32_t j = 0; j < n; j++) {
        for (uint32_t i = j + 1; i < n; i++)
            x.at[i] = crocket_mul_add(crocket_neg(l[i * n + j]), x.at[j], x.at[i]);
        x.at[j] = crocket_mul(x.at[j], l[j * n + j]);
    }
    for (uint32_t i = n; i-- > 0;)
        for (uint32_t j = 0; j < i; j++)
            x.at[j] = crocket_mul_add(crocket_neg(l[i * n + j]), x.at[i], x.at[j]);
    return x;
}

/* ---- With bounds ---- */

/* H u + g */
static crocket_array slope_at(crocket_trace *trace, crocket_array curvature, crocket_array slope,
                              crocket_array u) {
    const size_t n = u.count;
    crocket_array sum = copy_of(trace, slope);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            sum.at[i] =
                crocket_mul_add(curvature.at[i < j ? j * n + i : i * n + j], u.at[j], sum.at[i]);
    return sum;
}

/* 1 or -1 for a control that is at a bound and pressed against it, or beyond one; and else 0. */
static crocket_scalar side_of(crocket_scalar u, crocket_scalar slope, crocket_scalar least,
                              crocket_scalar most) {
    crocket_scalar zero = crocket_like(u, 0),
                   is_up =
                       crocket_or(crocket_less(most, u),
                                  crocket_and(crocket_equal(u, most), crocket_less(slope, zero))),
                   is_down =
                       crocket_or(crocket_less(u, least),
                                  crocket_and(crocket_equal(u, least), crocket_less(zero, slope)));
    return crocket_select(is_up, crocket_like(u, 1),
                          crocket_select(is_down, crocket_like(u, -1), zero));
}

/* The primal-dual active set method: hold some controls at their bounds, solve for the others, and
 * guess again until the guess repeats. */
pivots factor_within(crocket_trace *trace, crocket_array curvature, crocket_array slope,
                     crocket_array least, crocket_array most) {
    const size_t n = slope.count;
    const crocket_scalar zero = crocket_real(trace, 0);
    crocket_array state = crocket_zeros(trace, n * (n + 2)), sides = {state.at, n};
    pivots p = {trace, (uint32_t)n, {state.at + 2 * n, n * n}, {state.at + n, n}};
    for (size_t i = 0; i < n; i++)
        sides.at[i] = side_of(zero, slope.at[i], least.at[i], most.at[i]);

    crocket_loop(crocket_u32(trace, MOST_GUESSES), state);
    crocket_suggest_rounds(trace, 1.5);
    assign(p.lower, factor(trace, curvature, p.count, sides).lower);
    crocket_array u = crocket_array_new(trace, n);
    for (size_t i = 0; i < n; i++)
        u.at[i] =
            crocket_select(crocket_less(zero, sides.at[i]), most.at[i],
                           crocket_select(crocket_less(sides.at[i], zero), least.at[i], zero));
    u = step_between(trace, solve_pivots(&p, slope_at(trace, curvature, slope, u)), u);
    crocket_array pressure = slope_at(trace, curvature, slope, u);
    crocket_scalar repeats = crocket_constant(trace, CROCKET_BOOL, true);
    for (size_t i = 0; i < n; i++) {
        crocket_scalar side = side_of(u.at[i], pressure.at[i], least.at[i], most.at[i]);
        repeats = crocket_and(repeats, crocket_equal(side, sides.at[i]));
        sides.at[i] = side;
        p.optimum.at[i] = crocket_min(crocket_max(u.at[i], least.at[i]), most.at[i]);
    }
    crocket_loop_end_if(repeats, state);
    return p;
}
