/* The values of an asset's grid. The distance to the sites is exact, by the separable transform of
 * Felzenszwalb and Huttenlocher, plane by plane and only at the grid's own points. */
#include "frontend/world/asset_build.h"

#include "util/cores.h"

#include <string.h>

/* Squares are in units of the fine lattice, and three of them fit 32 bits. */
_Static_assert(3ULL * (4 * CROCKET_MAX_GRID_SIDE) * (4 * CROCKET_MAX_GRID_SIDE) <= UINT32_MAX, "");

typedef struct {
    asset_job *task;
    const grid_layout *grid;
    const site *sites;
    uint32_t site_count;
    VECTOR(uint32_t) columns; /* the first site of each that has any, and then the end */
    VECTOR(uint32_t) rows;    /* likewise the first column of each y */
    VECTOR(uint32_t) ys;      /* by row */
    bool has_solid;
    double margin;
    float *values;
} transform;

/* (x - center)^2 + height, written as x^2 - 2 center x + offset. */
typedef struct {
    int64_t center, offset;
} parabola;

/* A thread's memory. The arrays follow it. */
typedef struct {
    parabola *parabolas;
    uint32_t *nearest; /* by column: its site nearest to the last plane; planes come in order */
    uint32_t *squares; /* by row, then by x: to the nearest site of that row */
    uint32_t *line;    /* by y: to the nearest of all */
} workspace;

static size_t most_parabolas(const transform *t) {
    const uint32_t *shape = t->grid->shape;
    return (size_t)t->grid->fineness * (shape[0] > shape[1] ? shape[0] : shape[1]);
}

static size_t workspace_bytes(const transform *t) {
    return sizeof(workspace) + most_parabolas(t) * sizeof(parabola) +
           (t->columns.count + t->grid->shape[1] + (size_t)t->ys.count * t->grid->shape[0]) *
               sizeof(uint32_t);
}

static void init_workspace(void *context, void *memory) {
    const transform *t = context;
    workspace *w = memory;
    w->parabolas = (parabola *)(w + 1);
    w->nearest = (uint32_t *)(w->parabolas + most_parabolas(t));
    w->line = w->nearest + t->columns.count;
    w->squares = w->line + t->grid->shape[1];
    memcpy(w->nearest, t->columns.at, t->columns.count * sizeof(uint32_t));
}

static inline parabola parabola_of(int64_t center, int64_t height) {
    return (parabola){center, height + center * center};
}

/* Whether b, whose centre lies between the others', is anywhere below both. */
static inline bool shows_between(parabola a, parabola b, parabola c) {
    return (b.offset - a.offset) * (c.center - b.center) <
           (c.offset - b.offset) * (b.center - a.center);
}

/* Drops those that their neighbours hide. It has no branch to mispredict on noisy points. */
static size_t thin_out(parabola *at, size_t count) {
    size_t kept = 1;
    parabola before = at[0];
    for (size_t i = 1; i + 1 < count; i++) {
        parabola here = at[i];
        at[kept] = here;
        kept += shows_between(before, here, at[i + 1]);
        before = here;
    }
    at[kept] = at[count - 1];
    return kept + 1;
}

/* Keeps only those that are the lowest somewhere, and gives their count. The centres ascend. */
static size_t lower_envelope(parabola *at, size_t count) {
    for (size_t before = SIZE_MAX; count > 2 && count < before / 4 * 3;)
        count = thin_out(at, before = count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        while (kept >= 2 && !shows_between(at[kept - 2], at[kept - 1], at[i]))
            kept--;
        at[kept++] = at[i];
    }
    return kept;
}

/* The least of the parabolas at each of `samples` multiples of `step`. */
static void sample_least(parabola *p, size_t count, int64_t step, size_t samples, uint32_t *out) {
    const parabola *last = p + lower_envelope(p, count) - 1;
    for (int64_t x = 0; samples--; x += step) {
        while (p < last && p[1].offset - p->offset <= 2 * x * (p[1].center - p->center))
            p++;
        *out++ = (uint32_t)(p->offset + x * (x - 2 * p->center));
    }
}

