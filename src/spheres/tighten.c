/* Each free pose that the spheres lose blames the sides of the balls that touch. The sides with the
 * most blame get a tight spot, and their links are covered again. That repeats, so balls become
 * small only where it wins poses back. */
#include "spheres/near_misses.h"

#include <stdlib.h>

enum { SIDES = 6, TURNS = 5, EVERY_MISS = -1 };

typedef struct {
    double blame;        /* in poses */
    point towards;       /* the other balls, weighted by blame */
    double others_bulge; /* likewise */
} side;

typedef struct {
    double gain; /* about the share of the poses that it would win */
    int link;
    uint32_t order;
    tight_spot spot;
} remedy;

typedef struct {
    arena *memory;
    fitted_robot *fit;
    side **sides;    /* by link, then by ball and side */
    double **bulges; /* by link, then by ball */
    double lost;     /* the share of the poses */
    VECTOR(remedy) remedies;
} loss_table;

static void blame_overlap(loss_table *q, const overlap *o, double share) {
    for (int i = 0; i < 2; i++) {
        if (o->balls[i] >= q->fit->links[o->links[i]].balls.count)
            continue;
        side *s = &q->sides[o->links[i]][SIDES * o->balls[i] + direction_tile(o->towards[i], 1)];
        s->blame += share;
        s->towards = point_along(s->towards, share, o->towards[i]);
        s->others_bulge += share * q->bulges[o->links[!i]][o->balls[!i]];
    }
}

/* Most near misses stay clear, so they take turns unless the turn is EVERY_MISS. */
static void assign_blame(loss_table *q, pose_sample *poses, int turn) {
    const ball_tree *trees = build_ball_trees(q->memory, q->fit);
    overlap_list found = {0};
    for (uint32_t m = 0; m < poses->misses.count; m++) {
        near_miss *miss = &poses->misses.at[m];
        uint32_t before = found.count;
        if (!miss->is_clear || turn == EVERY_MISS || (int)(miss->pose % TURNS) == turn)
            find_overlaps(q->memory, trees, miss, &found);
        miss->is_clear = found.count == before;
        if (m + 1 < poses->misses.count && miss[1].pose == miss->pose)
            continue;
        for (uint32_t i = 0; i < found.count; i++)
            blame_overlap(q, &found.at[i], 1.0 / found.count);
        q->lost += (found.count > 0) / (double)poses->free_poses;
        found.count = 0;
    }
}

/* Of two balls that touch, the one that bulges more has more to give. */
static void list_remedies(loss_table *q, int l, uint32_t free_poses) {
    const double shrink = 0.65;
    const fitted_link *link = &q->fit->links[l];
    for (uint32_t i = 0; i < SIDES * link->balls.count; i++) {
        const side *s = &q->sides[l][i];
        if (s->blame == 0)
            continue;
        tight_spot spot =
            spot_facing(&link->solid, link->balls.at[i / SIDES], point_unit(s->towards));
        if (spot.bulge < 1.1 * LEAST_BULGE + link->solid.excess)
            continue;
        double share = spot.bulge / (spot.bulge + s->others_bulge / s->blame);
        spot.radius /= 2;
        spot.bulge = greater(shrink * spot.bulge, LEAST_BULGE + link->solid.excess);
        remedy r = {(1 - shrink) * share * s->blame / free_poses, l, q->remedies.count, spot};
        PUSH(q->memory, q->remedies, r);
    }
}

static int by_falling_gain(const void *left, const void *right) {
    const remedy *a = left, *b = right;
    if (a->gain != b->gain)
        return a->gain < b->gain ? 1 : -1;
    return (a->order > b->order) - (a->order < b->order);
}

static loss_table tabulate_losses(arena *memory, fitted_robot *f, pose_sample *poses, int turn) {
    int links = f->robot->info.link_count;
    loss_table q = {memory, f, NEW(memory, side *, links), .bulges = NEW(memory, double *, links)};
    for (int l = 0; l < links; l++) {
        const fitted_link *link = &f->links[l];
        q.sides[l] = NEW(memory, side, SIDES * link->balls.count);
        q.bulges[l] = NEW(memory, double, link->balls.count + (uint32_t)link->kept);
        for (uint32_t i = 0; i < link->balls.count; i++)
            q.bulges[l][i] = greater(0, bulge_of(&link->solid, link->balls.at[i]));
    }
    assign_blame(&q, poses, turn);
    for (int l = 0; l < links; l++)
        list_remedies(&q, l, poses->free_poses);
    if (q.remedies.count)
        qsort(q.remedies.at, q.remedies.count, sizeof(remedy), by_falling_gain);
    return q;
}

