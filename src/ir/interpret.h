/* Runs a graph, rolled or unrolled, on the CPU. It defines what emitted code must compute. */
#pragma once

#include "ir/outline.h"

/* `precision` is CROCKET_F32 or CROCKET_F64, and there is a buffer per port. */
void ir_interpret(arena *memory, const ir_outline *outline, crocket_type precision, size_t batch,
                  const crocket_buffer *buffers);
