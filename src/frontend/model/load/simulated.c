/* Gives a robot its mechanism, and says which options keep it from being simulated. */
#include "frontend/model/load/cell.h"

#include "frontend/model/mechanism.h"

#include <string.h>

void add_mechanism(crocket_robot *robot, const robot_description *file,
                   const crocket_robot_options *options) {
    (void)options;
    mechanism *m = robot->mechanism =
        file->mechanism ? file->mechanism : mechanism_create(robot->memory);
    memcpy(m->options.gravity, robot->info.gravity, sizeof m->options.gravity);
    if (!file->mechanism)
        m->refusal = "only MJCF can be simulated";
}

const mechanism *robot_mechanism(const crocket_robot *robot) {
    return robot->mechanism;
}
