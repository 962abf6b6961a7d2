/* Passing a via-point, or the end of a kept line, without a stop. Rounding its corner would miss
 * it, so the route goes straight on through it, as through a gate, and has its corners on either
 * side:
 *
 *     entry ---- waypoint ---- exit
 *       /                         \
 *     off                          on       where the old lines are left, and met again */
#include "frontend/algorithms/planning/timing.h"

#include <math.h>

enum { OFF, ENTRY, WAYPOINT, EXIT, ON, GATE_POINTS };
enum { SIZES = 3 /* each half the last */, LINE_PARTS = 4, PART_CHECKS = 6 };

/* Finite, so that the optimiser leaves the entry and the exit where they are. */
static const double any_leeway = 1e9;

/* At top speed, the way from a waypoint to its exit takes these shares of the time that the robot
 * needs to gain that speed, and of a ramp. The old line is met so many times as far away. */
static const double rise_share = 0.2, ramp_share = 1, detour = 2;

typedef struct {
    const planner *p;
    const motion_limits *limits;
    route way;
    crocket_matrix halves; /* by row: how far its gate reaches each way, or 0 */
} gates;

/* One of a waypoint's two lines. A line that is kept, or missing, is not open. */
typedef struct {
    crocket_scalar is_open, length;
    crocket_array velocity; /* at top speed */
} side;

static side side_of(const gates *g, crocket_scalar from, crocket_scalar to) {
    crocket_trace *trace = g->p->trace;
    crocket_array step = step_between(trace, read_row(trace, g->way.points, from, g->p->n),
                                      read_row(trace, g->way.points, to, g->p->n));
    crocket_scalar length = at_least(largest_ratio(trace, step, g->limits->speed), 1e-18);
    return (side){crocket_equal(entry(g->way.is_kept, to), crocket_u32(trace, 0)), length,
                  scaled_by(trace, step, crocket_reciprocal(length))};
}

typedef struct {
    crocket_array q, velocity; /* with which it is passed */
    side in, out;
} passage;

static passage passage_at(const gates *g, crocket_scalar row) {
    crocket_trace *trace = g->p->trace;
    passage at = {read_row(trace, g->way.points, row, g->p->n),
                  .in = side_of(g, preceding(row), row)};
    at.out = side_of(g, row, plus(row, 1));
    at.velocity = scale_add(trace, step_between(trace, at.in.velocity, at.out.velocity),
                            crocket_real(trace, 0.5), at.in.velocity);
    replace_if(crocket_not(at.in.is_open), at.velocity, at.in.velocity);
    replace_if(crocket_not(at.out.is_open), at.velocity, at.out.velocity);
    return at;
}

/* A side that is not open has its two points at the waypoint. */
static void set_gate(crocket_trace *trace, passage at, crocket_scalar half,
                     crocket_array points[GATE_POINTS]) {
    crocket_scalar back = unless(crocket_not(at.in.is_open), crocket_neg(half)),
                   ahead = unless(crocket_not(at.out.is_open), half);
    points[OFF] = scale_add(trace, at.in.velocity, times(back, detour), at.q);
    points[ENTRY] = scale_add(trace, at.velocity, back, at.q);
    points[WAYPOINT] = at.q;
    points[EXIT] = scale_add(trace, at.velocity, ahead, at.q);
    points[ON] = scale_add(trace, at.out.velocity, times(ahead, detour), at.q);
}

/* It leaves more than half of each line to the gate at the other end. */
static crocket_scalar widest_half(const gates *g, passage at) {
    const motion_limits *limits = g->limits;
    crocket_scalar rise = largest_ratio(limits->trace, at.velocity, limits->acceleration),
                   half = crocket_add(times(rise, rise_share),
                                      times(longest_ramp(limits), ramp_share));
    const side sides[] = {at.in, at.out};
    for (int s = 0; s < 2; s++)
        half = crocket_select(sides[s].is_open,
                              crocket_min(half, times(sides[s].length, 0.45 / detour)), half);
    return half;
}

