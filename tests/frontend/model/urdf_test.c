/* One small robot, edited: spellings that read the same, that warn, and that are refused. */
#include "suites.h"

#include <iconv.h>
#include <locale.h>
#include <stdlib.h>

static const char plain[] =
    "<?xml version='1.0' encoding='UTF-8'?>\n"
    "<robot name='caf\xC3\xA9 &amp; co' version='1.1'>\n"
    "<link name='base'/>\n"
    "<link name='arm'><inertial><origin xyz='0.25 0 0'/><mass value='2.5'/>\n"
    "  <inertia ixx='0.1' ixy='0' ixz='0' iyy='0.2' iyz='0' izz='0.2'/></inertial></link>\n"
    "<link name='tool'/>\n"
    "<joint name='swing' type='revolute'><parent link='base'/><child link='arm'/>\n"
    "  <origin xyz='0 0 0.5'/><axis xyz='1 0 0'/><limit lower='0' upper='1.5'/></joint>\n"
    "<joint name='mount' type='fixed'><parent link='arm'/><child link='tool'/><origin rpy='0 0 "
    "3.14159265359'/></joint>\n"
    "</robot>\n";

typedef struct {
    const char *old, *new, *message;
} edit;

static const edit same[] = {
    {"<?xml", "\xEF\xBB\xBF<?xml", NULL},
    {"<?xml", "\r\n\r\n<!-- saved at 20\xB0 -- by ---- hand --->\r\n<?xml", NULL},
    {"<?xml version='1.0' encoding='UTF-8'?>", "", NULL},
    {"UTF-8", "UTF-16", NULL},
    {"'1.1'", "'1.2'", NULL},
    {"version='1.0' encoding='UTF-8'", "version='0.0' encoding='ISO-8859-1'", NULL},
    {"UTF-8'?>\n<robot name='caf\xC3\xA9", "windows-1252'?>\n<robot name='caf\xE9", NULL},
    {"</robot>", "<!- 90\xB0 -><gazebo>90\xB0 &nbsp; ?a&b=2; ]]>\f</gazebo></robot> -->", NULL},
    {"<robot ", "stray text<!DOCTYPE robot [<!ATTLIST axis xyz CDATA '0 1 0'>]><robot ", NULL},
    {"\xC3\xA9", "&#233;", NULL},
    {"&amp;", "&", NULL},
    {"<robot ", "<!DOCTYPE robot SYSTEM 'absent.dtd'><robot xmlns='urn:robots' ", NULL},
    {"</robot>\n", "</robot>\n\x1A", NULL},
    {"</robot>", "stray & text <![CDATA[<link name='ghost'/>]]></robot>", NULL},
    {"</robot>",
     "<gazebo><link name='ghost'/><a:b c:d='<'/></gazebo><other:link name='ghost'/></robot>", NULL},
    {"</robot>", "<transmission><joint name='swing'/></transmission><origin/></robot>", NULL},
    {"<link name='tool'/>",
     "<link name='tool'><collision><origin xyz='1 2 3'/><geometry><capsule radius='1' "
     "length='2'/></geometry></collision></link>",
     NULL},
    {"0 0 0.5", "\t-0\r\n 0.\xC2\xA0+5E-1 ", NULL},
    {"<axis xyz='1 0 0'/>", "", NULL},
    {"<axis xyz='1 0 0'/>", "<axis xyz='1e-200 0 0'/>", NULL},
    {"lower='0' upper", "effort='inf'upper", NULL},
    {"rpy='0 0 3.14159265359'", "quat_xyzw='0 0 2 0'", NULL},
    {"<origin rpy", "<axis xyz='0 0 0'/><mimic joint='mount'/><origin rpy", NULL},
    {"<limit", "<dynamics damping='3' friction='2'/><limit", NULL},
};

