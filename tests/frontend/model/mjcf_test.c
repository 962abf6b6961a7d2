/* One small MJCF, edited: what reads the same, what is refused and where, and what the options do.
 * python/tests/test_mjcf_reader.py compares the values with MuJoCo's. */
#include "suites.h"

#include "helpers/mechanisms.h"

#include <math.h>
#include <stdio.h>

static const char plain[] =
    "<mujoco model='arm'>\n"
    "<default><default class='soft'><geom solref='0.1'/></default></default>\n"
    "<worldbody><geom name='floor' type='plane' size='1 1 1'/>\n"
    "<body name='upper' pos='0 0 1'><joint name='hip' range='-90 90' armature='0.5'/>\n"
    "  <geom name='ball' size='0.1'/><site name='upper' pos='1 0 0'/>\n"
    "  <body name='lower'><joint name='knee' type='slide' ref='0.25'/><geom size='0.2'/></body>\n"
    "</body></worldbody>\n"
    "<tendon><fixed name='cord'><joint joint='knee' coef='2'/></fixed></tendon>\n"
    "<actuator><motor name='drive' joint='hip' gear='3' ctrlrange='-2 4'/></actuator>\n"
    "<sensor><jointpos joint='hip'/></sensor>\n"
    "</mujoco>\n";

typedef struct {
    const char *old, *new, *message;
} edit;

static const char *edited(edit change) {
    const char *at = strstr(plain, change.old);
    ck_assert_msg(at, "%s", change.old);
    return arena_printf(test_memory, "%.*s%s%s", (int)(at - plain), plain, change.new,
                        at + strlen(change.old));
}

/* These add a section, or something to the body "upper" or to its geom. */
#define SECTION(text) "</mujoco>", text "</mujoco>"
#define IN_BODY(text) "<site ", text "<site "
#define IN_GEOM(text) "size='0.1'", "size='0.1' " text
#define TETRAHEDRON "vertex='0 0 0 1 0 0 0 1 0 0 0 1' "
#define WITH_MESH(mesh, geom)                                                                      \
    SECTION("<asset><mesh name='m' " mesh                                                          \
            "/></asset><worldbody><body><geom type='mesh' mesh='m' " geom "/></body></worldbody>")

static const edit same[] = {
    {"<mujoco", "\xEF\xBB\xBF<?xml version='1.0'?>\r\n<!-- <robot> --><!DOCTYPE mujoco><mujoco",
     NULL},
    {"pos='0 0 1'", "pos='\t-0\r\n 0. +1E0 ' quat='2 0 0 0' user='1' sleep='never'", NULL},
    {"range='-90 90'", "range='-90 90' limited='true' axis='0 0 1e-9' damping='0 0 0'", NULL},
    {"<motor name", "<general name", NULL},
    {IN_GEOM("rgba='1 0 0 1' solmix='3' fluidshape='ellipsoid' adhesion='0'"), NULL},
    {IN_BODY("<light dir='0 0 1'/><camera name='eye' fovy='20'/><frame scale='1'/>"), NULL},
    {"<geom solref='0.1'/>", "<geom adhesion='1'/><muscle/>", NULL},
    {SECTION("<asset><texture file='absent.png'/><material name='m'/><skin file='a.skn'/></asset>"),
     NULL},
    {SECTION(
         "<visual><global fovy='3'/></visual><size njmax='5'/><custom><text name='a'/></custom>"),
     NULL},
    {SECTION("<option integrator='RK4' density='1'/><option integrator='Euler' density='0' wind='1 "
             "0 0'/>"),
     NULL},
    {SECTION("<equality><weld body1='upper' active='false'/></equality>"), NULL},
};

