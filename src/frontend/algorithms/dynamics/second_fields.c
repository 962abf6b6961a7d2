/* The second derivatives of inverse dynamics as fields over the pairs and the triples of axes. Each
 * value is computed once, and a thread folds each triple's own zeros. The code of a thread, and the
 * shared memory of lanes, grow with the triples, so this is for small robots. */
#include "frontend/algorithms/dynamics/item_sums.h"
#include "frontend/algorithms/dynamics/second_derivatives.h"

/* A floating quadruped has 18 coordinates and 1512 triples. */
enum { MOST_COORDINATES = 24, MOST_TRIPLES = 2500 };

static int depth_of(const crocket_robot *robot, int axis) {
    int depth = 0;
    for (int k = last_axis(robot, axis); k >= 0; k = crocket_robot_joint(robot, k)->parent)
        depth++;
    return depth;
}

bool has_few_triples(const crocket_robot *robot) {
    const crocket_robot_info *info = crocket_robot_describe(robot);
    int count = 0;
    for (int lower = 0; lower < info->joint_count && count <= MOST_TRIPLES; lower++)
        for (int upper = last_axis(robot, lower); upper >= 0;
             upper = crocket_robot_joint(robot, upper)->parent)
            count += depth_of(robot, upper) +
                     (upper < first_axis(robot, lower) ? depth_of(robot, lower) : 0);
    return info->n_v <= MOST_COORDINATES && count <= MOST_TRIPLES;
}

typedef struct {
    crocket_trace *trace;
    const crocket_robot *robot;
    joint_terms joints;
    item_sums *tensors[TENSORS];
} assembly;

/* With the number of each one's pair (i, j). */
typedef struct {
    int count;
    int *i, *j, *k, *pair;
} triple_list;

/* The triples of one kind make a domain, so that lanes fold the zeros that they all have. Most of a
 * legged robot's have their k in the base. */
typedef enum {
    PLAIN,
    TURNING, /* i < k */
    BASE_TURN,
    BASE_SLIDE,
    INNER_TURN, /* j is in the base too */
    INNER_SLIDE,
    KINDS,
} triple_kind;

static triple_kind kind_of(const crocket_robot *robot, int i, int j, int k) {
    int first = first_axis(robot, k), freedom = crocket_robot_joint(robot, k)->freedom;
    if (freedom < 0 || crocket_robot_joint(robot, first)->parent >= 0)
        return i < first ? TURNING : PLAIN;
    if (first == first_axis(robot, j))
        return freedom < 3 ? INNER_SLIDE : INNER_TURN;
    return freedom < 3 ? BASE_SLIDE : BASE_TURN;
}

/* A base's parent is at rest, so its dS is zero, and its ddS is gravity's alone. */
static axis_rates with_zeros_of(triple_kind kind, axis_rates k) {
    crocket_vec3 zero = crocket_vec3_zero_like(k.s.angular.at[0]);
    if (kind != PLAIN && kind != TURNING)
        k.ds.angular = k.dds.angular = zero;
    if (kind == BASE_SLIDE || kind == INNER_SLIDE)
        k.s.angular = k.twice_ds.angular = k.dds.linear = zero;
    return k;
}

static triple_list list_triples(const assembly *a, pair_list pairs, triple_kind kind) {
    size_t most = MOST_TRIPLES;
    int *columns = crocket_trace_allocate(a->trace, 4 * most, sizeof(int));
    triple_list all = {0, columns, columns + most, columns + 2 * most, columns + 3 * most};
    for (int p = 0; p < pairs.count; p++)
        for (int k = last_axis(a->robot, pairs.j[p]); k >= 0;
             k = crocket_robot_joint(a->robot, k)->parent)
            if (kind_of(a->robot, pairs.i[p], pairs.j[p], k) == kind) {
                all.i[all.count] = pairs.i[p];
                all.j[all.count] = pairs.j[p];
                all.k[all.count] = k;
                all.pair[all.count++] = p;
            }
    return all;
}

static joint_terms joints_at(const assembly *a, crocket_domain domain, const int *axes, int count) {
    joint_terms terms = a->joints;
    crocket_take(CROCKET_ALL(terms), index_field(a->trace, domain, axes, count));
    return terms;
}

typedef struct {
    crocket_scalar field;
    int item;
    double share;
} contribution;

