/* Users' algorithms. Entries are only ever added, so readers take no lock. */
#include "runtime/settings.h"
#include "util/error.h"
#include "util/identifier.h"
#include "util/options.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { MOST_ALGORITHMS = 256, MOST_SETTINGS = COUNT_OF(((algorithm *)0)->settings) };

static const algorithm *_Atomic algorithms[MOST_ALGORITHMS];
static const crocket_setting_info *_Atomic settings[MOST_ALGORITHMS * MOST_SETTINGS];
static size_t algorithm_count, settings_added;
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

const algorithm *registered_algorithm(size_t index) {
    return index < COUNT_OF(algorithms) ? algorithms[index] : NULL;
}

const crocket_setting_info *registered_setting(size_t index) {
    return index < COUNT_OF(settings) ? settings[index] : NULL;
}

static const crocket_setting_info *known_setting(const char *key) {
    const crocket_setting_info *info;
    for (int i = 0; (info = crocket_known_setting(i)) && strcmp(info->key, key) != 0;)
        i++;
    return info;
}

static const crocket_setting_info *copy_setting(arena *memory, crocket_setting_info info) {
    require_argument(info.key, "settings[].key");
    if (known_setting(info.key))
        return known_setting(info.key);
    if (!*info.key || info.key[strspn(info.key, "abcdefghijklmnopqrstuvwxyz0123456789-")])
        raise_error(CROCKET_BAD_USAGE,
                    "\"%.200s\" cannot name a setting; use small letters, digits and dashes",
                    info.key);
    info.key = arena_string(memory, info.key);
    info.value_name = info.value_name ? arena_string(memory, info.value_name) : NULL;
    info.summary = arena_string(memory, info.summary ? info.summary : "");
    return arena_copy(memory, &info, 1, sizeof info);
}

static const algorithm *new_entry(arena *memory, const crocket_algorithm_definition *given) {
    require_argument(given->name, "name");
    require_argument(given->function ? "" : NULL, "function");
    require_argument(given->setting_count ? (const void *)given->settings : "", "settings");
    if (!is_usable_identifier(given->name))
        raise_error(CROCKET_BAD_USAGE, "\"%.200s\" cannot name a function in C++", given->name);
    if (algorithms_named(given->name).count)
        raise_error(CROCKET_BAD_USAGE, "there is already an algorithm \"%.200s\"", given->name);
    if (algorithm_count == MOST_ALGORITHMS || given->setting_count > MOST_SETTINGS)
        raise_error(CROCKET_BAD_USAGE,
                    "at most %d algorithms can be registered, each with at most %d settings",
                    MOST_ALGORITHMS, MOST_SETTINGS);
    algorithm *entry = NEW(memory, algorithm, 1);
    entry->info = (crocket_algorithm_info){
        arena_string(memory, given->name),
        arena_string(memory, given->summary ? given->summary : ""), .is_registered = true};
    set_traced_formulations(entry, given->function, given->context);
    for (size_t i = 0; i < given->setting_count; i++)
        entry->settings[i] = copy_setting(memory, given->settings[i]);
    return entry;
}

static void unlock(void *mutex) {
    pthread_mutex_unlock(mutex);
}

crocket_status crocket_register(const crocket_algorithm_definition *definition) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(definition, "definition");
    crocket_algorithm_definition given;
    READ_OPTIONS(given, definition);
    pthread_mutex_lock(&adding);
    arena_defer(work.scratch, unlock, &adding);
    const algorithm *entry = new_entry(job_result_arena(), &given);
    for (size_t i = 0; i < given.setting_count; i++)
        if (!known_setting(entry->settings[i]->key))
            settings[settings_added++] = entry->settings[i];
    algorithms[algorithm_count++] = entry;
    return job_finish();
}