static const edit unreadable[] = {
    {"<site ", "<sight ", "MJCF:5: sight \"upper\": MJCF has no such element in <body>"},
    {"<geom size='0.2'/>", "<gemo/>",
     "MJCF:6: <gemo> in body \"lower\": MJCF has no such element in <body>; did you mean geom?"},
    {"armature", "armeture",
     "MJCF:4: joint \"hip\": MJCF has no attribute armeture here; did you mean armature?"},
    {"model=", "name=", "no attribute name"},
    {"<jointpos joint='hip'/>", "<contact><pair/></contact>", "takes no elements"},
    {IN_BODY("<composite/>"), "<composite> is not supported"},
    {IN_BODY("<replicate/>"), "a count of at least 1"},
    {IN_BODY("<replicate count='2'><frame><joint/></frame></replicate>"), "needs a <body>"},
    {IN_BODY("<replicate count='9999'><replicate count='9999'/></replicate>"), "limit of 64 MB"},
    {SECTION("<worldbody><replicate count='2'><site "
             "name='x'/></replicate></worldbody><sensor><gyro site='x'/></sensor>"),
     "refers to \"x\" in a <replicate>"},
    {IN_BODY("<joint springdamper='1 0'/>"), "must be positive"},
    {IN_BODY("<attach model='a'/>"), "<attach> is not supported"},
    {IN_BODY("<frame scale='2'/>"), "scale and massscale are not supported"},
    {"0 0 1", "0 0 1,5", "\"1,5\" in pos is not a number"},
    {"0 0 1", "0 0 nan", "\"nan\" in pos is not a number"},
    {"0 0 1", "0 0 1e13", "passes the limit of 1e12"},
    {"0 0 1", "0 0", "pos has 2 numbers, and takes 3"},
    {"size='0.1'", "size='1 2 3 4'", "size has 4 numbers, and takes at most 3"},
    {"size='0.1'", "size='0.1' type='box'", "its size needs 3 positive numbers"},
    {"'slide'", "'prismatic'", "type=\"prismatic\" is none of: free ball slide hinge"},
    {"'0.1'/></default>",
     "'x'/></default></default><worldbody><geom class='soft' size='1'/></worldbody><default>",
     "MJCF:2: <geom> in class \"soft\": \"x\" in solref"},
    {"<default><default", "<default class='top'><default", "the top class is \"main\""},
    {" class='soft'", "", "it needs the attribute class"},
    {IN_GEOM("class='hard'"), "there is no class \"hard\""},
    {IN_GEOM("condim='2'"), "condim must be 1, 3, 4 or 6"},
    {IN_GEOM("contype='1.5'"), "contype must be an integer"},
    {IN_GEOM("mass='-1'"), "mass cannot be negative"},
    {IN_GEOM("quat='0 0 0 0'"), "its quat gives no direction"},
    {IN_GEOM("xyaxes='1 0 0 2 0 0'"), "its xyaxes gives no direction"},
    {IN_GEOM("quat='1 0 0 0' euler='0 0 0'"), "it has both quat and euler"},
    {IN_GEOM("fromto='0 0 0 1 1 1'"), "fromto is for capsules"},
    {IN_GEOM("type='capsule' pos='1 0 0' fromto='0 0 0 1 1 1'"), "both pos and fromto"},
    {IN_GEOM("type='plane'"), "a plane cannot be on a body that a joint moves"},
    {IN_GEOM("type='mesh'"), "it needs the attribute mesh"},
    {"name='lower'", "name='upper'", "duplicate name \"upper\"; MJCF:4 has it too"},
    {"name='lower'", "name='world'", "duplicate name \"world\""},
    {"name='lower'", "name='lower' mocap='true'", "only a child of the world can be a mocap body"},
    {"name='upper' pos", "name='upper' mocap='true' pos", "a mocap body cannot have a joint"},
    {"type='slide' ref='0.25'", "type='free'", "only a child of the world can be free"},
    {"'slide'", "'ball'", "only a hinge or a slide takes ref"},
    {"type='slide' ref='0.25'", "type='ball'", "its joint must be a hinge or a slide"},
    {"type='slide'", "axis='0 0 0'", "its axis is zero"},
    {"range='-90 90'", "limited='true'", "limited is true, but range is empty"},
    {"range='-90 90'", "type='ball' range='1 2'", "must start at 0"},
    {IN_BODY("<freejoint/>"), "more than six degrees of freedom"},
    {IN_BODY("<joint type='ball'/><joint/>"), "only slides can follow a ball joint"},
    {"<worldbody>", "<worldbody><frame><joint/></frame>", "the world cannot have a joint"},
    {IN_BODY("<inertial mass='1'/>"), "it needs the attribute pos"},
    {IN_BODY("<inertial pos='0 0 0' mass='1'/><inertial pos='0 0 0' mass='1'/>"),
     "takes one <inertial>"},
    {IN_BODY("<inertial pos='0 0 0' mass='1' diaginertia='1 1 3'/>"),
     "more than the other two together"},
    {IN_BODY("<inertial pos='0 0 0' mass='1' fullinertia='1 1 1 2 0 0'/>"), "is negative"},
    {SECTION("<compiler autolimits='false'/>"), "autolimits is off, so range needs limited"},
    {SECTION("<compiler eulerseq='xy'/>"), "eulerseq must be three"},
    {SECTION("<compiler coordinate='global'/>"), "coordinate=\"global\""},
    {SECTION("<contact><pair geom1='ball' geom2='wall'/></contact>"), "there is no geom \"wall\""},
    {SECTION("<equality><connect body1='upper'/></equality>"), "it needs the attribute anchor"},
    {SECTION("<equality><weld body1='upper' site2='upper'/></equality>"),
     "with sites it takes no body1"},
    {SECTION("<equality><joint joint1='hip' joint2='hip'/></equality>"),
     "its two sides are the same"},
    {"</fixed>", "<joint joint='knee' coef='1'/></fixed>", "has this joint already"},
    {"joint='hip' gear", "gear", "it needs a joint, a tendon or a site"},
    {"joint='hip' gear", "joint='hip' tendon='cord' gear", "it has both joint and tendon"},
    {"<motor ", "<position kv='1' dampratio='1' ", "both kv and dampratio"},
    {"<motor ", "<position inheritrange='1' ", "both inheritrange and a range"},
    {"<motor ", "<damper ", "a ctrlrange that is not negative"},
    {"<motor ", "<general actrange='0 1' ", "actrange needs a dyntype"},
    {SECTION("<actuator><position joint='knee' inheritrange='1'/></actuator>"), "that has limits"},
    {"<jointpos", "<ballquat", "its joint must be a ball"},
    {"<jointpos joint='hip'", "<contact data='force found'", "in that order"},
    {"<jointpos joint='hip'", "<contact body1='upper' geom1='ball'", "second object for one side"},
    {SECTION("<keyframe><key qpos='1 2 3'/></keyframe>"),
     "qpos has 3 numbers, but the model has 2"},
    {SECTION("<asset><hfield name='h' nrow='2' ncol='2'/></asset>"), "four positive numbers"},
    {SECTION("<include file='absent.xml'/>"), "there is no file ./absent.xml"},
    {SECTION("<include file='a.xml' prefix='a'/>"), "takes the attribute file, and nothing else"},
};

