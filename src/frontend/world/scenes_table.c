/* Scenes as the table that kernels read. */
#include "frontend/world/scenes.h"

#include "frontend/model/geometry.h"
#include "ir/ops.h"

#include <math.h>
#include <string.h>

_Static_assert((int)SCENE_WIDTH == (int)CROCKET_SCENE_WIDTH, "the public width is the format's");

/* The twin of Obstacle in scenes.cuh. */
static void encode(const crocket_obstacle *o, double *row) {
    double xyzw[4] = {o->quaternion[1], o->quaternion[2], o->quaternion[3], o->quaternion[0]};
    pose turn = normalize(xyzw, 4) ? pose_from_quaternion(xyzw) : identity_pose;
    memcpy(row + OBSTACLE_POSITION, o->position, sizeof o->position);
    for (int i = 0; i < 9; i++)
        row[OBSTACLE_ROTATION + i] = turn.rotation[i % 3][i / 3];
    const double *half = o->half_extents, r = o->radius;
    const double shapes[][5] = {
        [CROCKET_SPHERE] = {0, 0, 0, r, KIND_BOX},
        [CROCKET_BOX] = {half[0], half[1], half[2], 0, KIND_BOX},
        [CROCKET_CAPSULE] = {0, 0, half[2], r, KIND_BOX},
        [CROCKET_CYLINDER] = {r, r, half[2], 0, KIND_CYLINDER},
        [CROCKET_PLANE] = {INFINITY, INFINITY, 0, 0, KIND_PLANE},
    };
    memcpy(row + OBSTACLE_HALF_EXTENTS, shapes[o->geometry], sizeof *shapes);
    row[OBSTACLE_GROUPS] = o->groups;
}

static void write_row(void *table, crocket_type type, size_t index, const double *row) {
    for (size_t i = 0; i < SCENE_WIDTH; i++)
        ir_cell_store(table, index * SCENE_WIDTH + i, type, ir_cell_from_double(row[i], type));
}

/* The first scene whose room does not end before the row. */
static const obstacle_list *scene_from_row(const crocket_scenes *scenes, size_t row) {
    size_t low = 0, high = scenes->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const crocket_scene_span *span = &scenes->at[middle].span;
        if (span->first_row + span->capacity <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return &scenes->at[low];
}

/* `row` starts as zeros. */
static void fill_row(const crocket_scenes *scenes, size_t index, double *row) {
    if (index == 0) {
        row[HEAD_FORMAT] = SCENE_FORMAT;
        row[HEAD_SCENE_COUNT] = (double)scenes->count;
    } else if (index <= scenes->count) {
        const crocket_scene_span *span = &scenes->at[index - 1].span;
        row[SCENE_FIRST_ROW] = (double)span->first_row;
        row[SCENE_OBSTACLE_COUNT] = (double)span->count;
        row[SCENE_CAPACITY] = (double)span->capacity;
    } else {
        const obstacle_list *own = scene_from_row(scenes, index);
        if (index - own->span.first_row < own->span.count)
            encode(&own->obstacles[index - own->span.first_row], row);
    }
}

crocket_status crocket_scenes_write_rows(const crocket_scenes *scenes, crocket_type precision,
                                         size_t first_row, size_t row_count, void *rows) {
    job work;
    if (setjmp(*job_begin_without_scratch(&work)))
        return job_fail();
    require_argument(scenes, "scenes");
    require_argument(rows, "table");
    if (first_row > scenes->rows || row_count > scenes->rows - first_row)
        raise_error(CROCKET_BAD_USAGE, "the table has %zu rows, and so not %zu from row %zu on",
                    scenes->rows, row_count, first_row);
    for (size_t i = 0; i < row_count; i++) {
        double row[SCENE_WIDTH] = {0};
        fill_row(scenes, first_row + i, row);
        write_row(rows, chosen_precision(precision), i, row);
    }
    return job_finish();
}

crocket_status crocket_scenes_write(const crocket_scenes *scenes, crocket_type precision,
                                    void *table) {
    job work;
    if (setjmp(*job_begin_without_scratch(&work)))
        return job_fail();
    require_argument(scenes, "scenes");
    raise_unless_ok(crocket_scenes_write_rows(scenes, precision, 0, scenes->rows, table));
    return job_finish();
}

uint32_t crocket_scenes_rows(const crocket_scenes *scenes) {
    return (uint32_t)scenes->rows;
}

const crocket_scene_span *crocket_scenes_span(const crocket_scenes *scenes, size_t scene) {
    return scene < scenes->count ? &scenes->at[scene].span : NULL;
}
