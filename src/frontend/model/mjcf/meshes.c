/* Reads a <mesh>, and finds its volume, its centre of mass and its principal axes. */
#include "frontend/model/mjcf/reader.h"

#include "frontend/model/mesh/hull.h"

void declare_mesh(mjcf_reader *r, const xml_element *element) {
    const char *name = declare_as(r, MESH_NAMES, element, asset_name(r, element));
    PUSH(r->memory, r->meshes, (mjcf_mesh){.item = open_item(r, element, MESH_DEFAULTS, NULL)});
    PUSH(r->lasting, r->m->meshes, (mechanism_mesh){.name = name});
}

/* ---- Triangles ---- */

static triangle_list hull_of(arena *memory, const point *points, size_t count, int most_vertices) {
    hull h;
    if (!convex_hull(memory, (const double(*)[3])points, count, most_vertices, &h))
        raise_error(CROCKET_BAD_INPUT, "its vertices lie in one plane, so it has no hull");
    triangle_list triangles = {NEW(memory, triangle, h.triangle_count),
                               .count = (uint32_t)h.triangle_count};
    for (int c = 0; c < 3 * h.triangle_count; c++)
        triangles.at[c / 3].corners[c % 3] = hull_vertex(&h, h.triangles[c / 3][c % 3]);
    return triangles;
}

/* 0 for no limit. */
static int most_hull_vertices(const mjcf_item *item) {
    int most = item_integer(item, "maxhullvert", -1);
    if (most != -1 && most < 4)
        REFUSE_FILE(item->reader, item->top.element, "maxhullvert must be -1, or at least 4");
    return most < 0 ? 0 : most;
}

/* Vertices without faces mean their hull. MuJoCo keeps them in single precision. */
static triangle_list indexed_triangles(const mjcf_item *item, const double *vertices,
                                       size_t numbers, const double *faces, size_t corners) {
    mjcf_reader *r = item->reader;
    if (numbers % 3 || numbers < 12 || corners % 3)
        raise_error(CROCKET_BAD_INPUT,
                    "it needs a file, or at least four vertices; vertex and face "
                    "take three numbers for each");
    point *points = NEW(r->memory, point, numbers / 3);
    for (size_t i = 0; i < numbers; i++) {
        if (!(fabs(vertices[i]) <= MODEL_MAX_MAGNITUDE))
            raise_error(CROCKET_BAD_INPUT, "a vertex has the number %g", vertices[i]);
        points[i / 3].at[i % 3] = (float)vertices[i];
    }
    if (!corners)
        return hull_of(r->memory, points, numbers / 3, most_hull_vertices(item));
    triangle_list triangles = {NEW(r->memory, triangle, corners / 3),
                               .count = (uint32_t)(corners / 3)};
    for (size_t c = 0; c < corners; c++) {
        if (faces[c] < 0 || faces[c] != floor(faces[c]) || 3 * faces[c] >= (double)numbers)
            raise_error(CROCKET_BAD_INPUT, "a face has the vertex %g, which is not there",
                        faces[c]);
        triangles.at[c / 3].corners[c % 3] = points[(size_t)faces[c]];
    }
    return triangles;
}

/* MuJoCo's own format: four counts, and then vertices, normals, texture coordinates and faces. All
 * numbers have 32 bits. */
static triangle_list msh_triangles(const mjcf_item *item, const char *path, text file) {
    uint32_t counts[4] = {0};
    memcpy(counts, file.chars, file.length < sizeof counts ? 0 : sizeof counts);
    size_t numbers = 3 * (size_t)counts[0], corners = 3 * (size_t)counts[3];
    size_t first_corner = numbers + 3 * (size_t)counts[1] + 2 * (size_t)counts[2];
    if (file.length != sizeof counts + 4 * (first_corner + corners))
        raise_error(CROCKET_BAD_INPUT, "%s: its size does not match its header", path);
    double *values = NEW(item->reader->memory, double, numbers + corners);
    for (size_t i = 0; i < numbers + corners; i++) {
        union {
            float real;
            int32_t index;
        } word;
        memcpy(&word,
               file.chars + sizeof counts + 4 * (i < numbers ? i : first_corner + i - numbers), 4);
        values[i] = i < numbers ? (double)word.real : word.index;
    }
    return indexed_triangles(item, values, numbers, values + numbers, corners);
}

