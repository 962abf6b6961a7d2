/* Forward dynamics and impacts under rigid contacts. */
#include "frontend/algorithms/dynamics/rigid_contacts.h"

#include "frontend/library/shorthands.h"

#include <math.h>

enum { INVALID = 3, POSE_WIDTH = 12 };

crocket_shape shape_by_frame(const contact_system *system, size_t rows, size_t width) {
    return stacked(system->count > 1 ? system->count : 0,
                   (crocket_shape){.rank = (rows > 0) + (width > 0), .extent = {rows, width}});
}

crocket_array by_frame(const contact_system *system, crocket_array rows, size_t width) {
    crocket_array all = crocket_zeros(system->trace, system->count * 6 * width);
    for (size_t c = 0; c < system->count; c++)
        for (size_t i = 0; i < system->at[c].rows * width; i++)
            all.at[c * 6 * width + i] = rows.at[system->at[c].first_row * width + i];
    return all;
}

placed_motion motions_at(const contact_system *system, crocket_array qd, crocket_array qdd) {
    return sum_motions(system->trace, system->axes, crocket_joint_rates(system->trace, qd),
                       crocket_joint_accelerations(system->trace, qd, qdd));
}

/* Of the contact's frame: its velocity, and its classical acceleration. */
static placed_motion motion_of(const rigid_contact *contact, placed_motion bodies) {
    crocket_take_item(CROCKET_ALL(bodies), contact->body);
    bodies.v.linear = velocity_at(bodies.v, contact->point);
    bodies.a.linear =
        crocket_cross_add(bodies.v.angular, bodies.v.linear, velocity_at(bodies.a, contact->point));
    return bodies;
}

static void set_rows_against(crocket_array c, const rigid_contact *contact, crocket_motion motion) {
    for (size_t r = 0; r < contact->rows; r++)
        c.at[contact->first_row + r] =
            crocket_select(contact->is_active, crocket_neg(row_of_motion(motion, r)),
                           crocket_like(motion.linear.at[0], 0));
}

/* The second pass mends the rounding of the first. */
static void solve_from(contact_solution *s, crocket_array free, crocket_array c) {
    crocket_trace *trace = s->system.trace;
    s->x = copy_of(trace, free);
    s->f = crocket_zeros(trace, c.count);
    for (int pass = 0; pass < 2; pass++)
        enforce_contacts(&s->system, c, s->x, s->f);
    crocket_scalar size = squared_norm(s->f, squared_norm(s->x, crocket_real(trace, 0)));
    s->is_valid = crocket_and(s->is_valid, crocket_is_finite(size));
    s->status = crocket_select(s->is_valid, contact_status(&s->system, c, free, s->x),
                               crocket_u32(trace, INVALID));
    crocket_array failed = repeated(trace, crocket_real(trace, NAN), free.count + c.count);
    replace_if(crocket_not(s->is_valid), s->x, failed);
    replace_if(crocket_not(s->is_valid), s->f, failed);
}

static void output_forces(const contact_solution *s, const char *name) {
    crocket_shaped_output(s->system.trace, name, shape_by_frame(&s->system, 6, 0),
                          by_frame(&s->system, s->f, 1));
    output_u32(s->system.trace, "status", s->status);
}

/* ---- Forward dynamics ---- */

/* Null without the setting. */
static const crocket_transform *read_anchors(const contact_system *system) {
    crocket_trace *trace = system->trace;
    bool is_anchored = crocket_trace_switch(trace, "anchored");
    if (is_anchored != is_given(trace, "contact-kp"))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "\"contact-kp\" pulls each frame toward the input `anchor`, which "
                           "\"anchored\" adds; give both or neither");
    if (!is_anchored)
        return NULL;
    double *row = crocket_trace_allocate(trace, system->count * POSE_WIDTH, sizeof *row);
    for (size_t i = 0; i < system->count * POSE_WIDTH; i++)
        row[i] = i % 4 == 3; /* the identity */
    return (const crocket_transform *)shaped_input(trace, "anchor", CROCKET_REAL,
                                                   shape_by_frame(system, POSE_WIDTH, 0),
                                                   (crocket_samples){row, 1})
        .at;
}

