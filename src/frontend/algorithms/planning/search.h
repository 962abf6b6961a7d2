/* The parts of the search for a path. search.c has the algorithm. */
#pragma once

#include "frontend/algorithms/ik/ik.h"
#include "frontend/algorithms/planning/planning.h"

enum {
    RAYS = 32,          /* straight lines that are tried in a round */
    PIECES = 8,         /* in which each is proved */
    MOST_CORNERS = 128, /* waypoints of a path before it is shortened */
};

/* ---- dice.c: many random numbers for the price of one hash ---- */

typedef struct {
    crocket_scalar state;
} dice;

dice dice_for(crocket_scalar seed, crocket_scalar stream, crocket_scalar index);
crocket_scalar roll(dice *d); /* from 0 up to 1 */
crocket_scalar roll_between(dice *d, double low, double high);
crocket_scalar happens(dice *d, double chance);
crocket_array random_direction(crocket_trace *trace, dice *d, const bool *axes, size_t count);

/* ---- limbs.c: the tips of the robot, whose motion guides the search ---- */

typedef struct {
    ik_chain chain;     /* with a frame for each tip */
    crocket_vec3 *tips; /* in their bodies' frames */
    size_t count;
    const bool *has; /* by coordinate: whether it moves a tip */
    double size;     /* the length of the longest limb */
} limbs;

limbs find_limbs(const planner *p);

/* Three numbers for each tip. */
crocket_array tip_positions(const limbs *all, crocket_array q);

/* Of one tip, by coordinate. */
typedef struct {
    crocket_motion *columns;
    crocket_array moves; /* 1 or 0 */
} limb_jacobian;

limb_jacobian pick_limb(const limbs *all, crocket_array q, crocket_scalar limb);

/* ---- trees.c ---- */

enum { START_TREE, GOAL_TREE, NO_TREE };

typedef struct {
    crocket_scalar cost;  /* the length of the way from its root */
    crocket_scalar reach; /* how far a ray from it is to head for the other tree; or 0 */
} node_lengths;

typedef struct {
    crocket_scalar tree, parent, depth;
} node_links;

typedef struct {
    crocket_array q, tips;
    node_lengths lengths;
    node_links links;
} node;

/* Nodes of both trees. The start is the first, and the goals follow. */
typedef struct {
    crocket_trace *trace;
    size_t n, tip_count;
    crocket_matrix reals, links;
} node_table;

node_table new_node_table(crocket_trace *trace, size_t rows, size_t n, size_t tip_count);
node read_node(const node_table *table, crocket_scalar row);
void write_node(const node_table *table, crocket_scalar row, node given);

/* The nearest to `q`; or if `by_tip`, the one whose tip is nearest to `point`. */
typedef struct {
    crocket_scalar tree, by_tip, limb;
    crocket_array q;
    crocket_vec3 point;
} node_query;

crocket_scalar nearest_node(const node_table *table, crocket_scalar count, node_query query);
crocket_vec3 tip_of(const node_table *table, crocket_scalar row, crocket_scalar limb);

/* Writes the path through two nodes of different trees. Gives the root of the second. */
crocket_scalar trace_back(const node_table *table, crocket_scalar in_start_tree,
                          crocket_scalar in_goal_tree, crocket_matrix path);

/* ---- rays.c ---- */

/* What a ray knows of its search. */
typedef struct {
    const planner *p;
    limbs limbs;
    crocket_array low, high; /* the box that samples come from */
    node_table nodes;
    crocket_scalar count, first_new; /* of the nodes; those from the last round are the last */
    crocket_scalar round;
    crocket_scalar goal_share; /* of the rays that explore */
} search_view;

/* From the node `origin`. If it `connects`, it heads for the other tree's node `aim`. */
typedef struct {
    crocket_scalar origin, connects, aim, arrives;
    crocket_array to;
} ray;

/* `stride` is the length of a ray that explores. */
ray aim_ray(const search_view *s, crocket_scalar number, crocket_scalar stride, dice *d);

/* ---- proofs.c ---- */

/* `proved` counts the pieces before the first that is not. */
typedef struct {
    crocket_scalar proved, has_hit;
} line_proof;

/* Where piece k begins, from 0 to 1. The pieces are shortest at the start: `evenness` is the
 * slope there. */
crocket_scalar start_of_piece(crocket_scalar k, crocket_scalar evenness);
line_proof prove_line(const planner *p, crocket_array from, crocket_array to,
                      crocket_scalar evenness);

/* ---- shorten.c ---- */

/* `given` has MOST_CORNERS rows. The result has only MOST_WAYPOINTS, which its count may pass. */
polyline shorten(const planner *p, search_options options, polyline given);
