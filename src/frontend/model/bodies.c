/* From the joints and links of the file to moving joints and their bodies. */
#include "frontend/model/model.h"

#include "frontend/model/joint_limits.h"
#include "util/text.h"

#include <math.h>

static void check_limit(const robot_description *file, int count, int limit, const char *what) {
    if (count > limit)
        raise_error(CROCKET_BAD_INPUT, "%s: the robot has %d %s, past the limit of %d",
                    file->source, count, what, limit);
}

/* What a joint of the file becomes: one moving joint for each of its freedoms. */
typedef struct {
    const char *suffix;
    crocket_joint_type type;
    int axis; /* 0 to 2 in the frame of `axes_of` */
} freedom;

typedef struct {
    const freedom *at;
    int count;
} freedoms;

enum { FIRST_TURN = 3 };

static bool has_quaternion(const joint_description *joint) {
    return joint->type == CROCKET_FLOATING || joint->type == CROCKET_BALL;
}

static freedoms freedoms_of(const joint_description *joint) {
    static const freedom all[] = {{"_x", CROCKET_PRISMATIC, 0},   {"_y", CROCKET_PRISMATIC, 1},
                                  {"_z", CROCKET_PRISMATIC, 2},   {"_rx", CROCKET_CONTINUOUS, 0},
                                  {"_ry", CROCKET_CONTINUOUS, 1}, {"_rz", CROCKET_CONTINUOUS, 2}};
    static const freedom planar[] = {
        {"_x", CROCKET_PRISMATIC, 0}, {"_y", CROCKET_PRISMATIC, 1}, {"_rz", CROCKET_CONTINUOUS, 2}};
    static const freedom single[] = {[CROCKET_REVOLUTE] = {"", CROCKET_REVOLUTE, 2},
                                     [CROCKET_CONTINUOUS] = {"", CROCKET_CONTINUOUS, 2},
                                     [CROCKET_PRISMATIC] = {"", CROCKET_PRISMATIC, 2}};
    return joint->type == CROCKET_FLOATING ? (freedoms){all, COUNT_OF(all)}
           : joint->type == CROCKET_BALL ? (freedoms){all + FIRST_TURN, COUNT_OF(all) - FIRST_TURN}
           : joint->type == CROCKET_PLANAR ? (freedoms){planar, COUNT_OF(planar)}
                                           : (freedoms){&single[joint->type], 1};
}

static pose axes_of(const joint_description *joint) {
    return has_quaternion(joint) ? identity_pose : pose_with_z_along(joint->axis);
}

static const joint_description floating_base = {{.name = "floating_base"},
                                                .type = CROCKET_FLOATING};
static const joint_limits no_limits = {-INFINITY, INFINITY, INFINITY, INFINITY};

/* Where a joint of the file starts among the moving joints, or -1, and in q and qd. */
typedef struct {
    int number, q_index, v_index;
} joint_place;

static joint_place add_coordinates(crocket_robot *robot, const joint_description *joint,
                                   int number) {
    joint_place place = {number, robot->info.n_q, robot->info.n_v};
    robot->info.n_q += freedoms_of(joint).count + has_quaternion(joint);
    robot->info.n_v += freedoms_of(joint).count;
    return place;
}

static void add_joint(crocket_robot *robot, const joint_description *joint, int link, int number,
                      joint_place source, drive by, joint_limits limits) {
    int first_freedom = joint->type == CROCKET_BALL ? FIRST_TURN : 0;
    freedoms own = freedoms_of(joint);
    for (int k = 0; k < own.count; k++) {
        robot->coordinates[source.v_index + k] = source.number + k;
        robot->joints[number + k].info = (crocket_joint_info){
            .name = arena_printf(robot->memory, "%s%s", joint->id.name, own.at[k].suffix),
            .type = own.at[k].type,
            .link = link,
            .source = source.number + k,
            .q_index = source.q_index + (has_quaternion(joint) ? 0 : k),
            .v_index = source.v_index + k,
            .multiplier = by.multiplier,
            .offset = by.offset,
            .lower = limits.lower,
            .upper = limits.upper,
            .velocity = limits.velocity,
            .effort = limits.effort,
            .freedom = has_quaternion(joint) ? first_freedom + k : -1,
            .damping = joint->damping,
            .armature = joint->armature,
            .first_freedom = first_freedom,
        };
    }
    if (joint->has_angle_limit && !robot->limited_ball)
        robot->limited_ball = arena_string(robot->memory, joint->id.name);
}

static const joint_place *add_joints(crocket_robot *robot, const robot_description *file,
                                     const drive *drives, const crocket_robot_options *options) {
    joint_list tree = grid_order(file),
               order = coordinate_order(file, drives, options->joint_order);
    joint_place *places = NEW(file->memory, joint_place, file->joints.count), base = {0};
    for (uint32_t j = 0; j < file->joints.count; j++)
        places[j].number = -1;
    if (options->floating_base)
        base = add_coordinates(robot, &floating_base, 0);
    int count = robot->info.n_v;
    for (const int *j = tree.at; j < tree.at + tree.count; j++)
        if (drives[*j].source >= 0) {
            places[*j].number = count;
            count += freedoms_of(&file->joints.at[*j]).count;
        }
    for (const int *j = order.at; j < order.at + order.count; j++)
        places[*j] = add_coordinates(robot, &file->joints.at[*j], places[*j].number);
    check_limit(file, robot->info.n_v, CROCKET_MAX_COORDINATES, "coordinates");
    check_limit(file, count, CROCKET_MAX_MOVING_JOINTS, "moving joints");

    robot->info.joint_count = count;
    robot->info.coordinate_count = robot->info.n_v;
    robot->joints = NEW(robot->memory, model_joint, count);
    robot->coordinates = NEW(robot->memory, int, robot->info.n_v);
    if (options->floating_base)
        add_joint(robot, &floating_base, file->root, 0, base, (drive){.multiplier = 1}, no_limits);
    const joint_limits *limits = resolve_limits(file, drives, options);
    for (uint32_t j = 0; j < file->joints.count; j++)
        if (places[j].number >= 0)
            add_joint(robot, &file->joints.at[j], file->joints.at[j].child, places[j].number,
                      places[drives[j].source], drives[j], limits[j]);
    return places;
}

