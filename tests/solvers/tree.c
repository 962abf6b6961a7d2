/* A rapidly exploring random tree in the cube from -1 to 1. Each new node is a step from the
 * nearest one toward a random sample. */
#include "solvers.h"

#include <crocket/random.h>

tree_size full_tree = {TREE_NODES, TREE_COORDINATES}, small_tree = {70, 3};

/* Row 0 is the root, and each other row holds its sample until it becomes a node. */
static void draw_samples(crocket_trace *trace, crocket_matrix nodes, crocket_scalar seed,
                         crocket_port root) {
    const crocket_scalar i = crocket_each(crocket_u32(trace, nodes.rows));
    const crocket_scalar c = crocket_each(crocket_u32(trace, nodes.columns));
    const crocket_scalar sample = crocket_mul_add(crocket_random_uniform(seed, c, i),
                                                  crocket_real(trace, 2), crocket_real(trace, -1));
    crocket_write(nodes, i, c,
                  crocket_select(crocket_cast(i, CROCKET_BOOL), sample, crocket_load(root, c)));
    crocket_each_end(trace);
    crocket_each_end(trace);
}

static crocket_scalar squared_distance(crocket_trace *trace, crocket_matrix nodes, crocket_scalar i,
                                       crocket_scalar j) {
    crocket_scalar sum = crocket_real(trace, 0);
    for (uint32_t c = 0; c < nodes.columns; c++) {
        const crocket_scalar gap = crocket_sub(crocket_read(nodes, i, crocket_u32(trace, c)),
                                               crocket_read(nodes, j, crocket_u32(trace, c)));
        sum = crocket_mul_add(gap, gap, sum);
    }
    return sum;
}

/* Makes sample i a node, and gives its parent. */
static crocket_scalar extend(crocket_trace *trace, crocket_matrix nodes, crocket_scalar i) {
    crocket_scalar nearest = crocket_map(i);
    const crocket_scalar squared =
        crocket_reduce_min(squared_distance(trace, nodes, i, nearest), CROCKET_ALL(nearest));
    const crocket_scalar part = crocket_min(
        crocket_real(trace, 1), crocket_div(crocket_real(trace, TREE_STEP), crocket_sqrt(squared)));

    const crocket_scalar c = crocket_each(crocket_u32(trace, nodes.columns));
    const crocket_scalar from = crocket_read(nodes, nearest, c), to = crocket_read(nodes, i, c);
    crocket_write(nodes, i, c, crocket_mul_add(part, crocket_sub(to, from), from));
    crocket_each_end(trace);
    return nearest;
}

void trace_tree(crocket_trace *trace, void *context) {
    const tree_size *size = context;
    const crocket_scalar seed = sampled_count(trace, "seed", 1000), zero = crocket_u32(trace, 0);
    const crocket_port root = sampled_port(trace, "root", SAMPLE_SIGNED, 1, 1, size->coordinates);
    const crocket_port parents = crocket_declare(trace, "parents", CROCKET_OUTPUT, CROCKET_U32,
                                                 (crocket_shape){1, .extent = {size->nodes}});
    const crocket_matrix nodes =
        crocket_matrix_new(trace, CROCKET_REAL, size->nodes, size->coordinates);
    draw_samples(trace, nodes, seed, root);
    crocket_store(parents, zero, zero);

    const crocket_scalar round =
        crocket_loop(crocket_u32(trace, size->nodes - 1), (crocket_array){0});
    const crocket_scalar i = crocket_add(round, crocket_u32(trace, 1));
    crocket_store(parents, i, extend(trace, nodes, i));
    crocket_loop_end(trace, (crocket_array){0});
    crocket_matrix_output(trace, "nodes", nodes);
}
