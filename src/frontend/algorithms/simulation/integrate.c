/* Semi-implicit Euler: the velocity steps first, and the position with the new velocity. Damping D
 * is implicit, so the acceleration x solves (M + h D) x = the unconstrained forces + J' force. */
#include "frontend/algorithms/simulation/constraints.h"

typedef struct {
    const simulator *sim;
    crocket_array diagonal; /* of h D */
    int wide_count;
    damper *wide; /* those of several dofs, which also have entries off the diagonal */
} damping;

static bool is_above(const mechanism *model, int dof, int below) {
    do
        below = model->dofs.at[below].parent;
    while (below > dof);
    return below == dof;
}

/* MuJoCo leaves a damper explicit unless all its dofs lie on one way to the world. */
static void add_damper(damping *d, damper one) {
    for (int i = 0; i < one.row.count; i++)
        for (int j = 0; j < one.row.count; j++)
            if (one.row.dofs[i] < one.row.dofs[j] &&
                !is_above(d->sim->model, one.row.dofs[i], one.row.dofs[j]))
                return;
    one.slope = times(one.slope, d->sim->model->options.timestep);
    for (int i = 0; i < one.row.count; i++) {
        crocket_scalar *entry = &d->diagonal.at[one.row.dofs[i]], c = one.row.coefficients[i];
        *entry = crocket_mul_add(one.slope, crocket_mul(c, c), *entry);
    }
    if (one.row.count > 1 && !crocket_is_zero(one.slope))
        d->wide[d->wide_count++] = one;
}

/* Euler has only that of the joints. implicitfast has that of tendons and actuators too. */
static damping damping_of(const forward_result *f) {
    const simulator *sim = f->at.sim;
    const mechanism *model = sim->model;
    damping d = {sim, crocket_zeros(sim->trace, (size_t)model->nv), 0,
                 TRACE_NEW(sim->trace, damper, model->tendons.count + model->actuators.count)};
    if (model->options.is_implicit_fast || model->options.has_euler_damping)
        d.diagonal = scale_add(sim->trace, sim->parameters.damping,
                               crocket_real(sim->trace, model->options.timestep), d.diagonal);
    if (!model->options.is_implicit_fast)
        return d;
    for (int t = 0; t < (int)model->tendons.count; t++)
        add_damper(&d, (damper){tendon_row(sim, t),
                                crocket_real(sim->trace, model->tendons.at[t].properties.damping)});
    for (uint32_t a = 0; a < model->actuators.count; a++)
        add_damper(&d, f->actuation.dampers[a]);
    return d;
}

static crocket_array off_diagonal_times(void *context, crocket_array x) {
    const damping *d = context;
    crocket_array product = crocket_zeros(d->sim->trace, x.count);
    for (const damper *one = d->wide; one < d->wide + d->wide_count; one++)
        for (int i = 0; i < one->row.count; i++)
            for (int j = 0; j < one->row.count; j++) {
                const crocket_scalar *c = one->row.coefficients;
                crocket_scalar *sum = &product.at[one->row.dofs[i]];
                if (i != j)
                    *sum = crocket_mul_add(crocket_mul(one->slope, crocket_mul(c[i], c[j])),
                                           x.at[one->row.dofs[j]], *sum);
            }
    return product;
}

/* Hands each free body that carries no joint its block of h D. */
static void steady_free_bodies(const kinematics *at, damping *d, crocket_array x) {
    const mechanism *model = at->sim->model;
    for (uint32_t j = 0; j < model->joints.count; j++) {
        int first = model->joints.at[j].first_dof, next = first + FREE_DOFS;
        if (model->joints.at[j].kind != JOINT_FREE ||
            (next < model->nv && model->dofs.at[next].parent >= 0))
            continue;
        crocket_scalar block[FREE_DOFS][FREE_DOFS];
        for (int column = 0; column < FREE_DOFS; column++) {
            crocket_array unit = crocket_zeros(at->sim->trace, x.count);
            unit.at[first + column] = crocket_real(at->sim->trace, 1);
            assign(CROCKET_ALL(block[column]),
                   (crocket_array){off_diagonal_times(d, unit).at + first, FREE_DOFS});
            block[column][column] = d->diagonal.at[first + column];
        }
        steady_free_body(at, &model->joints.at[j], block, x);
    }
}

