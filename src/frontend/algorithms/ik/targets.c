/* The input `target`, in each of its formats. */
#include "frontend/algorithms/ik/ik.h"

#include <math.h>

typedef enum { AS_QUATERNION, AS_POSE, AS_MATRIX } target_format;

static const crocket_shape target_shapes[] = {[AS_QUATERNION] = {.rank = 1, .extent = {7}},
                                              [AS_POSE] = {.rank = 1, .extent = {12}},
                                              [AS_MATRIX] = {.rank = 2, .extent = {4, 4}}};

/* Enough for entries that were rounded to three digits. */
static const double matrix_tolerance = 5e-3;

static target_format read_format(crocket_trace *trace) {
    static const char *const names[] = {"quaternion", "pose", "matrix"};
    for (int format = AS_QUATERNION; format <= AS_MATRIX; format++)
        if (is_set_to(trace, "target-format", names[format]))
            return (target_format)format;
    if (is_given(trace, "target-format"))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "\"target-format\" is quaternion, pose or matrix, not \"%.200s\"",
                           crocket_trace_setting(trace, "target-format", 0));
    return AS_QUATERNION;
}

/* Where entry i of a pose's twelve lies in a row-major 4 x 4 matrix. */
static size_t place_in_matrix(size_t i) {
    return 4 * (i % 3) + (i / 3 + 3) % 4;
}

static void write_target(target_format format, crocket_transform pose, double *row) {
    ik_target target = {crocket_rotation_quaternion(pose.rotation), pose.translation};
    crocket_array values = format == AS_QUATERNION ? CROCKET_ALL(target) : CROCKET_ALL(pose);
    for (size_t i = 0; i < values.count; i++)
        crocket_is_known(values.at[i], &row[format == AS_MATRIX ? place_in_matrix(i) : i]);
    if (format == AS_MATRIX)
        row[15] = 1;
}

/* For tuning, targets are those of scattered configurations. They are constants, so they fold. */
static size_t typical_count(const ik_chain *chain) {
    return 4 + 400 / (chain->count + 1);
}

static crocket_array typical_configuration(const ik_chain *chain, size_t row) {
    crocket_trace *trace = chain->trace;
    crocket_array q = crocket_array_new(trace, chain->count);
    for (size_t i = 0; i < q.count; i++) {
        const crocket_joint_info *joint =
            crocket_robot_coordinate(crocket_trace_robot(trace), chain->coordinates[i]);
        double low = fmax(joint->lower, fmin(joint->upper, M_PI) - 2 * M_PI),
               high = fmin(joint->upper, low + 2 * M_PI);
        q.at[i] = crocket_real(
            trace, low + (high - low) * fmod(1e3 * sqrt((double)(row * q.count + i) + M_PI), 1));
    }
    return q;
}

static crocket_transform pose_in_base(const ik_chain *chain, int frame, crocket_array q) {
    return crocket_transform_mul(
        poses_in_base(chain, frame, q, CROCKET_REAL)[body_of_frame(chain, frame)],
        crocket_link_placement(chain->trace, chain->frames.links[frame]));
}

static crocket_samples typical_targets(const ik_chain *chain, target_format format, size_t sets) {
    size_t count = typical_count(chain), width = width_of(target_shapes[format]);
    count = count < sets ? sets : count;
    double *rows = crocket_trace_allocate(chain->trace, count * width * (size_t)chain->frames.count,
                                          sizeof *rows),
           *next = rows;
    for (size_t row = 0; row < count; row++) {
        crocket_array q = typical_configuration(chain, row);
        const crocket_transform *poses = chain_poses(chain, q, CROCKET_REAL);
        for (int f = 0; f < chain->frames.count; f++, next += width)
            write_target(format,
                         is_relative(chain, f) ? pose_in_base(chain, f, q)
                                               : frame_pose(chain, poses, f),
                         next);
    }
    return (crocket_samples){rows, count / sets};
}

