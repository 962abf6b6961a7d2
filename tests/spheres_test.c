/* Fitting spheres. Fits are judged by formulas and samples that the product has no part in. */
#include "suites.h"

#include "frontend/spheres/mesh_file.h"
#include "util/file.h"

#include <sys/wait.h>
#include <unistd.h>

#define COLLISION(shape) "<collision><geometry>" shape "</geometry></collision>"
#define AT(origin, shape)                                                                          \
    "<collision><origin " origin "/><geometry>" shape "</geometry></collision>"
#define MESH(name) COLLISION("<mesh filename='" name "'/>")
#define BRICK "<box size='0.08 0.06 0.3'/>"
#define PEBBLE COLLISION("<box size='0.02 0.02 0.02'/>")

/* ---- Signed distances ---- */

typedef double distance_function(double x, double y, double z);

static double box(double x, double y, double z, double half_x, double half_y, double half_z) {
    x = fabs(x) - half_x, y = fabs(y) - half_y, z = fabs(z) - half_z;
    double most = fmax(x, fmax(y, z));
    x = fmax(x, 0), y = fmax(y, 0), z = fmax(z, 0);
    return most < 0 ? most : sqrt(x * x + y * y + z * z);
}

static double brick(double x, double y, double z) {
    return box(x, y, z, 0.04, 0.03, 0.15);
}

/* At xyz="0.02 -0.01 0.03" rpy="0.6 0 0". */
static double turned_brick(double x, double y, double z) {
    y += 0.01, z -= 0.03;
    return brick(x - 0.02, cos(0.6) * y + sin(0.6) * z, cos(0.6) * z - sin(0.6) * y);
}

static double raised_brick(double x, double y, double z) {
    return brick(x, y, z - 0.04);
}

static double lowered_brick(double x, double y, double z) {
    return brick(x, y, z + 0.04);
}

static double crossed_bricks(double x, double y, double z) {
    return fmin(brick(x, y, z), box(x, y, z, 0.12, 0.02, 0.03));
}

static double plate(double x, double y, double z) {
    return box(x, y, z, 0.06, 0.05, 0.001);
}

static double cylinder(double x, double y, double z) {
    return box(sqrt(x * x + y * y), 0, z, 0.05, 1, 0.15);
}

static double capsule(double x, double y, double z) {
    z = fmax(fabs(z) - 0.12, 0);
    return sqrt(x * x + y * y + z * z) - 0.06;
}

static double hammer(double x, double y, double z) {
    return fmin(cylinder(x, y, z), sqrt(x * x + y * y + (z - 0.12) * (z - 0.12)) - 0.07);
}

static double ring(double x, double y, double z) {
    return hypot(sqrt(x * x + y * y) - 0.1, z) - 0.035;
}

/* ---- Meshes ---- */

typedef struct {
    float at[4][3];
} quad;

typedef VECTOR(quad) quad_list;

static void add_box(quad_list *quads, const double half[3], double lift) {
    for (int face = 0; face < 6; face++) {
        quad q;
        int side = face < 3 ? 1 : -1, x = face % 3, y = (x + 1) % 3, z = (x + 2) % 3;
        for (int c = 0; c < 4; c++) {
            q.at[c][x] = (float)(side * half[x]);
            q.at[c][y] = (float)((c == 1 || c == 2 ? side : -side) * half[y]);
            q.at[c][z] = (float)((c >= 2 ? 1 : -1) * half[z]);
            q.at[c][2] += (float)lift;
        }
        PUSH(test_memory, *quads, q);
    }
}

static quad_list brick_quads(double unit, double lift) {
    quad_list quads = {0};
    add_box(&quads, (double[]){0.04 / unit, 0.03 / unit, 0.15 / unit}, lift / unit);
    return quads;
}

/* Its facets are within 0.3 mm of the true ring. A damaged one has holes, faces that are the wrong
 * way round, and faces that repeat. */
