/* Growing strings, C literals and lists with commas. */
#include "util/text.h"

#include "util/number.h"

#include <stdlib.h>
#include <string.h>

text text_new(arena *memory) {
    enum { FIRST_CAPACITY = 64 };
    return (text){memory, NEW(memory, char, FIRST_CAPACITY), 0, FIRST_CAPACITY};
}

static void reserve(text *out, size_t more) {
    if (out->length + more < out->capacity)
        return;
    out->capacity = 2 * out->capacity + more;
    out->chars = arena_resize(out->memory, out->chars, out->capacity, 1);
}

void text_append(text *out, const char *chars, size_t length) {
    reserve(out, length);
    memcpy(out->chars + out->length, chars, length);
    out->length += length;
    out->chars[out->length] = '\0';
}

void text_add(text *out, const char *chars) {
    text_append(out, chars, strlen(chars));
}

void text_vprintf(text *out, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t room = out->capacity - out->length;
    size_t length = (size_t)format_portably(out->chars + out->length, room, format, arguments);
    if (length >= room) {
        reserve(out, length);
        format_portably(out->chars + out->length, length + 1, format, again);
    }
    va_end(again);
    out->length += length;
}

void text_printf(text *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(out, format, arguments);
    va_end(arguments);
}

char *arena_printf(arena *memory, const char *format, ...) {
    text out = text_new(memory);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&out, format, arguments);
    va_end(arguments);
    return out.chars;
}

void text_add_literal(text *out, const char *chars) {
    text_add(out, "\"");
    for (; *chars; chars++) {
        unsigned char c = (unsigned char)*chars;
        if (c == '"' || c == '\\' || c == '?') /* "??" would start a trigraph */
            text_printf(out, "\\%c", c);
        else if (c < ' ' || c > '~')
            text_printf(out, "\\%03o", c);
        else
            text_append(out, chars, 1);
    }
    text_add(out, "\"");
}

char **split_commas(arena *memory, const char *list) {
    VECTOR(char *) parts = {0};
    char *out = arena_string(memory, list);
    PUSH(memory, parts, out);
    for (; *list; list++) {
        if (*list == ',') {
            *out++ = '\0';
            PUSH(memory, parts, out);
            continue;
        }
        list += *list == '\\' && (list[1] == ',' || list[1] == '\\');
        *out++ = *list;
    }
    *out = '\0';
    PUSH(memory, parts, NULL);
    return parts.at;
}

char *text_hand_over(const text *source) {
    char *copy = malloc(source->length + 1);
    if (!copy)
        raise_error(CROCKET_OUT_OF_MEMORY, "out of memory");
    return memcpy(copy, source->chars, source->length + 1);
}

int place_of_name(const char *const *names, size_t count, const char *name) {
    for (size_t i = 0; name && i < count; i++)
        if (strcmp(names[i], name) == 0)
            return (int)i;
    return -1;
}