/* The other algorithms still take these, unless the aspects say otherwise. */
static const struct {
    edit change;
    unsigned aspects;
} unsimulated[] = {
    {{SECTION("<option integrator='RK4'/>"),
      "MJCF:11: <option>: integrator=\"RK4\" is not supported"},
     0},
    {{SECTION("<option integrator='implicit'/>"), "integrator=\"implicit\""}, 0},
    {{SECTION("<option integrator='discrete'/>"), "integrator=\"discrete\""}, 0},
    {{SECTION("<option viscosity='0.1' integrator='implicitfast'/>"),
      "viscosity are not supported"},
     0},
    {{SECTION(
          "<option density='1'/><worldbody><geom size='1' fluidshape='ellipsoid'/></worldbody>"),
      "fluidshape"},
     0},
    {{SECTION("<option noslip_iterations='2'/>"), "noslip_iterations"}, 0},
    {{SECTION("<option fricmix='min'/>"), "fricmix"}, 0},
    {{SECTION("<option solmix='series'/>"), "solmix"}, 0},
    {{SECTION("<option timestep='0'/>"), "timestep must be positive"}, 0},
    {{SECTION("<option><flag override='enable'/></option>"), "override"}, 0},
    {{SECTION("<option><flag sleep='enable'/></option>"), "sleep"}, 0},
    {{SECTION("<option><flag diagexact='enable'/></option>"), "diagexact"}, 0},
    {{SECTION("<option><flag speculative='enable'/></option>"), "speculative"}, 0},
    {{SECTION("<option><flag actuation='disable'/></option>"), "actuation"}, 0},
    {{SECTION("<compiler fusestatic='true'/><worldbody><body/></worldbody>"), "fusestatic"}, 0},
    {{SECTION("<compiler inertiafromgeom='false'/>"), "it needs a mass and an inertia"}, 0},
    {{SECTION("<deformable><flex/></deformable>"), "deformable bodies"}, 0},
    {{IN_BODY("<plugin plugin='a'/>"), "plugins are not supported"}, 0},
    {{IN_GEOM("adhesion='1'"), "MJCF:5: geom \"ball\": adhesion=\"1\" is not supported"}, 0},
    {{IN_GEOM("surfacevel='0 0 0 0 0 1'"), "surfacevel"}, 0},
    {{"armature", "springyield", "springyield"}, 0},
    {{"armature='0.5'", "stiffness='1 2'", "polynomial stiffness"}, 0},
    {{"armature='0.5'", "damping='1 0 2'", "polynomial damping"}, CROCKET_DAMPING},
    {{"armature='0.5'", "springdamper='1e-9 1'", "springdamper"}, CROCKET_DAMPING},
    {{"name='cord'", "name='cord' armature='1'", "a tendon's armature"}, CROCKET_INERTIAS},
    {{"size='0.1'", "type='ellipsoid' size='1 2 3' shellinertia='true'", "shellinertia"},
     CROCKET_INERTIAS},
    {{"</tendon>", "<spatial stiffness='1'><site site='upper'/></spatial></tendon>",
      "spatial tendons"},
     0},
    {{SECTION("<tendon><spatial name='s'/></tendon><actuator><motor tendon='s'/></actuator>"),
      "spatial tendons"},
     0},
    {{SECTION("<contact><pair geom1='ball' geom2='floor' adhesion='1'/></contact>"), "adhesion"},
     0},
    {{SECTION("<option cone='elliptic'/><contact><pair geom1='ball' geom2='floor' "
              "solreffriction='1 1'/></contact>"),
      "solreffriction"},
     0},
    {{"<motor ", "<muscle ", "the type muscle"}, 0},
    {{"<motor ", "<general dyntype='user' ", "the type user"}, 0},
    {{"<motor ", "<motor delay='0.1' ", "delay"}, 0},
    {{"joint='hip' gear", "site='upper' refsite='upper' gear", "a transmission with refsite"}, 0},
    {{"joint='hip' gear", "cranksite='upper' gear", "a transmission with cranksite"}, 0},
    {{WITH_MESH("file='absent.stl'", "mass='0'"),
      "mesh \"m\": ./absent.stl: there is no such mesh file"},
     0},
    {{WITH_MESH("file='absent.stl'", "contype='0' conaffinity='0'"), "absent.stl"},
     CROCKET_INERTIAS},
    {{WITH_MESH("file='a.dae'", "mass='0'"), "only STL, OBJ and MSH"}, 0},
    {{WITH_MESH(TETRAHEDRON "inertia='exact' face='0 1 2 0 1 3 0 3 2 1 2 3'", "mass='0'"),
      "turned over"},
     0},
    {{WITH_MESH("builtin='cone'", "mass='0'"), "builtin is not supported"}, 0},
    {{WITH_MESH(TETRAHEDRON "face='0 1 4'", "mass='0'"), "the vertex 4"}, 0},
    {{WITH_MESH(TETRAHEDRON "face='0 1 2'", "mass='0'"), "it has no volume"}, 0},
    {{WITH_MESH("vertex='0 0 0 1 0 0 0 1 0 1 1 0'", "mass='0'"), "one plane"}, 0},
    {{SECTION("<asset><hfield file='absent.png' size='1 1 1 1'/></asset>"), "there is no file"}, 0},
    {{SECTION("<asset><hfield name='h' nrow='2' ncol='2' elevation='1' size='1 1 1 1'/></asset>"),
      "elevation has 1"},
     0},
    {{SECTION("<asset><hfield name='h' nrow='99999' ncol='99999' size='1 1 1 1'/></asset>"),
      "limit of 16777216 heights"},
     0},
};

