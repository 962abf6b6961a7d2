/* Forward mode against finite differences, and reverse mode against forward mode. */
#include "helpers/slopes.h"
#include "suites.h"

enum { BATCH = 9 };

static problems prepared(const crocket_kernel *kernel) {
    return crocket_kernel_find_port(kernel, "scenes") < 0
               ? random_problems(kernel, BATCH, 5)
               : problems_in(kernel, random_scenes((size_t[]){7, 0, 3}, 3, 0.8), BATCH, 5);
}

static problems in_double(const crocket_kernel *kernel) {
    return solved(prepared(kernel), CROCKET_CPU, CROCKET_F64);
}

static const char *const continuous[][2] = {
    {"frame_poses", "rotation=quaternion"},
    {"frame_jacobian", "frame=l7"},
    {"frame_motion", "frame=l7"},
    {"rnea", ""},
    {"crba", ""},
    {"aba", ""},
    {"rnea_derivatives", ""},
    {"minv", ""},
    {"aba_derivatives", ""},
    {"step_derivatives", ""},
    {"center_of_mass", ""},
    {"centroidal_matrix", ""},
    {"integrate", ""},
    {"difference", ""},
    {"sphere_centers", ""},
    {"ik_pose_cost", "frame=l7"},
    {"ik_lm_step", "frame=l7,pos-weight=1,ori-weight=input"},
    {"ik_ls_step", "frame=l7"},
    {"ik_ls_system", "frame=l7"},
    {"ik_ls_solve", "frame=l7"},
    /* The rest have loops. */
    {"sphere_collision", "boxes=5,wrt=q,wrt=boxes"},
    {"collision_distance", "gradient=yes,attach=l3"},
    {"rollout", "steps=13,dt=input"},
    {"rollout", "steps=4,dt=0.01,integrator=rk4,pd=yes"},
    {"rollout", "steps=3,dt=0.02,pd-per-step=yes"},
    {"rollout", "steps=3,dt=0.001,contact=yes,stiffness=50,friction=input"},
    {"rollout", "steps=2,dt=0.01,contact=yes,dissipation=input"},
    {"rollout", "steps=2,dt=0.004,integrator=rk4,contact=yes,stiffness=500"}};
enum { WITHOUT_LOOPS = 20 };

START_TEST(every_continuous_algorithm_has_both_derivatives) {
    const crocket_robot *robot = floating_tree(1, true);
    const char *name = continuous[_i][0],
               *settings =
                   arena_printf(test_memory, "%s%s", extras_for(name, "l7"), continuous[_i][1]);
    problems forward = in_double(make_kernel(robot, name, in_mode("forward", settings))),
             reverse = in_double(make_kernel(robot, name, in_mode("reverse", settings)));
    expect_slopes(&forward, 1e-7, 1e-5);
    expect_transposed(forward, &reverse, 1e-8);

    const crocket_kernel *plain =
        make_kernel(robot, name,
                    arena_printf(test_memory, "tier=thread,%s",
                                 strstr(settings, "wrt") ? "boxes=5" : settings));
    if (_i < WITHOUT_LOOPS)
        ck_assert_uint_lt(crocket_kernel_describe(reverse.kernel)->operations,
                          5 * crocket_kernel_describe(plain)->operations);
}
END_TEST

/* Some of their values are rounded to float, which finite differences could not bear. */
START_TEST(random_traces_have_transposed_derivatives) {
    const crocket_robot *robot = parse_robot(random_urdf(3, 6, false), NULL);
    const char *outputs = "of=plain,of=joints,of=tree";
    for (uint64_t seed = 10 * (uint64_t)_i; seed < 10 * (uint64_t)_i + 10; seed++) {
        problems reverse = in_double(random_kernel(robot, seed, in_mode("reverse", outputs)));
        expect_transposed(in_double(random_kernel(robot, seed, in_mode("forward", outputs))),
                          &reverse, 1e-4);
    }
}
END_TEST

