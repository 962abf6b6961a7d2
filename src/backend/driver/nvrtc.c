/* Compiles one source to a cubin, with the flags that keep the interpreter's bits. */
#include "backend/driver/nvrtc.h"

#include "backend/driver/nvrtc_api.h"
#include "util/text.h"

#include <string.h>

typedef struct {
    const nvrtc_api *nvrtc;
    nvrtc_program program;
} compilation;

static void destroy_program(void *context) {
    compilation *c = context;
    c->nvrtc->nvrtcDestroyProgram(&c->program);
}

cubin compile_cubin(arena *memory, const char *source, int architecture, const char *flags) {
    const nvrtc_api *nvrtc = open_nvrtc(architecture);
    arena *scratch = arena_child(memory);
    VECTOR(const char *) options = {0};
    PUSH(scratch, options, arena_printf(scratch, "--gpu-architecture=sm_%d", architecture));
    PUSH(scratch, options, "--std=c++17");
    if (nvrtc->version >= 1209) /* its own cache would start the driver, and only repeat ours */
        PUSH(scratch, options, "--no-cache");
    char *rest, *words = arena_string(scratch, flags ? flags : "");
    for (char *word; (word = strtok_r(words, " ", &rest)); words = NULL)
        PUSH(scratch, options, word);

    compilation *c = NEW(scratch, compilation, 1);
    c->nvrtc = nvrtc;
    NVRTC(nvrtc, nvrtcCreateProgram, &c->program, source, "crocket.cu", 0, NULL, NULL);
    arena_defer(scratch, destroy_program, c);
    nvrtc_program program = c->program;
    unsigned status = nvrtc->nvrtcCompileProgram(program, (int)options.count, options.at);
    size_t length;
    NVRTC(nvrtc, nvrtcGetProgramLogSize, program, &length);
    char *log = NEW(memory, char, length + 1);
    NVRTC(nvrtc, nvrtcGetProgramLog, program, log);
    if (status)
        raise_error(CROCKET_CUDA_FAILED, "nvrtcCompileProgram failed for sm_%d: %s\n%s",
                    architecture, nvrtc->nvrtcGetErrorString(status), log);

    NVRTC(nvrtc, nvrtcGetCUBINSize, program, &length);
    char *bytes = NEW(memory, char, length);
    NVRTC(nvrtc, nvrtcGetCUBIN, program, bytes);
    arena_destroy(scratch);
    return (cubin){bytes, length, log};
}
