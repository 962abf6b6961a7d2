/* Any convex shape on a height field: it meets the prism under each triangle in turn. */
#include "frontend/algorithms/simulation/field_search.h"

/* What is known after some of the prisms. */
typedef struct {
    crocket_scalar count, least; /* of the candidates, and their least gap */
    convex_gap spare;            /* the deepest buried contact, in case no other is as deep */
} prism_tally;

/* A prism's walls and edges are mostly inside the terrain, and must not push. A contact is on one
 * of those if the surface just beyond it rises above the contact's plane. */
static crocket_scalar is_buried(const field_search *s, convex_gap between, crocket_vec3 up) {
    const field_shape *is = &s->field.is;
    crocket_vec3 normal = between.normal, from = crocket_vec3_add(between.on_first, s->origin),
                 lean = across_axis(crocket_vec3_scale_add(up, crocket_neg(normal.at[2]),
                                                           crocket_vec3_scale(normal, up.at[2])));
    crocket_scalar step = times(crocket_min(crocket_min(is->cell[0], is->cell[1]), s->size), 0.05);
    crocket_vec3 probe = crocket_vec3_scale_add(unit_along(lean), step, from);
    probe.at[2] = surface_at(&s->field, probe).height;
    crocket_scalar rises =
        crocket_less(times(step, 0.01), crocket_dot(normal, vec3_sub(probe, from)));
    for (int axis = 0; axis < 2; axis++)
        rises = crocket_and(rises, crocket_less(crocket_abs(probe.at[axis]), is->half[axis]));
    crocket_scalar is_beneath = crocket_less(s->center.at[2], crocket_neg(is->base));
    return crocket_and(crocket_or(rises, is_under(normal.at[2], -0.01)), crocket_not(is_beneath));
}

static crocket_scalar is_in_column(const crocket_vec3 top[3], crocket_vec3 point) {
    crocket_scalar least;
    for (int i = 0; i < 3; i++) {
        crocket_scalar turn =
            crocket_cross(vec3_sub(top[(i + 1) % 3], top[i]), vec3_sub(point, top[i])).at[2];
        least = i ? crocket_min(least, turn) : turn;
    }
    return is_over(least, 0);
}

/* Of a point of the shape, from the triangle's plane. */
static convex_gap gap_above(const crocket_vec3 top[3], crocket_vec3 up, crocket_vec3 point) {
    crocket_scalar height = crocket_dot(up, vec3_sub(point, top[0]));
    return (convex_gap){height, up, crocket_vec3_scale_add(up, crocket_neg(height), point)};
}

/* `lowest` is the shape's lowest point along `up`. If that is over the triangle, it is the contact.
 * A buried contact leaves only the part of the shape's face that is straight under the triangle,
 * and a spare. */
static void meet_prism(const field_search *s, prism_tally *found, const crocket_vec3 top[3],
                       crocket_vec3 up, crocket_vec3 lowest) {
    crocket_scalar low = crocket_min(crocket_min(top[0].at[2], top[1].at[2]), top[2].at[2]),
                   deep = crocket_sub(crocket_min(low, s->center.at[2]), times(s->size, 3));
    convex_shape shapes[2] = {
        prism_under(s->trace, top, crocket_max(deep, crocket_neg(s->field.is.base))), s->shape};
    struct {
        convex_gap between, spare;
        crocket_scalar is_buried;
    } met = {gap_above(top, up, lowest), found->spare, crocket_constant(s->trace, CROCKET_BOOL, 0)};

    crocket_if(crocket_not(crocket_and(is_over_field(s, 0), is_in_column(top, lowest))),
               CROCKET_ALL(met));
    convex_gap between = signed_gap(s->trace, shapes, up, s->margin),
               lifted = {between.gap, up, between.on_first};
    met.is_buried = crocket_and(crocket_less(between.gap, s->margin), is_buried(s, between, up));
    replace_if(crocket_not(met.is_buried), CROCKET_ALL(met.between), CROCKET_ALL(between));
    replace_if(crocket_and(met.is_buried, crocket_less(lifted.gap, met.spare.gap)),
               CROCKET_ALL(met.spare), CROCKET_ALL(lifted));
    crocket_if_end(s->trace, CROCKET_ALL(met));
    found->spare = met.spare;

    crocket_if(crocket_less(met.between.gap, s->margin), CROCKET_ALL(*found));
    candidate_list list = {s->list.rows, found->count, s->list.normal};
    crocket_vec3 view = met.between.normal, vertical = crocket_vec3_constant(s->trace, 0, 0, 1);
    replace_if(met.is_buried, CROCKET_ALL(view), CROCKET_ALL(vertical));
    crocket_scalar least =
        add_clipped_faces(s->trace, &list, shapes, met.between, &view, s->margin);
    met.between.gap = crocket_select(met.is_buried, crocket_like(least, NO_TOUCH), met.between.gap);
    add_deepest(&list, met.between, least, s->size, s->margin);
    found->count = list.count;
    found->least = crocket_min(found->least, crocket_min(least, met.between.gap));
    crocket_if_end(s->trace, CROCKET_ALL(*found));
}

/* Triangles 2 c and 2 c + 1 of a row are those of column c. */
static void meet_triangle(const field_search *s, prism_tally *found, crocket_scalar number,
                          crocket_scalar row) {
    crocket_scalar one = crocket_like(row, 1), column = crocket_shift_right(number, one),
                   is_upper = crocket_and(number, one),
                   corners[3][2] = {{column, row},
                                    {plus(column, 1), crocket_add(row, is_upper)},
                                    {crocket_sub(plus(column, 1), is_upper), plus(row, 1)}};
    crocket_vec3 top[3];
    for (int i = 0; i < 3; i++)
        top[i] = vec3_sub(grid_vertex(&s->field, corners[i]), s->origin);
    crocket_vec3 up = unit_along(crocket_cross(vec3_sub(top[1], top[0]), vec3_sub(top[2], top[0])));
    crocket_scalar high = crocket_max(crocket_max(top[0].at[2], top[1].at[2]), top[2].at[2]);
    crocket_if(
        crocket_and(crocket_less(crocket_sub(s->center.at[2], high), bound_on_axis(s, 2)),
                    crocket_less(crocket_dot(up, vec3_sub(s->center, top[0])), bound_along(s, up))),
        CROCKET_ALL(*found));
    crocket_vec3 down = crocket_vec3_neg(up),
                 lowest =
                     crocket_vec3_scale_add(down, s->shape.rounding, core_support(&s->shape, down));
    crocket_if(crocket_less(gap_above(top, up, lowest).gap, s->margin), CROCKET_ALL(*found));
    meet_prism(s, found, top, up, lowest);
    crocket_if_end(s->trace, CROCKET_ALL(*found));
    crocket_if_end(s->trace, CROCKET_ALL(*found));
}

void meet_prisms(field_search *s) {
    crocket_scalar none = crocket_real(s->trace, NO_TOUCH), at[2];
    prism_tally found = {s->list.count, none, {none, s->origin, s->origin}};
    crocket_array after_count = {CROCKET_ALL(found).at + 1, CROCKET_ALL(found).count - 1};
    begin_cells(s, EACH_TRIANGLE, after_count, at);
    found.count = s->list.count;
    meet_triangle(s, &found, at[0], at[1]);
    s->list.count = found.count;
    end_cells(s, after_count);
    add_deepest(&s->list, found.spare, found.least, s->size, s->margin);
}
