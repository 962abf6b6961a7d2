#include <crocket/random.h>

#include <math.h>

typedef struct {
    crocket_scalar x, y;
} word_pair;

static crocket_scalar rotate_left(crocket_scalar word, int distance) {
    return crocket_or(crocket_shift_left(word, crocket_like(word, distance)),
                      crocket_shift_right(word, crocket_like(word, 32 - distance)));
}

/* Threefry-2x32-20: each round adds, rotates and mixes, and every fourth adds the key again. */
static word_pair threefry(crocket_scalar seed, crocket_scalar stream, crocket_scalar index) {
    static const int distances[] = {13, 15, 26, 6, 17, 29, 16, 24};
    const crocket_scalar parity = crocket_xor(seed, crocket_like(seed, 0x1BD11BDA));
    const crocket_scalar key[] = {seed, stream, crocket_xor(parity, stream)};
    word_pair words = {crocket_add(index, seed), stream};
    for (int group = 1, round = 0; group <= 5; group++) {
        for (; round < 4 * group; round++) {
            words.x = crocket_add(words.x, words.y);
            words.y = crocket_xor(rotate_left(words.y, distances[round % 8]), words.x);
        }
        words.x = crocket_add(words.x, key[group % 3]);
        words.y =
            crocket_add(words.y, crocket_add(key[(group + 1) % 3], crocket_like(seed, group)));
    }
    return words;
}

crocket_scalar crocket_random_u32(crocket_scalar seed, crocket_scalar stream,
                                  crocket_scalar index) {
    return threefry(seed, stream, index).x;
}

static crocket_scalar scaled(crocket_scalar x, double factor) {
    return crocket_mul(x, crocket_like(x, factor));
}

static crocket_scalar as_fraction(crocket_scalar word) {
    return scaled(crocket_cast(crocket_shift_right(word, crocket_like(word, 8)), CROCKET_REAL),
                  0x1p-24);
}

crocket_scalar crocket_random_uniform(crocket_scalar seed, crocket_scalar stream,
                                      crocket_scalar index) {
    return as_fraction(crocket_random_u32(seed, stream, index));
}

/* Box and Muller's sqrt(-2 log u) cos(2 pi v). u is never 0, and has all 32 bits for the tails. */
crocket_scalar crocket_random_normal(crocket_scalar seed, crocket_scalar stream,
                                     crocket_scalar index) {
    const word_pair words = threefry(seed, stream, index);
    const crocket_scalar whole = crocket_cast(words.x, CROCKET_REAL),
                         u = scaled(crocket_add(whole, crocket_like(whole, 0.5)), 0x1p-32);
    return crocket_mul(crocket_sqrt(scaled(crocket_log(u), -2)),
                       crocket_cos(scaled(as_fraction(words.y), 2 * M_PI)));
}
