/* What the stand-in for the driver tells a test. */
#pragma once

#include <stdatomic.h>

enum {
    FAKE_DEVICES = 2,
    FAKE_MULTIPROCESSORS = 4,
    FAKE_RESIDENT_BLOCKS = 12,
    FAKE_FASTEST_THREADS = 128
};

typedef struct {
    atomic_long live;   /* allocations, libraries, streams, events, graphs and context references */
    atomic_long costly; /* calls that allocate, load or wait */
    atomic_long launches[FAKE_DEVICES];
    atomic_long replayed;          /* launches in graphs, each time that they run */
    atomic_uint last_blocks_y;     /* of the kernel that ran last */
    atomic_long more_microseconds; /* that every kernel seems to take */
    atomic_bool skips_kernels;
    _Atomic(const char *) failing_call; /* gives CUDA_ERROR_OUT_OF_MEMORY */
} fake_driver_state;

extern fake_driver_state fake_driver;
