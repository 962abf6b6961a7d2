/* Scenes as the table that kernels read. */
#include "frontend/world/scenes.h"

#include "frontend/model/geometry.h"
#include "ir/ops.h"

#include <math.h>
#include <string.h>

_Static_assert((int)SCENE_WIDTH == (int)CROCKET_SCENE_WIDTH, "the public width is the format's");

static double rounded_up_to_float(double value) {
    float nearest = (float)value;
    return nearest < value ? nextafterf(nearest, INFINITY) : nearest;
}

/* A camera's grid is the whole box of its values, which may pass the size that was asked for. */
static void encode_asset(const crocket_obstacle *o, size_t first_row, double *row) {
    const crocket_asset_info *info = &o->asset->info;
    for (int i = 0; i < 3; i++) {
        double reach = fmax(-info->low[i], info->high[i]);
        if (o->geometry == CROCKET_GRID)
            reach = fmax(reach, -o->asset->rows[GRID_ORIGIN + i]);
        row[OBSTACLE_HALF_EXTENTS + i] = rounded_up_to_float(reach);
    }
    row[OBSTACLE_ROUNDING] = o->radius;
    row[OBSTACLE_KIND] = KIND_ASSET;
    row[OBSTACLE_ASSET] = (double)first_row;
}

/* The twin of Obstacle in scenes.cuh. */
static void encode(const asset_room *room, const crocket_obstacle *o, double *row) {
    double xyzw[4] = {o->quaternion[1], o->quaternion[2], o->quaternion[3], o->quaternion[0]};
    pose turn = normalize(xyzw, 4) ? pose_from_quaternion(xyzw) : identity_pose;
    memcpy(row + OBSTACLE_POSITION, o->position, sizeof o->position);
    for (int i = 0; i < 9; i++)
        row[OBSTACLE_ROTATION + i] = turn.rotation[i % 3][i / 3];
    row[OBSTACLE_GROUPS] = o->groups;
    if (has_asset(o->geometry)) {
        encode_asset(o, room_find(room, o->asset)->span.first_row, row);
        return;
    }
    const double *half = o->half_extents, r = o->radius;
    const double shapes[][5] = {
        [CROCKET_SPHERE] = {0, 0, 0, r, KIND_BOX},
        [CROCKET_BOX] = {half[0], half[1], half[2], 0, KIND_BOX},
        [CROCKET_CAPSULE] = {0, 0, half[2], r, KIND_BOX},
        [CROCKET_CYLINDER] = {r, r, half[2], 0, KIND_CYLINDER},
        [CROCKET_PLANE] = {INFINITY, INFINITY, 0, 0, KIND_PLANE},
    };
    memcpy(row + OBSTACLE_HALF_EXTENTS, shapes[o->geometry], sizeof *shapes);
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
        row[HEAD_FORMAT] =
            crocket_scenes_asset_rows(scenes) ? SCENE_FORMAT_WITH_ASSETS : SCENE_FORMAT;
        row[HEAD_SCENE_COUNT] = (double)scenes->count;
    } else if (index <= scenes->count) {
        const crocket_scene_span *span = &scenes->at[index - 1].span;
        row[SCENE_FIRST_ROW] = (double)span->first_row;
        row[SCENE_OBSTACLE_COUNT] = (double)span->count;
        row[SCENE_CAPACITY] = (double)span->capacity;
    } else {
        const obstacle_list *own = scene_from_row(scenes, index);
        if (index - own->span.first_row < own->span.count)
            encode(&scenes->room, &own->obstacles[index - own->span.first_row], row);
    }
}

static void copy_floats(void *to, crocket_type type, const float *from, size_t count) {
    if (type == CROCKET_F32)
        memcpy(to, from, count * sizeof *from);
    else
        for (size_t i = 0; i < count; i++)
            ((double *)to)[i] = from[i];
}

