/* Functions: called, inlined and differentiated inside a trace. */
#include "suites.h"

#include "helpers/graphs.h"
#include "ir/passes/call_cost.h"
#include "runtime/kernel.h"

#include <crocket/function.h>

static const crocket_robot *arm(void) {
    return load_robot("robots/panda_spheres.urdf", NULL);
}

/* A context of "call" or "inline" chooses. */
static crocket_results use(const char *how, crocket_function function,
                           const crocket_argument *arguments) {
    return strcmp(how, "inline") == 0 ? crocket_function_inline(function, arguments)
                                      : crocket_function_call(function, arguments, NULL);
}

static const crocket_kernel *traced(crocket_trace_function *function, int inlines,
                                    const char *settings) {
    const crocket_kernel *kernel =
        trace_kernel_with(arm(), "test", function, inlines ? "inline" : "call", settings);
    verified("tracing", kernel->primary->rolled);
    return kernel;
}

static void output_result(crocket_trace *t, crocket_results results, const char *name,
                          size_t width) {
    crocket_output(t, name, crocket_result(t, results, name, width));
}

/* ---- Algorithms as functions ---- */

/* qd, qdd and the scenes have no arguments, and `rnea`'s derivative gets its seed the same way. */
static void trace_built_ins(crocket_trace *t, void *how) {
    const crocket_argument at[] = {{"q", crocket_configuration_input(t, "q")}, {0}};
    size_t n = (size_t)crocket_robot_describe(crocket_trace_robot(t))->n_v;
    crocket_function rnea =
        crocket_function_of(t, "rnea", (crocket_setting[]){{"armature", "0.1"}, {0}});
    output_result(t, use(how, rnea, at), "tau", n);
    output_result(t, use(how, crocket_function_of(t, "collision_distance", NULL), at),
                  "env_distance", 1);
    output_result(t,
                  use(how, crocket_function_reverse(rnea, NULL, (const char *[]){"q", NULL}), at),
                  "grad_q", n);
}

START_TEST(an_algorithm_as_a_function_gives_what_its_kernel_does) {
    const crocket_scenes *scenes = random_scenes((size_t[]){5, 3}, 2, 1);
    problems got = on_cpu(problems_in(traced(trace_built_ins, _i, "tier=thread"), scenes, 2, 1));
    problems torques = on_cpu(random_problems(
        make_kernel(arm(), "rnea", "armature=0.1,derivative=reverse,tier=thread"), 2, 1));
    size_t count = 2 * port_width(&got, "tau");
    expect_within("tau", port_values(&got, "tau"), port_values(&torques, "tau"), count, 1e-13);
    expect_within("grad_q", port_values(&got, "grad_q"), port_values(&torques, "grad_q"), count,
                  1e-12);
    problems distances =
        problems_in(make_kernel(arm(), "collision_distance", "tier=thread"), scenes, 2, 1);
    expect_within("distance", port_values(&got, "env_distance"), answer(distances, "env_distance"),
                  2, 0);
    for (const char *const *name = (const char *[]){"q", "scene", "scenes", NULL}; *name; name++)
        ck_assert_int_eq(
            crocket_kernel_port(got.kernel, crocket_kernel_find_port(got.kernel, *name))->role,
            crocket_kernel_port(distances.kernel, crocket_kernel_find_port(distances.kernel, *name))
                ->role);
}
END_TEST

/* It loads its torques and stores its states in a loop, at traced indices. */
static void trace_rolled_out(crocket_trace *t, void *how) {
    const crocket_setting settings[] = {{"steps", "6"}, {"dt", "0.01"}, {0}};
    crocket_function rollout = crocket_function_of(t, "rollout", settings);
    crocket_argument arguments[CROCKET_MAX_PORTS] = {{0}};
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_function_port(rollout, p))->kind == CROCKET_INPUT; p++)
        arguments[p] = (crocket_argument){port->name, crocket_input(t, port->name, port->width)};
    output_result(t, use(how, rollout, arguments), port->name, port->width);
}

START_TEST(so_does_one_that_stores_in_a_loop) {
    problems got = on_cpu(random_problems(traced(trace_rolled_out, _i, "tier=thread"), 2, 1));
    int last = crocket_kernel_describe(got.kernel)->port_count - 1;
    const crocket_port_info *output = crocket_kernel_port(got.kernel, last);
    const crocket_kernel *own =
        make_kernel(arm(), "rollout", "steps=6,dt=0.01,tier=thread,reproducible");
    expect_within(output->name, got.values[last], answer(random_problems(own, 2, 1), output->name),
                  2 * output->width, 1e-11);
}
END_TEST

