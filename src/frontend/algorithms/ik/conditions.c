/* The equations r(q) = 0 that an answer satisfies, with their first and second derivatives in q. */
#include "frontend/algorithms/ik/implicit.h"

static crocket_scalar *entry_of(crocket_motion *m, int row) {
    return &(row < 3 ? m->linear.at : m->angular.at)[row % 3];
}

/* Lengths count in the chain's length, so that they compare with radians. */
static crocket_scalar unit_of(const ik_goal *goal, int row) {
    return row < 3 ? crocket_reciprocal(goal->size) : crocket_like(goal->size, 1);
}

crocket_scalar is_wanted(const ik_goal *goal, int frame, int row) {
    crocket_scalar weight = weight_of(goal, frame, row);
    return crocket_less(crocket_like(weight, 0), weight);
}

/* No joint changes the height of a planar arm's tool, for example. */
static bool is_constant_row(const frame_error *e, size_t count, int row) {
    for (size_t i = 0; i < count; i++)
        if (!crocket_is_zero(*entry_of(&e->columns[i], row)))
            return false;
    return true;
}

static void add_condition(conditions *c, const ik_goal *goal, int axis, crocket_motion residual,
                          const frame_error *e) {
    int frame = axis / 6, row = axis % 6;
    size_t place = c->jacobian.rows;
    crocket_scalar unit = unit_of(goal, row), wanted = is_wanted(goal, frame, row),
                   zero = crocket_like(unit, 0);
    c->axes[place] = axis;
    c->is_wanted.at[place] = wanted;
    c->weights.at[place] = crocket_div(weight_of(goal, frame, row), unit);
    c->residual.at[place] =
        crocket_select(wanted, crocket_mul(unit, *entry_of(&residual, row)), zero);
    for (size_t i = 0; i < c->jacobian.columns; i++)
        row_of(c->jacobian, place).at[i] =
            crocket_select(wanted, crocket_mul(unit, *entry_of(&e->columns[i], row)), zero);
    c->jacobian.rows = c->residual.count = c->weights.count = c->is_wanted.count = place + 1;
}

conditions conditions_at(const ik_goal *goal, crocket_array q) {
    crocket_trace *trace = goal->chain.trace;
    size_t most = 6 * (size_t)task_count(goal);
    conditions c = {zero_matrix(trace, most, q.count), crocket_zeros(trace, most),
                    crocket_zeros(trace, most), crocket_zeros(trace, most),
                    crocket_trace_allocate(trace, most, sizeof(int))};
    c.jacobian.rows = c.residual.count = c.weights.count = c.is_wanted.count = 0;
    frame_error *errors = task_errors(goal, q, CROCKET_REAL);
    for (int f = 0; f < task_count(goal); f++) {
        bool is_kept[6];
        for (int row = 0; row < 6; row++)
            is_kept[row] =
                !crocket_is_zero(weight_of(goal, f, row)) &&
                (is_in_target_axes(goal, f) || !is_constant_row(&errors[f], q.count, row));
        crocket_motion residual = residual_of(goal, f, errors[f], CROCKET_REAL, true);
        for (int row = 0; row < 6; row++)
            if (is_kept[row])
                add_condition(&c, goal, 6 * f + row, residual, &errors[f]);
    }
    return c;
}

/* ---- Curvature ---- */

/* One frame's multipliers, in the world's axes. */
static crocket_motion multipliers_of(const ik_goal *goal, const conditions *c,
                                     crocket_array multipliers, int frame) {
    crocket_motion own;
    crocket_set_zero(goal->chain.trace, CROCKET_ALL(own));
    for (size_t k = 0; k < multipliers.count; k++)
        if (c->axes[k] / 6 == frame)
            *entry_of(&own, c->axes[k] % 6) =
                crocket_mul(unit_of(goal, c->axes[k] % 6), multipliers.at[k]);
    if (!is_in_target_axes(goal, frame))
        return own;
    crocket_mat3 axes = crocket_quaternion_rotation(goal->targets[frame].rotation);
    return (crocket_motion){crocket_mat3_apply(axes, own.angular),
                            crocket_mat3_apply(axes, own.linear)};
}

/* With axes w, and v the velocity that joint j gives the frame, a turn of a joint i at or above j
 * bends the position by w_i x v, and the residual 2 vec(Q) by vec(w_i w_j Q) / 2. Both are linear
 * in w_i, so the multipliers times them are w_i . b, and this gives b. */
