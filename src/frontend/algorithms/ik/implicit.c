/* The derivative of an answer, by the implicit function theorem. The solution nearest to a start s
 * makes these two vanish, where J is the Jacobian of the residual r, and G holds the search's
 * gains:
 *
 *     r(q)    and    f(q, m) = G^-1 (q - s) + J' m.
 *
 * Newton's steps on how those change with the inputs, with a detached matrix, all have the value
 * zero. Each makes one more order of the derivative right. With more conditions than coordinates,
 * the steps are Gauss and Newton's on the weighted residual. */
#include "frontend/algorithms/ik/implicit.h"
#include "frontend/algorithms/kinematics/slopes.h"

#include <float.h>

enum { ORDERS = 2, POLISHING_STEPS = 8 };

/* In radians, or in lengths of the chain. */
static const double longest_step = 0.5;

/* The error that is left in q, as a part of the way to the nearest singular pose. At a stretched
 * elbow it stays above 0.5, however long Newton's method runs. */
static const double singular_ratio = 0.3;

/* Below this the distance from the start has no clear minimum, and the search does not follow it.
 */
static const double least_curvature = 0.1;

typedef struct {
    crocket_trace *trace;
    const ik_problem *problem;
    bool is_by_rows;            /* there are no more conditions than coordinates */
    crocket_array strides;      /* the roots of the gains; zero for a coordinate at a limit */
    crocket_array limit_change; /* how the limits of those coordinates move */
} setup;

static crocket_array changes_of(crocket_trace *trace, crocket_array values) {
    values = copy_of(trace, values);
    for (size_t i = 0; i < values.count; i++)
        values.at[i] = change_of(values.at[i]);
    return values;
}

static crocket_array sum_of(crocket_trace *trace, crocket_array a, crocket_array b) {
    return scale_add(trace, a, crocket_real(trace, 1), b);
}

/* Makes them constants, and zeros unless they are of use, so that no NaN spreads from them. */
static void freeze(crocket_scalar is_of_use, crocket_array values) {
    for (size_t i = 0; i < values.count; i++)
        if (!crocket_is_known(values.at[i], NULL))
            values.at[i] = crocket_detach(
                crocket_select(is_of_use, values.at[i], crocket_like(values.at[i], 0)));
}

static setup setup_at(const ik_problem *problem, crocket_array q) {
    crocket_trace *trace = problem->space.trace;
    setup s = {trace, problem, true, crocket_zeros(trace, q.count), crocket_zeros(trace, q.count)};
    crocket_scalar slack =
        crocket_real(trace, problem->refines ? 1e-6 : 0); /* a float's rounding */
    for (size_t i = 0; i < q.count; i++) {
        const coordinate_range *range = &problem->space.ranges[i];
        s.strides.at[i] = crocket_detach(crocket_sqrt(range->gain));
        const crocket_scalar limits[] = {range->lower, range->upper};
        for (int side = 0; range->is_limited && side < 2; side++) {
            crocket_scalar beyond = crocket_sub(q.at[i], limits[side]),
                           is_held = crocket_less_equal(side ? crocket_neg(beyond) : beyond, slack);
            s.strides.at[i] = crocket_select(is_held, crocket_real(trace, 0), s.strides.at[i]);
            if (!crocket_is_known(limits[side], NULL))
                s.limit_change.at[i] =
                    crocket_select(is_held, change_of(limits[side]), s.limit_change.at[i]);
        }
    }
    return s;
}

/* ---- The linear system, in which each coordinate counts in its stride ---- */

/* The greatest is 1. */
static crocket_array relative_weights(crocket_trace *trace, const conditions *c) {
    crocket_scalar most = crocket_real(trace, 1e-30);
    for (size_t k = 0; k < c->weights.count; k++)
        most = crocket_max(most, c->weights.at[k]);
    return scale_add(trace, c->weights, crocket_reciprocal(most),
                     crocket_zeros(trace, c->weights.count));
}

/* By rows it is J, and otherwise the transpose of the weighted J. */
static dense_matrix matrix_of(const setup *s, const conditions *c) {
    dense_matrix a = zero_matrix(s->trace, c->jacobian.rows, c->jacobian.columns);
    for (size_t k = 0; k < a.rows; k++)
        assign(row_of(a, k), scaled_by(s->trace, row_of(c->jacobian, k), s->strides));
    if (s->is_by_rows)
        return a;
    a = transpose_of(a);
    for (size_t i = 0; i < a.rows; i++)
        assign(row_of(a, i), scaled_by(s->trace, row_of(a, i), relative_weights(s->trace, c)));
    return a;
}

static crocket_array right_side_of(const setup *s, const conditions *c, crocket_array residual) {
    return s->is_by_rows ? residual : scaled_by(s->trace, residual, relative_weights(s->trace, c));
}

