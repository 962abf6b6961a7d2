/* What rollout and step_derivatives share: a state, the forces of a step, and the integrators.
 * docs/dynamics.md has the definitions. In comments h is the length of a step. */
#pragma once

#include "frontend/algorithms/dynamics/dynamics.h"

/* ---- robot_state.c ---- */

/* Sums over many steps. Each has a second part, which keeps what rounding took from the first. */
typedef struct {
    crocket_array all; /* the other four in a row, for a loop to carry */
    crocket_array q, qd, q_lost, qd_lost;
} robot_state;

robot_state initial_state(crocket_trace *trace, crocket_array q, crocket_array qd);
robot_state copy_of_state(crocket_trace *trace, robot_state state);
void set_state(robot_state state, robot_state values);

/* A step is the first and then the second. In between, and in both arguments, a floating joint's
 * linear part is in the axes that its child had before the step, which do not turn. */
robot_state accelerated(crocket_trace *trace, robot_state from, crocket_array accelerations,
                        crocket_scalar time);
robot_state moved(crocket_trace *trace, robot_state from, crocket_array rates, crocket_scalar time);

/* qdd in such axes: a floating joint's linear part gains w x v. */
crocket_array in_resting_axes(crocket_trace *trace, crocket_array qd, crocket_array qdd);

/* ---- contact.c ---- */

typedef struct contact_model contact_model;

/* Declares the inputs of the scene and of the contact law. Null if contact is off. */
const contact_model *read_contact_model(crocket_trace *trace);

typedef struct {
    crocket_array rates;
    crocket_scalar lead;        /* depths are those that the rates give after this time */
    crocket_scalar spring_time; /* a stiffness k counts as the viscosity k times this */
} contact_query;

typedef struct {
    crocket_array efforts; /* by coordinate */
    /* Fields over the joints: about how fast a body's force falls as its velocity grows. Each is
     * positive semidefinite. */
    crocket_articulated viscosity;
} contact_response;

contact_response respond_to_contact(const contact_model *contact, const moving_robot *robot,
                                    contact_query query);

/* ---- stiffened_mass.c ---- */

/* The mass matrix, with more inertia in the bodies. A joint's viscosity goes in the armature. */
typedef struct {
    dynamics_model model;
    crocket_body body;
    crocket_articulated added; /* fields over the joints */
} stiffened_mass;

stiffened_mass plain_mass(const moving_robot *robot);
stiffened_mass stiffened_by(stiffened_mass m, crocket_articulated viscosity, crocket_scalar h);
crocket_array stiffened_product(const stiffened_mass *m, crocket_array x);

/* Once unrolled, the solutions with one matrix share its factors. */
mass_solution stiffened_solve(const stiffened_mass *m, crocket_array b);

/* ---- euler.c ---- */

/* What acts during one step of a rollout. */
typedef struct {
    const dynamics_model *model;
    const contact_model *contact; /* or null */
    push_list pushes;
    robot_state start;
    crocket_array tau;    /* at the start */
    crocket_array kp, kd; /* how fast tau falls as q and qd leave the start */
} step_forces;

moving_robot robot_at(const step_forces *forces, robot_state state);
crocket_array torques_at(const step_forces *forces, robot_state state);

/* A robot and torques whose forward dynamics are the acceleration of an Euler step. */
typedef struct {
    moving_robot robot;
    crocket_array tau;
} implicit_problem;

implicit_problem implicit_problem_at(const step_forces *forces, robot_state state,
                                     crocket_scalar h);
robot_state euler_step(const step_forces *forces, robot_state from, crocket_scalar h);

/* ---- contact_step.c ---- */

/* qdd, with the contact forces of the step's end. NaNs if those are not found. */
crocket_array accelerations_in_contact(const contact_model *contact, implicit_problem problem,
                                       crocket_scalar h);

/* ---- runge_kutta.c ---- */

robot_state rk4_step(const step_forces *forces, robot_state from, crocket_scalar h);
