/* The obstacles of the collision algorithms; docs/scenes.md explains them. */
#ifndef CROCKET_SCENES_H
#define CROCKET_SCENES_H

#include "assets.h"
#include "kernel.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The sizes of a table of scenes. */
enum {
    CROCKET_SCENE_WIDTH = 20, /* reals in a row of the table */
    /* 1, one for each scene and each place for an obstacle, and the room for assets */
    CROCKET_MAX_SCENE_ROWS = 1 << 24,
    CROCKET_OBSTACLE_GROUPS = 24, /* the groups are numbered from 0 to 23 */
};

/* One shape in the world, in metres. A plane is solid below its own z = 0. */
typedef struct crocket_obstacle {
    crocket_geometry geometry; /* any but CROCKET_UNREADABLE */
    uint32_t groups;           /* bit g is set if it is in group g; for the input `may_touch` */
    double position[3];        /* of its centre, or of its asset's origin */
    double quaternion[4];      /* w x y z, of any length; zero is no rotation */
    double radius;             /* of a sphere, capsule or cylinder, or of each point of a cloud */
    __extension__ union {
        double half_extents[3]; /* as in crocket_collider_info */
        /* Of a mesh, a cloud or a grid. `geometry` must be the asset's own. */
        const crocket_asset *asset;
    };
    const char *name; /* or null */
} crocket_obstacle;

/* A list of scenes, each with a fixed capacity for obstacles. Unlike other handles, it must not be
 * read by one thread while another changes it. */
typedef struct crocket_scenes crocket_scenes;

/* Makes `scene_count` empty scenes, each with room for `capacity` obstacles. Sets `*scenes` to a
 * handle that the caller destroys, or to null on failure. */
crocket_status crocket_scenes_create(size_t scene_count, size_t capacity, crocket_scenes **scenes);

/* As crocket_scenes_create, but scene s has room for capacities[s] obstacles. `capacities` has
 * `scene_count` entries. */
crocket_status crocket_scenes_create_unequal(size_t scene_count, const size_t *capacities,
                                             crocket_scenes **scenes);

/* Reads the JSON file at `path`, where "-" is standard input. Each scene has room for `capacity`
 * obstacles, or for its own if they are more. The files of meshes and clouds are relative to that
 * file's folder. Sets `*scenes` as crocket_scenes_create does. */
crocket_status crocket_scenes_load(const char *path, size_t capacity, crocket_scenes **scenes);

/* As crocket_scenes_load. While it prepares meshes and clouds, it calls `is_interrupted` with
 * `context` some 20 times a second, and fails with CROCKET_INTERRUPTED if that returns true. */
crocket_status crocket_scenes_load_interruptibly(const char *path, size_t capacity,
                                                 bool (*is_interrupted)(void *context),
                                                 void *context, crocket_scenes **scenes);

/* As crocket_scenes_load, from the `length` bytes at `json`. They need no terminating zero. The
 * files that they name are relative to the current folder. */
crocket_status crocket_scenes_parse(const char *json, size_t length, size_t capacity,
                                    crocket_scenes **scenes);

/* Warning number `index` about the meshes and clouds that were read, or null past the last. It
 * lasts as long as the scenes. */
const char *crocket_scenes_warning(const crocket_scenes *scenes, size_t index);

/* Releases `scenes`, which may be null. */
void crocket_scenes_destroy(crocket_scenes *scenes);

/* Writes JSON to `path` that crocket_scenes_load reads as the same obstacles and notes. The file is
 * replaced atomically. It does not hold the capacities, the spare rows or what cameras saw. A large
 * asset that was made in memory is written to a file of its own, beside it. */
crocket_status crocket_scenes_save(const crocket_scenes *scenes, const char *path);

/* Replaces the obstacles of the scene numbered `scene` with a copy of the `count` at `obstacles`.
 * `count` may not pass the scene's capacity. The old obstacles' notes are dropped. The scenes
 * retain each asset, and give it rows in the table if it has none. On failure nothing changes. */
crocket_status crocket_scenes_set(crocket_scenes *scenes, size_t scene,
                                  const crocket_obstacle *obstacles, size_t count);

