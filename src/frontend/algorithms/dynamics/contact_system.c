/* The linear system of rigid contacts: its Jacobian, its factors and its solution. */
#include "frontend/algorithms/dynamics/rigid_contacts.h"
#include "frontend/library/precision.h"
#include "frontend/library/shorthands.h"

#include <string.h>

/* The code grows with the product of the two. */
enum { MOST_ROWS = 96, MOST_COORDINATES = 96 };

enum { HELD, REDUNDANT, CONFLICTING };

static size_t rows_of_type(crocket_trace *trace, size_t contact) {
    const char *type = crocket_trace_setting(
        trace, "contact-type", times_given(trace, "contact-type") > 1 ? (int)contact : 0);
    if (type && strcmp(type, "point") != 0 && strcmp(type, "pose") != 0)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "\"contact-type\" is point or pose, not \"%.200s\"", type);
    return type && strcmp(type, "pose") == 0 ? 6 : 3;
}

static void check_sizes(const contact_system *system) {
    size_t types = times_given(system->trace, "contact-type");
    if (types > 1 && types != system->count)
        crocket_trace_fail(system->trace, CROCKET_BAD_USAGE,
                           "there are %zu frames and %zu contact types; give one type, or one for "
                           "each frame",
                           system->count, types);
    if (system->m > MOST_ROWS || system->n > MOST_COORDINATES)
        crocket_trace_fail(system->trace, CROCKET_UNSUPPORTED,
                           "rigid contacts have a limit of %d coordinates and %d rows, of which a "
                           "point has 3 and a pose 6",
                           MOST_COORDINATES, MOST_ROWS);
}

contact_system read_contacts(crocket_trace *trace) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    frame_list frames = frames_named(trace, "frame");
    contact_system system = {trace, (size_t)frames.count,
                             .n = (size_t)crocket_robot_describe(robot)->n_v};
    system.at = crocket_trace_allocate(trace, system.count, sizeof *system.at);
    crocket_array active =
        crocket_trace_switch(trace, "switched")
            ? further_input(trace, "active", CROCKET_U32, shape_by_frame(&system, 0, 0), 1)
            : repeated(trace, crocket_u32(trace, 1), system.count);
    for (size_t c = 0; c < system.count && !crocket_trace_failed(trace); c++) {
        const crocket_link_info *link = crocket_robot_link(robot, frames.links[c]);
        if (link->body < 0)
            crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                               "the contact \"%.200s\" is fixed to the world; does the robot need "
                               "a floating base?",
                               link->name);
        system.at[c] =
            (rigid_contact){frames.links[c], link->body, system.m, rows_of_type(trace, c),
                            .is_active = crocket_cast(active.at[c], CROCKET_BOOL)};
        system.m += system.at[c].rows;
    }
    check_sizes(&system);
    return system;
}

static crocket_array jacobian_row(const contact_system *system, size_t row) {
    return (crocket_array){system->jacobian.at + row * system->n, system->n};
}

static void fill_jacobian(const contact_system *system, const rigid_contact *contact) {
    crocket_trace *trace = system->trace;
    const crocket_joint_info *joint;
    for (int j = contact->body; j >= 0; j = joint->parent) {
        joint = crocket_robot_joint(crocket_trace_robot(trace), j);
        crocket_motion column = system->axes;
        crocket_take_item(CROCKET_ALL(column), j);
        column.linear = velocity_at(column, contact->point);
        crocket_scalar gain =
            times(crocket_cast(contact->is_active, CROCKET_REAL), joint->multiplier);
        for (size_t r = 0; r < contact->rows; r++) {
            crocket_scalar *sum = &jacobian_row(system, contact->first_row + r).at[joint->v_index];
            *sum = crocket_mul_add(gain, row_of_motion(column, r), *sum);
        }
    }
}

