/* Reading JSON, with errors that name the place. */
#pragma once

#include "util/text.h"

#include <cJSON.h>

enum { MAX_JSON_BYTES = 256 << 20 };

/* UTF-8 text. The value ends with the arena. */
const cJSON *parse_json(arena *memory, text chars, const char *source);

/* Null if absent. Raises if it appears twice. */
const cJSON *member_named(const cJSON *object, const char *name, const char *source);

/* Deletes the value, which may be null, when the arena ends. */
cJSON *own_json(arena *memory, cJSON *value);
