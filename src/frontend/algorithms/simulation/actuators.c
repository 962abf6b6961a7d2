/* Actuators: their transmissions, their activations, their forces and the limits on those. */
#include "frontend/algorithms/simulation/simulation.h"

#include <math.h>

crocket_scalar clamped(crocket_scalar x, interval range) {
    if (range.lower == range.upper)
        return crocket_like(x, range.lower);
    if (isfinite(range.lower))
        x = at_least(x, range.lower);
    return isfinite(range.upper) ? at_most(x, range.upper) : x;
}

static bool is_limited(interval range) {
    return isfinite(range.lower) || isfinite(range.upper);
}

/* `slope` strictly within the range, and zero where it clamps x. */
static crocket_scalar unless_saturated(crocket_scalar slope, crocket_scalar x, interval range) {
    if (!is_limited(range))
        return slope;
    crocket_scalar is_within = range.lower == -range.upper
                                   ? crocket_less(crocket_abs(x), crocket_like(x, range.upper))
                                   : crocket_and(crocket_less(crocket_like(x, range.lower), x),
                                                 crocket_less(x, crocket_like(x, range.upper)));
    return crocket_select(is_within, slope, crocket_like(slope, 0));
}

/* ---- Transmissions ---- */

static sparse_row joint_transmission(const simulator *sim, const mechanism_actuator *actuator) {
    const mechanism_joint *joint = &sim->model->joints.at[actuator->target.index];
    sparse_row row = sparse_row_new(sim->trace, dof_count_of(joint->kind));
    for (int i = 0; i < dof_count_of(joint->kind); i++)
        add_term(&row, joint->first_dof + i, crocket_real(sim->trace, actuator->gear[i]));
    return row;
}

static sparse_row tendon_transmission(const simulator *sim, const mechanism_actuator *actuator) {
    sparse_row tendon = tendon_row(sim, actuator->target.index),
               row = sparse_row_new(sim->trace, tendon.count);
    for (int i = 0; i < tendon.count; i++)
        add_term(&row, tendon.dofs[i], times(tendon.coefficients[i], actuator->gear[0]));
    return row;
}

/* The gear is a force and a torque in the site's frame. */
static sparse_row site_transmission(const kinematics *at, const mechanism_actuator *actuator) {
    crocket_trace *trace = at->sim->trace;
    const mechanism_site *site = &at->sim->model->sites.at[actuator->target.index];
    crocket_force in_site = {constant_vector(trace, actuator->gear + 3),
                             constant_vector(trace, actuator->gear)},
                  in_body =
                      crocket_force_transform_mul(constant_pose(trace, &site->placement), in_site);
    sparse_row row = sparse_row_new(trace, at->sim->model->nv);
    add_force_row(at, site->body, crocket_force_transform_mul(at->bodies[site->body].pose, in_body),
                  &row);
    return row;
}

sparse_row transmission_row(const kinematics *at, int a) {
    const mechanism_actuator *actuator = &at->sim->model->actuators.at[a];
    return actuator->target.kind == OBJECT_JOINT    ? joint_transmission(at->sim, actuator)
           : actuator->target.kind == OBJECT_TENDON ? tendon_transmission(at->sim, actuator)
                                                    : site_transmission(at, actuator);
}

static const mechanism_joint *driven_joint(const mechanism *model,
                                           const mechanism_actuator *actuator) {
    return actuator->target.kind == OBJECT_JOINT ? &model->joints.at[actuator->target.index] : NULL;
}

static crocket_scalar transmission_length(const kinematics *at,
                                          const mechanism_actuator *actuator) {
    crocket_trace *trace = at->sim->trace;
    const mechanism_joint *joint = driven_joint(at->sim->model, actuator);
    if (actuator->target.kind == OBJECT_TENDON)
        return times(tendon_length(at->sim, actuator->target.index, at->qpos), actuator->gear[0]);
    if (!joint || joint->kind == JOINT_FREE)
        return crocket_real(trace, 0);
    if (joint->kind == JOINT_BALL)
        return crocket_dot(rotation_vector_of(unit_quaternion_at(at->qpos, joint->first_qpos)),
                           constant_vector(trace, actuator->gear));
    return times(at->qpos.at[joint->first_qpos], actuator->gear[0]);
}

/* ---- Set points and activations ---- */

bool is_position_servo(const mechanism_actuator *actuator) {
    return actuator->gain[0] != 0 && actuator->gain[1] == 0 && actuator->gain[2] == 0 &&
           actuator->bias[1] == -actuator->gain[0];
}

/* A servo on a ball joint takes its set point on a circle of this length. For others it is 0. */
static double period_of(const mechanism *model, const mechanism_actuator *actuator) {
    const mechanism_joint *joint = driven_joint(model, actuator);
    const double *gear = actuator->gear;
    if (!joint || joint->kind != JOINT_BALL || !is_position_servo(actuator))
        return 0;
    return 2 * M_PI * sqrt(gear[0] * gear[0] + gear[1] * gear[1] + gear[2] * gear[2]);
}

/* x, plus the multiple of the period that brings it nearest to `near`. */
static crocket_scalar wound_near(crocket_scalar x, crocket_scalar near, double period) {
    if (period == 0)
        return x;
    crocket_scalar turns = times(crocket_sub(x, near), 1 / period),
                   whole = crocket_cast(crocket_cast(plus(crocket_abs(turns), 0.5), CROCKET_U32),
                                        CROCKET_REAL),
                   is_below = crocket_less(turns, crocket_like(turns, 0));
    return crocket_mul_add(crocket_select(is_below, whole, crocket_neg(whole)),
                           crocket_like(x, period), x);
}

