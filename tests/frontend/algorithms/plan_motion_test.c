/* plan_motion: its goals, its lines, resting and level objects, and the causes of its failures. */
#include "suites.h"

#include "helpers/cells.h"
#include "helpers/teams.h"
#include "runtime/kernel.h"

enum { SAMPLES = 400 };

#define LIMITS "tier=thread,samples=400,searches=1,max-acceleration=15,max-jerk=500,"
#define TO_HAND "frame=" HAND ","

/* It stands on the table, between the places at y = -0.3 and at y = 0.3. */
static const crocket_obstacle wall = {CROCKET_BOX, .position = {0.55, 0, 0.2},
                                      .half_extents = {0.15, 0.005, 0.15}};

/* From home. A `voxel` is as for the table. */
static problems in_cell(const char *settings, double voxel, size_t batch) {
    const crocket_obstacle cell[] = {wall, table(voxel)};
    settings = arena_printf(test_memory, LIMITS PANDA_SRDF ",%s,%s", settings,
                            voxel < 0 ? "primitives-only=yes" : "");
    problems set = problems_in(make_kernel(panda_with_spheres(), "plan_motion", settings),
                               scene_of(cell, COUNT_OF(cell)), batch, 0);
    give_all(set, "q_from", panda_home);
    return set;
}

static problems in_float(problems set) {
    return on_any_device(set, CROCKET_F32);
}

static postures motion_of(problems set, size_t problem) {
    return (postures){row_of_port(set, "q_traj", problem), SAMPLES};
}

static const double *poses_of(problems set, size_t problem, const char *frames) {
    return targets_at(set.kernel->program.robot, frames, (double *)motion_of(set, problem).q,
                      SAMPLES);
}

static void expect_at(const double *placed, const double *target) {
    double miss[6];
    pose_difference(placed, target, miss);
    ck_assert_double_le(hypot(hypot(miss[0], miss[1]), miss[2]), 1e-4);
    ck_assert_double_le(hypot(hypot(miss[3], miss[4]), miss[5]), 1e-3);
}

static void expect_free(problems set, size_t problem, const char *settings, double margin) {
    expect_blame(set, problem, CROCKET_CAUSE_NONE, CROCKET_PLACE_NONE);
    expect_within("start", motion_of(set, problem).q, row_of_port(set, "q_from", problem),
                  port_width(&set, "q_from"), 1e-6);
    problems apart = distances_at(set, problem, settings, motion_of(set, problem));
    ck_assert_double_ge(least_of(port_values(&apart, "env_distance"), SAMPLES), margin);
    ck_assert_double_ge(least_of(port_values(&apart, "self_distance"), SAMPLES), 0);
}

static size_t nearest_sample(const double *poses, const double *point) {
    size_t best = 0;
    for (size_t k = 1; k < SAMPLES; k++)
        if (distance_to_segment(point, poses + POSE * k + 4, poses + POSE * k + 4) <
            distance_to_segment(point, poses + POSE * best + 4, poses + POSE * best + 4))
            best = k;
    return best;
}

/* From one end, the frame keeps to a line until it is within a sample of that line's far end. */
static void expect_straight(const double *poses, bool from_goal, const double *shift) {
    ptrdiff_t stride = from_goal ? -POSE : POSE;
    const double *first = poses + (from_goal ? POSE * (SAMPLES - 1) : 0), *placed = first;
    double far[3], miss[6];
    for (int i = 0; i < 3; i++)
        far[i] = first[4 + i] + shift[i];
    for (; distance_to_segment(far, placed + 4, placed + stride + 4) > 1e-3; placed += stride) {
        ck_assert_double_le(distance_to_segment(placed + 4, first + 4, far), 1e-3);
        pose_difference(placed, first, miss);
        ck_assert_double_le(hypot(hypot(miss[3], miss[4]), miss[5]), 4e-3);
    }
}

/* ---- Goals ---- */

