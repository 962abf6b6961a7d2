/* crocket plan: plans one motion, and writes it with the fields of ROS's JointTrajectory. */
#include "cli/problems.h"
#include "util/file.h"
#include "util/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The options that give an input its numbers. Those of one that repeats are joined. */
static const struct {
    const char *option, *port;
} input_options[] = {
    {"from", "q_from"}, {"to", "q_to"},       {"target", "target"},
    {"via", "via"},     {"margin", "margin"}, {"scene-index", "scene"},
};

static size_t times_listed(setting_list list, const char *key) {
    size_t count = 0;
    for (uint32_t i = 0; i < list.count; i++)
        count += strcmp(list.at[i].key, key) == 0;
    return count;
}

/* ---- The kernel ---- */

/* With several frames, a goal or a via-point is a target for each. */
static void imply_count(arguments *given, const char *name, const char *setting, size_t least) {
    size_t frames = times_listed(given->settings, "frame"), each = frames ? frames : 1,
           values = times_listed(given->options, name);
    if (values % each)
        raise_error(CROCKET_BAD_USAGE, "--%s goes once with each of the %zu frames", name, frames);
    if (values / each >= least && !listed_value(given->settings, setting))
        PUSH(given->memory, given->settings,
             (crocket_setting){setting, arena_printf(given->memory, "%zu", values / each)});
}

static arguments with_implied_settings(const arguments *given) {
    bool has_frame = listed_value(given->settings, "frame") != NULL;
    if (has_frame && option_value(given, "to"))
        raise_error(CROCKET_BAD_USAGE, "--frame goes with --target; with --to, --line-frame names "
                                       "the frame of a retreat or an approach");
    if (!has_frame && option_value(given, "target"))
        raise_error(CROCKET_BAD_USAGE, "--target needs --frame");
    if (listed_value(given->settings, "only") || listed_value(given->settings, "samples"))
        raise_error(CROCKET_BAD_USAGE,
                    "--only and --samples are for `crocket eval`; --rate chooses the points");
    arguments all = *given;
    all.operands[1] = plan_command.algorithm;
    imply_count(&all, has_frame ? "target" : "to", "goals", 2);
    imply_count(&all, "via", "vias", 1);
    if (option_value(given, "margin"))
        PUSH(all.memory, all.settings, (crocket_setting){"margin", ""});
    return all;
}

/* ---- The inputs ---- */

typedef VECTOR(double) number_list;

/* qw qx qy qz x y z. Roll, pitch and yaw turn about the world's x, y and z in turn. */
static void add_pose(const arguments *given, crocket_setting word, number_list *numbers) {
    crocket_placement x = parse_placement(given->memory, word);
    bool has_matrix = false, has_quaternion = false;
    for (int i = 0; i < 9; i++) {
        has_matrix |= x.rotation[i] != 0;
        has_quaternion |= x.quaternion[i % 4] != 0;
    }
    if (has_matrix || listed_value(given->settings, "target-format") ||
        !listed_value(given->settings, "frame"))
        raise_error(CROCKET_BAD_USAGE,
                    "--%s takes xyz= with rpy= or quaternion=, and only with --frame and without "
                    "--target-format; otherwise give bare numbers",
                    word.key);
    double cr = cos(x.rpy[0] / 2), sr = sin(x.rpy[0] / 2), cp = cos(x.rpy[1] / 2),
           sp = sin(x.rpy[1] / 2), cy = cos(x.rpy[2] / 2), sy = sin(x.rpy[2] / 2);
    const double of_angles[] = {cr * cp * cy + sr * sp * sy, sr * cp * cy - cr * sp * sy,
                                cr * sp * cy + sr * cp * sy, cr * cp * sy - sr * sp * cy};
    for (int i = 0; i < 4; i++)
        PUSH(given->memory, *numbers, has_quaternion ? x.quaternion[i] : of_angles[i]);
    for (int i = 0; i < 3; i++)
        PUSH(given->memory, *numbers, x.position[i]);
}

static void add_numbers(const arguments *given, crocket_setting word, number_list *numbers) {
    for (char **part = split_commas(given->memory, word.value); *part; part++) {
        double value;
        if (!parse_number(*part, &value) || !isfinite(value))
            raise_error(CROCKET_BAD_USAGE, "--%s takes numbers with commas between, not \"%s\"",
                        word.key, word.value);
        PUSH(given->memory, *numbers, value);
    }
}

