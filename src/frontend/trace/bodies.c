/* The robot's constants as traced values, and the maps between coordinates and joints. */
#include "frontend/trace/tracer.h"

crocket_transform constant_transform(crocket_trace *trace, pose x) {
    crocket_transform out;
    out.translation =
        crocket_vec3_constant(trace, x.translation[0], x.translation[1], x.translation[2]);
    for (int i = 0; i < 3; i++)
        out.rotation.column[i] =
            crocket_vec3_constant(trace, x.rotation[0][i], x.rotation[1][i], x.rotation[2][i]);
    return out;
}

static crocket_inertia constant_inertia(crocket_trace *trace, moments body) {
    double(*k)[3] = body.second;
    crocket_inertia out;
    out.mass = crocket_real(trace, body.mass);
    out.first_moment = crocket_vec3_constant(trace, body.first[0], body.first[1], body.first[2]);
    out.second_moment.diagonal = crocket_vec3_constant(trace, k[0][0], k[1][1], k[2][2]);
    out.second_moment.off = crocket_vec3_constant(trace, k[1][2], k[0][2], k[0][1]);
    return out;
}

static void make_unknown(const crocket_trace *trace, crocket_inertia *inertia) {
    crocket_array parts = CROCKET_ALL(*inertia);
    for (size_t i = 0; i < parts.count; i++)
        parts.at[i] = trace->unknown_inertia;
}

/* Regrouping hands a part of each body's inertia to all that carry it. */
static void apply_defects(crocket_trace *trace, crocket_body *bodies) {
    const crocket_robot *robot = trace->robot;
    for (int j = 0; j < robot->info.joint_count; j++)
        refuse_defect(trace, robot->links[robot->joints[j].info.link].frame_defect);
    for (const model_link *link = robot->links; link < robot->links + robot->info.link_count;
         link++)
        for (int j = link->info.body; link->inertia_defect && j >= 0;
             j = robot->joints[j].info.parent)
            make_unknown(trace, &bodies[j].inertia);
}

/* multiplier * coordinates[index] + offset, where rates have no offset. */
static crocket_scalar joint_values(crocket_trace *trace, crocket_array coordinates,
                                   bool are_positions, const char *call) {
    const crocket_robot *robot = trace->robot;
    if (!expect_width(trace, coordinates,
                      (size_t)(are_positions ? robot->info.n_q : robot->info.n_v), call))
        return NO_SCALAR;
    crocket_scalar terms[3];
    crocket_array records = crocket_array_new(trace, 3 * (size_t)robot->info.joint_count);
    for (size_t j = 0; j < records.count / 3; j++) {
        const crocket_joint_info *joint = &robot->joints[j].info;
        records.at[3 * j] = crocket_real(trace, joint->multiplier);
        records.at[3 * j + 1] = !are_positions       ? coordinates.at[joint->v_index]
                                : joint->freedom < 0 ? coordinates.at[joint->q_index]
                                                     : crocket_real(trace, 0);
        records.at[3 * j + 2] = crocket_real(trace, are_positions ? joint->offset : 0);
    }
    crocket_fields(crocket_joints(trace), records, CROCKET_ALL(terms));
    return crocket_mul_add(terms[0], terms[1], terms[2]);
}

static crocket_body body_at_zero(crocket_trace *trace, const model_joint *joint) {
    bool slides = joint->info.type == CROCKET_PRISMATIC;
    crocket_body body;
    body.offset = constant_transform(trace, joint->placement);
    body.turn = crocket_transform_identity(trace);
    body.axis.angular = crocket_vec3_constant(trace, 0, 0, !slides);
    body.axis.linear = crocket_vec3_constant(trace, 0, 0, slides);
    body.inertia = constant_inertia(trace, joint->regrouped);
    return body;
}

