/* crocket info: a robot's tree and joints, and what each algorithm costs for it. */
#include "cli/command.h"
#include "cli/given_scenes.h"
#include "cli/json.h"
#include "cli/mechanism_info.h"
#include "cli/setting_kinds.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *const type_names[] = {"fixed",    "revolute", "continuous", "prismatic",
                                         "floating", "planar",   "ball"};

static crocket_joint_type type_of(const crocket_joint_info *joint) {
    return joint->freedom < 0     ? joint->type
           : joint->first_freedom ? CROCKET_BALL
                                  : CROCKET_FLOATING;
}

typedef struct {
    const char *name;
    crocket_setting link; /* without a key unless a link had to be chosen */
    crocket_kernel_info info;
    const char *refusal;
} algorithm_report;

typedef VECTOR(algorithm_report) algorithm_reports;

static const char *deepest_link(const crocket_robot *robot) {
    const crocket_link_info *link, *deepest = NULL;
    for (int l = 0, most = -1; (link = crocket_robot_link(robot, l)); l++) {
        int depth = 0;
        for (int j = link->body; j >= 0; j = crocket_robot_joint(robot, j)->parent)
            depth++;
        deepest = depth >= most ? link : deepest;
        most = depth >= most ? depth : most;
    }
    return deepest ? deepest->name : "";
}

/* For a tree, the cube is the coordinates times the pairs of a joint and its ancestor. */
static bool is_slow_to_count(const crocket_robot *robot, const crocket_algorithm_info *algorithm) {
    enum { MOST_WORK = 25000 };
    long pairs = 0;
    for (int j = 0; crocket_robot_joint(robot, j); j++)
        for (int above = j; above >= 0; above = crocket_robot_joint(robot, above)->parent)
            pairs++;
    return algorithm->grows_with_cube && pairs * crocket_robot_describe(robot)->n_v > MOST_WORK;
}

static void add_placeholders(arena *memory, const char *algorithm, setting_list *settings) {
    const crocket_setting_info *known;
    for (int i = 0; (known = crocket_known_setting(i)); i++) {
        crocket_setting setting = {known->key, crocket_setting_describe(known->key)->placeholder};
        if (setting.value && crocket_algorithm_takes(algorithm, setting) &&
            !listed_value(*settings, setting.key))
            PUSH(memory, *settings, setting);
    }
}

static algorithm_report report_on(const arguments *given, const crocket_robot *robot,
                                  const crocket_algorithm_info *algorithm) {
    algorithm_report report = {.name = algorithm->name};
    if (is_slow_to_count(robot, algorithm))
        return (algorithm_report){
            algorithm->name, .refusal = "too large to count quickly; see crocket-gen --report"};
    if (algorithm->block_threads || algorithm->is_iterative)
        return (algorithm_report){algorithm->name, .refusal = "its work depends on the problem"};
    setting_list settings = inherit_settings(given, algorithm->name, (setting_list){0});
    const char *required = algorithm->required_setting;
    if (required && crocket_setting_describe(required)->kind == CROCKET_VALUE_LINK &&
        !listed_value(settings, required)) {
        report.link = (crocket_setting){required, deepest_link(robot)};
        PUSH(given->memory, settings, report.link);
    }
    add_placeholders(given->memory, algorithm->name, &settings);
    if (!listed_value(settings, "tier"))
        PUSH(given->memory, settings, (crocket_setting){"tier", "thread"});
    crocket_kernel *kernel;
    crocket_status status = crocket_kernel_create(
        robot, algorithm->name, &(crocket_settings){settings.at, settings.count}, &kernel);
    if (status == CROCKET_UNSUPPORTED ||
        (status && algorithm->is_registered)) { /* which may need options that we cannot guess */
        report.refusal = arena_string(given->memory, crocket_last_error());
        return report;
    }
    raise_unless_ok(status);
    report.info = *crocket_kernel_describe(kernel);
    report.info.formulation = arena_string(given->memory, report.info.formulation);
    crocket_kernel_destroy(kernel);
    return report;
}

