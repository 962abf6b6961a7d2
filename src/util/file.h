/* Whole files in and out. Failures raise CROCKET_BAD_INPUT and name the path. */
#pragma once

#include "util/text.h"

/* Also reads pipes. The path "-" is standard input. */
text read_file(arena *memory, const char *path, size_t max_bytes);

/* A reader sees the old contents or the new, never a part. Symbolic links are followed. */
void write_file_atomically(arena *memory, const char *path, const char *chars, size_t length);

bool is_same_file(const char *path, const char *other);