static const edit warned[] = {
    {"<limit lower='0' upper='1.5'/>", "", "URDF:7: joint \"swing\": it has no <limit>"},
    {"lower='0'", "lower='2'", "above its upper"},
    {"<limit", "<mimic joint='nobody'/><limit", "unknown joint \"nobody\""},
    {"<limit", "<mimic joint='mount'/><limit", "fixed joint \"mount\""},
    {"izz='0.2'", "izz='0.4'", "URDF:4: link \"arm\": no real body"},
    {"2.5", "-2.5", "mass is negative"},
    {"version='1.1'>",
     "><link name='c'><collision><geometry><capsule radius='1' "
     "length='1'/></geometry></collision></link><joint name='c' type='fixed'><parent "
     "link='base'/><child link='c'/></joint>",
     "urdfdom ignores them"},
    {"version='1.1'", "version='2.0'", "urdfdom refuses the version"},
    {"<mass value='2.5'/>", "", "massless"},
    {" ixy='0'", "", "no ixy"},
    {"<axis", "<origin xyz='9 9 9'/><axis", "only the first <origin>"},
    {"</robot>", "<xacro:include filename='more.xacro'/></robot>", "URDF:10: xacro"},
    {"<robot ", "<!DOCTYPE robot [<!ENTITY more SYSTEM 'more.xml'>]><robot ", "never expanded"},
};

static const edit refused[] = {
    {"0 0 0.5", "0 0 0,5", "URDF:8: joint \"swing\": <origin xyz=\"0 0 0,5\"> holds a comma"},
    {"0 0 0.5", "0 0.5", "three numbers"},
    {"0 0 0.5", "0 0 0.5 1", "three numbers"},
    {"0 0 0.5", "0 0 0.5m", "not a finite number"},
    {"0 0 0.5", "0 0 0x1", "not a finite number"},
    {"0 0 0.5", "0 0 1e999", "beyond"},
    {"0 0 0.5", "0 0 ${height}", "run xacro"},
    {"2.5", "NaN", "URDF:4: link \"arm\""},
    {"2.5", "", "one number"},
    {"upper='1.5'", "upper='nan'", "not a finite number"},
    {"<axis xyz='1 0 0'/>", "<axis xyz='0 0 0'/>", "axis is zero"},
    {"<origin rpy", "<origin quat_xyzw='0 0 0 1' rpy", "both"},
    {"rpy='0 0 3.14159265359'", "quat_xyzw='0 0 0 0'", "quaternion"},
    {"<child link='tool'/>", "<child link='tol'/>", "\"tol\" is missing"},
    {"<child link='tool'/>", "", "needs <child"},
    {"<child link='tool'/>", "<child link='arm'/>", "\"arm\" has two parents"},
    {"<parent link='base'/>", "<parent link='tool'/>", "loop"},
    {"</robot>", "<link name='spare'/></robot>", "\"spare\": two roots"},
    {"</robot>", "<link name='arm'/></robot>", "duplicate name; line 4"},
    {"'mount'", "'swing'", "duplicate"},
    {"<link name='tool'/>", "<link/>", "no name"},
    {"<limit", "<mimic joint='swing'/><limit", "mimic cycle"},
    {"revolute", "hinge", "unknown type \"hinge\""},
    {"\xC3\xA9", "\xE9", "URDF:2: malformed XML: the text is not UTF-8"},
    {"</inertial>", "", "URDF:5: malformed XML"},
    {"</robot>\n", "", "URDF:2: the file ends"},
    {"</robot>\n", "<!-- open", "URDF:10: the file ends inside this comment"},
    {"</robot>\n", "</robot><robot/>", "malformed XML"},
    {"<robot ", "<sdf><link name='x'/></sdf><robot ", "<sdf>"},
    {plain, "<robot name='x'><xacro:arm/></robot>", "run xacro"},
    {plain, "", "empty"},
    {plain, "solid mesh", "not an XML file"},
};

static const char *edited(edit change) {
    const char *at = strstr(plain, change.old);
    ck_assert_ptr_nonnull(at);
    return arena_printf(test_memory, "%.*s%s%s", (int)(at - plain), plain, change.new,
                        at + strlen(change.old));
}

static uint64_t read_hash(const char *bytes, size_t length, text *warnings) {
    *warnings = text_new(test_memory);
    crocket_robot_options options = {
        .size = sizeof options, .warn = collect_warning, .warn_context = warnings};
    crocket_robot *robot;
    EXPECT_OK(crocket_robot_parse(bytes, length, &options, &robot));
    uint64_t hash = crocket_robot_describe(robot)->hash;
    crocket_robot_destroy(robot);
    return hash;
}

static void expect_plain(const char *bytes, size_t length) {
    text warnings;
    uint64_t expected = read_hash(plain, strlen(plain), &warnings);
    ck_assert_uint_eq(read_hash(bytes, length, &warnings), expected);
    ck_assert_str_eq(warnings.chars, "");
}

