/* What settings add to the robot's dynamics: armature, damping, and inertias that are inputs. */
#include "frontend/algorithms/dynamics/dynamics.h"

#include <string.h>

static const crocket_robot_info *info_of(crocket_trace *trace) {
    return crocket_robot_describe(crocket_trace_robot(trace));
}

/* One number serves every coordinate but those of floating joints. */
static crocket_array read_by_coordinate(crocket_trace *trace, const char *key) {
    size_t n = (size_t)info_of(trace)->n_v;
    if (!is_given(trace, key))
        return crocket_zeros(trace, n);
    if (!is_one_number(trace, key))
        return read_reals(trace, (real_setting){key, key, {.rank = 1, .extent = {n}}, 0.1});
    crocket_array values = repeated(trace, read_real(trace, key, key, 0), n);
    FOR_EACH_QUATERNION_JOINT (joint, trace)
        if (!is_in_ball(joint))
            crocket_set_zero(trace, (crocket_array){values.at + joint->v_index, 6});
    return values;
}

/* The setting adds to the file's. */
static crocket_array read_armature(crocket_trace *trace) {
    crocket_array sums = copy_of(trace, read_by_coordinate(trace, "armature"));
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(trace), c)); c++)
        if (joint->armature != 0 && !crocket_trace_failed(trace))
            sums.at[c] = crocket_add(sums.at[c], crocket_real(trace, joint->armature));
    return sums;
}

static crocket_array damping_of_urdf(crocket_trace *trace) {
    crocket_rely_on(trace, CROCKET_DAMPING);
    crocket_array sums = crocket_zeros(trace, (size_t)info_of(trace)->n_v);
    const crocket_joint_info *joint;
    for (int j = 0; (joint = crocket_robot_joint(crocket_trace_robot(trace), j)); j++) {
        if (!(joint->damping >= 0 && joint->damping <= LARGEST_SETTING))
            crocket_trace_fail(
                trace, CROCKET_BAD_INPUT,
                "joint \"%.200s\": its <dynamics damping=...> is not a number from 0 to %d",
                joint->name, LARGEST_SETTING);
        sums.at[joint->v_index] = crocket_add(
            sums.at[joint->v_index],
            crocket_real(trace, joint->multiplier * joint->multiplier * joint->damping));
    }
    return sums;
}

/* From the mass, three numbers, and ixx ixy ixz iyy iyz izz. The three are the centre, which the
 * inertia is about; or if `is_linear`, the first moment, and the inertia is about the origin. The
 * second moment is tr(I) / 2 - I. */
static crocket_inertia inertia_from(crocket_trace *trace, const crocket_scalar *x, bool is_linear) {
    crocket_scalar half_trace =
        crocket_mul(crocket_real(trace, 0.5), crocket_add(crocket_add(x[4], x[7]), x[9]));
    crocket_vec3 three = {{x[1], x[2], x[3]}};
    crocket_inertia inertia = {x[0],
                               is_linear ? three : crocket_vec3_constant(trace, 0, 0, 0),
                               {{{crocket_sub(half_trace, x[4]), crocket_sub(half_trace, x[7]),
                                  crocket_sub(half_trace, x[9])}},
                                crocket_vec3_neg((crocket_vec3){{x[8], x[6], x[5]}})}};
    if (is_linear)
        return inertia;
    return crocket_spatial_inertia_transform(
        (crocket_transform){three, crocket_transform_identity(trace).rotation}, inertia);
}

void refuse_repeated_links(crocket_trace *trace, frame_list links, const char *key) {
    size_t count = (size_t)info_of(trace)->link_count;
    bool *is_seen = crocket_trace_allocate(trace, count, sizeof *is_seen);
    for (int i = 0; i < links.count && !crocket_trace_failed(trace); i++) {
        if (is_seen[links.links[i]])
            crocket_trace_fail(trace, CROCKET_BAD_USAGE, "%s: \"%.200s\" is given twice", key,
                               crocket_trace_setting(trace, key, i));
        is_seen[links.links[i]] = true;
    }
}

bool has_linear_inertias(crocket_trace *trace) {
    bool is_linear = chooses_other(trace, "inertia-format", "centered", "linear");
    if (is_linear && !is_given(trace, "inertia-link"))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"inertia-format\" needs \"inertia-link\"");
    return is_linear;
}

static void read_inertias(dynamics_model *model) {
    static const double typical[INERTIA_WIDTH] = {1,     0.01, 0.02, 0.03, 0.02,
                                                  0.001, 0,    0.02, 0,    0.01};
    crocket_trace *trace = model->trace;
    frame_list links = model->given_links = frames_named(trace, "inertia-link");
    size_t count = (size_t)links.count;
    bool is_linear = has_linear_inertias(trace);
    if (!count)
        return;
    double *row = crocket_trace_allocate(trace, count, sizeof typical);
    for (size_t i = 0; i < count * INERTIA_WIDTH; i++)
        row[i] = typical[i % INERTIA_WIDTH];
    crocket_array numbers = shaped_input(
        trace, "inertias", CROCKET_REAL,
        (crocket_shape){.rank = 2, .extent = {count, INERTIA_WIDTH}}, (crocket_samples){row, 1});
    model->given_inertias = crocket_trace_allocate(trace, count, sizeof *model->given_inertias);
    refuse_repeated_links(trace, links, "inertia-link");
    for (size_t i = 0; i < count; i++)
        model->given_inertias[i] = crocket_spatial_inertia_transform(
            crocket_link_placement(trace, links.links[i]),
            inertia_from(trace, numbers.at + i * INERTIA_WIDTH, is_linear));
}

