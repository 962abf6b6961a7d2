/* The goals of a leg's search.
 *
 *     until there is one, or the budget ends:
 *         if no candidates are left, draw them side by side, and check each
 *         take the few that are the quickest to reach, and distinct
 *         keep those whose approach works */
#include "frontend/algorithms/planning/goals.h"

#include <math.h>

enum { MOST_DRAWS = 8, MOST_ROUNDS = 32 };

/* In radians or metres: two solutions count as one if no coordinate differs by more. */
static const double least_difference = 0.4;

/* For each solution that a goal already has among the best. */
static const double repeat_factor = 1.5;

/* A goal without some clearance counts as so much slower. It has enough if it is still free after
 * the coordinates stray by half of this bend, which is some millimetres at the hand. */
static const double cramped_factor = 1.15, roomy_bend = 0.004;

/* ---- Candidates: a row for each seed, and then one for the leg's start ---- */

/* The columns after those of q. The cost is infinite once a candidate is used. */
enum { COST, WHICH, CAUSE, AFTER_Q };

static crocket_scalar column_of(const motion_problem *problem, crocket_matrix candidates,
                                crocket_scalar row, unsigned column) {
    return crocket_read(candidates, row, crocket_like(row, (double)(problem->p.n + column)));
}

/* The slowest joint decides the time. The others count a little, so that they do not wander. */
static crocket_scalar cost_of(const motion_limits *limits, crocket_array from, crocket_array to) {
    crocket_array times = step_between(limits->trace, from, to);
    for (size_t c = 0; c < times.count; c++)
        times.at[c] = crocket_div(times.at[c], limits->speed.at[c]);
    return crocket_mul_add(length_of(limits->trace, times), crocket_real(limits->trace, 0.1),
                           straight_time(limits, from, to));
}

static void draw_candidates(const motion_problem *problem, leg along, crocket_scalar draw,
                            crocket_matrix candidates) {
    const planner *p = &problem->p;
    crocket_trace *trace = p->trace;
    crocket_scalar row = crocket_each(crocket_u32(trace, candidates.rows)),
                   is_start = crocket_equal(row, crocket_u32(trace, problem->to.seeds));
    candidate c =
        draw_candidate(p, &problem->to, along, (seed){row, draw, problem->search.random_seed});
    replace_if(is_start, c.q, along.start);

    struct {
        crocket_scalar cause, factor;
    } found = {unless(is_start, c.cause), crocket_real(trace, 1)};
    crocket_if(crocket_not(crocket_cast(found.cause, CROCKET_BOOL)), CROCKET_ALL(found));
    verdict check =
        check_piece(p, (piece){c.q, .bend = repeated(trace, crocket_real(trace, roomy_bend), p->n),
                               .may_rest = crocket_and(along.is_last, crocket_not(is_start))});
    found.cause = unless(crocket_not(check.hit), crocket_u32(trace, NOT_FREE));
    found.factor = crocket_select(check.doubt, crocket_real(trace, cramped_factor), found.factor);
    crocket_if_end(trace, CROCKET_ALL(found));

    crocket_scalar after_q[AFTER_Q] = {
        [COST] = crocket_mul(cost_of(&problem->limits, along.start, c.q), found.factor),
        [WHICH] = crocket_cast(c.which, CROCKET_REAL),
        [CAUSE] = crocket_cast(found.cause, CROCKET_REAL)};
    write_row(trace, candidates, row, joined(trace, c.q, CROCKET_ALL(after_q)));
    crocket_each_end(trace);
}

/* The free candidate with the least cost. Gives whether there is one. */
static crocket_scalar find_best(const motion_problem *problem, crocket_matrix candidates,
                                crocket_scalar *best) {
    crocket_trace *trace = problem->p.trace;
    *best = crocket_map(crocket_u32(trace, problem->to.seeds));
    crocket_scalar cost =
        crocket_select(crocket_cast(column_of(problem, candidates, *best, CAUSE), CROCKET_BOOL),
                       crocket_real(trace, INFINITY), column_of(problem, candidates, *best, COST));
    return crocket_is_finite(crocket_reduce_min(cost, CROCKET_ALL(*best)));
}

/* Other solutions for the same goal lose some rank, since all of them may be walled off. */
static void use_up_those_near(const motion_problem *problem, crocket_matrix candidates,
                              crocket_array q, crocket_scalar which) {
    crocket_trace *trace = problem->p.trace;
    crocket_scalar row = crocket_each(crocket_u32(trace, problem->to.seeds)),
                   is_near = crocket_equal(column_of(problem, candidates, row, WHICH), which),
                   cost = column_of(problem, candidates, row, COST);
    if (problem->to.goal_count > 1)
        cost = crocket_select(is_near, crocket_mul(cost, crocket_like(cost, repeat_factor)), cost);
    crocket_array other = read_row(trace, candidates, row, q.count);
    for (size_t c = 0; c < q.count; c++)
        is_near = crocket_and(is_near, crocket_less(crocket_abs(crocket_sub(other.at[c], q.at[c])),
                                                    crocket_real(trace, least_difference)));
    crocket_write(candidates, row, crocket_u32(trace, (uint32_t)q.count + COST),
                  crocket_select(is_near, crocket_real(trace, INFINITY), cost));
    crocket_each_end(trace);
}

