/* The files that a robot is read from. The caller may give any of them in place of the disk's. */
#pragma once

#include "util/hash.h"
#include "util/text.h"

#include <crocket/robot.h>

typedef struct {
    VECTOR(crocket_file) list;
    hash_index index;
} file_table;

typedef struct model_files {
    arena *memory;
    file_table given, read;
} model_files;

/* What is read stays in `memory`. */
model_files *open_model_files(arena *memory, const crocket_file *given, size_t count);

bool is_given_file(const model_files *files, const char *path);
bool has_model_file(const model_files *files, const char *path);

/* Notes the file among those that were read. */
text read_model_file(model_files *files, const char *path, size_t max_bytes);
