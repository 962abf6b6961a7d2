#include <crocket/trace.h>

/* Each row of the symmetric matrix 4 q q' is linear in R and parallel to q. */
static void quaternion_products(crocket_mat3 r, crocket_scalar products[4][4]) {
    products[0][0] = crocket_like(r.column[0].at[0], 1);
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        crocket_scalar own = crocket_add(crocket_like(r.column[i].at[i], 1), r.column[i].at[i]);
        crocket_scalar others = crocket_add(r.column[j].at[j], r.column[k].at[k]);
        products[0][0] = crocket_add(own, others);
        products[1 + i][1 + i] = crocket_sub(own, others);
        products[0][1 + i] = products[1 + i][0] = crocket_sub(r.column[j].at[k], r.column[k].at[j]);
        products[1 + j][1 + k] = products[1 + k][1 + j] =
            crocket_add(r.column[j].at[k], r.column[k].at[j]);
    }
}

/* The row with the largest diagonal entry, which is at least 1, loses no digits (Shepperd 1978). */
static crocket_quaternion quaternion_of(crocket_mat3 rotation) {
    crocket_scalar products[4][4], *row = products[0];
    quaternion_products(rotation, products);
    crocket_scalar largest = row[0];
    for (int candidate = 1; candidate < 4; candidate++) {
        crocket_scalar better = crocket_less(largest, products[candidate][candidate]);
        largest = crocket_select(better, products[candidate][candidate], largest);
        for (int i = 0; i < 4; i++)
            row[i] = crocket_select(better, products[candidate][i], row[i]);
    }
    crocket_scalar scale = crocket_reciprocal_sqrt(crocket_mul(crocket_like(largest, 4), largest));
    scale = crocket_select(crocket_less(row[0], crocket_like(scale, 0)), crocket_neg(scale), scale);
    for (int i = 0; i < 4; i++)
        row[i] = crocket_mul(row[i], scale);
    return (crocket_quaternion){row[0], row[1], row[2], row[3]};
}

crocket_quaternion crocket_rotation_quaternion(crocket_mat3 rotation) {
    crocket_quaternion out;
    CROCKET_OP ("rotation_quaternion", out, CROCKET_ALL(rotation))
        out = quaternion_of(rotation);
    return out;
}

/* R = 1 + 2 (w [v] + [v]^2) / |q|^2 */
static crocket_mat3 rotation_of(crocket_quaternion q) {
    crocket_vec3 v = {{q.x, q.y, q.z}};
    crocket_vec3 scaled = crocket_vec3_scale(
        v, crocket_div(crocket_like(q.w, 2), crocket_dot_add(v, v, crocket_mul(q.w, q.w))));
    crocket_mat3 r;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        crocket_scalar product = crocket_mul(v.at[j], scaled.at[k]);
        r.column[j].at[k] = crocket_mul_add(q.w, scaled.at[i], product);
        r.column[k].at[j] = crocket_mul_add(crocket_neg(q.w), scaled.at[i], product);
        r.column[i].at[i] = crocket_mul_add(
            crocket_neg(v.at[j]), scaled.at[j],
            crocket_mul_add(crocket_neg(v.at[k]), scaled.at[k], crocket_like(q.w, 1)));
    }
    return r;
}

crocket_mat3 crocket_quaternion_rotation(crocket_quaternion q) {
    crocket_mat3 out;
    CROCKET_OP ("quaternion_rotation", out, CROCKET_ALL(q))
        out = rotation_of(q);
    return out;
}

/* 2 atan2(|v|, w) v / |v|, which loses no digits at 0 or at pi. The ratio tends to 1 / w, so a tiny
 * |v| can stand in for zero. */
crocket_vec3 crocket_quaternion_log(crocket_quaternion q) {
    crocket_vec3 v = {{q.x, q.y, q.z}};
    CROCKET_OP ("quaternion_log", v, CROCKET_ALL(q)) {
        crocket_scalar squared = crocket_dot_add(v, v, crocket_like(q.w, 1e-30)),
                       inverse = crocket_reciprocal_sqrt(squared);
        crocket_scalar half_angle = crocket_atan2(crocket_mul(squared, inverse), q.w);
        v = crocket_vec3_scale(v, crocket_mul(crocket_add(half_angle, half_angle), inverse));
    }
    return v;
}
