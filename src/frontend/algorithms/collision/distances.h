/* The parts of collision_distance. */
#pragma once

#include "frontend/algorithms/collision/collision.h"

#include <math.h>

/* `first` is a ball. `second` is another, or an obstacle. Both are NO_INDEX if there is no pair. */
typedef struct {
    crocket_scalar distance, first, second;
} nearest_pair;

/* In the world: a force along `normal` through `point` pushes the first straight off the second. */
typedef struct {
    nearest_pair pair;
    crocket_vec3 point, normal;
} contact_point;

static inline nearest_pair no_pair(crocket_trace *trace) {
    return (nearest_pair){crocket_real(trace, INFINITY), crocket_u32(trace, NO_INDEX),
                          crocket_u32(trace, NO_INDEX)};
}

/* Replaces a record that starts with a distance, if the other's is less. */
static inline void keep_nearer(crocket_array best, crocket_array other) {
    replace_if(crocket_less(other.at[0], best.at[0]), best, other);
}

/* Each search only chooses a pair, whose distance is then taken again. So a derivative need not go
 * back through its loops. `poses` is by body, from -1. */

/* ---- collision_distance.c ---- */

contact_point nearest_in_self(const collision_model *model, const crocket_transform *poses);

/* The number by which users know a ball. NO_INDEX stays as it is. */
crocket_scalar number_of_ball(const collision_model *model, crocket_scalar index);
void output_pair(crocket_trace *trace, const char *name, crocket_scalar first,
                 crocket_scalar second);

/* ---- sphere_distance.c ---- */

contact_point spheres_to_scene(const collision_model *model, const crocket_transform *poses);
contact_point spheres_to_spheres(const collision_model *model, const crocket_transform *poses);

/* Of the pairs of one held shape. */
contact_point spheres_to_shape(const collision_model *model, const crocket_transform *poses,
                               const cluster *held);

/* ---- asset_distance.c ---- */

contact_point spheres_to_assets(const collision_model *model, const crocket_transform *poses);

/* ---- shape_distance.c ---- */

contact_point shape_to_scene(const collision_model *model, const crocket_transform *poses,
                             const cluster *held);
contact_point shape_to_shape(const collision_model *model, const crocket_transform *poses,
                             const cluster *held, const cluster *other);
