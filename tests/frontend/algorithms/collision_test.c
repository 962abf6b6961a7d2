/* The algorithms on scenes, against plain geometry and against each other. */
#include "suites.h"

static const size_t scene_sizes[] = {7, 1, 0, 40, 14};

static const crocket_scenes *some_scenes(void) {
    return random_scenes(scene_sizes, COUNT_OF(scene_sizes), 1.3);
}

/* The third has too many pairs of links to unroll, and the fourth too many spheres. */
static const crocket_robot *tree(int which) {
    if (which == 3)
        return beaded_tree();
    static const int joints[] = {6, 9, 16};
    return parse_robot(random_urdf((uint64_t)which + 21, joints[which], which != 1), NULL);
}

static const crocket_kernel *with_srdf(const crocket_robot *robot, const char *algorithm,
                                       const char *settings) {
    return make_kernel(robot, algorithm,
                       arena_printf(test_memory, "srdf=%s,%s", roomy_srdf(robot), settings));
}

/* By link, and again by link. */
static const bool *disabled_pairs(const crocket_robot *robot) {
    const char *srdf = file_contents(roomy_srdf(robot));
    const int links = crocket_robot_describe(robot)->link_count;
    bool *is_disabled = NEW(test_memory, bool, (size_t)(links * links));
    for (int a = 0; a < links; a++)
        for (int b = 0; b < links; b++)
            if (strstr(srdf, arena_printf(test_memory, "'l%d' link2='l%d'", a, b)))
                is_disabled[a * links + b] = is_disabled[b * links + a] = true;
    return is_disabled;
}

typedef struct {
    double distance, pair[2];
} nearest;

static void consider(nearest *best, double distance, double first, double second) {
    if (distance < best->distance)
        *best = (nearest){distance, {first, second}};
}

static void expect_nearest(const problems *got, const char *kind, size_t problem,
                           nearest expected) {
    double distance = port_values(got, arena_printf(test_memory, "%s_distance", kind))[problem];
    const double *pair = port_values(got, arena_printf(test_memory, "%s_pair", kind)) + 2 * problem;
    ck_assert_msg(distance == expected.distance || fabs(distance - expected.distance) < 1e-12,
                  "%s: %g, not %g", kind, distance, expected.distance);
    ck_assert(pair[0] == expected.pair[0] && pair[1] == expected.pair[1]);
}

START_TEST(distances_and_their_pairs_are_the_least) {
    enum { BATCH = 20 };
    const crocket_robot *robot = tree(_i);
    const crocket_scenes *scenes = some_scenes();
    problems got = on_cpu(
        problems_in(with_srdf(robot, "collision_distance", "closest=yes"), scenes, BATCH, 4));
    const bool *is_disabled = disabled_pairs(robot);
    const int links = crocket_robot_describe(robot)->link_count;
    const double *centers = expected_centers(robot, BATCH, 4);
    for (size_t problem = 0; problem < BATCH;
         problem++, centers += 3 * crocket_robot_describe(robot)->collider_count) {
        nearest env = {INFINITY, {UINT32_MAX, UINT32_MAX}}, self = env;
        const crocket_collider_info *a, *b;
        const crocket_obstacle *o;
        for (int i = 0; (a = crocket_robot_collider(robot, i)); i++) {
            for (size_t k = 0;
                 (o = crocket_scenes_obstacle(scenes, problem % COUNT_OF(scene_sizes), k)); k++)
                consider(&env, distance_to(o, centers + 3 * i) - a->radius, i, (double)k);
            for (int j = 0; (b = crocket_robot_collider(robot, j)) != a; j++) {
                crocket_obstacle other = {CROCKET_SPHERE, .radius = b->radius};
                memcpy(other.position, centers + 3 * j, sizeof other.position);
                if (crocket_robot_link(robot, a->link)->body !=
                        crocket_robot_link(robot, b->link)->body &&
                    !is_disabled[a->link * links + b->link])
                    consider(&self, distance_to(&other, centers + 3 * i) - a->radius, j, i);
            }
        }
        expect_nearest(&got, "env", problem, env);
        expect_nearest(&got, "self", problem, self);
    }
}
END_TEST

