/* Semi-implicit Euler: the velocity steps first, and then the position with the new velocity.
 * Dampers, the PD controller and contact exert the forces of the step's end, so that no stiffness
 * makes them add energy. */
#include "frontend/algorithms/dynamics/stepping.h"

moving_robot robot_at(const step_forces *forces, robot_state state) {
    return (moving_robot){forces->model, bodies_of(forces->model, state.q), state.q, state.qd,
                          forces->pushes};
}

crocket_array torques_at(const step_forces *forces, robot_state state) {
    crocket_trace *trace = forces->model->trace;
    crocket_array tau = copy_of(trace, forces->tau);
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(trace), c)); c++) {
        if (joint->freedom >= 0)
            continue;
        crocket_scalar back = crocket_sub(forces->start.q.at[joint->q_index],
                                          state.q.at[joint->q_index]),
                       slower = crocket_sub(forces->start.qd.at[c], state.qd.at[c]);
        tau.at[c] = crocket_mul_add(forces->kp.at[c], back,
                                    crocket_mul_add(forces->kd.at[c], slower, tau.at[c]));
    }
    return tau;
}

/* By the step's end, qd has grown by h a and q by h (qd + h a), where a = qdd + w x v. So the
 * effort has fallen by h (D + kd + h kp) a + h kp qd, of which the part in qdd is an armature. */
implicit_problem implicit_problem_at(const step_forces *forces, robot_state state,
                                     crocket_scalar h) {
    crocket_trace *trace = forces->model->trace;
    require_inertia(forces->model);
    dynamics_model *model = crocket_trace_allocate(trace, 1, sizeof *model);
    *model = *forces->model;
    model->armature = copy_of(trace, model->armature);
    implicit_problem problem = {robot_at(forces, state), torques_at(forces, state)};
    problem.robot.model = model;
    crocket_array turning = in_resting_axes(trace, state.qd, crocket_zeros(trace, state.qd.count));
    for (size_t c = 0; c < state.qd.count; c++) {
        crocket_scalar spring = crocket_mul(h, forces->kp.at[c]),
                       damper = crocket_add(model->damping.at[c], forces->kd.at[c]),
                       inertia = crocket_mul(h, crocket_add(damper, spring));
        model->armature.at[c] = crocket_add(model->armature.at[c], inertia);
        crocket_scalar fall =
            crocket_mul_add(inertia, turning.at[c], crocket_mul(spring, state.qd.at[c]));
        problem.tau.at[c] = crocket_sub(problem.tau.at[c], fall);
    }
    return problem;
}

robot_state euler_step(const step_forces *forces, robot_state from, crocket_scalar h) {
    crocket_trace *trace = forces->model->trace;
    implicit_problem problem = implicit_problem_at(forces, from, h);
    crocket_array qdd = forces->contact ? accelerations_in_contact(forces->contact, problem, h)
                                        : forward_dynamics(&problem.robot, problem.tau);
    robot_state faster = accelerated(trace, from, in_resting_axes(trace, from.qd, qdd), h);
    return moved(trace, faster, faster.qd, h);
}
