/* The result of one tuning, and its form as JSON. */
#pragma once

#include "tune/cache.h"

enum { RECORD_FORMAT = 1 };

typedef struct {
    crocket_candidate info;
    const char *binary; /* the checksum of the binary that was judged, or "" */
} tried_candidate;

typedef struct {
    const char *robot, *algorithm, *precision, *layout, *compiler;
    const char *fallback_reason; /* why the thread tier stands in, or "" */
    double redo_above; /* the budget past which another tuning might do better; 0 for none */
    crocket_tuning_info info;
    tried_candidate *candidates;
} tuning_record;

/* The first that passed and has no bundles; -1 if there is none. */
int plain_winner(const tuning_record *record);

text print_record(arena *memory, const tuning_record *record, digest key);

/* Gives why it cannot be used, or null. All that it holds lives in `memory`. */
const char *parse_record(arena *memory, text contents, digest key, tuning_record *record);