/* ---- Derivatives of any order ---- */

/* sin(x)^3, by a loop that keeps its product in a matrix. */
static void trace_cubed_sine(crocket_trace *t, void *context) {
    (void)context;
    crocket_scalar sine = crocket_sin(crocket_input(t, "x", 1).at[0]), zero = crocket_u32(t, 0);
    crocket_matrix product = crocket_matrix_new(t, CROCKET_REAL, 1, 1);
    crocket_write(product, zero, zero, sine);
    crocket_loop(crocket_u32(t, 2), (crocket_array){0});
    crocket_write(product, zero, zero, crocket_mul(sine, crocket_read(product, zero, zero)));
    crocket_loop_end(t, (crocket_array){0});
    crocket_scalar y = crocket_read(product, zero, zero);
    crocket_output(t, "y", CROCKET_ALL(y));
}

typedef struct {
    const char *how;
    unsigned modes; /* a bit for each order: reverse or forward */
} derivative_chain;

enum { ORDERS = 3 };

/* Each derivative is that of the last output of the one before, by x. All seeds are 1. */
static void trace_derivatives(crocket_trace *t, void *context) {
    const derivative_chain *chain = context;
    crocket_array x = crocket_input(t, "x", 1);
    crocket_scalar one = crocket_real(t, 1), orders[ORDERS];
    crocket_function function = crocket_function_trace(t, "cubed_sine", trace_cubed_sine, NULL);
    const char *last = "y";
    for (int order = 0; order < ORDERS; order++) {
        function =
            (chain->modes >> order & 1 ? crocket_function_reverse : crocket_function_forward)(
                function, (const char *[]){last, NULL}, (const char *[]){"x", NULL});
        crocket_argument arguments[ORDERS + 2] = {{"x", x}};
        const crocket_port_info *port;
        for (int p = 1; (port = crocket_function_port(function, p)); p++) {
            if (port->kind == CROCKET_INPUT)
                arguments[p] = (crocket_argument){port->name, CROCKET_ALL(one)};
            last = port->name;
        }
        orders[order] = crocket_result(t, use(chain->how, function, arguments), last, 1).at[0];
    }
    crocket_output(t, "orders", CROCKET_ALL(orders));
}

START_TEST(derivatives_nest_in_any_mix_of_modes) {
    derivative_chain chain = {_i % 2 ? "inline" : "call", (unsigned)_i / 2};
    problems set = random_problems(
        trace_kernel_with(arm(), "test", trace_derivatives, &chain, "tier=thread"), 3, 1);
    verified("differentiating", set.kernel->primary->rolled);
    double expected[3][ORDERS];
    for (int i = 0; i < 3; i++) {
        double s = sin(set.values[0][i]), c = cos(set.values[0][i]);
        expected[i][0] = 3 * s * s * c;
        expected[i][1] = 6 * s * c * c - 3 * s * s * s;
        expected[i][2] = 6 * c * c * c - 21 * s * s * c;
    }
    expect_within("orders", answer(set, "orders"), (const double *)expected, (size_t)3 * ORDERS,
                  1e-13);
}
END_TEST

/* ---- Rows of matrices ---- */

enum { STEPS = 6 };

/* (a, b, c, d) becomes (b, c, d, a + gain b). It stores before it has loaded everything. */
static void trace_shift(crocket_trace *t, void *context) {
    (void)context;
    crocket_array x = crocket_input(t, "state", 4);
    crocket_scalar gain = crocket_input(t, "gain", 1).at[0];
    crocket_scalar next[] = {x.at[1], x.at[2], x.at[3], crocket_mul_add(gain, x.at[1], x.at[0])};
    crocket_output(t, "next", CROCKET_ALL(next));
    crocket_output(t, "dropped", CROCKET_ALL(x.at[0]));
}

