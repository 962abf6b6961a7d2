/* The public calls that concern no handle. */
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
