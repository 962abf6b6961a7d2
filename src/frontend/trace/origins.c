/* Places the joints and links again, as the model's bodies.c does, from origins that are traced. */
#include "frontend/trace/origins.h"

#include "frontend/trace/tracer.h"

/* The first moving joint that the link's own joint became, or -1 if that does not move. */
static int first_joint_of(const crocket_robot *robot, int link) {
    int first = -1;
    for (int j = robot->links[link].info.body; j >= 0 && robot->joints[j].info.link == link;
         j = robot->joints[j].info.parent)
        first = j;
    return first;
}

/* The model has placement = parent * origin * rest, where the rest is the turn to a joint's axis,
 * or a lock's motion. */
static crocket_transform placed_again(crocket_trace *trace, const traced_placements *all, int link,
                                      const crocket_transform *origin, pose placement) {
    const model_link *own = &trace->robot->links[link];
    int parent = own->info.parent;
    pose before = parent < 0 ? identity_pose : trace->robot->links[parent].placement;
    crocket_transform now = parent < 0 ? crocket_transform_identity(trace) : all->links[parent];
    if (origin) {
        before = pose_mul(before, own->written.origin);
        now = crocket_transform_mul(now, *origin);
    }
    pose rest = pose_snapped(pose_mul(pose_inverse(before), placement));
    if (origin && !own->info.is_locked) /* what is left there is rounding */
        rest.translation[0] = rest.translation[1] = rest.translation[2] = 0;
    return crocket_transform_mul(now, constant_transform(trace, rest));
}

void replace_origins(crocket_trace *trace, const crocket_transform *const *origins) {
    const crocket_robot *robot = trace->robot;
    traced_placements *all = NEW(trace->scratch, traced_placements, 1);
    *all = (traced_placements){NEW(trace->scratch, crocket_transform, robot->info.joint_count),
                               NEW(trace->scratch, crocket_transform, robot->info.link_count),
                               NEW(trace->scratch, bool, robot->info.link_count)};
    for (int j = 0; j < robot->info.joint_count; j++)
        all->joints[j] = constant_transform(trace, robot->joints[j].placement);
    for (int i = 0; i < robot->info.link_count; i++) {
        int l = robot->link_order[i], parent = robot->links[l].info.parent,
            j = first_joint_of(robot, l);
        bool moves = origins[l] || (parent >= 0 && all->is_moved[parent]);
        all->is_moved[l] = moves && j < 0;
        all->links[l] = all->is_moved[l]
                            ? placed_again(trace, all, l, origins[l], robot->links[l].placement)
                            : constant_transform(trace, robot->links[l].placement);
        if (moves && j >= 0)
            all->joints[j] = placed_again(trace, all, l, origins[l], robot->joints[j].placement);
    }
    trace->placements = all;
}