/* Fills the goals, and gives their count. */
static crocket_scalar take_best(const motion_problem *problem, crocket_matrix candidates,
                                const chosen_goals *chosen) {
    crocket_trace *trace = problem->p.trace;
    crocket_scalar count = crocket_u32(trace, 0), best;
    crocket_loop(crocket_u32(trace, chosen->goals.points.rows), CROCKET_ALL(count));
    crocket_scalar is_found = find_best(problem, candidates, &best);
    crocket_array q = read_row(trace, candidates, best, problem->p.n);
    crocket_scalar which = column_of(problem, candidates, best, WHICH);
    write_row(trace, chosen->goals.points, count, q);
    crocket_write(chosen->facts, count, crocket_u32(trace, WHICH_GOAL),
                  crocket_cast(which, CROCKET_U32));
    if (problem->to.seeds > 1)
        use_up_those_near(problem, candidates, q, which);
    count = crocket_add(count, crocket_cast(is_found, CROCKET_U32));
    crocket_loop_end_if(crocket_not(is_found), CROCKET_ALL(count));
    return count;
}

/* ---- Approaches ---- */

/* Gives a row for each goal: where its line ends or fails, the cause, and `may_rest`. */
static crocket_matrix draw_approaches(const motion_problem *problem, leg along,
                                      const chosen_goals *chosen, crocket_scalar count) {
    crocket_trace *trace = problem->p.trace;
    size_t n = problem->p.n;
    uint32_t most = chosen->goals.points.rows;
    crocket_matrix ends = crocket_matrix_new(trace, CROCKET_REAL, most, n + 2);
    crocket_scalar k = crocket_each(crocket_min(count, crocket_u32(trace, most)));
    end_line line = draw_approach(&problem->lines, read_row(trace, chosen->goals.points, k, n),
                                  along.is_last, chosen->lines, k);
    failure stop = line.drawn.stop;
    crocket_scalar kind[] = {stop.is->cause, stop.is->may_rest};
    write_row(trace, ends, k,
              joined(trace, stop.q, cast_all(trace, CROCKET_ALL(kind), CROCKET_REAL)));
    crocket_write(chosen->facts, k, crocket_u32(trace, LINE_NUMBER), k);
    crocket_write(chosen->facts, k, crocket_u32(trace, LINE_COUNT), line.drawn.count);
    crocket_write(chosen->facts, k, crocket_u32(trace, IS_RESTING),
                  crocket_cast(line.is_resting, CROCKET_U32));
    crocket_each_end(trace);
    return ends;
}

/* Keeps the goals whose approach works, and moves each to where that begins. Gives their count.
 * `first_failure` gets the failure of the best that does not. */
static crocket_scalar keep_approachable(const motion_problem *problem, leg along,
                                        const chosen_goals *chosen, crocket_scalar count,
                                        failure first_failure) {
    crocket_trace *trace = problem->p.trace;
    size_t n = problem->p.n;
    crocket_matrix ends = draw_approaches(problem, along, chosen, count);
    crocket_scalar kept = crocket_u32(trace, 0);
    crocket_array state = joined(trace, first_failure.all, CROCKET_ALL(kept));
    crocket_scalar k = crocket_loop(count, state);
    kept = state.at[state.count - 1];

    crocket_array end = read_row(trace, ends, k, n + 2);
    failure stop = failure_at(trace, 0, CROCKET_PLACE_APPROACH, (crocket_array){end.at, n});
    stop.is->cause = crocket_cast(end.at[n], CROCKET_U32);
    stop.is->may_rest = crocket_cast(end.at[n + 1], CROCKET_BOOL);
    fail_if(has_failed(stop), failure_in(state, n), stop);
    write_row(trace, chosen->goals.points, kept, stop.q);
    write_row(trace, chosen->facts, kept, read_row(trace, chosen->facts, k, FACTS));

    state.at[state.count - 1] =
        crocket_add(kept, crocket_cast(crocket_not(has_failed(stop)), CROCKET_U32));
    crocket_loop_end(trace, state);
    assign(first_failure.all, state);
    return state.at[state.count - 1];
}

/* ---- Why there is no goal ---- */

