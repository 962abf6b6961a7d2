/* Reading key=value settings. A bad value raises. */
#pragma once

#include "util/error.h"

/* Null if absent. */
const char *setting_value(crocket_settings settings, const char *key);
bool setting_switch(crocket_settings settings, const char *key);
unsigned setting_count(crocket_settings settings, const char *key, unsigned least, unsigned most,
                       unsigned otherwise);
