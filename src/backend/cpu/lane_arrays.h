/* Reads and writes of arrays for a group of lanes. `slots` is where the slots of the array's type
 * begin, and `pitch` the distance from one slot to the next. Only active lanes write. */
#pragma once

#include "backend/cpu/lane_ops.h"

/* A place out of range is slot 0, which nothing writes, and so holds zeros. */
CROCKET_INLINE size_t slot_at(const ir_window *window, u32 row, u32 column) {
    return row < window->rows && column < window->reach
               ? window->first_slot + (size_t)row * window->columns + column
               : 0;
}

#define DEFINE_ARRAY_ACCESS(t)                                                                     \
    CROCKET_INLINE void clear_##t(size_t width, const ir_window *window, t slots[],                \
                                  size_t pitch) {                                                  \
        for (size_t i = 0; i < (size_t)window->rows * window->columns; i++)                        \
            fill_##t(width, slots + (window->first_slot + i) * pitch, 0);                          \
    }                                                                                              \
    CROCKET_INLINE void read_##t(ir_lane_set active, const ir_window *window, const t *slots,      \
                                 size_t pitch, const u32 *rows, const u32 *columns, t out[]) {     \
        FOR_EACH_ACTIVE (lane, active) {                                                           \
            out[lane] = slots[slot_at(window, rows[lane], columns[lane]) * pitch + lane];          \
        }                                                                                          \
    }                                                                                              \
    CROCKET_INLINE void write_##t(ir_lane_set active, const ir_window *window, t slots[],          \
                                  size_t pitch, const u32 *rows, const u32 *columns,               \
                                  const t *values) {                                               \
        FOR_EACH_ACTIVE (lane, active) {                                                           \
            const size_t slot = slot_at(window, rows[lane], columns[lane]);                        \
            if (slot)                                                                              \
                slots[slot * pitch + lane] = values[lane];                                         \
        }                                                                                          \
    }

DEFINE_ARRAY_ACCESS(f32)
DEFINE_ARRAY_ACCESS(f64)
DEFINE_ARRAY_ACCESS(u32)
