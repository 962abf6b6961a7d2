/* Users' algorithms: built from parts, registered, and loaded by the commands. */
#include "suites.h"

#include <cJSON.h>

/* The accelerations that come back from rnea and aba, and the distance to a scene that no argument
 * names. */
static void trace_round_trip(crocket_trace *t, void *context) {
    (void)context;
    crocket_array q = crocket_configuration_input(t, "q"), qd = crocket_tangent_input(t, "qd");
    const crocket_setting rotors[] = {{"armature", crocket_trace_setting(t, "rotors", 0)}, {0}};
    crocket_results inverse =
        crocket_call(t, "rnea", rotors, (crocket_argument[]){{"q", q}, {"qd", qd}, {0}});
    const crocket_argument driven[] = {
        {"q", q}, {"qd", qd}, {"tau", crocket_result(t, inverse, "tau", qd.count)}, {0}};
    crocket_output(t, "back",
                   crocket_result(t, crocket_call(t, "aba", rotors, driven), "qdd", qd.count));
    crocket_output(
        t, "distance",
        crocket_result(t, crocket_call(t, "collision_distance", NULL, NULL), "env_distance", 1));
}

static void trace_at_rest(crocket_trace *t, void *context) {
    (void)context;
    size_t n = (size_t)crocket_robot_describe(crocket_trace_robot(t))->n_v;
    crocket_results results =
        crocket_call(t, "round_trip", (crocket_setting[]){{"rotors", "0.1"}, {0}},
                     (crocket_argument[]){{"qdd", crocket_zeros(t, n)}, {0}});
    crocket_output(t, "back", crocket_result(t, results, "back", n));
}

static crocket_status register_as(const char *name, crocket_trace_function *function) {
    const crocket_setting_info settings[] = {{"rotors", "A", "the armature", false}};
    return crocket_register(&(crocket_algorithm_definition){sizeof(crocket_algorithm_definition),
                                                            name, "", function, NULL, settings, 1});
}

START_TEST(a_registered_algorithm_is_like_a_built_in_one) {
    EXPECT_OK(register_as("round_trip", trace_round_trip));
    const crocket_robot *robot = floating_tree(1, false);
    const crocket_scenes *scenes = random_scenes((size_t[]){5, 3}, 2, 1);
    const crocket_kernel *kernel = make_kernel(robot, "round_trip+center_of_mass", "rotors=0.1");
    problems set = problems_in(kernel, scenes, 2, 1);
    expect_within("back", answer(set, "back"), port_values(&set, "qdd"),
                  2 * port_width(&set, "qdd"), 1e-10);
    expect_close("distance", answer(set, "distance"),
                 answer(problems_in(make_kernel(robot, "collision_distance", NULL), scenes, 2, 1),
                        "env_distance"),
                 2, 0);

    set = problems_in(make_kernel(robot, "round_trip",
                                  "rotors=0.1,formulation=parallel,derivative=reverse,of=back"),
                      scenes, 1, 1);
    expect_within("grad_qdd", answer(set, "grad_qdd"), port_values(&set, "grad_back"),
                  port_width(&set, "qdd"), 1e-10);
    set = problems_in(trace_kernel(robot, "at_rest", trace_at_rest, NULL), scenes, 1, 1);
    expect_within("back", answer(set, "back"), NEW(test_memory, double, port_width(&set, "back")),
                  port_width(&set, "back"), 1e-10);
    ck_assert_int_lt(crocket_kernel_find_port(set.kernel, "qdd"), 0);
}
END_TEST

static void trace_torques(crocket_trace *t, void *context) {
    (void)context;
    size_t n = (size_t)crocket_robot_describe(crocket_trace_robot(t))->n_v;
    crocket_output(t, "tau", crocket_result(t, crocket_call(t, "rnea", NULL, NULL), "tau", n));
}

