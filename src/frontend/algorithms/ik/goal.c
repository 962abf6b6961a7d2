/* The targets of ik_solve, their weights and tolerances, and how well a configuration does. */
#include "frontend/algorithms/ik/solve.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* With the default weights, a radian counts as this part of the chain's length. */
static const double radian_length = 0.25;

/* As a part of the chain's length, or in radians. */
static const double coarse_tolerance = 1e-4;

static double known_length(crocket_vec3 v) {
    double squared = 0;
    crocket_is_known(crocket_dot(v, v), &squared);
    return sqrt(squared);
}

double chain_size(const ik_chain *chain) {
    const crocket_robot *robot = crocket_trace_robot(chain->trace);
    double longest = 0;
    for (int f = 0; f < chain->frames.count; f++) {
        double length =
            known_length(crocket_link_placement(chain->trace, chain->frames.links[f]).translation);
        if (is_relative(chain, f))
            length +=
                known_length(crocket_link_placement(chain->trace, chain->bases[f]).translation);
        joint_way way = way_of(chain, f);
        for (const int *j = way.joints; j < way.joints + way.count; j++) {
            if (crocket_robot_joint(robot, *j)->parent < 0 && !is_relative(chain, f))
                break;
            crocket_vec3 offset = chain->bodies.offset.translation;
            crocket_take_item(CROCKET_ALL(offset), *j);
            length += known_length(offset);
        }
        longest = fmax(longest, length);
    }
    return longest > 1e-6 ? longest : 1;
}

ik_goal goal_without_targets(ik_chain chain) {
    return (ik_goal){chain, .size = crocket_real(chain.trace, chain_size(&chain)),
                     .is_valid = crocket_constant(chain.trace, CROCKET_BOOL, true)};
}

ik_goal read_targets(ik_chain chain) {
    ik_goal goal = goal_without_targets(chain);
    goal.given_targets = target_numbers(&goal.chain);
    goal.targets = targets_in(&goal.chain, goal.given_targets);
    return goal;
}

ik_goal read_goal(crocket_trace *trace) {
    return read_targets(read_chain(trace));
}

void require_within(ik_goal *goal, crocket_array values, double least, double most) {
    for (size_t i = 0; i < values.count; i++)
        goal->is_valid = crocket_and(goal->is_valid, is_between(least, values.at[i], most));
}

/* ---- Tasks ---- */

int task_count(const ik_goal *goal) {
    return goal->chain.frames.count + goal->mass.is_wanted;
}

static bool is_mass(const ik_goal *goal, int task) {
    return task == goal->chain.frames.count;
}

bool is_in_target_axes(const ik_goal *goal, int task) {
    return goal->in_target_axes && !is_mass(goal, task);
}

/* The centre of mass counts as a position of the default weight does. */
static crocket_scalar part_weight_of(const ik_goal *goal, int task, int part) {
    return is_mass(goal, task) ? crocket_reciprocal(goal->size) : goal->part_weights.at[part];
}

static crocket_scalar axis_weight_of(const ik_goal *goal, int task, int row) {
    if (!is_mass(goal, task))
        return goal->axis_weights.at[6 * task + row];
    return row < 3 ? goal->mass.weights.at[row] : crocket_like(goal->size, 0);
}

crocket_scalar weight_of(const ik_goal *goal, int task, int row) {
    return crocket_mul(part_weight_of(goal, task, row / 3), axis_weight_of(goal, task, row));
}

static bool is_ignored(const ik_goal *goal, int task, int row) {
    return crocket_is_zero(part_weight_of(goal, task, row / 3)) ||
           crocket_is_zero(axis_weight_of(goal, task, row));
}