static void expect_refusal(const char *bytes, size_t length, const char *message) {
    crocket_robot *robot;
    ck_assert_int_eq(crocket_robot_parse(bytes, length, NULL, &robot), CROCKET_BAD_INPUT);
    EXPECT_CONTAINS(crocket_last_error(), message);
}

START_TEST(respellings_read_the_same) {
    const char *urdf = edited(same[_i]);
    expect_plain(urdf, strlen(urdf));
}
END_TEST

START_TEST(wide_encodings_read_the_same) {
    static const char *const encodings[] = {"UTF-16", "UTF-16LE", "UTF-16BE"};
    char wide[4 * sizeof plain], *in = (char *)plain, *out = wide;
    size_t left = strlen(plain), room = sizeof wide;
    iconv_t converter = iconv_open(encodings[_i], "UTF-8");
    ck_assert_uint_eq(iconv(converter, &in, &left, &out, &room), 0);
    iconv_close(converter);
    expect_plain(wide, (size_t)(out - wide));
}
END_TEST

START_TEST(every_change_of_meaning_changes_the_hash) {
    static const edit changes[] = {
        {"2.5", "2.6", NULL},
        {"0.25", "0.26", NULL},
        {"ixy='0'", "ixy='0.01'", NULL},
        {"0 0 0.5", "0 0 0.6", NULL},
        {"'1 0 0'", "'-1 0 0'", NULL},
        {"1.5", "1.6", NULL},
        {"swing", "sway", NULL},
        {"revolute", "prismatic", NULL},
        {"3.14159265359", "3.1", NULL},
    };
    text warnings;
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        const char *urdf = edited(changes[i]);
        ck_assert_uint_ne(read_hash(urdf, strlen(urdf), &warnings),
                          read_hash(plain, strlen(plain), &warnings));
    }
}
END_TEST

START_TEST(defects_warn) {
    const char *urdf = edited(warned[_i]);
    text warnings;
    read_hash(urdf, strlen(urdf), &warnings);
    EXPECT_CONTAINS(warnings.chars, warned[_i].message);
}
END_TEST

START_TEST(faults_are_refused_by_name) {
    const char *urdf = edited(refused[_i]);
    expect_refusal(urdf, strlen(urdf), refused[_i].message);
}
END_TEST

START_TEST(a_truncated_file_is_never_a_robot) {
    for (size_t length = 0; length < strlen(plain) - 1; length++)
        expect_refusal(plain, length, "URDF");
}
END_TEST

START_TEST(an_external_entity_is_not_loaded) {
    const char *doctype = arena_printf(test_memory, "<!DOCTYPE robot [<!ENTITY more SYSTEM '%s'>]>",
                                       scratch_file("more.xml", "<link name='loaded'/>"));
    const char *urdf =
        arena_printf(test_memory, "%s<robot name='r'><link name='only'/>&more;</robot>", doctype);
    ck_assert_int_eq(crocket_robot_describe(parse_robot(urdf, NULL))->link_count, 1);
}
END_TEST

START_TEST(limits_are_enforced) {
    parse_robot(chain_urdf(CROCKET_MAX_LINKS - 1, "fixed"), NULL);
    parse_robot(chain_urdf(CROCKET_MAX_COORDINATES, "continuous"), NULL);
    const char *urdf = chain_urdf(CROCKET_MAX_LINKS, "fixed");
    expect_refusal(urdf, strlen(urdf), "limit of 4096 links");
    urdf = chain_urdf(CROCKET_MAX_COORDINATES + 1, "continuous");
    expect_refusal(urdf, strlen(urdf), "257 coordinates");
    expect_refusal(plain, CROCKET_MAX_FILE_BYTES + 1UL, "64 MB"); /* before reading any of it */
    text names = text_new(test_memory);
    for (int i = 0; i < 70000; i++)
        text_printf(&names, i ? "<e%d/>" : "<robot>", i);
    expect_refusal(names.chars, names.length, "kinds of element");
    text attributes = text_new(test_memory);
    for (int i = 0; i <= 256; i++)
        text_printf(&attributes, "%s a%d=''", i ? "" : "\n<robot", i);
    expect_refusal(attributes.chars, attributes.length, "URDF:2: an element passes the limit");
    crocket_robot *robot;
    ck_assert_int_eq(crocket_robot_load("/dev/zero", NULL, &robot), CROCKET_BAD_INPUT);
    EXPECT_CONTAINS(crocket_last_error(), "64 MB");
}
END_TEST

