/* Options that only steer how a kernel is compiled or launched, where none is. */
#pragma once

#include "cli/command.h"

/* Says of each of the names, separated by commas, that is given that it has no effect `when`. */
void warn_if_given(const arguments *given, const char *names, const char *when);
