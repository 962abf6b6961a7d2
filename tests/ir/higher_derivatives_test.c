/* Derivatives of programs with matrices and calls, and derivatives of derivatives. */
#include "helpers/slopes.h"
#include "suites.h"

#include <crocket/function.h>

enum { BATCH = 6 };

static problems derivative_of(crocket_trace_function *function, void *context, const char *mode) {
    const crocket_kernel *kernel = trace_kernel_with(load_robot("robots/ur5.urdf", NULL), "tested",
                                                     function, context, in_mode(mode, ""));
    return on_cpu(random_problems(kernel, BATCH, 3));
}

static void expect_both_modes(crocket_trace_function *function, void *context) {
    problems forward = derivative_of(function, context, "forward"),
             reverse = derivative_of(function, context, "reverse");
    expect_slopes(&forward, 1e-7, 1e-5);
    expect_transposed(forward, &reverse, 1e-10);
}

/* ---- Nesting ---- */

/* `modes` has an f or an r for each derivative, the first one first. */
typedef struct {
    crocket_trace_function *body;
    void *context;
    const char *modes;
    bool is_inlined;
} nesting;

/* The ports are those of the last derivative, but the reals are named by number. */
static void trace_nesting(crocket_trace *t, void *context) {
    const nesting *nest = context;
    crocket_function f = crocket_function_trace(t, "f", nest->body, nest->context);
    for (const char *mode = nest->modes; *mode; mode++)
        f = (*mode == 'f' ? crocket_function_forward : crocket_function_reverse)(f, NULL, NULL);
    crocket_argument arguments[MAX_PORTS] = {0}, *next = arguments;
    const crocket_port_info *port;
    int p = 0;
    for (; (port = crocket_function_port(f, p)) && port->kind != CROCKET_OUTPUT; p++)
        if (port->type == CROCKET_REAL)
            *next++ = (crocket_argument){
                port->name, crocket_input(t, arena_printf(test_memory, "in%d", p), port->width)};
    crocket_results results = nest->is_inlined ? crocket_function_inline(f, arguments)
                                               : crocket_function_call(f, arguments, NULL);
    for (int first = p; (port = crocket_function_port(f, p)); p++)
        crocket_output(t, arena_printf(test_memory, "out%d", p - first),
                       crocket_result(t, results, port->name, port->width));
}

START_TEST(random_programs_have_both_derivatives) {
    for (uint64_t seed = 10 * (uint64_t)_i; seed < 10 * (uint64_t)_i + 10; seed++)
        expect_both_modes(trace_smooth_program, &seed);
}
END_TEST

START_TEST(their_derivatives_have_both_too) {
    uint64_t seed = 1000 + (uint64_t)_i;
    expect_both_modes(trace_nesting,
                      &(nesting){trace_smooth_program, &seed, _i % 2 ? "r" : "f", _i % 4 > 1});
}
END_TEST

/* ---- Closed forms ---- */

/* x^5 by a loop with no bound, through a matrix; plus exp(2 x) and log(x); plus (sqrt(x) - 1)^2,
 * whose first derivative passes an adjoint of exactly 0 through the root at x = 1. */
static void trace_known_function(crocket_trace *t, void *context) {
    (void)context;
    crocket_scalar x = crocket_input(t, "x", 1).at[0], zero = crocket_u32(t, 0),
                   one = crocket_real(t, 1);
    crocket_matrix power = crocket_matrix_new(t, CROCKET_REAL, 1, 1);
    crocket_write(power, zero, zero, one);
    crocket_loop(crocket_cast(crocket_max(crocket_real(t, 5), x), CROCKET_U32), (crocket_array){0});
    crocket_write(power, zero, zero, crocket_mul(x, crocket_read(power, zero, zero)));
    crocket_loop_end(t, (crocket_array){0});
    crocket_scalar miss = crocket_sub(crocket_sqrt(x), one),
                   y = crocket_add(crocket_exp(crocket_add(x, x)), crocket_log(x));
    y = crocket_add(y, crocket_mul_add(miss, miss, crocket_read(power, zero, zero)));
    crocket_output(t, "y", CROCKET_ALL(y));
}

