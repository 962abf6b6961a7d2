/* The mass matrix by the composite rigid body algorithm (Walker and Orin 1982):
 * M[i, j] = S_j . Ic_i S_i for each joint i and each j at or above it. */
#include "frontend/algorithms/algorithms.h"

/* In body frames a joint is cheap, and each pair costs a transform. */
crocket_array mass_matrix(crocket_trace *trace, crocket_body body) {
    crocket_inertia children;
    crocket_scan_up(crocket_joints(trace), CROCKET_ALL(children));
    crocket_inertia composite = crocket_spatial_inertia_add(body.inertia, children);
    crocket_inertia passed = inertia_to_parent(body, composite);
    crocket_scan_end(trace, CROCKET_ALL(passed));

    /* Ic S goes from each joint through its ancestors. */
    crocket_force force = crocket_spatial_inertia_mul(composite, body.axis);
    crocket_take_descendant(CROCKET_ALL(force));
    crocket_take_ancestor(CROCKET_ALL(body));
    crocket_scan_down(crocket_ancestor_pairs(trace), CROCKET_ALL(force));
    crocket_scalar entry = crocket_spatial_dot(body.axis, force);
    force = force_to_parent(body, force);
    crocket_scan_end(trace, CROCKET_ALL(force));
    return crocket_coordinate_matrix(trace, entry, entry);
}

void trace_crba_body(crocket_trace *trace, void *context) {
    (void)context;
    crocket_body body = crocket_bodies(trace, crocket_configuration_input(trace, "q"));
    output_joint_matrix(trace, "M", mass_matrix(trace, body));
}

/* In one frame a joint costs more, and each pair is a dot product. */
static void output_placed_mass_matrix(crocket_trace *trace, placed_body body) {
    crocket_sum_up(crocket_joints(trace), CROCKET_ALL(body.inertia));
    crocket_force force = crocket_spatial_inertia_mul(body.inertia, body.axis);
    crocket_take_descendant(CROCKET_ALL(force));
    crocket_take_ancestor(CROCKET_ALL(body.axis));
    crocket_scalar entry = crocket_spatial_dot(body.axis, force);
    output_joint_matrix(trace, "M", crocket_coordinate_matrix(trace, entry, entry));
}

void trace_crba_world(crocket_trace *trace, void *context) {
    (void)context;
    crocket_body body = crocket_bodies(trace, crocket_configuration_input(trace, "q"));
    output_placed_mass_matrix(trace, place_in_branch_frames(trace, body));
}

void trace_crba_parallel(crocket_trace *trace, void *context) {
    (void)context;
    crocket_body body = crocket_bodies(trace, crocket_configuration_input(trace, "q"));
    output_placed_mass_matrix(trace, place_in_parallel(trace, body));
}
