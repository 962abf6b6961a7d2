/* Shortcuts. In each round, every ray tries to cut one corner, from somewhere before it to
 * somewhere after. The best few that are free and do not overlap are taken.
 *
 * A row of the table is a waypoint and its station: how far along the path it was when the round
 * began. Shortcuts are known by their stations, so taking one does not disturb the others. */
#include "frontend/algorithms/planning/search.h"

#include <math.h>

enum { CUTS = 3 /* in a round */, MOST_ROUNDS = 48, USUAL_ROUNDS = 3 };

/* In the units of the coordinates: how far from its corner a shortcut may begin or end, at least
 * and at most; and what one waypoint fewer is worth. */
static const double least_span = 0.8, most_span = 2.4, waypoint_worth = 0.01;

/* The chance that an end of a shortcut moves out to a waypoint. */
static const double snapping = 0.4;

/* The rounds end with one that gains less than this part of the length. */
static const double least_progress = 0.03;

typedef struct {
    const planner *p;
    crocket_matrix table;
    crocket_scalar count;
} stations;

static crocket_scalar station_of(const stations *path, crocket_scalar row) {
    return crocket_read(path->table, row, crocket_like(row, (double)path->p->n));
}

static crocket_array waypoint(const stations *path, crocket_scalar row) {
    return read_row(path->p->trace, path->table, row, path->p->n);
}

static crocket_scalar each_row(const stations *path) {
    enum { USUAL_ROWS = 10 };
    crocket_scalar row =
        crocket_each(crocket_min(path->count, crocket_like(path->count, MOST_CORNERS)));
    crocket_suggest_rounds(path->p->trace, USUAL_ROWS);
    return row;
}

static crocket_scalar previous(crocket_scalar row) {
    crocket_scalar one = crocket_like(row, 1);
    return crocket_sub(crocket_max(row, one), one);
}

/* Gives the length. */
static crocket_scalar measure(const stations *path) {
    crocket_trace *trace = path->p->trace;
    crocket_scalar zero = crocket_u32(trace, 0);
    crocket_matrix steps = crocket_matrix_new(trace, CROCKET_REAL, MOST_CORNERS, 1);
    crocket_scalar row = each_row(path);
    crocket_array before = waypoint(path, previous(row));
    crocket_write(steps, row, zero,
                  length_of(trace, step_between(trace, before, waypoint(path, row))));
    crocket_each_end(trace);

    row = each_row(path);
    crocket_scalar sum = crocket_real(trace, 0),
                   k = crocket_loop(crocket_add(row, crocket_u32(trace, 1)), CROCKET_ALL(sum));
    sum = crocket_add(sum, crocket_read(steps, k, zero));
    crocket_loop_end(trace, CROCKET_ALL(sum));
    crocket_write(path->table, row, crocket_u32(trace, (uint32_t)path->p->n), sum);
    crocket_each_end(trace);
    return station_of(path, previous(path->count));
}

/* How many waypoints lie before a station, and how many before another or on it. */
typedef struct {
    crocket_scalar before, through;
} row_range;

static row_range rows_within(const stations *path, crocket_scalar begin, crocket_scalar end) {
    crocket_trace *trace = path->p->trace;
    row_range rows = {crocket_u32(trace, 0), crocket_u32(trace, 0)};
    crocket_scalar station = station_of(path, crocket_loop(path->count, CROCKET_ALL(rows)));
    rows.before = crocket_add(rows.before, crocket_cast(crocket_less(station, begin), CROCKET_U32));
    rows.through =
        crocket_add(rows.through, crocket_cast(crocket_less_equal(station, end), CROCKET_U32));
    crocket_loop_end(trace, CROCKET_ALL(rows));
    return rows;
}

/* ---- Trying shortcuts ---- */

/* A row for the table, at a station between the waypoints `outer` and `inner`; or if it snaps, at
 * `outer` exactly. */
