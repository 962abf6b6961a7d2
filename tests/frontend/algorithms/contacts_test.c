/* Finding contacts: the broad phase against colliding every pair, a scene against the same geoms in
 * the file, the list's capacity, and what is refused. test_simulate_contacts.py compares with
 * MuJoCo. */
#include "suites.h"

#include "helpers/contact_list.h"
#include "helpers/meshes.h"
#include "helpers/teams.h"

static const crocket_robot *robot_of(const char *world, const char *rest) {
    return parse_robot(
        arena_printf(test_memory, "<mujoco><worldbody>%s</worldbody>%s</mujoco>", world, rest),
        NULL);
}

static const crocket_kernel *list_kernel(const crocket_robot *robot, const char *settings) {
    return trace_kernel(robot, "list", trace_contact_list, settings);
}

static size_t count_of(const problems *set, size_t world) {
    return (size_t)port_values(set, "count")[world];
}

static listed *list_of(const problems *set, size_t world) {
    return (listed *)(port_values(set, "listed") + world * port_width(set, "listed"));
}

/* ---- Random models: free bodies, each with a few geoms, over some planes ---- */

static const char *const assets =
    "<asset><mesh name='wedge' vertex='0.05 0 0  0.3 0 0  0.05 0.1 0  0.05 0 0.08' "
    "face='0 2 1  0 1 3  0 3 2  1 2 3'/>"
    "<hfield name='hills' nrow='3' ncol='3' size='2 2 0.3 0.1' elevation='0 1 0 .5 0 1 1 .2 0'/>"
    "</asset>";

static const char *const kinds[] = {"sphere", "capsule", "cylinder", "box", "ellipsoid", "mesh"};

static void add_numbers(text *xml, const char *name, int count, double low, double high,
                        uint64_t *seed) {
    text_printf(xml, " %s='", name);
    for (int i = 0; i < count; i++)
        text_printf(xml, "%.4f ", random_between(seed, low, high));
    text_add(xml, "'");
}

/* Of one of the first `kind_count` kinds. */
static void add_geom(text *xml, int kind_count, double spread, uint64_t *seed) {
    int kind = (int)random_between(seed, 0, kind_count);
    text_printf(xml, "<geom type='%s'%s", kinds[kind], kind == 5 ? " mesh='wedge'" : "");
    add_numbers(xml, "size", 3, 0.01, 0.15, seed);
    add_numbers(xml, "pos", 3, -spread, spread, seed);
    add_numbers(xml, "quat", 4, -1, 1, seed);
    if (random_between(seed, 0, 1) < 0.3) {
        add_numbers(xml, "margin", 1, 0, 0.03, seed);
        add_numbers(xml, "gap", 1, 0, 0.03, seed);
    }
    text_add(xml, "/>");
}

typedef struct {
    int bodies, geoms_each, fixed_geoms, kind_count;
    const char *grounds;
    double room; /* how far the bodies lie from the origin */
} crowd;

static const char *world_of(crowd c) {
    uint64_t seed = 5;
    text xml = text_new(test_memory);
    text_add(&xml, c.grounds);
    for (int i = 0; i < c.fixed_geoms; i++)
        add_geom(&xml, c.kind_count, c.room, &seed);
    for (int b = 0; b < c.bodies; b++) {
        text_add(&xml, "<body><freejoint/>");
        for (int i = 0; i < c.geoms_each - (b == 1 && c.geoms_each > 1); i++)
            add_geom(&xml, c.kind_count, 0.15, &seed);
        text_add(&xml, "</body>");
    }
    return xml.chars;
}

/* In every other world all bodies are turned alike, but for up to a thousandth of a radian. */
static problems scattered(problems set, double room) {
    uint64_t seed = 9;
    size_t width = port_width(&set, "qpos");
    for (size_t i = 0; i < set.batch * width; i++) {
        double *x = &port_values(&set, "qpos")[i], any = random_between(&seed, -1, 1);
        bool follows = i / width % 2 && i % width >= 7;
        *x = (float)(i % 7 < 3 ? room * any : follows ? x[-7] + 3e-4 * any : any);
    }
    return set;
}

#define FLOOR "<geom type='plane' size='0 0 1' pos='0 0 -0.2' euler='10 5 0' margin='0.01'/>"
#define WALL                                                                                       \
    "<body mocap='true' pos='-0.4 0 0' euler='0 90 0'><geom type='plane' size='0 0 1'/></body>"
#define HILLS "<geom type='hfield' hfield='hills' pos='0 0 -0.5' euler='0 8 0'/>"

