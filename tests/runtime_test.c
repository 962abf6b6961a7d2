/* Ports, buffers and option structs of the public API, and the choice of a launch variant. */
#include "suites.h"

#include "runtime/kernel.h"
#include "tune/cost_model.h"

static const crocket_robot *ur5(void) {
    return load_robot("robots/ur5.urdf", NULL);
}

START_TEST(ports_carry_shape_and_strides) {
    const crocket_robot *robot = load_robot("robots/panda.urdf", NULL);
    const crocket_port_info *m = crocket_kernel_port(make_kernel(robot, "crba", NULL), 1);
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
        "nm -g --defined-only ${CROCKET_BUILD:-build}/libcrocket.a | awk 'NF == 3 { print $3 }'";
    EXPECT_CONTAINS(shell_ok(arena_printf(test_memory, "%s | grep robot_", list)),
                    "crocket_robot_load");
    ck_assert_str_eq(shell(arena_printf(test_memory, "%s | grep -v '^crocket_\\|asan'", list)).out,
                     "");
}
END_TEST

static unsigned bundle_size(const crocket_kernel *kernel, crocket_type precision, size_t batch,
                            device_buffer output) {
    device_buffer buffers[] = {{.problem_stride = 1, .element_stride = 1024}, output};
    const char *obstacle;
    launch_shape shape = {precision, batch, buffers, 1, 0};
    return choose_variant(test_memory, kernel->plans, &kernel->wishes, &shape, &obstacle).bundle;
}

START_TEST(problems_are_bundled_only_where_the_buffers_allow) {
    const crocket_kernel *crba = make_kernel(ur5(), "crba", "tier=thread,problems=4");
    device_buffer columns = {.problem_stride = 1, .element_stride = 1024};
    ck_assert_uint_eq(bundle_size(crba, CROCKET_F32, 1024, columns), 4);
    ck_assert_uint_eq(bundle_size(crba, CROCKET_F64, 1024, columns), 2);
    ck_assert_uint_eq(bundle_size(crba, CROCKET_F32, 1022, columns), 2);
    ck_assert_uint_eq(bundle_size(crba, CROCKET_F32, 1023, columns), 1);
    ck_assert_uint_eq(bundle_size(crba, CROCKET_F32, 1024, (device_buffer){4, 0, 1, 1024}), 1);
    ck_assert_uint_eq(bundle_size(crba, CROCKET_F32, 1024, (device_buffer){0, 0, 1, 1025}), 1);
    ck_assert_uint_eq(bundle_size(crba, CROCKET_F32, 1024, (device_buffer){0, 0, 36, 1}), 1);
    const crocket_kernel *choosy =
        make_kernel(ur5(), "frame_poses", "tier=thread,problems=4,rotation=quaternion");
    ck_assert_uint_eq(bundle_size(choosy, CROCKET_F32, 1024, columns), 1);
}
END_TEST

void add_runtime_tests(TCase *to) {
    tcase_add_test(to, ports_carry_shape_and_strides);
    tcase_add_test(to, layouts_and_shared_inputs_give_the_same_answers);
    tcase_add_test(to, bad_buffers_are_refused);
    tcase_add_test(to, option_structs_can_be_older_or_newer);
    tcase_add_test(to, only_crocket_symbols_are_exported);
    tcase_add_test(to, problems_are_bundled_only_where_the_buffers_allow);
}
