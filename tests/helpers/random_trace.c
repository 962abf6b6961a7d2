/* The moves on fields, scans, loops and maps. */
#include "tangle.h"

enum { MOST_TREE_ITEMS = 37, MOVES = 45 };

int below(tangle *t, int count) {
    return (int)random_between(&t->seed, 0, count);
}

/* Mostly a recent value, so that chains grow long; sometimes a plain one in place of a field. */
crocket_scalar any(tangle *t, int domain) {
    domain = below(t, 6) ? domain : PLAIN;
    int count = (int)t->pools[domain].count;
    crocket_scalar x =
        t->pools[domain].at[count - 1 - below(t, below(t, 3) && count > 3 ? 3 : count)];
    return below(t, 3) ? x : crocket_neg(x);
}

static crocket_scalar constant(tangle *t) {
    return crocket_real(t->trace, below(t, 3) ? random_between(&t->seed, -1, 1) : below(t, 2));
}

void keep(tangle *t, int domain, crocket_scalar x) {
    x = crocket_cast(x, CROCKET_REAL);
    x = below(t, 2)
            ? crocket_sin(x)
            : crocket_min(crocket_max(x, crocket_real(t->trace, -4)), crocket_real(t->trace, 4));
    PUSH(test_memory, t->pools[domain], x);
}

crocket_scalar mix(tangle *t, int domain, crocket_scalar with) {
    crocket_scalar a = any(t, domain), b = any(t, domain);
    return below(t, 4) ? crocket_mul_add(a, with, b) : crocket_select(crocket_less(a, b), with, a);
}

crocket_scalar whole_number(tangle *t, int domain, double scale) {
    crocket_scalar size = crocket_abs(any(t, domain));
    return crocket_cast(crocket_mul(size, crocket_real(t->trace, scale)), CROCKET_U32);
}

static crocket_scalar in_any_type(tangle *t, int domain, bool or_bool) {
    crocket_scalar x = any(t, domain);
    switch (below(t, or_bool ? 7 : 6)) {
    case 0: return crocket_cast(x, CROCKET_F64);
    case 1: return crocket_cast(x, CROCKET_F32);
    case 2: return whole_number(t, domain, 2);
    case 6: return crocket_not(crocket_less(x, any(t, domain)));
    default: return x;
    }
}

static crocket_scalar listed_field(tangle *t, int domain, bool of_constants) {
    crocket_array items = crocket_array_new(t->trace, (size_t)t->counts[domain]);
    for (size_t i = 0; i < items.count; i++)
        items.at[i] = of_constants || !below(t, 5) ? constant(t) : any(t, PLAIN);
    return crocket_field(t->domains[domain], items);
}

static void take(tangle *t, int from, int to) {
    crocket_scalar x = in_any_type(t, from, true), index = whole_number(t, to, t->counts[from]);
    crocket_array items = crocket_array_new(t->trace, (size_t)t->counts[to]);
    for (size_t i = 0; i < items.count; i++)
        items.at[i] = crocket_u32(t->trace, (uint32_t)below(t, t->counts[from]));
    if (below(t, 3))
        index = to == PLAIN ? items.at[0] : crocket_field(t->domains[to], items);
    else /* a constant index may not be out of range */
        index = crocket_min(index, crocket_u32(t->trace, (uint32_t)t->counts[from] - 1));
    crocket_take(CROCKET_ALL(x), index);
    keep(t, to, x);
}

static void sum(tangle *t, int domain) {
    crocket_scalar terms[WIDTH];
    crocket_array some = {terms, 1 + (size_t)below(t, WIDTH)};
    for (size_t i = 0; i < some.count; i++)
        terms[i] = some.count == 1 ? in_any_type(t, domain, false) : any(t, domain);
    (below(t, 2) ? crocket_sum_down : crocket_sum_up)(t->domains[domain], some);
    if (!below(t, 3))
        crocket_sum_up(t->domains[domain], some);
    for (size_t i = 0; i < some.count; i++)
        keep(t, domain, terms[i]);
}

static void scan(tangle *t, int domain) {
    crocket_scalar in[2], out[2];
    in[0] = any(t, domain);
    in[1] = any(t, domain);
    (below(t, 2) ? crocket_scan_down : crocket_scan_up)(t->domains[domain], CROCKET_ALL(in));
    out[0] = crocket_sin(mix(t, domain, in[1]));
    out[1] = below(t, 3)   ? crocket_cos(crocket_add(in[0], out[0]))
             : below(t, 2) ? in[0]
                           : any(t, domain);
    crocket_scalar aside = mix(t, domain, in[0]);
    crocket_scan_end(t->trace, CROCKET_ALL(out));
    keep(t, domain, in[1]);
    keep(t, domain, aside);
    keep(t, domain, out[0]);
}

tangle_scope enter_scope(tangle *t) {
    for (int domain = 0; domain < DOMAINS; domain++)
        t->scope.pool_counts[domain] = t->pools[domain].count;
    tangle_scope outside = t->scope;
    t->scope.depth++;
    return outside;
}

void leave_scope(tangle *t, tangle_scope outside) {
    t->scope = outside;
    for (int domain = 0; domain < DOMAINS; domain++)
        t->pools[domain].count = outside.pool_counts[domain];
}

