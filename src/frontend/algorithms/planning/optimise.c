/* Changing a route so that its motion takes less time. A short route is not yet a quick one: only
 * the slowest joint counts on a line, and sharp or close corners force the robot to brake.
 *
 * In a round, each of several groups of lanes picks a few waypoints in a row, and tries random
 * points in their place. It then proves the two new lines of the best one. */
#include "frontend/algorithms/planning/search.h"
#include "frontend/algorithms/planning/timing.h"

#include <math.h>

enum {
    USUAL_ROUNDS = 8,
    MOST_ROUNDS = 4096,
    GROUPS = 16,
    TRIES = 16,       /* points, of each group */
    LINE_PIECES = 16, /* in its two lines */
    MOST_REPLACED = 4,
};

/* A change replaces one more waypoint with this chance. */
static const double merge_chance = 0.4;

/* A coordinate moves by up to a share of its travel on the two lines, from the first to the second.
 */
static const double least_spread = 0.09, most_spread = 0.4;

/* The weight of the Euclidean length, which keeps joints that have time to spare from wandering. */
static const double tidiness = 0.05;

/* A change must save this share of the time of the lines around it. */
static const double least_saving = 5e-3;

typedef struct {
    const planner *p;
    const motion_limits *limits;
    crocket_array acceleration; /* that the jerk allows */
    route way;
    crocket_scalar movable; /* how many of its waypoints are */
    /* By group: the rows before and after those replaced; the point, and the time that it saves */
    crocket_matrix ends, points, savings;
} optimiser;

/* The rows between `before` and `after` become one point. */
typedef struct {
    crocket_scalar before, after;
    crocket_array point; /* or none, for no change */
} change;

static crocket_array waypoint(const optimiser *o, crocket_scalar row) {
    return read_row(o->p->trace, o->way.points, crocket_min(row, preceding(o->way.count)), o->p->n);
}

/* ---- The time that a route takes ---- */

static crocket_array changed_waypoint(const optimiser *o, change c, crocket_scalar row) {
    if (!c.point.count)
        return waypoint(o, row);
    crocket_scalar place = plus(c.before, 1), dropped = crocket_sub(c.after, plus(place, 1));
    crocket_array q = waypoint(o, crocket_add(row, unless(crocket_less(row, place), dropped)));
    replace_if(crocket_equal(row, place), q, c.point);
    return q;
}

/* In the terms of timing_course.c, with `turns` the sum of those at both ends. The line is passed
 * at the speed u at which its corners fit into it. Braking to u, and back, loses about the last
 * term. */
static crocket_scalar time_on_line(crocket_scalar length, crocket_scalar turns) {
    crocket_scalar half = times(turns, 0.5), most = crocket_max(length, half);
    crocket_scalar u = crocket_sqrt(crocket_div(length, most));
    return crocket_mul_add(squared(plus(u, -1)), half, crocket_mul(u, most));
}

/* Of the lines that a change can affect and their neighbours, from rest to rest. A line's time
 * needs the next line's velocity, so two lines of no length follow the last. */
static crocket_scalar time_around(const optimiser *o, change c) {
    crocket_trace *trace = o->p->trace;
    size_t n = o->p->n;
    crocket_scalar first = less_or_zero(c.before, crocket_u32(trace, 2)),
                   last = crocket_min(plus(c.after, 2), preceding(o->way.count));
    if (c.point.count)
        last = crocket_sub(last, crocket_sub(c.after, plus(c.before, 2)));
    crocket_array state = joined(trace, waypoint(o, first), crocket_zeros(trace, n + 3));
    crocket_array q = {state.at, n}, velocity = {state.at + n, n};
    crocket_scalar *length = &state.at[2 * n], *turn = length + 1, *time = length + 2;
    *length = crocket_real(trace, 1e-18);

    crocket_scalar k = crocket_loop(plus(crocket_sub(last, first), 2), state);
    crocket_suggest_rounds(trace, 7);
    crocket_array next = changed_waypoint(o, c, crocket_min(plus(crocket_add(first, k), 1), last));
    crocket_array step = step_between(trace, q, next),
                  times_alone = times_at_top_speed(o->limits, step);
    crocket_scalar next_length = at_least(largest_of(trace, times_alone), 1e-18);
    step = scaled_by(trace, step, crocket_reciprocal(next_length));
    crocket_scalar next_turn =
        largest_ratio(trace, step_between(trace, velocity, step), o->acceleration);
    *time = crocket_add(*time, time_on_line(*length, crocket_add(*turn, next_turn)));
    *time = crocket_add(*time, times(length_of(trace, times_alone), tidiness));
    *length = next_length;
    *turn = next_turn;
    assign(q, next);
    assign(velocity, step);
    crocket_loop_end(trace, state);
    return *time;
}

/* ---- Changes ---- */

static crocket_scalar is_movable(const optimiser *o, crocket_scalar row) {
    return crocket_and(is_inner_row(&o->way, row),
                       crocket_not(crocket_is_finite(entry(o->way.leeway, row))));
}

