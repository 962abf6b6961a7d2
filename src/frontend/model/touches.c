/* Which links touch in a seeded sample of configurations. */
#include "frontend/model/link_pairs.h"

#include <math.h>

typedef struct {
    double center[3], radius;
} ball;

typedef struct {
    VECTOR(ball) spheres; /* in the link's frame */
    ball bound, placed_bound;
} sphere_set;

typedef struct {
    const crocket_robot *robot;
    bool as_written;
    uint64_t seed;
    sphere_set *sets;     /* by link */
    pose *links, *bodies; /* in the world, at this sample; the bodies count from -1 */
    double *positions;    /* by link, or by coordinate */
    int *near;            /* room for a link's spheres */
} sampler;

static ball moved(const pose *x, ball inner) {
    ball outer = {.radius = inner.radius};
    for (int i = 0; i < 3; i++) {
        outer.center[i] = x->translation[i];
        for (int k = 0; k < 3; k++)
            outer.center[i] += x->rotation[i][k] * inner.center[k];
    }
    return outer;
}

static double squared_distance(ball a, ball b) {
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += (a.center[i] - b.center[i]) * (a.center[i] - b.center[i]);
    return sum;
}

static bool overlap(ball a, ball b) {
    return squared_distance(a, b) < (a.radius + b.radius) * (a.radius + b.radius);
}

/* About the mean of the centres, with a little slack for rounding. */
static ball bound_of(const sphere_set *set) {
    ball bound = {0};
    const ball *end = set->spheres.at + set->spheres.count;
    for (const ball *b = set->spheres.at; b < end; b++)
        for (int i = 0; i < 3; i++)
            bound.center[i] += b->center[i] / set->spheres.count;
    for (const ball *b = set->spheres.at; b < end; b++)
        bound.radius = fmax(bound.radius, sqrt(squared_distance(bound, *b)) + b->radius + 1e-9);
    return bound;
}

static sampler sampler_new(arena *memory, const crocket_robot *robot, bool as_written) {
    int links = robot->info.link_count;
    sampler s = {robot,
                 as_written,
                 1,
                 NEW(memory, sphere_set, links),
                 NEW(memory, pose, links),
                 NEW(memory, pose, 1 + robot->info.joint_count) + 1,
                 NEW(memory, double, links + robot->info.n_v),
                 NEW(memory, int, robot->info.collider_count)};
    for (const crocket_collider_info *c = robot->colliders;
         c < robot->colliders + robot->info.collider_count; c++)
        if (c->geometry == CROCKET_SPHERE)
            PUSH(memory, s.sets[c->link].spheres,
                 (ball){{c->position[0], c->position[1], c->position[2]}, c->radius});
    for (int l = 0; l < links; l++)
        if (s.sets[l].spheres.count)
            s.sets[l].bound = bound_of(&s.sets[l]);
    return s;
}

static pose random_turn(uint64_t *seed) {
    double rpy[3];
    for (int i = 0; i < 3; i++)
        rpy[i] = random_within(-INFINITY, INFINITY, seed);
    return pose_from_rpy(rpy);
}

/* The child's pose in the joint's frame. A floating or planar joint slides somewhere. */
static pose written_motion(sampler *s, const written_joint *joint) {
    pose motion = identity_pose, turn = pose_with_z_along(joint->axis);
    if (has_one_freedom(joint->type))
        motion = pose_along_z(joint->type == CROCKET_PRISMATIC,
                              joint->multiplier * s->positions[joint->source] + joint->offset);
    else if (joint->type == CROCKET_BALL)
        motion = random_turn(&s->seed);
    else if (joint->type != CROCKET_FIXED)
        motion.translation[0] = random_within(-INFINITY, INFINITY, &s->seed);
    return pose_mul(turn, pose_mul(motion, pose_inverse(turn)));
}

static void place_as_written(sampler *s) {
    const crocket_robot *robot = s->robot;
    for (int l = 0; l < robot->info.link_count; l++)
        s->positions[l] =
            random_within(robot->links[l].written.lower, robot->links[l].written.upper, &s->seed);
    for (const int *l = robot->link_order; l < robot->link_order + robot->info.link_count; l++) {
        const model_link *link = &robot->links[*l];
        pose local = pose_mul(link->written.origin, written_motion(s, &link->written));
        s->links[*l] = link->info.parent < 0 ? local : pose_mul(s->links[link->info.parent], local);
    }
}