static const edit unsensed[] = {
    {"<jointpos joint='hip'", "<rangefinder site='upper'",
     "MJCF:10: <rangefinder>: the sensor <rangefinder> is not supported"},
    {"<jointpos ", "<jointpos delay='1' ", "delay"},
    {"<jointpos joint='hip'", "<framepos objtype='camera' objname='eye'", "camera"},
    {SECTION("<option><flag sensor='disable'/></option>"), "disables the sensors"},
};

static const char *failure_of(const char *xml, const crocket_robot_options *options) {
    crocket_robot *robot;
    ck_assert_int_eq(crocket_robot_parse(xml, strlen(xml), options, &robot), CROCKET_BAD_INPUT);
    return crocket_last_error();
}

static uint64_t hash_of(const crocket_robot *robot) {
    return crocket_robot_describe(robot)->hash;
}

static const crocket_mechanism *mechanism_of(const char *xml, crocket_robot_options options) {
    options.size = sizeof options;
    return tables_of(parse_robot(xml, &options));
}

static const crocket_mechanism *edited_mechanism(const char *old, const char *new) {
    return tables_of(parse_robot(edited((edit){old, .new = new}), NULL));
}

START_TEST(what_only_shows_changes_nothing) {
    for (const edit *e = same; e < same + COUNT_OF(same); e++) {
        const crocket_robot *robot = parse_robot(edited(*e), NULL);
        ck_assert_msg(hash_of(robot) == hash_of(parse_robot(plain, NULL)), "%s", e->new);
        ck_assert_pstr_eq(refusal_of(tables_of(robot)), NULL);
    }
    ck_assert_pstr_eq(refusal_of(edited_mechanism(
                          WITH_MESH("file='absent.stl'", "mass='0' contype='0' conaffinity='0'"))),
                      NULL);
    ck_assert_pstr_eq(refusal_of(edited_mechanism(
                          "</tendon>", "<spatial><site site='upper'/></spatial></tendon>")),
                      NULL);
}
END_TEST

START_TEST(every_number_and_name_changes_the_hash) {
    uint64_t before = hash_of(parse_robot(plain, NULL));
    const edit changes[] = {{"coef='2'", "coef='3'", NULL},
                            {"-2 4", "-2 5", NULL},
                            {"'0.5'", "'0.6'", NULL},
                            {"'drive'", "'motor'", NULL},
                            {"jointpos", "jointvel", NULL},
                            {IN_GEOM("friction='1 1'"), NULL},
                            {SECTION("<option impratio='2'/>"), NULL}};
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        ck_assert_uint_ne(hash_of(parse_robot(edited(changes[i]), NULL)), before);
}
END_TEST

START_TEST(faults_are_refused_by_name) {
    for (const edit *e = unreadable; e < unreadable + COUNT_OF(unreadable); e++) {
        const char *message = failure_of(edited(*e), NULL);
        EXPECT_CONTAINS(message, e->message);
    }
    for (size_t length = 0; length + 1 < strlen(plain); length += 7)
        failure_of(arena_substring(test_memory, plain, length), NULL);
}
END_TEST