frame_error *task_errors(const ik_goal *goal, crocket_array q, crocket_type type) {
    const ik_chain *chain = &goal->chain;
    frame_error *errors =
        crocket_trace_allocate(chain->trace, (size_t)task_count(goal), sizeof *errors);
    memcpy(errors, frame_errors(chain, goal->targets, q, type),
           (size_t)chain->frames.count * sizeof *errors);
    if (goal->mass.is_wanted)
        errors[chain->frames.count] =
            mass_error(chain, goal->mass.shares, goal->mass.target, q, type);
    return errors;
}

crocket_vec3 target_offset(const ik_goal *goal, int frame) {
    crocket_vec3 position = goal->targets[frame].position;
    return is_relative(&goal->chain, frame) ? position : from_origin(&goal->chain, position);
}

/* ---- Reading them ---- */

void check_targets(ik_goal *goal) {
    crocket_trace *trace = goal->chain.trace;
    crocket_scalar zero = crocket_real(trace, 0), weights = zero;
    for (int f = 0; f < task_count(goal); f++)
        for (int row = 0; row < 6; row++) {
            if (is_ignored(goal, f, row))
                continue;
            weights = crocket_mul_add(part_weight_of(goal, f, row / 3),
                                      axis_weight_of(goal, f, row), weights);
            if (is_mass(goal, f))
                continue;
            ik_target target = goal->targets[f];
            if (row < 3)
                require_within(goal, CROCKET_ALL(target.position), -1e12, 1e12);
            if (row >= 3 || goal->in_target_axes)
                goal->is_valid = crocket_and(goal->is_valid, is_rotation(trace, target.rotation));
        }
    goal->is_valid = crocket_and(goal->is_valid, crocket_less(zero, weights));
    if (crocket_is_zero(weights))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "every weight is zero, so there is nothing to reach");
}

/* In units of epsilon: how far rounding can turn a frame, or move it relative to its distance. */
static double rounding_factor(const ik_goal *goal) {
    return 2 * sqrt((double)goal->chain.count + 1);
}

static void warn_if_float_falls_short(const ik_goal *goal, const char *key,
                                      crocket_scalar tolerance, crocket_scalar unit) {
    double wanted, length;
    char message[160];
    if (!crocket_is_known(tolerance, &wanted) || !crocket_is_known(unit, &length) ||
        wanted > 1.5 * FLT_EPSILON * rounding_factor(goal) * length)
        return;
    snprintf(message, sizeof message,
             "this \"%s\" is within the rounding of float for this chain, so it needs double; in "
             "ik_solve, \"refine\" makes that faster",
             key);
    crocket_trace_warn(goal->chain.trace, message);
}

void read_mass_task(ik_goal *goal, crocket_array configuration) {
    static const char *const dependent[] = {"com-tol", "com-weights", NULL};
    crocket_trace *trace = goal->chain.trace;
    mass_task *mass = &goal->mass;
    if (!mass->is_wanted) {
        if (first_given(trace, dependent))
            crocket_trace_fail(trace, CROCKET_BAD_USAGE, "ik_solve: \"%s\" goes with \"com\"",
                               first_given(trace, dependent));
        return;
    }
    mass->shares = shares_on_chain(&goal->chain, configuration);
    mass->tolerance = read_real(trace, "com-tol", "com_tol", 1e-3);
    mass->weights = read_reals(
        trace, (real_setting){"com-weights", "com_weights", {.rank = 1, .extent = {3}}, 1});
    require_within(goal, CROCKET_ALL(mass->target), -1e12, 1e12);
    require_within(goal, CROCKET_ALL(mass->tolerance), 0, LARGEST_SETTING);
    require_within(goal, mass->weights, 0, LARGEST_SETTING);
    if (!crocket_trace_switch(trace, "refine"))
        warn_if_float_falls_short(goal, "com-tol", mass->tolerance, goal->size);
}

