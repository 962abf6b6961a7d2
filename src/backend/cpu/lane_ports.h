/* Loads and stores for a group of lanes, whose values are `size` bytes each. Only the places of
 * active lanes are touched, and some lane must be active. */
#pragma once

#include "backend/cpu/lane_ops.h"

#include <string.h>

enum { PREFETCH_BYTES = 2 * IR_CACHE_LINE };

CROCKET_INLINE char *place_of(const ir_bound_port *port, size_t problem, size_t element) {
    return port->data + problem * port->problem_bytes + element * port->element_bytes;
}

/* The same element of each problem. */
CROCKET_INLINE void load_fixed(const ir_machine *m, size_t width, ir_lane_set active,
                               const ir_bound_port *port, size_t element, size_t size,
                               char *restrict out) {
    const char *restrict first = place_of(port, m->first_problem, element);
    const size_t stride = port->problem_bytes;
    if (width == 1 || !stride) {
        FOR_EACH_LANE (lane, width) {
            memcpy(out + lane * size, first, size);
        }
    } else if (active != ir_first_lanes(width)) {
        FOR_EACH_ACTIVE (lane, active) {
            memcpy(out + lane * size, first + lane * stride, size);
        }
    } else if (stride == size) {
        memcpy(out, first, width * size);
    } else {
        FOR_EACH_LANE (lane, width) {
            memcpy(out + lane * size, first + lane * stride, size);
        }
    }
}

/* The CPU's own prefetcher does not follow so many rows at once. */
CROCKET_INLINE void prefetch_rows(size_t width, const char *first, size_t stride) {
    for (size_t lane = 0; lane < width; lane++)
        __builtin_prefetch(first + lane * stride, 1);
}

CROCKET_INLINE void store_fixed(const ir_machine *m, size_t width, ir_lane_set active,
                                const ir_bound_port *port, size_t element, size_t size,
                                const char *restrict values) {
    char *restrict first = place_of(port, m->first_problem, element);
    const size_t stride = port->problem_bytes;
    if (active != ir_first_lanes(width)) {
        FOR_EACH_ACTIVE (lane, active) {
            memcpy(first + lane * stride, values + lane * size, size);
        }
    } else if (stride == size) {
        memcpy(first, values, width * size);
    } else {
        if (width > 1 && element * size % IR_CACHE_LINE == 0 &&
            element * size + PREFETCH_BYTES < stride)
            prefetch_rows(width, first + PREFETCH_BYTES, stride);
        FOR_EACH_LANE (lane, width) {
            memcpy(first + lane * stride, values + lane * size, size);
        }
    }
}

CROCKET_INLINE size_t element_at(const ir_bound_port *port, uint32_t column, size_t index) {
    return column ? index * port->width + column - 1 : index;
}

/* Out of bounds it gives 0. Lanes that go through a table in step read it once. */
CROCKET_INLINE void load(const ir_machine *m, size_t width, ir_lane_set active,
                         const ir_bound_port *port, uint32_t column, const u32 *index, size_t size,
                         char *restrict out) {
    const u32 first_index = index[width == 1 ? 0 : __builtin_ctzll(active)];
    const size_t first_element = element_at(port, column, first_index);
    if (first_element < port->limit &&
        (width == 1 || !(active & lanes_other_than(width, index, first_index)))) {
        load_fixed(m, width, active, port, first_element, size, out);
        return;
    }
    memset(out, 0, width * size);
    FOR_EACH_ACTIVE (lane, active) {
        size_t element = element_at(port, column, index[lane]);
        if (element < port->limit)
            memcpy(out + lane * size, place_of(port, m->first_problem + lane, element), size);
    }
}

CROCKET_INLINE void store(const ir_machine *m, ir_lane_set active, const ir_bound_port *port,
                          const u32 *index, size_t size, const char *values) {
    FOR_EACH_ACTIVE (lane, active) {
        if (index[lane] < port->limit)
            memcpy(place_of(port, m->first_problem + lane, index[lane]), values + lane * size,
                   size);
    }
}
