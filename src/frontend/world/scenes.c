/* Scenes on the host: their obstacles and notes. Both are replaced again and again, and so are not
 * in the arena. */
#include "frontend/world/scenes.h"

#include "frontend/model/geometry.h"
#include "util/encoding.h"
#include "util/json.h"

#include <stdlib.h>
#include <string.h>

static void free_text(const char *chars) {
    free((char *)chars);
}

static void release_obstacles(crocket_obstacle *obstacles, const char **users, size_t count) {
    for (size_t i = 0; i < count; i++) {
        free_text(obstacles[i].name);
        free_text(users ? users[i] : NULL);
    }
    free(obstacles);
    free(users);
}

static void release_notes(const char **notes) {
    for (int note = 0; note < NOTE_COUNT; note++)
        free_text(notes[note]);
}

static void release_scenes(void *context) {
    crocket_scenes *scenes = context;
    for (obstacle_list *own = scenes->at; own < scenes->at + scenes->count; own++) {
        release_obstacles(own->obstacles, own->users, own->span.count);
        release_notes(own->notes);
    }
    release_notes(scenes->notes);
    room_release(&scenes->room);
}

crocket_scenes *scenes_new(arena *memory, size_t count, const size_t *capacities, size_t capacity) {
    double rows = 1 + (double)count + (capacities ? 0 : (double)count * (double)capacity);
    for (size_t i = 0; capacities && i < count; i++)
        rows += (double)capacities[i];
    if (rows > CROCKET_MAX_SCENE_ROWS)
        raise_error(CROCKET_BAD_INPUT, "the scenes and their room pass the limit of 2^24 rows");
    crocket_scenes *scenes = NEW(memory, crocket_scenes, 1);
    *scenes = (crocket_scenes){memory, NEW(memory, obstacle_list, count), count,
                               .room = {memory, (size_t)rows, .end_row = (size_t)rows}};
    arena_defer(memory, release_scenes, scenes);
    for (size_t i = 0, row = 1 + count; i < count; row += scenes->at[i++].span.capacity)
        scenes->at[i].span = (crocket_scene_span){row, 0, capacities ? capacities[i] : capacity};
    return scenes;
}

/* ---- Obstacles ---- */

static bool are_within(const double *values, int count, double least) {
    for (int i = 0; i < count; i++)
        if (!(values[i] >= least && values[i] <= MODEL_MAX_MAGNITUDE))
            return false;
    return true;
}

const char *obstacle_problem(const crocket_obstacle *o) {
    if ((unsigned)o->geometry > CROCKET_GRID || o->geometry == CROCKET_UNREADABLE)
        return "it is not a box, sphere, capsule, cylinder, plane, mesh, cloud or grid";
    if (!are_within(o->position, 3, -MODEL_MAX_MAGNITUDE) ||
        !are_within(o->quaternion, 4, -MODEL_MAX_MAGNITUDE))
        return "its pose holds a number that is not finite, or is beyond 1e12";
    if (!are_within(&o->radius, 1, 0) ||
        !(has_asset(o->geometry) || are_within(o->half_extents, 3, 0)))
        return "a size is not from 0 to 1e12";
    return o->groups >> CROCKET_OBSTACLE_GROUPS ? "its groups are not from 0 to 23" : NULL;
}

static const char *asset_problem(const crocket_obstacle *o) {
    if (!has_asset(o->geometry))
        return NULL;
    if (!o->asset)
        return "it has no asset";
    if (o->asset->info.geometry != o->geometry)
        return "its geometry is not that of its asset";
    return o->geometry != CROCKET_POINTS && o->radius != 0 ? "a mesh or a grid has no radius"
                                                           : NULL;
}

static obstacle_list *existing_scene(const crocket_scenes *scenes, size_t index) {
    if (index >= scenes->count)
        raise_error(CROCKET_BAD_USAGE, "there is no scene %zu among %zu", index, scenes->count);
    return &scenes->at[index];
}

static void *allocated(void *memory) {
    if (!memory)
        raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
    return memory;
}

