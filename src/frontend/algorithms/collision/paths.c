/* The joints between two bodies. */
#include "frontend/algorithms/collision/collision.h"

/* A body's number is greater than its parent's, so the greater of two is no ancestor of the other.
 */
joint_path path_between(const crocket_robot *robot, int from, int to) {
    joint_path path = {0};
    int falling[CROCKET_MAX_MOVING_JOINTS], count = 0;
    while (from != to)
        if (from > to)
            from = crocket_robot_joint(robot, path.joints[path.rising++] = from)->parent;
        else
            to = crocket_robot_joint(robot, falling[count++] = to)->parent;
    for (path.count = path.rising; count;)
        path.joints[path.count++] = falling[--count];
    return path;
}