/* Takes the best, up to half of all the gain, and marks the links that it changes. False if no
 * remedy is worth its spheres. */
static bool apply_remedies(const loss_table *q, double wanted, bool *has_changed) {
    const double least_gain = 3e-6;
    double gain = 0, all = 0;
    for (uint32_t i = 0; i < q->remedies.count; i++)
        all += q->remedies.at[i].gain;
    for (uint32_t i = 0; i < q->remedies.count && gain < lesser(1.5 * wanted, all / 2); i++) {
        const remedy *r = &q->remedies.at[i];
        if (r->gain < least_gain)
            break;
        cover_tighten(q->fit->links[r->link].cover, r->spot);
        has_changed[r->link] = true;
        gain += r->gain;
    }
    return gain > 0;
}

/* False if a link's balls would pass the budget. That link keeps the ones that it had. */
static bool cover_again(arena *memory, fitted_robot *f, const bool *has_changed, size_t budget) {
    const bool *is_complete = complete_covers(memory, f, has_changed, budget);
    bool has_room = true;
    for (int l = 0; l < f->robot->info.link_count; l++) {
        if (!has_changed[l])
            continue;
        fitted_link *link = &f->links[l];
        ball_list balls = cover_balls(f->memory, link->cover);
        if (is_complete[l] && count_spheres(f) - link->balls.count + balls.count <= budget)
            link->balls = balls;
        else
            has_room = false;
    }
    return has_room;
}

/* The share of the sample's poses that may be lost. Other poses lose more, since the balls learn to
 * dodge these, and the snug ones are lost anyway. It is not worth going far below those two. */
static double tolerated_loss(const fitted_robot *f, const pose_sample *near, double keep) {
    const double dodged_per_sphere = 0.15;
    double unseen =
        (near->snug_poses + dodged_per_sphere * (double)count_spheres(f)) / near->free_poses;
    return greater(0.95 * (1 - keep) - unseen, unseen / 2);
}

typedef struct {
    double keep;
    size_t budget;
    size_t plenty; /* with so many spheres it goes on only while the loss is heavy */
} aim;

static void tighten_for(fitted_robot *f, pair_kind kind, uint32_t poses, aim goal) {
    enum { MAX_ROUNDS = 60 };
    const double heavy_loss = 0.15;
    arena *scratch = arena_child(f->memory);
    pose_sample near = sample_near_misses(scratch, f, kind, poses);
    bool has_room = near.misses.count > 0, seems_done = false;
    for (int round = 0; round < MAX_ROUNDS && has_room; round++) {
        stop_if_asked(f->poller);
        loss_table q = tabulate_losses(arena_child(scratch), f, &near,
                                       seems_done ? EVERY_MISS : round % TURNS);
        bool *has_changed = NEW(q.memory, bool, f->robot->info.link_count);
        double tolerated =
            kind == PAIR_NEVER_TOUCHES ? 1 - goal.keep : tolerated_loss(f, &near, goal.keep);
        if (count_spheres(f) >= goal.plenty)
            tolerated = greater(tolerated, heavy_loss);
        bool acts = q.lost > tolerated && apply_remedies(&q, q.lost - 0.8 * tolerated, has_changed);
        if (!acts && seems_done)
            break;
        seems_done = !acts;
        has_room = !acts || cover_again(q.memory, f, has_changed, goal.budget);
        arena_destroy(q.memory);
    }
    arena_destroy(scratch);
}

/* The pairs that never touch matter only without the SRDF, so they come second. */
void tighten(fitted_robot *f, double keep, size_t budget) {
    enum { MOST_POSES = 40000, LEAST_POSES = 1000, MOST_ADDED = 1000, MOST_ADDED_LATER = 500 };
    double poses = clamped(400 / greater(1 - keep, 1e-9), LEAST_POSES, MOST_POSES);
    size_t limit = budget ? budget : (size_t)greater((double)count_spheres(f), CROCKET_MAX_SPHERES);
    tighten_for(f, PAIR_MAY_TOUCH, (uint32_t)poses,
                (aim){keep, limit, budget ? budget : count_spheres(f) + MOST_ADDED});
    size_t later = budget
                       ? budget
                       : (size_t)lesser((double)limit, (double)count_spheres(f) + MOST_ADDED_LATER);
    tighten_for(f, PAIR_NEVER_TOUCHES, LEAST_POSES, (aim){keep, later, later});
}
