/* Branch and bound over the joints between two links: a box of positions is cleared at once if the
 * surfaces stay apart in it, and is otherwise halved along the joint that is most to blame. */
#include "spheres/contact.h"

enum { MAX_DEPTH = 200 };

typedef struct {
    double middle, half;
} interval;

/* Its position is multiplier * (a value of `range`) + offset. Then comes a fixed step. */
typedef struct {
    const model_joint *joint;
    double multiplier, offset;
    interval *range; /* which the joints that one coordinate drives share */
    pose onward;
} path_joint;

typedef struct {
    pose start;
    VECTOR(path_joint) joints; /* from the first link to the second */
    proximity_query meeting;
} proof;

static void add_step(proof *p, pose step) {
    pose *last = p->joints.count ? &p->joints.at[p->joints.count - 1].onward : &p->start;
    *last = pose_mul(*last, step);
}

static void add_joint(arena *memory, proof *p, const model_joint *joint, double sign) {
    PUSH(memory, p->joints,
         (path_joint){joint, sign * joint->info.multiplier, sign * joint->info.offset, NULL,
                      identity_pose});
}

/* A parent's number is less than its child's. */
static void add_path(arena *memory, proof *p, const crocket_robot *robot, int from, int to) {
    if (from > to) {
        add_joint(memory, p, &robot->joints[from], -1);
        add_step(p, pose_inverse(robot->joints[from].placement));
        add_path(memory, p, robot, robot->joints[from].info.parent, to);
    } else if (from < to) {
        add_path(memory, p, robot, from, robot->joints[to].info.parent);
        add_step(p, robot->joints[to].placement);
        add_joint(memory, p, &robot->joints[to], 1);
    }
}

/* A joint that can turn all the way round does so on its own. False if one slides without end. */
static bool set_ranges(arena *memory, proof *p, const crocket_robot *robot) {
    interval *shared = NEW(memory, interval, robot->info.n_v);
    interval *own = NEW(memory, interval, p->joints.count);
    for (uint32_t i = 0; i < p->joints.count; i++) {
        path_joint *j = &p->joints.at[i];
        const crocket_joint_info *info = &j->joint->info;
        const model_link *driven = &robot->links[robot->joints[info->source].info.link];
        double lower = driven->written.lower, upper = driven->written.upper;
        bool is_bounded = isfinite(upper - lower);
        if (!is_bounded && info->type == CROCKET_PRISMATIC)
            return false;
        if (info->type != CROCKET_PRISMATIC &&
            (!is_bounded || fabs(j->multiplier * (upper - lower)) > 2 * M_PI)) {
            j->range = &own[i];
            j->multiplier = 1;
            *j->range = (interval){0, M_PI};
        } else {
            j->range = &shared[info->v_index];
            *j->range = (interval){(lower + upper) / 2, fabs(upper - lower) / 2};
        }
    }
    return true;
}

static void pose_at_middle(proof *p) {
    pose x = p->start;
    for (uint32_t i = 0; i < p->joints.count; i++) {
        const path_joint *j = &p->joints.at[i];
        bool slides = j->joint->info.type == CROCKET_PRISMATIC;
        p->meeting.sweeps[p->joints.count - 1 - i] =
            (joint_sweep){point_moved(&x, zero_point), point_rotated(&x, (point){{0, 0, 1}}),
                          slides, fabs(j->multiplier) * j->range->half};
        x = pose_mul(
            pose_mul(x, pose_along_z(slides, j->multiplier * j->range->middle + j->offset)),
            j->onward);
    }
    p->meeting.second_in_first = x;
    p->meeting.work += p->joints.count;
}

static bool clear_box(proof *p, int depth) {
    pose_at_middle(p);
    if (surfaces_stay_apart(&p->meeting))
        return true;
    if (p->meeting.widest_sweep < 0 || depth == MAX_DEPTH)
        return false;
    interval *range = p->joints.at[p->joints.count - 1 - (uint32_t)p->meeting.widest_sweep].range;
    interval whole = *range;
    bool is_clear = true;
    for (int side = -1; side <= 1 && is_clear; side += 2) {
        *range = (interval){whole.middle + side * whole.half / 2, whole.half / 2};
        is_clear = clear_box(p, depth + 1);
    }
    *range = whole;
    return is_clear;
}

bool surfaces_never_meet(arena *memory, const crocket_robot *robot, const int links[2],
                         const solid *const solids[2], double *work) {
    const double rounding = 1e-6; /* metres: far more than doubles lose */
    arena *scratch = arena_child(memory);
    const model_link *first = &robot->links[links[0]], *second = &robot->links[links[1]];
    proof p = {.start = pose_inverse(first->placement)};
    add_path(scratch, &p, robot, first->info.body, second->info.body);
    add_step(&p, second->placement);
    p.meeting = (proximity_query){solids[0],
                                  solids[1],
                                  .margin = rounding,
                                  .sweeps = NEW(scratch, joint_sweep, p.joints.count),
                                  .sweep_count = (int)p.joints.count,
                                  .most_work = *work};
    bool is_proved = set_ranges(scratch, &p, robot) && clear_box(&p, 0);
    *work -= p.meeting.work;
    arena_destroy(scratch);
    return is_proved;
}
