/* Reading a scene from its table, and distances to its obstacles. */
#include "frontend/algorithms/collision/collision.h"

#include "frontend/world/scene_format.h"

#include <math.h>
#include <string.h>

enum { POSE_WIDTH = 7, MOST_POSED = 512 };

/* For tuning: a floor, and a ring of every other shape within an arm's reach. */
static crocket_obstacle typical_obstacle(unsigned i) {
    if (!i)
        return (crocket_obstacle){CROCKET_PLANE, .position = {0, 0, -1.5}, .quaternion = {1}};
    return (crocket_obstacle){
        (crocket_geometry)(i % 4), 1U << i % 2, {0.7 * cos(i), 0.7 * sin(i), 0.1 * i - 0.3},
        {1, 0.1 * i, 0.3, 0},      0.05,        .half_extents = {0.04, 0.06, 0.08}};
}

static void suggest_scene(crocket_trace *trace, crocket_port table, unsigned posed) {
    unsigned count = posed > 12 ? posed : 12, row_count = 2 + count;
    crocket_obstacle *ring = crocket_trace_allocate(trace, count, sizeof *ring);
    for (unsigned i = 0; i < count; i++)
        ring[i] = typical_obstacle(i);
    double *rows = crocket_trace_allocate(trace, row_count, SCENE_WIDTH * sizeof *rows);
    crocket_scenes *scenes;
    if (crocket_scenes_create(1, count, &scenes) == CROCKET_OK &&
        crocket_scenes_set(scenes, 0, ring, count) == CROCKET_OK &&
        crocket_scenes_write(scenes, CROCKET_F64, rows) == CROCKET_OK)
        crocket_suggest_samples(table, (crocket_samples){rows, row_count});
    crocket_scenes_destroy(scenes);
}

/* A scene with fewer obstacles than poses is invalid. */
static void read_poses(crocket_trace *trace, scene_view *scene, crocket_scalar count) {
    scene->poses =
        crocket_declare(trace, "obstacle_poses", CROCKET_INPUT, CROCKET_REAL,
                        (crocket_shape){.rank = 2, .extent = {scene->posed, POSE_WIDTH}});
    double *row = crocket_trace_allocate(trace, scene->posed, POSE_WIDTH * sizeof *row);
    for (size_t i = 0; i < scene->posed; i++) {
        crocket_obstacle own = typical_obstacle((unsigned)i);
        memcpy(row + i * POSE_WIDTH, own.quaternion, sizeof own.quaternion);
        memcpy(row + i * POSE_WIDTH + 4, own.position, sizeof own.position);
    }
    crocket_suggest_samples(scene->poses, (crocket_samples){row, 1});
    scene->is_valid =
        crocket_and(scene->is_valid, crocket_less_equal(crocket_real(trace, scene->posed), count));
}

scene_view read_scene(crocket_trace *trace) {
    crocket_scalar zero = crocket_u32(trace, 0);
    crocket_port port =
        crocket_declare(trace, "scene", CROCKET_INPUT, CROCKET_U32, (crocket_shape){0});
    crocket_suggest_samples(port, (crocket_samples){(double[]){0}, 1});
    crocket_port table = crocket_declare(trace, "scenes", CROCKET_TABLE, CROCKET_REAL,
                                         (crocket_shape){.rank = 1, .extent = {SCENE_WIDTH}});
    unsigned posed = crocket_trace_count(trace, "posed", 1, MOST_POSED, 0);
    suggest_scene(trace, table, posed);

    crocket_scalar index = crocket_load(port, zero),
                   row = crocket_add(index, crocket_u32(trace, 1));
    crocket_scalar first = crocket_load_entry(table, row, SCENE_FIRST_ROW);
    crocket_scalar count = crocket_load_entry(table, row, SCENE_OBSTACLE_COUNT);
    crocket_scalar format = crocket_load_entry(table, zero, HEAD_FORMAT);
    crocket_scalar has_assets =
        crocket_trace_switch(trace, "primitives-only")
            ? crocket_constant(trace, CROCKET_BOOL, false)
            : crocket_equal(format, crocket_real(trace, SCENE_FORMAT_WITH_ASSETS));
    const crocket_scalar conditions[] = {
        crocket_or(crocket_equal(format, crocket_real(trace, SCENE_FORMAT)), has_assets),
        crocket_less(index,
                     crocket_cast(crocket_load_entry(table, zero, HEAD_SCENE_COUNT), CROCKET_U32)),
        crocket_less(crocket_real(trace, 0), first),
        crocket_less_equal(crocket_real(trace, 0), count),
        crocket_less_equal(count, crocket_load_entry(table, row, SCENE_CAPACITY)),
        crocket_less_equal(crocket_add(first, count),
                           crocket_cast(crocket_rows(table), CROCKET_REAL)),
    };
    scene_view scene = {table, crocket_cast(first, CROCKET_U32), .is_valid = conditions[0],
                        has_assets, .posed = posed};
    for (size_t i = 1; i < sizeof conditions / sizeof *conditions; i++)
        scene.is_valid = crocket_and(scene.is_valid, conditions[i]);
    if (posed)
        read_poses(trace, &scene, count);
    scene.count = crocket_select(scene.is_valid, crocket_cast(count, CROCKET_U32), zero);
    return scene;
}

