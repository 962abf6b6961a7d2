/* crocket eval: runs a kernel on the problems in a JSON file, and prints the outputs. */
#include "cli/problems.h"
#include "util/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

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

/* A float gets its own shortest digits, but a whole number, which may be a u32, gets all. */
static void print_probe(void *is_single, const char *label, size_t problem, double value) {
    bool is_float = *(const bool *)is_single && (float)value == value && value != floor(value);
    fprintf(stderr, "problem %zu: %s = %s\n", problem, label,
            (is_float ? spell_float((float)value) : spell_double(value)).text);
}

static void run_eval(const arguments *given) {
    crocket_run_options options = options_of_one_run(given);
    bool single = options.precision == CROCKET_F32;
    options.probe = print_probe;
    options.probe_context = &single;
    const char *path = option_value(given, "input");
    if (!path)
        raise_error(CROCKET_BAD_USAGE, "--input FILE.json is missing");
    kernel_in_scenes made = create_kernel_in_scenes(given);
    const crocket_kernel *kernel = made.kernel;
    input_file inputs = read_inputs(given->memory, path, given->operands[1], kernel);
    const crocket_port_info *missing = missing_input(kernel, &inputs);
    if (missing)
        raise_error(CROCKET_BAD_INPUT, "%s: the input \"%s\" is missing", path, missing->name);
    const crocket_buffer *buffers = make_buffers(given->memory, &made, &inputs, options.precision);
    arena_destroy(made.scene_memory);
    raise_unless_ok(crocket_kernel_run(kernel, &options, inputs.batch, buffers));

    int port_count = crocket_kernel_describe(kernel)->port_count;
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
            BACKEND_OPTION,
            WITH_ASSETS_OPTION,
            {0},
        },
    .runs_kernels = true,
    .run = run_eval,
};
