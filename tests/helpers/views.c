#include "views.h"

#include <math.h>
#include <string.h>

static void destroy_mapper(void *mapper) {
    crocket_mapper_destroy(mapper);
}

static crocket_scenes *scenes_with(const crocket_obstacle *grid) {
    crocket_scenes *scenes;
    EXPECT_OK(crocket_scenes_create(2, 3, &scenes));
    arena_defer(test_memory, destroy_scenes, scenes);
    const crocket_obstacle both[] = {{CROCKET_SPHERE, .position = {50, 0, 0}, .radius = 1}, *grid};
    EXPECT_OK(crocket_scenes_set(scenes, 1, both, 2));
    return scenes;
}

grid_rig make_rig(const int cells[3], double spacing, crocket_type precision, uint64_t seed) {
    grid_rig rig = {{CROCKET_GRID, .quaternion = {1}}, .precision = precision, .value_count = 1};
    rig.spacing = (float)spacing;
    double half[3];
    for (int i = 0; i < 3; i++) {
        half[i] = cells[i] * spacing / 2;
        rig.shape[i] = cells[i] + 1;
        rig.value_count *= (size_t)rig.shape[i];
        rig.obstacle.position[i] = seed ? random_between(&seed, -0.1, 0.1) : 0;
        rig.obstacle.quaternion[1 + i] = seed ? random_between(&seed, -1, 1) : 0;
    }
    crocket_asset *grid;
    EXPECT_OK(crocket_asset_create_grid(half, spacing, &grid));
    rig.obstacle.asset = grid;
    crocket_scenes *scenes = scenes_with(&rig.obstacle);
    crocket_asset_release(grid);
    rig.table_bytes = (size_t)crocket_scenes_rows(scenes) * CROCKET_SCENE_WIDTH *
                      (precision == CROCKET_F64 ? sizeof(double) : sizeof(float));
    rig.first_value =
        (crocket_scenes_asset_span(scenes, grid)->first_row + 1) * CROCKET_SCENE_WIDTH;
    rig.update = (crocket_grid_update){sizeof rig.update, scenes, 1, grid,
                                       .table = NEW(test_memory, char, rig.table_bytes)};
    EXPECT_OK(crocket_scenes_write(scenes, precision, rig.update.table));
    return rig;
}

const crocket_mapper *make_mapper(crocket_mapper_options options) {
    crocket_mapper *mapper;
    options.size = sizeof options;
    EXPECT_OK(crocket_mapper_create(&options, &mapper));
    arena_defer(test_memory, destroy_mapper, mapper);
    return mapper;
}

void map_on_cpu(const crocket_mapper *mapper, const grid_rig *rig) {
    crocket_run_options options = {sizeof options, CROCKET_CPU, .precision = rig->precision};
    EXPECT_OK(crocket_mapper_update(mapper, &options, &rig->update));
}

void *as_reals(const grid_rig *rig, const double *values, size_t count) {
    if (rig->precision == CROCKET_F64)
        return arena_copy(test_memory, values, count, sizeof *values);
    float *floats = NEW(test_memory, float, count);
    for (size_t i = 0; i < count; i++)
        floats[i] = (float)values[i];
    return floats;
}

void rig_to_world(const grid_rig *rig, const double *cells, double *point) {
    const double *q = rig->obstacle.quaternion;
    const crocket_obstacle back = {.quaternion = {-q[0], q[1], q[2], q[3]}};
    double local[3];
    for (int i = 0; i < 3; i++)
        local[i] = (cells[i] - (rig->shape[i] - 1) / 2.0) * rig->spacing;
    to_local(&back, local, point);
    for (int i = 0; i < 3; i++)
        point[i] += rig->obstacle.position[i];
}

double rig_value(const grid_rig *rig, int x, int y, int z) {
    size_t at = rig->first_value + (size_t)((z * rig->shape[1] + y) * rig->shape[0] + x);
    return rig->precision == CROCKET_F64 ? ((const double *)rig->update.table)[at]
                                         : ((const float *)rig->update.table)[at];
}

double rig_distance(const grid_rig *rig, const double *point) {
    double p[3], sum = 0;
    int cell[3];
    to_local(&rig->obstacle, point, p);
    for (int i = 0; i < 3; i++) {
        p[i] = p[i] / rig->spacing + (rig->shape[i] - 1) / 2.0;
        if (!(p[i] >= 0 && p[i] < rig->shape[i] - 1))
            return NAN;
        p[i] -= cell[i] = (int)p[i];
    }
    for (int k = 0; k < 8; k++)
        sum += (k & 1 ? p[0] : 1 - p[0]) * (k & 2 ? p[1] : 1 - p[1]) * (k & 4 ? p[2] : 1 - p[2]) *
               rig_value(rig, cell[0] + (k & 1), cell[1] + (k >> 1 & 1), cell[2] + (k >> 2));
    return sum;
}

static void set_unit_cross(double *c, const double *a, const double *b) {
    for (int i = 0; i < 3; i++)
        c[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    double length = hypot(hypot(c[0], c[1]), c[2]);
    for (int i = 0; i < 3; i++)
        c[i] /= length;
}

double *looking_at(const double *eye, const double *target, uint64_t seed) {
    double *pose = NEW(test_memory, double, 12), ahead[3], down[3];
    for (int i = 0; i < 3; i++) {
        pose[i] = eye[i];
        ahead[i] = target[i] - eye[i];
        down[i] = random_between(&seed, -1, 1);
    }
    set_unit_cross(pose + 3, down, ahead);
    set_unit_cross(pose + 6, ahead, pose + 3);
    set_unit_cross(pose + 9, pose + 3, pose + 6);
    return pose;
}

crocket_depth_image flat_image(const grid_rig *rig, const double *pose, size_t width, size_t height,
                               float depth) {
    float *depths = NEW(test_memory, float, width *height);
    for (size_t i = 0; i < width * height; i++)
        depths[i] = depth;
    return (crocket_depth_image){sizeof(crocket_depth_image),
                                 depths,
                                 .width = width,
                                 .height = height,
                                 .fx = 0.9 * (double)width,
                                 .fy = 0.95 * (double)width,
                                 .cx = 0.48 * (double)width,
                                 .cy = 0.51 * (double)height,
                                 .pose = as_reals(rig, pose, 12)};
}

void unproject(const crocket_depth_image *image, const double *pose, double u, double v,
               double depth, double *point) {
    for (int i = 0; i < 3; i++)
        point[i] = pose[i] + depth * (pose[3 + i] * (u - image->cx) / image->fx +
                                      pose[6 + i] * (v - image->cy) / image->fy + pose[9 + i]);
}
