/* Rigid contacts and centroidal motion: against Pinocchio's values, against differences on odd
 * trees, and in every tier. python/tests/test_legged.py has redundant contacts. */
#include "suites.h"

#include "helpers/references.h"
#include "helpers/teams.h"

#include <cJSON.h>

static const char *const formulations[] = {"world", "parallel"};

static const struct {
    const char *algorithm, *settings, *outputs[2], *inputs[4];
} kinds[] = {{"contact_dynamics_derivatives",
              "anchored=yes,contact-kp=30,contact-kd=4",
              {"qdd", "wrench"},
              {"q", "qd", "tau"}},
             {"impact_derivatives", "restitution=0.25", {"qd_next", "impulse"}, {"q", "qd"}}};

/* The derivative of the output by the input, times a direction. */
static double *along(const problems *result, const char *output, const char *input,
                     const double *direction) {
    const char *name = arena_printf(test_memory, "d%s_d%s", output, input);
    const crocket_port_info *port =
        crocket_kernel_port(result->kernel, crocket_kernel_find_port(result->kernel, name));
    const size_t n = port->shape[port->rank - 1], rows = port->width / n;
    const size_t down = port->strides[port->rank - 2], across = port->strides[port->rank - 1];
    double *product = NEW(test_memory, double, rows);
    for (size_t i = 0; i < port->width; i++)
        product[i / n] +=
            port_values(result, name)[i / n * down + i % n * across] * direction[i % n];
    return product;
}

/* ---- Pinocchio ---- */

static double *stored(const cJSON *reference, const char *name, size_t width) {
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(reference, name);
    ck_assert_msg(cJSON_GetArraySize(list) == (int)width, "%s", name);
    double *values = NEW(test_memory, double, width);
    for (size_t i = 0; i < width; i++)
        values[i] = cJSON_GetArrayItem(list, (int)i)->valuedouble;
    return values;
}

static problems solved_as_stored(const cJSON *reference, const char *algorithm,
                                 const char *settings) {
    crocket_robot_options options = {
        .size = sizeof options, .joint_order = "pinocchio", .floating_base = true};
    const crocket_kernel *kernel =
        make_kernel(load_robot("robots/humanoid.urdf", &options), algorithm, settings);
    problems set = random_problems(kernel, 1, 0);
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(kernel, p))->kind == CROCKET_INPUT; p++)
        set.values[p] = stored(reference, port->name, port->width);
    return on_cpu(set);
}

START_TEST(answers_are_pinocchios) {
    cJSON *reference = cJSON_Parse(file_contents("tests/reference/legged_humanoid.json"));
    const char *common = arena_printf(test_memory, "tier=thread,formulation=%s", formulations[_i]);
    problems result = solved_as_stored(reference, "centroidal_motion", common);
    const crocket_port_info *port;
    for (int p = 2; (port = crocket_kernel_port(result.kernel, p)); p++)
        expect_within(port->name, result.values[p], stored(reference, port->name, port->width),
                      port->width, 1e-10);

    const char *input;
    const double *direction = stored(reference, "direction", port_width(&result, "qd"));
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        result =
            solved_as_stored(reference, kinds[k].algorithm,
                             arena_printf(test_memory,
                                          "%s,%s,frame=left_foot,frame=right_foot,frame=right_hand,"
                                          "contact-type=pose,contact-type=point,contact-type=point",
                                          common, kinds[k].settings));
        ck_assert_double_eq(*port_values(&result, "status"), 0);
        for (const char *const *output = kinds[k].outputs; output < kinds[k].outputs + 2;
             output++) {
            size_t width = port_width(&result, *output);
            expect_within(*output, port_values(&result, *output), stored(reference, *output, width),
                          width, 1e-10);
            for (size_t i = 0; (input = kinds[k].inputs[i]); i++) {
                const char *name = arena_printf(test_memory, "d%s_d%s", *output, input);
                expect_within(name, along(&result, *output, input, direction),
                              stored(reference, name, width), width, 1e-7);
            }
        }
    }
    cJSON_Delete(reference);
}
END_TEST

/* ---- Differences ---- */

static problems moved_by(const crocket_robot *robot, problems set, int input,
                         const double *direction, double length) {
    problems step = random_problems(make_kernel(robot, "integrate", "tier=thread"), 1, 0);
    size_t n = port_width(&step, "step");
    for (size_t j = 0; j < n; j++)
        step.values[1][j] = length * direction[j] + (input ? set.values[input][j] : 0);
    step.values[0] = set.values[0];
    set.values[input] = input ? step.values[1] : answer(step, "q_next");
    return on_cpu(set);
}

/* With mimic, planar, floating and ball joints, forces, armature, and a contact that is off. */
START_TEST(derivatives_are_the_slopes) {
    const crocket_robot *robot = _i / 2 ? ball_jointed_tree() : floating_tree(1, true);
    const char *algorithm = kinds[_i % 2].algorithm;
    problems set = random_problems(
        make_kernel(robot, algorithm,
                    arena_printf(test_memory,
                                 "%s%s,tier=thread,formulation=%s,frame=l5,frame=l3,"
                                 "contact-type=pose,contact-type=point,switched=yes",
                                 extras_for(algorithm, "l5"), kinds[_i % 2].settings,
                                 formulations[(_i + _i / 2) % 2])),
        1, 3);
    port_values(&set, "active")[1] = 0;
    const problems result = on_cpu(set);
    ck_assert_double_eq(*port_values(&result, "status"), 0);
    const char *input;
    const double *direction = random_problems(set.kernel, 1, 4).values[1], h = 1e-6;
    for (int i = 0; (input = kinds[_i % 2].inputs[i]); i++) {
        problems after = moved_by(robot, set, i, direction, h),
                 before = moved_by(robot, set, i, direction, -h);
        for (size_t o = 0; o < 2; o++) {
            const char *output = kinds[_i % 2].outputs[o];
            double *slope = port_values(&after, output);
            for (size_t j = 0; j < port_width(&set, output); j++)
                slope[j] = (slope[j] - port_values(&before, output)[j]) / (2 * h);
            expect_close(output, along(&result, output, input, direction), slope,
                         port_width(&set, output), 1e-6);
        }
    }
}
END_TEST

/* Six rows on three joints are redundant, so every branch runs. */
START_TEST(contacts_run_in_any_tier) {
    static const char *const tiers[] = {"thread", "split", "warp", "block"};
    const crocket_robot *robot = parse_robot(chain_urdf(3, "revolute"), NULL);
    trial_list trials = {0};
    for (size_t t = 0; t < COUNT_OF(tiers); t++)
        add_limited_trial(
            &trials,
            make_kernel(robot, kinds[t % 2].algorithm,
                        arena_printf(test_memory, "tier=%s,frame=%s,contact-type=pose", tiers[t],
                                     last_link(robot))),
            t < 2 ? CROCKET_F32 : CROCKET_F64, 1);
    build_libraries(trials);
    for (uint32_t i = 0; i < trials.count; i++)
        ck_assert_pstr_eq(fault_of(trials, i), NULL);
}
END_TEST

void add_legged_tests(TCase *to) {
    tcase_add_loop_test(to, answers_are_pinocchios, 0, COUNT_OF(formulations));
    tcase_add_loop_test(to, derivatives_are_the_slopes, 0, 4);
    tcase_add_test(to, contacts_run_in_any_tier);
}
