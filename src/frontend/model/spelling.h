/* Telling a misspelt name from another name. */
#pragma once

#include <stdbool.h>

/* Whether `written` is `name`, case aside, but for a few letters that are added, dropped, changed
 * or swapped: one in a short name, and up to three in a long one. */
bool resembles(const char *written, const char *name);
