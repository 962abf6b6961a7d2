/* Several contacts where flat parts meet. Seen along the normal, each shape turns a convex polygon
 * to the other, and the corners of their overlap are the candidates. Each such corner is where an
 * edge of one polygon enters the other. */
#include "frontend/algorithms/simulation/convex_parts.h"
#include "frontend/trace/unset_matrix.h"

/* ---- Candidates ---- */

enum { WITH_NORMALS = 7, WITHOUT_NORMALS = 4 };

candidate_list new_candidates(crocket_trace *trace, int capacity, const crocket_vec3 *normal) {
    return (candidate_list){unset_matrix(trace, CROCKET_REAL, (size_t)capacity,
                                         normal ? WITHOUT_NORMALS : WITH_NORMALS),
                            crocket_u32(trace, 0),
                            normal ? *normal : crocket_vec3_constant(trace, 0, 0, 0)};
}

static crocket_array stored_part(const candidate_list *list, touch_candidate *candidate) {
    return (crocket_array){CROCKET_ALL(*candidate).at, list->rows.columns};
}

void offer_candidate(candidate_list *list, touch_candidate added, crocket_scalar margin) {
    write_row(list->rows, list->count, stored_part(list, &added));
    list->count =
        crocket_add(list->count, crocket_cast(crocket_less(added.gap, margin), CROCKET_U32));
}

static touch_candidate candidate_at(const candidate_list *list, crocket_scalar row) {
    touch_candidate candidate = {.normal = list->normal};
    read_row(list->rows, row, stored_part(list, &candidate));
    return candidate;
}

void add_deepest(candidate_list *list, convex_gap between, crocket_scalar least,
                 crocket_scalar size, crocket_scalar margin) {
    crocket_scalar slack = crocket_mul_add(size, crocket_like(size, 5e-4), between.gap),
                   is_needless = crocket_less(least, crocket_min(slack, margin));
    touch_candidate deepest = {
        crocket_vec3_scale_add(between.normal, times(between.gap, 0.5), between.on_first),
        crocket_select(is_needless, crocket_like(size, NO_TOUCH), between.gap), between.normal};
    offer_candidate(list, deepest, margin);
}

/* ---- Clipping, in a frame whose z is the line of sight ---- */

typedef struct {
    crocket_scalar count;
    crocket_vec3 slope; /* its height is slope . (x, y, 1) */
} polygon;

/* One that is seen nearly edge on has no corners. The second shape's is seen from behind. */
static polygon write_polygon(crocket_trace *trace, crocket_matrix corners, int side,
                             const convex_shape *shape, crocket_transform placement,
                             convex_face face) {
    crocket_vec3 normal = crocket_mat3_apply(placement.rotation, face.normal);
    normal = side ? crocket_vec3_neg(normal) : normal;
    polygon out = {
        .count = crocket_select(is_over(normal.at[2], 0.05), face.count, crocket_u32(trace, 0))};
    placement.translation.at[2] = crocket_add(
        placement.translation.at[2], side ? crocket_neg(shape->rounding) : shape->rounding);
    crocket_scalar level = crocket_real(trace, 0);
    crocket_scalar k = crocket_loop(at_most(out.count, MOST_CORNERS), CROCKET_ALL(level));
    crocket_suggest_rounds(trace, 4);
    crocket_vec3 corner = place_point(placement, face_corner(trace, shape, &face, k));
    write_row(corners, side ? crocket_sub(plus(out.count, MOST_CORNERS - 1), k) : k,
              CROCKET_ALL(corner));
    level = crocket_dot(normal, corner);
    crocket_loop_end(trace, CROCKET_ALL(level));
    out.slope = crocket_vec3_scale(
        (crocket_vec3){{crocket_neg(normal.at[0]), crocket_neg(normal.at[1]), level}},
        crocket_reciprocal(at_least(normal.at[2], 0.05)));
    return out;
}

