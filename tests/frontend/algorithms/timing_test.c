/* Timed motions. Their knots are judged as plain cubics, and their clearance by plain geometry. */
#include "suites.h"

#include "helpers/motions.h"
#include "helpers/teams.h"

#include <float.h>

#define BRISK "max-acceleration=15,max-jerk=500"

/* ---- A ball of 2 kg on three slides, so that q is where it is ---- */

static const double ball_radius = 0.01, ball_mass = 2;

static const crocket_robot *gantry(double speed) {
    text urdf = text_new(test_memory);
    text_printf(
        &urdf,
        "<robot name='gantry'><link name='l0'/><link name='l1'/><link name='l2'/><link name='l3'>"
        "<inertial><mass value='%g'/><inertia ixx='1' iyy='1' izz='1' ixy='0' ixz='0' "
        "iyz='0'/></inertial>"
        "<collision><geometry><sphere radius='%g'/></geometry></collision></link>",
        ball_mass, ball_radius);
    for (int j = 0; j < 3; j++)
        text_printf(&urdf,
                    "<joint name='j%d' type='prismatic'><parent link='l%d'/><child "
                    "link='l%d'/><axis xyz='%d %d %d'/>"
                    "<limit lower='-2' upper='2' velocity='%g' effort='25'/></joint>",
                    j, j, j + 1, j == 0, j == 1, j == 2, speed);
    text_add(&urdf, "</robot>");
    return parse_robot(urdf.chars, NULL);
}

/* A sheet in the plane x = 0, up to y = 0.5. */
static const crocket_obstacle sheet = {CROCKET_BOX, .position = {0, -1, 0},
                                       .half_extents = {1e-4, 1.5, 3}};

static double least_clearance(knots m) {
    double least = INFINITY, side = m.q[0];
    for (size_t i = 0; i < point_count(m); i++) {
        state s = point_at(m, i);
        least = fmin(least, distance_to(&sheet, s.q) - ball_radius);
        if (s.q[0] * side < 0 && s.q[1] < 0.5) /* it went through between two points */
            least = -ball_radius;
        side = s.q[0];
    }
    return least;
}

static problems timing(const crocket_robot *robot, const char *algorithm, size_t batch,
                       const char *settings) {
    const crocket_kernel *kernel =
        make_kernel(robot, algorithm,
                    arena_printf(test_memory, "%s%s", settings,
                                 strstr(settings, "tier=") ? "" : ",tier=thread"));
    return crocket_kernel_find_port(kernel, "scenes") < 0
               ? random_problems(kernel, batch, 0)
               : problems_in(kernel, scene_of(&sheet, 1), batch, 0);
}

static double *path_of(problems set, size_t problem) {
    return port_values(&set, "path") + problem * port_width(&set, "path");
}

/* GCC 12 drops the rounding when it vectorises a plain cast. */
static void round_to_float(double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        volatile float narrow = (float)values[i];
        values[i] = narrow;
    }
}

/* ---- Paths ---- */

enum { ROWS = 12 };
enum { ZIGZAG, SHORT, ARC, BACK_AND_FORTH, REPEATS, AT_LIMITS, ONE_POINT, KINDS };

/* Coordinate 1 stays where it is. */
static void make_path(const crocket_robot *robot, int kind, uint64_t *seed, double *path) {
    size_t n = (size_t)crocket_robot_describe(robot)->n_q;
    double size = kind == SHORT ? pow(10, random_between(seed, -7, -2)) : 1;
    for (size_t c = 0; c < n; c++) {
        const crocket_joint_info *joint = crocket_robot_coordinate(robot, (int)c);
        double low = fmax(joint->lower, -3), high = fmin(joint->upper, 3),
               phase = random_between(seed, 0, 6);
        low = (float)low < low ? nextafterf((float)low, 9) : (float)low;
        high = (float)high > high ? nextafterf((float)high, -9) : (float)high;
        for (size_t i = 0; i < ROWS; i++) {
            double x =
                kind == ARC ? sin(phase + 0.05 * (double)i) : random_between(seed, -1, 1) * size;
            double *q = path + i * n + c;
            *q = kind == AT_LIMITS ? (x < 0 ? low : high)
                                   : (float)((low + high + 0.9 * x * (high - low)) / 2);
            if (i && (c == 1 || kind == ONE_POINT || (kind == REPEATS && i % 4)))
                *q = q[-(ptrdiff_t)n];
            if (i > 1 && kind == BACK_AND_FORTH)
                *q = q[-2 * (ptrdiff_t)n];
        }
    }
}

