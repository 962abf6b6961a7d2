/* Vectors of three, rotations, and spatial algebra after Featherstone's Rigid Body Dynamics
 * Algorithms (2008). All are structs of scalars, passed by value, and any scalar may be a field.
 * Below, a' is a transpose, a x b a cross product, and a . b a dot product. */
#ifndef CROCKET_TRACE_SPATIAL_H
#define CROCKET_TRACE_SPATIAL_H

#include "trace_scalars.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Vectors and matrices of three ---- */

/* x, y and z. */
typedef struct crocket_vec3 {
    crocket_scalar at[3];
} crocket_vec3;

/* A 3 x 3 matrix: the entry in row i and column j is column[j].at[i]. */
typedef struct crocket_mat3 {
    crocket_vec3 column[3];
} crocket_mat3;

/* A symmetric 3 x 3 matrix. */
typedef struct crocket_sym3 {
    crocket_vec3 diagonal; /* xx, yy, zz */
    crocket_vec3 off;      /* yz, xz, xy */
} crocket_sym3;

/* The real vector (x, y, z). */
crocket_vec3 crocket_vec3_constant(crocket_trace *trace, double x, double y, double z);

/* Three zeros of the type of `example`. */
crocket_vec3 crocket_vec3_zero_like(crocket_scalar example);

/* -a */
crocket_vec3 crocket_vec3_neg(crocket_vec3 a);

/* a + b */
crocket_vec3 crocket_vec3_add(crocket_vec3 a, crocket_vec3 b);

/* k a */
crocket_vec3 crocket_vec3_scale(crocket_vec3 a, crocket_scalar k);

/* k a + sum */
crocket_vec3 crocket_vec3_scale_add(crocket_vec3 a, crocket_scalar k, crocket_vec3 sum);

/* a . b */
crocket_scalar crocket_dot(crocket_vec3 a, crocket_vec3 b);

/* a . b + sum */
crocket_scalar crocket_dot_add(crocket_vec3 a, crocket_vec3 b, crocket_scalar sum);

/* a x b */
crocket_vec3 crocket_cross(crocket_vec3 a, crocket_vec3 b);

/* a x b + sum */
crocket_vec3 crocket_cross_add(crocket_vec3 a, crocket_vec3 b, crocket_vec3 sum);

/* m', which costs nothing. */
crocket_mat3 crocket_transpose(crocket_mat3 m);

/* All nine entries of s. */
crocket_mat3 crocket_sym3_full(crocket_sym3 s);

/* The symmetric matrix that has the upper triangle of m. */
crocket_sym3 crocket_sym3_of(crocket_mat3 m);

/* tr(m) 1 - m, which takes a second moment of mass to a rotational inertia. */
crocket_mat3 crocket_trace_complement(crocket_mat3 m);

/* m v */
crocket_vec3 crocket_mat3_apply(crocket_mat3 m, crocket_vec3 v);

/* m v + sum */
crocket_vec3 crocket_mat3_apply_add(crocket_mat3 m, crocket_vec3 v, crocket_vec3 sum);

/* The matrix product a b. */
crocket_mat3 crocket_mat3_mul(crocket_mat3 a, crocket_mat3 b);

/* a b' + sum */
crocket_mat3 crocket_outer_add(crocket_vec3 a, crocket_vec3 b, crocket_mat3 sum);

/* R m R' for the matrix R = `rotation`: m in the frame that R takes coordinates to. */
crocket_mat3 crocket_mat3_rotate(crocket_mat3 rotation, crocket_mat3 m);

/* R s R', likewise. */
crocket_sym3 crocket_sym3_rotate(crocket_mat3 rotation, crocket_sym3 s);

/* ---- Quaternions ---- */

/* w + x i + y j + z k. Note that w comes first here, and last in a floating joint's coordinates. */
typedef struct crocket_quaternion {
    crocket_scalar w, x, y, z;
} crocket_quaternion;

/* The unit quaternion of the matrix `rotation`, with w >= 0. */
crocket_quaternion crocket_rotation_quaternion(crocket_mat3 rotation);

/* The rotation matrix of `q`, which may have any length but zero. */
crocket_mat3 crocket_quaternion_rotation(crocket_quaternion q);

/* The axis of `q` times its angle in radians, for a unit quaternion with w >= 0. */
crocket_vec3 crocket_quaternion_log(crocket_quaternion q);

/* ---- Transforms, motions and forces ---- */

/* A spatial velocity or acceleration (w, v). Its linear part is that at the frame's origin. */
typedef struct crocket_motion {
    crocket_vec3 angular, linear;
} crocket_motion;

/* A spatial force or momentum (n, f). Its angular part is the moment about the frame's origin. */
typedef struct crocket_force {
    crocket_vec3 angular, linear;
} crocket_force;

/* The pose (p, R) of an inner frame in an outer one. The point y of the inner frame is R y + p in
 * the outer. */
typedef struct crocket_transform {
    crocket_vec3 translation;
    crocket_mat3 rotation;
} crocket_transform;

/* No translation and no rotation, in reals. */
crocket_transform crocket_transform_identity(crocket_trace *trace);

