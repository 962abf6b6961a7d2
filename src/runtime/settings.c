#include "runtime/settings.h"

#include "util/identifier.h"
#include "util/number.h"
#include "util/text.h"

#include <string.h>

/* Every algorithm takes these. */
static const crocket_setting_info common[] = {
    {"as", "NAME", "the name of the emitted function", false},
    {"formulation", "NAME", "the way to compute it (default: the fewest operations)", false},
    {"tier", "TIER", "how problems map to threads: thread", false},
    {"budget", "N", "the most statements in one emitted function", false},
    {"threads", "N", "the block size of a launch", false},
    {"problems", "N", "the most problems per thread of a launch: 1, 2 or 4", false},
    {"max-registers", "N", "a cap on a launched kernel's registers per thread", false},
    {"nvrtc-flags", "FLAGS", "more flags for NVRTC, separated by spaces", false},
};

const crocket_algorithm_info *crocket_algorithm(int index) {
    const algorithm *entry = algorithm_at(index);
    return entry ? &entry->info : NULL;
}

const char *crocket_algorithm_formulation(const char *algorithm_name, int index) {
    const algorithm *entry = algorithm_named(algorithm_name);
    return entry && (size_t)index < COUNT_OF(entry->formulations) ? entry->formulations[index].name
                                                                  : NULL;
}

const crocket_setting_info *crocket_known_setting(int index) {
    int specific = 0;
    while (algorithm_setting_at(specific))
        specific++;
    if (index < specific)
        return algorithm_setting_at(index);
    return (size_t)(index - specific) < COUNT_OF(common) ? &common[index - specific] : NULL;
}

static const crocket_setting_info *taken_setting(const algorithm *entry, const char *key) {
    for (size_t i = 0; i < COUNT_OF(common); i++)
        if (strcmp(common[i].key, key) == 0)
            return &common[i];
    for (size_t i = 0; i < COUNT_OF(entry->settings) && entry->settings[i]; i++)
        if (strcmp(entry->settings[i]->key, key) == 0)
            return entry->settings[i];
    return NULL;
}

bool crocket_algorithm_takes(const char *algorithm_name, const char *key) {
    const algorithm *entry = algorithm_named(algorithm_name);
    return entry && key && taken_setting(entry, key);
}

crocket_settings given_settings(const crocket_settings *settings) {
    if (!settings || !settings->count)
        return (crocket_settings){0};
    require_argument(settings->items, "settings.items");
    for (size_t i = 0; i < settings->count; i++) {
        require_argument(settings->items[i].key, "settings.items[].key");
        require_argument(settings->items[i].value, "settings.items[].value");
    }
    return *settings;
}

void check_settings(const algorithm *entry, crocket_settings settings) {
    const char *name = entry->info.name, *required = entry->info.required_setting;
    for (size_t i = 0; i < settings.count; i++) {
        const char *key = settings.items[i].key;
        const crocket_setting_info *info = taken_setting(entry, key);
        if (!info)
            raise_error(CROCKET_BAD_USAGE, "%s has no option \"%.200s\"", name, key);
        if (!info->repeats && setting_value((crocket_settings){settings.items, i}, key))
            raise_error(CROCKET_BAD_USAGE, "%s: the option \"%s\" is given twice", name, key);
    }
    if (required && !setting_value(settings, required))
        raise_error(CROCKET_BAD_USAGE, "%s needs the option \"%s\"", name, required);
}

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

static void add_word(text *out, const char *separator, const char *word) {
    text_add(out, separator);
    if (is_usable_identifier(word))
        text_add(out, word);
    else
        text_add_literal(out, word);
}

const char *settings_recipe(arena *memory, const char *name, crocket_settings settings) {
    text recipe = text_new(memory);
    add_word(&recipe, "", name);
    for (size_t i = 0; i < settings.count; i++) {
        add_word(&recipe, i ? "," : ":", settings.items[i].key);
        add_word(&recipe, "=", settings.items[i].value);
    }
    return recipe.chars;
}
