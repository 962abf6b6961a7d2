/* Random traces give the same bits as they were recorded, and after each pass. */
#include "suites.h"

#include "frontend/trace/tracer.h"
#include "helpers/graphs.h"
#include "helpers/tangle.h"
#include "ir/passes/canonical.h"
#include "ir/passes/probes.h"
#include "ir/passes/select.h"
#include "ir/passes/sink.h"
#include "ir/passes/unroll.h"

enum { BATCH = 5, GROUPS = 8, SEEDS_IN_GROUP = 12 };

typedef struct {
    solver_recipe recipe;
    const ir_graph *graph; /* as the tracer left it, before any pass */
} recording;

static void record_solver(crocket_trace *trace, void *context) {
    recording *r = context;
    trace_random_solver(trace, &r->recipe);
    r->graph = trace->graph;
}

static const ir_outline *recorded(const crocket_robot *robot, uint64_t seed, bool inlines) {
    recording r = {.recipe = {seed, inlines}};
    trace_record(test_memory, robot, &(trace_part){"solver", record_solver, &r, false}, 1,
                 (crocket_settings){0});
    return verified("tracing", ir_outline_of(test_memory, r.graph));
}

static const ir_outline *select_all(arena *memory, const ir_outline *outline) {
    uint32_t ports[CROCKET_MAX_PORTS];
    for (uint32_t p = 0; p < outline->graph->ports.count; p++)
        ports[p] = p;
    return ir_select_ports(memory, outline->graph, ports, outline->graph->ports.count);
}

static const struct {
    const char *name;
    const ir_outline *(*run)(arena *memory, const ir_outline *outline);
} stages[] = {{"select", select_all},      {"sink", ir_sink},
              {"canonical", ir_canonical}, {"probes", ir_strip_probes},
              {"unroll", ir_unroll},       {"sink again", ir_sink},
              {"inline", inline_calls},    {"canonical again", ir_canonical}};

static void expect_agreement(const char *stage, const ir_outline *outline, const problems *expected,
                             crocket_type precision) {
    problems got = run_graph(verified(stage, outline), *expected, precision);
    const char *difference = first_difference(test_memory, &got, expected);
    ck_assert_msg(!difference, "after %s: %s", stage, difference);
}

static void check_seed(const crocket_robot *robot, uint64_t seed) {
    crocket_type precision = seed % 2 ? CROCKET_F32 : CROCKET_F64;
    const ir_outline *outline = recorded(robot, seed, false);
    problems set = random_problems(random_solver_kernel(robot, seed, "tier=thread"), BATCH, seed);
    problems expected = run_graph(outline, set, precision);
    expect_same(solved(set, CROCKET_CPU, precision), expected);
    for (size_t s = 0; s < COUNT_OF(stages); s++) {
        outline = stages[s].run(test_memory, outline);
        expect_agreement(arena_printf(test_memory, "%s, seed %d", stages[s].name, (int)seed),
                         outline, &expected, precision);
    }
    expect_agreement("inlining in the trace", recorded(robot, seed, true), &expected, precision);
}

START_TEST(no_pass_changes_a_bit) {
    FAIL_ON_RAISE;
    const crocket_robot *robot = parse_robot(random_urdf((uint64_t)_i, 1 + _i % 4, false), NULL);
    for (uint64_t s = 0; s < SEEDS_IN_GROUP; s++)
        check_seed(robot, (uint64_t)_i * SEEDS_IN_GROUP + s);
    job_finish();
}
END_TEST

START_TEST(the_canonical_order_is_a_fixed_point) {
    FAIL_ON_RAISE;
    const crocket_robot *robot = parse_robot(random_urdf(1, 3, false), NULL);
    for (uint64_t seed = 0; seed < 12; seed++) {
        const ir_outline *once = select_all(test_memory, recorded(robot, seed, false));
        /* A branch may have computed what is later found outside it too. The first copy merges
         * those. */
        once = ir_canonical(test_memory, ir_canonical(test_memory, once));
        ck_assert_uint_eq(ir_hash(0, ir_canonical(test_memory, once)), ir_hash(0, once));
    }
    job_finish();
}
END_TEST

/* The generator must keep reaching what it is for. */
START_TEST(the_first_seeds_use_every_new_op_and_region) {
    FAIL_ON_RAISE;
    const crocket_robot *robot = parse_robot(random_urdf(1, 3, false), NULL);
    text all = text_new(test_memory);
    for (uint64_t seed = 0; seed < 12; seed++)
        text_add(&all, dump_of_graph(recorded(robot, seed, false)));
    static const char *const parts[] = {
        "= write",       "= read",      "= call",   "= port",  "\n  each", "\n  least",   "\nif ",
        "= exponential", "= logarithm", "= detach", "\nprobe", " blocks ", "[5] = result"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        ck_assert_msg(strstr(all.chars, parts[i]), "no seed has \"%s\"", parts[i]);
    job_finish();
}
END_TEST

void add_random_graphs_tests(TCase *to) {
    tcase_add_loop_test(to, no_pass_changes_a_bit, 0, GROUPS);
    tcase_add_test(to, the_canonical_order_is_a_fixed_point);
    tcase_add_test(to, the_first_seeds_use_every_new_op_and_region);
}
