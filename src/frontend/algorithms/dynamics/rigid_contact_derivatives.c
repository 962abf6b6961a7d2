/* The derivatives of dynamics and impacts under rigid contacts, along the tangent. A change in an
 * input changes b and c at a fixed x and f. The same system then gives the changes in x and f.
 * Each column is a round of an each, so the solve is compiled once. */
#include "frontend/algorithms/dynamics/rigid_contacts.h"
#include "frontend/library/shorthands.h"

#include <math.h>

enum { BY_Q, BY_QD, BY_TAU };

/* A row for each coordinate of each input: b and then c, which become x and f. */
typedef struct {
    const contact_solution *solution;
    size_t blocks, n, width;
    crocket_array entries;
} changes;

static changes new_changes(const contact_solution *s, size_t blocks) {
    size_t n = s->system.n, width = n + s->system.m;
    return (changes){s, blocks, n, width, crocket_zeros(s->system.trace, blocks * n * width)};
}

static crocket_scalar *change_at(changes all, size_t block, size_t coordinate, size_t row) {
    return &all.entries.at[(block * all.n + coordinate) * all.width + row];
}

static void subtract_efforts(changes all, size_t block, crocket_array by_coordinate, double sign) {
    for (size_t i = 0; i < all.n * all.n; i++) {
        crocket_scalar *sum = change_at(all, block, i / all.n, i % all.n);
        *sum = crocket_sub(*sum, times(by_coordinate.at[i], sign));
    }
}

/* The robot, with the contacts' forces among its pushes. */
static moving_robot pushed_by_contacts(const contact_solution *s) {
    crocket_trace *trace = s->system.trace;
    moving_robot robot = s->robot;
    size_t given = (size_t)robot.pushes.count, count = given + s->system.count;
    robot.pushes = (push_list){(int)count, crocket_trace_allocate(trace, count, sizeof(int)),
                               crocket_trace_allocate(trace, count, sizeof(push))};
    for (size_t i = 0; i < given; i++) {
        robot.pushes.bodies[i] = s->robot.pushes.bodies[i];
        robot.pushes.at[i] = s->robot.pushes.at[i];
    }
    const crocket_vec3 *forces = (const crocket_vec3 *)by_frame(&s->system, s->f, 1).at;
    for (size_t c = 0; c < s->system.count; c++) {
        robot.pushes.bodies[given + c] = s->system.at[c].body;
        robot.pushes.at[given + c] =
            (push){crocket_link_placement(trace, s->system.at[c].link).translation,
                   {forces[2 * c + 1], forces[2 * c]}};
    }
    return robot;
}

/* ---- The frames' accelerations ---- */

/* The change in e = log(R R*') as R turns by w: w - e x w / 2 + k e x (e x w). */
static crocket_vec3 change_of_log(crocket_vec3 e, crocket_vec3 w) {
    crocket_scalar square = crocket_dot(e, e), safe = at_least(square, 0.01),
                   half = times(crocket_sqrt(safe), 0.5), series = crocket_like(safe, 0);
    crocket_scalar exact = crocket_div(
        plus(crocket_neg(crocket_div(crocket_mul(half, crocket_cos(half)), crocket_sin(half))), 1),
        safe);
    const double terms[] = {1 / 47900160.0, 1 / 1209600.0, 1 / 30240.0, 1 / 720.0, 1 / 12.0};
    for (size_t i = 0; i < sizeof terms / sizeof *terms; i++)
        series = crocket_mul_add(series, square, crocket_like(square, terms[i]));
    crocket_scalar k = crocket_select(crocket_less(square, safe), series, exact);
    crocket_vec3 across = crocket_cross(e, w);
    return crocket_vec3_scale_add(crocket_cross(e, across), k,
                                  crocket_vec3_scale_add(across, crocket_like(k, -0.5), w));
}

/* The change in a frame's a + kd v, if its body's motion changes by `d` and its point by `dp`. */
static crocket_motion change_at_frame(const contact_solution *s, crocket_vec3 p, placed_motion own,
                                      placed_motion d, crocket_vec3 dp) {
    crocket_motion dv = {d.v.angular, crocket_cross_add(own.v.angular, dp, velocity_at(d.v, p))};
    crocket_vec3 da = crocket_cross_add(own.a.angular, dp, velocity_at(d.a, p));
    da = crocket_cross_add(dv.angular, velocity_at(own.v, p),
                           crocket_cross_add(own.v.angular, dv.linear, da));
    return crocket_motion_scale_add(dv, s->kd, (crocket_motion){d.a.angular, da});
}