static crocket_array end_of_shortcut(const stations *path, crocket_scalar station,
                                     crocket_scalar outer, crocket_scalar inner,
                                     crocket_scalar snaps) {
    crocket_trace *trace = path->p->trace;
    crocket_array from = read_row(trace, path->table, outer, path->table.columns),
                  step = step_between(trace, from, read_row(trace, path->table, inner, from.count));
    size_t last = from.count - 1;
    crocket_scalar part = crocket_div(crocket_sub(station, from.at[last]), step.at[last]);
    part = crocket_select(is_between(0, part, 1), part, crocket_real(trace, 0));
    return scale_add(trace, step, unless(snaps, part), from);
}

/* A row of `cuts` is the shortcut's two ends, and then its gain; 0 if it is not free. */
static void try_shortcut(const stations *path, crocket_matrix cuts, crocket_scalar number,
                         dice *d) {
    const planner *p = path->p;
    crocket_trace *trace = p->trace;
    crocket_scalar one = crocket_u32(trace, 1), last = previous(path->count);
    crocket_scalar corner = crocket_mul(roll(d), crocket_cast(previous(last), CROCKET_REAL));
    crocket_scalar middle = station_of(path, crocket_add(crocket_cast(corner, CROCKET_U32), one)),
                   span = roll_between(d, least_span, most_span);
    crocket_scalar begin = crocket_mul_add(roll(d), crocket_neg(span), middle);
    crocket_scalar end = crocket_mul_add(roll(d), span, middle);
    row_range rows = rows_within(path, begin, end);
    crocket_array first =
        end_of_shortcut(path, begin, previous(rows.before), rows.before, happens(d, snapping));
    crocket_array second = end_of_shortcut(path, end, crocket_min(rows.through, last),
                                           previous(rows.through), happens(d, snapping));

    crocket_array from = {first.at, p->n}, to = {second.at, p->n};
    crocket_scalar gain = crocket_sub(crocket_sub(second.at[p->n], first.at[p->n]),
                                      length_of(trace, step_between(trace, from, to)));
    rows = rows_within(path, first.at[p->n], second.at[p->n]);
    crocket_scalar dropped = crocket_cast(crocket_sub(rows.through, rows.before), CROCKET_REAL);
    gain = crocket_mul_add(crocket_sub(dropped, crocket_real(trace, 2)),
                           crocket_real(trace, waypoint_worth), gain);
    line_proof proof = prove_line(p, from, to, crocket_real(trace, 1));
    gain = unless(crocket_less(proof.proved, crocket_u32(trace, PIECES)), gain);
    write_row(trace, cuts, number, joined(trace, joined(trace, first, second), CROCKET_ALL(gain)));
}

/* ---- Taking them ---- */

typedef struct {
    crocket_array ends[2];
    crocket_scalar begin, end, gain;
} shortcut;

static shortcut read_shortcut(const stations *path, crocket_matrix cuts, crocket_scalar number) {
    size_t width = path->table.columns;
    crocket_scalar *row = read_row(path->p->trace, cuts, number, cuts.columns).at;
    return (shortcut){
        {{row, width}, {row + width, width}}, row[width - 1], row[2 * width - 1], row[2 * width]};
}

/* Its two ends take the place of the waypoints between them. Gives the new count. */
static crocket_scalar take(stations path, shortcut cut) {
    crocket_trace *trace = path.p->trace;
    size_t width = path.table.columns;
    row_range rows = rows_within(&path, cut.begin, cut.end);
    crocket_scalar after = crocket_add(rows.before, crocket_u32(trace, 2));
    path.count = crocket_add(after, crocket_sub(path.count, rows.through));

    crocket_matrix next = crocket_matrix_new(trace, CROCKET_REAL, MOST_CORNERS, width);
    crocket_scalar row = each_row(&path), is_before = crocket_less(row, rows.before);
    crocket_array own = read_row(
        trace, path.table,
        crocket_select(is_before, row, crocket_add(rows.through, crocket_sub(row, after))), width);
    for (uint32_t i = 0; i < 2; i++)
        replace_if(crocket_equal(row, crocket_add(rows.before, crocket_u32(trace, i))), own,
                   cut.ends[i]);
    write_row(trace, next, row, own);
    crocket_each_end(trace);

    row = each_row(&path);
    write_row(trace, path.table, row, read_row(trace, next, row, width));
    crocket_each_end(trace);
    return path.count;
}

