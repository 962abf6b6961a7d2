/* Samples random poses, to find where spheres touch although the shapes do not. */
#include "spheres/near_misses.h"

enum { FITTING_SEED = 2, EVALUATION_SEED = 3 };

typedef struct {
    arena *memory;
    const fitted_robot *fit;
    const ball_tree *trees;
    VECTOR(const shape_pair *) pairs;
    uint64_t seed;
    pose *links;
    ball *bounds; /* by link, in the world */
    pose_sample found;
    double work; /* in the units of a proximity query's */
} sampler;

static sampler sampler_new(arena *memory, const fitted_robot *f, uint64_t seed) {
    int links = f->robot->info.link_count;
    return (sampler){memory,
                     f,
                     build_ball_trees(memory, f),
                     .seed = seed,
                     .links = NEW(memory, pose, links),
                     .bounds = NEW(memory, ball, links)};
}

static bool can_move(const fitted_robot *f, const shape_pair *pair) {
    return f->robot->links[pair->links[0]].info.body != f->robot->links[pair->links[1]].info.body;
}

/* Adds the pairs whose spheres are within `slack` times their bulges in a new pose. */
static void draw_pose(sampler *s, double slack) {
    const fitted_link *links = s->fit->links;
    stop_if_asked(s->fit->poller);
    place_at_random(s->fit->robot, &s->seed, s->links);
    for (int l = 0; l < s->fit->robot->info.link_count; l++)
        if (s->trees[l].count)
            s->bounds[l] =
                (ball){point_moved(&s->links[l], box_center(s->trees[l].tree)),
                       point_length(box_half(s->trees[l].tree)) + slack * links[l].bulge};
    s->work += s->fit->robot->info.link_count + s->pairs.count / 16.0;
    for (uint32_t p = 0; p < s->pairs.count; p++) {
        const shape_pair *pair = s->pairs.at[p];
        int a = pair->links[0], b = pair->links[1];
        double reach = s->bounds[a].radius + s->bounds[b].radius;
        if (squared_distance(&s->bounds[a].center, &s->bounds[b].center) > reach * reach)
            continue;
        near_miss miss = {pair, pair_at(s->fit, pair, s->links, 0).second_in_first,
                          .pose = s->found.free_poses};
        s->work += 10;
        if (balls_meet(s->trees, &miss, slack * (links[a].bulge + links[b].bulge)))
            PUSH(s->memory, s->found.misses, miss);
    }
}

static bool is_hit(sampler *s, const near_miss *miss, double margin) {
    proximity_query e = pair_at(s->fit, miss->pair, s->links, margin);
    bool meets = solids_meet(&e);
    s->work += e.work;
    return meets;
}

/* The number of the first near miss from `first` on that is a hit, or else their count. */
static uint32_t next_hit(sampler *s, uint32_t first, double margin) {
    while (first < s->found.misses.count && !is_hit(s, &s->found.misses.at[first], margin))
        first++;
    return first;
}

/* Judges the pose whose near misses start at `first`. They stay only if all have room. */
static bool keep_if_free(sampler *s, uint32_t first) {
    uint32_t snug = next_hit(s, first, SNUG_GAP);
    if (snug == s->found.misses.count)
        return true;
    bool is_free = next_hit(s, snug, 0) == s->found.misses.count;
    s->found.snug_poses += is_free;
    s->found.misses.count = first;
    return is_free;
}

static void drop_hits_from(sampler *s, uint32_t first, double margin) {
    uint32_t count = first;
    for (uint32_t i = first; i < s->found.misses.count; i++)
        if (!is_hit(s, &s->found.misses.at[i], margin))
            s->found.misses.at[count++] = s->found.misses.at[i];
    s->found.misses.count = count;
}

