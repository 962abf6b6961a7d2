/* Enclosing primitives in spheres, the files that are written, and the command. */
#include "suites.h"

#include "helpers/fitting.h"

/* ---- Signed distances ---- */

static double shape_distance(const crocket_collider_info *c, const double *point) {
    double p[3] = {0};
    for (int i = 0; i < 9; i++)
        p[i / 3] += c->rotation[i] * (point[i % 3] - c->position[i % 3]);
    const double *half = c->half_extents, across = sqrt(p[0] * p[0] + p[1] * p[1]);
    if (c->geometry == CROCKET_BOX)
        return box_distance(p[0], p[1], p[2], half[0], half[1], half[2]);
    if (c->geometry == CROCKET_CYLINDER)
        return box_distance(across, 0, p[2], c->radius, INFINITY, half[2]);
    return hypot(across, fmax(fabs(p[2]) - half[2], 0)) - c->radius;
}

static double robot_distance(const void *robot, const double *point) {
    double least = INFINITY;
    const crocket_collider_info *c;
    for (int i = 0; (c = crocket_robot_collider(robot, i)); i++)
        least = fmin(least, shape_distance(c, point));
    return least;
}

/* Drawn from a larger box and pulled in, so that many lie on faces, edges and corners. */
static void random_in_shape(const crocket_collider_info *c, uint64_t *seed, double *point) {
    double core[3], round[3], length = 0;
    for (int i = 0; i < 3; i++) {
        core[i] = c->half_extents[i] * fmax(-1, fmin(1, random_between(seed, -2, 2)));
        round[i] = i == 2 && c->geometry == CROCKET_CYLINDER ? 0 : random_between(seed, -1.2, 1.2);
        length = hypot(length, round[i]);
    }
    memcpy(point, c->position, sizeof c->position);
    for (int i = 0; i < 9; i++)
        point[i % 3] += c->rotation[i] * (core[i / 3] + c->radius * round[i / 3] / fmax(1, length));
}

/* ---- Enclosing ---- */

/* Gives the number of new spheres. */
static int expect_enclosed(const char *collisions, crocket_spheres_options options, double bulge) {
    const char *path = one_link(collisions);
    const crocket_spheres *spheres = fit_spheres(path, options);
    const crocket_spheres_link_info *report = crocket_spheres_link(spheres, 0);
    verdict v = judge_spheres(spheres, robot_distance, load_robot(path, NULL));
    ck_assert_msg(v.gap <= 1e-9, "a point is %g m outside the spheres of %s", v.gap, collisions);
    ck_assert_double_le(v.bulge, report->bulge + 1e-12);
    ck_assert_double_le(report->bulge, bulge + 1e-12);
    ck_assert_ptr_null(crocket_spheres_link(spheres, 1));
    return report->fitted;
}

/* `most` guards against waste: it is about a quarter above the count that the search reaches. */
static const struct {
    const char *collisions;
    double bulge;
    int most;
} primitives[] = {
    {AT("xyz='0.02 -0.01 0.03' rpy='0.6 0 0'", BRICK), 0.015, 35},
    {COLLISION("<box size='0.25 0.2 0.22'/>"), 0.015, 86},
    {COLLISION("<box size='0.12 0.1 0.002'/>"), 0.01, 68},
    {COLLISION("<box size='0.05 0.05 0'/>"), 0.005, 95},
    {COLLISION("<box size='0 0 0.1'/>"), 0.004, 18},
    {COLLISION("<box size='0.06 0.015 0.015'/>"), 0.004, 21},
    {COLLISION("<cylinder radius='0.05' length='0.3'/>"), 0.015, 19},
    {COLLISION("<capsule radius='0.06' length='0.24'/>"), 0.015, 5},
    {COLLISION(BRICK) COLLISION("<box size='0.24 0.04 0.06'/>"), 0.015, 43},
    {COLLISION(BRICK) AT("xyz='0 0 0.25'", "<cylinder radius='0.0002' length='0.2'/>"), 0.015, 44},
    {COLLISION("<cylinder radius='0.05' length='0.3'/>")
         AT("xyz='0 0 0.12'", "<sphere radius='0.07'/>"),
     0.015, 12},
};

START_TEST(primitives_are_enclosed_within_the_bulge) {
    int count = expect_enclosed(primitives[_i].collisions, (crocket_spheres_options){0},
                                primitives[_i].bulge);
    ck_assert_int_le(count, primitives[_i].most);
}
END_TEST

