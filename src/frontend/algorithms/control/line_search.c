/* The forward pass. Lanes roll the policy out with several lengths of step, side by side, and then
 * share the costs of all their knots. */
#include "frontend/algorithms/control/control.h"

#include "frontend/trace/unset_matrix.h"

#include <math.h>

/* The first replays the plan's controls without feedback, and wins ties. So no cost rises. */
static const double lengths[] = {0, 1, 0.6, 0.35, 0.2, 0.1, 0.03, 0.005};
enum { TRIALS = sizeof lengths / sizeof *lengths };

static crocket_scalar length_of_trial(crocket_trace *trace, crocket_scalar trial) {
    crocket_scalar all[TRIALS];
    for (int t = 0; t < TRIALS; t++)
        all[t] = crocket_real(trace, lengths[t]);
    return crocket_pick(CROCKET_ALL(all), trial);
}

/* u = the plan's + policy (x, length). Lanes share the controls, and pass them through the trial's
 * row. */
static crocket_array controls_at(const optimizer *o, crocket_scalar k, plan_row now,
                                 crocket_scalar length, crocket_matrix trials, crocket_scalar row) {
    crocket_trace *trace = o->trace;
    const uint32_t first = o->n_q + o->n_v;
    crocket_array z =
        joined(trace, state_change(o, read_plan(o, o->plan, k), now), CROCKET_ALL(length));
    crocket_scalar i = crocket_each(crocket_u32(trace, o->controls)),
                   change = crocket_real(trace, 0),
                   u = crocket_read(o->plan, plus(k, 1), plus(i, first));
    crocket_array gains =
        read_columns(trace, o->policy, crocket_add(times(k, o->controls), i), 0, o->states + 1);
    for (size_t j = z.count; j-- > 0;)
        change = crocket_mul_add(gains.at[j], z.at[j], change);
    u = crocket_select(crocket_cast(length, CROCKET_BOOL), crocket_add(u, change), u);
    crocket_write(trials, row, plus(i, first),
                  o->bounds.count ? within_bound(u, crocket_pick(o->bounds, i)) : u);
    crocket_each_end(trace);
    return read_columns(trace, trials, row, first, o->controls);
}

/* An odd stride and an odd width put the trials in different banks of shared memory. */
static crocket_scalar row_of(const optimizer *o, crocket_scalar trial, crocket_scalar k) {
    return crocket_add(times(trial, o->steps | 1), k);
}

static void roll_out(const optimizer *o, crocket_matrix trials) {
    crocket_trace *trace = o->trace;
    crocket_scalar trial = crocket_each(crocket_u32(trace, TRIALS)),
                   length = length_of_trial(trace, trial);
    crocket_array state = joined(trace, o->problem->q, o->problem->qd);
    const plan_row now = {.q = {state.at, o->n_q}, .qd = {state.at + o->n_q, o->n_v}};
    crocket_scalar k = crocket_loop(crocket_u32(trace, o->steps), state);
    crocket_scalar row = row_of(o, trial, k);
    plan_row after = take_step(o, now, controls_at(o, k, now, length, trials, row));
    write_columns(trials, row, 0, joined(trace, after.q, after.qd));
    assign(now.q, after.q);
    assign(now.qd, after.qd);
    crocket_loop_end(trace, state);
    crocket_each_end(trace);
}

/* A knot_cost for each trial and step. A cost need not depend on every number of its row, so one
 * that is not finite spoils it here. */
static void price(const optimizer *o, crocket_matrix trials, crocket_matrix costs) {
    crocket_trace *trace = o->trace;
    crocket_scalar trial = crocket_each(crocket_u32(trace, TRIALS)),
                   k = crocket_each(crocket_u32(trace, o->steps)), row = row_of(o, trial, k);
    plan_row after = read_plan(o, trials, row);
    knot_cost own = cost_of_knot(o, k, after);
    crocket_scalar size = squared_norm((crocket_array){after.q.at, row_width(o)}, own.cost);
    own.cost = crocket_select(crocket_is_finite(size), own.cost, crocket_real(trace, NAN));
    own.violations =
        crocket_select(crocket_is_finite(size), own.violations, crocket_real(trace, 1));
    write_columns(costs, row, 0, CROCKET_ALL(own));
    crocket_each_end(trace);
    crocket_each_end(trace);
}

