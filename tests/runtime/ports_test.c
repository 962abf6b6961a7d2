/* What the registry says of ports and settings, against what the algorithms really declare. */
#include "suites.h"

#define TOOL "frame=panda_hand_tcp"
#define TWO_FRAMES TOOL ",frame=panda_link4"

static const crocket_kernel *panda_kernel(const char *algorithm, const char *settings) {
    return make_kernel(
        load_robot("robots/panda_spheres.urdf", NULL), algorithm,
        arena_printf(test_memory, "tier=thread%s%s", *settings ? "," : "", settings));
}

static const crocket_port_info *port_named(const crocket_kernel *kernel, const char *name) {
    const crocket_port_info *port =
        crocket_kernel_port(kernel, crocket_kernel_find_port(kernel, name));
    ck_assert_msg(port, "no port %s", name);
    return port;
}

static const struct {
    const char *algorithm, *settings, *port;
    crocket_port_role role;
} roles[] = {
    {"rnea", "", "q", CROCKET_ROLE_CONFIGURATION},
    {"rnea", "", "tau", CROCKET_ROLE_NONE},
    {"integrate", "", "q_next", CROCKET_ROLE_CONFIGURATION},
    {"frame_poses", "", "poses", CROCKET_ROLE_POSE},
    {"frame_poses", "derivative=forward", "d_poses", CROCKET_ROLE_NONE},
    {"rnea", "derivative=reverse", "grad_q", CROCKET_ROLE_NONE},
    {"collision_check", "no-self-collision=yes", "scenes", CROCKET_ROLE_SCENE_TABLE},
    {"collision_check", "no-self-collision=yes", "scene", CROCKET_ROLE_SCENE_INDEX},
    {"collision_check+collision_edges", "no-self-collision=yes,samples=2", "collision_edges_free",
     CROCKET_ROLE_TRUTH},
    {"collision_edges", "no-self-collision=yes,samples=2,fraction=yes", "free_fraction",
     CROCKET_ROLE_STEPWISE},
    {"ik_solve", TOOL, "status", CROCKET_ROLE_STATUS},
};

START_TEST(ports_have_roles) {
    const crocket_kernel *kernel = panda_kernel(roles[_i].algorithm, roles[_i].settings);
    ck_assert_int_eq(port_named(kernel, roles[_i].port)->role, roles[_i].role);
}
END_TEST

static const struct {
    const char *algorithm, *settings, *port, *setting;
    int axis;
    size_t items; /* 0 if the axis is left out */
} item_axes[] = {
    {"frame_poses", TOOL, "poses", "frame", 0, 1},
    {"frame_poses", "", "poses", NULL, 0, 0},
    {"frame_jacobian", TOOL, "jacobian", "frame", 0, 0},
    {"frame_jacobian", TWO_FRAMES ",derivative=reverse", "grad_jacobian", "frame", 0, 2},
    {"ik_pose_cost", TOOL ",target-format=matrix", "target", "frame", 0, 0},
    {"ik_solve", TWO_FRAMES ",solutions=3", "pos_err", "frame", 1, 2},
    {"ik_solve", TOOL ",solutions=3", "pos_err", "frame", 1, 0},
    {"rollout", "steps=4,dt=0.01,force-frame=panda_link4", "f_ext", "force-frame", 1, 1},
    {"collision_check", "no-self-collision=yes,attach=panda_hand,held=3", "held", "attach", 0, 0},
};

START_TEST(ports_say_which_axis_goes_over_a_setting) {
    const crocket_port_info *port = port_named(
        panda_kernel(item_axes[_i].algorithm, item_axes[_i].settings), item_axes[_i].port);
    ck_assert_pstr_eq(port->item_setting, item_axes[_i].setting);
    ck_assert_int_eq(port->item_axis, item_axes[_i].axis);
    ck_assert_uint_eq(port->has_item_axis ? port->shape[port->item_axis] : 0, item_axes[_i].items);
}
END_TEST

