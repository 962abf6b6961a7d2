/* All that the stages of one update are given. The stages are both C and CUDA C++: cpu.c and
 * kernels.cuh include the same text, which is why they agree bit for bit.
 *
 * A grid's values lie on a lattice, and a *cell* is the cube between eight of them. The stages mark
 * the cells that hold an obstacle, and then measure from each lattice point to the nearest marked
 * cell. Lengths are in cells, from the lattice's first point, unless they are said to be metres. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* X(name), in the order in which they run. Each is a function of (plan, item, layer). */
#define MAPPING_STAGES(X)                                                                          \
    X(place_all)                                                                                   \
    X(tabulate_bounds)                                                                             \
    X(mark_points)                                                                                 \
    X(widen_windows)                                                                               \
    X(mark_hidden)                                                                                 \
    X(clear_cutouts)                                                                               \
    X(mark_corners)                                                                                \
    X(measure_x)                                                                                   \
    X(measure_y)                                                                                   \
    X(measure_z)

enum {
    MOST_VIEWS = 16,
    WINDOW_LEVELS = 7,  /* windows of 1 to 64 pixels a side */
    CUTOUT_ITEMS = 512, /* that share the rows of cells about one cutout */
    RUN = 8,            /* neighbours that one item takes */
    SPHERE_WIDTH = 4,
    HELD_WIDTH = 11,
    POSE_WIDTH = 12,
    STAGE_THREADS = 128,
    GPU_PACK = 2, /* 16-bit numbers that one instruction takes */
    CPU_PACK = 8,
};

/* As in camera.h. */
enum { SAMPLE_F32, SAMPLE_F64, SAMPLE_U16 };
enum { POSE_COLUMNS, POSE_QUATERNION, POSE_MATRIX };

/* An image, or a cloud with a row for each point. */
typedef struct {
    const void *samples, *pose;
    long long row_stride, column_stride;
    unsigned type, pose_form, width, height;
    float unit, fx, fy, cx, cy, min_depth, max_depth;
    /* Each has WINDOW_LEVELS images. Level k has the least depth in the square of 2^k pixels a side
     * that starts at each pixel. Either is null if nothing will read it. */
    float *hidden_from; /* infinite for a pixel that casts no shadow */
    float *free_until;  /* 0 for an invalid pixel */
} view_plan;

/* Where a view is. Each matrix takes (x, y, z, 1). */
typedef struct {
    float to_cells[3][4]; /* from metres in its own frame */
    /* To (u z, v z, z), where z is the depth in metres, and pixel (0, 0) spans u and v from 0 to 1
     */
    float to_image[3][4];
} placed_view;

typedef struct __attribute__((aligned(16))) {
    float x, y, z, radius;
} ball;

/* A box or a cylinder with a radius all round, about the centre of its bounding ball. */
typedef struct {
    float axes[3][3], half_extents[3], rounding;
    bool is_cylinder;
} held_shape;

typedef struct {
    unsigned is_invalid, has_grid; /* zero at the start */
} update_state;

typedef struct {
    unsigned items; /* in a layer of the stage that is running */
    unsigned level; /* that widen_windows reads */

    /* The caller's. */
    void *table;
    const void *q, *held;
    unsigned real_type; /* a sample type */
    unsigned scene, grid_row;
    unsigned n_q, sphere_count, held_count, image_count, view_count;

    unsigned shape[3];        /* lattice points */
    unsigned words, packs;    /* in a row along x: of 32 bits, and of squared distances */
    unsigned range;           /* at which distances are cut */
    float origin[3], spacing; /* in metres */
    float padding;

    /* Scratch. The first three start as zeros. */
    update_state *state;
    unsigned *seen, *hidden; /* a bit for each cell, in the place of its lowest corner */
    unsigned *sites;         /* a bit for each lattice point */
    void *spheres, *holders; /* from the robot's kernel, if there is a robot */
    placed_view *placed;
    ball *cutouts; /* the robot's spheres, and then the bounds of the held shapes */
    held_shape *shapes;
    float *bounds; /* the grid's value, by a lattice point's 16 bits; 0 is in the middle */
    void *along_x, *along_xy; /* squared distances within a row, and within a plane */

    view_plan views[MOST_VIEWS]; /* the images come first */
} update_plan;
