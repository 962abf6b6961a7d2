/* The order of a thread's steps: for this trace, this listing. Then what the split tier makes of
 * traces with arrays. */
#include "suites.h"

#include "frontend/trace/tracer.h"
#include "ir/passes/unroll.h"
#include "sched/split/split.h"
#include "sched/storage.h"
#include "sched/verify/versions.h"

#include <crocket/function.h>

/* Joint 0 carries joints 1 and 2. */
static const char fork_urdf[] =
    "<robot name='fork'><link name='w'/><link name='a'/><link name='b'/><link name='c'/>"
    "<joint name='0' type='continuous'><parent link='w'/><child link='a'/></joint>"
    "<joint name='1' type='continuous'><parent link='a'/><child link='b'/></joint>"
    "<joint name='2' type='continuous'><parent link='a'/><child link='c'/></joint></robot>";

static const ir_outline *recorded(crocket_trace_function *function, void *context) {
    FAIL_ON_RAISE;
    trace_part part = {.name = "test", .function = function, .context = context};
    return trace_record(test_memory, parse_robot(fork_urdf, NULL), &part, 1, (crocket_settings){0});
}

static thread_schedule *ordered(crocket_trace_function *function, void *context, lap_choice lap) {
    return order_for_thread(test_memory, ir_unroll(test_memory, recorded(function, context)), lap);
}

/* An op's name for each step, with its joint or its array. */
static const char *listing_of(const thread_schedule *order) {
    const ir_graph *graph = order->outline->graph;
    text out = text_new(test_memory);
    for (uint32_t s = 0; s < order->steps.count; s++) {
        step_kind kind = order->steps.at[s].kind;
        const ir_node *node = &graph->nodes.at[order->steps.at[s].node];
        uint32_t array = node->op == IR_READ ? ir_get(graph, node->args[0])->array : node->array;
        text_printf(&out, "%s%s", s ? " " : "",
                    kind == STEP_STATEMENT ? ir_ops[node->op].name
                    : kind == STEP_OPEN    ? "{"
                                           : "}");
        if (array)
            text_printf(&out, ":%c", 'a' + array - 1);
        else if (has_a_stop(node) && ir_ops[node->op].operand_types)
            text_printf(&out, "@%d", node->tag.joint);
    }
    return out.chars;
}

/* The first array that does not hold the version that a step means, or 0. */
static uint32_t stale_array(const thread_schedule *order) {
    uint32_t *held = NEW(test_memory, uint32_t, order->outline->graph->arrays.count), array = 0;
    for (uint32_t s = 0; s < order->steps.count && !array; s++)
        array = replay_versions(order->outline, &order->steps.at[s], held);
    return array;
}

/* ---- Traces ---- */

static crocket_scalar number(crocket_trace *t, const char *name) {
    return crocket_input(t, name, 1).at[0];
}

static crocket_scalar at(crocket_matrix m, crocket_scalar row) {
    return crocket_read(m, row, crocket_like(row, 0));
}

static void put(crocket_matrix m, crocket_scalar row, crocket_scalar value) {
    crocket_write(m, row, crocket_like(row, 0), value);
}

/* Eight rows, which hold their numbers. In a listing it is "array { cast write }". */
static crocket_matrix counting(crocket_trace *t) {
    crocket_matrix m = crocket_matrix_new(t, CROCKET_REAL, 8, 1);
    crocket_scalar k = crocket_each(crocket_u32(t, 8));
    put(m, k, crocket_cast(k, CROCKET_REAL));
    crocket_each_end(t);
    return m;
}

static void output(crocket_trace *t, crocket_scalar y) {
    crocket_output(t, "y", CROCKET_ALL(y));
}

static crocket_array items_of(crocket_trace *t, crocket_scalar field) {
    crocket_array items = crocket_array_new(t, 3);
    for (int j = 0; j < 3; j++) {
        items.at[j] = field;
        crocket_take_item(CROCKET_ALL(items.at[j]), j);
    }
    return items;
}

/* The example of tour.c: down the tree, up, and down again. */
static void trace_three_passes(crocket_trace *t, void *context) {
    (void)context;
    crocket_scalar x = number(t, "x"), v = x, f = x, a = x;
    crocket_scalar rate = crocket_joint_rates(t, crocket_tangent_input(t, "qd"));
    crocket_scan_down(crocket_joints(t), CROCKET_ALL(v));
    v = crocket_mul(v, rate);
    crocket_scan_end(t, CROCKET_ALL(v));
    crocket_scan_up(crocket_joints(t), CROCKET_ALL(f));
    f = crocket_max(v, f);
    crocket_scan_end(t, CROCKET_ALL(f));
    a = f;
    crocket_take_item(CROCKET_ALL(a), 0);
    crocket_scan_down(crocket_joints(t), CROCKET_ALL(a));
    a = crocket_div(a, rate);
    crocket_scan_end(t, CROCKET_ALL(a));
    crocket_output(t, "y", items_of(t, a));
}

