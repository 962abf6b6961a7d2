/* Regroups the inertias of bodies, and finds the coordinates that move no inertia. */
#include "frontend/model/model.h"

#include <math.h>

void regroup_inertias(crocket_robot *robot) {
    for (int j = robot->info.joint_count - 1; j >= 0; j--) {
        model_joint *joint = &robot->joints[j];
        moments *own = &joint->regrouped;
        moments_accumulate(own, joint->inertia);
        if (joint->info.type == CROCKET_PRISMATIC || joint->info.freedom >= 0)
            continue;
        moments rod = {
            .mass = own->mass, .first[2] = own->first[2], .second[2][2] = own->second[2][2]};
        own->mass = own->first[2] = own->second[2][2] = 0;
        if (joint->info.parent >= 0)
            moments_accumulate(&robot->joints[joint->info.parent].regrouped,
                               moments_moved(joint->placement, rod));
    }
}

typedef struct {
    double angular[3], linear[3];
} twist;

static void cross(const double a[3], const double b[3], double out[3]) {
    for (int i = 0; i < 3; i++)
        out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static twist twist_inside(pose x, twist outer) {
    twist inner = {0};
    double swing[3];
    cross(outer.angular, x.translation, swing);
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++) {
            inner.angular[i] += x.rotation[k][i] * outer.angular[k];
            inner.linear[i] += x.rotation[k][i] * (outer.linear[k] + swing[k]);
        }
    return inner;
}

/* Whether m v.v + 2 v.(w x h) + w.(tr(K) - K) w is more than rounding error. */
static bool has_kinetic_energy(const moments *body, twist motion) {
    const double *w = motion.angular, *v = motion.linear;
    double momentum[3], energy = 0, noise = 1e-24 * fabs(body->mass);
    cross(w, body->first, momentum);
    for (int i = 0; i < 3; i++) {
        energy += v[i] * (body->mass * v[i] + 2 * momentum[i]);
        for (int j = 0; j < 3; j++) {
            energy += w[i] * (w[i] * body->second[j][j] - w[j] * body->second[i][j]);
            noise += 1e-14 * w[i] * w[i] * fabs(body->second[j][j]);
        }
    }
    return fabs(energy) > noise;
}

/* Gives the coordinate of joint `first` a unit rate. No joint before `first` shares it; and with
 * `is_alone`, none at all. */
static bool moves_inertia(const crocket_robot *robot, int first, bool is_alone,
                          const pose *placements, twist *twists) {
    for (int j = first; j < robot->info.joint_count; j++) {
        const crocket_joint_info *joint = &robot->joints[j].info;
        twists[j] =
            joint->parent < first ? (twist){0} : twist_inside(placements[j], twists[joint->parent]);
        if (is_alone ? j == first : joint->source == robot->joints[first].info.source)
            (joint->type == CROCKET_PRISMATIC ? twists[j].linear : twists[j].angular)[2] +=
                is_alone ? 1 : joint->multiplier;
        if (has_kinetic_energy(&robot->joints[j].inertia, twists[j]))
            return true;
    }
    return false;
}

/* M's diagonal is analytic in q, so if it is zero at a random configuration it is zero at all. */
static const pose *random_placements(arena *memory, const crocket_robot *robot) {
    int count = robot->info.joint_count;
    pose *placements = NEW(memory, pose, count);
    for (int j = 0; j < count; j++) {
        const model_joint *joint = &robot->joints[j];
        uint64_t seed = (uint64_t)joint->info.source;
        double position =
            joint->info.multiplier * random_between(&seed, 0.3, 1.2) + joint->info.offset;
        pose motion = pose_along_z(joint->info.type == CROCKET_PRISMATIC, position);
        if (joint->info.first_freedom) /* a ball joint's axes stay its child's */
            motion = joint->info.freedom == joint->info.first_freedom
                         ? pose_from_rpy((double[]){position, position, position})
                         : identity_pose;
        placements[j] = pose_mul(joint->placement, motion);
    }
    return placements;
}

const bool *joints_that_move_inertia(arena *memory, const crocket_robot *robot) {
    int count = robot->info.joint_count;
    const pose *placements = random_placements(memory, robot);
    twist *twists = NEW(memory, twist, count);
    bool *moves = NEW(memory, bool, count);
    for (int j = 0; j < count; j++)
        moves[j] = moves_inertia(robot, j, true, placements, twists);
    return moves;
}

void find_idle_coordinates(arena *scratch, crocket_robot *robot) {
    int count = robot->info.joint_count;
    const pose *placements = random_placements(scratch, robot);
    twist *twists = NEW(scratch, twist, count);
    bool has_defect = false; /* so that an algorithm refuses by the true cause */
    for (int l = 0; l < robot->info.link_count; l++)
        has_defect |= robot->links[l].inertia_defect && robot->links[l].info.body >= 0;
    bool *tried = NEW(scratch, bool, count), *moves = NEW(scratch, bool, count);
    for (int j = 0; j < count; j++) {
        int source = robot->joints[j].info.source;
        if (!tried[source])
            moves[source] = moves_inertia(robot, j, false, placements, twists);
        tried[source] = true;
        robot->joints[j].info.moves_inertia = moves[source] || has_defect;
    }
}
