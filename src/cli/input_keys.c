/* Judges a key of an input file that is no input of the kernel. Only a trace knows all the ports
 * that an option adds, above all in a user's algorithm. So they are found by tracing the algorithm
 * for a small robot with each option in turn. */
#include "cli/input_keys.h"

#include "cli/command.h"

#include <string.h>

#define TRIAL_LINK(name)                                                                           \
    "<link name='" name "'><inertial><mass value='1'/>"                                            \
    "<inertia ixx='1' iyy='1' izz='1' ixy='0' ixz='0' iyz='0'/></inertial>"                        \
    "<collision><geometry><sphere radius='0.1'/></geometry></collision></link>"

static const char trial_urdf[] = "<robot name='trial'>" TRIAL_LINK("base") TRIAL_LINK("tip") //
    "<joint name='turn' type='continuous'><parent link='base'/><child link='tip'/>"
    "<origin xyz='1 0 0'/><limit velocity='1' effort='1'/></joint></robot>";

typedef struct {
    const char *name;
    const crocket_setting_info *choice; /* that adds it, or null */
} known_port;

typedef struct {
    arena *memory;
    const crocket_robot *robot;
    const char *algorithm, *sought; /* the search ends at a port of that name */
    VECTOR(known_port) ports;
} port_finder;

static const known_port *find_known(const port_finder *p, const char *name) {
    for (uint32_t i = 0; i < p->ports.count; i++)
        if (strcmp(p->ports.at[i].name, name) == 0)
            return &p->ports.at[i];
    return NULL;
}

static bool offers_input(const crocket_setting_info *choice) {
    return crocket_setting_describe(choice->key)->may_be_input;
}

/* A value that may add a port, or null. */
static const char *trial_value(const crocket_setting_info *choice) {
    crocket_value_kind kind = crocket_setting_describe(choice->key)->kind;
    return offers_input(choice)           ? "input"
           : kind == CROCKET_VALUE_SWITCH ? ""
           : kind == CROCKET_VALUE_COUNT  ? "2"
           : kind == CROCKET_VALUE_LINK   ? "tip"
                                          : NULL;
}

static bool is_taken_by_all(crocket_setting setting) {
    for (int a = 0; crocket_algorithm(a); a++)
        if (!crocket_algorithm_takes(crocket_algorithm(a)->name, setting))
            return false;
    return true;
}

/* Whether the option, which may be null, adds a port when it follows those settings. */
static bool adds_ports(port_finder *p, setting_list before, const crocket_setting_info *choice) {
    setting_list all = {0};
    for (uint32_t i = 0; i < before.count; i++)
        PUSH(p->memory, all, before.at[i]);
    if (choice)
        PUSH(p->memory, all, (crocket_setting){choice->key, trial_value(choice)});
    crocket_kernel *kernel;
    if (crocket_kernel_create(p->robot, p->algorithm, &(crocket_settings){all.at, all.count},
                              &kernel) != CROCKET_OK)
        return false;
    uint32_t count = p->ports.count;
    for (int i = 0; i < crocket_kernel_describe(kernel)->port_count; i++) {
        const char *name = crocket_kernel_port(kernel, i)->name;
        if (!find_known(p, name))
            PUSH(p->memory, p->ports, (known_port){arena_string(p->memory, name), choice});
    }
    crocket_kernel_destroy(kernel);
    return p->ports.count > count;
}

/* A planner takes long to trace, and has many options. One that may be `input` names its port. */
static bool names_its_port(port_finder *p, const crocket_algorithm_info *algorithm,
                           const crocket_setting_info *choice) {
    if (!algorithm->block_threads || !offers_input(choice))
        return false;
    char *name = arena_string(p->memory, choice->key);
    for (char *dash; (dash = strchr(name, '-'));)
        *dash = '_';
    PUSH(p->memory, p->ports, (known_port){name, choice});
    return true;
}

/* Some options need another, as --held does --attach. So each is tried alone, and then after those
 * that have added ports. */
