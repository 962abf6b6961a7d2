/* The public calls for errors, the version, and the texts that the library hands over. */
#include "util/error.h"

#include <stdlib.h>

const char *crocket_last_error(void) {
    return error_message();
}

const char *crocket_version(void) {
    return CROCKET_VERSION;
}

void crocket_free(char *text) {
    free(text);
}
