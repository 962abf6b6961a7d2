/* A base, mounts and tools, against the same robot written as one URDF; and their commands. */
#include "suites.h"

/* What lies between the tags of <robot>, with the names l0, j1... as x_l0, x_j1... */
static const char *renamed_insides(const char *urdf, const char *prefix) {
    text out = text_new(test_memory);
    for (const char *c = strchr(urdf, '>') + 1; strncmp(c, "</robot>", 8) != 0; c++) {
        text_append(&out, c, 1);
        if (*c == '\'' && c[1] && strchr("lj", c[1]) && c[2] >= '0' && c[2] <= '9')
            text_add(&out, prefix);
    }
    return out.chars;
}

static const char *joint_to(const char *child, const char *type, const char *parent,
                            const crocket_placement *x) {
    return arena_printf(test_memory,
                        "<joint name='%s_mount' type='%s'><parent link='%s'/><child "
                        "link='%s'/><origin xyz='%g %g %g' rpy='%g %g %g'/></joint>",
                        child, type, parent, child, x->position[0], x->position[1], x->position[2],
                        x->rpy[0], x->rpy[1], x->rpy[2]);
}

static const char *order_of(const crocket_robot *robot, bool floats) {
    text names = text_new(test_memory);
    text_add(&names, floats ? "l0_mount" : "");
    for (int c = floats ? 6 : 0; crocket_robot_coordinate(robot, c); c++)
        text_printf(&names, "%s%s", names.length ? "," : "",
                    crocket_robot_coordinate(robot, c)->name);
    return names.chars;
}

static void expect_alike(const crocket_robot *got, const crocket_robot *expected) {
    static const char *const checks[][3] = {{"frame_jacobian", "frame=tip", "pose"},
                                            {"frame_jacobian", "frame=b_l4", "jacobian"},
                                            {"rnea", NULL, "tau"},
                                            {"center_of_mass", NULL, "com"},
                                            {"sphere_centers", NULL, "centers"}};
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        problems a = random_problems(make_kernel(got, checks[i][0], checks[i][1]), 2, 1),
                 b = random_problems(make_kernel(expected, checks[i][0], checks[i][1]), 2, 1);
        ck_assert_uint_eq(port_width(&a, checks[i][2]), port_width(&b, checks[i][2]));
        expect_close(checks[i][2], answer(a, checks[i][2]), answer(b, checks[i][2]),
                     2 * port_width(&a, checks[i][2]), 1e-12);
    }
}

/* Three random trees: one on a tool of the first, with a tool of its own, and one on the world. */
START_TEST(a_cell_is_the_robot_that_one_file_would_give) {
    bool floats = _i % 2;
    const char *arm = random_urdf(3UL * _i, 5, true), *hand = random_urdf(3UL * _i + 1, 4, true),
               *other = random_urdf(3UL * _i + 2, 4, true);
    const crocket_placement base = {{1, 2, 3}, .rpy = {0.3, 1.2, -2}},
                            turned = {{0.1, 0, -0.2}, .rpy = {-1, 0.5, 3}},
                            shifted = {.position = {0, 0.3, 0}};
    const crocket_mount mounts[] = {
        {.urdf = hand,
         .urdf_length = strlen(hand),
         .on = "flange",
         .placement = turned,
         .prefix = "a_"},
        {scratch_file("other.urdf", other), NULL, turned, .prefix = "b_"}};
    const crocket_tool tools[] = {{"tip", "a_j4", shifted}, {"flange", "l5", shifted}};
    crocket_lock lock = {"a_j1", 0.2};
    crocket_robot_options options = {.size = sizeof options,
                                     .floating_base = floats,
                                     .locks = &lock,
                                     .lock_count = 1,
                                     .base = &base,
                                     .mounts = mounts,
                                     .mount_count = 2,
                                     .tools = tools,
                                     .tool_count = 2};
    const crocket_robot *cell = parse_robot(arm, &options), *alone = parse_robot(arm, NULL);
    const char *own_order = order_of(alone, false);
    ck_assert(strncmp(order_of(cell, floats) + (floats ? strlen("l0_mount,") : 0), own_order,
                      strlen(own_order)) == 0);

    const char *whole = arena_printf(
        test_memory,
        "<robot name='r'>%s%s%s<link name='tip'/><link name='flange'/><link "
        "name='w'/>%s%s%s%s%s</robot>",
        renamed_insides(arm, ""), renamed_insides(hand, "a_"), renamed_insides(other, "b_"),
        joint_to("l0", floats ? "floating" : "fixed", "w", &base),
        joint_to("a_l0", "fixed", "flange", &turned), joint_to("b_l0", "fixed", "w", &turned),
        joint_to("tip", "fixed", "a_l4", &shifted), joint_to("flange", "fixed", "l5", &shifted));
    crocket_robot_options plain = {.size = sizeof plain,
                                   .joint_order = order_of(cell, floats),
                                   .locks = &lock,
                                   .lock_count = 1};
    plain.joint_order = arena_printf(test_memory, "%s,a_j1", plain.joint_order);
    expect_alike(cell, parse_robot(whole, &plain));

    char *written;
    EXPECT_OK(crocket_cell_urdf(NULL, arm, strlen(arm), &options, &written));
    if (!floats)
        expect_alike(cell, parse_robot(written, &plain));
    crocket_free(written);
}
END_TEST

