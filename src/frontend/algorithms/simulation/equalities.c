/* The rows of equalities: between two joints or tendons, and between frames of two bodies. */
#include "frontend/algorithms/simulation/constraints.h"

/* ---- Joints and tendons: x = polynomial(y), both measured from the reference configuration ----
 */

typedef struct {
    sparse_row row;
    crocket_scalar position, inverse_weight;
} coupled_side;

static coupled_side side_of(const kinematics *at, const mechanism_equality *equality, int which) {
    const simulator *sim = at->sim;
    int object = equality->objects[which];
    crocket_scalar zero = crocket_real(sim->trace, 0);
    crocket_array qpos0 = constant_array(sim->trace, sim->model->qpos0, sim->model->nq);
    coupled_side side = {sparse_row_new(sim->trace, 1), zero, zero};
    if (object < 0)
        return side;
    if (equality->kind == EQUALITY_TENDON)
        return (coupled_side){
            tendon_row(sim, object),
            crocket_sub(tendon_length(sim, object, at->qpos), tendon_length(sim, object, qpos0)),
            sim->weights.of_tendons.at[object]};
    const mechanism_joint *joint = &sim->model->joints.at[object];
    add_term(&side.row, joint->first_dof, crocket_real(sim->trace, 1));
    side.position = crocket_sub(at->qpos.at[joint->first_qpos], qpos0.at[joint->first_qpos]);
    side.inverse_weight = sim->weights.of_dofs.at[joint->first_dof];
    return side;
}

static void add_coupling(const kinematics *at, row_list *rows, const mechanism_equality *equality) {
    crocket_trace *trace = at->sim->trace;
    coupled_side x = side_of(at, equality, 0), y = side_of(at, equality, 1);
    crocket_scalar value = crocket_real(trace, 0), slope = value;
    for (int power = 4; power >= 0; power--) {
        slope = crocket_mul_add(slope, y.position, value);
        value =
            crocket_mul_add(value, y.position, crocket_real(trace, equality->polynomial[power]));
    }
    sparse_row row = sparse_row_new(trace, x.row.count + y.row.count);
    for (int i = 0; i < x.row.count; i++)
        add_term(&row, x.row.dofs[i], x.row.coefficients[i]);
    for (int i = 0; i < y.row.count; i++)
        add_term(&row, y.row.dofs[i], crocket_neg(crocket_mul(slope, y.row.coefficients[i])));
    crocket_scalar violation = crocket_sub(x.position, value);
    append_row(at, rows, row,
               constant_spring(at->sim, &equality->soft, violation,
                               crocket_add(x.inverse_weight, y.inverse_weight)),
               violation);
}

/* ---- Connects and welds ---- */

/* Three rows. Each is the power of a force on the first body and the opposite on the second. */
typedef struct {
    crocket_vec3 violation;
    crocket_vec3 drift; /* its second derivative if qacc were zero */
    crocket_force unit_forces[3][2];
    crocket_scalar inverse_weight;
} closure;

static crocket_vec3 drift_at(const body_state *body, crocket_vec3 point) {
    return crocket_cross_add(body->velocity.angular, velocity_at(body->velocity, point),
                             velocity_at(body->drift, point));
}

static closure close_points(const kinematics *at, const int *bodies,
                            const crocket_transform *frames) {
    const body_state *first = &at->bodies[bodies[0]], *second = &at->bodies[bodies[1]];
    const crocket_scalar *weights = at->sim->weights.translation.at;
    closure c = {
        crocket_vec3_add(vec3_sub(frames[0].translation, frames[1].translation),
                         vec3_sub(first->origin, second->origin)),
        vec3_sub(drift_at(first, frames[0].translation), drift_at(second, frames[1].translation)),
        .inverse_weight = crocket_add(weights[bodies[0]], weights[bodies[1]])};
    crocket_transform unit = crocket_transform_identity(at->sim->trace);
    for (int i = 0; i < 3; i++) {
        crocket_vec3 axis = unit.rotation.column[i];
        c.unit_forces[i][0] = force_at(frames[0].translation, axis, unit.translation);
        c.unit_forces[i][1] =
            force_at(frames[1].translation, crocket_vec3_neg(axis), unit.translation);
    }
    return c;
}

