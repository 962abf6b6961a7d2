/* Every query on meshes, clouds and grids, against the same shapes as primitives, and against brute
 * force. */
#include "suites.h"

#include "frontend/world/asset_format.h"
#include "frontend/world/scene_format.h"
#include "helpers/meshes.h"
#include "helpers/twins.h"

static const double voxel = 0.03;

/* A floating link, with a small sphere or else with only what it holds. */
static const crocket_robot *probe(bool has_sphere) {
    const char *sphere = "<collision><geometry><sphere radius='.02'/></geometry></collision>";
    return parse_robot(
        arena_printf(test_memory, "<robot name='r'><link name='hand'>%s</link></robot>",
                     has_sphere ? sphere : ""),
        &(crocket_robot_options){.size = sizeof(crocket_robot_options), .floating_base = true});
}

static const crocket_robot *tree(void) {
    return parse_robot(random_urdf(21, 6, true), NULL);
}

/* The same problems in both. */
typedef struct {
    problems own, twin;
} twin_problems;

static void scatter(problems *set, const char *port, double reach, uint64_t seed) {
    double *q = port_values(set, port);
    for (size_t i = 0; i < 7 * set->batch; i++)
        q[i] = (float)random_between(&seed, -reach, reach);
}

/* Boxes, cylinders, capsules and spheres, some of which fit inside the box mesh. */
static void draw_shapes(problems *set) {
    uint64_t seed = 5;
    for (size_t i = 0; i < set->batch; i++) {
        double *row = port_values(set, "held") + 11 * i, most = i % 5 ? 0.15 : 0.02;
        row[0] = (double)(i / 3 % 4);
        for (int k = 1; k < 4; k++)
            row[k] = (float)random_between(&seed, 0.005, most);
        row[2] *= row[0] == CROCKET_BOX;
        row[3] *= row[0] != CROCKET_SPHERE;
        row[6] = 0; /* at the frame's origin */
    }
}

static problems problems_for(const crocket_kernel *kernel, const crocket_scenes *scenes,
                             size_t batch, bool floats) {
    problems set = problems_in(kernel, scenes, batch, 1);
    static const char *const configurations[] = {"q", "q_from", "q_to"};
    for (size_t i = 0; floats && i < COUNT_OF(configurations); i++)
        if (crocket_kernel_find_port(kernel, configurations[i]) >= 0)
            scatter(&set, configurations[i], 0.7, i);
    if (crocket_kernel_find_port(kernel, "held") >= 0)
        draw_shapes(&set);
    return set;
}

static twin_problems in_twins(const crocket_robot *robot, const char *algorithm,
                              const char *settings, twin_scenes scenes, size_t batch) {
    const crocket_kernel *kernel =
        make_kernel(robot, algorithm, arena_printf(test_memory, "tier=thread,%s", settings));
    bool floats = crocket_robot_describe(robot)->link_count == 1;
    return (twin_problems){problems_for(kernel, scenes.assets, batch, floats),
                           problems_for(kernel, scenes.primitives, batch, floats)};
}

static twin_problems solve_both(twin_problems both) {
    return (twin_problems){on_any_device(both.own, CROCKET_F64), on_cpu(both.twin)};
}

static void expect_equal(twin_problems got, const char *port, double tolerance) {
    expect_within(port, port_values(&got.own, port), port_values(&got.twin, port),
                  got.own.batch * port_width(&got.own, port), tolerance);
}

static size_t count_free(const problems *got) {
    size_t count = 0;
    for (size_t i = 0; i < got->batch; i++)
        count += port_values(got, "free")[i] == 1;
    return count;
}

static void expect_some_free(const problems *got) {
    ck_assert_uint_gt(count_free(got), 0);
    ck_assert_uint_lt(count_free(got), got->batch);
}

#define BOTH "collision_distance+collision_check"
#define HOLDING "attach=hand,held=1,skip-shapes=yes"

/* ---- Exact assets ---- */

