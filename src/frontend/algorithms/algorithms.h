/* The built-in algorithms, and the parts that they share. All are written against trace.h alone.
 * In comments S is a joint's axis, I a body's inertia, and Ic that of the subtree that it roots. */
#pragma once

#include "frontend/trace/orders.h"

#include <crocket/trace.h>

/* One function per formulation. The parallel ones spend operations to shorten the critical path:
 * wherever they can, their scans are plain sums. */
crocket_trace_function trace_frame_poses_world, trace_frame_poses_parallel;
crocket_trace_function trace_frame_jacobian_world, trace_frame_jacobian_parallel;

crocket_trace_function trace_integrate, trace_difference;

crocket_trace_function trace_qp_solve;

crocket_trace_function trace_sphere_centers_world, trace_sphere_centers_parallel;
crocket_trace_function trace_sphere_collision_looped, trace_sphere_collision_parallel;

crocket_trace_function trace_collision_distance, trace_collision_check, trace_collision_edges;

crocket_trace_function trace_ik_pose_cost, trace_ik_lm_step, trace_ik_ls_step, trace_ik_ls_system,
    trace_ik_ls_solve, trace_ik_solve;

crocket_trace_function trace_time_path, trace_sample_motion;
crocket_trace_function trace_follow_line, trace_plan_path, trace_plan_motion;

crocket_trace_function trace_simulate, trace_optimal_control;

/* ---- inputs.c ---- */

size_t width_of(crocket_shape shape);
crocket_shape stacked(size_t count, crocket_shape shape); /* after a first axis, unless that is 0 */

/* Of an input that is rows of `width` elements. */
crocket_array input_row(crocket_trace *trace, crocket_port port, crocket_scalar row, size_t width);

crocket_array shaped_input(crocket_trace *trace, const char *name, crocket_type type,
                           crocket_shape shape, crocket_samples typical);

/* Tuning gives each element the value `typical`. */
crocket_array further_input(crocket_trace *trace, const char *name, crocket_type type,
                            crocket_shape shape, double typical);

void output_u32(crocket_trace *trace, const char *name, crocket_scalar value);

crocket_scalar squared_norm(crocket_array values, crocket_scalar sum);
crocket_scalar is_between(double least, crocket_scalar x, double most);
crocket_array repeated(crocket_trace *trace, crocket_scalar value, size_t count);
crocket_array copy_of(crocket_trace *trace, crocket_array values);
crocket_array joined(crocket_trace *trace, crocket_array first, crocket_array second);

/* Replaces `values` with `others`: always, or if the condition holds. */
void assign(crocket_array values, crocket_array others);
void replace_if(crocket_scalar condition, crocket_array values, crocket_array others);

/* k x + sum, as a new array. */
crocket_array scale_add(crocket_trace *trace, crocket_array x, crocket_scalar k, crocket_array sum);

crocket_array step_between(crocket_trace *trace, crocket_array from, crocket_array to);
crocket_scalar length_of(crocket_trace *trace, crocket_array x);
crocket_array with_length(crocket_trace *trace, crocket_array x, crocket_scalar length); /* or 0 */

/* ---- settings.c: numbers are folded in, or become inputs if the setting is "input" ---- */

enum { LARGEST_SETTING = 1000000000 };

typedef struct {
    const char *key, *port;
    crocket_shape shape;
    double otherwise; /* also what tuning gives the port */
} real_setting;

bool is_given(const crocket_trace *trace, const char *key);
bool is_set_to(const crocket_trace *trace, const char *key, const char *value);
bool is_one_number(const crocket_trace *trace, const char *key); /* and not a list, or "input" */
size_t times_given(const crocket_trace *trace, const char *key);

/* Of keys that end with null; null if none is given. */
const char *first_given(const crocket_trace *trace, const char *const *keys);

/* Whether the setting is `other`. Fails the trace if it is given, and is neither. */
bool chooses_other(crocket_trace *trace, const char *key, const char *usual, const char *other);

crocket_array read_reals(crocket_trace *trace, real_setting setting); /* none may be negative */
crocket_array read_signed_reals(crocket_trace *trace, real_setting setting);
crocket_scalar read_real(crocket_trace *trace, const char *key, const char *port, double otherwise);
crocket_scalar read_count(crocket_trace *trace, const char *key, const char *port, unsigned most,
                          unsigned otherwise);

/* ---- vectors.c: small helpers on vectors, and on records of scalars ---- */

crocket_transform inverse_of(crocket_transform x);
crocket_vec3 vec3_sub(crocket_vec3 a, crocket_vec3 b);
crocket_scalar vec3_length(crocket_vec3 v);
crocket_vec3 across_axis(crocket_vec3 v);  /* without its z */
crocket_vec3 direction_of(crocket_vec3 v); /* zero for a zero vector */

/* Longer by 1e-18, so that even a zero vector has a direction, and its length a gradient. */
crocket_vec3 nudged_off_zero(crocket_vec3 v);

/* The velocity of a point, in the frame of the twist. */
crocket_vec3 velocity_at(crocket_motion twist, crocket_vec3 point);

