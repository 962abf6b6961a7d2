/* Dynamics and impacts under rigid contacts. docs/legged.md has the definitions. Both solve
 *
 *     M x - J' f = b,    J x = c
 *
 * for the forces f, and for x: the acceleration, or the jump in velocity. */
#pragma once

#include "frontend/algorithms/dynamics/dynamics.h"

#include <crocket/matrix.h>

/* A point has the first three of a frame's rows, which are linear and then angular. */
typedef struct {
    int link, body;
    size_t first_row, rows;
    crocket_scalar is_active;
    crocket_vec3 point;      /* among the centred poses */
    crocket_vec3 turn_error; /* log(R R*'), if there are anchors */
} rigid_contact;

typedef struct {
    crocket_trace *trace;
    size_t count, n, m; /* contacts, coordinates and rows */
    rigid_contact *at;
    crocket_motion axes;    /* a field, among the centred poses */
    crocket_array jacobian; /* m x n, with zeros for what is not active */
    mass_factors mass;
    crocket_array root;  /* m x m: the E for which E'E is the pseudo-inverse of J M^-1 J' */
    crocket_scalar rank; /* a u32 */
} contact_system;

/* ---- contact_system.c ---- */

/* Reads the frames and their types, and declares `active` if the settings ask for it. */
contact_system read_contacts(crocket_trace *trace);

void factor_contacts(contact_system *system, const moving_robot *robot);

/* Changes x and f, which meet the first equation, so that they meet the second too. */
void enforce_contacts(const contact_system *system, crocket_array c, crocket_array x,
                      crocket_array f);

/* Whether J x = c holds, and uniquely so. `free` is what x would be without the contacts. */
crocket_scalar contact_status(const contact_system *system, crocket_array c, crocket_array free,
                              crocket_array x);

/* ---- delassus.c ---- */

/* Of m rows Y, gives the E for which E'E is the pseudo-inverse of Y Y'. A row counts as dependent
 * if what is new in it is short beside the root of its entry in `scales`. */
crocket_array pseudo_inverse_root(crocket_trace *trace, crocket_array rows, crocket_array scales,
                                  crocket_scalar *rank);

/* ---- rigid_contacts.c ---- */

typedef struct {
    moving_robot robot; /* at rest, for an impact */
    contact_system system;
    crocket_scalar kp, kd, restitution;
    crocket_array qd;   /* as it was given */
    crocket_array x, f; /* NaN if an input is invalid */
    crocket_scalar status, is_valid;
} contact_solution;

/* Each declares its inputs and outputs. */
contact_solution solve_contact_dynamics(crocket_trace *trace, const void *method);
contact_solution solve_impact(crocket_trace *trace, const void *method);

/* Fields, among the centred poses, without gravity. */
placed_motion motions_at(const contact_system *system, crocket_array qd, crocket_array qdd);

/* From m rows of `width` values to 6 such rows for each contact. */
crocket_array by_frame(const contact_system *system, crocket_array rows, size_t width);

/* A last axis of `width`, unless that is 0, after a first over the contacts if there are several.
 */
crocket_shape shape_by_frame(const contact_system *system, size_t rows, size_t width);

/* Entry `row` of a motion that is listed with its linear part first. */
static inline crocket_scalar row_of_motion(crocket_motion motion, size_t row) {
    return row < 3 ? motion.linear.at[row] : motion.angular.at[row - 3];
}

#define FOR_EACH_CONTACT(own, system)                                                              \
    for (rigid_contact * (own) = (system)->at; (own) < (system)->at + (system)->count; (own)++)
