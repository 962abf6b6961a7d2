/* The public calls that describe a loaded robot. */
#include "frontend/model/model.h"

void crocket_robot_destroy(crocket_robot *robot) {
    if (robot)
        arena_destroy(robot->memory);
}

const crocket_robot_info *crocket_robot_describe(const crocket_robot *robot) {
    return &robot->info;
}

const crocket_link_info *crocket_robot_link(const crocket_robot *robot, int link) {
    return link >= 0 && link < robot->info.link_count ? &robot->links[link].info : NULL;
}

const crocket_joint_info *crocket_robot_joint(const crocket_robot *robot, int joint) {
    return joint >= 0 && joint < robot->info.joint_count ? &robot->joints[joint].info : NULL;
}

const crocket_collider_info *crocket_robot_collider(const crocket_robot *robot, int collider) {
    return collider >= 0 && collider < robot->info.collider_count ? &robot->colliders[collider]
                                                                  : NULL;
}

const crocket_joint_info *crocket_robot_coordinate(const crocket_robot *robot, int coordinate) {
    bool exists = coordinate >= 0 && coordinate < robot->info.coordinate_count;
    return exists ? &robot->joints[robot->coordinates[coordinate]].info : NULL;
}

const crocket_file *crocket_robot_file(const crocket_robot *robot, int index) {
    return (uint32_t)index < robot->files.list.count ? &robot->files.list.at[index] : NULL;
}