START_TEST(each_tier_takes_its_own_formulation_of_a_part) {
    const crocket_robot *robot = load_robot("robots/humanoid.urdf", NULL);
    const crocket_kernel *own = trace_kernel(robot, "torques", trace_torques, NULL),
                         *built_in = make_kernel(robot, "rnea", NULL);
    for (crocket_tier tier = CROCKET_THREAD; tier <= CROCKET_BLOCK; tier++)
        ck_assert_uint_eq(crocket_kernel_tier(own, tier)->critical_path,
                          crocket_kernel_tier(built_in, tier)->critical_path);
}
END_TEST

static void trace_itself(crocket_trace *t, void *context) {
    (void)context;
    crocket_call(t, "itself", NULL, NULL);
}

START_TEST(a_bad_registration_is_refused) {
    ck_assert_int_eq(register_as("rnea", trace_itself), CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(), "already an algorithm");
    ck_assert_int_eq(register_as("a+b", trace_itself), CROCKET_BAD_USAGE);
    ck_assert_int_eq(register_as("nothing", NULL), CROCKET_BAD_USAGE);
    EXPECT_OK(register_as("itself", trace_itself));
    crocket_kernel *kernel;
    ck_assert_int_eq(
        crocket_kernel_create(load_robot("robots/ur5.urdf", NULL), "itself", NULL, &kernel),
        CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(), "nest too deep");
}
END_TEST

#define COMPILE "${CC:-cc} -std=c11 -Wall -Wextra -Werror -Iinclude "

START_TEST(the_plugin_example_gives_the_acceleration_that_it_promises) {
    shell_ok(COMPILE "-shared -fPIC examples/operational_space.c -o $T/plugin.so");
    const char *printed = shell_ok("echo '{\"q\": [1, -1, 1, 0.5, 1, 0], \"qd\": [1, 0, -1, 0.5, "
                                   "0, 2], \"goal\": [0.3, 0.2, 0.4]}' |\n"
                                   "crocket eval robots/ur5.urdf operational_space --frame tool0 "
                                   "--bandwidth 3 --plugin $T/plugin.so --input -");
    double q[] = {1, -1, 1, 0.5, 1, 0}, qd[] = {1, 0, -1, 0.5, 0, 2}, goal[] = {0.3, 0.2, 0.4},
           tau[6];
    cJSON *outputs = cJSON_Parse(printed);
    for (int c = 0; c < 6; c++)
        tau[c] = cJSON_GetArrayItem(cJSON_GetObjectItem(outputs, "tau")->child, c)->valuedouble;
    cJSON_Delete(outputs);

    const crocket_kernel *kernel = make_kernel(load_robot("robots/ur5.urdf", NULL),
                                               "aba+frame_jacobian+frame_motion", "frame=tool0");
    problems at = solved((problems){kernel, 1, .values = {q, qd, tau}}, CROCKET_CPU, CROCKET_F64);
    for (int i = 0; i < 3; i++) {
        double acceleration = port_values(&at, "bias_acceleration")[i];
        for (int c = 0; c < 6; c++)
            acceleration += port_values(&at, "jacobian")[6 * i + c] * port_values(&at, "qdd")[c];
        ck_assert_double_eq_tol(acceleration,
                                9 * (goal[i] - port_values(&at, "pose")[i]) -
                                    6 * port_values(&at, "velocity")[i],
                                1e-10);
    }
    EXPECT_CONTAINS(shell_ok("crocket-gen robots/ur5.urdf --plugin=$T/plugin.so --alg "
                             "operational_space:frame=tool0,derivative=reverse -o -"),
                    "void operational_space_vjp_block(");
    EXPECT_CONTAINS(shell("crocket info robots/ur5.urdf --plugin $T/absent.so").err,
                    "cannot load the plugin");
    EXPECT_CONTAINS(shell_ok("crocket info robots/ur5.urdf --plugin $T/plugin.so"),
                    "operational_space");
}
END_TEST

void add_parts_tests(TCase *to) {
    tcase_add_test(to, a_registered_algorithm_is_like_a_built_in_one);
    tcase_add_test(to, each_tier_takes_its_own_formulation_of_a_part);
    tcase_add_test(to, a_bad_registration_is_refused);
    tcase_add_test(to, the_plugin_example_gives_the_acceleration_that_it_promises);
}
