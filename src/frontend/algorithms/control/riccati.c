/* The backward pass. From the last step to the first, with V the least cost of the steps to come:
 *
 *     M = the step's cost + V     in the z after the step
 *     Q = E' M E                  in the z before it; E is the dynamics, and passes 1 and u on
 *     V = Q, minimised over u     which also gives the policy
 *
 * Lanes share the entries of each matrix, and meet once between two of them. */
#include "frontend/algorithms/control/control.h"

#include "frontend/library/tile.h"
#include "frontend/trace/unset_matrix.h"

/* A product of up to so many terms is straight code. */
enum { MOST_UNROLLED = 24 };

static crocket_scalar u32(const optimizer *o, uint32_t value) {
    return crocket_u32(o->trace, value);
}

/* V is read from its upper triangle alone, since asymmetry from rounding would grow. */
static void add_step_cost(const optimizer *o, crocket_matrix sum, crocket_matrix to_come,
                          crocket_scalar k) {
    crocket_scalar i = crocket_each(u32(o, o->size)), j = crocket_each(u32(o, o->size));
    crocket_scalar place = at_most(crocket_read(o->places, i, j), o->cost.model_width - 1),
                   own = crocket_read(o->cost_model, k, place), last = crocket_max(i, j),
                   later = crocket_read(to_come, crocket_min(i, j), last),
                   has_later = crocket_and(crocket_less_equal(last, u32(o, o->states)),
                                           crocket_less(k, u32(o, o->steps - 1)));
    crocket_write(sum, i, j, crocket_select(has_later, crocket_add(own, later), own));
    crocket_each_end(o->trace);
    crocket_each_end(o->trace);
}

static void add_term(const optimizer *o, tile *t, crocket_matrix x, crocket_scalar k,
                     crocket_scalar term) {
    crocket_scalar row = crocket_add(times(k, o->states), term), *value = t->values.at;
    for (uint32_t i = 0; i < t->rows.side; i++)
        for (uint32_t j = 0; j < t->columns.side; j++, value++)
            *value = crocket_mul_add(crocket_read(o->dynamics, row, t->rows.within[i]),
                                     crocket_read(x, t->columns.within[j], term), *value);
}

/* result = E' x', so that doing it twice gives E' x E. */
static void pull_back(const optimizer *o, crocket_matrix result, crocket_matrix x,
                      crocket_scalar k) {
    const tile_range all = whole_range(o->trace, o->size, tile_side_for(o->size));
    tile t = tile_open(o->trace, result, all, all);
    for (size_t e = 0; e < t.values.count; e++) {
        crocket_scalar i = t.rows.within[e / all.side], j = t.columns.within[e % all.side];
        t.values.at[e] = crocket_select(crocket_less(i, u32(o, o->states)), t.values.at[e],
                                        crocket_read(x, j, i));
    }
    if (o->states <= MOST_UNROLLED) {
        for (uint32_t term = 0; term < o->states; term++)
            add_term(o, &t, x, k, u32(o, term));
    } else {
        crocket_scalar pair = crocket_loop(u32(o, o->n_v), t.values);
        add_term(o, &t, x, k, times(pair, 2));
        add_term(o, &t, x, k, plus(times(pair, 2), 1));
        crocket_loop_end(o->trace, t.values);
    }
    tile_close(&t);
}

/* The controls that are eliminated together: `count` entries of z from `first` on. */
typedef struct {
    uint32_t first, count;
} control_group;

static crocket_array column_of(const optimizer *o, crocket_matrix q, control_group group,
                               crocket_scalar j) {
    crocket_array column = crocket_array_new(o->trace, group.count);
    for (uint32_t i = 0; i < group.count; i++)
        column.at[i] = crocket_read(q, u32(o, group.first + i), j);
    return column;
}

