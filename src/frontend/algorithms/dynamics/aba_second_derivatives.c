/* The second derivatives of forward dynamics. Differentiating rnea(q, qd, qdd) = tau by a and b,
 *     -M d2qdd/da db = d2tau/da db + dM/da dqdd/db + dM/db dqdd/da,
 * where M changes with q alone, and tau does not act through the first term. The passes over the
 * robot are functions, so that lanes share the joints, and all else is loops over matrices. */
#include "frontend/algorithms/dynamics/second_derivatives.h"
#include "frontend/trace/unset_matrix.h"

#include <crocket/function.h>
#include <crocket/linalg.h>

/* The first derivatives of qdd lie side by side, in blocks of n_v columns. The last is M's inverse.
 */
typedef enum { BY_Q, BY_QD, BY_TAU, BLOCKS } block;

typedef struct {
    crocket_trace *trace;
    uint32_t n;
    crocket_matrix first, mass_by_q;
    second_tables tables;
} systems;

/* M qdd = tau_net */
static void trace_equation(crocket_trace *trace, void *method) {
    crocket_array tau;
    moving_robot robot = read_moving_robot(trace, method, "tau", &tau, NULL);
    require_inertia(robot.model);
    crocket_shaped_output(trace, "M", (crocket_shape){.rank = 2, .extent = {tau.count, tau.count}},
                          mass_matrix(robot.model, robot.body));
    crocket_array bias = inverse_dynamics(&robot, crocket_zeros(trace, tau.count));
    crocket_output(trace, "tau_net", step_between(trace, bias, tau));
}

/* M times the first derivatives is (-dtau_dq, -dtau_dqd, 1). */
static void trace_slopes(crocket_trace *trace, void *method) {
    crocket_array qdd;
    moving_robot robot = read_moving_robot(trace, method, "qdd", &qdd, NULL);
    output_joint_terms(trace, terms_of_joints(&robot, qdd));
    torque_derivatives d = inverse_dynamics_derivatives(&robot, qdd);
    size_t n = qdd.count;
    crocket_array rows = crocket_zeros(trace, n * BLOCKS * n);
    for (size_t r = 0; r < n; r++) {
        crocket_scalar *row = rows.at + r * BLOCKS * n;
        for (size_t c = 0; c < n; c++) {
            row[BY_Q * n + c] = crocket_neg(d.by_q.at[r + c * n]);
            row[BY_QD * n + c] = crocket_neg(d.by_qd.at[r + c * n]);
        }
        row[BY_TAU * n + r] = crocket_real(trace, 1);
    }
    crocket_shaped_output(trace, "right_sides",
                          (crocket_shape){.rank = 2, .extent = {n, BLOCKS * n}}, rows);
}

/* Replaces each column b by -Minv b. A lane keeps a whole column, so a term takes one read. */
static void solve_columns(const systems *s, crocket_matrix columns) {
    crocket_trace *trace = s->trace;
    crocket_scalar column = crocket_each(crocket_u32(trace, columns.columns));
    crocket_array x = crocket_zeros(trace, s->n);
    crocket_scalar l = crocket_loop(crocket_u32(trace, s->n), x),
                   factor = crocket_neg(crocket_read(columns, l, column));
    for (uint32_t r = 0; r < s->n; r++)
        x.at[r] = crocket_mul_add(crocket_read(s->first, l, crocket_u32(trace, BY_TAU * s->n + r)),
                                  factor, x.at[r]);
    crocket_loop_end(trace, x);
    for (uint32_t r = 0; r < s->n; r++)
        crocket_write(columns, crocket_u32(trace, r), column, x.at[r]);
    crocket_each_end(trace);
}

/* sum + (dM/dq_a times column b of a block of first derivatives), at row i. */
static crocket_scalar add_mass_change(const systems *s, crocket_scalar i, crocket_scalar a,
                                      block by, crocket_scalar b, crocket_scalar sum) {
    crocket_trace *trace = s->trace;
    crocket_if(are_tied(&s->tables, i, a), CROCKET_ALL(sum));
    crocket_suggest_rounds(trace, share_of_pairs(&s->tables));
    crocket_scalar n = crocket_u32(trace, s->n), l = crocket_loop(n, CROCKET_ALL(sum));
    sum = crocket_mul_add(crocket_read(s->mass_by_q, i, crocket_mul_add(l, n, a)),
                          crocket_read(s->first, l, crocket_add(b, crocket_u32(trace, by * s->n))),
                          sum);
    crocket_loop_end(trace, CROCKET_ALL(sum));
    crocket_if_end(trace, CROCKET_ALL(sum));
    return sum;
}