START_TEST(a_ball_has_the_distance_and_gradient_of_the_primitives) {
    twin_problems both =
        in_twins(probe(true), BOTH, "gradient=yes,derivative=reverse,of=env_distance",
                 make_twins((twin_kind)_i, 0, 0.3), 1500);
    twin_problems got = solve_both(both);
    expect_equal(got, "env_distance", 1e-12);
    expect_equal(got, "env_gradient", 1e-9);
    expect_equal(got, "grad_q", 1e-9);
    expect_equal(got, "free", 0);
    expect_some_free(&got.own);
    got.own = on_any_device(both.own, CROCKET_F32);
    expect_equal(got, "env_distance", 1e-6);
}
END_TEST

START_TEST(a_robot_has_them_too) {
    const crocket_robot *robot = _i % 2 ? beaded_tree() : tree();
    twin_problems both = in_twins(robot, BOTH,
                                  "gradient=yes,closest=yes,margin=yes,touch=l3,attach=l3,attached="
                                  "2,no-self-collision=yes",
                                  make_twins(_i / 2 ? SMALL_CLOUD : BOX_MESH, 0, 1), 90);
    twin_problems got = solve_both(both);
    expect_equal(got, "env_distance", 1e-12);
    expect_equal(got, "env_gradient", 1e-9);
    expect_equal(got, "free", 0);
    if (_i / 2 == 0)
        expect_equal(got, "env_pair", 0);
}
END_TEST

/* Just above and below a face, on it, and on the diagonal that two of its triangles share. The ray
 * that counts the winding runs through corners and along sides. */
START_TEST(gradients_point_out_of_a_surface_however_near) {
    static const double heights[] = {1e-3, 1e-6, 1e-9, 1e-15, 0, -1e-15, -1e-9, -1e-6, -1e-3},
                        places[][2] = {{0.03, 0.07}, {0, 0}, {0.0625, 0.09375}, {0.125, 0.01}};
    const size_t count = COUNT_OF(heights) * COUNT_OF(places) * 2;
    twin_scenes scenes = make_twins((twin_kind)(_i / 2), 0, 0.3);
    problems set = in_twins(probe(true), "collision_distance",
                            "gradient=yes,derivative=reverse,of=env_distance", scenes, count)
                       .own;
    double *row = port_values(&set, "scenes") +
                  SCENE_WIDTH * crocket_scenes_span(scenes.assets, 0)->first_row;
    memcpy(row, (double[]){0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1}, 12 * sizeof *row);
    for (size_t i = 0; i < count; i++) {
        const double *xy = places[i / 2 % COUNT_OF(places)], up = i % 2 ? 1 : -1,
                     z = up * (0.1875 + heights[i / 2 / COUNT_OF(places)]);
        memcpy(port_values(&set, "q") + 7 * i, (double[]){xy[0], xy[1], z, 0, 0, 0, 1},
               7 * sizeof z);
        port_values(&set, "scene")[i] = 0;
        port_values(&set, "grad_env_distance")[i] = 1;
    }
    problems got = on_any_device(set, _i % 2 ? CROCKET_F32 : CROCKET_F64);
    for (size_t i = 0; i < count; i++) {
        const double out[] = {0, 0, i % 2 ? 1 : -1};
        ck_assert_double_eq_tol(port_values(&got, "env_distance")[i],
                                heights[i / 2 / COUNT_OF(places)] - 0.02, 1e-7);
        expect_within("env_gradient", port_values(&got, "env_gradient") + 6 * i, out, 3, 1e-6);
        expect_within("grad_q", port_values(&got, "grad_q") + 7 * i, out, 3, 1e-6);
    }
}
END_TEST

