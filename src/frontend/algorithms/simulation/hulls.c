/* A kernel's searches in the tables of hull_tables.h. */
#include "frontend/algorithms/simulation/convex_parts.h"
#include "frontend/algorithms/simulation/hull_tables.h"
#include "util/error.h"

struct hull_tables {
    crocket_trace *trace;
    hull_place *places; /* null until the tables are filled */
    int place_count;
    crocket_array coordinates, tile_starts, tile_vertices, edge_starts, edges;
    crocket_array polygon_starts, polygon_corners, polygon_normals;
};

struct hull_tables *new_hull_tables(crocket_trace *trace) {
    struct hull_tables *hulls = TRACE_NEW(trace, struct hull_tables, 1);
    hulls->trace = trace;
    return hulls;
}

static crocket_array number_table(crocket_trace *trace, hull_numbers numbers) {
    crocket_array table = crocket_array_new(trace, numbers.count);
    for (size_t i = 0; i < table.count; i++)
        table.at[i] = crocket_u32(trace, numbers.at[i]);
    return table;
}

static crocket_array point_table(crocket_trace *trace, hull_points points) {
    crocket_array table = crocket_array_new(trace, points.count);
    for (size_t i = 0; i < table.count; i++)
        table.at[i] = crocket_constant(trace, CROCKET_F32, points.at[i]);
    return table;
}

static void fill_tables(struct hull_tables *hulls, const mechanism *model) {
    crocket_trace *trace = hulls->trace;
    arena *memory = arena_child(job_scratch());
    hull_lists lists = list_hulls(memory, model, MOST_CORNERS);
    hull_place *places = TRACE_NEW(trace, hull_place, model->meshes.count + 1);
    *hulls = (struct hull_tables){trace,
                                  places,
                                  (int)model->meshes.count + 1,
                                  point_table(trace, lists.vertices),
                                  number_table(trace, lists.tile_starts),
                                  number_table(trace, lists.tile_vertices),
                                  number_table(trace, lists.edge_starts),
                                  number_table(trace, lists.edges),
                                  number_table(trace, lists.polygon_starts),
                                  number_table(trace, lists.polygon_corners),
                                  point_table(trace, lists.polygon_normals)};
    for (uint32_t m = 0; m <= model->meshes.count; m++) {
        listed_hull listed = lists.hulls[m];
        places[m] = (hull_place){
            crocket_u32(trace, listed.first_tile), crocket_u32(trace, listed.side),
            crocket_u32(trace, listed.polygons_before), constant_vector(trace, listed.center),
            constant_vector(trace, listed.bounds)};
    }
    arena_destroy(memory);
}

const struct hull_tables *hull_tables_of(const simulator *sim) {
    struct hull_tables *hulls = sim->hulls ? sim->hulls : new_hull_tables(sim->trace);
    if (!hulls->places)
        fill_tables(hulls, sim->model);
    return hulls;
}

hull_place place_of_hull(const struct hull_tables *hulls, crocket_scalar asset) {
    hull_place place;
    pick_record(hulls->trace, hulls->places, hulls->place_count, asset, CROCKET_ALL(place));
    return place;
}

static crocket_vec3 point_in(crocket_array table, crocket_scalar number) {
    crocket_vec3 p;
    for (int i = 0; i < 3; i++)
        p.at[i] = crocket_cast(crocket_pick(table, plus(times(number, 3), i)), CROCKET_REAL);
    return p;
}

crocket_vec3 hull_point(const struct hull_tables *hulls, crocket_scalar vertex) {
    return point_in(hulls->coordinates, vertex);
}

typedef struct {
    crocket_scalar start, count;
} table_range;

static table_range range_of(crocket_array starts, crocket_scalar number) {
    crocket_scalar start = crocket_pick(starts, number);
    return (table_range){start, crocket_sub(crocket_pick(starts, plus(number, 1)), start)};
}

