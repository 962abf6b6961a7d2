/* The rows of a plan, the dynamics between them, and their linear and quadratic models. */
#include "frontend/algorithms/control/control.h"

crocket_array read_columns(crocket_trace *trace, crocket_matrix matrix, crocket_scalar row,
                           uint32_t first, uint32_t count) {
    crocket_array values = crocket_array_new(trace, count);
    for (uint32_t i = 0; i < count; i++)
        values.at[i] = crocket_read(matrix, row, crocket_u32(trace, first + i));
    return values;
}

void write_columns(crocket_matrix matrix, crocket_scalar row, uint32_t first,
                   crocket_array values) {
    for (uint32_t i = 0; i < values.count; i++)
        crocket_write(matrix, row, crocket_like(row, first + i), values.at[i]);
}

static plan_row as_row(const optimizer *o, crocket_scalar *all) {
    return (plan_row){{all, o->n_q}, {all + o->n_q, o->n_v}, {all + o->n_q + o->n_v, o->controls}};
}

plan_row read_plan(const optimizer *o, crocket_matrix plan, crocket_scalar row) {
    return as_row(o, read_columns(o->trace, plan, row, 0, row_width(o)).at);
}

void write_plan(crocket_matrix plan, crocket_scalar row, plan_row values) {
    write_columns(plan, row, 0, values.q);
    write_columns(plan, row, (uint32_t)values.q.count, values.qd);
    write_columns(plan, row, (uint32_t)(values.q.count + values.qd.count), values.u);
}

crocket_array efforts_of(const optimizer *o, crocket_trace *trace, crocket_array u) {
    crocket_array tau = crocket_zeros(trace, o->n_v);
    for (uint32_t i = 0; i < o->controls; i++)
        tau.at[o->actuated[i]] = u.at[i];
    return tau;
}

/* Unlike min and max, selections keep a NaN, so that no garbage becomes a full torque. */
crocket_scalar within_bound(crocket_scalar u, crocket_scalar most) {
    crocket_scalar least = crocket_neg(most);
    return crocket_select(crocket_less(most, u), most,
                          crocket_select(crocket_less(u, least), least, u));
}

crocket_array controls_of(const optimizer *o, crocket_array tau) {
    crocket_array u = crocket_array_new(o->trace, o->controls);
    for (uint32_t i = 0; i < o->controls; i++) {
        u.at[i] = tau.at[o->actuated[i]];
        u.at[i] = o->bounds.count ? within_bound(u.at[i], o->bounds.at[i]) : u.at[i];
    }
    return u;
}

crocket_array state_change(const optimizer *o, plan_row from, plan_row to) {
    crocket_results apart =
        crocket_call(o->trace, "difference", NULL,
                     (crocket_argument[]){{"q_from", from.q}, {"q_to", to.q}, {0}});
    return joined(o->trace, crocket_result(o->trace, apart, "step", o->n_v),
                  step_between(o->trace, from.qd, to.qd));
}

/* Of `rollout` or `step_derivatives`, with these settings and the problem's. */
static crocket_results call_step(const optimizer *o, const char *algorithm,
                                 const crocket_setting *own, plan_row before, crocket_array u,
                                 crocket_scalar dt) {
    const crocket_setting *lists[] = {own, o->problem->dynamics};
    size_t count = 0;
    for (int l = 0; l < 2; l++)
        for (const crocket_setting *s = lists[l]; s && s->key; s++)
            count++;
    crocket_setting *all = crocket_trace_allocate(o->trace, count + 1, sizeof *all), *next = all;
    for (int l = 0; l < 2; l++)
        for (const crocket_setting *s = lists[l]; s && s->key; s++)
            *next++ = *s;
    return crocket_call(o->trace, algorithm, all,
                        (crocket_argument[]){{"q", before.q},
                                             {"qd", before.qd},
                                             {"tau", efforts_of(o, o->trace, u)},
                                             {"dt", CROCKET_ALL(dt)},
                                             {0}});
}

plan_row take_step(const optimizer *o, plan_row before, crocket_array u) {
    const crocket_setting once[] = {{"steps", "1"}, {"dt", "input"}, {0}};
    crocket_results step = call_step(o, "rollout", once, before, u, o->problem->dt);
    return (plan_row){crocket_result(o->trace, step, "q_traj", o->n_q),
                      crocket_result(o->trace, step, "qd_traj", o->n_v), u};
}

/* A function of its own keeps a large robot's kernel short enough for a team. It takes two rows of
 * the plan, and gives the rows of (A gap B). */
static void trace_linear_step(crocket_trace *trace, void *outer) {
    optimizer o = *(const optimizer *)outer;
    o.trace = trace;
    const uint32_t n = o.states;
    crocket_scalar *rows = crocket_input(trace, "ilqr_plan", 2 * (size_t)o.plan.columns).at;
    const plan_row before = as_row(&o, rows), after = as_row(&o, rows + o.plan.columns);
    const crocket_scalar dt = crocket_input(trace, "ilqr_dt", 1).at[0],
                         has_gaps = crocket_cast(crocket_input(trace, "ilqr_has_gaps", 1).at[0],
                                                 CROCKET_BOOL);
    crocket_results step = call_step(&o, "step_derivatives", NULL, before, after.u, dt);
    crocket_array A = crocket_result(trace, step, "A", (size_t)n * n),
                  B = crocket_result(trace, step, "B", (size_t)n * o.n_v);
    plan_row reached = {.q = crocket_result(trace, step, "q_next", o.n_q),
                        .qd = crocket_result(trace, step, "qd_next", o.n_v)};
    crocket_array gap = crocket_zeros(trace, n);
    replace_if(has_gaps, gap, state_change(&o, after, reached));

    crocket_port linear = crocket_declare(trace, "ilqr_linear", CROCKET_OUTPUT, CROCKET_REAL,
                                          (crocket_shape){.rank = 2, .extent = {n, o.size}});
    for (uint32_t i = 0; i < n; i++)
        for (uint32_t j = 0; j < o.size; j++) {
            crocket_scalar value = j < n    ? A.at[j * n + i]
                                   : j == n ? gap.at[i]
                                            : B.at[(uint32_t)o.actuated[j - n - 1] * n + i];
            crocket_store(linear, crocket_u32(trace, i * o.size + j), value);
        }
}

void linearize(const optimizer *o, crocket_scalar has_gaps, crocket_scalar firmness) {
    optimizer own = *o;
    crocket_function linear_step =
        crocket_function_trace(o->trace, "linear_step", trace_linear_step, &own);
    crocket_scalar dt = o->problem->dt, gaps = crocket_cast(has_gaps, CROCKET_REAL),
                   k = crocket_each(crocket_u32(o->trace, o->steps));
    crocket_function_call(
        linear_step,
        (crocket_argument[]){
            {"ilqr_dt", CROCKET_ALL(dt)}, {"ilqr_has_gaps", CROCKET_ALL(gaps)}, {0}},
        (crocket_row_argument[]){
            {"ilqr_plan", o->plan, k}, {"ilqr_linear", o->dynamics, times(k, o->states)}, {0}});
    crocket_each_end(o->trace);

    k = crocket_each(crocket_u32(o->trace, o->steps));
    write_columns(o->cost_model, k, 0,
                  model_of_knot(o, k, read_plan(o, o->plan, plus(k, 1)), firmness));
    crocket_each_end(o->trace);
}