static crocket_scalar next_activation(const mechanism *model, const mechanism_actuator *actuator,
                                      crocket_scalar act, crocket_scalar ctrl) {
    double share = model->options.timestep;
    crocket_scalar change = ctrl;
    if (actuator->dynamics != ACTIVATION_INTEGRATOR) {
        share /= fmax(actuator->time_constant, 1e-15);
        change = crocket_sub(wound_near(ctrl, act, period_of(model, actuator)), act);
    }
    if (actuator->dynamics == ACTIVATION_EXACT_FILTER)
        share = -expm1(-share);
    return clamped(crocket_mul_add(change, crocket_like(act, share), act),
                   actuator->activation_range);
}

/* ---- Forces ---- */

/* k . (1, length, velocity) */
static crocket_scalar affine(const crocket_scalar k[3], crocket_scalar length,
                             crocket_scalar velocity) {
    return crocket_mul_add(k[2], velocity, crocket_mul_add(k[1], length, k[0]));
}

/* All of one actuator, before any limit on its force. */
static void drive(const kinematics *at, int a, crocket_array act, crocket_scalar ctrl,
                  const actuation *out) {
    const simulator *sim = at->sim;
    const mechanism_actuator *actuator = &sim->model->actuators.at[a];
    const actuator_parameters *p = &sim->parameters.actuators[a];
    sparse_row row = transmission_row(at, a);
    crocket_scalar length = transmission_length(at, actuator),
                   velocity = row_times(sim->trace, row, at->qvel),
                   input = clamped(ctrl, actuator->control);
    double period = period_of(sim->model, actuator);
    if (actuator->activation >= 0) {
        crocket_scalar now = act.at[actuator->activation],
                       next = next_activation(sim->model, actuator, now, input);
        out->act_next.at[actuator->activation] = wound_near(next, length, period);
        input = actuator->acts_early ? next : now;
    }
    input = wound_near(input, length, period);
    out->length.at[a] = length;
    out->velocity.at[a] = velocity;
    out->force.at[a] = crocket_mul_add(affine(p->gain, length, velocity), input,
                                       affine(p->bias, length, velocity));
    out->dampers[a] = (damper){row, crocket_neg(crocket_mul_add(p->gain[2], input, p->bias[2]))};
}

static bool drives(const mechanism *model, size_t a, object_kind kind, size_t index) {
    mechanism_object target = model->actuators.at[a].target;
    return target.kind == kind && (size_t)target.index == index;
}

/* All of a tendon's actuators are scaled alike, so that their sum is in its range. The tendon is
 * saturated if the sum is at an end of that range after their own limits too. */
static void limit_tendon_force(const simulator *sim, size_t t, const actuation *out) {
    interval range = sim->model->tendons.at[t].properties.actuator_force;
    if (!is_limited(range))
        return;
    crocket_scalar total = crocket_real(sim->trace, 0);
    for (size_t a = 0; a < out->force.count; a++)
        if (drives(sim->model, a, OBJECT_TENDON, t))
            total = crocket_add(total, out->force.at[a]);
    crocket_scalar allowed = clamped(total, range),
                   scale = crocket_select(crocket_equal(allowed, total), crocket_like(total, 1),
                                          crocket_mul(allowed, crocket_reciprocal(total)));
    for (size_t a = 0; a < out->force.count; a++)
        if (drives(sim->model, a, OBJECT_TENDON, t)) {
            crocket_scalar force = out->force.at[a] = crocket_mul(out->force.at[a], scale);
            interval own = sim->model->actuators.at[a].force;
            if (is_limited(own))
                allowed = crocket_add(allowed, crocket_sub(clamped(force, own), force));
        }
    for (size_t a = 0; a < out->force.count; a++)
        if (drives(sim->model, a, OBJECT_TENDON, t))
            out->dampers[a].slope = unless_saturated(out->dampers[a].slope, allowed, range);
}

static void limit_joint_force(const mechanism *model, size_t j, const actuation *out) {
    const mechanism_joint *joint = &model->joints.at[j];
    interval range = joint->properties.actuator_force;
    if (!is_limited(range) || dof_count_of(joint->kind) > 1)
        return;
    crocket_scalar total = out->qfrc.at[joint->first_dof];
    out->qfrc.at[joint->first_dof] = clamped(total, range);
    for (size_t a = 0; a < out->force.count; a++)
        if (drives(model, a, OBJECT_JOINT, j))
            out->dampers[a].slope = unless_saturated(out->dampers[a].slope, total, range);
}

actuation actuate(const kinematics *at, crocket_array act, crocket_array ctrl) {
    crocket_trace *trace = at->sim->trace;
    const mechanism *model = at->sim->model;
    size_t count = model->actuators.count;
    actuation out = {.length = crocket_array_new(trace, count),
                     .velocity = crocket_array_new(trace, count),
                     .force = crocket_array_new(trace, count),
                     .qfrc = gravity_compensation(at, true),
                     .act_next = copy_of(trace, act),
                     .dampers = TRACE_NEW(trace, damper, count)};
    for (size_t a = 0; a < count; a++)
        drive(at, (int)a, act, ctrl.at[a], &out);
    for (size_t t = 0; t < model->tendons.count; t++)
        limit_tendon_force(at->sim, t, &out);
    for (size_t a = 0; a < count; a++) {
        interval range = model->actuators.at[a].force;
        out.dampers[a].slope = unless_saturated(out.dampers[a].slope, out.force.at[a], range);
        out.force.at[a] = clamped(out.force.at[a], range);
        add_along_row(out.qfrc, out.dampers[a].row, out.force.at[a]);
    }
    for (size_t j = 0; j < model->joints.count; j++)
        limit_joint_force(model, j, &out);
    return out;
}