static const double *numbers_of(const arguments *given, const char *name, size_t width) {
    number_list numbers = {0};
    size_t times = times_listed(given->options, name), each = times ? width / times : width;
    for (uint32_t i = 0; i < given->options.count; i++) {
        crocket_setting word = given->options.at[i];
        if (strcmp(word.key, name) != 0)
            continue;
        size_t before = numbers.count;
        (strchr(word.value, '=') ? add_pose : add_numbers)(given, word, &numbers);
        if (strcmp(name, "margin") == 0 && numbers.count == 1)
            add_numbers(given, word, &numbers);
        if (numbers.count - before != each)
            raise_error(CROCKET_BAD_INPUT, "--%s has %zu numbers, and needs %zu", name,
                        numbers.count - before, each);
    }
    if (numbers.count != width)
        raise_error(CROCKET_BAD_USAGE, "--%s gives %zu numbers in all, and needs %zu", name,
                    (size_t)numbers.count, width);
    return numbers.at;
}

static void refuse_missing(const crocket_port_info *port) {
    for (size_t i = 0; i < COUNT_OF(input_options); i++)
        if (strcmp(input_options[i].port, port->name) == 0)
            raise_error(CROCKET_BAD_USAGE, "--%s is missing", input_options[i].option);
    raise_error(CROCKET_BAD_USAGE, "these options need --input FILE, with \"%s\"", port->name);
}

static input_file read_problem(const arguments *given, const crocket_kernel *kernel) {
    const char *path = option_value(given, "input");
    int ports = crocket_kernel_describe(kernel)->port_count;
    input_file inputs = path ? read_inputs(given->memory, path, given->operands[1], kernel)
                             : (input_file){NEW(given->memory, crocket_samples, ports),
                                            NEW(given->memory, bool, ports), 1};
    if (inputs.batch != 1)
        raise_error(CROCKET_BAD_INPUT, "%s has %zu problems; `crocket eval` plans a batch", path,
                    inputs.batch);
    for (size_t i = 0; i < COUNT_OF(input_options); i++) {
        const char *name = input_options[i].option;
        if (!option_value(given, name))
            continue;
        int p = crocket_kernel_find_port(kernel, input_options[i].port);
        if (inputs.present[p])
            raise_error(CROCKET_BAD_USAGE, "both --%s and %s give \"%s\"", name, path,
                        input_options[i].port);
        size_t width = crocket_kernel_port(kernel, p)->width;
        inputs.samples[p] = (crocket_samples){numbers_of(given, name, width), 1};
        inputs.present[p] = true;
    }
    if (missing_input(kernel, &inputs))
        refuse_missing(missing_input(kernel, &inputs));
    return inputs;
}

/* ---- The answer ---- */

typedef struct {
    kernel_in_scenes made;
    const crocket_buffer *buffers;
} answer;

/* Null if there is no such port. */
static const void *data_of(const answer *a, const char *port) {
    int place = crocket_kernel_find_port(a->made.kernel, port);
    return place < 0 ? NULL : a->buffers[place].data;
}

static uint32_t number_of(const answer *a, const char *port, size_t element) {
    const uint32_t *numbers = data_of(a, port);
    return numbers ? numbers[element] : 0;
}

static void raise_unless_solved(const arguments *given, const answer *a) {
    crocket_plan_outcome outcome = {.size = sizeof outcome,
                                    .algorithm = given->operands[1],
                                    .status = number_of(a, "status", 0),
                                    .cause = number_of(a, "cause", 0),
                                    .where = number_of(a, "where", 0),
                                    .pair = {number_of(a, "pair", 0), number_of(a, "pair", 1)},
                                    .obstacle = crocket_scenes_obstacle(a->made.scenes,
                                                                        number_of(a, "scene", 0),
                                                                        number_of(a, "pair", 1)),
                                    .has_margin = data_of(a, "margin") != NULL};
    char *sentence;
    raise_unless_ok(crocket_plan_explain(a->made.robot, &outcome, &sentence));
    adopt_text(given, sentence);
    if (outcome.status != CROCKET_PLAN_SOLVED)
        raise_error(CROCKET_BAD_INPUT, "not solved: %s", sentence);
}

