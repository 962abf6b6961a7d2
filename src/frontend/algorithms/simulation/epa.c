/* The expanding polytope algorithm (van den Bergen, 2001). A polytope grows inside the cores'
 * difference, always at the face that is nearest to the origin, until that face is on the boundary.
 * Distances have signs, so the polytope need not hold the origin at first.
 *
 * The answer is the best of the directions that were tried on the shapes themselves. So however the
 * search rounds or ends, moving them by the depth along the normal parts them. */
#include "frontend/algorithms/simulation/convex_parts.h"
#include "frontend/trace/unset_matrix.h"

/* A set of vertices is the bits of a u32. */
enum { MOST_VERTICES = 32, MOST_FACES = 2 * MOST_VERTICES - 4, VERTEX_BITS = 5 };

typedef struct {
    crocket_vec3 normal;
    crocket_scalar distance;
} face_plane;

typedef struct {
    crocket_trace *trace;
    crocket_matrix vertices;      /* difference_points */
    crocket_matrix planes, faces; /* the latter packs three vertices */
    crocket_matrix heads, tails;  /* by vertex: where edges of removed faces lead, and come from */
    crocket_scalar face_count;
} polytope;

static crocket_scalar bit_of(crocket_scalar vertex) {
    return crocket_shift_left(crocket_like(vertex, 1), vertex);
}

static void read_corners(const polytope *p, crocket_scalar face, crocket_scalar corners[3]) {
    crocket_scalar packed = entry(p->faces, face);
    for (int i = 0; i < 3; i++)
        corners[i] = crocket_and(crocket_shift_right(packed, crocket_like(packed, i * VERTEX_BITS)),
                                 crocket_like(packed, MOST_VERTICES - 1));
}

static crocket_vec3 offset_of(const polytope *p, crocket_scalar vertex) {
    crocket_vec3 offset;
    read_row(p->vertices, vertex, CROCKET_ALL(offset));
    return offset;
}

static void add_vertex(const polytope *p, crocket_scalar number, difference_point point) {
    write_row(p->vertices, number, CROCKET_ALL(point));
    set_entry(p->heads, number, crocket_like(number, 0));
    set_entry(p->tails, number, crocket_like(number, 0));
}

/* One without area is never the nearest. */
static face_plane plane_through(crocket_vec3 a, crocket_vec3 b, crocket_vec3 c) {
    crocket_vec3 normal = crocket_cross(vec3_sub(b, a), vec3_sub(c, b));
    crocket_scalar squared = crocket_dot(normal, normal);
    normal = crocket_vec3_scale(normal, finite_reciprocal_sqrt(squared));
    return (face_plane){normal, crocket_select(is_over(squared, 1e-36), crocket_dot(normal, a),
                                               crocket_like(squared, NO_TOUCH))};
}

static void add_face(polytope *p, crocket_scalar a, crocket_scalar b, crocket_scalar c,
                     face_plane plane) {
    crocket_scalar base = crocket_like(a, MOST_VERTICES);
    write_row(p->planes, p->face_count, CROCKET_ALL(plane));
    set_entry(p->faces, p->face_count, crocket_mul_add(crocket_mul_add(c, base, b), base, a));
    p->face_count = at_most(plus(p->face_count, 1), MOST_FACES);
}

/* A triangle with two sides. */
static polytope flat_polytope(crocket_trace *trace, const difference_point start[3]) {
    polytope p = {trace, .face_count = crocket_u32(trace, 0)};
    p.vertices = unset_matrix(trace, CROCKET_REAL, MOST_VERTICES, 6);
    p.planes = unset_matrix(trace, CROCKET_REAL, MOST_FACES, 4);
    p.faces = unset_matrix(trace, CROCKET_U32, MOST_FACES, 1);
    p.heads = unset_matrix(trace, CROCKET_U32, MOST_VERTICES, 1);
    p.tails = unset_matrix(trace, CROCKET_U32, MOST_VERTICES, 1);
    crocket_scalar numbers[3];
    for (int i = 0; i < 3; i++) {
        numbers[i] = crocket_u32(trace, i);
        add_vertex(&p, numbers[i], start[i]);
    }
    face_plane front = plane_through(start[0].offset, start[1].offset, start[2].offset);
    add_face(&p, numbers[0], numbers[1], numbers[2], front);
    add_face(&p, numbers[0], numbers[2], numbers[1],
             (face_plane){crocket_vec3_neg(front.normal), crocket_neg(front.distance)});
    return p;
}

