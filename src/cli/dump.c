#include "cli/command.h"

#include <stdio.h>

static void run_dump(const arguments *given) {
    const crocket_kernel *kernel =
        create_kernel(given, load_robot(given), given->operands[1], given->settings);
    char *dumped;
    raise_unless_ok(crocket_kernel_dump(kernel, option_value(given, "rolled"), &dumped));
    fputs(adopt_text(given, dumped), stdout);
}

const command dump_command = {
    .name = "crocket dump",
    .usage = "ROBOT.urdf ALGORITHM [options]",
    .summary = "Print an algorithm's IR: its ports, spatial ops and scalar nodes.",
    .details = "",
    .operand_names = {"ROBOT.urdf", "ALGORITHM"},
    .options =
        (const option[]){
            {"rolled", NULL, "keep fields and scans, in place of a node per joint", false},
            {0},
        },
    .run = run_dump,
};
