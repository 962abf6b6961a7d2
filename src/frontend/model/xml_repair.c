/* One pass that copies a file, and mends what libxml2 would refuse but urdfdom reads. */
#include "frontend/model/xml_repair.h"

#include <string.h>

/* libxml2 takes quadratic time in an element's attributes. */
enum { MAX_ATTRIBUTES = 256 };

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* What never counts for a robot. */
static const struct {
    const char *opening, *closing, *name;
} ignored[] = {{"<!--", "-->", "comment"},
               {"<?", "?>", "declaration"},
               {"<![CDATA[", "]]>", "CDATA section"},
               {"<!", ">", "declaration"}};

static bool starts_with(const char *chars, const char *prefix) {
    return strncmp(chars, prefix, strlen(prefix)) == 0;
}

static void blank(char *start, const char *end) {
    for (; start < end; start++)
        *start = *start == '\n' ? '\n' : ' ';
}

static void add_blanks(repaired_xml *out, const char *chars, size_t length) {
    text_append(&out->xml, chars, length);
    blank(out->xml.chars + out->xml.length - length, out->xml.chars + out->xml.length);
}

static int last_line(text xml) {
    int line = 1;
    for (const char *c = xml.chars; (c = strchr(c, '\n')); c++)
        line++;
    return line;
}

static void add_repair(repaired_xml *out, const char *chars) {
    PUSH(out->xml.memory, out->repairs, (uint32_t)out->xml.length);
    text_add(&out->xml, chars);
}

static bool is_predefined_reference(const char *c) {
    return starts_with(c, "&#") || starts_with(c, "&amp;") || starts_with(c, "&lt;") ||
           starts_with(c, "&gt;") || starts_with(c, "&quot;") || starts_with(c, "&apos;");
}

/* Each of these copies what starts at `c`, and gives its end. */

static const char *copy_tag(repaired_xml *out, const char *c, const char *source) {
    char quote = 0;
    for (int attributes = 0; *c && (quote || *c != '>'); c++) {
        if (quote && (*c == '<' || (*c == '&' && !is_predefined_reference(c))))
            add_repair(out, *c == '<' ? "&#60;" : "&#38;");
        else
            text_append(&out->xml, c, 1);
        if (quote ? *c != quote : *c != '"' && *c != '\'')
            continue;
        quote = (char)(quote ? 0 : *c);
        if (quote && ++attributes > MAX_ATTRIBUTES)
            raise_error(CROCKET_BAD_INPUT, "%s:%d: an element passes the limit of %d attributes",
                        source, last_line(out->xml), MAX_ATTRIBUTES);
        if (!quote && !strchr(" \t\r\n/>", c[1]))
            add_repair(out, "    ");
    }
    return c;
}

/* Of text, only digits and references to entities matter. */
static const char *copy_character(repaired_xml *out, const char *c) {
    size_t length = 1;
    bool is_kept = *c == '\n' || (*c > ' ' && *c <= '~' && !starts_with(c, "]]>"));
    if (*c == '&') {
        length += strspn(c + 1, LETTERS "#-.0123456789");
        is_kept = c[length] == ';' && strchr(LETTERS, c[1]) && !memchr(c, '#', length);
    }
    if (is_kept)
        text_append(&out->xml, c, length);
    else
        add_blanks(out, c, length);
    return c + length;
}

static const char *copy_markup(repaired_xml *out, const char *c, const char *source) {
    if (starts_with(c, "<!DOCTYPE") || starts_with(c, "<!ENTITY"))
        return copy_character(out, c);
    for (size_t i = 0; i < COUNT_OF(ignored); i++) {
        if (!starts_with(c, ignored[i].opening))
            continue;
        const char *end = c + strlen(ignored[i].opening);
        while (*end && !starts_with(end, ignored[i].closing))
            end++;
        if (!*end)
            raise_error(CROCKET_BAD_INPUT, "%s:%d: the file ends inside this %s", source,
                        last_line(out->xml), ignored[i].name);
        end += strlen(ignored[i].closing);
        add_blanks(out, c, (size_t)(end - c));
        return end;
    }
    return copy_tag(out, c, source);
}

repaired_xml repair_xml(arena *memory, const char *chars, const char *source) {
    repaired_xml out = {.xml = text_new(memory)};
    while (*chars)
        chars = *chars == '<' ? copy_markup(&out, chars, source) : copy_character(&out, chars);
    /* Stray text before the first tag, and after the last end tag. */
    char *xml = out.xml.chars, *last = strrchr(xml, '<');
    blank(xml, strchrnul(xml, '<'));
    if (last && last[1] == '/')
        blank(strchrnul(last, '>') + 1, xml + out.xml.length);
    return out;
}
