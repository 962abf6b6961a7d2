/* The bytecode that a kernel's runs have needed so far. Threads can share it. */
#pragma once

#include "backend/cpu/bytecode.h"

typedef struct ir_bytecode_cache ir_bytecode_cache;

ir_bytecode_cache *ir_bytecode_cache_new(arena *memory);

/* Of the outline with these of its ports, which are in ascending order. The outline must last as
 * long as the cache, and so does the result. */
const ir_bytecode *ir_cached_bytecode(arena *scratch, ir_bytecode_cache *cache,
                                      const ir_outline *outline, crocket_type precision,
                                      const uint32_t *ports, uint32_t port_count);
