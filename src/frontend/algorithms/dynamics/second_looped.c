/* The second derivatives of inverse dynamics by loops, whose code does not grow with the triples.
 * The terms of joints and pairs wait in matrices, and each element is made where it is stored. */
#include "frontend/algorithms/dynamics/second_derivatives.h"
#include "frontend/trace/unset_matrix.h"

#include <crocket/function.h>

#define WIDTH_OF(type) (sizeof(type) / sizeof(crocket_scalar))

static const crocket_robot_info *info_of(crocket_trace *trace) {
    return crocket_robot_describe(crocket_trace_robot(trace));
}

void output_joint_terms(crocket_trace *trace, joint_terms fields) {
    size_t count = (size_t)info_of(trace)->joint_count;
    crocket_array rows = crocket_array_new(trace, count * WIDTH_OF(joint_terms));
    for (size_t j = 0; j < count; j++) {
        joint_terms own = fields;
        crocket_take_item(CROCKET_ALL(own), (int)j);
        ((joint_terms *)rows.at)[j] = own;
    }
    crocket_shaped_output(trace, "joint_rows",
                          (crocket_shape){.rank = 2, .extent = {count, WIDTH_OF(joint_terms)}},
                          rows);
}

crocket_matrix new_joint_rows(crocket_trace *trace) {
    return unset_matrix(trace, CROCKET_REAL, (size_t)info_of(trace)->joint_count,
                        WIDTH_OF(joint_terms));
}

static void read_row(const second_tables *t, crocket_matrix matrix, crocket_scalar row,
                     crocket_array values) {
    row = crocket_min(row, crocket_u32(t->trace, matrix.rows - 1)); /* spares the range checks */
    for (uint32_t c = 0; c < values.count; c++)
        values.at[c] = crocket_read(matrix, row, crocket_u32(t->trace, c));
}

static joint_terms joint_at(const second_tables *t, crocket_scalar axis) {
    joint_terms terms;
    read_row(t, t->joints, axis, CROCKET_ALL(terms));
    return terms;
}

/* ---- The tables ---- */

static void note_pairs(const second_tables *t, pair_list pairs, int first_row) {
    const crocket_robot *robot = crocket_trace_robot(t->trace);
    const crocket_robot_info *info = info_of(t->trace);
    for (int p = 0; p < pairs.count; p++) {
        int i = pairs.i[p], j = pairs.j[p];
        t->pair_rows.at[i * info->joint_count + j] =
            crocket_u32(t->trace, (uint32_t)(first_row + p));
        t->ties.at[crocket_robot_joint(robot, i)->v_index * info->n_v +
                   crocket_robot_joint(robot, j)->v_index] = crocket_u32(t->trace, 1);
    }
}

static void write_pairs(const second_tables *t, pair_list pairs, int first_row, bool is_above) {
    crocket_trace *trace = t->trace;
    if (!pairs.count)
        return;
    note_pairs(t, pairs, first_row);
    crocket_scalar p = crocket_each(crocket_u32(trace, (uint32_t)pairs.count));
    joint_terms i = joint_at(t, pick_number(trace, pairs.i, pairs.count, p)),
                j = joint_at(t, pick_number(trace, pairs.j, pairs.count, p));
    pair_terms terms = (is_above ? pair_above : pair_below)(&i, &j);
    crocket_scalar row = crocket_add(p, crocket_u32(trace, (uint32_t)first_row));
    for (uint32_t c = 0; c < WIDTH_OF(pair_terms); c++)
        crocket_write(t->pairs, row, crocket_u32(trace, c), CROCKET_ALL(terms).at[c]);
    crocket_each_end(trace);
}

static void list_axes(second_tables *t) {
    crocket_trace *trace = t->trace;
    const crocket_robot *robot = crocket_trace_robot(trace);
    int count = info_of(trace)->joint_count, n = info_of(trace)->n_v;
    t->first_axes = crocket_array_new(trace, (size_t)count);
    t->axes = crocket_array_new(trace, (size_t)count);
    t->multipliers = crocket_array_new(trace, (size_t)count);
    t->starts = crocket_array_new(trace, (size_t)n + 1);
    uint32_t place = 0;
    for (int c = 0; c <= n; c++) {
        t->starts.at[c] = crocket_u32(trace, place);
        for (int j = 0; j < count; j++) {
            if (crocket_robot_joint(robot, j)->v_index != c)
                continue;
            t->first_axes.at[j] = crocket_u32(trace, (uint32_t)first_axis(robot, j));
            t->axes.at[place] = crocket_u32(trace, (uint32_t)j);
            t->multipliers.at[place++] =
                crocket_real(trace, crocket_robot_joint(robot, j)->multiplier);
        }
    }
}

