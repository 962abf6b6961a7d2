/* The state of a rollout, and how a step changes it. A floating joint's velocity and position step
 * in axes that do not turn with it: in its own, each step would lengthen a turning velocity. */
#include "frontend/algorithms/dynamics/stepping.h"

static robot_state state_in(crocket_array all, size_t n_q, size_t n_v) {
    crocket_scalar *lost = all.at + n_q + n_v;
    return (robot_state){all, {all.at, n_q}, {all.at + n_q, n_v}, {lost, n_q}, {lost + n_q, n_v}};
}

robot_state initial_state(crocket_trace *trace, crocket_array q, crocket_array qd) {
    crocket_array lost = crocket_zeros(trace, q.count + qd.count);
    return state_in(joined(trace, joined(trace, with_unit_quaternions(trace, q), qd), lost),
                    q.count, qd.count);
}

robot_state copy_of_state(crocket_trace *trace, robot_state state) {
    return state_in(copy_of(trace, state.all), state.q.count, state.qd.count);
}

void set_state(robot_state state, robot_state values) {
    for (size_t i = 0; i < state.all.count; i++)
        state.all.at[i] = values.all.at[i];
}

/* sums[i] += k x, compensated (Kahan 1965). */
static void add_to_sum(crocket_array sums, crocket_array lost, int i, crocket_scalar k,
                       crocket_scalar x) {
    crocket_scalar before = sums.at[i], term = crocket_mul_add(k, x, lost.at[i]);
    sums.at[i] = crocket_add(before, term);
    lost.at[i] = crocket_sub(term, crocket_sub(sums.at[i], before));
}

robot_state accelerated(crocket_trace *trace, robot_state from, crocket_array accelerations,
                        crocket_scalar time) {
    robot_state to = copy_of_state(trace, from);
    for (int c = 0; c < (int)to.qd.count; c++)
        add_to_sum(to.qd, to.qd_lost, c, time, accelerations.at[c]);
    return to;
}

static void move_floating_joint(robot_state state, const crocket_joint_info *joint,
                                crocket_motion rates, crocket_scalar time) {
    crocket_scalar one = crocket_like(time, 1);
    crocket_quaternion r = floating_pose_at(state.q, joint).rotation,
                       turn = turn_less_one(crocket_vec3_scale(rates.angular, time));
    crocket_vec3 velocity = crocket_vec3_add(
                     rates.linear,
                     change_by_turn((crocket_quaternion){crocket_sub(r.w, one), r.x, r.y, r.z},
                                    rates.linear)),
                 swing =
                     change_by_turn(inverse_turn(turn), floating_motion_at(state.qd, joint).linear);

    /* (1 - |r|^2) / 2 is a step of Newton's method, which keeps r of unit length. */
    turn.w = crocket_mul_add(crocket_like(time, -0.5),
                             squared_norm(CROCKET_ALL(r), crocket_neg(one)), turn.w);
    crocket_quaternion change = quaternion_product(r, turn);
    const crocket_scalar in_q[] = {change.x, change.y, change.z, change.w};
    for (int i = 0; i < 4; i++)
        add_to_sum(state.q, state.q_lost, joint->q_index + slide_count(joint) + i, one, in_q[i]);
    for (int i = 0; i < slide_count(joint); i++) {
        add_to_sum(state.q, state.q_lost, joint->q_index + i, time, velocity.at[i]);
        add_to_sum(state.qd, state.qd_lost, joint->v_index + i, one, swing.at[i]);
    }
}

robot_state moved(crocket_trace *trace, robot_state from, crocket_array rates,
                  crocket_scalar time) {
    robot_state to = copy_of_state(trace, from);
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(trace), c)); c++)
        if (joint->freedom < 0)
            add_to_sum(to.q, to.q_lost, joint->q_index, time, rates.at[c]);
        else if (carries_pose(joint))
            move_floating_joint(to, joint, floating_motion_at(rates, joint), time);
    return to;
}

crocket_array in_resting_axes(crocket_trace *trace, crocket_array qd, crocket_array qdd) {
    qdd = copy_of(trace, qdd);
    FOR_EACH_QUATERNION_JOINT (joint, trace) {
        crocket_motion v = floating_motion_at(qd, joint), a = floating_motion_at(qdd, joint);
        a.linear = crocket_cross_add(v.angular, v.linear, a.linear);
        set_floating_motion(qdd, joint, a);
    }
    return qdd;
}
