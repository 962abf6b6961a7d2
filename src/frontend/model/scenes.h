#pragma once

#include "frontend/model/scene_format.h"
#include "util/error.h"

typedef struct {
    arena *memory; /* of the obstacles, or null */
    crocket_obstacle *obstacles;
    size_t count, capacity;
} obstacle_list;

struct crocket_scenes {
    arena *memory;
    obstacle_list *at;
    size_t count, rows;
};

/* These raise. `capacities` is by scene, or null for `capacity` each. */
crocket_scenes *scenes_new(arena *memory, size_t count, const size_t *capacities, size_t capacity);
void scenes_set(crocket_scenes *scenes, size_t index, const crocket_obstacle *obstacles,
                size_t count);

/* Why it is no obstacle, or null. */
const char *obstacle_problem(const crocket_obstacle *obstacle);
