/* Reads the settings that constrain tiers and launches, and spells settings as text. */
#include "runtime/settings.h"

#include "util/identifier.h"
#include "util/text.h"

#include <string.h>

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

tier_constraints constraints_of(arena *memory, crocket_settings settings) {
    const char *flags = setting_value(settings, "nvrtc-flags");
    tier_constraints constraints = {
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
    if (constraints.threads % WARP_SIZE && constraints.tiers != 1U << CROCKET_THREAD)
        raise_error(CROCKET_BAD_USAGE,
                    "\"threads\" is a multiple of 32, unless the tier is thread");
    if (constraints.problems & (constraints.problems - 1))
        raise_error(CROCKET_BAD_USAGE, "\"problems\" is 1, 2, 4, 8 or 16");
    return constraints;
}

const char *switch_without_assets(crocket_settings settings) {
    for (size_t i = 0; i < settings.count; i++) {
        const crocket_setting_traits *traits = crocket_setting_describe(settings.items[i].key);
        if (traits && traits->excludes_assets && setting_switch(settings, settings.items[i].key))
            return settings.items[i].key;
    }
    return NULL;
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
