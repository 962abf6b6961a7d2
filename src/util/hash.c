/* SplitMix64 hashing, and an index with linear probing. */
#include "util/hash.h"

#include <string.h>

/* The mixing constants are SplitMix64's (Steele, Lea and Flood 2014). */
uint64_t hash_word(uint64_t hash, uint64_t word) {
    uint64_t x = (hash ^ word) + 0x9E3779B97F4A7C15U;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9U;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBU;
    return x ^ (x >> 31);
}

uint64_t hash_words(uint64_t hash, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        hash = hash_word(hash, words[i]);
    return hash;
}

uint64_t hash_doubles(uint64_t hash, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0; /* for both zeros */
        if (values[i] != 0)
            memcpy(&bits, &values[i], sizeof bits);
        hash = hash_word(hash, bits);
    }
    return hash;
}

uint64_t hash_string(uint64_t hash, const char *chars) {
    for (; *chars; chars++)
        hash = hash_word(hash, (unsigned char)*chars);
    return hash_word(hash, 0);
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + i, count - i < sizeof word ? count - i : sizeof word);
        hash = hash_word(hash, word);
    }
    return hash_word(hash, count);
}

double random_between(uint64_t *state, double low, double high) {
    *state = hash_word(*state, 0);
    return low + (high - low) * ((double)(*state >> 11) * 0x1p-53);
}

hash_probe hash_find(const hash_index *index, uint64_t hash) {
    return (hash_probe){.index = index, .hash = (uint32_t)hash, .position = (uint32_t)hash};
}

bool hash_next(hash_probe *probe) {
    const hash_index *index = probe->index;
    while (index->capacity) {
        struct hash_slot slot = index->slots[probe->position++ & (index->capacity - 1)];
        if (!slot.id_plus_one)
            break;
        probe->id = slot.id_plus_one - 1;
        if (slot.hash == probe->hash)
            return true;
    }
    return false;
}

static void place(hash_index *index, struct hash_slot slot) {
    uint32_t mask = index->capacity - 1, position = slot.hash & mask;
    while (index->slots[position].id_plus_one)
        position = (position + 1) & mask;
    index->slots[position] = slot;
}

void hash_insert(arena *memory, hash_index *index, uint64_t hash, uint32_t id) {
    if (2 * ++index->count > index->capacity) {
        hash_index old = *index;
        index->capacity = old.capacity ? 2 * old.capacity : 64;
        index->slots = NEW(memory, struct hash_slot, index->capacity);
        for (uint32_t i = 0; i < old.capacity; i++)
            if (old.slots[i].id_plus_one)
                place(index, old.slots[i]);
        arena_resize(memory, old.slots, 0, 0);
    }
    place(index, (struct hash_slot){(uint32_t)hash, id + 1});
}
