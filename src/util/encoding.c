/* libxml2 recognises an encoding, and iconv converts it. */
#include "util/encoding.h"

#include <iconv.h>
#include <libxml/encoding.h>
#include <libxml/xmlstring.h>
#include <string.h>

static text convert(arena *memory, const char *bytes, size_t length, const char *encoding,
                    const char *source) {
    enum { MOST_BYTES_A_CHARACTER = 4 };
    size_t room = MOST_BYTES_A_CHARACTER * length;
    char *chars = NEW(memory, char, room + 1), *end = chars;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        raise_error(CROCKET_BAD_INPUT, "%s: cannot read %.40s; save the file as UTF-8", source,
                    encoding);
    size_t status = iconv(converter, (char **)&bytes, &length, &end, &room);
    iconv_close(converter);
    if (status == (size_t)-1)
        raise_error(CROCKET_BAD_INPUT, "%s: not a text file, or damaged %.40s", source, encoding);
    size_t used = (size_t)(end - chars);
    return (text){memory, chars, used, used + room + 1};
}

text decode_to_utf8(arena *memory, const char *bytes, size_t length, const char *encoding,
                    const char *source) {
    static const char mark[] = "\xEF\xBB\xBF";
    xmlCharEncoding found = xmlDetectCharEncoding((const xmlChar *)bytes, length < 4 ? 0 : 4);
    if (found == XML_CHAR_ENCODING_UTF16LE || found == XML_CHAR_ENCODING_UTF16BE)
        encoding = found == XML_CHAR_ENCODING_UTF16LE ? "UTF-16LE" : "UTF-16BE";
    text out = encoding ? convert(memory, bytes, length, encoding, source) : text_new(memory);
    if (!encoding)
        text_append(&out, bytes, length);
    while (out.length && !out.chars[out.length - 1]) /* a caller may count the terminator */
        out.length--;
    if (strlen(out.chars) != out.length)
        raise_error(CROCKET_BAD_INPUT, "%s: not a text file in UTF-8 or UTF-16: it holds NUL bytes",
                    source);
    if (strncmp(out.chars, mark, strlen(mark)) == 0) {
        out.length -= strlen(mark);
        memmove(out.chars, out.chars + strlen(mark), out.length + 1);
    }
    return out;
}

bool is_utf8(const char *chars) {
    return xmlCheckUTF8((const xmlChar *)chars);
}
