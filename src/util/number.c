/* Reads and writes numbers in the "C" locale, whatever the caller's is. */
#include "util/number.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static locale_t c_locale;

static void open_c_locale(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Affects this thread alone, until the returned locale is put back. */
static locale_t enter_c_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_c_locale);
    return uselocale(c_locale);
}

int format_portably(char *buffer, size_t size, const char *format, va_list arguments) {
    locale_t previous = enter_c_locale();
    int length = vsnprintf(buffer, size, format, arguments);
    uselocale(previous);
    return length;
}

bool parse_decimal(const char *text, size_t length, double *value) {
    /* strtod alone would also take "nan", "inf" and hexadecimal. */
    if (!length || strspn(text, "+-.0123456789eE") < length)
        return false;
    char *end;
    locale_t previous = enter_c_locale();
    *value = strtod(text, &end);
    uselocale(previous);
    return end == text + length;
}

bool parse_count(const char *text, size_t least, size_t most, size_t *value) {
    if (!*text || text[strspn(text, "0123456789")])
        return false;
    errno = 0;
    unsigned long long count = strtoull(text, NULL, 10);
    *value = (size_t)count;
    return !errno && count >= least && count <= most;
}

static number_text spell(double value, bool single) {
    number_text spelling;
    locale_t previous = enter_c_locale();
    for (int digits = single ? 6 : 15; digits <= 17; digits++) {
        snprintf(spelling.text, sizeof spelling.text, "%.*g", digits, value);
        if ((single ? strtof(spelling.text, NULL) : strtod(spelling.text, NULL)) == value)
            break;
    }
    uselocale(previous);
    return spelling;
}

number_text spell_double(double value) {
    return spell(value, false);
}

number_text spell_float(float value) {
    return spell(value, true);
}