START_TEST(edges_are_those_of_the_primitives) {
    static const twin_kind kinds[] = {BOX_MESH, OPEN_SHEET, SMALL_CLOUD};
    const char *settings[] = {"fraction=yes", "no-self-collision=yes,margin=yes,fraction=yes",
                              HOLDING ",fraction=yes"};
    twin_problems got = solve_both(
        in_twins(_i % 3 == 1 ? tree() : probe(_i % 3 == 0), "collision_edges", settings[_i % 3],
                 make_twins(kinds[_i / 3], 0, _i % 3 == 1 ? 0.7 : 0.3), 36));
    expect_equal(got, "free", 0);
    expect_equal(got, "free_fraction", 2e-4);
    expect_some_free(&got.own);
}
END_TEST

/* A point, or a held line or square that lies flat, goes straight through the sheet. */
START_TEST(what_has_no_thickness_cannot_pass_through_a_sheet) {
    enum { COUNT = 60 };
    static const double shapes[][4] = {
        {CROCKET_SPHERE}, {CROCKET_BOX, 0.01, 0.01, 0}, {CROCKET_BOX, 0.01, 0, 0}};
    twin_scenes scenes = make_twins(OPEN_SHEET, 0, 0.3);
    twin_problems both = in_twins(probe(false), "collision_edges",
                                  _i < 2 ? "attach=hand,skip-shapes=yes" : HOLDING, scenes, COUNT);
    problems set = _i % 2 ? both.own : both.twin;
    double *row = port_values(&set, "scenes") +
                  SCENE_WIDTH * crocket_scenes_span(scenes.assets, 0)->first_row;
    memcpy(row, (double[]){0, 0, 5, 1, 0, 0, 0, 1, 0, 0, 0, 1}, 12 * sizeof *row);
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        for (int end = 0; end < 2; end++) {
            const double q[] = {random_between(&seed, -0.2, 0.2),
                                random_between(&seed, -0.2, 0.2),
                                5 + (end ? 1 : -1) * random_between(&seed, 0.01, 0.3),
                                0,
                                0,
                                0,
                                1};
            memcpy(port_values(&set, end ? "q_to" : "q_from") + 7 * i, q, sizeof q);
        }
        port_values(&set, "scene")[i] = 0;
        memcpy(port_values(&set, _i < 2 ? "attached" : "held") + (_i < 2 ? 4 : 11) * i,
               shapes[_i / 2], sizeof *shapes);
    }
    problems got = on_any_device(set, CROCKET_F32);
    ck_assert_uint_eq(count_free(&got), 0);
}
END_TEST

START_TEST(a_held_shape_has_the_distance_of_the_primitives) {
    static const twin_kind kinds[] = {BOX_MESH, TWO_SIDED_BOX, OPEN_SHEET, SEGMENT_MESH,
                                      SMALL_CLOUD};
    twin_problems got = solve_both(
        in_twins(probe(false), BOTH, HOLDING ",gradient=yes", make_twins(kinds[_i], 0, 0.3), 240));
    expect_equal(got, "free", 0);
    expect_some_free(&got.own);
    for (size_t i = 0; i < got.own.batch; i++) {
        double own = port_values(&got.own, "env_distance")[i],
               twin = port_values(&got.twin, "env_distance")[i];
        ck_assert_msg(twin < 0 ? own <= 0 : fabs(own - twin) < 1e-7, "%zu: %g, not %g", i, own,
                      twin);
        if (twin > 0)
            expect_within("env_gradient", port_values(&got.own, "env_gradient") + 6 * i,
                          port_values(&got.twin, "env_gradient") + 6 * i, 6, 1e-3);
    }
}
END_TEST

START_TEST(a_mesh_presses_as_its_box_does) {
    twin_problems got = solve_both(in_twins(tree(), "rollout", "steps=2,dt=0.001,contact=yes",
                                            make_twins(BOX_MESH, 0, 0.6), 24));
    expect_equal(got, "qd_traj", 1e-7);
    problems in_air =
        on_cpu(problems_in(got.own.kernel, random_scenes((size_t[]){0}, 1, 1), got.own.batch, 1));
    ck_assert(first_difference(test_memory, &got.own, &in_air));
}
END_TEST

