#include "helpers/shape_pairs.h"

#include <string.h>

enum { MESH_COUNT = 4, ROWS = 7, COLUMNS = 9 };

point random_unit(uint64_t *seed) {
    point p;
    for (int i = 0; i < 3; i++)
        p.at[i] = random_between(seed, -1, 1);
    return point_unit(p);
}

/* A rock, a pebble, a can, and a box with needless vertices on its edges and faces. */
static point mesh_vertex(int mesh, int v, uint64_t *seed) {
    static const double grid[] = {-1, 0.25, 1};
    int step = v / 2;
    point round = random_unit(seed);
    switch (mesh) {
    case 0: return point_scaled(random_between(seed, 0.03, 0.08), round);
    case 1: return (point){{0.05 * round.at[0], 0.06 * round.at[1], 0.08 * round.at[2]}};
    case 2:
        return (point){{0.05 * cos(step * M_PI / 10), 0.05 * sin(step * M_PI / 10), v % 2 * 0.1}};
    default: return (point){{0.04 * grid[v % 3], 0.05 * grid[v / 3 % 3], 0.07 * grid[v / 9]}};
    }
}

static void add_assets(text *xml) {
    static const int vertex_counts[MESH_COUNT] = {10, 160, 40, 27};
    static const double tops[FIELD_COUNT] = {0.1, 0.05, 0.3};
    uint64_t seed = 1;
    for (int m = 0; m < MESH_COUNT; m++) {
        text_printf(xml, "<mesh name='m%d' vertex='", m);
        for (int v = 0; v < vertex_counts[m]; v++) {
            point p = mesh_vertex(m, v, &seed);
            text_printf(xml, "%.7f %.7f %.7f ", p.at[0], p.at[1], p.at[2]);
        }
        text_add(xml, "'/>");
    }
    for (int f = 0; f < FIELD_COUNT; f++) {
        text_printf(xml, "<hfield name='f%d' nrow='%d' ncol='%d' size='.4 .27 %g .5' elevation='",
                    f, ROWS, COLUMNS, tops[f]);
        for (int row = 0; row < ROWS; row++)
            for (int column = 0; column < COLUMNS; column++)
                text_printf(xml, "%.3f ",
                            f == RAMP ? 2 * column + row : random_between(&seed, 0, 1));
        text_add(xml, "'/>");
    }
}

static void forget(void *robot) {
    *(const crocket_robot **)robot = NULL;
}

const crocket_robot *shape_robot(void) {
    static const crocket_robot *robot;
    if (robot)
        return robot;
    text xml = text_new(test_memory);
    text_add(&xml, "<mujoco><asset>");
    add_assets(&xml);
    text_add(&xml, "</asset><worldbody>");
    for (int f = 0; f < FIELD_COUNT; f++)
        text_printf(&xml, "<geom type='hfield' hfield='f%d'/>", f);
    text_add(&xml, "<body><freejoint/>");
    for (int m = 0; m < MESH_COUNT; m++)
        text_printf(&xml, "<geom type='mesh' mesh='m%d'/>", m);
    text_add(&xml, "</body></worldbody></mujoco>");
    robot = parse_robot(xml.chars, NULL);
    arena_defer(test_memory, forget, &robot);
    return robot;
}

const crocket_kernel *collider_kernel(collider_choice choice, const char *settings) {
    return trace_kernel_with(shape_robot(), "collide", trace_colliders,
                             arena_copy(test_memory, &choice, 1, sizeof choice), settings);
}

problems pair_problems(const crocket_kernel *kernel, const test_pair *pairs, size_t count) {
    problems set = random_problems(kernel, count, 0);
    double *values = port_values(&set, "pair");
    memcpy(values, pairs, count * sizeof *pairs);
    for (size_t i = 0; i < count * port_width(&set, "pair"); i++)
        values[i] = (float)values[i];
    return set;
}

static point turned(point p, point axis, double angle) {
    point across = point_cross(axis, p);
    return point_along(point_along(p, sin(angle), across), 1 - cos(angle),
                       point_cross(axis, across));
}

