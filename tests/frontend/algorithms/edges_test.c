/* collision_edges, against distances at close samples. */
#include "suites.h"

#include "frontend/algorithms/collision/hits.h"

/* A point of the line: plain for joints, and for a floating or a ball joint by the shorter arc. */
static void point_on_edge(const crocket_robot *robot, const double *from, const double *to,
                          double t, double *q) {
    for (int i = 0; i < crocket_robot_describe(robot)->n_q; i++)
        q[i] = from[i] + t * (to[i] - from[i]);
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(robot, c)); c++) {
        if (!carries_pose(joint))
            continue;
        const int first = joint->q_index + slide_count(joint);
        const double *a = from + first, *b = to + first;
        double aa = 0, bb = 0, ab = 0;
        for (int i = 0; i < 4; i++)
            aa += a[i] * a[i], bb += b[i] * b[i], ab += a[i] * b[i];
        double angle = acos(fabs(ab) / sqrt(aa * bb));
        for (int i = 0; i < 4; i++)
            q[first + i] = sin((1 - t) * angle) * a[i] / sqrt(aa) +
                           sin(t * angle) * b[i] / copysign(sqrt(bb), ab);
    }
}

/* The least of a distance along edge e, and where that is: by samples, then more round the least.
 */
static double least_along(const crocket_robot *robot, const problems *edges, size_t e,
                          problems samples, const char *distance, double *where) {
    size_t n = port_width(edges, "q_from");
    double least = INFINITY, low = 0, high = 1;
    for (int pass = 0; pass < 2; pass++) {
        double step = (high - low) / (double)(samples.batch - 1);
        for (size_t i = 0; i < samples.batch; i++)
            point_on_edge(robot, edges->values[0] + e * n, edges->values[1] + e * n,
                          low + (double)i * step, samples.values[0] + i * n);
        const double *values = answer(samples, distance);
        for (size_t i = 0; i < samples.batch; i++)
            if (values[i] < least)
                least = values[i], *where = low + (double)i * step;
        low = fmax(*where - step, 0), high = fmin(*where + step, 1);
    }
    return least;
}

static void hold_shapes(problems *set) {
    static const double rows[] = {CROCKET_BOX,      .1,  .05, .02, .1, 0,  .7, 1,  .2, .3, .4,
                                  CROCKET_CYLINDER, .04, 0,   .1,  0,  .7, 0,  .5, 1,  0,  .2};
    for (size_t i = 0; crocket_kernel_find_port(set->kernel, "held") >= 0 && i < 22 * set->batch;
         i++)
        port_values(set, "held")[i] = (float)rows[i % 22];
}

/* A margin just over an edge's least distance makes it graze something, far between any samples. */
START_TEST(an_edge_is_free_just_if_all_its_points_are) {
    enum { BATCH = 32, SAMPLES = 320 };
    const bool is_self = _i % 2, floats = _i / 2 % 2, has_shapes = _i >= 4;
    const crocket_robot *robot = _i < 0    ? ball_jointed_tree()
                                 : floats  ? floating_tree(3, true)
                                 : _i == 0 ? beaded_tree()
                                           : parse_robot(random_urdf(22, 9, true), NULL);
    const crocket_scenes *scenes = random_scenes((size_t[]){is_self ? 0 : 7}, 1, floats ? 4 : 2);
    const char *settings = arena_printf(
        test_memory, "tier=thread,%s,%s", has_shapes ? "attach=l5,attach=l2,held=1" : "",
        is_self ? arena_printf(test_memory, "srdf=%s", roomy_srdf(robot))
                : "no-self-collision=yes");
    problems edges = problems_in(make_kernel(robot, "collision_edges",
                                             arena_printf(test_memory, "%s,margin=yes,fraction=%s",
                                                          settings, floats ? "no" : "yes")),
                                 scenes, BATCH, 3);
    problems samples =
        problems_in(make_kernel(robot, "collision_distance", settings), scenes, SAMPLES, 0);
    hold_shapes(&edges), hold_shapes(&samples);
    double least[BATCH], where[BATCH] = {0}, *margins = port_values(&edges, "margin");
    for (size_t e = 0; e < BATCH; e++)
        least[e] = least_along(robot, &edges, e, samples,
                               is_self ? "self_distance" : "env_distance", &where[e]);

    size_t inside = 0;
    for (int grazes = 0; grazes < 2; grazes++) {
        for (size_t e = 0; e < BATCH; e++)
            margins[2 * e] = margins[2 * e + 1] = fmax(0, least[e] + (grazes ? 3e-6 : -1e-4));
        problems got = on_any_device(edges, CROCKET_F32);
        for (size_t e = 0; e < BATCH; e++) {
            bool is_free = !grazes && least[e] > 0;
            ck_assert_msg(port_values(&got, "free")[e] == is_free, "edge %zu, at %g", e, least[e]);
            if (!floats)
                ck_assert(is_free ? port_values(&got, "free_fraction")[e] == 1
                                  : port_values(&got, "free_fraction")[e] <= where[e]);
            inside += is_free && 0 < where[e] && where[e] < 1;
        }
    }
    ck_assert_uint_ge(inside, 2);
}
END_TEST

