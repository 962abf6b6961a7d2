/* The pairs of links that self collision leaves out. docs/collision.md has the rules. */
#pragma once

#include "frontend/model/model.h"
#include "util/text.h"

typedef enum {
    PAIR_CHECKED,
    PAIR_ONE_BODY,
    PAIR_ADJACENT,
    PAIR_ALWAYS_TOUCHING,
    PAIR_DISABLED
} pair_status;

typedef struct link_pairs {
    const crocket_robot *robot;
    uint8_t *statuses; /* by the greater link, then by the lesser */
} link_pairs;

static inline uint8_t *status_of(const link_pairs *pairs, int a, int b) {
    size_t greater = (size_t)(a > b ? a : b), lesser = (size_t)(a > b ? b : a);
    return &pairs->statuses[greater * (greater + 1) / 2 + lesser];
}

/* Without an SRDF the pairs are derived. What a user should know of them goes to `warnings`. */
const link_pairs *find_link_pairs(arena *memory, const crocket_robot *robot, const char *srdf_path,
                                  const warning_sink *warnings);

/* ---- srdf.c ---- */

/* Marks what the file disables. */
void read_srdf(arena *memory, const char *path, link_pairs *pairs, const warning_sink *warnings);
