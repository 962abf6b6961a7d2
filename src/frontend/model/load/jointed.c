/* Makes bodies, joints and motors of a URDF's links and joints. Each link is a body. Its parent is
 * the nearest link above it that moves, so that the order of the joints can be the coordinates'. */
#include "frontend/model/load/jointed.h"

#include "frontend/model/rigid.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    crocket_robot *robot;
    const robot_description *file;
    mechanism *m;
    int *links;  /* by body */
    int *joints; /* the mechanism's, by the robot's moving joints */
    VECTOR(double) qpos0;
} builder;

void refuse_mechanism(const crocket_robot *robot, const char *format, ...) {
    if (robot->mechanism->refusal)
        return;
    text message = text_new(robot->memory);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    robot->mechanism->refusal = message.chars;
}

static void refuse_joint(const builder *b, int link, const char *cause) {
    int j = b->file->links.at[link].parent_joint;
    source_location id = j < 0 ? b->file->links.at[link].id : b->file->joints.at[j].id;
    refuse_mechanism(b->robot, "%s:%d: %s \"%.200s\": %s", id.source ? id.source : b->file->source,
                     id.line, id.kind, id.name, cause);
}

static bool moves(const model_link *link) {
    return link->info.joint_type != CROCKET_FIXED;
}

/* The link that a moving joint carries, or -1 for the world. */
static int link_of_joint(const crocket_robot *robot, int joint) {
    return joint < 0 ? -1 : robot->joints[joint].info.link;
}

static int first_moving_joint(const crocket_robot *robot, int link) {
    int joint = robot->links[link].info.body;
    while (link_of_joint(robot, robot->joints[joint].info.parent) == link)
        joint = robot->joints[joint].info.parent;
    return joint;
}

static int carrier_of(const crocket_robot *robot, int link) {
    const model_link *own = &robot->links[link];
    return link_of_joint(robot, moves(own)
                                    ? robot->joints[first_moving_joint(robot, link)].info.parent
                                    : own->info.body);
}

/* ---- Joints ---- */

static void add_joint_with(builder *b, mechanism_joint joint, const double *qpos0) {
    mechanism_add_joint(b->robot->memory, b->m, joint);
    for (int i = 0; i < qpos_count_of(joint.kind); i++)
        PUSH(b->robot->memory, b->qpos0, qpos0[i]);
}

static coordinate_properties plain_properties(void) {
    return (coordinate_properties){.range = no_limit,
                                   .limit = default_softness,
                                   .friction = default_softness,
                                   .actuator_force = no_limit};
}

static void add_free_joint(builder *b, int link) {
    const mechanism_body *body = &b->m->bodies.at[b->m->bodies.count - 1];
    const char *name = b->robot->links[link].info.joint_name;
    if (body->parent)
        refuse_joint(b, link, "to be simulated, a floating joint must hang from the world");
    double qpos0[7];
    memcpy(qpos0, body->placement.translation, sizeof(double[3]));
    memcpy(qpos0 + 3, body->quaternion, sizeof(double[4]));
    add_joint_with(b,
                   (mechanism_joint){name ? name : "floating_base", JOINT_FREE, .axis = {0, 0, 1},
                                     .properties = plain_properties()},
                   qpos0);
}

/* Each turns about or slides along its own z. A follower's source has its limits already. */
static void add_scalar_joints(builder *b, int link) {
    const crocket_robot *robot = b->robot;
    const joint_description *written = &b->file->joints.at[b->file->links.at[link].parent_joint];
    if (!(written->damping >= 0 && written->damping <= MODEL_MAX_MAGNITUDE) ||
        !(written->friction >= 0 && written->friction <= MODEL_MAX_MAGNITUDE))
        refuse_joint(b, link,
                     "its <dynamics> has a damping or a friction that is negative or no number");
    int first = first_moving_joint(robot, link), last = robot->links[link].info.body;
    for (int j = first; j <= last; j++) {
        const crocket_joint_info *info = &robot->joints[j].info;
        pose x = robot->links[link].placement; /* the link in the joint's frame */
        for (int below = last; below > j; below--)
            x = pose_mul(robot->joints[below].placement, x);
        mechanism_joint joint = {info->name,
                                 info->type == CROCKET_PRISMATIC ? JOINT_SLIDE : JOINT_HINGE,
                                 .properties = plain_properties()};
        memcpy(joint.axis, x.rotation[2], sizeof joint.axis);
        joint.properties.damping = written->damping;
        joint.properties.friction_loss = written->friction;
        if (info->source == j)
            joint.properties.range = (interval){info->lower, info->upper};
        b->joints[j] = (int)b->m->joints.count;
        add_joint_with(b, joint, &info->offset);
    }
}

