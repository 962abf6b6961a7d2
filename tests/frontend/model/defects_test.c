/* Defects in a URDF: each stops the algorithms that depend on it, and no others. */
#include "suites.h"

#define INERTIAL(mass)                                                                             \
    "<inertial><origin xyz='.1 0 0'/><mass value='" mass                                           \
    "'/><inertia ixx='1' ixy='0' ixz='0' iyy='1' iyz='0' izz='1'/></inertial>"
#define SHAPE                                                                                      \
    "<collision><origin xyz='.5 0 0'/><geometry><sphere radius='.2'/></geometry></collision>"

/* The dollar signs mark places to add to. */
static const char plain[] =
    "<robot name='r' version='1.1'>$top\n"
    "<link name='base'>" INERTIAL("7") "</link>\n"
                                       "<link name='arm'>" INERTIAL("2") SHAPE
    "<visual>$visual</visual>$arm</link>\n"
    "<link name='eye'>$eye</link>\n"
    "<joint name='swing' type='revolute'><parent link='base'/><child link='arm'/>"
    "<origin xyz='0 0 1' rpy='0 0 0'/><axis xyz='0 1 0'/><limit lower='-1' upper='1' "
    "velocity='2'/>$swing</joint>\n"
    "<joint name='weld' type='fixed'><parent link='arm'/><child link='eye'/><origin xyz='0 2 "
    "0'/>$weld</joint>\n"
    "</robot>";

static void trace_limit(crocket_trace *trace, void *context) {
    crocket_rely_on(trace, *(const unsigned *)context);
    crocket_output(trace, "y", crocket_input(trace, "x", 1));
}

static void trace_body_mass(crocket_trace *trace, void *context) {
    (void)context;
    crocket_body body = crocket_bodies(trace, crocket_configuration_input(trace, "q"));
    crocket_take_item(CROCKET_ALL(body), 0);
    crocket_output(trace, "moment", CROCKET_ALL(body.inertia.first_moment));
}

/* By the letters in the table below. */
static crocket_status try_algorithm(const crocket_robot *robot, char letter) {
    static const struct {
        char letter;
        unsigned aspects;
        const char *name;
        crocket_setting setting;
    } all[] = {{'p', .name = "frame_jacobian", .setting = {"frame", "arm"}},
               {'e', .name = "frame_poses", .setting = {"frame", "eye"}},
               {'d', .name = "aba"},
               {'c', .name = "center_of_mass"},
               {'s', .aspects = CROCKET_SHAPES},
               {'l', .aspects = CROCKET_LIMITS},
               {'r', .aspects = CROCKET_RATINGS},
               {'v', .aspects = CROCKET_DAMPING},
               {'m', .aspects = 0}};
    size_t i = 0;
    while (all[i].letter != letter)
        i++;
    crocket_kernel *kernel;
    crocket_status status =
        all[i].name
            ? crocket_kernel_create(
                  robot, all[i].name,
                  &(crocket_settings){&all[i].setting, all[i].setting.key != NULL}, &kernel)
            : crocket_kernel_trace(robot, "own", all[i].aspects ? trace_limit : trace_body_mass,
                                   (void *)&all[i].aspects, NULL, &kernel);
    if (status == CROCKET_OK)
        crocket_kernel_destroy(kernel);
    return status;
}

#define ALL "pedcslrvm"
#define FRAMES "pedcm"
#define MASS "dcm"
#define MACRO(body) "<xacro:macro name='more'>" body "</xacro:macro>"

