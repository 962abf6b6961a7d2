/* The steps from triangles or points to an asset's rows. All of them may raise. */
#pragma once

#include "frontend/model/mesh/triangle.h"
#include "frontend/world/asset.h"
#include "util/interrupt.h"

typedef struct {
    arena *scratch;
    const char *name; /* for messages: the file, or "the mesh" or "the cloud" */
    warning_sink warnings;
    interrupt_poller poller;
} asset_job;

static inline void check_interrupt(asset_job *task) {
    if (should_stop(&task->poller))
        raise_error(CROCKET_INTERRUPTED, "%s: interrupted", task->name);
}

/* For the rounds of a loop that are too short to read the clock in each. */
static inline void check_interrupt_at(asset_job *task, size_t round) {
    if (round % 1024 == 0)
        check_interrupt(task);
}

typedef struct {
    float at[3];
} vertex;

typedef struct {
    uint32_t corners[3]; /* ascending */
    uint32_t copies;     /* in the input; 0 if it was added to close a seam */
    int32_t given;       /* the copies that go round in this order, less those that go against it */
    int32_t winding;     /* how often it counts, in this order */
} facet;

/* A cloud has no facets. */
typedef struct {
    vertex *vertices;
    facet *facets;
    uint32_t vertex_count, facet_count;
    point low, high;
    bool has_solid; /* whether any facet has a winding */
} asset_shape;

static inline point point_of(vertex v) {
    return (point){{v.at[0], v.at[1], v.at[2]}};
}

static inline triangle triangle_of(const asset_shape *shape, const facet *f) {
    const vertex *v = shape->vertices;
    return (triangle){
        {point_of(v[f->corners[0]]), point_of(v[f->corners[1]]), point_of(v[f->corners[2]])}};
}

/* The largest magnitude of a coordinate in the box. */
static inline double reach_of(point low, point high) {
    return greater(fabs(low.at[main_axis(low)]), fabs(high.at[main_axis(high)]));
}

/* ---- asset_cloud_file.c ---- */

/* x y z of each point of the .npy or PLY file that the job names, NaN or not. */
float *read_cloud(asset_job *task, arena *memory, size_t *count);

/* ---- asset_weld.c ---- */

/* A stable sort of records of so many uint32_t, by their first `key_words` in turn. */
void sort_records(asset_job *task, void *records, size_t count, size_t words, size_t key_words);

/* Sorts the vertices, drops those that repeat, and gives how many are left. `places`, unless it is
 * null, gets the new place of each. */
uint32_t weld_vertices(asset_job *task, vertex *vertices, size_t count, uint32_t *places);

/* One copy of the triangle with these corners. */
facet facet_of(uint32_t a, uint32_t b, uint32_t c);

/* Sorts the facets, and makes one of those that have the same corners. */
void merge_facets(asset_job *task, asset_shape *shape);

/* ---- asset_solid.c ---- */

/* Closes seams, and sets the facets' windings. Gives how many of the input's triangles bound a
 * solid. */
size_t find_solids(asset_job *task, asset_shape *shape);

/* ---- asset_box.c ---- */

/* Writes the BOX_WIDTH entries of a box around the vertices. */
void write_box(const vertex *vertices, size_t count, float *box);

/* ---- asset_tree.c ---- */

size_t tree_node_count(const asset_shape *shape);
void write_tree(asset_job *task, const asset_shape *shape, float *rows);

/* Those of so many nodes, and of their leaves. */
static inline size_t tree_rows(size_t nodes) {
    return nodes ? (NODE_ROWS + NODE_CHILDREN - 1) * nodes + 1 : 0;
}

/* ---- asset_grid.c ---- */

typedef struct {
    point origin;   /* floats hold this and the next exactly */
    double spacing; /* h */
    uint32_t shape[3];
    int fineness; /* the sites lie on a lattice of h / fineness */
} grid_layout;

static inline size_t grid_value_count(const grid_layout *grid) {
    return (size_t)grid->shape[0] * grid->shape[1] * grid->shape[2];
}

grid_layout coarse_grid(const asset_shape *shape);
grid_layout voxel_grid(const asset_job *task, const asset_shape *shape, double voxel);
grid_layout camera_grid(const asset_job *task, const double half_extents[3], double voxel);

/* How far the shape is inside the grid's box, at least. */
float grid_padding(const grid_layout *grid, const asset_shape *shape);

/* ---- asset_sites.c ---- */

typedef struct {
    uint32_t column; /* y << 16 | x */
    uint32_t z;
} site;

typedef VECTOR(site) site_list;

/* The points of the fine lattice whose cubes the shape touches, sorted. */
site_list find_sites(asset_job *task, arena *memory, const asset_shape *shape,
                     const grid_layout *grid);

/* ---- asset_winding.c ---- */

/* Where a triangle meets a plane of constant y. It covers the x from the first to before the
 * second, so that exactly one of two neighbours covers their edge. */
typedef struct {
    double x[2], z[2];
    int facing; /* 1 if its normal points up, else -1 */
} section;

bool find_section(const triangle *t, double y, section *out);
double section_height(const section *s, double x);

/* Turns zeros into the winding number at each of the grid's values. */
void write_winding_numbers(asset_job *task, const asset_shape *shape, const grid_layout *grid,
                           float *values);

/* ---- asset_distance.c ---- */

/* Turns zeros into the values that asset_format.h describes. */
void write_distances(asset_job *task, const asset_shape *shape, const grid_layout *grid,
                     float *values);