/* The quickest of the candidates with the highest cause, since those came nearest to success. */
static failure blame_destination(const motion_problem *problem, leg along,
                                 crocket_matrix candidates) {
    crocket_trace *trace = problem->p.trace;
    const double longest = 1000;
    crocket_scalar row = crocket_map(crocket_u32(trace, problem->to.seeds));
    crocket_reduce_min(crocket_mul_add(column_of(problem, candidates, row, CAUSE),
                                       crocket_real(trace, -longest),
                                       crocket_min(column_of(problem, candidates, row, COST),
                                                   crocket_real(trace, longest - 1))),
                       CROCKET_ALL(row));
    failure f =
        rejected_end(trace, CROCKET_PLACE_GOAL, read_row(trace, candidates, row, problem->p.n));
    f.is->cause = crocket_cast(column_of(problem, candidates, row, CAUSE), CROCKET_U32);
    f.is->may_rest = crocket_and(f.is->may_rest, along.is_last);
    f.is->where = crocket_select(along.is_last, f.is->where,
                                 crocket_add(along.number, crocket_u32(trace, CROCKET_PLACE_VIA)));
    return f;
}

/* ---- The rounds ---- */

static chosen_goals room_for_goals(const motion_problem *problem) {
    crocket_trace *trace = problem->p.trace;
    unsigned most = problem->to.seeds < MOST_GOALS ? problem->to.seeds : MOST_GOALS;
    chosen_goals chosen = {
        .goals = {.points = crocket_matrix_new(trace, CROCKET_REAL, most, problem->p.n)},
        .facts = crocket_matrix_new(trace, CROCKET_U32, most, FACTS)};
    if (problem->lines.approach)
        chosen.lines = new_line_rows(&problem->lines.follower, most);
    return chosen;
}

typedef struct {
    crocket_scalar draws, count; /* and of the goals */
    crocket_scalar has_more;     /* candidates that are not used */
    crocket_scalar start_is_blocked;
} outcome;

/* Gives whether it is the last. */
static crocket_scalar run_round(const motion_problem *problem, leg along, crocket_matrix candidates,
                                const chosen_goals *chosen, outcome *so_far, failure of_approach) {
    crocket_trace *trace = problem->p.trace;
    crocket_scalar needs_draw = crocket_not(so_far->has_more);
    crocket_if(needs_draw, CROCKET_ALL(so_far->draws));
    draw_candidates(problem, along, so_far->draws, candidates);
    so_far->draws = crocket_add(so_far->draws, crocket_u32(trace, 1));
    crocket_if_end(trace, CROCKET_ALL(so_far->draws));
    so_far->start_is_blocked = crocket_cast(
        column_of(problem, candidates, crocket_u32(trace, problem->to.seeds), CAUSE), CROCKET_BOOL);

    so_far->count = take_best(problem, candidates, chosen);
    so_far->has_more = crocket_equal(so_far->count, crocket_u32(trace, MOST_GOALS));
    if (problem->lines.approach)
        so_far->count = keep_approachable(problem, along, chosen, so_far->count, of_approach);

    crocket_scalar most_draws = crocket_u32(trace, problem->to.are_poses ? MOST_DRAWS : 1),
                   is_spent = crocket_and(crocket_not(so_far->has_more),
                                          crocket_equal(so_far->draws, most_draws));
    return crocket_or(crocket_or(is_spent, so_far->start_is_blocked),
                      crocket_cast(so_far->count, CROCKET_BOOL));
}

chosen_goals choose_goals(const motion_problem *problem, leg along, failure f) {
    crocket_trace *trace = problem->p.trace;
    size_t n = problem->p.n;
    chosen_goals chosen = room_for_goals(problem);
    crocket_matrix candidates =
        crocket_matrix_new(trace, CROCKET_REAL, problem->to.seeds + 1, n + AFTER_Q);
    crocket_scalar zero = crocket_u32(trace, 0), no = crocket_cast(zero, CROCKET_BOOL);
    outcome nothing = {zero, zero, no, no};
    crocket_array state =
        joined(trace, failure_at(trace, CROCKET_CAUSE_NONE, CROCKET_PLACE_NONE, along.start).all,
               CROCKET_ALL(nothing));
    failure of_approach = failure_in(state, n);
    outcome *so_far = (outcome *)(state.at + of_approach.all.count);

    crocket_loop(unless(has_failed(f), crocket_u32(trace, MOST_ROUNDS)), state);
    crocket_suggest_rounds(trace, 1);
    crocket_loop_end_if(run_round(problem, along, candidates, &chosen, so_far, of_approach), state);

    fail_if(so_far->start_is_blocked, f,
            failure_at(trace, NOT_FREE, CROCKET_PLACE_START, along.start));
    crocket_if(crocket_equal(so_far->count, zero), f.all);
    crocket_suggest_rounds(trace, 0.001);
    fail_if(has_failed(of_approach), f, of_approach);
    fail_if(crocket_not(no), f, blame_destination(problem, along, candidates));
    crocket_if_end(trace, f.all);
    chosen.goals.count = unless(has_failed(f), so_far->count);
    return chosen;
}
