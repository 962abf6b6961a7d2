/* The exponential and the logarithm of SE(3), in Stumpff's functions of the squared angle,
 * c_k(x) = sum (-x)^m / (2m + k)!, which are smooth through zero. */
#include "frontend/algorithms/algorithms.h"

typedef struct {
    crocket_scalar at[6];
} stumpff;

static double inverse_factorial(int n) {
    return n < 2 ? 1 : inverse_factorial(n - 1) / n;
}

/* c_k = 1 / k! - x c_(k+2), downward from two series below 1, and upward from a sine above it. */
static stumpff stumpff_of(crocket_scalar x) {
    enum { TERMS = 8 };
    crocket_scalar one = crocket_like(x, 1), small = crocket_neg(crocket_min(x, one)),
                   large = crocket_max(x, one);
    stumpff near, far;
    for (int k = 5; k >= 0; k--) {
        crocket_scalar sum = k < 4 ? near.at[k + 2] : crocket_like(x, 0);
        for (int m = k < 4 ? 0 : TERMS - 1; m >= 0; m--)
            sum = crocket_mul_add(small, sum, crocket_like(x, inverse_factorial(2 * m + k)));
        near.at[k] = sum;
    }
    crocket_scalar inverse = crocket_reciprocal_sqrt(large), angle = crocket_mul(large, inverse);
    far.at[0] = crocket_cos(angle);
    far.at[1] = crocket_mul(crocket_sin(angle), inverse);
    for (int k = 2; k < 6; k++)
        far.at[k] =
            crocket_mul(crocket_sub(crocket_like(x, inverse_factorial(k - 2)), far.at[k - 2]),
                        crocket_mul(inverse, inverse));
    for (int k = 0; k < 6; k++)
        near.at[k] = crocket_select(crocket_less(x, one), near.at[k], far.at[k]);
    return near;
}

static crocket_scalar times(double factor, crocket_scalar x) {
    return crocket_mul(crocket_like(x, factor), x);
}

static stumpff of_half_angle(crocket_vec3 w) {
    return stumpff_of(times(0.25, crocket_dot(w, w)));
}

/* v + a w x v + b w x (w x v) */
static crocket_vec3 swept(crocket_vec3 w, crocket_vec3 v, crocket_scalar a, crocket_scalar b) {
    crocket_vec3 once = crocket_cross(w, v);
    return crocket_vec3_scale_add(crocket_cross(w, once), b, crocket_vec3_scale_add(once, a, v));
}

/* At the whole angle, a is c_2 and b is c_3. */
quaternion_pose twist_exp(crocket_motion twist) {
    stumpff half = of_half_angle(twist.angular);
    const crocket_scalar *c = half.at;
    crocket_vec3 axis = crocket_vec3_scale(twist.angular, times(0.5, c[1]));
    return (quaternion_pose){{c[0], axis.at[0], axis.at[1], axis.at[2]},
                             swept(twist.angular, twist.linear, times(0.5, crocket_mul(c[1], c[1])),
                                   times(0.25, crocket_mul_add(c[0], c[3], c[2])))};
}

/* The quaternion is of unit length, with w >= 0. */
crocket_motion twist_log(quaternion_pose x) {
    crocket_vec3 w = crocket_quaternion_log(x.rotation);
    stumpff half = of_half_angle(w);
    const crocket_scalar *c = half.at;
    return (crocket_motion){w, swept(w, x.position, crocket_like(c[0], -0.5),
                                     crocket_div(crocket_sub(c[2], c[3]), times(4, c[1])))};
}

crocket_quaternion turn_less_one(crocket_vec3 w) {
    stumpff half = of_half_angle(w);
    crocket_vec3 axis = crocket_vec3_scale(w, times(0.5, half.at[1]));
    return (crocket_quaternion){
        crocket_neg(crocket_mul(times(0.25, crocket_dot(w, w)), half.at[2])), axis.at[0],
        axis.at[1], axis.at[2]};
}

crocket_quaternion inverse_turn(crocket_quaternion less_one) {
    return (crocket_quaternion){less_one.w, crocket_neg(less_one.x), crocket_neg(less_one.y),
                                crocket_neg(less_one.z)};
}

/* For the unit quaternion (s, u), it is s t + u x t with t = 2 u x v. */
crocket_vec3 change_by_turn(crocket_quaternion less_one, crocket_vec3 v) {
    crocket_vec3 u = {{less_one.x, less_one.y, less_one.z}},
                 t = crocket_cross(crocket_vec3_add(u, u), v);
    return crocket_cross_add(u, t, crocket_vec3_scale_add(t, less_one.w, t));
}

/* The right Jacobian of SO(3), x - c_2 w x x + c_3 w x (w x x). */
crocket_vec3 turn_derivative(crocket_vec3 w, crocket_vec3 x) {
    stumpff whole = stumpff_of(crocket_dot(w, w));
    return swept(w, x, crocket_neg(whole.at[2]), whole.at[3]);
}
