/* Poses and mass distributions in plain doubles, for building a model. */
#pragma once

#include <stdbool.h>

/* Larger numbers in a file are mistakes, and their products would overflow a float. */
#define MODEL_MAX_MAGNITUDE 1e12

typedef struct {
    double rotation[3][3]; /* [row][column] */
    double translation[3];
} pose;

/* Sum m, sum m x and sum m x x'. */
typedef struct {
    double mass, first[3], second[3][3];
} moments;

extern const pose identity_pose;

/* The same bits on every machine. */
void sine_and_cosine(double angle, double *sine, double *cosine);

pose pose_from_rpy(const double rpy[3]);
pose pose_from_quaternion(const double xyzw[4]); /* of unit length */
void rpy_of_pose(pose x, double rpy[3]);
void quaternion_of_pose(pose x, double wxyz[4]); /* with w >= 0 */
pose pose_mul(pose outer, pose inner);
pose pose_inverse(pose x);

/* A rotation that takes z to the unit axis: a signed permutation for a coordinate axis. */
pose pose_with_z_along(const double axis[3]);
pose pose_along_z(bool slides, double position);

/* Makes rotation entries within 1e-9 of 0 or of 1 or -1 exact, so that they fold. */
pose pose_snapped(pose x);

bool are_zero(const double *values, int count);

/* False for a zero vector. */
bool normalize(double *vector, int count);

/* From the inertia about the centre of mass, given as xx, xy, xz, yy, yz, zz. */
moments moments_at_center(double mass, const double inertia[6]);

/* The other way. What has no mass has its centre at the origin. */
void center_and_inertia(moments body, double center[3], double inertia[6]);

moments moments_moved(pose x, moments inner);
void moments_accumulate(moments *sum, moments more);

/* Whether some distribution of positive mass has these moments about its centre. */
bool moments_are_physical(moments centered);
