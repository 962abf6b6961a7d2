/* sphere_centers and sphere_collision, against plain geometry on the links' poses. */
#include "suites.h"

static const crocket_robot *tree(int which) {
    static const int joints[] = {1, 6, 14, 40, 150};
    return parse_robot(random_urdf((uint64_t)which + 20, joints[which], which % 2), NULL);
}

START_TEST(centers_follow_their_links) {
    const crocket_robot *robot = tree(_i / 2);
    const crocket_kernel *kernel =
        make_kernel(robot, "sphere_centers", _i % 2 ? "formulation=parallel" : NULL);
    size_t count = 3 * (size_t)crocket_robot_describe(robot)->collider_count;
    ck_assert(count > 0 && crocket_kernel_port(kernel, 1)->width == count);
    problems got = solved(random_problems(kernel, 4, 9), CROCKET_CPU, CROCKET_F64);
    expect_within("centers", port_values(&got, "centers"), expected_centers(robot, 4, 9), 4 * count,
                  1e-12);
}
END_TEST

/* The axes are a reflection's columns. */
static void draw_box(double *box, uint64_t *seed) {
    double normal[3], norm = 0;
    for (int i = 0; i < 3; i++) {
        box[i] = random_between(seed, -1, 1);
        box[12 + i] = random_between(seed, 0.02, 0.3);
        normal[i] = random_between(seed, 0.1, 1);
        norm += normal[i] * normal[i];
    }
    for (int i = 0; i < 9; i++)
        box[3 + i] = (i / 3 == i % 3) - 2 * normal[i / 3] * normal[i % 3] / norm;
}

/* To the nearest point of the box, which is built in the world. */
static double squared_distance(const double *point, const double *box) {
    double gap[3] = {point[0] - box[0], point[1] - box[1], point[2] - box[2]};
    for (const double *axis = box + 3, *half = box + 12; axis < box + 12; axis += 3, half++) {
        double along =
            fmax(-*half, fmin(*half, gap[0] * axis[0] + gap[1] * axis[1] + gap[2] * axis[2]));
        for (int i = 0; i < 3; i++)
            gap[i] -= along * axis[i];
    }
    return gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2];
}

START_TEST(the_margin_is_the_least_over_all_pairs) {
    enum { BATCH = 24 };
    static const size_t box_counts[] = {300, 1, 11, 2, 1};
    const crocket_robot *robot = tree(_i / 2);
    size_t boxes = box_counts[_i / 2],
           spheres = (size_t)crocket_robot_describe(robot)->collider_count;
    const char *settings = arena_printf(test_memory, "boxes=%zu,formulation=%s", boxes,
                                        _i % 2 ? "parallel" : "looped");
    problems set = random_problems(make_kernel(robot, "sphere_collision", settings), BATCH, 5);
    const double *centers = expected_centers(robot, BATCH, 5);
    double expected[BATCH];
    uint64_t seed = 1;
    for (size_t problem = 0; problem < BATCH; problem++) {
        expected[problem] = INFINITY;
        for (size_t b = 0; b < boxes; b++) {
            double *box = port_values(&set, "boxes") + 15 * (problem * boxes + b);
            draw_box(box, &seed);
            for (size_t s = 0; s < spheres; s++) {
                double radius = crocket_robot_collider(robot, (int)s)->radius;
                expected[problem] = fmin(
                    expected[problem],
                    squared_distance(centers + 3 * (problem * spheres + s), box) - radius * radius);
            }
        }
    }
    for (crocket_type type = CROCKET_F32; type <= CROCKET_F64; type++) {
        problems got = solved(set, CROCKET_CPU, type);
        expect_within("margin", port_values(&got, "margin"), expected, BATCH,
                      type == CROCKET_F32 ? 1e-5 : 1e-12);
    }
}
END_TEST

static double margin_with(const crocket_robot *robot, const char *settings, int spoilt_port,
                          size_t element) {
    problems set = random_problems(make_kernel(robot, "sphere_collision", settings), 1, 3);
    uint64_t seed = 1;
    if (crocket_kernel_port(set.kernel, 1)->width) {
        draw_box(set.values[1], &seed);
        set.values[1][0] = 50;
    }
    if (spoilt_port >= 0)
        set.values[spoilt_port][element] = NAN;
    return *solved(set, CROCKET_CPU, CROCKET_F32).values[2];
}

START_TEST(a_nan_is_never_free_and_no_pairs_are) {
    const char *one = _i ? "boxes=1,formulation=parallel" : "boxes=1";
    ck_assert_double_gt(margin_with(tree(2), one, -1, 0), 2000);
    ck_assert(!(margin_with(tree(2), one, 0, 0) >= 0));
    for (size_t element = 0; element < 15; element++)
        ck_assert_msg(!(margin_with(tree(2), one, 1, element) >= 0), "element %zu", element);
    ck_assert(margin_with(tree(2), _i ? "boxes=0,formulation=parallel" : "boxes=0", -1, 0) ==
              INFINITY);
}
END_TEST

START_TEST(other_shapes_are_refused_unless_skipped) {
    const crocket_robot *robot = parse_robot(
        "<robot name='r'><link name='a'><collision><geometry><sphere "
        "radius='1'/></geometry></collision>\n"
        "<collision><geometry><box size='1 1 1'/></geometry></collision></link></robot>",
        NULL);
    crocket_kernel *kernel;
    ck_assert_int_eq(crocket_kernel_create(robot, "sphere_centers", NULL, &kernel),
                     CROCKET_UNSUPPORTED);
    EXPECT_CONTAINS(crocket_last_error(),
                    "link \"a\" has a collision shape that is not a sphere, on line 2");
    EXPECT_CONTAINS(crocket_last_error(), "crocket spheres");
    ck_assert_uint_eq(
        crocket_kernel_port(make_kernel(robot, "sphere_centers", "skip-shapes=yes"), 1)->width, 3);
    crocket_settings many = {&(crocket_setting){"boxes", "many"}, 1};
    ck_assert_int_eq(crocket_kernel_create(tree(0), "sphere_collision", &many, &kernel),
                     CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(), "\"boxes\" takes a whole number");
    ck_assert_uint_eq(
        crocket_kernel_port(
            make_kernel(parse_robot(chain_urdf(2, "revolute"), NULL), "sphere_centers", NULL), 1)
            ->width,
        0);
}
END_TEST

void add_sphere_boxes_tests(TCase *to) {
    tcase_add_loop_test(to, centers_follow_their_links, 0, 10);
    tcase_add_loop_test(to, the_margin_is_the_least_over_all_pairs, 0, 10);
    tcase_add_loop_test(to, a_nan_is_never_free_and_no_pairs_are, 0, 2);
    tcase_add_test(to, other_shapes_are_refused_unless_skipped);
}