/* Between them they have each test as straight code and as a loop, and each size of bundle. */
static const crowd crowds[] = {
    {3, 1, 0, 2, "", 0.15},  {12, 1, 0, 2, FLOOR, 0.3},      {4, 2, 0, 1, "", 0.2},
    {4, 3, 0, 2, WALL, 0.3}, {5, 3, 4, 6, FLOOR HILLS, 0.4}, {16, 3, 10, 2, FLOOR WALL, 0.6},
    {2, 1, 40, 4, "", 0.4},
};

START_TEST(the_broad_phase_loses_no_contact) {
    crowd c = crowds[_i];
    const crocket_robot *robot = robot_of(world_of(c), c.kind_count == 6 ? assets : "");
    size_t batch = c.bodies * c.geoms_each + c.fixed_geoms > 12 ? 16 : 256, total = 0;
    problems sets[2];
    for (int i = 0; i < 2; i++) {
        const crocket_kernel *kernel =
            list_kernel(robot, i ? "contacts=200,every-pair=" : "contacts=200");
        sets[i] =
            solved(scattered(random_problems(kernel, batch, 1), c.room), CROCKET_CPU, CROCKET_F32);
    }
    expect_same(sets[0], sets[1]);
    for (size_t w = 0; w < batch; w++)
        total += count_of(&sets[0], w);
    ck_assert_uint_gt(total, batch / 4);
}

START_TEST(a_bundles_bounds_hold_it) {
    for (uint64_t seed = 0; seed < 1000; seed++)
        ck_assert_double_lt(excess_over_bounds(seed), 1e-12);
}

/* Long thin capsules side by side, which touch only near one end. */
START_TEST(capsules_that_are_almost_parallel_are_not_lost) {
    enum { BATCH = 2048 };
    const char *rod = "<body><freejoint/><geom type='capsule' size='0.002 1'/></body>";
    const crocket_robot *robot = robot_of(arena_printf(test_memory, "%s%s", rod, rod), "");
    problems sets[2];
    for (int i = 0; i < 2; i++) {
        uint64_t seed = 3;
        sets[i] = random_problems(list_kernel(robot, i ? "every-pair=" : NULL), BATCH, 1);
        for (int w = 0; w < BATCH; w++) {
            double angle = pow(10, random_between(&seed, -5, -2)) * (w % 2 ? 1 : -1);
            double apart = 0.004 + fabs(angle) * random_between(&seed, 0, 1.2), tilt = 0.3;
            double along = random_between(&seed, -0.5, 0.5), other = tilt + angle / 2;
            const double qpos[] = {0,          0,
                                   0,          cos(tilt),
                                   0,          sin(tilt),
                                   0,          apart * cos(2 * tilt) + along * sin(2 * tilt),
                                   0,          along * cos(2 * tilt) - apart * sin(2 * tilt),
                                   cos(other), 0,
                                   sin(other), 0};
            memcpy(port_values(&sets[i], "qpos") + w * COUNT_OF(qpos), qpos, sizeof qpos);
        }
        sets[i] = solved(sets[i], CROCKET_CPU, CROCKET_F32);
    }
    expect_same(sets[0], sets[1]);
}

START_TEST(a_full_list_says_so_and_keeps_its_first_contacts) {
    enum { BATCH = 64, ROOM = 5 };
    const crocket_robot *robot = robot_of(world_of(crowds[3]), "");
    problems sets[2];
    for (int i = 0; i < 2; i++)
        sets[i] = on_cpu(scattered(
            random_problems(list_kernel(robot, i ? "contacts=100" : "contacts=5"), BATCH, 1), 0.3));
    int seen[3] = {0};
    for (size_t w = 0; w < BATCH; w++) {
        size_t all = count_of(&sets[1], w), kept = count_of(&sets[0], w);
        ck_assert_uint_eq(kept, all < ROOM ? all : ROOM);
        ck_assert_double_eq(port_values(&sets[0], "overflowed")[w], all > ROOM);
        ck_assert_double_eq(port_values(&sets[1], "overflowed")[w], 0);
        ck_assert_mem_eq(list_of(&sets[0], w), list_of(&sets[1], w), kept * sizeof(listed));
        seen[(all >= ROOM) + (all > ROOM)]++;
    }
    ck_assert(seen[0] && seen[1] && seen[2]);
}

/* ---- Scenes ---- */