START_TEST(a_decimal_comma_locale_changes_nothing) {
    char *headers[2];
    for (int german = 0; german < 2; german++) {
        if (german) {
            shell_ok("localedef -i de_DE -f ISO-8859-1 $T/de_DE");
            setenv("LOCPATH", scratch_file("", NULL), 1);
            ck_assert_ptr_nonnull(setlocale(LC_NUMERIC, "de_DE"));
        }
        EXPECT_OK(crocket_generate(parse_robot(plain, NULL), NULL, &headers[german]));
        ck_assert_str_eq(localeconv()->decimal_point, german ? "," : ".");
    }
    ck_assert(strcmp(headers[0], headers[1]) == 0);
    crocket_free(headers[0]);
    crocket_free(headers[1]);
}
END_TEST

START_TEST(collision_shapes_are_read_and_a_faulty_one_spoils_only_itself) {
    const crocket_robot *robot = parse_robot(
        "<robot name='r'><link name='a'><visual><geometry><sphere radius='9'/></geometry></visual>"
        "<collision><geometry><box size='1 2 3'/></geometry><origin xyz='4 5 6' rpy='0 0 "
        "1.5707963267948966'/></collision></link>\n"
        "<link name='b'><collision><geometry><capsule radius='.1' "
        "length='.6'/></geometry></collision>"
        "<collision><geometry><mesh filename='package://p/m.stl' scale='1 -1 "
        "2'/></geometry></collision>\n"
        "<collision><geometry><sphere radius='0,5'/></geometry></collision>"
        "<collision><geometry><cylinder radius='-1' length='1'/></geometry></collision>"
        "<collision><geometry><cone/></geometry></collision></link>"
        "<joint name='j' type='continuous'><parent link='a'/><child link='b'/></joint></robot>",
        NULL);
    ck_assert_int_eq(crocket_robot_describe(robot)->collider_count, 6);
    const crocket_collider_info *box = crocket_robot_collider(robot, 0),
                                *capsule = crocket_robot_collider(robot, 1),
                                *mesh = crocket_robot_collider(robot, 2);
    ck_assert(box->geometry == CROCKET_BOX && box->link == 0 && box->half_extents[2] == 1.5 &&
              box->position[1] == 5);
    ck_assert(box->rotation[1] == 1 && box->rotation[3] == -1);
    ck_assert(capsule->geometry == CROCKET_CAPSULE && capsule->link == 1 &&
              capsule->radius == 0.1 && capsule->half_extents[2] == 0.3);
    ck_assert(mesh->geometry == CROCKET_MESH && strcmp(mesh->mesh, "package://p/m.stl") == 0 &&
              mesh->scale[1] == -1);
    static const char *const causes[] = {"holds a comma", "is negative", "has no sphere"};
    for (int i = 0; i < 3; i++) {
        ck_assert_int_eq(crocket_robot_collider(robot, 3 + i)->geometry, CROCKET_UNREADABLE);
        EXPECT_CONTAINS(crocket_robot_collider(robot, 3 + i)->problem, causes[i]);
        EXPECT_CONTAINS(crocket_robot_collider(robot, 3 + i)->problem, "URDF:3: link \"b\"");
    }
    ck_assert_ptr_null(crocket_robot_collider(robot, 6));
}
END_TEST

void add_urdf_tests(TCase *to) {
    tcase_add_test(to, collision_shapes_are_read_and_a_faulty_one_spoils_only_itself);
    tcase_add_loop_test(to, respellings_read_the_same, 0, COUNT_OF(same));
    tcase_add_loop_test(to, wide_encodings_read_the_same, 0, 3);
    tcase_add_test(to, every_change_of_meaning_changes_the_hash);
    tcase_add_loop_test(to, defects_warn, 0, COUNT_OF(warned));
    tcase_add_loop_test(to, faults_are_refused_by_name, 0, COUNT_OF(refused));
    tcase_add_test(to, a_truncated_file_is_never_a_robot);
    tcase_add_test(to, an_external_entity_is_not_loaded);
    tcase_add_test(to, limits_are_enforced);
    tcase_add_test(to, a_decimal_comma_locale_changes_nothing);
}
