/* Scenes on the host, and their table. */
#include "frontend/model/scenes.h"

#include "frontend/model/urdf.h"
#include "ir/ops.h"

#include <math.h>
#include <string.h>

_Static_assert((int)SCENE_WIDTH == (int)CROCKET_SCENE_WIDTH, "the public width is the format's");

static void release_obstacles(void *context) {
    crocket_scenes *scenes = context;
    for (size_t i = 0; i < scenes->count; i++)
        arena_destroy(scenes->at[i].memory);
}

crocket_scenes *scenes_new(arena *memory, size_t count, const size_t *capacities, size_t capacity) {
    double rows = 1 + (double)count + (capacities ? 0 : (double)count * (double)capacity);
    for (size_t i = 0; capacities && i < count; i++)
        rows += (double)capacities[i];
    if (rows > CROCKET_MAX_SCENE_ROWS)
        raise_error(CROCKET_BAD_INPUT, "the scenes and their room pass the limit of 2^24 rows");
    crocket_scenes *scenes = NEW(memory, crocket_scenes, 1);
    *scenes = (crocket_scenes){memory, NEW(memory, obstacle_list, count), count, (size_t)rows};
    arena_defer(memory, release_obstacles, scenes);
    for (size_t i = 0; i < count; i++)
        scenes->at[i].capacity = capacities ? capacities[i] : capacity;
    return scenes;
}

static bool are_within(const double *values, int count, double least) {
    for (int i = 0; i < count; i++)
        if (!(values[i] >= least && values[i] <= URDF_MAX_MAGNITUDE))
            return false;
    return true;
}

const char *obstacle_problem(const crocket_obstacle *o) {
    if ((unsigned)o->geometry > CROCKET_PLANE || o->geometry == CROCKET_MESH)
        return "it is not a box, sphere, capsule, cylinder or plane";
    if (!are_within(o->position, 3, -URDF_MAX_MAGNITUDE) ||
        !are_within(o->quaternion, 4, -URDF_MAX_MAGNITUDE))
        return "its pose holds a number that is not finite, or is beyond 1e12";
    if (!are_within(&o->radius, 1, 0) || !are_within(o->half_extents, 3, 0))
        return "a size is not from 0 to 1e12";
    return o->groups >> CROCKET_OBSTACLE_GROUPS ? "its groups are not from 0 to 23" : NULL;
}

void scenes_set(crocket_scenes *scenes, size_t index, const crocket_obstacle *obstacles,
                size_t count) {
    if (index >= scenes->count)
        raise_error(CROCKET_BAD_USAGE, "there is no scene %zu among %zu", index, scenes->count);
    obstacle_list *own = &scenes->at[index];
    if (count > own->capacity)
        raise_error(CROCKET_BAD_USAGE, "scene %zu has room for %zu obstacles, not %zu", index,
                    own->capacity, count);
    for (size_t i = 0; i < count; i++)
        if (obstacle_problem(&obstacles[i]))
            raise_error(CROCKET_BAD_INPUT, "obstacle %zu: %s", i, obstacle_problem(&obstacles[i]));

    arena *scratch = arena_child(job_scratch()), **spare = arena_on_approval(scratch),
          *memory = *spare;
    crocket_obstacle *copies = arena_copy(memory, obstacles, count, sizeof *copies);
    for (size_t i = 0; i < count; i++)
        copies[i].name = copies[i].name ? arena_string(memory, copies[i].name) : NULL;
    *spare = own->memory;
    *own = (obstacle_list){memory, copies, count, own->capacity};
    arena_destroy(scratch);
}

/* The twin of Obstacle in scenes.cuh. */
static void encode(const crocket_obstacle *o, double *row) {
    double xyzw[4] = {o->quaternion[1], o->quaternion[2], o->quaternion[3], o->quaternion[0]};
    pose turn = normalize(xyzw, 4) ? pose_from_quaternion(xyzw) : identity_pose;
    memcpy(row + OBSTACLE_POSITION, o->position, sizeof o->position);
    for (int i = 0; i < 9; i++)
        row[OBSTACLE_ROTATION + i] = turn.rotation[i % 3][i / 3];
    const double *half = o->half_extents, r = o->radius;
    const double shapes[][5] = {
        [CROCKET_SPHERE] = {0, 0, 0, r, KIND_BOX},
        [CROCKET_BOX] = {half[0], half[1], half[2], 0, KIND_BOX},
        [CROCKET_CAPSULE] = {0, 0, half[2], r, KIND_BOX},
        [CROCKET_CYLINDER] = {r, r, half[2], 0, KIND_CYLINDER},
        [CROCKET_PLANE] = {INFINITY, INFINITY, 0, 0, KIND_PLANE},
    };
    memcpy(row + OBSTACLE_HALF_EXTENTS, shapes[o->geometry], sizeof *shapes);
    row[OBSTACLE_GROUPS] = o->groups;
}

static void write_row(void *table, crocket_type type, size_t index, const double *row) {
    for (size_t i = 0; i < SCENE_WIDTH; i++)
        ir_cell_store(table, index * SCENE_WIDTH + i, type, ir_cell_from_double(row[i], type));
}

crocket_status crocket_scenes_write(const crocket_scenes *scenes, crocket_type precision,
                                    void *table) {
    job work;
    if (setjmp(*job_begin_without_scratch(&work)))
        return job_fail();
    require_argument(scenes, "scenes");
    require_argument(table, "table");
    precision = chosen_precision(precision);
    write_row(table, precision, 0,
              (double[SCENE_WIDTH]){
                  [HEAD_FORMAT] = SCENE_FORMAT, [HEAD_SCENE_COUNT] = (double)scenes->count});
    for (size_t s = 0, next = 1 + scenes->count; s < scenes->count; s++) {
        const obstacle_list *own = &scenes->at[s];
        write_row(table, precision, 1 + s,
                  (double[SCENE_WIDTH]){[SCENE_FIRST_ROW] = (double)next,
                                        [SCENE_OBSTACLE_COUNT] = (double)own->count,
                                        [SCENE_CAPACITY] = (double)own->capacity});
        for (size_t i = 0; i < own->capacity; i++) {
            double row[SCENE_WIDTH] = {0};
            if (i < own->count)
                encode(&own->obstacles[i], row);
            write_row(table, precision, next++, row);
        }
    }
    return job_finish();
}

crocket_status crocket_scenes_create(size_t scene_count, size_t capacity, crocket_scenes **scenes) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(scenes, "scenes");
    *scenes = NULL;
    *scenes = scenes_new(job_result_arena(), scene_count, NULL, capacity);
    return job_finish();
}

crocket_status crocket_scenes_set(crocket_scenes *scenes, size_t scene,
                                  const crocket_obstacle *obstacles, size_t count) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(scenes, "scenes");
    if (count)
        require_argument(obstacles, "obstacles");
    scenes_set(scenes, scene, obstacles, count);
    return job_finish();
}

void crocket_scenes_destroy(crocket_scenes *scenes) {
    if (scenes)
        arena_destroy(scenes->memory);
}

size_t crocket_scenes_count(const crocket_scenes *scenes) {
    return scenes->count;
}

const crocket_obstacle *crocket_scenes_obstacle(const crocket_scenes *scenes, size_t scene,
                                                size_t index) {
    return scene < scenes->count && index < scenes->at[scene].count
               ? &scenes->at[scene].obstacles[index]
               : NULL;
}

uint32_t crocket_scenes_rows(const crocket_scenes *scenes) {
    return (uint32_t)scenes->rows;
}
