/* The first stage: brings the views and the cutouts into the grid's frame, and checks every pose.
 * It works in double, so that a grid far from the world's origin loses nothing. The includer
 * supplies STAGE_INLINE and set_bits. */
#pragma once

#include "camera/plan.h"
#include "frontend/world/asset_format.h"
#include "frontend/world/scene_format.h"

#include <math.h>

typedef struct {
    double m[3][4]; /* takes (x, y, z, 1) */
} affine_map;

STAGE_INLINE double real_at(const update_plan *plan, const void *reals, size_t index) {
    return plan->real_type == SAMPLE_F64 ? ((const double *)reals)[index]
                                         : ((const float *)reals)[index];
}

STAGE_INLINE double table_at(const update_plan *plan, size_t row, unsigned column) {
    return real_at(plan, plan->table, row * SCENE_WIDTH + column);
}

STAGE_INLINE void require_valid(const update_plan *plan, bool is_valid) {
    if (!is_valid)
        set_bits(&plan->state->is_invalid, 1);
}

/* False for a NaN, and for what could overflow a float later. */
STAGE_INLINE bool is_moderate(double x) {
    return fabs(x) <= 1e9;
}

STAGE_INLINE affine_map identity_map(void) {
    const affine_map identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    return identity;
}

STAGE_INLINE affine_map composed(affine_map a, affine_map b) {
    affine_map c;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 4; j++)
            c.m[i][j] = a.m[i][0] * b.m[0][j] + a.m[i][1] * b.m[1][j] + a.m[i][2] * b.m[2][j] +
                        (j == 3 ? a.m[i][3] : 0);
    return c;
}

STAGE_INLINE double cofactor(affine_map a, int i, int j) {
    const int i1 = (i + 1) % 3, i2 = (i + 2) % 3, j1 = (j + 1) % 3, j2 = (j + 2) % 3;
    return a.m[i1][j1] * a.m[i2][j2] - a.m[i1][j2] * a.m[i2][j1];
}

STAGE_INLINE double determinant(affine_map a) {
    return a.m[0][0] * cofactor(a, 0, 0) + a.m[0][1] * cofactor(a, 0, 1) +
           a.m[0][2] * cofactor(a, 0, 2);
}

/* Not the transpose, since a calibration's rotation is often rounded to a few digits. */
STAGE_INLINE affine_map inverted(affine_map a) {
    const double scale = 1 / determinant(a);
    affine_map b;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++)
            b.m[i][j] = cofactor(a, j, i) * scale;
        b.m[i][3] = -(b.m[i][0] * a.m[0][3] + b.m[i][1] * a.m[1][3] + b.m[i][2] * a.m[2][3]);
    }
    return b;
}

/* A rotation, and no other matrix, equals its own cofactors and has the determinant 1. */
STAGE_INLINE bool is_rigid(affine_map a) {
    const double tolerance = 0.01;
    bool is_close = fabs(determinant(a) - 1) <= 2 * tolerance;
    for (int i = 0; i < 3; i++) {
        is_close &= is_moderate(a.m[i][3]);
        for (int j = 0; j < 3; j++)
            is_close &= fabs(cofactor(a, i, j) - a.m[i][j]) <= tolerance;
    }
    return is_close;
}

/* The position and the quaternion start at these places among `reals`. */
STAGE_INLINE affine_map quaternion_pose(const update_plan *plan, const void *reals, size_t position,
                                        size_t quaternion) {
    const double w = real_at(plan, reals, quaternion), x = real_at(plan, reals, quaternion + 1),
                 y = real_at(plan, reals, quaternion + 2), z = real_at(plan, reals, quaternion + 3);
    const double s = 2 / (w * w + x * x + y * y + z * z);
    affine_map pose = {{{1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y), 0},
                        {s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x), 0},
                        {s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y), 0}}};
    for (int i = 0; i < 3; i++)
        pose.m[i][3] = real_at(plan, reals, position + i);
    return pose;
}

STAGE_INLINE affine_map columns_pose(const update_plan *plan, const void *reals, size_t first) {
    affine_map pose;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 4; j++)
            pose.m[i][j] = real_at(plan, reals, first + (j + 1) % 4 * 3 + i);
    return pose;
}

/* A matrix that was transposed by mistake has its position in the last row. */
STAGE_INLINE affine_map matrix_pose(const update_plan *plan, const void *reals) {
    affine_map pose;
    for (int j = 0; j < 4; j++) {
        for (int i = 0; i < 3; i++)
            pose.m[i][j] = real_at(plan, reals, 4 * i + j);
        require_valid(plan, fabs(real_at(plan, reals, 12 + j) - (j == 3)) <= 1e-4);
    }
    return pose;
}

/* A graph may be replayed after the table has changed, so nothing in it is taken on trust. */
STAGE_INLINE bool has_grid(const update_plan *plan) {
    bool is_same = table_at(plan, plan->grid_row, ASSET_KIND) == ASSET_GRID &&
                   table_at(plan, plan->grid_row, GRID_PADDING) == 0 &&
                   table_at(plan, plan->grid_row, GRID_SPACING) == plan->spacing;
    for (int i = 0; i < 3; i++)
        is_same &= table_at(plan, plan->grid_row, GRID_SHAPE + i) == plan->shape[i];
    return is_same;
}

