/* Rigid and articulated inertias. Symmetric blocks are worked out in full; dead-code elimination
 * drops the triangle that is not kept. */
#include <crocket/trace.h>

static crocket_sym3 sym3_add(crocket_sym3 a, crocket_sym3 b) {
    a.diagonal = crocket_vec3_add(a.diagonal, b.diagonal);
    a.off = crocket_vec3_add(a.off, b.off);
    return a;
}

static crocket_sym3 sym3_outer_add(crocket_vec3 a, crocket_vec3 b, crocket_sym3 sum) {
    return crocket_sym3_of(crocket_outer_add(a, b, crocket_sym3_full(sum)));
}

static crocket_mat3 rotational_inertia(crocket_inertia inertia) {
    return crocket_trace_complement(crocket_sym3_full(inertia.second_moment));
}

/* [p] m + sum, where [p] v = p x v. */
static crocket_mat3 cross_columns_add(crocket_vec3 p, crocket_mat3 m, crocket_mat3 sum) {
    for (int i = 0; i < 3; i++)
        sum.column[i] = crocket_cross_add(p, m.column[i], sum.column[i]);
    return sum;
}

crocket_inertia crocket_spatial_inertia_add(crocket_inertia a, crocket_inertia b) {
    CROCKET_OP ("spatial_inertia_add", a, CROCKET_ALL(a), CROCKET_ALL(b)) {
        a.mass = crocket_add(a.mass, b.mass);
        a.first_moment = crocket_vec3_add(a.first_moment, b.first_moment);
        a.second_moment = sym3_add(a.second_moment, b.second_moment);
    }
    return a;
}

crocket_inertia crocket_spatial_inertia_transform(crocket_transform x, crocket_inertia inertia) {
    CROCKET_OP ("spatial_inertia_transform", inertia, CROCKET_ALL(x), CROCKET_ALL(inertia)) {
        /* With h turned: h + m p, and R K R' + p h' + (h + m p) p'. */
        crocket_vec3 p = x.translation, h = crocket_mat3_apply(x.rotation, inertia.first_moment);
        crocket_sym3 k = crocket_sym3_rotate(x.rotation, inertia.second_moment);
        inertia.first_moment = crocket_vec3_scale_add(p, inertia.mass, h);
        inertia.second_moment = sym3_outer_add(inertia.first_moment, p, sym3_outer_add(p, h, k));
    }
    return inertia;
}

crocket_force crocket_spatial_inertia_mul(crocket_inertia inertia, crocket_motion m) {
    crocket_vec3 zero = crocket_vec3_zero_like(inertia.mass);
    return crocket_spatial_inertia_mul_add(inertia, m, (crocket_force){zero, zero});
}

/* (I w + h x v, m v + w x h) */
crocket_force crocket_spatial_inertia_mul_add(crocket_inertia inertia, crocket_motion m,
                                              crocket_force sum) {
    CROCKET_OP ("spatial_inertia_mul", sum, CROCKET_ALL(inertia), CROCKET_ALL(m),
                CROCKET_ALL(sum)) {
        sum.angular = crocket_mat3_apply_add(rotational_inertia(inertia), m.angular, sum.angular);
        sum.angular = crocket_cross_add(inertia.first_moment, m.linear, sum.angular);
        sum.linear = crocket_cross_add(m.angular, inertia.first_moment, sum.linear);
        sum.linear = crocket_vec3_scale_add(m.linear, inertia.mass, sum.linear);
    }
    return sum;
}

/* [I, [h]; [h]', m] + sum */
crocket_articulated crocket_articulated_add_rigid(crocket_inertia rigid, crocket_articulated sum) {
    CROCKET_OP ("articulated_add_rigid", sum, CROCKET_ALL(rigid), CROCKET_ALL(sum)) {
        sum.angular = sym3_add(crocket_sym3_of(rotational_inertia(rigid)), sum.angular);
        for (int i = 0; i < 3; i++) {
            int j = (i + 1) % 3, k = (i + 2) % 3;
            crocket_vec3 *columns = sum.coupling.column;
            columns[j].at[k] = crocket_add(columns[j].at[k], rigid.first_moment.at[i]);
            columns[k].at[j] = crocket_sub(columns[k].at[j], rigid.first_moment.at[i]);
            sum.linear.diagonal.at[i] = crocket_add(sum.linear.diagonal.at[i], rigid.mass);
        }
    }
    return sum;
}

crocket_articulated crocket_articulated_transform(crocket_transform x,
                                                  crocket_articulated inertia) {
    CROCKET_OP ("articulated_transform", inertia, CROCKET_ALL(x), CROCKET_ALL(inertia)) {
        crocket_mat3 a = crocket_sym3_full(crocket_sym3_rotate(x.rotation, inertia.angular));
        crocket_mat3 b = crocket_mat3_rotate(x.rotation, inertia.coupling);
        inertia.linear = crocket_sym3_rotate(x.rotation, inertia.linear);

        /* B2 = B + [p] C, and A2 = (A + [p] B')' + [p] B2'. */
        inertia.coupling = cross_columns_add(x.translation, crocket_sym3_full(inertia.linear), b);
        a = crocket_transpose(cross_columns_add(x.translation, crocket_transpose(b), a));
        a = cross_columns_add(x.translation, crocket_transpose(inertia.coupling), a);
        inertia.angular = crocket_sym3_of(a);
    }
    return inertia;
}

crocket_force crocket_articulated_mul(crocket_articulated inertia, crocket_motion m) {
    crocket_force out;
    CROCKET_OP ("articulated_mul", out, CROCKET_ALL(inertia), CROCKET_ALL(m)) {
        out.angular = crocket_mat3_apply(crocket_sym3_full(inertia.angular), m.angular);
        out.angular = crocket_mat3_apply_add(inertia.coupling, m.linear, out.angular);
        out.linear = crocket_mat3_apply(crocket_transpose(inertia.coupling), m.angular);
        out.linear =
            crocket_mat3_apply_add(crocket_sym3_full(inertia.linear), m.linear, out.linear);
    }
    return out;
}

/* block - u w', with the rows and columns of the unit axis cleared. */
static crocket_mat3 project_block(crocket_mat3 block, crocket_vec3 u, crocket_vec3 w,
                                  crocket_vec3 row_axis, crocket_vec3 column_axis) {
    block = crocket_outer_add(crocket_vec3_neg(u), w, block);
    crocket_scalar one = crocket_like(u.at[0], 1);
    for (int column = 0; column < 3; column++)
        for (int row = 0; row < 3; row++) {
            crocket_scalar cleared = crocket_max(row_axis.at[row], column_axis.at[column]);
            crocket_scalar *entry = &block.column[column].at[row];
            *entry = crocket_mul(*entry, crocket_sub(one, cleared));
        }
    return block;
}

crocket_articulated crocket_articulated_project(crocket_articulated inertia, crocket_motion axis,
                                                crocket_force u, crocket_force w) {
    CROCKET_OP ("articulated_project", inertia, CROCKET_ALL(inertia), CROCKET_ALL(axis),
                CROCKET_ALL(u), CROCKET_ALL(w)) {
        crocket_mat3 a = crocket_sym3_full(inertia.angular), c = crocket_sym3_full(inertia.linear);
        a = project_block(a, u.angular, w.angular, axis.angular, axis.angular);
        c = project_block(c, u.linear, w.linear, axis.linear, axis.linear);
        inertia.coupling =
            project_block(inertia.coupling, u.angular, w.linear, axis.angular, axis.linear);
        inertia.angular = crocket_sym3_of(a);
        inertia.linear = crocket_sym3_of(c);
    }
    return inertia;
}