START_TEST(other_physics_is_refused_only_where_it_matters) {
    for (size_t i = 0; i < COUNT_OF(unsimulated); i++) {
        const crocket_robot *robot = parse_robot(edited(unsimulated[i].change), NULL);
        const char *refusal = refusal_of(tables_of(robot));
        ck_assert_msg(refusal, "%s", unsimulated[i].change.new);
        EXPECT_CONTAINS(refusal, unsimulated[i].change.message);
        for (unsigned aspect = 1; aspect <= CROCKET_DAMPING; aspect *= 2)
            ck_assert_pstr_eq(crocket_robot_defect(robot, aspect),
                              aspect & unsimulated[i].aspects ? refusal : NULL);
    }
    for (const edit *e = unsensed; e < unsensed + COUNT_OF(unsensed); e++) {
        const crocket_mechanism_info *info =
            crocket_mechanism_describe(edited_mechanism(e->old, e->new));
        ck_assert(!info->refusal && info->sensor_refusal && !info->nsensordata);
        EXPECT_CONTAINS(info->sensor_refusal, e->message);
    }
}
END_TEST

START_TEST(simulate_takes_a_ball_joint) {
    const crocket_robot *robot =
        parse_robot(edited((edit){IN_BODY("<joint name='socket' type='ball'/>"), NULL}), NULL);
    ck_assert(!refusal_of(tables_of(robot)) && rows_in(tables_of(robot), "qpos0") == 6);
    const char *held =
        "<worldbody><body name='b'><joint type='ball'/><joint type='slide'/><geom "
        "size='1'/></body></worldbody><equality><weld body1='b'/></equality></mujoco>";
    EXPECT_CONTAINS(refusal_of(edited_mechanism("</mujoco>", held)),
                    "a slide follows a ball joint");
}
END_TEST

START_TEST(what_cannot_serve_a_ball_joint_names_it) {
    static const char *const cases[][3] = {
        {"", "dump $T/r.xml plan_path", "cannot move the ball joint \"socket\"; lock it at 0"},
        {"", "dump $T/r.xml time_path --waypoints 2", "cannot move the ball joint \"socket\""},
        {"", "dump $T/r.xml rnea_derivatives --formulation body", "ball joints"},
        {"", "info $T/r.xml --lock socket=0.1", "\"socket\": it is a ball joint, so it can be"},
        {"", "info $T/r.xml --limit socket:upper=1", "\"socket\": it is a ball joint, so it takes"},
        {"", "dump $T/r.xml aba", "\"socket_rx\" moves no inertia"},
        {"range='0 40'", "dump $T/r.xml ik_solve --frame b", "range of the ball joint \"socket\""},
        {"range='0 40'", "dump $T/r.xml ik_lm_step --frame b", "range of the ball joint"},
        {"", "dump robots/ur5.urdf simulate --mount $T/r.xml:on=tool0",
         "\"socket\": to be simulated"}};
    scratch_file("r.xml",
                 arena_printf(test_memory,
                              "<mujoco><worldbody><body name='b'><joint name='socket' type='ball' "
                              "%s/><inertial pos='1 0 0' mass='1' diaginertia='0 0 0'/></body>"
                              "</worldbody></mujoco>",
                              cases[_i][0]));
    outcome refused = shell(arena_printf(test_memory, "cd $ROOT && crocket %s", cases[_i][1]));
    ck_assert_int_ne(refused.status, 0);
    EXPECT_CONTAINS(refused.err, cases[_i][2]);
}
END_TEST

START_TEST(another_solver_draws_a_warning) {
    text warnings = text_new(test_memory);
    const crocket_mechanism *m =
        mechanism_of(edited((edit){SECTION("<option solver='CG'/>"), NULL}),
                     (crocket_robot_options){.warn = collect_warning, .warn_context = &warnings});
    ck_assert_ptr_null(refusal_of(m));
    EXPECT_CONTAINS(warnings.chars, "Newton's method");
}
END_TEST

START_TEST(flags_take_out_what_they_disable) {
    const char *xml = "<mujoco><option actuatorgroupdisable='1'><flag constraint='disable' "
                      "spring='disable' damper='disable' clampctrl='disable'/></option>"
                      "<worldbody><body gravcomp='1'><geom size='1'/><joint name='j' range='0 1' "
                      "frictionloss='1' stiffness='1' damping='1'/></body></worldbody>"
                      "<equality><joint joint1='j'/></equality><actuator><motor joint='j' "
                      "ctrlrange='0 1'/><position joint='j' group='1'/></actuator></mujoco>";
    const crocket_robot *robot = parse_robot(xml, NULL);
    const crocket_mechanism *m = tables_of(robot);
    ck_assert(!refusal_of(m) && !rows_in(m, "eq_type"));
    const char *const zeroed[] = {"dof_frictionloss", "jnt_stiffness", "dof_damping",
                                  "flag_contact"};
    for (size_t i = 0; i < COUNT_OF(zeroed); i++)
        EXPECT_ARRAY(m, zeroed[i], 0);
    EXPECT_ARRAY(m, "jnt_range", -INFINITY, INFINITY);
    EXPECT_ARRAY(m, "body_gravcomp", 0, 0);
    EXPECT_ARRAY(m, "actuator_ctrlrange", -INFINITY, INFINITY, -INFINITY, INFINITY);
    EXPECT_ARRAY(m, "actuator_gainprm", 1, 0, 0, 0, 0, 0);
    EXPECT_ARRAY(m, "actuator_biasprm", 0, 0, 0, 0, 0, 0);
    ck_assert(isfinite(crocket_robot_joint(robot, 0)->upper));
}
END_TEST