static problems nudged(problems set, size_t coordinate, double by) {
    size_t width = crocket_kernel_port(set.kernel, 0)->width;
    set.values[0] = arena_copy(test_memory, set.values[0], set.batch * width, sizeof(double));
    for (size_t problem = 0; problem < set.batch; problem++)
        set.values[0][problem * width + coordinate] += by;
    return on_cpu(set);
}

/* The scenes are tight, so that many centres lie inside an obstacle. */
START_TEST(gradients_agree_with_finite_differences) {
    enum { BATCH = 120 };
    static const char *const names[][2] = {{"env_distance", "env_gradient"},
                                           {"self_distance", "self_gradient"}};
    const crocket_robot *robot = tree(_i);
    const crocket_scenes *scenes = random_scenes((size_t[]){1, 2, 3, 4, 0, 7, 30, 7}, 8, 0.5);
    problems set = problems_in(
        with_srdf(robot, "collision_distance", _i ? "gradient=yes" : "gradient=yes,attach=l5"),
        scenes, BATCH, 2);
    problems got = on_cpu(set);
    size_t n = (size_t)crocket_robot_describe(robot)->n_v, moving = 0;
    for (size_t c = 0; c < n; c++) {
        problems above = nudged(set, c, 1e-6), below = nudged(set, c, -1e-6);
        for (size_t i = 0; i < 2 * (size_t)BATCH; i++) {
            const char *const *name = names[i % 2];
            double high = port_values(&above, name[0])[i / 2],
                   low = port_values(&below, name[0])[i / 2];
            double expected = high == low ? 0 : (high - low) / 2e-6;
            expect_within(name[1], port_values(&got, name[1]) + i / 2 * n + c, &expected, 1, 1e-7);
            moving += fabs(expected) > 0.01;
        }
    }
    ck_assert_uint_gt(moving, BATCH);
}
END_TEST

/* Only rounding may tell them apart, and only within a micron of the margin. */
START_TEST(checks_agree_with_distances) {
    const crocket_robot *robot = tree(_i / 2);
    const crocket_scenes *scenes = some_scenes();
    size_t batch = is_on_real_gpu ? 1000000 : 1500, free_count = 0;
    const char *options = _i == 1 ? "touch=l3,attach=l3,attached=2,tier=thread" : "tier=thread";
    double margins[] = {_i % 2 * 0.03, _i % 2 * 0.01};
    problems checks = problems_in(
        with_srdf(robot, "collision_check",
                  arena_printf(test_memory, "%s,margin=%s", options, _i % 2 ? "yes" : "no")),
        scenes, batch, 8);
    for (size_t i = 0; _i % 2 && i < 2 * batch; i++)
        checks.values[crocket_kernel_find_port(checks.kernel, "margin")][i] = margins[i % 2];
    checks = on_any_device(checks, CROCKET_F32);
    problems exact = on_any_device(
        problems_in(with_srdf(robot, "collision_distance", options), scenes, batch, 8),
        CROCKET_F64);
    const double *env = port_values(&exact, "env_distance"),
                 *self = port_values(&exact, "self_distance"),
                 *is_free = port_values(&checks, "free");
    for (size_t i = 0; i < batch; i++) {
        double clearance = fmin(env[i] - margins[0], self[i] - margins[1]);
        if (is_free[i] != (clearance >= 0) && !(fabs(clearance) < 1e-6))
            ck_abort_msg("problem %zu: free is %g at %g", i, is_free[i], clearance);
        free_count += is_free[i] == 1;
    }
    ck_assert_msg(free_count > batch / 20 && free_count < batch * 19 / 20, "%zu are free",
                  free_count);
}
END_TEST

START_TEST(a_batch_of_scenes_equals_each_problem_alone) {
    enum { BATCH = 40 };
    const crocket_scenes *scenes = some_scenes();
    const crocket_kernel *kernel = with_srdf(tree(0), "collision_distance+collision_check", "");
    problems set = problems_in(kernel, scenes, BATCH, 1), all = on_cpu(set);
    for (size_t i = 0; i < BATCH; i++) {
        size_t scene = i % COUNT_OF(scene_sizes);
        crocket_scenes *own = random_scenes(&scene_sizes[scene], 1, 1);
        EXPECT_OK(crocket_scenes_set(own, 0, crocket_scenes_obstacle(scenes, scene, 0),
                                     scene_sizes[scene]));
        problems alone = problems_in(kernel, own, 1, 1);
        alone.values[0] = set.values[0] + i * crocket_kernel_port(kernel, 0)->width;
        alone = on_cpu(alone);
        for (int p = 3; p < 6; p++)
            ck_assert_double_eq(*alone.values[p], all.values[p][i]);
    }
}
END_TEST

