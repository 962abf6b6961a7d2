/* The robot's spheres in clusters, each with a ball around it that rules most pairs out. */
#include "frontend/algorithms/collision/collision.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_UNROLLED_BALLS = 160,
    SPLIT_CLUSTER = 24, /* the most balls in each part of a link that needs several clusters */
};

/* In metres; far more than rounding could take from a bound. */
static const double bound_slack = 1e-4;

bool has_many_balls(const collision_model *model) {
    return model->ball_count > MOST_UNROLLED_BALLS;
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
    for (const ball *b = balls; b < balls + count; b++)
        bound.radius = crocket_max(
            bound.radius, crocket_add(vec3_length(vec3_sub(b->center, bound.center)), b->radius));
    bound.radius = crocket_add(bound.radius, crocket_real(trace, bound_slack));
    return bound;
}

cluster *add_cluster(collision_model *model, int link, const ball *balls, int count,
                     int first_number) {
    cluster *added = &model->clusters[model->cluster_count++];
    *added = (cluster){.link = link,
                       .body = crocket_robot_link(crocket_trace_robot(model->trace), link)->body,
                       .first = model->ball_count,
                       .count = count,
                       .grip = NOT_HELD,
                       .bound = bound_of(model->trace, balls, count),
                       .may_touch = crocket_u32(model->trace, 0)};
    for (int i = 0; i < count; i++) {
        model->numbers[model->ball_count] = first_number + i;
        model->balls[model->ball_count++] = balls[i];
    }
    return added;
}

static double coordinate_of(const model_sphere *sphere, int axis) {
    double known = 0;
    crocket_is_known(sphere->center.at[axis], &known);
    return known;
}

static int longest_axis(const model_sphere *spheres, int count) {
    double spans[3];
    int longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (const model_sphere *s = spheres; s < spheres + count; s++) {
            low = fmin(low, coordinate_of(s, axis));
            high = fmax(high, coordinate_of(s, axis));
        }
        spans[axis] = high - low;
        longest = spans[axis] > spans[longest] ? axis : longest;
    }
    return longest;
}

static int along_axis(const void *first, const void *second, void *axis) {
    const model_sphere *a = first, *b = second;
    double apart = coordinate_of(a, *(int *)axis) - coordinate_of(b, *(int *)axis);
    return apart < 0 ? -1 : apart > 0 ? 1 : a->collider - b->collider;
}

/* Cuts the spheres of one link across their longest side, until they are in so many parts. */
static void add_in_parts(collision_model *model, model_sphere *spheres, int count, int parts) {
    if (parts > 1) {
        int axis = longest_axis(spheres, count), below = count * (parts / 2) / parts;
        qsort_r(spheres, (size_t)count, sizeof *spheres, along_axis, &axis);
        add_in_parts(model, spheres, below, parts / 2);
        add_in_parts(model, spheres + below, count - below, parts - parts / 2);
        return;
    }
    ball balls[MASK_BITS] = {0};
    for (int i = 0; i < count; i++)
        balls[i] = (ball){spheres[i].center, crocket_real(model->trace, spheres[i].radius)};
    const cluster *added = add_cluster(model, spheres->link, balls, count, 0);
    for (int i = 0; i < count; i++)
        model->numbers[added->first + i] = spheres[i].collider;
}

void add_own_spheres(collision_model *model, size_t spare) {
    crocket_trace *trace = model->trace;
    sphere_list spheres = sorted_by_body(trace, robot_spheres(trace));
    if (!spare || !crocket_trace_switch(trace, "skip-shapes"))
        require_spheres(trace, spheres);
    size_t room = (size_t)spheres.count + spare;
    model->balls = crocket_trace_allocate(trace, room, sizeof *model->balls);
    model->numbers = crocket_trace_allocate(trace, room, sizeof *model->numbers);
    model->clusters = crocket_trace_allocate(trace, room, sizeof *model->clusters);
    for (int first = 0, end = 0; first < spheres.count; first = end) {
        while (end < spheres.count && spheres.at[end].link == spheres.at[first].link)
            end++;
        int count = end - first;
        add_in_parts(model, spheres.at + first, count,
                     count <= MASK_BITS ? 1 : (count + SPLIT_CLUSTER - 1) / SPLIT_CLUSTER);
    }
    model->own_ball_count = model->ball_count;
}

/* Null if the two cannot be one. */
static const cluster *merged(const collision_model *model, const cluster *a, const cluster *b) {
    bool is_alike = a->body == b->body && a->grip == NOT_HELD && b->grip == NOT_HELD &&
                    crocket_is_zero(crocket_or(a->may_touch, b->may_touch));
    if (!is_alike || a->first + a->count != b->first || a->count + b->count > MASK_BITS)
        return NULL;
    cluster *both = crocket_trace_allocate(model->trace, 1, sizeof *both);
    *both = *a;
    both->count += b->count;
    both->bound = bound_of(model->trace, model->balls + both->first, both->count);
    return both;
}

cluster_list scene_clusters(const collision_model *model, bool merges) {
    cluster_list all = {
        crocket_trace_allocate(model->trace, (size_t)model->cluster_count, sizeof(cluster *)), 0};
    FOR_EACH_CLUSTER (c, model) {
        if (c->ignores_scene)
            continue;
        const cluster *both = merges && all.count ? merged(model, all.at[all.count - 1], c) : NULL;
        all.count += !both;
        all.at[all.count - 1] = both ? both : c;
    }
    return all;
}