static const struct {
    const char *old, *new;
    const char *stopped, *message;
    const char *top; /* null, or what goes first in the robot */
} defects[] = {
    /* clang-format off */
    {"xyz='.5", "xzy='.5", "s", "URDF:3: link \"arm\": <origin> has no attribute \"xzy\"; did you mean xyz?", NULL},
    {"xyz='.5", "position='.5", "s", "\"position\"", NULL},
    {"xyz='0 0 1' rpy", "XYZ='0 0 1' rpy", FRAMES, "\"XYZ\"", NULL},
    {"xyz='0 2 0'", "xyz='0 2 0' quat='0 1 0 0'", "e", "\"quat\"", NULL},
    {"<origin xyz='0 2 0'/>", "<orgin xyz='0 2 0'/>", "e", "did you mean <origin>?", NULL},
    {"<origin xyz='0 2 0'/>", "<pose>0 2 0 0 0 0</pose>", "e", "<pose>", NULL},
    {"<axis xyz='0 1 0'/>", "<axis>0 1 0</axis>", FRAMES, "between its tags", NULL},
    {"<axis xyz='0 1 0'/>", "<axis><xyz>0 1 0</xyz></axis>", FRAMES, "must be an attribute", NULL},
    {"type='revolute'", "type='revolute' xyz='1 0 0'", FRAMES, "does not belong in <joint>", NULL},
    {"$swing", "<origin xyz='0 0 2'/>", FRAMES, "only the first <origin>", NULL},
    {"$swing", "<mimick joint='weld'/>", FRAMES, "<mimick>", NULL},
    {"lower='-1' upper='1'", "lower='1' upper='-1'", "l", "\"swing\": its lower limit is above", NULL},
    {"lower=", "lowr=", "l", "did you mean lower?", NULL},
    {"upper=", "max=", "l", "did you mean upper?", NULL},
    {"velocity=", "velocty=", "r", "did you mean velocity?", NULL},
    {"<limit ", "<limits ", "lr", "<limits>", NULL},
    {"$swing", "<safety_controler soft_upper_limit='.5'/>", "l", "<safety_controler>", NULL},
    {"$swing", "<safety_controller soft_lower='-.5' soft_upper_limit='.5'/>", "l", "\"soft_lower\"", NULL},
    {"$swing", "<safety_controller soft_upper_limit='0,5'/>", "l", "comma", NULL},
    {"$swing", "<dynamics dampng='1'/>", "v", "\"dampng\"", NULL},
    {"value='2'", "value='-2'", MASS, "its mass is negative", NULL},
    {"value='7'", "value='-7'", "c", "\"base\": its mass is negative", NULL},
    {"<mass value='2'/>", "<mass>2</mass>", MASS, "between its tags", NULL},
    {"<mass value='2'/>", "", MASS, "no <mass", NULL},
    {INERTIAL("2"), "<intertial><mass value='2'/></intertial>", MASS, "<intertial>", NULL},
    {"$eye", "<mass value='2'/>", MASS, "<mass> does not belong in <link>", NULL},
    {"$arm", INERTIAL("3"), MASS, "only the first <inertial>", NULL},
    {"$arm", "<origin xyz='0 0 1'/>", MASS "s", "<origin> does not belong", NULL},
    {"$eye", "<Collision/>", "s", "<Collision>", NULL},
    {"$eye", "<collider/>", "s", "<collider>", NULL},
    {"$visual", SHAPE, "s", "<collision> does not belong in <visual>", NULL},
    {"$weld", SHAPE, "s", "does not belong in <joint>", NULL},
    {"$top", SHAPE, "s", "URDF:1: <collision> does not belong in <robot>", NULL},
    {"</geometry>", "<box size='1 1 1'/></geometry>", "s", "only the first shape", NULL},
    {"</geometry>", "<drake:ellipsoid a='1'/></geometry>", "s", "<drake:ellipsoid>", NULL},
    {"</geometry>", "<origin xyz='0 0 1'/></geometry>", "s", "does not belong in <geometry>", NULL},
    {"</geometry>", "</geometry><geometry><sphere radius='1'/></geometry>", "s", "only the first <geometry>", NULL},
    {"radius='.2'", "radius='.2' scale='2 2 2'", "s", "\"scale\"", NULL},
    {"radius='.2'", "radius='0,2'", "s", "holds a comma", NULL},
    {"$top", "<Link name='more'/>", ALL, "<Link>", NULL},
    {"$top", "<xacro:gripper parent='eye'/>", ALL, "<xacro:gripper> is not expanded", NULL},
    {"$top", "<xacro:include filename='hand.xacro'/>", MASS "s", "<xacro:include>", NULL},
    {"$arm", "<xacro:more/>", "s", "run xacro", NULL},
    {"$eye", "<xacro:more/>", MASS "s", "run xacro", NULL},
    {"$eye", "<xacro:more/>", "s", "run xacro", MACRO(SHAPE)},
    {"$arm", "<x:more xmlns:x='http://www.ros.org/wiki/xacro'/>", "s", "run xacro", NULL},
    {"$eye", "<more/>", MASS, "run xacro", "<macro name='more'>" INERTIAL("1") "</macro>"},
    {"$eye", "<xacro:if value='1'>" SHAPE "</xacro:if>", "s", "<xacro:if>", NULL},

    /* What is harmless. */
    {"$top", "<xacro:more/>", "", "", MACRO("<transmission><joint name='swing'/></transmission>")},
    {"$top", "<xacro:property name='a' value='1'/><xacro:include filename='$(find r)/r.gazebo'/>", "", "", MACRO(SHAPE)},
    {"$top", "<gazebo><collision/><xacro:more/></gazebo><point name='p'/><material name='m'/>", "", "", NULL},
    {"$visual", "<xacro:more/><orgin xyz='1 1 1'/><geometry><box/><box/></geometry>", "", "", NULL},
    {"$arm", "<origin xyz='0 0 0' rpy='0 0 0'/><contact><mass value='1'/></contact><self_filter>" SHAPE "</self_filter>", "", "", NULL},
    {"$swing", "<axis xyz='0 1 0'/><calibration rising='1'/><dynamics K='7' D='1' friction='2'/> 42 ", "", "", NULL},
    {"$weld", "<limits lower='1'/><axis xzy='1 0 0'/>", "", "", NULL},
    {"velocity=", "acceleration='3' gear_velocity='4' current='5' velocity=", "", "", NULL},
    {"<geometry>", "<material name='m'/><drake:proximity_properties/><geometry name='g'>", "", "", NULL},
    {"rpy='0 0 0'", "ryp='0 0 0'", "", "", NULL},
    {"$eye", "<collision><geometry><drake:ellipsoid a='1'/></geometry></collision>", "", "has no sphere", NULL},
    {"izz='1'", "izz='-9' comment='guess'", "", "", NULL},
    /* clang-format on */
};

