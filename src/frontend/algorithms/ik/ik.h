/* What the algorithms of inverse kinematics share. docs/ik.md has the definitions. */
#pragma once

#include "frontend/algorithms/collision/collision.h"
#include "frontend/library/precision.h"

/* ---- chain.c ---- */

/* The frames, and the coordinates that move them. Below, an array `q` holds only those.
 * For a floating or a ball joint they are any slides and then turns, from the pose that the chain
 * is centred on.
 */
typedef struct {
    crocket_trace *trace;
    frame_list frames;
    const int *bases; /* by frame: the link that its target is in, or -1; null if none has one */
    size_t count;
    int *coordinates;    /* in order */
    int *places;         /* by joint: its coordinate's place in `q`, or -1 if it moves no frame */
    crocket_body bodies; /* where every entry of `q` is zero */
    /* Poses and targets are relative to the chain's first body, to keep their digits. A float holds
     * that point as a sum of two. */
    crocket_vec3 origin, origin_rest;
    bool has_other_origins; /* which then round at their distance from the world's */
} ik_chain;

/* For the steps and the planners; and for ik_solve. */
enum { MOST_FRAMES = 8, MOST_SOLVED_FRAMES = 32 };

/* Which joints a chain has, beside those between each frame and its base. */
typedef enum {
    FOR_FRAMES, /* no others */
    FOR_MASS,   /* all above those, and all that their coordinates drive */
    FOR_POSTURE /* all */
} chain_scope;

ik_chain chain_with(crocket_trace *trace, frame_list frames, const int *bases, chain_scope scope);
frame_list frames_up_to(crocket_trace *trace, int most, frame_list frames); /* or else it fails */
ik_chain chain_of(crocket_trace *trace, frame_list frames);
ik_chain read_chain(crocket_trace *trace); /* of the setting `frame` */
void centre_chain(ik_chain *chain, crocket_array configuration);
int body_of_frame(const ik_chain *chain, int frame);
crocket_array on_chain(const ik_chain *chain, crocket_array configuration);
crocket_array with_chain(const ik_chain *chain, crocket_array configuration, crocket_array q);
crocket_array as_tangent(const ik_chain *chain, crocket_array q);

/* `shape`, after an axis for the frames if there are several. */
crocket_shape per_frame(const ik_chain *chain, crocket_shape shape);

typedef quaternion_pose ik_target;

crocket_vec3 from_origin(const ik_chain *chain, crocket_vec3 position);

/* Room for a pose for each joint, and for the world's at -1. */
crocket_transform *new_poses(crocket_trace *trace);

/* A body's pose in its parent is fixed * motion. */
typedef struct {
    crocket_transform fixed, motion;
} joint_pose;

joint_pose pose_of_joint(const ik_chain *chain, int joint, crocket_array q, crocket_type type);
crocket_transform after_joint(crocket_transform parent, joint_pose own);

/* In the type of `q`, by joint, with the world's at -1. Only those joints have one that are on the
 * chain with all above them. */
const crocket_transform *chain_poses(const ik_chain *chain, crocket_array q, crocket_type type);

/* In the world, from those poses in reals. */
crocket_transform frame_pose(const ik_chain *chain, const crocket_transform *poses, int frame);

/* By place, in the type of the example. */
crocket_motion *zero_columns(const ik_chain *chain, crocket_scalar example);

/* What a unit rate of a joint gives to a point that it carries. */
crocket_motion motion_by_joint(const ik_chain *chain, const crocket_transform *poses, int joint,
                               crocket_vec3 point);

/* By place: the Jacobian at a point of a body, from those poses. */
crocket_motion *jacobian_columns(const ik_chain *chain, const crocket_transform *poses, int body,
                                 crocket_vec3 in_body);

typedef struct {
    crocket_vec3 position;       /* p - p* */
    crocket_quaternion rotation; /* R R*' */
    crocket_motion *columns;     /* of the frame's Jacobian, by place */
    crocket_scalar extent;       /* the largest position that it may round against, or zero */
} frame_error;

/* Without the columns. The target is in the frame of the poses. */
frame_error error_of_pose(const ik_chain *chain, int frame, const crocket_transform *poses,
                          ik_target target, crocket_type type);

crocket_scalar largest_entry(crocket_vec3 v, crocket_scalar least); /* in magnitude */

/* By frame. */
frame_error *frame_errors(const ik_chain *chain, const ik_target *targets, crocket_array q,
                          crocket_type type);