/* With their names. Null if memory runs out. */
static crocket_obstacle *copy_obstacles(const crocket_obstacle *obstacles, size_t count) {
    crocket_obstacle *copies = malloc(count * sizeof *copies);
    for (size_t i = 0; copies && i < count; i++) {
        copies[i] = obstacles[i];
        if (obstacles[i].name && !(copies[i].name = strdup(obstacles[i].name))) {
            release_obstacles(copies, NULL, i);
            return NULL;
        }
    }
    return copies;
}

void scenes_set(crocket_scenes *scenes, size_t index, const crocket_obstacle *obstacles,
                size_t count) {
    obstacle_list *own = existing_scene(scenes, index);
    if (count > own->span.capacity)
        raise_error(CROCKET_BAD_USAGE, "scene %zu has room for %zu obstacles, not %zu", index,
                    own->span.capacity, count);
    for (size_t i = 0; i < count; i++) {
        const char *problem = obstacle_problem(&obstacles[i]);
        if (problem || (problem = asset_problem(&obstacles[i])))
            raise_error(CROCKET_BAD_INPUT, "obstacle %zu: %s", i, problem);
    }

    room_change change = room_plan(&scenes->room, (obstacle_range){own->obstacles, own->span.count},
                                   (obstacle_range){obstacles, count});
    crocket_obstacle *copies = count ? allocated(copy_obstacles(obstacles, count)) : NULL;
    room_commit(&scenes->room, &change);
    release_obstacles(own->obstacles, own->users, own->span.count);
    own->obstacles = copies;
    own->users = NULL;
    own->span.count = count;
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

crocket_status crocket_scenes_create_unequal(size_t scene_count, const size_t *capacities,
                                             crocket_scenes **scenes) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(scenes, "scenes");
    *scenes = NULL;
    if (scene_count)
        require_argument(capacities, "capacities");
    *scenes = scenes_new(job_result_arena(), scene_count, capacities, 0);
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
    return scene < scenes->count && index < scenes->at[scene].span.count
               ? &scenes->at[scene].obstacles[index]
               : NULL;
}

const char *crocket_scenes_warning(const crocket_scenes *scenes, size_t index) {
    return index < scenes->warnings.count ? scenes->warnings.at[index] : NULL;
}

/* ---- Notes ---- */

/* Null if there is no such note, or no room for it yet. */
static const char **note_place(crocket_scenes *scenes, size_t scene, size_t index,
                               crocket_note note) {
    if ((unsigned)note >= NOTE_COUNT)
        return NULL;
    if (scene >= scenes->count)
        return scene == CROCKET_WHOLE && index == CROCKET_WHOLE ? &scenes->notes[note] : NULL;
    obstacle_list *own = &scenes->at[scene];
    if (index >= own->span.count)
        return index == CROCKET_WHOLE ? &own->notes[note] : NULL;
    if (note == CROCKET_NOTE_NAME)
        return &own->obstacles[index].name;
    return own->users ? &own->users[index] : NULL;
}

const char *crocket_scenes_note(const crocket_scenes *scenes, size_t scene, size_t index,
                                crocket_note note) {
    const char **place = note_place((crocket_scenes *)scenes, scene, index, note);
    return place ? *place : NULL;
}

void scenes_set_note(crocket_scenes *scenes, size_t scene, size_t index, crocket_note note,
                     const char *value) {
    if (note == CROCKET_NOTE_USER && crocket_scenes_obstacle(scenes, scene, index)) {
        obstacle_list *own = &scenes->at[scene];
        if (!own->users)
            own->users = allocated(calloc(own->span.count, sizeof *own->users));
    }
    const char **place = note_place(scenes, scene, index, note);
    if (!place)
        raise_error(CROCKET_BAD_USAGE, "there is no such scene, obstacle or kind of note");
    const char *copy = value ? allocated(strdup(value)) : NULL;
    free_text(*place);
    *place = copy;
}

crocket_status crocket_scenes_set_note(crocket_scenes *scenes, size_t scene, size_t index,
                                       crocket_note note, const char *value) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(scenes, "scenes");
    text chars = {0};
    if (value && note == CROCKET_NOTE_USER) {
        chars = decode_to_utf8(work.scratch, value, strlen(value), NULL, "user");
        parse_json(work.scratch, chars, "user");
    }
    scenes_set_note(scenes, scene, index, note, chars.chars ? chars.chars : value);
    return job_finish();
}
