/* The simulator: MuJoCo's step, traced for one model. Start at forward_pass in step.c.
 *
 * Spatial quantities are in the world's axes, at the origin of their tree: the place where the
 * tree's root body now is. So nothing is transformed between bodies, and a robot far from the
 * world's origin keeps its digits. Bodies that nothing moves have the world's origin. */
#pragma once

#include "frontend/algorithms/algorithms.h"
#include "frontend/library/shorthands.h"
#include "frontend/model/mechanism.h"

/* Zeroed memory that ends with the trace. */
#define TRACE_NEW(trace, type, count)                                                              \
    ((type *)crocket_trace_allocate(trace, (size_t)(count), sizeof(type)))

/* ---- parameters.c: the numbers that may differ between worlds; constants unless varied ---- */

typedef struct {
    crocket_scalar mass;
    crocket_vec3 center, inertia; /* in the body; the moments are along its principal axes */
} mass_parameters;

typedef struct {
    crocket_scalar gain[3], bias[3];
} actuator_parameters;

typedef struct {
    crocket_vec3 gravity;
    mass_parameters *masses;                        /* by body */
    crocket_array armature, damping, friction_loss; /* by dof */
    crocket_vec3 *friction;                         /* by geom: sliding, spinning and rolling */
    crocket_vec3 *pair_friction;                    /* by <pair>, where it varies; else null */
    actuator_parameters *actuators;
} world_parameters;

/* ---- weights.c: what follows from the masses, at the reference configuration ---- */

/* MuJoCo's invweight0 and dof_M0. An inverse weight is the acceleration that a unit force gives. */
typedef struct {
    crocket_array of_dofs, of_tendons, of_actuators;
    crocket_array translation, rotation; /* by body */
    crocket_array dof_inertia;           /* the diagonal of M */
} inverse_weights;

/* What stays the same through all steps. */
typedef struct {
    crocket_trace *trace;
    const mechanism *model;
    world_parameters parameters;
    inverse_weights weights;
    crocket_scalar iterations, ls_iterations, tolerance;
    struct collision_plan *collisions; /* contacts.h */
    struct terrain *terrain;           /* terrain.h; null if the heights are the model's */
    struct hull_tables *hulls;         /* convex.h */
} simulator;

inverse_weights weights_at_reference(const simulator *sim);

/* ---- kinematics.c ---- */

typedef struct {
    crocket_array qpos, qvel, act;
    crocket_array qacc; /* the last step's answer, from which the solver starts */
} world_state;

/* What acts on the world during a step. An array that is not used has no elements. */
typedef struct {
    crocket_array ctrl;
    crocket_array mocap_pos, mocap_quat; /* 3 and 4 for each mocap body */
    crocket_array qfrc_applied;          /* by dof */
    crocket_array xfrc_applied;          /* by body: force, then torque, at its centre of mass */
} world_inputs;

typedef struct {
    crocket_vec3 origin;    /* of its tree, in the world */
    crocket_transform pose; /* from that origin */
    crocket_vec3 center;    /* of mass, likewise */
    crocket_inertia inertia;
    crocket_motion velocity;
    crocket_motion drift; /* its acceleration if qacc were zero, without gravity */
} body_state;

typedef struct {
    const simulator *sim;
    crocket_array qpos, qvel;
    body_state *bodies;
    crocket_motion *axes; /* by dof: the motion that a unit rate gives */
} kinematics;

kinematics move_bodies(const simulator *sim, crocket_array qpos, crocket_array qvel,
                       const world_inputs *inputs);

crocket_vec3 constant_vector(crocket_trace *trace, const double x[3]);
crocket_transform constant_pose(crocket_trace *trace, const pose *x);
crocket_array constant_array(crocket_trace *trace, const double *values, int count);
crocket_quaternion unit_quaternion_at(crocket_array numbers, int first); /* from w x y z */

/* The pose in the world of a frame that is fixed in a body. */
crocket_transform world_pose(const kinematics *at, int body, const pose *placement);

/* ---- tree_passes.c: products with the Jacobians of the bodies, in linear time ---- */

/* Says that the steps which follow belong to a dof, on the way down the tree or up. A thread then
 * finishes one limb before it starts the next, and holds fewer values. */
void tag_dof(const simulator *sim, int dof, crocket_pass pass);
void untag(const simulator *sim);

static inline bool body_moves(const mechanism *model, int body) {
    return model->bodies.at[body].last_dof >= 0;
}

/* J_b x for each body b. */
crocket_motion *body_motions(const kinematics *at, crocket_array rates);

/* The sum of J_b' forces[b], plus `sum`. */
crocket_array dof_forces(const kinematics *at, const crocket_force *forces, crocket_array sum);