static quad_list ring_quads(bool is_damaged) {
    enum { AROUND = 72, ACROSS = 36 };
    quad_list quads = {0};
    uint64_t seed = 5;
    for (int i = 0; i < AROUND * ACROSS; i++) {
        double luck = is_damaged ? random_between(&seed, 0, 1) : 1;
        quad q;
        for (int c = 0; c < 4; c++) {
            int around = (i / ACROSS + (c == 1 || c == 2)) % AROUND, across = (i + c / 2) % ACROSS;
            double u = 2 * M_PI * around / AROUND, v = 2 * M_PI * across / ACROSS;
            float *corner = q.at[luck < 0.4 ? 3 - c : c];
            corner[0] = (float)((0.1 + 0.035 * cos(v)) * cos(u));
            corner[1] = (float)((0.1 + 0.035 * cos(v)) * sin(u));
            corner[2] = (float)(0.035 * sin(v));
        }
        for (int copies = luck < 0.03 ? 0 : luck < 0.2 ? 2 : 1; copies > 0; copies--)
            PUSH(test_memory, quads, q);
    }
    return quads;
}

static void write_binary_stl(const char *name, quad_list quads) {
    static const char zeros[80];
    text out = text_new(test_memory);
    text_append(&out, zeros, 80);
    text_append(&out, (const char *)&(uint32_t){2 * quads.count}, 4);
    for (uint32_t t = 0; t < 2 * quads.count; t++) {
        text_append(&out, zeros, 12);
        for (uint32_t c = 0; c < 3; c++)
            text_append(&out, (const char *)quads.at[t / 2].at[c ? c + t % 2 : 0], 12);
        text_append(&out, zeros, 2);
    }
    write_file_atomically(test_memory, scratch_file(name, NULL), out.chars, out.length);
}

static void write_text_stl(const char *name, quad_list quads) {
    text out = text_new(test_memory);
    text_add(&out, "solid part\n");
    for (uint32_t t = 0; t < 2 * quads.count; t++) {
        text_add(&out, "facet normal 0 0 0\nouter loop\n");
        for (uint32_t c = 0; c < 3; c++) {
            const float *p = quads.at[t / 2].at[c ? c + t % 2 : 0];
            text_printf(&out, "vertex %.9g %.9g %.9g\n", p[0], p[1], p[2]);
        }
        text_add(&out, "endloop\nendfacet\n");
    }
    text_add(&out, "endsolid part\n");
    scratch_file(name, out.chars);
}

static const char *corner_lines(quad_list quads, const char *prefix) {
    text out = text_new(test_memory);
    for (uint32_t i = 0; i < 4 * quads.count; i++) {
        const float *p = quads.at[i / 4].at[i % 4];
        text_printf(&out, "%s%.9g %.9g %.9g\n", prefix, p[0], p[1], p[2]);
    }
    return out.chars;
}

static void write_obj(const char *name, quad_list quads) {
    text out = text_new(test_memory);
    text_printf(&out, "mtllib absent.mtl\n%s", corner_lines(quads, "v "));
    for (uint32_t i = 0; i < 4 * quads.count; i += 4)
        text_printf(&out, "f %u %u %u %u\n", i + 1, i + 2, i + 3, i + 4);
    scratch_file(name, out.chars);
}

/* The brick in centimetres, raised by its node. ROS would not turn it for its up axis. */
static void write_dae(const char *name, const char *up) {
    static const char format[] =
        "<?xml version='1.0'?>\n<COLLADA version='1.4.1'><asset><unit name='cm' meter='0.01'/>"
        "<up_axis>%s</up_axis></asset><library_geometries><geometry id='g'><mesh><source id='s'>"
        "<float_array id='a' count='72'>%s</float_array><technique_common>"
        "<accessor source='#a' count='24' stride='3'><param name='X' type='float'/>"
        "<param name='Y' type='float'/><param name='Z' type='float'/></accessor></technique_common>"
        "</source><vertices id='v'><input semantic='POSITION' source='#s'/></vertices>"
        "<polylist count='6'><input semantic='VERTEX' source='#v' offset='0'/>"
        "<vcount>4 4 4 4 4 4</vcount>"
        "<p>0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23</p></polylist></mesh>"
        "</geometry></library_geometries><library_visual_scenes><visual_scene id='w'><node id='n'>"
        "<translate>0 0 4</translate><instance_geometry url='#g'/></node></visual_scene>"
        "</library_visual_scenes><scene><instance_visual_scene url='#w'/></scene></COLLADA>";
    scratch_file(name,
                 arena_printf(test_memory, format, up, corner_lines(brick_quads(0.01, 0), "")));
}

