/* What the algorithms of dynamics share. docs/dynamics.md has the definitions. */
#pragma once

#include "frontend/algorithms/algorithms.h"

/* A formulation. Each of the trace functions takes a pointer to one as its context. */
typedef enum {
    IN_BODY_FRAMES,
    IN_BRANCH_FRAMES,
    IN_PARALLEL,
    BY_FACTORS, /* in body frames, but forward dynamics goes through the mass matrix */
    BY_LIMBS,   /* likewise, but it takes like limbs side by side */
} dynamics_method;

crocket_trace_function trace_rnea, trace_crba, trace_aba, trace_rnea_derivatives, trace_minv,
    trace_aba_derivatives, trace_step_derivatives, trace_center_of_mass, trace_centroidal_matrix,
    trace_frame_motion, trace_rollout;
crocket_trace_function trace_rnea_second_derivatives, trace_looped_rnea_second_derivatives,
    trace_aba_second_derivatives, trace_rnea_regressor;

crocket_trace_function trace_centroidal_motion, trace_contact_dynamics,
    trace_contact_dynamics_derivatives, trace_impact, trace_impact_derivatives;

/* ---- dynamics_model.c: what the settings add to the robot ---- */

typedef struct {
    crocket_trace *trace;
    dynamics_method method;
    crocket_array armature, damping; /* by coordinate */
    frame_list given_links;          /* whose inertias are inputs */
    crocket_inertia *given_inertias; /* in the frames of their bodies */
} dynamics_model;

enum { WITH_ARMATURE = 1, WITH_DAMPING = 2 };
enum { INERTIA_WIDTH = 10 };

/* Declares the inputs that the settings ask for, of the inertias and of these parts. */
dynamics_model read_dynamics_model(crocket_trace *trace, const void *method, unsigned parts);

/* By the setting `inertia-format`, which it checks. */
bool has_linear_inertias(crocket_trace *trace);

/* Fails the trace if the setting `key`, which gave `links`, names one twice. */
void refuse_repeated_links(crocket_trace *trace, frame_list links, const char *key);

pose_method *poses_for(const dynamics_model *model);
crocket_body bodies_of(const dynamics_model *model, crocket_array q);

/* Unlike a body's in crocket_bodies, these are where the mass really is. */
crocket_inertia true_inertias(const dynamics_model *model, crocket_inertia *of_world);

/* Fails the trace if the mass matrix is singular in a way that the model shows. */
void require_inertia(const dynamics_model *model);

/* ---- pushes.c: external forces ---- */

typedef struct {
    crocket_vec3 point;  /* in the frame of a body */
    crocket_force force; /* about that point, in the world's axes */
} push;

typedef struct {
    int count;
    int *bodies;
    push *at;
} push_list;

/* Declares `f_ext`, if the setting `force-frame` is given, with a first axis of `steps` unless that
 * is 0. */
crocket_port declare_pushes(crocket_trace *trace, size_t steps);
push_list load_pushes(crocket_trace *trace, crocket_port port, crocket_scalar step);

/* Gives false, or else as fields over the joints the push on each body that has this place among
 * its own. */
bool push_layer(crocket_trace *trace, push_list pushes, int place, push *layer);

/* A field of forces less the pushes: in the frame that has the world's axes and these poses in it,
 * or in the bodies' own. */
crocket_force less_placed_pushes(crocket_trace *trace, crocket_force forces, push_list pushes,
                                 crocket_transform poses);
crocket_force less_own_pushes(crocket_trace *trace, crocket_force forces, push_list pushes,
                              crocket_body body);

/* ---- rnea.c ---- */

/* The robot at one instant. */
typedef struct {
    const dynamics_model *model;
    crocket_body body;
    crocket_array q, qd;
    push_list pushes;
} moving_robot;

/* Declares q, qd, the input `third`, dt unless it is null, f_ext, and then those of the model. */
moving_robot read_moving_robot(crocket_trace *trace, const void *method, const char *third,
                               crocket_array *values, crocket_scalar *dt);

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

body_motion resting_world(crocket_trace *trace);
newton_euler newton_euler_step(crocket_body body, body_motion parent, crocket_scalar qd,
                               crocket_scalar qdd);
newton_euler newton_euler_forward(crocket_trace *trace, crocket_body body, crocket_scalar qd,
                                  crocket_scalar qdd);

/* Spatial velocity and acceleration. */
typedef struct {
    crocket_motion v, a;
} placed_motion;

