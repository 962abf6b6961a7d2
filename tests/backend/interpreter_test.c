/* Typed values, loops, reductions and tables against the same steps in plain C. */
#include "suites.h"

#include "backend/cpu/interpret.h"
#include "runtime/kernel.h"

enum { BATCH = 67 };

static const crocket_robot *arm(void) {
    return parse_robot(chain_urdf(5, "continuous"), NULL);
}

START_TEST(every_op_matches_c) {
    const crocket_kernel *kernel = trace_kernel(arm(), "test", trace_every_op, NULL);
    problems set = solved(random_problems(kernel, BATCH, 1), CROCKET_CPU, CROCKET_F64);
    for (size_t p = 0; p < BATCH; p++) {
        const double *x = set.values[0] + 3 * p, a = x[0], b = x[1], c = x[2],
                     primes[] = {2, -3, 5};
        uint32_t m = (uint32_t)set.values[1][2 * p], n = (uint32_t)set.values[1][2 * p + 1];
        const double reals[] = {a - b,
                                c - a * b,
                                a / b,
                                fmin(a, b),
                                -a,
                                sqrt(fabs(c)),
                                -1 / a,
                                1 / sqrt(fabs(c)),
                                -sin(a),
                                cos(b),
                                atan2(a, b),
                                a < b ? c : a,
                                x[m < 2 ? m : 2],
                                primes[n < 2 ? n : 2],
                                a * (1.0 / 9 + 0.7),
                                a * set.values[2][0],
                                m + 0.5};
        const uint32_t integers[] = {m - n,
                                     m * 0x9E3779B9 + n,
                                     n ? m / n : 0,
                                     0 - m < n ? 0 - m : n,
                                     m < n ? n : m,
                                     (m & n) ^ ~(m | n),
                                     m << (n + 28) % 32,
                                     ~m >> n,
                                     a < 0      ? 0
                                     : a >= 0.5 ? UINT32_MAX
                                                : (uint32_t)(a * 0x1p33),
                                     a < b && m != n,
                                     (a < b) != (m <= n),
                                     m == n || b <= c,
                                     m != 0,
                                     m != 0,
                                     m == 1 ? n : 0};
        ck_assert_uint_eq(crocket_kernel_port(kernel, 3)->width, COUNT_OF(reals));
        ck_assert_uint_eq(crocket_kernel_port(kernel, 4)->width, COUNT_OF(integers));
        for (size_t i = 0; i < COUNT_OF(reals); i++)
            expect_close("reals", &set.values[3][p * COUNT_OF(reals) + i], &reals[i], 1, 1e-15);
        for (size_t i = 0; i < COUNT_OF(integers); i++)
            ck_assert_double_eq(set.values[4][p * COUNT_OF(integers) + i], integers[i]);
    }
}
END_TEST

static void expect_loops(const problems *set, size_t p) {
    const double *x = port_values(set, "x") + 2 * p;
    double pair[2] = {x[0], x[1]}, history[HISTORY] = {-1, -1, -1, -1, -1, -1};
    for (int round = 0; round < port_values(set, "n")[p]; round++) {
        double sum = pair[0];
        for (int inner = 0; inner < round; inner++)
            sum += 0.5 * pair[1];
        if (round < HISTORY)
            history[round] = sum;
        pair[1] = pair[0];
        pair[0] = sum;
        if (sum > 2)
            break;
    }
    expect_close("history", port_values(set, "history") + HISTORY * p, history, HISTORY, 0);
    expect_close("pair", port_values(set, "pair") + 2 * p, pair, 2, 0);
}

static void expect_reductions(const problems *set, size_t p) {
    const double *points = port_values(set, "points");
    double found[6] = {0, 0, INFINITY, 0, set->table_rows, 0};
    for (size_t row = 0; row < set->table_rows; row++) {
        double gap = fabs(points[2 * row] - port_values(set, "x")[2 * p]);
        if (gap < 0.3 && found[0] == 0) {
            found[0] = 1;
            found[1] = points[2 * row + 1];
        }
        if (gap < found[2]) {
            found[2] = gap;
            found[3] = found[5] = points[2 * row + 1];
            found[4] = (double)row;
        }
    }
    for (size_t i = 0; i < 6; i++)
        ck_assert_double_eq(port_values(set, "found")[6 * p + i], found[i]);
}

START_TEST(loops_and_reductions_match_c) {
    problems set = random_problems(trace_kernel(arm(), "test", trace_nested_loops, NULL), BATCH, 2);
    double *points = port_values(&set, "points");
    points[0] = NAN;       /* never wins */
    points[6] = points[2]; /* loses the tie */
    for (set.table_rows = 0; set.table_rows <= TABLE_ROWS; set.table_rows++) {
        problems result = solved(set, _i ? CROCKET_CPU_ROLLED : CROCKET_CPU, CROCKET_F64);
        for (size_t p = 0; p < BATCH; p++) {
            expect_loops(&result, p);
            expect_reductions(&result, p);
        }
    }
}
END_TEST