/* Regrouping depends on the placements, so these bodies keep their links' own inertias. */
static void apply_placements(crocket_trace *trace, crocket_body *bodies) {
    const crocket_robot *robot = trace->robot;
    for (int j = 0; j < robot->info.joint_count; j++) {
        bodies[j].offset = trace->placements->joints[j];
        crocket_set_zero(trace, CROCKET_ALL(bodies[j].inertia));
    }
    for (int l = 0; l < robot->info.link_count; l++) {
        int j = robot->links[l].info.body;
        if (j >= 0)
            bodies[j].inertia =
                crocket_spatial_inertia_add(bodies[j].inertia, crocket_link_inertia(trace, l));
    }
}

/* For the first body of a floating or a ball joint, whose axes are the joint's y, z and x. */
static crocket_transform carried_pose(const crocket_joint_info *joint, crocket_array q) {
    const crocket_scalar *p = q.at + joint->q_index, *r = p + 3 - joint->first_freedom;
    return (crocket_transform){
        joint->first_freedom ? crocket_vec3_zero_like(*r) : (crocket_vec3){{p[1], p[2], p[0]}},
        crocket_quaternion_rotation((crocket_quaternion){r[3], r[1], r[2], r[0]})};
}

crocket_body crocket_bodies(crocket_trace *trace, crocket_array q) {
    crocket_body body;
    size_t count = (size_t)trace->robot->info.joint_count, width = CROCKET_ALL(body).count;
    crocket_array records = crocket_array_new(trace, count * width);
    bool fits = expect_width(trace, q, (size_t)trace->robot->info.n_q, __func__);
    crocket_body *bodies = (crocket_body *)records.at;
    for (size_t j = 0; j < count; j++)
        bodies[j] = body_at_zero(trace, &trace->robot->joints[j]);
    if (trace->placements)
        apply_placements(trace, bodies);
    for (size_t j = 0; fits && j < count; j++) {
        const crocket_joint_info *joint = &trace->robot->joints[j].info;
        if (joint->freedom == joint->first_freedom)
            bodies[j].offset = crocket_transform_mul(bodies[j].offset, carried_pose(joint, q));
    }
    apply_defects(trace, bodies);
    crocket_fields(crocket_joints(trace), records, CROCKET_ALL(body));

    return crocket_body_moved(body, joint_values(trace, q, true, __func__));
}

/* Every joint both slides and turns, and one of the two folds away. */
crocket_body crocket_body_moved(crocket_body body, crocket_scalar position) {
    crocket_motion step = crocket_motion_scale(body.axis, position);
    body.offset.translation =
        crocket_mat3_apply_add(body.offset.rotation, step.linear, body.offset.translation);
    crocket_vec3 *axes = body.turn.rotation.column;
    axes[0].at[0] = axes[1].at[1] = crocket_cos(step.angular.at[2]);
    axes[0].at[1] = crocket_sin(step.angular.at[2]);
    axes[1].at[0] = crocket_neg(axes[0].at[1]);
    return body;
}

crocket_vec3 crocket_gravity(crocket_trace *trace) {
    const double *gravity = trace->robot->info.gravity;
    return crocket_vec3_constant(trace, gravity[0], gravity[1], gravity[2]);
}

crocket_scalar crocket_joint_rates(crocket_trace *trace, crocket_array rates) {
    return joint_values(trace, rates, false, __func__);
}

/* A chain of joints would add the sum of S_j qd_j x S_k qd_k over j < k to its last body's
 * acceleration. A floating or a ball joint does not, so that is taken off beforehand. */
crocket_scalar crocket_joint_accelerations(crocket_trace *trace, crocket_array qd,
                                           crocket_array qdd) {
    const crocket_robot *robot = trace->robot;
    if (!expect_width(trace, qd, (size_t)robot->info.n_v, __func__) ||
        !expect_width(trace, qdd, qd.count, __func__))
        return NO_SCALAR;
    qdd.at = arena_copy(trace->scratch, qdd.at, qdd.count, sizeof *qdd.at);
    for (size_t c = 0; c < qd.count; c++) {
        const crocket_joint_info *joint = crocket_robot_coordinate(robot, (int)c);
        if (joint->freedom != 3) /* the first turn, which any slides come before */
            continue;
        const crocket_vec3 *v = (const crocket_vec3 *)&qd.at[c], w = *v;
        crocket_vec3 *a = (crocket_vec3 *)&qdd.at[c];
        if (!joint->first_freedom)
            a[-1] = crocket_cross_add(w, v[-1], a[-1]);
        a->at[0] = crocket_mul_add(crocket_neg(w.at[1]), w.at[2], a->at[0]);
        a->at[1] = crocket_mul_add(w.at[0], w.at[2], a->at[1]);
        a->at[2] = crocket_mul_add(crocket_neg(w.at[0]), w.at[1], a->at[2]);
    }
    return joint_values(trace, qdd, false, __func__);
}