/* The example of dependence.h: nothing needs the old value until after the write. */
static void trace_late_use(crocket_trace *t, void *context) {
    (void)context;
    crocket_matrix m = counting(t);
    crocket_scalar row = crocket_u32(t, 3), old = at(m, row);
    put(m, crocket_cast(number(t, "i"), CROCKET_U32), crocket_real(t, 5));
    output(t, crocket_div(old, at(m, row)));
}

/* Likewise, where a loop consumes the version. */
static void trace_late_use_after_loop(crocket_trace *t, void *context) {
    (void)context;
    crocket_matrix m = counting(t);
    crocket_scalar row = crocket_u32(t, 3), old = at(m, row);
    put(m, crocket_each(crocket_u32(t, 8)), crocket_real(t, 5));
    crocket_each_end(t);
    output(t, crocket_div(old, at(m, row)));
}

/* The example of reads.c; and then a read whose row is read. */
static void trace_copies(crocket_trace *t, void *context) {
    (void)context;
    crocket_matrix from = counting(t), to = crocket_matrix_new(t, CROCKET_REAL, 8, 1);
    crocket_scalar i = crocket_cast(number(t, "i"), CROCKET_U32),
                   j = crocket_add(i, crocket_u32(t, 1));
    put(to, i, crocket_sqrt(at(from, i)));
    put(to, j, crocket_sqrt(at(from, j)));
    put(to, crocket_u32(t, 0), at(from, crocket_cast(at(from, j), CROCKET_U32)));
    output(t, at(to, crocket_u32(t, 2)));
}

/* Each joint's result is written at its stop, so no field is live as a whole. */
static void trace_written_field(crocket_trace *t, void *context) {
    (void)context;
    crocket_scalar v = number(t, "x"),
                   rate = crocket_joint_rates(t, crocket_tangent_input(t, "qd"));
    crocket_scan_down(crocket_joints(t), CROCKET_ALL(v));
    v = crocket_sqrt(crocket_add(v, rate));
    crocket_scan_end(t, CROCKET_ALL(v));
    crocket_matrix m = crocket_matrix_new(t, CROCKET_REAL, 3, 1);
    crocket_array items = items_of(t, v);
    for (uint32_t j = 0; j < items.count; j++)
        put(m, crocket_u32(t, j), items.at[j]);
    output(t, at(m, crocket_cast(number(t, "i"), CROCKET_U32)));
}

/* The root depends on nothing in the branch, and still stays there. */
static void trace_branch(crocket_trace *t, void *context) {
    (void)context;
    crocket_scalar x = number(t, "x"), y = x;
    crocket_if(crocket_is_finite(x), CROCKET_ALL(y));
    y = crocket_sqrt(x);
    crocket_probe("sine", crocket_sin(y));
    crocket_if_end(t, CROCKET_ALL(y));
    output(t, y);
}

static void trace_twenty_roots(crocket_trace *t, void *context) {
    (void)context;
    crocket_scalar x = number(t, "x");
    crocket_loop(crocket_u32(t, 20), CROCKET_ALL(x));
    x = crocket_sqrt(x);
    crocket_loop_end(t, CROCKET_ALL(x));
    output(t, x);
}

/* A call overwrites row 3, so the old value is read before it. */
static void trace_call(crocket_trace *t, void *context) {
    (void)context;
    crocket_matrix m = counting(t);
    crocket_scalar row = crocket_u32(t, 3), old = at(m, row);
    crocket_function_call(crocket_function_trace(t, "roots", trace_twenty_roots, NULL), NULL,
                          (crocket_row_argument[]){{"y", m, row}, {0}});
    output(t, crocket_div(old, at(m, row)));
}

static const struct {
    crocket_trace_function *function;
    const char *listing;
} listings[] = {
    {trace_three_passes,
     "load load mul@0 load mul@1 maximum@1 load mul@2 maximum@2 add@2 maximum@0 "
     "divide@0 store divide@1 store divide@2 store"},
    {trace_late_use, "array:a { cast write:a } load cast read:a write:a read:a divide store"},
    {trace_late_use_after_loop, "array:a { cast write:a } read:a { write:a } read:a divide store"},
    {trace_copies, "array:a { cast write:a } load cast read:a add read:a root array:b write:b "
                   "root write:b cast read:a write:b read:b store"},
    {trace_written_field, "load load add@0 root@0 array:a write:a load add@1 root@1 write:a "
                          "load add@2 root@2 write:a load cast read:a store"},
    {trace_call, "array:a { cast write:a } read:a call read:a divide store"},
    {trace_branch, "load is_finite cast { root } result store"},
};

