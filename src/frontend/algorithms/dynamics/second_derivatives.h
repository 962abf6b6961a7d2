/* The second derivatives of inverse dynamics in closed form. Singh, Russell and Wensing (2024) also
 * take them from the first derivatives; the grouping here is by pairs of joints.
 *
 * Write k < j if the axis k belongs to a joint above that of j, and k <= j if it may also belong to
 * the same joint, as the axes of a floating joint do. An entry is zero unless its three axes lie on
 * one path from the root.
 *
 * By rnea_derivatives.c, tau_i answers an axis k above it through Ic S_i and B' S_i. A pair (i, j)
 * holds how those two change with q_j and qd_j. Each k <= j then gives its entries by dot products:
 *     d2 tau_i / dq_j dq_k    = P . ddS_k  + R . dS_k + [i < k] (S_i x S_k) . df_j/dq_j
 *     d2 tau_i / dq_j dqd_k   = P . 2 dS_k + R . S_k                               for k < j
 *     d2 tau_i / dq_k dqd_j   =              K . dS_k + [i < k] (S_i x S_k) . df_j/dqd_j
 *     d2 tau_i / dqd_j dqd_k  =              K . S_k                               for k < j
 *     d M_ik / dq_j           = P . S_k                                            for k < j
 * Here f_j is the force on j's subtree, and R and K meet only angular parts. Within one joint, the
 * fourth is the mean of its two orders. */
#pragma once

#include "frontend/algorithms/dynamics/responses.h"

#include <crocket/matrix.h>

typedef enum { BY_Q_Q, BY_QD_QD, BY_Q_QD, MASS_BY_Q, TENSORS } tensor;

/* ---- second_terms.c: the equations, on fields or on plain scalars ---- */

typedef struct {
    crocket_inertia inertia; /* Ic */
    coriolis coriolis;
    axis_rates axis;
    response response;
} joint_terms;

typedef struct {
    crocket_force p;
    crocket_vec3 r, k;
} pair_terms;

/* In the order of the equations above. */
typedef struct {
    crocket_scalar q_q, q_qd, qd_q, qd_qd, mass;
} triple_terms;

joint_terms terms_of_joints(const moving_robot *robot, crocket_array qdd); /* fields */

pair_terms pair_below(const joint_terms *i, const joint_terms *j); /* for j <= i */
pair_terms pair_above(const joint_terms *i, const joint_terms *j); /* for i < j */

/* The first leaves out the terms in [i < k], which the second adds. */
triple_terms terms_of_triple(pair_terms ij, axis_rates k);
triple_terms with_turning(triple_terms t, const joint_terms *i, const joint_terms *j, axis_rates k);

/* ---- second_terms.c: the order of the axes ---- */

/* The first axis of the same joint. On one path, k < j if k's is less than j's. */
int first_axis(const crocket_robot *robot, int axis);

/* The last axis of the same joint. Those with k <= j are that of j, and its ancestors. */
int last_axis(const crocket_robot *robot, int axis);

typedef struct {
    int count;
    int *i, *j;
} pair_list;

/* The pairs with i < j, or else those with j <= i. */
pair_list list_pairs(crocket_trace *trace, bool is_above);

/* Fails the trace, and gives false, if the robot is past the limit. */
bool fits_second_derivatives(crocket_trace *trace);

crocket_shape tensor_shape(crocket_trace *trace);

/* ---- second_looped.c: loops over tables, for a robot of any size ---- */

typedef struct {
    crocket_trace *trace;
    crocket_matrix joints, pairs; /* a row of joint_terms or pair_terms for each */
    crocket_array first_axes;
    crocket_array pair_rows; /* by i and then j; past the end if they are not on one path */

    crocket_array ties; /* by two coordinates: 1 if any of their axes are on one path */

    /* The axes that each coordinate moves: from its start up to the next one's. */
    crocket_array starts, axes, multipliers;
} second_tables;

/* In a function: declares the output `joint_rows`, whose rows fit new_joint_rows. */
void output_joint_terms(crocket_trace *trace, joint_terms fields);
crocket_matrix new_joint_rows(crocket_trace *trace);

second_tables tabulate_pairs(crocket_trace *trace, crocket_matrix joints);

typedef struct {
    crocket_scalar i, j, k;
} triple_index;

/* Of an element of a row-major tensor. */
triple_index index_of_element(crocket_trace *trace, crocket_scalar element);

typedef struct {
    crocket_scalar of[TENSORS];
} tensor_entries;

/* At three coordinates. Those that are not used cost nothing. */
tensor_entries entries_at(const second_tables *tables, triple_index coordinates);

/* An entry is zero unless each two of its coordinates are tied. */
crocket_scalar are_tied(const second_tables *tables, crocket_scalar a, crocket_scalar b);

/* About how often that is so. Neighbouring lanes mostly share two of their coordinates. */
double share_of_pairs(const second_tables *tables);

/* No matrix is empty. So for a robot without joints, this declares the ports and gives true. */
bool served_without_joints(crocket_trace *trace, void *method, const char *third,
                           const char *const names[TENSORS]);

extern const char *const torque_tensor_names[TENSORS];
