/* Reading JSON, with errors that name the place. */
#pragma once

#include "util/text.h"

#include <cJSON.h>

/* The first is for whoever reads the file, and parse_json checks the others. */
enum { MAX_JSON_BYTES = 256 << 20, MAX_JSON_DEPTH = 1000, MAX_JSON_VALUES = 25000000 };
_Static_assert(MAX_JSON_DEPTH <= CJSON_NESTING_LIMIT, "cJSON reads all that we allow");

/* UTF-8 text. The value ends with the arena. */
const cJSON *parse_json(arena *memory, text chars, const char *source);

/* Null if absent. Raises if it appears twice. */
const cJSON *member_named(const cJSON *object, const char *name, const char *source);

/* Deletes the value, which may be null, when the arena ends. */
cJSON *own_json(arena *memory, cJSON *value);
