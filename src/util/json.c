#include "util/json.h"

#include <string.h>

static void delete_json(void *value) {
    cJSON_Delete(value);
}

cJSON *own_json(arena *memory, cJSON *value) {
    arena_defer(memory, delete_json, value);
    return value;
}

const cJSON *parse_json(arena *memory, text chars, const char *source) {
    const char *stop = chars.chars;
    cJSON *root = cJSON_ParseWithLengthOpts(chars.chars, chars.length + 1, &stop, true);
    if (!root) {
        if (stop > chars.chars && (*stop == '\n' || *stop == '\r'))
            stop--; /* cJSON passes the bracket that follows a stray comma */
        int line = 1;
        for (const char *c = chars.chars; c < stop; c++)
            line += *c == '\n';
        int shown = (int)strcspn(stop, "\r\n");
        raise_error(CROCKET_BAD_INPUT, "%s:%d: malformed JSON at %s%.*s", source, line,
                    *stop ? "" : "the end of the file", shown < 40 ? shown : 40, stop);
    }
    return own_json(memory, root);
}

const cJSON *member_named(const cJSON *object, const char *name, const char *source) {
    const cJSON *member, *found = NULL;
    cJSON_ArrayForEach (member, object) {
        if (found && strcmp(member->string, name) == 0)
            raise_error(CROCKET_BAD_INPUT, "%s: \"%s\" appears twice", source, name);
        if (strcmp(member->string, name) == 0)
            found = member;
    }
    return found;
}
