/* The frames that sensors measure, and sums over subtrees. */
#include "frontend/algorithms/simulation/sensors.h"

#include <string.h>

/* ---- Frames ---- */

static sensed_frame frame_in_body(const kinematics *at, int body, crocket_transform placement,
                                  const double *quaternion) {
    const body_state *state = &at->bodies[body];
    return (sensed_frame){body, state->origin, crocket_transform_mul(state->pose, placement),
                          quaternion};
}

sensed_frame frame_of(const kinematics *at, mechanism_object object) {
    crocket_trace *trace = at->sim->trace;
    const mechanism *model = at->sim->model;
    if (object.kind == OBJECT_GEOM) {
        const mechanism_geom *geom = &model->geoms.at[object.index];
        return frame_in_body(at, geom->body, constant_pose(trace, &geom->placement),
                             geom->quaternion);
    }
    if (object.kind == OBJECT_SITE) {
        const mechanism_site *site = &model->sites.at[object.index];
        return frame_in_body(at, site->body, constant_pose(trace, &site->placement),
                             site->quaternion);
    }
    if (object.kind != OBJECT_BODY)
        return frame_in_body(at, object.index, crocket_transform_identity(trace), NULL);
    const mechanism_body *body = &model->bodies.at[object.index];
    crocket_transform inertial = constant_pose(trace, &body->inertial_frame);
    inertial.translation = at->sim->parameters.masses[object.index].center;
    return frame_in_body(at, object.index, inertial, body->inertial_quaternion);
}

/* ---- Quaternions ---- */

static crocket_quaternion constant_quaternion(crocket_trace *trace, const double q[4]) {
    return (crocket_quaternion){crocket_real(trace, q[0]), crocket_real(trace, q[1]),
                                crocket_real(trace, q[2]), crocket_real(trace, q[3])};
}

static crocket_quaternion turned_by_joint(const kinematics *at, const mechanism_joint *joint,
                                          crocket_quaternion q) {
    int first = joint->first_qpos;
    if (joint->kind == JOINT_SLIDE)
        return q;
    if (joint->kind == JOINT_FREE)
        return unit_quaternion_at(at->qpos, first + 3);
    if (joint->kind == JOINT_BALL)
        return quaternion_product(q, unit_quaternion_at(at->qpos, first));
    crocket_scalar half = times(plus(at->qpos.at[first], -at->sim->model->qpos0[first]), 0.5),
                   sine = crocket_sin(half);
    return quaternion_product(
        q, (crocket_quaternion){crocket_cos(half), times(sine, joint->axis[0]),
                                times(sine, joint->axis[1]), times(sine, joint->axis[2])});
}

static crocket_quaternion turned_by_body(const forward_result *forward, const mechanism_body *body,
                                         crocket_quaternion parent) {
    const simulator *sim = forward->at.sim;
    if (body->mocap >= 0 && forward->inputs->mocap_quat.count)
        return unit_quaternion_at(forward->inputs->mocap_quat, 4 * body->mocap);
    crocket_quaternion q =
        quaternion_product(parent, constant_quaternion(sim->trace, body->quaternion));
    for (int j = body->first_joint; j < body->first_joint + body->joint_count; j++)
        q = turned_by_joint(&forward->at, &sim->model->joints.at[j], q);
    return q;
}

crocket_quaternion quaternion_of_frame(const forward_result *forward, sensed_frame frame) {
    const simulator *sim = forward->at.sim;
    int *chain = TRACE_NEW(sim->trace, int, frame.body), depth = 0;
    for (int b = frame.body; b > 0; b = sim->model->bodies.at[b].parent)
        chain[depth++] = b;
    crocket_quaternion q = constant_quaternion(sim->trace, (double[]){1, 0, 0, 0});
    while (depth--)
        q = turned_by_body(forward, &sim->model->bodies.at[chain[depth]], q);
    return frame.quaternion
               ? quaternion_product(q, constant_quaternion(sim->trace, frame.quaternion))
               : q;
}

/* ---- Subtrees ---- */

int end_of_subtree(const mechanism *model, int root) {
    int end = root + 1;
    while (end < (int)model->bodies.count && model->bodies.at[end].parent >= root)
        end++;
    return end;
}

/* A subtree of a fixed body may hold several trees, each with its own origin. */
static crocket_vec3 offset_of_tree(const kinematics *at, int body, int root) {
    crocket_vec3 own = at->bodies[body].origin, common = at->bodies[root].origin;
    return memcmp(&own, &common, sizeof own) == 0 ? crocket_vec3_zero_like(own.at[0])
                                                  : vec3_sub(own, common);
}

crocket_force force_about(crocket_force force, crocket_vec3 point) {
    force.angular = crocket_cross_add(force.linear, point, force.angular);
    return force;
}

crocket_force subtree_force(const kinematics *at, int root, const crocket_force *forces) {
    crocket_force sum = forces[root];
    for (int b = root + 1, end = end_of_subtree(at->sim->model, root); b < end; b++)
        sum = crocket_force_add(
            sum, force_about(forces[b], crocket_vec3_neg(offset_of_tree(at, b, root))));
    return sum;
}

subtree_state state_of_subtree(const kinematics *at, int root) {
    const simulator *sim = at->sim;
    crocket_force *momenta = zero_forces(sim);
    crocket_scalar mass = crocket_real(sim->trace, 0);
    crocket_vec3 moment = crocket_vec3_zero_like(mass);
    for (int b = root, end = end_of_subtree(sim->model, root); b < end; b++) {
        const body_state *body = &at->bodies[b];
        crocket_scalar own = sim->parameters.masses[b].mass;
        mass = crocket_add(mass, own);
        moment = crocket_vec3_scale_add(crocket_vec3_add(body->center, offset_of_tree(at, b, root)),
                                        own, moment);
        momenta[b] = crocket_spatial_inertia_mul(body->inertia, body->velocity);
    }
    crocket_force momentum = subtree_force(at, root, momenta);
    crocket_scalar per_mass = crocket_reciprocal(at_least(mass, 1e-15));
    crocket_vec3 center = crocket_vec3_scale(moment, per_mass), of_root = at->bodies[root].center;
    replace_if(crocket_less(mass, crocket_like(mass, 1e-15)), CROCKET_ALL(center),
               CROCKET_ALL(of_root));
    return (subtree_state){center, crocket_vec3_scale(momentum.linear, per_mass),
                           force_about(momentum, center).angular};
}