static double known_derivative(size_t order, double x) {
    return order == 2 ? 20 * pow(x, 3) + 4 * exp(2 * x) - pow(x, -2) + 0.5 * pow(x, -1.5)
                      : 60 * x * x + 8 * exp(2 * x) + 2 * pow(x, -3) - 0.75 * pow(x, -2.5);
}

static const char *last_port(crocket_function f, crocket_port_kind kind) {
    const char *name = NULL;
    for (int p = 0; crocket_function_port(f, p); p++)
        name = crocket_function_port(f, p)->kind == kind ? crocket_function_port(f, p)->name : name;
    return name;
}

/* Each derivative is that of the last output by x, and has the seed 1. */
static void trace_known_derivative(crocket_trace *t, void *modes) {
    crocket_scalar x = crocket_input(t, "x", 1).at[0], one = crocket_real(t, 1);
    crocket_argument arguments[5] = {{"x", CROCKET_ALL(x)}}, *next = arguments + 1;
    crocket_function f = crocket_function_trace(t, "f", trace_known_function, NULL);
    for (const char *mode = modes; *mode; mode++) {
        f = (*mode == 'f' ? crocket_function_forward : crocket_function_reverse)(
            f, (const char *[]){last_port(f, CROCKET_OUTPUT), NULL}, (const char *[]){"x", NULL});
        *next++ = (crocket_argument){last_port(f, CROCKET_INPUT), CROCKET_ALL(one)};
    }
    crocket_output(t, "y",
                   crocket_result(t, crocket_function_call(f, arguments, NULL),
                                  last_port(f, CROCKET_OUTPUT), 1));
}

static const char *const orders[] = {"ff",  "fr",  "rf",  "rr",  "fff", "ffr",
                                     "frf", "frr", "rff", "rfr", "rrf", "rrr"};

START_TEST(second_and_third_derivatives_match_closed_forms) {
    problems set = random_problems(
        trace_kernel_with(load_robot("robots/ur5.urdf", NULL), "known", trace_known_derivative,
                          arena_string(test_memory, orders[_i]), "tier=thread"),
        BATCH, 1);
    double expected[BATCH];
    for (size_t p = 0; p < BATCH; p++)
        expected[p] =
            known_derivative(strlen(orders[_i]), set.values[0][p] = 0.25 * (double)(p + 1));
    expect_within(orders[_i], answer(set, "y"), expected, BATCH, 1e-12);
}
END_TEST

/* The same by a kernel's settings, whose defaults choose those ports. */
START_TEST(a_kernel_takes_a_chain_of_derivatives) {
    text settings = text_new(test_memory);
    const char *output = "y";
    for (size_t k = 0; orders[_i][k]; k++) {
        bool is_forward = orders[_i][k] == 'f';
        text_printf(&settings, "derivative=%s,", is_forward ? "forward" : "reverse");
        output = arena_printf(test_memory, "%s%s_%s", is_forward ? "d" : "grad",
                              k ? arena_printf(test_memory, "%zu", k + 1) : "",
                              is_forward ? output : "x");
    }
    text_printf(&settings, "tier=thread,only=%s", output);
    size_t order = strlen(orders[_i]);
    problems set = random_problems(trace_kernel_with(load_robot("robots/ur5.urdf", NULL), "known",
                                                     trace_known_function, NULL, settings.chars),
                                   BATCH, 1);
    ck_assert_int_eq(crocket_kernel_describe(set.kernel)->port_count, (int)order + 2);
    double expected[BATCH];
    for (size_t p = 0; p < BATCH; p++) {
        expected[p] = known_derivative(order, set.values[0][p] = 0.25 * (double)(p + 1));
        for (size_t seed = 1; seed <= order; seed++)
            expected[p] *= set.values[seed][p];
    }
    expect_within(orders[_i], answer(set, output), expected, BATCH, 1e-12);
}
END_TEST

static const struct {
    crocket_setting last;
    const char *message;
} bad_chains[] = {
    {{"derivative", "sideways"}, "forward or reverse"},
    {{"of", "3:grad_x"}, "there is no derivative 3"},
    {{"of", "1:y"}, "2:NAME"},
    {{"wrt", "2"}, "2:NAME"},
    {{"of", "2:d_y"}, "the real outputs are: y, grad_x"},
    {{"wrt", "grad_y"}, "the real inputs are: x"},
};

