/* Entries are only ever added, so nothing takes a lock. Threads that miss at once each add their
 * own. */
#include "backend/cpu/bytecode_cache.h"

#include "ir/passes/select.h"

#include <stdatomic.h>

_Static_assert(CROCKET_MAX_PORTS <= 64, "a set of ports is one word");

typedef struct entry {
    struct entry *older;
    arena *memory;
    const ir_outline *outline;
    crocket_type precision;
    uint64_t port_set;
    const ir_bytecode *code;
} entry;

struct ir_bytecode_cache {
    _Atomic(entry *) newest;
};

static void release_entries(void *context) {
    ir_bytecode_cache *cache = context;
    for (entry *next = cache->newest; next;) {
        arena *memory = next->memory;
        next = next->older;
        arena_destroy(memory);
    }
}

ir_bytecode_cache *ir_bytecode_cache_new(arena *memory) {
    ir_bytecode_cache *cache = NEW(memory, ir_bytecode_cache, 1);
    arena_defer(memory, release_entries, cache);
    return cache;
}

const ir_bytecode *ir_cached_bytecode(arena *scratch, ir_bytecode_cache *cache,
                                      const ir_outline *outline, crocket_type precision,
                                      const uint32_t *ports, uint32_t port_count) {
    uint64_t port_set = 0;
    for (uint32_t p = 0; p < port_count; p++)
        port_set |= 1ULL << ports[p];
    for (const entry *known = cache->newest; known; known = known->older)
        if (known->outline == outline && known->precision == precision &&
            known->port_set == port_set)
            return known->code;

    const ir_outline *wanted = port_count < outline->graph->ports.count
                                   ? ir_select_ports(scratch, outline->graph, ports, port_count)
                                   : outline;
    arena **unclaimed = arena_create_pending(scratch);
    entry *fresh = NEW(*unclaimed, entry, 1);
    *fresh = (entry){NULL,      *unclaimed, outline,
                     precision, port_set,   ir_decode(*unclaimed, wanted, precision)};
    *unclaimed = NULL;
    while (!atomic_compare_exchange_weak(&cache->newest, &fresh->older, fresh))
        continue;
    return fresh->code;
}
