/* The mass matrix by the composite rigid body algorithm (Walker and Orin 1982):
 * M[i, j] = S_j . Ic_i S_i for each joint i and each j at or above it. */
#include "frontend/algorithms/dynamics/dynamics.h"

crocket_array matrix_of_responses(crocket_trace *trace, crocket_body body, crocket_force force) {
    crocket_take_descendant(CROCKET_ALL(force));
    crocket_take_ancestor(CROCKET_ALL(body));
    crocket_scan_down(crocket_ancestor_pairs(trace), CROCKET_ALL(force));
    crocket_scalar entry = crocket_spatial_dot(body.axis, force);
    force = force_to_parent(body, force);
    crocket_scan_end(trace, CROCKET_ALL(force));
    return crocket_coordinate_matrix(trace, entry, entry);
}

/* In body frames a joint is cheap, and each pair costs a transform. */
static crocket_array in_body_frames(crocket_trace *trace, crocket_body body) {
    crocket_inertia children;
    crocket_scan_up(crocket_joints(trace), CROCKET_ALL(children));
    crocket_inertia composite = crocket_spatial_inertia_add(body.inertia, children);
    crocket_inertia passed = inertia_to_parent(body, composite);
    crocket_scan_end(trace, CROCKET_ALL(passed));
    return matrix_of_responses(trace, body, crocket_spatial_inertia_mul(composite, body.axis));
}

/* In one frame a joint costs more, and each pair is a dot product. */
static crocket_array in_one_frame(crocket_trace *trace, placed_body body) {
    crocket_sum_up(crocket_joints(trace), CROCKET_ALL(body.inertia));
    crocket_force force = crocket_spatial_inertia_mul(body.inertia, body.axis);
    crocket_take_descendant(CROCKET_ALL(force));
    crocket_take_ancestor(CROCKET_ALL(body.axis));
    crocket_scalar entry = crocket_spatial_dot(body.axis, force);
    return crocket_coordinate_matrix(trace, entry, entry);
}

void add_to_diagonal(crocket_array matrix, crocket_array entries) {
    for (size_t c = 0; c < entries.count; c++)
        matrix.at[c * (entries.count + 1)] =
            crocket_add(matrix.at[c * (entries.count + 1)], entries.at[c]);
}

crocket_array mass_matrix(const dynamics_model *model, crocket_body body) {
    crocket_trace *trace = model->trace;
    crocket_array m = model->method == IN_PARALLEL
                          ? in_one_frame(trace, place_in_parallel(trace, body))
                      : model->method == IN_BRANCH_FRAMES
                          ? in_one_frame(trace, place_in_branch_frames(trace, body))
                          : in_body_frames(trace, body);
    add_to_diagonal(m, model->armature);
    return m;
}

void trace_crba(crocket_trace *trace, void *method) {
    crocket_array q = crocket_configuration_input(trace, "q");
    dynamics_model model = read_dynamics_model(trace, method, WITH_ARMATURE);
    /* Being symmetric, it is row-major too, which spares array libraries a transposition. */
    size_t n = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->n_v;
    crocket_shaped_output(trace, "M", (crocket_shape){.rank = 2, .extent = {n, n}},
                          mass_matrix(&model, bodies_of(&model, q)));
}