static void loop(tangle *t) {
    tangle_scope outside = enter_scope(t);
    crocket_scalar state[WIDTH], count = whole_number(t, PLAIN, 3);
    count = crocket_min(count, crocket_u32(t->trace, 3));
    for (int i = 0; i < WIDTH; i++)
        state[i] = any(t, PLAIN);
    bool is_map = !below(t, 3);
    crocket_scalar round = is_map ? crocket_map(count) : crocket_loop(count, CROCKET_ALL(state));
    keep(t, PLAIN, round);
    for (int i = 0; i < WIDTH; i++)
        PUSH(test_memory, t->pools[PLAIN], state[i]);
    t->scope.may_store &= !is_map;
    t->scope.writable = is_map ? 0 : t->scope.writable;
    keep(t, JOINTS, mix(t, JOINTS, listed_field(t, JOINTS, false)));
    for (int moves = below(t, 8); moves > 0; moves--)
        random_move(t);
    take(t, JOINTS, PLAIN);
    for (int i = 0; i < WIDTH; i++)
        state[i] = any(t, PLAIN);
    crocket_scalar stops = crocket_less(state[0], state[1]);
    if (!is_map)
        crocket_loop_end_if(stops, CROCKET_ALL(state));
    else if (below(t, 2))
        crocket_reduce_any(stops, CROCKET_ALL(state));
    else
        crocket_reduce_argmin(state[2], CROCKET_ALL(state));

    leave_scope(t, outside);
    for (int i = 0; i < WIDTH; i++)
        keep(t, PLAIN, state[i]);
}

void random_move(tangle *t) {
    if (t->other_move && below(t, 3)) {
        t->other_move(t);
        return;
    }
    int field = JOINTS + below(t, 2), domain = below(t, DOMAINS), kind = below(t, 12);
    if (kind < 3) {
        take(t, field, domain);
    } else if (kind == 3) {
        keep(t, field, mix(t, field, listed_field(t, field, below(t, 2))));
    } else if (kind == 4) {
        sum(t, field);
    } else if (kind == 5) {
        scan(t, field);
    } else if (kind == 6 && t->scope.depth < 2) {
        loop(t);
    } else if (kind == 7 && t->scope.may_store) {
        crocket_scalar index = whole_number(t, PLAIN, WIDTH);
        crocket_scalar value = any(t, PLAIN);
        if (!crocket_is_known(index, NULL)) /* a fixed element may be stored only once */
            crocket_store(t->log, index, value);
    } else if (kind == 8) {
        crocket_array choices = {t->pools[PLAIN].at, t->pools[PLAIN].count};
        keep(t, domain, crocket_pick(choices, whole_number(t, domain, 9)));
    } else {
        keep(t, domain, mix(t, domain, any(t, domain)));
    }
}

void begin_tangle(tangle *t, int tree_items) {
    crocket_trace *trace = t->trace;
    int parents[MOST_TREE_ITEMS];
    for (int i = 0; i < tree_items; i++)
        parents[i] = below(t, i + 1) - 1;
    t->domains[JOINTS] = crocket_joints(trace);
    t->domains[TREE] = crocket_domain_new(trace, (size_t)tree_items, parents, NULL);
    t->counts[PLAIN] = 1;
    t->counts[JOINTS] = crocket_robot_describe(crocket_trace_robot(trace))->joint_count;
    t->counts[TREE] = tree_items;
    t->scope.may_store = true;

    crocket_array q = crocket_configuration_input(trace, "q");
    for (size_t i = 0; i < q.count; i++)
        PUSH(test_memory, t->pools[PLAIN], q.at[i]);
    keep(t, JOINTS, crocket_joint_rates(trace, q));
    keep(t, TREE, listed_field(t, TREE, false));
    t->log = crocket_declare(trace, "log", CROCKET_OUTPUT, CROCKET_REAL,
                             (crocket_shape){1, {WIDTH}, false});
    for (uint32_t i = 0; i < WIDTH; i++)
        crocket_store(t->log, crocket_u32(trace, i), q.at[0]);
}

void end_tangle(tangle *t) {
    for (int domain = 0; domain < DOMAINS; domain++) {
        crocket_array out = crocket_array_new(t->trace, 2 * (size_t)t->counts[domain] + 2);
        for (size_t i = 0; i < out.count; i++) {
            out.at[i] = below(t, 9) ? any(t, domain) : constant(t);
            crocket_take_item(CROCKET_ALL(out.at[i]), (int)i % t->counts[domain]);
        }
        crocket_output(t->trace, (const char *[]){"plain", "joints", "tree"}[domain], out);
    }
}

static void trace_tangle(crocket_trace *trace, void *seed) {
    tangle t = {trace, .seed = *(uint64_t *)seed};
    begin_tangle(&t, MOST_TREE_ITEMS);
    for (int i = 0; i < MOVES; i++)
        random_move(&t);
    end_tangle(&t);
}

const crocket_kernel *random_kernel(const crocket_robot *robot, uint64_t seed,
                                    const char *settings) {
    return trace_kernel_with(robot, arena_printf(test_memory, "tangle%u", (unsigned)seed),
                             trace_tangle, &seed, settings);
}
