/* A balanced tree of bounding boxes over an array, to find triangles and samples near a place. */
#pragma once

#include "frontend/spheres/point.h"
#include "util/arena.h"

typedef struct {
    point low, high;
    uint32_t first, count; /* of the items below it */
    uint32_t second_child; /* 0 for a leaf; the first child is the next node */
} box_node;

/* Reorders the items. Each is `size` bytes, and begins with `corners` points. */
const box_node *box_tree_build(arena *memory, void *items, uint32_t count, size_t size, int corners,
                               uint32_t leaf_items);

static inline double box_squared_distance(const box_node *box, const point *p) {
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        double outside = greater(0, greater(box->low.at[i] - p->at[i], p->at[i] - box->high.at[i]));
        sum += outside * outside;
    }
    return sum;
}
