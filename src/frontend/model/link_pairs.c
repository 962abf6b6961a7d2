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
        double position = joint->info.multiplier * q[joint->info.q_index] + joint->info.offset;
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

static bool always_touch(const sampler *s, int a, int b) {
    int sample = 0;
    while (sample < SAMPLES && links_touch(s, sample, a, b))
        sample++;
    return sample == SAMPLES;
}

static bool are_adjacent(const crocket_robot *robot, int body, int other) {
    return (body >= 0 && robot->joints[body].info.parent == other) ||
           (other >= 0 && robot->joints[other].info.parent == body);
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
            else if (!srdf_path && are_adjacent(robot, x->body, y->body))
                *status = PAIR_ADJACENT;
            if (!s.end[a] || !s.end[b] || *status == PAIR_DISABLED)
                continue;
            if (*status == PAIR_CHECKED && always_touch(&s, a, b)) {
                if (srdf_path)
                    send_warning(warnings,
                                 "%s: the links \"%.200s\" and \"%.200s\" always touch, but their "
                                 "pair is not disabled",
                                 srdf_path, y->name, x->name);
                else
                    *status = PAIR_ALWAYS_TOUCHING;
            }
            left_out[*status]++;
        }
    if (left_out[PAIR_ADJACENT] || left_out[PAIR_ALWAYS_TOUCHING])
        send_warning(warnings,
                     "with no SRDF, self collision leaves out %zu adjacent pairs of links and %zu "
                     "that always "
                     "touch; `crocket srdf` lists them",
                     left_out[PAIR_ADJACENT], left_out[PAIR_ALWAYS_TOUCHING]);
    arena_destroy(scratch);
    return pairs;
}
