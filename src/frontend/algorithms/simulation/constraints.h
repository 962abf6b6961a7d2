/* MuJoCo's soft constraints, and the solver that finds their forces.
 *
 * A constraint has a residual r = J qacc - aref, and a convex cost s(r). Its force is -s'(r), and
 * its weight s''(r). The solver minimises
 *
 *     (qacc - qacc_smooth)' M (qacc - qacc_smooth) / 2 + sum s(r).
 *
 * Limits, dry friction and equalities are rows, which are all known while tracing. Contacts act on
 * bodies, so their Jacobians are never formed. */
#pragma once

#include "frontend/algorithms/simulation/articulated.h"
#include "frontend/algorithms/simulation/contacts.h"

/* The first two derivatives of a cost along a line. */
typedef struct {
    crocket_scalar slope, curvature;
} line_point;

/* ---- softness.c ---- */

/* aref = -damping velocity - stiffness violation, and s(r) = weight r^2 / 2. */
typedef struct {
    crocket_scalar stiffness, damping, weight;
} soft_spring;

soft_spring spring_of(const simulator *sim, const crocket_scalar solref[2],
                      const crocket_scalar solimp[5], crocket_scalar violation,
                      crocket_scalar inverse_weight);
soft_spring constant_spring(const simulator *sim, const softness *soft, crocket_scalar violation,
                            crocket_scalar inverse_weight);

/* ---- row_laws.c ---- */

/* The force is -weight r: of either sign, only a push, or clamped to the loss. */
typedef struct {
    enum { ROW_EQUALITY, ROW_PUSH, ROW_FRICTION } kind;
    crocket_scalar weight, loss;
} row_law;

typedef struct {
    crocket_scalar force, weight;
} row_response;

row_response respond_to_row(row_law law, crocket_scalar residual);
void add_row_cost(row_law law, crocket_scalar residual, int sign, crocket_scalar *sum);

/* Adds the row's part at residual + step rate. */
void add_row_slope(row_law law, crocket_scalar residual, crocket_scalar rate, crocket_scalar step,
                   line_point *sum);

/* ---- rows.c and equalities.c ---- */

typedef struct {
    sparse_row jacobian;
    crocket_scalar reference; /* aref */
    row_law law;
    /* Of a connect or a weld: the spatial force on each body, if the row's force is 1. */
    const int *bodies;
    crocket_force unit_forces[2];
} constraint_row;

typedef struct {
    int count;
    constraint_row *at;
} row_list;

#define FOR_EACH_ROW(row, rows)                                                                    \
    for (const constraint_row *(row) = (rows).at; (row) < (rows).at + (rows).count; (row)++)

/* The one to whose limb the row's terms of a sum go, or -1. */
static inline int dof_of_row(const constraint_row *row) {
    return row->jacobian.count ? row->jacobian.dofs[0] : -1;
}

row_list make_rows(const kinematics *at);
void add_equality_rows(const kinematics *at, row_list *rows);

/* With the reference -damping (J qvel) - stiffness violation. */
constraint_row *append_row(const kinematics *at, row_list *rows, sparse_row jacobian,
                           soft_spring spring, crocket_scalar violation);

crocket_scalar row_residual(const constraint_row *row, crocket_array qacc);

/* ---- cones.c ---- */

/* A contact's directions: its normal, two tangents, and then turns about those three. */
enum { MOST_DIRECTIONS = 6 };

typedef struct {
    crocket_scalar at[MOST_DIRECTIONS];
} contact_vector;

typedef struct {
    bool is_elliptic;
    int directions; /* the most that the contact may have */
} cone_shape;

/* A direction that the contact lacks has no friction. */
typedef struct {
    crocket_scalar weight;                        /* of a pyramid's edge, or of the normal */
    crocket_scalar friction[MOST_DIRECTIONS - 1]; /* by direction after the normal */
    crocket_scalar opening;                       /* of an ellipse: friction[0] / sqrt(impratio) */
} cone;

typedef struct {
    crocket_scalar cost;
    contact_vector force, weights[MOST_DIRECTIONS];
} cone_response;

cone make_cone(const simulator *sim, cone_shape shape, const contact_material *material,
               crocket_scalar normal_weight);
cone_response respond_to_cone(cone_shape shape, const cone *c, const contact_vector *residual);
void add_cone_slope(cone_shape shape, const cone *c, const contact_vector *residual,
                    const contact_vector *rate, crocket_scalar step, line_point *sum);

/* ---- contact_costs.c: sums over all contacts, each of which holds a residual and a rate ---- */

typedef struct contact_set contact_set;

/* With the residuals of `qacc`. */
contact_set *make_contacts(const kinematics *at, found_contacts found, crocket_array qacc);

/* What a loop must carry if it moves the contacts. */
crocket_array contact_state(contact_set *set);

void aim_contacts(contact_set *set, crocket_array direction); /* rate = J direction */
void move_contacts(contact_set *set, crocket_scalar step);    /* residual += step rate */

/* The cost at residual + rate, less that at the residual. */
void add_change_of_contact_cost(contact_set *set, limb_sum sum);

/* `sum` is of line_points. */
void add_contact_slopes(contact_set *set, crocket_scalar step, limb_sum sum);

/* By body. Only the contacts with the fixed world are in `stiffness`. */
typedef struct {
    crocket_force *forces;
    crocket_articulated *stiffness;
} contact_loads;

contact_loads loads_of_contacts(contact_set *set, bool with_stiffness);

/* The contacts between moving bodies: whether the model or this world has any, and J' s'' J x. */
bool may_have_mutual_contacts(const contact_set *set);
crocket_scalar has_mutual_contacts(contact_set *set);
crocket_array mutual_contacts_times(contact_set *set, crocket_array x);

/* ---- newton.c ---- */

typedef struct constraints {
    row_list rows;
    contact_set *contacts;
} constraints;

/* Gives qacc, and leaves the contacts at it. */
crocket_array solve_constraints(const kinematics *at, constraints *all, found_contacts found,
                                solver_start start);

/* J' force, at the solver's answer. */
loads constraint_loads(const forward_result *forward);

/* ---- line_search.c ---- */

/* Gives how much to take of a Newton step from `qacc`, along which the contacts are aimed. */
crocket_scalar search_line(const simulator *sim, const constraints *all, crocket_array qacc,
                           linear_solution newton, crocket_scalar tolerance);

/* ---- reactions.c: after the solver ---- */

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