/* For each link, and each link that watches it. */
static void trace_bounds(crocket_trace *trace, void *context) {
    (void)context;
    const crocket_robot *robot = crocket_trace_robot(trace);
    crocket_array from = crocket_configuration_input(trace, "q_from"),
                  to = crocket_configuration_input(trace, "q_to");
    collision_model model = spheres_in_scene(trace, no_scene(trace));
    edge line = edge_between(trace, from, to);
    const motion_bounds *bounds = bound_motion(&model, &line);
    int links = crocket_robot_describe(robot)->link_count;
    crocket_array all = crocket_array_new(trace, (size_t)links * (size_t)links);
    for (int i = 0; i < links * links; i++)
        all.at[i] = acceleration_bound(bounds, crocket_robot_link(robot, i / links)->body,
                                       crocket_robot_link(robot, i % links)->body);
    crocket_output(trace, "bounds", all);
}

/* Coordinate `axis` of a sphere's centre, in the frame of a link. */
static double seen_from_link(const double *poses, const crocket_collider_info *sphere, int link,
                             int axis) {
    const double *own = poses + 12 * (size_t)sphere->link, *frame = poses + 12 * (size_t)link,
                 *at = sphere->position;
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += frame[3 + 3 * axis + i] *
               (own[i] + own[3 + i] * at[0] + own[6 + i] * at[1] + own[9 + i] * at[2] - frame[i]);
    return sum;
}

/* Most coordinates rest in each edge, so that some bounds are nearly met. */
START_TEST(no_sphere_accelerates_past_its_bound) {
    enum { BATCH = 200 };
    const crocket_robot *robot = _i < 0 ? ball_jointed_tree()
                                 : _i % 2
                                     ? floating_tree((uint64_t)_i, true)
                                     : parse_robot(random_urdf((uint64_t)_i + 20, 6, true), NULL);
    problems edges = random_problems(trace_kernel(robot, "bounds", trace_bounds, "tier=thread"),
                                     BATCH, 1),
             poses = random_problems(make_kernel(robot, "frame_poses", "tier=thread"), 3, 0);
    const size_t n = port_width(&edges, "q_from"), links = port_width(&poses, "poses") / 12;
    uint64_t seed = 2;
    for (size_t i = 0; i < BATCH * n; i++)
        edges.values[1][i] = edges.values[0][i] +
                             (random_between(&seed, 0, 1) < 0.3 ? 3 * edges.values[1][i] : 1e-3);
    const double *bounds = answer(edges, "bounds"), h = 1e-3;
    double tightest = 0;
    for (size_t e = 0; e < BATCH; e++) {
        double t = random_between(&seed, h, 1 - h);
        for (size_t k = 0; k < 3; k++)
            point_on_edge(robot, edges.values[0] + e * n, edges.values[1] + e * n,
                          t + h * ((double)k - 1), poses.values[0] + k * n);
        const double *placed = answer(poses, "poses");
        const crocket_collider_info *sphere;
        for (int s = 0; (sphere = crocket_robot_collider(robot, s)); s++)
            for (int link = 0; link < (int)links; link++) {
                double actual = 0,
                       bound = bounds[(e * links + (size_t)sphere->link) * links + (size_t)link];
                for (int axis = 0; axis < 3; axis++)
                    actual =
                        hypot(actual, (seen_from_link(placed, sphere, link, axis) -
                                       2 * seen_from_link(placed + 12 * links, sphere, link, axis) +
                                       seen_from_link(placed + 24 * links, sphere, link, axis)) /
                                          (h * h));
                if (!(actual <= bound + 1e-6))
                    ck_abort_msg("sphere %d, from link %d: %g is over %g", s, link, actual, bound);
                tightest = bound > 0.01 ? fmax(tightest, actual / bound) : tightest;
            }
    }
    ck_assert_double_gt(tightest, 0.99);
}
END_TEST