second_tables tabulate_pairs(crocket_trace *trace, crocket_matrix joints) {
    pair_list below = list_pairs(trace, false), above = list_pairs(trace, true);
    uint32_t count = (uint32_t)(below.count + above.count);
    /* Lanes that read rows of an odd length meet in fewer banks. */
    second_tables t = {trace, joints,
                       .pairs = unset_matrix(trace, CROCKET_REAL, count, WIDTH_OF(pair_terms) | 1)};
    list_axes(&t);
    t.pair_rows = repeated(trace, crocket_u32(trace, count), t.axes.count * t.axes.count);
    size_t n = (size_t)info_of(trace)->n_v;
    t.ties = repeated(trace, crocket_u32(trace, 0), n * n);
    write_pairs(&t, below, 0, false);
    write_pairs(&t, above, below.count, true);
    return t;
}

/* ---- An element, by axes ---- */

static crocket_scalar row_of_pair(const second_tables *t, crocket_scalar i, crocket_scalar j) {
    return crocket_pick(t->pair_rows,
                        crocket_mul_add(i, crocket_u32(t->trace, (uint32_t)t->axes.count), j));
}

static crocket_scalar are_on_one_path(const second_tables *t, triple_index x) {
    crocket_scalar last = crocket_max(row_of_pair(t, x.i, x.j), row_of_pair(t, x.i, x.k));
    return crocket_less(crocket_max(last, row_of_pair(t, x.j, x.k)),
                        crocket_u32(t->trace, t->pairs.rows));
}

/* k < j, for axes on one path. */
static crocket_scalar lies_above(const second_tables *t, crocket_scalar k, crocket_scalar j) {
    return crocket_less(k, next_quaternion_joint(t->trace, 0) ? crocket_pick(t->first_axes, j) : j);
}

/* With j and k exchanged if `swaps`. After that, k <= j. */
static triple_terms triple_at(const second_tables *t, triple_index x, crocket_scalar swaps) {
    x = (triple_index){x.i, crocket_select(swaps, x.k, x.j), crocket_select(swaps, x.j, x.k)};
    pair_terms ij;
    read_row(t, t->pairs, row_of_pair(t, x.i, x.j), CROCKET_ALL(ij));
    joint_terms i = joint_at(t, x.i), j = joint_at(t, x.j), k = joint_at(t, x.k);
    triple_terms terms = terms_of_triple(ij, k.axis), turned = with_turning(terms, &i, &j, k.axis);
    replace_if(lies_above(t, x.i, x.k), CROCKET_ALL(terms), CROCKET_ALL(turned));
    return terms;
}

static tensor_entries entries_of_axes(const second_tables *t, triple_index x) {
    crocket_scalar zero = crocket_real(t->trace, 0), k_is_above = lies_above(t, x.k, x.j);
    /* The two differ only within a joint, where the order of the derivatives matters. */
    triple_terms straight = triple_at(t, x, lies_above(t, x.j, x.k)), crossed = straight;
    tensor_entries e = {{[BY_Q_Q] = straight.q_q, [BY_QD_QD] = straight.qd_qd}};
    if (next_quaternion_joint(t->trace, 0)) {
        crossed = triple_at(t, x, crocket_not(k_is_above));
        e.of[BY_QD_QD] =
            crocket_mul(crocket_like(zero, 0.5), crocket_add(straight.qd_qd, crossed.qd_qd));
    }
    e.of[BY_Q_QD] = crocket_select(k_is_above, crossed.q_qd, crossed.qd_q);

    triple_index mass = {crocket_max(x.i, x.j), x.k, crocket_min(x.i, x.j)};
    crocket_scalar never = crocket_constant(t->trace, CROCKET_BOOL, 0);
    e.of[MASS_BY_Q] =
        crocket_select(lies_above(t, mass.k, mass.j), triple_at(t, mass, never).mass, zero);
    return e;
}

/* ---- An element, by coordinates ---- */

static bool has_mimic_joints(const second_tables *t) {
    return t->axes.count >= t->starts.count;
}

