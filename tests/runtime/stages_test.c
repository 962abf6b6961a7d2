/* The dump of each stage of the compiler, and the probes that only the CPU keeps. */
#include "suites.h"

#include "helpers/large_traces.h"

/* y = x0 x1, and z = x0 + x1. A probe shows a square root that no output needs. */
static void trace_probed(crocket_trace *trace, void *context) {
    (void)context;
    crocket_array x = crocket_input(trace, "x", 2);
    crocket_scalar y = crocket_mul(x.at[0], x.at[1]), z = crocket_add(x.at[0], x.at[1]);
    crocket_probe("root", crocket_sqrt(y));
    crocket_output(trace, "y", CROCKET_ALL(y));
    crocket_output(trace, "z", CROCKET_ALL(z));
}

static const crocket_kernel *probed(const char *settings) {
    return trace_kernel(load_robot("robots/ur5.urdf", NULL), "probed", trace_probed, settings);
}

static const char *dump_of(const crocket_kernel *kernel, crocket_stage stage) {
    char *dumped;
    EXPECT_OK(crocket_kernel_dump_stage(kernel, stage, &dumped));
    const char *copy = arena_string(test_memory, dumped);
    crocket_free(dumped);
    return copy;
}

START_TEST(each_stage_shows_its_own_change) {
    const crocket_kernel *kernel = probed("derivative=forward,only=d_y");
    const char *recorded = dump_of(kernel, CROCKET_STAGE_RECORD),
               *differentiated = dump_of(kernel, CROCKET_STAGE_DIFFERENTIATE),
               *selected = dump_of(kernel, CROCKET_STAGE_SELECT);
    ck_assert(strstr(recorded, "output z") && !strstr(recorded, "d_x"));
    ck_assert(strstr(differentiated, "output z") && strstr(differentiated, "output d_z"));
    ck_assert(strstr(selected, "output d_y") && !strstr(selected, "output z"));
    char *dumped;
    ck_assert_int_eq(crocket_kernel_dump_stage(kernel, CROCKET_STAGE_TUNE + 1, &dumped),
                     CROCKET_BAD_USAGE);
    ck_assert_ptr_null(crocket_stage_name(CROCKET_STAGE_TUNE + 1));
}
END_TEST

static const char *const commands[][2] = {
    {"--stage record", "scan_up {"},
    {"--stage plan --tier thread", "joint 5 backward:"},
    {"--stage plan --tier split", "->cell0"},
    {"--stage plan --tier warp", "warp barrier"},
    {"--stage emit --tier block", "rnea_block("},
    {"--stage tune", "cycles  tier=thread"},
};

START_TEST(the_command_dumps_every_stage) {
    EXPECT_CONTAINS(shell_ok(arena_printf(test_memory, "crocket dump robots/ur5.urdf rnea %s",
                                          commands[_i][0])),
                    commands[_i][1]);
}
END_TEST

START_TEST(a_teams_plan_shows_its_lanes_arrays_and_barriers) {
    const char *plan = dump_of(
        trace_kernel(load_robot("robots/ur5.urdf", NULL), "large", trace_large_lookup, "tier=warp"),
        CROCKET_STAGE_PLAN);
    EXPECT_CONTAINS(plan, "(in scratch) %2 %3\n  barrier\n  each on 32 x 1 lanes {\n");
}
END_TEST

START_TEST(the_command_refuses_other_stages) {
    outcome unknown = shell("crocket dump robots/ur5.urdf rnea --stage link");
    ck_assert_int_eq(unknown.status, 2);
    EXPECT_CONTAINS(unknown.err, "differentiate");
    ck_assert_int_eq(shell("crocket dump robots/ur5.urdf rnea --stage plan --rolled").status, 2);
}
END_TEST

static void collect_probe(void *into_text, const char *label, size_t problem, double value) {
    text_printf(into_text, "%s[%zu]=%g ", label, problem, value);
}

static const char *probes_of_run(const crocket_kernel *kernel, crocket_run_options options) {
    text probes = text_new(test_memory);
    options.probe = collect_probe;
    options.probe_context = &probes;
    float x[] = {1, 4, 3, 3}, y[2];
    crocket_buffer buffers[] = {crocket_in_rows(x, 2), crocket_in_rows(y, 1), {0}};
    EXPECT_OK(crocket_kernel_run(kernel, &options, 2, buffers));
    ck_assert(y[0] == 4 && y[1] == 9);
    return probes.chars;
}

START_TEST(probes_report_on_the_cpu_and_never_reach_cuda) {
    use_test_gpu();
    const crocket_kernel *kernel = probed("tier=thread");
    EXPECT_CONTAINS(dump_of(kernel, CROCKET_STAGE_SELECT), "= root");
    ck_assert_ptr_null(strstr(dump_of(kernel, CROCKET_STAGE_UNROLL), "= root"));
    ck_assert_uint_eq(crocket_kernel_describe(kernel)->operations, 2);

    text warnings = text_new(test_memory);
    crocket_run_options options = gpu_options(CROCKET_TUNE_NEVER, &warnings);
    ck_assert_str_eq(probes_of_run(kernel, options), "");
    EXPECT_CONTAINS(warnings.chars, "the probes of probed report only on the CPU");
    options.backend = CROCKET_AUTO;
    ck_assert_str_eq(probes_of_run(kernel, options), "root[0]=2 root[1]=3 ");
}
END_TEST

static const char plugin[] =
    "#include <crocket/trace.h>\n"
    "static void trace(crocket_trace *t, void *context) {\n"
    "    crocket_array x = crocket_input(t, \"x\", 1);\n"
    "    crocket_probe(\"100% of x\", x.at[0]);\n"
    "    crocket_output(t, \"y\", x);\n}\n"
    "crocket_status crocket_plugin(void) {\n"
    "    return crocket_register(&(crocket_algorithm_definition){\n"
    "        sizeof(crocket_algorithm_definition), \"own\", .function = trace});\n}\n";

START_TEST(eval_prints_probes_apart_from_its_outputs) {
    scratch_file("own.c", plugin);
    outcome run =
        shell("$CC -shared -fPIC -I$ROOT/include $T/own.c -o $T/own.so && "
              "echo '{\"x\": [[0.1], [-2]]}' | "
              "crocket eval robots/ur5.urdf own --plugin $T/own.so --dtype f32 --input -");
    ck_assert_str_eq(run.err, "problem 0: 100% of x = 0.1\nproblem 1: 100% of x = -2\n");
    ck_assert_str_eq(run.out, "{\n  \"y\": [\n    [0.1],\n    [-2]\n  ]\n}\n");
}
END_TEST

void add_stages_tests(TCase *to) {
    tcase_add_test(to, each_stage_shows_its_own_change);
    tcase_add_loop_test(to, the_command_dumps_every_stage, 0, COUNT_OF(commands));
    tcase_add_test(to, a_teams_plan_shows_its_lanes_arrays_and_barriers);
    tcase_add_test(to, the_command_refuses_other_stages);
    tcase_add_test(to, probes_report_on_the_cpu_and_never_reach_cuda);
    tcase_add_test(to, eval_prints_probes_apart_from_its_outputs);
}
