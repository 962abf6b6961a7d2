/* Which kernels make up the interface of the cricket generator. */
#include "frontend/algorithms/cricket.h"

#include <string.h>

bool crocket_kinematics_takes(const char *key) {
    return key && strcmp(key, "frame") == 0;
}

static cricket_function function_of(arena *memory, const char *algorithm, const char *name,
                                    const char *const *frames, size_t frame_count) {
    VECTOR(crocket_setting) settings = {0};
    PUSH(memory, settings, (crocket_setting){"as", name});
    PUSH(memory, settings, (crocket_setting){"tier", "thread"});
    PUSH(memory, settings, (crocket_setting){"rotation", "quaternion"});
    for (size_t i = 0; i < frame_count; i++)
        PUSH(memory, settings, (crocket_setting){"frame", frames[i]});
    return (cricket_function){algorithm, {settings.at, settings.count}};
}

cricket_interface describe_cricket(arena *memory, const crocket_robot *robot,
                                   crocket_settings settings, const char *end_effector) {
    cricket_interface all = {0};
    for (size_t i = 0; i < settings.count; i++)
        if (crocket_kinematics_takes(settings.items[i].key))
            PUSH(memory, all.frame_names, settings.items[i].value);
    uint32_t chosen = all.frame_names.count;
    for (int l = 0; !chosen && crocket_robot_link(robot, l); l++)
        PUSH(memory, all.frame_names, crocket_robot_link(robot, l)->name);

    PUSH(memory, all.functions,
         function_of(memory, "frame_poses", "frame_poses", all.frame_names.at, chosen));
    if (end_effector) {
        PUSH(memory, all.functions,
             function_of(memory, "frame_poses", "ee_pose", &end_effector, 1));
        PUSH(memory, all.functions,
             function_of(memory, "frame_jacobian", "ee_pose_jacobian", &end_effector, 1));
    }
    return all;
}
