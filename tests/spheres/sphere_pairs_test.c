/* Fitting spheres to links that come close, and the SRDF from their true shapes. */
#include "suites.h"

#include "helpers/fitting.h"

#define LINK(name, collisions) "<link name='" name "'>" collisions "</link>"
#define JOINT(type, parent, child, rest)                                                           \
    "<joint name='" child "' type='" type "'><parent link='" parent "'/><child link='" child       \
    "'/>" rest "</joint>"
#define LIMIT(lower, upper) "<limit lower='" lower "' upper='" upper "' effort='1' velocity='1'/>"
#define ABOUT_Z "<axis xyz='0 0 1'/>"
#define CUBE(xyz) AT("xyz='" xyz "'", "<box size='0.02 0.02 0.02'/>")

/* a is fixed to the root, and b hangs from it, so the two are no neighbours. */
#define SIBLINGS(a, b, type, rest)                                                                 \
    LINK("root", "")                                                                               \
    LINK("a", a) LINK("b", b) JOINT("fixed", "root", "a", "") JOINT(type, "root", "b", rest)

/* The cube b circles the origin, and its corners reach out to 0.110454. */
#define ORBIT(a, type, rest) SIBLINGS(a, CUBE("0.1 0 0"), type, ABOUT_Z rest)

/* Two cubes slide along x, and would meet unless one follows the other. */
#define SLIDERS(rest)                                                                              \
    LINK("root", "")                                                                               \
    LINK("a", CUBE("0 0 0"))                                                                       \
    LINK("b", CUBE("0.03 0 0"))                                                                    \
    JOINT("prismatic", "root", "a", LIMIT("0", "1"))                                               \
    JOINT("prismatic", "root", "b", rest LIMIT("0", "1"))

static const char *robot_file(const char *elements) {
    return scratch_file("r.urdf",
                        arena_printf(test_memory, "<robot name='r'>%s</robot>", elements));
}

/* Null if the SRDF keeps the pair. */
static const char *reason_for(const char *srdf, const char *a, const char *b) {
    const char *start = arena_printf(test_memory, "link1=\"%s\" link2=\"%s\" reason=\"", a, b);
    const char *entry = strstr(srdf, start);
    if (!entry)
        return NULL;
    entry += strlen(start);
    return arena_substring(test_memory, entry, strcspn(entry, "\""));
}

static const char *const verdicts[][2] = {
    {LINK("a", CUBE("0 0 0")) LINK("b", CUBE("1 0 0")) JOINT("continuous", "a", "b", ""),
     "Adjacent"},
    {LINK("a", CUBE("0 0 0")) LINK("m", "") LINK("b", CUBE("0.02 0 0"))
         JOINT("continuous", "a", "m", "") JOINT("continuous", "m", "b", ABOUT_Z),
     "Adjacent"},
    /* A plate that is welded to b's neighbour is not its neighbour. */
    {LINK("base", CUBE("0 0 0")) LINK("a", CUBE("0 0.1 0")) LINK("b", CUBE("0.1 0 0"))
         JOINT("fixed", "base", "a", "") JOINT("continuous", "base", "b", ABOUT_Z),
     NULL},
    {SIBLINGS(CUBE("0 0 0"), CUBE("0 0 0.01"), "continuous", ABOUT_Z), "Always"},
    {SIBLINGS(CUBE("0 0 0"), PEBBLE, "continuous", ABOUT_Z), "Always"},
    {SIBLINGS(CUBE("0 0 0"), CUBE("0 0 0.0200000001"), "continuous", ABOUT_Z), "Always"},
    /* In nine poses of ten, and up to 2.2 mm apart in the others. */
    {SIBLINGS(CUBE("0 0 0"), CUBE("0 0 0"), "prismatic", LIMIT("0", "0.0222")), NULL},
    /* In five of six, or in two of three, and never as much as 0.5 mm apart. */
    {SIBLINGS(CUBE("0 0 0"), CUBE("0 0 0"), "prismatic", LIMIT("0.018", "0.0204")), "Always"},
    {SIBLINGS(CUBE("0 0 0"), CUBE("0 0 0"), "prismatic", LIMIT("0.0192", "0.0204")), NULL},
    {SIBLINGS(CUBE("0 0 0"), CUBE("0 0 0"), "floating", ""), NULL},
    /* A corner passes a face 0.05 mm away, or grazes it, which samples would not find. */
    {ORBIT(CUBE("0 0.1205 0"), "continuous", ""), "Never"},
    {ORBIT(CUBE("0 0.1204535 0"), "continuous", ""), NULL},
    {ORBIT(CUBE("0.1 0 0.02005"), "continuous", ""), "Never"},
    {ORBIT(CUBE("0 0.1 0"), "revolute", LIMIT("-3", "1.2")), "Never"},
    {ORBIT(CUBE("0 0.1 0"), "revolute", LIMIT("-3", "1.352")), NULL},
    {ORBIT(CUBE("0 0.1 0"), "revolute",
           LIMIT("-3", "1.6") "<safety_controller soft_lower_limit='-1' soft_upper_limit='1' "
                              "k_velocity='1'/>"),
     NULL},
    {SLIDERS("<mimic joint='a'/>"), "Never"},
    {SLIDERS("<mimic joint='a' multiplier='0.98999'/>"), NULL},
    {SIBLINGS(CUBE("9 0 0"), CUBE("0 0 0"), "planar", ABOUT_Z), NULL},
};

