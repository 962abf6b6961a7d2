/* Where an asset's grid lies, and how fine it is. */
#include "frontend/world/asset_build.h"

/* A finer spacing, for each metre from the origin, would drown in the rounding of floats. */
static const double least_relative_spacing = 0x1p-14;

static float rounded_down(double x) {
    float nearest = (float)x;
    return nearest > x ? nextafterf(nearest, -INFINITY) : nearest;
}

/* Sets the origin and the spacing, and gives the values that each axis needs. */
static point cover(grid_layout *grid, const asset_shape *shape, double spacing, double padding) {
    point counts;
    grid->spacing = rounded_down(spacing);
    for (int i = 0; i < 3; i++) {
        grid->origin.at[i] = rounded_down(shape->low.at[i] - padding);
        counts.at[i] = ceil((shape->high.at[i] + padding - grid->origin.at[i]) / grid->spacing) + 1;
    }
    return counts;
}

static double product_of(point p) {
    return p.at[0] * p.at[1] * p.at[2];
}

static void set_shape(grid_layout *grid, point counts) {
    for (int i = 0; i < 3; i++)
        grid->shape[i] = (uint32_t)counts.at[i];
}

static void check_size(const asset_job *task, point counts, double voxel) {
    if (product_of(counts) > CROCKET_MAX_GRID_VALUES ||
        counts.at[main_axis(counts)] > CROCKET_MAX_GRID_SIDE)
        raise_error(CROCKET_BAD_INPUT,
                    "%s: a voxel of %g m needs a grid of %.6g x %.6g x %.6g values, and the limits "
                    "are %d in all and %d along an axis; choose a larger voxel, and check that "
                    "lengths are in metres",
                    task->name, voxel, counts.at[0], counts.at[1], counts.at[2],
                    CROCKET_MAX_GRID_VALUES, CROCKET_MAX_GRID_SIDE);
}

/* The time to find a mesh's sites follows these sums over its triangles. */
typedef struct {
    double area, length; /* the latter of the longest edge */
} surface;

static surface surface_of(const asset_shape *shape) {
    surface sum = {0};
    for (uint32_t f = 0; f < shape->facet_count; f++) {
        triangle t = triangle_of(shape, &shape->facets[f]);
        sum.area += point_length(triangle_normal(&t)) / 2;
        sum.length += triangle_length(&t);
    }
    return sum;
}

/* In squares of this side. Triangles are taken to be at least an eighth of one wide. */
static double squares_in(surface s, double side) {
    return greater(s.area / side, s.length / 8) / side;
}

/* Where large triangles cross each other, it is coarser, so that the time follows their count. */
grid_layout coarse_grid(const asset_shape *shape) {
    const double values_per_item = 32, least_values = 1 << 14, most_values = 1 << 22;
    const double least_spacing = 1e-4;
    double items = shape->facets ? shape->facet_count : shape->vertex_count;
    double wanted = clamped(values_per_item * items, least_values, most_values);
    point size = point_minus(shape->high, shape->low);
    double longest = size.at[main_axis(size)];
    double spacing = greater(least_relative_spacing * reach_of(shape->low, shape->high),
                             greater(least_spacing, longest / CROCKET_MAX_GRID_SIDE));
    surface whole = surface_of(shape);
    grid_layout grid = {.fineness = 4};
    for (;; spacing *= 1.02) {
        point counts = cover(&grid, shape, spacing, longest / 10 + 2 * spacing);
        if (product_of(counts) <= wanted &&
            squares_in(whole, spacing) <= (values_per_item * items + least_values) / 8) {
            set_shape(&grid, counts);
            return grid;
        }
    }
}

/* The loss is at most sqrt(3) h + 2 s, where s = sqrt(3) h / 8. That is 1.992 voxels. */
grid_layout voxel_grid(const asset_job *task, const asset_shape *shape, double voxel) {
    const double spacing_in_voxels = 0.92, padding = 0.35;
    grid_layout grid = {.fineness = 4};
    point counts = cover(&grid, shape, spacing_in_voxels * voxel, padding);
    check_size(task, counts, voxel);
    double reach = reach_of(shape->low, shape->high);
    if (voxel < least_relative_spacing * (reach + padding))
        raise_error(CROCKET_BAD_INPUT,
                    "%s: it reaches %g m from its origin, where floats are too coarse for a voxel "
                    "of %g m; move it nearer to its origin, or choose a larger voxel",
                    task->name, reach, voxel);
    double squares = squares_in(surface_of(shape), voxel);
    if (squares > CROCKET_MAX_AREA_IN_VOXELS)
        raise_error(CROCKET_BAD_INPUT,
                    "%s: its triangles cover %.0f squares of the voxel of %g m, and the limit is "
                    "%d; choose a larger voxel",
                    task->name, squares, voxel, CROCKET_MAX_AREA_IN_VOXELS);
    set_shape(&grid, counts);
    return grid;
}

grid_layout camera_grid(const asset_job *task, const double half_extents[3], double voxel) {
    const double slack = 1e-6; /* so that 2 m is 200 cubes of 0.01 m, however that rounds */
    grid_layout grid = {.spacing = (float)voxel};
    point counts;
    for (int i = 0; i < 3; i++)
        counts.at[i] = greater(1, ceil(2 * half_extents[i] / voxel - slack)) + 1;
    check_size(task, counts, voxel);
    set_shape(&grid, counts);
    for (int i = 0; i < 3; i++)
        grid.origin.at[i] = (float)(-grid.spacing * (counts.at[i] - 1) / 2);
    return grid;
}

float grid_padding(const grid_layout *grid, const asset_shape *shape) {
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        double end = grid->origin.at[i] + grid->spacing * (grid->shape[i] - 1);
        least =
            lesser(least, lesser(shape->low.at[i] - grid->origin.at[i], end - shape->high.at[i]));
    }
    return rounded_down(least);
}