/* For each rule, a kernel that has its port once the rule's setting is added. */
static const crocket_kernel *kernel_for_rule(const crocket_port_rule *rule, const char *more) {
    static const struct {
        const char *algorithm, *settings;
    } hosts[] = {{"frame_poses", ""},
                 {"frame_jacobian", ""},
                 {"frame_motion", ""},
                 {"sphere_collision", ""},
                 {"rollout", "dt=0.01,formulation=factorized"},
                 {"collision_edges", "no-self-collision=yes,attach=panda_link7"},
                 {"ik_solve", "no-self-collision=yes,axis-weights=input,seeds=1"},
                 {"ik_solve", "axis-weights=input,seeds=1"},
                 {"plan_motion", "no-self-collision=yes,vias=1,tier=thread"},
                 {"contact_dynamics_derivatives", "switched=yes,anchored=yes,contact-kp=1"},
                 {"impact_derivatives", ""}};
    for (size_t h = 0; h < COUNT_OF(hosts); h++) {
        const char *name = hosts[h].algorithm, *settings = hosts[h].settings;
        if (!crocket_algorithm_takes(name, (crocket_setting){rule->setting, NULL}) ||
            (strcmp(name, "rollout") == 0 && strcmp(rule->setting, "posed") == 0) ||
            (h == 6 && strcmp(rule->setting, "collision-free") != 0))
            continue;
        bool needs_steps = strcmp(name, "rollout") == 0 && !strstr(more, "steps");
        bool needs_frame = strcmp(name, "ik_solve") == 0 && strcmp(rule->setting, "frame") != 0;
        const crocket_kernel *kernel = panda_kernel(
            name, arena_printf(test_memory, "%s%s%s%s%s", more, *settings ? "," : "", settings,
                               needs_steps ? ",steps=5" : "", needs_frame ? "," TOOL : ""));
        if (crocket_kernel_find_port(kernel, rule->port) >= 0)
            return kernel;
    }
    ck_abort_msg("no kernel has the port %s with %s", rule->port, more);
}

static void expect_rule_holds(const crocket_port_rule *rule) {
    const char *key = rule->setting, *value = rule->value && *rule->value ? rule->value : "yes";
    const char *given = rule->kind == CROCKET_RULE_ITEMS
                            ? arena_printf(test_memory, "%s=panda_link5,%s=panda_hand%s", key, key,
                                           strcmp(rule->port, "held") == 0 ? ",held=1" : "")
                            : arena_printf(test_memory, "%s=%s", key,
                                           rule->kind == CROCKET_RULE_LENGTH     ? "3"
                                           : rule->kind == CROCKET_RULE_PER_STEP ? "yes"
                                                                                 : value);
    const crocket_port_info *port = port_named(kernel_for_rule(rule, given), rule->port);
    if (rule->kind == CROCKET_RULE_ITEMS) {
        ck_assert_msg(port->has_item_axis, "%s has no axis over %s", rule->port, key);
        ck_assert_int_eq(port->item_axis, port->rank - 1 - rule->rank);
    } else if (rule->kind == CROCKET_RULE_LENGTH) {
        ck_assert_uint_eq(port->shape[port->rank - 2], 3);
    } else if (rule->kind == CROCKET_RULE_FORM) {
        ck_assert_int_eq(port->rank, rule->rank);
        ck_assert_mem_eq(port->shape, rule->shape, (size_t)rule->rank * sizeof(size_t));
    } else if (rule->kind == CROCKET_RULE_PER_STEP) {
        ck_assert(port->rank == 2 && port->shape[0] == 5);
    }
}

START_TEST(every_rule_holds_for_a_traced_kernel) {
    const char *all = "frame_poses+sphere_collision+rollout+collision_edges+ik_solve";
    int count = 0;
    for (const crocket_port_rule *rule; (rule = crocket_algorithm_rule(all, count)); count++)
        expect_rule_holds(rule);
    ck_assert_int_ge(count, 30);
    ck_assert_ptr_null(crocket_algorithm_rule("integrate", 0));
    ck_assert_ptr_null(crocket_algorithm_rule("no_such_algorithm", 0));
}
END_TEST

START_TEST(traits_agree_with_the_help) {
    const crocket_setting_info *info;
    for (int i = 0; (info = crocket_known_setting(i)); i++) {
        const crocket_setting_traits *traits = crocket_setting_describe(info->key);
        ck_assert_msg((traits->kind == CROCKET_VALUE_SWITCH) == !info->value_name, "%s", info->key);
        ck_assert_msg(traits->may_be_input ==
                          (info->value_name && strstr(info->value_name, "|input")),
                      "%s", info->key);
        ck_assert(!traits->cancelled_by || crocket_setting_describe(traits->cancelled_by));
    }
    ck_assert_ptr_null(crocket_setting_describe("no-such-setting"));
    ck_assert_ptr_null(crocket_setting_describe(NULL));
}
END_TEST

