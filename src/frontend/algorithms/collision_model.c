/* The robot's spheres by link, the pairs to check, and the inputs that go with a scene. */
#include "frontend/algorithms/collision.h"

#include <math.h>

enum { MOST_ATTACHED = 64, MOST_PAIRS = 1 << 16 };

/* In metres; far more than rounding could take from a bound. */
static const double bound_slack = 1e-4;

/* Where the range of sines in float ends. */
static const double largest_input = 1e4;

static crocket_scalar are_moderate(crocket_trace *trace, crocket_array values) {
    crocket_scalar all = crocket_constant(trace, CROCKET_BOOL, true);
    for (size_t i = 0; i < values.count; i++)
        all = crocket_and(
            all, crocket_less_equal(crocket_abs(values.at[i]), crocket_real(trace, largest_input)));
    return all;
}

crocket_scalar is_rotation(crocket_trace *trace, crocket_quaternion q) {
    return is_between(1e-30, squared_norm(CROCKET_ALL(q), crocket_real(trace, 0)), 1e30);
}

crocket_scalar is_valid_configuration(crocket_trace *trace, crocket_array q) {
    crocket_scalar is_valid = are_moderate(trace, q);
    FOR_EACH_FLOATING_JOINT (joint, trace)
        is_valid = crocket_and(is_valid, is_rotation(trace, floating_pose_at(q, joint).rotation));
    return is_valid;
}

crocket_scalar must_avoid(const cluster *spheres, obstacle o) {
    return crocket_not(crocket_cast(crocket_and(spheres->may_touch, o.groups), CROCKET_BOOL));
}

/* About the middle of the box around the spheres. For the robot's own, it all folds. */
static ball bound_of(crocket_trace *trace, const ball *balls, int count) {
    ball bound = {.radius = crocket_real(trace, 0)};
    for (int axis = 0; axis < 3; axis++) {
        crocket_scalar low = balls->center.at[axis], high = low;
        for (const ball *b = balls; b < balls + count; b++) {
            low = crocket_min(low, crocket_sub(b->center.at[axis], b->radius));
            high = crocket_max(high, crocket_add(b->center.at[axis], b->radius));
        }
        bound.center.at[axis] = crocket_mul(crocket_add(low, high), crocket_real(trace, 0.5));
    }
    for (const ball *b = balls; b < balls + count; b++) {
        crocket_vec3 offset = crocket_vec3_add(b->center, crocket_vec3_neg(bound.center));
        bound.radius = crocket_max(
            bound.radius, crocket_add(crocket_sqrt(crocket_dot(offset, offset)), b->radius));
    }
    bound.radius = crocket_add(bound.radius, crocket_real(trace, bound_slack));
    return bound;
}

static void add_ball(collision_model *model, int link, bool is_attached, ball added, int number) {
    cluster *last = model->cluster_count ? &model->clusters[model->cluster_count - 1] : NULL;
    if (!last || last->link != link || last->is_attached != is_attached ||
        last->count == MASK_BITS) {
        last = &model->clusters[model->cluster_count++];
        *last = (cluster){link,
                          crocket_robot_link(crocket_trace_robot(model->trace), link)->body,
                          model->ball_count,
                          0,
                          is_attached,
                          .may_touch = crocket_u32(model->trace, 0)};
    }
    last->count++;
    model->numbers[model->ball_count] = number;
    model->balls[model->ball_count++] = added;
}

/* Negative and NaN lengths are not valid. */
static crocket_scalar checked_length(collision_model *model, crocket_scalar length) {
    model->is_valid =
        crocket_and(model->is_valid, crocket_less_equal(crocket_real(model->trace, 0), length));
    model->is_valid = crocket_and(model->is_valid, crocket_is_finite(length));
    return length;
}

static void read_attached(collision_model *model, int link, unsigned count) {
    crocket_trace *trace = model->trace;
    crocket_array values = further_input(trace, "attached", CROCKET_REAL,
                                         (crocket_shape){.rank = 2, .extent = {count, 4}}, 0.03);
    model->is_valid = crocket_and(model->is_valid, are_moderate(trace, values));
    for (unsigned i = 0; i < count; i++) {
        const crocket_scalar *own = values.at + 4 * i;
        ball held = {place_point(crocket_link_placement(trace, link),
                                 (crocket_vec3){{own[0], own[1], own[2]}}),
                     checked_length(model, own[3])};
        add_ball(model, link, true, held,
                 crocket_robot_describe(crocket_trace_robot(trace))->collider_count + (int)i);
    }
}

