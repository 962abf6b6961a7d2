/* Cyclic coordinate descent (Wang and Chen 1991), as a way to improve seeds. From the frames to the
 * root, each joint goes to where it alone brings them nearest their targets. Followers stay put
 * until the sweep is over. */
#include "frontend/algorithms/ik/solve.h"

/* A frame's origin and its three axes, each with where it should be. */
typedef struct {
    crocket_vec3 at, wanted;
    crocket_scalar weight;
    int frame;
    bool is_point;
} marker;

enum { MARKERS_PER_FRAME = 4 };

static marker *place_markers(const ik_goal *goal, const crocket_transform *poses,
                             crocket_type type) {
    crocket_trace *trace = goal->chain.trace;
    marker *markers = crocket_trace_allocate(
               trace, MARKERS_PER_FRAME * (size_t)goal->chain.frames.count, sizeof *markers),
           *next = markers;
    crocket_array weights = cast_all(trace, goal->part_weights, type);
    crocket_scalar of_point = crocket_mul(weights.at[0], weights.at[0]);
    crocket_scalar of_axis =
        crocket_mul(crocket_mul(weights.at[1], weights.at[1]), crocket_like(of_point, 0.5));
    for (int f = 0; f < goal->chain.frames.count; f++) {
        crocket_transform pose = crocket_transform_mul(
            poses[body_of_frame(&goal->chain, f)],
            cast_transform(trace, crocket_link_placement(trace, goal->chain.frames.links[f]),
                           type));
        crocket_transform wanted = cast_transform(
            trace,
            (crocket_transform){from_origin(&goal->chain, goal->targets[f].position),
                                crocket_quaternion_rotation(goal->targets[f].rotation)},
            type);
        *next++ = (marker){pose.translation, wanted.translation, of_point, f, true};
        for (int i = 0; i < 3; i++)
            *next++ =
                (marker){pose.rotation.column[i], wanted.rotation.column[i], of_axis, f, false};
    }
    return markers;
}

static bool carries(const ik_chain *chain, int joint, const marker *m) {
    return carries_body(chain->trace, joint, body_of_frame(chain, m->frame));
}

static crocket_vec3 from_pivot(const marker *m, crocket_vec3 v, crocket_transform joint) {
    return m->is_point ? crocket_vec3_add(v, crocket_vec3_neg(joint.translation)) : v;
}

/* A turn about a takes u to u + sin (a x u) + (1 - cos) a x (a x u), so the sum of the u . v is
 * greatest at atan2(sum (a x u) . v, -sum a x (a x u) . v). A slide goes to the mean. */
static crocket_scalar best_move(const marker *begin, const marker *end, crocket_transform joint,
                                bool slides) {
    crocket_vec3 axis = joint.rotation.column[2];
    crocket_scalar along = crocket_like(axis.at[0], 0), against = along;
    for (const marker *m = begin; m < end; m++) {
        crocket_vec3 u = from_pivot(m, m->at, joint),
                     v = crocket_vec3_scale(from_pivot(m, m->wanted, joint), m->weight);
        if (!slides) {
            along = crocket_dot_add(crocket_cross(axis, u), v, along);
            against = crocket_dot_add(crocket_vec3_neg(crocket_cross(axis, crocket_cross(axis, u))),
                                      v, against);
        } else if (m->is_point) {
            along =
                crocket_dot_add(axis, crocket_vec3_scale_add(u, crocket_neg(m->weight), v), along);
            against = crocket_add(against, m->weight);
        }
    }
    return slides ? crocket_div(along, crocket_max(against, crocket_like(along, 1e-30)))
                  : crocket_atan2(along, against);
}

static void move_marker(marker *m, crocket_transform joint, bool slides, crocket_scalar move) {
    crocket_vec3 axis = joint.rotation.column[2],
                 side = crocket_cross(axis, from_pivot(m, m->at, joint));
    if (slides) {
        m->at = m->is_point ? crocket_vec3_scale_add(axis, move, m->at) : m->at;
        return;
    }
    m->at = crocket_vec3_scale_add(side, crocket_sin(move), m->at);
    m->at = crocket_vec3_scale_add(crocket_cross(axis, side),
                                   crocket_sub(crocket_like(move, 1), crocket_cos(move)), m->at);
}

crocket_array descended(const ik_goal *goal, const ik_space *space, crocket_array q,
                        crocket_scalar sweeps, crocket_type type) {
    const ik_chain *chain = &goal->chain;
    const crocket_robot *robot = crocket_trace_robot(chain->trace);
    q = copy_of(chain->trace, q);
    crocket_loop(sweeps, q);
    const crocket_transform *poses = chain_poses(chain, q, type);
    marker *markers = place_markers(goal, poses, type);
    size_t count = MARKERS_PER_FRAME * (size_t)chain->frames.count;
    marker *carried = crocket_trace_allocate(chain->trace, count, sizeof *carried);
    for (int j = crocket_robot_describe(robot)->joint_count - 1; j >= 0; j--) {
        const crocket_joint_info *joint = crocket_robot_joint(robot, j);
        int place = chain->places[j];
        if (place < 0 || joint->source != j)
            continue;
        marker *end = carried;
        for (const marker *m = markers; m < markers + count; m++)
            if (carries(chain, j, m))
                *end++ = *m;
        bool slides = joint->type == CROCKET_PRISMATIC;
        crocket_scalar before = q.at[place];
        q.at[place] =
            confined(&space->ranges[place],
                     crocket_add(before, best_move(carried, end, poses[j], slides)), type);
        for (marker *m = markers; m < markers + count; m++)
            if (carries(chain, j, m))
                move_marker(m, poses[j], slides, crocket_sub(q.at[place], before));
    }
    crocket_loop_end(chain->trace, q);
    return q;
}
