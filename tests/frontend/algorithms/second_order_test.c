/* Second derivatives against differences of the first, and the regressor against rnea. */
#include "suites.h"

#include "frontend/algorithms/dynamics/dynamics.h"
#include "helpers/teams.h"

static size_t velocities(const crocket_robot *robot) {
    return (size_t)crocket_robot_describe(robot)->n_v;
}

/* Trees with mimic joints, with ball joints, and with floating joints at the root and inside. */
enum { ROBOTS = 6 };

static const crocket_robot *robot_numbered(int number) {
    if (number < 2)
        return parse_robot(random_urdf(8 + (uint64_t)number, 7, number), NULL);
    if (number == 2)
        return ball_jointed_tree();
    if (number > 3)
        return floating_tree((uint64_t)number, number % 2);
    crocket_robot_options options = {.size = sizeof options, .floating_base = true};
    return parse_robot(random_urdf(3, 7, true), &options);
}

/* One problem; kernels share the inputs of the same name. */
static problems problem_for(const crocket_robot *robot, const char *algorithm,
                            const char *settings) {
    return random_problems(
        make_kernel(robot, algorithm, arena_printf(test_memory, "tier=thread,%s", settings)), 1,
        11);
}

static const char *const extras = "armature=0.05,damping=input,inertia-link=l7,";

static const double step = 1e-5;

/* Problems 2 k and 2 k + 1 lie a step before and after `one`, along coordinate k of q or qd. */
static problems around(const crocket_robot *robot, problems one, int moved) {
    size_t n = velocities(robot);
    problems many = random_problems(one.kernel, 2 * n, 1);
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(one.kernel, p))->kind != CROCKET_OUTPUT; p++)
        for (size_t e = 0; e < many.batch * port->width; e++)
            many.values[p][e] = one.values[p][e % port->width];
    double *steps = moved ? many.values[1] : NEW(test_memory, double, 2 * n * n);
    for (size_t k = 0; k < 2 * n; k++)
        steps[k * n + k / 2] += k % 2 ? step : -step;
    if (!moved)
        many.values[0] = answer((problems){make_kernel(robot, "integrate", "tier=thread"), 2 * n,
                                           .values = {many.values[0], steps}},
                                "q_next");
    return on_cpu(many);
}

/* Of a column-major matrix, as a row-major tensor. */
static double *slopes_of(const problems *many, const char *matrix) {
    size_t n = many->batch / 2;
    const double *values = port_values(many, matrix);
    double *slopes = NEW(test_memory, double, n *n *n);
    for (size_t e = 0; e < n * n * n; e++) {
        const double *before = values + 2 * (e % n) * n * n + e / n / n + e / n % n * n;
        slopes[e] = (before[n * n] - *before) / (2 * step);
    }
    return slopes;
}

typedef struct {
    const char *first, *second, *formulations[4];
    const char *matrices[3]; /* by q, qd and the third input */
} family;

static void expect_second_derivatives(const crocket_robot *robot, family of) {
    problems first = problem_for(robot, of.first, extras), by_q = around(robot, first, 0),
             by_qd = around(robot, first, 1);
    const double *expected[] = {slopes_of(&by_q, of.matrices[0]), slopes_of(&by_qd, of.matrices[1]),
                                slopes_of(&by_qd, of.matrices[0]),
                                slopes_of(&by_q, of.matrices[2])};
    for (const char *const *way = of.formulations; *way; way++) {
        problems got = on_cpu(problem_for(
            robot, of.second, arena_printf(test_memory, "%sformulation=%s", extras, *way)));
        for (int t = 0; t < 4; t++) {
            const crocket_port_info *port = crocket_kernel_port(got.kernel, 5 + t);
            expect_close(port->name, got.values[5 + t], expected[t], port->width, 1e-8);
        }
    }
}

START_TEST(those_of_rnea_are_slopes_of_the_first) {
    const crocket_robot *robot = robot_numbered(_i);
    family of = {"rnea_derivatives+crba", "rnea_second_derivatives",
                 .matrices = {"dtau_dq", "dtau_dqd", "M"}};
    of.formulations[0] = "looped";
    of.formulations[1] = has_few_triples(robot) ? "world" : NULL;
    of.formulations[2] = "parallel";
    ck_assert(of.formulations[1] || _i == ROBOTS - 1);
    expect_second_derivatives(robot, of);
}
END_TEST

START_TEST(those_of_aba_are_slopes_of_the_first) {
    expect_second_derivatives(robot_numbered(_i), (family){"aba_derivatives",
                                                           "aba_second_derivatives",
                                                           {"looped"},
                                                           {"dqdd_dq", "dqdd_dqd", "dqdd_dtau"}});
}
END_TEST