scene_view no_scene(crocket_trace *trace) {
    return (scene_view){.count = crocket_u32(trace, 0),
                        .is_valid = crocket_constant(trace, CROCKET_BOOL, true),
                        .has_assets = crocket_constant(trace, CROCKET_BOOL, false)};
}

/* What is no pose gets a position of NaN. The selections come before the arithmetic, so that a pose
 * which is not in use gets a gradient of exactly zero. */
static crocket_transform given_pose(crocket_trace *trace, scene_view scene, crocket_scalar index,
                                    crocket_transform otherwise) {
    crocket_scalar last = crocket_u32(trace, scene.posed - 1),
                   is_posed = crocket_less_equal(index, last), zero = crocket_real(trace, 0);
    quaternion_pose given = {{crocket_real(trace, 1), zero, zero, zero}, {{zero, zero, zero}}};
    replace_if(is_posed, CROCKET_ALL(given),
               input_row(trace, scene.poses, crocket_min(index, last), POSE_WIDTH));
    crocket_transform pose = {given.position, crocket_quaternion_rotation(given.rotation)};
    crocket_scalar is_valid = is_rotation(trace, given.rotation);
    for (int i = 0; i < 3; i++)
        is_valid = crocket_and(is_valid, is_between(-1e12, given.position.at[i], 1e12));
    pose.translation.at[0] =
        crocket_select(is_valid, pose.translation.at[0], crocket_real(trace, NAN));
    return select_transform(is_posed, pose, otherwise);
}

obstacle load_obstacle(crocket_trace *trace, scene_view scene, crocket_scalar index) {
    struct {
        crocket_transform pose;
        crocket_vec3 half_extents;
        crocket_scalar rounding, kind, groups;
    } row;
    crocket_array entries = CROCKET_ALL(row);
    for (size_t i = 0; i < entries.count; i++)
        entries.at[i] = crocket_load_entry(scene.table, crocket_add(scene.first_row, index), i);
    if (scene.posed)
        row.pose = given_pose(trace, scene, index, row.pose);
    obstacle o = {inverse_of(row.pose),
                  row.half_extents,
                  row.rounding,
                  crocket_cast(row.groups, CROCKET_U32),
                  crocket_equal(row.kind, crocket_real(trace, KIND_CYLINDER)),
                  .is_plane = crocket_equal(row.kind, crocket_real(trace, KIND_PLANE))};
    crocket_scalar sum =
        crocket_add(o.rounding, row.kind); /* the translation holds any NaN of the pose */
    for (int i = 0; i < 3; i++)
        sum = crocket_add(sum, crocket_add(o.to_local.translation.at[i], o.half_extents.at[i]));
    o.rounding = crocket_select(crocket_equal(sum, sum), o.rounding, crocket_real(trace, INFINITY));
    o.is_asset = crocket_and(crocket_and(scene.has_assets, crocket_equal(sum, sum)),
                             crocket_equal(row.kind, crocket_real(trace, KIND_ASSET)));
    return o;
}

obstacle seen_from(obstacle o, crocket_transform pose) {
    o.to_local = crocket_transform_mul(o.to_local, pose);
    return o;
}

