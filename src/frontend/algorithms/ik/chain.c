/* The joints between the root and some frames, and how far those frames are from their targets. */
#include "frontend/algorithms/ik/ik.h"

#include <math.h>

enum { NEAR_ORIGIN = 1 /* metre */ };

int body_of_frame(const ik_chain *chain, int frame) {
    return crocket_robot_link(crocket_trace_robot(chain->trace), chain->frames.links[frame])->body;
}

/* Marks each joint that shares a coordinate with a marked one, or lies above one. Says whether
 * that marked any. */
static bool mark_more(const crocket_robot *robot, bool *is_marked) {
    bool has_grown = false;
    for (int j = crocket_robot_describe(robot)->joint_count - 1; j >= 0; j--) {
        const crocket_joint_info *joint = crocket_robot_joint(robot, j);
        if (is_marked[j] != is_marked[joint->source])
            has_grown = is_marked[j] = is_marked[joint->source] = true;
        if (is_marked[j] && joint->parent >= 0 && !is_marked[joint->parent])
            has_grown = is_marked[joint->parent] = true;
    }
    return has_grown;
}

static const bool *joints_of(const ik_chain *chain, chain_scope scope) {
    const crocket_robot *robot = crocket_trace_robot(chain->trace);
    int count = crocket_robot_describe(robot)->joint_count;
    bool *is_marked = crocket_trace_allocate(chain->trace, (size_t)count, sizeof *is_marked);
    for (int j = 0; j < count; j++)
        is_marked[j] = scope == FOR_POSTURE;
    for (int f = 0; f < chain->frames.count; f++) {
        joint_way way = way_of(chain, f);
        for (int step = 0; step < way.count; step++)
            is_marked[way.joints[step]] = true;
    }
    for (bool grows = scope == FOR_MASS; grows;)
        grows = mark_more(robot, is_marked);
    return is_marked;
}

ik_chain chain_with(crocket_trace *trace, frame_list frames, const int *bases, chain_scope scope) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    const crocket_robot_info *info = crocket_robot_describe(robot);
    ik_chain chain = {trace, .frames = frames, .bases = bases};
    const bool *is_marked = joints_of(&chain, scope);
    chain.coordinates = crocket_trace_allocate(trace, (size_t)info->n_v, sizeof(int));
    chain.places = crocket_trace_allocate(trace, (size_t)info->joint_count, sizeof(int));
    for (int j = 0; j < info->joint_count; j++)
        chain.places[j] = -1;
    for (int c = 0; c < info->n_v; c++) {
        bool is_used = false;
        for (int j = 0; j < info->joint_count; j++)
            if (is_marked[j] && crocket_robot_joint(robot, j)->v_index == c) {
                chain.places[j] = (int)chain.count;
                is_used = true;
            }
        if (is_used)
            chain.coordinates[chain.count++] = c;
    }
    centre_chain(&chain, neutral_configuration(trace));
    return chain;
}

frame_list frames_up_to(crocket_trace *trace, int most, frame_list frames) {
    if (frames.count > most) {
        crocket_trace_fail(
            trace, CROCKET_UNSUPPORTED,
            "inverse kinematics takes at most %d frames in ik_solve, and %d elsewhere",
            MOST_SOLVED_FRAMES, MOST_FRAMES);
        frames.count = most;
    }
    return frames;
}

ik_chain chain_of(crocket_trace *trace, frame_list frames) {
    return chain_with(trace, frames_up_to(trace, MOST_FRAMES, frames), NULL, FOR_FRAMES);
}

ik_chain read_chain(crocket_trace *trace) {
    return chain_of(trace, chosen_frames(trace));
}