/* The part of a segment, from 0 to 1, that is within a polygon which has grown by `slack`. */
typedef struct {
    crocket_scalar enters, leaves;
} span;

static span clip_segment(crocket_trace *trace, const crocket_vec3 ends[2], crocket_matrix corners,
                         crocket_scalar first, crocket_scalar count, crocket_scalar slack) {
    struct {
        span inside;
        crocket_scalar from[2];
    } at = {.inside = {crocket_real(trace, 0), crocket_real(trace, 1)}};
    read_row(corners, crocket_sub(crocket_add(first, count), crocket_u32(trace, 1)),
             CROCKET_ALL(at.from));
    crocket_scalar k = crocket_loop(count, CROCKET_ALL(at)), to[2], depths[2];
    crocket_suggest_rounds(trace, 4);
    read_row(corners, crocket_add(first, k), CROCKET_ALL(to));
    crocket_scalar x = crocket_sub(to[0], at.from[0]), y = crocket_sub(to[1], at.from[1]),
                   room = crocket_mul(crocket_add(crocket_abs(x), crocket_abs(y)), slack);
    for (int i = 0; i < 2; i++)
        depths[i] = crocket_mul_add(x, crocket_sub(ends[i].at[1], to[1]),
                                    crocket_mul_add(y, crocket_sub(to[0], ends[i].at[0]), room));
    crocket_scalar change = crocket_abs(crocket_sub(depths[0], depths[1])),
                   part = crocket_mul(crocket_abs(depths[0]), finite_reciprocal(change));
    crocket_scalar starts_out = is_under(depths[0], 0), ends_out = is_under(depths[1], 0);
    at.inside.enters =
        crocket_select(starts_out, crocket_max(at.inside.enters, part), at.inside.enters);
    part = crocket_select(starts_out, crocket_like(part, -1), part);
    at.inside.leaves =
        crocket_select(ends_out, crocket_min(at.inside.leaves, part), at.inside.leaves);
    assign(CROCKET_ALL(at.from), CROCKET_ALL(to));
    crocket_loop_end(trace, CROCKET_ALL(at));
    return at.inside;
}

typedef struct {
    crocket_matrix corners; /* the second polygon's start at MOST_CORNERS */
    polygon polygons[2];
    crocket_scalar edge_counts[2]; /* how many edges of each are to be clipped */
    crocket_scalar slack;
} polygon_pair;

/* Where an edge enters the other polygon; NO_TOUCH if it does not. The first's edges come first. */
static touch_candidate entry_of_edge(crocket_trace *trace, const polygon_pair *pair,
                                     crocket_scalar edge) {
    crocket_scalar is_first = crocket_less(edge, pair->edge_counts[0]),
                   zero = crocket_u32(trace, 0),
                   start = crocket_select(is_first, zero, crocket_u32(trace, MOST_CORNERS)),
                   k = crocket_select(is_first, edge, crocket_sub(edge, pair->edge_counts[0]));
    polygon both[2] = {pair->polygons[1], pair->polygons[0]},
            in_order[2] = {pair->polygons[0], pair->polygons[1]};
    replace_if(is_first, CROCKET_ALL(both), CROCKET_ALL(in_order));
    crocket_scalar next = crocket_select(crocket_less(plus(k, 1), both[0].count), plus(k, 1), zero);
    crocket_vec3 ends[2];
    read_row(pair->corners, crocket_add(start, k), CROCKET_ALL(ends[0]));
    read_row(pair->corners, crocket_add(start, next), CROCKET_ALL(ends[1]));
    span inside = clip_segment(trace, ends, pair->corners,
                               crocket_sub(crocket_u32(trace, MOST_CORNERS), start), both[1].count,
                               pair->slack);
    crocket_vec3 point =
        crocket_vec3_scale_add(vec3_sub(ends[1], ends[0]), at_most(inside.enters, 1), ends[0]);
    crocket_scalar height = crocket_dot(
        both[1].slope, (crocket_vec3){{point.at[0], point.at[1], crocket_real(trace, 1)}});
    crocket_scalar rise = crocket_sub(height, point.at[2]);
    point.at[2] = crocket_mul_add(rise, crocket_real(trace, 0.5), point.at[2]);
    return (touch_candidate){
        point, .gap = crocket_select(crocket_less_equal(inside.enters, inside.leaves),
                                     crocket_select(is_first, rise, crocket_neg(rise)),
                                     crocket_real(trace, NO_TOUCH))};
}