/* ---- Bodies ---- */

/* In its carrier, with the coordinates at zero. */
static pose resting_placement(const crocket_robot *robot, int link, int carrier) {
    const model_link *own = &robot->links[link];
    pose x = own->placement;
    for (int j = own->info.body; moves(own) && link_of_joint(robot, j) == link;
         j = robot->joints[j].info.parent) {
        const crocket_joint_info *info = &robot->joints[j].info;
        x = pose_mul(pose_along_z(info->type == CROCKET_PRISMATIC, info->offset), x);
        x = pose_mul(robot->joints[j].placement, x);
    }
    return carrier < 0 ? x : pose_mul(pose_inverse(robot->links[carrier].placement), x);
}

static void add_body(builder *b, int link, int parent) {
    const model_link *own = &b->robot->links[link];
    mechanism_body body = {own->info.name,
                           parent,
                           .mass = own->info.mass,
                           .first_joint = (int)b->m->joints.count,
                           .last_dof = b->m->bodies.at[parent].last_dof,
                           .mocap = -1};
    store_rigid(rigid_of_pose(resting_placement(b->robot, link, b->links[parent])), &body.placement,
                body.quaternion);
    store_rigid(principal_frame(b->file->links.at[link].inertia, body.inertia),
                &body.inertial_frame, body.inertial_quaternion);
    b->links[b->m->bodies.count] = link;
    PUSH(b->robot->memory, b->m->bodies, body);
    if (own->info.joint_type == CROCKET_BALL)
        refuse_joint(b, link, "to be simulated, a ball joint must be in the robot's own MJCF");
    if (own->info.joint_type == CROCKET_FLOATING)
        add_free_joint(b, link);
    else if (moves(own))
        add_scalar_joints(b, link);
}

typedef struct {
    int link, carrier;
    int coordinate; /* that moves it, or -1 */
} carried_link;

static int by_coordinate(const void *a, const void *b) {
    const carried_link *x = a, *y = b;
    return x->coordinate != y->coordinate ? x->coordinate - y->coordinate : x->link - y->link;
}

/* It goes no deeper than there are moving joints. */
static void add_carried(builder *b, const carried_link *all, int parent) {
    for (const carried_link *c = all; c < all + b->robot->info.link_count; c++) {
        if (c->carrier != b->links[parent])
            continue;
        add_body(b, c->link, parent);
        if (c->coordinate >= 0)
            add_carried(b, all, (int)b->m->bodies.count - 1);
    }
}

static void add_all_bodies(builder *b) {
    const crocket_robot *robot = b->robot;
    carried_link *all = NEW(b->file->memory, carried_link, robot->info.link_count);
    for (int l = 0; l < robot->info.link_count; l++) {
        const model_link *link = &robot->links[l];
        all[l] = (carried_link){l, carrier_of(robot, l),
                                moves(link) ? robot->joints[link->info.body].info.v_index : -1};
    }
    qsort(all, (size_t)robot->info.link_count, sizeof *all, by_coordinate);
    b->links[0] = -1;
    add_carried(b, all, 0);
    for (int l = 0; l < robot->info.link_count; l++) /* which the first body's name would hide */
        if (strcmp(robot->links[l].info.name, "world") == 0)
            b->m->bodies.at[0].name = NULL;
}

/* ---- Motors, mimic joints and the keyframe ---- */

static void add_motors(const builder *b) {
    const crocket_robot *robot = b->robot;
    for (int c = 0; c < robot->info.n_v; c++) {
        const crocket_joint_info *info = &robot->joints[robot->coordinates[c]].info;
        if (info->freedom < 0)
            PUSH(robot->memory, b->m->actuators,
                 (mechanism_actuator){info->name,
                                      {OBJECT_JOINT, b->joints[robot->coordinates[c]]},
                                      .gear = {1},
                                      .gain = {1},
                                      .control = {0 - info->effort, info->effort},
                                      .force = {0 - info->effort, info->effort},
                                      .activation = -1,
                                      .time_constant = 1,
                                      .activation_range = no_limit});
    }
}