/* The vector part of the product of the vector v and the quaternion q, times `scale`. */
static crocket_vec3 vector_times(crocket_vec3 v, crocket_quaternion q, double scale) {
    crocket_vec3 product =
        crocket_cross_add(v, (crocket_vec3){{q.x, q.y, q.z}}, crocket_vec3_scale(v, q.w));
    return crocket_vec3_scale(product, crocket_like(q.w, scale));
}

/* The violation is the vector part of q, the first frame's rotation in the second. With their
 * relative spin w in the second frame, q' = w q / 2, and so q'' = w' q / 2 - |w|^2 q / 4. */
static closure close_rotations(const kinematics *at, const int *bodies,
                               const crocket_transform *frames, double scale) {
    const body_state *first = &at->bodies[bodies[0]], *second = &at->bodies[bodies[1]];
    const crocket_scalar *weights = at->sim->weights.rotation.at;
    crocket_mat3 into_second = crocket_transpose(frames[1].rotation), jacobian;
    crocket_quaternion q =
        crocket_rotation_quaternion(crocket_mat3_mul(into_second, frames[0].rotation));
    for (int i = 0; i < 3; i++)
        jacobian.column[i] = vector_times(into_second.column[i], q, scale / 2);

    crocket_vec3 spin = vec3_sub(first->velocity.angular, second->velocity.angular);
    crocket_vec3 spin_rate = crocket_cross_add(
        spin, second->velocity.angular, vec3_sub(first->drift.angular, second->drift.angular));
    closure c = {crocket_vec3_scale((crocket_vec3){{q.x, q.y, q.z}}, crocket_like(q.w, scale)),
                 .inverse_weight = crocket_add(weights[bodies[0]], weights[bodies[1]])};
    c.drift = crocket_vec3_scale_add(c.violation, times(crocket_dot(spin, spin), -0.25),
                                     crocket_mat3_apply(jacobian, spin_rate));
    for (int i = 0; i < 3; i++) {
        crocket_vec3 torque = crocket_transpose(jacobian).column[i],
                     zero = crocket_vec3_zero_like(q.w);
        c.unit_forces[i][0] = (crocket_force){torque, zero};
        c.unit_forces[i][1] = (crocket_force){crocket_vec3_neg(torque), zero};
    }
    return c;
}

/* All rows of an equality share the impedance of its whole violation, `distance`. */
static void add_closure(const kinematics *at, row_list *rows, const mechanism_equality *equality,
                        const closure *c, crocket_scalar distance) {
    soft_spring spring = constant_spring(at->sim, &equality->soft, distance, c->inverse_weight);
    for (int i = 0; i < 3; i++) {
        sparse_row jacobian = sparse_row_new(at->sim->trace, at->sim->model->nv);
        for (int side = 0; side < 2; side++)
            add_force_row(at, equality->objects[side], c->unit_forces[i][side], &jacobian);
        constraint_row *row = append_row(at, rows, jacobian, spring, c->violation.at[i]);
        row->reference = crocket_sub(row->reference, c->drift.at[i]);
        row->bodies = equality->objects;
        for (int side = 0; side < 2; side++)
            row->unit_forces[side] = c->unit_forces[i][side];
    }
}

static void add_connect_or_weld(const kinematics *at, row_list *rows,
                                const mechanism_equality *equality) {
    crocket_transform frames[2];
    for (int side = 0; side < 2; side++)
        frames[side] =
            crocket_transform_mul(at->bodies[equality->objects[side]].pose,
                                  constant_pose(at->sim->trace, &equality->anchors[side]));
    closure parts[2] = {close_points(at, equality->objects, frames)};
    int count = 1;
    if (equality->kind == EQUALITY_WELD)
        parts[count++] = close_rotations(at, equality->objects, frames, equality->torque_scale);
    crocket_scalar squared = crocket_real(at->sim->trace, 0);
    for (int i = 0; i < count; i++)
        squared = crocket_dot_add(parts[i].violation, parts[i].violation, squared);
    for (int i = 0; i < count; i++)
        add_closure(at, rows, equality, &parts[i], crocket_sqrt(squared));
}

void add_equality_rows(const kinematics *at, row_list *rows) {
    for (uint32_t e = 0; e < at->sim->model->equalities.count; e++) {
        const mechanism_equality *equality = &at->sim->model->equalities.at[e];
        if (equality->kind == EQUALITY_JOINT || equality->kind == EQUALITY_TENDON)
            add_coupling(at, rows, equality);
        else
            add_connect_or_weld(at, rows, equality);
    }
}