static const char *geoms_of(const crocket_scenes *scenes) {
    text xml = text_new(test_memory);
    const crocket_obstacle *o;
    for (size_t i = 0; (o = crocket_scenes_obstacle(scenes, 0, i)); i++) {
        const double *half = o->half_extents, *p = o->position, *q = o->quaternion;
        bool is_box = o->geometry == CROCKET_BOX;
        const char *const names[] = {[CROCKET_SPHERE] = "sphere",
                                     [CROCKET_BOX] = "box",
                                     [CROCKET_CAPSULE] = "capsule",
                                     [CROCKET_PLANE] = "plane",
                                     [CROCKET_CYLINDER] = "cylinder"};
        text_printf(&xml,
                    "<geom type='%s' size='%.17g %.17g %.17g' pos='%.17g %.17g %.17g' "
                    "quat='%.17g %.17g %.17g %.17g'/>",
                    names[o->geometry], is_box ? half[0] : o->radius, half[is_box ? 1 : 2], half[2],
                    p[0], p[1], p[2], q[0], q[1], q[2], q[3]);
    }
    return xml.chars;
}

static const crocket_scenes *scene_with(const crocket_obstacle *obstacles, size_t count) {
    crocket_scenes *scenes;
    EXPECT_OK(crocket_scenes_create(1, count, &scenes));
    arena_defer(test_memory, destroy_scenes, scenes);
    EXPECT_OK(crocket_scenes_set(scenes, 0, obstacles, count));
    return scenes;
}

static bool is_same_touch(const listed *a, const listed *b, double tolerance) {
    const double *x = &a->distance, *y = &b->distance;
    for (int i = 0; i < LISTED_WIDTH - 2; i++)
        if (!(fabs(x[i] - y[i]) < tolerance))
            return false;
    return true;
}

static void expect_same_touches(const problems *got, const problems *expected, double tolerance) {
    size_t total = 0;
    for (size_t w = 0; w < got->batch; w++) {
        size_t count = count_of(got, w);
        ck_assert_uint_eq(count, count_of(expected, w));
        ck_assert(!port_values(got, "overflowed")[w]);
        for (size_t i = 0; i < count; i++) {
            bool is_found = false;
            for (size_t j = 0; j < count; j++)
                is_found |= is_same_touch(list_of(got, w) + j, list_of(expected, w) + i, tolerance);
            ck_assert_msg(is_found, "contact %zu of world %zu is missing", i, w);
        }
        total += count;
    }
    ck_assert_uint_gt(total, got->batch / 4);
}

static const crowd robots_in_scenes[] = {{5, 3, 2, 4, FLOOR, 0.5}, {1, 100, 0, 1, "", 0.5}};

START_TEST(an_obstacle_collides_as_a_geom_of_the_world) {
    enum { BATCH = 12, OBSTACLES = 15 };
    crowd c = robots_in_scenes[_i];
    crocket_obstacle *obstacles = random_obstacles(OBSTACLES, c.room, 4);
    obstacles[0] = (crocket_obstacle){CROCKET_PLANE, .position = {0, 0, -0.8 * c.room},
                                      .quaternion = {1, 0.1, 0, 0}, .half_extents = {1, 1, 1}};
    const crocket_scenes *scenes = scene_with(obstacles, OBSTACLES);
    const crocket_kernel *among =
        list_kernel(robot_of(world_of(c), ""), "obstacles=,contacts=600,slots-too=");
    const char *both = arena_printf(test_memory, "%s%s", geoms_of(scenes), world_of(c));
    const crocket_kernel *with = list_kernel(robot_of(both, ""), "contacts=600,slots-too=");
    problems got = on_cpu(scattered(problems_in(among, scenes, BATCH, 1), c.room));
    problems expected = on_cpu(scattered(random_problems(with, BATCH, 1), c.room));
    expect_same_touches(&got, &expected, 1e-6);
}

#define BALL "<body><freejoint/><geom size='0.1' margin='0.02'/></body>"
#define BRICK "<body><freejoint/><geom type='box' size='0.1 0.1 0.1'/></body>"

static const crocket_scenes *scene_with_a_mesh(void) {
    const double low[] = {-0.2, -0.1, -0.15}, high[] = {0.2, 0.1, 0.15};
    return scene_with(&(crocket_obstacle){CROCKET_MESH, .quaternion = {1, 0.2, 0.3, 0},
                                          .asset = mesh_asset(box_soup(low, high, 2, 1), 0)},
                      1);
}

