/* What ports mean, and how they depend on settings. As with a setting's key, a port's name means
 * the same in every built-in algorithm, so one table serves them all. A port that is plain data of
 * a fixed shape needs no row. */
#include "frontend/algorithms/registry.h"

#include "frontend/trace/roles.h"

#include <string.h>

static const struct {
    const char *name;
    crocket_port_role role;
} roles[] = {
    {"q", CROCKET_ROLE_CONFIGURATION},
    {"q_next", CROCKET_ROLE_CONFIGURATION},
    {"q_traj", CROCKET_ROLE_CONFIGURATION},
    {"q_goal", CROCKET_ROLE_CONFIGURATION},
    {"q_guess", CROCKET_ROLE_CONFIGURATION},
    {"q_target", CROCKET_ROLE_CONFIGURATION},
    {"pose", CROCKET_ROLE_POSE},
    {"poses", CROCKET_ROLE_POSE},
    {"target", CROCKET_ROLE_POSE},
    {"free", CROCKET_ROLE_TRUTH},
    {"status", CROCKET_ROLE_STATUS},
    {"free_fraction", CROCKET_ROLE_STEPWISE},
    {"fraction", CROCKET_ROLE_STEPWISE},
};

static const crocket_port_rule rules[] = {
    {"scene", CROCKET_RULE_ADDED_BY, "collision-free", .value = ""},
    {"scene", CROCKET_RULE_ADDED_BY, "contact", .value = ""},
    {"scene", CROCKET_RULE_ADDED_BY, "obstacles", .value = ""},
    {"margin", CROCKET_RULE_ADDED_BY, "margin", .value = ""},
    {"resolution", CROCKET_RULE_ADDED_BY, "resolution", .value = ""},
    {"q_start", CROCKET_RULE_ADDED_BY, "start", .value = ""},
    {"com_target", CROCKET_RULE_ADDED_BY, "com", .value = ""},
    {"posture", CROCKET_RULE_ADDED_BY, "posture", .value = ""},
    {"random_seed", CROCKET_RULE_ADDED_BY, "random-seed", .value = "input"},
    {"qd_from", CROCKET_RULE_ADDED_BY, "moving-start", .value = ""},
    {"qdd_from", CROCKET_RULE_ADDED_BY, "moving-start", .value = ""},
    {"q_target", CROCKET_RULE_ADDED_BY, "pd", .value = ""},
    {"kp", CROCKET_RULE_ADDED_BY, "pd", .value = ""},
    {"kd", CROCKET_RULE_ADDED_BY, "pd", .value = ""},
    {"active", CROCKET_RULE_ADDED_BY, "switched", .value = ""},
    {"anchor", CROCKET_RULE_ADDED_BY, "anchored", .value = ""},
    {"act", CROCKET_RULE_ADDED_BY, "activations", .value = ""},
    {"qacc_warmstart", CROCKET_RULE_ADDED_BY, "warm-start", .value = ""},
    {"tau_guess", CROCKET_RULE_ADDED_BY, "guess", .value = ""},
    {"q_guess", CROCKET_RULE_ADDED_BY, "guess", .value = ""},
    {"qd_guess", CROCKET_RULE_ADDED_BY, "guess", .value = ""},
    {"reset", CROCKET_RULE_ADDED_BY, "resets", .value = ""},
    {"qpos_reset", CROCKET_RULE_ADDED_BY, "resets", .value = ""},
    {"qvel_reset", CROCKET_RULE_ADDED_BY, "resets", .value = ""},
    {"mocap_pos", CROCKET_RULE_ADDED_BY, "mocap", .value = ""},
    {"mocap_quat", CROCKET_RULE_ADDED_BY, "mocap", .value = ""},
    {"qfrc_applied", CROCKET_RULE_ADDED_BY, "joint-forces", .value = ""},
    {"body_mass", CROCKET_RULE_ADDED_BY, "vary", .value = "body_mass"},
    {"body_ipos", CROCKET_RULE_ADDED_BY, "vary", .value = "body_ipos"},
    {"body_inertia", CROCKET_RULE_ADDED_BY, "vary", .value = "body_inertia"},
    {"geom_friction", CROCKET_RULE_ADDED_BY, "vary", .value = "geom_friction"},
    {"pair_friction", CROCKET_RULE_ADDED_BY, "vary", .value = "pair_friction"},
    {"dof_damping", CROCKET_RULE_ADDED_BY, "vary", .value = "dof_damping"},
    {"dof_armature", CROCKET_RULE_ADDED_BY, "vary", .value = "dof_armature"},
    {"dof_frictionloss", CROCKET_RULE_ADDED_BY, "vary", .value = "dof_frictionloss"},
    {"actuator_kp", CROCKET_RULE_ADDED_BY, "vary", .value = "actuator_kp"},
    {"actuator_kv", CROCKET_RULE_ADDED_BY, "vary", .value = "actuator_kv"},
    {"actuator_gainprm", CROCKET_RULE_ADDED_BY, "vary", .value = "actuator_gainprm"},
    {"actuator_biasprm", CROCKET_RULE_ADDED_BY, "vary", .value = "actuator_biasprm"},
    {"gravity", CROCKET_RULE_ADDED_BY, "vary", .value = "gravity"},
    {"terrain", CROCKET_RULE_ADDED_BY, "vary", .value = "terrain"},
    {"terrains", CROCKET_RULE_ADDED_BY, "vary", .value = "terrain"},

    {"poses", CROCKET_RULE_ITEMS, "frame", .rank = 1, .is_stacked = true},
    {"pose", CROCKET_RULE_ITEMS, "frame", .rank = 1},
    {"jacobian", CROCKET_RULE_ITEMS, "frame", .rank = 2},
    {"velocity", CROCKET_RULE_ITEMS, "frame", .rank = 1},
    {"bias_acceleration", CROCKET_RULE_ITEMS, "frame", .rank = 1},
    {"target", CROCKET_RULE_ITEMS, "frame", .rank = 1},
    {"via", CROCKET_RULE_ITEMS, "frame", .rank = 1},
    {"axis_weights", CROCKET_RULE_ITEMS, "frame", .rank = 1},
    {"pos_err", CROCKET_RULE_ITEMS, "frame", .rank = 0},
    {"ori_err", CROCKET_RULE_ITEMS, "frame", .rank = 0},
    {"active", CROCKET_RULE_ITEMS, "frame", .rank = 0},
    {"anchor", CROCKET_RULE_ITEMS, "frame", .rank = 1},
    {"wrench", CROCKET_RULE_ITEMS, "frame", .rank = 1},
    {"dwrench_dq", CROCKET_RULE_ITEMS, "frame", .rank = 2},
    {"dwrench_dqd", CROCKET_RULE_ITEMS, "frame", .rank = 2},
    {"dwrench_dtau", CROCKET_RULE_ITEMS, "frame", .rank = 2},
    {"impulse", CROCKET_RULE_ITEMS, "frame", .rank = 1},
    {"dimpulse_dq", CROCKET_RULE_ITEMS, "frame", .rank = 2},
    {"dimpulse_dqd", CROCKET_RULE_ITEMS, "frame", .rank = 2},
    {"f_ext", CROCKET_RULE_ITEMS, "force-frame", .rank = 1, .is_stacked = true,
     .is_mandatory = true},
    {"inertias", CROCKET_RULE_ITEMS, "inertia-link", .rank = 1, .is_stacked = true,
     .is_mandatory = true},
    {"origins", CROCKET_RULE_ITEMS, "origin-joint", .rank = 1, .is_stacked = true,
     .is_mandatory = true},
    {"xfrc_applied", CROCKET_RULE_ITEMS, "push", .rank = 1, .is_stacked = true,
     .is_mandatory = true},
    {"contact_force", CROCKET_RULE_ITEMS, "contact-force", .rank = 1, .is_stacked = true,
     .is_mandatory = true},
    {"may_touch", CROCKET_RULE_ITEMS, "touch", .rank = 0, .is_stacked = true, .is_mandatory = true},
    {"attached", CROCKET_RULE_ITEMS, "attach", .rank = 2, .is_mandatory = true},
    {"held", CROCKET_RULE_ITEMS, "attach", .rank = 2, .is_mandatory = true},

    {"boxes", CROCKET_RULE_LENGTH, .setting = "boxes"},
    {"attached", CROCKET_RULE_LENGTH, .setting = "attached"},
    {"held", CROCKET_RULE_LENGTH, .setting = "held"},
    {"obstacle_poses", CROCKET_RULE_LENGTH, .setting = "posed"},
    {"path", CROCKET_RULE_LENGTH, .setting = "waypoints"},
    {"knot_q", CROCKET_RULE_LENGTH, .setting = "knots"},
    {"H", CROCKET_RULE_LENGTH, .setting = "variables"},
    {"A", CROCKET_RULE_LENGTH, .setting = "constraints"},
    {"tau", CROCKET_RULE_LENGTH, .setting = "steps"},

    {"target", CROCKET_RULE_FORM, "target-format", "quaternion", .rank = 1, .shape = {7}},
    {"target", CROCKET_RULE_FORM, "target-format", "pose", .rank = 1, .shape = {12}},
    {"target", CROCKET_RULE_FORM, "target-format", "matrix", .rank = 2, .shape = {4, 4}},

    {"q_target", CROCKET_RULE_PER_STEP, "pd-per-step", .value = "steps"},
    {"q_goal", CROCKET_RULE_PER_STEP, "goal-per-step", .value = "steps"},
    {"target", CROCKET_RULE_PER_STEP, "target-per-step", .value = "steps"},
    {"ctrl", CROCKET_RULE_PER_STEP, "ctrl-per-step", .value = "steps"},
};