static void choose_origin(ik_chain *chain) {
    crocket_trace *trace = chain->trace;
    const crocket_joint_info *joint;
    int roots = 0;
    chain->origin = chain->origin_rest = crocket_vec3_constant(trace, 0, 0, 0);
    chain->has_other_origins = false;
    for (int j = 0; (joint = crocket_robot_joint(crocket_trace_robot(trace), j)); j++) {
        if (chain->places[j] < 0)
            continue;
        if (joint->parent < 0 && !roots++) {
            chain->origin = chain->bodies.offset.translation;
            crocket_take_item(CROCKET_ALL(chain->origin), j);
        }
        chain->has_other_origins |= joint->freedom == 0 || roots > 1;
    }
    for (int f = 0; f < chain->frames.count; f++)
        chain->has_other_origins |= body_of_frame(chain, f) < 0;
    double exact;
    chain->has_other_origins |= !crocket_is_known(crocket_dot(chain->origin, chain->origin), NULL);
    for (int i = 0; i < 3; i++)
        if (crocket_is_known(chain->origin.at[i], &exact) && fabs(exact) > NEAR_ORIGIN)
            chain->origin_rest.at[i] =
                by_precision(trace, CROCKET_REAL, (float)(exact - (float)exact), 0);
}

void centre_chain(ik_chain *chain, crocket_array configuration) {
    chain->bodies = crocket_bodies(chain->trace, floating_poses_of(chain->trace, configuration));
    choose_origin(chain);
}

crocket_vec3 from_origin(const ik_chain *chain, crocket_vec3 position) {
    return crocket_vec3_add(crocket_vec3_add(position, crocket_vec3_neg(chain->origin)),
                            crocket_vec3_neg(chain->origin_rest));
}

static const crocket_joint_info *joint_at(const ik_chain *chain, size_t place) {
    return crocket_robot_coordinate(crocket_trace_robot(chain->trace), chain->coordinates[place]);
}

crocket_array on_chain(const ik_chain *chain, crocket_array configuration) {
    crocket_array q = crocket_zeros(chain->trace, chain->count);
    for (size_t i = 0; i < q.count; i++)
        if (joint_at(chain, i)->freedom < 0)
            q.at[i] = configuration.at[joint_at(chain, i)->q_index];
    return q;
}

static quaternion_pose slid_and_turned(const crocket_scalar *own, int slides) {
    crocket_scalar zero = crocket_like(*own, 0);
    quaternion_pose move = {{crocket_like(zero, 1), zero, zero, zero}, {{zero, zero, zero}}};
    for (int axis = 0; axis < slides; axis++)
        move.position.at[axis] = own[axis];
    for (int axis = 0; axis < 3; axis++) {
        crocket_scalar half = crocket_mul(own[slides + axis], crocket_like(zero, 0.5));
        crocket_quaternion turn = {crocket_cos(half), zero, zero, zero};
        CROCKET_ALL(turn).at[1 + axis] = crocket_sin(half);
        move.rotation = quaternion_product(move.rotation, turn);
    }
    return move;
}

crocket_array with_chain(const ik_chain *chain, crocket_array configuration, crocket_array q) {
    configuration = copy_of(chain->trace, configuration);
    for (size_t i = 0; i < q.count; i++)
        if (joint_at(chain, i)->freedom < 0)
            configuration.at[joint_at(chain, i)->q_index] = q.at[i];
        else if (carries_pose(joint_at(chain, i)))
            move_floating_pose(configuration, joint_at(chain, i),
                               slid_and_turned(q.at + i, slide_count(joint_at(chain, i))));
    return configuration;
}

crocket_array as_tangent(const ik_chain *chain, crocket_array q) {
    crocket_array tangent = crocket_zeros(
        chain->trace, (size_t)crocket_robot_describe(crocket_trace_robot(chain->trace))->n_v);
    for (size_t i = 0; i < q.count; i++)
        tangent.at[chain->coordinates[i]] = q.at[i];
    return tangent;
}

crocket_shape per_frame(const ik_chain *chain, crocket_shape shape) {
    return stacked(chain->frames.count == 1 ? 0 : (size_t)chain->frames.count, shape);
}

