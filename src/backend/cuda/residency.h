/* What one multiprocessor holds at once. */
#pragma once

enum { RESIDENT_REGISTERS = 1 << 16 };

typedef struct {
    unsigned blocks, warps;
} residency;

/* For a compute capability, as in 86 for sm_86. 0 stands for the H200 of the cost model. */
residency residency_of(int architecture);
