/* crocket srdf: prints the pairs of links that self collision leaves out. */
#include "cli/command.h"

#include <stdio.h>

static void run_srdf(const arguments *given) {
    char *srdf;
    raise_unless_ok(crocket_robot_srdf(load_robot(given), &srdf));
    fputs(adopt_text(given, srdf), stdout);
}

const command srdf_command = {
    .name = "crocket srdf",
    .usage = "ROBOT.urdf [options]",
    .summary = "Print, as an SRDF, the pairs of links that self collision leaves out by default.",
    .details = "Edit the result, and give it back with --srdf.\n",
    .operand_names = {"ROBOT.urdf"},
    .options = (const option[]){{0}},
    .runs_no_algorithm = true,
    .run = run_srdf,
};
