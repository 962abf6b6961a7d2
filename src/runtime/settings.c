#include "runtime/settings.h"

#include "util/identifier.h"
#include "util/text.h"

#include <string.h>

/* Every algorithm takes these. */
static const crocket_setting_info common[] = {
    {"as", "NAME", "the name of the emitted function", false},
    {"only", "OUTPUT", "an output to keep; the others are neither ports nor computed", true},
    {"derivative", "MODE", "add a product with the Jacobian (forward) or its transpose (reverse)",
     false},
    {"of", "OUTPUT", "an output to differentiate (default: all reals)", true},
    {"wrt", "INPUT", "an input to differentiate by (default: all reals)", true},
    {"formulation", "NAME", "the way to compute it (default: each tier's fastest)", false},
    {"reproducible", NULL, "one formulation for all tiers, so that they give the same bits", false},
    {"tier", "TIER", "thread, split, warp or block (default: all of them)", true},
    {"threads", "N", "the block size", false},
    {"problems", "N", "problems per warp in the warp tier; the most per thread in the thread tier",
     false},
    {"shared-memory", "BYTES", "the most shared memory for one block", false},
    {"budget", "N", "the most statements in one function of the thread tier", false},
    {"max-registers", "N", "a cap on a launched kernel's registers per thread", false},
    {"staging", "HOW", "which rows pass through shared memory: none, inputs, whole or compact",
     false},
    {"nvrtc-flags", "FLAGS", "more flags for NVRTC, separated by spaces", false},
};

const crocket_algorithm_info *crocket_algorithm(int index) {
    const algorithm *entry = algorithm_at(index);
    return entry ? &entry->info : NULL;
}

const char *crocket_algorithm_formulation(const char *algorithm_name, int index) {
    const algorithm *entry = algorithms_named(algorithm_name).at[0];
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

static const crocket_setting_info *taken_setting(const algorithm_list *list, const char *key) {
    for (size_t i = 0; i < COUNT_OF(common); i++)
        if (strcmp(common[i].key, key) == 0)
            return &common[i];
    for (const algorithm *const *entry = list->at; entry < list->at + list->count; entry++)
        for (size_t i = 0; i < COUNT_OF((*entry)->settings) && (*entry)->settings[i]; i++)
            if (strcmp((*entry)->settings[i]->key, key) == 0)
                return (*entry)->settings[i];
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
        require_argument(settings->items[i].value, "settings.items[].value");
    }
    return *settings;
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
    for (size_t i = 0; i < list->count; i++) {
        const char *required = list->at[i]->info.required_setting;
        if (required && !setting_value(settings, required))
            raise_error(CROCKET_BAD_USAGE, "%s needs the option \"%s\"", name, required);
    }
}

static unsigned allowed_tiers(crocket_settings settings) {
    unsigned tiers = 0;
    for (size_t i = 0; i < settings.count; i++) {
        if (strcmp(settings.items[i].key, "tier") != 0)
            continue;
        int tier = place_of_name(tier_names, TIER_COUNT, settings.items[i].value);
        if (tier < 0)
            raise_error(CROCKET_BAD_USAGE,
                        "unknown tier \"%.200s\"; the tiers are: thread, split, warp, block",
                        settings.items[i].value);
        tiers |= 1U << tier;
    }
    return tiers ? tiers : ALL_TIERS;
}

static unsigned allowed_stagings(crocket_settings settings) {
    const char *value = setting_value(settings, "staging");
    int staging = value ? place_of_name(staging_names, STAGING_COUNT, value) : 0;
    if (staging < 0)
        raise_error(CROCKET_BAD_USAGE,
                    "\"staging\" is none, inputs, whole or compact, not \"%.200s\"", value);
    return value ? 1U << staging : ~0U;
}

tier_wishes wishes_of(arena *memory, crocket_settings settings) {
    const char *flags = setting_value(settings, "nvrtc-flags");
    tier_wishes wishes = {
        .tiers = allowed_tiers(settings),
        .stagings = allowed_stagings(settings),
        .is_reproducible = setting_switch(settings, "reproducible"),
        .budget = setting_count(settings, "budget", 16, IR_MAX_NODES, 0),
        .threads = setting_count(settings, "threads", 1, 1024, 0),
        .problems = setting_count(settings, "problems", 1, WARP_SIZE / 2, 0),
        .max_registers = setting_count(settings, "max-registers", 16, 255, 0),
        .shared_bytes = setting_count(settings, "shared-memory", 0, MOST_SHARED_BYTES, UINT32_MAX),
        .nvrtc_flags = flags ? arena_string(memory, flags) : NULL,
    };
    if (wishes.threads % WARP_SIZE && wishes.tiers != 1U << CROCKET_THREAD)
        raise_error(CROCKET_BAD_USAGE,
                    "\"threads\" is a multiple of 32, unless the tier is thread");
    if (wishes.problems & (wishes.problems - 1))
        raise_error(CROCKET_BAD_USAGE, "\"problems\" is 1, 2, 4, 8 or 16");
    return wishes;
}

static void add_word(text *out, const char *separator, const char *word) {
    text_add(out, separator);
    if (!word[strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789-+_")] ||
        is_usable_identifier(word))
        text_add(out, word);
    else
        text_add_literal(out, word);
}

const char *settings_recipe(arena *memory, const char *name, crocket_settings settings) {
    static const char *const of_launches[] = {"max-registers", "staging", "nvrtc-flags"};
    text recipe = text_new(memory);
    add_word(&recipe, "", name);
    size_t name_length = recipe.length;
    for (size_t i = 0; i < settings.count; i++) {
        crocket_setting setting = settings.items[i];
        if (place_of_name(of_launches, COUNT_OF(of_launches), setting.key) >= 0)
            continue;
        add_word(&recipe, recipe.length > name_length ? "," : ":", setting.key);
        if (*setting.value)
            add_word(&recipe, "=", setting.value);
    }
    return recipe.chars;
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
                names.chars, strchr(name, '+') ? ". A \"+\" joins different ones" : "");
}