crocket_array cast_all(crocket_trace *trace, crocket_array values, crocket_type type) {
    crocket_array cast = crocket_array_new(trace, values.count);
    for (size_t i = 0; i < values.count; i++)
        cast.at[i] = crocket_cast(values.at[i], type);
    return cast;
}

crocket_transform cast_transform(crocket_trace *trace, crocket_transform x, crocket_type type) {
    return *(crocket_transform *)cast_all(trace, CROCKET_ALL(x), type).at;
}

/* Along or about z. */
static crocket_transform joint_motion(crocket_transform identity, crocket_joint_type type,
                                      crocket_scalar position) {
    crocket_vec3 *axes = identity.rotation.column;
    if (type == CROCKET_PRISMATIC) {
        identity.translation.at[2] = position;
        return identity;
    }
    axes[0].at[0] = axes[1].at[1] = crocket_cos(position);
    axes[0].at[1] = crocket_sin(position);
    axes[1].at[0] = crocket_neg(axes[0].at[1]);
    return identity;
}

crocket_transform *new_poses(crocket_trace *trace) {
    size_t count = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->joint_count;
    crocket_transform *poses = crocket_trace_allocate(trace, count + 1, sizeof *poses);
    return poses + 1;
}

joint_pose pose_of_joint(const ik_chain *chain, int joint, crocket_array q, crocket_type type) {
    crocket_trace *trace = chain->trace;
    const crocket_joint_info *info = crocket_robot_joint(crocket_trace_robot(trace), joint);
    crocket_body body = chain->bodies;
    crocket_take_item(CROCKET_ALL(body), joint);
    crocket_transform identity = cast_transform(trace, crocket_transform_identity(trace), type),
                      at_zero = crocket_transform_mul(body.offset, body.turn);
    at_zero = cast_transform(trace, at_zero, type);
    crocket_scalar position =
        crocket_mul(crocket_constant(trace, type, info->multiplier), q.at[chain->places[joint]]);
    return (joint_pose){at_zero, joint_motion(identity, info->type, position)};
}

crocket_transform after_joint(crocket_transform parent, joint_pose own) {
    return crocket_transform_mul(crocket_transform_mul(parent, own.fixed), own.motion);
}

const crocket_transform *chain_poses(const ik_chain *chain, crocket_array q, crocket_type type) {
    crocket_trace *trace = chain->trace;
    crocket_transform *poses = new_poses(trace);
    crocket_transform identity = cast_transform(trace, crocket_transform_identity(trace), type);
    poses[-1] = cast_transform(
        trace, (crocket_transform){crocket_vec3_neg(chain->origin), identity.rotation}, type);
    const crocket_joint_info *joint;
    for (int j = 0; (joint = crocket_robot_joint(crocket_trace_robot(trace), j)); j++)
        poses[j] = chain->places[j] < 0
                       ? identity
                       : after_joint(poses[joint->parent], pose_of_joint(chain, j, q, type));
    return poses;
}

crocket_transform frame_pose(const ik_chain *chain, const crocket_transform *poses, int frame) {
    crocket_transform pose =
        crocket_transform_mul(poses[body_of_frame(chain, frame)],
                              crocket_link_placement(chain->trace, chain->frames.links[frame]));
    pose.translation = crocket_vec3_add(pose.translation, chain->origin);
    return pose;
}

crocket_motion *zero_columns(const ik_chain *chain, crocket_scalar example) {
    crocket_motion *columns = crocket_trace_allocate(chain->trace, chain->count, sizeof *columns);
    crocket_vec3 zero = crocket_vec3_zero_like(example);
    for (size_t i = 0; i < chain->count; i++)
        columns[i] = (crocket_motion){zero, zero};
    return columns;
}

