/* A box and a capsule that hold each shape. */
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

/* The thinnest capsule along the box's longest axis, made as short as the vertices allow. */
static local_bounds bounds_of_mesh(const mechanism_mesh *mesh) {
    local_bounds b = {0};
    for (int i = 0; i < 3 && mesh->vertex_count; i++) {
        double low = INFINITY, high = -INFINITY;
        for (int v = 0; v < mesh->vertex_count; v++)
            low = fmin(low, mesh->vertices[v][i]), high = fmax(high, mesh->vertices[v][i]);
        b.center[i] = (low + high) / 2, b.half[i] = (high - low) / 2;
    }
    b.axis = longest(b.half);
    int j = (b.axis + 1) % 3, k = (b.axis + 2) % 3;
    for (int pass = 0; pass < 2; pass++)
        for (int v = 0; v < mesh->vertex_count; v++) {
            const double *at = mesh->vertices[v];
            double across = hypot(at[j] - b.center[j], at[k] - b.center[k]);
            b.radius = fmax(b.radius, across);
            double cap = sqrt(b.radius * b.radius - across * across);
            if (pass)
                b.half_length = fmax(b.half_length, fabs(at[b.axis] - b.center[b.axis]) - cap);
        }
    return b;
}

/* A ground's box reaches up to its highest point. */
static local_bounds bounds_of_geom(const mechanism *model, const mechanism_geom *geom) {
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
    case SHAPE_MESH: return bounds_of_mesh(&model->meshes.at[geom->asset]);
    default: return b;
    }
}

static void bound_shape(const mechanism *model, collision_shape *shape) {
    local_bounds b = bounds_of_geom(model, shape->geom);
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
void bound_shapes(const mechanism *model, collision_plan *plan) {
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
            bound_shape(model, shape);
    }
}