crocket_array cast_all(crocket_trace *trace, crocket_array values, crocket_type type);
crocket_transform cast_transform(crocket_trace *trace, crocket_transform x, crocket_type type);

enum { POSITION_WEIGHT = 50, ORIENTATION_WEIGHT = 10 };

/* Of position and of orientation. */
crocket_array read_weights(crocket_trace *trace);

/* ---- relative.c ---- */

/* From the setting `relative-to`. */
const int *read_bases(crocket_trace *trace, frame_list frames);
bool is_relative(const ik_chain *chain, int frame);
int body_of_base(const ik_chain *chain, int frame);

/* The joints from a body to a base. Seen from the base, each carries those before it. The first
 * `rising` go up the tree, and the others down. */
typedef struct {
    int *joints;
    int count, rising;
} joint_way;

joint_way way_between(crocket_trace *trace, int body, int base);
joint_way way_of(const ik_chain *chain, int frame);

/* How fast a joint of the way moves the body, for a unit rate of its coordinate. */
double rate_on_way(const ik_chain *chain, joint_way way, int step);

/* As chain_poses, but in a relative frame's base. Only the bodies on its way have one. */
const crocket_transform *poses_in_base(const ik_chain *chain, int frame, crocket_array q,
                                       crocket_type type);

frame_error relative_error(const ik_chain *chain, int frame, ik_target target, crocket_array q,
                           crocket_type type);

/* ---- mass.c ---- */

/* A mass and its first moment, divided by the robot's mass. */
typedef struct {
    crocket_scalar share;
    crocket_vec3 moment;
} mass_share;

/* By joint, with the world's at -1. Each of the chain's bodies has its own mass, and that of the
 * bodies off the chain that it carries in this configuration. */
const mass_share *shares_on_chain(const ik_chain *chain, crocket_array configuration);

typedef struct {
    crocket_vec3 position;          /* from the chain's origin */
    const crocket_vec3 *velocities; /* by joint, for a unit rate of it */
} mass_centre;

mass_centre centre_of_mass_at(const ik_chain *chain, const mass_share *shares, crocket_array q,
                              crocket_type type);

/* As for a frame that never turns. */
frame_error mass_error(const ik_chain *chain, const mass_share *shares, crocket_vec3 target,
                       crocket_array q, crocket_type type);

/* ---- goal.c ---- */

/* From the first joint on. One that has no length, such as a gantry, counts as a metre. */
double chain_size(const ik_chain *chain);

/* ---- space.c ---- */

/* A limit, rounded toward `inward` if the precision is float. */
crocket_scalar inner_limit(crocket_trace *trace, double limit, float inward);

/* ---- targets.c ---- */

/* Declares an input with a target for each frame. Unless `sets` is 0, it has a first axis of so
 * many such sets. */
crocket_port declare_targets(const ik_chain *chain, const char *name, size_t sets);

/* One set, by its u32 number. What is no pose gives NaNs. */
const ik_target *load_targets(const ik_chain *chain, crocket_port port, crocket_scalar set);

/* The same in two steps, for the input `target`. The first declares it. */
crocket_array target_numbers(const ik_chain *chain);
const ik_target *targets_in(const ik_chain *chain, crocket_array numbers);

/* Declares the input `com_target`. */
crocket_vec3 read_mass_target(const ik_chain *chain);

/* ---- least_squares.c ---- */

typedef struct {
    crocket_array jacobian; /* row-major */
    crocket_array residual;
} linear_system;

/* With diagonal matrices L and G, `from` plus x = -G J' (J G J' + L)^-1 r, which minimises
 * |J x + r|^2 / L + |x|^2 / G, in time that is linear in the number of columns. */
crocket_array damped_step(crocket_trace *trace, linear_system system, crocket_array row_damping,
                          crocket_array column_gains, crocket_array from);

/* The same step, in time that is linear in the number of rows. */
crocket_array damped_step_by_columns(crocket_trace *trace, linear_system system,
                                     crocket_array row_damping, crocket_array column_gains,
                                     crocket_array from);

/* -(J' J + L)^-1 J' r, for fewer columns than rows. */
crocket_array normal_step(crocket_trace *trace, linear_system system, crocket_array column_damping);

/* Appends a row: entry `axis` of the linear or the angular part of each column. The system must
 * have room. */
void add_row(linear_system *system, crocket_scalar residual, const crocket_motion *columns,
             size_t count, int row);
linear_system empty_system(crocket_trace *trace, size_t most_rows, size_t columns);
