/* Whole files in and out. Failures raise CROCKET_BAD_INPUT and name the path. */
#pragma once

#include "util/text.h"

/* Also reads pipes. The path "-" is standard input. */
text read_file(arena *memory, const char *path, size_t max_bytes);

/* A reader sees the old contents or the new, never a part. Symbolic links are followed. */
void write_file_atomically(arena *memory, const char *path, const char *chars, size_t length);

bool is_same_file(const char *path, const char *other);

/* Whether a name is of the kind that write_file_atomically gives its temporary files. */
bool is_temporary_name(const char *name);

/* With its parents. Gives 0 or the cause of failure. */
int make_folder(arena *memory, const char *path);

/* Closes the descriptor when the arena ends, and gives it. */
int close_later(arena *memory, int descriptor);

/* Gives 0 or the cause of failure. */
int write_all(int descriptor, const char *chars, size_t length);
