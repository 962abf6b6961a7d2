/* Arithmetic on poses and moments of mass. */
#include "frontend/model/geometry.h"

#include "ir/ops.h"

#include <math.h>

const pose identity_pose = {.rotation = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

/* Not libm's sin and cos, whose last bit would make headers differ between machines. */
static double trigonometric(ir_op op, double angle) {
    return ir_evaluate(op, CROCKET_F64, CROCKET_F64, (ir_cell[3]){{.f64 = angle}}).f64;
}

void sine_and_cosine(double angle, double *sine, double *cosine) {
    *sine = trigonometric(IR_SINE, angle);
    *cosine = trigonometric(IR_COSINE, angle);
}

static pose turn_about(int axis, double angle) {
    int i = (axis + 1) % 3, j = (axis + 2) % 3;
    pose x = identity_pose;
    x.rotation[i][i] = x.rotation[j][j] = trigonometric(IR_COSINE, angle);
    x.rotation[j][i] = trigonometric(IR_SINE, angle);
    x.rotation[i][j] = -x.rotation[j][i];
    return x;
}

pose pose_from_rpy(const double rpy[3]) {
    return pose_mul(turn_about(2, rpy[2]), pose_mul(turn_about(1, rpy[1]), turn_about(0, rpy[0])));
}

/* The roll is taken from what is left after the yaw, so it stays exact at a pitch of 90 degrees. */
void rpy_of_pose(pose x, double rpy[3]) {
    rpy[2] = atan2(x.rotation[1][0] + 0.0, x.rotation[0][0] + 0.0);
    pose rest = pose_mul(turn_about(2, -rpy[2]), x);
    rpy[1] = atan2(-rest.rotation[2][0], rest.rotation[0][0]);
    rpy[0] = atan2(-rest.rotation[1][2], rest.rotation[1][1]);
}

pose pose_from_quaternion(const double xyzw[4]) {
    const double *v = xyzw, w = xyzw[3];
    pose x = identity_pose;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        x.rotation[i][i] = 1 - 2 * (v[j] * v[j] + v[k] * v[k]);
        x.rotation[j][k] = 2 * (v[j] * v[k] - w * v[i]);
        x.rotation[k][j] = 2 * (v[j] * v[k] + w * v[i]);
    }
    return x;
}

pose pose_mul(pose outer, pose inner) {
    pose x = {0};
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 3; k++) {
            x.translation[i] += outer.rotation[i][k] * inner.translation[k];
            for (int j = 0; j < 3; j++)
                x.rotation[i][j] += outer.rotation[i][k] * inner.rotation[k][j];
        }
        x.translation[i] += outer.translation[i];
    }
    return x;
}

/* Each row of 4 q q' is linear in the rotation and parallel to q. That with the largest diagonal
 * entry loses no digits. */
void quaternion_of_pose(pose x, double wxyz[4]) {
    double(*r)[3] = x.rotation, products[4][4] = {{1 + r[0][0] + r[1][1] + r[2][2]}};
    int best = 0;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        products[1 + i][1 + i] = 1 + r[i][i] - r[j][j] - r[k][k];
        products[0][1 + i] = products[1 + i][0] = r[k][j] - r[j][k];
        products[1 + j][1 + k] = products[1 + k][1 + j] = r[k][j] + r[j][k];
        best = products[1 + i][1 + i] > products[best][best] ? 1 + i : best;
    }
    for (int i = 0; i < 4; i++)
        wxyz[i] = products[best][0] < 0 ? 0 - products[best][i] : products[best][i];
    normalize(wxyz, 4);
}

pose pose_inverse(pose x) {
    pose inverse = {0};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            inverse.rotation[i][j] = x.rotation[j][i];
            inverse.translation[i] -= x.rotation[j][i] * x.translation[j];
        }
    return inverse;
}

pose pose_with_z_along(const double axis[3]) {
    int largest = 0;
    for (int i = 1; i < 3; i++)
        if (fabs(axis[i]) > fabs(axis[largest]))
            largest = i;
    /* x is the next coordinate axis, less its part along z; y = z cross x. */
    int next = (largest + 1) % 3;
    double x[3];
    for (int i = 0; i < 3; i++)
        x[i] = (i == next) - axis[next] * axis[i];
    normalize(x, 3);
    pose turned = {0};
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        turned.rotation[i][0] = x[i];
        turned.rotation[i][1] = axis[j] * x[k] - axis[k] * x[j];
        turned.rotation[i][2] = axis[i];
    }
    return pose_snapped(turned);
}

