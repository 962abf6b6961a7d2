/* Many steps of forward dynamics in one loop, whose state never leaves the thread. */
#include "frontend/algorithms/dynamics.h"

enum { MOST_STEPS = 1 << 16, RK4_STAGES = 4 };

typedef struct {
    dynamics_model model;
    const contact_model *contact;
    crocket_scalar dt;
    crocket_array tau;
    push_list pushes;
} stepper;

typedef struct {
    crocket_array q, qd;
} robot_state;

static crocket_array accelerations(const stepper *s, robot_state at) {
    moving_robot robot = {&s->model, bodies_of(&s->model, at.q), at.q, at.qd, s->pushes};
    if (s->contact)
        robot.pushes = joined_pushes(s->model.trace, s->pushes, contact_pushes(s->contact, &robot));
    return forward_dynamics(&robot, s->tau);
}

static crocket_array scale_add(crocket_trace *trace, crocket_array x, crocket_scalar k,
                               crocket_array sum) {
    sum = copy_of(trace, sum);
    for (size_t i = 0; i < x.count; i++)
        sum.at[i] = crocket_mul_add(k, x.at[i], sum.at[i]);
    return sum;
}

static robot_state euler_step(const stepper *s, robot_state from) {
    crocket_array qd = scale_add(s->model.trace, accelerations(s, from), s->dt, from.qd);
    return (robot_state){integrated(s->model.trace, from.q, qd, s->dt), qd};
}

/* The rate of the step u in q0 exp(u), to fourth order: v + u x v / 2 + u x (u x v) / 12
 * (Munthe-Kaas 1998). */
static crocket_array step_rates(crocket_trace *trace, crocket_array u, crocket_array qd) {
    qd = copy_of(trace, qd);
    FOR_EACH_FLOATING_JOINT (joint, trace) {
        crocket_motion twist = floating_motion_at(u, joint), v = floating_motion_at(qd, joint),
                       once = crocket_motion_cross_mul(twist, v);
        v = crocket_motion_scale_add(once, crocket_real(trace, 1.0 / 2), v);
        set_floating_motion(qd, joint,
                            crocket_motion_scale_add(crocket_motion_cross_mul(twist, once),
                                                     crocket_real(trace, 1.0 / 12), v));
    }
    return qd;
}

static crocket_scalar of_stage(const stepper *s, crocket_scalar stage,
                               const double parts[RK4_STAGES]) {
    crocket_scalar constants[RK4_STAGES];
    for (int k = 0; k < RK4_STAGES; k++)
        constants[k] = crocket_real(s->model.trace, parts[k]);
    return crocket_mul(s->dt, crocket_pick(CROCKET_ALL(constants), stage));
}

/* The stages are a loop too. It carries two changes of (q, qd): to the next stage, and over the
 * step. */
static robot_state rk4_step(const stepper *s, robot_state from) {
    crocket_trace *trace = s->model.trace;
    size_t n = from.qd.count;
    crocket_scalar one = crocket_real(trace, 1);
    crocket_array changes = crocket_zeros(trace, 4 * n), u = {changes.at, n},
                  dv = {changes.at + n, n};
    crocket_scalar stage = crocket_loop(crocket_u32(trace, RK4_STAGES), changes);
    robot_state at = {integrated(trace, from.q, u, one), scale_add(trace, dv, one, from.qd)};
    const crocket_array slopes[] = {step_rates(trace, u, at.qd), accelerations(s, at)};
    crocket_scalar lead = of_stage(s, stage, (double[]){0.5, 0.5, 1, 0}),
                   weight = of_stage(s, stage, (double[]){1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6});
    for (size_t i = 0; i < 2 * n; i++) {
        changes.at[i] = crocket_mul(lead, slopes[i / n].at[i % n]);
        changes.at[2 * n + i] =
            crocket_mul_add(weight, slopes[i / n].at[i % n], changes.at[2 * n + i]);
    }
    crocket_loop_end(trace, changes);
    return (robot_state){integrated(trace, from.q, (crocket_array){changes.at + 2 * n, n}, one),
                         scale_add(trace, (crocket_array){changes.at + 3 * n, n}, one, from.qd)};
}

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

