/* RRT-Connect (Kuffner and LaValle 2000), with RAYS lines in each round, and with searches that
 * race.
 *
 *     for each search, side by side:
 *         for each round:
 *             for each ray, side by side:
 *                 choose a node and a direction                         rays.c
 *                 prove the line free, as far as it is                  proofs.c
 *                 offer the end of that part as a node
 *             if a ray has reached the other tree, finish
 *             add the offers to the trees, in the order of the rays
 *
 * A ray that gets far has its node ask to connect: the next round's ray goes from there toward the
 * other tree. The search that finishes in the fewest rounds wins, and the shortest path on a tie.
 */
#include "frontend/algorithms/planning/search.h"

#include <math.h>

enum {
    GOAL_PATIENCE = 4, /* rounds, before the next best goal is let in */
    FIRST_LIFE = 32,   /* rounds, before the trees start again; each later life is longer */
    USUAL_ROUNDS = 4,
};

/* In the units of the coordinates: the usual length of a ray that explores, its bounds, and the
 * longest that connects. A constraint bends the way, so then those are shorter.
 */
static const double first_stride = 1, least_stride = 1e-4, most_stride = 1.3, most_reach = 2.5,
                    bent_reach = 0.65;

/* The slopes with which those two kinds of ray start; see start_of_piece. */
static const double exploring_evenness = 0.4, connecting_evenness = 0.75;

/* Parts of a stride: a node must be this far from its parent; and this far to ask to connect. */
static const double least_gain = 0.015, good_gain = 0.3;

/* A ray that hits something leaves its node at this part of what is proved, to have room. */
static const double backing_off = 0.9;

/* Of the rays that explore, even the tree that spreads more easily gets this share. */
static const double least_share = 0.03;

/* ---- One ray ---- */

/* What a ray leaves for the end of its round, besides a node. */
typedef struct {
    crocket_scalar stride;    /* for the next ray of its number */
    crocket_scalar spread[2]; /* by tree: the square of how far it got */
    crocket_scalar length;    /* of the whole path if it has arrived, or else infinite */
} ray_report;

enum { REPORT_WIDTH = sizeof(ray_report) / sizeof(crocket_scalar) };

typedef struct {
    node_table offers;
    crocket_matrix reports, is_offered, aims;
} ray_tables;

static crocket_scalar scaled(crocket_scalar x, double factor) {
    return crocket_mul(x, crocket_like(x, factor));
}

/* A doubt at the very start means that the pieces are too long for the room there. */
static crocket_scalar next_stride(crocket_scalar stride, line_proof proof) {
    crocket_scalar is_whole = crocket_equal(proof.proved, crocket_like(proof.proved, PIECES));
    crocket_scalar is_cramped = crocket_less(proof.proved, crocket_like(proof.proved, 2));
    is_cramped = crocket_and(is_cramped, crocket_not(proof.has_hit));
    crocket_scalar is_short = crocket_less(stride, crocket_like(stride, first_stride));
    crocket_scalar may_grow = crocket_or(is_whole, crocket_and(proof.has_hit, is_short));
    stride = crocket_select(may_grow, scaled(stride, 2), stride);
    stride = crocket_select(is_cramped, scaled(stride, 0.5), stride);
    return crocket_min(crocket_max(stride, crocket_like(stride, least_stride)),
                       crocket_like(stride, most_stride));
}

static crocket_scalar longest_reach(const planner *p) {
    return crocket_real(p->trace, p->project ? bent_reach : most_reach);
}

/* A connection goes on until it hits something, with shorter pieces after an early doubt. */
static crocket_scalar next_reach(const planner *p, crocket_scalar length, line_proof proof) {
    crocket_scalar is_early = crocket_less(proof.proved, crocket_like(proof.proved, PIECES / 2.0));
    crocket_scalar reach = crocket_select(is_early, scaled(length, 0.4), scaled(length, 2));
    return unless(proof.has_hit, crocket_min(reach, longest_reach(p)));
}

