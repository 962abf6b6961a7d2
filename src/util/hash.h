/* Hashing, and an index from hashes to the ids of items that are stored elsewhere. */
#pragma once

#include "util/arena.h"

#include <stdbool.h>

/* Each folds more data into a hash; start from 0. The results are the same on every machine. */
uint64_t hash_word(uint64_t hash, uint64_t word);
uint64_t hash_words(uint64_t hash, const uint32_t *words, size_t count);
uint64_t hash_doubles(uint64_t hash, const double *values, size_t count);
uint64_t hash_string(uint64_t hash, const char *chars);
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count); /* on little-endian machines */

/* The next of a seeded sequence, uniform in [low, high). */
double random_between(uint64_t *state, double low, double high);

typedef struct {
    struct hash_slot {
        uint32_t hash, id_plus_one;
    } * slots;
    uint32_t count, capacity;
} hash_index;

typedef struct {
    const hash_index *index;
    uint32_t hash, position;
    uint32_t id; /* the candidate, which the caller compares with its key */
} hash_probe;

/* for (hash_probe probe = hash_find(&index, hash); hash_next(&probe);) ... */
hash_probe hash_find(const hash_index *index, uint64_t hash);
bool hash_next(hash_probe *probe);
void hash_insert(arena *memory, hash_index *index, uint64_t hash, uint32_t id);