static crocket_array load_row(crocket_trace *trace, crocket_port port, crocket_scalar step,
                              size_t width) {
    crocket_array row = crocket_array_new(trace, width);
    for (size_t i = 0; i < width; i++)
        row.at[i] = crocket_load(port, element_of(trace, step, width, i));
    return row;
}

/* Also makes the values the loop's next. */
static void store_row(crocket_trace *trace, crocket_port port, crocket_scalar step,
                      crocket_array row, crocket_array carried) {
    for (size_t i = 0; i < row.count; i++)
        crocket_store(port, element_of(trace, step, row.count, i), carried.at[i] = row.at[i]);
}

/* ---- The built-in controller ---- */

typedef struct {
    crocket_array target, kp, kd;
} pd_gains;

static void add_pd_torques(crocket_trace *trace, const pd_gains *pd, crocket_array q,
                           crocket_array qd, crocket_array tau) {
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(trace), c)); c++) {
        if (joint->freedom >= 0)
            continue;
        crocket_scalar error = crocket_sub(pd->target.at[joint->q_index], q.at[joint->q_index]);
        tau.at[c] = crocket_mul_add(
            pd->kp.at[c], error, crocket_mul_add(crocket_neg(pd->kd.at[c]), qd.at[c], tau.at[c]));
    }
}

static pd_gains read_pd_gains(crocket_trace *trace, size_t n_v) {
    crocket_shape shape = {.rank = 1, .extent = {n_v}};
    pd_gains pd = {.target = crocket_configuration_input(trace, "q_target")};
    pd.kp = further_input(trace, "kp", CROCKET_REAL, shape, 1);
    pd.kd = further_input(trace, "kd", CROCKET_REAL, shape, 0.001);
    return pd;
}

void trace_controlled_rollout(crocket_trace *trace, dynamics_method method,
                              crocket_controller *controller, void *context) {
    if (!is_given(trace, "steps") || !is_given(trace, "dt"))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "rollout needs the options \"steps\" and \"dt\"");
    unsigned steps = crocket_trace_count(trace, "steps", 1, MOST_STEPS, 1);
    crocket_array q = crocket_configuration_input(trace, "q"),
                  qd = crocket_tangent_input(trace, "qd");
    crocket_port tau = declare_by_step(trace, "tau", CROCKET_INPUT, steps, qd.count),
                 f_ext = declare_pushes(trace, steps);
    stepper s = {.dt = read_real(trace, "dt", "dt", 1e-3)};
    s.model = read_dynamics_model(trace, &method, WITH_ARMATURE | WITH_DAMPING);
    s.contact = read_contact_model(trace);
    bool has_pd = crocket_trace_switch(trace, "pd");
    pd_gains pd = has_pd ? read_pd_gains(trace, qd.count) : (pd_gains){0};
    crocket_port q_traj = declare_by_step(trace, "q_traj", CROCKET_OUTPUT, steps, q.count),
                 qd_traj = declare_by_step(trace, "qd_traj", CROCKET_OUTPUT, steps, qd.count);

    crocket_array carried = joined(trace, q, qd);
    robot_state now = {{carried.at, q.count}, {carried.at + q.count, qd.count}};

    /* One step has no loop, so that it can be a part of another algorithm. */
    crocket_scalar step =
        steps > 1 ? crocket_loop(crocket_u32(trace, steps), carried) : crocket_u32(trace, 0);
    s.tau = load_row(trace, tau, step, qd.count);
    s.pushes = load_pushes(trace, f_ext, step);
    if (has_pd)
        add_pd_torques(trace, &pd, now.q, now.qd, s.tau);
    if (controller)
        controller(trace, step, copy_of(trace, now.q), copy_of(trace, now.qd), s.tau, context);
    bool uses_rk4 = chooses_other(trace, "integrator", "euler", "rk4");
    robot_state next = (uses_rk4 ? rk4_step : euler_step)(&s, now);
    store_row(trace, q_traj, step, next.q, now.q);
    store_row(trace, qd_traj, step, next.qd, now.qd);
    if (steps > 1)
        crocket_loop_end(trace, carried);
}

void trace_rollout(crocket_trace *trace, void *method) {
    trace_controlled_rollout(trace, *(const dynamics_method *)method, NULL, NULL);
}
