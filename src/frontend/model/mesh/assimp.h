/* The assimp library, which is loaded when the first mesh needs it. */
#pragma once

#include "frontend/model/mesh/mesh_file.h"

#include <assimp/scene.h>

/* Null if assimp can be used, and otherwise why not. */
const char *assimp_problem(void);

/* The file at `path` has these bytes. Those that it refers to, as a glTF does to its buffers, are
 * read from the disk and added to the reader's inputs. The scene ends with the arena. */
const struct aiScene *import_scene(arena *memory, mesh_reader *reader, const char *path,
                                   text bytes);