/* A row's scale is that of its three together: a planar robot's row across its plane is noise. */
void factor_contacts(contact_system *system, const moving_robot *robot) {
    crocket_trace *trace = system->trace;
    crocket_transform poses = centred_poses(trace, robot->body, poses_for(robot->model));
    system->axes = crocket_motion_transform_mul(poses, robot->body.axis);
    system->jacobian = crocket_zeros(trace, system->m * system->n);
    FOR_EACH_CONTACT (contact, system) {
        contact->point = link_pose(trace, poses, contact->link).translation;
        fill_jacobian(system, contact);
    }
    system->mass = factorize(trace, mass_matrix(robot->model, robot->body));

    crocket_array rows = copy_of(trace, system->jacobian),
                  scales = crocket_array_new(trace, system->m);
    for (size_t r = 0; r < system->m; r++)
        solve_halfway(&system->mass, (crocket_array){rows.at + r * system->n, system->n});
    for (size_t r = 0; r < system->m; r++)
        scales.at[r] = squared_norm((crocket_array){rows.at + r / 3 * 3 * system->n, 3 * system->n},
                                    crocket_real(trace, 0));
    system->root = pseudo_inverse_root(trace, rows, scales, &system->rank);
}

static crocket_scalar dot_add(crocket_array a, crocket_array b, crocket_scalar sum) {
    for (size_t i = 0; i < a.count; i++)
        sum = crocket_mul_add(a.at[i], b.at[i], sum);
    return sum;
}

static crocket_array excesses(const contact_system *system, crocket_array c, crocket_array x) {
    crocket_array result = crocket_array_new(system->trace, system->m);
    for (size_t r = 0; r < system->m; r++)
        result.at[r] = dot_add(jacobian_row(system, r), x, crocket_neg(c.at[r]));
    return result;
}

void enforce_contacts(const contact_system *system, crocket_array c, crocket_array x,
                      crocket_array f) {
    crocket_trace *trace = system->trace;
    crocket_scalar zero = crocket_real(trace, 0), one = crocket_real(trace, 1);
    crocket_array excess = excesses(system, c, x), more = crocket_zeros(trace, system->m),
                  efforts = crocket_zeros(trace, system->n);
    for (size_t r = 0; r < system->m; r++) {
        crocket_array row = {system->root.at + r * system->m, system->m};
        more = scale_add(trace, row, crocket_neg(dot_add(row, excess, zero)), more);
    }
    for (size_t r = 0; r < system->m; r++)
        efforts = scale_add(trace, jacobian_row(system, r), more.at[r], efforts);
    solve_with(&system->mass, efforts);
    assign(x, scale_add(trace, efforts, one, x));
    assign(f, scale_add(trace, more, one, f));
}

crocket_scalar contact_status(const contact_system *system, crocket_array c, crocket_array free,
                              crocket_array x) {
    crocket_trace *trace = system->trace;
    crocket_scalar zero = crocket_real(trace, 0), size = squared_norm(c, zero),
                   active_rows = crocket_u32(trace, 0);
    for (size_t j = 0; j < system->n; j++) {
        crocket_scalar column = zero;
        for (size_t r = 0; r < system->m; r++)
            column = crocket_mul_add(jacobian_row(system, r).at[j], jacobian_row(system, r).at[j],
                                     column);
        size = crocket_mul_add(
            column, crocket_mul_add(free.at[j], free.at[j], crocket_mul(x.at[j], x.at[j])), size);
    }
    FOR_EACH_CONTACT (contact, system)
        active_rows = crocket_add(active_rows, times(crocket_cast(contact->is_active, CROCKET_U32),
                                                     (double)contact->rows));
    crocket_scalar holds = crocket_less_equal(squared_norm(excesses(system, c, x), zero),
                                              crocket_mul(epsilons(trace, 1), size));
    return crocket_select(holds,
                          crocket_select(crocket_equal(system->rank, active_rows),
                                         crocket_u32(trace, HELD), crocket_u32(trace, REDUNDANT)),
                          crocket_u32(trace, CONFLICTING));
}
