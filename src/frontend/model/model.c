#include "frontend/model/model.h"

#include "frontend/model/coordinates.h"
#include "util/number.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

static void check_limit(const urdf_file *file, int count, int limit, const char *what) {
    if (count > limit)
        raise_error(CROCKET_BAD_INPUT, "%s: the robot has %d %s, past the limit of %d",
                    file->source, count, what, limit);
}

/* Makes the moving joints, and gives the number of each joint of the file among them, or -1. */
static const int *add_joints(crocket_robot *robot, const urdf_file *file, const drive *drives,
                             const char *joint_order) {
    joint_list tree = grid_order(file), order = coordinate_order(file, drives, joint_order);
    int *numbers = NEW(file->memory, int, file->joints.count), count = 0;
    int *coordinate_of = NEW(file->memory, int, file->joints.count);
    memset(numbers, -1, file->joints.count * sizeof *numbers);
    for (uint32_t i = 0; i < tree.count; i++)
        if (drives[tree.at[i]].source >= 0)
            numbers[tree.at[i]] = count++;
    check_limit(file, (int)order.count, CROCKET_MAX_COORDINATES, "coordinates");
    check_limit(file, count, CROCKET_MAX_MOVING_JOINTS, "moving joints");

    robot->info.joint_count = count;
    robot->info.n_q = robot->info.n_v = robot->info.coordinate_count = (int)order.count;
    robot->joints = NEW(robot->memory, model_joint, count);
    robot->coordinates = NEW(robot->memory, int, order.count);
    for (uint32_t c = 0; c < order.count; c++) {
        robot->coordinates[c] = numbers[order.at[c]];
        coordinate_of[order.at[c]] = (int)c;
    }
    for (uint32_t j = 0; j < file->joints.count; j++) {
        const urdf_joint *joint = &file->joints.at[j];
        if (numbers[j] < 0)
            continue;
        robot->joints[numbers[j]].info = (crocket_joint_info){
            .name = arena_string(robot->memory, joint->id.name),
            .type = joint->type,
            .link = joint->child,
            .source = numbers[drives[j].source],
            .q_index = coordinate_of[drives[j].source],
            .v_index = coordinate_of[drives[j].source],
            .multiplier = drives[j].multiplier,
            .offset = drives[j].offset,
            .lower = joint->lower,
            .upper = joint->upper,
            .velocity = joint->velocity,
            .effort = joint->effort,
        };
    }
    return numbers;
}

/* Places the child link of a joint, which has `number` if it moves and is at `position` if not. */
static void place_child(crocket_robot *robot, const urdf_joint *joint, int number,
                        double position) {
    const model_link *parent = &robot->links[joint->parent];
    model_link *child = &robot->links[joint->child];
    child->info.parent = joint->parent;
    child->info.joint_name = arena_string(robot->memory, joint->id.name);

    pose origin = pose_mul(parent->placement, joint->origin), turn = pose_with_z_along(joint->axis);
    if (number >= 0) {
        robot->joints[number].info.parent = parent->info.body;
        robot->joints[number].placement = pose_snapped(pose_mul(origin, turn));
        child->info.joint_type = joint->type;
        child->info.body = number;
        child->placement = pose_inverse(turn);
    } else {
        pose motion = pose_along_z(joint->type == CROCKET_PRISMATIC, position);
        motion = pose_mul(turn, pose_mul(motion, pose_inverse(turn)));
        child->info.body = parent->info.body;
        child->placement = pose_snapped(pose_mul(origin, motion));
    }
}

static void add_links(crocket_robot *robot, const urdf_file *file, const drive *drives,
                      const int *numbers) {
    robot->info.link_count = (int)file->links.count;
    robot->links = NEW(robot->memory, model_link, file->links.count);
    robot->links[file->root] = (model_link){{.parent = -1, .body = -1}, identity_pose};
    int *queue = NEW(file->memory, int, file->links.count), queued = 1;
    queue[0] = file->root;
    for (int next = 0; next < queued; next++) {
        const urdf_link *link = &file->links.at[queue[next]];
        for (uint32_t c = 0; c < link->child_joints.count; c++) {
            int j = link->child_joints.at[c];
            place_child(robot, &file->joints.at[j], numbers[j], drives[j].offset);
            queue[queued++] = file->joints.at[j].child;
        }
    }

    for (uint32_t l = 0; l < file->links.count; l++) {
        const urdf_link *written = &file->links.at[l];
        model_link *link = &robot->links[l];
        link->info.name = arena_string(robot->memory, written->id.name);
        link->info.mass = written->inertia.mass;
        robot->info.mass += link->info.mass;
        if (link->info.body >= 0)
            moments_accumulate(&robot->joints[link->info.body].inertia,
                               moments_moved(link->placement, written->inertia));
        hash_insert(robot->memory, &robot->frame_index, hash_string(0, link->info.name), l);
        if (link->info.joint_name)
            hash_insert(robot->memory, &robot->frame_index, hash_string(0, link->info.joint_name),
                        l);
    }
}

