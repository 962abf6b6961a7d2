/* A motion as knots and as samples, and the algorithm sample_motion. */
#include "frontend/algorithms/planning/blame.h"
#include "frontend/algorithms/planning/timing.h"

enum { USUAL_SAMPLES = 64, MOST_SAMPLES = 1 << 20, MOST_KNOTS = 1 << 20 };

/* Knots in the order of time, whose last may repeat. */
typedef struct {
    crocket_trace *trace;
    crocket_scalar count;
    uint32_t capacity;
    row_time *time_of;
    knot (*knot_at)(const void *context, crocket_scalar row);
    const void *context;
} knot_list;

/* Undoes what rounding takes past a joint's limit. That yields to two points `a` and `b`, since a
 * problem that is not solved may start anywhere. */
static void keep_within_limits(crocket_trace *trace, crocket_array q, crocket_array a,
                               crocket_array b) {
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(trace), c)); c++) {
        crocket_scalar lower = at_most(crocket_min(a.at[c], b.at[c]), joint->lower),
                       upper = at_least(crocket_max(a.at[c], b.at[c]), joint->upper);
        q.at[c] = crocket_select(crocket_less(q.at[c], lower), lower,
                                 crocket_select(crocket_less(upper, q.at[c]), upper, q.at[c]));
    }
}

/* The acceleration is linear between two knots, and the rest follows from the earlier one. */
static knot state_at(const knot_list *knots, crocket_scalar time) {
    crocket_trace *trace = knots->trace;
    crocket_scalar row =
        row_at_time(time, knots->count, knots->capacity, knots->time_of, knots->context);
    knot a = knots->knot_at(knots->context, row),
         b = knots->knot_at(knots->context, crocket_min(plus(row, 1), preceding(knots->count)));
    crocket_scalar width = crocket_sub(b.t, a.t),
                   dt = crocket_min(at_least(crocket_sub(time, a.t), 0), width);
    crocket_array jerk = scaled_by(trace, step_between(trace, a.qdd, b.qdd),
                                   crocket_reciprocal(at_least(width, 1e-20)));
    cubic state = advanced(trace, (cubic){a.q, a.qd, a.qdd, jerk}, dt);
    keep_within_limits(trace, state.q, a.q, b.q);
    return (knot){time, state.q, state.first, state.second};
}

/* ---- The knots of a motion ---- */

knot spline_knot(const motion *m, crocket_scalar row) {
    crocket_trace *trace = m->limits->trace;
    size_t n = m->limits->n;
    cubic at = timed_span(m, row, m->step);
    keep_within_limits(trace, at.q, read_row(trace, m->controls, crocket_u32(trace, 0), n),
                       read_row(trace, m->controls, m->spans, n));
    /* An end is set outright, since a motion of no spans has no other control point. */
    crocket_scalar is_end =
        crocket_or(crocket_equal(row, crocket_u32(trace, 0)), crocket_equal(row, m->spans));
    replace_if(is_end, at.q, read_row(trace, m->controls, row, n));
    replace_if(is_end, at.first, crocket_zeros(trace, n));
    replace_if(is_end, at.second, crocket_zeros(trace, n));
    return (knot){crocket_mul(as_real(row), m->step), at.q, at.first, at.second};
}

static crocket_scalar time_of_knot(const void *context, crocket_scalar row) {
    const motion *m = context;
    crocket_scalar time = crocket_mul(as_real(less_or_zero(row, m->lead_spans)), m->step);
    return m->lead.rows ? crocket_add(entry(m->lead, crocket_min(row, m->lead_spans)), time) : time;
}

static knot knot_of_motion(const void *context, crocket_scalar row) {
    const motion *m = context;
    knot own = spline_knot(m, crocket_add(less_or_zero(row, m->lead_spans), m->first_knot));
    own.t = time_of_knot(m, row);
    if (!m->lead.rows)
        return own;
    size_t n = m->limits->n;
    const crocket_array parts[] = {own.q, own.qd, own.qdd},
                        lead = read_row(m->limits->trace, m->lead, row, m->lead.columns);
    for (size_t i = 0; i < 3; i++)
        replace_if(crocket_less(row, m->lead_spans), parts[i],
                   (crocket_array){lead.at + 1 + i * n, n});
    return own;
}

/* There is always room for a lead-in, so that a robot's motions all have one shape. */
static knot_list knots_of(const motion *m) {
    crocket_scalar spans = crocket_add(crocket_sub(m->spans, m->first_knot), m->lead_spans);
    return (knot_list){m->limits->trace, plus(spans, 1), m->controls.rows - 2 + LEAD_SPANS,
                       time_of_knot,     knot_of_motion, m};
}

