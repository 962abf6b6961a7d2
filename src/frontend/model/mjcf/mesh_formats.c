#include "frontend/model/mjcf/mesh_formats.h"

#include "util/number.h"

#include <stdlib.h>
#include <string.h>

static void add_vertex(arena *memory, raw_mesh *mesh, const double xyz[3]) {
    point p;
    for (int i = 0; i < 3; i++) {
        if (!(fabs(xyz[i]) <= MODEL_MAX_MAGNITUDE))
            raise_error(CROCKET_BAD_INPUT, "a vertex has the number %g", xyz[i]);
        p.at[i] = (float)xyz[i];
    }
    PUSH(memory, mesh->vertices, p);
}

static void add_triangle(arena *memory, raw_mesh *mesh, point a, point b, point c) {
    if (mesh->triangles.count == CROCKET_MAX_TRIANGLES)
        raise_error(CROCKET_BAD_INPUT, "it passes the limit of %d triangles",
                    CROCKET_MAX_TRIANGLES);
    PUSH(memory, mesh->triangles, (triangle){{a, b, c}});
}

raw_mesh mesh_of_numbers(arena *memory, const double *vertices, size_t numbers, const double *faces,
                         size_t corners) {
    if (numbers % 3 || corners % 3)
        raise_error(CROCKET_BAD_INPUT, "each vertex and each face takes three numbers");
    raw_mesh mesh = {.weighed = (uint32_t)(corners / 3)};
    for (size_t i = 0; i < numbers; i += 3)
        add_vertex(memory, &mesh, vertices + i);
    for (size_t c = 0; c < corners; c++)
        if (faces[c] < 0 || faces[c] != floor(faces[c]) || faces[c] >= mesh.vertices.count)
            raise_error(CROCKET_BAD_INPUT, "a face has the vertex %g, which is not there",
                        faces[c]);
    const point *at = mesh.vertices.at;
    for (const double *f = faces; at && f < faces + corners; f += 3)
        add_triangle(memory, &mesh, at[(size_t)f[0]], at[(size_t)f[1]], at[(size_t)f[2]]);
    return mesh;
}

/* Four counts, and then vertices, normals, texture coordinates and faces. All have 32 bits. */
raw_mesh mesh_of_msh(arena *memory, const char *path, text file) {
    uint32_t counts[4] = {0};
    memcpy(counts, file.chars, file.length < sizeof counts ? 0 : sizeof counts);
    size_t numbers = 3 * (size_t)counts[0], corners = 3 * (size_t)counts[3];
    size_t first_corner = numbers + 3 * (size_t)counts[1] + 2 * (size_t)counts[2];
    if (file.length != sizeof counts + 4 * (first_corner + corners))
        raise_error(CROCKET_BAD_INPUT, "%s: its size does not match its header", path);
    double *values = NEW(memory, double, numbers + corners);
    for (size_t i = 0; i < numbers + corners; i++) {
        union {
            float real;
            int32_t index;
        } word;
        memcpy(&word,
               file.chars + sizeof counts + 4 * (i < numbers ? i : first_corner + i - numbers), 4);
        values[i] = i < numbers ? (double)word.real : word.index;
    }
    return mesh_of_numbers(memory, values, numbers, values + numbers, corners);
}

/* ---- Polygons ---- */

/* Positive if the way from a through b to c turns left about the normal. */
static double left_turn(point normal, point a, point b, point c) {
    return point_dot(normal, point_cross(point_minus(b, a), point_minus(c, b)));
}

/* Whether the corner is convex, and its triangle holds no other corner. */
static bool is_ear(point normal, const point *p, size_t count, size_t corner) {
    point a = p[(corner + count - 1) % count], b = p[corner], c = p[(corner + 1) % count];
    bool is_free = left_turn(normal, a, b, c) >= 0;
    for (size_t k = 2; is_free && k + 1 < count; k++) {
        point x = p[(corner + k) % count];
        is_free = left_turn(normal, a, b, x) < 0 || left_turn(normal, b, c, x) < 0 ||
                  left_turn(normal, c, a, x) < 0;
    }
    return is_free;
}

