/* The articulated body algorithm for a trunk with like limbs, such as a quadruped. Each limb is an
 * item of a domain, so a few lanes run one short program, which keeps the zeros that all limbs
 * share. */
#include "frontend/algorithms/dynamics/dynamics.h"

/* Joints are numbered depth first, so limb l has those from trunk + l length on. */
typedef struct {
    int trunk, count, length;
} limb_layout;

/* With a count of 0 if the robot has another shape. */
static limb_layout layout_of(const crocket_robot *robot) {
    int joints = crocket_robot_describe(robot)->joint_count, second = 1;
    while (second < joints && crocket_robot_joint(robot, second)->parent == second - 1)
        second++;
    if (second >= joints || joints != crocket_robot_describe(robot)->coordinate_count)
        return (limb_layout){0};
    int trunk = crocket_robot_joint(robot, second)->parent + 1, length = second - trunk;
    for (int j = second; j < joints; j++)
        if (crocket_robot_joint(robot, j)->parent != ((j - trunk) % length ? j : trunk) - 1)
            return (limb_layout){0};
    return (limb_layout){trunk, (joints - trunk) % length ? 0 : (joints - trunk) / length, length};
}

bool has_like_limbs(const crocket_robot *robot) {
    return layout_of(robot).count;
}

typedef struct {
    crocket_body at_zero;
    joint_drive drive;
    crocket_force against_pushes;
    crocket_scalar position, qd, qdd;
} joint_inputs;

/* As fields. Positions come apart from the bodies, so that only a limb's own lane takes their
 * sines. */
static joint_inputs inputs_of(const moving_robot *robot, crocket_array tau) {
    crocket_trace *trace = robot->model->trace;
    crocket_array positions = crocket_zeros(trace, tau.count);
    for (int c = 0; c < (int)tau.count; c++) {
        const crocket_joint_info *joint = crocket_robot_coordinate(crocket_trace_robot(trace), c);
        positions.at[c] = joint->freedom < 0 ? robot->q.at[joint->q_index] : positions.at[c];
    }
    joint_inputs all = {.at_zero = bodies_of(robot->model, floating_poses_of(trace, robot->q))};
    all.drive = drives_of(robot, tau);
    crocket_set_zero(trace, CROCKET_ALL(all.against_pushes));
    all.against_pushes = less_own_pushes(trace, all.against_pushes, robot->pushes, robot->body);
    all.position = crocket_joint_rates(trace, positions);
    all.qd = crocket_joint_rates(trace, robot->qd);
    all.qdd = coasting(robot);
    return all;
}

/* The joint so far down from the world: a plain number in the trunk, and else a field over the
 * limbs. */
static crocket_scalar joint_at_depth(crocket_trace *trace, limb_layout layout, crocket_domain limbs,
                                     int depth) {
    crocket_array joints = crocket_array_new(trace, (size_t)layout.count);
    for (int l = 0; l < layout.count; l++)
        joints.at[l] =
            crocket_u32(trace, (uint32_t)(depth + (depth < layout.trunk ? 0 : l * layout.length)));
    return crocket_field(limbs, joints);
}

static void sum_over_limbs(crocket_array fields, int count) {
    for (crocket_scalar *sum = fields.at; sum < fields.at + fields.count; sum++) {
        crocket_scalar field = *sum;
        for (int l = 0; l < count; l++) {
            crocket_scalar term = field;
            crocket_take_item(CROCKET_ALL(term), l);
            *sum = l ? crocket_add(*sum, term) : term;
        }
    }
}

crocket_array accelerations_by_limbs(const moving_robot *robot, crocket_array tau) {
    crocket_trace *trace = robot->model->trace;
    limb_layout layout = layout_of(crocket_trace_robot(trace));
    crocket_array qdd = crocket_zeros(trace, tau.count);
    if (!layout.count) {
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                           "the limbs formulation needs a trunk that ends in limbs of one length");
        return qdd;
    }
    crocket_domain limbs = crocket_domain_new(trace, (size_t)layout.count, NULL, NULL);
    int depths = layout.trunk + layout.length;
    free_joint *joints = crocket_trace_allocate(trace, (size_t)depths, sizeof *joints);
    const joint_inputs all = inputs_of(robot, tau);
    newton_euler pass = {.own = resting_world(trace)};
    for (int d = 0; d < depths; d++) {
        joint_inputs own = all;
        crocket_take(CROCKET_ALL(own), joint_at_depth(trace, layout, limbs, d));
        crocket_body body = crocket_body_moved(own.at_zero, own.position);
        pass = newton_euler_step(body, pass.own, own.qd, own.qdd);
        joints[d] = (free_joint){body, own.drive,
                                 .bias = crocket_force_add(pass.force, own.against_pushes)};
    }

    articulated_subtree below;
    crocket_set_zero(trace, CROCKET_ALL(below));
    for (int d = depths - 1; d >= 0; d--) {
        below = eliminate_joint(&joints[d], below);
        if (d == layout.trunk)
            sum_over_limbs(CROCKET_ALL(below), layout.count);
    }

    crocket_motion a;
    crocket_set_zero(trace, CROCKET_ALL(a));
    for (int d = 0; d < depths; d++) {
        a = accelerate_joint(&joints[d], a);
        for (int l = 0; l < (d < layout.trunk ? 1 : layout.count); l++) {
            crocket_scalar *own =
                &qdd.at[crocket_robot_joint(crocket_trace_robot(trace), d + l * layout.length)
                            ->v_index];
            *own = joints[d].qdd;
            crocket_take_item(CROCKET_ALL(*own), l);
        }
    }
    return qdd;
}
