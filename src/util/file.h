/* Whole files in and out. Failures raise CROCKET_BAD_INPUT and name the path. */
#pragma once

#include "util/text.h"

/* Also reads pipes. The path "-" is standard input. */
text read_file(arena *memory, const char *path, size_t max_bytes);

/* A reader sees the old contents or the new, never a part. Symbolic links are followed. */
void write_file_atomically(arena *memory, const char *path, const char *chars, size_t length);

/* False for a null path too. */
bool is_regular_file(const char *path);

/* The folder that holds `path`, with a slash at its end. */
const char *folder_of(arena *memory, const char *path);

/* Through links and other spellings too. False if either does not exist. */
bool is_same_file(const char *path, const char *other);

/* Whether writing to one would replace what was written to the other. Neither need exist. */
bool are_one_place(arena *memory, const char *path, const char *other);

/* Raises CROCKET_BAD_USAGE if writing `output` would replace `input`. Either may be null, and the
 * input "-" is standard input. `role` says what the input is, as in "the URDF". */
void refuse_to_replace_input(const char *output, const char *input, const char *role);

/* For an output that -o did not name. Raises if a file is there that is neither empty nor has
 * `mark`, by which crocket knows its own work, in its first kilobyte. `advice` ends the message. */
void refuse_to_replace_foreign(arena *memory, const char *output, const char *mark,
                               const char *advice);

/* Whether a name is of the kind that write_file_atomically gives its temporary files. */
bool is_temporary_name(const char *name);

/* With its parents. Gives 0 or the cause of failure. */
int make_folder(arena *memory, const char *path);

/* Closes the descriptor when the arena ends, and gives it. */
int close_later(arena *memory, int descriptor);

/* Gives 0 or the cause of failure. */
int write_all(int descriptor, const char *chars, size_t length);