START_TEST(the_last_of_ten_thousand_obstacles_counts) {
    enum { COUNT = 10000 };
    crocket_scenes *scenes = random_scenes((size_t[]){COUNT, COUNT}, 2, 500);
    crocket_obstacle *far = random_obstacles(COUNT, 500, 0);
    for (size_t i = 0; i < COUNT; i++)
        far[i].position[2] = -fabs(far[i].position[2]) - 100;
    EXPECT_OK(crocket_scenes_set(scenes, 0, far, COUNT));
    far[COUNT - 1] = (crocket_obstacle){CROCKET_SPHERE, .radius = 2};
    EXPECT_OK(crocket_scenes_set(scenes, 1, far, COUNT));
    problems got = on_any_device(
        problems_in(make_kernel(tree(0), "collision_check", "no-self-collision=yes,tier=thread"),
                    scenes, 2, 1),
        CROCKET_F32);
    ck_assert(port_values(&got, "free")[0] == 1 && port_values(&got, "free")[1] == 0);
}
END_TEST

START_TEST(edges_stop_at_their_first_hit) {
    enum { BATCH = 60 };
    const crocket_robot *robot = tree(0);
    const crocket_scenes *scenes = some_scenes();
    const crocket_kernel *check = with_srdf(robot, "collision_check", "");
    problems set =
        problems_in(with_srdf(robot, "collision_edges",
                              _i ? "resolution=yes,fraction=yes" : "samples=9,fraction=yes"),
                    scenes, BATCH, 3);
    problems got = on_cpu(set);
    size_t n = crocket_kernel_port(check, 0)->width, partly_free = 0;
    for (size_t e = 0; e < BATCH; e++) {
        const double *from = set.values[0] + e * n, *to = set.values[1] + e * n;
        double longest = 0;
        for (size_t c = 0; c < n; c++)
            longest = fmax(longest, fabs(to[c] - from[c]));
        size_t steps = _i ? (size_t)ceil(longest / port_values(&set, "resolution")[e]) : 8, hit = 0;
        problems samples = problems_in(check, scenes, steps + 1, 0);
        for (size_t i = 0; i <= steps; i++) {
            samples.values[1][i] = set.values[2][e];
            for (size_t c = 0; c < n; c++)
                samples.values[0][i * n + c] =
                    from[c] + (to[c] - from[c]) * (double)i / (double)steps;
        }
        samples = on_cpu(samples);
        while (hit <= steps && port_values(&samples, "free")[hit] == 1)
            hit++;
        ck_assert_double_eq(port_values(&got, "free")[e], hit > steps);
        ck_assert_double_eq(port_values(&got, "free_fraction")[e],
                            hit ? (double)(hit - 1) / (double)steps : -1);
        partly_free += hit && hit <= steps;
    }
    ck_assert_uint_gt(partly_free, 3);
}
END_TEST

START_TEST(floating_joints_carry_their_spheres) {
    enum { BATCH = 60 };
    const crocket_robot *robot = _i < 0 ? ball_jointed_tree() : floating_tree((uint64_t)_i, true);
    const crocket_scenes *scenes = random_scenes((size_t[]){4}, 1, 1.5);
    problems got = problems_in(
        make_kernel(robot, "collision_distance+collision_check", "no-self-collision=yes"), scenes,
        BATCH, 4);
    const double *centers = expected_centers(robot, BATCH, 4);
    const crocket_joint_info *joint; /* the first problem lacks one rotation */
    for (int c = 0; (joint = crocket_robot_coordinate(robot, c))->freedom < 0;)
        c++;
    memset(got.values[0] + joint->q_index + 3 - joint->first_freedom, 0, 4 * sizeof(double));
    got = on_cpu(got);
    ck_assert(*port_values(&got, "env_distance") == -INFINITY && *port_values(&got, "free") == 0);
    const int spheres = crocket_robot_describe(robot)->collider_count;
    for (int p = 1; p < BATCH; p++) {
        double least = INFINITY;
        for (int i = 0; i < 4 * spheres; i++)
            least = fmin(least, distance_to(crocket_scenes_obstacle(scenes, 0, (size_t)i % 4),
                                            centers + 3 * (p * spheres + i / 4)) -
                                    crocket_robot_collider(robot, i / 4)->radius);
        ck_assert_double_eq_tol(port_values(&got, "env_distance")[p], least, 1e-12);
        ck_assert_double_eq(port_values(&got, "free")[p], least >= 0);
    }
}
END_TEST

