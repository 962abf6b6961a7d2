/* Puts vertices and triangles into an order that does not depend on the input's, without repeats.
 */
#include "frontend/world/asset_build.h"

#include <string.h>

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

/* One pass of a radix sort. False, with nothing moved, if all have the same digit. */
static bool sort_by_digit(const uint32_t *from, uint32_t *to, size_t count, size_t words,
                          size_t word, int shift) {
    uint32_t starts[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i * words + word] >> shift) % DIGITS]++;
    if (starts[(from[word] >> shift) % DIGITS] == count)
        return false;
    for (uint32_t digit = 0, sum = 0; digit < DIGITS; digit++) {
        sum += starts[digit];
        starts[digit] = sum - starts[digit];
    }
    for (const uint32_t *record = from; record < from + count * words; record += words) {
        uint32_t *place = to + words * starts[(record[word] >> shift) % DIGITS]++;
        for (size_t w = 0; w < words; w++)
            place[w] = record[w];
    }
    return true;
}

void sort_records(asset_job *task, void *records, size_t count, size_t words, size_t key_words) {
    if (count < 2)
        return;
    arena *scratch = arena_child(task->scratch);
    uint32_t *from = records, *to = NEW(scratch, uint32_t, count * words);
    for (size_t word = key_words; word-- > 0;)
        for (int shift = 0; shift < 32; shift += DIGIT_BITS) {
            check_interrupt(task);
            if (sort_by_digit(from, to, count, words, word, shift)) {
                uint32_t *sorted = to;
                to = from;
                from = sorted;
            }
        }
    if (from != records)
        memcpy(records, from, count * words * sizeof *from);
    arena_destroy(scratch);
}

uint32_t weld_vertices(asset_job *task, vertex *vertices, size_t count, uint32_t *places) {
    typedef struct {
        uint32_t bits[3], place;
    } record;
    arena *scratch = arena_child(task->scratch);
    record *records = NEW(scratch, record, count);
    for (uint32_t v = 0; v < count; v++) {
        for (int i = 0; i < 3; i++) /* adding 0 turns -0 into 0 */
            memcpy(&records[v].bits[i], &(float){vertices[v].at[i] + 0.0F}, sizeof(float));
        records[v].place = v;
    }
    sort_records(task, records, count, 4, 3);
    uint32_t kept = 0;
    for (uint32_t v = 0; v < count; v++) {
        if (!v || memcmp(records[v].bits, records[v - 1].bits, sizeof records->bits) != 0)
            memcpy(&vertices[kept++], records[v].bits, sizeof(vertex));
        if (places)
            places[records[v].place] = kept - 1;
    }
    arena_destroy(scratch);
    return kept;
}

facet facet_of(uint32_t a, uint32_t b, uint32_t c) {
    facet f = {{a, b, c}, .copies = 1, .given = 1};
    for (int step = 0; step < 3; step++) {
        uint32_t *pair = &f.corners[step % 2], first = pair[0];
        if (first > pair[1]) {
            pair[0] = pair[1];
            pair[1] = first;
            f.given = -f.given;
        }
    }
    return f;
}

void merge_facets(asset_job *task, asset_shape *shape) {
    facet *facets = shape->facets;
    sort_records(task, facets, shape->facet_count, sizeof(facet) / sizeof(uint32_t), 3);
    uint32_t last = 0;
    for (uint32_t f = 1; f < shape->facet_count; f++) {
        if (memcmp(facets[f].corners, facets[last].corners, sizeof facets->corners) != 0) {
            facets[++last] = facets[f];
            continue;
        }
        facets[last].copies += facets[f].copies;
        facets[last].given += facets[f].given;
    }
    shape->facet_count = last + 1;
}
