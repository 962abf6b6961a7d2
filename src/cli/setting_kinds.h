/* Questions about a command's settings that the registry answers, whatever their keys. */
#pragma once

#include "cli/command.h"

/* The value of the first setting of this kind, or null. */
const char *value_of_kind(setting_list settings, crocket_value_kind kind);

/* Warns of each setting that another leaves without effect. */
void warn_of_cancelled(arena *memory, setting_list settings);