#define BALL_AT(x)                                                                                 \
    "<collision><origin xyz='" x " 0 0'/><geometry><sphere radius='.125'/></geometry></collision>"

static const crocket_robot *one_joint(const char *type, const char *more) {
    return parse_robot(
        arena_printf(test_memory,
                     "<robot name='r'><link name='w'/><link name='m'/><link name='a'>" BALL_AT(
                         "1") "</link><joint name='motor' type='continuous'><parent "
                              "link='w'/><child link='m'/>"
                              "</joint><joint name='j' type='%s'><parent link='w'/><child "
                              "link='a'/>%s</joint>"
                              "</robot>",
                     type, more),
        NULL);
}

static problems one_edge(const crocket_robot *robot, const char *settings, crocket_obstacle thing,
                         double *from, double *to) {
    crocket_scenes *scenes = random_scenes((size_t[]){1}, 1, 1);
    EXPECT_OK(crocket_scenes_set(scenes, 0, &thing, 1));
    problems set = problems_in(make_kernel(robot, "collision_edges", settings), scenes, 1, 0);
    set.values[0] = from, set.values[1] = to;
    return on_cpu(set);
}

/* The ball meets a wall of no thickness after 10 - 1.125 of its 100 m. */
START_TEST(the_fraction_ends_just_before_the_first_contact) {
    const crocket_robot *robot = one_joint("prismatic", "");
    const crocket_obstacle wall = {CROCKET_BOX, .position = {10}, .half_extents = {0, 1, 1}};
    problems got = one_edge(robot, "fraction=yes", wall, (double[]){0, 0}, (double[]){100, 0});
    double fraction = *port_values(&got, "free_fraction");
    ck_assert(*port_values(&got, "free") == 0 && fraction <= 0.08875 && fraction > 0.08875 - 1e-4);
    got = one_edge(robot, "fraction=yes", wall, (double[]){9, 0}, (double[]){0, 0});
    ck_assert_double_eq(*port_values(&got, "free_fraction"), -1);
    got = one_edge(robot, "fraction=yes", wall, (double[]){8.8749, 0}, (double[]){100, 0});
    ck_assert_double_gt(*port_values(&got, "free_fraction"), 0);
}
END_TEST

/* A first-order bound would need a million pieces for the second, and can never prove the first. */
START_TEST(a_ball_may_slide_along_a_floor) {
    crocket_obstacle ground = {CROCKET_PLANE, .position = {0, 0, -0.125}};
    problems got =
        one_edge(one_joint("prismatic", ""), NULL, ground, (double[]){0, 0}, (double[]){50, 0});
    ck_assert_double_eq(*port_values(&got, "free"), 1);
    ground.position[2] -= 1e-6;
    got = one_edge(one_joint("continuous", "<axis xyz='0 0 1'/>"), NULL, ground, (double[]){0, 0},
                   (double[]){3, 0});
    ck_assert_double_eq(*port_values(&got, "free"), 1);
}
END_TEST

/* The middle of the arc is 0.5 mm clear, and moves along the wall; its ends are 0.3 mm inside. The
 * wall is an obstacle, a huge sphere on the robot, or a box that the robot holds. */
