/* A user's costs, and their derivatives.
 *
 * Each term becomes a function of its own, by running the user's code again and keeping only that
 * term. Its derivative is then inlined once for each residual, with a constant seed. So zeros fold
 * away, and a cheap term never repeats the work of a costly one. */
#include "frontend/algorithms/control/control.h"

#include <math.h>

enum { MOST_TERMS = 64, MOST_RESIDUALS = 1024 };

/* A penalty is squares too. */
typedef enum { PLAIN, SQUARES, PENALTY } term_kind;

typedef struct {
    term_kind kind;
    crocket_array values;
} cost_term;

struct crocket_costs {
    crocket_trace *trace;
    crocket_knot knot;
    cost_term terms[MOST_TERMS];
    uint32_t count;
    size_t residuals;
    crocket_scalar is_violated;
};

/* ---- Adding terms ---- */

static void add_term(crocket_costs *costs, cost_term term) {
    costs->residuals += term.values.count;
    if (costs->count == MOST_TERMS || costs->residuals > MOST_RESIDUALS)
        crocket_trace_fail(costs->trace, CROCKET_UNSUPPORTED,
                           "a step's cost has at most %d terms, and %d residuals in all",
                           MOST_TERMS, MOST_RESIDUALS);
    else if (term.values.count)
        costs->terms[costs->count++] = term;
}

static void refuse_negative(crocket_trace *trace, crocket_scalar x, const char *what) {
    double value;
    if (crocket_is_known(x, &value) && !(value >= 0 && isfinite(value)))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "a term's %s must be finite and not negative, and is %g", what, value);
}

/* A bad weight that is not a constant has no root, which makes the problem invalid. */
static void add_weighted(crocket_costs *costs, term_kind kind, crocket_scalar weight,
                         crocket_array residuals) {
    crocket_trace *trace = costs->trace;
    refuse_negative(trace, weight, "weight");
    add_term(costs, (cost_term){kind, scale_add(trace, residuals, crocket_sqrt(weight),
                                                crocket_zeros(trace, residuals.count))});
}

void crocket_add_squares(crocket_costs *costs, crocket_scalar weight, crocket_array residuals) {
    add_weighted(costs, SQUARES, weight, residuals);
}

void crocket_add_cost(crocket_costs *costs, crocket_scalar cost) {
    add_term(costs, (cost_term){PLAIN, copy_of(costs->trace, CROCKET_ALL(cost))});
}

/* It starts as a parabola, which Newton's method follows far better than a kink, and goes on as a
 * line. A NaN stays one, and counts as a violation. An infinite clearance is kept out of the
 * products, where it would spoil the derivative. */
static crocket_scalar shortfall(crocket_costs *costs, crocket_scalar clearance,
                                crocket_scalar margin) {
    crocket_scalar zero = crocket_real(costs->trace, 0);
    costs->is_violated =
        crocket_or(costs->is_violated, crocket_not(crocket_less_equal(zero, clearance)));
    crocket_scalar is_clear = crocket_less_equal(margin, clearance),
                   depth = crocket_select(is_clear, zero, crocket_sub(margin, clearance)),
                   within = crocket_div(crocket_mul(depth, depth), margin),
                   past = crocket_sub(times(depth, 2), margin);
    return crocket_select(is_clear, zero,
                          crocket_select(crocket_less(zero, clearance), within, past));
}

void crocket_add_constraints(crocket_costs *costs, crocket_scalar weight, crocket_scalar margin,
                             crocket_array clearances) {
    crocket_trace *trace = costs->trace;
    refuse_negative(trace, margin, "margin");
    margin = crocket_select(crocket_less_equal(crocket_real(trace, 0), margin), margin,
                            crocket_real(trace, NAN));
    crocket_array residuals = crocket_array_new(trace, clearances.count);
    for (size_t i = 0; i < clearances.count; i++)
        residuals.at[i] = shortfall(costs, clearances.at[i], margin);
    add_weighted(costs, PENALTY, weight, residuals);
}

