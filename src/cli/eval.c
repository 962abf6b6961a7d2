/* crocket eval: runs a kernel on the problems in a JSON file, and prints the outputs. */
#include "cli/command.h"
#include "cli/given_scenes.h"
#include "cli/idle_options.h"
#include "cli/json.h"
#include "util/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static crocket_buffer make_buffer(arena *memory, const crocket_port_info *port,
                                  crocket_samples given, size_t batch, bool single) {
    size_t rows = port->kind == CROCKET_OUTPUT ? batch : given.count, count = rows * port->width;
    void *data = arena_zeroed(memory, count, sizeof(double));
    for (size_t i = 0; port->kind != CROCKET_OUTPUT && i < count; i++) {
        if (port->type == CROCKET_U32)
            ((uint32_t *)data)[i] = (uint32_t)given.values[i];
        else if (single)
            ((float *)data)[i] = (float)given.values[i];
        else
            ((double *)data)[i] = given.values[i];
    }
    return (crocket_buffer){data, rows == 1 ? 0 : port->width, 1,
                            arena_copy(memory, &(uint32_t){(uint32_t)rows}, 1, sizeof(uint32_t))};
}

static void print_element(const crocket_port_info *port, const void *data, size_t i, bool single) {
    if (port->type == CROCKET_U32) {
        printf("%" PRId32, ((const int32_t *)data)[i]);
        return;
    }
    double value = single ? ((const float *)data)[i] : ((const double *)data)[i];
    number_text digits = single ? spell_float((float)value) : spell_double(value);
    if (isinf(value)) /* JSON has no infinity, but readers take this for one */
        fputs(value > 0 ? "1e999" : "-1e999", stdout);
    else
        fputs(isnan(value) ? "null" : value == 0 ? "0" : digits.text, stdout);
}

static void print_rows(const crocket_port_info *port, const void *data, size_t batch, bool single) {
    printf("  \"%s\": [", port->name);
    for (size_t row = 0, i = 0; row < batch; row++) {
        printf("%s\n    [", row ? "," : "");
        for (size_t element = 0; element < port->width; element++) {
            fputs(element ? ", " : "", stdout);
            print_element(port, data, i++, single);
        }
        printf("]");
    }
    printf("\n  ]");
}

/* A problem's scene is the first unless the file says. */
static void add_scene_index(const crocket_kernel *kernel, input_file *inputs) {
    static const double first = 0;
    int index = crocket_kernel_find_role(kernel, CROCKET_ROLE_SCENE_INDEX);
    if (index >= 0 && !inputs->present[index]) {
        inputs->samples[index] = (crocket_samples){&first, 1};
        inputs->present[index] = true;
    }
}

static crocket_buffer table_buffer(arena *memory, const crocket_scenes *scenes,
                                   crocket_type precision) {
    uint32_t rows = crocket_scenes_rows(scenes);
    return (crocket_buffer){scene_table(memory, scenes, precision), CROCKET_SCENE_WIDTH, 1,
                            arena_copy(memory, &rows, 1, sizeof rows)};
}

/* A float gets its own shortest digits, but a whole number, which may be a u32, gets all. */
static void print_probe(void *is_single, const char *label, size_t problem, double value) {
    bool is_float = *(const bool *)is_single && (float)value == value && value != floor(value);
    fprintf(stderr, "problem %zu: %s = %s\n", problem, label,
            (is_float ? spell_float((float)value) : spell_double(value)).text);
}

static crocket_run_options options_of_eval(const arguments *given) {
    crocket_run_options options = given_run_options(given, CROCKET_F64);
    if (!option_choice(given, "backend", (const char *[]){"cpu", "cuda", NULL})) {
        options.backend = CROCKET_CPU;
        warn_if_given(given, "device,tune,tune-seconds", "without --backend cuda");
    } else if (!option_value(given, "tune")) {
        warn_if_given(given, "tune-seconds", "without --tune");
    }
    if (!option_value(given, "tune")) /* one run cannot repay it */
        options.tune = CROCKET_TUNE_NEVER;
    return options;
}

static void run_eval(const arguments *given) {
    crocket_run_options options = options_of_eval(given);
    bool single = options.precision == CROCKET_F32;
    options.probe = print_probe;
    options.probe_context = &single;
    const char *path = option_value(given, "input");
    if (!path)
        raise_error(CROCKET_BAD_USAGE, "--input FILE.json is missing");
    kernel_in_scenes made = create_kernel_in_scenes(given);
    const crocket_kernel *kernel = made.kernel;
    input_file inputs = read_inputs(given->memory, path, given->operands[1], kernel);
    add_scene_index(kernel, &inputs);

    int port_count = crocket_kernel_describe(kernel)->port_count;
    crocket_buffer *buffers = NEW(given->memory, crocket_buffer, port_count);
    for (int p = 0; p < port_count; p++) {
        const crocket_port_info *port = crocket_kernel_port(kernel, p);
        if (port->role == CROCKET_ROLE_SCENE_TABLE)
            buffers[p] = table_buffer(given->memory, made.scenes, options.precision);
        else if (port->kind == CROCKET_OUTPUT || inputs.present[p])
            buffers[p] = make_buffer(given->memory, port, inputs.samples[p], inputs.batch, single);
        else
            raise_error(CROCKET_BAD_INPUT, "%s: the input \"%s\" is missing", path, port->name);
    }
    arena_destroy(made.scene_memory);
    raise_unless_ok(crocket_kernel_run(kernel, &options, inputs.batch, buffers));

    printf("{\n");
    for (int p = 0; p < port_count; p++) {
        const crocket_port_info *port = crocket_kernel_port(kernel, p);
        if (port->kind != CROCKET_OUTPUT)
            continue;
        print_rows(port, buffers[p].data, inputs.batch, single);
        printf("%s\n", p + 1 < port_count ? "," : "");
    }
    printf("}\n");
}

const command eval_command = {
    .name = "crocket eval",
    .usage = "ROBOT.urdf ALGORITHM --input FILE.json [options]",
    .summary = "Run an algorithm on the problems in a file, and print the outputs as JSON.",
    .details =
        "The file has a row per problem for each input; an input with one row serves all:\n\n"
        "  echo '{\"q\": [[0, -1, 1, 0, 0, 0]]}' | crocket eval robots/ur5.urdf crba --input -\n",
    .operand_names = {"ROBOT.urdf", "ALGORITHM"},
    .options =
        (const option[]){
            {"input", "FILE", "the inputs; - is standard input", false},
            {"backend", "NAME", "cpu (default; needs no CUDA) or cuda", false},
            WITH_ASSETS_OPTION,
            {0},
        },
    .runs_kernels = true,
    .run = run_eval,
};