/* How far a point in the obstacle's frame lies beyond each pair of faces of its box. */
static crocket_vec3 beyond_box(obstacle o, crocket_vec3 local) {
    crocket_vec3 beyond;
    for (int i = 0; i < 3; i++) {
        crocket_scalar reach = crocket_abs(local.at[i]);
        reach = i < 2 ? reach : crocket_select(o.is_plane, local.at[i], reach);
        beyond.at[i] = crocket_sub(reach, o.half_extents.at[i]);
    }
    return beyond;
}

/* For a cylinder: beyond its side, nothing, and beyond its ends. */
static crocket_vec3 beyond_faces(obstacle o, crocket_vec3 local) {
    crocket_vec3 beyond = beyond_box(o, local);
    /* Unlike a square root, this has no branch, so that many can overlap. */
    crocket_vec3 across = nudged_off_zero(across_axis(local));
    crocket_scalar squared = crocket_dot(across, across);
    crocket_scalar radial = crocket_mul(squared, crocket_reciprocal_sqrt(squared));
    beyond.at[0] =
        crocket_select(o.is_cylinder, crocket_sub(radial, o.half_extents.at[0]), beyond.at[0]);
    beyond.at[1] = crocket_select(o.is_cylinder, crocket_like(radial, -INFINITY), beyond.at[1]);
    return beyond;
}

static crocket_vec3 positive_part(crocket_vec3 v) {
    for (int i = 0; i < 3; i++)
        v.at[i] = crocket_max(v.at[i], crocket_like(v.at[i], 0));
    return v;
}

static crocket_scalar greatest(crocket_vec3 v) {
    return crocket_max(crocket_max(v.at[0], v.at[1]), v.at[2]);
}

/* A cylinder is a line with a radius a across it, and for the others a = 0. With g the gap to the
 * box and s^2 = reach^2 - g_z^2, the ball hits if s^2 > 0 and |g_xy| < a + s. Squaring twice
 * removes the roots: t |t| < 4 a^2 s^2, where t = |g_xy|^2 - a^2 - s^2. */
crocket_scalar clearance_sign(obstacle o, crocket_vec3 point, crocket_scalar reach) {
    crocket_scalar zero = crocket_like(reach, 0),
                   a = crocket_select(o.is_cylinder, o.half_extents.at[0], zero),
                   a2 = crocket_mul(a, a);
    for (int i = 0; i < 2; i++)
        o.half_extents.at[i] = crocket_select(o.is_cylinder, zero, o.half_extents.at[i]);
    crocket_vec3 gap = positive_part(beyond_box(o, place_point(o.to_local, point)));
    crocket_scalar minus_s2 =
        crocket_mul_add(gap.at[2], gap.at[2], crocket_neg(crocket_mul(reach, reach)));
    crocket_scalar t =
        crocket_dot_add(across_axis(gap), across_axis(gap), crocket_sub(minus_s2, a2));
    crocket_scalar excess = crocket_mul_add(crocket_mul(a2, crocket_like(a, 4)), minus_s2,
                                            crocket_mul(t, crocket_abs(t)));
    return crocket_max(excess, minus_s2);
}

/* A GPU clamps a sum to [0, 1] for free, so each gap is capped at 1 m. It cannot if the sum is
 * negated first, which the minimum keeps folding from doing.
 * |g|^2 < (r + m)^2 is |g|^2 - r^2 - 2 r m < m^2, whose right side all balls share. */
crocket_scalar may_reach(obstacle o, crocket_vec3 center, crocket_scalar radius,
                         crocket_scalar more) {
    for (int i = 0; i < 3; i++)
        o.half_extents.at[i] =
            crocket_neg(crocket_min(crocket_neg(o.half_extents.at[i]), crocket_like(more, 0)));
    crocket_vec3 gap = positive_part(beyond_box(o, place_point(o.to_local, center)));
    for (int i = 0; i < 3; i++)
        gap.at[i] = crocket_min(gap.at[i], crocket_like(more, 1));
    crocket_scalar own = crocket_mul_add(crocket_mul(radius, crocket_like(more, -2)), more,
                                         crocket_neg(crocket_mul(radius, radius)));
    return crocket_less(crocket_dot_add(gap, gap, own), crocket_mul(more, more));
}

