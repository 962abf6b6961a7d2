/* The least signed distances to the scene and within the robot, the pairs that have them, and their
 * gradients in q. */
#include "frontend/algorithms/collision.h"

#include <math.h>

enum { BALLS_PER_LOOP = 32 }; /* whose centres stay in registers */

/* The first of the pair is a ball, and the second an obstacle. The obstacles are a map, so that the
 * lanes of a warp or a block can share them. */
static nearest_pair nearest_in_scene(const collision_model *model, const ball *balls) {
    crocket_trace *trace = model->trace;
    const nearest_pair none = {crocket_real(trace, INFINITY), crocket_u32(trace, NO_INDEX),
                               crocket_u32(trace, NO_INDEX)};
    nearest_pair best = none;
    const cluster *owner = model->clusters;
    for (int first = 0; first < model->ball_count; first += BALLS_PER_LOOP) {
        nearest_pair own = none;
        crocket_scalar index = crocket_map(model->scene.count);
        obstacle o = load_obstacle(trace, model->scene, index);
        for (int b = first; b < first + BALLS_PER_LOOP && b < model->ball_count; b++) {
            owner += b == owner->first + owner->count;
            crocket_scalar distance =
                crocket_sub(signed_distance(o, balls[b].center), balls[b].radius);
            distance = crocket_select(must_avoid(owner, o), distance, none.distance);
            own = nearer_of(own, (nearest_pair){distance, crocket_u32(trace, (uint32_t)b), index});
        }
        crocket_scalar pair[] = {own.first, index},
                       least = crocket_reduce_min(own.distance, CROCKET_ALL(pair));
        best = nearer_of(best, (nearest_pair){least, pair[0], pair[1]});
    }
    return best;
}

/* Bodies are numbered depth first, so those that a joint carries are a range that starts with its
 * own. */
static crocket_scalar is_carried(const collision_model *model, int joint,
                                 crocket_scalar ball_index) {
    const crocket_robot *robot = crocket_trace_robot(model->trace);
    int end = joint + 1,
        *bodies =
            crocket_trace_allocate(model->trace, (size_t)model->ball_count + 1, sizeof *bodies);
    while (crocket_robot_joint(robot, end) && crocket_robot_joint(robot, end)->parent >= joint)
        end++;
    for (const cluster *c = model->clusters; c < model->clusters + model->cluster_count; c++)
        for (int b = c->first; b < c->first + c->count; b++)
            bodies[b] = c->body;
    bodies[model->ball_count] = -1; /* which NO_INDEX picks */
    crocket_scalar body = pick_number(model->trace, bodies, model->ball_count + 1, ball_index);
    return crocket_less(crocket_sub(body, crocket_u32(model->trace, (uint32_t)joint)),
                        crocket_u32(model->trace, (uint32_t)(end - joint)));
}

/* The gradient is the effort of a unit force along the normal: on one ball, and against the other.
 */
static crocket_array gradient_of(const collision_model *model, crocket_body bodies,
                                 const crocket_transform *poses, crocket_vec3 point,
                                 crocket_vec3 normal, crocket_scalar pushed,
                                 crocket_scalar opposed) {
    crocket_trace *trace = model->trace;
    const crocket_robot *robot = crocket_trace_robot(trace);
    crocket_array gradient = crocket_zeros(trace, (size_t)crocket_robot_describe(robot)->n_v);
    crocket_force force = {crocket_cross(point, normal), normal};
    const crocket_joint_info *joint;
    for (int j = 0; (joint = crocket_robot_joint(robot, j)); j++) {
        crocket_motion axis = bodies.axis;
        crocket_take_item(CROCKET_ALL(axis), j);
        crocket_scalar effort =
            crocket_spatial_dot(crocket_motion_transform_mul(poses[j], axis), force);
        crocket_scalar moves_one = is_carried(model, j, pushed),
                       moves_other = is_carried(model, j, opposed);
        effort = crocket_select(crocket_xor(moves_one, moves_other),
                                crocket_select(moves_one, effort, crocket_neg(effort)),
                                crocket_real(trace, 0));
        gradient.at[joint->v_index] = crocket_mul_add(crocket_real(trace, joint->multiplier),
                                                      effort, gradient.at[joint->v_index]);
    }
    return gradient;
}

static crocket_vec3 center_of(const collision_model *model, const ball *balls,
                              crocket_scalar index) {
    return model->ball_count ? pick_ball(model->trace, balls, model->ball_count, index).center
                             : crocket_vec3_constant(model->trace, 0, 0, 0);
}

static void output_gradients(const collision_model *model, crocket_body bodies,
                             const crocket_transform *poses, nearest_pair scene,
                             nearest_pair self) {
    crocket_trace *trace = model->trace;
    const ball *balls = placed_balls(model, poses);
    crocket_vec3 point = center_of(model, balls, scene.first);
    crocket_vec3 normal =
        distance_gradient(load_obstacle(trace, model->scene, scene.second), point);
    crocket_output(trace, "env_gradient",
                   gradient_of(model, bodies, poses, point, normal, scene.first,
                               crocket_u32(trace, NO_INDEX)));
    point = center_of(model, balls, self.first);
    normal = direction_of(
        crocket_vec3_add(point, crocket_vec3_neg(center_of(model, balls, self.second))));
    crocket_output(trace, "self_gradient",
                   gradient_of(model, bodies, poses, point, normal, self.first, self.second));
}

static crocket_scalar number_of(const collision_model *model, crocket_scalar index) {
    crocket_scalar none = crocket_u32(model->trace, NO_INDEX);
    if (!model->ball_count)
        return none;
    return crocket_select(crocket_equal(index, none), none,
                          pick_number(model->trace, model->numbers, model->ball_count, index));
}

static void output_pair(crocket_trace *trace, const char *name, crocket_scalar first,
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
    collision_model model = read_collision_model(trace, read_scene(trace));
    crocket_body bodies = crocket_bodies(trace, q);
    const crocket_transform *poses = poses_on_demand(trace, bodies);
    nearest_pair scene = nearest_in_scene(&model, placed_balls(&model, poses));
    nearest_pair self = nearest_in_self(&model, poses, crocket_real(trace, INFINITY));

    crocket_scalar is_valid = crocket_and(model.is_valid, is_valid_configuration(trace, q));
    output_distance(trace, "env_distance", &scene, is_valid);
    output_distance(trace, "self_distance", &self, is_valid);
    if (crocket_trace_switch(trace, "gradient"))
        output_gradients(&model, bodies, poses, scene, self);
    if (crocket_trace_switch(trace, "closest")) {
        crocket_scalar a = number_of(&model, self.first), b = number_of(&model, self.second);
        output_pair(trace, "env_pair", number_of(&model, scene.first), scene.second);
        output_pair(trace, "self_pair", crocket_min(a, b), crocket_max(a, b));
    }
}
