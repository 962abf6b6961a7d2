#include "util/library.h"

#include <dlfcn.h>
#include <stdlib.h>

void *open_library(const char *variable, const char *const *names) {
    const char *chosen = secure_getenv(variable);
    if (chosen && *chosen)
        return dlopen(chosen, RTLD_NOW);
    void *library = NULL;
    for (; *names && !library; names++)
        library = dlopen(*names, RTLD_NOW);
    return library;
}
