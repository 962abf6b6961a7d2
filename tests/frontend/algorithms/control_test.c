/* The trajectory optimiser: its cost, and what its C interface refuses.
 * python/tests/test_control.py checks that its answers are optimal. */
#include "suites.h"

#include <crocket/control.h>

START_TEST(the_cost_is_that_of_a_rollout) {
    enum { STEPS = 5 };
    const crocket_robot *robot = _i ? floating_tree(1, true) : ball_jointed_tree();
    problems found =
        on_cpu(random_problems(make_kernel(robot, "optimal_control",
                                           "steps=5,dt=0.01,iterations=4,q-weight=0,tier=thread"),
                               1, 3));
    problems path =
        random_problems(make_kernel(robot, "rollout", "steps=5,dt=0.01,tier=thread"), 1, 3);
    const size_t count = STEPS * port_width(&found, "qd");
    const double *tau = path.values[2] = port_values(&found, "tau"), *qd = answer(path, "qd_traj");
    double cost = 0;
    for (size_t i = 0; i < count; i++)
        cost += 0.1 * qd[i] * qd[i] + 1e-3 * tau[i] * tau[i];
    expect_close("qd", port_values(&found, "qd_traj"), qd, count, 1e-12);
    expect_close("cost", port_values(&found, "cost"), &cost, 1, 1e-12);
}
END_TEST

typedef enum {
    NO_TERMS,
    MANY_TERMS,
    OTHER_TERMS,
    NO_COST,
    NO_STEPS,
    NO_SIZE,
    SHORT_Q,
    HALF_GUESS,
    BAD_SETTING
} mistake;

static const char *const causes[] = {[NO_TERMS] = "adds no term",
                                     [MANY_TERMS] = "at most 64 terms",
                                     [OTHER_TERMS] = "other terms each time",
                                     [NO_COST] = "`cost` is null",
                                     [NO_STEPS] = "`steps`",
                                     [NO_SIZE] = "`size`",
                                     [SHORT_Q] = "n_q and n_v",
                                     [HALF_GUESS] = "guess.q",
                                     [BAD_SETTING] = "armatur"};

typedef struct {
    mistake mistake;
    int runs;
} attempt_state;

static void add_wrong_costs(crocket_trace *trace, crocket_knot knot, crocket_costs *costs,
                            void *context) {
    attempt_state *a = context;
    const int count = a->mistake == NO_TERMS      ? 0
                      : a->mistake == MANY_TERMS  ? 65
                      : a->mistake == OTHER_TERMS ? ++a->runs
                                                  : 1;
    for (int i = 0; i < count; i++)
        crocket_add_squares(costs, crocket_real(trace, 1), knot.tau);
}

static void trace_mistake(crocket_trace *trace, void *context) {
    const mistake m = ((attempt_state *)context)->mistake;
    crocket_control_problem p = {m == NO_SIZE ? 0 : sizeof p, m != NO_STEPS,
                                 crocket_real(trace, 0.1),
                                 .cost = m == NO_COST ? NULL : add_wrong_costs, .context = context};
    p.q = crocket_input(trace, "q", m == SHORT_Q ? 1 : 2);
    p.qd = crocket_input(trace, "qd", 2);
    if (m == HALF_GUESS)
        p.guess.tau = crocket_matrix_new(trace, CROCKET_REAL, 1, 2);
    p.dynamics = m == BAD_SETTING ? (crocket_setting[]){{"armatur", "1"}, {0}} : NULL;
    crocket_matrix_output(trace, "tau", crocket_optimize(trace, &p).trajectory.tau);
}

START_TEST(a_mistake_is_refused_by_name) {
    attempt_state state = {.mistake = (mistake)_i};
    crocket_kernel *kernel = NULL;
    ck_assert_int_ne(
        crocket_kernel_trace(two_joint_arm(), "wrong", trace_mistake, &state, NULL, &kernel),
        CROCKET_OK);
    EXPECT_CONTAINS(crocket_last_error(), causes[_i]);
}
END_TEST

void add_control_tests(TCase *to) {
    tcase_add_loop_test(to, the_cost_is_that_of_a_rollout, 0, 2);
    tcase_add_loop_test(to, a_mistake_is_refused_by_name, 0, COUNT_OF(causes));
}
