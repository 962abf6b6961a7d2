/* A whole CUDA program around one body. */
#pragma once

#include "backend/cuda/compact_row.h"
#include "sched/plan.h"
#include "util/text.h"

#define KERNEL_SYMBOL "crocket_kernel"

typedef struct {
    const tier_plan *plan;
    crocket_type precision;
    uint64_t packed;  /* the set of ports whose element stride is 1 */
    unsigned threads; /* per block: the plan's own in the split and block tiers */
    unsigned bundle;  /* problems per thread: 1, or 2 or 4 neighbours in the columns layout */
    uint64_t staged;  /* the set of ports whose rows pass through shared memory, 32 at a time */
    uint64_t held;    /* the set of outputs whose rows are stored at the end, in wide pieces */
    const compact_row *const *compact; /* by port, for those staged without repeats; or null */
    unsigned max_registers;            /* 0 leaves it to the compiler */
    const char *nvrtc_flags;           /* separated by spaces, or null */
    int architecture;                  /* as residency_of takes it */
} kernel_variant;

_Static_assert(CROCKET_MAX_PORTS <= 64, "a set of ports fits a word");

/* The kernel takes the batch size, and then one of these per port, and one for any scratch. */
typedef struct {
    unsigned long long data, rows;
    unsigned problem_stride, element_stride;
} device_buffer;

/* The kernel works out addresses from 32-bit factors. */
enum { MAX_PROBLEM_STRIDE = 1 << 28 };

/* Whether a body uses only what bundle.cuh offers. */
bool can_bundle(const thread_schedule *schedule);

bool is_staged(const kernel_variant *variant, uint32_t port);
bool is_held(const kernel_variant *variant, uint32_t port);
size_t held_piece_bytes(const kernel_variant *variant, uint32_t port);
const compact_row *compact_row_at(const kernel_variant *variant, uint32_t port); /* or null */

/* The threads that have shared memory to themselves. */
unsigned team_size(const kernel_variant *variant);

size_t shared_bytes(const kernel_variant *variant);
unsigned problems_per_block(const kernel_variant *variant);

text kernel_source(arena *memory, const kernel_variant *variant);