#define ARM "robots/ur5_spheres.urdf "
#define TWIN "--mount robots/ur5_spheres.urdf:prefix=b_,"

static const char *hash_line(const char *options) {
    return shell_ok(arena_printf(
        test_memory, "crocket-gen " ARM "--alg integrate -o - %s | grep 'model hash'", options));
}

START_TEST(each_option_changes_the_hash_and_the_recipe_rebuilds_it) {
    static const char *const options[] = {"",
                                          "--base xyz=0,0,1",
                                          "--base xyz=0,0,1,quaternion=1,0,0,1",
                                          "--base rotation=0,1,0,0,0,1,1,0,0",
                                          "--tool t:on=tool0",
                                          "--tool t:on=tool0,rpy=0,0,1",
                                          "--tool 'a:b c:on=world'",
                                          (TWIN "on=tool0"),
                                          (TWIN "on=world,xyz=1,0,0,srdf=robots/ur5.srdf"),
                                          "--limit elbow_joint:lower=-1,upper=1",
                                          "--limit elbow_joint:velocity=1"};
    text seen = text_new(test_memory);
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char *hash = hash_line(options[i]);
        ck_assert_msg(!strstr(seen.chars, hash), "%s", options[i]);
        text_add(&seen, hash);
        const char *recipe =
            shell_ok(arena_printf(test_memory,
                                  "crocket-gen " ARM "--alg integrate -o - %s | sed -n 's|// model "
                                  "options:||p' | sed 's|\"ur5|robots/&|g' | tr -d '\\n'",
                                  options[i]));
        ck_assert_str_eq(hash_line(recipe), hash);
    }
}
END_TEST

static const struct {
    const char *options;
    int status;
    const char *message;
} refused[] = {
    {"--mount robots/ur5.urdf:on=tool0", 1,
     "\"base\": the robot has a link of this name already; give the mount a prefix"},
    {"--mount robots/ur5.urdf", 2, "needs a frame"},
    {"--mount absent.urdf:on=tool0", 1, "absent.urdf"},
    {TWIN "on=tol0", 1, "no link or joint \"tol0\""},
    {TWIN "on=b_tool0", 1, "mounted on itself"},
    {TWIN "on=tool0,srdf=absent.srdf", 1, "absent.srdf"},
    {TWIN "on=tool0,on=base", 2, "on= is given twice"},
    {TWIN "on=tool0,pos=1,2,3", 2, "no key \"pos\""},
    {TWIN "on=tool0,3", 2, "has no key"},
    {"--tool a:on=b --tool b:on=a", 1, "mounted on itself"},
    {"--tool elbow_joint:on=base", 1, "has a frame of this name"},
    {"--base 1,2,3", 2, "key=value"},
    {"--base xyz=1,2,3,4", 2, "3 numbers"},
    {"--base xyz=1,2,1e99", 1, "cannot hold"},
    {"--base xyz=0,0,1 --base rpy=0,0,1", 2, "twice"},
    {"--base rpy=0,0,0,quaternion=1,0,0,0", 2, "only one"},
    {"--base quaternion=0,0,0,0", 2, "is zero"},
    {"--base rotation=2,0,0,0,2,0,0,0,2", 1, "no rotation"},
    {"--limit elbow_joint", 2, "JOINT:KEY=N"},
    {"--limit elbow_joint:max=1", 2, "no key \"max\""},
    {"--limit tool_joint:upper=1", 1, "takes no limits"},
    {"--frame tool0", 2, "this command runs none"},
};

START_TEST(a_bad_cell_is_refused) {
    outcome result =
        shell(arena_printf(test_memory, "crocket srdf " ARM "%s", refused[_i].options));
    ck_assert_int_eq(result.status, refused[_i].status);
    EXPECT_CONTAINS(result.err, refused[_i].message);
}
END_TEST