START_TEST(inverse_kinematics_avoids_what_it_avoids_as_primitives) {
    const crocket_robot *robot = tree();
    twin_problems both =
        in_twins(robot, "ik_solve",
                 "frame=l6,collision-free=yes,no-self-collision=yes,seeds=8,iterations=40",
                 make_twins(_i ? SMALL_CLOUD : BOX_MESH, 0, 0.4), 30);
    double *targets = targets_at(robot, "frame=l6", random_configurations(robot, 30, 2), 30);
    both.own.values[0] = both.twin.values[0] = targets;
    twin_problems got = solve_both(both);
    expect_equal(got, "status", 0);
    expect_equal(got, "q", 0);
    bool has_status[4] = {false};
    for (size_t i = 0; i < 30; i++)
        has_status[(int)port_values(&got.own, "status")[i]] = true;
    ck_assert(has_status[0] && has_status[2]);
}
END_TEST

/* ---- Curved, hollow and overlapping meshes, against brute force ---- */

static problems in_mesh(const test_mesh *m, bool holds, size_t batch) {
    crocket_scenes *scenes = random_scenes((size_t[]){1}, 1, 1);
    const crocket_obstacle only = {CROCKET_MESH, .asset = mesh_asset(m->surface, 0)};
    EXPECT_OK(crocket_scenes_set(scenes, 0, &only, 1));
    problems set = problems_for(
        make_kernel(probe(!holds), BOTH, holds ? HOLDING ",tier=thread" : "tier=thread"), scenes,
        batch, true);
    uint64_t seed = 3;
    for (size_t i = 0; i < batch; i++)
        point_near_soup(m->surface, 0.5, &seed, port_values(&set, "q") + 7 * i);
    return set;
}

START_TEST(a_ball_has_the_distance_of_brute_force) {
    const test_mesh m = sample_mesh(_i);
    problems set = in_mesh(&m, false, 300), wide = on_any_device(set, CROCKET_F64),
             narrow = on_any_device(set, CROCKET_F32);
    for (size_t i = 0; i < set.batch; i++) {
        double truth = mesh_distance(&m, port_values(&set, "q") + 7 * i) - 0.02;
        ck_assert_msg(fabs(port_values(&wide, "env_distance")[i] - truth) < 1e-12,
                      "%s, %zu: %.12g, not %.12g", m.name, i, port_values(&wide, "env_distance")[i],
                      truth);
        ck_assert_double_eq_tol(port_values(&narrow, "env_distance")[i], truth, 1e-6);
        ck_assert(port_values(&wide, "free")[i] == (truth >= 0));
        ck_assert(port_values(&narrow, "free")[i] == (truth >= 0) || fabs(truth) < 1e-6);
    }
}
END_TEST

/* Lone triangles that are metres long and far less than a millimetre wide, with an obtuse corner.
 */
START_TEST(a_sliver_keeps_its_distance_in_float) {
    triangle_soup one = {0};
    const float width = _i % 2 ? 1e-4F : 1e-5F;
    PUSH(test_memory, one, ((test_triangle){{{-2.5F, 0, 0}, {2.5F, 0, 0}, {0.1F, width, 0}}}));
    const test_mesh m = {.surface = tilted(one, (uint64_t)_i)};
    problems set = in_mesh(&m, false, 2000), got = on_any_device(set, CROCKET_F32);
    for (size_t i = 0; i < set.batch; i++)
        ck_assert_double_eq_tol(port_values(&got, "env_distance")[i],
                                mesh_distance(&m, port_values(&set, "q") + 7 * i) - 0.02, 2e-6);
}
END_TEST

/* A triangle's distance from a convex shape is convex, so two nested searches by thirds find it. */
static double least_over(const crocket_obstacle *shape, const test_triangle *t, double u,
                         int depth) {
    double low = 0, high = depth ? 1 : 1 - u, values[2] = {0};
    for (int step = 0; step < 40; step++) {
        const double tried[] = {(2 * low + high) / 3, (low + 2 * high) / 3};
        for (int k = 0; k < 2; k++) {
            double p[3];
            for (int i = 0; i < 3; i++)
                p[i] = (1 - u - tried[k]) * t->corners[0][i] + u * t->corners[1][i] +
                       tried[k] * t->corners[2][i];
            values[k] = depth ? least_over(shape, t, tried[k], 0) : distance_to(shape, p);
        }
        *(values[0] < values[1] ? &high : &low) = tried[values[0] < values[1]];
    }
    return fmin(values[0], values[1]);
}

