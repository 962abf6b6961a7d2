/* The rows of dry friction and of limits, for joints and tendons. A limit that is not reached keeps
 * its row, with no weight. */
#include "frontend/algorithms/simulation/constraints.h"

#include <math.h>

constraint_row *append_row(const kinematics *at, row_list *rows, sparse_row jacobian,
                           soft_spring spring, crocket_scalar violation) {
    crocket_scalar velocity = row_times(at->sim->trace, jacobian, at->qvel);
    rows->at[rows->count] =
        (constraint_row){jacobian,
                         crocket_neg(crocket_mul_add(spring.damping, velocity,
                                                     crocket_mul(spring.stiffness, violation))),
                         .law = {ROW_EQUALITY, spring.weight, crocket_real(at->sim->trace, 0)}};
    return &rows->at[rows->count++];
}

crocket_scalar row_residual(const constraint_row *row, crocket_array qacc) {
    crocket_scalar sum = crocket_neg(row->reference);
    for (int i = 0; i < row->jacobian.count; i++)
        sum = crocket_mul_add(row->jacobian.coefficients[i], qacc.at[row->jacobian.dofs[i]], sum);
    return sum;
}

/* A joint's dof, or a tendon. */
typedef struct {
    const coordinate_properties *properties;
    sparse_row row;
    crocket_scalar inverse_weight;
} coordinate;

static coordinate coordinate_of_dof(const simulator *sim, int dof) {
    coordinate c = {&sim->model->joints.at[sim->model->dofs.at[dof].joint].properties,
                    sparse_row_new(sim->trace, 1), sim->weights.of_dofs.at[dof]};
    add_term(&c.row, dof, crocket_real(sim->trace, 1));
    return c;
}

static void add_friction(const kinematics *at, row_list *rows, coordinate c, crocket_scalar loss) {
    if (crocket_is_zero(loss))
        return;
    crocket_scalar zero = crocket_real(at->sim->trace, 0);
    soft_spring spring = constant_spring(at->sim, &c.properties->friction, zero, c.inverse_weight);
    append_row(at, rows, c.row, spring, zero)->law = (row_law){ROW_FRICTION, spring.weight, loss};
}

/* `clearance` is how far the limit is away, and grows along `c.row` times `side`. */
static void add_limit(const kinematics *at, row_list *rows, coordinate c, crocket_scalar side,
                      crocket_scalar clearance) {
    sparse_row inward = sparse_row_new(at->sim->trace, c.row.count);
    for (int i = 0; i < c.row.count; i++)
        add_term(&inward, c.row.dofs[i], crocket_mul(side, c.row.coefficients[i]));
    crocket_scalar violation = plus(clearance, -c.properties->margin),
                   zero = crocket_like(violation, 0);
    soft_spring spring =
        constant_spring(at->sim, &c.properties->limit, violation, c.inverse_weight);
    append_row(at, rows, inward, spring, violation)->law = (row_law){
        ROW_PUSH, crocket_select(crocket_less(violation, zero), spring.weight, zero), zero};
}

/* One row serves both ends, unless both can be within the margin at once. */
static void add_range(const kinematics *at, row_list *rows, coordinate c, crocket_scalar position) {
    interval range = c.properties->range;
    crocket_scalar one = crocket_like(position, 1);
    if (isfinite(range.upper - range.lower) &&
        range.upper - range.lower >= 2 * c.properties->margin) {
        crocket_scalar above = plus(position, -range.lower),
                       below = plus(crocket_neg(position), range.upper);
        add_limit(at, rows, c, crocket_select(crocket_less(above, below), one, crocket_neg(one)),
                  crocket_min(above, below));
        return;
    }
    if (isfinite(range.lower))
        add_limit(at, rows, c, one, plus(position, -range.lower));
    if (isfinite(range.upper))
        add_limit(at, rows, c, crocket_neg(one), plus(crocket_neg(position), range.upper));
}

/* A ball joint's limit is on its whole angle, and acts about the axis of its rotation. */
static void add_ball_limit(const kinematics *at, row_list *rows, const mechanism_joint *joint) {
    crocket_trace *trace = at->sim->trace;
    crocket_quaternion turn = unit_quaternion_at(at->qpos, joint->first_qpos);
    crocket_vec3 axis = {{turn.x, turn.y, turn.z}};
    crocket_scalar squared = crocket_dot_add(axis, axis, crocket_real(trace, 1e-30)),
                   inverse = crocket_reciprocal_sqrt(squared);
    crocket_scalar angle =
        times(crocket_atan2(crocket_mul(squared, inverse), crocket_abs(turn.w)), 2);
    coordinate c = coordinate_of_dof(at->sim, joint->first_dof);
    c.row = sparse_row_new(trace, 3);
    for (int i = 0; i < 3; i++)
        add_term(&c.row, joint->first_dof + i, axis.at[i]);
    add_limit(
        at, rows, c,
        crocket_select(crocket_less(turn.w, crocket_real(trace, 0)), inverse, crocket_neg(inverse)),
        plus(crocket_neg(angle), joint->properties.range.upper));
}

row_list make_rows(const kinematics *at) {
    const simulator *sim = at->sim;
    const mechanism *model = sim->model;
    size_t most =
        3 * ((size_t)model->nv + model->tendons.count) + 6 * (size_t)model->equalities.count;
    row_list rows = {0, TRACE_NEW(sim->trace, constraint_row, most)};
    add_equality_rows(at, &rows);
    for (int dof = 0; dof < model->nv; dof++) {
        const mechanism_joint *joint = &model->joints.at[model->dofs.at[dof].joint];
        coordinate c = coordinate_of_dof(sim, dof);
        add_friction(at, &rows, c, sim->parameters.friction_loss.at[dof]);
        if (joint->kind == JOINT_HINGE || joint->kind == JOINT_SLIDE)
            add_range(at, &rows, c, at->qpos.at[joint->first_qpos]);
        if (joint->kind == JOINT_BALL && dof == joint->first_dof &&
            isfinite(joint->properties.range.upper))
            add_ball_limit(at, &rows, joint);
    }
    for (int t = 0; t < (int)model->tendons.count; t++) {
        coordinate c = {&model->tendons.at[t].properties, tendon_row(sim, t),
                        sim->weights.of_tendons.at[t]};
        add_friction(at, &rows, c, crocket_real(sim->trace, c.properties->friction_loss));
        add_range(at, &rows, c, tendon_length(sim, t, at->qpos));
    }
    return rows;
}
