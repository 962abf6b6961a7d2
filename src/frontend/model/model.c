/* Builds the model from a robot's description, and indexes its frames. */
#include "frontend/model/model.h"

#include <math.h>
#include <string.h>

static void add_colliders(crocket_robot *robot, const robot_description *file) {
    robot->shape_remark =
        file->shape_remark ? arena_string(robot->memory, file->shape_remark) : NULL;
    robot->info.collider_count = (int)file->colliders.count;
    robot->colliders = arena_copy(robot->memory, file->colliders.at, file->colliders.count,
                                  sizeof *robot->colliders);
    for (crocket_collider_info *c = robot->colliders; c < robot->colliders + file->colliders.count;
         c++) {
        c->mesh = c->mesh ? arena_string(robot->memory, c->mesh) : NULL;
        c->problem = c->problem ? arena_string(robot->memory, c->problem) : NULL;
        bool is_as_before = c > robot->colliders && strcmp(c->file, c[-1].file) == 0;
        c->file = is_as_before ? c[-1].file : arena_string(robot->memory, c->file);
    }
}

static void describe_links(crocket_robot *robot, const robot_description *file) {
    for (int l = 0; l < robot->info.link_count; l++) {
        model_link *link = &robot->links[l];
        double *origin = link->info.origin, *inertia = link->info.inertia;
        quaternion_of_pose(link->written.origin, origin);
        memcpy(origin + 4, link->written.origin.translation, 3 * sizeof *origin);
        inertia[0] = link->info.mass;
        center_and_inertia(file->links.at[l].inertia, inertia + 1, inertia + 4);
        for (size_t i = 0; link->frame_defect && i < COUNT_OF(link->info.origin); i++)
            origin[i] = NAN;
        for (size_t i = 0; link->inertia_defect && i < COUNT_OF(link->info.inertia); i++)
            inertia[i] = NAN;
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

double random_within(double lower, double upper, uint64_t *seed) {
    double middle = fmin(fmax(0, lower), upper);
    return random_between(seed, fmax(lower, middle - 2 * M_PI), fmin(upper, middle + 2 * M_PI));
}

double random_coordinate(const crocket_robot *robot, int coordinate, uint64_t *seed) {
    const crocket_joint_info *joint = crocket_robot_coordinate(robot, coordinate);
    return random_within(joint->lower, joint->upper, seed);
}

double random_position(const crocket_robot *robot, int element, uint64_t *seed) {
    int c = element < robot->info.n_v ? element : robot->info.n_v - 1;
    while (crocket_robot_coordinate(robot, c)->q_index > element)
        c--;
    return crocket_robot_coordinate(robot, c)->freedom < 0 ? random_coordinate(robot, c, seed)
                                                           : random_between(seed, -1, 1);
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
        hash = info->armature != 0 ? hash_doubles(hash, &info->armature, 1) : hash;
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

crocket_robot *model_build(arena *memory, const robot_description *file,
                           const crocket_robot_options *options) {
    crocket_robot *robot = NEW(memory, crocket_robot, 1);
    robot->memory = memory;
    robot->info.name = arena_string(memory, file->name);
    robot->info.is_mjcf = file->mechanism;
    static const double earth[3] = {0, 0, -9.81};
    for (int i = 0; i < 3; i++) {
        robot->info.gravity[i] = (options->gravity ? options->gravity : earth)[i];
        if (!(fabs(robot->info.gravity[i]) <= MODEL_MAX_MAGNITUDE))
            raise_error(CROCKET_BAD_USAGE, "gravity cannot be %g", robot->info.gravity[i]);
    }

    add_bodies(robot, file, options);
    add_colliders(robot, file);
    mark_defects(robot, file);
    describe_links(robot, file);
    robot->part_count = 1 + (int)options->mount_count;
    robot->parts = NEW(memory, model_part, robot->part_count);
    regroup_inertias(robot);
    find_idle_coordinates(file->memory, robot);
    robot->info.hash = hash_model(robot);
    robot->option_text = spell_options(robot, options);
    return robot;
}