static void find_ports(port_finder *p, const crocket_algorithm_info *algorithm, bool with_options) {
    p->algorithm = algorithm->name;
    setting_list required = {0};
    PUSH(p->memory, required, (crocket_setting){"tier", "thread"});
    VECTOR(const crocket_setting_info *) options = {0};
    const crocket_setting_info *choice;
    for (int i = 0; (choice = crocket_known_setting(i)); i++) {
        crocket_setting setting = {choice->key, trial_value(choice)};
        if (!setting.value || !crocket_algorithm_takes(algorithm->name, setting) ||
            is_taken_by_all(setting))
            continue;
        if (algorithm->required_setting && strcmp(algorithm->required_setting, choice->key) == 0)
            PUSH(p->memory, required, setting);
        else if (!names_its_port(p, algorithm, choice) && with_options)
            PUSH(p->memory, options, choice);
    }
    adds_ports(p, required, NULL);
    setting_list adding = required;
    adding.at = arena_copy(p->memory, required.at, required.capacity, sizeof *required.at);
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < options.count && !find_known(p, p->sought); i++) {
            choice = options.at[i];
            if (!listed_value(adding, choice->key) &&
                adds_ports(p, pass ? adding : required, choice))
                PUSH(p->memory, adding, (crocket_setting){choice->key, trial_value(choice)});
        }
}

static bool is_part_of(arena *memory, const char *name, const char *fused) {
    return strstr(arena_printf(memory, "+%s+", fused), arena_printf(memory, "+%s+", name));
}

/* The port whose derivative the key names, or else the key. */
static const char *without_derivative(const char *key) {
    return key + (strncmp(key, "d_", 2) == 0 ? 2 : strncmp(key, "grad_", 5) == 0 ? 5 : 0);
}

static void refuse_if_option_is_off(port_finder *p, const char *path, const char *key,
                                    const char *fused, const crocket_kernel *kernel) {
    p->sought = key;
    for (int a = 0; crocket_algorithm(a); a++)
        if (is_part_of(p->memory, crocket_algorithm(a)->name, fused))
            find_ports(p, crocket_algorithm(a), true);
    const known_port *port = find_known(p, key);
    if (port && port->choice)
        raise_error(CROCKET_BAD_INPUT, "%s: \"%s\" is a port of %s only with --%s%s", path, key,
                    fused, port->choice->key, offers_input(port->choice) ? " input" : "");
    const char *of = without_derivative(key);
    if (!port && of != key && (find_known(p, of) || crocket_kernel_find_port(kernel, of) >= 0))
        raise_error(CROCKET_BAD_INPUT,
                    "%s: \"%s\" is a port of %s only with a --derivative that takes in \"%s\"",
                    path, key, fused, of);
}

/* The planners' other options are not tried, so a key that only they add counts as unknown. */
static bool is_any_algorithms_port(port_finder *p, const char *key) {
    for (int with_options = 0; with_options < 2; with_options++)
        for (int a = 0; crocket_algorithm(a); a++) {
            if (find_known(p, key) || find_known(p, without_derivative(key)))
                return true;
            p->ports.count = 0;
            if (!with_options || !crocket_algorithm(a)->block_threads)
                find_ports(p, crocket_algorithm(a), with_options);
        }
    return find_known(p, key) || find_known(p, without_derivative(key));
}

static const char *list_inputs(arena *memory, const crocket_kernel *kernel) {
    text names = text_new(memory);
    for (int p = 0; crocket_kernel_port(kernel, p)->kind != CROCKET_OUTPUT; p++)
        if (crocket_kernel_port(kernel, p)->role != CROCKET_ROLE_SCENE_TABLE)
            text_printf(&names, "%s%s", names.length ? ", " : "",
                        crocket_kernel_port(kernel, p)->name);
    return names.chars;
}

static void destroy_robot(void *robot) {
    crocket_robot_destroy(robot);
}

void judge_other_key(arena *memory, const char *path, const char *key, const char *algorithm,
                     const crocket_kernel *kernel) {
    bool is_output = crocket_kernel_find_port(kernel, key) >= 0;
    if (!is_output) {
        crocket_robot *robot;
        raise_unless_ok(crocket_robot_parse(trial_urdf, sizeof trial_urdf - 1, NULL, &robot));
        arena_defer(memory, destroy_robot, robot);
        port_finder p = {.memory = memory, .robot = robot};
        refuse_if_option_is_off(&p, path, key, algorithm, kernel);
        if (!is_any_algorithms_port(&p, key))
            raise_error(CROCKET_BAD_INPUT, "%s: unknown key \"%.200s\"; the inputs of %s are: %s",
                        path, key, algorithm, list_inputs(memory, kernel));
    }
    print_warning(arena_printf(memory, "%s: \"%s\" is %s of %s, and is not read", path, key,
                               is_output ? "an output" : "no input", algorithm),
                  NULL);
}
