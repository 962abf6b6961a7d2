/* The nodes of a search. A row of reals is q, the tips, and the lengths. */
#include "frontend/algorithms/planning/search.h"

#include <math.h>

enum {
    LENGTHS = sizeof(node_lengths) / sizeof(crocket_scalar),
    LINKS = sizeof(node_links) / sizeof(crocket_scalar),
};

node_table new_node_table(crocket_trace *trace, size_t rows, size_t n, size_t tip_count) {
    node_table table = {
        trace, n, tip_count,
        .reals = crocket_matrix_new(trace, CROCKET_REAL, rows, n + 3 * tip_count + LENGTHS)};
    table.links = crocket_matrix_new(trace, CROCKET_U32, rows, LINKS);
    return table;
}

node read_node(const node_table *table, crocket_scalar row) {
    size_t width = table->n + 3 * table->tip_count + LENGTHS;
    crocket_scalar *reals = read_row(table->trace, table->reals, row, width).at;
    return (node){{reals, table->n},
                  {reals + table->n, 3 * table->tip_count},
                  *(node_lengths *)(reals + width - LENGTHS),
                  *(node_links *)read_row(table->trace, table->links, row, LINKS).at};
}

void write_node(const node_table *table, crocket_scalar row, node given) {
    crocket_trace *trace = table->trace;
    write_row(trace, table->reals, row,
              joined(trace, joined(trace, given.q, given.tips), CROCKET_ALL(given.lengths)));
    write_row(trace, table->links, row, CROCKET_ALL(given.links));
}

crocket_vec3 tip_of(const node_table *table, crocket_scalar row, crocket_scalar limb) {
    crocket_trace *trace = table->trace;
    limb = crocket_min(limb, crocket_u32(trace, (uint32_t)table->tip_count - 1));
    crocket_vec3 tip;
    for (uint32_t i = 0; i < 3; i++)
        tip.at[i] = crocket_read(table->reals, row,
                                 crocket_mul_add(limb, crocket_u32(trace, 3),
                                                 crocket_u32(trace, (uint32_t)table->n + i)));
    return tip;
}

/* Both distances are computed, since the rays of a warp differ in which they want. */
crocket_scalar nearest_node(const node_table *table, crocket_scalar count, node_query query) {
    enum { USUAL_NODES = 64 };
    crocket_trace *trace = table->trace;
    crocket_scalar row = crocket_map(crocket_min(count, crocket_u32(trace, table->reals.rows)));
    crocket_suggest_rounds(trace, USUAL_NODES);
    node own = read_node(table, row);
    crocket_vec3 gap = vec3_sub(tip_of(table, row, query.limb), query.point);
    crocket_scalar squared =
        crocket_select(query.by_tip, crocket_dot(gap, gap),
                       squared_norm(step_between(trace, own.q, query.q), crocket_real(trace, 0)));
    crocket_reduce_min(crocket_select(crocket_equal(own.links.tree, query.tree), squared,
                                      crocket_real(trace, INFINITY)),
                       CROCKET_ALL(row));
    return row;
}

static crocket_scalar ancestor_of(const node_table *table, crocket_scalar row,
                                  crocket_scalar generations) {
    crocket_loop(generations, CROCKET_ALL(row));
    row = read_node(table, row).links.parent;
    crocket_loop_end(table->trace, CROCKET_ALL(row));
    return row;
}

crocket_scalar trace_back(const node_table *table, crocket_scalar in_start_tree,
                          crocket_scalar in_goal_tree, crocket_matrix path) {
    crocket_trace *trace = table->trace;
    crocket_scalar one = crocket_u32(trace, 1),
                   rising = read_node(table, in_start_tree).links.depth,
                   falling = read_node(table, in_goal_tree).links.depth,
                   count = crocket_add(crocket_add(rising, one), crocket_add(falling, one));
    crocket_scalar k = crocket_each(crocket_min(count, crocket_u32(trace, path.rows))),
                   is_rising = crocket_less_equal(k, rising);
    crocket_scalar row = ancestor_of(table, crocket_select(is_rising, in_start_tree, in_goal_tree),
                                     crocket_select(is_rising, crocket_sub(rising, k),
                                                    crocket_sub(k, crocket_add(rising, one))));
    write_row(trace, path, k, read_node(table, row).q);
    crocket_each_end(trace);
    return ancestor_of(table, in_goal_tree, falling);
}
