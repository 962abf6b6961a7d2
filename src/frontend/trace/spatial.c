/* Transforms, motions and forces, after Featherstone's Rigid Body Dynamics Algorithms (2008). */
#include <crocket/trace.h>

crocket_transform crocket_transform_identity(crocket_trace *trace) {
    crocket_transform x;
    crocket_set_zero(trace, CROCKET_ALL(x));
    for (int i = 0; i < 3; i++)
        x.rotation.column[i].at[i] = crocket_real(trace, 1);
    return x;
}

crocket_transform crocket_transform_mul(crocket_transform outer, crocket_transform inner) {
    crocket_transform out;
    CROCKET_OP ("transform_mul", out, CROCKET_ALL(outer), CROCKET_ALL(inner)) {
        out.translation =
            crocket_mat3_apply_add(outer.rotation, inner.translation, outer.translation);
        out.rotation = crocket_mat3_mul(outer.rotation, inner.rotation);
    }
    return out;
}

crocket_motion crocket_motion_scale(crocket_motion m, crocket_scalar k) {
    crocket_vec3 zero = crocket_vec3_zero_like(k);
    return crocket_motion_scale_add(m, k, (crocket_motion){zero, zero});
}

crocket_motion crocket_motion_scale_add(crocket_motion m, crocket_scalar k, crocket_motion sum) {
    CROCKET_OP ("motion_scale", sum, CROCKET_ALL(m), CROCKET_ALL(k), CROCKET_ALL(sum)) {
        sum.angular = crocket_vec3_scale_add(m.angular, k, sum.angular);
        sum.linear = crocket_vec3_scale_add(m.linear, k, sum.linear);
    }
    return sum;
}

/* (R w, R v + p x R w) */
crocket_motion crocket_motion_transform_mul(crocket_transform x, crocket_motion m) {
    CROCKET_OP ("motion_transform_mul", m, CROCKET_ALL(x), CROCKET_ALL(m)) {
        m.angular = crocket_mat3_apply(x.rotation, m.angular);
        m.linear =
            crocket_cross_add(x.translation, m.angular, crocket_mat3_apply(x.rotation, m.linear));
    }
    return m;
}

/* (R' w, R' (v + w x p)) */
crocket_motion crocket_motion_transform_inverse_mul(crocket_transform x, crocket_motion m) {
    CROCKET_OP ("motion_transform_inverse_mul", m, CROCKET_ALL(x), CROCKET_ALL(m)) {
        crocket_mat3 inverse = crocket_transpose(x.rotation);
        m.linear =
            crocket_mat3_apply(inverse, crocket_cross_add(m.angular, x.translation, m.linear));
        m.angular = crocket_mat3_apply(inverse, m.angular);
    }
    return m;
}

crocket_motion crocket_motion_cross_mul(crocket_motion v, crocket_motion m) {
    crocket_vec3 zero = crocket_vec3_zero_like(m.angular.at[0]);
    return crocket_motion_cross_mul_add(v, m, (crocket_motion){zero, zero});
}

/* (w x m_w, w x m_v + v x m_w) */
crocket_motion crocket_motion_cross_mul_add(crocket_motion v, crocket_motion m,
                                            crocket_motion sum) {
    CROCKET_OP ("motion_cross_mul", sum, CROCKET_ALL(v), CROCKET_ALL(m), CROCKET_ALL(sum)) {
        sum.angular = crocket_cross_add(v.angular, m.angular, sum.angular);
        sum.linear = crocket_cross_add(v.angular, m.linear, sum.linear);
        sum.linear = crocket_cross_add(v.linear, m.angular, sum.linear);
    }
    return sum;
}

crocket_force crocket_force_add(crocket_force a, crocket_force b) {
    return crocket_force_scale_add(a, crocket_like(a.angular.at[0], 1), b);
}

crocket_force crocket_force_scale(crocket_force f, crocket_scalar k) {
    crocket_vec3 zero = crocket_vec3_zero_like(k);
    return crocket_force_scale_add(f, k, (crocket_force){zero, zero});
}

crocket_force crocket_force_scale_add(crocket_force f, crocket_scalar k, crocket_force sum) {
    CROCKET_OP ("force_scale", sum, CROCKET_ALL(f), CROCKET_ALL(k), CROCKET_ALL(sum)) {
        sum.angular = crocket_vec3_scale_add(f.angular, k, sum.angular);
        sum.linear = crocket_vec3_scale_add(f.linear, k, sum.linear);
    }
    return sum;
}

/* (R n + p x R f, R f) */
crocket_force crocket_force_transform_mul(crocket_transform x, crocket_force f) {
    CROCKET_OP ("force_transform_mul", f, CROCKET_ALL(x), CROCKET_ALL(f)) {
        f.linear = crocket_mat3_apply(x.rotation, f.linear);
        f.angular =
            crocket_cross_add(x.translation, f.linear, crocket_mat3_apply(x.rotation, f.angular));
    }
    return f;
}

/* (w x n + v x f, w x f) */
crocket_force crocket_force_cross_mul_add(crocket_motion v, crocket_force f, crocket_force sum) {
    CROCKET_OP ("force_cross_mul", sum, CROCKET_ALL(v), CROCKET_ALL(f), CROCKET_ALL(sum)) {
        sum.angular = crocket_cross_add(v.angular, f.angular, sum.angular);
        sum.angular = crocket_cross_add(v.linear, f.linear, sum.angular);
        sum.linear = crocket_cross_add(v.angular, f.linear, sum.linear);
    }
    return sum;
}

crocket_scalar crocket_spatial_dot(crocket_motion m, crocket_force f) {
    return crocket_spatial_dot_add(m, f, crocket_like(m.angular.at[0], 0));
}

crocket_scalar crocket_spatial_dot_add(crocket_motion m, crocket_force f, crocket_scalar sum) {
    CROCKET_OP ("spatial_dot", sum, CROCKET_ALL(m), CROCKET_ALL(f), CROCKET_ALL(sum))
        sum = crocket_dot_add(m.linear, f.linear, crocket_dot_add(m.angular, f.angular, sum));
    return sum;
}