/* The row of the scene's first obstacle with the grid, or 0. */
STAGE_INLINE size_t obstacle_row(const update_plan *plan) {
    const double first = table_at(plan, 1 + plan->scene, SCENE_FIRST_ROW),
                 count = table_at(plan, 1 + plan->scene, SCENE_OBSTACLE_COUNT);
    if (!(first >= 1 && count >= 0 && first + count <= plan->grid_row))
        return 0;
    for (size_t row = (size_t)first; row < (size_t)(first + count); row++)
        if (table_at(plan, row, OBSTACLE_KIND) == KIND_ASSET &&
            table_at(plan, row, OBSTACLE_ASSET) == plan->grid_row)
            return row;
    return 0;
}

STAGE_INLINE affine_map world_to_cells(const update_plan *plan) {
    const size_t row = obstacle_row(plan);
    const affine_map pose = columns_pose(plan, plan->table, row * SCENE_WIDTH + OBSTACLE_POSITION);
    require_valid(plan, row && is_rigid(pose));
    affine_map scaling = identity_map();
    for (int i = 0; i < 3; i++) {
        scaling.m[i][i] = 1.0 / plan->spacing;
        scaling.m[i][3] = -plan->origin[i] * scaling.m[i][i];
    }
    return composed(scaling, inverted(pose));
}

STAGE_INLINE void place_view(const update_plan *plan, affine_map from_world, unsigned index) {
    const view_plan *view = &plan->views[index];
    const affine_map pose = !view->pose                       ? identity_map()
                            : view->pose_form == POSE_COLUMNS ? columns_pose(plan, view->pose, 0)
                            : view->pose_form == POSE_MATRIX
                                ? matrix_pose(plan, view->pose)
                                : quaternion_pose(plan, view->pose, 4, 0);
    require_valid(plan, is_rigid(pose));
    const affine_map lens = {
        {{view->fx, 0, view->cx + 0.5, 0}, {0, view->fy, view->cy + 0.5, 0}, {0, 0, 1, 0}}};
    const affine_map to_cells = composed(from_world, pose),
                     to_image = composed(lens, inverted(to_cells));
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 4; j++) {
            plan->placed[index].to_cells[i][j] = (float)to_cells.m[i][j];
            plan->placed[index].to_image[i][j] = (float)to_image.m[i][j];
        }
}

STAGE_INLINE void place_ball(const update_plan *plan, unsigned index, affine_map to_cells,
                             double metres) {
    const ball placed = {(float)to_cells.m[0][3], (float)to_cells.m[1][3], (float)to_cells.m[2][3],
                         (float)(metres / plan->spacing)};
    plan->cutouts[index] = placed;
}

STAGE_INLINE void place_sphere(const update_plan *plan, affine_map from_world, unsigned index) {
    affine_map pose = identity_map();
    for (int i = 0; i < 3; i++)
        pose.m[i][3] = real_at(plan, plan->spheres, SPHERE_WIDTH * index + i);
    require_valid(plan, is_rigid(pose));
    place_ball(plan, index, composed(from_world, pose),
               real_at(plan, plan->spheres, SPHERE_WIDTH * index + 3));
}

STAGE_INLINE void place_held(const update_plan *plan, affine_map from_world, unsigned index) {
    enum { SPHERE, BOX, CAPSULE, CYLINDER };
    const size_t first = (size_t)index * HELD_WIDTH;
    affine_map pose = quaternion_pose(plan, plan->held, first + 4, first + 7);
    if (plan->sphere_count)
        pose = composed(columns_pose(plan, plan->holders, (size_t)index * POSE_WIDTH), pose);
    const double type = real_at(plan, plan->held, first), a = real_at(plan, plan->held, first + 1),
                 b = real_at(plan, plan->held, first + 2), c = real_at(plan, plan->held, first + 3);
    const bool is_round = type == SPHERE || type == CAPSULE;
    require_valid(plan, is_rigid(pose) && (is_round || type == BOX || type == CYLINDER) && a >= 0 &&
                            b >= 0 && c >= 0 && is_moderate(a + b + c));
    const double half[3] = {is_round ? 0 : a, type == BOX ? b : 0, type == SPHERE ? 0 : c},
                 rounding = is_round ? a : 0;
    const affine_map to_cells = composed(from_world, pose);
    place_ball(plan, plan->sphere_count + index, to_cells,
               sqrt(half[0] * half[0] + half[1] * half[1] + half[2] * half[2]) + rounding);
    held_shape *shape = &plan->shapes[index];
    shape->is_cylinder = type == CYLINDER;
    shape->rounding = (float)(rounding / plan->spacing);
    for (int i = 0; i < 3; i++) {
        shape->half_extents[i] = (float)(half[i] / plan->spacing);
        for (int j = 0; j < 3; j++)
            shape->axes[i][j] = (float)(to_cells.m[j][i] * plan->spacing);
    }
}

/* The items are the views, the spheres, the held shapes, the coordinates, and the grid itself. */
STAGE_INLINE void place_all(const update_plan *plan, unsigned item, unsigned layer) {
    (void)layer;
    const unsigned spheres = plan->view_count, shapes = spheres + plan->sphere_count,
                   coordinates = shapes + plan->held_count, grid = coordinates + plan->n_q;
    const affine_map from_world = world_to_cells(plan);
    if (item < spheres)
        place_view(plan, from_world, item);
    else if (item < shapes)
        place_sphere(plan, from_world, item - spheres);
    else if (item < coordinates)
        place_held(plan, from_world, item - shapes);
    else if (item < grid)
        require_valid(plan, fabs(real_at(plan, plan->q, item - coordinates)) <= 1e4);
    else
        plan->state->has_grid = has_grid(plan);
}