static placed_motion motion_of_body(crocket_trace *trace, placed_motion bodies, int body) {
    if (body < 0)
        crocket_set_zero(trace, CROCKET_ALL(bodies));
    else
        crocket_take_item(CROCKET_ALL(bodies), body);
    return bodies;
}

/* For the joint's axis S, and the motion (v0, a0) outside it, dS = v0 x S. A body's motion changes
 *     per q by   S x v + dS,   and S x a + a0 x S + dS x (v - v0),
 *     per qd by  S,            and S x v + dS + v1 x S,
 * where v1 is the velocity inside the joint. A floating joint counts as one here. */
static void changes_by_joint(const contact_solution *s, const rigid_contact *contact,
                             placed_motion bodies, int j, crocket_motion by[2]) {
    crocket_trace *trace = s->system.trace;
    const crocket_joint_info *joint = crocket_robot_joint(crocket_trace_robot(trace), j);
    int first = joint->freedom < 0 ? j : j - joint->freedom + joint->first_freedom,
        last = joint->freedom < 0 ? j : j - joint->freedom + 5;
    placed_motion own = motion_of_body(trace, bodies, contact->body),
                  inside = motion_of_body(trace, bodies, last),
                  outside = motion_of_body(
                      trace, bodies,
                      crocket_robot_joint(crocket_trace_robot(trace), first)->parent);
    crocket_motion axis = s->system.axes;
    crocket_take_item(CROCKET_ALL(axis), j);

    crocket_motion ds = crocket_motion_cross_mul(outside.v, axis),
                   dv = crocket_motion_cross_mul_add(axis, own.v, ds),
                   da = crocket_motion_cross_mul_add(outside.a, axis,
                                                     crocket_motion_cross_mul(axis, own.a));
    da = crocket_motion_cross_mul_add(
        ds, crocket_motion_scale_add(outside.v, crocket_real(trace, -1), own.v), da);
    crocket_vec3 p = contact->point, dp = velocity_at(axis, p);
    by[BY_Q] = change_at_frame(s, p, own, (placed_motion){dv, da}, dp);
    if (!crocket_is_zero(s->kp))
        by[BY_Q] = crocket_motion_scale_add(
            (crocket_motion){change_of_log(contact->turn_error, axis.angular), dp}, s->kp,
            by[BY_Q]);
    by[BY_QD] = change_at_frame(
        s, p, own, (placed_motion){axis, crocket_motion_cross_mul_add(inside.v, axis, dv)},
        crocket_vec3_zero_like(s->kd));
}

static void subtract_frames_changes(changes all, const rigid_contact *contact,
                                    placed_motion bodies) {
    const crocket_joint_info *joint;
    for (int j = contact->body; j >= 0; j = joint->parent) {
        joint = crocket_robot_joint(crocket_trace_robot(all.solution->system.trace), j);
        crocket_scalar gain =
            times(crocket_cast(contact->is_active, CROCKET_REAL), -joint->multiplier);
        crocket_motion by[2];
        changes_by_joint(all.solution, contact, bodies, j, by);
        for (size_t block = BY_Q; block <= BY_QD; block++)
            for (size_t r = 0; r < contact->rows; r++) {
                crocket_scalar *sum =
                    change_at(all, block, (size_t)joint->v_index, all.n + contact->first_row + r);
                *sum = crocket_mul_add(gain, row_of_motion(by[block], r), *sum);
            }
    }
}

/* ---- The solve, and the outputs ---- */

static void solve_changes(changes all) {
    const contact_system *system = &all.solution->system;
    crocket_trace *trace = system->trace;
    const uint32_t width = (uint32_t)all.width, count = (uint32_t)(all.blocks * all.n);
    crocket_matrix table = crocket_matrix_new(trace, CROCKET_REAL, count, width);
    for (uint32_t r = 0; r < count; r++)
        for (uint32_t i = 0; i < width; i++)
            if (!crocket_is_zero(*change_at(all, 0, r, i)))
                crocket_write(table, crocket_u32(trace, r), crocket_u32(trace, i),
                              *change_at(all, 0, r, i));

    crocket_scalar k = crocket_each(crocket_u32(trace, count));
    crocket_array row = crocket_array_new(trace, width), f = crocket_zeros(trace, system->m),
                  x = {row.at, all.n}, c = {row.at + all.n, system->m};
    for (uint32_t i = 0; i < width; i++)
        row.at[i] = crocket_read(table, k, crocket_u32(trace, i));
    solve_with(&system->mass, x);
    enforce_contacts(system, c, x, f);
    assign(c, f);
    for (uint32_t i = 0; i < width; i++)
        crocket_write(table, k, crocket_u32(trace, i),
                      crocket_select(all.solution->is_valid, row.at[i], crocket_real(trace, NAN)));
    crocket_each_end(trace);

    for (uint32_t r = 0; r < count; r++)
        for (uint32_t i = 0; i < width; i++)
            *change_at(all, 0, r, i) =
                crocket_read(table, crocket_u32(trace, r), crocket_u32(trace, i));
}

