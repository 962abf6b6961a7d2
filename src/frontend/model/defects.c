/* Marks the links whose frames or inertias a file's defects make uncertain. */
#include "frontend/model/model.h"

#include <math.h>

static void mark(model_link *link, const model_defect *defect) {
    if (defect->aspects & CROCKET_FRAMES && !link->frame_defect)
        link->frame_defect = defect->message;
    if (defect->aspects & CROCKET_INERTIAS && !link->inertia_defect)
        link->inertia_defect = defect->message;
    if (defect->aspects & CROCKET_LIMITS) {
        link->written.lower = -INFINITY;
        link->written.upper = INFINITY;
    }
}

void mark_defects(crocket_robot *robot, const robot_description *file) {
    for (uint32_t d = 0; d < file->defects.count; d++) {
        model_defect defect = file->defects.at[d];
        defect.message = arena_string(robot->memory, defect.message);
        defect.link = defect.joint >= 0 ? file->joints.at[defect.joint].child : defect.link;
        if (defect.link >= 0)
            mark(&robot->links[defect.link], &defect);
        for (int l = 0; defect.link < 0 && l < robot->info.link_count; l++)
            mark(&robot->links[l], &defect);
        if (defect.joint >= 0 && robot->links[defect.link].info.is_locked)
            defect.aspects &= ~(unsigned)(CROCKET_LIMITS | CROCKET_RATINGS | CROCKET_DAMPING);
        PUSH(robot->memory, robot->defects, defect);
    }
    /* A link in an uncertain place takes its mass and its children along. */
    for (int i = 0; i < robot->info.link_count; i++) {
        model_link *link = &robot->links[robot->link_order[i]];
        if (!link->frame_defect && link->info.parent >= 0)
            link->frame_defect = robot->links[link->info.parent].frame_defect;
        if (!link->inertia_defect && link->info.mass != 0)
            link->inertia_defect = link->frame_defect;
    }
}

const char *crocket_robot_defect(const crocket_robot *robot, unsigned aspects) {
    for (uint32_t d = 0; d < robot->defects.count; d++)
        if (robot->defects.at[d].aspects & aspects)
            return robot->defects.at[d].message;
    return NULL;
}