START_TEST(it_goes_to_the_quickest_of_the_poses_that_work) {
    static const double in_table[] = {DOWN_AT(0.5, 0.3, 0.05)}, far[] = {DOWN_AT(2, 0, 0.5)},
                        behind[] = {DOWN_AT(-0.3, 0.4, 0.3)}, near[] = {DOWN_AT(0.5, -0.3, 0.15)};
    const double *choices[][3] = {
        {in_table, far, behind}, {behind, near, far}, {far, in_table, far}};
    problems set = in_cell(TO_HAND "goals=3,seeds=31", -1, 3);
    for (size_t i = 0; i < 9; i++)
        memcpy(port_values(&set, "target") + POSE * i, choices[i / 3][i % 3], sizeof far);
    set = in_float(set);
    for (size_t i = 0; i < 2; i++) {
        expect_free(set, i, PANDA_SRDF, 0);
        ck_assert(*row_of_port(set, "goal", i) == 2 - (double)i);
        expect_at(poses_of(set, i, TO_HAND) + POSE * (SAMPLES - 1), choices[i][2 - i]);
        for (size_t k = 0; k < SAMPLES; k++)
            ck_assert(motion_of(set, i).q[PANDA_N * k + 7] == panda_home[7]);
    }
    expect_blame(set, 2, CROCKET_CAUSE_HITS_SCENE, CROCKET_PLACE_GOAL);
    ck_assert(*row_of_port(set, "goal", 2) == UINT32_MAX && row_of_port(set, "pair", 2)[1] == 1);
}
END_TEST

#define LINK(name, xyz)                                                                            \
    "<link name='" name "'><collision><origin xyz='" xyz "'/><geometry><sphere radius='.05'/>"     \
    "</geometry></collision></link>"
#define JOINT(type, parent, child, xyz, axis, more)                                                \
    "<joint name='to_" child "' type='" type "'><parent link='" parent "'/><child link='" child    \
    "'/><origin xyz='" xyz "'/><axis xyz='" axis "'/>" more "</joint>"
#define ARM(side, y)                                                                               \
    LINK(side "1", ".15 0 0")                                                                      \
    LINK(side "2", ".15 0 0")                                                                      \
    LINK(side "3", ".15 0 0")                                                                      \
    LINK(side, "0 0 0")                                                                            \
    JOINT("continuous", "base", side "1", "0 " y " .5", "0 0 1", "")                               \
    JOINT("revolute", side "1", side "2", ".3 0 0", "0 1 0", "<limit lower='-1' upper='1'/>")      \
    JOINT("continuous", side "2", side "3", ".3 0 0", "0 1 0",                                     \
          "<mimic joint='to_" side "2' multiplier='-1'/>")                                         \
    JOINT("fixed", side "3", side, ".3 0 0", "1 0 0", "")

/* A planar base with two arms, each of a continuous joint and a parallelogram. */
static const char cart[] = "<robot name='cart'><link name='floor'/>" LINK("base", "0 0 .2")
    JOINT("planar", "floor", "base", "0 0 0", "0 0 1", "") ARM("left", ".3")
        ARM("right", "-.3") "</robot>";

START_TEST(two_arms_on_a_mobile_base_reach_their_targets_the_short_way_round) {
    const char *frames = "frame=left,frame=right";
    const crocket_robot *robot = parse_robot(cart, NULL);
    const crocket_obstacle post = {CROCKET_CYLINDER, .position = {2, 0, 0}, .radius = 0.2,
                                   .half_extents = {0, 0, 1}};
    problems set =
        problems_in(make_kernel(robot, "plan_motion",
                                LIMITS "max-speed=2,primitives-only=yes,frame=left,frame=right,"
                                       "approach=0.1 0 0 0.1 0 0,line-axes=tool"),
                    scene_of(&post, 1), 1, 0);
    const double start[] = {0, 0, 4 * M_PI, -6 * M_PI, 0, 2 * M_PI, 0};
    give(set, "q_from", 0, start);
    double *targets = targets_at(robot, frames, (double[]){4, 0.5, 0.5, 0.3, 0.4, 0.3, -0.5}, 1);
    give(set, "target", 0, targets);
    set = in_float(set);
    expect_free(set, 0, "", 0);
    for (size_t c = 2; c < COUNT_OF(start); c++)
        ck_assert_double_le(fabs(motion_of(set, 0).q[7 * (SAMPLES - 1) + c] - start[c]), M_PI);
    for (int f = 0; f < 2; f++) {
        const double *poses = poses_of(set, 0, f ? "frame=right" : "frame=left");
        expect_at(poses + POSE * (SAMPLES - 1), targets + POSE * f);
        expect_straight(poses, true, (double[]){-0.1 * cos(0.8), -0.1 * sin(0.8), 0});
    }
}
END_TEST