static void output_of_motion(changes all, const char *name, size_t block) {
    crocket_trace *trace = all.solution->system.trace;
    crocket_array matrix = crocket_array_new(trace, all.n * all.n);
    for (size_t i = 0; i < matrix.count; i++)
        matrix.at[i] = *change_at(all, block, i / all.n, i % all.n);
    crocket_shaped_output(trace, name, (crocket_shape){2, {all.n, all.n}, true}, matrix);
}

static void output_of_forces(changes all, const char *name, size_t block) {
    const contact_system *system = &all.solution->system;
    crocket_array rows = crocket_array_new(system->trace, system->m * all.n);
    for (size_t i = 0; i < rows.count; i++)
        rows.at[i] = *change_at(all, block, i % all.n, all.n + i / all.n);
    crocket_shaped_output(system->trace, name, shape_by_frame(system, 6, all.n),
                          by_frame(system, rows, all.n));
}

static void add_identity(changes all, size_t block) {
    for (size_t i = 0; i < all.n; i++)
        *change_at(all, block, i, i) = plus(*change_at(all, block, i, i), 1);
}

void trace_contact_dynamics_derivatives(crocket_trace *trace, void *method) {
    const contact_solution s = solve_contact_dynamics(trace, method);
    if (crocket_trace_failed(trace))
        return;
    changes all = new_changes(&s, 3);
    moving_robot robot = pushed_by_contacts(&s);
    torque_derivatives d = inverse_dynamics_derivatives(&robot, s.x);
    subtract_efforts(all, BY_Q, d.by_q, 1);
    subtract_efforts(all, BY_QD, d.by_qd, 1);
    add_identity(all, BY_TAU);
    placed_motion bodies = motions_at(&s.system, s.qd, s.x);
    FOR_EACH_CONTACT (contact, &s.system)
        subtract_frames_changes(all, contact, bodies);
    solve_changes(all);
    output_of_motion(all, "dqdd_dq", BY_Q);
    output_of_motion(all, "dqdd_dqd", BY_QD);
    output_of_motion(all, "dqdd_dtau", BY_TAU);
    output_of_forces(all, "dwrench_dq", BY_Q);
    output_of_forces(all, "dwrench_dqd", BY_QD);
    output_of_forces(all, "dwrench_dtau", BY_TAU);
}

/* M x - J' f is the inverse dynamics of a robot at rest, less its weight. And J (x + (1 + e) qd) is
 * the acceleration of such a robot's frames. */
void trace_impact_derivatives(crocket_trace *trace, void *method) {
    const contact_solution s = solve_impact(trace, method);
    if (crocket_trace_failed(trace))
        return;
    changes all = new_changes(&s, 2);
    moving_robot robot = pushed_by_contacts(&s);
    subtract_efforts(all, BY_Q, inverse_dynamics_derivatives(&robot, s.x).by_q, 1);
    subtract_efforts(all, BY_Q, inverse_dynamics_derivatives(&s.robot, robot.qd).by_q, -1);
    crocket_scalar bounce = plus(s.restitution, 1);
    placed_motion bodies = motions_at(&s.system, robot.qd, scale_add(trace, s.qd, bounce, s.x));
    FOR_EACH_CONTACT (contact, &s.system)
        subtract_frames_changes(all, contact, bodies);
    for (size_t i = 0; i < s.system.jacobian.count; i++)
        *change_at(all, BY_QD, i % all.n, all.n + i / all.n) =
            crocket_neg(crocket_mul(bounce, s.system.jacobian.at[i]));
    solve_changes(all);
    add_identity(all, BY_QD);
    output_of_motion(all, "dqd_next_dq", BY_Q);
    output_of_motion(all, "dqd_next_dqd", BY_QD);
    output_of_forces(all, "dimpulse_dq", BY_Q);
    output_of_forces(all, "dimpulse_dqd", BY_QD);
}
