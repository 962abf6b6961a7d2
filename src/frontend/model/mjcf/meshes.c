/* Reads a <mesh>, and finds its volume, its centre of mass and its principal axes. */
#include "frontend/model/mjcf/reader.h"

#include "frontend/model/mesh/hull.h"

void declare_mesh(mjcf_reader *r, const xml_element *element) {
    const char *name = declare_as(r, MESH_NAMES, element, asset_name(r, element));
    PUSH(r->memory, r->meshes, (mjcf_mesh){.item = open_item(r, element, MESH_DEFAULTS, NULL)});
    PUSH(r->lasting, r->m->meshes, (mechanism_mesh){.name = name});
}

/* ---- Triangles ---- */

static triangle_list hull_of(arena *memory, point_list points, int most_vertices) {
    hull h;
    if (!convex_hull(memory, (const double(*)[3])points.at, points.count, most_vertices, &h))
        raise_error(CROCKET_BAD_INPUT, "its vertices lie in one plane, so it has no hull");
    triangle_list triangles = {NEW(memory, triangle, h.triangle_count),
                               .count = (uint32_t)h.triangle_count};
    for (int c = 0; c < 3 * h.triangle_count; c++)
        triangles.at[c / 3].corners[c % 3] = hull_vertex(&h, h.triangles[c / 3][c % 3]);
    return triangles;
}

static raw_mesh mesh_of_file(mjcf_reader *r, const char *path) {
    if (!has_extension(path, "stl obj msh"))
        raise_error(CROCKET_BAD_INPUT, "%s: only STL, OBJ and MSH files are supported", path);
    if (!has_model_file(r->files, path))
        raise_error(CROCKET_BAD_INPUT, "%s: there is no such mesh file", path);
    text file = read_model_file(r->files, path, CROCKET_MAX_MESH_BYTES);
    r->mesh_bytes += file.length;
    if (r->mesh_bytes > (size_t)1 << 30)
        raise_error(CROCKET_BAD_INPUT, "the meshes pass the limit of 1 GB in all");
    if (!has_extension(path, "stl"))
        return (has_extension(path, "obj") ? mesh_of_obj : mesh_of_msh)(r->memory, path, file);
    mesh_reader reader = {r->memory, .triangle_room = CROCKET_MAX_TRIANGLES};
    triangle_list triangles =
        decode_mesh(r->memory, &reader, path, file, (const double[]){1, 1, 1});
    for (uint32_t c = 0; c < 3 * triangles.count; c++)
        if (!(point_length(triangles.at[c / 3].corners[c % 3]) <= MODEL_MAX_MAGNITUDE))
            raise_error(CROCKET_BAD_INPUT, "%s: a vertex is vast, or no number", path);
    return (raw_mesh){distinct_corners(r->memory, triangles), triangles, triangles.count};
}

static raw_mesh source_mesh(const mjcf_item *item) {
    mjcf_reader *r = item->reader;
    const char *builtin = item_text(item, "builtin");
    if ((builtin && strcmp(builtin, "none") != 0) || item->top.element->first_child)
        raise_error(CROCKET_BAD_INPUT, "%s is not supported", builtin ? "builtin" : "<plugin>");
    size_t numbers, corners;
    const double *vertices = item_list(item, "vertex", &numbers);
    const double *faces = item_list(item, "face", &corners);
    if (!item_text(item, "file"))
        return mesh_of_numbers(r->memory, vertices, numbers, faces, corners);
    if (numbers || corners)
        raise_error(CROCKET_BAD_INPUT, "with a file it takes no vertex and no face");
    return mesh_of_file(r, path_in(r, item->top.element, "file"));
}

