/* A whole CUDA program around one body, and its compilation by NVRTC. Neither needs a GPU. */
#pragma once

#include "sched/thread.h"
#include "util/text.h"

#define KERNEL_SYMBOL "crocket_kernel"

typedef struct {
    crocket_type precision;
    bool packed; /* every port's element stride is 1 */
    unsigned threads;
    unsigned problems; /* per thread: 1, or a bundle of 2 or 4 neighbours in the columns layout */
    unsigned max_registers;  /* 0 leaves it to the compiler */
    const char *nvrtc_flags; /* separated by spaces, or null */
} kernel_variant;

/* The kernel takes the batch size, and then one of these per port. */
typedef struct {
    unsigned long long data, rows;
    unsigned problem_stride, element_stride;
} device_buffer;

/* The kernel works out addresses from 32-bit factors. */
enum { MAX_PROBLEM_STRIDE = 1 << 28 };
#define MAX_BATCH ((size_t)UINT32_MAX - 4095)

/* Whether a body uses only what bundle.cuh offers. */
bool can_bundle(const thread_schedule *schedule);

text kernel_source(arena *memory, const thread_schedule *schedule, const kernel_variant *variant);

typedef struct {
    const char *bytes;
    size_t length;
    const char *log; /* the compiler's warnings */
} cubin;

/* `architecture` is the compute capability, as in 90 for sm_90. */
cubin compile_cubin(arena *memory, const char *source, int architecture, const char *flags);