/* Rows that no asset has are zeros. */
static void write_assets(const asset_room *room, crocket_type type, size_t row, size_t end,
                         char *to) {
    for (uint32_t place = room_place_from_row(room, row); row < end;) {
        const crocket_asset_span *span =
            place < room->count ? &room_in_row_order(room, place)->span : NULL;
        bool is_in_asset = span && span->first_row <= row;
        size_t stop = is_in_asset ? span_end(span) : span ? span->first_row : end;
        size_t count = ((stop < end ? stop : end) - row) * SCENE_WIDTH;
        if (is_in_asset)
            copy_floats(to, type, span->asset->rows + (row - span->first_row) * SCENE_WIDTH, count);
        else
            memset(to, 0, count * ir_type_size(type));
        place += is_in_asset;
        to += count * ir_type_size(type);
        row = stop;
    }
}

crocket_status crocket_scenes_write_rows(const crocket_scenes *scenes, crocket_type precision,
                                         size_t first_row, size_t row_count, void *rows) {
    job work;
    if (setjmp(*job_begin_without_scratch(&work)))
        return job_fail();
    require_argument(scenes, "scenes");
    require_argument(rows, "table");
    size_t total = crocket_scenes_rows(scenes), i = 0;
    if (first_row > total || row_count > total - first_row)
        raise_error(CROCKET_BAD_USAGE, "the table has %zu rows, and so not %zu from row %zu on",
                    total, row_count, first_row);
    crocket_type type = chosen_precision(precision);
    for (; i < row_count && first_row + i < scenes->room.first_row; i++) {
        double row[SCENE_WIDTH] = {0};
        fill_row(scenes, first_row + i, row);
        write_row(rows, type, i, row);
    }
    write_assets(&scenes->room, type, first_row + i, first_row + row_count,
                 (char *)rows + i * SCENE_WIDTH * ir_type_size(type));
    return job_finish();
}

crocket_status crocket_scenes_write(const crocket_scenes *scenes, crocket_type precision,
                                    void *table) {
    job work;
    if (setjmp(*job_begin_without_scratch(&work)))
        return job_fail();
    require_argument(scenes, "scenes");
    raise_unless_ok(crocket_scenes_write_rows(scenes, precision, 0, scenes->room.end_row, table));
    return job_finish();
}

uint32_t crocket_scenes_rows(const crocket_scenes *scenes) {
    atomic_store(&((crocket_scenes *)scenes)->room.is_fixed, true);
    return (uint32_t)scenes->room.end_row;
}

size_t crocket_scenes_asset_rows(const crocket_scenes *scenes) {
    return scenes->room.end_row - scenes->room.first_row;
}

crocket_status crocket_scenes_reserve(crocket_scenes *scenes, size_t rows) {
    job work;
    if (setjmp(*job_begin_without_scratch(&work)))
        return job_fail();
    require_argument(scenes, "scenes");
    if (rows > CROCKET_MAX_SCENE_ROWS - scenes->room.end_row)
        raise_error(CROCKET_BAD_INPUT, "%zu rows and %zu spare ones pass the limit of 2^24 rows",
                    scenes->room.end_row, rows);
    scenes->room.end_row += rows;
    return job_finish();
}

const crocket_scene_span *crocket_scenes_span(const crocket_scenes *scenes, size_t scene) {
    return scene < scenes->count ? &scenes->at[scene].span : NULL;
}

const crocket_asset_span *crocket_scenes_asset_span(const crocket_scenes *scenes,
                                                    const crocket_asset *asset) {
    const placed_asset *own = room_find(&scenes->room, asset);
    return own ? &own->span : NULL;
}

const crocket_asset_span *crocket_scenes_asset_after(const crocket_scenes *scenes,
                                                     uint64_t serial) {
    const asset_room *room = &scenes->room;
    uint32_t low = 0, high = room->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (room->placed[middle].span.serial <= serial)
            low = middle + 1;
        else
            high = middle;
    }
    return low < room->count ? &room->placed[low].span : NULL;
}