static crocket_vec3 bend_of(crocket_joint_type type, crocket_transform pose, crocket_vec3 point,
                            crocket_quaternion turn, crocket_motion multipliers) {
    crocket_vec3 w = pose.rotation.column[2];
    if (type == CROCKET_PRISMATIC)
        return crocket_cross(w, multipliers.linear);
    crocket_scalar half = crocket_like(turn.w, 0.5);
    crocket_vec3 h = crocket_vec3_scale(w, half),
                 v = crocket_cross(w, vec3_sub(point, pose.translation));
    crocket_quaternion p = quaternion_product(
        (crocket_quaternion){crocket_like(half, 0), h.at[0], h.at[1], h.at[2]}, turn);
    crocket_vec3 b = crocket_cross(v, multipliers.linear);
    if (crocket_is_zero(crocket_dot(multipliers.angular, multipliers.angular)))
        return b; /* the target's orientation may then be anything */
    return crocket_cross_add((crocket_vec3){{p.x, p.y, p.z}}, multipliers.angular,
                             crocket_vec3_scale_add(multipliers.angular, p.w, b));
}

/* For one joint of a way, with each that carries it. */
static void add_bend(const ik_chain *chain, const crocket_transform *poses, joint_way way, int step,
                     crocket_vec3 bend, dense_matrix sum) {
    int j = way.joints[step];
    for (int later = step; later < way.count; later++) {
        int i = way.joints[later];
        if (crocket_robot_joint(crocket_trace_robot(chain->trace), i)->type == CROCKET_PRISMATIC)
            continue;
        double rates = rate_on_way(chain, way, later) * rate_on_way(chain, way, step);
        crocket_scalar term = crocket_mul(crocket_real(chain->trace, rates),
                                          crocket_dot(poses[i].rotation.column[2], bend));
        crocket_scalar *entry = &row_of(sum, (size_t)chain->places[i]).at[chain->places[j]],
                       *mirrored = &row_of(sum, (size_t)chain->places[j]).at[chain->places[i]];
        *entry = crocket_add(*entry, term);
        if (i != j)
            *mirrored = crocket_add(*mirrored, term);
    }
}

static void add_bends_of_mass(const ik_goal *goal, crocket_array q, crocket_vec3 multipliers,
                              dense_matrix sum) {
    const ik_chain *chain = &goal->chain;
    const crocket_transform *poses = chain_poses(chain, q, CROCKET_REAL);
    mass_centre centre = centre_of_mass_at(chain, goal->mass.shares, q, CROCKET_REAL);
    for (int j = 0; crocket_robot_joint(crocket_trace_robot(chain->trace), j); j++)
        if (chain->places[j] >= 0)
            add_bend(chain, poses, way_between(chain->trace, j, -1), 0,
                     crocket_cross(centre.velocities[j], multipliers), sum);
}

dense_matrix curvature_at(const ik_goal *goal, const conditions *c, crocket_array q,
                          crocket_array multipliers) {
    const ik_chain *chain = &goal->chain;
    const crocket_robot *robot = crocket_trace_robot(chain->trace);
    const crocket_transform *in_world = chain_poses(chain, q, CROCKET_REAL);
    const frame_error *errors = frame_errors(chain, goal->targets, q, CROCKET_REAL);
    dense_matrix sum = zero_matrix(chain->trace, q.count, q.count);
    for (int f = 0; f < chain->frames.count; f++) {
        const crocket_transform *poses =
            is_relative(chain, f) ? poses_in_base(chain, f, q, CROCKET_REAL) : in_world;
        crocket_motion own = multipliers_of(goal, c, multipliers, f);
        crocket_vec3 point =
            place_point(poses[body_of_frame(chain, f)],
                        crocket_link_placement(chain->trace, chain->frames.links[f]).translation);
        joint_way way = way_of(chain, f);
        for (int step = 0; step < way.count; step++) {
            int j = way.joints[step];
            add_bend(chain, poses, way, step,
                     bend_of(crocket_robot_joint(robot, j)->type, poses[j], point,
                             errors[f].rotation, own),
                     sum);
        }
    }
    if (goal->mass.is_wanted)
        add_bends_of_mass(goal, q, multipliers_of(goal, c, multipliers, chain->frames.count).linear,
                          sum);
    return sum;
}