static row_basis basis_of(const setup *s, const conditions *c) {
    crocket_scalar yes = crocket_constant(s->trace, CROCKET_BOOL, true);
    return basis_of_rows(matrix_of(s, c),
                         s->is_by_rows ? c->is_wanted : repeated(s->trace, yes, s->strides.count));
}

/* The pseudoinverse times r. */
static crocket_array solved(const setup *s, row_basis b, crocket_array r) {
    return s->is_by_rows ? transpose_times(b.q, times(b.k, r))
                         : transpose_times(b.k, times(b.q, r));
}

static crocket_array less_step(const setup *s, crocket_array q, crocket_array step) {
    return step_between(s->trace, scaled_by(s->trace, step, s->strides), q);
}

/* ---- Where the derivative is taken ---- */

static crocket_scalar epsilon_of(crocket_trace *trace) {
    return by_precision(trace, CROCKET_REAL, FLT_EPSILON, DBL_EPSILON);
}

/* An answer is only within the tolerances. This is the exact solution beside it. */
static crocket_array polished(const setup *s, crocket_array q, crocket_scalar is_solved) {
    crocket_trace *trace = s->trace;
    q = copy_of(trace, q);
    crocket_loop(unless(crocket_not(is_solved), crocket_u32(trace, POLISHING_STEPS)), q);
    conditions c = conditions_at(&s->problem->goal, q);
    crocket_array step = solved(s, basis_of(s, &c), right_side_of(s, &c, c.residual));
    crocket_scalar squared = squared_norm(step, crocket_real(trace, 0)),
                   is_short =
                       crocket_less(squared, crocket_real(trace, longest_step * longest_step));
    replace_if(is_short, q, less_step(s, q, step));
    crocket_loop_end_if(crocket_or(crocket_not(is_short), crocket_less(squared, epsilon_of(trace))),
                        q);
    detach_all(q);
    return q;
}

/* Kantorovich's test. An error e in the residual moves q by up to |K| e, and a singular pose is
 * about 1 / |K| away. */
static crocket_scalar is_regular(const setup *s, const conditions *c, row_basis b) {
    crocket_trace *trace = s->trace;
    crocket_array left = right_side_of(s, c, c->residual);
    crocket_scalar error =
        crocket_add(length_of(trace, s->is_by_rows ? left : times(b.q, left)), epsilon_of(trace));
    return crocket_less(crocket_mul(error, squared_norm(b.k.entries, crocket_real(trace, 0))),
                        crocket_real(trace, singular_ratio));
}

/* ---- What the goal leaves free ---- */

typedef struct {
    crocket_array start, multipliers;
    dense_matrix curvature; /* H, the Hessian of m . r */
    dense_matrix inverse;   /* of I + N H N, where N projects on the null space */
} nearness;

/* f, times the strides. */
static crocket_array imbalance_at(const setup *s, const conditions *c, crocket_array q,
                                  crocket_array start, crocket_array multipliers) {
    crocket_array f = transpose_times(c->jacobian, multipliers);
    for (size_t i = 0; i < q.count; i++) {
        crocket_scalar gain = s->problem->space.ranges[i].gain;
        f.at[i] = crocket_add(f.at[i], crocket_div(crocket_sub(q.at[i], start.at[i]), gain));
    }
    return scaled_by(s->trace, f, s->strides);
}

static void add_identity(dense_matrix a, double factor) {
    for (size_t i = 0; i < a.rows; i++)
        row_of(a, i).at[i] = crocket_add(row_of(a, i).at[i], crocket_real(a.trace, factor));
}

static dense_matrix rows_across(dense_matrix a, dense_matrix basis) {
    a.entries = copy_of(a.trace, a.entries);
    for (size_t i = 0; i < a.rows; i++)
        assign(row_of(a, i), across_rows(basis, row_of(a, i)));
    return a;
}

/* Without a start, or with one from which the answer is at no minimum of the distance, the answer
 * stands in for it. Then m and H are zero. */
static nearness nearness_at(const setup *s, const conditions *c, row_basis b, crocket_array q) {
    crocket_trace *trace = s->trace;
    const ik_space *space = &s->problem->space;
    nearness near = {q, crocket_zeros(trace, c->residual.count),
                     zero_matrix(trace, q.count, q.count), zero_matrix(trace, q.count, q.count)};
    if (space->has_start) {
        near.start = space->favourite;
        crocket_array away = imbalance_at(s, c, q, near.start, near.multipliers);
        near.multipliers =
            step_between(trace, transpose_times(b.k, times(b.q, away)), near.multipliers);
        near.curvature = curvature_at(&s->problem->goal, c, q, near.multipliers);
        for (size_t i = 0; i < q.count; i++) {
            crocket_array row = row_of(near.curvature, i);
            assign(row, scale_add(trace, scaled_by(trace, row, s->strides), s->strides.at[i],
                                  crocket_zeros(trace, q.count)));
        }
        near.inverse = rows_across(transpose_of(rows_across(near.curvature, b.q)), b.q);
        add_identity(near.inverse, 1);
        crocket_scalar is_minimum = invert_definite(near.inverse, least_curvature);
        add_identity(near.inverse, -1);
        freeze(is_minimum, near.multipliers);
        freeze(is_minimum, near.curvature.entries);
        freeze(is_minimum, near.inverse.entries);
    }
    add_identity(near.inverse, 1);
    return near;
}

