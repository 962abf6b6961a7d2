/* Many steps of forward dynamics in one loop, whose state never leaves the thread. */
#include "frontend/algorithms/dynamics/stepping.h"

enum { MOST_STEPS = 1 << 16 };

/* ---- Ports by step ---- */

static crocket_port declare_by_step(crocket_trace *trace, const char *name, crocket_port_kind kind,
                                    size_t steps, size_t width) {
    return crocket_declare(trace, name, kind, CROCKET_REAL,
                           (crocket_shape){.rank = 2, .extent = {steps, width}});
}

static crocket_scalar element_of(crocket_trace *trace, crocket_scalar step, size_t width,
                                 size_t i) {
    return crocket_mul_add(step, crocket_u32(trace, (uint32_t)width),
                           crocket_u32(trace, (uint32_t)i));
}

static void store_row(crocket_trace *trace, crocket_port port, crocket_scalar step,
                      crocket_array row) {
    for (size_t i = 0; i < row.count; i++)
        crocket_store(port, element_of(trace, step, row.count, i), row.at[i]);
}

/* ---- The built-in controller ---- */

/* Without it, all are zero. So are the gains of floating and ball joints. */
typedef struct {
    bool is_per_step;
    crocket_port targets; /* if so */
    crocket_array target, kp, kd;
} pd_controller;

static pd_controller read_pd_controller(crocket_trace *trace, size_t steps, robot_state state) {
    crocket_array zeros = crocket_zeros(trace, state.qd.count);
    pd_controller pd = {crocket_trace_switch(trace, "pd-per-step"),
                        .target = crocket_zeros(trace, state.q.count), .kp = zeros, .kd = zeros};
    if (!crocket_trace_switch(trace, "pd") && !pd.is_per_step)
        return pd;
    if (pd.is_per_step)
        pd.targets = declare_by_step(trace, "q_target", CROCKET_INPUT, steps, state.q.count);
    else
        pd.target = crocket_configuration_input(trace, "q_target");
    crocket_shape shape = {.rank = 1, .extent = {state.qd.count}};
    pd.kp = further_input(trace, "kp", CROCKET_REAL, shape, 1);
    pd.kd = further_input(trace, "kd", CROCKET_REAL, shape, 0.001);
    bool has_ball = false;
    FOR_EACH_QUATERNION_JOINT (joint, trace) {
        size_t count = (size_t)slide_count(joint) + 3;
        crocket_set_zero(trace, (crocket_array){pd.kp.at + joint->v_index, count});
        crocket_set_zero(trace, (crocket_array){pd.kd.at + joint->v_index, count});
        has_ball |= is_in_ball(joint);
    }
    if (has_ball)
        crocket_trace_warn(trace, "the PD controller leaves ball joints alone; drive them by tau");
    return pd;
}

static void add_pd_torques(crocket_trace *trace, const pd_controller *pd, crocket_scalar step,
                           robot_state now, crocket_array tau) {
    crocket_array target =
        pd->is_per_step ? input_row(trace, pd->targets, step, now.q.count) : pd->target;
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(trace), c)); c++) {
        if (joint->freedom >= 0)
            continue;
        crocket_scalar error = crocket_sub(target.at[joint->q_index], now.q.at[joint->q_index]);
        tau.at[c] =
            crocket_mul_add(pd->kp.at[c], error,
                            crocket_mul_add(crocket_neg(pd->kd.at[c]), now.qd.at[c], tau.at[c]));
    }
}

void trace_controlled_rollout(crocket_trace *trace, dynamics_method method,
                              crocket_controller *controller, void *context) {
    if (!is_given(trace, "steps") || !is_given(trace, "dt"))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "rollout needs the options \"steps\" and \"dt\"");
    unsigned steps = crocket_trace_count(trace, "steps", 1, MOST_STEPS, 1);
    bool uses_rk4 = chooses_other(trace, "integrator", "euler", "rk4");
    crocket_array q = crocket_configuration_input(trace, "q"),
                  qd = crocket_tangent_input(trace, "qd");
    robot_state now = initial_state(trace, q, qd);
    crocket_port tau = declare_by_step(trace, "tau", CROCKET_INPUT, steps, qd.count),
                 f_ext = declare_pushes(trace, steps);
    crocket_scalar dt = read_real(trace, "dt", "dt", 1e-3);
    dynamics_model model = read_dynamics_model(trace, &method, WITH_ARMATURE | WITH_DAMPING);
    const contact_model *contact = read_contact_model(trace);
    pd_controller pd = read_pd_controller(trace, steps, now);
    crocket_port q_traj = declare_by_step(trace, "q_traj", CROCKET_OUTPUT, steps, q.count),
                 qd_traj = declare_by_step(trace, "qd_traj", CROCKET_OUTPUT, steps, qd.count);

    /* One step has no loop around its stores, so that it can be a part of another algorithm. */
    crocket_scalar step =
        steps > 1 ? crocket_loop(crocket_u32(trace, steps), now.all) : crocket_u32(trace, 0);
    step_forces forces = {&model, contact, .start = now, .kp = pd.kp, .kd = pd.kd};
    forces.tau = input_row(trace, tau, step, qd.count);
    forces.pushes = load_pushes(trace, f_ext, step);
    add_pd_torques(trace, &pd, step, now, forces.tau);
    if (controller)
        controller(trace, step, copy_of(trace, now.q), copy_of(trace, now.qd), forces.tau, context);
    set_state(now, (uses_rk4 ? rk4_step : euler_step)(&forces, now, dt));
    store_row(trace, q_traj, step, now.q);
    store_row(trace, qd_traj, step, now.qd);
    if (steps > 1)
        crocket_loop_end(trace, now.all);
}

void trace_rollout(crocket_trace *trace, void *method) {
    trace_controlled_rollout(trace, *(const dynamics_method *)method, NULL, NULL);
}