/* Into the frame of refpos and refquat, and then scaled. The pose holds the scale too. */
static pose placing_of(const mjcf_item *item, bool *mirrors) {
    rigid reference = identity_rigid;
    double scale[3] = {1, 1, 1};
    item_numbers(item, "refpos", 3, 3, reference.position);
    item_numbers(item, "refquat", 4, 4, reference.quaternion);
    item_numbers(item, "scale", 3, 3, scale);
    if (!normalize(reference.quaternion, 4))
        raise_error(CROCKET_BAD_INPUT, "its refquat is zero");
    *mirrors = scale[0] * scale[1] * scale[2] < 0;
    return pose_mul((pose){.rotation = {{scale[0]}, {0, scale[1]}, {0, 0, scale[2]}}},
                    pose_of_rigid(rigid_inverse(reference)));
}

/* A mirror would turn the faces inward. */
static void place_triangles(triangle_list triangles, const pose *x, bool mirrors) {
    for (uint32_t t = 0; t < triangles.count; t++) {
        triangle before = triangles.at[t];
        for (int c = 0; c < 3; c++)
            triangles.at[t].corners[c] = point_moved(x, before.corners[mirrors ? 2 - c : c]);
    }
}

/* A limited hull is taken before the placing, since in another frame other vertices would be kept.
 */
static void read_triangles(void *context) {
    mjcf_mesh *asset = context;
    mjcf_reader *r = asset->item.reader;
    int most = item_integer(&asset->item, "maxhullvert", -1);
    if (most != -1 && most < 4)
        raise_error(CROCKET_BAD_INPUT, "maxhullvert must be -1, or at least 4");
    if (r->triangle_count > CROCKET_MAX_TRIANGLES)
        raise_error(CROCKET_BAD_INPUT, "the meshes before it pass the limit of %d triangles",
                    CROCKET_MAX_TRIANGLES);
    raw_mesh raw = source_mesh(&asset->item);
    r->triangle_count +=
        raw.triangles.count > raw.vertices.count ? raw.triangles.count : raw.vertices.count;
    if (raw.vertices.count < 4)
        raise_error(CROCKET_BAD_INPUT, "it needs at least four vertices");
    bool mirrors;
    pose x = placing_of(&asset->item, &mirrors);
    if (most > 0 || !raw.triangles.count)
        asset->hull = hull_of(r->memory, raw.vertices, most > 0 ? most : 0);
    place_triangles(asset->hull, &x, mirrors);
    place_triangles(raw.triangles, &x, mirrors);
    for (uint32_t v = 0; v < raw.vertices.count; v++)
        raw.vertices.at[v] = point_moved(&x, raw.vertices.at[v]);
    asset->shape =
        raw.triangles.count ? raw : (raw_mesh){raw.vertices, asset->hull, asset->hull.count};
}

/* ---- Mass ---- */

typedef enum { CONVEX_INERTIA, EXACT_INERTIA, LEGACY_INERTIA, SHELL_INERTIA } mesh_inertia;

/* The moments about `apex`, of the faces themselves or of the tetrahedra from the apex to them.
 * Over a simplex of n corners, the mean of x x' is (sum(x) sum(x)' + sum(x x')) / (n (n + 1)). */
static moments moments_about(triangle_list triangles, point apex, mesh_inertia mode) {
    moments sum = {0};
    double n = mode == SHELL_INERTIA ? 3 : 4;
    for (const triangle *t = triangles.at; t < triangles.at + triangles.count; t++) {
        point x[4] = {0}, normal = triangle_normal(t);
        for (int c = 0; c < 3; c++) {
            x[c] = point_minus(t->corners[c], apex);
            x[3] = point_along(x[3], 1, x[c]);
        }
        double mass =
            mode == SHELL_INERTIA ? point_length(normal) / 2 : point_dot(normal, x[0]) / 6;
        mass = mode == LEGACY_INERTIA ? fabs(mass) : mass;
        sum.mass += mass;
        for (int i = 0; i < 3; i++) {
            sum.first[i] += mass * x[3].at[i] / n;
            for (int j = 0; j < 3; j++)
                for (int c = 0; c < 4; c++)
                    sum.second[i][j] += mass * x[c].at[i] * x[c].at[j] / (n * (n + 1));
        }
    }
    return sum;
}