static crocket_scalar tile_of(hull_place place, crocket_vec3 direction) {
    struct {
        crocket_vec3 turned; /* with the main axis first */
        crocket_scalar face;
    } best = {direction, crocket_like(place.side, 0)};
    for (int axis = 1; axis < 3; axis++) {
        const crocket_scalar *d = direction.at;
        __typeof__(best) tried = {{{d[axis], d[(axis + 1) % 3], d[(axis + 2) % 3]}},
                                  crocket_like(place.side, 2 * axis)};
        replace_if(crocket_less(crocket_abs(best.turned.at[0]), crocket_abs(d[axis])),
                   CROCKET_ALL(best), CROCKET_ALL(tried));
    }
    crocket_scalar half = times(crocket_cast(place.side, CROCKET_REAL), 0.5),
                   scale = crocket_mul(half, finite_reciprocal(crocket_abs(best.turned.at[0]))),
                   last = crocket_sub(place.side, crocket_like(place.side, 1)),
                   tile = crocket_add(best.face,
                                      crocket_cast(is_under(best.turned.at[0], 0), CROCKET_U32));
    for (int i = 1; i < 3; i++) {
        crocket_scalar along = crocket_mul_add(best.turned.at[i], scale, half);
        tile =
            crocket_mul_add(tile, place.side, crocket_min(crocket_cast(along, CROCKET_U32), last));
    }
    return crocket_add(place.first_tile, tile);
}

crocket_scalar hull_support(const struct hull_tables *hulls, hull_place place,
                            crocket_vec3 direction) {
    table_range range = range_of(hulls->tile_starts, tile_of(place, direction));
    crocket_scalar k = crocket_map(range.count);
    crocket_suggest_rounds(hulls->trace, 12);
    crocket_scalar vertex = crocket_pick(hulls->tile_vertices, crocket_add(range.start, k));
    crocket_reduce_min(crocket_neg(crocket_dot(hull_point(hulls, vertex), direction)),
                       CROCKET_ALL(vertex));
    return vertex;
}

/* Of the faces at the farthest vertex. An edge that lies flat counts for more than a face that is
 * nearly level, so that a mesh which stands on an edge gets both its ends. */
void find_hull_face(const struct hull_tables *hulls, hull_place place, crocket_vec3 direction,
                    convex_face *face) {
    crocket_scalar apex = hull_support(hulls, place, direction);
    table_range ring = range_of(hulls->edge_starts, apex);
    struct {
        crocket_scalar polygon, ends[2];
        crocket_vec3 normal;
    } best;
    crocket_scalar k = crocket_map(ring.count), zero = crocket_like(k, 0), falls[2], edges[2];
    crocket_suggest_rounds(hulls->trace, 6);
    crocket_scalar numbers[2] = {
        k, crocket_select(crocket_less(plus(k, 1), ring.count), plus(k, 1), zero)};
    crocket_vec3 sides[2];
    for (int i = 0; i < 2; i++) {
        edges[i] = crocket_pick(hulls->edges, crocket_add(ring.start, numbers[i]));
        best.ends[i] = crocket_and(edges[i], crocket_like(k, MOST_HULL_VERTICES - 1));
        sides[i] = vec3_sub(hull_point(hulls, best.ends[i]), hull_point(hulls, apex));
        falls[i] =
            crocket_neg(crocket_mul(crocket_dot(sides[i], direction),
                                    finite_reciprocal_sqrt(crocket_dot(sides[i], sides[i]))));
    }
    crocket_scalar own = crocket_shift_right(edges[0], crocket_like(k, HULL_VERTEX_BITS));
    best.polygon = crocket_select(is_over(own, 0), crocket_add(own, place.polygons_before), zero);
    best.normal = unit_along(crocket_cross(sides[0], sides[1]));
    crocket_vec3 listed = point_in(hulls->polygon_normals, best.polygon);
    replace_if(is_over(best.polygon, 0), CROCKET_ALL(best.normal), CROCKET_ALL(listed));
    crocket_reduce_min(
        crocket_sub(times(crocket_min(falls[0], falls[1]), 2), crocket_dot(best.normal, direction)),
        CROCKET_ALL(best));

    table_range corners = range_of(hulls->polygon_starts, best.polygon);
    face->count = crocket_select(is_over(best.polygon, 0), corners.count, crocket_like(apex, 3));
    face->normal = best.normal;
    face->first_corner = corners.start;
    face->vertices[0] = apex;
    face->vertices[1] = best.ends[0];
    face->vertices[2] = best.ends[1];
}

crocket_vec3 hull_corner(const struct hull_tables *hulls, const convex_face *face,
                         crocket_scalar number) {
    crocket_scalar listed = crocket_pick(hulls->polygon_corners,
                                         crocket_add(face->first_corner, number)),
                   own = crocket_select(
                       is_under(number, 1), face->vertices[0],
                       crocket_select(is_under(number, 2), face->vertices[1], face->vertices[2]));
    return hull_point(hulls, crocket_select(is_over(face->first_corner, 0), listed, own));
}