crocket_motion motion_by_joint(const ik_chain *chain, const crocket_transform *poses, int joint,
                               crocket_vec3 point) {
    crocket_vec3 axis = poses[joint].rotation.column[2];
    if (crocket_robot_joint(crocket_trace_robot(chain->trace), joint)->type == CROCKET_PRISMATIC)
        return (crocket_motion){crocket_vec3_zero_like(axis.at[0]), axis};
    return (crocket_motion){axis, crocket_cross(axis, vec3_sub(point, poses[joint].translation))};
}

crocket_motion *jacobian_columns(const ik_chain *chain, const crocket_transform *poses, int body,
                                 crocket_vec3 in_body) {
    const crocket_robot *robot = crocket_trace_robot(chain->trace);
    crocket_motion *columns = zero_columns(chain, in_body.at[0]);
    crocket_vec3 origin = place_point(poses[body], in_body);
    for (int j = body; j >= 0; j = crocket_robot_joint(robot, j)->parent) {
        const crocket_joint_info *joint = crocket_robot_joint(robot, j);
        crocket_motion column = motion_by_joint(chain, poses, j, origin);
        /* In its own frame the product folds, often to zero. */
        if (j == body && joint->type != CROCKET_PRISMATIC)
            column.linear = crocket_mat3_apply(
                poses[j].rotation, crocket_cross(poses[-1].rotation.column[2], in_body));
        crocket_motion *sum = &columns[chain->places[j]];
        *sum =
            crocket_motion_scale_add(column, crocket_like(in_body.at[0], joint->multiplier), *sum);
    }
    return columns;
}

/* The frame's fixed rotation goes into the target, which a search does only once. */
frame_error error_of_pose(const ik_chain *chain, int frame, const crocket_transform *poses,
                          ik_target target, crocket_type type) {
    crocket_trace *trace = chain->trace;
    crocket_transform body = poses[body_of_frame(chain, frame)],
                      placement = crocket_link_placement(trace, chain->frames.links[frame]);
    crocket_transform undo = {
        crocket_vec3_neg(target.position),
        crocket_mat3_mul(placement.rotation,
                         crocket_transpose(crocket_quaternion_rotation(target.rotation)))};
    undo = cast_transform(trace, undo, type);
    crocket_vec3 in_body = cast_transform(trace, placement, type).translation;
    return (frame_error){
        crocket_vec3_add(place_point(body, in_body), undo.translation),
        crocket_rotation_quaternion(crocket_mat3_mul(body.rotation, undo.rotation)),
        .extent = crocket_constant(trace, type, 0)};
}

crocket_scalar largest_entry(crocket_vec3 v, crocket_scalar least) {
    for (int i = 0; i < 3; i++)
        least = crocket_max(least, crocket_abs(v.at[i]));
    return least;
}

frame_error *frame_errors(const ik_chain *chain, const ik_target *targets, crocket_array q,
                          crocket_type type) {
    crocket_trace *trace = chain->trace;
    const crocket_transform *poses = chain_poses(chain, q, type);
    frame_error *errors =
        crocket_trace_allocate(trace, (size_t)chain->frames.count, sizeof *errors);
    for (int f = 0; f < chain->frames.count; f++) {
        if (is_relative(chain, f)) {
            errors[f] = relative_error(chain, f, targets[f], q, type);
            continue;
        }
        ik_target target = {targets[f].rotation, from_origin(chain, targets[f].position)};
        crocket_transform placement = crocket_link_placement(trace, chain->frames.links[f]);
        errors[f] = error_of_pose(chain, f, poses, target, type);
        errors[f].columns = jacobian_columns(chain, poses, body_of_frame(chain, f),
                                             cast_transform(trace, placement, type).translation);
    }
    return errors;
}

crocket_array read_weights(crocket_trace *trace) {
    crocket_array weights = crocket_array_new(trace, 2);
    weights.at[0] = read_real(trace, "pos-weight", "pos_weight", POSITION_WEIGHT);
    weights.at[1] = read_real(trace, "ori-weight", "ori_weight", ORIENTATION_WEIGHT);
    return weights;
}