pose pose_along_z(bool slides, double position) {
    pose x = turn_about(2, slides ? 0 : position);
    x.translation[2] = slides ? position : 0;
    return x;
}

pose pose_snapped(pose x) {
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) {
            double whole = round(x.rotation[i][j]);
            if (fabs(x.rotation[i][j] - whole) <= 1e-9)
                x.rotation[i][j] = whole;
        }
    return x;
}

bool are_zero(const double *values, int count) {
    for (int i = 0; i < count; i++)
        if (values[i] != 0)
            return false;
    return true;
}

bool normalize(double *vector, int count) {
    double largest = 0, squares = 0; /* scaling first keeps tiny vectors from underflowing */
    for (int i = 0; i < count; i++)
        largest = fmax(largest, fabs(vector[i]));
    if (largest == 0)
        return false;
    for (int i = 0; i < count; i++) {
        vector[i] /= largest;
        squares += vector[i] * vector[i];
    }
    for (int i = 0; i < count; i++)
        vector[i] /= sqrt(squares);
    return true;
}

moments moments_at_center(double mass, const double inertia[6]) {
    /* K = tr(I)/2 - I */
    double xx = inertia[0], yy = inertia[3], zz = inertia[5];
    return (moments){.mass = mass,
                     .second = {{(yy + zz - xx) / 2, -inertia[1], -inertia[2]},
                                {-inertia[1], (xx + zz - yy) / 2, -inertia[4]},
                                {-inertia[2], -inertia[4], (xx + yy - zz) / 2}}};
}

void center_and_inertia(moments body, double center[3], double inertia[6]) {
    double(*k)[3] = body.second;
    for (int i = 0; i < 3; i++)
        center[i] = body.mass != 0 ? body.first[i] / body.mass : 0;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            k[i][j] -= body.first[i] * center[j];
    for (int i = 0, entry = 0; i < 3; i++)
        for (int j = i; j < 3; j++)
            inertia[entry++] =
                i == j ? k[(i + 1) % 3][(i + 1) % 3] + k[(i + 2) % 3][(i + 2) % 3] : 0 - k[i][j];
}

moments moments_moved(pose x, moments inner) {
    const double *p = x.translation;
    double h[3] = {0};
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++)
            h[i] += x.rotation[i][k] * inner.first[k];

    /* K = R K R' + p h' + h p' + m p p' */
    moments outer = {.mass = inner.mass};
    for (int i = 0; i < 3; i++) {
        outer.first[i] = h[i] + inner.mass * p[i];
        for (int j = i; j < 3; j++) {
            double sum = p[i] * h[j] + h[i] * p[j] + inner.mass * p[i] * p[j];
            for (int k = 0; k < 3; k++)
                for (int l = 0; l < 3; l++)
                    sum += x.rotation[i][k] * inner.second[k][l] * x.rotation[j][l];
            outer.second[i][j] = outer.second[j][i] = sum;
        }
    }
    return outer;
}

void moments_accumulate(moments *sum, moments more) {
    sum->mass += more.mass;
    for (int i = 0; i < 3; i++) {
        sum->first[i] += more.first[i];
        for (int j = 0; j < 3; j++)
            sum->second[i][j] += more.second[i][j];
    }
}

bool moments_are_physical(moments centered) {
    /* K must be positive semidefinite, with room for the few digits that files give. */
    double(*k)[3] = centered.second, slack = 1e-4 * (k[0][0] + k[1][1] + k[2][2]);
    double determinant = 0;
    bool physical = centered.mass >= 0;
    for (int i = 0; i < 3; i++)
        k[i][i] += slack;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, l = (i + 2) % 3;
        physical &= k[i][i] >= 0 && k[j][j] * k[l][l] >= k[j][l] * k[j][l];
        determinant += k[0][i] * (k[1][j] * k[2][l] - k[1][l] * k[2][j]);
    }
    return physical && determinant >= 0;
}