static point center_of(triangle_list triangles, point apex, mesh_inertia mode) {
    moments sum = moments_about(triangles, apex, mode);
    if (!(sum.mass > 1e-15))
        raise_error(CROCKET_BAD_INPUT, "%s",
                    mode == SHELL_INERTIA ? "it has no area"
                    : sum.mass < 0        ? "its faces are turned inward"
                                          : "it has no volume; try inertia=\"shell\"");
    return point_along(apex, 1 / sum.mass, (point){{sum.first[0], sum.first[1], sum.first[2]}});
}

/* The legacy mode depends on the apex: first the surface's centre, and then the centre of mass. */
static void weigh(mjcf_mesh *asset, mesh_inertia mode) {
    triangle_list faces = asset->shape.triangles;
    faces.count = asset->shape.weighed;
    if (mode == EXACT_INERTIA && !faces_agree(asset->item.reader->memory, faces))
        raise_error(CROCKET_BAD_INPUT,
                    "some of its faces are turned over, so it has no exact inertia");
    if (mode == CONVEX_INERTIA)
        faces = asset->hull.count ? asset->hull
                                  : hull_of(asset->item.reader->memory, asset->shape.vertices, 0);
    point center = center_of(faces, center_of(faces, zero_point, SHELL_INERTIA), mode);
    moments centered = moments_about(faces, center, mode);
    memset(centered.first, 0, sizeof centered.first);
    asset->volume = centered.mass;
    asset->frame = principal_frame(centered, asset->inertia);
    memcpy(asset->frame.position, center.at, sizeof center.at);
}

static void measure(void *context) {
    mjcf_mesh *asset = context;
    mesh_inertia mode =
        item_keyword(&asset->item, "inertia", "convex exact legacy shell", LEGACY_INERTIA);
    weigh(asset, mode);
    asset->is_partly_weighed =
        mode != CONVEX_INERTIA && asset->shape.weighed < asset->shape.triangles.count;
    pose inward = pose_of_rigid(rigid_inverse(asset->frame));
    box_node bounds = empty_box;
    for (uint32_t v = 0; v < asset->shape.vertices.count; v++)
        box_include(&bounds, point_moved(&inward, asset->shape.vertices.at[v]), 0);
    asset->least = bounds.low;
    asset->most = bounds.high;
}

static void try_once(mjcf_mesh *asset, void (*step)(void *asset), bool *is_done) {
    crocket_status status = *is_done || asset->problem ? CROCKET_OK : attempt(step, asset);
    *is_done = true;
    if (status == CROCKET_BAD_INPUT || status == CROCKET_UNSUPPORTED)
        asset->problem =
            message_at(asset->item.reader, asset->item.top.element, "%s", error_message());
    else
        raise_unless_ok(status);
}

const mjcf_mesh *mesh_with_triangles(mjcf_reader *r, int index) {
    mjcf_mesh *asset = &r->meshes.at[index];
    try_once(asset, read_triangles, &asset->is_read);
    return asset;
}

const mjcf_mesh *measured_mesh(mjcf_reader *r, int index) {
    mesh_with_triangles(r, index);
    mjcf_mesh *asset = &r->meshes.at[index];
    try_once(asset, measure, &asset->is_measured);
    return asset;
}

void make_mesh_collide(mjcf_reader *r, int index) {
    const mjcf_mesh *asset = measured_mesh(r, index);
    mechanism_mesh *solid = &r->m->meshes.at[index];
    if (asset->problem || solid->vertex_count)
        return;
    pose inward = pose_of_rigid(rigid_inverse(asset->frame));
    point_list corners =
        asset->hull.count ? distinct_corners(r->memory, asset->hull) : asset->shape.vertices;
    double(*vertices)[3] = arena_zeroed(r->lasting, corners.count, sizeof *vertices);
    for (uint32_t v = 0; v < corners.count; v++)
        memcpy(vertices[v], point_moved(&inward, corners.at[v]).at, sizeof *vertices);
    solid->vertices = (const double(*)[3])vertices;
    solid->vertex_count = (int)corners.count;
}
