/* The built-in algorithms, and the parts that they share. All are written against trace.h alone.
 * In comments S is a joint's axis, I a body's inertia, and Ic that of the subtree that it roots. */
#pragma once

#include <crocket/trace.h>

/* One function per formulation. The parallel ones spend operations to shorten the critical path:
 * wherever they can, their scans are plain sums. */
crocket_trace_function trace_frame_poses_world, trace_frame_poses_parallel;
crocket_trace_function trace_frame_jacobian_world, trace_frame_jacobian_parallel;
crocket_trace_function trace_rnea_body, trace_rnea_parallel;
crocket_trace_function trace_crba_body, trace_crba_world, trace_crba_parallel;
crocket_trace_function trace_aba_articulated, trace_aba_factorized, trace_aba_parallel;
crocket_trace_function trace_rnea_derivatives_body, trace_rnea_derivatives_world,
    trace_rnea_derivatives_parallel;

crocket_trace_function trace_sphere_centers_world, trace_sphere_centers_parallel;
crocket_trace_function trace_sphere_collision_looped, trace_sphere_collision_parallel;

crocket_trace_function trace_collision_distance, trace_collision_check, trace_collision_edges;

crocket_trace_function trace_ik_pose_cost, trace_ik_lm_step, trace_ik_ls_step, trace_ik_ls_system,
    trace_ik_ls_solve, trace_ik_solve;

/* ---- inputs.c ---- */

size_t width_of(crocket_shape shape);
crocket_array shaped_input(crocket_trace *trace, const char *name, crocket_type type,
                           crocket_shape shape, crocket_samples typical);

/* Tuning gives each element the value `typical`. */
crocket_array further_input(crocket_trace *trace, const char *name, crocket_type type,
                            crocket_shape shape, double typical);

/* ---- tree.c: between a body's frame and its parent's, and into a common frame ---- */

crocket_motion motion_from_parent(crocket_body body, crocket_motion m);
crocket_vec3 vector_from_parent(crocket_body body, crocket_vec3 v);
crocket_force force_to_parent(crocket_body body, crocket_force f);
crocket_inertia inertia_to_parent(crocket_body body, crocket_inertia inertia);

/* Each body's pose in the world: joint after joint, or by pointer jumping in log(depth) rounds. */
typedef crocket_transform pose_method(crocket_trace *trace, crocket_body body);
pose_method world_poses, world_poses_in_parallel;

/* By body, with the world's at -1. Unlike a scan, this leaves each to be computed when first
 * needed. */
const crocket_transform *poses_on_demand(crocket_trace *trace, crocket_body bodies);

/* Fields from indices of which some may be -1: the index, or else 0; and which are -1. */
crocket_scalar index_field(crocket_trace *trace, crocket_domain domain, const int *indices,
                           int count);
crocket_scalar lacks_index(crocket_trace *trace, crocket_domain domain, const int *indices,
                           int count);
crocket_transform select_transform(crocket_scalar condition, crocket_transform yes,
                                   crocket_transform no);

/* Bodies in the frame in which the first body of their branch now lies. Dynamics are the same in
 * any fixed frame, and this one is near the masses, which keeps digits, and makes poses sparser. */
typedef struct {
    crocket_motion axis;
    crocket_inertia inertia;
} placed_body;

placed_body place_body(crocket_body body, crocket_transform pose);
placed_body place_in_branch_frames(crocket_trace *trace, crocket_body body);

/* At the same origins, but in the world's axes, where gravity is a constant. */
crocket_transform centred_poses(crocket_trace *trace, crocket_body body);
placed_body place_in_parallel(crocket_trace *trace, crocket_body body);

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

/* Spatial velocity and acceleration, gravity's included, and the force that the body alone needs.
 */
typedef struct {
    crocket_motion v, a;
    crocket_force force;
} placed_motion;

crocket_force force_for_motion(crocket_inertia inertia, crocket_motion v, crocket_motion a);
placed_motion move_in_parallel(crocket_trace *trace, placed_body body, crocket_scalar qd,
                               crocket_scalar qdd);

/* ---- crba.c ---- */

crocket_array mass_matrix(crocket_trace *trace, crocket_body body);

/* ---- sphere_model.c ---- */

typedef struct {
    int collider, link, body;
    crocket_vec3 center; /* in the body's frame */
    double radius;
} model_sphere;

typedef struct {
    int count;
    model_sphere *at;
} sphere_list;

/* In file order. Any other shape fails the trace, unless the setting `skip-shapes` is on. */
sphere_list robot_spheres(crocket_trace *trace);
sphere_list sorted_by_body(crocket_trace *trace, sphere_list spheres);

crocket_vec3 place_point(crocket_transform pose, crocket_vec3 point);

/* The world positions of the spheres, as a field over a new domain. */
crocket_vec3 sphere_center_field(crocket_trace *trace, crocket_transform body_poses,
                                 sphere_list spheres, crocket_domain *domain);
