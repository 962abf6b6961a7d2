/* The balls, capsules and boxes that hold shapes. */
#include "frontend/algorithms/simulation/pairs.h"

#include <math.h>
#include <string.h>

/* A bound grows by this part of the shape's size, and by this many metres. That covers rounding,
 * and the error of capsules_meet for cores that are almost parallel. */
static const double RELATIVE_SLACK = 4e-3, SLACK = 1e-5;

flat_pose flattened(pose x) {
    x = pose_snapped(x);
    flat_pose flat;
    memcpy(flat.translation, x.translation, sizeof flat.translation);
    for (int i = 0; i < 9; i++)
        flat.columns[i / 3][i % 3] = x.rotation[i % 3][i / 3];
    return flat;
}

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The middle of the box that holds the balls, and whose axes are the pose's. */
static void middle_of(const ball_bound *balls, int count, const flat_pose *axes, double middle[3],
                      double half[3]) {
    middle[0] = middle[1] = middle[2] = 0;
    for (int i = 0; i < 3; i++) {
        double low = INFINITY, high = -INFINITY;
        for (int b = 0; b < count; b++) {
            double x = dot(axes->columns[i], balls[b].center);
            low = fmin(low, x - balls[b].radius), high = fmax(high, x + balls[b].radius);
        }
        half[i] = (high - low) / 2;
        for (int k = 0; k < 3; k++)
            middle[k] += (low + high) / 2 * axes->columns[i][k];
    }
}

/* How far a point lies from the capsule's centre, along its axis and across it. */
static void locate(const capsule_bound *c, const double point[3], double *along, double *across) {
    double apart[3];
    for (int i = 0; i < 3; i++)
        apart[i] = point[i] - c->center[i];
    *along = dot(c->axis, apart);
    for (int i = 0; i < 3; i++)
        apart[i] -= *along * c->axis[i];
    *across = sqrt(dot(apart, apart));
}

/* As thin as its centre allows, and then as short. */
capsule_bound capsule_about(const ball_bound *balls, int count, const double axis[3]) {
    capsule_bound c = {.axis = {axis[0], axis[1], axis[2]}};
    flat_pose axes = flattened(pose_with_z_along(axis));
    double half[3], along, across;
    middle_of(balls, count, &axes, c.center, half);
    for (int b = 0; b < count; b++) {
        locate(&c, balls[b].center, &along, &across);
        c.radius = fmax(c.radius, across + balls[b].radius);
    }
    for (int b = 0; b < count; b++) {
        locate(&c, balls[b].center, &along, &across);
        double cap = sqrt(fmax(pow(c.radius - balls[b].radius, 2) - across * across, 0));
        c.half_length = fmax(c.half_length, fabs(along) - cap);
    }
    c.radius += RELATIVE_SLACK * c.half_length;
    return c;
}

ball_bound ball_about(const ball_bound *balls, int count) {
    ball_bound whole = {0};
    flat_pose axes = flattened(identity_pose);
    double half[3];
    middle_of(balls, count, &axes, whole.center, half);
    for (int b = 0; b < count; b++) {
        double apart[3];
        for (int i = 0; i < 3; i++)
            apart[i] = balls[b].center[i] - whole.center[i];
        whole.radius = fmax(whole.radius, sqrt(dot(apart, apart)) + balls[b].radius);
    }
    return whole;
}

/* ---- A geom ---- */

/* In the geom's own frame. The capsule has the same centre, and lies along one of the axes. */
typedef struct {
    double center[3], half[3];
    int axis;
    double half_length, radius;
} local_bounds;

static int longest(const double half[3]) {
    int axis = half[1] > half[0];
    return half[2] > half[axis] ? 2 : axis;
}

static local_bounds bounds_of_box(const double half[3]) {
    int axis = longest(half);
    return (local_bounds){.half = {half[0], half[1], half[2]},
                          axis,
                          half[axis],
                          hypot(half[(axis + 1) % 3], half[(axis + 2) % 3])};
}

static local_bounds bounds_of_mesh(crocket_trace *trace, const mechanism_mesh *mesh) {
    ball_bound *points = TRACE_NEW(trace, ball_bound, mesh->vertex_count);
    for (int v = 0; v < mesh->vertex_count; v++)
        memcpy(points[v].center, mesh->vertices[v], sizeof points[v].center);
    local_bounds b;
    flat_pose axes = flattened(identity_pose);
    middle_of(points, mesh->vertex_count, &axes, b.center, b.half);
    b.axis = longest(b.half);
    capsule_bound c = capsule_about(points, mesh->vertex_count, axes.columns[b.axis]);
    b.half_length = c.half_length, b.radius = c.radius;
    return b;
}

/* A ground's box reaches up to its highest point. */
static local_bounds bounds_of_geom(const simulator *sim, const mechanism_geom *geom) {
    const mechanism *model = sim->model;
    double r = geom->size[0], h = geom->size[1];
    local_bounds b = bounds_of_box(geom->size);
    switch (geom->kind) {
    case SHAPE_PLANE: return (local_bounds){0};
    case SHAPE_HEIGHT_FIELD: return bounds_of_box(model->height_fields.at[geom->asset].size);
    case SHAPE_SPHERE: return (local_bounds){.half = {r, r, r}, 2, 0, r};
    case SHAPE_CAPSULE: return (local_bounds){.half = {r, r, h + r}, 2, h, r};
    case SHAPE_CYLINDER: return (local_bounds){.half = {r, r, h}, 2, h, r};
    case SHAPE_ELLIPSOID:
        b.radius = fmax(b.half[(b.axis + 1) % 3], b.half[(b.axis + 2) % 3]);
        b.half_length -= b.radius;
        return b;
    case SHAPE_MESH: return bounds_of_mesh(sim->trace, &model->meshes.at[geom->asset]);
    default: return b;
    }
}

static void bound_shape(const simulator *sim, collision_shape *shape) {
    local_bounds b = bounds_of_geom(sim, shape->geom);
    pose offset = identity_pose;
    memcpy(offset.translation, b.center, sizeof b.center);
    double slack =
        shape->share + SLACK + (is_ground(shape) ? 0 : RELATIVE_SLACK * (b.half_length + b.radius));
    shape->box.pose = flattened(pose_mul(shape->placement, offset));
    shape->capsule = (capsule_bound){.half_length = b.half_length, .radius = b.radius + slack};
    for (int i = 0; i < 3; i++) {
        shape->box.half[i] = b.half[i] + slack;
        shape->capsule.center[i] = shape->box.pose.translation[i];
        shape->capsule.axis[i] = b.half_length > 0 ? shape->box.pose.columns[b.axis][i] : 0;
    }
}

/* An obstacle has no bounds of its own, so the other shape takes all of the margin. */
void bound_shapes(const simulator *sim, collision_plan *plan) {
    for (int p = 0; p < plan->listed.count; p++) {
        const shape_pairing *pair = &plan->listed.at[p];
        collision_shape *a = &plan->shapes[pair->shapes[0]], *b = &plan->shapes[pair->shapes[1]];
        double share = reach_of(pair) / (a->is_obstacle || b->is_obstacle ? 1 : 2);
        a->share = fmax(a->share, share);
        b->share = fmax(b->share, share);
    }
    for (int i = 0; i < 2 * plan->listed.count; i++) {
        collision_shape *shape = &plan->shapes[plan->listed.at[i / 2].shapes[i % 2]];
        if (!shape->is_obstacle && shape->capsule.radius == 0)
            bound_shape(sim, shape);
    }
}