/* A follower's reference is its offset, so the polynomial has no constant. */
static void add_mimic_equalities(const builder *b) {
    for (int j = 0; j < b->robot->info.joint_count; j++) {
        const crocket_joint_info *info = &b->robot->joints[j].info;
        if (info->source != j)
            PUSH(b->robot->memory, b->m->equalities,
                 (mechanism_equality){info->name,
                                      EQUALITY_JOINT,
                                      {b->joints[j], b->joints[info->source]},
                                      {identity_pose, identity_pose},
                                      1,
                                      {0, info->multiplier},
                                      default_softness});
    }
}

/* The configuration that is nearest to zero within the limits. */
static void add_home_key(const builder *b) {
    const crocket_robot *robot = b->robot;
    double *qpos = arena_copy(robot->memory, b->qpos0.at, b->qpos0.count, sizeof *qpos);
    for (int j = 0; j < robot->info.joint_count; j++) {
        const crocket_joint_info *info = &robot->joints[j].info,
                                 *source = &robot->joints[info->source].info;
        if (info->freedom < 0)
            qpos[b->m->joints.at[b->joints[j]].first_qpos] +=
                info->multiplier * fmin(fmax(0, source->lower), source->upper);
    }
    const double *zeros = NEW(robot->memory, double, b->m->nv);
    PUSH(robot->memory, b->m->keyframes,
         (mechanism_keyframe){"home", qpos, zeros, zeros, zeros, zeros, zeros});
}

/* ---- What cannot be simulated ---- */

/* A follower has a degree of freedom of its own here, so it too must move something. */
static void refuse_idle_joints(const builder *b) {
    const crocket_robot *robot = b->robot;
    const bool *moves_inertia = joints_that_move_inertia(b->file->memory, robot);
    for (int j = 0; j < robot->info.joint_count; j++) {
        const model_joint *joint = &robot->joints[j];
        if (!moves_inertia[j])
            refuse_joint(
                b, joint->info.link,
                "it moves no inertia, so its acceleration is undefined; give its link a mass "
                "and an inertia, or lock it");
        if (joint->info.freedom == 5 && !joint->info.first_freedom && joint->inertia.mass == 0)
            refuse_joint(b, joint->info.link, "it floats, so it needs a mass and an inertia");
    }
}

static void refuse_options(const builder *b, const crocket_robot_options *options) {
    const robot_description *file = b->file;
    for (uint32_t i = 0; i < file->mounts.count; i++)
        if (file->mounts.at[i]->mechanism)
            refuse_mechanism(b->robot, "%s: an MJCF cannot be simulated as a mount",
                             file->mounts.at[i]->source);
    for (size_t i = 0; i < options->limit_count; i++) {
        const crocket_limit *limit = &options->limits[i];
        const joint_description *joint =
            &file->joints.at[description_find_joint(file, limit->joint)];
        if (limit->kind == CROCKET_VELOCITY_LIMIT)
            refuse_joint(b, joint->child, "simulate cannot keep to a velocity limit");
        if (limit->kind == CROCKET_EFFORT_LIMIT && joint->leader >= 0)
            refuse_joint(b, joint->child,
                         "a mimic joint has no motor whose effort could be limited");
    }
    for (uint32_t a = 1; options->joint_order && a < b->m->actuators.count; a++)
        if (b->m->actuators.at[a].target.index < b->m->actuators.at[a - 1].target.index)
            refuse_mechanism(b->robot,
                             "%s: simulate needs a joint order that is depth first, and "
                             "joint \"%.200s\" is out of that",
                             file->source, b->m->actuators.at[a].name);
}

void make_mechanism_of_links(crocket_robot *robot, const robot_description *file,
                             const crocket_robot_options *options) {
    builder b = {robot, file, robot->mechanism, NEW(robot->memory, int, robot->info.link_count + 1),
                 .joints = NEW(file->memory, int, robot->info.joint_count)};
    b.m->refusal = crocket_robot_defect(robot, ALL_ASPECTS);
    b.m->options.is_implicit_fast = true;
    add_all_bodies(&b);
    b.m->qpos0 = b.m->qpos_spring = b.qpos0.at;
    add_motors(&b);
    add_mimic_equalities(&b);
    add_home_key(&b);
    refuse_idle_joints(&b);
    refuse_options(&b, options);
    defer_shapes(robot, b.links);
}