/* A post blocks the short way from 150 to -150 degrees, and the joint has room for either. */
START_TEST(a_joint_goes_the_long_way_round_if_it_must) {
    const crocket_robot *robot =
        parse_robot("<robot name='r'><link name='base'/>" LINK("arm", "1 0 0")
                        JOINT("revolute", "base", "arm", "0 0 0", "0 0 1",
                              "<limit lower='-6.3' upper='6.3' velocity='2'/>") "</robot>",
                    NULL);
    const crocket_obstacle post = {CROCKET_SPHERE, .position = {-1, 0, 0}, .radius = 0.1};
    problems set =
        problems_in(make_kernel(robot, "plan_motion", LIMITS "primitives-only=yes,frame=arm"),
                    scene_of(&post, 1), 1, 0);
    give(set, "q_from", 0, (double[]){2.625});
    give(set, "target", 0, targets_at(robot, "frame=arm", (double[]){-2.625}, 1));
    set = in_float(set);
    expect_free(set, 0, "", 0);
    ck_assert_double_eq_tol(motion_of(set, 0).q[SAMPLES - 1], -2.625, 1e-3);
}
END_TEST

/* ---- Failures ---- */

START_TEST(a_failure_names_its_place_and_its_pair) {
    const double *sunk = panda_reaching((double[]){DOWN_AT(0.5, 0.3, 0.09)}),
                 *walled = panda_reaching((double[]){DOWN_AT(0.55, 0, 0.3)}), *home = panda_home,
                 folded[] = {0, 0.25, 0, -3, 0, 0.75, 0, 0}, past[] = {0, 0, 0, 1, 0, 1, 0, 0},
                 nonsense[] = {0, NAN, 0, -1, 0, 1, 0, 0};
    const struct {
        const double *from, *via, *to;
        crocket_plan_cause cause;
        unsigned where;
    } cases[] = {{sunk, home, walled, CROCKET_CAUSE_HITS_SCENE, CROCKET_PLACE_START},
                 {home, sunk, walled, CROCKET_CAUSE_HITS_SCENE, CROCKET_PLACE_VIA + 1},
                 {home, home, walled, CROCKET_CAUSE_HITS_SCENE, CROCKET_PLACE_GOAL},
                 {home, home, folded, CROCKET_CAUSE_HITS_ITSELF, CROCKET_PLACE_GOAL},
                 {past, home, home, CROCKET_CAUSE_PAST_LIMIT, CROCKET_PLACE_START},
                 {home, home, past, CROCKET_CAUSE_PAST_LIMIT, CROCKET_PLACE_GOAL},
                 {home, nonsense, home, CROCKET_CAUSE_INVALID, CROCKET_PLACE_NONE},
                 {home, home, home, CROCKET_CAUSE_NONE, CROCKET_PLACE_NONE}};
    problems set = in_cell("vias=2", _i ? 0.01 : -1, COUNT_OF(cases));
    for (size_t i = 0; i < set.batch; i++) {
        double vias[2][PANDA_N];
        memcpy(vias[0], home, sizeof vias[0]);
        memcpy(vias[1], cases[i].via, sizeof vias[1]);
        give(set, "q_from", i, cases[i].from);
        give(set, "via", i, *vias);
        give(set, "q_to", i, cases[i].to);
    }
    set = in_float(set);
    for (size_t i = 0; i < set.batch; i++) {
        expect_blame(set, i, cases[i].cause, cases[i].where);
        expect_within("held still", motion_of(set, i).q + PANDA_N * (SAMPLES - 1), cases[i].from,
                      PANDA_N, 1e-6);
        const double *pair = row_of_port(set, "pair", i), *culprit[] = {sunk, sunk, walled, folded};
        if (i >= COUNT_OF(culprit)) {
            ck_assert(pair[0] == (cases[i].cause == CROCKET_CAUSE_PAST_LIMIT ? 3 : UINT32_MAX));
            continue;
        }
        problems apart = distances_at(set, i, PANDA_SRDF, (postures){culprit[i], 1});
        const double *nearest =
            port_values(&apart, culprit[i] == folded ? "self_pair" : "env_pair");
        ck_assert(pair[1] == nearest[1]);
        if (_i == 0 && culprit[i] != sunk) /* the two fingers tie, and an asset gives no depth */
            ck_assert(pair[0] == nearest[0]);
    }
}
END_TEST

