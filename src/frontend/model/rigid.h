/* Frames that hold their rotation as a quaternion, whose sign a sensor can report. */
#pragma once

#include "frontend/model/geometry.h"

typedef struct {
    double position[3], quaternion[4]; /* w x y z, of unit length */
} rigid;

extern const rigid identity_rigid;

rigid rigid_from(const double position[3], const double quaternion[4]);
rigid rigid_about(const double unit_axis[3], double angle);
rigid rigid_mul(rigid outer, rigid inner);
rigid rigid_inverse(rigid x);

/* The quaternion's largest element is positive, unless w is over a half. */
rigid rigid_of_pose(pose x);

/* Snapped, so that right angles fold. */
pose pose_of_rigid(rigid x);

/* Sets both spellings that a mechanism keeps. */
void store_rigid(rigid x, pose *placement, double quaternion[4]);

/* The centre of mass and the principal axes. The moments about those come largest first. */
rigid principal_frame(moments body, double inertia[3]);

/* Of a body whose principal axes and centre of mass are those of `frame`. */
moments moments_in(pose frame, double mass, const double inertia[3]);
