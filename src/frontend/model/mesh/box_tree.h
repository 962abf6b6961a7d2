/* A balanced tree of bounding boxes over an array, to find triangles and balls near a place. */
#pragma once

#include "frontend/model/mesh/point.h"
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

static inline point box_center(const box_node *box) {
    return point_along(box->low, 0.5, point_minus(box->high, box->low));
}

static inline point box_half(const box_node *box) {
    return point_scaled(0.5, point_minus(box->high, box->low));
}

/* How far a box with these half extents reaches from its centre in a direction. */
static inline double box_reach(point half, point direction) {
    return half.at[0] * fabs(direction.at[0]) + half.at[1] * fabs(direction.at[1]) +
           half.at[2] * fabs(direction.at[2]);
}

/* Grows the box until it holds the ball. */
static inline void box_include(box_node *box, point center, double radius) {
    for (int i = 0; i < 3; i++) {
        box->low.at[i] = lesser(box->low.at[i], center.at[i] - radius);
        box->high.at[i] = greater(box->high.at[i], center.at[i] + radius);
    }
}

static const box_node empty_box = {.low = {{INFINITY, INFINITY, INFINITY}},
                                   .high = {{-INFINITY, -INFINITY, -INFINITY}}};