/* A cylinder is a line with a radius a across it, which takes the part a / |g_xy| off the gap. */
crocket_vec3 gap_to(obstacle o, crocket_vec3 local) {
    crocket_scalar zero = crocket_like(o.rounding, 0),
                   a = crocket_select(o.is_cylinder, o.half_extents.at[0], zero);
    crocket_vec3 gap;
    for (int i = 0; i < 3; i++) {
        crocket_scalar high = o.half_extents.at[i], low = crocket_neg(high);
        high = i < 2 ? crocket_select(o.is_cylinder, zero, high) : high;
        low = i < 2 ? crocket_neg(high)
                    : crocket_select(o.is_plane, crocket_like(zero, -INFINITY), low);
        gap.at[i] = crocket_sub(local.at[i], crocket_min(crocket_max(local.at[i], low), high));
    }
    crocket_scalar squared =
        crocket_dot_add(across_axis(gap), across_axis(gap), crocket_like(zero, 1e-36));
    crocket_scalar kept = crocket_max(
        crocket_mul_add(crocket_neg(a), crocket_reciprocal_sqrt(squared), crocket_like(zero, 1)),
        zero);
    return (crocket_vec3){{crocket_mul(gap.at[0], kept), crocket_mul(gap.at[1], kept), gap.at[2]}};
}

/* d = |max(e, 0)| + min(max(e_x, e_y, e_z), 0) - rounding */
crocket_scalar signed_distance(obstacle o, crocket_vec3 point) {
    crocket_vec3 beyond = beyond_faces(o, place_point(o.to_local, point)),
                 gap = positive_part(beyond);
    crocket_scalar depth = crocket_min(greatest(beyond), crocket_like(o.rounding, 0));
    crocket_scalar distance =
        crocket_sub(crocket_add(crocket_sqrt(crocket_dot(gap, gap)), depth), o.rounding);
    return crocket_max(distance, crocket_like(distance, -INFINITY)); /* in place of a NaN */
}

/* How much of the maximum's derivative the first operand gets. */
static crocket_scalar share_of_max(crocket_scalar a, crocket_scalar b) {
    return crocket_select(crocket_equal(a, b), crocket_like(a, 0.5),
                          crocket_cast(crocket_less(b, a), CROCKET_REAL));
}

/* Outside, the faces pull by how far the point is beyond them. Inside, the nearest face pulls
 * alone, and faces that tie share the pull, as they do in the distance's derivative. */
crocket_vec3 distance_gradient(obstacle o, crocket_vec3 point) {
    crocket_vec3 local = place_point(o.to_local, point), beyond = beyond_faces(o, local),
                 pull = direction_of(positive_part(beyond));
    crocket_scalar zero = crocket_like(o.rounding, 0), one = crocket_like(zero, 1),
                   of_x = share_of_max(beyond.at[0], beyond.at[1]),
                   of_sides = share_of_max(crocket_max(beyond.at[0], beyond.at[1]), beyond.at[2]);
    crocket_vec3 inside = {{crocket_mul(of_sides, of_x),
                            crocket_mul(of_sides, crocket_sub(one, of_x)),
                            crocket_sub(one, of_sides)}};
    replace_if(crocket_less_equal(greatest(beyond), zero), CROCKET_ALL(pull), CROCKET_ALL(inside));
    crocket_vec3 radial = crocket_vec3_scale(direction_of(nudged_off_zero(across_axis(local))),
                                             pull.at[0]),
                 normal;
    for (int i = 0; i < 3; i++) {
        crocket_scalar is_behind = crocket_less(local.at[i], zero);
        is_behind = i < 2 ? is_behind : crocket_and(is_behind, crocket_not(o.is_plane));
        normal.at[i] = crocket_select(is_behind, crocket_neg(pull.at[i]), pull.at[i]);
        normal.at[i] =
            i < 2 ? crocket_select(o.is_cylinder, radial.at[i], normal.at[i]) : normal.at[i];
    }
    return crocket_mat3_apply(crocket_transpose(o.to_local.rotation), normal);
}
