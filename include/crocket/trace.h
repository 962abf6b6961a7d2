/* Write an algorithm once; crocket records it, folds it for a robot and compiles it.
 * docs/tracing.md is the guide.
 *
 * - Nothing here computes. Each call records a step of a trace, and returns handles to its results.
 * - The first error sticks to the trace. Later calls do nothing, and crocket_kernel_trace reports
 * it.
 * - Nothing is fused or reassociated afterwards. So a function ending in _add, which accumulates
 * onto its last argument with fused multiply-adds, is cheaper than a product and a sum. */
#ifndef CROCKET_TRACE_H
#define CROCKET_TRACE_H

/* Include this header. Its parts are in reading order. */
// clang-format off
#include "trace_recording.h"
#include "trace_scalars.h"
#include "trace_ports.h"
#include "trace_loops.h"
#include "trace_fields.h"
#include "trace_spatial.h"
#include "trace_robot.h"
#include "trace_parts.h"
// clang-format on

#endif
