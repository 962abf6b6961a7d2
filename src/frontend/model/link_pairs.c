#include "frontend/model/link_pairs.h"

#include <math.h>
#include <string.h>

enum { SAMPLES = 256 };

typedef struct {
    arena *memory;
    const crocket_robot *robot;
    int *first, *end; /* by link: its colliders, which file order keeps together */
    pose *bodies;     /* by sample, then by body from -1 */
} sampler;

static void place_bodies(const sampler *s, pose *bodies, uint64_t *seed) {
    const crocket_robot *robot = s->robot;
    double q[CROCKET_MAX_COORDINATES];
    for (int c = 0; c < robot->info.coordinate_count; c++)
        q[c] = random_coordinate(robot, c, seed);
    bodies[-1] = identity_pose;
    for (int j = 0; j < robot->info.joint_count; j++) {
        const model_joint *joint = &robot->joints[j];
        double position = joint->info.multiplier * q[joint->info.v_index] + joint->info.offset;
        bodies[j] = pose_mul(pose_mul(bodies[joint->info.parent], joint->placement),
                             pose_along_z(joint->info.type == CROCKET_PRISMATIC, position));
    }
}

static sampler sampler_new(arena *memory, const crocket_robot *robot) {
    size_t bodies = 1 + (size_t)robot->info.joint_count;
    sampler s = {memory, robot, NEW(memory, int, robot->info.link_count),
                 NEW(memory, int, robot->info.link_count), NEW(memory, pose, SAMPLES * bodies)};
    for (int c = 0; c < robot->info.collider_count; c++) {
        int link = robot->colliders[c].link;
        if (robot->colliders[c].geometry != CROCKET_SPHERE)
            continue;
        s.first[link] = s.end[link] ? s.first[link] : c;
        s.end[link] = c + 1;
    }
    uint64_t seed = 1;
    for (size_t i = 0; i < SAMPLES; i++)
        place_bodies(&s, s.bodies + i * bodies + 1, &seed);
    return s;
}

static bool links_touch(const sampler *s, int sample, int a, int b) {
    const crocket_robot *robot = s->robot;
    const pose *bodies = s->bodies + sample * (1 + robot->info.joint_count) + 1;
    pose b_in_a = pose_mul(
        pose_inverse(pose_mul(bodies[robot->links[a].info.body], robot->links[a].placement)),
        pose_mul(bodies[robot->links[b].info.body], robot->links[b].placement));
    for (const crocket_collider_info *y = robot->colliders + s->first[b];
         y < robot->colliders + s->end[b]; y++) {
        pose center = identity_pose;
        memcpy(center.translation, y->position, sizeof y->position);
        center = pose_mul(b_in_a, center);
        for (const crocket_collider_info *x = robot->colliders + s->first[a];
             x < robot->colliders + s->end[a]; x++) {
            const double *u = x->position, *v = center.translation;
            if (x->geometry == CROCKET_SPHERE && y->geometry == CROCKET_SPHERE &&
                hypot(hypot(u[0] - v[0], u[1] - v[1]), u[2] - v[2]) < x->radius + y->radius)
                return true;
        }
    }
    return false;
}

/* In how many samples they touch, or 0 as soon as that seems to be under three quarters. */
static int count_touches(const sampler *s, int a, int b) {
    int misses = 0;
    for (int sample = 0; sample < SAMPLES; sample++)
        if (!links_touch(s, sample, a, b) && ++misses > 2 + sample / 4)
            return 0;
    return SAMPLES - misses;
}

/* A floating joint holds nothing together, and a planar one has bodies without links in it. */
static bool hangs_from(const crocket_robot *robot, int body, int other) {
    const model_link *link = body < 0 ? NULL : &robot->links[robot->joints[body].info.link];
    return link && link->info.joint_type != CROCKET_FLOATING &&
           robot->links[link->info.parent].info.body == other;
}

const link_pairs *find_link_pairs(arena *memory, const crocket_robot *robot, const char *srdf_path,
                                  const warning_sink *warnings) {
    size_t links = (size_t)robot->info.link_count, left_out[PAIR_DISABLED] = {0};
    link_pairs *pairs = NEW(memory, link_pairs, 1);
    *pairs = (link_pairs){robot, NEW(memory, uint8_t, links * (links + 1) / 2)};
    arena *scratch = arena_child(memory);
    if (srdf_path)
        read_srdf(scratch, srdf_path, pairs, warnings);
    sampler s = sampler_new(scratch, robot);
    for (int a = 0; a < (int)links; a++)
        for (int b = 0; b <= a; b++) {
            uint8_t *status = status_of(pairs, a, b);
            const crocket_link_info *x = &robot->links[a].info, *y = &robot->links[b].info;
            if (x->body == y->body)
                *status = PAIR_ONE_BODY;
            else if (!srdf_path &&
                     (hangs_from(robot, x->body, y->body) || hangs_from(robot, y->body, x->body)))
                *status = PAIR_ADJACENT;
            if (!s.end[a] || !s.end[b] || *status == PAIR_DISABLED)
                continue;
            int touches = *status == PAIR_CHECKED ? count_touches(&s, a, b) : 0;
            if (touches == SAMPLES && !srdf_path)
                *status = PAIR_ALWAYS_TOUCHING;
            else if (touches)
                send_warning(warnings,
                             "%s%sthe links \"%.200s\" and \"%.200s\" %s touch, but no SRDF "
                             "disables their pair",
                             srdf_path ? srdf_path : "", srdf_path ? ": " : "", y->name, x->name,
                             touches == SAMPLES ? "always" : "usually");
            left_out[*status]++;
        }
    if (left_out[PAIR_ADJACENT] || left_out[PAIR_ALWAYS_TOUCHING])
        send_warning(warnings,
                     "with no SRDF, self collision leaves out %zu adjacent pairs of links and %zu "
                     "that always touch; `crocket srdf` lists them",
                     left_out[PAIR_ADJACENT], left_out[PAIR_ALWAYS_TOUCHING]);
    arena_destroy(scratch);
    return pairs;
}
