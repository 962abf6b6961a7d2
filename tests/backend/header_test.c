/* Emitted headers, compiled by a plain C++ compiler and run on the host. */
#include "suites.h"

#include "helpers/large_traces.h"
#include "ir/ops.h"

#include <dlfcn.h>

#define COMPILE                                                                                    \
    "${CXX:-c++} -std=c++17 -Wall -Wextra -Wpedantic -Wconversion -Werror -ffp-contract=off -I$T "

static void expect_interpreters_bits(void *library, const crocket_kernel *kernel,
                                     crocket_type precision) {
    const char *symbol = arena_printf(test_memory, "%s_%s", crocket_kernel_describe(kernel)->name,
                                      ir_type_names[precision]);
    header_caller *call;
    *(void **)&call = dlsym(library, symbol);
    ck_assert_msg(call, "%s is missing", symbol);

    /* Inputs are rows and outputs are columns, so `ys` is the batch size. */
    problems set = random_problems(kernel, 23, 9);
    crocket_buffer *buffers = to_buffers(test_memory, &set, precision, CROCKET_ROWS);
    const crocket_buffer *columns = to_buffers(test_memory, &set, precision, CROCKET_COLUMNS);
    for (size_t problem = 0; problem < set.batch; problem++) {
        void *ports[MAX_PORTS];
        const crocket_port_info *port;
        for (int p = 0; (port = crocket_kernel_port(kernel, p)); p++) {
            buffers[p] = port->kind == CROCKET_OUTPUT ? columns[p] : buffers[p];
            size_t start = port->kind <= CROCKET_OUTPUT ? problem * buffers[p].problem_stride : 0;
            ports[p] =
                (char *)buffers[p].data + start * ir_type_size(ir_resolve(port->type, precision));
        }
        call(ports, set.table_rows, (long long)set.batch);
    }
    expect_same(from_buffers(test_memory, &set, precision, buffers),
                solved(set, CROCKET_CPU, precision));
}

static void expect_header_matches(const crocket_robot *robot, const crocket_kernel **kernels,
                                  const char *level) {
    scratch_file("robot.cuh", header_of(robot, kernels));
    scratch_file("callers.cpp", callers_of(kernels, ""));
    shell_ok(arena_printf(
        test_memory, COMPILE "%s -shared -fPIC -include robot.cuh $T/callers.cpp -o $T/callers.so",
        level));
    void *library = dlopen(scratch_file("callers.so", NULL), RTLD_NOW);
    ck_assert_msg(library, "%s", dlerror());
    for (; *kernels; kernels++) {
        expect_interpreters_bits(library, *kernels, CROCKET_F32);
        expect_interpreters_bits(library, *kernels, CROCKET_F64);
    }
    dlclose(library);
}

START_TEST(functions_with_scratch_give_the_interpreters_bits) {
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    const crocket_kernel *kernels[] = {trace_kernel(robot, "lookup", trace_large_lookup, NULL),
                                       trace_kernel(robot, "search", trace_nearest_point, NULL),
                                       NULL};
    expect_header_matches(robot, kernels, "-O1");
    EXPECT_CONTAINS(header_of(robot, kernels), "T *smem, T *own_scratch, long long ys");
}
END_TEST

START_TEST(algorithms_give_the_interpreters_bits) {
    const crocket_robot *robot =
        _i < 2 ? load_robot(robot_path(_i), NULL) : parse_robot(random_urdf(4, 9, _i % 2), NULL);
    const crocket_kernel **kernels = every_kernel(robot, _i < 2 ? NULL : "budget=100");
    ck_assert((crocket_kernel_describe(kernels[2])->stages > 1) == (_i >= 2));
    expect_header_matches(robot, kernels, _i == 0 ? "-O2" : "-O0");
}
END_TEST

START_TEST(loops_and_types_give_the_interpreters_bits) {
    static const char *const budgets[] = {NULL, "budget=16", "budget=40"};
    const crocket_robot *robot = parse_robot(chain_urdf(5, "continuous"), NULL);
    expect_header_matches(robot, sample_kernels(robot, budgets[_i]), "-O2");
}
END_TEST

START_TEST(control_on_a_floating_base_gives_the_interpreters_bits) {
    const crocket_robot *robot = load_floating("robots/quadruped.urdf");
    const crocket_kernel *kernels[] = {
        make_kernel(robot, "rollout", "tier=thread,steps=3,dt=0.001,integrator=rk4"),
        make_kernel(robot, "rollout", "tier=thread,steps=2,dt=input,derivative=reverse"),
        make_kernel(robot, "ik_solve", "tier=thread,frame=fl_foot,start=yes"), NULL};
    expect_header_matches(robot, kernels, "-O0");
    scratch_file("sizes.cpp", "using namespace crocket::robots::tested;\n"
                              "static_assert(n_q == 19 && sizeof lower_limits == 8 * n_q && sizeof "
                              "effort_limits == 8 * n_v);\n"
                              "static_assert(upper_limits[6] == unlimited && upper_limits[7] < 7 "
                              "&& joint_names[6][3] == 'a');\n");
    shell_ok(COMPILE "-include robot.cuh -fsyntax-only $T/sizes.cpp");
}
END_TEST

START_TEST(a_robot_without_joints_has_a_header) {
    const crocket_robot *robot = parse_robot(chain_urdf(2, "fixed"), NULL);
    expect_header_matches(robot, every_kernel(robot, NULL), "-O0");
}
END_TEST

START_TEST(headers_share_a_program_and_names_stay_text) {
    shell_ok("crocket-gen robots/ur5.urdf -o $T/ur5.cuh --alg rnea --frame tool0 --frame "
             "elbow_joint --end-effector tool0");
    shell_ok("crocket-gen tests/programs/odd_names.urdf -o $T/odd.cuh --frame '*/ #error \\'");
    shell_ok(COMPILE "-include ur5.cuh -include odd.cuh -c -x c++ /dev/null -o $T/second_unit.o");
    shell_ok(COMPILE
             "tests/programs/two_robots.cpp $T/second_unit.o -o $T/two_robots && $T/two_robots");
}
END_TEST

START_TEST(the_host_example_runs) {
    shell_ok("crocket-gen robots/panda.urdf --frame panda_hand_tcp -o $T/panda.cuh");
    const char *out = shell_ok(COMPILE "examples/on_host.cpp -o $T/example && $T/example");
    EXPECT_CONTAINS(out, "(0.307, 0.000, 0.487)");
    EXPECT_CONTAINS(out, "stays still");
}
END_TEST

START_TEST(the_public_headers_are_cpp_too) {
    shell_ok(COMPILE "-Iinclude -include crocket/trace.h -fsyntax-only -x c++ /dev/null");
}
END_TEST

void add_header_tests(TCase *to) {
    tcase_add_test(to, functions_with_scratch_give_the_interpreters_bits);
    tcase_add_test(to, control_on_a_floating_base_gives_the_interpreters_bits);
    tcase_add_loop_test(to, algorithms_give_the_interpreters_bits, 0, 4);
    tcase_add_loop_test(to, loops_and_types_give_the_interpreters_bits, 0, 3);
    tcase_add_test(to, a_robot_without_joints_has_a_header);
    tcase_add_test(to, headers_share_a_program_and_names_stay_text);
    tcase_add_test(to, the_host_example_runs);
    tcase_add_test(to, the_public_headers_are_cpp_too);
}