/* The pose of C in A, from `outer`, that of B in A, and `inner`, that of C in B. */
crocket_transform crocket_transform_mul(crocket_transform outer, crocket_transform inner);

/* k m */
crocket_motion crocket_motion_scale(crocket_motion m, crocket_scalar k);

/* k m + sum */
crocket_motion crocket_motion_scale_add(crocket_motion m, crocket_scalar k, crocket_motion sum);

/* The motion m of the inner frame of x, in its outer frame: (R w, R v + p x R w). */
crocket_motion crocket_motion_transform_mul(crocket_transform x, crocket_motion m);

/* The motion m of the outer frame of x, in its inner frame: (R' w, R' (v + w x p)). */
crocket_motion crocket_motion_transform_inverse_mul(crocket_transform x, crocket_motion m);

/* The spatial cross product v x m: how fast m changes if it is fixed in a body of velocity v. */
crocket_motion crocket_motion_cross_mul(crocket_motion v, crocket_motion m);

/* v x m + sum */
crocket_motion crocket_motion_cross_mul_add(crocket_motion v, crocket_motion m, crocket_motion sum);

/* a + b, for forces in one frame. */
crocket_force crocket_force_add(crocket_force a, crocket_force b);

/* k f */
crocket_force crocket_force_scale(crocket_force f, crocket_scalar k);

/* k f + sum */
crocket_force crocket_force_scale_add(crocket_force f, crocket_scalar k, crocket_force sum);

/* The force f of the inner frame of x, in its outer frame: (R n + p x R f, R f). */
crocket_force crocket_force_transform_mul(crocket_transform x, crocket_force f);

/* v x* f + sum, where v x* f is how fast f changes if it is fixed in a body of velocity v. */
crocket_force crocket_force_cross_mul_add(crocket_motion v, crocket_force f, crocket_force sum);

/* m . f: the power of the force f at the velocity m, both in one frame. */
crocket_scalar crocket_spatial_dot(crocket_motion m, crocket_force f);

/* m . f + sum */
crocket_scalar crocket_spatial_dot_add(crocket_motion m, crocket_force f, crocket_scalar sum);

/* ---- Inertias ---- */

/* A rigid body as moments of its mass about the frame's origin: sum m, sum m x and sum m x x'.
 * The rotational inertia is the trace complement of the second moment. */
typedef struct crocket_inertia {
    crocket_scalar mass;
    crocket_vec3 first_moment;
    crocket_sym3 second_moment;
} crocket_inertia;

/* The inertia of an articulated body: the symmetric 6 x 6 matrix
 * [angular, coupling; coupling', linear]. */
typedef struct crocket_articulated {
    crocket_sym3 angular;
    crocket_mat3 coupling;
    crocket_sym3 linear;
} crocket_articulated;

/* The inertia of the bodies a and b, both in one frame, joined rigidly. */
crocket_inertia crocket_spatial_inertia_add(crocket_inertia a, crocket_inertia b);

/* An `inertia` of the inner frame of x, in its outer frame. */
crocket_inertia crocket_spatial_inertia_transform(crocket_transform x, crocket_inertia inertia);

/* I m for I = `inertia`: the momentum at the velocity m, both in one frame. */
crocket_force crocket_spatial_inertia_mul(crocket_inertia inertia, crocket_motion m);

/* I m + sum */
crocket_force crocket_spatial_inertia_mul_add(crocket_inertia inertia, crocket_motion m,
                                              crocket_force sum);

/* The 6 x 6 matrix of the body `rigid`, plus `sum`. Both are in one frame. */
crocket_articulated crocket_articulated_add_rigid(crocket_inertia rigid, crocket_articulated sum);

/* An articulated `inertia` of the inner frame of x, in its outer frame. */
crocket_articulated crocket_articulated_transform(crocket_transform x, crocket_articulated inertia);

/* I m for I = `inertia`: the force that gives the body the acceleration m. */
crocket_force crocket_articulated_mul(crocket_articulated inertia, crocket_motion m);

/* inertia - u w' for u = inertia * axis and w = u / (axis . u): what is felt through a free joint.
 * If `axis` is one of the six unit motions, its row and column come out exactly zero. For any
 * other, pass a zero `axis`. */
crocket_articulated crocket_articulated_project(crocket_articulated inertia, crocket_motion axis,
                                                crocket_force u, crocket_force w);

/* ---- Spatial ops of your own ---- */

/* The statement after CROCKET_OP sets the variable `result` from at most four operands, each a
 * CROCKET_ALL, and from nothing else. It is recorded as one spatial op called `name`, and skipped
 * if that op is already known for these operands. */
#define CROCKET_OP(name, result, ...)                                                              \
    for (crocket_op op_ = {name, CROCKET_ALL(result), {__VA_ARGS__}, 0}; crocket_op_step(&op_);)

/* The state of one CROCKET_OP. */
typedef struct crocket_op {
    const char *name;
    crocket_array result, operands[4];
    int state;
} crocket_op;

/* What CROCKET_OP calls before and after its statement. Gives whether to run the statement. */
bool crocket_op_step(crocket_op *op);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