/* Sets `picked` to one of `count` records, each of as many scalars as it has. */
void pick_record(crocket_trace *trace, const void *records, int count, crocket_scalar index,
                 crocket_array picked);
crocket_scalar pick_number(crocket_trace *trace, const int *numbers, int count,
                           crocket_scalar index);

/* ---- configuration.c: q, in which a floating joint has a pose ---- */

/* A ball joint is a floating joint without the slides. The functions on `floating` poses and
 * motions take it too: they read its linear parts as zero, and do not write them. */
static inline bool is_in_ball(const crocket_joint_info *joint) {
    return joint->first_freedom > 0;
}

/* Whether it is the first moving joint of a floating or a ball joint. */
static inline bool carries_pose(const crocket_joint_info *joint) {
    return joint->freedom == joint->first_freedom;
}

/* These numbers come before the quaternion in q, and before the turns in qd. */
static inline int slide_count(const crocket_joint_info *joint) {
    return 3 - joint->first_freedom;
}

const crocket_joint_info *next_quaternion_joint(crocket_trace *trace, int from_coordinate);

/* `joint` is each that carries a pose. */
#define FOR_EACH_QUATERNION_JOINT(joint, trace)                                                    \
    for (const crocket_joint_info *(joint) = next_quaternion_joint(trace, 0); (joint);             \
         (joint) = next_quaternion_joint(trace, (joint)->v_index + 1))

/* For what cannot move one. `mover` begins the message. */
void refuse_quaternion_joints(crocket_trace *trace, const char *mover);

typedef struct {
    crocket_quaternion rotation;
    crocket_vec3 position;
} quaternion_pose;

quaternion_pose floating_pose_at(crocket_array q, const crocket_joint_info *joint);
crocket_motion floating_motion_at(crocket_array rates, const crocket_joint_info *joint);
void set_floating_motion(crocket_array rates, const crocket_joint_info *joint, crocket_motion m);
crocket_quaternion quaternion_product(crocket_quaternion a, crocket_quaternion b);

/* Moves a floating joint's pose by `move`, which is in its own frame. */
void move_floating_pose(crocket_array q, const crocket_joint_info *joint, quaternion_pose move);

crocket_array with_unit_quaternions(crocket_trace *trace, crocket_array q);

/* Zeros, and identity quaternions. */
crocket_array neutral_configuration(crocket_trace *trace);

/* q with every other coordinate at zero. */
crocket_array floating_poses_of(crocket_trace *trace, crocket_array q);

/* q after the rates have acted for `time`. */
crocket_array integrated(crocket_trace *trace, crocket_array q, crocket_array rates,
                         crocket_scalar time);

/* ---- twists.c: the exponentials of SE(3) and SO(3) ---- */

quaternion_pose twist_exp(crocket_motion twist);
crocket_motion twist_log(quaternion_pose x);

/* The quaternion of a rotation vector, less 1, which keeps the digits of a small turn. */
crocket_quaternion turn_less_one(crocket_vec3 w);
crocket_quaternion inverse_turn(crocket_quaternion less_one);
crocket_vec3 change_by_turn(crocket_quaternion less_one, crocket_vec3 v); /* R v - v */

/* The y for which exp(w + x) = exp(w) exp(y), to first order in x. */
crocket_vec3 turn_derivative(crocket_vec3 w, crocket_vec3 x);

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

/* No force depends on where a body is if only slides lie above it, so this puts those at the
 * origin. */
crocket_body centred(crocket_trace *trace, crocket_body body);

/* At the same origins, but in the world's axes, where gravity is a constant. */
crocket_transform centred_poses(crocket_trace *trace, crocket_body body, pose_method *method);
placed_body place_in_parallel(crocket_trace *trace, crocket_body body);

/* Whether a body is the joint's own, or lies beyond it. The world, at -1, carries only itself. */
bool carries_body(crocket_trace *trace, int joint, int body);

/* Fields over the joints; a root has the parent 0. */
crocket_scalar parent_field(crocket_trace *trace);
crocket_scalar hangs_from_world(crocket_trace *trace);

/* ---- origins.c ---- */

/* If the setting `origin-joint` is given, declares the input `origins` and gives its numbers, which
 * are quaternion_poses. Call it before anything reads the robot's bodies or links. */
crocket_array read_origins(crocket_trace *trace);

/* Declares the input `q`, and then `origins`. */
crocket_body bodies_of_inputs(crocket_trace *trace);

/* ---- frame_poses.c ---- */

typedef struct {
    int count;
    int *links;
} frame_list;

/* The links that the setting `frame` names, or else all links. */
frame_list chosen_frames(crocket_trace *trace);
frame_list frames_named(crocket_trace *trace, const char *key); /* or none */
crocket_transform link_pose(crocket_trace *trace, crocket_transform body_poses, int link);

/* Stacked along a first axis, unless there is one and `may_be_single`. */
void output_poses(crocket_trace *trace, const char *name, crocket_transform body_poses,
                  frame_list frames, bool may_be_single);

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
