/* crocket dump: prints a kernel after one stage of the compiler. */
#include "cli/command.h"

#include <stdio.h>

static crocket_stage given_stage(const arguments *given) {
    if (!option_value(given, "stage"))
        return option_value(given, "rolled") ? CROCKET_STAGE_SELECT : CROCKET_STAGE_UNROLL;
    if (option_value(given, "rolled"))
        raise_error(CROCKET_BAD_USAGE, "--rolled means --stage select; give one of the two");
    VECTOR(const char *) names = {0};
    do {
        const char *name = crocket_stage_name((crocket_stage)names.count);
        PUSH(given->memory, names, name);
    } while (names.at[names.count - 1]);
    return (crocket_stage)option_choice(given, "stage", names.at);
}

static void run_dump(const arguments *given) {
    crocket_stage stage = given_stage(given);
    const crocket_kernel *kernel =
        create_kernel(given, load_robot(given), given->operands[1], given->settings);
    char *dumped;
    raise_unless_ok(crocket_kernel_dump_stage(kernel, stage, &dumped));
    fputs(adopt_text(given, dumped), stdout);
}

const command dump_command = {
    .name = "crocket dump",
    .usage = "ROBOT.urdf ALGORITHM [options]",
    .summary = "Print an algorithm's IR, schedules or CUDA after one stage of the compiler.",
    .details = "The stages, in order:\n\n"
               "  record         the graph as it was traced\n"
               "  differentiate  with the derivative that --derivative asks for\n"
               "  select         with the outputs that --only asks for\n"
               "  unroll         with nodes for each joint, in place of fields and scans\n"
               "  plan           the schedule of each tier, or of those that --tier names\n"
               "  emit           their CUDA\n"
               "  tune           the candidates that a tuning would start with, on an H200\n",
    .operand_names = {"ROBOT.urdf", "ALGORITHM"},
    .options =
        (const option[]){
            {"stage", "NAME", "the stage whose result to print (default unroll)", false},
            {"rolled", NULL, "the same as --stage select", false},
            {0},
        },
    .run = run_dump,
};
