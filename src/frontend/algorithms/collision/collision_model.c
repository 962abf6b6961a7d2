/* Which clusters are checked against the scene and against each other, and what input is valid. */
#include "frontend/algorithms/collision/collision.h"

#include <float.h>
#include <string.h>

enum { MOST_PAIRS = 1 << 16 };

/* Where the range of sines in float ends. */
static const double largest_input = 1e4;

crocket_scalar are_moderate(crocket_trace *trace, crocket_array values) {
    crocket_scalar all = crocket_constant(trace, CROCKET_BOOL, true);
    for (size_t i = 0; i < values.count; i++)
        all = crocket_and(
            all, crocket_less_equal(crocket_abs(values.at[i]), crocket_real(trace, largest_input)));
    return all;
}

crocket_scalar is_rotation(crocket_trace *trace, crocket_quaternion q) {
    return is_between(1e-30, squared_norm(CROCKET_ALL(q), crocket_real(trace, 0)), 1e30);
}

crocket_scalar are_valid_poses(crocket_trace *trace, crocket_array numbers) {
    crocket_scalar all = crocket_constant(trace, CROCKET_BOOL, true);
    quaternion_pose *poses = (quaternion_pose *)numbers.at;
    for (size_t i = 0; i < numbers.count * sizeof *numbers.at / sizeof *poses; i++)
        all = crocket_and(all, crocket_and(is_rotation(trace, poses[i].rotation),
                                           are_moderate(trace, CROCKET_ALL(poses[i].position))));
    return all;
}

crocket_scalar is_length(crocket_scalar x) {
    return is_between(0, x, FLT_MAX);
}

crocket_scalar is_valid_configuration(crocket_trace *trace, crocket_array q) {
    crocket_scalar is_valid = are_moderate(trace, q);
    const crocket_joint_info *joint;
    for (int j = 0; (joint = crocket_robot_joint(crocket_trace_robot(trace), j)); j++) {
        if (carries_pose(joint))
            is_valid =
                crocket_and(is_valid, is_rotation(trace, floating_pose_at(q, joint).rotation));
        if (joint->source == j)
            continue;
        crocket_scalar position =
            crocket_mul_add(crocket_real(trace, joint->multiplier), q.at[joint->q_index],
                            crocket_real(trace, joint->offset));
        is_valid = crocket_and(is_valid, are_moderate(trace, CROCKET_ALL(position)));
    }
    return is_valid;
}

crocket_scalar must_avoid(crocket_scalar may_touch, obstacle o) {
    return crocket_not(crocket_cast(crocket_and(may_touch, o.groups), CROCKET_BOOL));
}

static void grant_touches(collision_model *model, crocket_array groups) {
    for (size_t i = 0; i < groups.count; i++) {
        const char *name = crocket_trace_setting(model->trace, "touch", (int)i);
        int link = crocket_find_frame(model->trace, name), found = 0;
        FOR_EACH_CLUSTER (c, model) {
            c->may_touch = c->link == link ? crocket_or(c->may_touch, groups.at[i]) : c->may_touch;
            found += c->link == link;
        }
        if (!found)
            crocket_trace_fail(model->trace, CROCKET_BAD_INPUT,
                               "touch: the link \"%.200s\" has no spheres", name);
    }
}

const bool *moved_coordinates(crocket_trace *trace, frame_list frames) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    int count = crocket_robot_describe(robot)->n_v;
    bool *is_moved = crocket_trace_allocate(trace, (size_t)count, sizeof *is_moved);
    for (int c = 0; c < count; c++)
        is_moved[c] = !frames.count;
    for (int f = 0; f < frames.count; f++)
        for (int j = crocket_robot_link(robot, frames.links[f])->body; j >= 0;
             j = crocket_robot_joint(robot, j)->parent)
            is_moved[crocket_robot_joint(robot, j)->v_index] = true;
    return is_moved;
}

static bool moves_apart(const crocket_robot *robot, const bool *is_moved, int a, int b) {
    joint_path path = path_between(robot, a, b);
    for (int i = 0; i < path.count; i++)
        if (is_moved[crocket_robot_joint(robot, path.joints[i])->v_index])
            return true;
    return false;
}

