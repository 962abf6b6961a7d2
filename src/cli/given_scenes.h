/* Scenes for the commands. */
#pragma once

#include "cli/command.h"

/* One empty scene if `path` is null. This prints the file's warnings. */
crocket_scenes *load_scenes(arena *memory, const char *path, size_t capacity);

/* Raises if writing `output` would replace the file at `path`, or that of an obstacle. */
void refuse_to_replace_scenes(const char *output, const char *path, const crocket_scenes *scenes);

void *scene_table(arena *memory, const crocket_scenes *scenes, crocket_type precision);

typedef struct {
    const crocket_robot *robot;
    const crocket_kernel *kernel;
    bool is_narrowed; /* it reads scenes, and the command left out the code for assets unasked */
    const crocket_scenes *scenes; /* of --scene, or else one empty scene */
    arena *scene_memory;          /* to release them, once their table is written */
    bool has_file;
} kernel_in_scenes;

/* The kernel of a command's robot and algorithm. It has no code for assets unless it needs it. */
kernel_in_scenes create_kernel_in_scenes(const arguments *given);

/* Likewise, for a command that times it. Sets `*samples`, by port, from --input and --scene, and
 * releases the scenes. It is in run_options.c. */
kernel_in_scenes create_kernel_with_samples(const arguments *given,
                                            const crocket_samples **samples);

#define WITH_ASSETS_OPTION                                                                         \
    { "with-assets", NULL, "keep the code for meshes, as C does, even if --scene has none", false }
