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
    uint32_t *squares; /* by x, then by row: to the nearest site of that row */
} workspace;

static size_t most_parabolas(const transform *t) {
    const uint32_t *shape = t->grid->shape;
    return (size_t)t->grid->fineness * (shape[0] > shape[1] ? shape[0] : shape[1]);
}

static size_t workspace_bytes(const transform *t) {
    return sizeof(workspace) + most_parabolas(t) * sizeof(parabola) +
           (t->columns.count + (size_t)t->rows.count * t->grid->shape[0]) * sizeof(uint32_t);
}

static void init_workspace(void *context, void *memory) {
    const transform *t = context;
    workspace *w = memory;
    w->parabolas = (parabola *)(w + 1);
    w->nearest = (uint32_t *)(w->parabolas + most_parabolas(t));
    w->squares = w->nearest + t->columns.count;
    memcpy(w->nearest, t->columns.at, t->columns.count * sizeof(uint32_t));
}

/* Adds to a lower envelope of `count` parabolas, whose centres are all less. Gives the new count.
 */
static inline size_t add_parabola(parabola *envelope, size_t count, int64_t center,
                                  int64_t height) {
    parabola c = {center, height + center * center};
    for (; count >= 2; count--) {
        parabola a = envelope[count - 2], b = envelope[count - 1];
        if ((b.offset - a.offset) * (c.center - b.center) <
            (c.offset - b.offset) * (b.center - a.center))
            break;
    }
    envelope[count] = c;
    return count + 1;
}

/* The envelope at x, which must not go back between calls. */
static inline uint32_t lowest_at(const parabola **current, const parabola *last, int64_t x) {
    const parabola *p = *current;
    while (p < last && p[1].offset - p->offset <= 2 * x * (p[1].center - p->center))
        p++;
    *current = p;
    return (uint32_t)(p->offset + x * (x - 2 * p->center));
}

static void transform_row(const transform *t, workspace *w, uint32_t row, int64_t z) {
    size_t count = 0;
    for (uint32_t column = t->rows.at[row]; column < t->rows.at[row + 1]; column++) {
        const site *s = &t->sites[w->nearest[column]], *end = &t->sites[t->columns.at[column + 1]];
        for (; s + 1 < end && s[0].z + s[1].z < 2 * z; s++)
            w->nearest[column]++;
        count = add_parabola(w->parabolas, count, s->column & 0xFFFF, (s->z - z) * (s->z - z));
    }
    const parabola *current = w->parabolas, *last = current + count - 1;
    for (int64_t x = 0; x < t->grid->shape[0]; x++)
        w->squares[x * t->rows.count + row] = lowest_at(&current, last, x * t->grid->fineness);
}

/* In units of the spacing h. With l a lower bound on the distance, the interpolation of l^2 exceeds
 * the true square by at most a = 0.75 h^2. The root of l^2 - a, with a straight line where that is
 * small, is concave in l^2, so its interpolation is a lower bound too. */
static inline double lower_bound(double l, bool is_inside) {
    const double a = 0.75, slope = 0.57735026918962576; /* 1 / sqrt(3) */
    double square = l * l - a;
    return is_inside ? -a * slope - l : square < 3 ? square * slope : sqrt(square);
}

static void transform_line(const transform *t, workspace *w, size_t x, float *line) {
    const grid_layout *grid = t->grid;
    size_t count = 0;
    for (uint32_t row = 0; row + 1 < t->rows.count; row++)
        count =
            add_parabola(w->parabolas, count, t->sites[t->columns.at[t->rows.at[row]]].column >> 16,
                         w->squares[x * t->rows.count + row]);
    const parabola *current = w->parabolas, *last = current + count - 1;
    const double half_diagonal = 0.86602540378443865, unit = 1.0 / grid->fineness;
    for (int64_t y = 0; y < grid->shape[1]; y++) {
        float *value = &line[y * grid->shape[0]];
        double distance = sqrt(lowest_at(&current, last, y * grid->fineness));
        double l = unit * greater(distance - half_diagonal, 0);
        double bound = grid->spacing * lower_bound(l, *value != 0);
        *value = (float)(bound - t->margin - 0x1p-22 * fabs(bound));
    }
}

static void transform_plane(void *context, void *memory, size_t z) {
    transform *t = context;
    const grid_layout *grid = t->grid;
    if (should_stop(&t->task->poller))
        return;
    for (uint32_t row = 0; row + 1 < t->rows.count; row++)
        transform_row(t, memory, row, (int64_t)z * grid->fineness);
    for (size_t x = 0; x < grid->shape[0]; x++)
        transform_line(t, memory, x, t->values + z * grid->shape[0] * grid->shape[1] + x);
}

static void index_sites(transform *t, arena *memory) {
    const site *sites = t->sites;
    for (uint32_t s = 0; s < t->site_count; s++) {
        if (!s || sites[s].column >> 16 != sites[s - 1].column >> 16)
            PUSH(memory, t->rows, t->columns.count);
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
                   .margin = 0x1p-22 * reach_of(grid->origin, shape->high),
                   .values = values};
    index_sites(&t, scratch);
    write_winding_numbers(task, shape, grid, values);
    task_list planes = {grid->shape[2], workspace_bytes(&t), init_workspace, transform_plane, &t};
    share_interruptibly(scratch, &planes, 1, &task->poller);
    check_interrupt(task);
    arena_destroy(scratch);
}
