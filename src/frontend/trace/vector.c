/* Vectors and matrices of three. In the loops, (i, j, k) runs over the cyclic orders of the axes.
 */
#include <crocket/trace.h>

crocket_vec3 crocket_vec3_zero_like(crocket_scalar example) {
    crocket_scalar zero = crocket_like(example, 0);
    return (crocket_vec3){{zero, zero, zero}};
}

crocket_vec3 crocket_vec3_constant(crocket_trace *trace, double x, double y, double z) {
    crocket_vec3 out;
    out.at[0] = crocket_real(trace, x);
    out.at[1] = crocket_real(trace, y);
    out.at[2] = crocket_real(trace, z);
    return out;
}

crocket_vec3 crocket_vec3_neg(crocket_vec3 a) {
    return (crocket_vec3){{crocket_neg(a.at[0]), crocket_neg(a.at[1]), crocket_neg(a.at[2])}};
}

crocket_vec3 crocket_vec3_add(crocket_vec3 a, crocket_vec3 b) {
    return crocket_vec3_scale_add(a, crocket_like(a.at[0], 1), b);
}

crocket_vec3 crocket_vec3_scale(crocket_vec3 a, crocket_scalar k) {
    return crocket_vec3_scale_add(a, k, crocket_vec3_zero_like(a.at[0]));
}

crocket_vec3 crocket_vec3_scale_add(crocket_vec3 a, crocket_scalar k, crocket_vec3 sum) {
    CROCKET_OP ("vec3_scale", sum, CROCKET_ALL(a), CROCKET_ALL(k), CROCKET_ALL(sum))
        for (int i = 0; i < 3; i++)
            sum.at[i] = crocket_mul_add(a.at[i], k, sum.at[i]);
    return sum;
}

crocket_scalar crocket_dot(crocket_vec3 a, crocket_vec3 b) {
    return crocket_dot_add(a, b, crocket_like(a.at[0], 0));
}

crocket_scalar crocket_dot_add(crocket_vec3 a, crocket_vec3 b, crocket_scalar sum) {
    CROCKET_OP ("dot", sum, CROCKET_ALL(a), CROCKET_ALL(b), CROCKET_ALL(sum))
        for (int i = 0; i < 3; i++)
            sum = crocket_mul_add(a.at[i], b.at[i], sum);
    return sum;
}

crocket_vec3 crocket_cross(crocket_vec3 a, crocket_vec3 b) {
    return crocket_cross_add(a, b, crocket_vec3_zero_like(a.at[0]));
}

crocket_vec3 crocket_cross_add(crocket_vec3 a, crocket_vec3 b, crocket_vec3 sum) {
    CROCKET_OP ("cross", sum, CROCKET_ALL(a), CROCKET_ALL(b), CROCKET_ALL(sum))
        for (int i = 0; i < 3; i++) {
            int j = (i + 1) % 3, k = (i + 2) % 3;
            sum.at[i] = crocket_mul_add(a.at[j], b.at[k], sum.at[i]);
            sum.at[i] = crocket_mul_add(crocket_neg(a.at[k]), b.at[j], sum.at[i]);
        }
    return sum;
}

crocket_mat3 crocket_transpose(crocket_mat3 m) {
    crocket_mat3 out;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            out.column[column].at[row] = m.column[row].at[column];
    return out;
}

crocket_mat3 crocket_sym3_full(crocket_sym3 s) {
    crocket_mat3 out;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        out.column[i].at[i] = s.diagonal.at[i];
        out.column[j].at[k] = out.column[k].at[j] = s.off.at[i];
    }
    return out;
}

crocket_mat3 crocket_trace_complement(crocket_mat3 m) {
    crocket_mat3 out;
    CROCKET_OP ("trace_complement", out, CROCKET_ALL(m))
        for (int i = 0; i < 3; i++) {
            int j = (i + 1) % 3, k = (i + 2) % 3;
            out.column[i] = crocket_vec3_neg(m.column[i]);
            out.column[i].at[i] = crocket_add(m.column[j].at[j], m.column[k].at[k]);
        }
    return out;
}

crocket_vec3 crocket_mat3_apply(crocket_mat3 m, crocket_vec3 v) {
    return crocket_mat3_apply_add(m, v, crocket_vec3_zero_like(v.at[0]));
}

crocket_vec3 crocket_mat3_apply_add(crocket_mat3 m, crocket_vec3 v, crocket_vec3 sum) {
    CROCKET_OP ("mat3_apply", sum, CROCKET_ALL(m), CROCKET_ALL(v), CROCKET_ALL(sum))
        for (int i = 0; i < 3; i++)
            sum = crocket_vec3_scale_add(m.column[i], v.at[i], sum);
    return sum;
}

crocket_mat3 crocket_mat3_mul(crocket_mat3 a, crocket_mat3 b) {
    CROCKET_OP ("mat3_mul", b, CROCKET_ALL(a), CROCKET_ALL(b))
        for (int i = 0; i < 3; i++)
            b.column[i] = crocket_mat3_apply(a, b.column[i]);
    return b;
}

crocket_mat3 crocket_outer_add(crocket_vec3 a, crocket_vec3 b, crocket_mat3 sum) {
    CROCKET_OP ("outer", sum, CROCKET_ALL(a), CROCKET_ALL(b), CROCKET_ALL(sum))
        for (int i = 0; i < 3; i++)
            sum.column[i] = crocket_vec3_scale_add(a, b.at[i], sum.column[i]);
    return sum;
}

crocket_mat3 crocket_mat3_rotate(crocket_mat3 rotation, crocket_mat3 m) {
    CROCKET_OP ("mat3_rotate", m, CROCKET_ALL(rotation), CROCKET_ALL(m))
        m = crocket_mat3_mul(crocket_mat3_mul(rotation, m), crocket_transpose(rotation));
    return m;
}

crocket_sym3 crocket_sym3_of(crocket_mat3 m) {
    crocket_sym3 out;
    for (int i = 0; i < 3; i++) {
        out.diagonal.at[i] = m.column[i].at[i];
        out.off.at[i] = m.column[i == 2 ? 1 : 2].at[i == 0 ? 1 : 0];
    }
    return out;
}

crocket_sym3 crocket_sym3_rotate(crocket_mat3 rotation, crocket_sym3 s) {
    CROCKET_OP ("sym3_rotate", s, CROCKET_ALL(rotation), CROCKET_ALL(s))
        s = crocket_sym3_of(crocket_mat3_rotate(rotation, crocket_sym3_full(s)));
    return s;
}