/* A segment cannot clip, so only its own edges count. Of two parallel segments the second gets a
 * little width, and two that cross are left to the deepest point. */
static polygon_pair facing_polygons(crocket_trace *trace, const convex_shape shapes[2],
                                    crocket_transform frame) {
    crocket_transform poses[2];
    convex_face faces[2];
    for (int side = 0; side < 2; side++) {
        poses[side] = seen_from(frame, shapes[side].pose);
        crocket_vec3 up = crocket_transpose(poses[side].rotation).column[2];
        faces[side] = supporting_face(trace, &shapes[side], side ? crocket_vec3_neg(up) : up);
    }
    crocket_scalar zero = crocket_real(trace, 0), none = crocket_u32(trace, 0),
                   are_segments = crocket_and(faces[0].is_segment, faces[1].is_segment),
                   cosine = crocket_dot(poses[0].rotation.column[2], poses[1].rotation.column[2]),
                   widths[2] = {zero, crocket_select(are_segments,
                                                     times(shapes[1].ellipsoid.at[0], 0.02), zero)};
    polygon_pair pair = {
        unset_matrix(trace, CROCKET_REAL, (size_t)2 * MOST_CORNERS, 3),
        .slack = times(crocket_add(shape_reach(&shapes[0]), shape_reach(&shapes[1])), 1e-6)};
    for (int side = 0; side < 2; side++) {
        crocket_vec3 thin = crocket_vec3_scale(faces[side].axes[1], widths[side]);
        replace_if(faces[side].is_segment, CROCKET_ALL(faces[side].axes[1]), CROCKET_ALL(thin));
        pair.polygons[side] =
            write_polygon(trace, pair.corners, side, &shapes[side], poses[side], faces[side]);
    }
    crocket_scalar is_needless =
        crocket_or(is_under(crocket_min(pair.polygons[0].count, pair.polygons[1].count), 1),
                   crocket_and(are_segments, is_under(crocket_abs(cosine), 0.995)));
    crocket_scalar is_skipped[2] = {crocket_and(faces[1].is_segment, crocket_not(are_segments)),
                                    faces[0].is_segment};
    for (int side = 0; side < 2; side++)
        pair.edge_counts[side] = crocket_select(crocket_or(is_needless, is_skipped[side]), none,
                                                pair.polygons[side].count);
    return pair;
}

crocket_scalar add_clipped_faces(crocket_trace *trace, candidate_list *list,
                                 const convex_shape shapes[2], convex_gap between,
                                 const crocket_vec3 *view, crocket_scalar margin) {
    crocket_vec3 along = view ? *view : between.normal, tangent = default_tangent(along);
    crocket_scalar cosine = view ? crocket_dot(along, between.normal) : crocket_real(trace, 1);
    crocket_transform frame = {between.on_first, {{tangent, crocket_cross(along, tangent), along}}};
    polygon_pair pair = facing_polygons(trace, shapes, frame);
    struct {
        crocket_scalar count, least;
    } at = {list->count, crocket_real(trace, NO_TOUCH)};
    crocket_scalar edge =
        crocket_loop(crocket_add(pair.edge_counts[0], pair.edge_counts[1]), CROCKET_ALL(at));
    crocket_suggest_rounds(trace, 8);
    touch_candidate found = entry_of_edge(trace, &pair, edge);
    found =
        (touch_candidate){place_point(frame, found.point),
                          crocket_max(crocket_mul(found.gap, cosine), between.gap), between.normal};
    list->count = at.count;
    offer_candidate(list, found, margin);
    at.count = list->count;
    at.least = crocket_min(at.least, found.gap);
    crocket_loop_end(trace, CROCKET_ALL(at));
    list->count = at.count;
    return at.least;
}

