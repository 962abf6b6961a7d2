/* The derivative of a QP's solution, by the implicit function theorem. With the working set fixed,
 * the solution makes the residual r of the KKT conditions vanish. So the Newton step that cancels
 * r - detach(r) is zero, and has the solution's derivative. */
#include "frontend/library/qp_solver.h"

/* The factors are of a shifted H, and rounded. Each further step mends what that leaves. */
enum { STEPS = 3 };

typedef struct {
    crocket_matrix slopes, excesses; /* the second by slot */
} residual;

static crocket_scalar only_slope(crocket_scalar x) {
    return crocket_sub(x, crocket_detach(x));
}

static residual changes_of_residual(const qp_solver *s, crocket_scalar count,
                                    const crocket_qp *given) {
    crocket_trace *trace = s->trace;
    residual r = {new_column(trace, s->x.rows), new_column(trace, s->slots.rows)};
    crocket_matrix twice = new_column(trace, s->x.rows), values = new_column(trace, s->y.rows);
    crocket_multiply(trace, twice, CROCKET_PRODUCT(given->h, s->x));
    crocket_multiply(trace, twice,
                     CROCKET_PRODUCT(given->h, s->x, .transpose_a = true, .plus = twice));
    crocket_multiply(trace, r.slopes,
                     CROCKET_PRODUCT(given->a, s->y, .transpose_a = true, .plus = given->g));
    crocket_scalar j = crocket_each(s->n);
    set_entry(r.slopes, j,
              only_slope(crocket_add(entry(r.slopes, j), times(entry(twice, j), 0.5))));
    crocket_each_end(trace);

    crocket_multiply(trace, values, CROCKET_PRODUCT(given->a, s->x));
    crocket_scalar k = crocket_each(count), row = entry(s->slots, k);
    set_entry(r.excesses, k,
              only_slope(crocket_sub(entry(values, row), held_bound(s, given, row))));
    crocket_each_end(trace);
    return r;
}

/* Takes a step, and leaves in r what remains. */
static void take_step(const qp_solver *s, crocket_scalar count, residual r,
                      crocket_qp_solution solution) {
    crocket_trace *trace = s->trace;
    crocket_matrix dx = new_column(trace, s->x.rows), dy = new_column(trace, s->slots.rows),
                   by_row = new_column(trace, s->y.rows);
    qp_newton_step(s, count, r.slopes, r.excesses, dx, dy);
    crocket_scatter_add(trace, by_row, s->slots, dy, count);
    add_column(trace, solution.x, dx);
    add_column(trace, solution.multipliers, by_row);

    crocket_multiply(trace, r.slopes, CROCKET_PRODUCT(s->given.h, dx, .plus = r.slopes));
    crocket_multiply(trace, r.slopes,
                     CROCKET_PRODUCT(s->given.a, by_row, .transpose_a = true, .plus = r.slopes));
    crocket_multiply(trace, by_row, CROCKET_PRODUCT(s->given.a, dx));
    crocket_scalar k = crocket_each(count);
    set_entry(r.excesses, k, crocket_add(entry(r.excesses, k), entry(by_row, entry(s->slots, k))));
    crocket_each_end(trace);
}

void qp_add_slope(const qp_solver *s, crocket_scalar count, const crocket_qp *given,
                  crocket_qp_solution solution) {
    residual r = changes_of_residual(s, count, given);
    crocket_loop(crocket_u32(s->trace, STEPS), (crocket_array){0});
    take_step(s, count, r, solution);
    crocket_loop_end(s->trace, (crocket_array){0});
}
