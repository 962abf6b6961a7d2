#include "util/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

/* Without a mark, the zero bytes of the first character, which is ASCII, give the encoding away. */
static const char *wide_encoding(const char *bytes, size_t length) {
    if (length < 4)
        return NULL;
    if (!bytes[2] && !bytes[3] && bytes[0])
        return "UTF-32LE";
    if (!bytes[0] && !bytes[1] && bytes[3])
        return "UTF-32BE";
    if (memcmp(bytes, "\xFF\xFE", 2) == 0 || (bytes[0] && !bytes[1]))
        return "UTF-16LE";
    if (memcmp(bytes, "\xFE\xFF", 2) == 0 || (!bytes[0] && bytes[1]))
        return "UTF-16BE";
    return NULL;
}

static void close_converter(void *converter) {
    iconv_close(converter);
}

static bool convert(text *out, const char *encoding, const char *bytes, size_t length) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    arena_defer(out->memory, close_converter, converter);
    char *in = (char *)bytes;
    out->length = 0;
    while (length) {
        char chunk[1 << 14], *end = chunk;
        size_t room = sizeof chunk;
        if (iconv(converter, &in, &length, &end, &room) == (size_t)-1 && errno != E2BIG)
            return false;
        text_append(out, chunk, (size_t)(end - chunk));
    }
    return true;
}

text decode_to_utf8(arena *memory, const char *bytes, size_t length, const char *fallback,
                    const char *source) {
    text out = text_new(memory);
    const char *wide = wide_encoding(bytes, length);
    if (wide && !convert(&out, wide, bytes, length))
        raise_error(CROCKET_BAD_INPUT, "%s: not a text file, or damaged %s", source, wide);

    const char *narrow[] = {"UTF-8", fallback, "WINDOWS-1252", "ISO-8859-1"};
    size_t mark = length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    for (size_t i = 0; !wide && i < COUNT_OF(narrow); i++)
        if (narrow[i] && convert(&out, narrow[i], bytes + mark, length - mark))
            break;

    size_t start = 0;
    while (strncmp(out.chars + start, "\xEF\xBB\xBF", 3) == 0)
        start += 3;
    /* Some tools end a file with NULs or with DOS's Ctrl-Z. */
    while (out.length > start && (!out.chars[out.length - 1] || out.chars[out.length - 1] == 0x1A))
        out.length--;
    out.length -= start;
    memmove(out.chars, out.chars + start, out.length);
    out.chars[out.length] = '\0';
    if (strlen(out.chars) != out.length)
        raise_error(CROCKET_BAD_INPUT, "%s: not a text file: it holds NUL bytes", source);
    return out;
}
