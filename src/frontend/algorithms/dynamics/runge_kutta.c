/* The classical Runge-Kutta method. It is explicit, so a step that is too long for a damper, the PD
 * controller or a contact is halved until it is short enough. If even the shortest part is too
 * long, the implicit Euler method takes the rest of the step. */
#include "frontend/algorithms/dynamics/stepping.h"

enum { STAGES = 4, MOST_HALVINGS = 5, MOST_PARTS = 1 << MOST_HALVINGS };

/* Whether some force may be too stiff for a step. */
static bool has_stiff_forces(const step_forces *forces) {
    bool has_any = forces->contact;
    for (size_t c = 0; c < forces->tau.count; c++)
        has_any |= !crocket_is_zero(forces->model->damping.at[c]) ||
                   !crocket_is_zero(forces->kp.at[c]) || !crocket_is_zero(forces->kd.at[c]);
    return has_any;
}

/* det(M + h C) / det(M) is the product of 1 + h s over the eigenvalues s of M^-1 C, so it bounds
 * the greatest. With C = damping + 4 h stiffness, every mode then decays by at most a factor e and
 * swings by at most 0.5 rad in a step. The method is stable up to e^2.7 and 2.8 rad. */
static const double spring_weight = 4, greatest_ratio = 2;

static crocket_scalar is_short_enough(const stiffened_mass *mass, const stiffened_mass *stiffened) {
    crocket_trace *trace = mass->model.trace;
    crocket_array zeros = crocket_zeros(trace, mass->model.armature.count),
                  before = stiffened_solve(mass, zeros).inverse_pivots,
                  after = stiffened_solve(stiffened, zeros).inverse_pivots;
    crocket_scalar ratio = crocket_real(trace, 1);
    for (size_t c = 0; c < zeros.count; c++)
        ratio = crocket_mul(ratio, crocket_div(before.at[c], after.at[c]));
    return is_between(0, ratio, greatest_ratio);
}

/* qdd at a stage. Clears `is_stable` if h is too long there. */
static crocket_array stage_accelerations(const step_forces *forces, robot_state at,
                                         crocket_scalar h, crocket_scalar *is_stable) {
    crocket_trace *trace = forces->model->trace;
    moving_robot robot = robot_at(forces, at);
    crocket_array tau = torques_at(forces, at);
    if (has_stiff_forces(forces)) {
        crocket_scalar one = crocket_real(trace, 1),
                       spring_time = crocket_mul(h, crocket_real(trace, spring_weight));
        crocket_array dampers = scale_add(trace, forces->kd, one, forces->model->damping);
        stiffened_mass mass = plain_mass(&robot), stiffened = mass;
        stiffened.model.armature = scale_add(
            trace, scale_add(trace, forces->kp, spring_time, dampers), h, mass.model.armature);
        if (forces->contact) {
            contact_response f =
                respond_to_contact(forces->contact, &robot,
                                   (contact_query){at.qd, crocket_real(trace, 0), spring_time});
            tau = scale_add(trace, f.efforts, one, tau);
            stiffened = stiffened_by(stiffened, f.viscosity, h);
        }
        *is_stable = is_short_enough(&mass, &stiffened);
    }
    return forward_dynamics(&robot, tau);
}

/* A floating joint has turned by u since the step began. That takes its acceleration into the axes
 * of the start, and gives u the rate w + u x w / 2 + u x (u x w) / 12 (Munthe-Kaas 1998). */
static void follow_turns(crocket_trace *trace, crocket_array shift, crocket_array rates,
                         crocket_array accelerations) {
    FOR_EACH_QUATERNION_JOINT (joint, trace) {
        crocket_motion v = floating_motion_at(rates, joint),
                       a = floating_motion_at(accelerations, joint);
        crocket_vec3 u = floating_motion_at(shift, joint).angular,
                     once = crocket_cross(u, v.angular);
        v.angular = crocket_vec3_scale_add(once, crocket_real(trace, 1.0 / 2), v.angular);
        v.angular = crocket_vec3_scale_add(crocket_cross(u, once), crocket_real(trace, 1.0 / 12),
                                           v.angular);
        a.linear = crocket_vec3_add(a.linear, change_by_turn(turn_less_one(u), a.linear));
        set_floating_motion(rates, joint, v);
        set_floating_motion(accelerations, joint, a);
    }
}