/* A loop of any length, bounded or not, that may stop early, around a map and a loop. */
static void trace_iteration(crocket_trace *t, void *is_bounded) {
    crocket_array x = crocket_input(t, "x", 3);
    crocket_scalar rounds = crocket_load(
        crocket_declare(t, "n", CROCKET_INPUT, CROCKET_U32, (crocket_shape){0}), crocket_u32(t, 0));
    crocket_port gains = crocket_declare(t, "gains", CROCKET_INPUT, CROCKET_REAL,
                                         (crocket_shape){.rank = 1, .extent = {5}});
    rounds = crocket_mul(rounds, rounds);
    crocket_scalar pair[] = {x.at[0], x.at[1]};
    crocket_scalar round = crocket_loop(
        *(bool *)is_bounded ? crocket_min(rounds, crocket_u32(t, 33)) : rounds, CROCKET_ALL(pair));
    crocket_scalar gain = crocket_load(gains, crocket_map(crocket_u32(t, 5))),
                   turned = crocket_atan2(pair[0], crocket_add(gain, crocket_real(t, 2)));
    crocket_reduce_min(crocket_abs(crocket_sub(gain, pair[1])), CROCKET_ALL(turned));
    crocket_loop(crocket_and(round, crocket_u32(t, 3)), CROCKET_ALL(turned));
    turned = crocket_sin(crocket_mul_add(turned, x.at[2], pair[1]));
    crocket_loop_end(t, CROCKET_ALL(turned));
    pair[1] = pair[0];
    pair[0] = crocket_mul_add(turned, crocket_real(t, 0.1), pair[0]);
    crocket_loop_end_if(crocket_less(crocket_real(t, 1.2), pair[0]), CROCKET_ALL(pair));
    crocket_output(t, "y", CROCKET_ALL(pair));
}

START_TEST(loops_of_every_length_go_backward) {
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    problems both[2];
    for (int mode = 0; mode < 2; mode++) {
        both[mode] = prepared(trace_kernel_with(robot, "iteration", trace_iteration, &(bool){_i},
                                                in_mode(mode ? "reverse" : "forward", "")));
        for (size_t p = 0; p < BATCH; p++)
            port_values(&both[mode], "n")[p] = (double)p;
        both[mode] = solved(both[mode], CROCKET_CPU, CROCKET_F64);
    }
    expect_slopes(&both[0], 1e-7, 1e-6);
    expect_transposed(both[0], &both[1], 1e-12);
}
END_TEST

START_TEST(gradients_are_finite_where_angles_vanish) {
    const crocket_robot *robot = load_floating("robots/ur5.urdf");
    problems set =
        prepared(make_kernel(robot, _i ? "difference" : "integrate", in_mode("reverse", "")));
    set.values[1] = _i ? set.values[0] : NEW(test_memory, double, (size_t)BATCH * 12);
    problems narrow = solved(set, CROCKET_CPU, CROCKET_F32),
             wide = solved(set, CROCKET_CPU, CROCKET_F64);
    for (int p = 4; p < 6; p++)
        expect_close("gradient", narrow.values[p], wide.values[p],
                     BATCH * crocket_kernel_port(set.kernel, p)->width, 1e-5);
}
END_TEST

/* At x = -1 both are constants, and both of the other branches are NaN. */
static void trace_guarded(crocket_trace *t, void *context) {
    (void)context;
    crocket_scalar x = crocket_input(t, "x", 1).at[0], one = crocket_real(t, 1),
                   u = crocket_add(x, one);
    crocket_scalar y[] = {crocket_select(crocket_less(crocket_real(t, 0), x),
                                         crocket_sin(crocket_mul(x, crocket_sqrt(x))), one),
                          crocket_select(crocket_cast(u, CROCKET_BOOL),
                                         crocket_mul(crocket_sin(u), crocket_reciprocal(u)), one)};
    crocket_output(t, "y", CROCKET_ALL(y));
}

START_TEST(a_branch_that_is_not_chosen_passes_no_nan) {
    problems set = prepared(trace_kernel(load_robot("robots/ur5.urdf", NULL), "guarded",
                                         trace_guarded, "derivative=reverse"));
    set.values[0][0] = -1;
    ck_assert_double_eq(answer(set, "grad_x")[0], 0);
}
END_TEST

static void trace_kinks(crocket_trace *t, void *context) {
    (void)context;
    crocket_array x = crocket_input(t, "x", 2);
    crocket_scalar a = x.at[0], b = x.at[1], zero = crocket_real(t, 0);
    crocket_scalar y[] = {
        crocket_max(a, zero), crocket_min(zero, a),
        crocket_max(a, b),    crocket_add(crocket_max(a, b), crocket_min(a, b)),
        crocket_abs(a),       crocket_sqrt(crocket_mul_add(a, a, crocket_mul(b, b))),
        crocket_sqrt(a)};
    crocket_output(t, "y", CROCKET_ALL(y));
}