START_TEST(any_path_is_followed_within_the_limits) {
    static const rates regimes[] = {
        {2, 15, 500}, {1, 0.5, 2}, {300, 1e4, 1e9}, {3, 40, 10}, {0.01, 100, 1e4}};
    static const double deviations[] = {1e-3, 0, 0.05, 10};
    const crocket_type precision = _i % 2 ? CROCKET_F64 : CROCKET_F32;
    const crocket_robot *robot = parse_robot(random_urdf((uint64_t)_i + 3, 6, true), NULL);
    const size_t n = (size_t)crocket_robot_describe(robot)->n_q, batch = KINDS * COUNT_OF(regimes);
    problems set = timing(robot, "time_path", batch,
                          "waypoints=12,samples=2,deviation=input,max-speed=input,max-acceleration="
                          "input,max-jerk=input");
    uint64_t seed = (uint64_t)_i;
    for (size_t p = 0; p < batch; p++) {
        make_path(robot, (int)(p % KINDS), &seed, path_of(set, p));
        port_values(&set, "deviation")[p] = deviations[(p + (size_t)_i / 2) % COUNT_OF(deviations)];
        for (size_t c = 0; c < n; c++) {
            port_values(&set, "max_speed")[p * n + c] = regimes[p / KINDS].speed;
            port_values(&set, "max_acceleration")[p * n + c] = regimes[p / KINDS].acceleration;
            port_values(&set, "max_jerk")[p * n + c] = regimes[p / KINDS].jerk;
        }
    }
    set = on_any_device(set, precision);
    for (size_t p = 0; p < batch; p++) {
        knots m = knots_of(set, p);
        const double *path = path_of(set, p);
        expect_sound(robot, m, regimes[p / KINDS], precision);
        expect_ends(m, path, path + (ROWS - 1) * n);
        ck_assert(greatest_gap(m.qd, NULL, n) == 0 && greatest_gap(m.qdd, NULL, n) == 0);
        ck_assert(p % KINDS != ONE_POINT || m.count == 1);
        for (size_t k = 0; k < m.count; k++)
            ck_assert(m.q[k * n + 1] == path[1]);
        for (size_t i = 1; i + 1 < ROWS; i++)
            ck_assert_double_le(closest_pass(m, path + i * n), port_values(&set, "deviation")[p] +
                                                                   64 * rounding_of(precision) +
                                                                   1e-9);
    }
}
END_TEST

/* The least time with a plateau of speed is distance / speed + speed / acceleration + acceleration
 * / jerk. */
START_TEST(a_straight_line_takes_nearly_the_least_time) {
    problems set = timing(gantry(2), "time_path", 2, "waypoints=5,deviation=0," BRISK);
    give(set, "path", 0, (double[]){-1, 0, 0, 1, 0.5, 0, 1, 0.5, 0, 1, 0.5, 0, 1, 0.5, 0});
    give(set, "path", 1,
         (double[]){-1, 0, 0, -0.5, 0.125, 0, 0, 0.25, 0, 0.5, 0.375, 0, 1, 0.5, 0});
    set = on_any_device(set, CROCKET_F32);
    const double least = 2.0 / 2 + 2.0 / 15 + 15.0 / 500;
    for (size_t p = 0; p < 2; p++)
        ck_assert(knots_of(set, p).duration > least && knots_of(set, p).duration < 1.015 * least);
}
END_TEST

