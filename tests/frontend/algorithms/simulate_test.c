/* simulate: that worlds are independent, their status, equal bits, and refusals. It runs on a real
 * GPU too. Its values are compared with MuJoCo's in python/tests/test_simulate_*.py. */
#include "suites.h"

#include "frontend/algorithms/algorithms.h"
#include "helpers/cells.h"
#include "helpers/juggler.h"
#include "helpers/teams.h"

#include <crocket/function.h>

enum { WORLDS = 35, LAUNCHES = 4 };
enum { WORLD_IS_WELL, WORLD_DIVERGED, TOO_MANY_CONTACTS, INVALID_WORLD };

#define CARRIED "sensors=yes,warm-start=yes,activations=yes"

static const char *const carried[][2] = {{"qpos", "qpos_next"},
                                         {"qvel", "qvel_next"},
                                         {"act", "act_next"},
                                         {"qacc_warmstart", "qacc_warmstart_next"}};

static void expect_same_row(problems got, problems expected, const char *port, size_t world) {
    for (size_t i = 0; i < port_width(&got, port); i++)
        ck_assert_msg(row_of_port(got, port, world)[i] == row_of_port(expected, port, world)[i],
                      "%s[%zu][%zu] differs", port, world, i);
}

static int status_of(problems set, size_t world) {
    return (int)*row_of_port(set, "status", world);
}

static problems one_world(problems set, size_t world) {
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(set.kernel, p)); p++)
        set.values[p] = set.values[p] ? set.values[p] + world * port->width : NULL;
    set.batch = 1;
    return set;
}

/* ---- Equal bits ---- */

START_TEST(a_batch_equals_its_worlds_alone_on_the_cpu) {
    static const char *const tiers[] = {"thread", "warp", "block"};
    crocket_type precision = _i % 2 ? CROCKET_F64 : CROCKET_F32;
    problems set = juggling_worlds(
        juggling_kernel(arena_printf(test_memory, "steps=4,tier=%s," CARRIED, tiers[_i / 2])),
        WORLDS);
    problems together = on_any_device(set, precision);
    for (size_t w = 0; w < WORLDS; w++) {
        expect_same(one_world(together, w), solved(one_world(set, w), CROCKET_CPU, precision));
        ck_assert_int_eq(status_of(together, w), w == DIVERGING_WORLD       ? WORLD_DIVERGED
                                                 : w == CROWDED_WORLD       ? TOO_MANY_CONTACTS
                                                 : w == INVALID_INPUT_WORLD ? INVALID_WORLD
                                                                            : WORLD_IS_WELL);
    }
}
END_TEST

START_TEST(emitted_code_gives_the_interpreters_bits) {
    trial_list trials = {0};
    add_simulation_trial(&trials, "tier=thread", CROCKET_F32);
    add_simulation_trial(&trials, "tier=warp,problems=8", CROCKET_F32);
    build_libraries(trials);
    for (uint32_t i = 0; i < trials.count; i++) {
        const char *fault = fault_of(trials, i);
        ck_assert_msg(!fault, "%s", fault);
    }
}
END_TEST

/* Each launch also gives a row of the trajectory. A world that has diverged stays where it is. */
START_TEST(many_steps_equal_as_many_launches) {
    problems whole = on_any_device(
        juggling_worlds(juggling_kernel("steps=4,tier=thread,trajectory=yes," CARRIED), WORLDS),
        CROCKET_F32);
    problems set = juggling_worlds(juggling_kernel("tier=thread," CARRIED), WORLDS), next;
    static const char *const rows[][2] = {
        {"qpos_traj", "qpos_next"}, {"qvel_traj", "qvel_next"}, {"sensordata_traj", "sensordata"}};
    for (size_t step = 0; step < LAUNCHES; step++) {
        next = on_any_device(set, CROCKET_F32);
        for (size_t w = 0; w < WORLDS; w++) {
            for (size_t r = 0; r < COUNT_OF(rows); r++)
                for (size_t i = 0, n = port_width(&next, rows[r][1]); i < n; i++)
                    ck_assert(row_of_port(whole, rows[r][0], w)[step * n + i] ==
                              row_of_port(next, rows[r][1], w)[i]);
            for (size_t c = 0; c < COUNT_OF(carried); c++)
                give(set, carried[c][0], w, row_of_port(next, carried[c][1], w));
        }
    }
    for (size_t w = 0; w < WORLDS; w++)
        for (size_t c = 0; c < COUNT_OF(carried); c++)
            expect_same_row(whole, next, carried[c][1], w);
}
END_TEST