crocket_vec3 read_mass_target(const ik_chain *chain) {
    crocket_trace *trace = chain->trace;
    const mass_share *shares = shares_on_chain(chain, neutral_configuration(trace));
    size_t count = typical_count(chain);
    double *rows = crocket_trace_allocate(trace, 3 * count, sizeof *rows);
    for (size_t row = 0; row < count; row++) {
        crocket_vec3 centre = crocket_vec3_add(
            centre_of_mass_at(chain, shares, typical_configuration(chain, row), CROCKET_REAL)
                .position,
            chain->origin);
        for (size_t i = 0; i < 3; i++)
            crocket_is_known(centre.at[i], &rows[3 * row + i]);
    }
    return *(crocket_vec3 *)shaped_input(trace, "com_target", CROCKET_REAL,
                                         (crocket_shape){.rank = 1, .extent = {3}},
                                         (crocket_samples){rows, count})
                .at;
}

static crocket_scalar is_near(crocket_scalar x, double wanted) {
    return is_between(wanted - matrix_tolerance, x, wanted + matrix_tolerance);
}

/* Two columns of unit length at a right angle, and their cross product. */
static crocket_scalar is_rotation_matrix(crocket_mat3 m) {
    const crocket_vec3 *columns = m.column,
                       miss = vec3_sub(crocket_cross(columns[0], columns[1]), columns[2]);
    crocket_scalar is_valid = is_near(crocket_dot(columns[0], columns[1]), 0);
    for (int i = 0; i < 3; i++)
        is_valid = crocket_and(crocket_and(is_valid, is_near(miss.at[i], 0)),
                               is_near(crocket_dot(columns[i], columns[i]), 1));
    return is_valid;
}

static void spoil_unless(crocket_trace *trace, crocket_scalar is_valid, crocket_array values) {
    replace_if(crocket_not(is_valid), values,
               repeated(trace, crocket_real(trace, NAN), values.count));
}

/* A transposed 4 x 4 matrix has its position in the last row, and so is no pose. */
static ik_target target_in(crocket_trace *trace, target_format format, const crocket_scalar *row) {
    crocket_transform pose;
    for (size_t i = 0; i < 12; i++)
        CROCKET_ALL(pose).at[i] = row[format == AS_MATRIX ? place_in_matrix(i) : i];
    ik_target target = {crocket_rotation_quaternion(pose.rotation), pose.translation};
    spoil_unless(trace, is_rotation_matrix(pose.rotation), CROCKET_ALL(target.rotation));
    if (format != AS_MATRIX)
        return target;
    crocket_scalar is_affine = is_between(1 - 1e-6, row[15], 1 + 1e-6);
    for (int i = 12; i < 15; i++)
        is_affine = crocket_and(is_affine, is_between(-1e-6, row[i], 1e-6));
    spoil_unless(trace, is_affine, CROCKET_ALL(target));
    return target;
}

crocket_port declare_targets(const ik_chain *chain, const char *name, size_t sets) {
    target_format format = read_format(chain->trace);
    crocket_port port = crocket_declare(chain->trace, name, CROCKET_INPUT, CROCKET_REAL,
                                        stacked(sets, per_frame(chain, target_shapes[format])));
    crocket_suggest_samples(port, typical_targets(chain, format, sets ? sets : 1));
    return port;
}

static crocket_array load_set(const ik_chain *chain, crocket_port port, crocket_scalar set) {
    size_t width = width_of(target_shapes[read_format(chain->trace)]);
    return input_row(chain->trace, port, set, (size_t)chain->frames.count * width);
}

const ik_target *targets_in(const ik_chain *chain, crocket_array numbers) {
    crocket_trace *trace = chain->trace;
    target_format format = read_format(trace);
    size_t width = width_of(target_shapes[format]), frames = (size_t)chain->frames.count;
    if (format == AS_QUATERNION)
        return (const ik_target *)numbers.at;
    ik_target *targets = crocket_trace_allocate(trace, frames, sizeof *targets);
    for (size_t f = 0; f < frames; f++)
        targets[f] = target_in(trace, format, numbers.at + f * width);
    return targets;
}

const ik_target *load_targets(const ik_chain *chain, crocket_port port, crocket_scalar set) {
    return targets_in(chain, load_set(chain, port, set));
}

crocket_array target_numbers(const ik_chain *chain) {
    return load_set(chain, declare_targets(chain, "target", 0), crocket_u32(chain->trace, 0));
}