/* If a float rounded the late times of so many knots, the spans would not join. */
START_TEST(a_long_motion_has_even_knots) {
    problems set = timing(gantry(2), "time_path", 1, "waypoints=200,samples=2," BRISK);
    uint64_t seed = 2;
    for (size_t i = 0; i < port_width(&set, "path"); i++)
        path_of(set, 0)[i] = random_between(&seed, -1, 1);
    knots m = knots_of(on_any_device(set, CROCKET_F32), 0);
    for (size_t span = 0; span + 1 < m.count; span++) {
        ck_assert(m.t[span + 1] - m.t[span] == m.t[1]);
        ck_assert(greatest_gap(on_span(m, span, 1).q, m.q + (span + 1) * m.n, m.n) <=
                  4 * FLT_EPSILON);
    }
}
END_TEST

/* On a circle of radius r, the acceleration a allows the speed sqrt(a r). */
START_TEST(a_dense_path_is_followed_without_stops) {
    enum { POINTS = 200 };
    const double radius = 0.2, speed = sqrt(5 * radius);
    const crocket_robot *robot = gantry(2);
    problems set = timing(robot, "time_path", 1, "waypoints=200,max-acceleration=5,max-jerk=500");
    for (size_t i = 0; i < POINTS; i++) {
        double angle = 4 * M_PI * (double)i / POINTS;
        memcpy(path_of(set, 0) + 3 * i, (double[]){radius * cos(angle), radius * sin(angle), 0},
               3 * sizeof(double));
    }
    knots m = knots_of(on_any_device(set, CROCKET_F32), 0);
    expect_sound(robot, m, (rates){2, 5, 500}, CROCKET_F32);
    ck_assert_double_lt(m.duration, 1.15 * (4 * M_PI * radius / speed + speed / 5));
    ck_assert_double_gt(slowest_between(m, 0.4, m.duration - 0.4), 0.6 * speed);
    for (size_t i = 0; i < point_count(m); i++)
        ck_assert_double_eq_tol(hypot(point_at(m, i).q[0], point_at(m, i).q[1]), radius, 1e-3);
}
END_TEST

START_TEST(samples_lie_on_the_knots_cubics) {
    enum { SAMPLES = 41, TIMES = SAMPLES + 2 };
    const crocket_robot *robot = gantry(2);
    problems set = timing(robot, "time_path", 1, "waypoints=3,samples=41,deviation=0.1," BRISK);
    give(set, "path", 0, (double[]){-1, 0, 2, 1, 0.5, 0, 0, 2, -2});
    set = on_cpu(set);
    knots m = knots_of(set, 0);
    size_t rows = port_width(&set, "knot_t");
    for (size_t k = m.count; k < rows; k++)
        ck_assert(m.t[k] == m.duration && greatest_gap(m.q + 3 * k, path_of(set, 0) + 6, 3) == 0);

    problems samples =
        timing(robot, "sample_motion", TIMES, arena_printf(test_memory, "knots=%zu", rows));
    for (const char *const *port =
             (const char *[]){"knot_t", "knot_q", "knot_qd", "knot_qdd", NULL};
         *port; port++)
        give_all(samples, *port, port_values(&set, *port));
    for (size_t i = 0; i < TIMES; i++) /* one before the start, and one after the end */
        port_values(&samples, "t")[i] = ((double)i - 1) / (SAMPLES - 1) * m.duration;
    samples = on_cpu(samples);
    for (size_t i = 0; i < TIMES; i++) {
        state expected = at_time(m, port_values(&samples, "t")[i]);
        expect_within("q", row_of_port(samples, "q", i), expected.q, 3, 1e-12);
        expect_within("qd", row_of_port(samples, "qd", i), expected.qd, 3, 1e-12);
        expect_within("qdd", row_of_port(samples, "qdd", i), expected.qdd, 3, 1e-12);
        if (i && i <= SAMPLES)
            expect_within("q_traj", port_values(&set, "q_traj") + 3 * (i - 1), expected.q, 3,
                          1e-12);
    }
    port_values(&samples, "t")[0] = NAN;
    ck_assert(isnan(answer(samples, "q")[0]));
}
END_TEST

/* ---- Obstacles ---- */