static crocket_port declare_rows(crocket_trace *trace, const char *name, crocket_port_kind kind,
                                 size_t rows, size_t columns) {
    return crocket_declare(trace, name, kind, CROCKET_REAL,
                           (crocket_shape){.rank = columns ? 2 : 1, .extent = {rows, columns}});
}

static void store_row(crocket_port port, crocket_scalar row, crocket_array values) {
    for (size_t c = 0; c < values.count; c++)
        crocket_store(port, plus(times(row, (double)values.count), (double)c), values.at[c]);
}

void output_samples(const motion *m) {
    crocket_trace *trace = m->limits->trace;
    uint32_t count = crocket_trace_count(trace, "samples", 2, MOST_SAMPLES, USUAL_SAMPLES);
    knot_list knots = knots_of(m);
    crocket_scalar duration = time_of_knot(m, preceding(knots.count));
    crocket_port port = declare_rows(trace, "q_traj", CROCKET_OUTPUT, count, m->limits->n);
    crocket_scalar i = crocket_each(crocket_u32(trace, count));
    crocket_scalar fraction = crocket_div(as_real(i), crocket_real(trace, count - 1));
    store_row(port, i, state_at(&knots, crocket_mul(fraction, duration)).q);
    crocket_each_end(trace);
    crocket_shaped_output(trace, "duration", (crocket_shape){0}, CROCKET_ALL(duration));
}

typedef struct {
    crocket_trace *trace;
    size_t n;
    crocket_port t, q, qd, qdd;
} knot_ports;

static knot_ports declare_knots(crocket_trace *trace, crocket_port_kind kind, size_t rows,
                                size_t n) {
    knot_ports ports = {trace, n, .t = declare_rows(trace, "knot_t", kind, rows, 0)};
    ports.q = declare_rows(trace, "knot_q", kind, rows, n);
    ports.qd = declare_rows(trace, "knot_qd", kind, rows, n);
    ports.qdd = declare_rows(trace, "knot_qdd", kind, rows, n);
    return ports;
}

void output_knots(const motion *m) {
    crocket_trace *trace = m->limits->trace;
    knot_list knots = knots_of(m);
    output_u32(trace, "knot_count", knots.count);
    knot_ports ports = declare_knots(trace, CROCKET_OUTPUT, knots.capacity, m->limits->n);
    crocket_scalar row = crocket_each(crocket_u32(trace, knots.capacity));
    knot own = knot_of_motion(m, crocket_min(row, preceding(knots.count)));
    crocket_store(ports.t, row, own.t);
    store_row(ports.q, row, own.q);
    store_row(ports.qd, row, own.qd);
    store_row(ports.qdd, row, own.qdd);
    crocket_each_end(trace);
}

/* ---- sample_motion ---- */

static crocket_scalar load_time(const void *context, crocket_scalar row) {
    return crocket_load(((const knot_ports *)context)->t, row);
}

static knot load_knot(const void *context, crocket_scalar row) {
    const knot_ports *ports = context;
    knot loaded = {load_time(ports, row), .q = input_row(ports->trace, ports->q, row, ports->n)};
    loaded.qd = input_row(ports->trace, ports->qd, row, ports->n);
    loaded.qdd = input_row(ports->trace, ports->qdd, row, ports->n);
    return loaded;
}

void trace_sample_motion(crocket_trace *trace, void *context) {
    (void)context;
    refuse_quaternion_joints(trace, "a motion");
    crocket_rely_on(trace, CROCKET_LIMITS);
    uint32_t count = crocket_trace_count(trace, "knots", 1, MOST_KNOTS, 1);
    knot_ports ports =
        declare_knots(trace, CROCKET_INPUT, count,
                      (size_t)crocket_robot_describe(crocket_trace_robot(trace))->n_q);
    crocket_scalar time = further_input(trace, "t", CROCKET_REAL, (crocket_shape){0}, 0).at[0];
    knot_list knots = {trace, crocket_u32(trace, count), count, load_time, load_knot, &ports};
    knot state = state_at(&knots, time);
    const crocket_array parts[] = {state.q, state.qd, state.qdd};
    for (int i = 0; i < 3; i++) /* a NaN is no time, so it must not pass for the start */
        replace_if(crocket_not(crocket_equal(time, time)), parts[i],
                   repeated(trace, time, ports.n));
    crocket_output(trace, "q", state.q);
    crocket_output(trace, "qd", state.qd);
    crocket_output(trace, "qdd", state.qdd);
}
