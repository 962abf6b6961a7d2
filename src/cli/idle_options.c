/* Warns of options that have no effect on this run. */
#include "cli/idle_options.h"

void warn_if_given(const arguments *given, const char *names, const char *when) {
    for (char **name = split_commas(given->memory, names); *name; name++)
        if (option_value(given, *name) || listed_value(given->settings, *name))
            print_warning(arena_printf(given->memory, "--%s has no effect %s", *name, when), NULL);
}
