/* Single steps of inverse kinematics, for callers who run their own loop. The residual of a frame
 * is r = (w_p (p - p*), w_o log(R R*')), and Jw is its Jacobian with the rows weighted alike. */
#include "frontend/algorithms/ik/ik.h"

#include <math.h>

typedef struct {
    ik_chain chain;
    crocket_array q;
    crocket_scalar lam;
    linear_system system;
    crocket_scalar position_error, orientation_error; /* squared, and summed over the frames */
} linearization;

static crocket_scalar read_damping(crocket_trace *trace) {
    return further_input(trace, "lam", CROCKET_REAL, (crocket_shape){0}, 0.1).at[0];
}

static linearization linearize(crocket_trace *trace, bool is_damped) {
    linearization at = {read_chain(trace), .q = crocket_configuration_input(trace, "q")};
    const ik_chain *chain = &at.chain;
    const ik_target *targets = targets_in(chain, target_numbers(chain));
    at.lam = is_damped ? read_damping(trace) : at.lam;
    read_origins(trace);
    centre_chain(&at.chain, at.q);
    frame_error *errors = frame_errors(chain, targets, on_chain(chain, at.q), CROCKET_REAL);
    crocket_array weights = read_weights(trace);

    at.system = empty_system(trace, 6 * (size_t)chain->frames.count, chain->count);
    at.position_error = at.orientation_error = crocket_real(trace, 0);
    for (frame_error *e = errors; e < errors + chain->frames.count; e++) {
        crocket_vec3 parts[] = {e->position, crocket_quaternion_log(e->rotation)};
        at.position_error = crocket_dot_add(parts[0], parts[0], at.position_error);
        at.orientation_error = crocket_dot_add(parts[1], parts[1], at.orientation_error);
        for (crocket_motion *column = e->columns; column < e->columns + chain->count; column++)
            *column = (crocket_motion){crocket_vec3_scale(column->angular, weights.at[1]),
                                       crocket_vec3_scale(column->linear, weights.at[0])};
        for (int row = 0; row < 6; row++)
            add_row(&at.system, crocket_mul(weights.at[row / 3], parts[row / 3].at[row % 3]),
                    e->columns, chain->count, row);
    }
    return at;
}

static void output_scalar(crocket_trace *trace, const char *name, crocket_scalar value) {
    crocket_shaped_output(trace, name, (crocket_shape){0}, CROCKET_ALL(value));
}

static void output_cost(crocket_trace *trace, const linearization *at) {
    output_scalar(trace, "cost", squared_norm(at->system.residual, crocket_real(trace, 0)));
}

static void output_errors(crocket_trace *trace, const linearization *at) {
    output_cost(trace, at);
    output_scalar(trace, "pos_err2", at->position_error);
    output_scalar(trace, "ori_err2", at->orientation_error);
}

/* (J' J + lam S^2) x = -J' r for a diagonal S, by the smaller of its two equal forms. */
static crocket_array scaled_step(crocket_trace *trace, linear_system system, crocket_scalar lam,
                                 crocket_array scales) {
    bool is_tall = scales.count < system.residual.count;
    for (size_t i = 0; i < scales.count; i++) {
        crocket_scalar squared = crocket_mul(scales.at[i], scales.at[i]);
        scales.at[i] = is_tall ? crocket_mul(lam, squared) : crocket_reciprocal(squared);
    }
    return is_tall ? normal_step(trace, system, scales)
                   : damped_step(trace, system, repeated(trace, lam, system.residual.count), scales,
                                 crocket_zeros(trace, scales.count));
}

/* S holds the norms of the columns. */
static crocket_array equilibrated_step(const ik_chain *chain, linear_system system,
                                       crocket_scalar lam) {
    crocket_array scales = crocket_zeros(chain->trace, chain->count);
    for (size_t i = 0; i < chain->count; i++) {
        for (size_t k = i; k < system.jacobian.count; k += chain->count)
            scales.at[i] =
                crocket_mul_add(system.jacobian.at[k], system.jacobian.at[k], scales.at[i]);
        scales.at[i] = crocket_add(crocket_sqrt(scales.at[i]), crocket_real(chain->trace, 1e-8));
    }
    return scaled_step(chain->trace, system, lam, scales);
}

static crocket_shape system_shape(const ik_chain *chain) {
    return (crocket_shape){.rank = 2, .extent = {6 * (size_t)chain->frames.count, chain->count}};
}

/* Unlike a minimum and a maximum, this keeps a NaN. */
static crocket_scalar within_limits(crocket_scalar x, const crocket_joint_info *joint) {
    crocket_scalar lower = crocket_like(x, joint->lower), upper = crocket_like(x, joint->upper);
    x = isfinite(joint->lower) ? crocket_select(crocket_less(x, lower), lower, x) : x;
    return isfinite(joint->upper) ? crocket_select(crocket_less(upper, x), upper, x) : x;
}

void trace_ik_pose_cost(crocket_trace *trace, void *context) {
    (void)context;
    linearization at = linearize(trace, false);
    output_cost(trace, &at);
}

void trace_ik_lm_step(crocket_trace *trace, void *context) {
    (void)context;
    crocket_rely_on(trace, CROCKET_LIMITS);
    linearization at = linearize(trace, true);
    crocket_array step = scaled_step(trace, at.system, at.lam,
                                     repeated(trace, crocket_real(trace, 1), at.chain.count));
    crocket_array next =
        integrated(trace, at.q, as_tangent(&at.chain, step), crocket_real(trace, 1));
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(trace), c)); c++)
        next.at[joint->q_index] = within_limits(next.at[joint->q_index], joint);
    crocket_output(trace, "q_next", next);
    output_errors(trace, &at);
}

void trace_ik_ls_step(crocket_trace *trace, void *context) {
    (void)context;
    linearization at = linearize(trace, true);
    crocket_array step = equilibrated_step(&at.chain, at.system, at.lam);
    crocket_output(trace, "delta", as_tangent(&at.chain, step));
    output_errors(trace, &at);
}

void trace_ik_ls_system(crocket_trace *trace, void *context) {
    (void)context;
    linearization at = linearize(trace, false);
    crocket_shaped_output(trace, "Jw", system_shape(&at.chain), at.system.jacobian);
    crocket_output(trace, "r", at.system.residual);
    output_errors(trace, &at);
}

void trace_ik_ls_solve(crocket_trace *trace, void *context) {
    (void)context;
    ik_chain chain = read_chain(trace);
    crocket_shape shape = system_shape(&chain);
    linear_system system;
    system.jacobian = shaped_input(trace, "Jw", CROCKET_REAL, shape, (crocket_samples){0});
    system.residual = crocket_input(trace, "r", shape.extent[0]);
    crocket_output(trace, "delta", equilibrated_step(&chain, system, read_damping(trace)));
}
