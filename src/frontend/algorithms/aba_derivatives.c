/* The inverse mass matrix, and the derivatives of forward dynamics and of a step. Differentiating
 * rnea(q, qd, qdd) = tau gives M dqdd = dtau - dtau_dq dq - dtau_dqd dqd. Each right-hand side is
 * an item of a domain, so that lanes share them out, and a thread folds each one's own zeros. */
#include "frontend/algorithms/dynamics.h"

/* The work grows with the cube. */
enum { MOST_COORDINATES = 96 };

/* Square blocks side by side, held as a field over the columns for each row. */
typedef struct {
    crocket_trace *trace;
    crocket_domain columns;
    size_t n, blocks;
} block_row;

static block_row new_block_row(crocket_trace *trace, size_t blocks) {
    size_t n = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->n_v;
    if (n > MOST_COORDINATES)
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                           "the inverse mass matrix has a limit of %d coordinates",
                           MOST_COORDINATES);
    return (block_row){trace, crocket_domain_new(trace, blocks * n, NULL, NULL), n, blocks};
}

/* The identity in one block. The blocks before it are the negatives of `leading`, or else zero. */
static crocket_array rows_of(block_row shape, size_t identity_block, const crocket_array *leading) {
    size_t n = shape.n;
    crocket_array rows = crocket_array_new(shape.trace, n),
                  entries = crocket_array_new(shape.trace, shape.blocks * n);
    for (size_t r = 0; r < n; r++) {
        for (size_t c = 0; c < entries.count; c++)
            entries.at[c] = leading && c / n < identity_block
                                ? crocket_neg(leading[c / n].at[r + c % n * n])
                                : crocket_real(shape.trace, c == identity_block * n + r);
        rows.at[r] = crocket_field(shape.columns, entries);
    }
    return rows;
}

/* Of a symmetric block, only one triangle is used, and it is row-major as much as column-major. */
static void output_blocks(block_row shape, const char *name, crocket_array rows, size_t first,
                          size_t count, bool is_symmetric) {
    size_t width = count * shape.n;
    crocket_array matrix = crocket_array_new(shape.trace, rows.count * width);
    for (size_t i = 0; i < matrix.count; i++) {
        size_t r = i % rows.count, c = i / rows.count;
        bool is_mirrored = is_symmetric && r > c;
        matrix.at[i] = rows.at[is_mirrored ? c : r];
        crocket_take_item(CROCKET_ALL(matrix.at[i]),
                          (int)(first * shape.n + (is_mirrored ? r : c)));
    }
    crocket_shaped_output(shape.trace, name, (crocket_shape){2, {rows.count, width}, !is_symmetric},
                          matrix);
}

void trace_minv(crocket_trace *trace, void *method) {
    crocket_array q = crocket_configuration_input(trace, "q");
    dynamics_model model = read_dynamics_model(trace, method, WITH_ARMATURE);
    block_row shape = new_block_row(trace, 1);
    require_inertia(&model);
    if (crocket_trace_failed(trace))
        return;
    mass_factors factors = factorize(trace, mass_matrix(&model, bodies_of(&model, q)));
    crocket_array rows = rows_of(shape, 0, NULL);
    solve_with(&factors, rows);
    output_blocks(shape, "Minv", rows, 0, 1, true);
}

enum { BY_Q, BY_QD, BY_TAU, BLOCKS };

/* Gives the rows of the derivatives, and sets the accelerations. */
static crocket_array differentiate(block_row shape, const moving_robot *robot, crocket_array tau,
                                   crocket_array *qdd) {
    mass_factors factors = factorize(shape.trace, mass_matrix(robot->model, robot->body));
    *qdd = accelerations_by(&factors, robot, tau);
    torque_derivatives d = inverse_dynamics_derivatives(robot, *qdd);
    crocket_array rows = rows_of(shape, BY_TAU, (crocket_array[]){d.by_q, d.by_qd});
    solve_with(&factors, rows);
    return rows;
}

void trace_aba_derivatives(crocket_trace *trace, void *method) {
    crocket_array tau, qdd;
    moving_robot robot = read_moving_robot(trace, method, "tau", &tau, NULL);
    block_row shape = new_block_row(trace, BLOCKS);
    require_inertia(robot.model);
    if (crocket_trace_failed(trace))
        return;
    crocket_array rows = differentiate(shape, &robot, tau, &qdd);
    output_blocks(shape, "dqdd_dq", rows, BY_Q, 1, false);
    output_blocks(shape, "dqdd_dqd", rows, BY_QD, 1, false);
    output_blocks(shape, "dqdd_dtau", rows, BY_TAU, 1, true);
}

/* With u = dt qd_next, a floating joint has dq_next = Ad(exp(-u)) dq + J(u) du. */
static crocket_array step_rows(block_row shape, crocket_array of_qdd, crocket_array qd_next,
                               crocket_scalar dt) {
    size_t n = shape.n;
    crocket_array rows = crocket_array_new(shape.trace, 2 * n), of_qd = {rows.at + n, n};
    crocket_array dq = rows_of(shape, BY_Q, NULL), dqd = rows_of(shape, BY_QD, NULL);
    for (size_t r = 0; r < n; r++) {
        of_qd.at[r] = crocket_mul_add(dt, of_qdd.at[r], dqd.at[r]);
        rows.at[r] = crocket_mul_add(dt, of_qd.at[r], dq.at[r]);
    }
    FOR_EACH_FLOATING_JOINT (joint, shape.trace) {
        crocket_motion u = crocket_motion_scale(floating_motion_at(qd_next, joint), dt);
        quaternion_pose move = twist_exp(u);
        crocket_motion carried = crocket_motion_transform_inverse_mul(
            (crocket_transform){move.position, crocket_quaternion_rotation(move.rotation)},
            floating_motion_at(dq, joint));
        set_floating_motion(
            rows, joint,
            crocket_motion_scale_add(twist_exp_derivative(u, floating_motion_at(of_qd, joint)), dt,
                                     carried));
    }
    return rows;
}

void trace_step_derivatives(crocket_trace *trace, void *method) {
    crocket_array tau, qd_next;
    crocket_scalar dt;
    moving_robot robot = read_moving_robot(trace, method, "tau", &tau, &dt);
    block_row shape = new_block_row(trace, BLOCKS);
    require_inertia(robot.model);
    if (crocket_trace_failed(trace))
        return;
    crocket_array of_qdd = differentiate(shape, &robot, tau, &qd_next);
    for (size_t c = 0; c < shape.n; c++)
        qd_next.at[c] = crocket_mul_add(dt, qd_next.at[c], robot.qd.at[c]);
    crocket_array rows = step_rows(shape, of_qdd, qd_next, dt);
    crocket_output(trace, "q_next", integrated(trace, robot.q, qd_next, dt));
    crocket_output(trace, "qd_next", qd_next);
    output_blocks(shape, "A", rows, BY_Q, 2, false);
    output_blocks(shape, "B", rows, BY_TAU, 1, false);
}
