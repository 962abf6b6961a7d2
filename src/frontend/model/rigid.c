/* Arithmetic on frames with quaternions, and the principal axes of an inertia. */
#include "frontend/model/rigid.h"

#include <math.h>
#include <string.h>

const rigid identity_rigid = {.quaternion = {1}};

rigid rigid_from(const double position[3], const double quaternion[4]) {
    rigid x;
    memcpy(x.position, position, sizeof x.position);
    memcpy(x.quaternion, quaternion, sizeof x.quaternion);
    return x;
}

rigid rigid_about(const double unit_axis[3], double angle) {
    rigid x = identity_rigid;
    double sine;
    sine_and_cosine(angle / 2, &sine, &x.quaternion[0]);
    for (int i = 0; i < 3; i++)
        x.quaternion[1 + i] = sine * unit_axis[i];
    return x;
}

static pose exact_pose(rigid x) {
    const double *q = x.quaternion;
    pose out = pose_from_quaternion((const double[]){q[1], q[2], q[3], q[0]});
    memcpy(out.translation, x.position, sizeof out.translation);
    return out;
}

pose pose_of_rigid(rigid x) {
    return pose_snapped(exact_pose(x));
}

void store_rigid(rigid x, pose *placement, double quaternion[4]) {
    *placement = pose_of_rigid(x);
    memcpy(quaternion, x.quaternion, sizeof x.quaternion);
}

rigid rigid_mul(rigid outer, rigid inner) {
    const double *a = outer.quaternion, *b = inner.quaternion;
    double q[4] = {a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3]};
    for (int i = 1; i < 4; i++) {
        int j = i % 3 + 1, k = j % 3 + 1;
        q[i] = a[0] * b[i] + a[i] * b[0] + a[j] * b[k] - a[k] * b[j];
    }
    return rigid_from(pose_mul(pose_of_rigid(outer), exact_pose(inner)).translation, q);
}

rigid rigid_inverse(rigid x) {
    const double *q = x.quaternion;
    return rigid_from(pose_inverse(pose_of_rigid(x)).translation,
                      (const double[]){q[0], -q[1], -q[2], -q[3]});
}

/* Shepperd's method: 4 q q' is known from the matrix, and q is one of its rows, normalised. */
rigid rigid_of_pose(pose x) {
    double(*r)[3] = x.rotation, trace = r[0][0] + r[1][1] + r[2][2], q[4];
    int i = r[0][0] > r[1][1] && r[0][0] > r[2][2] ? 0 : r[1][1] > r[2][2] ? 1 : 2;
    int j = (i + 1) % 3, k = (i + 2) % 3;
    if (trace > 0) {
        q[0] = 1 + trace;
        q[1 + i] = r[k][j] - r[j][k];
        q[1 + j] = r[i][k] - r[k][i];
        q[1 + k] = r[j][i] - r[i][j];
    } else {
        q[0] = r[k][j] - r[j][k];
        q[1 + i] = 1 + 2 * r[i][i] - trace;
        q[1 + j] = r[i][j] + r[j][i];
        q[1 + k] = r[i][k] + r[k][i];
    }
    normalize(q, 4);
    return rigid_from(x.translation, q);
}

/* The frame, turned about its own axis by the angle of that tangent, which is at most 1. */
static rigid turned(rigid frame, int axis, double tangent) {
    rigid turn = {.quaternion = {1 + sqrt(1 + tangent * tangent)}};
    turn.quaternion[1 + axis] = tangent;
    normalize(turn.quaternion, 4);
    frame = rigid_mul(frame, turn);
    normalize(frame.quaternion, 4);
    return frame;
}

/* Jacobi's method, which each time clears the largest product of inertia by the least turn. */
static rigid diagonalized(moments centered, double second[3]) {
    enum { MAX_TURNS = 100 };
    rigid frame = identity_rigid;
    for (int n = 0; n < MAX_TURNS; n++) {
        moments seen = moments_moved(pose_inverse(exact_pose(frame)), centered);
        double(*k)[3] = seen.second, size = 0;
        int axis = 0;
        for (int a = 0; a < 3; a++) {
            second[a] = k[a][a];
            size += fabs(k[a][a]);
            if (fabs(k[(a + 1) % 3][(a + 2) % 3]) > fabs(k[(axis + 1) % 3][(axis + 2) % 3]))
                axis = a;
        }
        int i = (axis + 1) % 3, j = (axis + 2) % 3;
        if (fabs(k[i][j]) <= 1e-15 * size)
            break;
        double cotangent = (k[i][i] - k[j][j]) / (2 * k[i][j]); /* of twice the angle */
        double sign = cotangent == 0 ? (axis == 1 ? 1 : -1) : copysign(1, cotangent);
        frame = turned(frame, axis, sign / (fabs(cotangent) + sqrt(1 + cotangent * cotangent)));
    }
    return frame;
}

rigid principal_frame(moments body, double inertia[3]) {
    pose to_center = identity_pose;
    for (int i = 0; i < 3 && body.mass != 0; i++)
        to_center.translation[i] = -body.first[i] / body.mass;
    double second[3];
    rigid frame = diagonalized(moments_moved(to_center, body), second);
    for (int i = 0; i < 3; i++) {
        inertia[i] = second[(i + 1) % 3] + second[(i + 2) % 3];
        frame.position[i] = 0 - to_center.translation[i];
    }
    for (int pass = 0; pass < 3; pass++) { /* a quarter turn swaps two neighbours */
        int i = pass % 2;
        double first = inertia[i];
        if (inertia[i + 1] - first <= 1e-12 * fabs(first))
            continue;
        inertia[i] = inertia[i + 1];
        inertia[i + 1] = first;
        rigid quarter = {.quaternion = {M_SQRT1_2}};
        quarter.quaternion[1 + (i + 2) % 3] = M_SQRT1_2;
        frame = rigid_mul(frame, quarter);
    }
    return frame;
}

moments moments_in(pose frame, double mass, const double inertia[3]) {
    return moments_moved(
        frame,
        moments_at_center(mass, (const double[]){inertia[0], 0, 0, inertia[1], 0, inertia[2]}));
}