/* ---- Keeping four ---- */

static touch_candidate begin_choice(const candidate_list *list) {
    return candidate_at(list, crocket_map(list->count));
}

/* The candidate with the greatest score, which is in use if that is above `least`. */
static touch_candidate end_choice(const candidate_list *list, touch_candidate each,
                                  crocket_scalar score, crocket_scalar least) {
    crocket_scalar key = crocket_reduce_min(crocket_neg(score), stored_part(list, &each));
    each.gap = crocket_select(crocket_less(least, crocket_neg(key)), each.gap,
                              crocket_like(least, NO_TOUCH));
    return each;
}

/* Twice the area of a, b and the point, which is positive if they turn left about the normal. */
static crocket_scalar turn_of(crocket_vec3 normal, crocket_vec3 a, crocket_vec3 b,
                              crocket_vec3 point) {
    return crocket_dot(crocket_cross(normal, vec3_sub(b, a)), vec3_sub(point, a));
}

void spread_candidates(const candidate_list *list, crocket_scalar size,
                       touch_candidate kept[SPREAD_TOUCHES]) {
    /* A slight bias makes the choice the same at every step while a face lies flat. */
    crocket_vec3 bias = {
        {crocket_like(size, 4e-4), crocket_like(size, 2.5e-4), crocket_like(size, 1.5e-4)}};
    crocket_scalar apart = times(size, 2e-3);
    touch_candidate each = begin_choice(list);
    kept[0] = end_choice(list, each, crocket_neg(crocket_dot_add(bias, each.point, each.gap)),
                         crocket_like(size, -NO_TOUCH));
    crocket_vec3 a = kept[0].point, normal = kept[0].normal;

    each = begin_choice(list);
    crocket_vec3 away = vec3_sub(each.point, a);
    kept[1] = end_choice(list, each, crocket_dot(away, away), crocket_mul(apart, apart));
    crocket_vec3 b = kept[1].point;

    crocket_scalar least_area =
        crocket_mul(apart, crocket_max(apart, quick_length(vec3_sub(b, a))));
    each = begin_choice(list);
    kept[2] = end_choice(list, each, crocket_abs(turn_of(normal, a, b, each.point)), least_area);
    crocket_vec3 c = kept[2].point, flipped = crocket_vec3_neg(normal);

    replace_if(is_over(turn_of(normal, a, b, c), 0), CROCKET_ALL(normal), CROCKET_ALL(flipped));
    each = begin_choice(list);
    crocket_scalar outside = crocket_max(
        turn_of(normal, a, b, each.point),
        crocket_max(turn_of(normal, b, c, each.point), turn_of(normal, c, a, each.point)));
    kept[3] = end_choice(list, each, outside, least_area);
}

/* ---- Results ---- */

touch_list unused_touches(crocket_trace *trace, int count) {
    touch_list list = {.count = count};
    for (int i = 0; i < count; i++)
        list.at[i] =
            (touch){crocket_real(trace, NO_TOUCH), crocket_vec3_constant(trace, 0, 0, 0),
                    crocket_vec3_constant(trace, 0, 0, 1), crocket_vec3_constant(trace, 0, 1, 0)};
    return list;
}

crocket_array touch_scalars(touch_list *list) {
    return crocket_array_view(list->at, (size_t)list->count * sizeof *list->at);
}

touch_list touches_in(crocket_transform frame, const touch_candidate *candidates, int count) {
    touch_list list = {.count = count};
    for (int i = 0; i < count; i++) {
        crocket_vec3 normal = crocket_mat3_apply(frame.rotation, candidates[i].normal);
        list.at[i] = (touch){candidates[i].gap, place_point(frame, candidates[i].point), normal,
                             default_tangent(normal)};
    }
    return list;
}
