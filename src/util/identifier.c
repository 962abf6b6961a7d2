/* Checks and makes C++ identifiers. */
#include "util/identifier.h"

#include "util/text.h"

#include <string.h>

#define DIGITS "0123456789"
#define WORD_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

enum { MAX_LENGTH = 128 };

static const char reserved[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue decltype default delete do double dynamic_cast else enum explicit export"
    " extern false float for friend goto if inline int long mutable namespace new noexcept not"
    " not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires"
    " return short signed sizeof static static_assert static_cast struct switch template this"
    " thread_local throw true try typedef typeid typename typeof union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq"
    " EOF INFINITY M_E M_PI NAN NULL assert errno i386 linux stderr stdin stdout unix"
    " CROCKET_DEVICE CROCKET_INLINE CROCKET_STAGE T detail smem ys ";

bool is_usable_identifier(const char *name) {
    size_t length = strlen(name);
    if (!length || length > MAX_LENGTH || strspn(name, WORD_CHARACTERS) != length ||
        strchr(DIGITS "_", *name) || strstr(name, "__"))
        return false;
    for (const char *found = reserved; (found = strstr(found + 1, name));)
        if (found[-1] == ' ' && found[length] == ' ')
            return false;
    return true;
}

const char *make_identifier(arena *memory, const char *name) {
    /* The words of the name, joined by single underscores. */
    text words = text_new(memory);
    for (size_t length; *name && words.length < MAX_LENGTH / 2; name += length ? length : 1) {
        for (length = 0;
             name[length] && name[length] != '_' && strchr(WORD_CHARACTERS, name[length]);)
            length++;
        if (length)
            text_printf(&words, "%s%.*s", words.length ? "_" : "",
                        (int)(length < MAX_LENGTH / 4 ? length : MAX_LENGTH / 4), name);
    }
    if (is_usable_identifier(words.chars))
        return words.chars;
    return words.length ? arena_printf(memory, "robot_%s", words.chars) : "robot";
}