START_TEST(no_point_of_a_random_solid_is_outside_its_spheres) {
    uint64_t seed = 100 + (uint64_t)_i;
    text collisions = text_new(test_memory);
    for (int shape = 0; shape <= _i % 3; shape++) {
        double x[9];
        for (int i = 0; i < 9; i++)
            x[i] = i < 3   ? random_between(&seed, -0.08, 0.08)
                   : i < 6 ? random_between(&seed, -3, 3)
                           : 0.2 * pow(random_between(&seed, 0, 1), 2);
        text_printf(&collisions, "<collision><origin xyz='%g %g %g' rpy='%g %g %g'/><geometry>",
                    x[0], x[1], x[2], x[3], x[4], x[5]);
        int kind = (_i + shape) % (shape ? 4 : 3);
        if (kind == 0)
            text_printf(&collisions, "<box size='%g %g %g'/>", x[6], x[7], x[8]);
        else if (kind == 3)
            text_printf(&collisions, "<sphere radius='%g'/>", x[6] / 2);
        else
            text_printf(&collisions, "<%s radius='%g' length='%g'/>",
                        kind == 1 ? "cylinder" : "capsule", x[6] / 2, x[7]);
        text_add(&collisions, "</geometry></collision>");
    }
    double bulge = random_between(&seed, 0.01, 0.03);
    expect_enclosed(collisions.chars, (crocket_spheres_options){.max_bulge = bulge}, bulge);
}
END_TEST

START_TEST(a_link_can_have_its_own_bulge) {
    crocket_spheres_options options = {
        .max_bulge = 0.05, .link_bulges = &(crocket_link_bulge){"a", 0.01}, .link_bulge_count = 1};
    expect_enclosed(COLLISION("<capsule radius='0.06' length='0.24'/>"), options, 0.01);
}
END_TEST

START_TEST(a_budget_costs_bulge_and_never_coverage) {
    text warnings = text_new(test_memory);
    crocket_spheres_options options = {.max_spheres = 1 + 2 * (size_t)_i,
                                       .max_bulge = 0.015,
                                       .warn = collect_warning,
                                       .warn_context = &warnings};
    ck_assert_int_le(expect_enclosed(COLLISION(BRICK), options, _i ? 0.06 : 0.2), 1 + 2 * _i);
    EXPECT_CONTAINS(warnings.chars, "times as far as was asked");
}
END_TEST

START_TEST(a_budget_is_shared_among_the_links) {
    const crocket_spheres *spheres =
        fit_spheres("robots/quadruped.urdf",
                    (crocket_spheres_options){.max_spheres = 60, .keep = 0.5, .srdf = true});
    const crocket_robot *robot = parse_robot(crocket_spheres_describe(spheres)->urdf, NULL);
    ck_assert_int_le(crocket_robot_describe(robot)->collider_count, 60);
    ck_assert_int_ge(crocket_robot_describe(robot)->collider_count, 40);
    const crocket_spheres_link_info *link;
    for (int i = 0; (link = crocket_spheres_link(spheres, i)); i++)
        ck_assert_double_lt(link->bulge, 0.06); /* neither the trunk nor the legs starve */
}
END_TEST

START_TEST(a_large_table_leaves_the_fingers_tight) {
    const char *path = scratch_file(
        "r.urdf",
        "<robot><link name='a'>" COLLISION(
            "<box size='1 0.9 0.01'/>") "</link><link name='b'>" COLLISION("<box size='0.06 0.015 "
                                                                           "0.015'/>") "</"
                                                                                       "link><"
                                                                                       "joint "
                                                                                       "name='j' "
                                                                                       "type='"
                                                                                       "fixed'><"
                                                                                       "parent "
                                                                                       "link='a'/>"
                                                                                       "<child "
                                                                                       "link='b'/"
                                                                                       "></joint></"
                                                                                       "robot>");
    const crocket_spheres *spheres = fit_spheres(path, (crocket_spheres_options){0});
    ck_assert_double_gt(crocket_spheres_link(spheres, 0)->bulge, 0.015);
    ck_assert_double_le(crocket_spheres_link(spheres, 1)->bulge, 0.004);
    ck_assert_int_le(crocket_spheres_describe(spheres)->sphere_count, 1100);
}
END_TEST

static bool is_always_interrupted(void *calls) {
    return ++*(int *)calls > 0;
}

/* The whole fit would take many seconds. */
START_TEST(a_fit_can_be_interrupted) {
    int calls = 0;
    crocket_spheres *spheres;
    crocket_spheres_options options = {sizeof options, .max_bulge = 0.005, .warn_context = &calls,
                                       .is_interrupted = is_always_interrupted};
    ck_assert_int_eq(crocket_spheres_fit("robots/ur5.urdf", &options, &spheres),
                     CROCKET_INTERRUPTED);
    ck_assert_int_eq(calls, 1);
    ck_assert_ptr_null(spheres);
}
END_TEST

/* ---- The files ---- */