void read_weights_and_tolerances(ik_goal *goal) {
    crocket_trace *trace = goal->chain.trace;
    goal->position_tolerance = read_real(trace, "pos-tol", "pos_tol", 1e-4);
    goal->orientation_tolerance = read_real(trace, "ori-tol", "ori_tol", 1e-3);
    goal->part_weights = read_weights(trace);
    goal->axis_weights = read_reals(
        trace,
        (real_setting){"axis-weights", "axis_weights",
                       per_frame(&goal->chain, (crocket_shape){.rank = 1, .extent = {6}}), 1});
    goal->has_axis_weights = is_given(trace, "axis-weights");
    goal->in_target_axes = crocket_trace_switch(trace, "target-axes");
    require_within(goal, CROCKET_ALL(goal->position_tolerance), 0, LARGEST_SETTING);
    require_within(goal, CROCKET_ALL(goal->orientation_tolerance), 0, LARGEST_SETTING);
    require_within(goal, goal->part_weights, 0, LARGEST_SETTING);
    require_within(goal, goal->axis_weights, 0, LARGEST_SETTING);

    crocket_scalar *parts = goal->part_weights.at;
    parts[0] = crocket_div(parts[0], crocket_mul(goal->size, crocket_real(trace, POSITION_WEIGHT)));
    parts[1] =
        crocket_mul(parts[1], crocket_real(trace, crocket_trace_switch(trace, "position-only")
                                                      ? 0
                                                      : radian_length / ORIENTATION_WEIGHT));
    if (goal->targets)
        check_targets(goal);
    if (crocket_trace_switch(trace, "refine"))
        return;
    warn_if_float_falls_short(goal, "pos-tol", goal->position_tolerance, goal->size);
    warn_if_float_falls_short(goal, "ori-tol", goal->orientation_tolerance, crocket_real(trace, 1));
}

/* ---- How well a configuration does ---- */

/* For R R*' = (w, v) the residual is 2 v, whose rate is w omega - v x omega. That is near omega
 * once v is small, which it need not become if an axis is free. */
crocket_motion residual_of(const ik_goal *goal, int task, frame_error e, crocket_type type,
                           bool is_exact) {
    crocket_vec3 v = {{e.rotation.x, e.rotation.y, e.rotation.z}};
    crocket_motion residual = {crocket_vec3_add(v, v), e.position};
    crocket_motion *end = e.columns + goal->chain.count;
    for (crocket_motion *column = e.columns; is_exact && column < end; column++)
        column->angular = crocket_cross_add(column->angular, v,
                                            crocket_vec3_scale(column->angular, e.rotation.w));
    if (!is_in_target_axes(goal, task))
        return residual;

    crocket_transform axes = {crocket_vec3_constant(goal->chain.trace, 0, 0, 0),
                              crocket_quaternion_rotation(goal->targets[task].rotation)};
    axes = cast_transform(goal->chain.trace, axes, type);
    for (crocket_motion *column = e.columns; column < end; column++)
        *column = crocket_motion_transform_inverse_mul(axes, *column);
    return crocket_motion_transform_inverse_mul(axes, residual);
}

/* What positions round against: the chain's length, unless slides or a second origin lie beyond it.
 */
static crocket_scalar extent_of(const ik_goal *goal, int task, const frame_error *e) {
    crocket_scalar extent = goal->size;
    if (!crocket_is_zero(e->extent))
        extent = crocket_max(extent, crocket_cast(e->extent, CROCKET_REAL));
    for (int i = 0; i < 3; i++) {
        if (!is_mass(goal, task))
            extent = crocket_max(extent, crocket_abs(target_offset(goal, task).at[i]));
        if (goal->chain.has_other_origins && !is_relative(&goal->chain, task))
            extent = crocket_max(extent, crocket_mul(crocket_like(extent, 0.25),
                                                     crocket_abs(goal->chain.origin.at[i])));
    }
    return extent;
}

/* What the squared residual must stay under, so that the true error is within the tolerance however
 * the kinematics rounded. `unit` is an extent, or a radian. */