/* Any ten numbers serve, though no body may have them. */
START_TEST(the_regressor_gives_rnea_for_any_inertias) {
    const crocket_robot *robot = robot_numbered(_i);
    const char *more = "armature=0.05,damping=input,force-frame=l5";
    problems rnea = problem_for(
        robot, "rnea",
        arena_printf(test_memory, "%s,%s", more,
                     "inertia-format=linear,inertia-link=l7,inertia-link=l0,inertia-link=l2"));
    double *inertias = port_values(&rnea, "inertias");
    uint64_t seed = 3;
    for (int k = 0; k < 30; k++)
        inertias[k] = random_between(&seed, -1, 1);
    for (int parallel = 0; parallel < 2; parallel++) {
        problems got = on_cpu(
            problem_for(robot, "rnea_regressor",
                        arena_printf(test_memory, "%s,frame=l7,frame=l0,frame=l2,formulation=%s",
                                     more, parallel ? "parallel" : "world")));
        double *tau = port_values(&got, "tau_rest");
        for (size_t e = 0; e < port_width(&got, "regressor"); e++)
            tau[e / 30] += port_values(&got, "regressor")[e] * inertias[e % 30];
        expect_within("tau", tau, answer(rnea, "tau"), velocities(robot), 1e-12);
    }
}
END_TEST

START_TEST(linear_inertias_are_about_the_links_origin) {
    const crocket_robot *robot = robot_numbered(0);
    problems centered = problem_for(robot, "rnea", "inertia-link=l7"),
             linear = problem_for(robot, "rnea", "inertia-link=l7,inertia-format=linear");
    memcpy(port_values(&centered, "inertias"), (double[]){2, 1, 2, 3, .3, .01, -.02, .4, .03, .5},
           10 * sizeof(double));
    memcpy(port_values(&linear, "inertias"),
           (double[]){2, 2, 4, 6, 26.3, -3.99, -6.02, 20.4, -11.97, 10.5}, 10 * sizeof(double));
    expect_within("tau", answer(linear, "tau"), answer(centered, "tau"), velocities(robot), 1e-12);
}
END_TEST

START_TEST(float_keeps_its_digits_a_kilometre_away) {
    static const char *const names[] = {"rnea_second_derivatives", "rnea_regressor"};
    problems set = problem_for(load_floating("robots/quadruped.urdf"), names[_i], "");
    problems wide = on_cpu(set);
    set.values[0][0] = set.values[0][1] = 1000;
    problems narrow = solved(set, CROCKET_CPU, CROCKET_F32);
    const crocket_port_info *port;
    for (int p = 3; (port = crocket_kernel_port(set.kernel, p)); p++)
        expect_close(port->name, narrow.values[p], wide.values[p], port->width, 1e-5);
}
END_TEST

START_TEST(one_joint_or_none_is_enough) {
    const crocket_robot *robot = parse_robot(chain_urdf(1, _i ? "revolute" : "fixed"), NULL);
    on_cpu(problem_for(robot, "rnea_second_derivatives+aba_second_derivatives+rnea_regressor", ""));
    on_cpu(problem_for(robot, "rnea_second_derivatives", "formulation=looped"));
}
END_TEST

START_TEST(every_tier_gives_the_interpreters_bits) {
    trial_list trials = {0};
    add_second_order_trials(&trials, 1);
    expect_interpreters_bits(trials);
}
END_TEST

START_TEST(what_is_past_a_limit_is_refused_by_name) {
    static const struct {
        int joints;
        const char *command, *message;
    } cases[] = {{97, "rnea_second_derivatives", "limit of 96"},
                 {97, "aba_second_derivatives", "limit of 96"},
                 {30, "rnea_second_derivatives --formulation world", "the looped formulation"},
                 {2, "rnea_second_derivatives --force-frame l1", "force-frame"},
                 {130, "rnea_regressor", "limit of 8192 pairs"},
                 {2, "rnea_regressor --frame l1 --frame l1", "given twice"},
                 {2, "rnea --inertia-format linear", "needs \"inertia-link\""}};
    scratch_file("r.urdf", chain_urdf(cases[_i].joints, "revolute"));
    outcome refused =
        shell(arena_printf(test_memory, "crocket dump $T/r.urdf %s", cases[_i].command));
    ck_assert_int_ne(refused.status, 0);
    EXPECT_CONTAINS(refused.err, cases[_i].message);
}
END_TEST

void add_second_order_tests(TCase *to) {
    tcase_add_loop_test(to, those_of_rnea_are_slopes_of_the_first, 0, ROBOTS);
    tcase_add_loop_test(to, those_of_aba_are_slopes_of_the_first, 0, ROBOTS);
    tcase_add_loop_test(to, the_regressor_gives_rnea_for_any_inertias, 0, ROBOTS);
    tcase_add_test(to, linear_inertias_are_about_the_links_origin);
    tcase_add_loop_test(to, float_keeps_its_digits_a_kilometre_away, 0, 2);
    tcase_add_loop_test(to, one_joint_or_none_is_enough, 0, 2);
    tcase_add_test(to, every_tier_gives_the_interpreters_bits);
    tcase_add_loop_test(to, what_is_past_a_limit_is_refused_by_name, 0, 7);
}
