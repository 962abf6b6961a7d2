/* The program crocket-gen, which writes a header or checks that one is current. */
#include "cli/command.h"

#include "cli/header_file.h"
#include "cli/idle_options.h"
#include "cli/setting_kinds.h"
#include "util/file.h"

#include <stdio.h>
#include <string.h>

/* One --alg NAME[:key=value,...]. */
typedef struct {
    const char *algorithm;
    setting_list own;
} request;

typedef VECTOR(request) request_list;

static const crocket_setting_info *setting_named(const char *key) {
    const crocket_setting_info *info;
    for (int i = 0; (info = crocket_known_setting(i)) && strcmp(info->key, key) != 0;)
        i++;
    return info;
}

static request parse_request(arena *memory, const char *value) {
    size_t name_length = strcspn(value, ":");
    request parsed = {.algorithm = arena_substring(memory, value, name_length)};
    char **pairs = value[name_length] ? split_commas(memory, value + name_length + 1) : NULL;
    for (; pairs && *pairs; pairs++) {
        char *equals = strchr(*pairs, '=');
        if (!equals && (!setting_named(*pairs) || setting_named(*pairs)->value_name))
            raise_error(CROCKET_BAD_USAGE, "--alg %s: \"%s\" is not of the form option=value",
                        parsed.algorithm, *pairs);
        if (equals)
            *equals = '\0';
        PUSH(memory, parsed.own, (crocket_setting){*pairs, equals ? equals + 1 : ""});
    }
    return parsed;
}

static request_list given_requests(const arguments *given) {
    request_list requests = {0};
    for (uint32_t i = 0; i < given->options.count; i++)
        if (strcmp(given->options.at[i].key, "alg") == 0)
            PUSH(given->memory, requests, parse_request(given->memory, given->options.at[i].value));
    return requests;
}

static const crocket_kernel *kernel_from(const arguments *given, const crocket_robot *robot,
                                         request asked) {
    setting_list settings = inherit_settings(given, asked.algorithm, asked.own);
    if (value_of_kind(settings, CROCKET_VALUE_SCENE_FILE))
        print_warning("a header holds no obstacles: its functions take the scenes at run time",
                      NULL);
    return create_kernel(given, robot, asked.algorithm, settings);
}

/* Without --alg, the library checks the same. */
static void check_use(const arguments *given, request_list requests, crocket_setting shared) {
    bool is_used = !requests.count ||
                   (crocket_kinematics_takes(shared.key) &&
                    (option_value(given, "kinematics") || option_value(given, "end-effector")));
    bool is_taken = is_used;
    for (uint32_t r = 0; r < requests.count; r++) {
        bool takes = crocket_algorithm_takes(requests.at[r].algorithm, shared);
        is_taken |= takes;
        is_used |= takes && !listed_value(requests.at[r].own, shared.key);
    }
    if (!is_taken)
        raise_error(CROCKET_BAD_USAGE, "none of the algorithms takes --%s %s", shared.key,
                    shared.value);
    if (!is_used)
        print_warning(arena_printf(given->memory,
                                   "--%s has no effect: each algorithm has its own after the colon",
                                   shared.key),
                      NULL);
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
    if (!option_value(given, "tuned"))
        warn_if_given(given, "max-registers,staging,nvrtc-flags", "on a header without --tuned");
}

static const char *generate(const arguments *given, const crocket_robot *robot,
                            request_list requests) {
    VECTOR(const crocket_kernel *) kernels = {0};
    for (uint32_t r = 0; r < requests.count; r++)
        PUSH(given->memory, kernels, kernel_from(given, robot, requests.at[r]));
    for (uint32_t i = 0; i < given->settings.count; i++)
        check_use(given, requests, given->settings.at[i]);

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
    char *header;
    raise_unless_ok(crocket_generate(robot, &options, &header));
    return adopt_text(given, header);
}

static void spare_files_among(arena *memory, const char *path, setting_list list) {
    for (uint32_t i = 0; i < list.count; i++) {
        const crocket_setting *each = &list.at[i];
        const crocket_setting_info *info = setting_named(each->key);
        if (strcmp(each->key, "plugin") == 0 ||
            (info && info->value_name && strcmp(info->value_name, "FILE") == 0))
            refuse_to_replace_input(path, each->value,
                                    arena_printf(memory, "the file of --%s", each->key));
    }
}

static void refuse_to_lose(const arguments *given, request_list requests, const char *path) {
    for (const char *const *file = robot_files(given); *file; file++)
        refuse_to_replace_input(path, *file, "a file that describes the robot");
    spare_files_among(given->memory, path, given->options);
    spare_files_among(given->memory, path, given->settings);
    for (uint32_t r = 0; r < requests.count; r++)
        spare_files_among(given->memory, path, requests.at[r].own);
    if (!option_value(given, "output"))
        refuse_to_replace_foreign(given->memory, path, "// Generated by crocket ",
                                  "name the header with -o");
}

static void run_gen(const arguments *given) {
    const crocket_robot *robot = load_robot(given);
    request_list requests = given_requests(given);
    const char *path = option_value(given, "output");
    bool prints = path && strcmp(path, "-") == 0, checks = option_value(given, "check");
    if (prints && (checks || option_value(given, "report")))
        raise_error(CROCKET_BAD_USAGE, "with --check or --report, the header must be a file");
    path = path ? path : default_header_path(given->memory, robot);
    if (!prints && !checks)
        refuse_to_lose(given, requests, path);
    const char *header = generate(given, robot, requests);
    if (checks)
        check_header(given->memory, path, header);
    else if (prints)
        fputs(header, stdout);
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
    return run_command(&gen_command, argc, argv);
}