/* Depth first, with siblings in file order. */
static void print_tree(arena *memory, const crocket_robot *robot) {
    enum { MAX_INDENT = 40 };
    int count = crocket_robot_describe(robot)->link_count, pending = 0;
    int *stack = NEW(memory, int, count), *depths = NEW(memory, int, count);
    printf("\nlinks (joint to the parent), mass in kg:\n");
    for (int parent = -1;;) {
        for (int l = count - 1; l >= 0; l--)
            if (crocket_robot_link(robot, l)->parent == parent) {
                depths[l] = parent < 0 ? 1 : depths[parent] + (depths[parent] < MAX_INDENT);
                stack[pending++] = l;
            }
        if (!pending)
            return;
        const crocket_link_info *link = crocket_robot_link(robot, parent = stack[--pending]);
        printf("%*s%s", 2 * depths[parent], "", link->name);
        if (link->joint_name)
            printf(" (%s, %s)", link->joint_name, type_names[link->joint_type]);
        else if (link->joint_type == CROCKET_FLOATING)
            printf(" (floating)");
        printf(" %g\n", link->mass);
    }
}

static void print_joints(const crocket_robot *robot) {
    const crocket_joint_info *joint;
    int width = 5;
    for (int j = 0; (joint = crocket_robot_joint(robot, j)); j++)
        if (strlen(joint->name) > (size_t)width && strlen(joint->name) < 60)
            width = (int)strlen(joint->name);
    printf("\n    q  qd  %-*s  %-10s %9s %9s %9s %9s\n", width, "joint", "type", "lower", "upper",
           "velocity", "effort");
    for (int c = 0; (joint = crocket_robot_coordinate(robot, c)); c++)
        printf("  %3d %3d  %-*s  %-10s %9.5g %9.5g %9.5g %9.5g\n", joint->q_index, c, width,
               joint->name, type_names[type_of(joint)], joint->lower, joint->upper, joint->velocity,
               joint->effort);
    for (int j = 0; (joint = crocket_robot_joint(robot, j)); j++)
        if (joint->source != j)
            printf("           %-*s  %-10s = %g * %s %+g\n", width, joint->name,
                   type_names[joint->type], joint->multiplier,
                   crocket_robot_joint(robot, joint->source)->name, joint->offset);
}

static void print_text(arena *memory, const crocket_robot *robot, algorithm_reports reports) {
    const crocket_robot_info *info = crocket_robot_describe(robot);
    printf("%s: n_q %d, n_v %d, %d links, %g kg, model hash %016" PRIx64 "\n", info->name,
           info->n_q, info->n_v, info->link_count, info->mass, info->hash);
    print_tree(memory, robot);
    print_joints(robot);
    if (info->is_mjcf) {
        printf("\n");
        print_mechanism(memory, robot);
    }
    printf("\n  %-28s %-12s %10s %7s %10s\n", "algorithm", "formulation", "operations", "sincos",
           "peak live");
    for (const algorithm_report *r = reports.at; r < reports.at + reports.count; r++) {
        bool repeats =
            r > reports.at && r->refusal && r[-1].refusal && strcmp(r->refusal, r[-1].refusal) == 0;
        if (r->refusal)
            printf("  %-28s unavailable: %s\n", r->name, repeats ? "likewise" : r->refusal);
        else
            printf("  %-28s %-12s %10zu %7zu %10zu%s%s\n", r->name, r->info.formulation,
                   r->info.operations, r->info.sincos, r->info.peak_live,
                   r->link.key ? "  for " : "", r->link.key ? r->link.value : "");
    }
}

static cJSON *append_object(cJSON *array, const char *name) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    cJSON_AddStringToObject(object, "name", name);
    return object;
}

static void add_links(cJSON *root, const crocket_robot *robot) {
    cJSON *names = cJSON_AddArrayToObject(root, "links");
    cJSON *details = cJSON_AddArrayToObject(root, "link_details");
    const crocket_link_info *link;
    for (int l = 0; (link = crocket_robot_link(robot, l)); l++) {
        cJSON_AddItemToArray(names, cJSON_CreateString(link->name));
        cJSON *entry = append_object(details, link->name);
        cJSON_AddNumberToObject(entry, "mass", link->mass);
        if (link->parent < 0)
            continue;
        cJSON_AddStringToObject(entry, "parent", crocket_robot_link(robot, link->parent)->name);
        cJSON_AddStringToObject(entry, "joint", link->joint_name);
        cJSON_AddStringToObject(entry, "joint_type", type_names[link->joint_type]);
    }
}

