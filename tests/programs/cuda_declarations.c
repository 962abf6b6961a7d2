/* Compiles only if src/backend/driver/cuda_api.h and nvrtc_api.h agree with NVIDIA's headers. */
#include "backend/driver/nvrtc_api.h"

#include <cuda.h>
#include <nvrtc.h>
#include <stdio.h>
#include <string.h>

#define SAME_VALUE(name, theirs, value) _Static_assert((int)(name) == (int)(theirs), #theirs);
CUDA_CONSTANTS(SAME_VALUE)

/* Where cuda.h renames a function to its current version by a macro, ours must be that version,
 * unless it is cuEventElapsedTime, whose second version drivers before 12.8 lack. */
static bool is_outdated(const char *name, const char *ours, const char *current) {
    return strcmp(current, name) != 0 && strcmp(current, ours) != 0 &&
           strcmp(name, "cuEventElapsedTime") != 0;
}

#define SPELT(name) #name
#define CHECK(name, suffix, ...)                                                                   \
    _Static_assert(_Generic(&(name##suffix), unsigned (*)(__VA_ARGS__) : 1, default : 0), #name);  \
    if (is_outdated(#name, #name #suffix, SPELT(name)))                                            \
        return puts(#name " is now " SPELT(name));

int main(void) {
    DRIVER_FUNCTIONS(CHECK)
    NVRTC_FUNCTIONS(CHECK)
    _Static_assert(_Generic(&nvrtcGetErrorString, const char *(*)(unsigned) : 1, default : 0), "");
    return 0;
}