START_TEST(nothing_invalid_is_ever_free) {
    const crocket_kernel *kernel =
        make_kernel(tree(0), "collision_distance+collision_check+collision_edges",
                    arena_printf(test_memory, "no-self-collision=yes,margin=yes,attach=l2,%s",
                                 _i < 2 ? "resolution=yes" : "attached=1,held=1"));
    crocket_scenes *scenes = random_scenes((size_t[]){1}, 1, 1);
    EXPECT_OK(crocket_scenes_set(
        scenes, 0,
        &(crocket_obstacle){_i % 2 ? CROCKET_CYLINDER : CROCKET_BOX, .position = {9, 9, 9}}, 1));
    enum { OBSTACLE = 2 * CROCKET_SCENE_WIDTH, DISTANCE = 1, CHECK = 2, EDGE = 4, ALL = 7 };
    static const struct {
        const char *port;
        size_t first, count;
        double value;
        int spoilt;
    } harms[] = {
        {"q", 0, 1, 0.5, 0},
        {"q", 0, 3, NAN, DISTANCE | CHECK},
        {"q", 1, 1, INFINITY, DISTANCE | CHECK},
        {"q_from", 0, 1, NAN, EDGE},
        {"q_to", 2, 1, -INFINITY, EDGE},
        {"q_to", 2, 1, 2e4, EDGE},
        {"scene", 0, 1, 1, ALL},
        {"scene", 0, 1, UINT32_MAX, ALL},
        {"attached", 0, 4, NAN, ALL},
        {"attached", 3, 1, -1, ALL},
        {"margin", 0, 2, NAN, CHECK | EDGE},
        {"margin", 0, 2, -1, CHECK | EDGE},
        {"resolution", 0, 1, NAN, EDGE},
        {"resolution", 0, 1, 0, EDGE},
        {"resolution", 0, 1, 1e-9, EDGE},
        {"scenes", 0, 2, 0, ALL},
        {"scenes", CROCKET_SCENE_WIDTH, 3, NAN, ALL},
        {"scenes", CROCKET_SCENE_WIDTH, 2, 3, ALL},
        {"scenes", CROCKET_SCENE_WIDTH + 1, 1, -1, ALL},
        {"scenes", OBSTACLE, 17, NAN, ALL},
    };
    for (size_t h = 0; h < COUNT_OF(harms); h++)
        for (size_t e = harms[h].first; e < harms[h].first + harms[h].count; e++) {
            if (crocket_kernel_find_port(kernel, harms[h].port) < 0)
                break; /* a proved edge has no resolution */
            problems set = problems_in(kernel, scenes, 1, 1);
            port_values(&set, harms[h].port)[e] = harms[h].value;
            set = solved(set, CROCKET_CPU, CROCKET_F32);
            int spoilt = (*port_values(&set, "env_distance") < 0) * DISTANCE +
                         (*port_values(&set, "collision_check_free") == 0) * CHECK +
                         (*port_values(&set, "collision_edges_free") == 0) * EDGE;
            ck_assert_msg(spoilt == harms[h].spoilt, "%s[%zu] = %g spoils %d", harms[h].port, e,
                          harms[h].value, spoilt);
        }
}
END_TEST