test_shape random_shape(geom_kind kind, unsigned turn, uint64_t *seed) {
    test_shape shape = {.kind = kind};
    int first = (int)random_between(seed, 0, 3);
    point axis = turn % 4 == 3 ? (point){{0, 0, 1}} : random_unit(seed);
    double angle = turn % 4 == 1   ? 0
                   : turn % 4 == 2 ? pow(10, random_between(seed, -7, -1))
                                   : random_between(seed, 0, 2 * M_PI);
    for (int i = 0; i < 3; i++) {
        shape.axes[i].at[(first + i) % 3] = 1;
        shape.axes[i] = turned(shape.axes[i], axis, angle);
        shape.size.at[i] = turn % 3 ? 0.01 * pow(10, random_between(seed, 0, 1)) : 0.04;
    }
    shape.asset = kind == GEOM_MESH ? floor(random_between(seed, 0, MESH_COUNT)) : 0;
    return shape;
}

static point farthest_vertex(test_mesh mesh, point d) {
    const double *best = mesh.vertices[0];
    double most = -INFINITY;
    for (int v = 0; v < mesh.vertex_count; v++) {
        const double *at = mesh.vertices[v];
        double height = at[0] * d.at[0] + at[1] * d.at[1] + at[2] * d.at[2];
        if (height > most)
            most = height, best = at;
    }
    return (point){{best[0], best[1], best[2]}};
}

static point farthest_in_frame(const test_shape *shape, point d) {
    const double *size = shape->size.at;
    point end = {{0, 0, copysign(size[1], d.at[2])}}, p = d;
    switch ((geom_kind)shape->kind) {
    case GEOM_SPHERE: return point_scaled(size[0], point_unit(d));
    case GEOM_CAPSULE: return point_along(end, size[0], point_unit(d));
    case GEOM_CYLINDER:
        return point_along(end, size[0], point_unit((point){{d.at[0], d.at[1], 0}}));
    case GEOM_MESH: return farthest_vertex(mesh_in(shape_robot(), (int)shape->asset), d);
    case GEOM_ELLIPSOID:
        p = point_unit((point){{size[0] * d.at[0], size[1] * d.at[1], size[2] * d.at[2]}});
        return (point){{size[0] * p.at[0], size[1] * p.at[1], size[2] * p.at[2]}};
    default:
        for (int i = 0; i < 3; i++)
            p.at[i] = copysign(size[i], d.at[i]);
        return p;
    }
}

point farthest_point(const test_shape *shape, point direction) {
    point local, p = shape->position;
    for (int i = 0; i < 3; i++)
        local.at[i] = point_dot(shape->axes[i], direction);
    local = farthest_in_frame(shape, local);
    for (int i = 0; i < 3; i++)
        p = point_along(p, local.at[i], shape->axes[i]);
    return p;
}

void add_collider_trial(trial_list *trials, const char *variant, crocket_type precision) {
    enum { BATCH = 33 };
    test_pair pairs[BATCH];
    uint64_t seed = 2;
    int count = 0;
    for (unsigned turn = 0; count < BATCH; turn++)
        for (int first = 0; first < GEOM_KINDS; first++)
            for (int second = first; second < GEOM_KINDS && count < BATCH; second++) {
                if (!has_collider(first, second))
                    continue;
                test_pair *pair = &pairs[count++];
                pair->shapes[0] = random_shape(first, 1, &seed);
                pair->shapes[1] = random_shape(second, turn, &seed);
                pair->shapes[1].position = point_scaled(0.05, random_unit(&seed));
                pair->margin = 0.002;
            }
    const crocket_kernel *kernel =
        collider_kernel((collider_choice){ALL_KINDS, .seconds = ALL_KINDS}, variant);
    uint32_t place = trials->count;
    add_limited_trial(trials, kernel, precision, BATCH);
    if (trials->count > place)
        trials->at[place].set = pair_problems(kernel, pairs, BATCH);
}