static void add_colliders(crocket_robot *robot, const urdf_file *file) {
    robot->info.collider_count = (int)file->colliders.count;
    robot->colliders = arena_copy(robot->memory, file->colliders.at, file->colliders.count,
                                  sizeof *robot->colliders);
    for (crocket_collider_info *c = robot->colliders; c < robot->colliders + file->colliders.count;
         c++) {
        c->mesh = c->mesh ? arena_string(robot->memory, c->mesh) : NULL;
        c->problem = c->problem ? arena_string(robot->memory, c->problem) : NULL;
    }
}

int model_find_frame(const crocket_robot *robot, const char *name) {
    int by_joint = -1;
    for (hash_probe probe = hash_find(&robot->frame_index, hash_string(0, name));
         hash_next(&probe);) {
        const crocket_link_info *link = &robot->links[probe.id].info;
        if (strcmp(link->name, name) == 0)
            return (int)probe.id;
        if (link->joint_name && strcmp(link->joint_name, name) == 0)
            by_joint = (int)probe.id;
    }
    return by_joint;
}

double random_coordinate(const crocket_robot *robot, int coordinate, uint64_t *seed) {
    const crocket_joint_info *joint = crocket_robot_coordinate(robot, coordinate);
    double middle = fmin(fmax(0, joint->lower), joint->upper);
    return random_between(seed, fmax(joint->lower, middle - 2 * M_PI),
                          fmin(joint->upper, middle + 2 * M_PI));
}

static uint64_t hash_matrix_and_vector(uint64_t hash, const double matrix[3][3],
                                       const double vector[3]) {
    for (int row = 0; row < 3; row++)
        hash = hash_doubles(hash, matrix[row], 3);
    return hash_doubles(hash, vector, 3);
}

static uint64_t hash_model(const crocket_robot *robot) {
    uint64_t hash = hash_doubles(hash_string(0, robot->info.name), robot->info.gravity, 3);
    for (int l = 0; l < robot->info.link_count; l++) {
        const model_link *link = &robot->links[l];
        const double numbers[] = {link->info.parent, link->info.body, link->info.mass};
        hash = hash_string(hash, link->info.name);
        hash = hash_string(hash, link->info.joint_name ? link->info.joint_name : "");
        hash = hash_doubles(hash, numbers, COUNT_OF(numbers));
        hash = hash_matrix_and_vector(hash, link->placement.rotation, link->placement.translation);
    }
    for (int j = 0; j < robot->info.joint_count; j++) {
        const model_joint *joint = &robot->joints[j];
        const crocket_joint_info *info = &joint->info;
        const double numbers[] = {info->type,       info->link,     info->q_index,
                                  info->multiplier, info->offset,   info->lower,
                                  info->upper,      info->velocity, info->effort};
        hash = hash_doubles(hash, numbers, COUNT_OF(numbers));
        hash =
            hash_matrix_and_vector(hash, joint->placement.rotation, joint->placement.translation);
        hash = hash_matrix_and_vector(hash, joint->inertia.second, joint->inertia.first);
    }
    for (int i = 0; i < robot->info.collider_count; i++) { /* no algorithm reads other shapes */
        const crocket_collider_info *c = &robot->colliders[i];
        if (c->geometry == CROCKET_SPHERE)
            hash =
                hash_doubles(hash_doubles(hash, (double[]){c->link, c->radius}, 2), c->position, 3);
    }
    return hash;
}

static const char *recipe_of(const crocket_robot *robot, const crocket_robot_options *options) {
    text recipe = text_new(robot->memory);
    text_add(&recipe, "--joint-order ");
    text_add_literal(&recipe, options->joint_order ? options->joint_order : "grid");
    for (int i = 0; i < 3; i++)
        text_printf(&recipe, "%s%s", i ? "," : " --gravity ",
                    spell_double(robot->info.gravity[i]).text);
    for (size_t i = 0; i < options->lock_count; i++) {
        text_add(&recipe, " --lock ");
        text_add_literal(&recipe, options->locks[i].joint);
        text_printf(&recipe, "=%s", spell_double(options->locks[i].value).text);
    }
    return recipe.chars;
}

crocket_robot *model_build(arena *memory, const urdf_file *file,
                           const crocket_robot_options *options) {
    crocket_robot *robot = NEW(memory, crocket_robot, 1);
    robot->memory = memory;
    robot->info.name = arena_string(memory, file->name);
    static const double earth[3] = {0, 0, -9.81};
    for (int i = 0; i < 3; i++) {
        robot->info.gravity[i] = (options->gravity ? options->gravity : earth)[i];
        if (!(fabs(robot->info.gravity[i]) <= URDF_MAX_MAGNITUDE))
            raise_error(CROCKET_BAD_USAGE, "gravity cannot be %g", robot->info.gravity[i]);
    }

    if (options->lock_count)
        require_argument(options->locks, "locks");
    const drive *drives = resolve_drives(file, options->locks, options->lock_count);
    add_links(robot, file, drives, add_joints(robot, file, drives, options->joint_order));
    add_colliders(robot, file);
    regroup_inertias(robot);
    find_idle_coordinates(file->memory, robot);
    robot->info.hash = hash_model(robot);
    robot->recipe = recipe_of(robot, options);
    return robot;
}