/* A triangle is searched only if its corners and its size allow it to be the nearest. */
static double shape_to_soup(const crocket_obstacle *shape, triangle_soup soup) {
    double least = INFINITY;
    for (int pass = 0; pass < 2; pass++)
        for (const test_triangle *t = soup.at; t < soup.at + soup.count; t++) {
            double nearest = INFINITY, longest = 0;
            for (int k = 0; k < 3; k++) {
                const float *a = t->corners[k], *b = t->corners[(k + 1) % 3];
                nearest = fmin(nearest, distance_to(shape, (double[]){a[0], a[1], a[2]}));
                longest = fmax(longest, hypotf(hypotf(a[0] - b[0], a[1] - b[1]), a[2] - b[2]));
            }
            least = fmin(least, pass && least > 0 && nearest - 0.6 * longest < least
                                    ? least_over(shape, t, 0, 1)
                                    : nearest);
        }
    return least;
}

START_TEST(a_held_shape_has_the_distance_of_brute_force) {
    const test_mesh m = _i ? (test_mesh){.surface = sheet_soup(8)}
                           : (test_mesh){.surface = ring_soup(16, 6), .solid = ring_soup(16, 6)};
    problems set = in_mesh(&m, true, 24);
    scatter(&set, "q", 0.4, 4);
    problems got = on_any_device(set, CROCKET_F64);
    for (size_t i = 0; i < set.batch; i++) {
        const double *q = port_values(&set, "q") + 7 * i, *row = port_values(&set, "held") + 11 * i;
        const crocket_obstacle shape = {
            (crocket_geometry)row[0], 0,      {q[0], q[1], q[2]},
            {q[6], q[3], q[4], q[5]}, row[1], .half_extents = {row[1], row[2], row[3]}};
        double truth = is_in_mesh(&m, q) ? -1 : shape_to_soup(&shape, m.surface),
               own = port_values(&got, "env_distance")[i];
        ck_assert_msg(truth < 0 ? own <= 0 : fabs(own - truth) < 1e-6, "%zu: %g, not %g", i, own,
                      truth);
        ck_assert(port_values(&got, "free")[i] == (truth > 0));
    }
    expect_some_free(&got);
}
END_TEST

/* ---- Voxels ---- */

static const twin_kind voxel_kinds[] = {BOX_MESH, INSIDE_OUT_BOX, OPEN_SHEET, SMALL_CLOUD,
                                        ONE_POINT};

START_TEST(voxels_never_overstate_a_distance) {
    bool holds = _i % 2;
    twin_problems both = in_twins(probe(!holds), BOTH, holds ? HOLDING : "",
                                  make_twins(voxel_kinds[_i / 2], voxel, 0.3), holds ? 150 : 3000);
    problems got = on_any_device(both.own, CROCKET_F32), exact = on_cpu(both.twin);
    const double slack = (holds ? 3 : 2) * voxel;
    for (size_t i = 0; i < got.batch; i++) {
        double own = port_values(&got, "env_distance")[i],
               truth = port_values(&exact, "env_distance")[i];
        ck_assert_msg(isfinite(own) && own <= fmax(truth, 0) + 2e-5, "%zu: %g > %g", i, own, truth);
        ck_assert_msg(truth <= 0 || truth > 0.2 || own >= truth - slack, "%zu: %g", i, own);
        ck_assert(port_values(&got, "free")[i] ? truth >= -2e-5 : truth <= slack);
    }
    expect_some_free(&got);
}
END_TEST