/* *sum += weight * field[item] */
static void accumulate(crocket_trace *trace, crocket_scalar *sum, double weight,
                       crocket_scalar field, int item) {
    crocket_take_item(CROCKET_ALL(field), item);
    *sum = crocket_mul_add(crocket_real(trace, weight), field, *sum);
}

crocket_array crocket_coordinate_forces(crocket_trace *trace, crocket_scalar forces) {
    const crocket_robot *robot = trace->robot;
    crocket_array sums = crocket_zeros(trace, (size_t)robot->info.n_v);
    expect_value(trace, forces, IR_FLOATS, IR_JOINT_DOMAIN, __func__);
    for (int j = 0; j < robot->info.joint_count; j++) {
        const crocket_joint_info *joint = &robot->joints[j].info;
        accumulate(trace, &sums.at[joint->v_index], joint->multiplier, forces, j);
    }
    return sums;
}

crocket_array crocket_coordinate_matrix(crocket_trace *trace, crocket_scalar below,
                                        crocket_scalar above) {
    const crocket_robot *robot = trace->robot;
    int n = robot->info.n_v;
    crocket_array sums = crocket_zeros(trace, (size_t)n * (size_t)n);
    crocket_scalar fields[] = {below, above};
    expect_values(trace, CROCKET_ALL(fields), crocket_ancestor_pairs(trace).id, __func__);
    for (int k = 0; k < (int)trace->pair_count; k++) {
        const crocket_joint_info *i = &robot->joints[trace->descendants[k]].info;
        const crocket_joint_info *j = &robot->joints[trace->ancestors[k]].info;
        double weight = i->multiplier * j->multiplier;
        accumulate(trace, &sums.at[j->v_index + n * i->v_index], weight, above, k);
        if (i != j)
            accumulate(trace, &sums.at[i->v_index + n * j->v_index], weight, below, k);
    }
    return sums;
}

int crocket_find_frame(crocket_trace *trace, const char *name) {
    int link = model_find_frame(trace->robot, name ? name : "");
    if (link < 0)
        crocket_trace_fail(trace, CROCKET_BAD_INPUT,
                           "unknown frame \"%.200s\": the robot has no link or joint of that name",
                           name ? name : "");
    return link < 0 ? 0 : link;
}

crocket_transform crocket_link_placement(crocket_trace *trace, int link) {
    bool exists =
        expect(trace, link >= 0 && link < trace->robot->info.link_count, __func__, "no such link");
    refuse_defect(trace, exists ? trace->robot->links[link].frame_defect : NULL);
    if (exists && trace->placements)
        return trace->placements->links[link];
    return constant_transform(trace, exists ? trace->robot->links[link].placement : identity_pose);
}

static crocket_inertia moved_inertia(crocket_trace *trace, int link) {
    const model_link *own = &trace->robot->links[link];
    return crocket_spatial_inertia_transform(
        trace->placements->links[link],
        constant_inertia(trace, moments_moved(pose_inverse(own->placement), own->inertia)));
}

crocket_inertia crocket_link_inertia(crocket_trace *trace, int link) {
    bool exists =
        expect(trace, link >= 0 && link < trace->robot->info.link_count, __func__, "no such link");
    crocket_inertia inertia =
        constant_inertia(trace, exists ? trace->robot->links[link].inertia : (moments){0});
    if (exists && trace->placements && trace->placements->is_moved[link])
        inertia = moved_inertia(trace, link);
    if (exists && trace->robot->links[link].inertia_defect)
        make_unknown(trace, &inertia);
    return inertia;
}