static crocket_motion error_of(const moving_robot *robot, rigid_contact *contact,
                               crocket_transform anchor) {
    crocket_trace *trace = robot->model->trace;
    crocket_transform pose =
        link_pose(trace, poses_for(robot->model)(trace, robot->body), contact->link);
    replace_if(crocket_not(contact->is_active), CROCKET_ALL(anchor), CROCKET_ALL(pose));
    contact->turn_error = crocket_quaternion_log(crocket_rotation_quaternion(
        crocket_mat3_mul(pose.rotation, crocket_transpose(anchor.rotation))));
    return (crocket_motion){contact->turn_error, vec3_sub(pose.translation, anchor.translation)};
}

/* Each frame's acceleration is to be -kd v - kp e (Baumgarte 1972). */
static crocket_array wanted_rows(const contact_solution *s, const crocket_transform *anchors) {
    const contact_system *system = &s->system;
    placed_motion bodies = motions_at(system, s->qd, crocket_zeros(system->trace, system->n));
    crocket_array c = crocket_array_new(system->trace, system->m);
    FOR_EACH_CONTACT (contact, system) {
        placed_motion own = motion_of(contact, bodies);
        crocket_motion bias = crocket_motion_scale_add(own.v, s->kd, own.a);
        if (anchors)
            bias = crocket_motion_scale_add(
                error_of(&s->robot, contact, anchors[contact - system->at]), s->kp, bias);
        set_rows_against(c, contact, bias);
    }
    return c;
}

contact_solution solve_contact_dynamics(crocket_trace *trace, const void *method) {
    crocket_array tau;
    contact_solution s = {.robot = read_moving_robot(trace, method, "tau", &tau, NULL)};
    s.qd = s.robot.qd;
    s.system = read_contacts(trace);
    const crocket_transform *anchors = read_anchors(&s.system);
    s.kp = read_real(trace, "contact-kp", "contact_kp", 0);
    s.kd = read_real(trace, "contact-kd", "contact_kd", 0);
    s.is_valid =
        crocket_and(is_between(0, s.kp, LARGEST_SETTING), is_between(0, s.kd, LARGEST_SETTING));
    require_inertia(s.robot.model);
    if (crocket_trace_failed(trace))
        return s;
    factor_contacts(&s.system, &s.robot);
    crocket_array c = wanted_rows(&s, anchors);
    solve_from(&s, accelerations_by(&s.system.mass, &s.robot, tau), c);
    crocket_output(trace, "qdd", s.x);
    output_forces(&s, "wrench");
    return s;
}

void trace_contact_dynamics(crocket_trace *trace, void *method) {
    solve_contact_dynamics(trace, method);
}

/* ---- Impacts ---- */

static crocket_scalar read_restitution(crocket_trace *trace) {
    crocket_scalar restitution = read_real(trace, "restitution", "restitution", 0);
    double known;
    if (crocket_is_known(restitution, &known) && known > 1)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"restitution\" must be from 0 to 1");
    return restitution;
}

/* Each frame's velocity v is to jump by -(1 + restitution) v. */
contact_solution solve_impact(crocket_trace *trace, const void *method) {
    crocket_array q = crocket_configuration_input(trace, "q");
    contact_solution s = {.qd = crocket_tangent_input(trace, "qd")};
    crocket_array zeros = crocket_zeros(trace, s.qd.count);
    dynamics_model *model = crocket_trace_allocate(trace, 1, sizeof *model);
    *model = read_dynamics_model(trace, method, WITH_ARMATURE);
    s.robot = (moving_robot){model, bodies_of(model, q), q, .qd = zeros};
    s.system = read_contacts(trace);
    s.kp = s.kd = crocket_real(trace, 0);
    s.restitution = read_restitution(trace);
    s.is_valid = crocket_and(is_between(0, s.restitution, 1),
                             crocket_is_finite(squared_norm(s.qd, crocket_real(trace, 0))));
    require_inertia(model);
    if (crocket_trace_failed(trace))
        return s;
    factor_contacts(&s.system, &s.robot);
    placed_motion bodies = motions_at(&s.system, s.qd, zeros);
    crocket_array c = crocket_array_new(trace, s.system.m);
    FOR_EACH_CONTACT (contact, &s.system)
        set_rows_against(
            c, contact, crocket_motion_scale(motion_of(contact, bodies).v, plus(s.restitution, 1)));
    solve_from(&s, zeros, c);
    crocket_output(trace, "qd_next", scale_add(trace, s.x, crocket_real(trace, 1), s.qd));
    output_forces(&s, "impulse");
    return s;
}

void trace_impact(crocket_trace *trace, void *method) {
    solve_impact(trace, method);
}