/* Each state is two rows of one matrix. */
static void trace_sweep(crocket_trace *t, void *context) {
    (void)context;
    crocket_array start = crocket_input(t, "start", 4);
    crocket_function shift = crocket_function_trace(t, "shift", trace_shift, NULL);
    crocket_matrix states = crocket_matrix_new(t, CROCKET_REAL, 2 * STEPS + 2, 2);
    for (uint32_t i = 0; i < 4; i++)
        crocket_write(states, crocket_u32(t, i / 2), crocket_u32(t, i % 2), start.at[i]);
    crocket_scalar out[2] = {crocket_real(t, 0), crocket_real(t, 0)}, two = crocket_u32(t, 2);
    crocket_scalar step = crocket_loop(crocket_u32(t, STEPS), CROCKET_ALL(out[0]));
    crocket_scalar gain = crocket_cast(step, CROCKET_REAL), row = crocket_mul(two, step);
    crocket_results results = crocket_function_call(
        shift, (crocket_argument[]){{"gain", CROCKET_ALL(gain)}, {0}},
        (crocket_row_argument[]){
            {"state", states, row}, {"next", states, crocket_add(row, two)}, {0}});
    out[0] = crocket_add(out[0], crocket_result(t, results, "dropped", 1).at[0]);
    crocket_loop_end(t, CROCKET_ALL(out[0]));
    out[1] = crocket_read(states, crocket_u32(t, 2 * STEPS + 1), crocket_u32(t, 1));
    crocket_output(t, "out", CROCKET_ALL(out));
}

START_TEST(a_call_reads_and_writes_rows_of_one_matrix) {
    problems set = random_problems(traced(trace_sweep, false, NULL), 1, 1);
    double sequence[STEPS + 4], expected[2] = {0};
    memcpy(sequence, set.values[0], 4 * sizeof(double));
    for (int k = 0; k < STEPS; k++) {
        sequence[k + 4] = fma(k, sequence[k + 1], sequence[k]);
        expected[0] += sequence[k];
    }
    expected[1] = sequence[STEPS + 3];
    expect_within("out", answer(set, "out"), expected, 2, 0);
}
END_TEST

enum { BLOCKS = 2, TALL = 3, WIDE = 2, ELEMENTS = BLOCKS * TALL * WIDE };

/* b(h, i, j) = a(h, i, j) + 100 h + 10 i + j. Both are column-major, and their indices are constant
 * or traced. */
static void trace_numbered(crocket_trace *t, void *in_loop) {
    const crocket_shape shape = {3, {BLOCKS, TALL, WIDE}, true};
    crocket_port a = crocket_declare(t, "a", CROCKET_INPUT, CROCKET_REAL, shape);
    crocket_port b = crocket_declare(t, "b", CROCKET_OUTPUT, CROCKET_REAL, shape);
    crocket_scalar offset =
        in_loop ? crocket_loop(crocket_u32(t, 1), (crocket_array){0}) : crocket_u32(t, 0);
    for (uint32_t s = 0; s < ELEMENTS; s++) {
        uint32_t number = 100 * (s / (TALL * WIDE)) + 10 * (s % TALL) + s / TALL % WIDE;
        crocket_scalar index = crocket_add(offset, crocket_u32(t, s));
        crocket_store(b, index, crocket_add(crocket_load(a, index), crocket_real(t, number)));
    }
    if (in_loop)
        crocket_loop_end(t, (crocket_array){0});
}

static void trace_on_column_major(crocket_trace *t, void *in_loop) {
    crocket_matrix a = crocket_matrix_input(t, "a", (size_t)BLOCKS * TALL, WIDE);
    crocket_matrix b = crocket_matrix_new(t, CROCKET_REAL, a.rows, WIDE);
    crocket_scalar zero = crocket_u32(t, 0);
    crocket_function_call(crocket_function_trace(t, "numbered", trace_numbered, in_loop), NULL,
                          (crocket_row_argument[]){{"a", a, zero}, {"b", b, zero}, {0}});
    crocket_matrix_output(t, "b", b);
}

START_TEST(a_column_major_port_keeps_its_rows_and_columns_in_a_matrix) {
    problems set = random_problems(
        trace_kernel_with(arm(), "test", trace_on_column_major, _i ? "loop" : NULL, NULL), 1, 1);
    verified("transposing", set.kernel->primary->rolled);
    double expected[ELEMENTS];
    for (int e = 0; e < ELEMENTS; e++) {
        int number = 100 * (e / (TALL * WIDE)) + 10 * (e / WIDE % TALL) + e % WIDE;
        expected[e] = set.values[0][e] + number;
    }
    expect_within("b", answer(set, "b"), expected, ELEMENTS, 0);
}
END_TEST

