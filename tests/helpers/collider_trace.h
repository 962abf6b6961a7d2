/* A trace of the convex colliders alone. */
#pragma once

#include <crocket/trace.h>

/* The kinds that the two shapes may have, as sets of bits. A `radius` other than 0 is the second
 * shape's; it and the first shape's asset, `field`, are then constants, and there is no margin. */
typedef struct {
    unsigned firsts, seconds;
    double radius;
    unsigned field;
} collider_choice;

enum { TEST_TOUCHES = 4 };

/* What the tests need of mechanism.h, whose names clash with those that helpers.h brings. */
typedef enum {
    GEOM_PLANE,
    GEOM_HEIGHT_FIELD,
    GEOM_SPHERE,
    GEOM_CAPSULE,
    GEOM_ELLIPSOID,
    GEOM_CYLINDER,
    GEOM_BOX,
    GEOM_MESH,
    GEOM_KINDS
} geom_kind;

typedef struct {
    int rows, columns;
    const double *size, *heights;
} test_field;

typedef struct {
    int vertex_count;
    const double (*vertices)[3];
} test_mesh;

test_field field_in(const crocket_robot *robot, int field);
test_mesh mesh_in(const crocket_robot *robot, int mesh);

bool has_collider(int first, int second);

/* From `pair` to `touches`, with one copy of each collider. The context is a collider_choice. */
crocket_trace_function trace_colliders;