typedef crocket_scalar element_function(const systems *s, triple_index x);

static crocket_scalar mass_by_q(const systems *s, triple_index x) {
    return entries_at(&s->tables, x).of[MASS_BY_Q];
}

static crocket_scalar by_q_q(const systems *s, triple_index x) {
    crocket_scalar sum = entries_at(&s->tables, x).of[BY_Q_Q];
    return add_mass_change(s, x.i, x.k, BY_Q, x.j, add_mass_change(s, x.i, x.j, BY_Q, x.k, sum));
}

static crocket_scalar by_qd_qd(const systems *s, triple_index x) {
    return entries_at(&s->tables, x).of[BY_QD_QD];
}

static crocket_scalar by_q_qd(const systems *s, triple_index x) {
    return add_mass_change(s, x.i, x.j, BY_QD, x.k, entries_at(&s->tables, x).of[BY_Q_QD]);
}

static crocket_scalar by_tau_q(const systems *s, triple_index x) {
    return add_mass_change(s, x.i, x.k, BY_TAU, x.j, crocket_real(s->trace, 0));
}

/* A tensor is a matrix with element (i, j, k) in row i and column j n_v + k. */
static void fill_tensor(const systems *s, crocket_matrix matrix, element_function *element) {
    crocket_trace *trace = s->trace;
    crocket_scalar i = crocket_each(crocket_u32(trace, matrix.rows)),
                   column = crocket_each(crocket_u32(trace, matrix.columns));
    triple_index x = index_of_element(trace, column);
    crocket_write(matrix, i, column, element(s, (triple_index){i, x.j, x.k}));
    crocket_each_end(trace);
    crocket_each_end(trace);
}

static systems first_order_systems(crocket_trace *trace, void *method) {
    size_t n = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->n_v;
    systems s = {trace, (uint32_t)n, .first = unset_matrix(trace, CROCKET_REAL, n, BLOCKS * n)};
    crocket_matrix mass = unset_matrix(trace, CROCKET_REAL, n, n),
                   qdd = unset_matrix(trace, CROCKET_REAL, n, 1), joints = new_joint_rows(trace);
    crocket_scalar top = crocket_u32(trace, 0);
    crocket_function_call(crocket_function_trace(trace, "equation", trace_equation, method), NULL,
                          (crocket_row_argument[]){{"M", mass, top}, {"tau_net", qdd, top}, {0}});
    crocket_ldl(trace, mass);
    crocket_ldl_solve(trace, qdd, mass, qdd);
    const crocket_row_argument rows[] = {
        {"qdd", qdd, top}, {"joint_rows", joints, top}, {"right_sides", s.first, top}, {0}};
    crocket_function_call(crocket_function_trace(trace, "slopes", trace_slopes, method), NULL,
                          rows);
    crocket_ldl_solve(trace, s.first, mass, s.first);
    s.tables = tabulate_pairs(trace, joints);
    s.mass_by_q = unset_matrix(trace, CROCKET_REAL, n, n * n);
    fill_tensor(&s, s.mass_by_q, mass_by_q);
    return s;
}

void trace_aba_second_derivatives(crocket_trace *trace, void *method) {
    static const char *const names[TENSORS] = {"d2qdd_dq_dq", "d2qdd_dqd_dqd", "d2qdd_dq_dqd",
                                               "dMinv_dq"};
    element_function *const right_sides[TENSORS] = {by_q_q, by_qd_qd, by_q_qd, by_tau_q};
    if (!fits_second_derivatives(trace) || served_without_joints(trace, method, "tau", names))
        return;
    systems s = first_order_systems(trace, method);
    crocket_matrix columns = unset_matrix(trace, CROCKET_REAL, s.n, (size_t)s.n * s.n);
    for (tensor which = 0; which < TENSORS; which++) {
        crocket_port port =
            crocket_declare(trace, names[which], CROCKET_OUTPUT, CROCKET_REAL, tensor_shape(trace));
        fill_tensor(&s, columns, right_sides[which]);
        solve_columns(&s, columns);
        crocket_matrix_store(trace, port, crocket_u32(trace, 0), columns);
    }
}