static void write_meshes(void) {
    quad_list crossed = brick_quads(1, 0);
    add_box(&crossed, (double[]){0.12, 0.02, 0.03}, 0);
    write_text_stl("millimetres.STL", brick_quads(0.001, 0.04));
    write_binary_stl("ring.stl", ring_quads(false));
    write_obj("damaged.obj", ring_quads(true));
    write_obj("brick.obj", brick_quads(1, 0));
    write_obj("crossed.obj", crossed);
    write_dae("y.dae", "Y_UP");
    write_dae("z.dae", "Z_UP");
}

/* ---- Judging a fit ---- */

static const char *one_link(const char *collisions) {
    return scratch_file(
        "r.urdf", arena_printf(test_memory, "<robot><link name='a'>%s</link></robot>", collisions));
}

static void destroy_spheres(void *spheres) {
    crocket_spheres_destroy(spheres);
}

static const crocket_spheres *fit(const char *path, crocket_spheres_options options) {
    crocket_spheres *spheres;
    options.size = sizeof options;
    EXPECT_OK(crocket_spheres_fit(path, &options, &spheres));
    arena_defer(test_memory, destroy_spheres, spheres);
    return spheres;
}

/* Points in a thin shell around the surface are uniform on it. They go down the gradient to it. */
static void random_on_surface(distance_function *distance, uint64_t *seed, double p[3]) {
    const double shell = 0.002, step = 1e-7;
    double d;
    do {
        p[0] = random_between(seed, -0.14, 0.14);
        p[1] = random_between(seed, -0.14, 0.14);
        p[2] = random_between(seed, -0.2, 0.2);
        d = distance(p[0], p[1], p[2]);
    } while (d < 0 || d > shell);
    double slope[3] = {distance(p[0] + step, p[1], p[2]), distance(p[0], p[1] + step, p[2]),
                       distance(p[0], p[1], p[2] + step)};
    for (int i = 0; i < 3; i++)
        p[i] -= d * (slope[i] - d) / step;
}

typedef struct {
    double uncovered, gap, bulge;
} verdict;

static verdict judge(const crocket_spheres *spheres, distance_function *distance) {
    enum { SAMPLES = 3000, DIRECTIONS = 500 };
    const crocket_robot *robot = parse_robot(crocket_spheres_describe(spheres)->urdf, NULL);
    const crocket_collider_info *s;
    verdict v = {0};
    uint64_t seed = 99;
    for (int i = 0; i < SAMPLES; i++) {
        double p[3], gap = INFINITY;
        random_on_surface(distance, &seed, p);
        for (int k = 0; (s = crocket_robot_collider(robot, k)); k++) {
            double x = p[0] - s->position[0], y = p[1] - s->position[1], z = p[2] - s->position[2];
            gap = fmin(gap, sqrt(x * x + y * y + z * z) - s->radius);
        }
        v.uncovered += gap > 1e-6 ? 1.0 / SAMPLES : 0; /* a kept sphere's own surface counts */
        v.gap = fmax(v.gap, gap);
    }
    for (int k = 0; (s = crocket_robot_collider(robot, k)); k++) {
        ck_assert_int_eq(s->geometry, CROCKET_SPHERE);
        for (int i = 0; i < DIRECTIONS; i++) {
            double z = random_between(&seed, -1, 1), angle = random_between(&seed, 0, 2 * M_PI);
            double across = s->radius * sqrt(1 - z * z);
            v.bulge = fmax(v.bulge, distance(s->position[0] + across * cos(angle),
                                             s->position[1] + across * sin(angle),
                                             s->position[2] + s->radius * z));
        }
    }
    return v;
}

/* `most` guards against waste: it is about a quarter above the count that the search reaches. */
typedef struct {
    const char *collisions;
    distance_function *distance;
    int most;
} example;

static void expect_good_default_fit(const example *e) {
    const crocket_spheres *spheres = fit(one_link(e->collisions), (crocket_spheres_options){0});
    const crocket_spheres_link_info *report = crocket_spheres_link(spheres, 0);
    verdict v = judge(spheres, e->distance);
    ck_assert_double_le(v.uncovered, 0.02);
    ck_assert_double_le(v.bulge, 0.015 + 1e-12);
    ck_assert_double_le(v.gap, 0.015);
    ck_assert_int_le(report->fitted, e->most);
}

