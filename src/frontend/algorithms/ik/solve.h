/* The parts of ik_solve. */
#pragma once

#include "frontend/algorithms/ik/ik.h"

/* ---- goal.c: what is to be reached ---- */

typedef struct {
    bool is_wanted;
    crocket_vec3 target;
    crocket_scalar tolerance;
    crocket_array weights; /* of its three axes */
    const mass_share *shares;
} mass_task;

/* The tasks are the frames, and then the centre of mass if it is wanted. Each has six rows. */
typedef struct {
    ik_chain chain;
    const ik_target *targets;
    crocket_array given_targets; /* as the input has them */
    crocket_scalar size;         /* the length of the longest chain */
    crocket_array part_weights;  /* of position and of orientation */
    crocket_array axis_weights;  /* six for each frame */
    bool has_axis_weights, in_target_axes;
    crocket_scalar position_tolerance, orientation_tolerance;
    mass_task mass;
    crocket_scalar is_valid;
} ik_goal;

ik_goal goal_without_targets(ik_chain chain);

/* These declare their inputs. The coordinates off the chain are those of `configuration`. */
ik_goal read_targets(ik_chain chain);
ik_goal read_goal(crocket_trace *trace); /* for the chain of the setting `frame` */
void read_mass_task(ik_goal *goal, crocket_array configuration);
void read_weights_and_tolerances(ik_goal *goal);

/* Adds the targets to `is_valid`. Reading the weights does so, if there are targets by then. */
void check_targets(ik_goal *goal);

void require_within(ik_goal *goal, crocket_array values, double least, double most);

int task_count(const ik_goal *goal);
bool is_in_target_axes(const ik_goal *goal, int task);
crocket_scalar weight_of(const ik_goal *goal, int task, int row);
frame_error *task_errors(const ik_goal *goal, crocket_array q, crocket_type type);

/* A frame's target from the chain's origin, or else from its base. */
crocket_vec3 target_offset(const ik_goal *goal, int frame);

/* Turns the columns of `e` into those of the residual's Jacobian. Unless `is_exact`, they are right
 * only once the orientation is reached. */
crocket_motion residual_of(const ik_goal *goal, int task, frame_error e, crocket_type type,
                           bool is_exact);

typedef struct {
    linear_system system;
    crocket_array row_gains, row_floors; /* a damping d is d gain + floor in each row */
    crocket_scalar cost, is_reached;
    bool is_tall; /* there are so many rows that steps are solved by columns */
} misfit;

/* In the type of `q`. If `is_coarse`, no tolerance is tighter than a search in float can reach. */
misfit misfit_at(const ik_goal *goal, crocket_array q, crocket_type type, bool is_coarse);

/* ---- space.c: where the coordinates may go ---- */

typedef struct {
    crocket_scalar lower, upper; /* its limits, and those of `max-move` */
    crocket_scalar first, width; /* of the range of its seeds, which lies around the start */
    crocket_scalar gain;         /* the square of its usual step */
    double ratio;                /* the largest multiplier of the chain's joints that it drives */
    double period;               /* after which every joint that it drives repeats; or 0 */
    bool is_limited;
    bool wraps; /* it has more room than a period, and keeps to the period nearest the start */
    crocket_scalar window; /* where that period begins */
} coordinate_range;

typedef struct {
    crocket_trace *trace;
    crocket_array given;      /* a whole configuration: the input, or else `start` */
    crocket_array start;      /* that input or zeros, held to the limits */
    crocket_array posture;    /* the input, or none */
    crocket_array favourite;  /* on the chain: the start, or else the middle of the ranges */
    coordinate_range *ranges; /* by place */
    crocket_scalar has_room;  /* whether `max-move` lets every coordinate reach its limits */
    bool has_start;
} ik_space;

/* The first declares the inputs `q_start` and `posture`, if their settings are on. Without a start,
 * the posture is one. The second completes the space, and may declare `max_move`. */
ik_space read_space(ik_goal *goal);
void read_ranges(ik_space *space, ik_goal *goal);

/* The whole space around a start that the caller has. No joint floats. */
ik_space space_around(ik_goal *goal, crocket_array start);

crocket_scalar confined(const coordinate_range *range, crocket_scalar x, crocket_type type);

/* The point of an evenly scattered sequence that has this u32 number. */
crocket_array seed_at(const ik_space *space, crocket_scalar number, crocket_type type);

/* For an angle that is not negative. It is then within half a period of zero. */
crocket_scalar less_whole_turns(crocket_scalar angle, double period, crocket_type type);

/* Squared, in the type of `a`, and measured at the chain's joints, so after any gears. Between
 * postures, no whole turn counts. */
crocket_scalar squared_distance(const ik_space *space, crocket_array a, crocket_array b,
                                crocket_type type, bool of_postures);

/* `from` plus the damped step for the residual that is left after the move `toward`. */
crocket_array step_after(crocket_trace *trace, misfit at, crocket_scalar damping,
                         crocket_array gains, crocket_array toward, crocket_array from);

/* A damped step that keeps to the limits. `pull` is the part of the way to the start that it goes
 * with what freedom the goal leaves. */
crocket_array step_within(const ik_space *space, misfit at, crocket_array q, crocket_scalar damping,
                          crocket_scalar pull, crocket_type type);

/* ---- converge.c ---- */

/* The damping is this factor times the cost (Sugihara 2011). */
#define USUAL_DAMPING 0.03

typedef struct {
    crocket_scalar steps;  /* the most */
    unsigned pulled_steps; /* how many of the first also go toward the start */
    crocket_scalar pull;
} convergence;

/* Steps from `q`, in place, and says whether it ends within the tolerances. It takes one step more
 * than those need, which leaves an error that is far smaller. */
crocket_scalar converge(const ik_goal *goal, const ik_space *space, crocket_array q,
                        convergence how);

/* ---- descent.c ---- */

/* After so many sweeps of coordinate descent. */
crocket_array descended(const ik_goal *goal, const ik_space *space, crocket_array q,
                        crocket_scalar sweeps, crocket_type type);

/* ---- search.c ---- */

typedef struct {
    crocket_array q, weights; /* by place */
} ik_posture;

typedef struct {
    ik_goal goal;
    ik_space space;
    ik_posture posture;                /* empty unless one is given */
    crocket_array origins;             /* the input, or none */
    const collision_model *collisions; /* or null */
    bool refines, descends;
    unsigned seeds, solutions;
    crocket_scalar iterations, random_seed, distinct;
} ik_problem;

typedef struct {
    crocket_array q;
    crocket_scalar status, iterations_used;
} ik_answer;

/* One race, for a solution that is distinct from those of `taken` that are solved. */
ik_answer search(const ik_problem *problem, const ik_answer *taken, size_t taken_count);

crocket_scalar has_status(ik_answer answer, crocket_ik_status status);

/* ---- posture.c ---- */

/* It may declare `posture_weights`. */
ik_posture read_posture(ik_goal *goal, const ik_space *space);
crocket_scalar posture_error(const ik_problem *problem, crocket_array q);

/* A solved answer moves toward the posture, and stays solved. */
ik_answer settled(const ik_problem *problem, ik_answer answer);

/* ---- answers.c ---- */

typedef struct {
    crocket_array q;                                   /* a whole configuration */
    crocket_array position_errors, orientation_errors; /* by frame */
    crocket_array mass_error, posture_error;           /* one number if there is that task */
} answer_values;

/* One for each solution. */
const answer_values *values_of_answers(const ik_problem *problem, const ik_answer *answers);
