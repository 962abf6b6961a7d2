#include "twins.h"

#include "meshes.h"

#include <string.h>

enum { CUTS = 4, CLOUD_POINTS = 40 };

/* Floats hold these and all their cuts exactly. */
static const double box_half[3] = {0.25, 0.375, 0.1875}, point_radius = 0.03;

typedef struct {
    VECTOR(float) vertices;
    VECTOR(uint32_t) faces;
} soup;

static void add_triangle(soup *s, const double *a, const double *b, const double *c) {
    const double *corners[] = {a, b, c};
    for (int k = 0; k < 3; k++) {
        PUSH(test_memory, s->faces, s->vertices.count / 3);
        for (int i = 0; i < 3; i++)
            PUSH(test_memory, s->vertices, (float)corners[k][i]);
    }
}

/* The face across `axis` on the side -1 or 1, or through the middle for 0. */
static void add_face(soup *s, int axis, int side, bool is_reversed) {
    for (int cell = 0; cell < CUTS * CUTS; cell++) {
        double p[4][3];
        for (int k = 0; k < 4; k++) {
            int u = (axis + 1) % 3, v = (axis + 2) % 3, i = cell / CUTS + (k == 1 || k == 2),
                j = cell % CUTS + k / 2;
            p[k][axis] = side * box_half[axis];
            p[k][u] = box_half[u] * (2.0 * i / CUTS - 1);
            p[k][v] = box_half[v] * (2.0 * j / CUTS - 1);
        }
        bool flips = is_reversed != (side < 0);
        add_triangle(s, p[0], p[flips ? 2 : 1], p[flips ? 1 : 2]);
        add_triangle(s, p[0], p[flips ? 3 : 2], p[flips ? 2 : 3]);
    }
}

static void add_box(soup *s, bool is_reversed) {
    for (int face = 0; face < 6; face++)
        add_face(s, face / 2, face % 2 ? 1 : -1, is_reversed);
}

/* Triangles with no area, along the z axis or an edge of the box. */
static void add_slivers(soup *s, double x, double y) {
    const double low[] = {x, y, -box_half[2]}, middle[] = {x, y, 0}, high[] = {x, y, box_half[2]};
    add_triangle(s, low, middle, high);
    add_triangle(s, low, low, high);
    add_triangle(s, high, high, high);
}

static soup soup_of(twin_kind kind) {
    soup s = {0};
    if (kind <= MIRRORED_BOX)
        add_box(&s, kind == INSIDE_OUT_BOX);
    if (kind == DOUBLED_BOX || kind == TWO_SIDED_BOX)
        add_box(&s, kind == TWO_SIDED_BOX);
    if (kind == BOX_WITH_SLIVERS)
        add_slivers(&s, box_half[0], box_half[1]);
    if (kind == OPEN_SHEET)
        add_face(&s, 2, 0, false);
    if (kind == SEGMENT_MESH)
        add_slivers(&s, 0, 0);
    uint64_t seed = 7;
    for (int i = 0; i < 3 * (kind == SMALL_CLOUD ? CLOUD_POINTS : kind == ONE_POINT); i++)
        PUSH(test_memory, s.vertices, (float)random_between(&seed, -0.3, 0.3));
    return s;
}

static const crocket_asset *asset_of(twin_kind kind, double voxel) {
    soup s = soup_of(kind);
    crocket_asset_options options = {.size = sizeof options, .voxel = voxel};
    if (kind == MIRRORED_BOX)
        memcpy(options.scale, (double[]){1, -1, 1}, sizeof options.scale);
    crocket_asset *made;
    if (s.faces.count)
        EXPECT_OK(crocket_asset_from_mesh(s.vertices.at, s.vertices.count / 3, s.faces.at,
                                          s.faces.count / 3, &options, &made));
    else
        EXPECT_OK(crocket_asset_from_points(s.vertices.at, s.vertices.count / 3, &options, &made));
    arena_defer(test_memory, release_asset, made);
    return made;
}

static crocket_obstacle placed(const crocket_asset *asset, crocket_obstacle pose) {
    pose.geometry = crocket_asset_describe(asset)->geometry;
    pose.radius = pose.geometry == CROCKET_POINTS ? point_radius : 0;
    pose.asset = asset;
    return pose;
}

typedef VECTOR(crocket_obstacle) obstacles;

static void add_twin(obstacles *list, twin_kind kind, crocket_obstacle pose) {
    pose.geometry = kind >= SMALL_CLOUD ? CROCKET_SPHERE : CROCKET_BOX;
    pose.radius = point_radius;
    for (int i = 0; i < 3; i++)
        pose.half_extents[i] = kind == (i == 2 ? OPEN_SHEET : SEGMENT_MESH) ? 0 : box_half[i];
    if (kind < SMALL_CLOUD) {
        PUSH(test_memory, *list, pose);
        return;
    }
    soup s = soup_of(kind);
    crocket_obstacle back = {.quaternion = {-pose.quaternion[0], pose.quaternion[1],
                                            pose.quaternion[2], pose.quaternion[3]}};
    for (const float *p = s.vertices.at; p < s.vertices.at + s.vertices.count; p += 3) {
        crocket_obstacle ball = pose;
        to_local(&back, (double[]){p[0], p[1], p[2]}, ball.position);
        for (int i = 0; i < 3; i++)
            ball.position[i] += pose.position[i];
        PUSH(test_memory, *list, ball);
    }
}

twin_scenes make_twins(twin_kind kind, double voxel, double reach) {
    const crocket_asset *asset = asset_of(kind, voxel);
    const size_t room = 2 * CLOUD_POINTS + 2;
    crocket_scenes *with = random_scenes((size_t[]){room, 0, 0}, 3, reach),
                   *without = random_scenes((size_t[]){room, 0, 0}, 3, reach);
    static const char *const layouts[] = {"A", "pApA", "p"};
    for (size_t scene = 0; scene < COUNT_OF(layouts); scene++) {
        obstacles own = {0}, twins = {0};
        crocket_obstacle *poses = random_obstacles(4, reach, scene + 3 * (size_t)kind);
        for (size_t i = 0; layouts[scene][i]; i++) {
            poses[i].groups = i <= 1;
            PUSH(test_memory, own, layouts[scene][i] == 'A' ? placed(asset, poses[i]) : poses[i]);
            if (layouts[scene][i] == 'A')
                add_twin(&twins, kind, poses[i]);
            else
                PUSH(test_memory, twins, poses[i]);
        }
        EXPECT_OK(crocket_scenes_set(with, scene, own.at, own.count));
        EXPECT_OK(crocket_scenes_set(without, scene, twins.at, twins.count));
    }
    return (twin_scenes){with, without};
}

const crocket_scenes *mixed_scenes(double reach) {
    const crocket_asset *assets[] = {asset_of(BOX_MESH, 0), asset_of(SMALL_CLOUD, 0),
                                     asset_of(BOX_MESH, 0.08)};
    crocket_scenes *scenes = random_scenes((size_t[]){7, 0, 34, 2}, 4, reach);
    for (size_t scene = 0; scene < 4; scene++) {
        size_t count = scene == 2 ? 34 : 3;
        crocket_obstacle *own = random_obstacles(count, reach, scene);
        for (size_t i = 0; i < COUNT_OF(assets); i++)
            if (scene == i || scene == 3)
                own[i] = placed(assets[i], own[i]);
        EXPECT_OK(crocket_scenes_set(scenes, scene, own, count));
    }
    return scenes;
}
