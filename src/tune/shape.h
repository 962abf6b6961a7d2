/* What a launch must have in common with another to share its kernel. */
#pragma once

#include "backend/cuda/kernel_source.h"

typedef enum {
    LAYOUT_ROWS,    /* dense */
    LAYOUT_COLUMNS, /* a problem stride of 1 */
    LAYOUT_SHARED,  /* one dense row for all */
    LAYOUT_SPACED,  /* dense rows at some other distance */
    LAYOUT_STRIDED, /* anything else */
    LAYOUT_ABSENT,  /* an output that is not wanted */
} port_layout;

typedef struct {
    crocket_type precision;
    size_t batch;
    uint8_t layouts[CROCKET_MAX_PORTS];
    /* Of the device. */
    int architecture;
    unsigned multiprocessors, shared_bytes; /* the second is per block */
} launch_shape;

port_layout layout_of(const crocket_port_info *port, const crocket_buffer *buffer);

/* Every port in one of the public layouts, unless it is shared, or often is. */
launch_shape uniform_shape(const ir_graph *graph, crocket_type precision, size_t batch,
                           crocket_layout layout);

/* Strides of that layout, without an address. */
device_buffer typical_strides(const crocket_port_info *port, port_layout layout, size_t batch);

/* "rows", or "rows, qd shared" for the ports that differ from the last. */
const char *describe_layouts(arena *memory, const ir_graph *graph, const launch_shape *shape);

/* Batch sizes are tuned by ranges, each four times as wide as the one before. */
enum { RANGE_COUNT = 8 };
unsigned range_of(size_t batch);
size_t last_of_range(unsigned range); /* SIZE_MAX for the last range */