/* At x = 0, in both modes. A problem of each kernel picks one element of the Jacobian. */
START_TEST(no_kink_drops_a_derivative) {
    static const double slopes[][2] = {{1, 0}, {1, 0}, {0.5, 0.5}, {1, 1},
                                       {1, 0}, {0, 0}, {0x1p63, 0}};
    enum { ROWS = COUNT_OF(slopes) };
    bool is_reverse = _i % 2;
    problems set =
        random_problems(trace_kernel(load_robot("robots/ur5.urdf", NULL), "kinks", trace_kinks,
                                     in_mode(is_reverse ? "reverse" : "forward", "")),
                        2 * ROWS, 1);
    size_t seeds = is_reverse ? ROWS : 2;
    set.values[0] = NEW(test_memory, double, 4 * ROWS);
    set.values[1] = NEW(test_memory, double, 2 * seeds * ROWS);
    for (size_t p = 0; p < 2 * ROWS; p++)
        set.values[1][p * seeds + (is_reverse ? p / 2 : p % 2)] = 1;
    set = solved(set, CROCKET_CPU, _i / 2 ? CROCKET_F32 : CROCKET_F64);
    for (size_t p = 0; p < 2 * ROWS; p++)
        ck_assert_double_eq(set.values[3][is_reverse ? 2 * p + p % 2 : ROWS * p + p / 2],
                            slopes[p / 2][p % 2]);
}
END_TEST

/* At tiny angles, and at 2, where the exponential changes its formula. */
START_TEST(difference_undoes_the_slopes_of_integrate) {
    static const double angles[] = {0, 1e-20, 1e-9, 2};
    const crocket_robot *robot = load_floating("robots/ur5.urdf");
    problems there = prepared(make_kernel(robot, "integrate", in_mode("forward", "wrt=step"))),
             back = prepared(make_kernel(robot, "difference", in_mode("forward", "wrt=q_to")));
    for (size_t p = 0; p < BATCH; p++)
        memcpy(there.values[1] + 12 * p + 3, (double[]){0, angles[p % 4], 0}, 3 * sizeof(double));
    crocket_type precision = _i ? CROCKET_F32 : CROCKET_F64;
    there = solved(there, CROCKET_CPU, precision);
    back.values[0] = there.values[0];
    back.values[1] = port_values(&there, "q_next");
    back.values[2] = port_values(&there, "d_q_next");
    back = solved(back, CROCKET_CPU, precision);
    expect_within("d_step", port_values(&back, "d_step"), port_values(&there, "d_step"),
                  (size_t)12 * BATCH, _i ? 1e-5 : 1e-12);
}
END_TEST

/* A slide carries a sphere whose centre lies exactly on the top of each obstacle. */
START_TEST(a_distance_has_its_slope_on_a_face) {
    const crocket_robot *robot = parse_robot(
        "<robot name='lift'><link name='a'/><link name='b'><collision><geometry><sphere "
        "radius='.05'/></geometry></collision></link><joint name='j' type='prismatic'><parent "
        "link='a'/><child link='b'/><axis xyz='0 0 1'/><limit lower='-1' "
        "upper='1'/></joint></robot>",
        NULL);
    const crocket_obstacle shapes[] = {
        {CROCKET_PLANE, .position = {0, 0, 0.25}},
        {CROCKET_BOX, .half_extents = {0.5, 1, 0.25}},
        {CROCKET_CYLINDER, .radius = 0.5, .half_extents = {0, 0, 0.25}},
        {CROCKET_SPHERE, .radius = 0.25},
        {CROCKET_CAPSULE, .radius = 0.125, .half_extents = {0, 0, 0.125}}};
    crocket_scenes *scenes = random_scenes((size_t[]){1, 1, 1, 1, 1}, COUNT_OF(shapes), 1);
    for (size_t s = 0; s < COUNT_OF(shapes); s++)
        EXPECT_OK(crocket_scenes_set(scenes, s, &shapes[s], 1));
    problems set = problems_in(make_kernel(robot, "collision_distance",
                                           in_mode(_i ? "reverse" : "forward", "of=env_distance")),
                               scenes, COUNT_OF(shapes), 1);
    for (size_t p = 0; p < set.batch; p++) {
        set.values[0][p] = 0.25;
        port_values(&set, _i ? "grad_env_distance" : "d_q")[p] = 1;
    }
    expect_within("slope", answer(set, _i ? "grad_q" : "d_env_distance"), (double[]){1, 1, 1, 1, 1},
                  set.batch, 1e-14);
}
END_TEST

