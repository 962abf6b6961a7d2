#include "frontend/algorithms/simulation/height_field.h"

#include <math.h>

/* The sine. A terrain that is an input may rise by its whole height within a cell. */
static double steepest_slope(const mechanism_height_field *field, const double cell[2],
                             bool varies) {
    double most = varies ? hypot(1 / cell[0], 1 / cell[1]) : 0;
    for (int row = 0; row + 1 < field->rows && !varies; row++)
        for (int column = 0; column + 1 < field->columns; column++) {
            const double *low = field->heights + (size_t)row * (size_t)field->columns + column,
                         *high = low + field->columns;
            most = fmax(most, hypot((low[1] - low[0]) / cell[0], (high[1] - low[1]) / cell[1]));
            most = fmax(most, hypot((high[1] - high[0]) / cell[0], (high[0] - low[0]) / cell[1]));
        }
    return most * field->size[2] / hypot(1, most * field->size[2]);
}

static field_shape shape_of(const simulator *sim, const mechanism_height_field *field,
                            uint32_t first) {
    crocket_trace *trace = sim->trace;
    field_shape is = {.top = crocket_real(trace, field->size[2]),
                      .base = crocket_real(trace, field->size[3]),
                      .first = crocket_u32(trace, first)};
    double cell[2];
    for (int axis = 0; axis < 2; axis++) {
        int last = (axis ? field->rows : field->columns) - 1;
        cell[axis] = 2 * field->size[axis] / last;
        is.half[axis] = crocket_real(trace, field->size[axis]);
        is.cell[axis] = crocket_real(trace, cell[axis]);
        is.per_cell[axis] = crocket_real(trace, 1 / cell[axis]);
        is.last[axis] = crocket_u32(trace, (uint32_t)last);
    }
    is.steepest = crocket_real(trace, steepest_slope(field, cell, sim->terrain));
    return is;
}

height_field height_field_of(const simulator *sim, crocket_scalar asset) {
    int count = (int)sim->model->height_fields.count;
    field_shape *shapes = TRACE_NEW(sim->trace, field_shape, count);
    uint32_t first = 0;
    for (int f = 0; f < count; f++) {
        const mechanism_height_field *field = &sim->model->height_fields.at[f];
        shapes[f] = shape_of(sim, field, first);
        first += (uint32_t)field->rows * (uint32_t)field->columns;
    }
    height_field field = {.terrain = terrain_of(sim)};
    pick_record(sim->trace, shapes, count, asset, CROCKET_ALL(field.is));
    return field;
}

/* In cells, from the field's least corner. */
static crocket_scalar in_cells(const height_field *field, int axis, crocket_scalar coordinate) {
    return crocket_mul_add(coordinate, field->is.per_cell[axis],
                           times(crocket_cast(field->is.last[axis], CROCKET_REAL), 0.5));
}

crocket_scalar grid_line_before(const height_field *field, int axis, crocket_scalar coordinate) {
    return crocket_min(crocket_cast(in_cells(field, axis, coordinate), CROCKET_U32),
                       field->is.last[axis]);
}

crocket_vec3 grid_vertex(const height_field *field, const crocket_scalar at[2]) {
    crocket_vec3 vertex;
    for (int axis = 0; axis < 2; axis++)
        vertex.at[axis] = crocket_mul_add(crocket_cast(at[axis], CROCKET_REAL),
                                          field->is.cell[axis], crocket_neg(field->is.half[axis]));
    crocket_scalar index =
        crocket_mul_add(at[1], plus(field->is.last[0], 1), crocket_add(at[0], field->is.first));
    vertex.at[2] = crocket_mul(height_at(field->terrain, index), field->is.top);
    return vertex;
}

surface_point surface_at(const height_field *field, crocket_vec3 point) {
    crocket_scalar low[2], side[2], high[2], part[2];
    for (int axis = 0; axis < 2; axis++) {
        crocket_scalar last = field->is.last[axis];
        low[axis] = crocket_min(grid_line_before(field, axis, point.at[axis]),
                                crocket_sub(last, crocket_like(last, 1)));
        high[axis] = plus(low[axis], 1);
        part[axis] = within_unit(crocket_sub(in_cells(field, axis, point.at[axis]),
                                             crocket_cast(low[axis], CROCKET_REAL)));
    }
    crocket_scalar x_leads = crocket_less(part[1], part[0]);
    side[0] = crocket_select(x_leads, high[0], low[0]);
    side[1] = crocket_select(x_leads, low[1], high[1]);
    crocket_scalar start = grid_vertex(field, low).at[2], middle = grid_vertex(field, side).at[2],
                   rises[2] = {crocket_sub(middle, start),
                               crocket_sub(grid_vertex(field, high).at[2], middle)};
    surface_point found = {start, .vertex = {side[0], side[1]}};
    for (int axis = 0; axis < 2; axis++) {
        crocket_scalar rise = crocket_select(x_leads, rises[axis], rises[!axis]);
        found.height = crocket_mul_add(rise, part[axis], found.height);
        found.slope[axis] = crocket_mul(rise, field->is.per_cell[axis]);
    }
    replace_if(is_under(crocket_max(part[0], part[1]), 2.0 / 3), CROCKET_ALL(found.vertex),
               CROCKET_ALL(low));
    replace_if(is_over(crocket_min(part[0], part[1]), 1.0 / 3), CROCKET_ALL(found.vertex),
               CROCKET_ALL(high));
    return found;
}

crocket_vec3 surface_normal(surface_point point) {
    crocket_vec3 up = {
        {crocket_neg(point.slope[0]), crocket_neg(point.slope[1]), crocket_like(point.height, 1)}};
    return crocket_vec3_scale(up, crocket_reciprocal_sqrt(crocket_dot(up, up)));
}

field_fan fan_at(const height_field *field, const crocket_scalar at[2]) {
    static const int steps[FAN][2] = {{1, 0}, {1, 1}, {0, 1}, {-1, 0}, {-1, -1}, {0, -1}};
    field_fan fan = {.hub = grid_vertex(field, at)};
    for (int k = 0; k < FAN; k++) {
        crocket_scalar end[2], zero = crocket_like(fan.hub.at[0], 0);
        for (int axis = 0; axis < 2; axis++) {
            int step = steps[k][axis];
            crocket_scalar line = at[axis], one = crocket_like(line, 1);
            end[axis] = step > 0   ? crocket_min(plus(line, 1), field->is.last[axis])
                        : step < 0 ? crocket_sub(crocket_max(line, one), one)
                                   : line;
            fan.spokes[k].at[axis] = step ? crocket_select(crocket_equal(end[axis], line), zero,
                                                           times(field->is.cell[axis], step))
                                          : zero;
        }
        fan.spokes[k].at[2] = crocket_sub(grid_vertex(field, end).at[2], fan.hub.at[2]);
    }
    return fan;
}