START_TEST(bodies_and_sites_are_links) {
    const crocket_robot *robot = parse_robot(plain, NULL);
    const char *const names[] = {"world", "upper", "lower", "upper_site"};
    ck_assert_int_eq(crocket_robot_describe(robot)->link_count, COUNT_OF(names));
    for (int l = 0; l < (int)COUNT_OF(names); l++)
        ck_assert_str_eq(crocket_robot_link(robot, l)->name, names[l]);
    const crocket_joint_info *hip = crocket_robot_coordinate(robot, 0),
                             *knee = crocket_robot_coordinate(robot, 1);
    ck_assert(hip->upper == M_PI / 2 && hip->effort == 6 && hip->armature == 0.5);
    ck_assert(knee->type == CROCKET_PRISMATIC && isinf(knee->upper) && isinf(knee->effort));
    ck_assert_int_eq(crocket_robot_describe(robot)->collider_count, 2);
    const char *line = "echo '{\"q\": [[0, 0]]}' | crocket eval %s sphere_centers --input -";
    outcome run = shell(arena_printf(test_memory, line, scratch_file("arm.xml", plain)));
    EXPECT_CONTAINS(run.out, "[0, 0, 1, 0, 0, 0.75]");
    EXPECT_CONTAINS(run.err, "geom \"floor\": only simulate collides with the file's planes");
}
END_TEST

START_TEST(an_option_is_followed_or_refused) {
    const crocket_mount mount = {.urdf = "<robot><link name='cup'/></robot>", .urdf_length = 33};
    const struct {
        crocket_robot_options options;
        const char *message;
    } refused[] = {
        {{.floating_base = true}, "a floating base"},
        {{.base = &(crocket_placement){.rpy = {0, 0, 1e-3}}}, "a base"},
        {{.mounts = &mount, .mount_count = 1}, "a mount"},
        {{.locks = &(crocket_lock){"hip", 0}, .lock_count = 1}, "a lock"},
        {{.limits = &(crocket_limit){"hip", CROCKET_UPPER_LIMIT, 1}, .limit_count = 1}, "a limit"},
        {{.joint_order = "knee,hip"}, "a joint order"}};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        const char *refusal = refusal_of(mechanism_of(plain, refused[i].options));
        ck_assert_ptr_nonnull(refusal);
        EXPECT_CONTAINS(refusal, refused[i].message);
    }
    const crocket_mechanism *m = mechanism_of(
        plain, (crocket_robot_options){
                   .joint_order = "grid",
                   .gravity = (double[]){1, 2, 3},
                   .base = &(crocket_placement){0},
                   .tools = &(crocket_tool){"tip", "upper_site", {.position = {0, 2, 0}}},
                   .tool_count = 1});
    ck_assert_ptr_null(refusal_of(m));
    EXPECT_ARRAY(m, "opt_gravity", 1, 2, 3);
    EXPECT_ARRAY(m, "site_bodyid", 1, 1);
    EXPECT_ARRAY(m, "site_pos", 1, 0, 0, 1, 2, 0);

    const char *loose =
        edited((edit){SECTION("<worldbody><body><freejoint/></body></worldbody>"), NULL});
    EXPECT_CONTAINS(failure_of(loose, &(crocket_robot_options){sizeof(crocket_robot_options),
                                                               .floating_base = true}),
                    "floats already");
    char *cell;
    ck_assert_int_eq(crocket_cell_urdf(NULL, plain, strlen(plain), NULL, &cell),
                     CROCKET_UNSUPPORTED);
}
END_TEST

/* ---- Files ---- */

static const char *load_failure(const char *path) {
    crocket_robot *robot;
    ck_assert_int_eq(crocket_robot_load(path, NULL, &robot), CROCKET_BAD_INPUT);
    return crocket_last_error();
}

START_TEST(includes_cannot_repeat) {
    const char *a = scratch_file("a.xml", "<mujoco><include file='b.xml'/></mujoco>");
    scratch_file("b.xml", "<mujoco>\n<include file='./a.xml'/></mujoco>");
    EXPECT_CONTAINS(load_failure(a), "b.xml:2: <include>: ");
    EXPECT_CONTAINS(load_failure(a), "is included twice, or includes itself");
    scratch_file("b.xml", "<mujoco>\n\n<worldbody><geom/></worldbody></mujoco>");
    EXPECT_CONTAINS(load_failure(a), "b.xml:3: <geom>: its size needs");
    scratch_file("b.xml", "<mujoco><worldbody></mujoco>");
    EXPECT_CONTAINS(load_failure(a), "b.xml:1: malformed XML");
}
END_TEST

