/* The inverse mass matrix, and the derivatives of forward dynamics and of a step. Differentiating
 * rnea(q, qd, qdd) = tau gives M dqdd = dtau - dtau_dq dq - dtau_dqd dqd. Each right-hand side is
 * an item of a domain, so that lanes share them out, and a thread folds each one's own zeros. */
#include "frontend/algorithms/dynamics/stepping.h"

/* The work grows with the cube. */
enum { MOST_COORDINATES = 96 };

/* Branches that meet only at the world do not move one another, so each has a system of its own:
 * square blocks side by side, held as a field over its columns for each row. Other rows are zero.
 */
typedef struct {
    size_t size;
    int *coordinates;
    crocket_domain columns;
    crocket_array rows;
} branch;

typedef struct {
    crocket_trace *trace;
    size_t n, blocks, count;
    branch *at;
} systems;

#define FOR_EACH_BRANCH(own, all)                                                                  \
    for (branch * (own) = (all).at; (own) < (all).at + (all).count; (own)++)

/* The least coordinate that each is tied to, through parents and mimic joints. */
static int *branch_labels(crocket_trace *trace, int n) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    int *labels = crocket_trace_allocate(trace, (size_t)n, sizeof *labels);
    for (int c = 0; c < n; c++)
        labels[c] = c;
    const crocket_joint_info *joint;
    for (int j = 0; (joint = crocket_robot_joint(robot, j)); j++) {
        int own = labels[joint->v_index];
        int above =
            joint->parent < 0 ? own : labels[crocket_robot_joint(robot, joint->parent)->v_index];
        for (int c = 0; c < n; c++)
            if (labels[c] == own || labels[c] == above)
                labels[c] = own < above ? own : above;
    }
    return labels;
}

static systems new_systems(crocket_trace *trace, size_t blocks) {
    int n = crocket_robot_describe(crocket_trace_robot(trace))->n_v;
    systems all = {trace, (size_t)n, blocks, 0,
                   crocket_trace_allocate(trace, (size_t)n, sizeof(branch))};
    if (n > MOST_COORDINATES) {
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                           "the inverse mass matrix has a limit of %d coordinates",
                           MOST_COORDINATES);
        return all;
    }
    const int *labels = branch_labels(trace, n);
    for (int first = 0; first < n; first++) {
        if (labels[first] != first)
            continue;
        branch *own = &all.at[all.count++];
        own->coordinates = crocket_trace_allocate(trace, all.n, sizeof(int));
        for (int c = first; c < n; c++)
            if (labels[c] == first)
                own->coordinates[own->size++] = c;
        own->columns = crocket_domain_new(trace, blocks * own->size, NULL, NULL);
    }
    return all;
}

/* The identity in one block. The blocks before it are the negatives of `leading`, or else zero. */
static crocket_array rows_of(systems all, const branch *own, size_t identity_block,
                             const crocket_array *leading) {
    crocket_array rows = crocket_zeros(all.trace, all.n),
                  entries = crocket_array_new(all.trace, all.blocks * own->size);
    for (const int *r = own->coordinates; r < own->coordinates + own->size; r++) {
        for (size_t k = 0; k < entries.count; k++) {
            size_t block = k / own->size;
            int c = own->coordinates[k % own->size];
            entries.at[k] = leading && block < identity_block
                                ? crocket_neg(leading[block].at[*r + c * (int)all.n])
                                : crocket_real(all.trace, block == identity_block && c == *r);
        }
        rows.at[*r] = crocket_field(own->columns, entries);
    }
    return rows;
}

/* Of a symmetric block, only one triangle is used, and it is row-major as much as column-major. */
static void output_blocks(systems all, const char *name, size_t first, size_t count, size_t height,
                          bool is_symmetric) {
    crocket_array matrix = crocket_zeros(all.trace, height * count * all.n);
    FOR_EACH_BRANCH (own, all)
        for (size_t k = 0; k < count * own->size; k++) {
            size_t c = k / own->size * all.n + (size_t)own->coordinates[k % own->size];
            for (size_t r = 0; r < (is_symmetric ? c + 1 : height); r++) {
                crocket_scalar *entry = &matrix.at[r + c * height];
                *entry = own->rows.at[r];
                crocket_take_item(CROCKET_ALL(*entry), (int)(first * own->size + k));
                if (is_symmetric)
                    matrix.at[c + r * height] = *entry;
            }
        }
    crocket_shape shape = {2, {height, count * all.n}, !is_symmetric};
    crocket_shaped_output(all.trace, name, shape, matrix);
}

void trace_minv(crocket_trace *trace, void *method) {
    crocket_array q = crocket_configuration_input(trace, "q");
    dynamics_model model = read_dynamics_model(trace, method, WITH_ARMATURE);
    systems all = new_systems(trace, 1);
    require_inertia(&model);
    if (crocket_trace_failed(trace))
        return;
    mass_factors factors = factorize(trace, mass_matrix(&model, bodies_of(&model, q)));
    FOR_EACH_BRANCH (own, all) {
        own->rows = rows_of(all, own, 0, NULL);
        solve_with(&factors, own->rows);
    }
    output_blocks(all, "Minv", 0, 1, all.n, true);
}

enum { BY_Q, BY_QD, BY_TAU, BLOCKS };