static void add_joints(cJSON *root, const crocket_robot *robot) {
    cJSON *names = cJSON_AddArrayToObject(root, "joints");
    cJSON *details = cJSON_AddArrayToObject(root, "joint_details");
    cJSON *followers = cJSON_AddArrayToObject(root, "mimic_joints");
    const crocket_joint_info *joint;
    for (int c = 0; (joint = crocket_robot_coordinate(robot, c)); c++) {
        if (type_of(joint) == CROCKET_FLOATING)
            continue;
        cJSON_AddItemToArray(names, cJSON_CreateString(joint->name));
        cJSON *entry = append_object(details, joint->name);
        cJSON_AddStringToObject(entry, "type", type_names[type_of(joint)]);
        cJSON_AddNumberToObject(entry, "q_index", joint->q_index);
        cJSON_AddNumberToObject(entry, "v_index", joint->v_index);
        cJSON_AddNumberToObject(entry, "lower", joint->lower);
        cJSON_AddNumberToObject(entry, "upper", joint->upper);
        cJSON_AddNumberToObject(entry, "velocity", joint->velocity);
        cJSON_AddNumberToObject(entry, "effort", joint->effort);
    }
    for (int j = 0; (joint = crocket_robot_joint(robot, j)); j++) {
        if (joint->source == j)
            continue;
        cJSON *entry = append_object(followers, joint->name);
        cJSON_AddStringToObject(entry, "source", crocket_robot_joint(robot, joint->source)->name);
        cJSON_AddNumberToObject(entry, "multiplier", joint->multiplier);
        cJSON_AddNumberToObject(entry, "offset", joint->offset);
    }
}

static void print_as_json(arena *memory, const crocket_robot *robot, algorithm_reports reports) {
    const crocket_robot_info *info = crocket_robot_describe(robot);
    cJSON *root = json_object(memory);
    cJSON_AddStringToObject(root, "name", info->name);
    cJSON_AddNumberToObject(root, "n_q", info->n_q);
    cJSON_AddNumberToObject(root, "n_v", info->n_v);
    cJSON_AddNumberToObject(root, "mass", info->mass);
    cJSON_AddItemToObject(root, "gravity", cJSON_CreateDoubleArray(info->gravity, 3));
    cJSON_AddStringToObject(root, "model_hash", arena_printf(memory, "%016" PRIx64, info->hash));
    add_joints(root, robot);
    add_links(root, robot);
    if (info->is_mjcf)
        add_mechanism_names(memory, cJSON_AddObjectToObject(root, "mechanism"), robot);
    cJSON *algorithms = cJSON_AddObjectToObject(root, "algorithms");
    for (const algorithm_report *r = reports.at; r < reports.at + reports.count; r++) {
        cJSON *entry = cJSON_AddObjectToObject(algorithms, r->name);
        if (r->refusal) {
            cJSON_AddStringToObject(entry, "unavailable", r->refusal);
            continue;
        }
        cJSON_AddStringToObject(entry, "formulation", r->info.formulation);
        cJSON_AddNumberToObject(entry, "operations", (double)r->info.operations);
        cJSON_AddNumberToObject(entry, "sincos", (double)r->info.sincos);
        cJSON_AddNumberToObject(entry, "peak_live", (double)r->info.peak_live);
        if (r->link.key)
            cJSON_AddStringToObject(entry, r->link.key, r->link.value);
    }
    print_json(memory, root);
}

static void run_info(const arguments *given) {
    const crocket_robot *robot = load_robot(given);
    if (option_value(given, "mechanism")) {
        (option_value(given, "json") ? print_mechanism_as_json : print_mechanism)(given->memory,
                                                                                  robot);
        return;
    }
    /* No count depends on the obstacles, but a bad file is an error. */
    load_scenes(given->memory, value_of_kind(given->settings, CROCKET_VALUE_SCENE_FILE), 0);
    algorithm_reports reports = {0};
    for (const crocket_algorithm_info *algorithm;
         (algorithm = crocket_algorithm((int)reports.count));)
        PUSH(given->memory, reports, report_on(given, robot, algorithm));
    (option_value(given, "json") ? print_as_json : print_text)(given->memory, robot, reports);
}

const command info_command = {
    .name = "crocket info",
    .usage = "ROBOT.urdf [options]",
    .summary = "Show a robot's tree, masses, joints and limits, and what each algorithm costs.",
    .details =
        "A fused multiply-add counts as one operation; sines and cosines are counted apart.\n"
        "Here and in the other commands, the robot may also be an MJCF file.\n",
    .operand_names = {"ROBOT.urdf"},
    .options =
        (const option[]){
            {"json", NULL, "print JSON, with null for a limit that is absent", false},
            {"mechanism", NULL, "show only what simulate sees; with --json, all its constants",
             false},
            {0},
        },
    .run = run_info,
};