static triangle_list source_triangles(const mjcf_item *item) {
    mjcf_reader *r = item->reader;
    const char *builtin = item_text(item, "builtin");
    if ((builtin && strcmp(builtin, "none") != 0) || item->top.element->first_child)
        raise_error(CROCKET_BAD_INPUT, "%s is not supported", builtin ? "builtin" : "<plugin>");
    if (!item_text(item, "file")) {
        size_t numbers, corners;
        const double *vertices = item_list(item, "vertex", &numbers);
        const double *faces = item_list(item, "face", &corners);
        return indexed_triangles(item, vertices, numbers, faces, corners);
    }
    if (item_text(item, "vertex") || item_text(item, "face"))
        raise_error(CROCKET_BAD_INPUT, "with a file it takes no vertex and no face");
    const char *path = path_in(r, item->top.element, "file");
    if (!has_extension(path, "stl obj msh"))
        raise_error(CROCKET_BAD_INPUT, "%s: only STL, OBJ and MSH files are supported", path);
    if (!has_model_file(r->files, path))
        raise_error(CROCKET_BAD_INPUT, "%s: there is no such mesh file", path);
    text file = read_model_file(r->files, path, CROCKET_MAX_MESH_BYTES);
    return has_extension(path, "msh")
               ? msh_triangles(item, path, file)
               : decode_mesh(r->memory, &r->mesh_files, path, file, (const double[]){1, 1, 1});
}

/* Into the frame of refpos and refquat, and then scaled. A mirror would turn the faces inward. */
static void place_triangles(const mjcf_item *item, triangle_list triangles) {
    rigid reference = identity_rigid;
    double scale[3] = {1, 1, 1};
    item_numbers(item, "refpos", 3, 3, reference.position);
    item_numbers(item, "refquat", 4, 4, reference.quaternion);
    item_numbers(item, "scale", 3, 3, scale);
    if (!normalize(reference.quaternion, 4))
        raise_error(CROCKET_BAD_INPUT, "its refquat is zero");
    pose x = pose_of_rigid(rigid_inverse(reference));
    bool mirrors = scale[0] * scale[1] * scale[2] < 0;
    for (triangle *t = triangles.at; t < triangles.at + triangles.count; t++) {
        triangle before = *t;
        for (int c = 0; c < 3; c++) {
            t->corners[c] = point_moved(&x, before.corners[mirrors ? 2 - c : c]);
            for (int i = 0; i < 3; i++)
                t->corners[c].at[i] *= scale[i];
        }
    }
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
    triangle_list faces = asset->triangles;
    if (mode == CONVEX_INERTIA) {
        arena *memory = asset->item.reader->memory;
        point_list corners = distinct_corners(memory, faces);
        faces = hull_of(memory, corners.at, corners.count, most_hull_vertices(&asset->item));
    }
    point center = center_of(faces, center_of(faces, zero_point, SHELL_INERTIA), mode);
    moments centered = moments_about(faces, center, mode);
    memset(centered.first, 0, sizeof centered.first);
    asset->volume = centered.mass;
    asset->frame = principal_frame(centered, asset->inertia);
    memcpy(asset->frame.position, center.at, sizeof center.at);
}

static void read_triangles(void *context) {
    mjcf_mesh *asset = context;
    triangle_list triangles = source_triangles(&asset->item);
    if (!triangles.count)
        raise_error(CROCKET_BAD_INPUT, "its file has no triangles");
    place_triangles(&asset->item, triangles);
    asset->triangles = triangles;
}

static void measure(void *context) {
    mjcf_mesh *asset = context;
    weigh(asset,
          item_keyword(&asset->item, "inertia", "convex exact legacy shell", LEGACY_INERTIA));
    pose inward = pose_of_rigid(rigid_inverse(asset->frame));
    box_node bounds = empty_box;
    for (uint32_t c = 0; c < 3 * asset->triangles.count; c++)
        box_include(&bounds, point_moved(&inward, asset->triangles.at[c / 3].corners[c % 3]), 0);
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
    point_list corners = distinct_corners(r->memory, asset->triangles);
    double(*vertices)[3] = arena_zeroed(r->lasting, corners.count, sizeof *vertices);
    for (uint32_t v = 0; v < corners.count; v++)
        memcpy(vertices[v], point_moved(&inward, corners.at[v]).at, sizeof *vertices);
    solid->vertices = (const double(*)[3])vertices;
    solid->vertex_count = (int)corners.count;
    solid->most_hull_vertices = most_hull_vertices(&asset->item);
}