START_TEST(the_srdf_drops_only_what_is_safe) {
    const crocket_spheres *spheres = fit_spheres(
        robot_file(verdicts[_i][0]), (crocket_spheres_options){.srdf = true, .max_spheres = 20});
    ck_assert_pstr_eq(reason_for(crocket_spheres_describe(spheres)->srdf, "a", "b"),
                      verdicts[_i][1]);
}
END_TEST

/* Trees of spheres, whose distances are easy to know. */
START_TEST(pairs_that_are_proved_apart_never_touch) {
    enum { TREES = 12, POSES = 1500 };
    int proved = 0;
    for (uint64_t seed = 0; seed < TREES; seed++) {
        const char *path = scratch_file("r.urdf", random_urdf(seed, 7, seed % 2));
        const char *srdf =
            crocket_spheres_describe(
                fit_spheres(path, (crocket_spheres_options){.srdf = true, .keep = 0.5}))
                ->srdf;
        const crocket_robot *robot = load_robot(path, NULL);
        int count = crocket_robot_describe(robot)->collider_count;
        problems set = random_problems(make_kernel(robot, "sphere_centers", NULL), POSES, seed);
        memcpy(port_values(&set, "q"), random_configurations(robot, POSES, seed),
               POSES * port_width(&set, "q") * sizeof(double));
        const double *centers = answer(set, "centers");
        for (int i = 0; i < count * count; i++) {
            const crocket_collider_info *a = crocket_robot_collider(robot, i / count),
                                        *b = crocket_robot_collider(robot, i % count);
            const char *reason = reason_for(srdf, crocket_robot_link(robot, a->link)->name,
                                            crocket_robot_link(robot, b->link)->name);
            if (!reason || strcmp(reason, "Never") != 0)
                continue;
            double least = INFINITY;
            for (int pose = 0; pose < POSES; pose++) {
                const double *u = centers + 3 * (pose * count + i / count),
                             *v = centers + 3 * (pose * count + i % count);
                least = fmin(least, hypot(hypot(u[0] - v[0], u[1] - v[1]), u[2] - v[2]));
            }
            ck_assert_double_gt(least, a->radius + b->radius);
            proved++;
        }
    }
    ck_assert_int_gt(proved, 100);
}
END_TEST

/* Which rows of q the fitted robot calls free, with an SRDF that disables nothing or with none. */
static const double *free_rows(const crocket_spheres *spheres, const double *q, size_t rows) {
    const crocket_robot *robot = parse_robot(crocket_spheres_describe(spheres)->urdf, NULL);
    const char *srdf = arena_printf(test_memory, "srdf=%s", scratch_file("r.srdf", "<robot/>"));
    problems set = problems_in(make_kernel(robot, "collision_check", srdf),
                               random_scenes((size_t[]){0}, 1, 1), rows, 1);
    memcpy(port_values(&set, "q"), q, rows * port_width(&set, "q") * sizeof(double));
    return answer(set, "free");
}