static const char *replaced(const char *chars, const char *old, const char *new) {
    const char *at = strstr(chars, old);
    ck_assert_ptr_nonnull(at);
    return arena_printf(test_memory, "%.*s%s%s", (int)(at - chars), chars, new, at + strlen(old));
}

static void expect_stopped(const char *urdf, const char *stopped, const char *message) {
    text warnings = text_new(test_memory);
    crocket_robot_options options = {
        .size = sizeof options, .warn = collect_warning, .warn_context = &warnings};
    const crocket_robot *robot = parse_robot(urdf, &options);
    EXPECT_CONTAINS(warnings.chars, message);
    for (const char *letter = ALL; *letter; letter++) {
        crocket_status status = try_algorithm(robot, *letter);
        ck_assert_msg(status == (strchr(stopped, *letter) ? CROCKET_UNSUPPORTED : CROCKET_OK),
                      "%c gives %d; %s", *letter, status, warnings.chars);
        if (status != CROCKET_OK)
            EXPECT_CONTAINS(crocket_last_error(), message);
    }
}

START_TEST(a_defect_stops_what_depends_on_it) {
    const char *urdf = plain;
    if (defects[_i].top)
        urdf = replaced(urdf, "$top", arena_printf(test_memory, "%s$top", defects[_i].top));
    expect_stopped(replaced(urdf, defects[_i].old, defects[_i].new), defects[_i].stopped,
                   defects[_i].message);
}
END_TEST

START_TEST(an_entity_stops_what_it_could_add_to) {
    const char *urdf =
        replaced(plain, "<robot", "<!DOCTYPE robot [<!ENTITY more SYSTEM 'm.xml'>]><robot");
    expect_stopped(replaced(urdf, "$arm", "&amp; &more;"), "s",
                   "the entity &more; is never expanded");
    expect_stopped(replaced(urdf, "$top", "&more;"), ALL, "&more;");
    expect_stopped(replaced(urdf, "$visual", "&more;"), "", "");
}
END_TEST