const crocket_port_rule *crocket_algorithm_rule(const char *algorithm_name, int index) {
    algorithm_list list = algorithms_named(algorithm_name);
    for (const crocket_port_rule *rule = rules; rule < rules + COUNT_OF(rules); rule++)
        if (taken_setting(&list, rule->setting) && index-- == 0)
            return rule;
    return NULL;
}

/* Where fused algorithms have outputs of one name, each has its algorithm's name in front. */
static const char *without_prefix(const char *name, const algorithm_list *list) {
    for (size_t i = 0; list->count > 1 && i < list->count; i++) {
        size_t length = strlen(list->at[i]->info.name);
        if (strncmp(name, list->at[i]->info.name, length) == 0 && name[length] == '_')
            return name + length + 1;
    }
    return name;
}

static bool has_built_in(const algorithm_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (!list->at[i]->info.is_registered)
            return true;
    return false;
}

static crocket_port_role role_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (strcmp(roles[i].name, name) == 0)
            return roles[i].role;
    return CROCKET_ROLE_NONE;
}

/* These two names hold in users' algorithms too, which get the ports from the parts they call. */
static void mark_scene_ports(crocket_port_info *ports, size_t count) {
    crocket_port_info *table = NULL, *index = NULL;
    for (crocket_port_info *port = ports; port < ports + count; port++) {
        if (strcmp(port->name, "scenes") == 0 && port_can_have_role(port, CROCKET_ROLE_SCENE_TABLE))
            table = port;
        if (strcmp(port->name, "scene") == 0 && port_can_have_role(port, CROCKET_ROLE_SCENE_INDEX))
            index = port;
    }
    if (table)
        table->role = CROCKET_ROLE_SCENE_TABLE;
    if (table && index)
        index->role = CROCKET_ROLE_SCENE_INDEX;
}

