/* A listing with its buffers, as the tests hand it to a program for another processor, and get it
 * back. Both sides are little-endian with 64-bit pointers, so structs go as they are. */
#pragma once

#include "backend/cpu/jit/jit.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    ir_listing listing;
    jit_lane_plan plan;
    size_t batch;
    crocket_buffer buffers[CROCKET_MAX_PORTS];
    size_t bytes[CROCKET_MAX_PORTS];
} machine_job;

/* It writes if `memory` is null. */
typedef struct {
    FILE *file;
    arena *memory;
} job_stream;

/* Gives the data, or else what was read in its place. */
static inline void *exchange(job_stream s, const void *data, size_t bytes) {
    void *own = s.memory ? NEW(s.memory, char, bytes) : (void *)data;
    if (bytes && (s.memory ? fread(own, bytes, 1, s.file) : fwrite(own, bytes, 1, s.file)) != 1)
        abort();
    return own;
}

#define EXCHANGE(s, pointer, count) ((pointer) = exchange(s, pointer, (count) * sizeof *(pointer)))

static inline machine_job *exchange_job(job_stream s, machine_job *own) {
    EXCHANGE(s, own, 1);
    EXCHANGE(s, own->listing.variables.at, own->listing.variables.count);
    EXCHANGE(s, own->listing.loops.at, own->listing.loops.count);
    EXCHANGE(s, own->plan.loops, own->listing.loops.count);
    ir_bytecode *code = EXCHANGE(s, own->listing.code, 1);
    EXCHANGE(s, code->instructions.at, code->instructions.count);
    EXCHANGE(s, code->windows.at, code->windows.count);
    EXCHANGE(s, code->lists.at, code->lists.count);
    for (uint32_t i = 0; i < code->lists.count; i++)
        EXCHANGE(s, code->lists.at[i].at, code->lists.at[i].count);
    EXCHANGE(s, code->ports, code->port_count);
    for (uint32_t p = 0; p < code->port_count; p++) {
        own->buffers[p].data = exchange(s, own->buffers[p].data, own->bytes[p]);
        EXCHANGE(s, own->buffers[p].rows, 1);
    }
    return own;
}