static knot_cost total_of(const optimizer *o, crocket_matrix costs, crocket_scalar trial) {
    knot_cost total;
    const crocket_array sums = CROCKET_ALL(total);
    crocket_set_zero(o->trace, sums);
    crocket_scalar k = crocket_loop(crocket_u32(o->trace, o->steps), sums);
    crocket_array own = read_columns(o->trace, costs, row_of(o, trial, k), 0, costs.columns);
    assign(sums, scale_add(o->trace, own, crocket_real(o->trace, 1), sums));
    crocket_loop_end(o->trace, sums);
    return total;
}

typedef struct {
    crocket_scalar trial;
    standing standing;
} winner;

static winner cheapest(const optimizer *o, crocket_matrix costs, crocket_scalar count,
                       crocket_scalar firmness, crocket_scalar may_violate) {
    winner w = {.trial = crocket_map(count)};
    knot_cost total = total_of(o, costs, w.trial);
    w.standing.is_violated = crocket_cast(total.violations, CROCKET_BOOL);
    w.standing.cost = crocket_select(crocket_or(may_violate, crocket_not(w.standing.is_violated)),
                                     crocket_mul_add(firmness, total.penalty, total.cost),
                                     crocket_real(o->trace, NAN));
    w.standing.cost = crocket_reduce_min(w.standing.cost, CROCKET_ALL(w));
    w.trial = at_most(w.trial, TRIALS - 1);
    return w;
}

static void adopt(const optimizer *o, crocket_matrix plan, crocket_matrix trials,
                  crocket_scalar trial) {
    crocket_scalar k = crocket_each(crocket_u32(o->trace, o->steps)),
                   i = crocket_each(crocket_u32(o->trace, row_width(o)));
    crocket_write(plan, plus(k, 1), i, crocket_read(trials, row_of(o, trial, k), i));
    crocket_each_end(o->trace);
    crocket_each_end(o->trace);
}

/* Once the best plan keeps the constraints, no saving buys a violation. The first is the start. */
static void keep_best(const optimizer *o, crocket_matrix trials, crocket_matrix costs,
                      crocket_scalar count, standing *best) {
    crocket_trace *trace = o->trace;
    crocket_scalar start_violates = crocket_cast(
                       total_of(o, costs, crocket_u32(trace, 0)).violations, CROCKET_BOOL),
                   may_violate = crocket_select(crocket_is_finite(best->cost), best->is_violated,
                                                start_violates);
    const winner firm = cheapest(o, costs, count, crocket_real(trace, 1), may_violate);
    crocket_if(crocket_less(firm.standing.cost, best->cost), CROCKET_ALL(*best));
    *best = firm.standing;
    adopt(o, o->best, trials, firm.trial);
    crocket_if_end(trace, CROCKET_ALL(*best));
}

step_taken try_step_lengths(const optimizer *o, crocket_scalar may_move, crocket_scalar firmness,
                            standing *best) {
    crocket_trace *trace = o->trace;
    const size_t rows = (size_t)TRIALS * (o->steps | 1);
    crocket_matrix trials = unset_matrix(trace, CROCKET_REAL, rows, row_width(o) | 1),
                   costs = unset_matrix(trace, CROCKET_REAL, rows,
                                        sizeof(knot_cost) / sizeof(crocket_scalar));
    roll_out(o, trials);
    price(o, trials, costs);

    const crocket_scalar count =
        crocket_select(may_move, crocket_u32(trace, TRIALS), crocket_u32(trace, 1));
    const winner next =
        cheapest(o, costs, count, firmness, crocket_constant(trace, CROCKET_BOOL, true));
    adopt(o, o->plan, trials, next.trial);
    if (o->cost.has_constraints)
        keep_best(o, trials, costs, count, best);
    else
        *best = next.standing;
    return (step_taken){length_of_trial(trace, next.trial), next.standing.cost};
}
