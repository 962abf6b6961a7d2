/* MuJoCo's sensors, from the forward pass of a step. */
#include "frontend/algorithms/simulation/sensors.h"

/* What several sensors share. Whatever none of them reads is dropped with the rest of dead code. */
typedef struct {
    const forward_result *forward;
    const kinematics *at;
    crocket_motion *accelerations; /* by body, with gravity as an accelerometer feels it */
    crocket_force *needed;         /* by body: what its joints must give it; null until needed */
} sensing;

static crocket_motion *felt_accelerations(const forward_result *forward) {
    const kinematics *at = &forward->at;
    crocket_motion *motions = body_motions(at, forward->qacc);
    for (size_t b = 0; b < at->sim->model->bodies.count; b++) {
        crocket_motion drift = at->bodies[b].drift;
        motions[b].angular = crocket_vec3_add(motions[b].angular, drift.angular);
        motions[b].linear = vec3_sub(crocket_vec3_add(motions[b].linear, drift.linear),
                                     at->sim->parameters.gravity);
    }
    return motions;
}

static crocket_force push_on(const sensing *s, size_t body) {
    crocket_array pushes = s->forward->inputs->xfrc_applied;
    crocket_vec3 push[2];
    crocket_set_zero(s->at->sim->trace, CROCKET_ALL(push));
    if (pushes.count)
        assign(CROCKET_ALL(push), (crocket_array){pushes.at + 6 * body, 6});
    return force_at(s->at->bodies[body].center, push[0], push[1]);
}

/* I a + v x* I v, less the forces from outside. */
static crocket_force *needed_forces(const sensing *s) {
    const simulator *sim = s->at->sim;
    crocket_force *needed = zero_forces(sim), *contacts = forces_of_all_contacts(s->forward),
                  *equalities = equality_forces(s->forward);
    for (size_t b = 1; b < sim->model->bodies.count; b++) {
        const body_state *body = &s->at->bodies[b];
        crocket_force outside =
            crocket_force_add(crocket_force_add(contacts[b], equalities[b]), push_on(s, b));
        needed[b] = crocket_force_cross_mul_add(
            body->velocity, crocket_spatial_inertia_mul(body->inertia, body->velocity),
            crocket_spatial_inertia_mul_add(
                body->inertia, s->accelerations[b],
                crocket_force_scale(outside, crocket_real(sim->trace, -1))));
    }
    return needed;
}

/* ---- Sensors of one number ---- */

static crocket_scalar read_number(const sensing *s, const mechanism_sensor *sensor) {
    const simulator *sim = s->at->sim;
    const actuation *actuators = &s->forward->actuation;
    int i = sensor->object.index;
    switch (sensor->kind) {
    case SENSOR_jointpos: return s->at->qpos.at[sim->model->joints.at[i].first_qpos];
    case SENSOR_jointvel: return s->at->qvel.at[sim->model->joints.at[i].first_dof];
    case SENSOR_jointactuatorfrc: return actuators->qfrc.at[sim->model->joints.at[i].first_dof];
    case SENSOR_tendonpos: return tendon_length(sim, i, s->at->qpos);
    case SENSOR_tendonvel: return row_times(sim->trace, tendon_row(sim, i), s->at->qvel);
    case SENSOR_actuatorpos: return actuators->length.at[i];
    case SENSOR_actuatorvel: return actuators->velocity.at[i];
    default: return actuators->force.at[i];
    }
}

/* ---- Sensors of a vector ---- */

static crocket_vec3 in_axes_of(sensed_frame frame, crocket_vec3 v) {
    return crocket_mat3_apply(crocket_transpose(frame.pose.rotation), v);
}

static crocket_vec3 linear_velocity(const sensing *s, sensed_frame frame) {
    return velocity_at(s->at->bodies[frame.body].velocity, frame.pose.translation);
}

static crocket_vec3 angular_velocity(const sensing *s, sensed_frame frame) {
    return s->at->bodies[frame.body].velocity.angular;
}

static crocket_vec3 linear_acceleration(const sensing *s, sensed_frame frame) {
    return crocket_cross_add(angular_velocity(s, frame), linear_velocity(s, frame),
                             velocity_at(s->accelerations[frame.body], frame.pose.translation));
}

static crocket_force force_from_parent(sensing *s, sensed_frame frame) {
    if (!s->needed)
        s->needed = needed_forces(s);
    return force_about(subtree_force(s->at, frame.body, s->needed), frame.pose.translation);
}

/* In the world's axes. */
static crocket_vec3 read_at_site(sensing *s, sensor_kind kind, sensed_frame site) {
    switch (kind) {
    case SENSOR_accelerometer: return linear_acceleration(s, site);
    case SENSOR_velocimeter: return linear_velocity(s, site);
    case SENSOR_gyro: return angular_velocity(s, site);
    case SENSOR_force: return force_from_parent(s, site).linear;
    case SENSOR_torque: return force_from_parent(s, site).angular;
    default: return constant_vector(s->at->sim->trace, s->at->sim->model->options.magnetic);
    }
}