START_TEST(a_goal_that_is_walled_off_uses_up_the_budget) {
    const crocket_robot *robot =
        parse_robot("<robot name='r'><link name='base'/>" LINK("arm", "1 0 0")
                        JOINT("revolute", "base", "arm", "0 0 0", "0 0 1",
                              "<limit lower='-2' upper='2' velocity='2'/>") "</robot>",
                    NULL);
    const crocket_obstacle sheet = {CROCKET_BOX, .position = {1, 0, 0}, .half_extents = {1, 0, 1}};
    problems set = problems_in(
        make_kernel(robot, "plan_motion", LIMITS "primitives-only=yes,frame=arm,iterations=4"),
        scene_of(&sheet, 1), 2, 0);
    give_all(set, "q_from", (double[]){1});
    set.values[1] = targets_at(robot, "frame=arm", (double[]){-1, 3}, 2);
    set = in_float(set);
    expect_blame(set, 0, CROCKET_CAUSE_BUDGET, CROCKET_PLACE_PATH);
    expect_blame(set, 1, CROCKET_CAUSE_OUT_OF_REACH, CROCKET_PLACE_GOAL);
}
END_TEST

START_TEST(settings_that_would_be_ignored_are_refused) {
    static const char *const cases[][2] = {
        {"--retreat 0,0,1", "need \"frame\" or \"line-frame\""},
        {"--pos-tol 1", "\"pos-tol\" goes with \"frame\""},
        {"--seeds 9", "\"seeds\" goes with \"frame\""},
        {"--line-tol 1", "\"line-tol\" goes with"},
        {"--attach tool0 --line-axes tool", "\"line-axes\" goes with"},
        {"--frame tool0 --line-frame tool0 --retreat 0,0,1", "does not go with it"},
        {"--frame tool0 --retreat 0,1", "retreat"},
        {"--frame tool0 --goals 9 --seeds 8", "seeds"},
        {"--frame nowhere --retreat input --level tool0", "nowhere"},
        {"--rest-tol 1", "\"rest-tol\" goes with \"attach\""},
        {"--level nowhere", "dump: unknown frame"},
        {"--max-tilt 1", "\"max-tilt\" goes with \"level\""},
        {"--level tool0 --max-tilt 10", "in radians"},
        {"--level tool0 --level-axis 0,0,0", "must not be zero"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        outcome refused = shell(arena_printf(test_memory,
                                             "crocket dump robots/ur5_spheres.urdf plan_motion "
                                             "--samples 2 --no-self-collision %s",
                                             cases[i][0]));
        ck_assert_int_ne(refused.status, 0);
        EXPECT_CONTAINS(refused.err, cases[i][1]);
    }
}
END_TEST

/* ---- Lines ---- */

START_TEST(one_motion_retreats_passes_a_via_point_and_approaches) {
    const double up[] = {0, 0.05, 0.125}, via[] = {DOWN_AT(0.3, 0, 0.6)},
                 goal[] = {DOWN_AT(0.5, 0.3, 0.15)};
    problems set = in_cell(TO_HAND "seeds=31,vias=1,retreat=input,approach=input", -1, 4);
    give_all(set, "q_from", panda_reaching((double[]){DOWN_AT(0.5, -0.3, 0.15)}));
    give_all(set, "target", goal);
    give_all(set, "via", via);
    give_all(set, "retreat", up);
    give_all(set, "approach", (double[]){0, 0, -0.25});
    give(set, "retreat", 1, (double[]){0, 0.3, 0});
    give(set, "approach", 2, (double[]){0, 0, 0.1});
    give(set, "retreat", 3, (double[]){0.4, -0.2, 0});
    set = in_float(set);

    expect_free(set, 0, PANDA_SRDF, 0);
    const double *poses = poses_of(set, 0, TO_HAND),
                 *passing = poses + POSE * nearest_sample(poses, via + 4) + 4;
    expect_straight(poses, false, up);
    ck_assert_double_le(fmin(distance_to_segment(via + 4, passing - POSE, passing),
                             distance_to_segment(via + 4, passing, passing + POSE)),
                        2e-4);
    expect_straight(poses, true, (double[]){0, 0, 0.25});
    expect_at(poses + POSE * (SAMPLES - 1), goal);

    expect_blame(set, 1, CROCKET_CAUSE_HITS_SCENE, CROCKET_PLACE_RETREAT);
    expect_blame(set, 2, CROCKET_CAUSE_HITS_SCENE, CROCKET_PLACE_APPROACH);
    ck_assert(row_of_port(set, "pair", 1)[1] == 0 && row_of_port(set, "pair", 2)[1] == 1);
    expect_blame(set, 3, CROCKET_CAUSE_OUT_OF_REACH, CROCKET_PLACE_RETREAT);
}
END_TEST

/* Ten goals are nearer, but lie so close to the wall that their approach would come through it. */
START_TEST(the_goal_is_one_whose_approach_works) {
    enum { GOALS = 11 };
    problems set = in_cell("goals=11,line-frame=" HAND ",approach=0 0.2 0", -1, 1);
    const double *blocked = panda_reaching((double[]){DOWN_AT(0.5, 0.15, 0.25)}),
                 *open = panda_reaching((double[]){DOWN_AT(0.5, 0.4, 0.25)});
    for (size_t g = 0; g < GOALS; g++)
        memcpy(port_values(&set, "q_to") + PANDA_N * g, g == 7 ? open : blocked, sizeof panda_home);
    set = in_float(set);
    expect_free(set, 0, PANDA_SRDF, 0);
    ck_assert(*port_values(&set, "goal") == 7);
    expect_straight(poses_of(set, 0, TO_HAND), true, (double[]){0, -0.2, 0});
    expect_within("end", motion_of(set, 0).q + PANDA_N * (SAMPLES - 1), open, PANDA_N, 1e-6);
}
END_TEST

/* ---- Held objects ---- */

/* Each object reaches 0.05 below the hand, and the table's top is at 0.1. */
START_TEST(an_object_rests_at_both_ends_and_keeps_its_margin_between) {
    const bool is_ball = _i == 2;
    const char *holding = is_ball ? PANDA_SRDF ",attach=" HAND : PANDA_SRDF ",held=1,attach=" HAND;
    const double margin = 0.01, lift = margin + 0.0052;
    problems set = in_cell(arena_printf(test_memory, TO_HAND "seeds=7,margin=yes,retreat=input,%s",
                                        holding + sizeof PANDA_SRDF),
                           _i == 1 ? 0 : -1, 5);
    give_all(set, is_ball ? "attached" : "held",
             is_ball ? (double[]){0, 0, 0.02, 0.03}
                     : (double[]){CROCKET_BOX, 0.02, 0.02, 0.025, 0, 0, 0.025, 1, 0, 0, 0});
    give_all(set, "margin", (double[]){margin, 0});
    give_all(set, "q_from", panda_reaching((double[]){DOWN_AT(0.5, -0.3, 0.15)}));
    give_all(set, "target", (double[]){DOWN_AT(0.6, -0.2, 0.15)});
    give(set, "retreat", 1, (double[]){0.05, 0, 0.05});
    give(set, "target", 2, (double[]){DOWN_AT(0.5, 0.3, 0.1495)});
    give(set, "retreat", 3, (double[]){0.05, 0, -0.0005});
    give(set, "retreat", 4, (double[]){0, 0, 0.005});
    set.batch = _i == 1 ? 1 : set.batch; /* sliding along a mesh takes many pieces */
    set = in_float(set);

    for (size_t i = 0; i < 2 && i < set.batch; i++) {
        expect_free(set, i, holding, -2e-6);
        problems apart = distances_at(set, i, holding, motion_of(set, i));
        const double *gaps = port_values(&apart, "env_distance"),
                     *poses = poses_of(set, i, TO_HAND);
        size_t first = 0, last = SAMPLES - 1;
        while (gaps[first] < margin)
            first++;
        while (gaps[last] < margin)
            last--;
        ck_assert_double_ge(least_of(gaps + first, last - first), margin);
        expect_straight(poses, false, i ? (double[]){0.05, 0, 0.05} : (double[]){0, 0, lift});
        expect_straight(poses, true, (double[]){0, 0, lift});
    }
    const unsigned places[] = {CROCKET_PLACE_GOAL, CROCKET_PLACE_RETREAT, CROCKET_PLACE_RETREAT};
    double object = crocket_robot_describe(panda_with_spheres())->collider_count;
    for (size_t i = 2; i < 2 + COUNT_OF(places) && i < set.batch; i++) {
        expect_blame(set, i, CROCKET_CAUSE_HITS_SCENE, places[i - 2]);
        expect_within("pair", row_of_port(set, "pair", i), (double[]){object, 1}, 2, 0);
    }
}
END_TEST

/* The angle between the frame's z and straight down. */
static double tilt_of(const double *placed) {
    return acos(fmin(2 * (placed[1] * placed[1] + placed[2] * placed[2]) - 1, 1));
}

START_TEST(a_level_frame_never_tilts_further) {
    const double most = 0.05;
    problems set = in_cell(_i ? TO_HAND "seeds=15,level=" HAND ",max-tilt=input,level-axis=0 0 2,"
                                        "level-direction=0 0 -1"
                              : TO_HAND "seeds=15,level=panda_hand,max-tilt=input",
                           -1, 2);
    give_all(set, "max_tilt", &most);
    give_all(set, "q_from", panda_reaching((double[]){DOWN_AT(0.5, -0.3, 0.15)}));
    give(set, "target", 0,
         _i ? (double[]){0, 1, 0.5, 0, 0.2, -0.5, 0.6} : (double[]){DOWN_AT(0.5, 0.3, 0.15)});
    give(set, "target", 1, (double[]){0.03, 1, 0, 0, 0.5, 0.3, 0.3});
    set = in_float(set);
    expect_free(set, 0, PANDA_SRDF, 0);
    const double *poses = poses_of(set, 0, TO_HAND);
    for (size_t k = 0; k < SAMPLES; k++)
        ck_assert_double_le(tilt_of(poses + POSE * k), most);
    expect_blame(set, 1, CROCKET_CAUSE_TILTED, CROCKET_PLACE_GOAL);
}
END_TEST

/* ---- The emitted code ---- */

/* The cart lifts a ball from a shelf, and carries it level to another. In the second problem both
 * goals are in the shelf. */
static problems fetching(const crocket_kernel *kernel) {
    const crocket_obstacle shelf = {CROCKET_BOX, .position = {1, 0.3, 0.3},
                                    .half_extents = {0.2, 0.5, 0.1}};
    problems set = problems_in(kernel, scene_of(&shelf, 1), 2, 0);
    give_all(set, "q_from", (double[7]){0});
    give_all(set, "attached", (double[]){0, 0, -0.05, 0.05});
    give_all(set, "via", (double[]){1, 0, 0, 0, 0.9, 0.4, 0.6});
    give(set, "target", 0, (double[]){1, 0, 0, 0, 0.9, 0, 9, /* and */ 1, 0, 0, 0, 0.9, 0.5, 0.5});
    give(set, "target", 1,
         (double[]){1, 0, 0, 0, 0.9, 0, 0.45, /* and */ 1, 0, 0, 0, 0.9, 0.5, 0.48});
    return set;
}

START_TEST(a_team_gives_the_interpreters_bits) {
    const crocket_kernel *kernel = make_kernel(
        parse_robot(cart, NULL), "plan_motion",
        arena_printf(test_memory,
                     "samples=8,max-speed=2,primitives-only=yes,no-self-collision=yes,searches=1,"
                     "frame=left,attach=left,level=left,goals=2,vias=1,seeds=15,%s",
                     tier_variants[_i]));
    trial_list trials = {0};
    add_limited_trial(&trials, kernel, CROCKET_F32, 2);
    ck_assert_uint_eq(trials.count, 1);
    trials.at[0].set = fetching(kernel);
    problems expected = solved(trials.at[0].set, CROCKET_CPU, CROCKET_F32);
    expect_blame(expected, 0, CROCKET_CAUSE_NONE, CROCKET_PLACE_NONE);
    expect_blame(expected, 1, CROCKET_CAUSE_HITS_SCENE, CROCKET_PLACE_GOAL);
    build_libraries(trials);
    for (size_t i = 0; i < 2; i++) { /* a trial of two problems runs only the first */
        memmove(port_values(&trials.at[0].set, "target"), row_of_port(expected, "target", i),
                2 * POSE * sizeof(double));
        const char *fault = fault_of(trials, 0);
        ck_assert_msg(!fault, "%s", fault);
    }
}
END_TEST

void add_plan_motion_tests(TCase *to) {
    if (!is_on_real_gpu)
        tcase_add_loop_test(to, a_team_gives_the_interpreters_bits, 6, 7); /* a block of 256 */
    tcase_add_test(to, it_goes_to_the_quickest_of_the_poses_that_work);
    tcase_add_test(to, two_arms_on_a_mobile_base_reach_their_targets_the_short_way_round);
    tcase_add_test(to, a_joint_goes_the_long_way_round_if_it_must);
    tcase_add_loop_test(to, a_failure_names_its_place_and_its_pair, 0, 2);
    tcase_add_test(to, a_goal_that_is_walled_off_uses_up_the_budget);
    tcase_add_test(to, settings_that_would_be_ignored_are_refused);
    tcase_add_test(to, one_motion_retreats_passes_a_via_point_and_approaches);
    tcase_add_test(to, the_goal_is_one_whose_approach_works);
    tcase_add_loop_test(to, an_object_rests_at_both_ends_and_keeps_its_margin_between, 0, 3);
    tcase_add_loop_test(to, a_level_frame_never_tilts_further, 0, 2);
}
