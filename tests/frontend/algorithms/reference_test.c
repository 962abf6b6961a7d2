/* Every formulation against Pinocchio's values in reference/, and float against double. */
#include "suites.h"

#include <cJSON.h>

static void delete_json(void *value) {
    cJSON_Delete(value);
}

/* Under "kernel.port" if the port's name has another meaning too. */
static double *flat_rows(const cJSON *reference, const crocket_kernel *kernel,
                         const crocket_port_info *port, size_t batch) {
    const cJSON *own = cJSON_GetObjectItemCaseSensitive(
        reference,
        arena_printf(test_memory, "%s.%s", crocket_kernel_describe(kernel)->name, port->name));
    VECTOR(double) values = {.at = NEW(test_memory, double, 0)};
    const cJSON *row, *item;
    own = own ? own : cJSON_GetObjectItemCaseSensitive(reference, port->name);
    cJSON_ArrayForEach (row, own)
        cJSON_ArrayForEach (item, row)
            PUSH(test_memory, values, item->valuedouble);
    ck_assert_uint_eq(values.count, batch * port->width);
    return values.at;
}

static void expect_reference(const crocket_kernel *kernel, const cJSON *reference) {
    problems set = {.kernel = kernel,
                    .batch = (size_t)cJSON_GetArraySize(cJSON_GetObjectItem(reference, "q"))};
    ck_assert_uint_gt(set.batch, 0);
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(kernel, p)); p++)
        set.values[p] = flat_rows(reference, kernel, port, set.batch);
    problems result = solved(set, CROCKET_CPU, CROCKET_F64);
    for (int p = 0; (port = crocket_kernel_port(kernel, p)); p++)
        expect_within(port->name, result.values[p], flat_rows(reference, kernel, port, set.batch),
                      set.batch * port->width, 1e-10);
}

static const cJSON *read_reference(const char *name) {
    cJSON *reference =
        cJSON_Parse(file_contents(arena_printf(test_memory, "tests/reference/%s.json", name)));
    arena_defer(test_memory, delete_json, reference);
    return reference;
}

START_TEST(control_on_a_floating_base_is_pinocchios) {
    crocket_robot_options options = {
        .size = sizeof options, .joint_order = "pinocchio", .floating_base = true};
    const crocket_robot *robot = load_robot("robots/quadruped.urdf", &options);
    const cJSON *reference = read_reference("floating_quadruped");
    const char *frame = cJSON_GetObjectItem(reference, "frame")->valuestring;
    for (const crocket_kernel **kernel = control_kernels(robot, frame, false, "tier=thread");
         *kernel; kernel++)
        expect_reference(*kernel, reference);
}
END_TEST

START_TEST(second_derivatives_and_the_regressor_are_pinocchios) {
    static const char *const kinds[][2] = {{"rnea_second_derivatives", "formulation=world"},
                                           {"rnea_second_derivatives", "formulation=parallel"},
                                           {"rnea_second_derivatives", "formulation=looped"},
                                           {"aba_second_derivatives", "armature=0.1"}};
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    const cJSON *reference = read_reference("ur5_second_order"), *link;
    for (size_t k = 0; k < COUNT_OF(kinds); k++)
        expect_reference(make_kernel(robot, kinds[k][0], kinds[k][1]), reference);
    text frames = text_new(test_memory);
    cJSON_ArrayForEach (link, cJSON_GetObjectItem(reference, "links"))
        text_printf(&frames, "frame=%s,", link->valuestring);
    text_add(&frames, "only=regressor");
    expect_reference(make_kernel(robot, "rnea_regressor", frames.chars), reference);
}
END_TEST

START_TEST(answers_are_pinocchios) {
    crocket_robot_options options = {.size = sizeof options, .joint_order = "pinocchio"};
    const crocket_robot *robot = load_robot(robot_path(_i), &options);
    const cJSON *reference = read_reference(crocket_robot_describe(robot)->name);

    const cJSON *name;
    int coordinate = 0;
    cJSON_ArrayForEach (name, cJSON_GetObjectItem(reference, "joints"))
        ck_assert_str_eq(crocket_robot_coordinate(robot, coordinate++)->name, name->valuestring);
    const char *frame = cJSON_GetObjectItem(reference, "frame")->valuestring;
    for (const crocket_kernel **kernel = every_kernel_for(robot, frame, NULL); *kernel; kernel++)
        expect_reference(*kernel, reference);
}
END_TEST

/* Forward dynamics magnifies any error in tau, so it is judged by the torque that its answer needs.
 */
static void expect_small_residual(const crocket_robot *robot, const crocket_kernel *aba,
                                  size_t batch) {
    problems inverse = random_problems(make_kernel(robot, "rnea", NULL), batch, 5),
             forward = random_problems(aba, batch, 5);
    double *tau = forward.values[2] = solved(inverse, CROCKET_CPU, CROCKET_F32).values[3];
    inverse.values[2] = solved(forward, CROCKET_CPU, CROCKET_F32).values[3];
    const double *needed = solved(inverse, CROCKET_CPU, CROCKET_F64).values[3];
    size_t n = crocket_kernel_port(aba, 2)->width;
    for (size_t row = 0; row < batch; row++)
        expect_close("torque residual", needed + row * n, tau + row * n, n, 1e-5);
}

START_TEST(float_is_within_1e_5_of_double) {
    enum { BATCH = 100 };
    const crocket_robot *robot = load_robot(robot_path(_i), NULL);
    for (const crocket_kernel **kernel = every_kernel(robot, NULL); *kernel; kernel++) {
        const char *name = crocket_kernel_describe(*kernel)->name;
        if (strncmp(name, "aba", 3) == 0) {
            expect_small_residual(robot, *kernel, BATCH);
            continue;
        }
        problems set = random_problems(*kernel, BATCH, 5);
        /* A solve magnifies rounding by its condition, which only damping bounds. */
        for (size_t p = 0; crocket_kernel_find_port(*kernel, "lam") >= 0 && p < BATCH; p++)
            port_values(&set, "lam")[p] = 100;
        problems narrow = solved(set, CROCKET_CPU, CROCKET_F32),
                 wide = solved(set, CROCKET_CPU, CROCKET_F64);
        const crocket_port_info *port;
        for (int p = 0; (port = crocket_kernel_port(*kernel, p)); p++)
            for (size_t at = 0; port->kind == CROCKET_OUTPUT && at < BATCH * port->width;
                 at += port->width)
                expect_close(name, narrow.values[p] + at, wide.values[p] + at, port->width, 1e-5);
    }
}
END_TEST

void add_reference_tests(TCase *to) {
    tcase_add_test(to, control_on_a_floating_base_is_pinocchios);
    tcase_add_test(to, second_derivatives_and_the_regressor_are_pinocchios);
    tcase_add_loop_test(to, answers_are_pinocchios, 0, OWN_ROBOTS);
    tcase_add_loop_test(to, float_is_within_1e_5_of_double, 0, robot_count());
}