static const example primitives[] = {
    {AT("xyz='0.02 -0.01 0.03' rpy='0.6 0 0'", BRICK), turned_brick, 28},
    {COLLISION("<box size='0.12 0.1 0.002'/>"), plate, 32},
    {COLLISION("<cylinder radius='0.05' length='0.3'/>"), cylinder, 17},
    {COLLISION("<capsule radius='0.06' length='0.24'/>"), capsule, 5},
    {COLLISION(BRICK) COLLISION("<box size='0.24 0.04 0.06'/>"), crossed_bricks, 39},
    {COLLISION("<cylinder radius='0.05' length='0.3'/>")
         AT("xyz='0 0 0.12'", "<sphere radius='0.07'/>"),
     hammer, 10},
};

START_TEST(primitives_are_covered_within_the_bulge) {
    expect_good_default_fit(&primitives[_i]);
}
END_TEST

static const example meshes[] = {
    {MESH("ring.stl"), ring, 14},
    {MESH("damaged.obj"), ring, 14},
    {MESH("crossed.obj"), crossed_bricks, 49},
    {AT("xyz='0.02 -0.01 0.03' rpy='0.6 0 0'", "<mesh filename='brick.obj'/>"), turned_brick, 28},
    {COLLISION("<mesh filename='millimetres.STL' scale='0.001 0.001 -0.001'/>"), lowered_brick, 28},
    {MESH("y.dae"), raised_brick, 28},
    {MESH("z.dae"), raised_brick, 28},
};

START_TEST(meshes_are_covered_within_the_bulge) {
    FAIL_ON_RAISE;
    write_meshes();
    expect_good_default_fit(&meshes[_i]);
}
END_TEST

START_TEST(the_bulge_and_the_coverage_can_be_chosen) {
    const crocket_spheres *spheres =
        fit(one_link(COLLISION("<capsule radius='0.06' length='0.24'/>")),
            (crocket_spheres_options){.max_bulge = 0.008, .coverage = 1});
    verdict v = judge(spheres, capsule);
    ck_assert_double_le(v.bulge, 0.008 + 1e-12);
    ck_assert_double_le(v.uncovered, 0.001);
}
END_TEST

START_TEST(a_link_can_have_its_own_bulge) {
    crocket_spheres_options options = {
        .max_bulge = 0.05, .link_bulges = &(crocket_link_bulge){"a", 0.01}, .link_bulge_count = 1};
    verdict v =
        judge(fit(one_link(COLLISION("<capsule radius='0.06' length='0.24'/>")), options), capsule);
    ck_assert_double_le(v.bulge, 0.01 + 1e-12);
    ck_assert_double_le(v.uncovered, 0.02);
}
END_TEST

START_TEST(a_budget_costs_coverage_and_the_report_says_how_much) {
    text warnings = text_new(test_memory);
    crocket_spheres_options options = {
        .max_spheres = 3, .warn = collect_warning, .warn_context = &warnings};
    const crocket_spheres *spheres = fit(one_link(COLLISION(BRICK)), options);
    const crocket_spheres_link_info *report = crocket_spheres_link(spheres, 0);
    verdict v = judge(spheres, brick);
    EXPECT_CONTAINS(warnings.chars, "with 3 some collisions will be missed");
    ck_assert_int_eq(report->fitted, 3);
    ck_assert_ptr_null(crocket_spheres_link(spheres, 1));
    ck_assert_double_eq_tol(report->area, 2 * (0.08 * 0.06 + 0.14 * 0.3), 1e-4);
    ck_assert_double_gt(v.uncovered, 0.2);
    /* The shell has 5% more points than the faces, all of them on the edges. */
    ck_assert_double_eq_tol(report->uncovered, v.uncovered, 0.05);
    ck_assert_double_eq_tol(report->gap, v.gap, 0.005);
    ck_assert_double_le(v.bulge, report->bulge + 1e-12);
    ck_assert_double_le(report->bulge, 0.015 + 1e-12);
}
END_TEST

