/* The obstacles of the collision algorithms; docs/scenes.md explains them. */
#ifndef CROCKET_SCENES_H
#define CROCKET_SCENES_H

#include "kernel.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum {
    CROCKET_SCENE_WIDTH = 20, /* reals in a row of the table */
    CROCKET_MAX_SCENE_ROWS = 1 << 24,
    CROCKET_OBSTACLE_GROUPS = 24,
};

typedef struct crocket_obstacle {
    crocket_geometry geometry; /* a sphere, box, capsule, cylinder or plane */
    uint32_t groups;           /* a set, for the input `may_touch` */
    double position[3];
    double quaternion[4]; /* w x y z, of any length; zero is no rotation */
    double radius;
    double half_extents[3]; /* as in crocket_collider_info */
    const char *name;       /* or null */
} crocket_obstacle;

/* Unlike other handles, it must not be read by one thread while another sets it. */
typedef struct crocket_scenes crocket_scenes;

/* Each scene has room for `capacity` obstacles, or for those that the JSON gives it if they are
 * more. The caller destroys the scenes. */
crocket_status crocket_scenes_create(size_t scene_count, size_t capacity, crocket_scenes **scenes);
crocket_status crocket_scenes_load(const char *path, size_t capacity, crocket_scenes **scenes);
crocket_status crocket_scenes_parse(const char *json, size_t length, size_t capacity,
                                    crocket_scenes **scenes);
void crocket_scenes_destroy(crocket_scenes *scenes);

/* Empty scenes of unequal room: scene s has it for capacities[s] obstacles. */
crocket_status crocket_scenes_create_unequal(size_t scene_count, const size_t *capacities,
                                             crocket_scenes **scenes);

/* Writes JSON that crocket_scenes_load reads as the same obstacles and notes. The file is replaced
 * atomically. It does not hold the capacities. */
crocket_status crocket_scenes_save(const crocket_scenes *scenes, const char *path);

/* Replaces a scene's obstacles, and so drops their notes. On failure it changes nothing. */
crocket_status crocket_scenes_set(crocket_scenes *scenes, size_t scene,
                                  const crocket_obstacle *obstacles, size_t count);

size_t crocket_scenes_count(const crocket_scenes *scenes);

/* Null past the end. It lasts until that scene is set. */
const crocket_obstacle *crocket_scenes_obstacle(const crocket_scenes *scenes, size_t scene,
                                                size_t index);

/* In place of an obstacle's index, its whole scene; in place of both indices, the whole file. */
#define CROCKET_WHOLE SIZE_MAX

/* What a file says of an obstacle, a scene or itself that no algorithm reads. */
typedef enum crocket_note {
    CROCKET_NOTE_NAME, /* the key "name": any text */
    CROCKET_NOTE_USER, /* the key "user": the JSON text of its value, as it was written */
} crocket_note;

/* That of obstacle `index` in `scene`, or null. It lasts until that scene or note is set. */
const char *crocket_scenes_note(const crocket_scenes *scenes, size_t scene, size_t index,
                                crocket_note note);

/* Copies `value`. Null removes the note. */
crocket_status crocket_scenes_set_note(crocket_scenes *scenes, size_t scene, size_t index,
                                       crocket_note note, const char *value);

/* The table for the port `scenes`, in host memory. Its number of rows never changes. */
uint32_t crocket_scenes_rows(const crocket_scenes *scenes);
crocket_status crocket_scenes_write(const crocket_scenes *scenes, crocket_type precision,
                                    void *table);

/* A scene's part of the table is row 1 + scene, and these rows. */
typedef struct crocket_scene_span {
    size_t first_row;
    size_t count, capacity; /* of its obstacles, which have a row each */
} crocket_scene_span;

/* Null past the end. */
const crocket_scene_span *crocket_scenes_span(const crocket_scenes *scenes, size_t scene);

/* Writes `row_count` rows of the table, from `first_row` on, to the start of `rows`. A copy of a
 * large table so needs only what crocket_scenes_set has changed. */
crocket_status crocket_scenes_write_rows(const crocket_scenes *scenes, crocket_type precision,
                                         size_t first_row, size_t row_count, void *rows);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
