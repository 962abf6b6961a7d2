/* A string that grows in an arena. */
#pragma once

#include "util/error.h"

#include <stdarg.h>

typedef struct {
    arena *memory;
    char *chars; /* always terminated */
    size_t length, capacity;
} text;

text text_new(arena *memory);
void text_append(text *out, const char *chars, size_t length);
void text_add(text *out, const char *chars);
void text_printf(text *out, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(text *out, const char *format, va_list arguments);

/* A C string literal in plain ASCII, which is also safe inside a // comment. */
void text_add_literal(text *out, const char *chars);

char *arena_printf(arena *memory, const char *format, ...) PRINTF_LIKE(2);

/* Splits at commas, where "\," is a comma and "\\" a backslash. The list ends with null. */
char **split_commas(arena *memory, const char *list);

/* -1 if it is not among them, or is null. */
int place_of_name(const char *const *names, size_t count, const char *name);

/* A copy for the caller of the public API to free. */
char *text_hand_over(const text *source);
