/* A mechanism as named items and arrays of numbers: what the public calls give, and what is hashed.
 */
#pragma once

#include "frontend/model/mechanism.h"

#include <crocket/mechanism.h>

struct crocket_mechanism {
    arena *memory;
    crocket_mechanism_info info;
    VECTOR(crocket_item_info) items[CROCKET_ITEM_KINDS];
    VECTOR(crocket_mechanism_array) arrays;
};

crocket_mechanism *tabulate_mechanism(arena *memory, const mechanism *m);

uint64_t hash_mechanism(arena *scratch, uint64_t hash, const mechanism *m);
