#include "backend/nvrtc.h"

#include "backend/cuda_api.h"
#include "util/text.h"

#include <string.h>

static void destroy_program(void *program) {
    open_nvrtc()->nvrtcDestroyProgram(&(nvrtc_program){program});
}

cubin compile_cubin(arena *memory, const char *source, int architecture, const char *flags) {
    arena *scratch = arena_child(memory);
    VECTOR(const char *) options = {0};
    PUSH(scratch, options, arena_printf(scratch, "--gpu-architecture=sm_%d", architecture));
    PUSH(scratch, options, "--std=c++17");
    if (nvrtc_version() >= 129) /* its own cache would start the driver, and only repeat ours */
        PUSH(scratch, options, "--no-cache");
    char *rest, *words = arena_string(scratch, flags ? flags : "");
    for (char *word; (word = strtok_r(words, " ", &rest)); words = NULL)
        PUSH(scratch, options, word);

    nvrtc_program program;
    NVRTC(nvrtcCreateProgram, &program, source, "crocket.cu", 0, NULL, NULL);
    arena_defer(scratch, destroy_program, program);
    unsigned status = open_nvrtc()->nvrtcCompileProgram(program, (int)options.count, options.at);
    size_t length;
    NVRTC(nvrtcGetProgramLogSize, program, &length);
    char *log = NEW(memory, char, length + 1);
    NVRTC(nvrtcGetProgramLog, program, log);
    if (status)
        raise_error(CROCKET_CUDA_FAILED, "nvrtcCompileProgram failed for sm_%d: %s\n%s",
                    architecture, open_nvrtc()->nvrtcGetErrorString(status), log);

    NVRTC(nvrtcGetCUBINSize, program, &length);
    char *bytes = NEW(memory, char, length);
    NVRTC(nvrtcGetCUBIN, program, bytes);
    arena_destroy(scratch);
    return (cubin){bytes, length, log};
}