static void place_as_built(sampler *s) {
    const crocket_robot *robot = s->robot;
    for (int c = 0; c < robot->info.coordinate_count; c++)
        s->positions[c] = random_coordinate(robot, c, &s->seed);
    s->bodies[-1] = identity_pose;
    for (int j = 0; j < robot->info.joint_count; j++) {
        const model_joint *joint = &robot->joints[j];
        double position =
            joint->info.multiplier * s->positions[joint->info.v_index] + joint->info.offset;
        s->bodies[j] = pose_mul(pose_mul(s->bodies[joint->info.parent], joint->placement),
                                pose_along_z(joint->info.type == CROCKET_PRISMATIC, position));
    }
    for (int l = 0; l < robot->info.link_count; l++)
        s->links[l] = pose_mul(s->bodies[robot->links[l].info.body], robot->links[l].placement);
}

static void next_sample(sampler *s) {
    (s->as_written ? place_as_written : place_as_built)(s);
    for (int l = 0; l < s->robot->info.link_count; l++)
        s->sets[l].placed_bound = moved(&s->links[l], s->sets[l].bound);
}

/* The search starts at the spheres that touched last, which mostly touch again. */
static bool touch(const sampler *s, touching_pair *pair) {
    const sphere_set *a = &s->sets[pair->links[0]], *b = &s->sets[pair->links[1]];
    if (!overlap(a->placed_bound, b->placed_bound))
        return false;
    pose b_in_a = pose_mul(pose_inverse(s->links[pair->links[0]]), s->links[pair->links[1]]);
    if (overlap(a->spheres.at[pair->witness[0]], moved(&b_in_a, b->spheres.at[pair->witness[1]])))
        return true;
    ball reach = moved(&b_in_a, b->bound);
    int near_count = 0;
    for (int i = 0; i < (int)a->spheres.count; i++)
        if (overlap(a->spheres.at[i], reach))
            s->near[near_count++] = i;
    for (int step = 0; step < (int)b->spheres.count; step++) {
        int k = (pair->witness[1] + step) % (int)b->spheres.count;
        ball other = moved(&b_in_a, b->spheres.at[k]);
        for (int i = overlap(other, a->bound) ? 0 : near_count; i < near_count; i++)
            if (overlap(a->spheres.at[s->near[i]], other)) {
                pair->witness[0] = s->near[i];
                pair->witness[1] = k;
                return true;
            }
    }
    return false;
}

/* The pairs that touch in one of the first few samples, so that the list stays short. */
static touching_pairs first_candidates(arena *memory, sampler *s, const link_pairs *pairs,
                                       int samples) {
    touching_pairs found = {0};
    size_t links = (size_t)s->robot->info.link_count;
    bool *is_found = NEW(memory, bool, links *links);
    for (int sample = 0; sample < samples; sample++) {
        next_sample(s);
        for (int b = 0; b < (int)links; b++)
            for (int a = 0; s->sets[b].spheres.count && a < b; a++) {
                touching_pair pair = {.links = {a, b}};
                if (!s->sets[a].spheres.count || *status_of(pairs, a, b) != PAIR_CHECKED ||
                    is_found[b * links + a] || !touch(s, &pair))
                    continue;
                is_found[b * links + a] = true;
                PUSH(memory, found, pair);
            }
    }
    return found;
}

touching_pairs find_touching_pairs(arena *memory, const link_pairs *pairs, bool as_written) {
    enum { GRACE = 2 }; /* the misses that a pair is allowed beyond its share */
    sampler s = sampler_new(memory, pairs->robot, as_written);
    touching_pairs found = first_candidates(memory, &s, pairs, as_written ? 1 : 1 + GRACE);
    s.seed = 1;
    for (int sample = 0; sample < TOUCH_SAMPLES && found.count; sample++) {
        next_sample(&s);
        uint32_t kept = 0;
        for (touching_pair *pair = found.at; pair < found.at + found.count; pair++) {
            pair->misses += !touch(&s, pair);
            if (pair->misses <= (as_written ? 0 : GRACE + sample / 4))
                found.at[kept++] = *pair;
        }
        found.count = kept;
    }
    return found;
}