START_TEST(a_graph_captures_all_steps) {
    FAIL_ON_RAISE;
    use_test_gpu();
    const gpu *device = gpu_open(test_memory, NULL, NULL);
    const crocket_kernel *kernel =
        is_on_real_gpu
            ? juggling_kernel("steps=4," CARRIED)
            : make_kernel(parse_robot("<mujoco><worldbody><body><joint range='1 2'/><geom "
                                      "size='1'/></body></worldbody></mujoco>",
                                      NULL),
                          "simulate", "steps=4,tier=thread");
    problems set =
        (is_on_real_gpu ? juggling_worlds(kernel, WORLDS) : random_problems(kernel, WORLDS, 0));
    device_problems placed = to_device(device, set, CROCKET_F32, NULL);
    crocket_run_options options = gpu_options(CROCKET_TUNE_NEVER, NULL);
    options.stream = device->stream;
    options.precision = CROCKET_F32;
    EXPECT_OK(crocket_kernel_prepare(kernel, &options, WORLDS, placed.buffers, NULL));
    gpu_begin_capture(device);
    EXPECT_OK(crocket_kernel_launch(kernel, &options, WORLDS, placed.buffers));
    DRIVER(cuGraphLaunch, gpu_end_capture(device), device->stream);
    expect_solved(&placed);
}
END_TEST

/* ---- Status ---- */

static const struct {
    const char *port;
    size_t element, count;
    double value;
} bad_inputs[] = {
    {"qpos", 0, 1, NAN},           {"qpos", 3, 4, 0},
    {"qvel", 18, 1, 2e10},         {"ctrl", 2, 1, NAN},
    {"act", 0, 1, -INFINITY},      {"qacc_warmstart", 4, 1, NAN},
    {"xfrc_applied", 5, 1, NAN},   {"qfrc_applied", 0, 1, INFINITY},
    {"body_mass", 0, 1, -1},       {"geom_friction", 0, 1, NAN},
    {"actuator_kv", 0, 1, -0.125}, {"tolerance", 0, 1, NAN},
};

START_TEST(a_world_with_bad_input_takes_no_step) {
    enum { FIRST = 8, BATCH = FIRST + COUNT_OF(bad_inputs) + 1 };
    problems set = juggling_worlds(
        juggling_kernel("steps=3,tier=thread,ctrl-per-step=yes,push=ball,joint-forces=yes,"
                        "vary=body_mass:ball,vary=geom_friction:foot,vary=actuator_kv,"
                        "tolerance=input," CARRIED),
        BATCH);
    for (size_t b = 0; b < COUNT_OF(bad_inputs); b++) {
        const char *port = bad_inputs[b].port;
        double *row = port_values(&set, port) + (FIRST + b) * port_width(&set, port);
        for (size_t i = 0; i < bad_inputs[b].count; i++)
            row[bad_inputs[b].element + i] = bad_inputs[b].value;
    }
    problems got = on_any_device(set, CROCKET_F32);
    ck_assert_int_eq(status_of(got, BATCH - 1), WORLD_IS_WELL);
    for (size_t w = FIRST; w < BATCH - 1; w++) {
        ck_assert_int_eq(status_of(got, w), INVALID_WORLD);
        ck_assert(row_of_port(got, "qpos_next", w)[10] == row_of_port(set, "qpos", w)[10]);
        expect_within("sensordata", row_of_port(got, "sensordata", w), (double[7]){0}, 7, 0);
    }
}
END_TEST