/* Opens a loop over the axes that a coordinate moves, if any coordinate moves several. */
static crocket_scalar for_axes_of(const second_tables *t, crocket_scalar coordinate,
                                  crocket_scalar *weight, tensor_entries *sums) {
    if (!has_mimic_joints(t))
        return crocket_pick(t->axes, coordinate);
    crocket_scalar start = crocket_pick(t->starts, coordinate),
                   end = crocket_pick(t->starts, crocket_add(coordinate, crocket_like(start, 1)));
    crocket_scalar place =
        crocket_add(start, crocket_loop(crocket_sub(end, start), CROCKET_ALL(*sums)));
    crocket_suggest_rounds(t->trace, (double)t->axes.count / (double)(t->starts.count - 1));
    *weight = crocket_mul(*weight, crocket_pick(t->multipliers, place));
    return crocket_pick(t->axes, place);
}

double share_of_pairs(const second_tables *tables) {
    return tables->pairs.rows / (double)tables->pair_rows.count;
}

tensor_entries entries_at(const second_tables *tables, triple_index coordinates) {
    crocket_trace *trace = tables->trace;
    tensor_entries sums;
    crocket_set_zero(trace, CROCKET_ALL(sums));
    crocket_scalar weight = crocket_real(trace, 1);
    triple_index x;
    x.i = for_axes_of(tables, coordinates.i, &weight, &sums);
    x.j = for_axes_of(tables, coordinates.j, &weight, &sums);
    x.k = for_axes_of(tables, coordinates.k, &weight, &sums);
    crocket_if(are_on_one_path(tables, x), CROCKET_ALL(sums));
    crocket_suggest_rounds(trace, share_of_pairs(tables));
    tensor_entries own = entries_of_axes(tables, x);
    for (tensor which = 0; which < TENSORS; which++)
        sums.of[which] = crocket_mul_add(weight, own.of[which], sums.of[which]);
    crocket_if_end(trace, CROCKET_ALL(sums));
    for (int open = 0; open < 3 && has_mimic_joints(tables); open++)
        crocket_loop_end(trace, CROCKET_ALL(sums));
    return sums;
}

crocket_scalar are_tied(const second_tables *tables, crocket_scalar a, crocket_scalar b) {
    crocket_scalar n = crocket_like(a, info_of(tables->trace)->n_v);
    return crocket_cast(crocket_pick(tables->ties, crocket_mul_add(a, n, b)), CROCKET_BOOL);
}

triple_index index_of_element(crocket_trace *trace, crocket_scalar element) {
    crocket_scalar n = crocket_u32(trace, (uint32_t)info_of(trace)->n_v),
                   row = crocket_div(element, n), i = crocket_div(row, n);
    return (triple_index){i, crocket_sub(row, crocket_mul(i, n)),
                          crocket_sub(element, crocket_mul(row, n))};
}

bool served_without_joints(crocket_trace *trace, void *method, const char *third,
                           const char *const names[TENSORS]) {
    if (info_of(trace)->joint_count)
        return false;
    crocket_array nothing;
    read_moving_robot(trace, method, third, &nothing, NULL);
    for (tensor which = 0; which < TENSORS; which++)
        crocket_shaped_output(trace, names[which], tensor_shape(trace), nothing);
    return true;
}

static void trace_joint_terms(crocket_trace *trace, void *method) {
    crocket_array qdd;
    moving_robot robot = read_moving_robot(trace, method, "qdd", &qdd, NULL);
    output_joint_terms(trace, terms_of_joints(&robot, qdd));
}

/* The joints' terms are a function, so that lanes share the joints. Its inputs become ours. */
void trace_looped_rnea_second_derivatives(crocket_trace *trace, void *method) {
    if (!fits_second_derivatives(trace) ||
        served_without_joints(trace, method, "qdd", torque_tensor_names))
        return;
    crocket_matrix joints = new_joint_rows(trace);
    crocket_function_call(
        crocket_function_trace(trace, "joint_terms", trace_joint_terms, method), NULL,
        (crocket_row_argument[]){{"joint_rows", joints, crocket_u32(trace, 0)}, {0}});
    second_tables tables = tabulate_pairs(trace, joints);

    crocket_port ports[TENSORS];
    for (tensor which = 0; which < TENSORS; which++)
        ports[which] = crocket_declare(trace, torque_tensor_names[which], CROCKET_OUTPUT,
                                       CROCKET_REAL, tensor_shape(trace));
    crocket_scalar element =
        crocket_each(crocket_u32(trace, (uint32_t)width_of(tensor_shape(trace))));
    tensor_entries entries = entries_at(&tables, index_of_element(trace, element));
    for (tensor which = 0; which < TENSORS; which++)
        crocket_store(ports[which], element, entries.of[which]);
    crocket_each_end(trace);
}