START_TEST(a_multi_seed_solver_reaches_its_targets) {
    enum { TARGETS = 19 };
    const crocket_robot *robot = arm();
    crocket_type precision = _i ? CROCKET_F64 : CROCKET_F32;
    problems tips = random_problems(make_kernel(robot, "frame_poses", "frame=l5"), TARGETS, 3);
    tips = solved(tips, CROCKET_CPU, CROCKET_F64);
    problems set =
        random_problems(trace_kernel(robot, "reach", trace_reach_solver, NULL), TARGETS, 0);
    for (size_t i = 0; i < 3 * (size_t)TARGETS; i++)
        set.values[0][i] = 0.8 * tips.values[1][i / 3 * 12 + i % 3];

    problems result = solved(set, CROCKET_CPU, precision);
    expect_same(solved(set, CROCKET_CPU_ROLLED, precision), result);
    tips.values[0] = port_values(&result, "q");
    tips = solved(tips, CROCKET_CPU, CROCKET_F64);
    unsigned winners = 0;
    for (size_t p = 0; p < TARGETS; p++) {
        for (size_t i = 0; i < 3; i++)
            ck_assert_double_eq_tol(tips.values[1][12 * p + i], set.values[0][3 * p + i], 2e-5);
        winners |= 1U << (int)port_values(&result, "seed")[p];
    }
    ck_assert_msg(winners & (winners - 1), "one seed always won");

    /* A problem's answer does not depend on its neighbours, which stop at other times. */
    set.batch = 1;
    expect_same(solved(set, CROCKET_CPU, precision), result);
}
END_TEST

/* All racers take each step together. */
static void run_heat(double pace, int steps, double leader[3]) {
    double values[RACERS];
    int step = 0, best = 0;
    for (int racer = 0; racer < RACERS; racer++)
        values[racer] = leader[0];
    for (; step < steps; step++) {
        best = 0;
        for (int racer = 0; racer < RACERS; racer++) {
            values[racer] = sin((racer * 7 & 35) * pace + values[racer]);
            best = values[racer] > values[best] ? racer : best;
        }
        if (values[best] > 0.97)
            break;
    }
    leader[0] = values[best];
    leader[1] = best;
    leader[2] = step;
}

START_TEST(races_match_c) {
    problems set = random_problems(trace_kernel(arm(), "test", trace_races, NULL), BATCH, 4);
    set = solved(set, _i ? CROCKET_CPU_ROLLED : CROCKET_CPU, CROCKET_F64);
    unsigned endings = 0;
    for (size_t p = 0; p < BATCH; p++) {
        const double *x = port_values(&set, "x") + 2 * p,
                     steps = fmin(port_values(&set, "n")[p], RACE_STEPS);
        double leader[3] = {x[0]};
        for (int heat = 0; heat < HEATS; heat++)
            run_heat(x[1], (int)steps, leader);
        expect_within("leader", port_values(&set, "leader") + 3 * p, leader, 3, 1e-12);
        endings |= 1U << ((leader[2] > 0) + 2 * (leader[2] == steps));
    }
    ck_assert_uint_eq(endings, 15); /* a win at once, a later one, no steps, and no win */
}
END_TEST

