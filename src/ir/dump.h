/* Both levels of a graph as text. docs/tracing.md explains the notation. */
#pragma once

#include "ir/outline.h"
#include "util/text.h"

/* The functions that it calls come first. */
void ir_dump(text *out, const ir_outline *outline);

/* By node: the N of its %N in the dump, or 0 if it has none. */
const uint32_t *ir_dump_names(arena *memory, const ir_outline *outline);

/* By ir_region_kind and by crocket_port_kind. */
extern const char *const ir_region_names[], *const ir_port_kind_names[];