/* Hangs the child from the body `parent`, in which the joint lies at `origin`. */
static void place_moving(crocket_robot *robot, const joint_description *joint, int number,
                         int parent, pose origin, model_link *child) {
    freedoms own = freedoms_of(joint);
    for (int k = 0; k < own.count; k++) {
        double axis[3] = {0};
        axis[own.at[k].axis] = 1;
        pose turn = pose_mul(axes_of(joint), pose_with_z_along(axis));
        robot->joints[number + k].info.parent = k ? number + k - 1 : parent;
        robot->joints[number + k].placement = pose_snapped(pose_mul(origin, turn));
        origin = pose_inverse(turn);
    }
    child->info.joint_type = joint->type;
    child->info.body = number + own.count - 1;
    child->placement = origin;
}

/* Places the child link of a joint, which has `number` if it moves and is at `position` if not. */
static void place_child(crocket_robot *robot, const joint_description *joint, int number,
                        double position) {
    const model_link *parent = &robot->links[joint->parent];
    model_link *child = &robot->links[joint->child];
    child->info.parent = joint->parent;
    child->info.joint_name = arena_string(robot->memory, joint->id.name);

    pose origin = pose_mul(parent->placement, joint->origin), turn = axes_of(joint);
    if (number >= 0) {
        place_moving(robot, joint, number, parent->info.body, origin, child);
        return;
    }
    pose motion = pose_along_z(joint->type == CROCKET_PRISMATIC, position);
    motion = pose_mul(turn, pose_mul(motion, pose_inverse(turn)));
    child->info.body = parent->info.body;
    child->info.is_locked = joint->type != CROCKET_FIXED;
    child->placement = pose_snapped(pose_mul(origin, motion));
}

static void add_links(crocket_robot *robot, const robot_description *file, const drive *drives,
                      const joint_place *places, bool has_floating_base) {
    robot->info.link_count = (int)file->links.count;
    robot->links = NEW(robot->memory, model_link, file->links.count);
    int *queue = robot->link_order = NEW(robot->memory, int, file->links.count), queued = 0;
    for (int l = 0; l < robot->info.link_count; l++) {
        pose in_world = file->links.at[l].in_world;
        if (file->links.at[l].parent_joint >= 0)
            continue;
        robot->links[l] = (model_link){{.parent = -1, .body = -1}, .placement = in_world};
        if (has_floating_base && l == file->root)
            place_moving(robot, &floating_base, 0, -1, in_world, &robot->links[l]);
        queue[queued++] = l;
    }
    for (int next = 0; next < queued; next++) {
        const link_description *link = &file->links.at[queue[next]];
        for (uint32_t c = 0; c < link->child_joints.count; c++) {
            int j = link->child_joints.at[c];
            place_child(robot, &file->joints.at[j], places[j].number, drives[j].offset);
            queue[queued++] = file->joints.at[j].child;
        }
    }

    for (uint32_t l = 0; l < file->links.count; l++) {
        const link_description *written = &file->links.at[l];
        model_link *link = &robot->links[l];
        link->info.name = arena_string(robot->memory, written->id.name);
        link->part = written->part;
        link->has_visual = written->has_visual;
        link->has_shapes = written->has_shapes;
        link->info.mass = written->inertia.mass;
        link->inertia = moments_moved(link->placement, written->inertia);
        robot->info.mass += link->info.mass;
        if (link->info.body >= 0)
            moments_accumulate(&robot->joints[link->info.body].inertia, link->inertia);
        hash_insert(robot->memory, &robot->frame_index, hash_string(0, link->info.name), l);
        if (link->info.joint_name)
            hash_insert(robot->memory, &robot->frame_index, hash_string(0, link->info.joint_name),
                        l);
    }
}

static void keep_written_joints(crocket_robot *robot, const robot_description *file) {
    const drive *drives = resolve_drives(file, NULL, 0);
    for (int l = 0; l < robot->info.link_count; l++) {
        written_joint *kept = &robot->links[l].written;
        int j = file->links.at[l].parent_joint;
        if (j < 0) {
            *kept = (written_joint){robot->links[l].info.joint_type,
                                    file->links.at[l].in_world,
                                    {1, 0, 0},
                                    .source = l};
            continue;
        }
        const joint_description *joint = &file->joints.at[j];
        *kept = (written_joint){joint->type,
                                joint->origin,
                                {joint->axis[0], joint->axis[1], joint->axis[2]},
                                joint->lower,
                                joint->upper,
                                drives[j].source < 0 ? l : file->joints.at[drives[j].source].child,
                                drives[j].multiplier,
                                drives[j].offset};
    }
}

void add_bodies(crocket_robot *robot, const robot_description *file,
                const crocket_robot_options *options) {
    if (options->lock_count)
        require_argument(options->locks, "locks");
    const drive *drives = resolve_drives(file, options->locks, options->lock_count);
    add_links(robot, file, drives, add_joints(robot, file, drives, options),
              options->floating_base);
    keep_written_joints(robot, file);
}
