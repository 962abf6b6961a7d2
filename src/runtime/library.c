/* The public calls that concern no handle. */
#include "backend/driver/cuda_api.h"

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

int crocket_device_count(void) {
    return count_devices();
}