static bool is_all_zero(crocket_array x) {
    for (size_t i = 0; i < x.count; i++)
        if (!crocket_is_zero(x.at[i]))
            return false;
    return true;
}

/* (M + h D) (x - guess) = excess + J' force - h D guess */
static crocket_array damped_acceleration(const forward_result *f, damping *d) {
    crocket_trace *trace = f->at.sim->trace;
    crocket_array off_diagonal = off_diagonal_times(d, f->start.qacc);
    loads right = constraint_loads(f);
    right.dofs = step_between(
        trace, off_diagonal, scale_add(trace, f->start.excess, crocket_real(trace, 1), right.dofs));
    for (size_t dof = 0; dof < right.dofs.count; dof++)
        right.dofs.at[dof] = crocket_mul_add(crocket_neg(d->diagonal.at[dof]),
                                             f->start.qacc.at[dof], right.dofs.at[dof]);
    coupling c = {!d->wide_count ? NULL : off_diagonal_times, d,
                  crocket_constant(trace, CROCKET_BOOL, true)};
    linear_solution change = solve_coupled(&f->at, factor_tree(&f->at, d->diagonal, NULL), right, c,
                                           crocket_real(trace, 0));
    return scale_add(trace, change.x, crocket_real(trace, 1), f->start.qacc);
}

/* A quaternion steps in its own frame. */
static void turn_quaternion(crocket_array qpos, int first, const crocket_scalar *rates, double h) {
    crocket_quaternion turn =
        turn_less_one((crocket_vec3){{times(rates[0], h), times(rates[1], h), times(rates[2], h)}});
    turn.w = plus(turn.w, 1);
    crocket_quaternion next = quaternion_product(unit_quaternion_at(qpos, first), turn);
    assign((crocket_array){qpos.at + first, 4}, CROCKET_ALL(next));
}

static crocket_array stepped_position(const simulator *sim, crocket_array qpos,
                                      crocket_array qvel) {
    double h = sim->model->options.timestep;
    qpos = copy_of(sim->trace, qpos);
    for (uint32_t j = 0; j < sim->model->joints.count; j++) {
        const mechanism_joint *joint = &sim->model->joints.at[j];
        bool has_quaternion = joint->kind == JOINT_FREE || joint->kind == JOINT_BALL;
        int plain = dof_count_of(joint->kind) - (has_quaternion ? 3 : 0);
        for (int i = 0; i < plain; i++)
            qpos.at[joint->first_qpos + i] =
                crocket_mul_add(qvel.at[joint->first_dof + i], crocket_real(sim->trace, h),
                                qpos.at[joint->first_qpos + i]);
        if (has_quaternion)
            turn_quaternion(qpos, joint->first_qpos + plain, qvel.at + joint->first_dof + plain, h);
    }
    return qpos;
}

world_state integrate_step(const forward_result *f) {
    const simulator *sim = f->at.sim;
    const mechanism_options *options = &sim->model->options;
    damping d = damping_of(f);
    bool is_implicit = options->is_implicit_fast || !is_all_zero(d.diagonal);
    crocket_array x = is_implicit ? damped_acceleration(f, &d) : f->qacc;
    if (options->is_implicit_fast)
        steady_free_bodies(&f->at, &d, x);
    crocket_array qvel =
        scale_add(sim->trace, x, crocket_real(sim->trace, options->timestep), f->at.qvel);
    return (world_state){stepped_position(sim, f->at.qpos, qvel), qvel, f->actuation.act_next,
                         f->qacc};
}
