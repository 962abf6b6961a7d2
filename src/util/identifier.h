/* Names that can stand in emitted C++. */
#pragma once

#include "util/arena.h"

#include <stdbool.h>

/* ASCII, and neither a keyword, a common macro, nor a name that headers use themselves. */
bool is_usable_identifier(const char *name);

/* The nearest usable identifier to any text. */
const char *make_identifier(arena *memory, const char *name);
