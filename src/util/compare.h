/* Comparisons for qsort. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* For qsort: the first key that differs decides. */
static inline int compare_in_turn(const uint32_t *left, const uint32_t *right, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}