START_TEST(all_of_an_array_or_a_matrix_does_not_compile) {
    static const char *const types[] = {"crocket_vec3", "crocket_array", "crocket_matrix",
                                        "crocket_scalar *"};
    const char *source = scratch_file(
        "all.c",
        arena_printf(
            test_memory,
            "#include <crocket/matrix.h>\ncrocket_array f(%s *x) { return CROCKET_ALL(*x); }\n",
            types[_i]));
    outcome done = shell(arena_printf(
        test_memory, "${CC:-cc} -std=c99 -pedantic -Werror -fsyntax-only -Iinclude %s", source));
    ck_assert_msg((done.status != 0) == (_i != 0), "%s: %s", types[_i], done.err);
}
END_TEST

/* ---- What a use costs ---- */

static void trace_known_shift(crocket_trace *t, void *how) {
    crocket_array x = crocket_input(t, "state", 4);
    crocket_scalar gain = crocket_real(t, 0);
    crocket_function shift = crocket_function_trace(t, "shift", trace_shift, NULL);
    crocket_array next = crocket_result(
        t, use(how, shift, (crocket_argument[]){{"gain", CROCKET_ALL(gain)}, {0}}), "next", 4);
    ck_assert_int_eq(next.at[3].handle == x.at[0].handle, strcmp(how, "inline") == 0);
    crocket_output(t, "next", next);
}

START_TEST(inlining_folds_and_a_call_drops_what_is_not_read) {
    ck_assert_uint_eq(crocket_kernel_describe(traced(trace_known_shift, true, NULL))->operations,
                      0);
    const char *dump = dump_of_graph(traced(trace_known_shift, false, NULL)->primary->rolled);
    EXPECT_CONTAINS(dump, "call shift state=%1 gain=");
    ck_assert_ptr_null(strstr(dump, "dropped"));
}
END_TEST

static void trace_torques_twice(crocket_trace *t, void *context) {
    (void)context;
    crocket_function rnea = crocket_function_of(t, "rnea", NULL);
    size_t n = crocket_function_port(rnea, 0)->width;
    const crocket_argument again[] = {{"qdd", crocket_result(t, use("call", rnea, NULL), "tau", n)},
                                      {0}};
    output_result(t, use("call", rnea, again), "tau", n);
}

START_TEST(each_call_counts_the_operations_of_its_function) {
    const crocket_kernel *once = make_kernel(
        arm(), "rnea",
        arena_printf(test_memory, "formulation=%s", crocket_algorithm_formulation("rnea", 0)));
    ir_cost cost = ir_cost_with_calls(test_memory,
                                      traced(trace_torques_twice, false, NULL)->primary->unrolled);
    ck_assert_uint_eq(cost.operations, 2 * crocket_kernel_describe(once)->operations);
    ck_assert_uint_eq(cost.sincos, 2 * crocket_kernel_describe(once)->sincos);
}
END_TEST

/* x, plus both functions of the level below if there is one. */
static void trace_level(crocket_trace *t, void *context) {
    const crocket_function *below = context;
    crocket_scalar y = crocket_input(t, "x", 1).at[0];
    for (int i = 0; i < 2 && below[i].trace; i++)
        y = crocket_add(y, crocket_result(t, use("call", below[i], NULL), "y", 1).at[0]);
    crocket_output(t, "y", CROCKET_ALL(y));
}

static void trace_diamonds(crocket_trace *t, void *levels) {
    crocket_function pair[2] = {{0}};
    for (int level = 0; level < *(const int *)levels; level++) {
        crocket_function left = crocket_function_trace(t, "left", trace_level, pair);
        pair[1] = crocket_function_trace(t, "right", trace_level, pair);
        pair[0] = left;
    }
    trace_level(t, pair);
}

/* n levels are 2^(n + 1) - 2 functions. */
START_TEST(a_tree_of_callees_has_a_limit) {
    crocket_kernel *kernel;
    trace_kernel_with(arm(), "test", trace_diamonds, &(int){7}, "tier=thread");
    ck_assert_int_eq(crocket_kernel_trace(arm(), "test", trace_diamonds, &(int){8}, NULL, &kernel),
                     CROCKET_UNSUPPORTED);
    EXPECT_CONTAINS(crocket_last_error(), "test needs 510 functions, and the limit is 256");
    ck_assert_int_eq(crocket_kernel_trace(arm(), "test", trace_diamonds, &(int){30}, NULL, &kernel),
                     CROCKET_UNSUPPORTED);
    EXPECT_CONTAINS(crocket_last_error(), "left needs 510");
}
END_TEST