static const char *nested(const char *open, const char *close, int count) {
    text out = text_new(test_memory);
    text_add(&out, "<mujoco><worldbody>");
    for (int i = 0; i < 2 * count; i++)
        text_add(&out, i < count ? open : close);
    text_add(&out, "</worldbody></mujoco>");
    return out.chars;
}

START_TEST(limits_are_enforced) {
    ck_assert_int_eq(
        crocket_robot_describe(parse_robot(nested("<body>", "</body>", 490), NULL))->link_count,
        491);
    EXPECT_CONTAINS(failure_of(nested("<frame>", "</frame>", 5000), NULL), "limit of 500 levels");
    EXPECT_CONTAINS(failure_of(nested("<body/>", "", 5000), NULL), "limit of 4096");
    EXPECT_CONTAINS(failure_of(nested("<body><joint/></body>", "", 257), NULL), "limit of 256");
    EXPECT_CONTAINS(failure_of(nested("<body><joint type='ball'/></body>", "", 86), NULL),
                    "limit of 256");
}
END_TEST

/* A grey PNG of 2 by 2 pixels: 0 and 51 above, 102 and 255 below. */
static const char picture[] =
    "\x89\x50\x4E\x47\x0D\x0A\x1A\x0A\x00\x00\x00\x0D\x49\x48\x44\x52\x00\x00\x00\x02\x00\x00"
    "\x00\x02\x08\x00\x00\x00\x00\x57\xDD\x52\xF8\x00\x00\x00\x0E\x49\x44\x41\x54\x78\x9C\x63"
    "\x60\x30\x66\x48\xFB\x0F\x00\x02\x9D\x01\x99\x32\x06\x3A\x75\x00\x00\x00\x00\x49\x45\x4E"
    "\x44\xAE\x42\x60\x82";

static const crocket_mechanism *terrain_from(const char *name, const char *bytes, size_t length) {
    crocket_file file = {arena_printf(test_memory, "./%s", name), bytes, length};
    return mechanism_of(
        arena_printf(test_memory,
                     "<mujoco><asset><hfield file='%s' size='1 1 1 1'/></asset></mujoco>", name),
        (crocket_robot_options){.files = &file, .file_count = 1});
}

START_TEST(a_damaged_height_field_is_refused) {
    EXPECT_ARRAY(terrain_from("a.png", picture, sizeof picture - 1), "hfield_data", 0.4F, 1, 0,
                 0.2F);
    enum { END_CHUNK = 12 };
    for (size_t length = 0; length < sizeof picture - 1 - END_CHUNK; length += 3) {
        ck_assert_ptr_nonnull(refusal_of(terrain_from("a.png", picture, length)));
        char *flipped = arena_copy(test_memory, picture, sizeof picture, 1);
        flipped[length] ^= 0x10;
        ck_assert_ptr_nonnull(refusal_of(terrain_from("a.png", flipped, sizeof picture - 1)));
    }
    const struct {
        int32_t shape[2];
        float heights[4];
    } binary = {{2, 2}, {0, 1, NAN, 2}}, negative = {{-2, -2}, {0}};
    EXPECT_CONTAINS(refusal_of(terrain_from("a.bin", (const char *)&binary, sizeof binary)), "nan");
    EXPECT_CONTAINS(refusal_of(terrain_from("a.bin", (const char *)&negative, sizeof negative)),
                    "two rows");
}
END_TEST

