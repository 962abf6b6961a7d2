/* Depth images and point clouds, turned into the values of a grid in a table of scenes;
 * docs/cameras.md explains it. */
#ifndef CROCKET_CAMERA_H
#define CROCKET_CAMERA_H

#include "run.h"
#include "scenes.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The limits of a mapper and of one update. */
enum {
    CROCKET_MAX_VIEWS = 16,            /* images and clouds, together */
    CROCKET_MAX_IMAGE_SIDE = 8192,     /* in pixels */
    CROCKET_MAX_VIEW_POINTS = 1 << 30, /* of one cloud */
    CROCKET_MAX_CUTOUTS = 1024,        /* held shapes */
    CROCKET_MAX_GRID_RANGE = 170,      /* in voxels */
};

/* Turns what cameras see into distances. Any number of threads may use it at once. */
typedef struct crocket_mapper crocket_mapper;

/* What a mapper takes out, and what it counts as occupied. Set `size` to
 * sizeof(crocket_mapper_options). A zero is each field's default. */
typedef struct crocket_mapper_options {
    size_t size;
    const crocket_robot *robot; /* whose spheres are taken out; it must outlive the mapper */
    /* For each shape that an update's `held` has, the frame that holds it, or null for the world */
    const char *const *held_frames;
    size_t held_count;
    double padding;      /* points within this distance of a sphere or held shape are taken out */
    double range;        /* greater distances are cut to this; default 0.4 m */
    bool skip_shapes;    /* as the setting of that name */
    bool hidden_is_free; /* by default, space behind what a camera saw is occupied */
} crocket_mapper_options;

/* Sets `*mapper` to a handle that the caller destroys, or to null on failure. It needs no GPU.
 * `options` may be null. */
crocket_status crocket_mapper_create(const crocket_mapper_options *options,
                                     crocket_mapper **mapper);

/* Releases `mapper`, which may be null. Call it after the GPU has finished its updates and the
 * graphs that hold them are gone. */
void crocket_mapper_destroy(crocket_mapper *mapper);

/* The type of a depth, or of a point's coordinate. */
typedef enum crocket_sample_type {
    CROCKET_SAMPLE_F32,
    CROCKET_SAMPLE_F64,
    CROCKET_SAMPLE_U16,
} crocket_sample_type;

/* How the reals of a pose lie in memory. */
typedef enum crocket_pose_form {
    CROCKET_POSE_COLUMNS,    /* 12: the position, then the rotation's columns, as in frame_poses */
    CROCKET_POSE_QUATERNION, /* 7: qw qx qy qz x y z; the quaternion has any length but zero */
    CROCKET_POSE_MATRIX,     /* 16: a homogeneous matrix, row by row */
} crocket_pose_form;

/* An image from a pinhole camera that looks along its z axis, with x to the right and y down. The
 * pixel in column u and row v with the depth z shows the point z ((u - cx) / fx, (v - cy) / fy, 1).
 * A depth is invalid if it is not finite and positive, or is outside the given limits. */
typedef struct crocket_depth_image {
    size_t size; /* sizeof(crocket_depth_image) */
    const void *depths;
    crocket_sample_type type;
    size_t width, height;
    int64_t strides[2]; /* in samples, between rows and between columns; two zeros mean dense */
    double unit;        /* metres for a sample of 1; default 1, but CROCKET_SAMPLE_U16 has none */
    double fx, fy, cx, cy;       /* in pixels */
    double min_depth, max_depth; /* in metres; by default there is no limit */
    const void *pose;            /* of the camera in the world; null is the world's own frame */
    crocket_pose_form pose_form;
} crocket_depth_image;

/* Points in metres. One that is not finite is skipped. They hide nothing. */
typedef struct crocket_cloud {
    size_t size; /* sizeof(crocket_cloud) */
    const void *points;
    crocket_sample_type type; /* CROCKET_SAMPLE_F32 or CROCKET_SAMPLE_F64 */
    size_t count;
    int64_t strides[2]; /* in samples, between points and between axes; two zeros mean dense */
    const void *pose;   /* of their frame in the world; null is the world's own frame */
    crocket_pose_form pose_form;
} crocket_cloud;

/* One update of a grid. The table, `q`, `held`, and each view's samples and pose are in device
 * memory for a GPU, and are read when the work runs. All but the samples are reals of the run
 * options' precision. Everything else is on the host, and is read during the call. */
typedef struct crocket_grid_update {
    size_t size; /* sizeof(crocket_grid_update) */
    const crocket_scenes *scenes;
    size_t scene;              /* whose first obstacle with this grid gives the grid's pose */
    const crocket_asset *grid; /* from crocket_asset_create_grid */
    void *table;               /* as crocket_scenes_write fills it; the grid's values change */
    const void *q;             /* the robot's configuration when the cameras looked */
    const void *held;          /* 11 reals for each held shape, as in the port of that name */
    const crocket_depth_image *images;
    size_t image_count;
    const crocket_cloud *clouds;
    size_t cloud_count;
} crocket_grid_update;

/* Sets `*bytes` to the device memory that `update` needs as the run option `scratch`. That depends
 * only on the grid and on the sizes of the images. It needs no GPU. */
crocket_status crocket_mapper_scratch_bytes(const crocket_mapper *mapper,
                                            const crocket_grid_update *update, size_t *bytes);

/* Compiles now, or reads the cache, for the device and the precision of `options`. Updates with
 * those then never allocate, compile or wait, so they can be captured in a graph. */
crocket_status crocket_mapper_prepare(const crocket_mapper *mapper,
                                      const crocket_run_options *options);

/* Replaces all values of the grid with the distances to what the views show. On a GPU it queues the
 * work on the stream of `options`, and does not wait. The CPU gives the same bits, and needs no
 * scratch. If a pose, `q` or a held shape is not valid, the whole grid becomes occupied. */
crocket_status crocket_mapper_update(const crocket_mapper *mapper,
                                     const crocket_run_options *options,
                                     const crocket_grid_update *update);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