/* ---- Inside a part ---- */

static void trace_shifted(crocket_trace *t, void *context) {
    (void)context;
    output_result(t, use("call", crocket_function_trace(t, "shift", trace_shift, NULL), NULL),
                  "next", 4);
}

static void trace_around_shifted(crocket_trace *t, void *context) {
    (void)context;
    crocket_scalar gain = crocket_real(t, 3);
    output_result(
        t, crocket_call(t, "shifted", NULL, (crocket_argument[]){{"gain", CROCKET_ALL(gain)}, {0}}),
        "next", 4);
}

START_TEST(an_open_input_takes_the_argument_of_the_part_around_it) {
    EXPECT_OK(crocket_register(&(crocket_algorithm_definition){
        sizeof(crocket_algorithm_definition), "shifted", .function = trace_shifted}));
    problems set = random_problems(traced(trace_around_shifted, false, NULL), 1, 1);
    const double *x = port_values(&set, "state");
    ck_assert_int_lt(crocket_kernel_find_port(set.kernel, "gain"), 0);
    expect_within("next", answer(set, "next"), (double[]){x[1], x[2], x[3], fma(3, x[1], x[0])}, 4,
                  0);
}
END_TEST

static void trace_search(crocket_trace *t, void *context) {
    (void)context;
    crocket_scalar x = crocket_input(t, "x", 1).at[0], round = crocket_map(crocket_u32(t, 99));
    crocket_suggest_blocks(t, 4);
    x = crocket_reduce_min(crocket_sin(crocket_add(x, crocket_cast(round, CROCKET_REAL))),
                           (crocket_array){0});
    crocket_output(t, "least", CROCKET_ALL(x));
}

/* At the top, in a loop, and as a function. */
static void trace_searches(crocket_trace *t, void *context) {
    (void)context;
    crocket_array least = crocket_result(t, crocket_call(t, "search", NULL, NULL), "least", 1);
    const crocket_argument again[] = {{"x", least}, {0}};
    crocket_loop(crocket_u32(t, 2), least);
    least.at[0] = crocket_result(t, crocket_call(t, "search", NULL, again), "least", 1).at[0];
    crocket_loop_end(t, least);
    output_result(t, use("call", crocket_function_of(t, "search", NULL), again), "least", 1);
}

START_TEST(a_part_keeps_its_blocks_only_where_it_is_outermost) {
    EXPECT_OK(crocket_register(&(crocket_algorithm_definition){
        sizeof(crocket_algorithm_definition), "search", .function = trace_search}));
    const char *first = strstr(dump_of_graph(traced(trace_searches, false, NULL)->primary->rolled),
                               "\nleast 99 blocks 4");
    ck_assert_ptr_nonnull(first);
    ck_assert_ptr_null(strstr(first + strlen("\nleast 99 blocks"), "blocks"));
}
END_TEST

void add_functions_tests(TCase *to) {
    tcase_add_loop_test(to, an_algorithm_as_a_function_gives_what_its_kernel_does, 0, 2);
    tcase_add_loop_test(to, so_does_one_that_stores_in_a_loop, 0, 2);
    tcase_add_loop_test(to, derivatives_nest_in_any_mix_of_modes, 0, 2 << ORDERS);
    tcase_add_test(to, a_call_reads_and_writes_rows_of_one_matrix);
    tcase_add_loop_test(to, a_column_major_port_keeps_its_rows_and_columns_in_a_matrix, 0, 2);
    tcase_add_loop_test(to, all_of_an_array_or_a_matrix_does_not_compile, 0, 4);
    tcase_add_test(to, inlining_folds_and_a_call_drops_what_is_not_read);
    tcase_add_test(to, a_tree_of_callees_has_a_limit);
    tcase_add_test(to, each_call_counts_the_operations_of_its_function);
    tcase_add_test(to, an_open_input_takes_the_argument_of_the_part_around_it);
    tcase_add_test(to, a_part_keeps_its_blocks_only_where_it_is_outermost);
}
