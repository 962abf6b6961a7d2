/* Which pairs of links self collision covers, through welds, locks, mounts and SRDFs. */
#include "suites.h"

#include "frontend/model/link_pairs.h"

#define BALL(name, xyz, radius)                                                                    \
    "<link name='" name "'><collision><origin xyz='" xyz "'/><geometry><sphere radius='" radius    \
    "'/></geometry></collision></link>"
#define BARE(name) "<link name='" name "'/>"
#define JOINT(type, parent, child)                                                                 \
    "<joint name='to_" child "' type='" type "'><parent link='" parent "'/><child link='" child    \
    "'/><axis xyz='0 0 1'/><limit lower='-3' upper='3'/></joint>"
#define TURN(parent, child) JOINT("revolute", parent, child)
#define WELD(parent, child) JOINT("fixed", parent, child)
#define ROBOT(parts) "<robot name='r'>" parts "</robot>"

/* Each link is one letter. `b` sweeps a circle through `p`, `c` and `d`. */
#define A BALL("a", "0 0 0", ".1")
#define B BALL("b", "1 0 0", ".1")
#define C BALL("c", "0 1 0", ".1")
#define D BALL("d", "-1 0 0", ".1")
#define P BALL("p", "0 -1 0", ".1")
#define CHAIN ROBOT(A B C D TURN("a", "b") TURN("b", "c") TURN("c", "d"))

static const char *checked_pairs(const crocket_robot *robot, const char *srdf, text *warnings) {
    FAIL_ON_RAISE;
    *warnings = text_new(test_memory);
    const link_pairs *pairs =
        find_link_pairs(test_memory, robot, srdf ? scratch_file("r.srdf", srdf) : NULL,
                        &(warning_sink){collect_warning, warnings});
    text names = text_new(test_memory);
    for (int a = 0; a < robot->info.link_count; a++)
        for (int b = a + 1; b < robot->info.link_count; b++)
            if (robot->links[a].has_shapes && robot->links[b].has_shapes &&
                *status_of(pairs, a, b) == PAIR_CHECKED)
                text_printf(&names, "%s%s%s", names.length ? " " : "", robot->links[a].info.name,
                            robot->links[b].info.name);
    job_finish();
    return names.chars;
}

static const struct {
    const char *urdf;
    crocket_lock lock;
    const char *checked, *warning;
} derived[] = {
    {CHAIN, {0}, "ac ad bd", "3 adjacent"},
    {ROBOT(A B P TURN("a", "b") WELD("a", "p")), {0}, "bp", ""},
    {ROBOT(BARE("a") B P TURN("a", "b") WELD("a", "p")), {0}, "bp", ""},
    {ROBOT(A B P TURN("a", "b") WELD("b", "p")), {0}, "ap", ""},
    {ROBOT(A BARE("x") BARE("y") B C TURN("a", "x") WELD("x", "y") TURN("y", "b") TURN("y", "c")),
     {0},
     "bc",
     ""},
    {ROBOT(A B JOINT("floating", "a", "b")), {0}, "ab", ""},
    {ROBOT(A B BALL("c", "0 0 .1", ".1") TURN("a", "b") TURN("b", "c")),
     {0},
     "",
     "1 that always touch"},
    {CHAIN, {"to_b", 0}, "ac ad bd", ""},
    {CHAIN, {"to_c", 0}, "ac ad bd", ""},
    /* The lock leaves `c` turning about its own centre, in `a`. */
    {ROBOT(BALL("a", "0 1 0", ".1") B BALL("c", "0 0 0", ".1")
               TURN("a", "b") "<joint name='to_c' type='continuous'><parent link='b'/><child "
                              "link='c'/><origin xyz='0 1 0'/></joint>"),
     {"to_b", 0},
     "ac",
     "\"a\" and \"c\" always touch"},
    {ROBOT(A B P TURN("a", "b") WELD("a", "p")),
     {"to_b", -1.57},
     "",
     "the locks hold the links \"b\" and \"p\" in collision"},
};

START_TEST(without_an_srdf_only_neighbours_and_constant_contacts_are_left_out) {
    crocket_robot_options options = {.size = sizeof options,
                                     .locks = &derived[_i].lock,
                                     .lock_count = derived[_i].lock.joint != NULL};
    text warnings;
    const char *checked = checked_pairs(parse_robot(derived[_i].urdf, &options), NULL, &warnings);
    ck_assert_str_eq(checked, derived[_i].checked);
    EXPECT_CONTAINS(warnings.chars, derived[_i].warning);
}
END_TEST

START_TEST(narrowed_limits_lose_no_pair) {
    const crocket_limit limits[] = {{"to_b", CROCKET_LOWER_LIMIT, -1.6},
                                    {"to_b", CROCKET_UPPER_LIMIT, -1.5}};
    crocket_robot_options options = {.size = sizeof options, .limits = limits, .limit_count = 2};
    text warnings;
    const char *checked = checked_pairs(parse_robot(derived[1].urdf, &options), NULL, &warnings);
    ck_assert_str_eq(checked, "bp");
    EXPECT_CONTAINS(warnings.chars, "always touch, but no SRDF");
}
END_TEST