/* Up one side of the sheet and down the other, close to its edge. */
static void give_hairpins(problems set) {
    uint64_t seed = 1;
    for (size_t p = 0; p < set.batch; p++) {
        double x = ball_radius + 1e-4 + pow(10, random_between(&seed, -4, -1)), y = 0.5 + x,
               wide = x + random_between(&seed, 0, 1) * (double)(p % 2);
        give(set, "path", p,
             (double[]){-wide, -1, 0, -x, y, 0, x, y, random_between(&seed, 0, 0.1), wide, -1, 1});
        round_to_float(path_of(set, p), 12);
    }
}

START_TEST(rounded_corners_never_touch_a_sheet) {
    enum { BATCH = 12 };
    static const rates regimes[] = {{2, 15, 500}, {100, 1e3, 1e5}, {2, 15, 10}};
    const rates most = regimes[_i];
    const crocket_robot *robot = gantry(most.speed);
    const char *const kinds[] = {"deviation=1", "collision-free=yes,deviation=1",
                                 "collision-free=yes,deviation=0",
                                 "collision-free=yes,optimise=yes"};
    double touches = 0, times[COUNT_OF(kinds)] = {0};
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        problems set =
            timing(robot, "time_path", BATCH,
                   arena_printf(test_memory, "waypoints=4,max-acceleration=%g,max-jerk=%g,%s",
                                most.acceleration, most.jerk, kinds[k]));
        give_hairpins(set);
        set = on_any_device(set, CROCKET_F32);
        for (size_t p = 0; p < BATCH; p++) {
            knots m = knots_of(set, p);
            expect_sound(robot, m, most, CROCKET_F32);
            expect_ends(m, path_of(set, p), path_of(set, p) + 9);
            ck_assert(k == 0 || least_clearance(m) >= 0);
            touches += least_clearance(m) < 0;
            times[k] += m.duration;
        }
    }
    ck_assert_msg(touches >= 3, "without a proof, the corners should cut the sheet");
    ck_assert_double_lt(times[1], times[2]);
    if (most.jerk > 10) /* the optimiser does not know how far a slow ramp cuts corners */
        ck_assert_double_lt(times[3], times[1]);
}
END_TEST

START_TEST(a_bad_path_is_blamed_and_stays_still) {
    problems set =
        timing(gantry(2), "time_path", 6, "waypoints=3,collision-free=yes,max-jerk=input");
    give_all(set, "path", (double[]){-1, 1, 0, -1, 0, 0, -0.5, 0, 0});
    path_of(set, 0)[6] = 1;
    path_of(set, 1)[4] = 2.5;
    path_of(set, 2)[8] = NAN;
    port_values(&set, "max_jerk")[3 * 3 + 1] = 0;
    port_values(&set, "scene")[4] = 1;
    set = on_any_device(set, CROCKET_F32);
    static const double statuses[] = {2, 2, 3, 3, 3},
                        waypoints[] = {2, 1, 2, UINT32_MAX, UINT32_MAX};
    for (size_t p = 0; p < COUNT_OF(statuses); p++) {
        expect_still(set, p, (int)statuses[p], path_of(set, p), 3);
        ck_assert_double_eq(port_values(&set, "failed_waypoint")[p], waypoints[p]);
    }
    expect_blame(set, 0, CROCKET_CAUSE_HITS_SCENE, CROCKET_PLACE_PATH);
    expect_blame(set, 1, CROCKET_CAUSE_PAST_LIMIT, CROCKET_PLACE_PATH);
    ck_assert(row_of_port(set, "pair", 0)[1] == 0 && row_of_port(set, "pair", 1)[0] == 1);
    ck_assert(knots_of(set, 5).duration > 0);
}
END_TEST

/* ---- Limits ---- */

START_TEST(a_follower_keeps_to_its_own_speed) {
    const crocket_robot *robot =
        parse_robot("<robot name='r'><link name='a'/><link name='b'/><link name='c'/>"
                    "<joint name='lead' type='continuous'><parent link='a'/><child "
                    "link='b'/><limit velocity='2' effort='1'/></joint>"
                    "<joint name='follow' type='continuous'><parent link='b'/><child "
                    "link='c'/><limit velocity='1' effort='1'/>"
                    "<mimic joint='lead' multiplier='-4'/></joint></robot>",
                    NULL);
    problems set = timing(robot, "time_path", 1, "waypoints=2,max-speed=9");
    give(set, "path", 0, (double[]){0, 10});
    knots m = knots_of(on_cpu(set), 0);
    expect_sound(robot, m, (rates){0.25, 0.25, 2.5}, CROCKET_F64); /* with the default rates */
    ck_assert_double_lt(m.duration, 42);
}
END_TEST

