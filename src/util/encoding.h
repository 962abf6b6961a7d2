/* Text files as editors save them, turned into plain UTF-8. */
#pragma once

#include "util/text.h"

/* Recognises UTF-8, UTF-16 and UTF-32, with or without a byte order mark, which is dropped. Other
 * bytes are read in the `fallback` encoding, or as Windows-1252 if that is null or does not fit.
 * `source` names the file in errors. */
text decode_to_utf8(arena *memory, const char *bytes, size_t length, const char *fallback,
                    const char *source);
