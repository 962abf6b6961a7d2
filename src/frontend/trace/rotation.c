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
