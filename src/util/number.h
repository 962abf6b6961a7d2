/* Numbers to and from text, the same in every locale. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* vsnprintf in the "C" locale. */
int format_portably(char *buffer, size_t size, const char *format, va_list arguments);

/* Reads the decimal number that fills text[0, length). Overflow gives an infinity. */
bool parse_decimal(const char *text, size_t length, double *value);

/* Reads a whole string of digits whose value lies in [least, most]. */
bool parse_count(const char *text, size_t least, size_t most, size_t *value);

typedef struct {
    char text[32];
} number_text;

/* Short spellings that read back exactly. */
number_text spell_double(double value);
number_text spell_float(float value);