START_TEST(bad_settings_are_refused_by_name) {
    static const struct {
        double speed;
        crocket_setting setting;
        const char *message;
    } cases[] = {{0, {"samples", "9"}, "speed limit of joint \"j0\" is 0 or missing"},
                 {1, {"max-jerk", "1,0,1"}, "\"max-jerk\" must be at least"},
                 {1, {"max-speed", "1,1"}, "max-speed"},
                 {1, {"samples", "1"}, "samples"},
                 {1, {"max-tool-speed", "1"}, "go together"},
                 {1, {"armature", "1"}, "goes with \"max-torque\""},
                 {1, {"optimise", "yes"}, "goes with \"scene\""},
                 {1, {"optimise-rounds", "3"}, "goes with \"optimise\""},
                 {1, {"derivative", "forward"}, "no derivative"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const crocket_setting list[] = {{"waypoints", "2"}, cases[i].setting};
        crocket_kernel *kernel;
        ck_assert(crocket_kernel_create(gantry(cases[i].speed), "time_path",
                                        &(crocket_settings){list, 2}, &kernel) != CROCKET_OK);
        EXPECT_CONTAINS(crocket_last_error(), cases[i].message);
    }
}
END_TEST

/* The algorithm's output at each point of a motion. */
static problems along(const crocket_robot *robot, knots m, const char *algorithm,
                      const char *settings) {
    problems set = timing(robot, algorithm, point_count(m), settings);
    for (size_t i = 0; i < set.batch; i++) {
        state s = point_at(m, i);
        give(set, "q", i, s.q), give(set, "qd", i, s.qd);
        if (crocket_kernel_find_port(set.kernel, "qdd") >= 0)
            give(set, "qdd", i, s.qdd);
    }
    return on_cpu(set);
}

START_TEST(an_arm_keeps_to_its_tool_speed_and_torques) {
    enum { BATCH = 3, N = 6 };
    static const double torques[N] = {30, 75, 30, 28, 28, 28};
    const crocket_robot *robot = load_robot("robots/ur5.urdf", NULL);
    problems set =
        timing(robot, "time_path", BATCH,
               _i ? "waypoints=4,deviation=0.1,max-torque=30 75 30 28 28 28," BRISK
                  : "waypoints=4,deviation=0.1,speed-frame=tool0,max-tool-speed=0.5," BRISK);
    uint64_t seed = 4;
    for (size_t i = 0; i < BATCH * port_width(&set, "path"); i++)
        port_values(&set, "path")[i] = random_between(&seed, -1.5, 1.5);
    set = on_any_device(set, CROCKET_F32);
    for (size_t p = 0; p < BATCH; p++) {
        knots m = knots_of(set, p);
        expect_sound(robot, m, (rates){INFINITY, 15, 500}, CROCKET_F32);
        problems loads =
            _i ? along(robot, m, "rnea", "") : along(robot, m, "frame_motion", "frame=tool0");
        double most = 0;
        for (size_t i = 0; i < loads.batch; i++) {
            const double *x = row_of_port(loads, _i ? "tau" : "velocity", i);
            for (size_t c = 0; c < N; c++)
                most =
                    fmax(most, _i ? fabs(x[c]) / torques[c] : hypot(hypot(x[0], x[1]), x[2]) / 0.5);
        }
        ck_assert_msg(most > 0.95 && most <= 1, "%g of the limit", most);
    }
}
END_TEST

/* Its 25 N lift the ball at 25 / 2 - g, and 19 N do not hold it. */
START_TEST(gravity_takes_its_share_of_a_torque) {
    problems set = timing(gantry(2), "time_path", 2, "waypoints=2,max-torque=input," BRISK);
    give_all(set, "path", (double[]){0, 0, -1, 0, 0, 1});
    give(set, "max_torque", 1, (double[]){19, 19, 19});
    set = on_cpu(set);
    knots m = knots_of(set, 0);
    double most = 0;
    for (size_t k = 0; k < m.count; k++)
        most = fmax(most, ball_mass * (m.qdd[3 * k + 2] + 9.81));
    ck_assert(most > 24.5 && most <= 25);
    expect_still(set, 1, 1, path_of(set, 1), 3);
}
END_TEST

/* ---- With a planner ---- */

static const double left[] = {-1, 0, 0}, right[] = {1, 0, 0.5};

START_TEST(a_via_point_is_passed_without_a_stop) {
    enum { BATCH = 6 };
    const crocket_type precision = _i ? CROCKET_F64 : CROCKET_F32;
    const crocket_robot *robot = gantry(2);
    problems set = timing(robot, "plan_motion", BATCH, "vias=1,searches=1," BRISK);
    give_all(set, "q_from", left), give_all(set, "q_to", right);
    for (size_t p = 0; p < BATCH; p++)
        give(set, "via", p, (double[]){0.25 * (double)p - 0.5, 1.5, 0.25});
    set = on_any_device(set, precision);
    for (size_t p = 0; p < BATCH; p++) {
        knots m = knots_of(set, p);
        expect_sound(robot, m, (rates){2, 15, 500}, precision);
        expect_ends(m, left, right);
        ck_assert(least_clearance(m) >= 0);
        ck_assert_double_le(closest_pass(m, row_of_port(set, "via", p)),
                            32 * rounding_of(precision) + 1e-9);
        ck_assert_double_gt(slowest_between(m, 0.2, m.duration - 0.2), 0.2);
    }
}
END_TEST

static problems moving_problems(const crocket_robot *robot, size_t batch, const char *more) {
    problems set =
        timing(robot, "plan_motion", batch,
               arena_printf(test_memory, "moving-start=yes,searches=1," BRISK "%s", more));
    give_all(set, "q_from", left), give_all(set, "q_to", right);
    return set;
}

static void give_state(problems set, size_t problem, state s) {
    give(set, "q_from", problem, s.q), give(set, "qd_from", problem, s.qd),
        give(set, "qdd_from", problem, s.qdd);
}

/* From states all along a motion: to its own goal, which should cost little, and to another. */
START_TEST(a_motion_can_be_planned_again_on_the_way) {
    enum { TIMES = 24 };
    static const double first_goal[] = {-0.5, 1.5, 1}, other_goal[] = {1, -0.5, -1};
    const crocket_type precision = _i ? CROCKET_F64 : CROCKET_F32;
    const crocket_robot *robot = gantry(2);
    problems first = moving_problems(robot, 1, ""),
             set = moving_problems(robot, 2 * (size_t)TIMES, "");
    give(first, "q_to", 0, first_goal);
    knots original = knots_of(on_any_device(first, precision), 0);
    for (size_t p = 0; p < set.batch; p++) {
        state s = at_time(original, original.duration * (double)(p % TIMES) / TIMES);
        round_to_float(s.q, 3), round_to_float(s.qd, 3), round_to_float(s.qdd, 3);
        give_state(set, p, s);
        give(set, "q_to", p, p < TIMES ? first_goal : other_goal);
    }
    set = on_any_device(set, precision);
    for (size_t p = 0; p < set.batch; p++) {
        knots m = knots_of(set, p);
        expect_sound(robot, m, (rates){2, 15, 500}, precision);
        expect_ends(m, row_of_port(set, "q_from", p), row_of_port(set, "q_to", p));
        ck_assert(greatest_gap(m.qd, row_of_port(set, "qd_from", p), 3) == 0);
        ck_assert(greatest_gap(m.qdd, row_of_port(set, "qdd_from", p), 3) == 0);
        ck_assert(least_clearance(m) >= 0);
        if (p < TIMES / 2) /* a stop would cost 0.16 s */
            ck_assert_double_lt(m.duration, original.duration * (1 - (double)p / TIMES) + 0.06);
    }
}
END_TEST

/* From 2 m/s, braking takes 0.13 m and a little more. */
START_TEST(a_start_that_cannot_brake_is_not_solved) {
    static const state starts[] = {{.q = {-0.1}, .qd = {2}},           {.q = {-1.9}, .qd = {-2}},
                                   {.q = {-1}, .qd = {2}, .qdd = {5}}, {.q = {-1}, .qd = {2.1}},
                                   {.q = {-1}, .qdd = {NAN}},          {.q = {-0.2}, .qd = {2}}};
    const crocket_robot *robot = gantry(2);
    problems set = moving_problems(robot, COUNT_OF(starts), "");
    for (size_t p = 0; p < set.batch; p++)
        give_state(set, p, starts[p]);
    set = on_cpu(set);
    for (size_t p = 0; p < 5; p++)
        expect_still(set, p, p < 3 ? 2 : 3, starts[p].q, 3);
    expect_sound(robot, knots_of(set, 5), (rates){2, 15, 500}, CROCKET_F64);
    ck_assert(least_clearance(knots_of(set, 5)) >= 0);
}
END_TEST

START_TEST(a_moving_start_keeps_to_the_torques) {
    problems set = moving_problems(gantry(2), 1, ",max-torque=urdf");
    give_state(set, 0, (state){.q = {-1, 0, 1}, .qd = {0, 1, -1.5}});
    knots m = knots_of(on_cpu(set), 0);
    for (size_t k = 0; k < 3 * m.count; k++)
        ck_assert_double_le(fabs(ball_mass * (m.qdd[k] + (k % 3 == 2 ? 9.81 : 0))), 25);
}
END_TEST

/* ---- Tiers ---- */

static void add_timing_trial(trial_list *trials, problems set, crocket_type precision) {
    uint32_t count = trials->count;
    add_trial(trials, set.kernel, precision);
    ck_assert_uint_gt(trials->count, count);
    trials->at[count].set = set;
}

START_TEST(every_tier_gives_the_same_motion) {
    const crocket_robot *robot = gantry(2);
    trial_list trials = {0};
    problems set =
        timing(robot, "time_path", 1,
               "waypoints=4,collision-free=yes,primitives-only=yes,optimise=yes,tier=warp," BRISK);
    give_hairpins(set);
    add_timing_trial(&trials, set, CROCKET_F64);
    set = moving_problems(robot, 1,
                          ",vias=1,max-torque=urdf,primitives-only=yes,tier=block,threads=256");
    give(set, "via", 0, (double[]){0, 1.5, 0});
    give(set, "qd_from", 0, (double[]){1, 1, 0});
    add_timing_trial(&trials, set, CROCKET_F32);
    build_libraries(trials);
    for (uint32_t i = 0; i < trials.count; i++) {
        const char *fault = fault_of(trials, i);
        ck_assert_msg(!fault, "%s", fault);
    }
}
END_TEST

void add_timing_tests(TCase *to) {
    tcase_add_loop_test(to, any_path_is_followed_within_the_limits, 0, 4);
    tcase_add_test(to, a_straight_line_takes_nearly_the_least_time);
    tcase_add_test(to, a_long_motion_has_even_knots);
    tcase_add_test(to, a_dense_path_is_followed_without_stops);
    tcase_add_loop_test(to, rounded_corners_never_touch_a_sheet, 0, 3);
    tcase_add_test(to, a_bad_path_is_blamed_and_stays_still);
    tcase_add_loop_test(to, an_arm_keeps_to_its_tool_speed_and_torques, 0, 2);
    tcase_add_loop_test(to, a_via_point_is_passed_without_a_stop, 0, 2);
    tcase_add_loop_test(to, a_motion_can_be_planned_again_on_the_way, 0, 2);
    if (is_on_real_gpu)
        return;
    tcase_add_test(to, samples_lie_on_the_knots_cubics);
    tcase_add_test(to, a_follower_keeps_to_its_own_speed);
    tcase_add_test(to, bad_settings_are_refused_by_name);
    tcase_add_test(to, gravity_takes_its_share_of_a_torque);
    tcase_add_test(to, a_start_that_cannot_brake_is_not_solved);
    tcase_add_test(to, a_moving_start_keeps_to_the_torques);
    tcase_add_test(to, every_tier_gives_the_same_motion);
}