static void drop_overlapping(const stations *path, crocket_matrix cuts, shortcut taken) {
    crocket_trace *trace = path->p->trace;
    crocket_scalar number = crocket_each(crocket_u32(trace, RAYS));
    shortcut own = read_shortcut(path, cuts, number);
    crocket_scalar is_apart = crocket_less_equal(own.end, taken.begin);
    is_apart = crocket_or(is_apart, crocket_less_equal(taken.end, own.begin));
    crocket_write(cuts, number, crocket_u32(trace, cuts.columns - 1),
                  unless(crocket_not(is_apart), own.gain));
    crocket_each_end(trace);
}

typedef struct {
    crocket_scalar count, gain;
} progress;

static progress take_best(stations path, crocket_matrix cuts) {
    crocket_trace *trace = path.p->trace;
    progress so_far = {path.count, crocket_real(trace, 0)};
    crocket_loop(crocket_u32(trace, CUTS), CROCKET_ALL(so_far));
    path.count = so_far.count;
    crocket_scalar number = crocket_map(crocket_u32(trace, RAYS));
    crocket_reduce_min(crocket_neg(read_shortcut(&path, cuts, number).gain), CROCKET_ALL(number));
    shortcut best = read_shortcut(&path, cuts, number);

    /* A shortcut can add two waypoints. */
    crocket_scalar is_good = crocket_less(crocket_real(trace, waypoint_worth / 10), best.gain);
    is_good = crocket_and(is_good, crocket_less(path.count, crocket_u32(trace, MOST_CORNERS - 1)));
    crocket_if(is_good, CROCKET_ALL(so_far));
    so_far = (progress){take(path, best), crocket_add(so_far.gain, best.gain)};
    drop_overlapping(&path, cuts, best);
    crocket_if_end(trace, CROCKET_ALL(so_far));
    crocket_loop_end_if(crocket_not(is_good), CROCKET_ALL(so_far));
    return so_far;
}

polyline shorten(const planner *p, search_options options, polyline given) {
    crocket_trace *trace = p->trace;
    stations path = {p, crocket_matrix_new(trace, CROCKET_REAL, MOST_CORNERS, p->n + 1),
                     given.count};
    crocket_scalar row = each_row(&path);
    write_row(trace, path.table, row, read_row(trace, given.points, row, p->n));
    crocket_each_end(trace);

    crocket_matrix cuts = crocket_matrix_new(trace, CROCKET_REAL, RAYS, 2 * p->n + 3);
    crocket_scalar is_straight = crocket_less(path.count, crocket_u32(trace, 3));
    crocket_scalar round =
        crocket_loop(unless(is_straight, crocket_u32(trace, MOST_ROUNDS)), CROCKET_ALL(path.count));
    crocket_suggest_rounds(trace, USUAL_ROUNDS);
    crocket_scalar length = measure(&path), number = crocket_each(crocket_u32(trace, RAYS));
    dice d = dice_for(options.random_seed, crocket_u32(trace, UINT32_MAX),
                      crocket_mul_add(round, crocket_u32(trace, RAYS), number));
    try_shortcut(&path, cuts, number, &d);
    crocket_each_end(trace);
    progress made = take_best(path, cuts);
    path.count = made.count;
    crocket_scalar is_done =
        crocket_less(made.gain, crocket_mul(length, crocket_real(trace, least_progress)));
    is_done =
        crocket_and(is_done, crocket_less_equal(path.count, crocket_u32(trace, MOST_WAYPOINTS)));
    crocket_loop_end_if(crocket_or(is_done, crocket_less(path.count, crocket_u32(trace, 3))),
                        CROCKET_ALL(path.count));

    polyline result = {crocket_matrix_new(trace, CROCKET_REAL, MOST_WAYPOINTS, p->n), path.count};
    row = crocket_each(crocket_u32(trace, MOST_WAYPOINTS));
    crocket_array q = waypoint(&path, row);
    replace_if(crocket_less(row, previous(path.count)), q, clamped_to_limits(p, q));
    write_row(trace, result.points, row, q);
    crocket_each_end(trace);
    return result;
}