/* An implicit damper's force has the part -h D w x v. This adds its derivative to that by qd. */
static void add_turning_drag(const moving_robot *robot, crocket_scalar h, crocket_array by_qd) {
    size_t n = robot->qd.count;
    FOR_EACH_QUATERNION_JOINT (joint, robot->model->trace) {
        if (is_in_ball(joint))
            continue;
        crocket_motion v = floating_motion_at(robot->qd, joint);
        for (size_t k = 0; k < 6; k++) {
            crocket_vec3 unit = crocket_vec3_zero_like(h);
            unit.at[k % 3] = crocket_like(h, 1);
            crocket_vec3 slope =
                k < 3 ? crocket_cross(v.angular, unit) : crocket_cross(unit, v.linear);
            for (size_t i = 0, first = (size_t)joint->v_index; i < 3; i++) {
                crocket_scalar *entry = &by_qd.at[first + i + n * (first + k)];
                *entry = crocket_mul_add(crocket_mul(h, robot->model->damping.at[first + i]),
                                         slope.at[i], *entry);
            }
        }
    }
}

/* Sets the rows to the derivatives, and gives the accelerations: in a step of h, which may be 0. */
static crocket_array differentiate(systems all, const moving_robot *robot, crocket_array tau,
                                   crocket_scalar h) {
    mass_factors factors = factorize(all.trace, mass_matrix(robot->model, robot->body));
    crocket_array qdd = accelerations_by(&factors, robot, tau);
    torque_derivatives d = inverse_dynamics_derivatives(robot, qdd);
    add_turning_drag(robot, h, d.by_qd);
    FOR_EACH_BRANCH (own, all) {
        own->rows = rows_of(all, own, BY_TAU, (crocket_array[]){d.by_q, d.by_qd});
        solve_with(&factors, own->rows);
    }
    return qdd;
}

void trace_aba_derivatives(crocket_trace *trace, void *method) {
    crocket_array tau;
    moving_robot robot = read_moving_robot(trace, method, "tau", &tau, NULL);
    systems all = new_systems(trace, BLOCKS);
    require_inertia(robot.model);
    if (crocket_trace_failed(trace))
        return;
    differentiate(all, &robot, tau, crocket_real(trace, 0));
    output_blocks(all, "dqdd_dq", BY_Q, 1, all.n, false);
    output_blocks(all, "dqdd_dqd", BY_QD, 1, all.n, false);
    output_blocks(all, "dqdd_dtau", BY_TAU, 1, all.n, true);
}

/* Of a floating joint, the rates that a step starts with and those that it moves by. */
typedef struct {
    crocket_motion before, during;
    crocket_scalar h;
} floating_step;

/* Takes the changes of q and qd before a step to those after it, given the change of qdd. With the
 * rates (u, w) and E = exp(h w), the step is p += h R u, R = R E and v = E' u. */
static void step_floating_changes(floating_step step, crocket_motion dqdd, crocket_motion *dq,
                                  crocket_motion *dqd) {
    dqdd.linear =
        crocket_cross_add(dqd->angular, step.before.linear,
                          crocket_cross_add(step.before.angular, dqd->linear, dqdd.linear));
    *dqd = crocket_motion_scale_add(dqdd, step.h, *dqd);

    crocket_vec3 angle = crocket_vec3_scale(step.during.angular, step.h);
    crocket_quaternion turn = inverse_turn(turn_less_one(angle));
    turn.w = crocket_add(turn.w, crocket_like(turn.w, 1));
    crocket_mat3 back = crocket_quaternion_rotation(turn);
    crocket_vec3 further = turn_derivative(angle, crocket_vec3_scale(dqd->angular, step.h)),
                 faster = crocket_cross_add(dq->angular, step.during.linear, dqd->linear);
    dq->linear = crocket_mat3_apply(back, crocket_vec3_scale_add(faster, step.h, dq->linear));
    dq->angular = crocket_mat3_apply_add(back, dq->angular, further);
    dqd->linear = crocket_cross_add(crocket_mat3_apply(back, step.during.linear), further,
                                    crocket_mat3_apply(back, dqd->linear));
}

static crocket_array step_rows(systems all, const branch *own, crocket_array qd,
                               crocket_array rates, crocket_scalar h) {
    crocket_array dq = rows_of(all, own, BY_Q, NULL), dqd = rows_of(all, own, BY_QD, NULL),
                  of_qd = scale_add(all.trace, own->rows, h, dqd),
                  of_q = scale_add(all.trace, of_qd, h, dq);
    FOR_EACH_QUATERNION_JOINT (joint, all.trace) {
        floating_step step = {floating_motion_at(qd, joint), floating_motion_at(rates, joint), h};
        crocket_motion pose = floating_motion_at(dq, joint), v = floating_motion_at(dqd, joint);
        step_floating_changes(step, floating_motion_at(own->rows, joint), &pose, &v);
        set_floating_motion(of_q, joint, pose);
        set_floating_motion(of_qd, joint, v);
    }
    return joined(all.trace, of_q, of_qd);
}

void trace_step_derivatives(crocket_trace *trace, void *method) {
    crocket_array tau;
    crocket_scalar dt;
    moving_robot robot = read_moving_robot(trace, method, "tau", &tau, &dt);
    systems all = new_systems(trace, BLOCKS);
    robot_state start = initial_state(trace, robot.q, robot.qd);
    crocket_array zeros = crocket_zeros(trace, all.n);
    implicit_problem problem = implicit_problem_at(
        &(step_forces){robot.model, NULL, robot.pushes, start, tau, zeros, zeros}, start, dt);
    if (crocket_trace_failed(trace))
        return;
    crocket_array qdd = differentiate(all, &problem.robot, problem.tau, dt);
    robot_state faster = accelerated(trace, start, in_resting_axes(trace, start.qd, qdd), dt),
                next = moved(trace, faster, faster.qd, dt);
    FOR_EACH_BRANCH (own, all)
        own->rows = step_rows(all, own, start.qd, faster.qd, dt);
    crocket_output(trace, "q_next", next.q);
    crocket_output(trace, "qd_next", next.qd);
    output_blocks(all, "A", BY_Q, 2, 2 * all.n, false);
    output_blocks(all, "B", BY_TAU, 1, 2 * all.n, false);
}