static void transform_row(const transform *t, workspace *w, uint32_t row, int64_t z) {
    uint32_t first = t->rows.at[row], count = t->rows.at[row + 1] - first;
    const uint32_t *ends = &t->columns.at[first + 1];
    uint32_t *nearest = &w->nearest[first];
    const site *sites = t->sites;
    for (uint32_t c = 0; c < count; c++) {
        uint32_t s = nearest[c];
        while (s + 1 < ends[c] && sites[s].z + sites[s + 1].z < 2 * z)
            nearest[c] = ++s;
        w->parabolas[c] =
            parabola_of(sites[s].column & 0xFFFF, (sites[s].z - z) * (sites[s].z - z));
    }
    size_t width = t->grid->shape[0];
    sample_least(w->parabolas, count, t->grid->fineness, width, &w->squares[row * width]);
}

/* In units of the spacing h. With l a lower bound on the distance, the interpolation of l^2 exceeds
 * the true square by at most a = 0.75 h^2. The root of l^2 - a, with a straight line where that is
 * small, is concave in l^2, so its interpolation is a lower bound too. */
static inline double lower_bound(double l, bool is_inside) {
    const double a = 0.75, slope = 0.57735026918962576; /* 1 / sqrt(3) */
    double square = l * l - a;
    return is_inside ? -a * slope - l : square < 3 ? square * slope : sqrt(square);
}

static void transform_line(const transform *t, workspace *w, size_t x, float *values) {
    const grid_layout *grid = t->grid;
    size_t width = grid->shape[0];
    for (uint32_t row = 0; row < t->ys.count; row++)
        w->parabolas[row] = parabola_of(t->ys.at[row], w->squares[row * width + x]);
    sample_least(w->parabolas, t->ys.count, grid->fineness, grid->shape[1], w->line);
    const double half_diagonal = 0.86602540378443865, unit = 1.0 / grid->fineness;
    for (size_t y = 0; y < grid->shape[1]; y++) {
        float *value = &values[y * width + x];
        double l = unit * greater(sqrt(w->line[y]) - half_diagonal, 0);
        double bound = grid->spacing * lower_bound(l, t->has_solid && *value != 0);
        *value = (float)(bound - t->margin - 0x1p-22 * fabs(bound));
    }
}

static void transform_plane(void *context, void *memory, size_t z) {
    transform *t = context;
    const grid_layout *grid = t->grid;
    if (should_stop(&t->task->poller))
        return;
    for (uint32_t row = 0; row < t->ys.count; row++)
        transform_row(t, memory, row, (int64_t)z * grid->fineness);
    for (size_t x = 0; x < grid->shape[0]; x++)
        transform_line(t, memory, x, t->values + z * grid->shape[0] * grid->shape[1]);
}

static void index_sites(transform *t, arena *memory) {
    const site *sites = t->sites;
    for (uint32_t s = 0; s < t->site_count; s++) {
        if (!s || sites[s].column >> 16 != sites[s - 1].column >> 16) {
            PUSH(memory, t->rows, t->columns.count);
            PUSH(memory, t->ys, sites[s].column >> 16);
        }
        if (!s || sites[s].column != sites[s - 1].column)
            PUSH(memory, t->columns, s);
    }
    PUSH(memory, t->rows, t->columns.count);
    PUSH(memory, t->columns, t->site_count);
}

void write_distances(asset_job *task, const asset_shape *shape, const grid_layout *grid,
                     float *values) {
    arena *scratch = arena_child(task->scratch);
    site_list sites = find_sites(task, scratch, shape, grid);
    /* The margin is for a kernel that finds its place in the grid in floats. */
    transform t = {task,
                   grid,
                   sites.at,
                   sites.count,
                   .has_solid = shape->has_solid,
                   .margin = 0x1p-22 * reach_of(grid->origin, shape->high),
                   .values = values};
    index_sites(&t, scratch);
    if (shape->has_solid)
        write_winding_numbers(task, shape, grid, values);
    task_list planes = {grid->shape[2], workspace_bytes(&t), init_workspace, transform_plane, &t};
    share_interruptibly(scratch, &planes, 1, &task->poller);
    check_interrupt(task);
    arena_destroy(scratch);
}
