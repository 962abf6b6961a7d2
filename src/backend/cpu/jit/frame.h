/* The frame is the memory that generated code works in. It starts with this header. The ports, the
 * arrays and the tables of picks follow it, and the spilled registers have memory of their own. */
#pragma once

#include "util/interrupt.h"

#include <crocket/crocket.h>

enum { JIT_MOST_VECTOR_BYTES = 64, JIT_MOST_REGISTERS = 32 };

/* The length of a table, and the last indices that may be read: row 0 of an empty one is zeros. */
typedef struct {
    uint32_t rows, last_row, last_element;
} jit_extent;

typedef struct jit_frame {
    int32_t fuel;                          /* instructions, until the code calls `poll` */
    bool (*poll)(struct jit_frame *frame); /* refuels, and gives whether to stop */
    interrupt_poller *poller;
    /* By port, for those that are read where they are. */
    const void *data[CROCKET_MAX_PORTS];
    jit_extent extents[CROCKET_MAX_PORTS];
    /* Keeps the registers during a poll, and serves an instruction that goes through memory. */
    _Alignas(JIT_MOST_VECTOR_BYTES) char saved[JIT_MOST_REGISTERS * JIT_MOST_VECTOR_BYTES];
} jit_frame;

/* All three start on a multiple of JIT_MOST_VECTOR_BYTES. */
typedef void jit_entry(jit_frame *frame, const void *constants, void *spills);

/* Where the code finds a port. The runner copies a problem's own ports into the frame and out of
 * it, so the code knows no strides. What all problems share, it reads in place. */
typedef struct {
    uint32_t offset;  /* in the frame; for a table, of a row of zeros */
    bool is_on_lanes; /* each element is a vector, and otherwise a scalar */
    bool is_read;     /* or it is an output that may keep some of its old values */
} jit_port;