/* Later steps of the crowded world have room again. */
START_TEST(the_first_fault_stays_and_the_state_is_the_last_good_one) {
    problems set = juggling_worlds(juggling_kernel("steps=60,tier=thread," CARRIED), 8),
             got = on_any_device(set, CROCKET_F32);
    ck_assert_int_eq(status_of(got, CROWDED_WORLD), TOO_MANY_CONTACTS);
    ck_assert_int_eq(status_of(got, DIVERGING_WORLD), WORLD_DIVERGED);
    const double *speeds = row_of_port(got, "qvel_next", DIVERGING_WORLD);
    ck_assert(speeds[3] != 3e4);
    for (size_t d = 0; d < JUGGLER_NV; d++)
        ck_assert(fabs(speeds[d]) < 1e10 &&
                  row_of_port(got, "qacc_warmstart_next", DIVERGING_WORLD)[d] == 0);
    give(set, "qpos", CROWDED_WORLD, row_of_port(got, "qpos_next", CROWDED_WORLD));
    ck_assert_int_eq(status_of(on_any_device(set, CROCKET_F32), CROWDED_WORLD), WORLD_IS_WELL);
}
END_TEST

/* ---- As a part of a user's trace ---- */

/* Two rounds of two steps. */
static void trace_fused(crocket_trace *trace, void *context) {
    (void)context;
    struct {
        crocket_scalar qpos[JUGGLER_NQ], qvel[JUGGLER_NV], act[1], qacc[JUGGLER_NV], sensors[7];
    } now;
    crocket_set_zero(trace, CROCKET_ALL(now));
    const crocket_argument state[] = {{"qpos", CROCKET_ALL(now.qpos)},
                                      {"qvel", CROCKET_ALL(now.qvel)},
                                      {"act", CROCKET_ALL(now.act)},
                                      {"qacc_warmstart", CROCKET_ALL(now.qacc)},
                                      {0}};
    for (size_t c = 0; c < COUNT_OF(carried); c++)
        assign(state[c].values, crocket_input(trace, state[c].name, state[c].values.count));
    const crocket_setting settings[] = {{"steps", "2"},      {"contacts", "2"},  {"sensors", ""},
                                        {"activations", ""}, {"warm-start", ""}, {0}};
    crocket_loop(crocket_u32(trace, 2), CROCKET_ALL(now));
    crocket_results next = crocket_call(trace, "simulate", settings, state);
    for (size_t c = 0; c < COUNT_OF(carried); c++)
        assign(state[c].values, crocket_result(trace, next, carried[c][1], state[c].values.count));
    assign(CROCKET_ALL(now.sensors), crocket_result(trace, next, "sensordata", 7));
    crocket_loop_end(trace, CROCKET_ALL(now));
    crocket_output(trace, "qvel_next", CROCKET_ALL(now.qvel));
    crocket_output(trace, "sensordata", CROCKET_ALL(now.sensors));
}

START_TEST(a_trace_can_call_it_in_a_loop) {
    problems plain = juggling_worlds(juggling_kernel("steps=4,tier=thread," CARRIED), 8),
             fused = random_problems(trace_kernel(juggler(), "fused", trace_fused, "tier=thread"),
                                     8, 0);
    for (size_t w = 0; w < plain.batch; w++) {
        give(fused, "ctrl", w, row_of_port(plain, "ctrl", w));
        for (size_t c = 0; c < COUNT_OF(carried); c++)
            give(fused, carried[c][0], w, row_of_port(plain, carried[c][0], w));
    }
    plain = solved(plain, CROCKET_CPU, CROCKET_F32);
    fused = on_any_device(fused, CROCKET_F32);
    for (size_t w = 0; w < plain.batch; w++) {
        expect_same_row(fused, plain, "qvel_next", w);
        expect_same_row(fused, plain, "sensordata", w);
    }
}
END_TEST

