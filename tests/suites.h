#pragma once

#include "helpers/helpers.h"

#include <math.h>
#include <string.h>

/* Each file NAME_test.c defines this function. The Makefile lists the names for main.c. */
#define DECLARE_TESTS(name) void add_##name##_tests(TCase *to);