static bool is_checked(crocket_trace *trace, const cluster *earlier, const cluster *later) {
    if (later->grip == NOT_HELD)
        return crocket_links_are_checked(trace, earlier->link, later->link);
    if (crocket_trace_switch(trace, "no-self-collision"))
        return false;
    return earlier->grip == NOT_HELD ? !holds(trace, earlier, later) : earlier->grip != later->grip;
}

static void add_pair(collision_model *model, int earlier, int later) {
    const cluster *a = &model->clusters[earlier], *b = &model->clusters[later];
    pair_list *list = b->shape ? &model->shape_pairs : &model->pairs;
    if (list->count == MOST_PAIRS) {
        crocket_trace_fail(model->trace, CROCKET_UNSUPPORTED,
                           "self collision passes the limit of %d pairs of links", MOST_PAIRS);
        return;
    }
    list->at[list->count++] = !b->shape && a->count >= b->count ? (cluster_pair){earlier, later}
                                                                : (cluster_pair){later, earlier};
}

static void find_pairs(collision_model *model, frame_list moving) {
    crocket_trace *trace = model->trace;
    size_t most = (size_t)model->cluster_count * (size_t)model->cluster_count / 2;
    most = most < MOST_PAIRS ? most : MOST_PAIRS;
    model->pairs.at = crocket_trace_allocate(trace, most, sizeof(cluster_pair));
    model->shape_pairs.at = crocket_trace_allocate(trace, most, sizeof(cluster_pair));
    const bool *is_moved = moved_coordinates(trace, moving);
    /* The first question reads the SRDF, whose faults matter even if there are no pairs. */
    crocket_links_are_checked(trace, 0, 0);
    for (int b = 0; b < model->cluster_count && !crocket_trace_failed(trace); b++)
        for (int a = 0; a < b; a++) {
            const cluster *earlier = &model->clusters[a], *later = &model->clusters[b];
            if (is_checked(trace, earlier, later) &&
                (!moving.count ||
                 moves_apart(crocket_trace_robot(trace), is_moved, earlier->body, later->body)))
                add_pair(model, a, b);
        }
}

void leave_out_fixed_links(collision_model *model) {
    FOR_EACH_CLUSTER (c, model)
        c->ignores_scene = c->body < 0;
}

collision_model spheres_in_scene(crocket_trace *trace, scene_view scene) {
    collision_model model = {trace, scene, .is_valid = scene.is_valid};
    add_own_spheres(&model, 0);
    return model;
}

collision_model read_collision_model(crocket_trace *trace, scene_view scene, frame_list moving) {
    collision_model model = {trace, scene, .scene_margin = crocket_real(trace, 0),
                             .self_margin = crocket_real(trace, 0), .is_valid = scene.is_valid};
    add_own_spheres(&model, count_held(trace));
    crocket_array groups = {0};
    if (is_given(trace, "touch"))
        groups =
            further_input(trace, "may_touch", CROCKET_U32,
                          (crocket_shape){.rank = 1, .extent = {times_given(trace, "touch")}}, 1);
    add_held(&model);
    grant_touches(&model, groups);
    find_pairs(&model, moving);
    if (moving.count)
        leave_out_fixed_links(&model);
    return model;
}

collision_model read_checked_model(crocket_trace *trace) {
    scene_view scene = read_scene(trace);
    crocket_array origins = read_origins(trace);
    collision_model model = read_collision_model(trace, scene, frames_named(trace, "moving"));
    model.is_valid = crocket_and(model.is_valid, are_valid_poses(trace, origins));
    if (crocket_trace_switch(trace, "movable-only"))
        leave_out_fixed_links(&model);
    return model;
}

void refuse_derivative(crocket_trace *trace, const char *output, const char *message) {
    bool is_asked = !is_given(trace, "of") || !records_kernel(trace);
    for (int i = 0; crocket_trace_setting(trace, "of", i); i++)
        is_asked |= strcmp(crocket_trace_setting(trace, "of", i), output) == 0;
    if (is_asked)
        limit_derivatives(trace, 0, message);
}

void read_margins(collision_model *model) {
    if (!crocket_trace_switch(model->trace, "margin"))
        return;
    crocket_array margins = further_input(model->trace, "margin", CROCKET_REAL,
                                          (crocket_shape){.rank = 1, .extent = {2}}, 0.001);
    model->scene_margin = margins.at[0];
    model->self_margin = margins.at[1];
    model->is_valid = crocket_and(model->is_valid,
                                  crocket_and(is_length(margins.at[0]), is_length(margins.at[1])));
}
