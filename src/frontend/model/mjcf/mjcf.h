/* Reading MJCF, the format of MuJoCo. docs/mjcf.md lists the rules. */
#pragma once

#include "frontend/model/description.h"
#include "frontend/model/mesh/triangle.h"
#include "frontend/model/model_files.h"

bool is_mjcf(arena *memory, text file, const char *source);

/* The description is in `memory`, and its mechanism in that of `files`. Other files are found from
 * the folder of `source`. */
robot_description *mjcf_read(arena *memory, model_files *files, text contents, const char *source,
                             const warning_sink *warnings);

/* ---- These take what mjcf_read gave ---- */

/* Of a collider that is a mesh, in its own frame. */
triangle_list mjcf_collider_triangles(arena *memory, const robot_description *file, int collider);

typedef void visual_handler(const crocket_visual_info *visual, triangle_list triangles,
                            void *context);

/* Calls `show` for each geom that is to be drawn. What it gets lasts only for the call. */
void mjcf_visuals(const robot_description *file, visual_handler *show, void *context);

/* The model as one file with absolute paths. A link's balls collide in place of its other shapes,
 * which stay for their mass and looks. */
text mjcf_with_spheres(arena *memory, const robot_description *file, const ball_list *by_link);
