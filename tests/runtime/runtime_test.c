/* Ports, buffers, fusion and option structs of the public API, on the CPU. */
#include "suites.h"

static const crocket_robot *ur5(void) {
    return load_robot("robots/ur5.urdf", NULL);
}

START_TEST(ports_carry_shape_and_strides) {
    const crocket_robot *robot = load_robot("robots/panda.urdf", NULL);
    const crocket_port_info *m =
        crocket_kernel_port(make_kernel(robot, "rnea_derivatives", NULL), 3);
    ck_assert(m->rank == 2 && m->width == 64 && m->strides[0] == 1 && m->strides[1] == 8);
    const crocket_kernel *two =
        make_kernel(robot, "frame_jacobian", "frame=panda_hand,frame=panda_link3");
    const crocket_port_info *j =
        crocket_kernel_port(two, crocket_kernel_find_port(two, "jacobian"));
    ck_assert(j->rank == 3 && j->shape[0] == 2 && j->shape[1] == 6 && j->shape[2] == 8);
    ck_assert(j->strides[0] == 48 && j->strides[1] == 8 && j->strides[2] == 1);
    ck_assert_ptr_null(crocket_kernel_port(two, 3));
}
END_TEST

START_TEST(layouts_and_shared_inputs_give_the_same_answers) {
    problems set = random_problems(make_kernel(ur5(), "rnea", NULL), 35, 1);
    for (size_t i = 6; i < 6 * set.batch; i++)
        set.values[1][i] = set.values[1][i % 6];
    crocket_buffer *buffers = to_buffers(test_memory, &set, CROCKET_F32, CROCKET_COLUMNS);
    buffers[1] = to_buffers(test_memory, &set, CROCKET_F32, CROCKET_ROWS)[1];
    buffers[1].problem_stride = 0;
    EXPECT_OK(crocket_kernel_run(set.kernel, NULL, set.batch, buffers));
    expect_same(from_buffers(test_memory, &set, CROCKET_F32, buffers),
                solved(set, CROCKET_CPU, CROCKET_F32));
    EXPECT_OK(crocket_kernel_run(set.kernel, NULL, 0, NULL));
}
END_TEST

static void expect_bad_usage(crocket_status status, const char *message) {
    ck_assert_int_eq(status, CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(), message);
}

START_TEST(bad_buffers_are_refused) {
    problems set = random_problems(make_kernel(ur5(), "crba", NULL), 2, 1);
    crocket_buffer *buffers = to_buffers(test_memory, &set, CROCKET_F32, CROCKET_ROWS);
    buffers[1].problem_stride = 35;
    expect_bad_usage(crocket_kernel_run(set.kernel, NULL, 2, buffers), "overlap");
    buffers[0].element_stride = 0;
    expect_bad_usage(crocket_kernel_run(set.kernel, NULL, 2, buffers), "element stride of q");
    buffers[0].data = NULL;
    expect_bad_usage(crocket_kernel_run(set.kernel, NULL, 2, buffers), "q is null");
    expect_bad_usage(crocket_kernel_run(NULL, NULL, 2, buffers), "kernel");
}
END_TEST

START_TEST(option_structs_can_be_older_or_newer) {
    crocket_robot_options older = {.size = offsetof(crocket_robot_options, gravity),
                                   .gravity = (double[]){1, 2, 3}};
    ck_assert_double_eq(crocket_robot_describe(load_robot("robots/ur5.urdf", &older))->gravity[2],
                        -9.81);
    struct {
        crocket_robot_options known;
        size_t later;
    } newer = {.known.size = sizeof newer};
    load_robot("robots/ur5.urdf", &newer.known);

    crocket_robot *robot;
    newer.later = 1;
    expect_bad_usage(crocket_robot_load("robots/ur5.urdf", &newer.known, &robot), "later crocket");
    expect_bad_usage(crocket_robot_load("robots/ur5.urdf", &(crocket_robot_options){0}, &robot),
                     "size");
}
END_TEST

START_TEST(only_crocket_symbols_are_exported) {
    const char *list =
        arena_printf(test_memory, "nm --defined-only %s | awk 'NF == 3 { print $3 }'",
                     _i ? "-D ${CROCKET_BUILD:-build}/libcrocket.so"
                        : "-g ${CROCKET_BUILD:-build}/libcrocket.a");
    EXPECT_CONTAINS(shell_ok(arena_printf(test_memory, "%s | grep robot_", list)),
                    "crocket_robot_load");
    ck_assert_str_eq(shell(arena_printf(test_memory, "%s | grep -v '^crocket_\\|asan'", list)).out,
                     "");
}
END_TEST

START_TEST(without_a_gpu_every_call_runs_on_the_cpu) {
    ck_assert_int_eq(crocket_device_count(), 0);
    problems set = random_problems(make_kernel(ur5(), "aba", NULL), 19, 1);
    crocket_buffer *buffers = to_buffers(test_memory, &set, CROCKET_F32, CROCKET_ROWS);
    const crocket_tuning *tuning = (const crocket_tuning *)&set;
    EXPECT_OK(crocket_kernel_prepare(set.kernel, NULL, set.batch, buffers, &tuning));
    ck_assert(!tuning && !crocket_tuning_describe(tuning) && !crocket_tuning_candidate(tuning, 0));
    EXPECT_OK(crocket_kernel_launch(set.kernel, NULL, set.batch, buffers));
    expect_same(from_buffers(test_memory, &set, CROCKET_F32, buffers),
                solved(set, CROCKET_CPU, CROCKET_F32));
    crocket_run_options insists = gpu_options(CROCKET_TUNE_ONCE, NULL);
    ck_assert_int_eq(crocket_kernel_launch(set.kernel, &insists, set.batch, buffers),
                     CROCKET_NO_CUDA);
}
END_TEST

