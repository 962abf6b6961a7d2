/* MuJoCo's soft constraints, and the solver that finds their forces. */
#pragma once

#include "frontend/algorithms/simulation/contacts.h"

/* ---- After the solver ---- */

typedef struct {
    crocket_scalar is_found; /* a bool; false in a slot that is not in use */
    touch touch;
    contact_material material;
    crocket_vec3 force, torque; /* on the second geom, along the axes of the contact's frame */
} solved_contact;

/* Traces `visit` for each slot, and once in a loop over the listed contacts. `state` is carried
 * through that loop. For a slot, the geoms and bodies are constants. */
typedef void contact_visitor(void *context, const solved_contact *contact);
void visit_contacts(const forward_result *forward, contact_visitor *visit, void *context,
                    crocket_array state);

/* By body: the sum of the forces of contacts on it. */
crocket_force *contact_forces(const forward_result *forward);

/* By body: the same of connect and weld equalities. */
crocket_force *equality_forces(const forward_result *forward);
