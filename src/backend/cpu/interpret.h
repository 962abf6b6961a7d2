/* Runs a graph, rolled or unrolled, on the CPU. It defines what emitted code must compute. */
#pragma once

#include "backend/cpu/execute.h"

/* There is a buffer per port. */
void ir_run_bytecode(arena *memory, const ir_bytecode *code, ir_vectors vectors, size_t batch,
                     const crocket_buffer *buffers);

/* The same, until the poller stops it. */
void ir_run_interruptibly(arena *memory, const ir_bytecode *code, ir_vectors vectors, size_t batch,
                          const crocket_buffer *buffers, interrupt_poller *poller);

/* The same, but a listener whose `report` is not null hears the probes. The problems then run one
 * after another on this thread. */
void ir_run_with_listener(arena *memory, const ir_bytecode *code, size_t batch,
                          const crocket_buffer *buffers, ir_listener listener,
                          interrupt_poller *poller);

/* The same on this thread alone, without probes, and without allocating. The workspace starts as
 * zeros, and can serve one run after another. */
size_t ir_workspace_bytes(const ir_bytecode *code, size_t batch);
void ir_run_in(void *workspace, const ir_bytecode *code, size_t batch,
               const crocket_buffer *buffers, interrupt_poller *poller);

/* Decodes and runs, for a graph that runs once. `precision` is CROCKET_F32 or CROCKET_F64. */
void ir_interpret(arena *memory, const ir_outline *outline, crocket_type precision, size_t batch,
                  const crocket_buffer *buffers);