START_TEST(a_damaged_mesh_is_refused) {
    const char *xml = edited((edit){WITH_MESH("file='m.obj'", ""), NULL});
    const char *const cases[][2] = {
        {"v 0 0\n", "m.obj:1: a vertex needs three numbers"},
        {"v 0 0 1e99", "a vertex has the number 1e+99"},
        {"v 0 0 0\r\nf 1 1 2", "m.obj:2: a face has a vertex that is not there"},
        {"v 0 0 0\nf 1 -99999999999999999999 1", "not there"},
        {"v 0 0 0\nf 1 1", "three corners"},
        {"", "at least four vertices"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        crocket_file file = {"./m.obj", cases[i][0], strlen(cases[i][0])};
        const char *refusal =
            refusal_of(mechanism_of(xml, (crocket_robot_options){.files = &file, .file_count = 1}));
        EXPECT_CONTAINS(refusal, cases[i][1]);
    }
    const uint32_t header[] = {UINT32_MAX, 0, 0, UINT32_MAX};
    crocket_file file = {"./m.msh", (const char *)header, sizeof header};
    xml = edited((edit){WITH_MESH("file='m.msh'", ""), NULL});
    EXPECT_CONTAINS(
        refusal_of(mechanism_of(xml, (crocket_robot_options){.files = &file, .file_count = 1})),
        "its size does not match");
}
END_TEST

START_TEST(the_files_that_were_read_give_the_robot_without_the_disk) {
    const char *path = scratch_file("main.xml", "<mujoco><include file='part.xml'/></mujoco>");
    scratch_file("part.xml", edited((edit){WITH_MESH("file='m.obj'", ""), NULL}));
    scratch_file("m.obj",
                 "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    const crocket_robot *robot = load_robot(path, NULL);
    crocket_file files[3];
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(remove((files[i] = *crocket_robot_file(robot, i)).path), 0);
    ck_assert(!crocket_robot_file(robot, 3) && !crocket_robot_file(robot, -1));
    const crocket_robot *again =
        load_robot(path, &(crocket_robot_options){sizeof(crocket_robot_options), .files = files,
                                                  .file_count = 3});
    ck_assert_uint_eq(hash_of(again), hash_of(robot));
    EXPECT_ARRAY(tables_of(again), "mesh_vertnum", 4);
}
END_TEST

START_TEST(the_public_calls_give_items_and_arrays) {
    crocket_mechanism *m;
    EXPECT_OK(crocket_mechanism_create(parse_robot(plain, NULL), &m));
    const crocket_mechanism_info *info = crocket_mechanism_describe(m);
    ck_assert(info->nq == 2 && info->nu == 1 && info->nsensordata == 1 && info->timestep == 0.002);
    ck_assert_str_eq(crocket_mechanism_item(m, CROCKET_ITEM_JOINT, 1)->type, "slide");
    ck_assert(!crocket_mechanism_item(m, CROCKET_ITEM_JOINT, 2) &&
              !crocket_mechanism_item(m, CROCKET_ITEM_BODY, -1) &&
              !crocket_mechanism_item(m, CROCKET_ITEM_KINDS, 0) &&
              !crocket_mechanism_array_at(m, -1) && !crocket_mechanism_find_array(m, "mass"));
    const crocket_mechanism_array *range = crocket_mechanism_find_array(m, "jnt_range");
    ck_assert(range->rows == 2 && range->columns == 2 && range->values[2] == -INFINITY);
    crocket_mechanism_destroy(m);
    ck_assert_int_eq(crocket_mechanism_create(NULL, &m), CROCKET_BAD_USAGE);
    const char *shown = shell_ok(
        arena_printf(test_memory, "crocket info --mechanism %s", scratch_file("arm.xml", plain)));
    EXPECT_CONTAINS(shown, "bodies: 0 world, 1 upper, 2 lower");
    EXPECT_CONTAINS(shown, "drive           -2         4");
}
END_TEST

START_TEST(visuals_are_the_geoms_that_show) {
    const char *xml =
        "<mujoco><asset><material name='red' rgba='1 0 0 1'/><mesh name='m' file='absent.stl'/>"
        "<hfield name='h' nrow='2' ncol='3' size='1 1 1 1'/></asset><worldbody><geom type='hfield' "
        "hfield='h' material='red'/>"
        "<body name='a'><geom type='ellipsoid' size='1 2 3'/><geom size='1' group='3'/></body>"
        "<body name='b'><geom type='mesh' mesh='m'/><geom size='1' "
        "group='3'/></body></worldbody></mujoco>";
    crocket_visuals *visuals;
    EXPECT_OK(crocket_visuals_load(NULL, xml, strlen(xml), NULL, &visuals));
    const crocket_visual_info *shapes[5];
    for (int i = 0; i < 5; i++)
        shapes[i] = crocket_visuals_shape(visuals, i);
    ck_assert(shapes[0]->triangle_count == 4 && shapes[0]->has_color && shapes[0]->color[1] == 0);
    ck_assert(shapes[1]->shape.geometry == CROCKET_MESH && !shapes[1]->has_color &&
              strcmp(shapes[1]->link, "a") == 0);
    EXPECT_CONTAINS(shapes[2]->shape.problem, "absent.stl");
    ck_assert(shapes[3]->shape.geometry == CROCKET_SPHERE && shapes[3]->shape.link == 2 &&
              !shapes[4]);
    crocket_visuals_destroy(visuals);
}
END_TEST

void add_mjcf_tests(TCase *to) {
    tcase_add_test(to, what_only_shows_changes_nothing);
    tcase_add_test(to, every_number_and_name_changes_the_hash);
    tcase_add_test(to, faults_are_refused_by_name);
    tcase_add_test(to, other_physics_is_refused_only_where_it_matters);
    tcase_add_test(to, simulate_takes_a_ball_joint);
    tcase_add_loop_test(to, what_cannot_serve_a_ball_joint_names_it, 0, 9);
    tcase_add_test(to, another_solver_draws_a_warning);
    tcase_add_test(to, flags_take_out_what_they_disable);
    tcase_add_test(to, bodies_and_sites_are_links);
    tcase_add_test(to, an_option_is_followed_or_refused);
    tcase_add_test(to, includes_cannot_repeat);
    tcase_add_test(to, limits_are_enforced);
    tcase_add_test(to, a_damaged_height_field_is_refused);
    tcase_add_test(to, a_damaged_mesh_is_refused);
    tcase_add_test(to, the_files_that_were_read_give_the_robot_without_the_disk);
    tcase_add_test(to, the_public_calls_give_items_and_arrays);
    tcase_add_test(to, visuals_are_the_geoms_that_show);
}