/* How often the key is given: with this value or, for null, with any. */
static size_t times_set(crocket_settings settings, const char *key, const char *value) {
    size_t count = 0;
    for (size_t i = 0; i < settings.count; i++)
        count += strcmp(settings.items[i].key, key) == 0 &&
                 (!value || strcmp(settings.items[i].value, value) == 0);
    return count;
}

static int item_rank(const crocket_port_rule *items, crocket_settings settings) {
    const char *port = strcmp(items->port, "via") == 0 ? "target" : items->port; /* its form */
    for (const crocket_port_rule *form = rules; form < rules + COUNT_OF(rules); form++)
        if (form->kind == CROCKET_RULE_FORM && strcmp(form->port, port) == 0 &&
            times_set(settings, form->setting, form->value))
            return form->rank;
    return items->rank;
}

/* A user's port may have a rule's name and another shape. It then has no items. */
static void find_item_axis(crocket_port_info *port, const char *name, crocket_settings settings) {
    for (const crocket_port_rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        if (rule->kind != CROCKET_RULE_ITEMS || strcmp(rule->port, name) != 0)
            continue;
        size_t items = times_set(settings, rule->setting, NULL);
        bool has_axis = rule->is_stacked || items > 1;
        int axis = port->rank - item_rank(rule, settings) - has_axis;
        if (!items || axis < 0 || (has_axis && port->shape[axis] != items))
            continue;
        port->item_setting = rule->setting;
        port->item_axis = axis;
        port->has_item_axis = has_axis;
    }
}

void describe_ports(crocket_port_info *ports, size_t count, const algorithm_list *list,
                    crocket_settings settings) {
    for (crocket_port_info *port = ports; port < ports + count; port++) {
        const char *name = without_prefix(port->name, list);
        if (!port->role && port->is_configuration)
            port->role = CROCKET_ROLE_CONFIGURATION;
        if (!port->role && has_built_in(list) && port_can_have_role(port, role_named(name)))
            port->role = role_named(name);
        find_item_axis(port, name, settings);
    }
    mark_scene_ports(ports, count);
}