/* If the robot is seldom free, each pose counts for the pairs that are. */
pose_sample sample_near_misses(arena *memory, const fitted_robot *f, pair_kind kind,
                               uint32_t poses) {
    enum { MOST_MISSES = 100000, TRIAL = 200, SELDOM = TRIAL / 20 };
    const double most_work = 5e7, slack = 0.3; /* balls move, and then touch elsewhere */
    sampler s = sampler_new(memory, f, FITTING_SEED);
    for (const shape_pair *pair = f->pairs.at; pair && pair < f->pairs.at + f->pairs.count; pair++)
        if (pair->kind == kind && !pair->is_snug && can_move(f, pair))
            PUSH(memory, s.pairs, pair);
    bool is_seldom_free = false;
    for (uint32_t drawn = 0; s.pairs.count && s.found.free_poses < poses; drawn++) {
        if (s.found.misses.count > MOST_MISSES || s.work > most_work)
            break;
        is_seldom_free |= drawn == TRIAL && s.found.free_poses < SELDOM;
        is_seldom_free |= s.work > most_work / 2 && s.found.free_poses < poses / 20;
        uint32_t first = s.found.misses.count;
        draw_pose(&s, slack);
        if (is_seldom_free || kind == PAIR_NEVER_TOUCHES)
            drop_hits_from(&s, first, SNUG_GAP);
        else if (!keep_if_free(&s, first))
            continue;
        s.found.free_poses++;
    }
    return s.found;
}

static bool is_stuck(sampler *s, const shape_pair *pair, const pose *poses, int count) {
    for (int i = 0, misses = 0; i < count; i++) {
        const pose *links = poses + i * s->fit->robot->info.link_count;
        near_miss miss = {pair, pair_at(s->fit, pair, links, 0).second_in_first, .pose = 0};
        if (!balls_meet(s->trees, &miss, 0) && ++misses > count / 32)
            return false;
    }
    return true;
}

static void find_stuck_pairs(sampler *s, fit_quality *v) {
    enum { POSES = 256 };
    const fitted_robot *f = s->fit;
    pose *poses = NEW(s->memory, pose, POSES * f->robot->info.link_count);
    for (int i = 0; i < POSES; i++)
        place_at_random(f->robot, &s->seed, poses + i * f->robot->info.link_count);
    for (uint32_t p = 0; p < f->pairs.count; p++) {
        const shape_pair *pair = &f->pairs.at[p];
        if ((pair->kind == PAIR_MAY_TOUCH || pair->kind == PAIR_NEVER_TOUCHES) &&
            can_move(f, pair) && is_stuck(s, pair, poses, POSES))
            PUSH(f->memory, v->stuck, pair);
    }
}

fit_quality evaluate_fit(const fitted_robot *f) {
    enum { POSES = 4000 };
    const double most_work = 2e7;
    sampler s = sampler_new(arena_child(f->memory), f, EVALUATION_SEED);
    for (uint32_t p = 0; p < f->pairs.count; p++)
        if (f->pairs.at[p].kind == PAIR_MAY_TOUCH)
            PUSH(s.memory, s.pairs, &f->pairs.at[p]);
    double *losses = NEW(s.memory, double, f->pairs.count), kept = 0, free_poses = 0;
    for (int i = 0; i < POSES && s.work < most_work; i++) {
        s.found.misses.count = 0;
        draw_pose(&s, 0);
        if (next_hit(&s, 0, 0) < s.found.misses.count)
            continue;
        free_poses++;
        kept += !s.found.misses.count;
        for (uint32_t m = 0; m < s.found.misses.count; m++)
            losses[s.found.misses.at[m].pair - f->pairs.at]++;
    }
    fit_quality v = {.kept = free_poses > 0 ? kept / free_poses : NAN};
    for (uint32_t p = 0; p < f->pairs.count; p++)
        if (losses[p] > 0 && losses[p] / free_poses > v.worst_loss) {
            v.worst = &f->pairs.at[p];
            v.worst_loss = losses[p] / free_poses;
        }
    find_stuck_pairs(&s, &v);
    arena_destroy(s.memory);
    return v;
}
