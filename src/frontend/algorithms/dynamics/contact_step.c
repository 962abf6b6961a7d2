/* Backward Euler for contact: M qdd = tau - bias + f(qd + h qdd), solved by Newton's method with
 * the matrix M + h C, where C is the contacts' viscosity. */
#include "frontend/algorithms/dynamics/stepping.h"

#include <math.h>

/* A step in the air takes two. Stiff impacts with friction can take dozens. */
enum { MOST_ROUNDS = 128 };

/* Squared errors are measured against the square of f, and a little of that of the other efforts,
 * whose rounding no round can remove. */
static const double good_error = 1e-4, worst_error = 1e-2, weight_of_others = 1e-4;

static crocket_scalar dot(crocket_trace *trace, crocket_array a, crocket_array b) {
    crocket_scalar sum = crocket_real(trace, 0);
    for (size_t i = 0; i < a.count; i++)
        sum = crocket_mul_add(a.at[i], b.at[i], sum);
    return sum;
}

/* M qdd = others + f */
typedef struct {
    crocket_trace *trace;
    stiffened_mass mass;
    crocket_array others;
    crocket_scalar h;
} balance;

typedef struct {
    crocket_array all, qdd;
    crocket_array last;            /* the last move of qdd */
    crocket_scalar *pull;          /* last . residual, where that move began */
    crocket_scalar *error, *scale; /* squares of efforts, by (M + h C)^-1 */
} iterate;

static iterate first_iterate(crocket_trace *trace, size_t n) {
    crocket_array all = crocket_zeros(trace, 2 * n + 3);
    crocket_scalar *rest = all.at + 2 * n;
    return (iterate){all, {all.at, n}, {all.at + n, n}, rest, rest + 1, rest + 2};
}

static crocket_array residual_of(balance b, crocket_array qdd, crocket_array f) {
    crocket_array inertial = stiffened_product(&b.mass, qdd);
    return scale_add(b.trace, inertial, crocket_real(b.trace, -1),
                     scale_add(b.trace, f, crocket_real(b.trace, 1), b.others));
}

/* A round takes Newton's step, unless the last one ran far into a contact that it could not see.
 * It then goes back along that step, by Newton's method on the line, lest the rounds cycle. */
static void improve(balance b, iterate x, contact_response f, crocket_scalar share) {
    crocket_trace *trace = b.trace;
    stiffened_mass stiffened = stiffened_by(b.mass, f.viscosity, b.h);
    crocket_array residual = residual_of(b, x.qdd, f.efforts);
    crocket_scalar pull = dot(trace, residual, x.last),
                   curvature = dot(trace, x.last, stiffened_product(&stiffened, x.last)),
                   went_too_far =
                       crocket_less(pull, crocket_mul(crocket_real(trace, -0.5), *x.pull)),
                   back = crocket_max(crocket_div(pull, curvature), crocket_real(trace, -0.9));
    crocket_array move = stiffened_solve(&stiffened, residual).x;
    *x.error = crocket_abs(dot(trace, residual, move));
    *x.scale = crocket_mul_add(crocket_real(trace, weight_of_others),
                               crocket_abs(dot(trace, b.others, x.qdd)),
                               dot(trace, f.efforts, stiffened_solve(&stiffened, f.efforts).x));
    *x.pull = crocket_select(went_too_far, crocket_mul_add(back, *x.pull, *x.pull),
                             crocket_mul(share, *x.error));
    for (size_t c = 0; c < x.qdd.count; c++) {
        crocket_scalar retreat = crocket_mul(back, x.last.at[c]),
                       advance = crocket_mul(share, move.at[c]);
        x.qdd.at[c] = crocket_add(x.qdd.at[c], crocket_select(went_too_far, retreat, advance));
        x.last.at[c] = crocket_select(went_too_far, crocket_add(x.last.at[c], retreat), advance);
    }
}

/* High friction and the pressure that it changes can chase each other. Shorter steps settle that.
 */
static crocket_scalar share_of(crocket_trace *trace, crocket_scalar round) {
    crocket_scalar shares[] = {crocket_real(trace, 1), crocket_real(trace, 1),
                               crocket_real(trace, 0.3), crocket_real(trace, 0.1)};
    return crocket_pick(CROCKET_ALL(shares),
                        crocket_div(round, crocket_u32(trace, MOST_ROUNDS / 4)));
}

static crocket_scalar is_within(iterate x, double error) {
    return crocket_less_equal(*x.error, crocket_mul(crocket_like(*x.scale, error), *x.scale));
}

crocket_array accelerations_in_contact(const contact_model *contact, implicit_problem problem,
                                       crocket_scalar h) {
    const moving_robot *robot = &problem.robot;
    crocket_trace *trace = robot->model->trace;
    crocket_array zeros = crocket_zeros(trace, problem.tau.count);
    balance b = {trace, plain_mass(robot), .h = h};
    b.others =
        scale_add(trace, inverse_dynamics(robot, zeros), crocket_real(trace, -1), problem.tau);
    iterate x = first_iterate(trace, zeros.count);

    crocket_scalar round = crocket_loop(crocket_u32(trace, MOST_ROUNDS), x.all);
    crocket_array rates = scale_add(trace, in_resting_axes(trace, robot->qd, x.qdd), h, robot->qd);
    improve(b, x, respond_to_contact(contact, robot, (contact_query){rates, h, h}),
            share_of(trace, round));
    crocket_loop_end_if(
        crocket_or(is_within(x, good_error), crocket_not(crocket_is_finite(*x.error))), x.all);

    /* A product, so that the derivatives of a failed step are NaN as well. */
    crocket_scalar mark =
        crocket_select(is_within(x, worst_error), crocket_real(trace, 1), crocket_real(trace, NAN));
    return scale_add(trace, x.qdd, mark, zeros);
}
