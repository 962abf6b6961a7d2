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
    bool runs_kernels;     /* so it takes the options of run_options.c too */
    bool needs_no_robot;
    bool runs_no_algorithm; /* so it takes the model's options, but no algorithm's */
    const char *algorithm;  /* the only one that it runs, or null */
    void (*run)(const arguments *given);
} command;

/* ---- command.c ---- */

/* The first of the `count` words is the command's own name, as in argv. Gives the exit status: 0
 * done, 1 bad input or a failed run, 2 bad usage. */
int run_command(const command *which, int count, char **words);

void print_warning(const char *message, void *context);

/* Adds those of the command line's settings that `own` lacks, unless they are for other algorithms.
 */
setting_list inherit_settings(const arguments *given, const char *algorithm, setting_list own);

/* ---- options.c ---- */

/* Fills `given`, once in a process. False if the words asked for help or the version instead. */
bool parse_arguments(const command *which, arguments *given, int count, char **words);

/* Null if absent, and "" for a switch. */
const char *option_value(const arguments *given, const char *name);
const char *listed_value(setting_list list, const char *key);

/* The place of the value in a null-terminated list; 0 if absent. */
int option_choice(const arguments *given, const char *name, const char *const *choices);
size_t option_count(const arguments *given, const char *name, size_t least, size_t most,
                    size_t otherwise);

/* ---- handles.c ---- */

/* The files that load_robot reads. The list ends with null. */
const char *const *robot_files(const arguments *given);

/* The handles last as long as the arguments. */
crocket_robot *load_robot(const arguments *given);
crocket_kernel *create_kernel(const arguments *given, const crocket_robot *robot,
                              const char *algorithm, setting_list settings);

/* Frees text from the library when the arguments end. */
const char *adopt_text(const arguments *given, char *chars);

/* ---- model_options.c ---- */

crocket_robot_options given_robot_options(const arguments *given);

/* A decimal number, with any spaces about it. */
bool parse_number(const char *chars, double *value);

/* An option whose value is a POSE. */
crocket_placement parse_placement(arena *memory, crocket_setting given);

/* ---- run_options.c: for the commands that run kernels ---- */

extern const option kernel_run_options[];
extern const char *const layout_names[];

/* With `typical_precision` unless --dtype is given. Progress shows on a terminal. */
crocket_run_options given_run_options(const arguments *given, crocket_type typical_precision);
const char *precision_name(crocket_type precision);

/* Raises if it is required and missing, and otherwise gives 0 for that. */
size_t given_batch(const arguments *given, bool is_required);
crocket_layout given_layout(const arguments *given);

/* The batch sizes that a tuning serves, in words. */
const char *describe_range(arena *memory, const crocket_tuning_info *tuning);

#define BATCH_OPTION                                                                               \
    { "batch", "N", "problems per launch", false }
#define LAYOUT_OPTION                                                                              \
    { "layout", "NAME", "rows (default) is x[problem][element]; columns is the reverse", false }
#define SAMPLES_OPTION                                                                             \
    { "input", "FILE", "rows to cycle through, as for eval; other inputs are random", false }

/* ---- progress.c ---- */

/* A bar on standard error: redrawn on a terminal, and otherwise a line a second. */
bool show_progress(const crocket_progress *progress, void *context);
void clear_progress(void);

extern const command info_command, eval_command, bench_command, tune_command, cache_command,
    srdf_command, urdf_command, spheres_command, cover_command, dump_command, view_command;

extern const command table_command, plan_command;

/* ---- plugins.c ---- */

void load_plugins(arena *memory, int count, char **words);
