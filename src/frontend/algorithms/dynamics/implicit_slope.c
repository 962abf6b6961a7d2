/* The derivative of forward dynamics, by the implicit function theorem. The accelerations make
 * r = tau - inverse_dynamics(q, qd, qdd) vanish, so d qdd = M^-1 dr at a fixed qdd. That is the
 * derivative of
 *
 *     detach(qdd) + detach(M)^-1 (r - detach(r)),
 *
 * whose value is qdd. So only inverse dynamics is differentiated, and not the factoring of M. */
#include "frontend/algorithms/dynamics/dynamics.h"
#include "frontend/algorithms/kinematics/slopes.h"

static crocket_array detached(crocket_trace *trace, crocket_array values) {
    values = copy_of(trace, values);
    detach_all(values);
    return values;
}

static crocket_array solved_by_factors(crocket_trace *trace, mass_factors factors,
                                       crocket_array b) {
    factors.entries = detached(trace, factors.entries);
    solve_with(&factors, b);
    return b;
}

static crocket_array solved_by_articulation(const moving_robot *robot, crocket_array b) {
    dynamics_model model = *robot->model;
    crocket_body body = robot->body;
    crocket_articulated nothing;
    model.armature = detached(model.trace, model.armature);
    detach_all(CROCKET_ALL(body));
    crocket_set_zero(model.trace, CROCKET_ALL(nothing));
    return solve_by_articulation(&model, body, nothing, b).x;
}

crocket_array with_implicit_slope(const moving_robot *robot, crocket_array tau, crocket_array qdd,
                                  const mass_factors *factors) {
    crocket_trace *trace = robot->model->trace;
    if (!is_differentiated_once(trace))
        return qdd;
    crocket_scalar one = crocket_real(trace, 1);
    qdd = detached(trace, qdd);
    crocket_array change = scale_add(trace, inverse_dynamics(robot, qdd), crocket_neg(one), tau);
    keep_only_slopes(change);
    return scale_add(trace,
                     factors ? solved_by_factors(trace, *factors, change)
                             : solved_by_articulation(robot, change),
                     one, qdd);
}
