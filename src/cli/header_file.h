/* The file that crocket-gen writes. */
#pragma once

#include "util/error.h"

/* <robot name>.cuh, in the current folder. */
const char *default_header_path(arena *memory, const crocket_robot *robot);

/* Raises, with the first line that differs, unless the file at `path` holds `fresh`. */
void check_header(arena *memory, const char *path, const char *fresh);