/* At most one of the two ends is near, so they share a residual. */
static crocket_scalar beyond(crocket_costs *costs, crocket_scalar x, double lower, double upper) {
    crocket_scalar sum = crocket_real(costs->trace, 0),
                   margin =
                       crocket_like(sum, isfinite(upper - lower) ? (upper - lower) / 100 : 0.05);
    if (isfinite(lower))
        sum = shortfall(costs, plus(x, -lower), margin);
    if (isfinite(upper))
        sum = crocket_add(sum, shortfall(costs, plus(crocket_neg(x), upper), margin));
    return sum;
}

void crocket_add_joint_limits(crocket_costs *costs, crocket_scalar weight) {
    crocket_trace *trace = costs->trace;
    crocket_rely_on(trace, CROCKET_LIMITS);
    const size_t n = costs->knot.qd.count;
    crocket_array residuals = crocket_zeros(trace, 2 * n);
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(trace), c)); c++) {
        if (joint->freedom >= 0)
            continue;
        residuals.at[c] =
            beyond(costs, costs->knot.q.at[joint->q_index], joint->lower, joint->upper);
        residuals.at[n + (size_t)c] =
            beyond(costs, costs->knot.qd.at[c], -joint->velocity, joint->velocity);
    }
    add_weighted(costs, PENALTY, weight, residuals);
}

/* ---- The functions of a knot ---- */

typedef struct {
    const optimizer *o;
    uint32_t term_count, wanted_term;
    term_kind kinds[MOST_TERMS];
    size_t widths[MOST_TERMS];
    crocket_function terms[MOST_TERMS];
    cost_functions made;
} recording;

typedef struct {
    crocket_scalar step;
    plan_row after;
} knot_inputs;

static knot_inputs declare_knot(crocket_trace *trace, const optimizer *o) {
    knot_inputs in = {
        .step = further_input(trace, "ilqr_step", CROCKET_U32, (crocket_shape){0}, 0).at[0]};
    in.step = at_most(in.step, o->steps - 1); /* which spares loads their range checks */
    in.after.q = crocket_input(trace, "ilqr_q", o->n_q);
    in.after.qd = crocket_input(trace, "ilqr_qd", o->n_v);
    in.after.u = crocket_input(trace, "ilqr_u", o->controls);
    return in;
}

/* The knot's, and then `more`, which may be null. There is room for one more. */
static crocket_argument *arguments_for(crocket_trace *trace, knot_inputs in,
                                       const crocket_argument *more) {
    size_t count = 0;
    while (more && more[count].name)
        count++;
    crocket_argument *all = crocket_trace_allocate(trace, 6 + count, sizeof *all);
    all[0] = (crocket_argument){"ilqr_step", copy_of(trace, CROCKET_ALL(in.step))};
    all[1] = (crocket_argument){"ilqr_q", in.after.q};
    all[2] = (crocket_argument){"ilqr_qd", in.after.qd};
    all[3] = (crocket_argument){"ilqr_u", in.after.u};
    for (size_t i = 0; i < count; i++)
        all[4 + i] = more[i];
    return all;
}

static const crocket_costs *users_costs(crocket_trace *trace, const optimizer *o, knot_inputs in) {
    crocket_costs *costs = crocket_trace_allocate(trace, 1, sizeof *costs);
    costs->trace = trace;
    costs->is_violated = crocket_constant(trace, CROCKET_BOOL, false);
    costs->knot =
        (crocket_knot){in.step, in.after.q, in.after.qd, efforts_of(o, trace, in.after.u)};
    crocket_knot own = {in.step, copy_of(trace, in.after.q), copy_of(trace, in.after.qd),
                        copy_of(trace, costs->knot.tau)};
    o->problem->cost(trace, own, costs, o->problem->context);
    return costs;
}