static size_t operations(const crocket_kernel *kernel) {
    return crocket_kernel_describe(kernel)->operations;
}

static void expect_same_port(problems got, const char *name, problems expected,
                             const char *its_name) {
    size_t width =
        crocket_kernel_port(got.kernel, crocket_kernel_find_port(got.kernel, name))->width;
    expect_close(name, port_values(&got, name), port_values(&expected, its_name), got.batch * width,
                 0);
}

START_TEST(only_the_outputs_asked_for_are_computed) {
    const crocket_kernel *both = make_kernel(ur5(), "rnea_derivatives", "formulation=world");
    const crocket_kernel *one =
        make_kernel(ur5(), "rnea_derivatives", "formulation=world,only=dtau_dqd");
    ck_assert_int_eq(crocket_kernel_describe(one)->port_count, 4);
    ck_assert_uint_lt(operations(one), operations(both) * 3 / 4);
    problems set = random_problems(both, 5, 1), all = solved(set, CROCKET_CPU, CROCKET_F64);
    expect_same_port(solved(random_problems(one, 5, 1), CROCKET_CPU, CROCKET_F64), "dtau_dqd", all,
                     "dtau_dqd");

    crocket_buffer *buffers = to_buffers(test_memory, &set, CROCKET_F64, CROCKET_ROWS);
    crocket_buffer without[] = {buffers[0], buffers[1], buffers[2], {0}, buffers[4]};
    crocket_run_options options = {.size = sizeof options, .precision = CROCKET_F64};
    EXPECT_OK(crocket_kernel_run(both, &options, 5, without));
    expect_same_port(from_buffers(test_memory, &set, CROCKET_F64, buffers), "dtau_dqd", all,
                     "dtau_dqd");
    without[4].data = NULL;
    expect_bad_usage(crocket_kernel_run(both, &options, 5, without), "every output");
}
END_TEST

START_TEST(fused_algorithms_share_inputs_and_work) {
    static const char *const formulations[] = {"body", "world", "parallel"};
    const crocket_robot *robot = parse_robot(random_urdf((uint64_t)_i, 9, _i == 1), NULL);
    const char *settings = arena_printf(test_memory, "formulation=%s", formulations[_i]);
    const crocket_kernel *fused = make_kernel(robot, "crba+rnea_derivatives", settings);
    const crocket_kernel *crba = make_kernel(robot, "crba", settings);
    const crocket_kernel *derivatives = make_kernel(robot, "rnea_derivatives", settings);
    ck_assert_str_eq(crocket_kernel_describe(fused)->name, "crba_rnea_derivatives");
    ck_assert_int_eq(crocket_kernel_find_port(fused, "M"), 3);
    ck_assert_uint_lt(operations(fused), operations(derivatives) + operations(crba) / 2);

    problems together = solved(random_problems(fused, 3, 7), CROCKET_CPU, CROCKET_F32);
    problems apart = solved(random_problems(derivatives, 3, 7), CROCKET_CPU, CROCKET_F32);
    expect_same_port(together, "M", solved(random_problems(crba, 3, 7), CROCKET_CPU, CROCKET_F32),
                     "M");
    expect_same_port(together, "dtau_dq", apart, "dtau_dq");
    expect_same_port(together, "dtau_dqd", apart, "dtau_dqd");
}
END_TEST

START_TEST(a_fused_output_is_renamed_if_an_input_has_its_name) {
    const crocket_kernel *fused = make_kernel(ur5(), "rnea+aba", "reproducible=yes");
    static const char *const names[] = {"q", "qd", "qdd", "tau", "rnea_tau", "aba_qdd"};
    for (int p = 0; p < 6; p++) {
        ck_assert_str_eq(crocket_kernel_port(fused, p)->name, names[p]);
        ck_assert_int_eq(crocket_kernel_port(fused, p)->is_configuration, p == 0);
    }
    problems together = solved(random_problems(fused, 3, 7), CROCKET_CPU, CROCKET_F64);
    problems alone =
        solved(random_problems(make_kernel(ur5(), "aba", NULL), 3, 7), CROCKET_CPU, CROCKET_F64);
    expect_close("qdd", port_values(&together, "aba_qdd"), port_values(&alone, "qdd"), 18, 1e-12);

    static const char *const refused[][2] = {{"rnea+rnea", "joins different ones"},
                                             {"rnea+", "unknown algorithm"},
                                             {"mine", "--plugin"},
                                             {"crba+frame_jacobian", "needs the option \"frame\""}};
    crocket_kernel *kernel;
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        expect_bad_usage(crocket_kernel_create(ur5(), refused[i][0], NULL, &kernel), refused[i][1]);
    crocket_settings no_value = {&(crocket_setting){"tier", NULL}, 1};
    expect_bad_usage(crocket_kernel_create(ur5(), "rnea", &no_value, &kernel), "\"tier\" is null");
}
END_TEST

void add_runtime_tests(TCase *to) {
    tcase_add_test(to, ports_carry_shape_and_strides);
    tcase_add_test(to, layouts_and_shared_inputs_give_the_same_answers);
    tcase_add_test(to, bad_buffers_are_refused);
    tcase_add_test(to, option_structs_can_be_older_or_newer);
    tcase_add_loop_test(to, only_crocket_symbols_are_exported, 0, 2);
    tcase_add_test(to, without_a_gpu_every_call_runs_on_the_cpu);
    tcase_add_test(to, only_the_outputs_asked_for_are_computed);
    tcase_add_loop_test(to, fused_algorithms_share_inputs_and_work, 0, 3);
    tcase_add_test(to, a_fused_output_is_renamed_if_an_input_has_its_name);
}
