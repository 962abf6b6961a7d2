/* Reading URDF. docs/urdf.md lists the rules. */
#pragma once

#include "frontend/model/description.h"

/* The description keeps pointing to `bytes`. `source` names the file in messages. */
robot_description *urdf_read(arena *memory, const char *bytes, size_t length, const char *source,
                             const warning_sink *warnings);
