/* The robot as traced values. Each moving joint carries a body: its child link and all links fixed
 * to that. The body's frame is the link's, turned so that the joint's axis is z. */
#ifndef CROCKET_TRACE_ROBOT_H
#define CROCKET_TRACE_ROBOT_H

#include "trace_spatial.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Fields over the joints. The body's pose in its parent's frame is offset * turn; applying the two
 * one after the other is cheaper than applying their product. */
typedef struct crocket_body {
    crocket_transform offset; /* the fixed placement, and a slide or a floating joint's pose */
    crocket_transform turn;   /* a revolute joint's rotation about z */
    crocket_motion axis;      /* the motion that a unit rate of the joint gives the body */
    crocket_inertia inertia;  /* regrouped: the same dynamics as the links', in fewer terms */
} crocket_body;

/* All bodies at the configuration `q`, which is n_q plain reals. */
crocket_body crocket_bodies(crocket_trace *trace, crocket_array q);

/* A `body` whose joint is at 0, with that joint at `position` instead, in radians or metres. */
crocket_body crocket_body_moved(crocket_body body, crocket_scalar position);

/* The acceleration of gravity in the world frame. */
crocket_vec3 crocket_gravity(crocket_trace *trace);

/* ---- Coordinates and joints ----
 * G is the map from the n_v coordinate rates to the joints' rates. Mimic joints make it other than
 * the identity. */

/* G `rates` as a field over the joints, from n_v plain reals. */
crocket_scalar crocket_joint_rates(crocket_trace *trace, crocket_array rates);

/* G `qdd` as a field over the joints, corrected by the rates `qd` so that the six joints of a
 * floating joint can be treated as any chain. Both are n_v plain reals. */
crocket_scalar crocket_joint_accelerations(crocket_trace *trace, crocket_array qd,
                                           crocket_array qdd);

/* G' `forces`: n_v efforts, from a field over the joints. */
crocket_array crocket_coordinate_forces(crocket_trace *trace, crocket_scalar forces);

/* G' A G: n_v x n_v entries, column by column. Two fields over the ancestor pairs give A: `below`
 * is A[descendant, ancestor], and `above`, which also gives the diagonal, A[ancestor, descendant].
 */
crocket_array crocket_coordinate_matrix(crocket_trace *trace, crocket_scalar below,
                                        crocket_scalar above);

/* ---- Links, by their index in crocket_robot_link ---- */

/* The link that the frame `name` means: the link of that name, or else the child of that joint. An
 * unknown name fails the trace. */
int crocket_find_frame(crocket_trace *trace, const char *name);

/* The pose of `link` in the frame of its body. */
crocket_transform crocket_link_placement(crocket_trace *trace, int link);

/* The inertia of `link` alone, in the frame of its body. */
crocket_inertia crocket_link_inertia(crocket_trace *trace, int link);

/* Whether self collision covers `link` against `other`, by the trace's settings `srdf` and
 * `no-self-collision`. */
bool crocket_links_are_checked(crocket_trace *trace, int link, int other);

/* Says that the answer depends on `aspects`, a set of crocket_aspect, which the trace reads from
 * crocket_robot_joint or crocket_robot_collider. It fails the trace if one of them has a
 * defect. The frames and inertias that the calls here give need no such notice. */
void crocket_rely_on(crocket_trace *trace, unsigned aspects);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