/* A mimic joint's share goes to its leader's coordinate. */
static void add_entry(const assembly *a, tensor which, int i, int j, int k, contribution value) {
    size_t element = 0;
    const int axes[] = {i, j, k};
    for (int place = 0; place < 3; place++) {
        const crocket_joint_info *joint = crocket_robot_joint(a->robot, axes[place]);
        element = element * (size_t)crocket_robot_describe(a->robot)->n_v + (size_t)joint->v_index;
        value.share *= joint->multiplier;
    }
    add_item(a->tensors[which], element, value.share, value.field, value.item);
}

static void add_triple(const assembly *a, triple_terms t, triple_list all, int item) {
    int i = all.i[item], j = all.j[item], k = all.k[item];
    bool is_above = k < first_axis(a->robot, j);
    contribution q_q = {t.q_q, item, 1}, qd_qd = {t.qd_qd, item, is_above || j == k ? 1 : 0.5},
                 mass = {t.mass, item, 1};
    add_entry(a, BY_Q_Q, i, j, k, q_q);
    add_entry(a, BY_Q_QD, i, k, j, (contribution){t.qd_q, item, 1});
    add_entry(a, BY_QD_QD, i, j, k, qd_qd);
    if (j != k)
        add_entry(a, BY_QD_QD, i, k, j, qd_qd);
    if (!is_above)
        return;
    add_entry(a, BY_Q_Q, i, k, j, q_q);
    add_entry(a, BY_Q_QD, i, j, k, (contribution){t.q_qd, item, 1});
    if (k <= i)
        add_entry(a, MASS_BY_Q, i, k, j, mass);
    if (k < i)
        add_entry(a, MASS_BY_Q, k, i, j, mass);
}

static void add_triples(const assembly *a, pair_list pairs, pair_terms ij, bool is_above,
                        triple_kind kind) {
    triple_list all = list_triples(a, pairs, kind);
    if (!all.count)
        return;
    crocket_domain domain =
        crocket_domain_new(a->trace, (size_t)all.count, NULL, is_above ? all.j : all.i);
    crocket_take(CROCKET_ALL(ij), index_field(a->trace, domain, all.pair, all.count));
    axis_rates k = with_zeros_of(kind, joints_at(a, domain, all.k, all.count).axis);
    triple_terms t = terms_of_triple(ij, k);
    if (kind == TURNING) {
        joint_terms i = joints_at(a, domain, all.i, all.count),
                    j = joints_at(a, domain, all.j, all.count);
        t = with_turning(t, &i, &j, k);
    }
    for (int item = 0; item < all.count; item++)
        add_triple(a, t, all, item);
}

static void add_pairs(const assembly *a, bool is_above) {
    pair_list pairs = list_pairs(a->trace, is_above);
    if (!pairs.count)
        return;
    crocket_domain domain =
        crocket_domain_new(a->trace, (size_t)pairs.count, NULL, is_above ? pairs.j : pairs.i);
    joint_terms i = joints_at(a, domain, pairs.i, pairs.count),
                j = joints_at(a, domain, pairs.j, pairs.count);
    pair_terms ij = (is_above ? pair_above : pair_below)(&i, &j);
    for (triple_kind kind = 0; kind < KINDS; kind++)
        add_triples(a, pairs, ij, is_above, kind);
}

void trace_rnea_second_derivatives(crocket_trace *trace, void *method) {
    if (!fits_second_derivatives(trace))
        return;
    if (!has_few_triples(crocket_trace_robot(trace))) {
        crocket_trace_fail(
            trace, CROCKET_UNSUPPORTED,
            "the second derivatives of so large a robot need the looped formulation");
        return;
    }
    crocket_array qdd;
    moving_robot robot = read_moving_robot(trace, method, "qdd", &qdd, NULL);
    assembly a = {trace, crocket_trace_robot(trace), .joints = terms_of_joints(&robot, qdd)};
    for (tensor which = 0; which < TENSORS; which++)
        a.tensors[which] = new_item_sums(trace, width_of(tensor_shape(trace)));
    add_pairs(&a, false);
    add_pairs(&a, true);
    for (tensor which = 0; which < TENSORS; which++)
        crocket_shaped_output(trace, torque_tensor_names[which], tensor_shape(trace),
                              summed_items(a.tensors[which]));
}