START_TEST(only_the_other_shapes_change) {
    static const char head[] =
        "<!-- caf\xC3\xA9 -- " PEBBLE " -->\r\n<robot name='a>b' x='/'>\r\n"
        "  <gazebo>" PEBBLE "</gazebo>\r\n  <link name='R&D'>\r\n"
        "    <visual><geometry><mesh filename='absent.stl'/></geometry></visual>\r\n"
        "    <collision_checking/><x:collision/><other>" PEBBLE "</other>\r\n"
        "    <collision name='kept'><origin xyz='1 0 0'/><geometry><sphere radius='.010'/>"
        "</geometry></collision>\r\n";
    static const char tail[] = "    <![CDATA[<collision>]]>\r\n  </link>\r\n</robot>\r\n";
    const char *body =
        arena_printf(test_memory, "%s    <collision\r\n>%s\r\n\t" PEBBLE " \r\n%s", head,
                     "<geometry><box size='.004 .004 .004'/></geometry></collision >", tail);
    scratch_file("utf8.urdf", arena_printf(test_memory, "<?xml version='1.0' encoding='%s'?>\r\n%s",
                                           _i ? "UTF-16" : "ISO-8859-1", body));
    shell_ok(arena_printf(test_memory,
                          "cd $T && iconv -f UTF-8 -t %s utf8.urdf >r.urdf && "
                          "crocket spheres r.urdf -o out.urdf",
                          _i ? "UTF-16" : "ISO-8859-1"));
    const char *out = file_contents(scratch_file("out.urdf", NULL));
    const char *start = arena_printf(test_memory,
                                     "<?xml version='1.0' encoding='UTF-8'?>\r\n%s"
                                     "    <collision><origin xyz=",
                                     head);
    ck_assert_msg(strncmp(out, start, strlen(start)) == 0, "%s", out);
    ck_assert_str_eq(strstr(out + strlen(start), "\r\n") + 2, tail);
    ck_assert_int_eq(crocket_robot_describe(parse_robot(out, NULL))->collider_count, 2);
    shell_ok("cd $T && crocket spheres out.urdf -o again.urdf && cmp out.urdf again.urdf");
}
END_TEST

START_TEST(the_output_repeats_on_any_number_of_cores) {
    shell_ok("r=$PWD/robots/panda.urdf; cd $T; fit='crocket spheres --max-bulge 0.03 --keep 0.7'; "
             "$fit $r -o a --html b --srdf-output c >d && "
             "CROCKET_THREADS=1 $fit - -o w --html x --srdf-output y <$r >z && "
             "cmp a w && cmp b x && cmp c y && cmp d z");
}
END_TEST

START_TEST(names_stay_text_in_the_page) {
    const char *path =
        scratch_file("r.urdf", "<robot name='@ROBOT@'><link name='&lt;/script>&lt;!--"
                               "\"\\&#10;'>" PEBBLE "</link></robot>");
    const char *page =
        crocket_spheres_describe(fit_spheres(path, (crocket_spheres_options){.html = true}))->html;
    EXPECT_CONTAINS(page, "{\"name\":\"@ROBOT@\",");
    EXPECT_CONTAINS(page, "\"\\u003c/script\\u003e\\u003c!--\\u0022\\u005c\\u000a\"");
    ck_assert_ptr_null(strstr(page, "http"));
    ck_assert_ptr_null(strstr(page, "innerHTML"));
}
END_TEST

START_TEST(the_sample_robots_are_enclosed) {
    enum { POINTS = 2000 };
    const char *path = robot_path(_i);
    const crocket_robot *plain = load_robot(path, NULL);
    const crocket_robot *fitted = load_robot(
        arena_printf(test_memory, "%.*s_spheres.urdf", (int)(strrchr(path, '.') - path), path),
        NULL);
    const crocket_collider_info *c, *s;
    uint64_t seed = 1;
    double worst = -INFINITY;
    for (int i = 0; (c = crocket_robot_collider(plain, i)); i++)
        for (int n = 0; n < POINTS; n++) {
            double p[3], gap = INFINITY;
            random_in_shape(c, &seed, p);
            for (int k = 0; (s = crocket_robot_collider(fitted, k)); k++)
                if (s->link == c->link && s->geometry == CROCKET_SPHERE)
                    gap = fmin(gap, shape_distance(s, p));
            worst = fmax(worst, gap);
        }
    ck_assert(isfinite(worst));
    ck_assert_double_le(worst, 1e-12);
    shell_ok(
        arena_printf(test_memory,
                     "p=%s; sed '/<collision>/,/<.collision>/d' $p >$T/plain && "
                     "sed -e '/<collision>.*<.collision>/d' -e '/<collision>/,/<.collision>/d' "
                     "${p%%.urdf}_spheres.urdf | cmp - $T/plain",
                     path));
}
END_TEST