static void cast_ray(const search_view *s, const ray_tables *tables, crocket_scalar number,
                     dice *d) {
    const planner *p = s->p;
    crocket_trace *trace = p->trace;
    crocket_scalar zero = crocket_u32(trace, 0), one = crocket_u32(trace, 1);
    crocket_scalar stride = crocket_read(tables->reports, number, zero);
    ray r = aim_ray(s, number, stride, d);
    node from = read_node(&s->nodes, r.origin);
    crocket_scalar evenness = crocket_select(r.connects, crocket_real(trace, connecting_evenness),
                                             crocket_real(trace, exploring_evenness));
    line_proof proof = prove_line(p, from.q, r.to, evenness);

    crocket_array step = step_between(trace, from.q, r.to);
    crocket_scalar part = start_of_piece(proof.proved, evenness), length = length_of(trace, step);
    part = crocket_select(proof.has_hit, scaled(part, backing_off), part);
    crocket_scalar gain = crocket_mul(part, length);
    node offer = {clamped_to_limits(p, scale_add(trace, step, part, from.q)),
                  .links = {from.links.tree, r.origin, crocket_add(from.links.depth, one)}};
    offer.tips = tip_positions(&s->limbs, offer.q);
    offer.lengths.cost = crocket_add(from.lengths.cost, gain);
    offer.lengths.reach = unless(crocket_less(gain, scaled(stride, good_gain)), longest_reach(p));
    offer.lengths.reach =
        crocket_select(r.connects, next_reach(p, length, proof), offer.lengths.reach);
    write_node(&tables->offers, number, offer);

    crocket_scalar least = scaled(stride, least_gain);
    crocket_scalar is_useful = crocket_less(least, crocket_max(gain, offer.lengths.reach));
    crocket_scalar has_room = crocket_less(offer.links.depth, crocket_u32(trace, MOST_CORNERS / 2));
    crocket_write(tables->is_offered, number, zero,
                  crocket_cast(crocket_and(is_useful, has_room), CROCKET_U32));
    crocket_write(tables->aims, number, zero, r.aim);

    ray_report report = {.stride = crocket_select(r.connects, stride, next_stride(stride, proof))};
    for (uint32_t tree = 0; tree < 2; tree++)
        report.spread[tree] =
            crocket_select(crocket_equal(from.links.tree, crocket_u32(trace, tree)),
                           crocket_mul(gain, gain), crocket_real(trace, 0));
    crocket_scalar is_whole = crocket_equal(proof.proved, crocket_u32(trace, PIECES));
    crocket_scalar rest = read_node(&s->nodes, r.aim).lengths.cost;
    report.length =
        crocket_select(crocket_and(r.arrives, is_whole), crocket_add(offer.lengths.cost, rest),
                       crocket_real(trace, INFINITY));
    write_row(trace, tables->reports, number, CROCKET_ALL(report));
}

/* ---- One search ---- */

typedef struct {
    crocket_scalar count, first_new, spread[2];
    crocket_scalar end_of_life;     /* a round */
    crocket_scalar waypoints, goal; /* once it has finished */
} search_state;

static crocket_scalar count_roots(goal_set goals) {
    return crocket_like(goals.count, 1 + goals.points.rows);
}

/* The start and the best goal ask to connect at once. */
static void plant_roots(const search_view *s, crocket_array start, goal_set goals) {
    crocket_trace *trace = s->p->trace;
    crocket_scalar zero = crocket_u32(trace, 0), one = crocket_u32(trace, 1);
    crocket_scalar row = crocket_each(count_roots(goals)), is_start = crocket_equal(row, zero),
                   is_later = crocket_less(one, row);
    node root = {read_row(trace, goals.points, crocket_sub(row, one), start.count),
                 .links = {crocket_min(row, crocket_u32(trace, NO_TREE)), row, zero}};
    replace_if(is_start, root.q, start);
    root.tips = tip_positions(&s->limbs, root.q);
    root.lengths = (node_lengths){crocket_real(trace, 0), unless(is_later, longest_reach(s->p))};
    write_node(&s->nodes, row, root);
    crocket_each_end(trace);
}

static void admit_goal(const search_view *s, goal_set goals, crocket_scalar round) {
    crocket_trace *trace = s->p->trace;
    if (goals.points.rows == 1)
        return;
    crocket_scalar goal = crocket_div(round, crocket_u32(trace, GOAL_PATIENCE));
    crocket_if(crocket_less(goal, goals.count), (crocket_array){0});
    crocket_write(s->nodes.links, crocket_add(goal, crocket_u32(trace, 1)), crocket_u32(trace, 0),
                  crocket_u32(trace, GOAL_TREE));
    crocket_if_end(trace, (crocket_array){0});
}

