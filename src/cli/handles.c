/* The library's handles, made from a command's arguments. */
#include "cli/command.h"

#include "cli/setting_kinds.h"

static void destroy_robot(void *robot) {
    crocket_robot_destroy(robot);
}

const char *const *robot_files(const arguments *given) {
    crocket_robot_options options = given_robot_options(given);
    const char **files = NEW(given->memory, const char *, 2 * options.mount_count + 2),
               **next = files;
    *next++ = given->operands[0];
    for (size_t i = 0; i < options.mount_count; i++) {
        *next++ = options.mounts[i].path;
        if (options.mounts[i].srdf_path)
            *next++ = options.mounts[i].srdf_path;
    }
    return files;
}

crocket_robot *load_robot(const arguments *given) {
    crocket_robot_options options = given_robot_options(given);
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
    warn_of_cancelled(given->memory, settings);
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
