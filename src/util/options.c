/* Copies an option struct of any version. */
#include "util/options.h"

#include "util/error.h"

#include <string.h>

void read_options(void *options, size_t size, const void *given) {
    enum { MAX_SIZE = 4096 };
    memset(options, 0, size);
    if (!given)
        return;
    size_t given_size = *(const size_t *)given;
    if (given_size < sizeof(size_t) || given_size > MAX_SIZE)
        raise_error(CROCKET_BAD_USAGE, "the `size` of an option struct must be its sizeof");
    for (size_t i = size; i < given_size; i++)
        if (((const char *)given)[i])
            raise_error(CROCKET_BAD_USAGE, "an option needs a later crocket than " CROCKET_VERSION);
    memcpy(options, given, given_size < size ? given_size : size);
}
