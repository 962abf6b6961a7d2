/* The mechanism of a URDF: its bodies lie where the links do, and what cannot hold is refused. */
#include "suites.h"

#include "frontend/model/model.h"
#include "frontend/model/rigid.h"
#include "helpers/mechanisms.h"

#include <math.h>

#define INERTIAL                                                                                   \
    "<inertial><mass value='1'/><inertia ixx='1' ixy='0' ixz='0' iyy='1' iyz='0' "                 \
    "izz='1'/></inertial>"
#define BOX "<collision><geometry><box size='1 2 3'/></geometry></collision>"
#define JOINT(name, type, parent, child, more)                                                     \
    "<joint name='" name "' type='" type "'><parent link='" parent "'/><child link='" child        \
    "'/>" more "</joint>\n"

/* Two fingers on a palm, which is fixed on an arm. */
static const char hand[] =
    "<robot name='hand'><link name='base'>" INERTIAL BOX "</link><link name='arm'>" INERTIAL BOX
    "</link>\n"
    "<link name='palm'>" BOX "</link><link name='left'>" INERTIAL BOX
    "</link><link name='right'>" INERTIAL BOX "</link>\n" JOINT(
        "swing", "revolute", "base", "arm",
        "<limit lower='0.5' upper='1' effort='7'/><dynamics damping='2' friction='3'/>")
        JOINT("wrist", "fixed", "arm", "palm", "")
            JOINT("open", "prismatic", "palm", "left", "<limit lower='0.1' upper='1' effort='5'/>")
                JOINT("follow", "prismatic", "palm", "right",
                      "<limit lower='-9' upper='9'/><mimic joint='open' multiplier='-2' "
                      "offset='0.5'/>") "</robot>";

static const crocket_mechanism *mechanism_of(const char *old, const char *new,
                                             crocket_robot_options options) {
    const char *at = strstr(hand, old);
    options.size = sizeof options;
    return tables_of(parse_robot(
        arena_printf(test_memory, "%.*s%s%s", (int)(at - hand), hand, new, at + strlen(old)),
        &options));
}

START_TEST(limits_damping_friction_and_mimics_are_kept) {
    const crocket_mechanism *m = mechanism_of(
        "", "",
        (crocket_robot_options){.limits = &(crocket_limit){"open", CROCKET_EFFORT_LIMIT, 4},
                                .limit_count = 1});
    ck_assert_ptr_null(refusal_of(m));
    EXPECT_ARRAY(m, "opt_implicitfast", 1);
    EXPECT_ARRAY(m, "opt_timestep", 0.002);
    EXPECT_ARRAY(m, "jnt_range", 0.5, 1, 0.1, 1, -INFINITY, INFINITY);
    EXPECT_ARRAY(m, "dof_damping", 2, 0, 0);
    EXPECT_ARRAY(m, "dof_frictionloss", 3, 0, 0);
    EXPECT_ARRAY(m, "actuator_ctrlrange", -7, 7, -4, 4);
    EXPECT_ARRAY(m, "actuator_forcerange", -7, 7, -4, 4);
    EXPECT_ARRAY(m, "eq_objid", 2, 1);
    EXPECT_ARRAY(m, "eq_polycoef", 0, -2, 0, 0, 0);
    EXPECT_ARRAY(m, "qpos0", 0, 0, 0.5);
    EXPECT_ARRAY(m, "key_qpos", 0.5, 0.1, 0.5 - 0.2);
    EXPECT_ARRAY(m, "geom_bodyid", 1, 2, 3, 4, 5);
    ck_assert(values_of(m, "geom_size")[2] == 1.5);
}
END_TEST

START_TEST(neighbours_do_not_collide) {
    const crocket_mechanism *m = mechanism_of("", "", (crocket_robot_options){0});
    enum { BASE = 1, ARM, PALM, LEFT, RIGHT };
    EXPECT_ARRAY(m, "exclude_body", BASE, ARM, BASE, PALM, ARM, LEFT, PALM, LEFT, ARM, RIGHT, PALM,
                 RIGHT);
}
END_TEST

