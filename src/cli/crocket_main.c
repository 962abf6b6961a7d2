/* The program crocket, which hands its arguments to one of its commands. */
#include "cli/command.h"

#include <stdio.h>
#include <string.h>

static const command *const commands[] = {
    &info_command,  &plan_command,    &eval_command,  &bench_command, &tune_command,
    &cache_command, &spheres_command, &cover_command, &srdf_command,  &urdf_command,
    &table_command, &dump_command,    &view_command};

static const char *verb_of(const command *which) {
    return strchr(which->name, ' ') + 1;
}

static void print_usage(FILE *stream) {
    fprintf(stream, "usage: crocket COMMAND [arguments]\n\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-7s %s\n", verb_of(commands[i]), commands[i]->summary);
    fprintf(stream, "\n'crocket COMMAND --help' says more, and crocket-gen writes CUDA headers.\n");
}

int main(int argc, char **argv) {
    const char *verb = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(verb, verb_of(commands[i])) == 0)
            return run_command(commands[i], argc - 1, argv + 1);
    for (size_t i = 0; i < COUNT_OF(commands) && argc == 3 && strcmp(verb, "help") == 0; i++)
        if (strcmp(argv[2], verb_of(commands[i])) == 0)
            return run_command(commands[i], 2, (char *[]){argv[2], "--help", NULL});
    if (strcmp(verb, "--version") == 0) {
        printf("crocket %s\n", crocket_version());
        return 0;
    }
    if (strcmp(verb, "--help") == 0 || strcmp(verb, "-h") == 0 || strcmp(verb, "help") == 0) {
        print_usage(stdout);
        return 0;
    }
    if (*verb)
        fprintf(stderr, "crocket: unknown command %s\n", verb);
    print_usage(stderr);
    return 2;
}