static pivots factor_group(const optimizer *o, crocket_matrix q, control_group group,
                           crocket_scalar k, crocket_scalar damping) {
    crocket_trace *trace = o->trace;
    const uint32_t n = group.count, first_control = group.first - o->states - 1;
    crocket_array curvature = crocket_array_new(trace, (size_t)n * n);
    for (uint32_t i = 0; i < n; i++) {
        crocket_array row = {curvature.at + (size_t)i * n, n};
        assign(row, read_columns(trace, q, u32(o, group.first + i), group.first, n));
        row.at[i] = crocket_mul_add(crocket_abs(row.at[i]), damping, row.at[i]);
    }
    if (!o->bounds.count)
        return factor_freely(trace, curvature, n);
    crocket_array now = {read_plan(o, o->plan, plus(k, 1)).u.at + first_control, n},
                  bounds = {o->bounds.at + first_control, n},
                  least =
                      scale_add(trace, bounds, crocket_real(trace, -1), crocket_zeros(trace, n));
    return factor_within(trace, curvature, column_of(o, q, group, u32(o, o->states)),
                         step_between(trace, now, least), step_between(trace, now, bounds));
}

/* A step of Gauss-Jordan elimination. The group's rows become minus its best response to the
 * entries before it, and that response is put into all other rows. */
static void eliminate(const optimizer *o, crocket_matrix result, crocket_matrix q,
                      control_group group, const pivots *p) {
    crocket_scalar j = crocket_each(u32(o, group.first));
    crocket_array response = solve_pivots(p, column_of(o, q, group, j));
    for (size_t r = 0; r < p->optimum.count; r++)
        response.at[r] = crocket_select(crocket_equal(j, u32(o, o->states)),
                                        crocket_neg(p->optimum.at[r]), response.at[r]);
    crocket_scalar i = crocket_each(u32(o, o->size)), rest = crocket_read(q, i, j),
                   place = crocket_sub(i, u32(o, group.first));
    crocket_array coupling = read_columns(o->trace, q, i, group.first, group.count);
    for (uint32_t r = group.count; r-- > 0;)
        rest = crocket_mul_add(crocket_neg(coupling.at[r]), response.at[r], rest);
    crocket_write(result, i, j,
                  crocket_select(crocket_less(place, u32(o, group.count)),
                                 crocket_pick(response, place), rest));
    crocket_each_end(o->trace);
    crocket_each_end(o->trace);
}

static void keep_policy(const optimizer *o, crocket_matrix eliminated, crocket_scalar k) {
    crocket_scalar i = crocket_each(u32(o, o->controls)), j = crocket_each(u32(o, o->states + 1));
    crocket_write(o->policy, crocket_add(times(k, o->controls), i), j,
                  crocket_neg(crocket_read(eliminated, plus(i, o->states + 1), j)));
    crocket_each_end(o->trace);
    crocket_each_end(o->trace);
}

crocket_scalar find_policy(const optimizer *o, crocket_scalar damping) {
    crocket_trace *trace = o->trace;
    crocket_matrix work[3], value = unset_matrix(trace, CROCKET_REAL, o->size, o->size | 1);
    for (int i = 0; i < 3; i++) /* an odd width spreads a column over the banks of shared memory */
        work[i] = unset_matrix(trace, CROCKET_REAL, o->size, o->size | 1);

    crocket_scalar round = crocket_loop(u32(o, o->steps), (crocket_array){0}),
                   k = crocket_sub(u32(o, o->steps - 1), round);
    add_step_cost(o, work[0], value, k);
    pull_back(o, work[1], work[0], k);
    pull_back(o, work[2], work[1], k);
    crocket_matrix q = work[2];
    uint32_t end = o->size;
    for (uint32_t groups = divide_rounding_up(o->controls, MOST_PIVOTS); groups > 0; groups--) {
        const uint32_t count = (end - o->states - 1) / groups;
        const control_group group = {end -= count, count};
        const crocket_matrix result = groups > 1 ? work[groups % 2] : value;
        const pivots p = factor_group(o, q, group, k, damping);
        eliminate(o, result, q, group, &p);
        q = result;
    }
    keep_policy(o, value, k);
    crocket_loop_end(trace, (crocket_array){0});
    return crocket_neg(crocket_read(value, u32(o, o->states), u32(o, o->states)));
}
