/* Finding the spheres of two links that touch. */
#pragma once

#include "spheres/fitted.h"

/* A link's spheres in a tree: the fitted ones with their own numbers, and then the kept ones. */
typedef struct {
    struct boxed_ball {
        point low, high;
        ball ball;
        uint32_t number;
    } * items;
    const box_node *tree;
    uint32_t count;
} ball_tree;

/* By link. */
const ball_tree *build_ball_trees(arena *memory, const fitted_robot *f);

typedef struct {
    int links[2];
    uint32_t balls[2];
    point towards[2]; /* from each centre to the other, in its own link's frame */
} overlap;

typedef VECTOR(overlap) overlap_list;

/* Two links that are close in a pose where the robot is free. */
typedef struct {
    const shape_pair *pair;
    pose second_in_first;
    uint32_t pose; /* its number among the free ones */
    bool is_clear; /* its spheres did not touch when they were last tried */
} near_miss;

/* Whether any two of their spheres are within the margin. */
bool balls_meet(const ball_tree *trees, const near_miss *miss, double margin);

/* Adds each pair of spheres that touch. */
void find_overlaps(arena *memory, const ball_tree *trees, const near_miss *miss, overlap_list *out);
