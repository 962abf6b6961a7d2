#include "frontend/model/xml_tidy.h"

#include "util/encoding.h"

#include <string.h>

/* libxml2 takes quadratic time in an element's attributes. */
enum { MAX_ATTRIBUTES = 256 };

typedef struct {
    const char *at, *source;
    const warning_sink *warnings;
    int line;
    text out;
    bool has_doctype;
} scanner;

static bool starts_with(const char *chars, const char *prefix) {
    return strncmp(chars, prefix, strlen(prefix)) == 0;
}

/* Moves on to `end`, copying either everything or just the line ends. */
static void advance(scanner *s, const char *end, bool keep) {
    const char *unwritten = s->at;
    for (; s->at < end; s->at++) {
        if (*s->at != '\n' && (*s->at != '\r' || s->at[1] == '\n'))
            continue;
        text_append(&s->out, unwritten, keep ? (size_t)(s->at - unwritten) : 0);
        text_add(&s->out, "\n");
        unwritten = s->at + 1;
        s->line++;
    }
    text_append(&s->out, unwritten, keep ? (size_t)(end - unwritten) : 0);
}

static _Noreturn void never_closed(const scanner *s, int line, const char *what) {
    raise_error(CROCKET_BAD_INPUT, "%s:%d: the file ends inside this %s", s->source, line, what);
}

static void drop_through(scanner *s, const char *opening, const char *closing, const char *what) {
    const char *end = s->at + strlen(opening);
    while (*end && !starts_with(end, closing))
        end++;
    if (!*end)
        never_closed(s, s->line, what);
    advance(s, end + strlen(closing), false);
}

static void drop_doctype(scanner *s) {
    int line = s->line;
    bool has_entities = false;
    s->has_doctype = true;
    for (int open = 0;;) {
        advance(s, s->at + strcspn(s->at, "<>\"'"), false);
        char mark[2] = {*s->at};
        if (!*mark)
            never_closed(s, line, "DOCTYPE");
        if (starts_with(s->at, "<!--")) {
            drop_through(s, "<!--", "-->", "comment");
        } else if (*mark == '"' || *mark == '\'') {
            drop_through(s, mark, mark, "quotation");
        } else {
            has_entities |= starts_with(s->at++, "<!ENTITY");
            open += *mark == '<' ? 1 : -1;
            if (!open)
                break;
        }
    }
    if (has_entities)
        send_warning(s->warnings, "%s:%d: the entities of the DOCTYPE are never expanded or loaded",
                     s->source, line);
}

static bool is_reference(const char *chars) {
    static const char *const names[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;", "&#"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (starts_with(chars, names[i]))
            return true;
    return false;
}

static void drop_text(scanner *s) {
    size_t length = strcspn(s->at, "<&");
    if (strcspn(s->at, "<&0123456789") < length)
        text_add(&s->out, "<?numbers?>");
    advance(s, s->at + length, false);
    if (*s->at != '&')
        return;
    length = 1 + strcspn(s->at + 1, ";&<>? \t\r\n");
    if (s->has_doctype && s->at[length] == ';' && !is_reference(s->at))
        text_printf(&s->out, "<?entity %.*s;?>", (int)length, s->at);
    s->at += length;
}

static void copy_quoted(scanner *s) {
    int line = s->line;
    const char stops[] = {*s->at, '&', '<', '\0'};
    advance(s, s->at + 1, true);
    for (;; s->at++) {
        advance(s, s->at + strcspn(s->at, stops), true);
        if (!*s->at)
            never_closed(s, line, "attribute value");
        if (*s->at == *stops)
            break;
        text_add(&s->out, *s->at == '<' ? "&lt;" : is_reference(s->at) ? "&" : "&amp;");
    }
    advance(s, s->at + 1, true);
    text_add(&s->out, " "); /* the next attribute may follow without a space */
}

static void copy_tag(scanner *s) {
    int line = s->line;
    for (int attributes = 0;; attributes++) {
        advance(s, s->at + strcspn(s->at, ">\"'"), true);
        if (!*s->at)
            never_closed(s, line, "tag");
        if (*s->at == '>')
            break;
        if (attributes == MAX_ATTRIBUTES)
            raise_error(CROCKET_BAD_INPUT, "%s:%d: an element passes the limit of %d attributes",
                        s->source, line, MAX_ATTRIBUTES);
        copy_quoted(s);
    }
    advance(s, s->at + 1, true);
}

static const char *declared_encoding(arena *memory, const char *bytes, size_t length) {
    enum { DECLARATION_BYTES = 256 };
    char *head =
        arena_substring(memory, bytes, length < DECLARATION_BYTES ? length : DECLARATION_BYTES);
    char *name = strstr(head, "<?xml") ? strstr(head, "encoding") : NULL;
    if (!name)
        return NULL;
    name += strlen("encoding");
    name += strspn(name, " =\"'");
    name[strcspn(name, " \"'/")] = '\0';
    /* Bytes that spell the declaration in ASCII are not in a wide encoding, whatever it says. */
    return *name && strncasecmp(name, "UTF", 3) != 0 ? name : NULL;
}

/* Passes one tag, or one thing between tags, and says whether it was a tag. */
static bool scan_next(scanner *s) {
    bool is_tag = *s->at == '<' && s->at[1] != '?' && s->at[1] != '!';
    if (is_tag)
        copy_tag(s);
    else if (*s->at != '<')
        drop_text(s);
    else if (s->at[1] == '?')
        drop_through(s, "<?", "?>", "declaration");
    else if (starts_with(s->at, "<!--"))
        drop_through(s, "<!--", "-->", "comment");
    else if (starts_with(s->at, "<![CDATA["))
        drop_through(s, "<![CDATA[", "]]>", "CDATA section");
    else
        drop_doctype(s);
    return is_tag;
}

static const char *decode(arena *memory, const char *bytes, size_t length, const char *source) {
    const char *fallback = declared_encoding(memory, bytes, length);
    return decode_to_utf8(memory, bytes, length, fallback, source).chars;
}

text xml_tidy(arena *memory, const char *bytes, size_t length, const char *source,
              const warning_sink *warnings) {
    arena *scratch = arena_child(memory);
    scanner s = {decode(scratch, bytes, length, source), source, warnings, 1,
                 .out = text_new(memory)};
    while (*s.at)
        scan_next(&s);
    arena_destroy(scratch);
    return s.out;
}

xml_outline xml_find_tags(arena *memory, const char *bytes, size_t length, const char *source) {
    static const warning_sink silent;
    xml_outline file = {.chars = decode(memory, bytes, length, source)};
    scanner s = {file.chars, source, &silent, 1, .out = text_new(memory)};
    while (*s.at) {
        size_t start = (size_t)(s.at - file.chars);
        if (scan_next(&s))
            PUSH(memory, file.tags, (xml_span){start, (size_t)(s.at - file.chars)});
    }
    return file;
}
