/* Compiling CUDA text for one architecture. It needs no GPU. */
#pragma once

#include "util/arena.h"

typedef struct {
    const char *bytes;
    size_t length;
    const char *log; /* the compiler's warnings */
} cubin;

/* `architecture` is the compute capability, as in 90 for sm_90. */
cubin compile_cubin(arena *memory, const char *source, int architecture, const char *flags);