START_TEST(each_trace_has_its_listing) {
    const thread_schedule *order = ordered(listings[_i].function, NULL, FIRST_LAP);
    ck_assert_str_eq(listing_of(order), listings[_i].listing);
    ck_assert_uint_eq(stale_array(order), 0);
}
END_TEST

START_TEST(a_read_after_its_version_is_gone_is_caught) {
    enum { READ = 7, WRITE };
    thread_schedule *order = ordered(trace_late_use, NULL, FIRST_LAP);
    thread_step read = order->steps.at[READ];
    order->steps.at[READ] = order->steps.at[WRITE];
    order->steps.at[WRITE] = read;
    EXPECT_CONTAINS(listing_of(order), "cast write:a read:a read:a");
    ck_assert_uint_eq(stale_array(order), 1);
}
END_TEST

/* ---- Costs ---- */

/* Row p of a triangle has 48 - p entries. */
static void trace_triangle(crocket_trace *t, void *context) {
    (void)context;
    crocket_matrix m = crocket_matrix_new(t, CROCKET_REAL, 49, 1);
    crocket_scalar p = crocket_loop(crocket_u32(t, 49), (crocket_array){0});
    crocket_scalar k = crocket_each(crocket_sub(crocket_u32(t, 48), p));
    put(m, k, crocket_add(at(m, k), number(t, "x")));
    crocket_each_end(t);
    crocket_loop_end(t, (crocket_array){0});
    output(t, at(m, crocket_u32(t, 0)));
}

START_TEST(loops_over_arrays_are_expected_to_reach_their_bounds) {
    const ir_graph *graph = recorded(trace_triangle, NULL)->graph;
    ck_assert_double_eq(expected_rounds(graph, 2), 49 * 48);
    ck_assert_double_eq(expected_rounds(recorded(trace_branch, NULL)->graph, 1), 1);
}
END_TEST

START_TEST(a_call_costs_its_function) {
    enum { CALL = 6 };
    const thread_schedule *order = ordered(trace_call, NULL, FIRST_LAP);
    ck_assert_double_ge(step_work(order, &order->steps.at[CALL]),
                        20 * instruction_count(&(ir_node){.op = IR_ROOT}));
}
END_TEST

/* ---- Random traces ---- */

enum { ARRAYS = 4, VALUES = 6, MOST_MOVES = 80 };

typedef struct {
    crocket_trace *trace;
    uint64_t seed;
    crocket_matrix arrays[ARRAYS];
    crocket_scalar values[VALUES];
    crocket_port log;
} shuffle;

static int below(shuffle *s, int count) {
    return (int)random_between(&s->seed, 0, count);
}

static void random_move(shuffle *s, int depth) {
    crocket_trace *t = s->trace;
    crocket_matrix m = s->arrays[below(s, ARRAYS)];
    crocket_scalar *value = &s->values[below(s, VALUES)], other = s->values[below(s, VALUES)];
    crocket_scalar row = crocket_cast(other, CROCKET_U32);
    int kind = below(s, depth < 2 ? 12 : 10), joint = below(s, 4) - 1;
    crocket_tag(t, joint, below(s, 2) ? CROCKET_FORWARD : CROCKET_BACKWARD);
    if (kind < 3) {
        *value = crocket_add(*value, at(m, row));
    } else if (kind < 6) {
        put(m, row, *value);
    } else if (kind < 9) {
        for (int i = below(s, 20); i >= 0; i--)
            *value = crocket_sin(*value);
    } else if (kind == 9) {
        crocket_store(s->log, row, *value);
    } else {
        kind == 10 ? crocket_if(crocket_is_finite(other), CROCKET_ALL(s->values))
                   : (void)crocket_loop(row, CROCKET_ALL(s->values));
        for (int moves = below(s, 5); moves >= 0; moves--)
            random_move(s, depth + 1);
        (kind == 10 ? crocket_if_end : crocket_loop_end)(t, CROCKET_ALL(s->values));
    }
}

static void trace_shuffle(crocket_trace *t, void *seed) {
    shuffle s = {t, *(uint64_t *)seed, .values = {{0}}};
    memcpy(s.values, crocket_input(t, "x", VALUES).at, sizeof s.values);
    s.log = crocket_declare(t, "log", CROCKET_OUTPUT, CROCKET_REAL, (crocket_shape){1, {1}, false});
    crocket_store(s.log, crocket_u32(t, 0), s.values[0]);
    for (int i = 0; i < ARRAYS; i++)
        s.arrays[i] = counting(t);
    for (int moves = below(&s, MOST_MOVES); moves >= 0; moves--)
        random_move(&s, 0);
    crocket_output(t, "y", CROCKET_ALL(s.values));
}

