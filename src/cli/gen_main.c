#include "cli/command.h"

#include "util/file.h"

#include <stdio.h>
#include <string.h>

static bool is_switch(const char *key) {
    const crocket_setting_info *info;
    for (int i = 0; (info = crocket_known_setting(i)); i++)
        if (strcmp(info->key, key) == 0)
            return !info->value_name;
    return false;
}

/* NAME[:key=value,...] */
static const crocket_kernel *kernel_from(const arguments *given, const crocket_robot *robot,
                                         const char *request, bool *setting_is_used) {
    size_t name_length = strcspn(request, ":");
    const char *algorithm = arena_substring(given->memory, request, name_length);
    setting_list own = {0};
    char **pairs =
        request[name_length] ? split_commas(given->memory, request + name_length + 1) : NULL;
    for (; pairs && *pairs; pairs++) {
        char *equals = strchr(*pairs, '=');
        if (!equals && !is_switch(*pairs))
            raise_error(CROCKET_BAD_USAGE, "--alg %s: \"%s\" is not of the form option=value",
                        algorithm, *pairs);
        if (equals)
            *equals = '\0';
        PUSH(given->memory, own, (crocket_setting){*pairs, equals ? equals + 1 : ""});
    }
    for (uint32_t i = 0; i < given->settings.count; i++)
        setting_is_used[i] |= crocket_algorithm_takes(algorithm, given->settings.at[i]);
    own = inherit_settings(given, algorithm, own);
    if (listed_value(own, "scene"))
        print_warning("a header holds no obstacles: its functions take the scenes at run time",
                      NULL);
    return create_kernel(given, robot, algorithm, own);
}

static void report_function(const crocket_kernel *kernel, crocket_tier tier,
                            const crocket_tier_info *info, void *last_kernel) {
    if (kernel != *(const crocket_kernel **)last_kernel)
        printf("%-22s %-12s %7s %8s %10s %13s %8s %12s\n", crocket_kernel_describe(kernel)->name,
               "formulation", "threads", "problems", "operations", "critical path", "barriers",
               "shared bytes");
    *(const crocket_kernel **)last_kernel = kernel;
    if (info->left_out)
        printf("  %-20s left out: %s\n", crocket_tier_name(tier), info->left_out);
    else
        printf("  %-20s %-12s %7d %8d %10zu %13zu %8zu %12zu\n", crocket_tier_name(tier),
               info->formulation, info->threads, info->problems, info->operations,
               info->critical_path, info->barriers, info->shared_memory * sizeof(float));
}

static void refuse_idle_options(const arguments *given) {
    static const char *const of_tuned[] = {"batch",  "layout", "dtype",
                                           "device", "tune",   "tune-seconds"};
    for (size_t i = 0; i < COUNT_OF(of_tuned) && !option_value(given, "tuned"); i++)
        if (option_value(given, of_tuned[i]))
            raise_error(CROCKET_BAD_USAGE, "--%s goes with --tuned", of_tuned[i]);
}

static const char *generate(const arguments *given, const crocket_robot *robot) {
    VECTOR(const crocket_kernel *) kernels = {0};
    bool *setting_is_used = NEW(given->memory, bool, given->settings.count);
    for (uint32_t i = 0; i < given->options.count; i++)
        if (strcmp(given->options.at[i].key, "alg") == 0)
            PUSH(given->memory, kernels,
                 kernel_from(given, robot, given->options.at[i].value, setting_is_used));

    refuse_idle_options(given);
    crocket_run_options tuned = given_run_options(given, CROCKET_F32);
    const crocket_kernel *last_reported = NULL;
    crocket_header_options options = {.size = sizeof options,
                                      .name_space = option_value(given, "namespace"),
                                      .kernels = kernels.at,
                                      .kernel_count = kernels.count,
                                      .settings = {given->settings.at, given->settings.count},
                                      .kinematics = option_value(given, "kinematics"),
                                      .end_effector = option_value(given, "end-effector"),
                                      .warn = print_warning,
                                      .warn_context = &last_reported,
                                      .on_function =
                                          option_value(given, "report") ? report_function : NULL,
                                      .tuned = option_value(given, "tuned") ? &tuned : NULL,
                                      .tuned_batch = given_batch(given, false),
                                      .tuned_layout = given_layout(given)};
    bool has_kinematics = options.kinematics || options.end_effector;
    for (uint32_t i = 0; kernels.count && i < given->settings.count; i++)
        if (!setting_is_used[i] &&
            !(has_kinematics && strcmp(given->settings.at[i].key, "frame") == 0))
            print_warning(arena_printf(given->memory, "none of the algorithms takes --%s",
                                       given->settings.at[i].key),
                          NULL);
    char *header;
    raise_unless_ok(crocket_generate(robot, &options, &header));
    return adopt_text(given, header);
}