static ray_tables new_ray_tables(const search_view *s) {
    crocket_trace *trace = s->p->trace;
    ray_tables tables = {.offers = new_node_table(trace, RAYS, s->p->n, s->limbs.count)};
    tables.reports = crocket_matrix_new(trace, CROCKET_REAL, RAYS, REPORT_WIDTH);
    tables.is_offered = crocket_matrix_new(trace, CROCKET_U32, RAYS, 1);
    tables.aims = crocket_matrix_new(trace, CROCKET_U32, RAYS, 1);
    crocket_scalar number = crocket_each(crocket_u32(trace, RAYS));
    crocket_write(tables.reports, number, crocket_u32(trace, 0), crocket_real(trace, first_stride));
    crocket_each_end(trace);
    return tables;
}

static ray_report read_report(const ray_tables *tables, crocket_scalar number) {
    return *(ray_report *)read_row(tables->offers.trace, tables->reports, number, REPORT_WIDTH).at;
}

/* The tree that has spread less is the one in a tight place. */
static crocket_scalar share_of_goal_tree(const search_state *state) {
    crocket_scalar of_start =
        crocket_div(state->spread[START_TREE],
                    crocket_add(state->spread[START_TREE], state->spread[GOAL_TREE]));
    return crocket_mul_add(of_start, crocket_like(of_start, 1 - 2 * least_share),
                           crocket_like(of_start, least_share));
}

/* Trees that are full or old start again from their roots, since a bad start is the usual reason.
 */
static void add_offers(const search_view *s, const ray_tables *tables, goal_set goals,
                       search_state *state) {
    crocket_trace *trace = s->p->trace;
    crocket_scalar rays = crocket_u32(trace, RAYS), zero = crocket_u32(trace, 0);
    crocket_matrix order = crocket_matrix_new(trace, CROCKET_U32, RAYS, 1);
    crocket_scalar added =
        crocket_min(crocket_compact(trace, order, tables->is_offered, rays), rays);
    crocket_scalar k = crocket_each(added);
    write_node(&s->nodes, crocket_add(s->count, k),
               read_node(&tables->offers, crocket_read(order, k, zero)));
    crocket_each_end(trace);

    crocket_scalar count = crocket_add(s->count, added),
                   is_full = crocket_less(crocket_u32(trace, s->nodes.reals.rows - RAYS), count);
    crocket_scalar restarts = crocket_or(is_full, crocket_equal(s->round, state->end_of_life));
    state->first_new = unless(restarts, s->count);
    state->count = crocket_select(restarts, count_roots(goals), count);
    crocket_scalar life =
        crocket_add(crocket_u32(trace, FIRST_LIFE), crocket_div(s->round, crocket_u32(trace, 2)));
    state->end_of_life = crocket_select(restarts, crocket_add(s->round, life), state->end_of_life);
    for (uint32_t number = 0; number < RAYS; number++)
        for (int tree = 0; tree < 2; tree++)
            state->spread[tree] = crocket_add(
                state->spread[tree], read_report(tables, crocket_u32(trace, number)).spread[tree]);
}

static void write_path(const search_view *s, const ray_tables *tables, crocket_scalar number,
                       crocket_matrix path, search_state *state) {
    crocket_trace *trace = s->p->trace;
    node_links last = read_node(&tables->offers, number).links;
    crocket_scalar aim = crocket_read(tables->aims, number, crocket_u32(trace, 0)),
                   one = crocket_u32(trace, 1), is_backward = crocket_cast(last.tree, CROCKET_BOOL);
    crocket_scalar first = crocket_select(is_backward, aim, last.parent),
                   second = crocket_select(is_backward, last.parent, aim);
    state->goal = crocket_sub(trace_back(&s->nodes, first, second, path), one);
    state->waypoints =
        crocket_add(crocket_add(last.depth, one), read_node(&s->nodes, aim).links.depth);
}

/* ---- The race ---- */

/* Samples keep to the limits, and to half a turn or more around the two ends. Joints outside the
 * limbs, such as fingers, only go from one end to the other. */
static void choose_box(search_view *s, crocket_array start, goal_set goals) {
    const planner *p = s->p;
    crocket_array goal = read_row(p->trace, goals.points, crocket_u32(p->trace, 0), p->n);
    s->low = crocket_array_new(p->trace, p->n);
    s->high = crocket_array_new(p->trace, p->n);
    for (size_t c = 0; c < p->n; c++) {
        crocket_scalar low = crocket_min(start.at[c], goal.at[c]),
                       high = crocket_max(start.at[c], goal.at[c]);
        crocket_scalar room = crocket_add(crocket_sub(high, low), crocket_like(low, 2 * M_PI));
        room = scaled(room, s->limbs.has[c]);
        s->low.at[c] = crocket_max(crocket_sub(low, room), p->lower.at[c]);
        s->high.at[c] = crocket_min(crocket_add(high, room), p->upper.at[c]);
    }
}

