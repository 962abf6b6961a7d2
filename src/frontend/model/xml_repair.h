/* urdfdom's parser accepts a few things that XML forbids, and robots' files rely on them: anything
 * before the declaration, any bytes in a comment, a bare "&" or "<" in a value, and no space
 * between attributes. This mends those, and leaves everything else for libxml2 to judge. */
#pragma once

#include "util/text.h"

enum { REPAIR_BYTES = 4 }; /* that each repair adds */

typedef struct {
    text xml;                 /* with its lines where they were, and spaces in place of comments */
    VECTOR(uint32_t) repairs; /* their offsets in it */
} repaired_xml;

/* `source` names the file in errors. */
repaired_xml repair_xml(arena *memory, const char *chars, const char *source);