/* Rough bounds rule most of a robot's spheres out, in another order for each of the two. */
START_TEST(a_robots_check_among_voxels_agrees_with_its_distance) {
    twin_problems got =
        solve_both(in_twins(_i % 2 ? beaded_tree() : tree(), BOTH, "no-self-collision=yes",
                            make_twins(_i / 2 ? SMALL_CLOUD : BOX_MESH, voxel, 1), 150));
    for (size_t i = 0; i < got.own.batch; i++) {
        double own = port_values(&got.own, "env_distance")[i],
               truth = port_values(&got.twin, "env_distance")[i];
        ck_assert_msg(own <= fmax(truth, 0) + 1e-6, "%zu: %g > %g", i, own, truth);
        ck_assert_msg(truth <= 0 || truth > 0.2 || own >= truth - 2 * voxel, "%zu: %g", i, own);
        ck_assert(port_values(&got.own, "free")[i] == (own >= 0));
    }
    expect_some_free(&got.own);
}
END_TEST

START_TEST(the_gradient_of_voxels_is_that_of_their_distance) {
    enum { COUNT = 600 };
    problems set = in_twins(probe(true), "collision_distance",
                            "gradient=yes,derivative=reverse,of=env_distance",
                            make_twins(voxel_kinds[_i], voxel, 0.3), COUNT)
                       .own;
    scatter(&set, "q", 1.2, 3); /* some are beyond the grid */
    for (size_t i = 0; i < COUNT; i++) {
        memcpy(port_values(&set, "q") + 7 * i + 3, (double[]){0, 0, 0, 1}, 4 * sizeof(double));
        port_values(&set, "grad_env_distance")[i] = 1;
    }
    problems got = on_cpu(set);
    for (size_t axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < COUNT; i++)
            port_values(&set, "q")[7 * i + axis] += 1e-8;
        const double *moved = answer(set, "env_distance");
        for (size_t i = 0; i < COUNT; i++) {
            double slope = (moved[i] - port_values(&got, "env_distance")[i]) / 1e-8;
            ck_assert_double_eq_tol(port_values(&got, "env_gradient")[6 * i + axis], slope, 1e-5);
            ck_assert_double_eq_tol(port_values(&got, "grad_q")[7 * i + axis], slope, 1e-5);
            port_values(&set, "q")[7 * i + axis] -= 1e-8;
        }
    }
}
END_TEST

START_TEST(an_edge_among_voxels_is_free_only_if_it_truly_is) {
    bool holds = _i % 2;
    twin_problems both =
        in_twins(probe(!holds), "collision_edges", holds ? HOLDING ",margin=yes" : "margin=yes",
                 make_twins(_i / 2 ? OPEN_SHEET : SMALL_CLOUD, voxel, 0.3), 45);
    twin_problems got = solve_both(both);
    for (size_t i = 0; i < got.own.batch; i++)
        port_values(&both.twin, "margin")[2 * i] += 3 * voxel;
    const double *roomy = answer(both.twin, "free");
    for (size_t i = 0; i < got.own.batch; i++) {
        ck_assert(port_values(&got.own, "free")[i] <= port_values(&got.twin, "free")[i]);
        ck_assert(port_values(&got.own, "free")[i] >= roomy[i]);
    }
    expect_some_free(&got.own);
}
END_TEST

/* ---- In doubt, nothing is free ---- */

