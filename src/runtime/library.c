/* The public call that counts the GPUs. */
#include "backend/driver/cuda_api.h"

int crocket_device_count(void) {
    return count_devices();
}