/* A base at the origin, a hand that slides along x, and a finger on that. */
static const crocket_robot *gripper(void) {
#define BALL(xyz)                                                                                  \
    "<collision><origin xyz='" xyz                                                                 \
    "'/><geometry><sphere radius='.1'/></geometry></collision></link>"
#define SLIDE(parent, child)                                                                       \
    "<joint name='to_" child "' type='prismatic'><parent link='" parent "'/><child link='" child   \
    "'/></joint>"
    return parse_robot("<robot name='g'><link name='base'>" BALL("0 0 0") "<link name='hand'>" BALL(
                           "1 0 0") "<link name='finger'>" BALL("1 .3 0") SLIDE("base", "hand")
                           SLIDE("hand", "finger") "</robot>",
                       NULL);
}

static problems at_rest(const char *settings, const crocket_scenes *scenes) {
    problems set = problems_in(
        make_kernel(gripper(), "collision_distance+collision_check", settings), scenes, 1, 0);
    set.values[0][0] = set.values[0][1] = 0;
    return set;
}

START_TEST(a_link_may_touch_only_its_groups) {
    crocket_scenes *scenes = random_scenes((size_t[]){2}, 1, 1);
    const crocket_obstacle things[] = {{CROCKET_PLANE, 1 << 23, .position = {0, 0, -5}},
                                       {CROCKET_SPHERE, 6, {1, 0.45, 0}, .radius = 0.1}};
    EXPECT_OK(crocket_scenes_set(scenes, 0, things, 2));
    static const double cases[][3] = {{0, 0, -0.05}, {1, 0, -0.05},          {0, 2, -0.05},
                                      {2, 0, 0.25},  {5, 4, 0.896585609973}, {4, 1 << 23, 0.25}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        problems set = at_rest("touch=finger,touch=hand", scenes);
        memcpy(port_values(&set, "may_touch"), cases[i], 2 * sizeof(double));
        set = on_cpu(set);
        expect_within("distance", port_values(&set, "env_distance"), &cases[i][2], 1, 1e-11);
        ck_assert_double_eq(*port_values(&set, "free"), cases[i][2] > 0);
    }
}
END_TEST

START_TEST(attached_spheres_hit_all_but_their_holders) {
    crocket_scenes *scenes = random_scenes((size_t[]){1}, 1, 1);
    EXPECT_OK(crocket_scenes_set(scenes, 0,
                                 &(crocket_obstacle){CROCKET_PLANE, .position = {0, 0, -1}}, 1));
    static const struct {
        const char *settings;
        double sphere[4], env, self;
    } cases[] = {
        {"attach=hand,holder=finger", {1, 0.15, 0, 0.2}, 0.8, 0.711187420808},
        {"attach=hand,holder=finger", {1, 0, -0.9, 0.2}, -0.1, 0.844030650891},
        {"attach=hand", {0.2, 0, 0, 0.2}, 0.8, -0.1},
        {"attach=hand,holder=base,holder=finger", {0.2, 0, 0, 0.2}, 0.8, 0.844030650891},
        {"attach=finger", {1, 0.15, 0, 0.2}, 0.8, -0.15},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        problems set = at_rest(cases[i].settings, scenes);
        memcpy(port_values(&set, "attached"), cases[i].sphere, sizeof cases[i].sphere);
        set = on_cpu(set);
        expect_within("env", port_values(&set, "env_distance"), &cases[i].env, 1, 1e-11);
        expect_within("self", port_values(&set, "self_distance"), &cases[i].self, 1, 1e-11);
        ck_assert_double_eq(*port_values(&set, "free"), cases[i].env > 0 && cases[i].self > 0);
    }
}
END_TEST

START_TEST(a_check_can_leave_out_what_no_motion_changes) {
    crocket_scenes *scenes = random_scenes((size_t[]){1}, 1, 1);
    const crocket_obstacle under_base = {CROCKET_SPHERE, .position = {0, 0, -0.15}, .radius = 0.1};
    EXPECT_OK(crocket_scenes_set(scenes, 0, &under_base, 1));
    const char *srdf =
        scratch_file("r.srdf", "<robot><disable_collisions link1='base' link2='hand'/></robot>");
    static const struct {
        const char *settings;
        double env, self;
    } cases[] = {{"", -0.05, 0.1},
                 {"movable-only=yes", 0.811187420808, 0.1},
                 {"moving=finger", 0.811187420808, 0.1},
                 {"moving=hand", 0.811187420808, 0.844030650891}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        problems set = on_cpu(
            at_rest(arena_printf(test_memory, "srdf=%s,%s", srdf, cases[i].settings), scenes));
        expect_within("env", port_values(&set, "env_distance"), &cases[i].env, 1, 1e-11);
        expect_within("self", port_values(&set, "self_distance"), &cases[i].self, 1, 1e-11);
        ck_assert_double_eq(*port_values(&set, "free"), cases[i].env > 0);
    }
}
END_TEST

