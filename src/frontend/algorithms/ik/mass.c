/* The centre of mass as a function of the chain's coordinates. */
#include "frontend/algorithms/ik/ik.h"

static mass_share placed(crocket_transform pose, mass_share part) {
    return (mass_share){part.share,
                        crocket_vec3_scale_add(pose.translation, part.share,
                                               crocket_mat3_apply(pose.rotation, part.moment))};
}

static void add_share(mass_share *sum, mass_share part) {
    *sum = (mass_share){crocket_add(sum->share, part.share),
                        crocket_vec3_add(sum->moment, part.moment)};
}

/* Zeros, by joint, with the world's at -1. */
static mass_share *new_shares(crocket_trace *trace, crocket_type type) {
    size_t count = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->joint_count + 1;
    mass_share *shares = crocket_trace_allocate(trace, count, sizeof *shares);
    crocket_scalar zero = crocket_constant(trace, type, 0);
    for (size_t i = 0; i < count; i++)
        shares[i] = (mass_share){zero, crocket_vec3_zero_like(zero)};
    return shares + 1;
}

static mass_share *shares_of_bodies(crocket_trace *trace) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    const crocket_robot_info *info = crocket_robot_describe(robot);
    mass_share *shares = new_shares(trace, CROCKET_REAL);
    crocket_scalar total = crocket_real(trace, 0);
    for (int l = 0; l < info->link_count; l++)
        total = crocket_add(total, crocket_link_inertia(trace, l).mass);
    if (crocket_is_zero(total)) {
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                           "the robot has no mass, so it has no centre of mass");
        return shares;
    }
    crocket_scalar inverse = crocket_div(crocket_real(trace, 1), total);
    for (int l = 0; l < info->link_count; l++) {
        crocket_inertia own = crocket_link_inertia(trace, l);
        add_share(&shares[crocket_robot_link(robot, l)->body],
                  (mass_share){crocket_mul(own.mass, inverse),
                               crocket_vec3_scale(own.first_moment, inverse)});
    }
    return shares;
}

const mass_share *shares_on_chain(const ik_chain *chain, crocket_array configuration) {
    crocket_trace *trace = chain->trace;
    const crocket_robot *robot = crocket_trace_robot(trace);
    mass_share *shares = shares_of_bodies(trace);
    crocket_body bodies = crocket_bodies(trace, configuration);
    for (int j = crocket_robot_describe(robot)->joint_count - 1; j >= 0; j--) {
        if (chain->places[j] >= 0)
            continue;
        crocket_body body = bodies;
        crocket_take_item(CROCKET_ALL(body), j);
        add_share(&shares[crocket_robot_joint(robot, j)->parent],
                  placed(body.offset, placed(body.turn, shares[j])));
    }
    /* Like the chain's poses, the world's own counts from the chain's origin. */
    shares[-1].moment =
        crocket_vec3_scale_add(from_origin(chain, crocket_vec3_constant(trace, 0, 0, 0)),
                               shares[-1].share, shares[-1].moment);
    return shares;
}

/* A joint moves the centre as it moves that of its subtree, times the subtree's share. */
static crocket_vec3 velocity_by(crocket_joint_type type, crocket_transform pose,
                                mass_share subtree) {
    crocket_vec3 axis = pose.rotation.column[2];
    if (type == CROCKET_PRISMATIC)
        return crocket_vec3_scale(axis, subtree.share);
    return crocket_cross(
        axis, crocket_vec3_scale_add(pose.translation, crocket_neg(subtree.share), subtree.moment));
}

mass_centre centre_of_mass_at(const ik_chain *chain, const mass_share *shares, crocket_array q,
                              crocket_type type) {
    crocket_trace *trace = chain->trace;
    const crocket_robot *robot = crocket_trace_robot(trace);
    int count = crocket_robot_describe(robot)->joint_count;
    const crocket_transform *poses = chain_poses(chain, q, type);
    mass_share *subtrees = new_shares(trace, type);
    crocket_vec3 *velocities = crocket_trace_allocate(trace, (size_t)count, sizeof *velocities);
    for (int j = count - 1; j >= -1; j--) {
        if (j >= 0 && chain->places[j] < 0)
            continue;
        mass_share own = shares[j];
        assign(CROCKET_ALL(own), cast_all(trace, CROCKET_ALL(own), type));
        add_share(&subtrees[j], j < 0 ? own : placed(poses[j], own));
        if (j < 0)
            break;
        const crocket_joint_info *joint = crocket_robot_joint(robot, j);
        add_share(&subtrees[joint->parent], subtrees[j]);
        velocities[j] = velocity_by(joint->type, poses[j], subtrees[j]);
    }
    return (mass_centre){subtrees[-1].moment, velocities};
}

frame_error mass_error(const ik_chain *chain, const mass_share *shares, crocket_vec3 target,
                       crocket_array q, crocket_type type) {
    crocket_trace *trace = chain->trace;
    mass_centre centre = centre_of_mass_at(chain, shares, q, type);
    crocket_scalar zero = crocket_constant(trace, type, 0);
    crocket_vec3 fixed = shares[-1].moment;
    target = from_origin(chain, target);
    assign(CROCKET_ALL(target), cast_all(trace, CROCKET_ALL(target), type));
    assign(CROCKET_ALL(fixed), cast_all(trace, CROCKET_ALL(fixed), type));
    frame_error e = {vec3_sub(centre.position, target),
                     {crocket_like(zero, 1), zero, zero, zero},
                     zero_columns(chain, zero),
                     largest_entry(centre.position, largest_entry(fixed, zero))};
    const crocket_joint_info *joint;
    for (int j = 0; (joint = crocket_robot_joint(crocket_trace_robot(trace), j)); j++)
        if (chain->places[j] >= 0) {
            crocket_vec3 *sum = &e.columns[chain->places[j]].linear;
            *sum = crocket_vec3_scale_add(centre.velocities[j],
                                          crocket_like(zero, joint->multiplier), *sum);
        }
    return e;
}
