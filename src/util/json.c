/* Parses JSON with cJSON, within limits on depth and size. */
#include "util/json.h"

#include <errno.h>
#include <string.h>

static void delete_json(void *value) {
    cJSON_Delete(value);
}

cJSON *own_json(arena *memory, cJSON *value) {
    arena_defer(memory, delete_json, value);
    return value;
}

static int line_of(text chars, const char *place) {
    int line = 1;
    for (const char *c = chars.chars; c < place; c++)
        line += *c == '\n';
    return line;
}

/* cJSON would call deep nesting a syntax error, and takes 80 bytes for a value of two. */
static void check_limits(text chars, const char *source) {
    long depth = 0, values = 1;
    bool in_string = false;
    for (const char *c = chars.chars; c < chars.chars + chars.length; c++) {
        if (in_string || *c == '"') {
            in_string ^= *c == '"';
            c += *c == '\\';
            continue;
        }
        bool opens = *c == '[' || *c == '{';
        depth += opens - (*c == ']' || *c == '}');
        values += opens || *c == ',';
        if (depth > MAX_JSON_DEPTH)
            raise_error(CROCKET_BAD_INPUT,
                        "%s:%d: the JSON nests deeper than the limit of %d levels", source,
                        line_of(chars, c), MAX_JSON_DEPTH);
        if (values > MAX_JSON_VALUES)
            raise_error(CROCKET_BAD_INPUT, "%s: the JSON holds more than the limit of %d values",
                        source, MAX_JSON_VALUES);
    }
}

const cJSON *parse_json(arena *memory, text chars, const char *source) {
    check_limits(chars, source);
    const char *stop = chars.chars;
    errno = 0;
    cJSON *root = cJSON_ParseWithLengthOpts(chars.chars, chars.length + 1, &stop, true);
    if (!root && errno == ENOMEM)
        raise_error(CROCKET_OUT_OF_MEMORY, "%s: out of memory", source);
    if (!root) {
        if (stop > chars.chars && (*stop == '\n' || *stop == '\r'))
            stop--; /* cJSON passes the bracket that follows a stray comma */
        int shown = (int)strcspn(stop, "\r\n");
        raise_error(CROCKET_BAD_INPUT, "%s:%d: malformed JSON at %s%.*s", source,
                    line_of(chars, stop), *stop ? "" : "the end of the file",
                    shown < 40 ? shown : 40, stop);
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