/* The finger's centre lies on a face, on an edge, on an axis, and at a centre. */
START_TEST(gradients_at_kinks_push_outward_and_agree) {
    static const crocket_obstacle things[] = {
        {CROCKET_BOX, .position = {2.5, 0.3, 0}, .half_extents = {0.5, 1, 1}},
        {CROCKET_BOX, .position = {2.5, 0.3, 1}, .half_extents = {0.5, 1, 1}},
        {CROCKET_CYLINDER, .position = {2, 0.3, 0}, .radius = 0.2, .half_extents = {0, 0, 1}},
        {CROCKET_SPHERE, .position = {2, 0.3, 0}, .radius = 0.2}};
    static const double slopes[] = {-1, -0.5, 1, 0.25};
    crocket_scenes *scenes = random_scenes((size_t[]){1}, 1, 1);
    EXPECT_OK(crocket_scenes_set(scenes, 0, &things[_i], 1));
    problems set = problems_in(make_kernel(gripper(), "collision_distance",
                                           "gradient=yes,derivative=reverse,of=env_distance,wrt=q"),
                               scenes, 1, 0);
    set.values[0] = (double[]){0, 1};
    *port_values(&set, "grad_env_distance") = 1;
    set = on_cpu(set);
    expect_within("--gradient", port_values(&set, "env_gradient") + 1, &slopes[_i], 1, 1e-12);
    expect_within("derivative", port_values(&set, "grad_q") + 1, &slopes[_i], 1, 1e-12);
}
END_TEST

START_TEST(a_robot_without_spheres_is_refused) {
    static const char *const commands[] = {"collision_check", "collision_distance",
                                           "collision_edges", "sphere_collision --boxes 1",
                                           "ik_solve --frame l2 --collision-free"};
    outcome refused =
        shell(arena_printf(test_memory, "crocket dump %s %s",
                           scratch_file("r.urdf", chain_urdf(2, "continuous")), commands[_i]));
    ck_assert_int_eq(refused.status, 1);
    EXPECT_CONTAINS(refused.err, "no spheres");
}
END_TEST

/* Two strings of many beads, on a link each, which cross as the second slides by. */
START_TEST(links_of_many_spheres_are_checked_whole) {
    enum { BATCH = 400 };
    const int beads = _i ? 200 : 40;
    const double pitch = 2.0 / beads, last = 1 - pitch;
    text urdf = text_new(test_memory);
    text_add(&urdf, "<robot name='r'><link name='m'/>");
    for (int i = 0; i < 2 * beads; i++)
        text_printf(&urdf,
                    "%s<collision><origin xyz='%g %g 0'/><geometry><sphere "
                    "radius='%g'/></geometry></collision>%s",
                    i == 0       ? "<link name='a'>"
                    : i == beads ? "<link name='b'>"
                                 : "",
                    i < beads ? pitch * i - 1 : 0, i < beads ? 0 : pitch * i - 3, 0.16 * pitch,
                    i % beads == beads - 1 ? "</link>" : "");
    text_add(&urdf, "<joint name='x' type='prismatic'><parent link='a'/><child link='m'/></joint>"
                    "<joint name='y' type='prismatic'><parent link='m'/><child link='b'/><axis "
                    "xyz='0 1 0'/></joint></robot>");
    const char *srdf =
        scratch_file("r.srdf", "<robot><disable_collisions link1='a' link2='m'/></robot>");
    const crocket_kernel *kernel =
        make_kernel(parse_robot(urdf.chars, NULL), "collision_distance+collision_check",
                    arena_printf(test_memory, "srdf=%s", srdf));
    problems got = on_cpu(problems_in(kernel, random_scenes((size_t[]){0}, 1, 1), BATCH, 1));
    size_t hits = 0;
    for (size_t i = 0; i < BATCH; i++) {
        double x = got.values[0][2 * i], y = -got.values[0][2 * i + 1];
        double expected = hypot(x > last ? x - last : remainder(x, pitch),
                                y > last ? y - last : remainder(y, pitch)) -
                          0.32 * pitch;
        expect_within("distance", port_values(&got, "self_distance") + i, &expected, 1, 1e-12);
        ck_assert_double_eq(port_values(&got, "free")[i], expected >= 0);
        hits += expected < 0;
    }
    ck_assert_uint_gt(hits, BATCH / 5);
}
END_TEST