START_TEST(an_arc_is_not_its_tangent) {
    static const char *const settings[] = {"", "", "attach=w,held=1"};
    const char *srdf =
        scratch_file("r.srdf", "<robot><disable_collisions link1='w' link2='m'/></robot>");
    const crocket_robot *robot = parse_robot(
        arena_printf(
            test_memory,
            "<robot name='r'><link name='m'/><link name='w'>%s</link><link name='a'>" BALL_AT(
                "1") "</link><joint name='f' type='fixed'><parent link='w'/><child "
                     "link='m'/></joint>"
                     "<joint name='j' type='continuous'><parent link='w'/><child link='a'/>"
                     "<axis xyz='0 0 1'/></joint></robot>",
            _i == 1 ? "<collision><origin xyz='-99.1255 0 0'/><geometry><sphere radius='100'/>"
                      "</geometry></collision>"
                    : ""),
        NULL);
    crocket_scenes *scenes = random_scenes((size_t[]){1}, 1, 1);
    const crocket_obstacle wall = {CROCKET_BOX, .half_extents = {0.8745, 1, 1}};
    EXPECT_OK(crocket_scenes_set(scenes, 0, &wall, _i == 0));
    problems set =
        problems_in(make_kernel(robot, "collision_edges",
                                arena_printf(test_memory, "srdf=%s,%s", srdf, settings[_i])),
                    scenes, 2, 0);
    set.values[0] = (double[]){-0.04, -0.03}, set.values[1] = (double[]){0.04, 0.03};
    for (size_t i = 0; _i == 2 && i < 22; i++)
        port_values(&set, "held")[i] = (double[11]){CROCKET_BOX, 0.8745, 1, 1, [7] = 1}[i % 11];
    expect_within("free", answer(set, "free"), (double[]){0, 1}, 2, 0);
}
END_TEST

/* The coordinate moves by less than the resolution, but its follower turns by a radian. */
START_TEST(a_followers_travel_counts) {
    const crocket_robot *robot =
        one_joint("continuous", "<axis xyz='0 0 1'/><mimic joint='motor' multiplier='-20'/>");
    const crocket_obstacle post = {CROCKET_SPHERE, .position = {cos(0.5), sin(0.5)},
                                   .radius = 0.01};
    for (int sign = -1; sign <= 1; sign += 2) {
        problems got = one_edge(robot, _i ? "resolution=yes" : NULL, post, (double[]){0},
                                (double[]){0.05 * sign});
        ck_assert_double_eq(*port_values(&got, "free"), sign > 0);
    }
}
END_TEST

START_TEST(a_floating_joint_turns_the_short_way) {
    static const char *const settings[] = {NULL, "resolution=yes", "samples=3"};
    const crocket_robot *robot = parse_robot(
        "<robot name='r'><link name='a'>" BALL_AT("1") "</link></robot>",
        &(crocket_robot_options){.size = sizeof(crocket_robot_options), .floating_base = true});
    for (int k = 0; k < 6; k++) {
        double scale = (double[]){1, -1, -40}[k / 2], side = k % 2 ? 1 : -1;
        problems got = one_edge(
            robot, settings[_i],
            (crocket_obstacle){CROCKET_SPHERE, .position = {side}, .radius = 0.01},
            (double[]){0, 0, 0, 0, 0, -0.3, 1}, (double[]){0, 0, 0, 0, 0, 0.3 * scale, scale});
        ck_assert_double_eq(*port_values(&got, "free"), side < 0);
    }
}
END_TEST

START_TEST(nothing_invalid_is_proved) {
    const crocket_robot *robot = one_joint("continuous", "<mimic joint='motor' multiplier='1e9'/>");
    const crocket_obstacle far = {CROCKET_SPHERE, .position = {9, 9, 9}};
    static const double ends[] = {0, NAN, INFINITY, 1};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        problems got = one_edge(robot, "fraction=yes", far, (double[]){0}, (double[]){ends[i]});
        ck_assert_double_eq(*port_values(&got, "free"), i == 0);
        ck_assert_double_eq(*port_values(&got, "free_fraction"), i ? -1 : 1);
    }
}
END_TEST

void add_edges_tests(TCase *to) {
    tcase_add_loop_test(to, an_edge_is_free_just_if_all_its_points_are, -2, 8);
    if (is_on_real_gpu)
        return;
    tcase_add_test(to, the_fraction_ends_just_before_the_first_contact);
    tcase_add_loop_test(to, no_sphere_accelerates_past_its_bound, -1, 6);
    tcase_add_loop_test(to, an_arc_is_not_its_tangent, 0, 3);
    tcase_add_test(to, a_ball_may_slide_along_a_floor);
    tcase_add_loop_test(to, a_followers_travel_counts, 0, 2);
    tcase_add_loop_test(to, a_floating_joint_turns_the_short_way, 0, 3);
    tcase_add_test(to, nothing_invalid_is_proved);
}