static crocket_scalar is_gate_free(const gates *g, passage at, crocket_scalar half) {
    crocket_trace *trace = g->p->trace;
    crocket_array points[GATE_POINTS];
    set_gate(trace, at, half, points);
    crocket_scalar k = crocket_map(crocket_u32(trace, (GATE_POINTS - 1) * LINE_PARTS)),
                   line = crocket_div(k, crocket_u32(trace, LINE_PARTS));
    crocket_array from = copy_of(trace, points[OFF]), to = copy_of(trace, points[ENTRY]);
    for (int i = ENTRY; i < ON; i++) {
        replace_if(crocket_equal(line, crocket_like(line, i)), from, points[i]);
        replace_if(crocket_equal(line, crocket_like(line, i)), to, points[i + 1]);
    }
    crocket_scalar is_open = crocket_select(crocket_less(line, crocket_like(line, WAYPOINT)),
                                            at.in.is_open, at.out.is_open);
    crocket_scalar width = crocket_real(trace, 1.0 / LINE_PARTS),
                   first = crocket_mul(as_real(crocket_sub(k, times(line, LINE_PARTS))), width);
    proof_task task = {line_as_cubic(trace, from, to), first, width, PART_CHECKS,
                       .is_needless = crocket_not(is_open)};
    crocket_scalar is_good =
        crocket_and(prove_curve(g->p, task).is_free, is_within_limits(g->p, to));
    return crocket_not(crocket_reduce_any(crocket_not(is_good), (crocket_array){0}));
}

/* The widest gate that is free, at each waypoint that needs one. */
static void size_gates(const gates *g) {
    crocket_trace *trace = g->p->trace;
    crocket_scalar row = crocket_each(rows_in_use(&g->way));
    passage at = passage_at(g, row);
    crocket_scalar needs_one = crocket_and(
        crocket_and(is_inner_row(&g->way, row), crocket_is_finite(entry(g->way.leeway, row))),
        crocket_or(at.in.is_open, at.out.is_open));
    crocket_scalar widest = widest_half(g, at), half = crocket_real(trace, 0);
    crocket_scalar size =
        crocket_loop(unless(crocket_not(needs_one), crocket_u32(trace, SIZES)), CROCKET_ALL(half));
    crocket_suggest_rounds(trace, 0.3);
    half = crocket_div(widest, as_real(crocket_shift_left(crocket_u32(trace, 1), size)));
    crocket_scalar is_free = is_gate_free(g, at, half);
    half = unless(crocket_not(is_free), half);
    crocket_loop_end_if(is_free, CROCKET_ALL(half));
    set_entry(g->halves, row, half);
    crocket_each_end(trace);
}

/* Copies the route, with as many of the gates as it has room for. Gives its new count. */
static crocket_scalar insert_gates(const gates *g, const route *way) {
    crocket_trace *trace = g->p->trace;
    crocket_scalar count = crocket_u32(trace, 0), zero = crocket_real(trace, 0);
    crocket_scalar row = crocket_loop(rows_in_use(&g->way), CROCKET_ALL(count));
    crocket_scalar needed =
                       plus(crocket_add(count, crocket_sub(g->way.count, row)), GATE_POINTS - 1),
                   half = entry(g->halves, row);
    crocket_scalar has_gate = crocket_and(
        crocket_less(zero, half), crocket_less_equal(needed, crocket_u32(trace, way->points.rows)));
    passage at = passage_at(g, row);
    crocket_array points[GATE_POINTS];
    set_gate(trace, at, half, points);
    for (int i = 0; i < GATE_POINTS; i++) {
        crocket_scalar leeway = crocket_real(trace, i == OFF || i == ON ? INFINITY : any_leeway);
        write_row(trace, way->points, count, points[i]);
        set_entry(way->leeway, count, i == WAYPOINT ? entry(g->way.leeway, row) : leeway);
        crocket_scalar stays = crocket_and(has_gate, i < WAYPOINT ? at.in.is_open : at.out.is_open);
        count =
            i == WAYPOINT ? plus(count, 1) : crocket_add(count, crocket_cast(stays, CROCKET_U32));
    }
    crocket_loop_end(trace, CROCKET_ALL(count));
    return count;
}

void add_gates(const planner *p, const motion_limits *limits, route *way) {
    gates g = {p, limits, without_repeats(limits, way),
               crocket_matrix_new(p->trace, CROCKET_REAL, way->points.rows, 1)};
    size_gates(&g);
    way->count = insert_gates(&g, way);
    way->resting[0] = g.way.resting[0];
    way->resting[1] = g.way.resting[1];
}