/* `marked` is the port to give the role of a truth value, or null. */
static void trace_own(crocket_trace *trace, void *marked) {
    crocket_results check = crocket_call(trace, "collision_check",
                                         (crocket_setting[]){{"no-self-collision", ""}, {0}}, NULL);
    crocket_store(crocket_declare(trace, "free", CROCKET_OUTPUT, CROCKET_U32, (crocket_shape){0}),
                  crocket_u32(trace, 0), crocket_result(trace, check, "free", 1).at[0]);
    if (marked)
        crocket_set_role(trace, marked, CROCKET_ROLE_TRUTH);
}

static void trace_caller(crocket_trace *trace, void *context) {
    (void)context;
    crocket_scalar count =
        crocket_result(trace, crocket_call(trace, "own", NULL, NULL), "free", 1).at[0];
    crocket_store(crocket_declare(trace, "free", CROCKET_OUTPUT, CROCKET_U32, (crocket_shape){0}),
                  crocket_u32(trace, 0), crocket_add(count, count));
}

START_TEST(own_algorithms_get_roles_and_traits) {
    const crocket_robot *robot = load_robot("robots/ur5_spheres.urdf", NULL);
    const crocket_kernel *unmarked =
        trace_kernel_with(robot, "own", trace_own, NULL, "tier=thread");
    ck_assert_int_eq(port_named(unmarked, "free")->role, CROCKET_ROLE_NONE);
    ck_assert_int_eq(crocket_kernel_find_role(unmarked, CROCKET_ROLE_SCENE_INDEX), 1);
    ck_assert_int_eq(crocket_kernel_find_role(unmarked, CROCKET_ROLE_SCENE_TABLE), 2);
    ck_assert_int_eq(crocket_kernel_find_role(unmarked, CROCKET_ROLE_TRUTH), -1);

    const crocket_setting_info settings[] = {{"gain", "N|input", "", false}, {.key = "steps"}};
    EXPECT_OK(crocket_register(&(crocket_algorithm_definition){
        sizeof(crocket_algorithm_definition), "own", .function = trace_own, .context = "free",
        .settings = settings, .setting_count = 2}));
    ck_assert_int_eq(port_named(make_kernel(robot, "own", "tier=thread"), "free")->role,
                     CROCKET_ROLE_TRUTH);
    ck_assert_int_eq(
        port_named(trace_kernel(robot, "caller", trace_caller, "tier=thread"), "free")->role,
        CROCKET_ROLE_NONE);
    const crocket_setting_traits *gain = crocket_setting_describe("gain");
    ck_assert(gain->kind == CROCKET_VALUE_COUNT && gain->may_be_input);
    ck_assert_str_eq(crocket_algorithm_rule("own", 0)->setting, "steps");

    static const char *const refused[][2] = {{"q", "does not suit its role"},
                                             {"other", "there is no port \"other\""}};
    crocket_kernel *kernel;
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        ck_assert_int_eq(
            crocket_kernel_trace(robot, "own", trace_own, (void *)refused[i][0], NULL, &kernel),
            CROCKET_BAD_USAGE);
        EXPECT_CONTAINS(crocket_last_error(), refused[i][1]);
    }
}
END_TEST

START_TEST(the_check_of_names_finds_planted_ones) {
    scratch_file("a.c", "/* \"aba\" */\nint a = f(\"rnea\", \"rnea is\", \"scenes\", \"tier\");\n");
    scratch_file("b.py", "\"\"\"Takes\n\"frame\".\"\"\"\nb = {\"force_frame\": 1}\n");
    outcome found = shell("cd $ROOT && scripts/check-names $T/a.c $T/b.py");
    ck_assert_int_eq(found.status, 1);
    EXPECT_CONTAINS(found.out, " 3 spelt outside");
    EXPECT_CONTAINS(found.err, "a.c:2: \"scenes\"");
    EXPECT_CONTAINS(found.err, "b.py:3: \"force_frame\"");
}
END_TEST

void add_ports_tests(TCase *to) {
    tcase_add_test(to, the_check_of_names_finds_planted_ones);
    tcase_add_loop_test(to, ports_have_roles, 0, COUNT_OF(roles));
    tcase_add_loop_test(to, ports_say_which_axis_goes_over_a_setting, 0, COUNT_OF(item_axes));
    tcase_add_test(to, every_rule_holds_for_a_traced_kernel);
    tcase_add_test(to, traits_agree_with_the_help);
    tcase_add_test(to, own_algorithms_get_roles_and_traits);
}