/* The number of scenes. They are numbered from 0. */
size_t crocket_scenes_count(const crocket_scenes *scenes);

/* Obstacle `index` of the scene numbered `scene`, or null if either is past the end. It lasts until
 * that scene is set. */
const crocket_obstacle *crocket_scenes_obstacle(const crocket_scenes *scenes, size_t scene,
                                                size_t index);

/* In place of an obstacle's index, its whole scene; in place of both indices, the whole file. */
#define CROCKET_WHOLE SIZE_MAX

/* What a file says of an obstacle, a scene or itself that no algorithm reads. */
typedef enum crocket_note {
    CROCKET_NOTE_NAME, /* the key "name": any text */
    CROCKET_NOTE_USER, /* the key "user": the JSON text of its value, as it was written */
} crocket_note;

/* The `note` of obstacle `index` in the scene numbered `scene`, or null if it has none. Both may be
 * CROCKET_WHOLE. The text lasts until that scene or that note is set. */
const char *crocket_scenes_note(const crocket_scenes *scenes, size_t scene, size_t index,
                                crocket_note note);

/* Sets that note to a copy of `value`, or removes it if `value` is null. For CROCKET_NOTE_USER,
 * `value` must be JSON. */
crocket_status crocket_scenes_set_note(crocket_scenes *scenes, size_t scene, size_t index,
                                       crocket_note note, const char *value);

/* The number of rows in the table that kernels read. Until this is first called, or a row is first
 * written, the table grows to hold the assets that are set. From then on, only
 * crocket_scenes_reserve changes it. */
uint32_t crocket_scenes_rows(const crocket_scenes *scenes);

/* Adds `rows` spare rows to the end of the table, for assets that are set later. An asset takes the
 * `rows` of its crocket_asset_info. A copy of the table that was made earlier needs the new rows,
 * and row 0 again. */
crocket_status crocket_scenes_reserve(crocket_scenes *scenes, size_t rows);

/* How many of the table's rows, which are its last, are room for assets. If none are, the table has
 * format 1, and suits a kernel with the switch "primitives-only". */
size_t crocket_scenes_asset_rows(const crocket_scenes *scenes);

/* Writes the table for the port `scenes` to `table`, in host memory. That needs room for
 * crocket_scenes_rows() x CROCKET_SCENE_WIDTH numbers of `precision`: CROCKET_F32 or CROCKET_F64.
 */
crocket_status crocket_scenes_write(const crocket_scenes *scenes, crocket_type precision,
                                    void *table);

/* A scene's part of the table is row 1 + scene, and these rows. */
typedef struct crocket_scene_span {
    size_t first_row;       /* that of its first obstacle */
    size_t count, capacity; /* of its obstacles, which have a row each */
} crocket_scene_span;

/* Where the scene numbered `scene` lies in the table, or null past the last scene. */
const crocket_scene_span *crocket_scenes_span(const crocket_scenes *scenes, size_t scene);

/* An asset's part of the table. It stays there while any obstacle uses the asset, and after that
 * until another asset needs the rows. */
typedef struct crocket_asset_span {
    const crocket_asset *asset;
    size_t first_row, row_count;
    uint64_t serial; /* 1 for the first asset that these scenes placed, 2 for the next, and so on */
} crocket_asset_span;

/* Where `asset` lies in the table, or null if it is not there. The result lasts until any scene is
 * set. */
const crocket_asset_span *crocket_scenes_asset_span(const crocket_scenes *scenes,
                                                    const crocket_asset *asset);

/* Likewise for the first asset in the table whose serial is above `serial`, or null if none is. Go
 * on from 0 to list every asset, or from the last serial that a copy has to list those it lacks. */
const crocket_asset_span *crocket_scenes_asset_after(const crocket_scenes *scenes, uint64_t serial);

/* Writes only `row_count` rows of the table, from `first_row` on, to the start of `rows`. That
 * needs room for row_count x CROCKET_SCENE_WIDTH numbers of `precision`. Use it to update a copy of
 * a large table after crocket_scenes_set. */
crocket_status crocket_scenes_write_rows(const crocket_scenes *scenes, crocket_type precision,
                                         size_t first_row, size_t row_count, void *rows);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