static face_plane nearest_plane(const polytope *p) {
    face_plane plane;
    crocket_scalar face = crocket_map(p->face_count);
    face = crocket_reduce_argmin(crocket_read(p->planes, face, crocket_like(face, 3)),
                                 (crocket_array){0});
    read_row(p->planes, face, CROCKET_ALL(plane));
    return plane;
}

/* Notes the face's edges, and moves the last face into its place. Gives its vertices. */
static crocket_scalar remove_face(polytope *p, crocket_scalar face) {
    crocket_scalar corners[3], all = crocket_like(face, 0);
    read_corners(p, face, corners);
    for (int i = 0; i < 3; i++) {
        crocket_scalar at = corners[i];
        set_entry(p->heads, at, crocket_or(entry(p->heads, at), bit_of(corners[(i + 1) % 3])));
        set_entry(p->tails, at, crocket_or(entry(p->tails, at), bit_of(corners[(i + 2) % 3])));
        all = crocket_or(all, bit_of(at));
    }
    face_plane plane;
    p->face_count = crocket_sub(p->face_count, crocket_like(face, 1));
    read_row(p->planes, p->face_count, CROCKET_ALL(plane));
    write_row(p->planes, face, CROCKET_ALL(plane));
    set_entry(p->faces, face, entry(p->faces, p->face_count));
    return all;
}

/* Removes the faces that the point is above, and gives their vertices. */
static crocket_scalar remove_faces_under(polytope *p, crocket_vec3 point,
                                         crocket_scalar tolerance) {
    crocket_scalar last = crocket_sub(p->face_count, crocket_u32(p->trace, 1)),
                   state[2] = {p->face_count, crocket_u32(p->trace, 0)};
    crocket_scalar face = crocket_sub(last, crocket_loop(p->face_count, CROCKET_ALL(state)));
    face_plane plane;
    read_row(p->planes, face, CROCKET_ALL(plane));
    crocket_if(
        crocket_less(crocket_add(plane.distance, tolerance), crocket_dot(plane.normal, point)),
        CROCKET_ALL(state));
    p->face_count = state[0];
    state[1] = crocket_or(state[1], remove_face(p, face));
    state[0] = p->face_count;
    crocket_if_end(p->trace, CROCKET_ALL(state));
    crocket_loop_end(p->trace, CROCKET_ALL(state));
    p->face_count = state[0];
    return state[1];
}

/* A loop over a set of vertices, which also carries the number of faces. */
typedef struct {
    crocket_scalar left, face_count;
} vertex_loop;

static crocket_scalar begin_vertices(polytope *p, crocket_scalar set, vertex_loop *loop) {
    *loop = (vertex_loop){set, p->face_count};
    crocket_loop(times(at_most(set, 1), MOST_VERTICES), CROCKET_ALL(*loop));
    p->face_count = loop->face_count;
    crocket_scalar vertex = at_most(crocket_lowest_bit(loop->left), MOST_VERTICES - 1);
    loop->left = crocket_xor(loop->left, bit_of(vertex));
    return vertex;
}

static void end_vertices(polytope *p, vertex_loop *loop) {
    loop->face_count = p->face_count;
    crocket_loop_end_if(is_under(loop->left, 1), CROCKET_ALL(*loop));
    p->face_count = loop->face_count;
}