static const char *exported(const arguments *given, const answer *a, crocket_type precision,
                            double rate) {
    crocket_knots knots = {.size = sizeof knots,
                           .precision = precision,
                           .status = data_of(a, "status"),
                           .knot_count = data_of(a, "knot_count"),
                           .knot_t = data_of(a, "knot_t"),
                           .knot_q = data_of(a, "knot_q"),
                           .knot_qd = data_of(a, "knot_qd"),
                           .knot_qdd = data_of(a, "knot_qdd")};
    char *json;
    raise_unless_ok(crocket_knots_export(a->made.robot, &knots, rate, &json));
    return adopt_text(given, json);
}

static void print_summary(const answer *a, crocket_type precision) {
    const void *duration = data_of(a, "duration");
    printf("a motion of %.3f s",
           precision == CROCKET_F64 ? *(const double *)duration : *(const float *)duration);
    if (data_of(a, "goal"))
        printf(", to goal %u", number_of(a, "goal", 0));
    printf("\n");
}

/* ---- The command ---- */

static double given_rate(const arguments *given) {
    const char *value = option_value(given, "rate");
    double rate = 0;
    if (value && !(parse_number(value, &rate) && rate > 0))
        raise_error(CROCKET_BAD_USAGE, "--rate takes a number above zero, not \"%s\"", value);
    return rate;
}

/* Null for standard output. */
static const char *given_output(const arguments *given, const crocket_scenes *scenes) {
    const char *path = option_value(given, "output");
    if (!path || strcmp(path, "-") == 0)
        return NULL;
    for (const char *const *file = robot_files(given); *file; file++)
        refuse_to_replace_input(path, *file, "a file of the robot");
    refuse_to_replace_input(path, listed_value(given->settings, "srdf"), "the SRDF");
    refuse_to_replace_input(path, option_value(given, "input"), "the input file");
    refuse_to_replace_scenes(path, listed_value(given->settings, "scene"), scenes);
    return path;
}

static void run_plan(const arguments *words) {
    const arguments given = with_implied_settings(words);
    crocket_run_options options = options_of_one_run(&given);
    double rate = given_rate(&given);
    answer a = {.made = create_kernel_in_scenes(&given)};
    option_count(&given, "scene-index", 0, crocket_scenes_count(a.made.scenes) - 1, 0);
    const char *path = given_output(&given, a.made.scenes);
    input_file inputs = read_problem(&given, a.made.kernel);
    a.buffers = make_buffers(given.memory, &a.made, &inputs, options.precision);
    raise_unless_ok(crocket_kernel_run(a.made.kernel, &options, 1, a.buffers));
    raise_unless_solved(&given, &a);

    const char *json = exported(&given, &a, options.precision, rate);
    if (!path || is_same_file(path, "/dev/stdout")) {
        fputs(json, stdout);
        return;
    }
    write_file_atomically(given.memory, path, json, strlen(json));
    print_summary(&a, options.precision);
}

const command plan_command = {
    .name = "crocket plan",
    .usage = "ROBOT.urdf --from Q (--to Q | --frame NAME --target POSE) [options]",
    .summary = "Plan a smooth motion that is free of collisions, and write it for ROS.",
    .details = "It writes the fields of a JointTrajectory as JSON, or says why there is none:\n\n"
               "  crocket plan robots/ur5_spheres.urdf --srdf robots/ur5.srdf \\\n"
               "      --scene examples/cell.json --from 2.2,-1.3,1.9,-2.2,-1.6,0 \\\n"
               "      --frame tool0 --target xyz=0.5,0.3,0.15,rpy=3.1416,0,0 -o motion.json\n",
    .operand_names = {"ROBOT.urdf"},
    .options =
        (const option[]){
            {"from", "Q", "the start, as numbers with commas between", false},
            {"to", "Q", "a goal; of several, the best is taken", true},
            {"target", "POSE", "likewise, a pose of --frame; or QW,QX,QY,QZ,X,Y,Z", true},
            {"via", "Q|POSE", "what to pass on the way, in the form of the goal", true},
            {"margin", "M[,M]", "the distance to keep from the scene, and within the robot", false},
            {"scene-index", "N", "which of the file's scenes (default 0)", false},
            {"input", "FILE", "further inputs, such as what is held, as for eval", false},
            {"rate", "HZ", "points a second (default: the spline's knots)", false},
            {"output", "FILE", "where to write (default: standard output)", false},
            BACKEND_OPTION,
            WITH_ASSETS_OPTION,
            {0},
        },
    .runs_kernels = true,
    .algorithm = "plan_motion",
    .run = run_plan,
};