START_TEST(what_cannot_hold_is_refused) {
    const char *mjcf = "<mujoco><worldbody><body name='cup'/></worldbody></mujoco>";
    const struct {
        const char *old, *new, *message;
        crocket_robot_options options;
    } cases[] = {
        {"friction='3'", "friction='-3'", "URDF:3: joint \"swing\": its <dynamics>", {0}},
        {"friction='3'", "friction='high'", "its <dynamics>", {0}},
        {"friction='3'", "fricton='3'", "fricton", {0}},
        {"<link name='right'>" INERTIAL,
         "<link name='right'>",
         "joint \"follow\": it moves no inertia",
         {0}},
        {"type='fixed'", "type='floating'", "must hang from the world", {0}},
        {"<box size='1 2 3'/>", "<box/>", "<box> has no size", {0}},
        {"<box size='1 2 3'/>", "<mesh filename='absent.stl'/>", "URDF:1: link \"base\": ", {0}},
        {INERTIAL, "", "it floats, so it needs a mass", {.floating_base = true}},
        {"", "", "depth first", {.joint_order = "open,swing"}},
        {"",
         "",
         "velocity limit",
         {.limits = &(crocket_limit){"open", CROCKET_VELOCITY_LIMIT, 1}, .limit_count = 1}},
        {"",
         "",
         "as a mount",
         {.mounts = &(crocket_mount){.urdf = mjcf, .urdf_length = strlen(mjcf)}, .mount_count = 1}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *refusal =
            refusal_of(mechanism_of(cases[i].old, cases[i].new, cases[i].options));
        ck_assert_msg(refusal, "%s", cases[i].message);
        EXPECT_CONTAINS(refusal, cases[i].message);
    }
}
END_TEST

START_TEST(a_mesh_is_read_when_it_is_first_needed) {
    const char *path = scratch_file(
        "a.urdf", "<robot><link name='a'><collision><origin xyz='0 0 1'/><geometry>"
                  "<mesh filename='a.obj' scale='2 2 2'/></geometry></collision></link></robot>");
    const crocket_robot *robot = load_robot(path, NULL);
    scratch_file("a.obj",
                 "v 0 0 0\nv 2 0 0\nv 0 2 0\nv 0 0 2\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    for (int time = 0; time < 2; time++) {
        const crocket_mechanism *m = tables_of(robot);
        EXPECT_ARRAY(m, "geom_pos", 1, 1, 2);
        EXPECT_ARRAY(m, "geom_size", 3, 3, 3);
        EXPECT_ARRAY(m, "mesh_vertnum", 4);
    }
}
END_TEST

/* ---- Against frame_poses ---- */

static pose motion_of(const crocket_mechanism *m, int joint, const crocket_robot *robot,
                      const double *q) {
    const crocket_item_info *item = crocket_mechanism_item(m, CROCKET_ITEM_JOINT, joint);
    if (strcmp(item->type, "free") == 0) {
        double turn[] = {q[6], q[3], q[4], q[5]};
        normalize(turn, 4);
        return pose_of_rigid(rigid_from(q, turn));
    }
    int own = 0;
    while (strcmp(crocket_robot_joint(robot, own)->name, item->name) != 0)
        own++;
    const crocket_joint_info *info = crocket_robot_joint(robot, own);
    const double *axis = values_of(m, "jnt_axis") + 3 * (size_t)joint;
    double travel = info->multiplier * q[info->q_index] + info->offset -
                    values_of(m, "qpos0")[(int)values_of(m, "jnt_qposadr")[joint]];
    bool slides = strcmp(item->type, "slide") == 0;
    rigid motion = rigid_about(axis, slides ? 0 : travel);
    for (int i = 0; i < 3 && slides; i++)
        motion.position[i] = travel * axis[i];
    return pose_of_rigid(motion);
}

START_TEST(bodies_lie_where_their_links_do) {
    const char *urdf = random_urdf((uint64_t)_i, 9, true),
               *puck = "<robot><link name='table'/><link name='puck'>" INERTIAL "</link>" JOINT(
                   "glide", "planar", "table", "puck",
                   "<origin xyz='1 2 3' rpy='1 2 3'/><axis xyz='1 2 2'/>") "</robot>";
    crocket_placement aside = {{1, 2, 3}, {0.3, 0.2, 0.1}, .quaternion = {0}};
    crocket_mount mount = {.on = last_link(parse_robot(urdf, NULL)),
                           .placement = aside,
                           .urdf = puck,
                           .urdf_length = strlen(puck)};
    crocket_lock lock = {crocket_robot_coordinate(parse_robot(urdf, NULL), 1)->name, 0.2};
    const crocket_robot *robot = parse_robot(
        urdf, &(crocket_robot_options){sizeof(crocket_robot_options), .locks = &lock,
                                       .lock_count = 1, .floating_base = _i % 2, .base = &aside,
                                       .mounts = &mount, .mount_count = 1});
    problems set = random_problems(make_kernel(robot, "frame_poses", NULL), 1, 7);
    const double *expected = answer(set, "poses"), *q = port_values(&set, "q");
    const crocket_mechanism *m = tables_of(robot);
    size_t count = rows_in(m, "body_pos");
    ck_assert_int_eq(count, crocket_robot_describe(robot)->link_count + 1);
    pose *poses = NEW(test_memory, pose, count);
    poses[0] = identity_pose;
    for (size_t b = 1; b < count; b++) {
        const char *name = crocket_mechanism_item(m, CROCKET_ITEM_BODY, (int)b)->name;
        rigid resting =
            rigid_from(values_of(m, "body_pos") + 3 * b, values_of(m, "body_quat") + 4 * b);
        poses[b] = pose_mul(poses[(int)values_of(m, "body_parentid")[b]], pose_of_rigid(resting));
        for (int j = 0; j < (int)rows_in(m, "jnt_bodyid"); j++)
            if (values_of(m, "jnt_bodyid")[j] == (double)b)
                poses[b] = pose_mul(poses[b], motion_of(m, j, robot, q));
        double got[12];
        for (int i = 0; i < 12; i++)
            got[i] = i < 3 ? poses[b].translation[i] : poses[b].rotation[i % 3][i / 3 - 1];
        expect_within(name, got, expected + 12 * (size_t)model_find_frame(robot, name), 12, 1e-8);
    }
}
END_TEST

void add_urdf_mechanism_tests(TCase *to) {
    tcase_add_test(to, limits_damping_friction_and_mimics_are_kept);
    tcase_add_test(to, neighbours_do_not_collide);
    tcase_add_test(to, what_cannot_hold_is_refused);
    tcase_add_test(to, a_mesh_is_read_when_it_is_first_needed);
    tcase_add_loop_test(to, bodies_lie_where_their_links_do, 0, 4);
}
