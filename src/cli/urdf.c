/* crocket urdf: writes a cell as one URDF. */
#include "cli/command.h"

#include "util/file.h"

#include <stdio.h>
#include <string.h>

static void refuse_idle_options(const arguments *given, const crocket_robot_options *options) {
    static const char *const idle[] = {"joint-order", "floating-base", "lock", "gravity"};
    for (size_t i = 0; i < COUNT_OF(idle); i++)
        if (option_value(given, idle[i]))
            raise_error(CROCKET_BAD_USAGE,
                        "--%s has no part in a URDF; give it where the file is used", idle[i]);
    for (size_t i = 0; i < options->mount_count; i++)
        if (options->mounts[i].srdf_path)
            print_warning(
                "a mount's srdf= has no part in a URDF; `crocket srdf` writes the cell's SRDF",
                NULL);
}

static void run_urdf(const arguments *given) {
    const char *output = option_value(given, "output");
    output = output && strcmp(output, "-") == 0 ? NULL : output;
    crocket_robot_options options = given_robot_options(given);
    refuse_idle_options(given, &options);
    for (const char *const *input = robot_files(given); *input; input++)
        refuse_to_replace_input(output, *input, "one of the cell's files");
    char *urdf;
    raise_unless_ok(crocket_cell_urdf(given->operands[0], NULL, 0, &options, &urdf));
    adopt_text(given, urdf);
    if (output)
        write_file_atomically(given->memory, output, urdf, strlen(urdf));
    else
        fputs(urdf, stdout);
}

const command urdf_command = {
    .name = "crocket urdf",
    .usage = "ROBOT.urdf [-o FILE] [options]",
    .summary = "Write a robot with its base, mounts, tools and limits as one URDF.",
    .details = "Meshes get absolute paths, so `crocket spheres` can fit the whole cell:\n\n"
               "  crocket urdf arm.urdf --mount gripper.urdf:on=tool0 -o cell.urdf\n",
    .operand_names = {"ROBOT.urdf"},
    .options = (const option[]){{"output", "FILE", "default: standard output", false}, {0}},
    .runs_no_algorithm = true,
    .run = run_urdf,
};
