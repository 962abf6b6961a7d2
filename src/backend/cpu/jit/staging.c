#include "backend/cpu/jit/staging.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

/* Every processor of ours has vectors of 16 bytes. */
enum { TILE_BYTES = 16 };
typedef uint32_t words __attribute__((vector_size(TILE_BYTES), aligned(1), may_alias));

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (words){__VA_ARGS__})
#endif

INLINE void transpose_2x2(char *to, size_t to_pitch, words a, words b) {
    *(words *)to = SHUFFLE(a, b, 0, 1, 4, 5);
    *(words *)(to + to_pitch) = SHUFFLE(a, b, 2, 3, 6, 7);
}

/* A square of 16 bytes a side. */
INLINE void transpose_tile(size_t size, char *to, size_t to_pitch, const char *from, size_t pitch) {
    const words a = *(const words *)from, b = *(const words *)(from + pitch);
    if (size == 8) {
        transpose_2x2(to, to_pitch, a, b);
        return;
    }
    const words c = *(const words *)(from + 2 * pitch), d = *(const words *)(from + 3 * pitch);
    transpose_2x2(to, to_pitch, SHUFFLE(a, b, 0, 4, 1, 5), SHUFFLE(c, d, 0, 4, 1, 5));
    transpose_2x2(to + 2 * to_pitch, to_pitch, SHUFFLE(a, b, 2, 6, 3, 7),
                  SHUFFLE(c, d, 2, 6, 3, 7));
}

/* The last tile of a row overlaps the one before it. */
INLINE void transpose(jit_transfer t, size_t size, bool is_in) {
    const size_t side = TILE_BYTES / size, pitch = t.lanes * size;
    for (size_t lane = 0; lane < t.lanes; lane += side)
        for (size_t next = 0; next < t.width; next += side) {
            const size_t e = next + side <= t.width ? next : t.width - side;
            char *own = t.data + lane * t.problem_bytes + e * size,
                 *staged = t.staged + e * pitch + lane * size;
            if (is_in)
                transpose_tile(size, staged, pitch, own, t.problem_bytes);
            else
                transpose_tile(size, own, t.problem_bytes, staged, pitch);
        }
}

INLINE void copy_columns(jit_transfer t, bool is_in) {
    const size_t pitch = t.lanes * t.lane_bytes;
    for (size_t e = 0; e < t.width; e++)
        for (size_t part = 0; part < pitch; part += TILE_BYTES) {
            words *own = (words *)(t.data + e * t.element_bytes + part),
                  *staged = (words *)(t.staged + e * pitch + part);
            *(is_in ? staged : own) = *(is_in ? own : staged);
        }
}

/* A small element fills both halves of a wide lane. */
INLINE void copy_elements(jit_transfer t, size_t size, bool is_in) {
    const size_t pitch = t.lanes * t.lane_bytes;
    for (size_t lane = 0; lane < (is_in ? t.lanes : t.problems); lane++) {
        char *own = t.data + (lane < t.problems ? lane : t.problems - 1) * t.problem_bytes;
        char *staged = t.staged + lane * t.lane_bytes;
        for (size_t e = 0; e < t.width; e++, own += t.element_bytes, staged += pitch) {
            memcpy(is_in ? staged : own, is_in ? own : staged, size);
            if (is_in && size < t.lane_bytes)
                memcpy(staged + size, own, size);
        }
    }
}

INLINE void transfer(const jit_transfer *t, size_t size, bool is_in) {
    const bool is_whole = t->lanes > 1 && t->problems == t->lanes && t->lane_bytes == size;
    if (t->lanes == 1 && t->element_bytes == size)
        memcpy(is_in ? t->staged : t->data, is_in ? t->data : t->staged, t->width * size);
    else if (is_whole && t->problem_bytes == size)
        copy_columns(*t, is_in);
    else if (is_whole && t->element_bytes == size && t->width * size >= TILE_BYTES)
        transpose(*t, size, is_in);
    else
        copy_elements(*t, size, is_in);
}

void jit_stage_in(const jit_transfer *t) {
    if (t->size == 4)
        transfer(t, 4, true);
    else
        transfer(t, 8, true);
}

void jit_stage_out(const jit_transfer *t) {
    if (t->size == 4)
        transfer(t, 4, false);
    else
        transfer(t, 8, false);
}
