/* The pseudo-inverse of the Delassus matrix J M^-1 J' = Y Y', which is singular if contacts are
 * redundant. Working on Y keeps the digits that tell a small pivot from none.
 *
 * Gram-Schmidt with pivoting runs on the rows of [Y | I]. Each independent row ends as [q | e],
 * with q = e Y of unit length. Each other ends as [0 | e], whose e is a set of forces that cancel.
 * Taking those out of the first e leaves the rows of E. */
#include "frontend/algorithms/dynamics/rigid_contacts.h"
#include "frontend/library/precision.h"
#include "frontend/library/shorthands.h"

typedef struct {
    crocket_trace *trace;
    uint32_t m, n;
    crocket_matrix rows;    /* [Y | I] */
    crocket_matrix weights; /* of squared lengths, in choosing a pivot; 0 once a row is done */
    crocket_matrix squares; /* the squared lengths in Y */
} tableau;

static crocket_scalar dot_with(const tableau *t, crocket_scalar row, crocket_array vector,
                               uint32_t first) {
    crocket_scalar sum = crocket_real(t->trace, 0);
    for (uint32_t j = 0; j < vector.count; j++)
        sum = crocket_mul_add(crocket_read(t->rows, row, crocket_u32(t->trace, first + j)),
                              vector.at[j], sum);
    return sum;
}

static crocket_array part_of_row(const tableau *t, crocket_scalar row, uint32_t first) {
    crocket_array values = crocket_array_new(t->trace, t->n + t->m - first);
    for (uint32_t j = 0; j < values.count; j++)
        values.at[j] = crocket_read(t->rows, row, crocket_u32(t->trace, first + j));
    return values;
}

static void set_part_of_row(const tableau *t, crocket_scalar row, uint32_t first,
                            crocket_array values) {
    for (uint32_t j = 0; j < values.count; j++)
        crocket_write(t->rows, row, crocket_u32(t->trace, first + j), values.at[j]);
}

static crocket_array scaled(crocket_trace *trace, crocket_array x, crocket_scalar k) {
    return scale_add(trace, x, k, crocket_zeros(trace, x.count));
}

static void eliminate(const tableau *t, crocket_scalar pivot) {
    crocket_trace *trace = t->trace;
    crocket_scalar zero = crocket_real(trace, 0);
    crocket_array unit =
        scaled(trace, part_of_row(t, pivot, 0), crocket_reciprocal_sqrt(entry(t->squares, pivot)));
    set_part_of_row(t, pivot, 0, unit);
    set_entry(t->weights, pivot, zero);
    set_entry(t->squares, pivot, crocket_real(trace, -1)); /* marks it as independent */

    crocket_scalar row = crocket_each(crocket_u32(trace, t->m));
    crocket_if(crocket_less(zero, entry(t->weights, row)), (crocket_array){0});
    crocket_suggest_rounds(trace, 0.5);
    crocket_scalar share = dot_with(t, row, (crocket_array){unit.at, t->n}, 0);
    crocket_array rest = scale_add(trace, unit, crocket_neg(share), part_of_row(t, row, 0));
    set_part_of_row(t, row, 0, rest);
    set_entry(t->squares, row, squared_norm((crocket_array){rest.at, t->n}, zero));
    crocket_if_end(trace, (crocket_array){0});
    crocket_each_end(trace);
}

static crocket_scalar find_independent_rows(const tableau *t) {
    crocket_trace *trace = t->trace;
    crocket_scalar rank = crocket_u32(trace, 0);
    crocket_loop(crocket_u32(trace, t->m < t->n ? t->m : t->n), CROCKET_ALL(rank));
    crocket_scalar pivot = crocket_map(crocket_u32(trace, t->m));
    crocket_scalar key =
        crocket_neg(crocket_mul(entry(t->weights, pivot), entry(t->squares, pivot)));
    crocket_scalar is_new =
        crocket_less(crocket_reduce_min(key, CROCKET_ALL(pivot)), epsilons(trace, -1));
    crocket_if(is_new, CROCKET_ALL(rank));
    eliminate(t, at_most(pivot, t->m - 1));
    rank = plus(rank, 1);
    crocket_if_end(trace, CROCKET_ALL(rank));
    crocket_loop_end_if(crocket_not(is_new), CROCKET_ALL(rank));
    return rank;
}

/* A dependent row takes its own e out of every row, and so ends as zeros too. */
static void remove_cancelling_forces(const tableau *t) {
    crocket_trace *trace = t->trace;
    crocket_scalar zero = crocket_real(trace, 0), m = crocket_u32(trace, t->m);
    crocket_scalar own = crocket_loop(m, (crocket_array){0});
    crocket_if(crocket_less(zero, entry(t->weights, own)), (crocket_array){0});
    crocket_suggest_rounds(trace, 0.05);
    crocket_array unit = part_of_row(t, own, t->n);
    unit = scaled(trace, unit, crocket_reciprocal_sqrt(squared_norm(unit, zero)));
    crocket_scalar row = crocket_each(m), share = dot_with(t, row, unit, t->n);
    set_part_of_row(t, row, t->n,
                    scale_add(trace, unit, crocket_neg(share), part_of_row(t, row, t->n)));
    crocket_each_end(trace);
    crocket_if_end(trace, (crocket_array){0});
    crocket_loop_end(trace, (crocket_array){0});
}

crocket_array pseudo_inverse_root(crocket_trace *trace, crocket_array rows, crocket_array scales,
                                  crocket_scalar *rank) {
    const uint32_t m = (uint32_t)scales.count, n = (uint32_t)(rows.count / m);
    const tableau t = {trace,
                       m,
                       n,
                       crocket_matrix_new(trace, CROCKET_REAL, m, n + m),
                       crocket_matrix_new(trace, CROCKET_REAL, m, 1),
                       crocket_matrix_new(trace, CROCKET_REAL, m, 1)};
    crocket_scalar zero = crocket_real(trace, 0), one = crocket_real(trace, 1);
    for (uint32_t i = 0; i < m; i++) {
        crocket_scalar row = crocket_u32(trace, i), scale = crocket_detach(scales.at[i]);
        crocket_array own = {rows.at + (size_t)i * n, n};
        for (uint32_t j = 0; j < n; j++)
            if (!crocket_is_zero(own.at[j]))
                crocket_write(t.rows, row, crocket_u32(trace, j), own.at[j]);
        crocket_write(t.rows, row, crocket_u32(trace, n + i), one);
        set_entry(t.squares, row, squared_norm(own, zero));
        set_entry(t.weights, row,
                  crocket_select(crocket_less(zero, scale), crocket_div(one, scale), zero));
    }
    *rank = find_independent_rows(&t);
    remove_cancelling_forces(&t);

    crocket_array root = crocket_array_new(trace, (size_t)m * m);
    for (uint32_t i = 0; i < m; i++) {
        crocket_scalar row = crocket_u32(trace, i);
        crocket_array own = crocket_zeros(trace, m);
        replace_if(crocket_less(entry(t.squares, row), zero), own, part_of_row(&t, row, n));
        assign((crocket_array){root.at + (size_t)i * m, m}, own);
    }
    return root;
}