START_TEST(a_sphere_touches_a_mesh_as_it_does_its_box) {
    const crocket_kernel *kernel = list_kernel(robot_of(BALL, ""), "obstacles=");
    const crocket_scenes *box =
        scene_with(&(crocket_obstacle){CROCKET_BOX, .quaternion = {1, 0.2, 0.3, 0},
                                       .half_extents = {0.2, 0.1, 0.15}},
                   1);
    problems got = on_cpu(scattered(problems_in(kernel, scene_with_a_mesh(), 200, 1), 0.3));
    problems expected = on_cpu(scattered(problems_in(kernel, box, 200, 1), 0.3));
    expect_same_touches(&got, &expected, 1e-5);
}

static double validity(const char *world, const char *settings, const crocket_scenes *scenes,
                       double index, double first_x) {
    problems set = problems_in(list_kernel(robot_of(world, ""), settings), scenes, 1, 1);
    port_values(&set, "scene")[0] = index;
    port_values(&set, "scenes")[2 * CROCKET_SCENE_WIDTH] = first_x;
    return answer(set, "valid")[0];
}

START_TEST(a_scene_that_cannot_be_collided_is_not_valid) {
    const crocket_scenes *ball = scene_with(&(crocket_obstacle){CROCKET_SPHERE, .radius = 1}, 1);
    ck_assert(validity(BRICK, "obstacles=", ball, 0, 0));
    ck_assert(!validity(BRICK, "obstacles=", ball, 1, 0));
    ck_assert(!validity(BRICK, "obstacles=", ball, 0, NAN));
    ck_assert(validity(BALL, "obstacles=", scene_with_a_mesh(), 0, 0));
    ck_assert(!validity(BALL BRICK, "obstacles=", scene_with_a_mesh(), 0, 0));
    ck_assert(!validity(BALL, "obstacles=,primitives-only=", scene_with_a_mesh(), 0, 0));
}

/* ---- Tiers ---- */

/* Its tests are loops that lanes share. The ports' typical values are random poses and a scene. */
START_TEST(every_tier_lists_the_interpreters_contacts) {
    const crocket_robot *robot =
        robot_of(world_of((crowd){15, 1, 1, 1, FLOOR WALL FLOOR WALL FLOOR WALL, 0.3}), "");
    const char *const tiers[] = {"tier=warp", "tier=block,threads=64"};
    trial_list trials = {0};
    for (size_t i = 0; i < COUNT_OF(tiers); i++) {
        const char *settings =
            arena_printf(test_memory, "obstacles=,primitives-only=,%s", tiers[i]);
        add_limited_trial(&trials, list_kernel(robot, settings), CROCKET_F32, 31);
    }
    ck_assert_uint_eq(trials.count, COUNT_OF(tiers));
    build_libraries(trials);
    for (uint32_t i = 0; i < trials.count; i++) {
        const char *fault = fault_of(trials, i);
        ck_assert_msg(!fault, "%s", fault);
    }
}

/* ---- Refusals ---- */

static void expect_refusal(const crocket_robot *robot, crocket_setting setting, const char *part) {
    crocket_kernel *kernel = NULL;
    const crocket_settings settings = {&setting, 1};
    ck_assert(crocket_kernel_create(robot, "simulate", &settings, &kernel) != CROCKET_OK);
    EXPECT_CONTAINS(crocket_last_error(), part);
}

START_TEST(what_cannot_be_served_is_refused) {
    const char *ghost = "<body><freejoint/><geom size='0.1' contype='2' conaffinity='2'/></body>";
    expect_refusal(robot_of(ghost, ""), (crocket_setting){"obstacles", ""}, "nothing can touch");
    expect_refusal(robot_of(BALL, ""), (crocket_setting){"contacts", "0"}, "contacts");
    expect_refusal(robot_of(world_of((crowd){2, 260, 0, 1, "", 1}), ""),
                   (crocket_setting){"contacts", "9"}, "more than 65536 pairs");
}

void add_contacts_tests(TCase *to) {
    tcase_add_loop_test(to, the_broad_phase_loses_no_contact, 0, COUNT_OF(crowds));
    tcase_add_test(to, a_bundles_bounds_hold_it);
    tcase_add_test(to, capsules_that_are_almost_parallel_are_not_lost);
    tcase_add_test(to, a_full_list_says_so_and_keeps_its_first_contacts);
    tcase_add_loop_test(to, an_obstacle_collides_as_a_geom_of_the_world, 0,
                        COUNT_OF(robots_in_scenes));
    tcase_add_test(to, a_sphere_touches_a_mesh_as_it_does_its_box);
    tcase_add_test(to, a_scene_that_cannot_be_collided_is_not_valid);
    tcase_add_test(to, every_tier_lists_the_interpreters_contacts);
    tcase_add_test(to, what_cannot_be_served_is_refused);
}