placed_motion sum_motions(crocket_trace *trace, crocket_motion axis, crocket_scalar qd,
                          crocket_scalar qdd);
placed_motion with_gravity(crocket_trace *trace, placed_motion motion);
crocket_force force_for_motion(crocket_inertia inertia, crocket_motion v, crocket_motion a);

/* Fields: in the bodies' own frames, and what each joint bears of its subtree's forces in those. */
crocket_motion body_velocities(crocket_trace *trace, crocket_body body, crocket_array rates);
crocket_scalar joint_efforts(crocket_trace *trace, crocket_body body, crocket_force own);

crocket_array inverse_dynamics(const moving_robot *robot, crocket_array qdd);

/* ---- crba.c ---- */

crocket_array mass_matrix(const dynamics_model *model, crocket_body body);

/* The symmetric matrix that the field Ic S gives, as it goes from each joint through its ancestors.
 */
crocket_array matrix_of_responses(crocket_trace *trace, crocket_body body, crocket_force force);
void add_to_diagonal(crocket_array matrix, crocket_array entries);

/* ---- mass_factors.c ---- */

typedef struct {
    int count;
    int *order;            /* the coordinates, depth first */
    crocket_array entries; /* -L, and 1 / D on the diagonal */
} mass_factors;

mass_factors factorize(crocket_trace *trace, crocket_array mass);

/* Overwrites b, which may be fields, with the solution of M x = b. */
void solve_with(const mass_factors *factors, crocket_array b);

/* Overwrites b with D^-1/2 L'^-1 b, whose squared length is b' M^-1 b. */
void solve_halfway(const mass_factors *factors, crocket_array b);

/* ---- aba.c ---- */

typedef struct {
    crocket_scalar tau, armature; /* the first less damping */
    crocket_scalar
        is_bare; /* 1 if the joint has no armature and its axis is one of its frame's, and else 0 */
} joint_drive;

typedef struct {
    crocket_body body;
    joint_drive drive;
    crocket_force bias, gain;
    crocket_scalar qdd; /* of a parent at rest, until the joint is accelerated */
    crocket_scalar inverse_pivot;
} free_joint;

/* It answers an acceleration a with the force inertia a + bias. */
typedef struct {
    crocket_articulated inertia;
    crocket_force bias;
} articulated_subtree;

/* Fields. The second is the joints' accelerations at qdd = 0, which only a floating joint makes
 * other than 0. */
joint_drive drives_of(const moving_robot *robot, crocket_array torques);
crocket_scalar coasting(const moving_robot *robot);

/* Up the tree, and then down it with the acceleration that the joints above add. */
articulated_subtree eliminate_joint(free_joint *joint, articulated_subtree children);
crocket_motion accelerate_joint(free_joint *joint, crocket_motion a);

/* By coordinate. The product of the pivots is the matrix's determinant. */
typedef struct {
    crocket_array x, inverse_pivots;
} mass_solution;

/* Solves M x = b, for bodies that have the inertias `added` besides their own. */
mass_solution solve_by_articulation(const dynamics_model *model, crocket_body body,
                                    crocket_articulated added, crocket_array b);

crocket_array forward_dynamics(const moving_robot *robot, crocket_array tau);
crocket_array accelerations_by(const mass_factors *factors, const moving_robot *robot,
                               crocket_array tau);

/* ---- implicit_slope.c ---- */

/* `qdd`, which is the forward dynamics under `tau`, with a derivative that costs less. `factors`
 * are those of the mass matrix, or null if it was solved by articulation. */
crocket_array with_implicit_slope(const moving_robot *robot, crocket_array tau, crocket_array qdd,
                                  const mass_factors *factors);

/* ---- aba_limbs.c ---- */

/* Whether the robot is a chain, perhaps empty, that ends in two or more chains of one length. */
bool has_like_limbs(const crocket_robot *robot);
crocket_array accelerations_by_limbs(const moving_robot *robot, crocket_array tau);

/* ---- rnea_derivatives.c ---- */

typedef struct {
    crocket_array by_q, by_qd;
} torque_derivatives;

torque_derivatives inverse_dynamics_derivatives(const moving_robot *robot, crocket_array qdd);

/* ---- second_fields.c ---- */

/* Whether the second derivatives are short enough without loops. */
bool has_few_triples(const crocket_robot *robot);

/* ---- rollout.c ---- */

void trace_controlled_rollout(crocket_trace *trace, dynamics_method method,
                              crocket_controller *controller, void *context);