/* The world, unless the sensor names another. */
static sensed_frame reference_of(const sensing *s, const mechanism_sensor *sensor) {
    return frame_of(s->at, sensor->reference.kind == OBJECT_NONE
                               ? (mechanism_object){OBJECT_XBODY, 0}
                               : sensor->reference);
}

/* As seen from the moving reference, but in the world's axes. */
static crocket_vec3 read_of_frame(const sensing *s, sensor_kind kind, sensed_frame frame,
                                  sensed_frame reference) {
    crocket_vec3 offset =
        crocket_vec3_add(vec3_sub(frame.origin, reference.origin),
                         vec3_sub(frame.pose.translation, reference.pose.translation));
    switch (kind) {
    case SENSOR_framepos: return offset;
    case SENSOR_framelinvel:
        return crocket_cross_add(
            offset, angular_velocity(s, reference),
            vec3_sub(linear_velocity(s, frame), linear_velocity(s, reference)));
    case SENSOR_frameangvel:
        return vec3_sub(angular_velocity(s, frame), angular_velocity(s, reference));
    case SENSOR_framelinacc: return linear_acceleration(s, frame);
    case SENSOR_frameangacc: return s->accelerations[frame.body].angular;
    default: return frame.pose.rotation.column[kind - SENSOR_framexaxis];
    }
}

static crocket_vec3 read_of_subtree(const sensing *s, sensor_kind kind, int root) {
    subtree_state subtree = state_of_subtree(s->at, root);
    return kind == SENSOR_subtreecom ? crocket_vec3_add(s->at->bodies[root].origin, subtree.center)
           : kind == SENSOR_subtreelinvel ? subtree.velocity
                                          : subtree.angular_momentum;
}

static crocket_vec3 read_vector(sensing *s, const mechanism_sensor *sensor) {
    sensor_kind kind = sensor->kind;
    if (kind == SENSOR_ballangvel) {
        const crocket_scalar *rates =
            s->at->qvel.at + s->at->sim->model->joints.at[sensor->object.index].first_dof;
        return (crocket_vec3){{rates[0], rates[1], rates[2]}};
    }
    if (SENSOR_subtreecom <= kind && kind <= SENSOR_subtreeangmom)
        return read_of_subtree(s, kind, sensor->object.index);
    sensed_frame frame = frame_of(s->at, sensor->object);
    if (kind <= SENSOR_magnetometer)
        return in_axes_of(frame, read_at_site(s, kind, frame));
    sensed_frame reference = reference_of(s, sensor);
    return in_axes_of(reference, read_of_frame(s, kind, frame, reference));
}

/* ---- Sensors of a quaternion ---- */

static crocket_quaternion read_quaternion(const sensing *s, const mechanism_sensor *sensor) {
    if (sensor->kind == SENSOR_ballquat)
        return unit_quaternion_at(s->at->qpos,
                                  s->at->sim->model->joints.at[sensor->object.index].first_qpos);
    crocket_quaternion r = quaternion_of_frame(s->forward, reference_of(s, sensor)),
                       inverse = {r.w, crocket_neg(r.x), crocket_neg(r.y), crocket_neg(r.z)};
    return quaternion_product(inverse,
                              quaternion_of_frame(s->forward, frame_of(s->at, sensor->object)));
}

/* ---- All of them ---- */

static void read_sensor(sensing *s, const mechanism_sensor *sensor, crocket_array data) {
    if (sensor->width == 1) {
        data.at[0] = read_number(s, sensor);
    } else if (sensor->width == 3) {
        crocket_vec3 vector = read_vector(s, sensor);
        assign(data, CROCKET_ALL(vector));
    } else {
        crocket_quaternion quaternion = read_quaternion(s, sensor);
        assign(data, CROCKET_ALL(quaternion));
    }
}

crocket_array sensor_readings(const forward_result *forward) {
    const simulator *sim = forward->at.sim;
    crocket_array all = crocket_zeros(sim->trace, (size_t)sim->model->sensor_width);
    sensing s = {forward, &forward->at, felt_accelerations(forward), NULL};
    read_contact_sensors(forward, all);
    for (size_t i = 0; i < sim->model->sensors.count; i++) {
        const mechanism_sensor *sensor = &sim->model->sensors.at[i];
        crocket_array data = {all.at + sensor->first, (size_t)sensor->width};
        if (sensor->kind == SENSOR_contact)
            continue; /* it has no cutoff either */
        if (sensor->kind != SENSOR_touch)
            read_sensor(&s, sensor, data);
        for (size_t k = 0; k < data.count && sensor->cutoff > 0; k++)
            data.at[k] = clamped(data.at[k], (interval){-sensor->cutoff, sensor->cutoff});
    }
    return all;
}