/* Links of two spheres on one rail. Each problem brings a pair just into touch, or just short of
 * it. The counts of pairs lie on both sides of each limit to unrolling. */
START_TEST(every_pair_of_links_is_checked) {
    const size_t n = (size_t[]){10, 11, 45, 46, 32, 33}[_i], batch = n * (n - 1);
    const bool is_edge = _i >= 4; /* on which the pair moves apart */
    text urdf = text_new(test_memory);
    text_add(&urdf, "<robot name='r'><link name='rail'/>");
    for (size_t i = 0; i < n; i++)
        text_printf(&urdf,
                    "<link name='l%zu'><collision><geometry><sphere radius='.05'/></geometry>"
                    "</collision><collision><origin xyz='0 .3 0'/><geometry><sphere radius='.1'/>"
                    "</geometry></collision></link><joint name='j%zu' type='prismatic'>"
                    "<parent link='rail'/><child link='l%zu'/><limit upper='50'/></joint>",
                    i, i, i);
    text_add(&urdf, "</robot>");
    const crocket_kernel *kernel =
        make_kernel(parse_robot(urdf.chars, NULL), is_edge ? "collision_edges" : "collision_check",
                    "tier=thread");
    problems set = problems_in(kernel, random_scenes((size_t[]){0}, 1, 1), batch, 1);
    double *q = set.values[0];
    for (size_t a = 0; a < n; a++)
        for (size_t b = 0; b < n; b++) {
            if (a == b)
                continue;
            for (size_t i = 0; i < n; i++)
                q[i] = (double)i;
            q[b] = q[a] + (a < b ? 0.199 : 0.201);
            if (is_edge) {
                double *to = memcpy(set.values[1] + (q - set.values[0]), q, n * sizeof *q);
                to[b] += 0.05;
            }
            q += n;
        }
    set = on_any_device(set, CROCKET_F32);
    const double *is_free = port_values(&set, "free");
    for (size_t a = 0; a < n; a++)
        for (size_t b = 0; b < n; b++)
            if (a != b && *is_free++ != (a > b))
                ck_abort_msg("links %zu and %zu are misjudged", a, b);
}
END_TEST

void add_collision_tests(TCase *to) {
    tcase_add_loop_test(to, floating_joints_carry_their_spheres, -1, 2);
    tcase_add_loop_test(to, checks_agree_with_distances, 0, 8);
    tcase_add_test(to, the_last_of_ten_thousand_obstacles_counts);
    tcase_add_loop_test(to, every_pair_of_links_is_checked, 0, 6);
    if (is_on_real_gpu)
        return;
    tcase_add_loop_test(to, distances_and_their_pairs_are_the_least, 0, 4);
    tcase_add_loop_test(to, gradients_agree_with_finite_differences, 0, 2);
    tcase_add_test(to, a_batch_of_scenes_equals_each_problem_alone);
    tcase_add_loop_test(to, edges_stop_at_their_first_hit, 0, 2);
    tcase_add_loop_test(to, nothing_invalid_is_ever_free, 0, 4);
    tcase_add_loop_test(to, links_of_many_spheres_are_checked_whole, 0, 2);
    tcase_add_test(to, a_check_can_leave_out_what_no_motion_changes);
    tcase_add_loop_test(to, gradients_at_kinks_push_outward_and_agree, 0, 4);
    tcase_add_loop_test(to, a_robot_without_spheres_is_refused, 0, 5);
    tcase_add_test(to, a_link_may_touch_only_its_groups);
    tcase_add_test(to, attached_spheres_hit_all_but_their_holders);
}