/* ---- Refusals ---- */

static void trace_caller(crocket_trace *trace, void *differentiates) {
    crocket_function step = crocket_function_of(trace, "simulate", NULL);
    if (differentiates)
        step = crocket_function_reverse(step, NULL, NULL);
    crocket_results next = crocket_function_call(step, NULL, NULL);
    crocket_output(trace, "speeds", crocket_result(trace, next, "qvel_next", JUGGLER_NV));
}

START_TEST(every_derivative_is_refused) {
    const crocket_settings forward = {&(crocket_setting){"derivative", "forward"}, 1};
    crocket_kernel *kernel;
    crocket_status status =
        _i == 0   ? crocket_kernel_create(juggler(), "simulate", &forward, &kernel)
        : _i == 1 ? crocket_kernel_trace(juggler(), "f", trace_fused, NULL, &forward, &kernel)
        : _i == 2 ? crocket_kernel_trace(juggler(), "f", trace_caller, NULL, &forward, &kernel)
                  : crocket_kernel_trace(juggler(), "f", trace_caller, &kernel, NULL, &kernel);
    ck_assert_int_eq(status, CROCKET_UNSUPPORTED);
    EXPECT_CONTAINS(crocket_last_error(), "simulate has no derivative");
}
END_TEST

static const struct {
    crocket_setting settings[2];
    const char *message;
} refusals[] = {
    {{{"steps", "70000"}}, "steps"},
    {{{"steps", "0"}, {"trajectory", ""}}, "need at least one step"},
    {{{"dt", "input"}}, "only as a number"},
    {{{"dt", "0"}}, "\"dt\" must be from"},
    {{{"tolerance", "-1"}}, "\"tolerance\" must be from"},
    {{{"mocap", ""}}, "needs a model with a mocap body"},
    {{{"push", "tail"}}, "no body \"tail\""},
    {{{"contact-force", "foot"}}, "no body \"foot\""},
    {{{"vary", "mass"}}, "the fields are body_mass, "},
    {{{"vary", "geom_friction:leg"}}, "no geom \"leg\""},
    {{{"vary", "body_mass"}, {"vary", "body_mass:leg"}}, "\"body_mass:leg\" repeats"},
    {{{"vary", "pair_friction"}}, "the model has no pair"},
    {{{"vary", "terrain"}}, "no height field"},
};

START_TEST(bad_settings_are_refused_by_name) {
    const crocket_robot *robot = juggler();
    for (size_t r = 0; r < COUNT_OF(refusals); r++) {
        crocket_settings settings = {refusals[r].settings, refusals[r].settings[1].key ? 2 : 1};
        crocket_kernel *kernel;
        ck_assert(crocket_kernel_create(robot, "simulate", &settings, &kernel) != CROCKET_OK);
        EXPECT_CONTAINS(crocket_last_error(), refusals[r].message);
    }
}
END_TEST

void add_simulate_tests(TCase *to) {
    tcase_add_loop_test(to, a_batch_equals_its_worlds_alone_on_the_cpu, 0, is_on_real_gpu ? 6 : 2);
    tcase_add_test(to, many_steps_equal_as_many_launches);
    tcase_add_test(to, a_graph_captures_all_steps);
    tcase_add_test(to, a_world_with_bad_input_takes_no_step);
    tcase_add_test(to, the_first_fault_stays_and_the_state_is_the_last_good_one);
    tcase_add_test(to, a_trace_can_call_it_in_a_loop);
    if (is_on_real_gpu)
        return;
    tcase_add_test(to, emitted_code_gives_the_interpreters_bits);
    tcase_add_loop_test(to, every_derivative_is_refused, 0, 4);
    tcase_add_test(to, bad_settings_are_refused_by_name);
}