/* f - (I + H) step */
static crocket_array imbalance_after(const nearness *near, crocket_array f, crocket_array step) {
    crocket_trace *trace = near->curvature.trace;
    return step_between(trace, sum_of(trace, step, times(near->curvature, step)), f);
}

/* Adds to a step the move in the null space that keeps the balance, and updates the multipliers. */
static crocket_array balanced(nearness *near, row_basis b, crocket_array f, crocket_array step) {
    crocket_trace *trace = b.q.trace;
    step =
        sum_of(trace, step, times(near->inverse, across_rows(b.q, imbalance_after(near, f, step))));
    near->multipliers = step_between(
        trace, transpose_times(b.k, times(b.q, imbalance_after(near, f, step))), near->multipliers);
    return step;
}

/* ---- The steps ---- */

static bool are_known(crocket_array values) {
    bool all = true;
    for (size_t i = 0; i < values.count; i++)
        all &= crocket_is_known(values.at[i], NULL);
    return all;
}

static bool may_be_redundant(const setup *s, const conditions *c) {
    return s->is_by_rows && (c->jacobian.rows < c->jacobian.columns || !are_known(c->is_wanted));
}

/* The step for the change of A' r, which is K' K times that. Its first-order part is
 * K' Q r, which keeps more digits. */
static crocket_array least_squares_step(const setup *s, row_basis b, dense_matrix matrix_change,
                                        crocket_array r) {
    return transpose_times(b.k,
                           sum_of(s->trace, times(b.q, r), times(b.k, times(matrix_change, r))));
}

static answer_slope slope_with(const setup *s, ik_answer answer) {
    crocket_trace *trace = s->trace;
    const ik_goal *goal = &s->problem->goal;
    crocket_scalar is_solved = crocket_and(goal->is_valid, has_status(answer, CROCKET_IK_SOLVED));
    crocket_array q = polished(s, answer.q, is_solved);
    conditions c = conditions_at(goal, q);
    row_basis b = basis_of(s, &c);
    answer_slope slope = {s->limit_change, crocket_and(is_solved, is_regular(s, &c, b))};
    freeze(slope.is_defined, b.q.entries);
    freeze(slope.is_defined, b.k.entries);
    nearness near = may_be_redundant(s, &c) ? nearness_at(s, &c, b, q) : (nearness){0};

    for (unsigned order = 0; order < ORDERS && order < derivatives_to_come(trace); order++) {
        crocket_array moved = sum_of(trace, q, slope.change);
        conditions now = conditions_at(goal, moved);
        crocket_array r = right_side_of(s, &now, changes_of(trace, now.residual)),
                      step = solved(s, b, r);
        if (may_be_redundant(s, &c)) {
            crocket_array f = imbalance_at(s, &now, moved, near.start, near.multipliers);
            step = balanced(&near, b, changes_of(trace, f), step);
        } else if (!s->is_by_rows && order) {
            dense_matrix a = matrix_of(s, &now);
            a.entries = changes_of(trace, a.entries);
            step = least_squares_step(s, b, a, r);
        }
        slope.change = less_step(s, slope.change, step);
    }
    return slope;
}

answer_slope slope_of_answer(const ik_problem *problem, ik_answer answer) {
    limit_derivatives(problem->space.trace, ORDERS, "ik_solve has no derivative beyond the second");
    setup s = setup_at(problem, answer.q);
    conditions c = conditions_at(&problem->goal, answer.q);
    if (c.jacobian.rows <= c.jacobian.columns)
        return slope_with(&s, answer);
    s.is_by_rows = false;
    answer_slope slope = slope_with(&s, answer);
    /* By rows, the code grows with the cube of their number. */
    if (are_known(c.is_wanted) || problem->goal.chain.frames.count > MOST_FRAMES)
        return slope;
    s.is_by_rows = true; /* for the problems whose weights free enough axes */
    answer_slope other = slope_with(&s, answer);
    replace_if(other.is_defined, slope.change, other.change);
    return (answer_slope){slope.change, crocket_or(slope.is_defined, other.is_defined)};
}
