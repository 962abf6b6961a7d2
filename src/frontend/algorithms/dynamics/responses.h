/* What the first derivatives of inverse dynamics share with the second. rnea_derivatives.c has the
 * equations. */
#pragma once

#include "frontend/algorithms/dynamics/dynamics.h"

/* B, as moments of twice the particles' velocity u. It acts on the angular part of a motion alone:
 * B w = sum 2 m (x x (w x u), w x u) = ((tr(N) - N) w, w x P). */
typedef struct {
    crocket_vec3 p; /* sum 2 m u */
    crocket_mat3 n; /* sum 2 m u x' */
} coriolis;

typedef struct {
    crocket_inertia inertia;
    coriolis coriolis;
    crocket_force force;
} subtree;

/* What a joint brings to a pair as the ancestor. */
typedef struct {
    crocket_motion s, ds, twice_ds, dds;
} axis_rates;

/* What it brings as the descendant. */
typedef struct {
    crocket_force per_acceleration; /* Ic S */
    crocket_vec3 per_rotation;      /* B' S */
    crocket_force per_q, per_qd;    /* its subtree's force, by its own coordinate */
} response;

typedef struct {
    subtree below;
    axis_rates axis;
} placed_joint;

/* Fields over the joints, in one frame for each branch. */
placed_joint placed_joints(const moving_robot *robot, crocket_array qdd);

response response_of(subtree below, axis_rates axis);
crocket_vec3 coriolis_transpose_mul(coriolis b, crocket_motion m); /* B' m */
crocket_motion doubled(crocket_motion m);
