/* What the commands share: parsing, help, messages, exit status, and loading the robot.
 * They reach the library through its public API alone. */
#pragma once

#include "util/text.h"

typedef struct {
    const char *name;       /* without the dashes */
    const char *value_name; /* null for a switch */
    const char *summary;
    bool repeats;
} option;

typedef VECTOR(crocket_setting) setting_list;

typedef struct {
    arena *memory;
    const char *operands[2];
    setting_list options;  /* the command's own and the model's */
    setting_list settings; /* the algorithm's */
} arguments;

typedef struct {
    const char *name;
    const char *usage, *summary, *details;
    const char *operand_names[2];
    const option *options; /* ends with a null name */
    void (*run)(const arguments *given);
} command;

/* Gives the exit status: 0 done, 1 bad input or a failed run, 2 bad usage. */
int run_command(const command *which, int count, char **words);

/* Null if absent, and "" for a switch. */
const char *option_value(const arguments *given, const char *name);
const char *listed_value(setting_list list, const char *key);

/* The place of the value in a null-terminated list; 0 if absent. */
int option_choice(const arguments *given, const char *name, const char *const *choices);
size_t option_count(const arguments *given, const char *name, size_t least, size_t most,
                    size_t otherwise);

void print_warning(const char *message, void *context);

/* The handles last as long as the arguments. */
crocket_robot *load_robot(const arguments *given);
crocket_kernel *create_kernel(const arguments *given, const crocket_robot *robot,
                              const char *algorithm, setting_list settings);

/* Adds those of the command line's settings that `own` lacks, unless they are for other algorithms.
 */
setting_list inherit_settings(const arguments *given, const char *algorithm, setting_list own);

/* Frees text from the library when the arguments end. */
const char *adopt_text(const arguments *given, char *chars);

extern const command info_command, eval_command, bench_command, dump_command;