START_TEST(a_bad_chain_is_refused) {
    const crocket_setting items[] = {
        {"derivative", "reverse"}, {"derivative", "forward"}, bad_chains[_i].last};
    crocket_kernel *kernel;
    ck_assert_int_eq(crocket_kernel_trace(load_robot("robots/ur5.urdf", NULL), "known",
                                          trace_known_function, NULL, &(crocket_settings){items, 3},
                                          &kernel),
                     CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(), bad_chains[_i].message);
}
END_TEST

/* A kernel's own derivative of forward dynamics takes a short cut that only serves once. */
static void trace_dynamics(crocket_trace *t, void *context) {
    (void)context;
    crocket_setting settings[] = {{"formulation", "factorized"}, {0}};
    crocket_output(t, "qdd", crocket_result(t, crocket_call(t, "aba", settings, NULL), "qdd", 6));
}

static void trace_one_step(crocket_trace *t, void *context) {
    crocket_rollout(t, NULL, context);
}

START_TEST(dynamics_have_second_derivatives) {
    nesting nest = {_i ? trace_one_step : trace_dynamics, .modes = "r"};
    const crocket_kernel *kernel =
        trace_kernel_with(load_robot("robots/ur5.urdf", NULL), "tested", trace_nesting, &nest,
                          in_mode("forward", _i ? "steps=2,dt=0.01" : ""));
    problems forward = on_cpu(random_problems(kernel, BATCH, 3));
    expect_slopes(&forward, 1e-7, 1e-5);
}
END_TEST

/* ---- Detaching ---- */

/* The cube root of x, by a race among first guesses, each refined by Newton's method. */
static void trace_cube_root(crocket_trace *t, void *detaches) {
    crocket_scalar x = crocket_input(t, "x", 1).at[0], three = crocket_real(t, 3);
    crocket_scalar root = crocket_cast(crocket_map(crocket_u32(t, 3)), CROCKET_REAL);
    root = crocket_add(root, crocket_real(t, 1));
    crocket_loop(crocket_u32(t, 50), CROCKET_ALL(root));
    crocket_scalar move =
        crocket_div(crocket_sub(crocket_div(x, crocket_mul(root, root)), root), three);
    root = crocket_add(root, move);
    crocket_race_end(crocket_less(crocket_abs(move), crocket_real(t, 1e-14)), move,
                     CROCKET_ALL(root));

    root = *(bool *)detaches ? crocket_detach(root) : root;
    crocket_scalar slope = crocket_reciprocal(crocket_mul(three, crocket_mul(root, root)));
    root = crocket_mul_add(slope, crocket_sub(x, crocket_detach(x)), root);
    crocket_output(t, "y", CROCKET_ALL(root));
}

START_TEST(a_solver_attaches_its_own_gradient) {
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    const char *mode = _i ? "reverse" : "forward";
    problems set = random_problems(
        trace_kernel_with(robot, "root", trace_cube_root, &(bool){true}, in_mode(mode, "")), BATCH,
        1);
    double expected[BATCH];
    for (size_t p = 0; p < BATCH; p++)
        expected[p] = set.values[1][p] * pow(set.values[0][p] = (double)p + 1, -2.0 / 3) / 3;
    expect_within(mode, answer(set, _i ? "grad_x" : "d_y"), expected, BATCH, 1e-12);

    crocket_kernel *kernel;
    crocket_settings settings = {&(crocket_setting){"derivative", mode}, 1};
    ck_assert_int_eq(
        crocket_kernel_trace(robot, "root", trace_cube_root, &(bool){false}, &settings, &kernel),
        CROCKET_UNSUPPORTED);
    EXPECT_CONTAINS(crocket_last_error(), "a race");
}
END_TEST

static void trace_called_root(crocket_trace *t, void *detaches) {
    crocket_function root = crocket_function_trace(t, "root", trace_cube_root, detaches);
    crocket_output(t, "y", crocket_result(t, crocket_function_call(root, NULL, NULL), "y", 1));
}

