/* The least signed distances to the scene and within the robot, the pairs that have them, and their
 * gradients in q. */
#include "frontend/algorithms/collision/distances.h"

static void consider(contact_point *best, contact_point other) {
    keep_nearer(CROCKET_ALL(*best), CROCKET_ALL(other));
}

static contact_point nearest_in_scene(const collision_model *model,
                                      const crocket_transform *poses) {
    contact_point best = spheres_to_scene(model, poses);
    if (!crocket_is_zero(model->scene.has_assets))
        consider(&best, spheres_to_assets(model, poses));
    FOR_EACH_CLUSTER (held, model)
        if (held->shape && !held->ignores_scene)
            consider(&best, shape_to_scene(model, poses, held));
    return best;
}

contact_point nearest_in_self(const collision_model *model, const crocket_transform *poses) {
    contact_point best = spheres_to_spheres(model, poses);
    FOR_EACH_CLUSTER (held, model)
        if (held->shape)
            consider(&best, spheres_to_shape(model, poses, held));
    for (int p = 0; p < model->shape_pairs.count; p++) {
        cluster_pair pair = model->shape_pairs.at[p];
        if (model->clusters[pair.smaller].shape)
            consider(&best, shape_to_shape(model, poses, &model->clusters[pair.larger],
                                           &model->clusters[pair.smaller]));
    }
    return best;
}

/* Bodies are numbered depth first, so those that a joint carries are a range that starts with its
 * own. */
static crocket_scalar is_carried(const collision_model *model, int joint,
                                 crocket_scalar ball_index) {
    const crocket_robot *robot = crocket_trace_robot(model->trace);
    int end = joint + 1;
    while (crocket_robot_joint(robot, end) && crocket_robot_joint(robot, end)->parent >= joint)
        end++;
    return crocket_less(crocket_sub(body_of_ball(model, ball_index),
                                    crocket_u32(model->trace, (uint32_t)joint + 1)),
                        crocket_u32(model->trace, (uint32_t)(end - joint)));
}

/* The gradient is the effort of a unit force along the normal: on one ball, and against the other.
 */
static crocket_array gradient_of(const collision_model *model, crocket_body bodies,
                                 const crocket_transform *poses, contact_point at,
                                 crocket_scalar opposed) {
    crocket_trace *trace = model->trace;
    const crocket_robot *robot = crocket_trace_robot(trace);
    crocket_array gradient = crocket_zeros(trace, (size_t)crocket_robot_describe(robot)->n_v);
    crocket_force force = {crocket_cross(at.point, at.normal), at.normal};
    const crocket_joint_info *joint;
    for (int j = 0; (joint = crocket_robot_joint(robot, j)); j++) {
        crocket_motion axis = bodies.axis;
        crocket_take_item(CROCKET_ALL(axis), j);
        crocket_scalar effort =
            crocket_spatial_dot(crocket_motion_transform_mul(poses[j], axis), force);
        crocket_scalar moves_one = is_carried(model, j, at.pair.first),
                       moves_other = is_carried(model, j, opposed);
        effort = crocket_select(crocket_xor(moves_one, moves_other),
                                crocket_select(moves_one, effort, crocket_neg(effort)),
                                crocket_real(trace, 0));
        gradient.at[joint->v_index] = crocket_mul_add(crocket_real(trace, joint->multiplier),
                                                      effort, gradient.at[joint->v_index]);
    }
    return gradient;
}

crocket_scalar number_of_ball(const collision_model *model, crocket_scalar index) {
    crocket_scalar none = crocket_u32(model->trace, NO_INDEX);
    return crocket_select(crocket_equal(index, none), none,
                          pick_number(model->trace, model->numbers, model->ball_count, index));
}

void output_pair(crocket_trace *trace, const char *name, crocket_scalar first,
                 crocket_scalar second) {
    crocket_port port = crocket_declare(trace, name, CROCKET_OUTPUT, CROCKET_U32,
                                        (crocket_shape){.rank = 1, .extent = {2}});
    crocket_store(port, crocket_u32(trace, 0), first);
    crocket_store(port, crocket_u32(trace, 1), second);
}

static void output_distance(crocket_trace *trace, const char *name, nearest_pair *nearest,
                            crocket_scalar is_valid) {
    nearest->distance = crocket_select(is_valid, nearest->distance, crocket_real(trace, -INFINITY));
    nearest->first = crocket_select(is_valid, nearest->first, crocket_u32(trace, NO_INDEX));
    nearest->second = crocket_select(is_valid, nearest->second, crocket_u32(trace, NO_INDEX));
    crocket_shaped_output(trace, name, (crocket_shape){0}, CROCKET_ALL(nearest->distance));
}

void trace_collision_distance(crocket_trace *trace, void *context) {
    (void)context;
    crocket_array q = crocket_configuration_input(trace, "q");
    collision_model model = read_checked_model(trace);
    if (crocket_trace_failed(trace))
        return;
    crocket_body bodies = crocket_bodies(trace, q);
    const crocket_transform *poses = poses_on_demand(trace, bodies);
    contact_point scene = nearest_in_scene(&model, poses), self = nearest_in_self(&model, poses);

    crocket_scalar is_valid = crocket_and(model.is_valid, is_valid_configuration(trace, q));
    output_distance(trace, "env_distance", &scene.pair, is_valid);
    output_distance(trace, "self_distance", &self.pair, is_valid);
    if (crocket_trace_switch(trace, "gradient")) {
        if (is_given(trace, "held")) {
            refuse_derivative(
                trace, "env_gradient",
                "env_gradient has no derivative, since a search finds a held shape's normal");
            refuse_derivative(
                trace, "self_gradient",
                "self_gradient has no derivative, since a search finds a held shape's normal");
        }
        crocket_output(trace, "env_gradient",
                       gradient_of(&model, bodies, poses, scene, crocket_u32(trace, NO_INDEX)));
        crocket_output(trace, "self_gradient",
                       gradient_of(&model, bodies, poses, self, self.pair.second));
    }
    if (crocket_trace_switch(trace, "closest")) {
        crocket_scalar a = number_of_ball(&model, self.pair.first),
                       b = number_of_ball(&model, self.pair.second);
        output_pair(trace, "env_pair", number_of_ball(&model, scene.pair.first), scene.pair.second);
        output_pair(trace, "self_pair", crocket_min(a, b), crocket_max(a, b));
    }
}