/* ---- The command ---- */

static const spheres_run runs[] = {
    {PEBBLE, FIT "--json", 0, "\"fitted\":\t1,"},
    {PEBBLE, FIT "--json", 0, "\"uncovered\":\t0,"},
    {PEBBLE, FIT "--coverage 0.9 2>&1", 0, "the coverage has no effect"},
    {PEBBLE, FIT "--keep 2", 2, "from 0.5 to 1"},
    {PEBBLE, FIT "--srdf-output r.urdf", 2, "would overwrite the URDF"},
    {PEBBLE, "ln -s new link; " FIT "-o new --srdf-output link", 2, "the same file"},
    {PEBBLE, "echo '<robot/>' >mine; " FIT "--srdf-output mine", 1, "did not write"},
    {PEBBLE, "echo '<html/>' >mine; " FIT "--html mine", 1, "did not write"},
    {PEBBLE, "for i in 1 2; do " FIT "--html a --srdf-output b || exit; done", 0, "all: 1"},
    {COLLISION("<box size='900 1e-8 1e-8'/>"), FIT, 1, "limit of 4096 spheres"},
    {AT("xzy='0 0 1'", BRICK), FIT, 1, "xzy"},
    {PEBBLE, "ln -s r.urdf link; " FIT "-o link", 2, "would overwrite the URDF"},
    {PEBBLE, FIT "--html ./r.urdf", 2, "would overwrite the URDF"},
    {PEBBLE, "crocket spheres - -o r.urdf <r.urdf", 2, "would overwrite the URDF"},
    {PEBBLE, FIT "-o new --html ./new", 2, "the same file"},
    {PEBBLE, FIT "-o absent/out.urdf", 1, "cannot write"},
    {PEBBLE, FIT "--max-bulge 0", 2, "a positive number"},
    {PEBBLE, FIT "--max-bulge 15", 2, "in metres"},
    {PEBBLE, FIT "--link-bulge a", 2, "LINK=M"},
    {PEBBLE, FIT "--link-bulge b=0.01", 1, "no link \"b\""},
    {PEBBLE, FIT "--coverage 99", 2, "from 0.5 to 1"},
    {PEBBLE AT("xyz='1 0 0'", "<sphere radius='0.1'/>"), FIT "--max-spheres 1", 1, "too small"},
    {"", FIT, 1, "no link has a <collision>"},
    {COLLISION("<cone/>"), FIT, 1, "r.urdf:1: link \"a\": <collision> has no sphere"},
    {COLLISION("<box size='80 60 300'/>"), FIT, 1, "allow more bulge"},
    {AT("xyz='1e9 0 0'", BRICK), FIT, 1, "limit of 1000 m"},
    {PEBBLE,
     "for i in 1 2 3 4 5 6 7 8 9; do sed -i 's|<collision.*collision>|&&|' r.urdf; done; " FIT, 1,
     "limit of 256 shapes"},
    {MESH("absent.stl"), FIT, 1, "r.urdf:1: link \"a\": ./absent.stl: there is no such mesh"},
    {MESH("package://arm/m.stl"), "touch m.stl; " FIT, 1, "--package-path"},
    {MESH("model://arm/m.stl"), FIT, 1, "package:// or file://"},
    {MESH("m.dae"), "echo x >m.dae; CROCKET_ASSIMP=$T/absent.so " FIT, 1, "libassimp-dev"},
    {PEBBLE, "CROCKET_ASSIMP=$T/absent.so " FIT, 0, "spheres in all: 1"},
};

START_TEST(the_command_explains_itself) {
    expect_spheres_run(&runs[_i]);
}
END_TEST

void add_spheres_tests(TCase *to) {
    tcase_add_loop_test(to, primitives_are_enclosed_within_the_bulge, 0, COUNT_OF(primitives));
    tcase_add_loop_test(to, no_point_of_a_random_solid_is_outside_its_spheres, 0, 12);
    tcase_add_test(to, a_link_can_have_its_own_bulge);
    tcase_add_loop_test(to, a_budget_costs_bulge_and_never_coverage, 0, 2);
    tcase_add_test(to, a_budget_is_shared_among_the_links);
    tcase_add_test(to, a_large_table_leaves_the_fingers_tight);
    tcase_add_test(to, a_fit_can_be_interrupted);
    tcase_add_loop_test(to, only_the_other_shapes_change, 0, 2);
    tcase_add_test(to, the_output_repeats_on_any_number_of_cores);
    tcase_add_test(to, names_stay_text_in_the_page);
    tcase_add_loop_test(to, the_sample_robots_are_enclosed, 0, OWN_ROBOTS);
    tcase_add_loop_test(to, the_command_explains_itself, 0, COUNT_OF(runs));
}
