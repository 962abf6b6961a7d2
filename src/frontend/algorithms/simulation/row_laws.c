/* The cost of one row: a parabola, half of one, or one that goes on as straight lines (Huber's). */
#include "frontend/algorithms/simulation/constraints.h"

/* The force that the law allows in place of `spring`, and whether that is all of it. */
static crocket_scalar allowed_force(row_law law, crocket_scalar spring, crocket_scalar *is_whole) {
    switch (law.kind) {
    case ROW_PUSH:
        *is_whole = crocket_less(crocket_like(spring, 0), spring);
        return at_least(spring, 0);
    case ROW_FRICTION:
        *is_whole = crocket_less(crocket_abs(spring), law.loss);
        return crocket_max(crocket_min(spring, law.loss), crocket_neg(law.loss));
    default:
        *is_whole = crocket_less(crocket_like(spring, 0), crocket_like(spring, 1));
        return spring;
    }
}

row_response respond_to_row(row_law law, crocket_scalar residual) {
    crocket_scalar is_whole;
    crocket_scalar force =
        allowed_force(law, crocket_neg(crocket_mul(law.weight, residual)), &is_whole);
    return (row_response){force, crocket_select(is_whole, law.weight, crocket_like(force, 0))};
}

/* s = -f r - f^2 / (2 weight), which is -f r / 2 unless the force is clamped to a loss. */
void add_row_cost(row_law law, crocket_scalar residual, int sign, crocket_scalar *sum) {
    crocket_scalar force = respond_to_row(law, residual).force;
    crocket_scalar stretch =
        law.kind == ROW_FRICTION
            ? crocket_mul_add(force, times(crocket_reciprocal(law.weight), 0.5), residual)
            : times(residual, 0.5);
    *sum = crocket_mul_add(times(force, -sign), stretch, *sum);
}

void add_row_slope(row_law law, crocket_scalar residual, crocket_scalar rate, crocket_scalar step,
                   line_point *sum) {
    crocket_scalar is_whole, stiff_rate = crocket_mul(law.weight, rate);
    crocket_scalar spring = crocket_mul_add(step, stiff_rate, crocket_mul(law.weight, residual));
    crocket_scalar force = allowed_force(law, crocket_neg(spring), &is_whole);
    sum->slope = crocket_mul_add(crocket_neg(force), rate, sum->slope);
    sum->curvature =
        crocket_select(is_whole, crocket_mul_add(stiff_rate, rate, sum->curvature), sum->curvature);
}
