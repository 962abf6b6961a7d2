/* urdfdom's parser accepts much that is not XML, and real files rely on it: "--" in comments, a
 * bare "&", text before the declaration, a wrong encoding. This reduces such a file to its tags,
 * in UTF-8 and on their original lines. With the DTD gone, no entity can be expanded or fetched.
 * Text leaves only notes: <?numbers?> if it has digits, and <?entity &name;?> for a reference. */
#pragma once

#include "util/text.h"

text xml_tidy(arena *memory, const char *bytes, size_t length, const char *source,
              const warning_sink *warnings);

typedef struct {
    size_t start, end;
} xml_span;

/* For editing a file: all of it in UTF-8, and where its start and end tags are. */
typedef struct {
    const char *chars;
    VECTOR(xml_span) tags;
} xml_outline;

xml_outline xml_find_tags(arena *memory, const char *bytes, size_t length, const char *source);
