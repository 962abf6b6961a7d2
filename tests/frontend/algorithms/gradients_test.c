/* Derivatives of ik_solve's answer, in origins and in obstacles' poses; and that a part or a
 * function refuses the derivatives that its kernel does. python/tests/ compares more cases with
 * references. */
#include "helpers/slopes.h"
#include "suites.h"

#include <crocket/function.h>

enum { BATCH = 3 };

/* Targets that the starts reach, so that the search stays with them. */
static problems started_at_answers(const crocket_robot *robot, const crocket_kernel *kernel,
                                   const char *frame) {
    problems set = random_problems(kernel, BATCH, 1);
    double *q = random_configurations(robot, BATCH, 2);
    memcpy(port_values(&set, "q_start"), q, BATCH * port_width(&set, "q_start") * sizeof *q);
    memcpy(port_values(&set, "target"), targets_at(robot, frame, q, BATCH), BATCH * 7 * sizeof *q);
    return on_cpu(set);
}

static const crocket_setting precise[] = {{"frame", "tool0"},   {"start", ""},
                                          {"seeds", "1"},       {"pos-tol", "1e-13"},
                                          {"ori-tol", "1e-13"}, {0}};

typedef enum { AS_PART, CALLED, INLINED } use;

static crocket_results used(crocket_trace *trace, use how, const char *name,
                            const crocket_setting *settings) {
    if (how == AS_PART)
        return crocket_call(trace, name, settings, NULL);
    crocket_function function = crocket_function_of(trace, name, settings);
    return how == CALLED ? crocket_function_call(function, NULL, NULL)
                         : crocket_function_inline(function, NULL);
}

static void trace_answer(crocket_trace *trace, void *how) {
    crocket_results found = used(trace, *(use *)how, "ik_solve", precise);
    crocket_output(trace, "q", crocket_result(trace, found, "q", 6));
}

START_TEST(an_answer_has_derivatives_inside_a_trace) {
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    problems both[2];
    for (int k = 0; k < 2; k++)
        both[k] = started_at_answers(robot,
                                     trace_kernel_with(robot, "answer", trace_answer, &(use){_i},
                                                       in_mode(k ? "reverse" : "forward", "")),
                                     "frame=tool0");
    expect_slopes(&both[0], 1e-6, 1e-5);
    expect_transposed(both[0], &both[1], 1e-8);
}
END_TEST

START_TEST(a_function_pays_for_no_derivative_that_is_not_taken) {
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    size_t counts[2];
    for (int k = 0; k < 2; k++)
        counts[k] =
            crocket_kernel_describe(trace_kernel_with(robot, "answer", trace_answer,
                                                      &(use){k ? (use)_i : AS_PART}, "tier=thread"))
                ->operations;
    ck_assert_uint_eq(counts[0], counts[1]);
}
END_TEST

/* Mimic, planar and floating joints, and every form of the equations. */
START_TEST(an_answer_keeps_to_its_target_on_any_tree) {
    static const char *const cases[] = {"frame=l7", "frame=l1,axis-weights=input,solutions=2"};
    const crocket_robot *robot = floating_tree(!_i, true);
    const char *settings =
        arena_printf(test_memory, "start=yes,seeds=1,wrt=target,of=q,%s", cases[_i]);
    problems both[2];
    for (int k = 0; k < 2; k++)
        both[k] = started_at_answers(
            robot, make_kernel(robot, "ik_solve", in_mode(k ? "reverse" : "forward", settings)),
            _i ? "frame=l1" : "frame=l7");
    if (_i) { /* one seed finds no second solution */
        ck_assert(isfinite(port_values(&both[0], "d_q")[0]));
        ck_assert(isnan(port_values(&both[0], "d_q")[port_width(&both[0], "q") - 1]));
        return;
    }
    expect_transposed(both[0], &both[1], 1e-8);
    size_t count = BATCH * port_width(&both[0], "q");
    double *q = port_values(&both[0], "q"), *target = port_values(&both[0], "target"), step = 1e-7;
    for (size_t i = 0; i < count; i++)
        q[i] += step * port_values(&both[0], "d_q")[i];
    const double *reached = targets_at(robot, "frame=l7", q, BATCH);
    for (size_t i = 0; i < BATCH * 7; i++)
        target[i] += step * port_values(&both[0], "d_target")[i];
    for (size_t p = 0; p < BATCH; p++) {
        double miss[6];
        pose_difference(reached + 7 * p, target + 7 * p, miss);
        expect_within("miss", miss, (double[6]){0}, 6, 1e-4 * step);
    }
}
END_TEST

START_TEST(origins_and_poses_have_both_derivatives) {
    static const char *const cases[][2] = {
        {"rnea", "origin-joint=l2,origin-joint=l7,force-frame=l7,inertia-link=l7"},
        {"collision_distance", "origin-joint=l3,posed=2,primitives-only=yes,of=env_distance"}};
    const crocket_robot *robot = floating_tree(1, true);
    problems both[2];
    for (int k = 0; k < 2; k++) {
        const crocket_kernel *kernel =
            make_kernel(robot, cases[_i][0], in_mode(k ? "reverse" : "forward", cases[_i][1]));
        both[k] = on_cpu(_i ? problems_in(kernel, random_scenes((size_t[]){2, 3}, 2, 0.8), BATCH, 5)
                            : random_problems(kernel, BATCH, 5));
    }
    expect_slopes(&both[0], 1e-7, 1e-5);
    expect_transposed(both[0], &both[1], 1e-8);
}
END_TEST

static void trace_fraction(crocket_trace *trace, void *how) {
    const crocket_setting settings[] = {{"fraction", ""},
                                        {"samples", "2"},
                                        {"primitives-only", ""},
                                        {"no-self-collision", ""},
                                        {0}};
    crocket_results found = used(trace, *(use *)how, "collision_edges", settings);
    crocket_output(trace, "y", crocket_result(trace, found, "free_fraction", 1));
}

static void trace_third_derivative(crocket_trace *trace, void *context) {
    (void)context;
    crocket_function function = crocket_function_of(trace, "ik_solve", precise);
    for (int order = 0; order < 3; order++)
        function = crocket_function_forward(function, (const char *[]){"pos_err", NULL},
                                            (const char *[]){"target", NULL});
}

START_TEST(a_false_derivative_is_refused_inside_a_trace) {
    const crocket_setting reverse = {"derivative", "reverse"};
    crocket_kernel *kernel;
    bool is_third = _i > INLINED;
    ck_assert_int_eq(crocket_kernel_trace(load_robot("robots/ur5_spheres.urdf", NULL), "refused",
                                          is_third ? trace_third_derivative : trace_fraction,
                                          &(use){_i}, &(crocket_settings){&reverse, 1}, &kernel),
                     CROCKET_UNSUPPORTED);
    EXPECT_CONTAINS(crocket_last_error(), is_third ? "no derivative beyond the second"
                                                   : "free_fraction has no derivative");
}
END_TEST

void add_gradients_tests(TCase *to) {
    tcase_add_loop_test(to, an_answer_has_derivatives_inside_a_trace, AS_PART, INLINED);
    tcase_add_loop_test(to, a_function_pays_for_no_derivative_that_is_not_taken, CALLED,
                        INLINED + 1);
    tcase_add_loop_test(to, an_answer_keeps_to_its_target_on_any_tree, 0, 2);
    tcase_add_loop_test(to, origins_and_poses_have_both_derivatives, 0, 2);
    tcase_add_loop_test(to, a_false_derivative_is_refused_inside_a_trace, 0, INLINED + 2);
}
