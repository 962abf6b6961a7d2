/* The centre of mass, and the momentum about it. A joint's rate gives the robot the momentum Ic S.
 */
#include "frontend/algorithms/dynamics/dynamics.h"

/* All is in the world's axes, from an origin in the robot, which may be far from the world's. */
typedef struct {
    crocket_vec3 origin, center;
    crocket_scalar inverse_mass;
    placed_body bodies;    /* fields over the joints */
    crocket_force momenta; /* likewise */
} centroid;

/* A body's anchor is the last on its way that has only slides above it. Bodies with the first
 * turning joint's anchor then never see how far those slides, or a floating base, have gone. */
static crocket_transform poses_near_origin(const dynamics_model *model, crocket_body body,
                                           crocket_vec3 *origin) {
    crocket_trace *trace = model->trace;
    const crocket_robot *robot = crocket_trace_robot(trace);
    int count = crocket_robot_describe(robot)->joint_count,
        *anchors = crocket_trace_allocate(trace, (size_t)count, sizeof *anchors), first_turning = 0;
    for (int j = 0; j < count; j++) {
        int parent = crocket_robot_joint(robot, j)->parent;
        bool follows_slides =
            parent < 0 || (anchors[parent] == parent &&
                           crocket_robot_joint(robot, parent)->type == CROCKET_PRISMATIC);
        anchors[j] = follows_slides ? j : anchors[parent];
        first_turning += j == first_turning && j + 1 < count &&
                         crocket_robot_joint(robot, j)->type == CROCKET_PRISMATIC;
    }
    *origin = crocket_vec3_constant(trace, 0, 0, 0);
    if (!count)
        return crocket_transform_identity(trace);
    crocket_vec3 places = *origin = poses_for(model)(trace, body).translation;
    crocket_take(CROCKET_ALL(places), index_field(trace, crocket_joints(trace), anchors, count));
    crocket_take_item(CROCKET_ALL(*origin), first_turning);
    crocket_transform poses = centred_poses(trace, body, poses_for(model));
    poses.translation =
        crocket_vec3_add(poses.translation, crocket_vec3_add(places, crocket_vec3_neg(*origin)));
    return poses;
}

static centroid find_centroid(crocket_trace *trace, const void *method, crocket_array q) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    dynamics_model model = read_dynamics_model(trace, method, 0);
    crocket_body body = crocket_bodies(trace, q);
    crocket_inertia total;
    body.inertia = true_inertias(&model, &total);

    centroid found;
    placed_body placed = found.bodies =
        place_body(body, poses_near_origin(&model, body, &found.origin));
    total.first_moment =
        crocket_vec3_scale_add(crocket_vec3_neg(found.origin), total.mass, total.first_moment);
    crocket_sum_up(crocket_joints(trace), CROCKET_ALL(placed.inertia));
    found.momenta = crocket_spatial_inertia_mul(placed.inertia, placed.axis);
    for (int j = 0; crocket_robot_joint(robot, j); j++) {
        crocket_inertia branch = placed.inertia;
        if (crocket_robot_joint(robot, j)->parent >= 0)
            continue;
        crocket_take_item(CROCKET_ALL(branch), j);
        total = crocket_spatial_inertia_add(total, branch);
    }
    if (!model.given_links.count && crocket_robot_describe(robot)->mass == 0)
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                           "the robot has no mass, so it has no centre of mass");
    found.inverse_mass = crocket_div(crocket_real(trace, 1), total.mass);
    found.center = crocket_vec3_scale(total.first_moment, found.inverse_mass);
    return found;
}

static void output_rows(crocket_trace *trace, const char *name, crocket_array fields) {
    size_t n = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->n_v;
    crocket_array matrix = crocket_array_new(trace, fields.count * n);
    for (size_t r = 0; r < fields.count; r++) {
        crocket_array row = crocket_coordinate_forces(trace, fields.at[r]);
        for (size_t c = 0; c < n; c++)
            matrix.at[r * n + c] = row.at[c];
    }
    crocket_shaped_output(trace, name, (crocket_shape){.rank = 2, .extent = {fields.count, n}},
                          matrix);
}

void trace_center_of_mass(crocket_trace *trace, void *method) {
    centroid found = find_centroid(trace, method, crocket_configuration_input(trace, "q"));
    crocket_vec3 center = crocket_vec3_add(found.center, found.origin),
                 columns = crocket_vec3_scale(found.momenta.linear, found.inverse_mass);
    crocket_output(trace, "com", CROCKET_ALL(center));
    output_rows(trace, "com_jacobian", CROCKET_ALL(columns));
}

void trace_centroidal_matrix(crocket_trace *trace, void *method) {
    centroid found = find_centroid(trace, method, crocket_configuration_input(trace, "q"));
    crocket_vec3 columns[] = {
        found.momenta.linear,
        crocket_cross_add(found.momenta.linear, found.center, found.momenta.angular)};
    output_rows(trace, "Ag", CROCKET_ALL(columns));
}

/* The sum of a field of forces, about the centre of mass, with its linear part first. */
static void sum_about_center(crocket_trace *trace, const centroid *found, crocket_force forces,
                             crocket_vec3 total[2]) {
    crocket_force sum;
    crocket_set_zero(trace, CROCKET_ALL(sum));
    crocket_sum_up(crocket_joints(trace), CROCKET_ALL(forces));
    const crocket_joint_info *joint;
    for (int j = 0; (joint = crocket_robot_joint(crocket_trace_robot(trace), j)); j++) {
        crocket_force branch = forces;
        if (joint->parent >= 0)
            continue;
        crocket_take_item(CROCKET_ALL(branch), j);
        sum = crocket_force_add(sum, branch);
    }
    total[0] = sum.linear;
    total[1] = crocket_cross_add(sum.linear, found->center, sum.angular);
}

/* The momentum changes by the net force that the bodies need, even though the centre moves. */
void trace_centroidal_motion(crocket_trace *trace, void *method) {
    crocket_array q = crocket_configuration_input(trace, "q");
    crocket_array qd = crocket_tangent_input(trace, "qd");
    centroid found = find_centroid(trace, method, q);
    placed_motion own =
        sum_motions(trace, found.bodies.axis, crocket_joint_rates(trace, qd),
                    crocket_joint_accelerations(trace, qd, crocket_zeros(trace, qd.count)));
    crocket_vec3 momentum[2], bias[2];
    sum_about_center(trace, &found, crocket_spatial_inertia_mul(found.bodies.inertia, own.v),
                     momentum);
    sum_about_center(trace, &found, force_for_motion(found.bodies.inertia, own.v, own.a), bias);
    crocket_vec3 velocity = crocket_vec3_scale(momentum[0], found.inverse_mass),
                 acceleration = crocket_vec3_scale(bias[0], found.inverse_mass);
    crocket_output(trace, "com_velocity", CROCKET_ALL(velocity));
    crocket_output(trace, "com_bias", CROCKET_ALL(acceleration));
    crocket_output(trace, "momentum", CROCKET_ALL(momentum));
    crocket_output(trace, "momentum_bias", CROCKET_ALL(bias));
}