START_TEST(an_attached_gradient_has_no_second_derivative) {
    const crocket_setting items[] = {{"derivative", _i % 2 ? "reverse" : "forward"},
                                     {"derivative", "forward"}};
    crocket_kernel *kernel;
    ck_assert_int_eq(crocket_kernel_trace(load_robot("robots/ur5.urdf", NULL), "root",
                                          _i / 2 ? trace_called_root : trace_cube_root,
                                          &(bool){true}, &(crocket_settings){items, 2}, &kernel),
                     CROCKET_UNSUPPORTED);
    EXPECT_CONTAINS(crocket_last_error(), "no second derivative");
}
END_TEST

/* The manual's form for any order: each round of the chord method makes one more of them right. */
static void trace_smooth_root(crocket_trace *t, void *context) {
    (void)context;
    crocket_scalar p = crocket_input(t, "x", 1).at[0],
                   found =
                       crocket_detach(crocket_exp(crocket_div(crocket_log(p), crocket_real(t, 3)))),
                   a = crocket_mul(crocket_real(t, 3), crocket_mul(found, found)), x = found;
    for (int order = 0; order < 3; order++)
        x = crocket_sub(x, crocket_div(crocket_mul_add(crocket_mul(x, x), x, crocket_neg(p)), a));
    crocket_output(t, "y", CROCKET_ALL(x));
}

START_TEST(chord_steps_attach_higher_derivatives) {
    problems set = random_problems(
        trace_kernel_with(load_robot("robots/ur5.urdf", NULL), "root", trace_smooth_root, NULL,
                          "derivative=reverse,derivative=forward,derivative=reverse"),
        BATCH, 1);
    double expected[BATCH];
    for (size_t p = 0; p < BATCH; p++)
        expected[p] = set.values[1][p] * set.values[2][p] * set.values[3][p] *
                      pow(set.values[0][p] = (double)p + 1, -8.0 / 3) * 10 / 27;
    expect_within("third", answer(set, "grad3_x"), expected, BATCH, 1e-12);
}
END_TEST

/* ---- Tapes ---- */

typedef struct {
    uint32_t width, most_rounds; /* of the state; 0 for no bound */
} chain;

/* The state turns by an angle that depends on the state and the round, so no error fades. */
static void trace_chain(crocket_trace *t, void *context) {
    const chain *c = context;
    crocket_array x = crocket_input(t, "x", c->width), state = crocket_array_new(t, c->width);
    crocket_scalar n = crocket_load(
        crocket_declare(t, "n", CROCKET_INPUT, CROCKET_U32, (crocket_shape){0}), crocket_u32(t, 0));
    memcpy(state.at, x.at, x.count * sizeof *x.at);
    crocket_scalar round =
        crocket_loop(c->most_rounds ? crocket_min(n, crocket_u32(t, c->most_rounds)) : n, state);
    for (size_t i = 0; i < state.count; i++) {
        crocket_scalar angle =
            crocket_add(state.at[(i + 1) % state.count], crocket_cast(round, CROCKET_REAL));
        state.at[i] = crocket_mul_add(crocket_real(t, 0.01), crocket_sin(angle), state.at[i]);
    }
    crocket_loop_end(t, state);
    crocket_output(t, "y", state);
}

/* Whole tapes, generous and lean; checkpoints of two digits, of more, and of binary ones. */
static const chain chains[] = {{2, 600},   {6, 600}, {9, 600}, {70, 600},
                               {450, 600}, {2, 0},   {150, 0}};

START_TEST(every_kind_of_tape_serves_every_count) {
    static const double counts[] = {0, 1, 2, 3, 15, 16, 17, 32, 33, 255, 256, 257, 513, 600};
    problems both[2];
    for (int mode = 0; mode < 2; mode++) {
        const crocket_kernel *kernel =
            trace_kernel_with(load_robot("robots/ur5.urdf", NULL), "chain", trace_chain,
                              &(chain){chains[_i].width, chains[_i].most_rounds},
                              in_mode(mode ? "reverse" : "forward", ""));
        ck_assert_uint_eq(crocket_kernel_scratch_bytes(kernel, CROCKET_F64, 1), 0);
        both[mode] = random_problems(kernel, COUNT_OF(counts), 1);
        memcpy(port_values(&both[mode], "n"), counts, sizeof counts);
        both[mode] = on_cpu(both[mode]);
    }
    expect_transposed(both[0], &both[1], 1e-11);
}
END_TEST