crocket_array mass_times(const kinematics *at, crocket_array x); /* M x */

crocket_force *zero_forces(const simulator *sim); /* by body */

/* The force and the torque at a point, as a spatial force at the origin. */
crocket_force force_at(crocket_vec3 point, crocket_vec3 force, crocket_vec3 torque);

/* A number that is linear in the velocity: the sum of coefficients[i] qvel[dofs[i]]. */
typedef struct {
    int count;
    int *dofs;
    crocket_scalar *coefficients;
} sparse_row;

sparse_row sparse_row_new(crocket_trace *trace, int capacity);
void add_term(sparse_row *row, int dof, crocket_scalar coefficient); /* merges equal dofs */
crocket_scalar row_times(crocket_trace *trace, sparse_row row, crocket_array rates);
void add_along_row(crocket_array forces, sparse_row row, crocket_scalar force);

/* The row of the power of `force`, which acts on `body`. It is added to `row`. */
void add_force_row(const kinematics *at, int body, crocket_force force, sparse_row *row);

/* ---- limb_sums.c: a limb is a run of dofs without a fork ---- */

/* `width` sums, each with a part for each limb. */
typedef struct {
    const simulator *sim;
    crocket_array parts;
    size_t width;
    int *limbs; /* by dof, from -1 */
} limb_sum;

limb_sum limb_sum_new(const simulator *sim, size_t width);

/* The `width` numbers to which a term that belongs to `dof`, or to none for -1, is added. */
crocket_scalar *part_of_sum(limb_sum sum, int dof);
void add_limb_sum(limb_sum sum, crocket_scalar *totals);

/* For a width of 1. */
void add_product_at(limb_sum sum, int dof, crocket_scalar a, crocket_scalar b);
crocket_scalar total_of(limb_sum sum);
crocket_scalar dof_product(const simulator *sim, crocket_array a, crocket_array b);

/* ---- tendons.c ---- */

sparse_row tendon_row(const simulator *sim, int tendon);
crocket_scalar tendon_length(const simulator *sim, int tendon, crocket_array qpos);

/* ---- passive.c and actuators.c ---- */

/* A force -slope (row . qvel) along the row, which implicitfast integrates implicitly. */
typedef struct {
    sparse_row row;
    crocket_scalar slope;
} damper;

typedef struct {
    crocket_array length, velocity, force; /* by actuator */
    crocket_array qfrc;                    /* by dof */
    crocket_array act_next;
    damper *dampers; /* by actuator */
} actuation;

actuation actuate(const kinematics *at, crocket_array act, crocket_array ctrl);

/* The actuator's velocity, and where its force goes. */
sparse_row transmission_row(const kinematics *at, int actuator);

/* Springs, dampers, a fluid and the compensation of gravity, by dof. */
crocket_array passive_forces(const kinematics *at);
crocket_array add_fluid_forces(const kinematics *at, crocket_array forces); /* fluid.c */

/* By dof: that at the joints whose actuators give it, or that at the others. */
crocket_array gravity_compensation(const kinematics *at, bool by_actuators);

bool is_position_servo(const mechanism_actuator *actuator);
crocket_scalar clamped(crocket_scalar x, interval range);
crocket_vec3 rotation_vector_of(crocket_quaternion q); /* of unit length; the shorter way round */

/* ---- step.c ---- */

/* The output `status`. */
enum { WORLD_IS_WELL, WORLD_DIVERGED, TOO_MANY_CONTACTS, INVALID_WORLD };

/* A guess at the acceleration, and by how much the unconstrained forces exceed M times that. */
typedef struct {
    crocket_array qacc, excess;
} solver_start;

/* All that a step works out before it integrates. Sensors read this. */
typedef struct {
    kinematics at;
    const world_inputs *inputs;
    actuation actuation;
    struct constraints *constraints; /* solved; see constraints.h */
    solver_start start;
    crocket_array qacc;
    crocket_scalar has_overflowed; /* a bool: there were more contacts than room */
} forward_result;

forward_result forward_pass(const simulator *sim, world_state state, const world_inputs *inputs);

/* ---- integrate.c and free_bodies.c ---- */

world_state integrate_step(const forward_result *forward);

enum { FREE_DOFS = 6 };

/* Changes the acceleration `x` of a free body that carries no joint. `damping` is its part of h D.
 */
void steady_free_body(const kinematics *at, const mechanism_joint *joint,
                      crocket_scalar damping[FREE_DOFS][FREE_DOFS], crocket_array x);

/* ---- sensors.c ---- */

crocket_array sensor_readings(const forward_result *forward);
