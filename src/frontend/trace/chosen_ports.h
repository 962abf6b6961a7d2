/* The ports that the settings `derivative`, `of`, `wrt` and `only` choose. These raise. */
#pragma once

#include "ir/diff/differentiate.h"

typedef enum { NO_DERIVATIVE, FORWARD_MODE, REVERSE_MODE } derivative_mode;

derivative_mode chosen_derivative(crocket_settings settings);

/* The inputs and outputs to differentiate: those named, or else all reals. */
ir_selection differentiated_ports(arena *memory, const ir_graph *graph, crocket_settings settings);

/* Writes the ports that the kernel keeps into `ports`, and counts them. */
uint32_t kept_ports(arena *memory, const ir_graph *graph, crocket_settings settings,
                    uint32_t ports[CROCKET_MAX_PORTS]);
