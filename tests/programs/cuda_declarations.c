/* Compiles only if src/backend/cuda_api.h agrees with NVIDIA's headers. */
#include "backend/cuda_api.h"

#include <cuda.h>
#include <nvrtc.h>
#include <stdio.h>
#include <string.h>

#define SAME_VALUE(name, theirs, value) _Static_assert((int)(name) == (int)(theirs), #theirs);
CUDA_CONSTANTS(SAME_VALUE)

/* cuda.h renames a function to its current version by a macro. Ours must be that version, unless
 * it is cuEventElapsedTime, whose second version drivers before 12.8 lack. */
#define SPELT(name) #name
#define CHECK(name, suffix, ...)                                                                   \
    _Static_assert(_Generic(&(name), unsigned (*)(__VA_ARGS__) : 1, default : 0), #name);          \
    if (strcmp(SPELT(name), #name #suffix) != 0 && strcmp(#name, "cuEventElapsedTime") != 0)       \
        return puts(#name " is now " SPELT(name));

int main(void) {
    DRIVER_FUNCTIONS(CHECK)
    NVRTC_FUNCTIONS(CHECK)
    _Static_assert(_Generic(&nvrtcGetErrorString, const char *(*)(unsigned) : 1, default : 0), "");
    return 0;
}