static crocket_scalar threshold(const ik_goal *goal, crocket_scalar tolerance, crocket_scalar unit,
                                crocket_type type, bool is_coarse) {
    crocket_trace *trace = goal->chain.trace;
    if (is_coarse)
        tolerance =
            crocket_max(tolerance, crocket_mul(unit, crocket_real(trace, coarse_tolerance)));
    crocket_scalar rounding =
        crocket_mul(by_precision(trace, CROCKET_REAL, FLT_EPSILON, DBL_EPSILON),
                    crocket_real(trace, rounding_factor(goal)));
    crocket_scalar room = crocket_mul_add(crocket_neg(rounding), unit, tolerance);
    return crocket_cast(crocket_mul(room, crocket_abs(room)), type);
}

/* |2 v| = 2 sin(angle / 2) */
static crocket_scalar chord_of(crocket_scalar angle) {
    crocket_scalar half_chord = crocket_sin(
        crocket_mul(crocket_min(angle, crocket_like(angle, M_PI)), crocket_like(angle, 0.5)));
    return crocket_add(half_chord, half_chord);
}

misfit misfit_at(const ik_goal *goal, crocket_array q, crocket_type type, bool is_coarse) {
    crocket_trace *trace = goal->chain.trace;
    size_t most_rows = 6 * (size_t)task_count(goal);
    crocket_scalar zero = crocket_constant(trace, type, 0),
                   units[] = {goal->size, crocket_real(trace, 1)};
    crocket_scalar tolerances[] = {goal->position_tolerance, chord_of(goal->orientation_tolerance)};
    crocket_scalar least_damping = by_precision(trace, type, 4 * FLT_EPSILON, 1e-14);
    misfit at = {empty_system(trace, most_rows, q.count), crocket_array_new(trace, most_rows),
                 crocket_array_new(trace, most_rows), zero,
                 .is_reached = crocket_constant(trace, CROCKET_BOOL, true)};

    const frame_error *errors = task_errors(goal, q, type);
    for (int f = 0; f < task_count(goal); f++) {
        if (is_mass(goal, f))
            tolerances[0] = goal->mass.tolerance;
        crocket_motion residual = residual_of(goal, f, errors[f], type, goal->has_axis_weights);
        for (int part = 0; part < 2; part++) {
            crocket_scalar part_weight = crocket_cast(part_weight_of(goal, f, part), type),
                           weighted = zero, counted = zero;
            for (int row = 3 * part; row < 3 * part + 3; row++) {
                if (is_ignored(goal, f, row))
                    continue;
                crocket_scalar r = (part ? residual.angular : residual.linear).at[row % 3];
                crocket_scalar axis_weight = crocket_cast(axis_weight_of(goal, f, row), type),
                               weight = crocket_mul(part_weight, axis_weight);
                size_t place = at.system.residual.count;
                at.row_gains.at[place] =
                    crocket_reciprocal(crocket_mul_add(weight, weight, crocket_like(zero, 1e-24)));
                at.row_floors.at[place] = crocket_mul(
                    least_damping, crocket_cast(crocket_mul(units[part], units[part]), type));
                crocket_scalar scaled = crocket_mul(axis_weight, r);
                weighted = crocket_mul_add(scaled, scaled, weighted);
                r = crocket_select(crocket_less(zero, weight), r, zero);
                counted = crocket_mul_add(r, r, counted);
                add_row(&at.system, r, errors[f].columns, q.count, row);
            }
            at.cost = crocket_mul_add(crocket_mul(part_weight, part_weight), weighted, at.cost);
            if (!crocket_is_zero(counted))
                at.is_reached = crocket_and(
                    at.is_reached,
                    crocket_less_equal(counted,
                                       threshold(goal, tolerances[part],
                                                 part ? units[1] : extent_of(goal, f, &errors[f]),
                                                 type, is_coarse)));
        }
    }
    at.is_tall = goal->chain.frames.count > MOST_FRAMES && at.system.residual.count > q.count;
    return at;
}
