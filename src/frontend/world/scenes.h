/* What a crocket_scenes holds, and the keys that its file's reader and writer share. */
#pragma once

#include "frontend/world/scenes_room.h"

enum { NOTE_COUNT = CROCKET_NOTE_USER + 1 };

typedef struct {
    crocket_scene_span span;
    crocket_obstacle *obstacles; /* these, and all their text, are from malloc */
    const char **users;          /* by obstacle; null while none has one */
    const char *notes[NOTE_COUNT];
} obstacle_list;

struct crocket_scenes {
    arena *memory;
    obstacle_list *at;
    size_t count;
    asset_room room; /* which ends where the table does */
    const char *notes[NOTE_COUNT];
    VECTOR(const char *) warnings;
};

/* These raise. `capacities` is by scene, or null for `capacity` each. */
crocket_scenes *scenes_new(arena *memory, size_t count, const size_t *capacities, size_t capacity);
void scenes_set(crocket_scenes *scenes, size_t index, const crocket_obstacle *obstacles,
                size_t count);
void scenes_set_note(crocket_scenes *scenes, size_t scene, size_t index, crocket_note note,
                     const char *value);

/* Why it is no obstacle, or null. This does not look at its asset. */
const char *obstacle_problem(const crocket_obstacle *obstacle);

/* ---- scenes_read.c: the words of the file ---- */

extern const char *const note_keys[NOTE_COUNT];
extern const char *const obstacle_types[CROCKET_GRID + 1]; /* "" for a geometry that is no type */

/* False for a stream, such as a pipe or standard input, beside which no files lie. */
bool has_folder(const char *path);

typedef struct {
    const char *key;
    unsigned geometries; /* the set of those that have it */
    size_t offset;       /* in crocket_obstacle */
    int count;           /* of numbers */
    bool is_optional;    /* and then zeros if it is absent */
} obstacle_field;

enum { OBSTACLE_FIELD_COUNT = 5 };
extern const obstacle_field obstacle_fields[OBSTACLE_FIELD_COUNT];

static inline const double *field_values(const crocket_obstacle *o, const obstacle_field *field) {
    return (const double *)((const char *)o + field->offset);
}

static inline bool is_field_zero(const crocket_obstacle *o, const obstacle_field *field) {
    for (int i = 0; i < field->count; i++)
        if (field_values(o, field)[i] != 0)
            return false;
    return true;
}