/* Gives how many rows are movable, and sets `row` to the one of those with this number. */
static crocket_scalar count_movable(const optimiser *o, crocket_scalar number,
                                    crocket_scalar *row) {
    crocket_scalar state[] = {crocket_like(number, 0), crocket_like(number, 0)};
    crocket_scalar i = crocket_loop(rows_in_use(&o->way), CROCKET_ALL(state));
    crocket_suggest_rounds(o->p->trace, 8);
    state[1] = crocket_select(crocket_less_equal(state[0], number), i, state[1]);
    state[0] = crocket_add(state[0], crocket_cast(is_movable(o, i), CROCKET_U32));
    crocket_loop_end(o->p->trace, CROCKET_ALL(state));
    *row = state[1];
    return state[0];
}

/* The groups take the movable waypoints in turn. */
static change pick_rows(const optimiser *o, crocket_scalar turn, dice *d) {
    crocket_scalar row;
    count_movable(o, crocket_sub(turn, crocket_mul(crocket_div(turn, o->movable), o->movable)),
                  &row);
    change c = {preceding(row), .after = plus(row, 1)};
    crocket_scalar luck = roll(d);
    for (int more = 1; more < MOST_REPLACED; more++) {
        crocket_scalar grows =
            crocket_and(is_movable(o, c.after),
                        crocket_less(luck, crocket_like(luck, pow(merge_chance, more))));
        c.after = crocket_add(c.after, crocket_cast(grows, CROCKET_U32));
    }
    return c;
}

/* A coordinate that does not move on these lines stays exactly where it is. */
static crocket_array random_point(const optimiser *o, change c, crocket_scalar spread, dice d) {
    const planner *p = o->p;
    crocket_array first = waypoint(o, plus(c.before, 1)), before = waypoint(o, c.before),
                  after = waypoint(o, c.after);
    crocket_array across = step_between(p->trace, first, waypoint(o, preceding(c.after)));
    crocket_array q = scale_add(p->trace, across, roll(&d), first);
    for (size_t j = 0; j < p->n; j++) {
        crocket_scalar travel = crocket_add(crocket_abs(crocket_sub(q.at[j], before.at[j])),
                                            crocket_abs(crocket_sub(q.at[j], after.at[j])));
        q.at[j] = crocket_mul_add(crocket_mul(spread, travel), roll_between(&d, -1, 1), q.at[j]);
    }
    q = clamped_to_limits(p, q);
    return p->project ? clamped_to_limits(p, p->project(p, q)) : q;
}

/* The two lines share the pieces by their lengths. */
static crocket_scalar is_change_free(const optimiser *o, change c, crocket_scalar is_wanted) {
    crocket_trace *trace = o->p->trace;
    crocket_array from = waypoint(o, c.before), after = waypoint(o, c.after);
    crocket_scalar all = crocket_u32(trace, LINE_PIECES);
    crocket_scalar in = length_of(trace, step_between(trace, from, c.point)),
                   out = length_of(trace, step_between(trace, c.point, after));
    crocket_scalar early =
        crocket_cast(times(crocket_div(in, crocket_add(in, out)), LINE_PIECES - 1), CROCKET_U32);
    early = at_most(plus(early, 1), LINE_PIECES - 1);

    crocket_scalar k = crocket_map(unless(crocket_not(is_wanted), all)),
                   is_late = crocket_less_equal(early, k);
    replace_if(is_late, from, after);
    crocket_scalar count = as_real(crocket_select(is_late, crocket_sub(all, early), early)),
                   number = as_real(crocket_select(is_late, crocket_sub(k, early), k));
    verdict found =
        check_piece(o->p, straight_piece(o->p, from, c.point, crocket_div(number, count),
                                         crocket_div(plus(number, 1), count)));
    return crocket_and(is_wanted, crocket_not(crocket_reduce_any(found.doubt, (crocket_array){0})));
}

/* A change that would save time but is not free gets a negative saving, and any other 0. */
static void propose(const optimiser *o, crocket_scalar round) {
    crocket_trace *trace = o->p->trace;
    crocket_scalar group = crocket_each(crocket_u32(trace, GROUPS)),
                   turn = crocket_add(times(round, GROUPS), group);
    crocket_scalar zero = crocket_u32(trace, 0);
    dice d = dice_for(zero, turn, zero);
    change c = pick_rows(o, turn, &d);
    crocket_scalar spread = crocket_exp(roll_between(&d, log(least_spread), log(most_spread)));
    crocket_scalar now = time_around(o, c);

    crocket_scalar k = crocket_map(crocket_u32(trace, TRIES));
    c.point = random_point(o, c, spread, dice_for(zero, turn, plus(k, 1)));
    crocket_scalar saving = crocket_sub(now, crocket_reduce_min(time_around(o, c), c.point));
    crocket_scalar helps = crocket_and(crocket_cast(o->movable, CROCKET_BOOL),
                                       crocket_less(times(now, least_saving), saving));
    saving = crocket_select(is_change_free(o, c, helps), saving, crocket_neg(saving));
    set_entry(o->savings, group, unless(crocket_not(helps), saving));
    write_row(trace, o->ends, group, (crocket_array){(crocket_scalar[]){c.before, c.after}, 2});
    write_row(trace, o->points, group, c.point);
    crocket_each_end(trace);
}