static void trace_value(crocket_trace *trace, void *context) {
    recording *r = context;
    const crocket_costs *costs = users_costs(trace, r->o, declare_knot(trace, r->o));
    knot_cost sums = {crocket_real(trace, 0), crocket_real(trace, 0),
                      crocket_cast(costs->is_violated, CROCKET_REAL)};
    r->term_count = costs->count;
    for (uint32_t t = 0; t < costs->count; t++) {
        const cost_term term = costs->terms[t];
        r->kinds[t] = term.kind;
        r->widths[t] = term.values.count;
        crocket_scalar *sum = term.kind == PENALTY ? &sums.penalty : &sums.cost;
        *sum = term.kind == PLAIN ? crocket_add(*sum, term.values.at[0])
                                  : squared_norm(term.values, *sum);
    }
    r->made.has_constraints = !crocket_is_zero(sums.penalty) || !crocket_is_zero(sums.violations);
    if (!costs->count)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "the cost function adds no term");
    crocket_output(trace, "ilqr_cost", CROCKET_ALL(sums));
}

/* One term, as a function of the change z. The entry for the 1 is not used. */
static void trace_term(crocket_trace *trace, void *context) {
    const recording *r = context;
    const optimizer *o = r->o;
    knot_inputs in = declare_knot(trace, o);
    crocket_scalar *z = crocket_input(trace, "ilqr_z", o->size).at, one = crocket_real(trace, 1);
    in.after.q = integrated(trace, in.after.q, (crocket_array){z, o->n_v}, one);
    in.after.qd = scale_add(trace, (crocket_array){z + o->n_v, o->n_v}, one, in.after.qd);
    in.after.u = scale_add(trace, (crocket_array){z + o->states + 1, o->controls}, one, in.after.u);
    const crocket_costs *costs = users_costs(trace, o, in);
    const uint32_t t = r->wanted_term;
    if (costs->count != r->term_count || costs->terms[t].values.count != r->widths[t] ||
        costs->terms[t].kind != r->kinds[t])
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "the cost function adds other terms each time");
    crocket_output(trace, "ilqr_term", costs->terms[t].values);
}

/* ---- The quadratic model ---- */

static crocket_array unit_vector(crocket_trace *trace, size_t count, size_t place) {
    crocket_array values = crocket_zeros(trace, count);
    values.at[place] = crocket_real(trace, 1);
    return values;
}

/* (r + J z)^2 = z' (J r)'(J r) z, where r stands in the place of the 1. */
static void add_residual(crocket_trace *trace, const recording *r, uint32_t t, size_t row,
                         knot_inputs in, crocket_array model) {
    const uint32_t size = r->o->size;
    const crocket_argument seeds[] = {{"ilqr_z", crocket_zeros(trace, size)},
                                      {"grad_ilqr_term", unit_vector(trace, r->widths[t], row)},
                                      {0}};
    crocket_results found = crocket_function_inline(r->terms[t], arguments_for(trace, in, seeds));
    crocket_array slope = crocket_result(trace, found, "grad_ilqr_z", size);
    slope.at[r->o->states] = crocket_result(trace, found, "ilqr_term", r->widths[t]).at[row];
    for (uint32_t i = 0; i < size; i++)
        for (uint32_t j = 0; j <= i && !crocket_is_zero(slope.at[i]); j++)
            model.at[i * size + j] =
                crocket_mul_add(slope.at[i], slope.at[j], model.at[i * size + j]);
}

/* Half of the Hessian's column j, or for the 1 half of the gradient. */
static void add_column(crocket_trace *trace, const recording *r, uint32_t t, uint32_t j,
                       knot_inputs in, crocket_array model) {
    const uint32_t size = r->o->size, one = r->o->states;
    const crocket_argument seeds[] = {
        {"ilqr_z", crocket_zeros(trace, size)},
        {"grad_ilqr_term", repeated(trace, crocket_real(trace, 0.5), 1)},
        {"d_ilqr_z", unit_vector(trace, size, j)},
        {0}};
    crocket_results found = crocket_function_inline(r->terms[t], arguments_for(trace, in, seeds));
    crocket_array column =
        crocket_result(trace, found, j == one ? "grad_ilqr_z" : "d_grad_ilqr_z", size);
    for (uint32_t i = j == one ? 0 : j; i < size; i++) {
        crocket_scalar *entry = &model.at[i < j ? j * size + i : i * size + j];
        *entry = crocket_add(*entry, column.at[i]);
    }
}