static void grant_touches(collision_model *model, crocket_array groups) {
    for (size_t i = 0; i < groups.count; i++) {
        const char *name = crocket_trace_setting(model->trace, "touch", (int)i);
        int link = crocket_find_frame(model->trace, name), found = 0;
        for (cluster *c = model->clusters; c < model->clusters + model->cluster_count; c++) {
            c->may_touch = c->link == link ? crocket_or(c->may_touch, groups.at[i]) : c->may_touch;
            found += c->link == link;
        }
        if (!found)
            crocket_trace_fail(model->trace, CROCKET_BAD_INPUT,
                               "touch: the link \"%.200s\" has no spheres", name);
    }
}

/* The frame's own body, those beyond it, such as fingers, and the links that `holder` names. */
static bool holds(crocket_trace *trace, const cluster *held, const cluster *own) {
    for (int i = 0; crocket_trace_setting(trace, "holder", i); i++)
        if (crocket_find_frame(trace, crocket_trace_setting(trace, "holder", i)) == own->link)
            return true;
    return carries_body(trace, held->body, own->body);
}

static bool is_checked(crocket_trace *trace, const cluster *earlier, const cluster *later) {
    if (earlier->is_attached)
        return false;
    if (!later->is_attached)
        return crocket_links_are_checked(trace, earlier->link, later->link);
    return !holds(trace, later, earlier) && !crocket_trace_switch(trace, "no-self-collision");
}

static void find_pairs(collision_model *model) {
    size_t most = (size_t)model->cluster_count * (size_t)model->cluster_count / 2;
    model->pairs = crocket_trace_allocate(model->trace, most < MOST_PAIRS ? most : MOST_PAIRS,
                                          sizeof *model->pairs);
    /* The first question reads the SRDF, whose faults matter even if there are no pairs. */
    crocket_links_are_checked(model->trace, 0, 0);
    for (int b = 0; b < model->cluster_count; b++)
        for (int a = 0; a < b; a++) {
            if (!is_checked(model->trace, &model->clusters[a], &model->clusters[b]))
                continue;
            if (model->pair_count == MOST_PAIRS) {
                crocket_trace_fail(model->trace, CROCKET_UNSUPPORTED,
                                   "self collision passes the limit of %d pairs of links",
                                   MOST_PAIRS);
                return;
            }
            bool is_larger = model->clusters[a].count >= model->clusters[b].count;
            model->pairs[model->pair_count++] =
                (cluster_pair){is_larger ? a : b, is_larger ? b : a};
        }
}

static void add_own_spheres(collision_model *model, unsigned spare) {
    crocket_trace *trace = model->trace;
    sphere_list spheres = sorted_by_body(trace, robot_spheres(trace));
    size_t room = (size_t)spheres.count + spare;
    model->balls = crocket_trace_allocate(trace, room, sizeof *model->balls);
    model->numbers = crocket_trace_allocate(trace, room, sizeof *model->numbers);
    model->clusters = crocket_trace_allocate(trace, room, sizeof *model->clusters);
    for (const model_sphere *s = spheres.at; s < spheres.at + spheres.count; s++)
        add_ball(model, s->link, false, (ball){s->center, crocket_real(trace, s->radius)},
                 s->collider);
    if (!room)
        crocket_trace_warn(trace, "the robot has no collision spheres, so nothing can hit it");
}

static void bound_clusters(collision_model *model) {
    for (cluster *c = model->clusters; c < model->clusters + model->cluster_count; c++)
        c->bound = bound_of(model->trace, model->balls + c->first, c->count);
}

collision_model spheres_in_scene(crocket_trace *trace, scene_view scene) {
    collision_model model = {trace, scene, .is_valid = scene.is_valid};
    add_own_spheres(&model, 0);
    bound_clusters(&model);
    return model;
}

