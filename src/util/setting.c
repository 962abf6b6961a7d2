/* Looks up settings, and parses switches and counts. */
#include "util/setting.h"

#include "util/number.h"

#include <string.h>

const char *setting_value(crocket_settings settings, const char *key) {
    for (size_t i = 0; i < settings.count; i++)
        if (strcmp(settings.items[i].key, key) == 0)
            return settings.items[i].value;
    return NULL;
}

unsigned setting_count(crocket_settings settings, const char *key, unsigned least, unsigned most,
                       unsigned otherwise) {
    const char *value = setting_value(settings, key);
    size_t count = otherwise;
    if (value && !parse_count(value, least, most, &count))
        raise_error(CROCKET_BAD_USAGE, "\"%s\" takes a whole number from %u to %u, not \"%.200s\"",
                    key, least, most, value);
    return (unsigned)count;
}

bool setting_switch(crocket_settings settings, const char *key) {
    const char *value = setting_value(settings, key);
    if (value && *value && strcmp(value, "yes") != 0 && strcmp(value, "no") != 0)
        raise_error(CROCKET_BAD_USAGE, "\"%s\" takes yes or no, not \"%.200s\"", key, value);
    return value && strcmp(value, "no") != 0;
}