START_TEST(a_budget_is_shared_among_the_links) {
    const crocket_spheres *spheres = fit(
        "robots/quadruped.urdf", (crocket_spheres_options){.max_spheres = 36, .max_bulge = 0.03});
    const crocket_robot *robot = parse_robot(crocket_spheres_describe(spheres)->urdf, NULL);
    ck_assert_int_eq(crocket_robot_describe(robot)->collider_count, 36);
    const crocket_spheres_link_info *link;
    for (int i = 0; (link = crocket_spheres_link(spheres, i)); i++) {
        ck_assert_int_ge(link->fitted + link->kept, 1);
        ck_assert_double_lt(link->uncovered, 0.5); /* neither the trunk nor the legs starve */
    }
}
END_TEST

START_TEST(a_thin_rod_is_not_given_up) {
    const crocket_spheres *spheres = fit(
        one_link(COLLISION(BRICK) AT("xyz='0 0 0.25'", "<cylinder radius='0.0002' length='0.2'/>")),
        (crocket_spheres_options){0});
    const crocket_robot *robot = parse_robot(crocket_spheres_describe(spheres)->urdf, NULL);
    const crocket_collider_info *s;
    double top = 0;
    for (int k = 0; (s = crocket_robot_collider(robot, k)); k++)
        top = fmax(top, s->position[2] + s->radius);
    ck_assert_double_gt(top, 0.35 - 0.015);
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
                     "<geometry><box size='.01 .01 .01'/></geometry></collision >", tail);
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

START_TEST(the_output_repeats) {
    one_link(COLLISION(BRICK));
    shell_ok("cd $T && crocket spheres r.urdf -o a --html b >c && crocket spheres - -o x --html y "
             "<r.urdf >z && cmp a x && cmp b y && cmp c z");
}
END_TEST

START_TEST(names_stay_text_in_the_page) {
    const char *path =
        scratch_file("r.urdf", "<robot name='@ROBOT@'><link name='&lt;/script>&lt;!--"
                               "\"\\&#10;'>" PEBBLE "</link></robot>");
    const char *page =
        crocket_spheres_describe(fit(path, (crocket_spheres_options){.html = true}))->html;
    EXPECT_CONTAINS(page, "{\"name\":\"@ROBOT@\",");
    EXPECT_CONTAINS(page, "\"\\u003c/script\\u003e\\u003c!--\\u0022\\u005c\\u000a\"");
    ck_assert_ptr_null(strstr(page, "http"));
    ck_assert_ptr_null(strstr(page, "innerHTML"));
}
END_TEST

START_TEST(the_sample_robots_have_spheres) {
    const char *path = robot_path(_i);
    const crocket_robot *plain = load_robot(path, NULL);
    const crocket_robot *fitted = load_robot(
        arena_printf(test_memory, "%.*s_spheres.urdf", (int)(strrchr(path, '.') - path), path),
        NULL);
    const crocket_collider_info *c;
    bool has_spheres[64] = {0};
    for (int i = 0; (c = crocket_robot_collider(fitted, i)); i++) {
        ck_assert_int_eq(c->geometry, CROCKET_SPHERE);
        has_spheres[c->link] = true;
    }
    ck_assert_int_gt(crocket_robot_describe(plain)->collider_count, 0);
    for (int i = 0; (c = crocket_robot_collider(plain, i)); i++)
        ck_assert(has_spheres[c->link]);
    shell_ok(
        arena_printf(test_memory,
                     "p=%s; sed '/<collision>/,/<.collision>/d' $p >$T/plain && "
                     "sed -e '/<collision>.*<.collision>/d' -e '/<collision>/,/<.collision>/d' "
                     "${p%%.urdf}_spheres.urdf | cmp - $T/plain",
                     path));
}
END_TEST

/* ---- The command. `part` is in the results if the status is 0, and else in the messages ---- */

typedef struct {
    const char *collisions, *command;
    int status;
    const char *part;
} run;

static void expect_run(const run *r) {
    one_link(r->collisions);
    outcome result = shell(arena_printf(
        test_memory, "cd $T; unset ROS_PACKAGE_PATH AMENT_PREFIX_PATH; %s", r->command));
    ck_assert_msg(result.status == r->status, "%s gave %d: %s", r->command, result.status,
                  result.err);
    EXPECT_CONTAINS(r->status ? result.err : result.out, r->part);
}

#define FIT "crocket spheres r.urdf "