/* The rim of the hole is the edges that were removed in one direction only. */
static void close_hole(polytope *p, crocket_scalar touched, crocket_scalar apex,
                       crocket_vec3 point) {
    vertex_loop outer, inner;
    crocket_scalar from = begin_vertices(p, touched, &outer), none = crocket_like(from, 0);
    crocket_suggest_rounds(p->trace, 5);
    crocket_scalar rim = crocket_and(entry(p->heads, from), crocket_not(entry(p->tails, from)));
    set_entry(p->heads, from, none);
    set_entry(p->tails, from, none);
    crocket_scalar to = begin_vertices(p, rim, &inner);
    crocket_suggest_rounds(p->trace, 1);
    add_face(p, from, to, apex, plane_through(offset_of(p, from), offset_of(p, to), point));
    end_vertices(p, &inner);
    end_vertices(p, &outer);
}

/* Where the ray from the origin along the normal leaves the polytope. Several faces may lie in the
 * nearest plane, so this looks for the one with the ray farthest inside. */
static crocket_vec3 witness_along(const polytope *p, crocket_vec3 normal) {
    struct {
        crocket_scalar corners[3], weights[3];
    } hit;
    crocket_scalar face = crocket_map(p->face_count);
    read_corners(p, face, hit.corners);
    for (int i = 0; i < 3; i++) {
        crocket_vec3 a = offset_of(p, hit.corners[(i + 1) % 3]),
                     b = offset_of(p, hit.corners[(i + 2) % 3]);
        hit.weights[i] = crocket_dot(normal, crocket_cross(a, vec3_sub(b, a)));
    }
    crocket_scalar *w = hit.weights, sum = crocket_add(crocket_add(w[0], w[1]), w[2]);
    crocket_scalar least = crocket_min(crocket_min(w[0], w[1]), w[2]);
    crocket_reduce_min(crocket_select(is_over(sum, 0),
                                      crocket_neg(crocket_mul(least, finite_reciprocal(sum))),
                                      crocket_like(sum, NO_TOUCH)),
                       CROCKET_ALL(hit));
    difference_point corners[3];
    for (int i = 0; i < 3; i++)
        read_row(p->vertices, hit.corners[i], CROCKET_ALL(corners[i]));
    crocket_vec3 point = corners[0].on_first;
    crocket_scalar scale = finite_reciprocal(crocket_add(crocket_add(w[0], w[1]), w[2]));
    for (int i = 1; i < 3; i++)
        point = crocket_vec3_scale_add(vec3_sub(corners[i].on_first, corners[0].on_first),
                                       at_most(at_least(crocket_mul(w[i], scale), -4), 4), point);
    return point;
}

convex_gap expand_polytope(crocket_trace *trace, const convex_shape shapes[2],
                           const difference_point start[3], convex_gap best,
                           crocket_scalar tolerance) {
    polytope p = flat_polytope(trace, start);
    struct {
        crocket_scalar face_count, gap;
        crocket_vec3 normal;
    } at = {p.face_count, best.gap, best.normal};
    crocket_scalar added =
        plus(crocket_loop(crocket_u32(trace, MOST_VERTICES - 3), CROCKET_ALL(at)), 3);
    crocket_suggest_rounds(trace, 8);
    p.face_count = at.face_count;
    face_plane nearest = nearest_plane(&p);
    difference_point apex = difference_support(shapes, nearest.normal);
    crocket_scalar gap = crocket_neg(crocket_dot(nearest.normal, apex.offset)),
                   is_better =
                       crocket_and(crocket_less(at.gap, gap),
                                   is_over(crocket_dot(nearest.normal, nearest.normal), 0.99));
    replace_if(is_better, CROCKET_ALL(at.normal), CROCKET_ALL(nearest.normal));
    at.gap = crocket_select(is_better, gap, at.gap);
    crocket_scalar may_gain =
        crocket_less(crocket_add(nearest.distance, tolerance), crocket_neg(gap));

    crocket_if(may_gain, CROCKET_ALL(p.face_count));
    add_vertex(&p, added, apex);
    crocket_scalar touched = remove_faces_under(&p, apex.offset, times(tolerance, 0.25));
    close_hole(&p, touched, added, apex.offset);
    crocket_if_end(trace, CROCKET_ALL(p.face_count));
    at.face_count = p.face_count;
    crocket_loop_end_if(crocket_not(may_gain), CROCKET_ALL(at));
    p.face_count = at.face_count;
    return (convex_gap){at.gap, at.normal, witness_along(&p, at.normal)};
}
