/* Small helpers on vectors and on records of scalars. */
#include "frontend/algorithms/algorithms.h"

crocket_transform inverse_of(crocket_transform x) {
    x.rotation = crocket_transpose(x.rotation);
    x.translation = crocket_vec3_neg(crocket_mat3_apply(x.rotation, x.translation));
    return x;
}

crocket_vec3 vec3_sub(crocket_vec3 a, crocket_vec3 b) {
    return crocket_vec3_add(a, crocket_vec3_neg(b));
}

crocket_scalar vec3_length(crocket_vec3 v) {
    return crocket_sqrt(crocket_dot(v, v));
}

crocket_vec3 across_axis(crocket_vec3 v) {
    v.at[2] = crocket_like(v.at[2], 0);
    return v;
}

crocket_vec3 direction_of(crocket_vec3 v) {
    crocket_scalar length = vec3_length(v), zero = crocket_like(length, 0);
    return crocket_vec3_scale(v,
                              crocket_select(crocket_less(zero, length),
                                             crocket_div(crocket_like(length, 1), length), zero));
}

crocket_vec3 nudged_off_zero(crocket_vec3 v) {
    crocket_scalar nudge = crocket_like(v.at[0], 1e-18);
    v.at[0] = crocket_add(v.at[0], crocket_select(crocket_less(v.at[0], crocket_like(nudge, 0)),
                                                  crocket_neg(nudge), nudge));
    return v;
}

crocket_vec3 velocity_at(crocket_motion twist, crocket_vec3 point) {
    return crocket_cross_add(twist.angular, point, twist.linear);
}

void pick_record(crocket_trace *trace, const void *records, int count, crocket_scalar index,
                 crocket_array picked) {
    const crocket_scalar *scalars = records;
    crocket_array column = crocket_array_new(trace, (size_t)count);
    for (size_t part = 0; part < picked.count; part++) {
        for (size_t i = 0; i < column.count; i++)
            column.at[i] = scalars[i * picked.count + part];
        picked.at[part] = crocket_pick(column, index);
    }
}

crocket_scalar pick_number(crocket_trace *trace, const int *numbers, int count,
                           crocket_scalar index) {
    crocket_array column = crocket_array_new(trace, (size_t)count);
    for (int i = 0; i < count; i++)
        column.at[i] = crocket_u32(trace, (uint32_t)numbers[i]);
    return crocket_pick(column, index);
}
