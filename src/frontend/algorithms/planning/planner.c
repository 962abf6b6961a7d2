/* What every planner reads, and the coordinates in which it moves. */
#include "frontend/algorithms/planning/planning.h"

#include "frontend/algorithms/ik/ik.h"
#include "util/hash.h"

#include <float.h>
#include <math.h>

/* Tuning checks a kernel against the interpreter, which takes seconds over a problem that has no
 * solution. Ends from all over the limits often have none, so these lie around the middle. */
crocket_array read_end(crocket_trace *trace, const char *name) {
    enum { ROWS = 16 };
    size_t n = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->n_q;
    double *rows = crocket_trace_allocate(trace, ROWS * n, sizeof *rows);
    uint64_t seed = hash_string(0, name);
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(trace), c)); c++) {
        double half = fmin((joint->upper - joint->lower) / 2, 1),
               middle = fmin(fmax(0, joint->lower + half), joint->upper - half);
        for (size_t row = 0; row < ROWS; row++)
            rows[row * n + (size_t)c] = random_between(&seed, middle - half, middle + half);
    }
    crocket_array q =
        shaped_input(trace, name, CROCKET_REAL, (crocket_shape){.rank = 1, .extent = {n}},
                     (crocket_samples){rows, ROWS});
    crocket_set_role(trace, name, CROCKET_ROLE_CONFIGURATION);
    return q;
}

planner read_planner(crocket_trace *trace, frame_list moving, bool has_curves) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    crocket_rely_on(trace, CROCKET_LIMITS);
    refuse_quaternion_joints(trace, "a planner");
    size_t n = (size_t)crocket_robot_describe(robot)->n_q;
    if (!n)
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED, "the robot has no joint that can move");
    planner p = {trace,
                 n,
                 moving,
                 moved_coordinates(trace, moving),
                 crocket_zeros(trace, n),
                 crocket_zeros(trace, n),
                 .has_curves = has_curves,
                 .rest_tolerance = crocket_real(trace, 0)};
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(robot, c)); c++) {
        p.lower.at[c] = inner_limit(trace, joint->lower, INFINITY);
        p.upper.at[c] = inner_limit(trace, joint->upper, -INFINITY);
    }
    p.model = read_collision_model(trace, read_scene(trace), moving);
    read_margins(&p.model);
    leave_out_fixed_links(&p.model);
    p.is_valid = p.model.is_valid;
    p.piece_check = trace_piece_check(&p);
    return p;
}

crocket_scalar is_within_limits(const planner *p, crocket_array q) {
    crocket_scalar all = crocket_constant(p->trace, CROCKET_BOOL, true);
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(crocket_trace_robot(p->trace), c)); c++)
        all = crocket_and(all, is_between(joint->lower, q.at[c], joint->upper));
    return all;
}

crocket_array clamped_to_limits(const planner *p, crocket_array q) {
    q = copy_of(p->trace, q);
    for (size_t c = 0; c < q.count; c++)
        q.at[c] = crocket_min(crocket_max(q.at[c], p->lower.at[c]), p->upper.at[c]);
    return q;
}

crocket_array read_row(crocket_trace *trace, crocket_matrix matrix, crocket_scalar row,
                       size_t count) {
    crocket_array values = crocket_array_new(trace, count);
    for (uint32_t c = 0; c < count; c++)
        values.at[c] = crocket_read(matrix, row, crocket_u32(trace, c));
    return values;
}

void write_row(crocket_trace *trace, crocket_matrix matrix, crocket_scalar row,
               crocket_array values) {
    for (uint32_t c = 0; c < values.count; c++)
        crocket_write(matrix, row, crocket_u32(trace, c), values.at[c]);
}
