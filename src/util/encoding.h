/* The bytes of a text file, turned into UTF-8. */
#pragma once

#include "util/text.h"

/* Converts from UTF-16 if the file starts as that, and else from `encoding`, as iconv names it.
 * With a null `encoding`, other bytes stay as they are. A byte order mark is dropped. `source`
 * names the file in errors. */
text decode_to_utf8(arena *memory, const char *bytes, size_t length, const char *encoding,
                    const char *source);

bool is_utf8(const char *chars);
