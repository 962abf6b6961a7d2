/* Libraries of users' algorithms. They load before the other options are read, since they add some.
 */
#include "cli/command.h"

#include <dlfcn.h>
#include <string.h>

static void load_plugin(arena *memory, const char *path) {
    void *library =
        dlopen(arena_printf(memory, "%s%s", strchr(path, '/') ? "" : "./", path), RTLD_NOW);
    if (!library)
        raise_error(CROCKET_BAD_INPUT, "cannot load the plugin: %s", dlerror());
    crocket_status (*start)(void);
    *(void **)&start = dlsym(library, "crocket_plugin");
    if (!start)
        raise_error(CROCKET_BAD_INPUT, "%s: a plugin must define crocket_plugin", path);
    if (start() != CROCKET_OK)
        raise_error(CROCKET_BAD_INPUT, "%s: %s", path, arena_string(memory, crocket_last_error()));
}

void load_plugins(arena *memory, int count, char **words) {
    static const char joined[] = "--plugin=";
    for (int i = 1; i < count && strcmp(words[i], "--") != 0; i++)
        if (strncmp(words[i], joined, strlen(joined)) == 0)
            load_plugin(memory, words[i] + strlen(joined));
        else if (strcmp(words[i], "--plugin") == 0 && i + 1 < count &&
                 strncmp(words[i + 1], "--", 2) != 0)
            load_plugin(memory, words[++i]);
}