/* The robot's name is text from the file, so it may not lead out of this folder, hide the header
 * or pass for an option. */
static const char *default_path(arena *memory, const crocket_robot *robot) {
    enum { MAX_STEM = 200 };
    char *stem = arena_string(memory, crocket_robot_describe(robot)->name);
    size_t length = strlen(stem);
    if (length > MAX_STEM)
        for (length = MAX_STEM; (stem[length] & 0xC0) == 0x80;) /* whole UTF-8 characters */
            length--;
    for (size_t i = 0; i < length; i++)
        if (strchr(i ? "/\\\"" : "/\\\".-", stem[i]) || (unsigned char)stem[i] < ' ')
            stem[i] = '_';
    return arena_printf(memory, "%.*s.cuh", (int)length, stem);
}

/* Line by line, so that a checkout with CRLF line ends is not stale. */
static void check_header(arena *memory, const char *path, const char *fresh) {
    enum { SHOWN = 200, SLACK = 64 << 20 };
    const char *old = read_file(memory, path, 2 * strlen(fresh) + SLACK).chars;
    old += strncmp(old, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    for (int line = 1; *old || *fresh; line++) {
        size_t old_length = strcspn(old, "\r\n"), fresh_length = strcspn(fresh, "\n");
        if (old_length != fresh_length || memcmp(old, fresh, old_length) != 0 || !*old || !*fresh)
            raise_error(CROCKET_BAD_INPUT,
                        "%s:%d: the header is stale; run this command without --check\n"
                        "  it has:      %.*s\n  it would be: %.*s",
                        path, line, (int)(old_length < SHOWN ? old_length : SHOWN), old,
                        (int)(fresh_length < SHOWN ? fresh_length : SHOWN), fresh);
        old += old_length + (old[old_length] == '\r');
        old += *old == '\n';
        fresh += fresh_length + 1;
    }
}

static void run_gen(const arguments *given) {
    const crocket_robot *robot = load_robot(given);
    const char *path = option_value(given, "output");
    if (path && strcmp(path, "-") == 0 &&
        (option_value(given, "check") || option_value(given, "report")))
        raise_error(CROCKET_BAD_USAGE, "with --check or --report, the header must be a file");
    const char *header = generate(given, robot);
    path = path ? path : default_path(given->memory, robot);
    if (option_value(given, "check"))
        check_header(given->memory, path, header);
    else if (strcmp(path, "-") == 0)
        fputs(header, stdout);
    else if (is_same_file(path, given->operands[0]))
        raise_error(CROCKET_BAD_USAGE, "%s: the header would overwrite the URDF", path);
    else
        write_file_atomically(given->memory, path, header, strlen(header));
}

static const command gen_command = {
    .name = "crocket-gen",
    .usage = "ROBOT.urdf [-o FILE] [--alg NAME[:option=value,...]]... [options]",
    .summary = "Write a self-contained CUDA header with a robot's kinematics and dynamics.",
    .details =
        "Without --alg it holds the kinematics and dynamics, frame_jacobian only with --frame.\n"
        "Algorithm options apply to all that take them, or after a colon to one:\n\n"
        "  crocket-gen robots/panda.urdf\n"
        "  crocket-gen robots/quadruped.urdf --alg rnea --alg frame_jacobian:frame=fl_foot,as=fl\n",
    .operand_names = {"ROBOT.urdf"},
    .options =
        (const option[]){
            {"output", "FILE", "default <robot name>.cuh; - is standard output", false},
            {"namespace", "NAME", "crocket::robots::NAME (default: the robot's), or a full a::b",
             false},
            {"alg", "NAME[:...]", "an algorithm to include", true},
            {"kinematics", NULL, "add frame_poses(q, poses) in float, with quaternions", false},
            {"end-effector", "NAME", "add ee_pose and ee_pose_jacobian for this frame too", false},
            {"tuned", NULL, "emit each tier as it ran fastest on this GPU, tuning if need be",
             false},
            {"batch", "N", "with --tuned; default: the sizes that the cache has, or else 1024",
             false},
            LAYOUT_OPTION,
            {"report", NULL, "also print what each function costs in each tier", false},
            {"check", NULL, "write nothing; fail if the file is not what would be written", false},
            {0},
        },
    .runs_kernels = true,
    .run = run_gen,
};

int main(int argc, char **argv) {
    return run_command(&gen_command, argc - 1, argv + 1);
}
