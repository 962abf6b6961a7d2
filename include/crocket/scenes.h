/* The obstacles of the collision algorithms; docs/collision.md explains them. */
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

/* Replaces a scene's obstacles, or on failure changes nothing. */
crocket_status crocket_scenes_set(crocket_scenes *scenes, size_t scene,
                                  const crocket_obstacle *obstacles, size_t count);

size_t crocket_scenes_count(const crocket_scenes *scenes);

/* Null past the end. It lasts until that scene is set. */
const crocket_obstacle *crocket_scenes_obstacle(const crocket_scenes *scenes, size_t scene,
                                                size_t index);

/* The table for the port `scenes`, in host memory. Its number of rows never changes. */
uint32_t crocket_scenes_rows(const crocket_scenes *scenes);
crocket_status crocket_scenes_write(const crocket_scenes *scenes, crocket_type precision,
                                    void *table);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