static found_path race(const planner *p, search_options options, crocket_array start,
                       goal_set goals) {
    crocket_trace *trace = p->trace;
    search_view s = {p, .limbs = find_limbs(p)};
    choose_box(&s, start, goals);
    crocket_scalar zero = crocket_u32(trace, 0), little = crocket_real(trace, 0.1);
    crocket_scalar rounds = unless(crocket_equal(goals.count, zero), options.iterations);

    crocket_scalar search = crocket_map(crocket_u32(trace, options.searches));
    if (options.is_outermost)
        crocket_suggest_blocks(trace, options.searches);
    s.nodes = new_node_table(trace, options.nodes, p->n, s.limbs.count);
    ray_tables tables = new_ray_tables(&s);
    crocket_matrix path = crocket_matrix_new(trace, CROCKET_REAL, MOST_CORNERS, p->n);
    plant_roots(&s, start, goals);
    search_state state = {
        count_roots(goals), zero, {little, little}, crocket_u32(trace, FIRST_LIFE), zero, zero};

    crocket_scalar round = crocket_loop(rounds, CROCKET_ALL(state));
    crocket_suggest_rounds(trace, USUAL_ROUNDS);
    admit_goal(&s, goals, round);
    s.round = round;
    s.count = state.count;
    s.first_new = state.first_new;
    s.goal_share = share_of_goal_tree(&state);
    crocket_scalar number = crocket_each(crocket_u32(trace, RAYS));
    dice d = dice_for(options.random_seed, search,
                      crocket_mul_add(round, crocket_u32(trace, RAYS), number));
    cast_ray(&s, &tables, number, &d);
    crocket_each_end(trace);

    crocket_scalar best = crocket_map(crocket_u32(trace, RAYS));
    crocket_scalar length =
        crocket_reduce_min(read_report(&tables, best).length, CROCKET_ALL(best));
    crocket_scalar has_won = crocket_is_finite(length);
    crocket_if(has_won, CROCKET_ALL(state));
    write_path(&s, &tables, best, path, &state);
    crocket_else(trace, CROCKET_ALL(state));
    add_offers(&s, &tables, goals, &state);
    crocket_if_end(trace, CROCKET_ALL(state));
    crocket_scalar finish = crocket_race_end_keeping(has_won, length, CROCKET_ALL(state), &path);
    return (found_path){{path, state.waypoints},
                        crocket_less(finish, rounds),
                        state.goal,
                        crocket_min(crocket_add(finish, crocket_u32(trace, 1)), rounds)};
}

search_options read_search_options(const planner *p) {
    enum { MOST_ITERATIONS = 1 << 20, MOST_NODES = 1 << 16 };
    crocket_trace *trace = p->trace;
    search_options options = {.is_outermost = true};
    options.iterations = read_count(trace, "iterations", "iterations", MOST_ITERATIONS, 256);
    options.random_seed = read_count(trace, "random-seed", "random_seed", UINT32_MAX, 0);
    options.searches = crocket_trace_count(trace, "searches", 1, CROCKET_MAX_BLOCKS, 4);
    options.nodes = crocket_trace_count(trace, "nodes", 4 * RAYS, MOST_NODES, 1024);
    return options;
}

found_path find_path(const planner *p, search_options options, crocket_array start,
                     goal_set goals) {
    crocket_trace *trace = p->trace;
    planner own = *p; /* a start on a limit may be rounded to just outside it, and may stay there */
    own.lower = copy_of(trace, p->lower);
    own.upper = copy_of(trace, p->upper);
    for (size_t c = 0; c < p->n; c++) {
        own.lower.at[c] = crocket_min(p->lower.at[c], start.at[c]);
        own.upper.at[c] = crocket_max(p->upper.at[c], start.at[c]);
    }
    found_path found = race(&own, options, start, goals);
    found.path = shorten(&own, options, found.path);
    found.is_found = crocket_and(
        found.is_found, crocket_less_equal(found.path.count, crocket_u32(trace, MOST_WAYPOINTS)));
    found.path.count = crocket_select(found.is_found, found.path.count, crocket_u32(trace, 1));
    write_row(trace, found.path.points, crocket_u32(trace, 0), start);
    return found;
}