static uint32_t warps_with_arrays(const split_schedule *split) {
    uint32_t count = 0;
    for (const warp_program *p = split->programs; p < split->programs + split->warps; p++) {
        bool has_array = false;
        for (uint32_t i = 0; i < p->count; i++)
            has_array |= split->outline->graph->nodes.at[p->at[i].step.node].op == IR_ARRAY;
        count += has_array;
    }
    return count;
}

START_TEST(any_order_and_its_split_keep_the_versions) {
    unsigned spread_out = 0;
    for (uint64_t seed = 0; seed < 400; seed++) {
        thread_schedule *order = ordered(trace_shuffle, &seed, seed % 2 ? FIRST_LAP : LAST_LAP);
        ck_assert_uint_eq(stale_array(order), 0);
        cut_into_stages(test_memory, order, 16);
        const ir_graph *graph = order->outline->graph;
        for (uint32_t n = 0; n < graph->nodes.count; n++)
            if (order->slots[n] && !has_value(&graph->nodes.at[n]))
                ck_abort_msg("seed %d: node %u has a slot", (int)seed, n);

        const split_schedule *split =
            schedule_split(test_memory, find_tasks(test_memory, order), 2 + seed % 5);
        const char *fault = verify_split(test_memory, split);
        ck_assert_msg(!fault, "seed %d: %s", (int)seed, fault);
        spread_out += warps_with_arrays(split) > 1;
    }
    ck_assert_uint_gt(spread_out, 20);
}
END_TEST

static void trace_large_table(crocket_trace *t, void *rows) {
    crocket_matrix m = crocket_matrix_new(t, CROCKET_REAL, *(size_t *)rows, 1);
    crocket_scalar x = number(t, "x");
    put(m, crocket_each(crocket_u32(t, m.rows)), x);
    crocket_each_end(t);
    output(t, at(m, crocket_cast(x, CROCKET_U32)));
}

static void trace_two_calls(crocket_trace *t, void *rows) {
    crocket_function function = crocket_function_trace(t, "table", trace_large_table, rows);
    crocket_array x = crocket_input(t, "x", 2);
    for (int i = 0; i < 2; i++) {
        crocket_argument arguments[] = {{"x", {x.at + i, 1}}, {0}};
        crocket_results results = crocket_function_call(function, arguments, NULL);
        x.at[i] = crocket_result(t, results, "y", 1).at[0];
    }
    crocket_output(t, "y", x);
}

START_TEST(calls_share_a_warp_only_if_they_share_scratch) {
    size_t rows = MOST_LOCAL_ELEMENTS + (size_t)_i;
    const task_graph *tasks = find_tasks(test_memory, ordered(trace_two_calls, &rows, FIRST_LAP));
    ck_assert_uint_eq(warps_with_arrays(schedule_split(test_memory, tasks, 2)), _i ? 1 : 2);
}
END_TEST

/* Without the edges that keep an array on its warp, or stores in their order. */
START_TEST(a_split_that_ignores_a_dependence_is_caught) {
    unsigned caught = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        const task_graph *tasks = find_tasks(test_memory, ordered(trace_shuffle, &seed, FIRST_LAP));
        for (uint32_t id = 0; id < tasks->tasks.count; id++) {
            task *spoilt = &tasks->tasks.at[id];
            spoilt->leader = _i ? spoilt->leader : id;
            if (_i && spoilt->leader == id && spoilt->inputs.count &&
                !spoilt->inputs.at[spoilt->inputs.count - 1].values)
                spoilt->inputs.count--;
        }
        const char *fault = verify_split(test_memory, schedule_split(test_memory, tasks, 4));
        caught += fault && strstr(fault, _i ? "before the store" : "without having that version");
    }
    ck_assert_uint_gt(caught, 5);
}
END_TEST

void add_order_tests(TCase *to) {
    tcase_add_loop_test(to, each_trace_has_its_listing, 0, COUNT_OF(listings));
    tcase_add_test(to, a_read_after_its_version_is_gone_is_caught);
    tcase_add_test(to, loops_over_arrays_are_expected_to_reach_their_bounds);
    tcase_add_test(to, a_call_costs_its_function);
    tcase_add_test(to, any_order_and_its_split_keep_the_versions);
    tcase_add_loop_test(to, calls_share_a_warp_only_if_they_share_scratch, 0, 2);
    tcase_add_loop_test(to, a_split_that_ignores_a_dependence_is_caught, 0, 2);
}
