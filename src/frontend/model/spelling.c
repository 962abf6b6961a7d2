/* A bounded edit distance between names. */
#include "frontend/model/spelling.h"

#include <string.h>

/* Not tolower, which depends on the locale. */
static int folded(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static bool is_within_edits(const char *a, const char *b, int edits) {
    for (; *a && folded(*a) == folded(*b); b++)
        a++;
    if (!*a || !*b)
        return strnlen(*a ? a : b, (size_t)edits + 1) <= (size_t)edits;
    if (!edits--)
        return false;
    bool is_swap = folded(a[0]) == folded(b[1]) && folded(a[1]) == folded(b[0]);
    return is_within_edits(a + 1, b, edits) || is_within_edits(a, b + 1, edits) ||
           is_within_edits(a + 1, b + 1, edits) ||
           (is_swap && is_within_edits(a + 2, b + 2, edits));
}

bool resembles(const char *written, const char *name) {
    size_t length = strlen(name);
    /* Short words that differ in their first letter, such as point and joint, are other words. */
    if (length > 3 && length < 6 && *written && folded(*written) != *name &&
        strcmp(written + 1, name + 1) == 0)
        return false;
    return is_within_edits(written, name, length < 6 ? 1 : length < 9 ? 2 : 3);
}