START_TEST(a_damaged_asset_fills_all_space) {
    bool holds = _i % 2;
    twin_scenes scenes = make_twins(BOX_MESH, _i / 2 ? voxel : 0, 0.3);
    const size_t head = crocket_scenes_asset_after(scenes.assets, 0)->first_row * SCENE_WIDTH,
                 row = crocket_scenes_span(scenes.assets, 0)->first_row * SCENE_WIDTH;
    const struct {
        size_t place;
        double value;
    } harms[] = {{0, SCENE_FORMAT_WITH_ASSETS}, /* no harm */
                 {row + OBSTACLE_POSITION, NAN}, {row + OBSTACLE_ASSET, 0},
                 {row + OBSTACLE_ASSET, 1e7},    {row + OBSTACLE_ASSET, NAN},
                 {head + ASSET_KIND, 0},         {head + ASSET_NODE_COUNT, 1e6},
                 {head + GRID_SPACING, NAN},     {head + GRID_SHAPE, 1e4}};
    problems whole = in_twins(probe(!holds), BOTH, holds ? HOLDING : "", scenes, 1).own;
    whole.values[0][0] = 5;
    for (size_t h = 0; h <= COUNT_OF(harms); h++) {
        problems set = whole;
        size_t place = h < COUNT_OF(harms) ? harms[h].place : 0;
        double *table = port_values(&set, "scenes"), before = table[place];
        if (h < COUNT_OF(harms))
            table[place] = harms[h].value;
        else
            set.table_rows--;
        problems got = on_cpu(set);
        ck_assert_msg(*port_values(&got, "free") == (h == 0), "%zu", h);
        ck_assert_msg((*port_values(&got, "env_distance") == -INFINITY) == (h > 0), "%zu", h);
        table[place] = before;
    }
}
END_TEST

/* ---- Scenes without assets ---- */

static double expected_work(const char *algorithm, const char *settings) {
    const crocket_kernel *kernel =
        make_kernel(load_robot("robots/ur5_spheres.urdf", NULL), algorithm,
                    arena_printf(test_memory, "srdf=robots/ur5.srdf,%s", settings));
    return candidates_for(kernel, CROCKET_F32, 1 << 14, CROCKET_ROWS, 227 << 10)
        .at->plan->load.issued;
}

START_TEST(the_cost_model_expects_little_work_for_assets) {
    static const char *const algorithms[] = {"collision_check", "collision_distance",
                                             "collision_edges"};
    const char *tier = _i % 2 ? "tier=thread" : "tier=warp,problems=1";
    ck_assert_double_le(
        expected_work(algorithms[_i / 2], tier),
        1.2 * expected_work(algorithms[_i / 2],
                            arena_printf(test_memory, "primitives-only=yes,%s", tier)));
}
END_TEST

void add_worlds_tests(TCase *to) {
    tcase_add_loop_test(to, the_cost_model_expects_little_work_for_assets, 0, 6);
    tcase_add_loop_test(to, a_ball_has_the_distance_and_gradient_of_the_primitives, 0, TWIN_KINDS);
    tcase_add_loop_test(to, a_robot_has_them_too, 0, 4);
    tcase_add_loop_test(to, gradients_point_out_of_a_surface_however_near, 0, 2 * OPEN_SHEET);
    tcase_add_loop_test(to, edges_are_those_of_the_primitives, 0, 9);
    tcase_add_loop_test(to, a_held_shape_has_the_distance_of_the_primitives, 0, 5);
    tcase_add_loop_test(to, what_has_no_thickness_cannot_pass_through_a_sheet, 0, 6);
    tcase_add_loop_test(to, a_sliver_keeps_its_distance_in_float, 0, 6);
    tcase_add_test(to, a_mesh_presses_as_its_box_does);
    tcase_add_loop_test(to, inverse_kinematics_avoids_what_it_avoids_as_primitives, 0, 2);
    tcase_add_loop_test(to, a_ball_has_the_distance_of_brute_force, 0, SAMPLE_MESHES);
    tcase_add_loop_test(to, a_held_shape_has_the_distance_of_brute_force, 0, 2);
    tcase_add_loop_test(to, voxels_never_overstate_a_distance, 0, 2 * COUNT_OF(voxel_kinds));
    tcase_add_loop_test(to, a_robots_check_among_voxels_agrees_with_its_distance, 0, 4);
    tcase_add_loop_test(to, the_gradient_of_voxels_is_that_of_their_distance, 0,
                        COUNT_OF(voxel_kinds));
    tcase_add_loop_test(to, an_edge_among_voxels_is_free_only_if_it_truly_is, 0, 4);
    tcase_add_loop_test(to, a_damaged_asset_fills_all_space, 0, 4);
}
