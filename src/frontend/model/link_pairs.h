/* The pairs of links that self collision leaves out. docs/collision.md has the rules. */
#pragma once

#include "frontend/model/model.h"
#include "util/text.h"

typedef enum {
    PAIR_CHECKED,
    PAIR_ONE_BODY,
    PAIR_ADJACENT,
    PAIR_ALWAYS_TOUCHING,
    PAIR_DISABLED,
    PAIR_LOCKED, /* checked but for the locks, which leave the two no motion */
} pair_status;

typedef struct link_pairs {
    const crocket_robot *robot;
    uint8_t *statuses; /* by the greater link, then by the lesser */
} link_pairs;

static inline uint8_t *status_of(const link_pairs *pairs, int a, int b) {
    size_t greater = (size_t)(a > b ? a : b), lesser = (size_t)(a > b ? b : a);
    return &pairs->statuses[greater * (greater + 1) / 2 + lesser];
}

/* Whether they are the two links of a joint, looking through links that have no shapes. Locks and
 * welds make no links adjacent. */
bool links_are_adjacent(const crocket_robot *robot, int a, int b);

/* Without an SRDF the pairs are derived. What a user should know of them goes to `warnings`. */
const link_pairs *find_link_pairs(arena *memory, const crocket_robot *robot, const char *srdf_path,
                                  const warning_sink *warnings);

/* ---- srdf.c ---- */

typedef struct {
    const char *name; /* for messages */
    text contents;
    int part;           /* the mount whose links it names, or -1 for any link */
    const char *prefix; /* that those links have gained, or null */
} srdf_source;

srdf_entries read_srdf(arena *memory, const crocket_robot *robot, srdf_source source,
                       const warning_sink *warnings);

/* ---- touches.c ---- */

enum { TOUCH_SAMPLES = 256 };

typedef struct {
    int links[2];
    int misses;     /* the samples in which they were apart */
    int witness[2]; /* the spheres that touched last, counted within each link */
} touching_pair;

typedef VECTOR(touching_pair) touching_pairs;

/* The pairs that are PAIR_CHECKED, and whose spheres touch in about three quarters of a seeded
 * sample of configurations. With `as_written`, those that touch in all of a sample that ignores
 * locks and narrowed limits. */
touching_pairs find_touching_pairs(arena *memory, const link_pairs *pairs, bool as_written);