static const run runs[] = {
    {PEBBLE, FIT "--json", 0, "\"fitted\":\t1,"},
    {COLLISION("<box size='0 0 1'/>"), FIT "2>&1", 0, "link \"a\": the shape has no area"},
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
    {MESH("r.urdf"), FIT, 1, ".stl, .obj or .dae"},
    {MESH("m.stl"), "touch m.stl; CROCKET_ASSIMP=$T/absent.so " FIT, 1, "libassimp-dev"},
    {PEBBLE, "CROCKET_ASSIMP=$T/absent.so " FIT, 0, "spheres in all: 1"},
};

START_TEST(the_command_explains_itself) {
    expect_run(&runs[_i]);
}
END_TEST

#define IN_PACKAGE MESH("package://arm/meshes/m.obj")
#define MOVE_TO(folder) "mkdir -p " folder "/meshes && mv m.obj " folder "/meshes && "

static const run mesh_runs[] = {
    {IN_PACKAGE, MOVE_TO("src/arm") FIT "--package-path none --package-path src", 0, "all: 1"},
    {IN_PACKAGE, MOVE_TO("src/arm") "ROS_PACKAGE_PATH=none::$T/src/arm/ " FIT, 0, "all: 1"},
    {IN_PACKAGE, MOVE_TO("opt/share/arm") "AMENT_PREFIX_PATH=$T/opt " FIT, 0, "all: 1"},
    {IN_PACKAGE, MOVE_TO("arm") "mkdir -p b/c && mv r.urdf b/c && cd b/c && " FIT, 0, "all: 1"},
    {IN_PACKAGE, MOVE_TO(".") "echo '<name>arm</name>' >package.xml && " FIT, 0, "all: 1"},
    {MESH("package:///arm/meshes/m.obj"), MOVE_TO("arm") FIT "--package-path arm", 0, "all: 1"},
    {MESH("file://HERE/m.obj"), "sed -i \"s|HERE|$T|\" r.urdf && " FIT, 0, "all: 1"},
    {MESH("m.obj"), "cd / && crocket spheres $T/r.urdf", 0, "all: 1"},
    {MESH("m.stl"), "echo nonsense >m.stl; " FIT, 1, "m.stl: cannot read the mesh"},
    {MESH("m.stl"), "touch m.stl; " FIT, 1, "empty"},
    {MESH("m.obj"), "sed -i 's/^f \\([0-9]* [0-9]*\\).*/l \\1/' m.obj; " FIT, 1, "no triangles"},
    {MESH("m.obj"), "sed -i '2s/.*/v 1e39 0 0/' m.obj; " FIT, 1, "not finite"},
};

START_TEST(meshes_are_found_or_refused) {
    write_obj("m.obj", brick_quads(20, 0));
    expect_run(&mesh_runs[_i]);
}
END_TEST

/* In another process, so that the other cases do not carry the library. */
static const char *lacking_assimp(void) {
    if (fork() == 0)
        _exit(assimp_problem() != NULL);
    int status;
    return wait(&status) > 0 && status == 0 ? NULL : "assimp is missing";
}

void add_spheres_tests(TCase *to) {
    const char *no_assimp = lacking_assimp();
    tcase_add_loop_test(to, primitives_are_covered_within_the_bulge, 0, COUNT_OF(primitives));
    add_or_skip(to, meshes_are_covered_within_the_bulge, COUNT_OF(meshes), no_assimp);
    tcase_add_test(to, the_bulge_and_the_coverage_can_be_chosen);
    tcase_add_test(to, a_link_can_have_its_own_bulge);
    tcase_add_test(to, a_budget_costs_coverage_and_the_report_says_how_much);
    tcase_add_test(to, a_budget_is_shared_among_the_links);
    tcase_add_test(to, a_thin_rod_is_not_given_up);
    tcase_add_loop_test(to, only_the_other_shapes_change, 0, 2);
    tcase_add_test(to, the_output_repeats);
    tcase_add_test(to, names_stay_text_in_the_page);
    tcase_add_loop_test(to, the_sample_robots_have_spheres, 0, OWN_ROBOTS);
    tcase_add_loop_test(to, the_command_explains_itself, 0, COUNT_OF(runs));
    add_or_skip(to, meshes_are_found_or_refused, COUNT_OF(mesh_runs), no_assimp);
}