/* Against the same tree with no lock. */
START_TEST(a_lock_drops_only_the_pairs_that_it_stops) {
    FAIL_ON_RAISE;
    const char *urdf = random_urdf((uint64_t)_i, 12, true);
    const crocket_robot *whole = parse_robot(urdf, NULL);
    const link_pairs *all = find_link_pairs(test_memory, whole, NULL, &(warning_sink){0});
    for (int c = 0; c < whole->info.n_v; c++) {
        crocket_lock lock = {crocket_robot_coordinate(whole, c)->name, 0.3};
        crocket_robot_options options = {.size = sizeof options, .locks = &lock, .lock_count = 1};
        const crocket_robot *locked = parse_robot(urdf, &options);
        const link_pairs *rest = find_link_pairs(test_memory, locked, NULL, &(warning_sink){0});
        for (int a = 0; a < whole->info.link_count; a++)
            for (int b = 0; b < a; b++)
                ck_assert_int_eq(*status_of(rest, a, b) == PAIR_CHECKED,
                                 *status_of(all, a, b) == PAIR_CHECKED &&
                                     locked->links[a].info.body != locked->links[b].info.body);
    }
    job_finish();
}
END_TEST

#define DISABLE(a, b) "<disable_collisions link1='" a "' link2='" b "'/>"
#define ENABLE(a, b) "<enable_collisions link1='" a "' link2='" b "'/>"
#define DEFAULT(a) "<disable_default_collisions link='" a "'/>"

/* An arm a, b, with the part c, d on b and its own SRDF or none. */
static const char *const cells[][3] = {
    {NULL, NULL, "ac ad bd"},
    {ROBOT(""), NULL, "ab ac ad bd"},
    {NULL, ROBOT(""), "ac ad bd cd"},
    {ROBOT(DEFAULT("a")), ROBOT(DEFAULT("d")), "ac ad bd"},
    {ROBOT(DISABLE(" a\t", "d ") ENABLE("c", "d")), ROBOT(DISABLE("c", "d")), "ab ac bd cd"},
    {NULL, ROBOT(DISABLE("a", "d")), "ac ad bd cd"},
};

START_TEST(each_srdf_decides_its_own_part) {
    const char *part = ROBOT(C D TURN("c", "d")), *srdf = cells[_i][1];
    crocket_mount mount = {.on = "b",
                           .urdf = part,
                           .urdf_length = strlen(part),
                           .srdf = srdf,
                           .srdf_length = srdf ? strlen(srdf) : 0};
    crocket_robot_options options = {.size = sizeof options, .mounts = &mount, .mount_count = 1};
    text warnings;
    const char *checked =
        checked_pairs(parse_robot(ROBOT(A B TURN("a", "b")), &options), cells[_i][0], &warnings);
    ck_assert_str_eq(checked, cells[_i][2]);
}
END_TEST

static const char *const lost_entries[][2] = {
    {ROBOT("<disable_colisions link1='a' link2='b'/>"), "did you mean <disable_collisions>?"},
    {ROBOT("<enable_collision link1='a' link2='b'/>"), "did you mean <enable_collisions>?"},
    {ROBOT("<group name='g'>" ENABLE("a", "b") "</group>"), "does not belong in <group>"},
    {ROBOT("<xacro:hand/>"), "xacro:hand is not expanded"},
    {"<!DOCTYPE robot SYSTEM 'r.dtd'>" ROBOT("&pairs;"), "&pairs; is not expanded"},
    {ROBOT(DEFAULT("a") ENABLE("a", "C")), "no link \"C\", so <enable_collisions> would be lost"},
    {ROBOT(DEFAULT("a") DEFAULT("z") ENABLE("a", "z") "<group name='g'><link name='a'/></group>"),
     NULL},
};

START_TEST(an_srdf_that_would_lose_an_entry_is_refused) {
    crocket_setting srdf = {"srdf", scratch_file("r.srdf", lost_entries[_i][0])};
    crocket_kernel *kernel;
    crocket_status status = crocket_kernel_create(parse_robot(CHAIN, NULL), "collision_check",
                                                  &(crocket_settings){&srdf, 1}, &kernel);
    ck_assert_int_eq(status, lost_entries[_i][1] ? CROCKET_BAD_INPUT : CROCKET_OK);
    EXPECT_CONTAINS(status ? crocket_last_error() : crocket_kernel_warning(kernel, 0),
                    status ? lost_entries[_i][1] : "no link \"z\"");
    crocket_kernel_destroy(kernel);
}
END_TEST

void add_link_pairs_tests(TCase *to) {
    tcase_add_loop_test(to, without_an_srdf_only_neighbours_and_constant_contacts_are_left_out, 0,
                        COUNT_OF(derived));
    tcase_add_test(to, narrowed_limits_lose_no_pair);
    tcase_add_loop_test(to, a_lock_drops_only_the_pairs_that_it_stops, 0, 4);
    tcase_add_loop_test(to, each_srdf_decides_its_own_part, 0, COUNT_OF(cells));
    tcase_add_loop_test(to, an_srdf_that_would_lose_an_entry_is_refused, 0, COUNT_OF(lost_entries));
}