static bool are_identical(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

/* Of two zeros the first wins. */
START_TEST(extremes_drop_only_quiet_nans) {
    const crocket_type type = _i / 2 ? CROCKET_F64 : CROCKET_F32;
    const ir_op op = _i % 2 ? IR_MAXIMUM : IR_MINIMUM;
    const ir_cell two = ir_cell_from_double(2, type), quiet = ir_cell_from_double(-NAN, type),
                  zero = ir_cell_from_double(0, type), minus_zero = ir_cell_from_double(-0.0, type),
                  infinite = ir_cell_from_double(INFINITY, type),
                  signalling = type == CROCKET_F64 ? (ir_cell){.f64 = __builtin_nans("")}
                                                   : (ir_cell){.f32 = __builtin_nansf("")};
    const ir_cell a[] = {two, quiet, quiet, zero, minus_zero, two, signalling, quiet},
                  b[] = {quiet, two, quiet, minus_zero, zero, signalling, two, infinite};
    const double expected[] = {2, 2, NAN, 0, -0.0, NAN, NAN, INFINITY};
    for (size_t i = 0; i < COUNT_OF(a); i++) {
        ir_cell got = ir_evaluate(op, type, type, (ir_cell[3]){a[i], b[i]});
        ck_assert_msg(are_identical(ir_cell_to_double(got, type), expected[i]), "pair %zu", i);
    }
}
END_TEST

static void run_alone(const ir_bytecode *code, const crocket_buffer *buffers, size_t problem) {
    crocket_buffer own[MAX_PORTS];
    for (uint32_t p = 0; p < code->port_count; p++) {
        size_t skipped = ir_is_shared(&code->ports[p]) ? 0 : problem * buffers[p].problem_stride;
        own[p] = buffers[p];
        own[p].data =
            (char *)own[p].data + skipped * ir_port_size(&code->ports[p], code->precision);
    }
    ir_run_bytecode(test_memory, code, ir_best_vectors(), 1, own);
}

static void expect_identical(const ir_bytecode *code, const problems *set,
                             const crocket_buffer *got, const crocket_buffer *expected) {
    problems a = from_buffers(test_memory, set, code->precision, got),
             b = from_buffers(test_memory, set, code->precision, expected);
    for (uint32_t p = 0; p < code->port_count; p++)
        for (size_t i = 0;
             code->ports[p].kind == CROCKET_OUTPUT && i < set->batch * code->ports[p].width; i++)
            if (!are_identical(a.values[p][i], b.values[p][i]))
                ck_abort_msg("%s[%zu] is %a, not %a", code->ports[p].name, i, a.values[p][i],
                             b.values[p][i]);
}

/* The buffers are longer than the batch, and the rest of them must stay as it was. */
static void expect_lanes_to_agree(const problems *set, const ir_bytecode *code,
                                  crocket_layout layout) {
    const size_t batches[] = {1,
                              2,
                              IR_FEW_LANES,
                              IR_FEW_LANES + 1,
                              IR_MANY_LANES - 1,
                              IR_MANY_LANES,
                              IR_MANY_LANES + 1,
                              set->batch};
    crocket_buffer *expected = to_buffers(test_memory, set, code->precision, layout);
    for (size_t b = 0, done = 0; b < COUNT_OF(batches); b++) {
        while (done < batches[b])
            run_alone(code, expected, done++);
        for (ir_vectors vectors = IR_BASELINE; vectors <= ir_best_vectors(); vectors++) {
            crocket_buffer *got = to_buffers(test_memory, set, code->precision, layout);
            ir_run_bytecode(test_memory, code, vectors, batches[b], got);
            expect_identical(code, set, got, expected);
        }
    }
}

enum { LANE_TRACES = 16 };

START_TEST(a_problem_has_the_same_bits_in_any_group_of_lanes) {
    FAIL_ON_RAISE;
    crocket_trace_function *samples[] = {trace_every_op, trace_nested_loops, trace_races};
    const crocket_kernel *kernel = _i < (int)COUNT_OF(samples)
                                       ? trace_kernel(arm(), "test", samples[_i], NULL)
                                       : random_kernel(arm(), (uint64_t)_i, NULL);
    problems set = random_problems(kernel, IR_MANY_LANES + IR_FEW_LANES + 3, 5);
    const ir_outline *outlines[] = {kernel->primary->unrolled, kernel->primary->rolled};
    for (int o = 0; o < 2; o++)
        for (crocket_type precision = CROCKET_F32; precision <= CROCKET_F64; precision++)
            expect_lanes_to_agree(&set, ir_decode(test_memory, outlines[o], precision),
                                  (_i + o) % 2 ? CROCKET_COLUMNS : CROCKET_ROWS);
}
END_TEST

START_TEST(a_loop_that_few_lanes_enter_stores_to_their_rows) {
    problems set = random_problems(trace_kernel(arm(), "test", trace_nested_loops, NULL), BATCH, 6);
    for (size_t p = 0; p < BATCH; p++)
        port_values(&set, "n")[p] = p / IR_FEW_LANES == (size_t)_i ? HISTORY : 0;
    set = solved(set, CROCKET_CPU, CROCKET_F64);
    for (size_t p = 0; p < BATCH; p++)
        expect_loops(&set, p);
}
END_TEST

START_TEST(bytecode_is_kept_and_shares_its_slots) {
    FAIL_ON_RAISE;
    const crocket_kernel *kernel = make_kernel(load_robot(robot_path(0), NULL), "rnea", NULL);
    const uint32_t ports[] = {0, 1, 2, 3};
    const crocket_buffer buffers[COUNT_OF(ports)] = {0};
    const ir_bytecode *codes[3];
    for (int i = 0; i < 3; i++) {
        const cpu_call call = {kernel->primary->unrolled,
                               i == 1 ? CROCKET_F64 : CROCKET_F32,
                               .ports = ports,
                               COUNT_OF(ports),
                               1,
                               buffers};
        codes[i] = cpu_program_for(test_memory, kernel->cpu_programs, &call).bytecode;
    }
    ck_assert_ptr_ne(codes[0], codes[1]);
    ck_assert_ptr_eq(codes[0], codes[2]);
    ck_assert_uint_lt(codes[0]->slot_counts[CROCKET_F32] - codes[0]->constants.count,
                      codes[0]->instructions.count / 3);
}
END_TEST

void add_interpreter_tests(TCase *to) {
    tcase_add_loop_test(to, extremes_drop_only_quiet_nans, 0, 4);
    tcase_add_loop_test(to, a_problem_has_the_same_bits_in_any_group_of_lanes, 0, LANE_TRACES);
    tcase_add_loop_test(to, a_loop_that_few_lanes_enter_stores_to_their_rows, 0,
                        IR_MANY_LANES / IR_FEW_LANES);
    tcase_add_test(to, bytecode_is_kept_and_shares_its_slots);
    tcase_add_test(to, every_op_matches_c);
    tcase_add_loop_test(to, races_match_c, 0, 2);
    tcase_add_loop_test(to, loops_and_reductions_match_c, 0, 2);
    tcase_add_loop_test(to, a_multi_seed_solver_reaches_its_targets, 0, 2);
}
