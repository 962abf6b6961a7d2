/* Chooses how to compile and launch a kernel without timing it. docs/performance.md has the
 * measurements behind each rule. */
#pragma once

#include "backend/kernel_source.h"

/* Fills in the precision, the layout, and whatever else `wanted` leaves at zero. */
kernel_variant choose_variant(const thread_schedule *schedule, kernel_variant wanted,
                              crocket_type precision, size_t batch, const device_buffer *buffers);
