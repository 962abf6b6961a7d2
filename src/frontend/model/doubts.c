/* Which links the doubts about a file bear on. */
#include "frontend/model/model.h"

#include <math.h>

static void mark(model_link *link, const urdf_doubt *doubt) {
    if (doubt->aspects & CROCKET_FRAMES && !link->frame_doubt)
        link->frame_doubt = doubt->message;
    if (doubt->aspects & CROCKET_INERTIAS && !link->inertia_doubt)
        link->inertia_doubt = doubt->message;
    if (doubt->aspects & CROCKET_LIMITS) {
        link->written.lower = -INFINITY;
        link->written.upper = INFINITY;
    }
}

void add_doubts(crocket_robot *robot, const urdf_file *file) {
    for (uint32_t d = 0; d < file->doubts.count; d++) {
        urdf_doubt doubt = file->doubts.at[d];
        doubt.message = arena_string(robot->memory, doubt.message);
        doubt.link = doubt.joint >= 0 ? file->joints.at[doubt.joint].child : doubt.link;
        if (doubt.link >= 0)
            mark(&robot->links[doubt.link], &doubt);
        for (int l = 0; doubt.link < 0 && l < robot->info.link_count; l++)
            mark(&robot->links[l], &doubt);
        if (doubt.joint >= 0 && robot->links[doubt.link].info.is_locked)
            doubt.aspects &= ~(unsigned)(CROCKET_LIMITS | CROCKET_RATINGS | CROCKET_DAMPING);
        PUSH(robot->memory, robot->doubts, doubt);
    }
    /* A link in a doubtful place takes its mass and its children along. */
    for (int i = 0; i < robot->info.link_count; i++) {
        model_link *link = &robot->links[robot->link_order[i]];
        if (!link->frame_doubt && link->info.parent >= 0)
            link->frame_doubt = robot->links[link->info.parent].frame_doubt;
        if (!link->inertia_doubt && link->info.mass != 0)
            link->inertia_doubt = link->frame_doubt;
    }
}

const char *crocket_robot_doubt(const crocket_robot *robot, unsigned aspects) {
    for (uint32_t d = 0; d < robot->doubts.count; d++)
        if (robot->doubts.at[d].aspects & aspects)
            return robot->doubts.at[d].message;
    return NULL;
}
