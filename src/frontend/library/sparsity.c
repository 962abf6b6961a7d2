/* Symbolic elimination: the order of the unknowns, the entries that fill in, and the levels. */
#include "frontend/library/sparsity.h"

enum { MOST_UNKNOWNS = 512 };

typedef struct {
    crocket_trace *trace;
    size_t size;
    bool *is_linked; /* by row and column, but for the diagonal; it gains the fill */
    bool *is_eliminated;
    uint32_t *degree, *level;
} elimination;

static bool *link_of(const elimination *e, size_t i, size_t j) {
    return &e->is_linked[i * e->size + j];
}

static void add_link(elimination *e, size_t i, size_t j) {
    if (i == j || *link_of(e, i, j))
        return;
    *link_of(e, i, j) = *link_of(e, j, i) = true;
    e->degree[i]++;
    e->degree[j]++;
}

/* Of those with the fewest neighbours, the one that has the least to wait for. */
static size_t next_pivot(const elimination *e) {
    size_t best = e->size;
    for (size_t i = 0; i < e->size; i++)
        if (!e->is_eliminated[i] &&
            (best == e->size || e->degree[i] < e->degree[best] ||
             (e->degree[i] == e->degree[best] && e->level[i] < e->level[best])))
            best = i;
    return best;
}

/* Its remaining neighbours all become each other's. */
static void eliminate(elimination *e, size_t pivot) {
    e->is_eliminated[pivot] = true;
    for (size_t i = 0; i < e->size; i++) {
        if (e->is_eliminated[i] || !*link_of(e, pivot, i))
            continue;
        e->degree[i]--;
        if (e->level[i] <= e->level[pivot])
            e->level[i] = e->level[pivot] + 1;
        for (size_t j = 0; j < i; j++)
            if (!e->is_eliminated[j] && *link_of(e, pivot, j))
                add_link(e, i, j);
    }
}

static bool is_in_l(const elimination *e, size_t row, size_t column) {
    return *link_of(e, row, column) && e->level[column] < e->level[row];
}

/* ---- Tables ---- */

/* Empty, with room for so many. */
static crocket_array new_table(const elimination *e, size_t room) {
    return (crocket_array){crocket_array_new(e->trace, room).at, 0};
}

static void append(const elimination *e, crocket_array *table, size_t number) {
    table->at[table->count++] = crocket_u32(e->trace, (uint32_t)number);
}

static table_spans new_spans(const elimination *e, size_t room) {
    return (table_spans){new_table(e, room), new_table(e, room)};
}

static void append_span(const elimination *e, table_spans *spans, size_t first, size_t end) {
    append(e, &spans->first, first);
    append(e, &spans->count, end - first);
}

static neighbour_lists list_neighbours(const elimination *e, bool are_earlier) {
    neighbour_lists lists = {new_spans(e, e->size), new_table(e, e->size * e->size)};
    append(e, &lists.unknowns, 0); /* since a table cannot be empty */
    for (size_t i = 0; i < e->size; i++) {
        const size_t first = lists.unknowns.count;
        for (size_t j = 0; j < e->size; j++)
            if (are_earlier ? is_in_l(e, i, j) : is_in_l(e, j, i))
                append(e, &lists.unknowns, j);
        append_span(e, &lists.spans, first, lists.unknowns.count);
    }
    return lists;
}

/* Gives the level's unknowns their places, lists them in `pivots`, and counts them. */
static size_t place_level(const elimination *e, crocket_sparsity *plan, uint32_t level,
                          uint32_t *pivots) {
    const size_t first = plan->unknown_at.count;
    for (uint32_t i = 0; i < e->size; i++)
        if (e->level[i] == level) {
            pivots[plan->unknown_at.count - first] = i;
            plan->place_of.at[i] = crocket_u32(e->trace, (uint32_t)plan->unknown_at.count);
            append(e, &plan->unknown_at, i);
        }
    append_span(e, &plan->level_places, first, plan->unknown_at.count);
    return plan->unknown_at.count - first;
}

static void list_level_entries(const elimination *e, crocket_sparsity *plan, const uint32_t *pivots,
                               size_t count) {
    const size_t first = plan->entry_row.count;
    for (size_t row = 0; row < e->size; row++) {
        const size_t first_of_row = plan->entry_row.count;
        for (const uint32_t *pivot = pivots; pivot < pivots + count; pivot++) {
            if (row == *pivot)
                plan->pivot_entry.at[row] =
                    crocket_u32(e->trace, (uint32_t)(plan->entry_row.count - first));
            if (row == *pivot || is_in_l(e, row, *pivot)) {
                append(e, &plan->entry_row, row);
                append(e, &plan->entry_column, *pivot);
            }
        }
        append_span(e, &plan->row_entries, first_of_row, plan->entry_row.count);
    }
    append_span(e, &plan->level_entries, first, plan->entry_row.count);
    if (plan->most_level_entries < plan->entry_row.count - first)
        plan->most_level_entries = (uint32_t)(plan->entry_row.count - first);
}

static void tabulate(const elimination *e, crocket_sparsity *plan) {
    const size_t n = e->size;
    plan->earlier = list_neighbours(e, true);
    plan->later = list_neighbours(e, false);
    plan->unknown_at = new_table(e, n + 1);
    append(e, &plan->unknown_at, 0);
    plan->place_of = crocket_array_new(e->trace, n);
    plan->level_places = new_spans(e, n);
    plan->entry_row = new_table(e, n * n);
    plan->entry_column = new_table(e, n * n);
    plan->pivot_entry = crocket_array_new(e->trace, n);
    plan->level_entries = new_spans(e, n);
    plan->row_entries = new_spans(e, n * n);
    uint32_t *pivots = crocket_trace_allocate(e->trace, n, sizeof *pivots);
    for (; plan->unknown_at.count <= n; plan->levels++)
        list_level_entries(e, plan, pivots, place_level(e, plan, plan->levels, pivots));
}

const crocket_sparsity *crocket_sparsity_new(crocket_trace *trace, size_t size,
                                             const bool *is_nonzero) {
    if (!require_that(trace, size && size <= MOST_UNKNOWNS, __func__,
                      "a pattern has from 1 to 512 rows") ||
        !require_that(trace, is_nonzero, __func__, "`is_nonzero` is null"))
        return NULL;
    elimination e = {trace,
                     size,
                     crocket_trace_allocate(trace, size * size, sizeof(bool)),
                     crocket_trace_allocate(trace, size, sizeof(bool)),
                     crocket_trace_allocate(trace, size, sizeof(uint32_t)),
                     crocket_trace_allocate(trace, size, sizeof(uint32_t))};
    for (size_t i = 0; i < size * size; i++)
        if (is_nonzero[i])
            add_link(&e, i / size, i % size);
    for (size_t i = 0; i < size; i++)
        eliminate(&e, next_pivot(&e));

    crocket_sparsity *plan = crocket_trace_allocate(trace, 1, sizeof *plan);
    plan->size = (uint32_t)size;
    tabulate(&e, plan);
    return plan;
}