/* ---- Ports and probes ---- */

static void trace_lookup(crocket_trace *t, void *width) {
    crocket_port x = crocket_declare(t, "x", CROCKET_INPUT, CROCKET_REAL,
                                     (crocket_shape){.rank = 1, .extent = {*(size_t *)width}});
    crocket_scalar first = crocket_abs(crocket_load(x, crocket_u32(t, 0))),
                   place = crocket_cast(crocket_mul(first, crocket_real(t, 4000)), CROCKET_U32),
                   y = crocket_mul(first, crocket_load(x, place));
    crocket_output(t, "y", CROCKET_ALL(y));
}

START_TEST(only_a_very_wide_scattered_gradient_needs_scratch) {
    size_t width = 4096 + (size_t)_i;
    problems reverse = derivative_of(trace_lookup, &width, "reverse");
    expect_transposed(derivative_of(trace_lookup, &width, "forward"), &reverse, 1e-14);
    ck_assert_int_eq(crocket_kernel_scratch_bytes(reverse.kernel, CROCKET_F32, 1) > 0, _i);
}
END_TEST

static void trace_probed_square(crocket_trace *t, void *context) {
    (void)context;
    crocket_scalar x = crocket_input(t, "x", 1).at[0];
    crocket_probe("inside", x);
    x = crocket_mul(x, x);
    crocket_output(t, "y", CROCKET_ALL(x));
}

static void trace_probed_loop(crocket_trace *t, void *context) {
    crocket_function square = crocket_function_trace(t, "square", trace_probed_square, context);
    crocket_array x = crocket_input(t, "x", 1);
    crocket_loop(crocket_u32(t, 3), x);
    crocket_results results =
        crocket_function_call(square, (crocket_argument[]){{"x", x}, {0}}, NULL);
    x.at[0] = crocket_sin(crocket_result(t, results, "y", 1).at[0]);
    crocket_probe("outside", x.at[0]);
    crocket_loop_end(t, x);
    crocket_output(t, "y", x);
}

static void count_probe(void *count, const char *label, size_t problem, double value) {
    (void)label, (void)problem, (void)value;
    ++*(int *)count;
}

START_TEST(a_derivative_shows_each_probe_once) {
    problems set = derivative_of(trace_probed_loop, NULL, _i ? "reverse" : "forward");
    int count = 0;
    crocket_run_options options = {.size = sizeof options,
                                   .precision = CROCKET_F64,
                                   .probe = count_probe,
                                   .probe_context = &count};
    EXPECT_OK(crocket_kernel_run(set.kernel, &options, 1,
                                 to_buffers(test_memory, &set, CROCKET_F64, CROCKET_ROWS)));
    ck_assert_int_eq(count, 6);
}
END_TEST

void add_higher_derivatives_tests(TCase *to) {
    tcase_add_loop_test(to, random_programs_have_both_derivatives, 0, 4);
    tcase_add_loop_test(to, their_derivatives_have_both_too, 0, 8);
    tcase_add_loop_test(to, second_and_third_derivatives_match_closed_forms, 0, COUNT_OF(orders));
    tcase_add_loop_test(to, a_kernel_takes_a_chain_of_derivatives, 0, COUNT_OF(orders));
    tcase_add_loop_test(to, a_bad_chain_is_refused, 0, COUNT_OF(bad_chains));
    tcase_add_loop_test(to, an_attached_gradient_has_no_second_derivative, 0, 4);
    tcase_add_test(to, chord_steps_attach_higher_derivatives);
    tcase_add_loop_test(to, dynamics_have_second_derivatives, 0, 2);
    tcase_add_loop_test(to, a_solver_attaches_its_own_gradient, 0, 2);
    tcase_add_loop_test(to, every_kind_of_tape_serves_every_count, 0, COUNT_OF(chains));
    tcase_add_loop_test(to, only_a_very_wide_scattered_gradient_needs_scratch, 0, 2);
    tcase_add_loop_test(to, a_derivative_shows_each_probe_once, 0, 2);
}
