/* The built-in algorithms, and the parts that they share. All are written against trace.h alone.
 * In comments S is a joint's axis, I a body's inertia, and Ic that of the subtree that it roots. */
#pragma once

#include <crocket/trace.h>

/* One function per formulation. */
crocket_trace_function trace_frame_poses, trace_frame_jacobian;
crocket_trace_function trace_rnea;
crocket_trace_function trace_crba_body, trace_crba_world;
crocket_trace_function trace_aba_articulated, trace_aba_factorized;
crocket_trace_function trace_rnea_derivatives_body, trace_rnea_derivatives_world;

/* ---- tree.c: between a body's frame and its parent's, and into a common frame ---- */

crocket_motion motion_from_parent(crocket_body body, crocket_motion m);
crocket_vec3 vector_from_parent(crocket_body body, crocket_vec3 v);
crocket_force force_to_parent(crocket_body body, crocket_force f);
crocket_inertia inertia_to_parent(crocket_body body, crocket_inertia inertia);

/* Each body's pose in the world. */
crocket_transform world_poses(crocket_trace *trace, crocket_body body);

/* Bodies in the frame in which the first body of their branch now lies. Dynamics are the same in
 * any fixed frame, and this one is near the masses, which keeps digits, and makes poses sparser. */
typedef struct {
    crocket_motion axis;
    crocket_inertia inertia;
} placed_body;

placed_body place_in_branch_frames(crocket_trace *trace, crocket_body body);

void output_joint_matrix(crocket_trace *trace, const char *name, crocket_array matrix);

/* ---- frame_poses.c ---- */

typedef struct {
    int count;
    int *links;
} frame_list;

/* The links that the setting `frame` names, or else all links. */
frame_list chosen_frames(crocket_trace *trace);
crocket_transform link_pose(crocket_trace *trace, crocket_transform body_poses, int link);

/* Stacked along a first axis, unless there is one and `may_be_single`. */
void output_poses(crocket_trace *trace, const char *name, crocket_transform body_poses,
                  frame_list frames, bool may_be_single);

/* ---- rnea.c ---- */

/* In the body's own frame. The linear acceleration is the classical one, of the frame's origin,
 * with gravity entering as an upward acceleration of the world. */
typedef struct {
    crocket_vec3 angular_velocity;
    crocket_motion acceleration;
} body_motion;

typedef struct {
    body_motion parent, own;
    crocket_force force; /* that the body alone needs for its motion */
} newton_euler;

newton_euler newton_euler_forward(crocket_trace *trace, crocket_body body, crocket_scalar qd,
                                  crocket_scalar qdd);
crocket_array inverse_dynamics(crocket_trace *trace, crocket_body body, crocket_array qd,
                               crocket_array qdd);

/* ---- crba.c ---- */

crocket_array mass_matrix(crocket_trace *trace, crocket_body body);