START_TEST(swapped_limits_of_a_follower_count_if_they_would_narrow) {
    const char *urdf = replaced(replaced(plain, "'fixed'", "'revolute'"), "$weld",
                                "<mimic joint='swing'/><limit lower='.5' upper='-.5'/>");
    expect_stopped(urdf, "l", "\"weld\": its lower limit is above");
}
END_TEST

START_TEST(a_locked_joint_needs_no_limits) {
    crocket_robot_options options = {
        .size = sizeof options, .locks = &(crocket_lock){"swing", 0}, .lock_count = 1};
    ck_assert_ptr_null(crocket_robot_defect(
        parse_robot(replaced(plain, "lower='-1'", "lower='2'"), &options), CROCKET_LIMITS));
}
END_TEST

START_TEST(what_still_works_gives_the_clean_answer) {
    const crocket_robot *clean = parse_robot(plain, NULL),
                        *defectped = parse_robot(replaced(plain, "value='2'", "value='-2'"), NULL);
    const char *settings = "frame=eye,derivative=reverse";
    problems expected =
                 on_cpu(random_problems(make_kernel(clean, "frame_jacobian", settings), 3, 1)),
             got =
                 on_cpu(random_problems(make_kernel(defectped, "frame_jacobian", settings), 3, 1));
    expect_same(got, expected);

    text warnings = text_new(test_memory);
    crocket_header_options options = {
        .size = sizeof options, .warn = collect_warning, .warn_context = &warnings};
    char *header;
    EXPECT_OK(crocket_generate(defectped, &options, &header));
    ck_assert(strstr(header, "void frame_poses_warp") && !strstr(header, "void rnea_thread"));
    EXPECT_CONTAINS(warnings.chars,
                    "crba is left out of the header: URDF:3: link \"arm\": its mass");
    crocket_free(header);
}
END_TEST

START_TEST(a_link_that_only_shows_is_named) {
    unsigned aspects = CROCKET_SHAPES;
    const crocket_robot *robot = parse_robot(replaced(plain, "$eye", "<visual/>"), NULL);
    EXPECT_CONTAINS(
        crocket_kernel_warning(trace_kernel_with(robot, "own", trace_limit, &aspects, NULL), 0),
        "no <collision>: \"eye\"");
}
END_TEST

START_TEST(a_flood_of_defects_is_cut_short) {
    text flood = text_new(test_memory), warnings = text_new(test_memory);
    for (int i = 0; i < 20000; i++)
        text_add(&flood, "<colision/><xacro:if>");
    for (int i = 0; i < 20000; i++)
        text_add(&flood, "</xacro:if>");
    for (int i = 0; i < 20000; i++)
        text_add(&flood, "<colision/>");
    text_add(&flood, "<mass value='1'/>");
    crocket_robot_options options = {
        .size = sizeof options, .warn = collect_warning, .warn_context = &warnings};
    const crocket_robot *robot = parse_robot(replaced(plain, "$eye", flood.chars), &options);
    ck_assert_uint_lt(warnings.length, 2000);
    ck_assert_ptr_nonnull(crocket_robot_defect(robot, CROCKET_INERTIAS));
}
END_TEST

void add_defects_tests(TCase *to) {
    tcase_add_loop_test(to, a_defect_stops_what_depends_on_it, 0, COUNT_OF(defects));
    tcase_add_test(to, an_entity_stops_what_it_could_add_to);
    tcase_add_test(to, swapped_limits_of_a_follower_count_if_they_would_narrow);
    tcase_add_test(to, a_locked_joint_needs_no_limits);
    tcase_add_test(to, what_still_works_gives_the_clean_answer);
    tcase_add_test(to, a_link_that_only_shows_is_named);
    tcase_add_test(to, a_flood_of_defects_is_cut_short);
}