dynamics_model read_dynamics_model(crocket_trace *trace, const void *method, unsigned parts) {
    dynamics_model model = {trace, *(const dynamics_method *)method,
                            .armature = crocket_zeros(trace, (size_t)info_of(trace)->n_v)};
    model.damping = model.armature;
    if (parts & WITH_ARMATURE)
        model.armature = read_armature(trace);
    if (parts & WITH_DAMPING)
        model.damping = is_set_to(trace, "damping", "urdf") ? damping_of_urdf(trace)
                                                            : read_by_coordinate(trace, "damping");
    read_origins(trace);
    read_inertias(&model);
    return model;
}

pose_method *poses_for(const dynamics_model *model) {
    return model->method == IN_PARALLEL ? world_poses_in_parallel : world_poses;
}

/* By body, with the world's at -1. */
static crocket_inertia *zero_inertias(crocket_trace *trace) {
    size_t width = sizeof(crocket_inertia) / sizeof(crocket_scalar);
    return (crocket_inertia *)crocket_zeros(trace,
                                            width * (1 + (size_t)info_of(trace)->joint_count))
               .at +
           1;
}

static void add_to_body(crocket_trace *trace, crocket_inertia *by_body, int link,
                        crocket_inertia more) {
    crocket_inertia *sum = &by_body[crocket_robot_link(crocket_trace_robot(trace), link)->body];
    *sum = crocket_spatial_inertia_add(*sum, more);
}

static crocket_inertia as_fields(crocket_trace *trace, crocket_inertia *by_body) {
    crocket_inertia fields;
    crocket_fields(crocket_joints(trace),
                   crocket_array_view(by_body, (size_t)info_of(trace)->joint_count * sizeof fields),
                   CROCKET_ALL(fields));
    return fields;
}

/* Dynamics are linear in the inertias, so the regrouped ones stay, and a link adds how it differs
 * from the file. */
crocket_body bodies_of(const dynamics_model *model, crocket_array q) {
    crocket_trace *trace = model->trace;
    crocket_body body = crocket_bodies(trace, q);
    if (!model->given_links.count)
        return body;
    crocket_inertia *changes = zero_inertias(trace);
    for (int i = 0; i < model->given_links.count; i++) {
        int link = model->given_links.links[i];
        crocket_inertia written = crocket_link_inertia(trace, link);
        for (size_t k = 0; k < CROCKET_ALL(written).count; k++)
            CROCKET_ALL(written).at[k] = crocket_neg(CROCKET_ALL(written).at[k]);
        add_to_body(trace, changes, link,
                    crocket_spatial_inertia_add(model->given_inertias[i], written));
    }
    body.inertia = crocket_spatial_inertia_add(body.inertia, as_fields(trace, changes));
    return body;
}

static crocket_inertia *inertias_by_body(const dynamics_model *model) {
    crocket_trace *trace = model->trace;
    crocket_inertia *sums = zero_inertias(trace);
    for (int link = 0; link < info_of(trace)->link_count; link++) {
        crocket_inertia own = crocket_link_inertia(trace, link);
        for (int i = 0; i < model->given_links.count; i++)
            own = model->given_links.links[i] == link ? model->given_inertias[i] : own;
        add_to_body(trace, sums, link, own);
    }
    return sums;
}

crocket_inertia true_inertias(const dynamics_model *model, crocket_inertia *of_world) {
    crocket_inertia *sums = inertias_by_body(model);
    *of_world = sums[-1];
    return as_fields(model->trace, sums);
}

static bool carries_given_link(const dynamics_model *model, int coordinate) {
    const crocket_robot *robot = crocket_trace_robot(model->trace);
    for (int i = 0; i < model->given_links.count; i++)
        for (int j = crocket_robot_link(robot, model->given_links.links[i])->body; j >= 0;
             j = crocket_robot_joint(robot, j)->parent)
            if (crocket_robot_joint(robot, j)->v_index == coordinate)
                return true;
    return false;
}

/* Such a body could move against its only joint, and nothing would feel it. */
static void refuse_massless_floating_body(const dynamics_model *model,
                                          const crocket_joint_info *first) {
    const crocket_robot *robot = crocket_trace_robot(model->trace);
    const crocket_link_info *link = crocket_robot_link(robot, first->link);
    const crocket_joint_info *joint, *child = NULL;
    int children = 0;
    for (int j = 0; (joint = crocket_robot_joint(robot, j)); j++)
        if (joint->parent == link->body) {
            child = joint;
            children++;
        }
    if (children == 1 && crocket_is_zero(inertias_by_body(model)[link->body].mass) &&
        crocket_is_zero(model->armature.at[child->v_index]))
        crocket_trace_fail(model->trace, CROCKET_UNSUPPORTED,
                           "link \"%.200s\" floats but has no mass, so its acceleration is "
                           "undefined; give it a mass and an inertia",
                           link->name);
}

void require_inertia(const dynamics_model *model) {
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(model->trace), c)); c++)
        if (!joint->moves_inertia && crocket_is_zero(model->armature.at[c]) &&
            !carries_given_link(model, c))
            crocket_trace_fail(
                model->trace, CROCKET_UNSUPPORTED,
                "joint \"%.200s\" moves no inertia, so its acceleration is undefined; "
                "give its link a mass and an inertia, or lock it",
                joint->name);
        else if (joint->freedom == 0)
            refuse_massless_floating_body(model, joint);
}