/* The output has a zero, and then the entries of the lower triangle that are not always zero. The
 * corner, which is the cost itself, is left out. */
static void output_sparsely(crocket_trace *trace, recording *r, crocket_array model) {
    const uint32_t size = r->o->size, one = r->o->states;
    int *places = crocket_trace_allocate(r->o->trace, model.count, sizeof *places);
    crocket_array kept = crocket_zeros(trace, model.count + 1);
    kept.count = 1;
    for (uint32_t i = 0; i < size; i++)
        for (uint32_t j = 0; j <= i; j++)
            if (!crocket_is_zero(model.at[i * size + j]) && (i != one || j != one)) {
                places[i * size + j] = places[j * size + i] = (int)kept.count;
                kept.at[kept.count++] = model.at[i * size + j];
            }
    r->made.places = places;
    r->made.model_width = (uint32_t)kept.count;
    crocket_output(trace, "ilqr_model", kept);
}

static void trace_model(crocket_trace *trace, void *context) {
    recording *r = context;
    const uint32_t size = r->o->size;
    knot_inputs in = declare_knot(trace, r->o);
    crocket_scalar firmness = crocket_input(trace, "ilqr_firmness", 1).at[0];
    crocket_array model = crocket_zeros(trace, (size_t)size * size),
                  penalty = copy_of(trace, model);
    for (uint32_t t = 0; t < r->term_count; t++)
        for (uint32_t i = 0; i < (r->kinds[t] == PLAIN ? size : r->widths[t]); i++)
            if (r->kinds[t] == PLAIN)
                add_column(trace, r, t, i, in, model);
            else
                add_residual(trace, r, t, i, in, r->kinds[t] == PENALTY ? penalty : model);
    model = scale_add(trace, penalty, firmness, model);
    output_sparsely(trace, r, model);
}

cost_functions record_costs(const optimizer *o) {
    recording r = {.o = o};
    const char *const change[] = {"ilqr_z", NULL};
    r.made.value = crocket_function_trace(o->trace, "cost", trace_value, &r);
    for (uint32_t t = 0; t < r.term_count && !crocket_trace_failed(o->trace); t++) {
        r.wanted_term = t;
        r.terms[t] = crocket_function_reverse(
            crocket_function_trace(o->trace, "cost", trace_term, &r), NULL, change);
        if (r.kinds[t] == PLAIN)
            r.terms[t] =
                crocket_function_forward(r.terms[t], (const char *[]){"grad_ilqr_z", NULL}, change);
    }
    if (!crocket_trace_failed(o->trace))
        r.made.model = crocket_function_trace(o->trace, "cost", trace_model, &r);
    return r.made;
}

knot_cost cost_of_knot(const optimizer *o, crocket_scalar step, plan_row after) {
    const crocket_argument *arguments =
        arguments_for(o->trace, (knot_inputs){step, after}, o->problem->arguments);
    knot_cost sums;
    assign(CROCKET_ALL(sums),
           crocket_result(o->trace, crocket_function_inline(o->cost.value, arguments), "ilqr_cost",
                          CROCKET_ALL(sums).count));
    return sums;
}

crocket_array model_of_knot(const optimizer *o, crocket_scalar step, plan_row after,
                            crocket_scalar firmness) {
    crocket_argument *arguments =
                         arguments_for(o->trace, (knot_inputs){step, after}, o->problem->arguments),
                     *end = arguments;
    while (end->name)
        end++;
    *end = (crocket_argument){"ilqr_firmness", CROCKET_ALL(firmness)};
    return crocket_result(o->trace, crocket_function_inline(o->cost.model, arguments), "ilqr_model",
                          o->cost.model_width);
}
