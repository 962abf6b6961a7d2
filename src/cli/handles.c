/* The library's handles, made from a command's arguments. */
#include "cli/command.h"

#include "util/number.h"

#include <string.h>

static bool parse_number(const char *chars, double *value) {
    chars += strspn(chars, " ");
    size_t length = strcspn(chars, " ");
    return parse_decimal(chars, length, value) && !chars[length + strspn(chars + length, " ")];
}

static crocket_lock parse_lock(arena *memory, const char *value) {
    const char *equals = strrchr(value, '=');
    crocket_lock lock;
    if (!equals || !parse_number(equals + 1, &lock.value))
        raise_error(CROCKET_BAD_USAGE, "--lock takes JOINT=VALUE, as in elbow=0.5, not \"%s\"",
                    value);
    lock.joint = arena_substring(memory, value, (size_t)(equals - value));
    return lock;
}

static const double *parse_gravity(arena *memory, const char *value) {
    double *gravity = NEW(memory, double, 3);
    char **parts = split_commas(memory, value);
    for (int i = 0; i < 3; i++)
        if (!parts[i] || !parse_number(parts[i], &gravity[i]) || (i == 2 && parts[3]))
            raise_error(CROCKET_BAD_USAGE, "--gravity takes X,Y,Z, as in 0,0,-9.81, not \"%s\"",
                        value);
    return gravity;
}

static void destroy_robot(void *robot) {
    crocket_robot_destroy(robot);
}

crocket_robot *load_robot(const arguments *given) {
    VECTOR(crocket_lock) locks = {0};
    for (uint32_t i = 0; i < given->options.count; i++)
        if (strcmp(given->options.at[i].key, "lock") == 0)
            PUSH(given->memory, locks, parse_lock(given->memory, given->options.at[i].value));
    const char *gravity = option_value(given, "gravity");
    crocket_robot_options options = {.size = sizeof options,
                                     .joint_order = option_value(given, "joint-order"),
                                     .locks = locks.at,
                                     .lock_count = locks.count,
                                     .gravity =
                                         gravity ? parse_gravity(given->memory, gravity) : NULL,
                                     .warn = print_warning,
                                     .floating_base = option_value(given, "floating-base")};
    crocket_robot *robot;
    raise_unless_ok(crocket_robot_load(given->operands[0], &options, &robot));
    arena_defer(given->memory, destroy_robot, robot);
    return robot;
}

static void destroy_kernel(void *kernel) {
    crocket_kernel_destroy(kernel);
}

crocket_kernel *create_kernel(const arguments *given, const crocket_robot *robot,
                              const char *algorithm, setting_list settings) {
    crocket_kernel *kernel;
    crocket_settings view = {settings.at, settings.count};
    raise_unless_ok(crocket_kernel_create(robot, algorithm, &view, &kernel));
    arena_defer(given->memory, destroy_kernel, kernel);
    for (int i = 0; crocket_kernel_warning(kernel, i); i++)
        print_warning(crocket_kernel_warning(kernel, i), NULL);
    return kernel;
}

static void free_text(void *chars) {
    crocket_free(chars);
}

const char *adopt_text(const arguments *given, char *chars) {
    arena_defer(given->memory, free_text, chars);
    return chars;
}