collision_model read_collision_model(crocket_trace *trace, scene_view scene) {
    collision_model model = {trace, scene, .scene_margin = crocket_real(trace, 0),
                             .self_margin = crocket_real(trace, 0)};
    model.is_valid = model.scene.is_valid;
    const char *frame = crocket_trace_setting(trace, "attach", 0);
    unsigned attached = frame ? crocket_trace_count(trace, "attached", 1, MOST_ATTACHED, 1) : 0;
    if (!frame && (is_given(trace, "attached") || is_given(trace, "holder")))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "\"attached\" and \"holder\" go with \"attach\"");
    add_own_spheres(&model, attached);

    crocket_array groups = {0};
    if (is_given(trace, "touch"))
        groups =
            further_input(trace, "may_touch", CROCKET_U32,
                          (crocket_shape){.rank = 1, .extent = {times_given(trace, "touch")}}, 1);
    int link = frame ? crocket_find_frame(trace, frame) : 0;
    if (frame && !crocket_trace_failed(trace))
        read_attached(&model, link, attached);
    grant_touches(&model, groups);
    bound_clusters(&model);
    find_pairs(&model);
    return model;
}

void read_margins(collision_model *model) {
    if (!crocket_trace_switch(model->trace, "margin"))
        return;
    crocket_array margins = further_input(model->trace, "margin", CROCKET_REAL,
                                          (crocket_shape){.rank = 1, .extent = {2}}, 0.001);
    model->scene_margin = checked_length(model, margins.at[0]);
    model->self_margin = checked_length(model, margins.at[1]);
}

ball *placed_balls(const collision_model *model, const crocket_transform *poses) {
    ball *placed = crocket_trace_allocate(model->trace, (size_t)model->ball_count, sizeof *placed);
    for (const cluster *c = model->clusters; c < model->clusters + model->cluster_count; c++)
        for (int i = c->first; i < c->first + c->count; i++)
            placed[i] =
                (ball){place_point(poses[c->body], model->balls[i].center), model->balls[i].radius};
    return placed;
}

ball *placed_bounds(const collision_model *model, const crocket_transform *poses) {
    ball *placed =
        crocket_trace_allocate(model->trace, (size_t)model->cluster_count, sizeof *placed);
    for (int c = 0; c < model->cluster_count; c++) {
        const cluster *own = &model->clusters[c];
        placed[c] = (ball){place_point(poses[own->body], own->bound.center), own->bound.radius};
    }
    return placed;
}

ball pick_ball(crocket_trace *trace, const ball *balls, int count, crocket_scalar index) {
    ball picked;
    crocket_array column = crocket_array_new(trace, (size_t)count), parts = CROCKET_ALL(picked);
    for (size_t part = 0; part < parts.count; part++) {
        for (int i = 0; i < count; i++) {
            ball own = balls[i];
            column.at[i] = CROCKET_ALL(own).at[part];
        }
        parts.at[part] = crocket_pick(column, index);
    }
    return picked;
}

crocket_scalar pick_number(crocket_trace *trace, const int *numbers, int count,
                           crocket_scalar index) {
    crocket_array column = crocket_array_new(trace, (size_t)count);
    for (int i = 0; i < count; i++)
        column.at[i] = crocket_u32(trace, (uint32_t)numbers[i]);
    return crocket_pick(column, index);
}

picked_cluster pick_cluster(const collision_model *model, const ball *bounds, crocket_scalar pair,
                            bool larger) {
    crocket_trace *trace = model->trace;
    size_t count = (size_t)model->cluster_count;
    int *members = crocket_trace_allocate(trace, (size_t)model->pair_count, sizeof *members);
    int *firsts = crocket_trace_allocate(trace, count, sizeof *firsts),
        *counts = crocket_trace_allocate(trace, count, sizeof *counts);
    for (int p = 0; p < model->pair_count; p++)
        members[p] = larger ? model->pairs[p].larger : model->pairs[p].smaller;
    for (size_t c = 0; c < count; c++) {
        firsts[c] = model->clusters[c].first;
        counts[c] = model->clusters[c].count;
    }
    crocket_scalar index = pick_number(trace, members, model->pair_count, pair);
    return (picked_cluster){pick_ball(trace, bounds, (int)count, index),
                            pick_number(trace, firsts, (int)count, index),
                            pick_number(trace, counts, (int)count, index)};
}