/* Two blocks, whose faces are q apart. The usual bulge would lose a quarter of the free poses. */
START_TEST(spheres_are_tight_only_where_links_come_close) {
    enum { ROWS = 220 };
    const char *path = robot_file(SIBLINGS(COLLISION("<box size='0.2 0.06 0.06'/>"),
                                           AT("xyz='0.2 0 0'", "<box size='0.2 0.06 0.06'/>"),
                                           "prismatic", LIMIT("-0.01", "0.1")));
    const crocket_spheres *spheres = fit_spheres(path, (crocket_spheres_options){.keep = 0.96});
    double q[ROWS], kept = 0;
    for (int i = 0; i < ROWS; i++)
        q[i] = 0.0005 * (i - 19.5);
    const double *is_free = free_rows(spheres, q, ROWS);
    for (int i = 0; i < ROWS; i++) {
        ck_assert(q[i] > 0 || !is_free[i]);
        kept += is_free[i] / (ROWS - 20);
    }
    ck_assert_double_ge(kept, 0.955);
    ck_assert_double_eq_tol(crocket_spheres_describe(spheres)->poses_kept, kept, 0.015);
    ck_assert_double_gt(crocket_spheres_link(spheres, 0)->bulge, 0.012);
    ck_assert_int_lt(crocket_spheres_describe(spheres)->sphere_count, 140);
}
END_TEST

/* They never touch, but users' own SRDFs may check them all the same. */
START_TEST(fingers_that_pass_each_other_stay_free) {
    enum { ROWS = 50 };
    const char *path =
        robot_file(SIBLINGS(AT("xyz='0.03 0 0'", "<box size='0.06 0.02 0.014'/>"),
                            AT("xyz='0.03 0 0.017'", "<box size='0.06 0.02 0.014'/>"), "revolute",
                            ABOUT_Z LIMIT("0", "1")));
    double q[ROWS], kept = 0;
    for (int i = 0; i < ROWS; i++)
        q[i] = (double)i / ROWS;
    const double *is_free = free_rows(fit_spheres(path, (crocket_spheres_options){0}), q, ROWS);
    for (int i = 0; i < ROWS; i++)
        kept += is_free[i];
    ck_assert_double_eq(kept, ROWS);
}
END_TEST

/* A cube turns 0.05 mm above another, and in a few poses hits a stop on it. */
#define SNUG(stop) SIBLINGS(stop CUBE("0 0 0"), CUBE("0 0 0.02005"), "continuous", ABOUT_Z)
#define STOP CUBE("0.0235 0 0.01")

static const struct {
    const char *elements, *command;
    int status;
    const char *message;
} snug_runs[] = {
    {SNUG(""), FIT, 0, "their shapes never do"},
    {SNUG(STOP), FIT "-o s.urdf || { test ! -e s.urdf && exit 1; }", 1, "would go unchecked"},
    {SNUG(STOP), FIT "--srdf-output s.srdf && ! grep disable_c s.srdf", 0, "keeps the pair"},
};

START_TEST(a_gap_too_narrow_for_spheres_hides_no_collision) {
    robot_file(snug_runs[_i].elements);
    outcome result = shell(arena_printf(test_memory, "cd $T; %s", snug_runs[_i].command));
    ck_assert_int_eq(result.status, snug_runs[_i].status);
    EXPECT_CONTAINS(result.err, "\"a\" and \"b\"");
    EXPECT_CONTAINS(result.err, snug_runs[_i].message);
}
END_TEST

void add_sphere_pairs_tests(TCase *to) {
    tcase_add_loop_test(to, the_srdf_drops_only_what_is_safe, 0, COUNT_OF(verdicts));
    tcase_add_test(to, pairs_that_are_proved_apart_never_touch);
    tcase_add_test(to, spheres_are_tight_only_where_links_come_close);
    tcase_add_test(to, fingers_that_pass_each_other_stay_free);
    tcase_add_loop_test(to, a_gap_too_narrow_for_spheres_hides_no_collision, 0,
                        COUNT_OF(snug_runs));
}