/* Cuts off ears, from the second corner on. It overwrites the corners. */
static void add_by_ears(arena *memory, raw_mesh *mesh, point *p, size_t count) {
    enum { MOST_CORNERS = 256 }; /* the work can grow with the cube */
    point normal = zero_point;
    for (size_t i = 1; i + 1 < count; i++)
        normal = point_along(normal, 1, triangle_normal(&(triangle){{p[0], p[i], p[i + 1]}}));
    bool is_fan = true;
    for (size_t i = 1; i + 1 < count; i++)
        is_fan &= left_turn(normal, p[0], p[i], p[i + 1]) >= 0;
    if (!is_fan && count > MOST_CORNERS)
        raise_error(CROCKET_BAD_INPUT, "a face that is not convex passes the limit of %d corners",
                    MOST_CORNERS);
    for (size_t corner = 1, misses = 0; !is_fan && count > 3 && misses < count; corner %= count) {
        if (!is_ear(normal, p, count, corner)) {
            corner++;
            misses++;
            continue;
        }
        add_triangle(memory, mesh, p[(corner + count - 1) % count], p[corner],
                     p[(corner + 1) % count]);
        memmove(p + corner, p + corner + 1, (--count - corner) * sizeof *p);
        misses = 0;
    }
    for (size_t i = 1; i + 1 < count; i++)
        add_triangle(memory, mesh, p[0], p[i], p[i + 1]);
}

/* Four corners split along the shorter diagonal. */
static void add_polygon(arena *memory, raw_mesh *mesh, point *p, size_t count) {
    if (count != 4) {
        add_by_ears(memory, mesh, p, count);
        return;
    }
    bool from_first = (float)squared_distance(&p[0], &p[2]) < (float)squared_distance(&p[1], &p[3]);
    add_triangle(memory, mesh, p[0], p[1], p[from_first ? 2 : 3]);
    add_triangle(memory, mesh, p[from_first ? 0 : 1], p[2], p[3]);
}

/* ---- OBJ ---- */

typedef struct {
    const char *path, *at;
    int line;
} obj_cursor;

/* The length of the next word of the line, at which the cursor then stands. */
static size_t next_word(obj_cursor *c) {
    c->at += strspn(c->at, " \t");
    return strcspn(c->at, " \t\r\n#");
}

static void read_vertex(arena *memory, obj_cursor *c, raw_mesh *mesh) {
    double xyz[3];
    for (int i = 0; i < 3; i++) {
        size_t length = next_word(c);
        if (!parse_decimal(c->at, length, &xyz[i]))
            raise_error(CROCKET_BAD_INPUT, "%s:%d: a vertex needs three numbers", c->path, c->line);
        c->at += length;
    }
    add_vertex(memory, mesh, xyz);
}

/* A corner is the number of a vertex, from 1 or back from -1, before any slash. */
static void read_face(arena *memory, obj_cursor *c, raw_mesh *mesh, point_list *corners) {
    corners->count = 0;
    for (size_t length; (length = next_word(c)); c->at += length) {
        long long number = strtoll(c->at, NULL, 10), count = mesh->vertices.count;
        if (!number || number > count || number < -count)
            raise_error(CROCKET_BAD_INPUT, "%s:%d: a face has a vertex that is not there", c->path,
                        c->line);
        PUSH(memory, *corners, mesh->vertices.at[number > 0 ? number - 1 : count + number]);
    }
    if (corners->count < 3)
        raise_error(CROCKET_BAD_INPUT, "%s:%d: a face needs three corners", c->path, c->line);
    add_polygon(memory, mesh, corners->at, corners->count);
}

/* Only the first object or group has mass. */
raw_mesh mesh_of_obj(arena *memory, const char *path, text file) {
    raw_mesh mesh = {0};
    point_list corners = {0};
    if (strlen(file.chars) != file.length)
        raise_error(CROCKET_BAD_INPUT, "%s: it is not text in UTF-8", path);
    obj_cursor c = {path, file.chars + (strncmp(file.chars, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0), 1};
    for (; *c.at; c.line++) {
        int kind = next_word(&c) == 1 ? *c.at++ : '#';
        if (kind == 'v')
            read_vertex(memory, &c, &mesh);
        else if (kind == 'f')
            read_face(memory, &c, &mesh, &corners);
        else if ((kind == 'o' || kind == 'g') && !mesh.weighed)
            mesh.weighed = mesh.triangles.count;
        c.at += strcspn(c.at, "\r\n");
        c.at += *c.at == '\r';
        c.at += *c.at == '\n';
    }
    mesh.weighed = mesh.weighed ? mesh.weighed : mesh.triangles.count;
    return mesh;
}
