/* The convex colliders on shapes that are inputs, and those shapes in plain geometry. */
#pragma once

#include "frontend/model/mesh/point.h"
#include "helpers/collider_trace.h"
#include "helpers/helpers.h"

typedef struct {
    point position, axes[3], size;
    double kind, asset;
} test_shape;

typedef struct {
    test_shape shapes[2];
    double margin;
} test_pair;

typedef struct {
    double distance;
    point at, normal, tangent;
} test_touch;

enum { ALL_KINDS = (1 << GEOM_KINDS) - 1 };
enum { RAMP, HILLS, CRAGS, FIELD_COUNT };

/* With some meshes, and those three height fields. */
const crocket_robot *shape_robot(void);

const crocket_kernel *collider_kernel(collider_choice choice, const char *settings);
problems pair_problems(const crocket_kernel *kernel, const test_pair *pairs, size_t count);

/* Its orientation is by `turn`: any, along the axes, nearly so, or one of those turned about z. */
test_shape random_shape(geom_kind kind, unsigned turn, uint64_t *seed);
point random_unit(uint64_t *seed);

/* Of a convex shape. */
point farthest_point(const test_shape *shape, point direction);

/* Every collider, on overlapping shapes. */
void add_collider_trial(trial_list *trials, const char *variant, crocket_type precision);
