/* Users' algorithms. Entries are only ever added, so readers take no lock. */
#include "frontend/algorithms/registry.h"

#include "util/identifier.h"
#include "util/options.h"
#include "util/text.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { MOST_ALGORITHMS = 256, MOST_SETTINGS = COUNT_OF(((algorithm *)0)->settings) };

static const algorithm *_Atomic algorithms[MOST_ALGORITHMS];
static const known_setting *settings[MOST_ALGORITHMS * MOST_SETTINGS];
static size_t algorithm_count;
static atomic_size_t setting_count; /* raised after the entry is written */
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

const algorithm *registered_algorithm(size_t index) {
    return index < COUNT_OF(algorithms) ? algorithms[index] : NULL;
}

size_t registered_setting_count(void) {
    return setting_count;
}

const known_setting *registered_setting(size_t index) {
    return settings[index];
}

/* A definition says what a value is only through its name in the help, such as "N|input". */
static crocket_setting_traits traits_from_help(arena *memory, const char *value_name) {
    static const char *const counts[] = {"N", "K"}, *const links[] = {"NAME", "FRAME", "LINK"};
    if (!value_name)
        return (crocket_setting_traits){.kind = CROCKET_VALUE_SWITCH};
    const char *first = arena_substring(memory, value_name, strcspn(value_name, "|"));
    return (crocket_setting_traits){
        .kind = place_of_name(counts, COUNT_OF(counts), first) >= 0 ? CROCKET_VALUE_COUNT
                : place_of_name(links, COUNT_OF(links), first) >= 0 ? CROCKET_VALUE_LINK
                                                                    : CROCKET_VALUE_OTHER,
        .may_be_input = strstr(value_name, "|input") != NULL};
}

static const known_setting *copy_setting(arena *memory, crocket_setting_info info) {
    require_argument(info.key, "settings[].key");
    if (setting_named(info.key))
        return setting_named(info.key);
    if (!*info.key || info.key[strspn(info.key, "abcdefghijklmnopqrstuvwxyz0123456789-")])
        raise_error(CROCKET_BAD_USAGE,
                    "\"%.200s\" cannot name a setting; use small letters, digits and dashes",
                    info.key);
    info.key = arena_string(memory, info.key);
    info.value_name = info.value_name ? arena_string(memory, info.value_name) : NULL;
    info.summary = arena_string(memory, info.summary ? info.summary : "");
    known_setting setting = {info, traits_from_help(memory, info.value_name)};
    return arena_copy(memory, &setting, 1, sizeof setting);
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
        if (!setting_named(entry->settings[i]->info.key)) {
            settings[setting_count] = entry->settings[i];
            setting_count++;
        }
    algorithms[algorithm_count++] = entry;
    return job_finish();
}