static change change_of(const optimiser *o, crocket_scalar group) {
    const crocket_scalar *ends = read_row(o->p->trace, o->ends, group, 2).at;
    return (change){ends[0], .after = ends[1]};
}

/* Of the free changes that touch a line between two rows, the group of the best; or else GROUPS. */
static crocket_scalar best_between(const optimiser *o, crocket_scalar before,
                                   crocket_scalar after) {
    crocket_trace *trace = o->p->trace;
    struct {
        crocket_scalar group, saving;
    } best = {crocket_u32(trace, GROUPS), crocket_real(trace, 0)};
    crocket_scalar group = crocket_loop(crocket_u32(trace, GROUPS), CROCKET_ALL(best));
    change c = change_of(o, group);
    crocket_scalar saving = entry(o->savings, group);
    crocket_scalar wins =
        crocket_and(crocket_and(crocket_less(c.before, after), crocket_less(before, c.after)),
                    crocket_less(best.saving, saving));
    best.group = crocket_select(wins, group, best.group);
    best.saving = crocket_select(wins, saving, best.saving);
    crocket_loop_end(trace, CROCKET_ALL(best));
    return best.group;
}

/* A change is made if no better one touches its lines. The rows that it replaces become repeats. */
static void make_changes(const optimiser *o, const route *way) {
    crocket_trace *trace = o->p->trace;
    crocket_scalar row = crocket_each(rows_in_use(&o->way));
    crocket_scalar group = best_between(o, preceding(row), plus(row, 1));
    change c = change_of(o, group);
    crocket_scalar is_replaced =
        crocket_and(crocket_and(crocket_less(c.before, row), crocket_less(row, c.after)),
                    crocket_equal(group, best_between(o, c.before, c.after)));
    crocket_array q = waypoint(o, row);
    replace_if(is_replaced, q, read_row(trace, o->points, group, o->p->n));
    write_row(trace, way->points, row, q);
    set_entry(way->leeway, row, entry(o->way.leeway, row));
    crocket_each_end(trace);
}

/* Gives whether any change promised to save time. */
static crocket_scalar improve(optimiser *o, route *way, crocket_scalar round) {
    crocket_trace *trace = o->p->trace;
    crocket_scalar row;
    o->way = without_repeats(o->limits, way);
    o->movable = count_movable(o, round, &row);
    propose(o, round);
    make_changes(o, way);
    return crocket_reduce_any(
        crocket_cast(entry(o->savings, crocket_map(crocket_u32(trace, GROUPS))), CROCKET_BOOL),
        (crocket_array){0});
}

/* A long route gets more, so that each waypoint has its turns. */
static crocket_scalar rounds_for(crocket_scalar rounds, crocket_scalar movable) {
    return crocket_mul(rounds, divided_up(movable, crocket_like(movable, GROUPS)));
}

void quicken(const planner *p, const motion_limits *limits, route *way) {
    crocket_trace *trace = p->trace;
    if (first_given(trace, (const char *[]){"vias", "retreat", "approach", NULL}))
        add_gates(p, limits, way);
    optimiser o = {p, limits, crocket_array_new(trace, p->n), .way = *way};
    for (size_t j = 0; j < p->n; j++)
        o.acceleration.at[j] = crocket_mul(limits->jerk.at[j], full_ramp(limits, j));
    o.ends = crocket_matrix_new(trace, CROCKET_U32, GROUPS, 2);
    o.points = crocket_matrix_new(trace, CROCKET_REAL, GROUPS, p->n);
    o.savings = crocket_matrix_new(trace, CROCKET_REAL, GROUPS, 1);

    crocket_scalar rounds =
        read_count(trace, "optimise-rounds", "optimise_rounds", MOST_ROUNDS, USUAL_ROUNDS);
    crocket_scalar zero = crocket_u32(trace, 0), row, movable = count_movable(&o, zero, &row);

    crocket_scalar sizes[] = {way->count, way->resting[0].trace ? way->resting[0] : zero,
                              way->resting[1].trace ? way->resting[1] : zero};
    crocket_scalar round = crocket_loop(rounds_for(rounds, movable), CROCKET_ALL(sizes));
    crocket_suggest_rounds(trace, USUAL_ROUNDS);
    way->count = sizes[0], way->resting[0] = sizes[1], way->resting[1] = sizes[2];
    crocket_scalar goes_on = improve(&o, way, round);
    goes_on = crocket_and(goes_on, crocket_less(plus(round, 1), rounds_for(rounds, o.movable)));
    sizes[0] = o.way.count, sizes[1] = o.way.resting[0], sizes[2] = o.way.resting[1];
    crocket_loop_end_if(crocket_not(goes_on), CROCKET_ALL(sizes));
    way->count = sizes[0], way->resting[0] = sizes[1], way->resting[1] = sizes[2];
}
