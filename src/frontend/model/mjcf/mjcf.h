/* Reading MJCF, the format of MuJoCo. docs/mjcf.md lists the rules. */
#pragma once

#include "frontend/model/description.h"
#include "frontend/model/model_files.h"

bool is_mjcf(arena *memory, text file, const char *source);

/* The description is in `memory`, and its mechanism in that of `files`. Other files are found from
 * the folder of `source`. */
robot_description *mjcf_read(arena *memory, model_files *files, text contents, const char *source,
                             const warning_sink *warnings);