START_TEST(a_derivative_has_its_ports_in_order) {
    const crocket_kernel *kernel =
        make_kernel(load_robot("robots/ur5.urdf", NULL), "rnea+crba",
                    "derivative=reverse,of=tau,wrt=qd,wrt=q,only=tau,only=grad_q");
    text names = text_new(test_memory);
    for (int p = 0; crocket_kernel_port(kernel, p); p++)
        text_printf(&names, "%s ", crocket_kernel_port(kernel, p)->name);
    ck_assert_str_eq(names.chars, "q qd qdd grad_tau tau grad_q ");
    ck_assert_str_eq(crocket_kernel_describe(kernel)->name, "rnea_crba_vjp");
}
END_TEST

START_TEST(what_has_no_derivative_is_refused) {
    static const char *const cases[][2] = {
        {"plan_path --derivative forward", "has no derivative"},
        {"collision_check --derivative reverse", "without a real output"},
        {"rnea --derivative backward", "forward or reverse"},
        {"rnea --wrt q", "go with"},
        {"rnea --derivative reverse --wrt tau", "the real inputs are: q, qd, qdd"}};
    outcome refused =
        shell(arena_printf(test_memory, "crocket dump robots/ur5_spheres.urdf %s", cases[_i][0]));
    ck_assert_int_ne(refused.status, 0);
    EXPECT_CONTAINS(refused.err, cases[_i][1]);
}
END_TEST

START_TEST(a_rolled_derivative_equals_an_unrolled_one) {
    static const char *const cases[][2] = {
        {"rnea", "body"}, {"aba", "factorized"}, {"crba", "world"}, {"center_of_mass", "world"}};
    const crocket_robot *robot = floating_tree(1, false);
    const char *name = cases[_i / 2][0];
    problems both[2];
    for (int k = 0; k < 2; k++)
        both[k] = in_double(make_kernel(
            robot, name,
            arena_printf(test_memory, "tier=%s,derivative=%s,formulation=%s", k ? "thread" : "warp",
                         _i % 2 ? "reverse" : "forward", k ? cases[_i / 2][1] : "parallel")));
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(both[0].kernel, p)); p++)
        expect_close(port->name, both[0].values[p], both[1].values[p], BATCH * port->width, 1e-10);
}
END_TEST

START_TEST(lanes_share_a_derivative) {
    const crocket_kernel *kernel = make_kernel(load_robot("robots/humanoid.urdf", NULL), "rnea",
                                               _i ? "derivative=reverse" : "derivative=forward");
    ck_assert_uint_lt(2 * crocket_kernel_tier(kernel, CROCKET_WARP)->critical_path,
                      crocket_kernel_tier(kernel, CROCKET_THREAD)->critical_path);
}
END_TEST

void add_derivatives_tests(TCase *to) {
    tcase_add_loop_test(to, every_continuous_algorithm_has_both_derivatives, 0,
                        COUNT_OF(continuous));
    tcase_add_loop_test(to, random_traces_have_transposed_derivatives, 0, 4);
    tcase_add_loop_test(to, loops_of_every_length_go_backward, 0, 2);
    tcase_add_loop_test(to, gradients_are_finite_where_angles_vanish, 0, 2);
    tcase_add_test(to, a_branch_that_is_not_chosen_passes_no_nan);
    tcase_add_loop_test(to, no_kink_drops_a_derivative, 0, 4);
    tcase_add_loop_test(to, difference_undoes_the_slopes_of_integrate, 0, 2);
    tcase_add_loop_test(to, a_distance_has_its_slope_on_a_face, 0, 2);
    tcase_add_test(to, a_derivative_has_its_ports_in_order);
    tcase_add_loop_test(to, what_has_no_derivative_is_refused, 0, 5);
    tcase_add_loop_test(to, a_rolled_derivative_equals_an_unrolled_one, 0, 8);
    tcase_add_loop_test(to, lanes_share_a_derivative, 0, 2);
}
