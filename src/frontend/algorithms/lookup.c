/* Finding algorithms and settings by name, and checking the settings that a caller gives. */
#include "frontend/algorithms/registry.h"

#include "util/setting.h"
#include "util/text.h"

#include <string.h>

/* ---- Algorithms ---- */

static const algorithm *algorithm_named(const char *name, size_t length) {
    const algorithm *entry;
    for (int i = 0; (entry = algorithm_at(i)); i++)
        if (strncmp(entry->info.name, name, length) == 0 && !entry->info.name[length])
            break;
    return entry;
}

algorithm_list algorithms_named(const char *names) {
    algorithm_list list = {0};
    for (const char *name = names, *end; name; name = *end ? end + 1 : NULL) {
        end = strchrnul(name, '+');
        const algorithm *entry = algorithm_named(name, (size_t)(end - name));
        for (size_t i = 0; i < list.count; i++)
            entry = entry == list.at[i] ? NULL : entry;
        if (!entry || list.count == MOST_FUSED)
            return (algorithm_list){0};
        list.at[list.count++] = entry;
    }
    return list;
}

const formulation *formulation_named(const algorithm *entry, const char *name) {
    for (const formulation *form = entry->formulations; form->name; form++)
        if (strcmp(form->name, name) == 0)
            return form;
    return NULL;
}

algorithm_list existing_algorithms(arena *memory, const char *name) {
    require_argument(name, "algorithm");
    algorithm_list list = algorithms_named(name);
    if (list.count)
        return list;
    text names = text_new(memory);
    for (int i = 0; algorithm_at(i); i++)
        text_printf(&names, "%s%s", i ? ", " : "", algorithm_at(i)->info.name);
    raise_error(CROCKET_BAD_USAGE, "unknown algorithm \"%.200s\"; the algorithms are: %s%s", name,
                names.chars,
                strchr(name, '+') ? ". A \"+\" joins different ones"
                                  : ". One of your own must be registered first, as --plugin does");
}

const crocket_algorithm_info *crocket_algorithm(int index) {
    const algorithm *entry = algorithm_at(index);
    return entry ? &entry->info : NULL;
}

const char *crocket_algorithm_formulation(const char *algorithm_name, int index) {
    const algorithm *entry = algorithms_named(algorithm_name).at[0];
    return entry && (size_t)index < COUNT_OF(entry->formulations) ? entry->formulations[index].name
                                                                  : NULL;
}

/* ---- Settings ---- */

/* The built-in algorithms' settings, then the registered ones', then the common ones. */
static const known_setting *setting_at(size_t index) {
    if (index < SETTING_COUNT)
        return &setting_table[index];
    size_t registered = registered_setting_count();
    index -= SETTING_COUNT;
    if (index < registered)
        return registered_setting(index);
    return index - registered < COMMON_SETTING_COUNT ? &common_settings[index - registered] : NULL;
}

const known_setting *setting_named(const char *key) {
    const known_setting *setting;
    for (size_t i = 0; (setting = setting_at(i)) && strcmp(setting->info.key, key) != 0;)
        i++;
    return setting;
}

const crocket_setting_info *crocket_known_setting(int index) {
    const known_setting *setting = setting_at((size_t)index);
    return setting ? &setting->info : NULL;
}

const crocket_setting_traits *crocket_setting_describe(const char *key) {
    const known_setting *setting = key ? setting_named(key) : NULL;
    return setting ? &setting->traits : NULL;
}

const crocket_setting_info *taken_setting(const algorithm_list *list, const char *key) {
    for (size_t i = 0; i < COMMON_SETTING_COUNT; i++)
        if (strcmp(common_settings[i].info.key, key) == 0)
            return &common_settings[i].info;
    for (const algorithm *const *entry = list->at; entry < list->at + list->count; entry++)
        for (size_t i = 0; i < COUNT_OF((*entry)->settings) && (*entry)->settings[i]; i++)
            if (strcmp((*entry)->settings[i]->info.key, key) == 0)
                return &(*entry)->settings[i]->info;
    return NULL;
}

bool is_common_setting(const char *key) {
    return taken_setting(&(algorithm_list){0}, key);
}

bool crocket_algorithm_takes(const char *algorithm_name, crocket_setting setting) {
    algorithm_list list = algorithms_named(algorithm_name);
    if (!list.count || !setting.key || !setting.value || strcmp(setting.key, "formulation") != 0)
        return list.count && setting.key && taken_setting(&list, setting.key);
    bool is_known = false;
    for (size_t i = 0; i < list.count; i++)
        is_known |= formulation_named(list.at[i], setting.value) != NULL;
    return is_known;
}

crocket_settings given_settings(const crocket_settings *settings) {
    if (!settings || !settings->count)
        return (crocket_settings){0};
    require_argument(settings->items, "settings.items");
    for (size_t i = 0; i < settings->count; i++) {
        require_argument(settings->items[i].key, "settings.items[].key");
        if (!settings->items[i].value)
            raise_error(CROCKET_BAD_USAGE,
                        "the value of the setting \"%.200s\" is null; a switch takes \"\"",
                        settings->items[i].key);
    }
    return *settings;
}

/* A part that ignored one of these would compute for another robot, or in another scene. */
static void require_in_every_part(const algorithm_list *list, crocket_settings settings) {
    static const char *const keys[] = {"origin-joint", "posed"}, *const causes[] = {NULL, "scene"};
    for (size_t k = 0; k < COUNT_OF(keys); k++)
        for (size_t i = 0; setting_value(settings, keys[k]) && i < list->count; i++) {
            algorithm_list part = {{list->at[i]}, 1};
            if (!taken_setting(&part, keys[k]) && (!causes[k] || taken_setting(&part, causes[k])))
                raise_error(CROCKET_BAD_USAGE,
                            "%s has no option \"%s\", so it cannot be fused with it",
                            list->at[i]->info.name, keys[k]);
        }
}

void check_settings(const char *name, const algorithm_list *list, crocket_settings settings) {
    for (size_t i = 0; i < settings.count; i++) {
        const char *key = settings.items[i].key;
        const crocket_setting_info *info = taken_setting(list, key);
        if (!info)
            raise_error(CROCKET_BAD_USAGE, "%s has no option \"%.200s\"", name, key);
        if (!info->repeats && setting_value((crocket_settings){settings.items, i}, key))
            raise_error(CROCKET_BAD_USAGE, "%s: the option \"%s\" is given twice", name, key);
    }
    require_in_every_part(list, settings);
    for (size_t i = 0; i < list->count; i++) {
        const char *required = list->at[i]->info.required_setting;
        if (required && !setting_value(settings, required))
            raise_error(CROCKET_BAD_USAGE, "%s needs the option \"%s\"", name, required);
    }
}