START_TEST(the_written_cell_finds_its_meshes_and_keeps_its_limits) {
    shell_ok("mkdir $T/hand && touch $T/hand/m.stl");
    scratch_file(
        "hand/h.urdf",
        "<robot name='h'><material name='grey'/><link name='palm'><collision><geometry><mesh "
        "filename='m.stl'/></geometry></collision></link>"
        "<link name='wheel'><visual><geometry><mesh "
        "filename='package://p/absent.dae'/></geometry></visual></link>"
        "<joint name='spin' type='continuous'><parent link='palm'/><child link='wheel'/><limit "
        "lower='0' upper='0' effort='4'/></joint></robot>");
    const char *write =
        "crocket urdf " ARM "--mount $T/hand/h.urdf:on=tool0,prefix=h_,rpy=1,1.5707963267948966,2 "
        "--limit h_spin:upper=2 --limit elbow_joint:velocity=1 -o ";
    const char *urdf = shell_ok(arena_printf(test_memory, "%s-", write));
    EXPECT_CONTAINS(urdf, "/hand/m.stl\"");
    EXPECT_CONTAINS(urdf, "filename=\"file:///");
    EXPECT_CONTAINS(urdf, "\"package://p/absent.dae\"");
    EXPECT_CONTAINS(urdf, "<material name=\"h_grey\"/>");
    const crocket_robot *robot = parse_robot(urdf, NULL);
    const crocket_joint_info *elbow = crocket_robot_coordinate(robot, 2),
                             *spin = crocket_robot_coordinate(robot, 6);
    ck_assert(elbow->velocity == 1 && elbow->upper > 3 && isfinite(elbow->upper));
    ck_assert(spin->lower == -INFINITY && spin->upper == 2 && spin->effort == 4);
    ck_assert_int_eq(shell(arena_printf(test_memory, "%s$T/hand/../hand/h.urdf", write)).status, 2);
    EXPECT_CONTAINS(shell(arena_printf(test_memory, "%s- --lock h_spin=0", write)).err,
                    "--lock has no part");
}
END_TEST

START_TEST(the_world_stays_when_a_link_of_its_name_is_placed) {
    crocket_robot_options options = {
        .size = sizeof options,
        .base = &(crocket_placement){.position = {0, 0, 1}},
        .tools = &(crocket_tool){"mark", "world", .placement.position = {2, 0, 0}},
        .tool_count = 1};
    const crocket_robot *robot = parse_robot("<robot><link name='world'/></robot>", &options);
    const double *poses =
        answer(random_problems(make_kernel(robot, "frame_poses", NULL), 1, 0), "poses");
    ck_assert(poses[2] == 1 && poses[12] == 2 && poses[14] == 0);
}
END_TEST

START_TEST(a_mount_brings_its_defects_along) {
    static const char *const parts[][2] = {
        {"<robot><link name='p'/><link name='q'><colision/></link><joint name='w' "
         "type='fixed'><parent link='p'/><child link='q'/></joint></robot>",
         "part.urdf:1: link \"q\""},
        {"<robot><link name='p'><visual/></link></robot>",
         "part.urdf: it has <visual> elements but no <collision>"}};
    crocket_mount mount = {scratch_file("part.urdf", parts[_i][0]), .on = "tool0"};
    crocket_robot_options options = {.size = sizeof options, .mounts = &mount, .mount_count = 1};
    const crocket_robot *robot = load_robot("robots/ur5_spheres.urdf", &options);
    EXPECT_CONTAINS(crocket_robot_defect(robot, CROCKET_SHAPES), parts[_i][1]);
    ck_assert_ptr_null(crocket_robot_defect(robot, CROCKET_FRAMES | CROCKET_INERTIAS));
}
END_TEST

void add_cells_tests(TCase *to) {
    tcase_add_loop_test(to, a_cell_is_the_robot_that_one_file_would_give, 0, 4);
    tcase_add_test(to, each_option_changes_the_hash_and_the_recipe_rebuilds_it);
    tcase_add_loop_test(to, a_bad_cell_is_refused, 0, COUNT_OF(refused));
    tcase_add_test(to, the_written_cell_finds_its_meshes_and_keeps_its_limits);
    tcase_add_test(to, the_world_stays_when_a_link_of_its_name_is_placed);
    tcase_add_loop_test(to, a_mount_brings_its_defects_along, 0, 2);
}