static crocket_scalar of_stage(crocket_trace *trace, crocket_scalar stage,
                               const double parts[STAGES]) {
    crocket_scalar constants[STAGES];
    for (int k = 0; k < STAGES; k++)
        constants[k] = crocket_real(trace, parts[k]);
    return crocket_pick(CROCKET_ALL(constants), stage);
}

/* The stages are a loop. It carries two changes of (q, qd): to the next stage, and over the step.
 * It stops at a stage that is not stable, before anything can overflow. */
static robot_state try_step(const step_forces *forces, robot_state from, crocket_scalar h,
                            crocket_scalar *is_stable) {
    crocket_trace *trace = forces->model->trace;
    size_t n = from.qd.count;
    crocket_scalar one = crocket_real(trace, 1);
    *is_stable = crocket_constant(trace, CROCKET_BOOL, true);
    crocket_array carried = joined(trace, crocket_zeros(trace, 4 * n), CROCKET_ALL(*is_stable)),
                  shift = {carried.at, n}, gain = {carried.at + n, n},
                  whole_shift = {carried.at + 2 * n, n}, whole_gain = {carried.at + 3 * n, n};

    crocket_scalar stage = crocket_loop(crocket_u32(trace, STAGES), carried);
    robot_state faster = accelerated(trace, from, gain, one), at = moved(trace, faster, shift, one);
    const crocket_array slopes[] = {
        faster.qd, in_resting_axes(trace, at.qd, stage_accelerations(forces, at, h, is_stable))};
    follow_turns(trace, shift, slopes[0], slopes[1]);
    crocket_scalar lead = crocket_mul(h, of_stage(trace, stage, (double[]){0.5, 0.5, 1, 0})),
                   weight = crocket_mul(
                       h, of_stage(trace, stage, (double[]){1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}));
    for (size_t i = 0; i < 2 * n; i++) {
        crocket_scalar slope = slopes[i / n].at[i % n];
        carried.at[i] = crocket_mul(lead, slope);
        carried.at[2 * n + i] = crocket_mul_add(weight, slope, carried.at[2 * n + i]);
    }
    carried.at[4 * n] = *is_stable;
    crocket_loop_end_if(crocket_not(*is_stable), carried);

    *is_stable = carried.at[4 * n];
    return moved(trace, accelerated(trace, from, whole_gain, one), whole_shift, one);
}

/* Goes as far as stable parts take it, and gives how many of the shortest parts are left. */
static crocket_scalar step_in_parts(const step_forces *forces, robot_state state,
                                    crocket_scalar shortest) {
    crocket_trace *trace = forces->model->trace;
    crocket_scalar zero = crocket_u32(trace, 0),
                   counts[] = {crocket_u32(trace, MOST_PARTS), crocket_u32(trace, MOST_PARTS)};
    size_t width = state.all.count;
    crocket_array carried = joined(trace, state.all, CROCKET_ALL(counts));
    crocket_scalar *left = &carried.at[width], *stride = left + 1, is_stable;

    crocket_loop(crocket_u32(trace, MOST_PARTS + MOST_HALVINGS), carried);
    set_state(state, (robot_state){.all = carried});
    robot_state next = try_step(
        forces, state, crocket_mul(shortest, crocket_cast(*stride, CROCKET_REAL)), &is_stable);
    for (size_t i = 0; i < width; i++)
        carried.at[i] = crocket_select(is_stable, next.all.at[i], carried.at[i]);
    *left = crocket_select(is_stable, crocket_sub(*left, *stride), *left);
    *stride =
        crocket_select(is_stable, *stride, crocket_shift_right(*stride, crocket_u32(trace, 1)));
    crocket_loop_end_if(crocket_equal(crocket_min(*left, *stride), zero), carried);

    set_state(state, (robot_state){.all = carried});
    return crocket_min(*left, counts[0]); /* a bound, which spares reverse mode copies */
}

robot_state rk4_step(const step_forces *forces, robot_state from, crocket_scalar h) {
    crocket_trace *trace = forces->model->trace;
    crocket_scalar is_stable, shortest = crocket_mul(h, crocket_real(trace, 1.0 / MOST_PARTS));
    if (!has_stiff_forces(forces))
        return try_step(forces, from, h, &is_stable);
    robot_state state = copy_of_state(trace, from);
    crocket_loop(step_in_parts(forces, state, shortest), state.all);
    set_state(state, euler_step(forces, state, shortest));
    crocket_loop_end(trace, state.all);
    return state;
}
