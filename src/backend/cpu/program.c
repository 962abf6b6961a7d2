#include "backend/cpu/program.h"

#include "ir/passes/select.h"
#include "util/error.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(CROCKET_MAX_PORTS <= 64, "a set of ports is one word");

/* ---- The instruction set ---- */

/* The first that can run is the default. */
static const jit_target *const targets[] = {&jit_avx512, &jit_avx2, &jit_neon};

const jit_target *cpu_chosen_target(void) {
    const char *name = secure_getenv("CROCKET_CPU");
    const bool is_named = name && *name;
    for (size_t t = 0; t < COUNT_OF(targets); t++) {
        if (is_named && strcmp(name, targets[t]->name) != 0)
            continue;
        if (jit_can_run(targets[t]))
            return targets[t];
        if (is_named)
            raise_error(CROCKET_BAD_USAGE, "CROCKET_CPU is %s, which this processor lacks", name);
    }
    if (is_named && strcmp(name, "interpreter") != 0)
        raise_error(CROCKET_BAD_USAGE,
                    "CROCKET_CPU is \"%.40s\", but must be avx2, avx512, neon or interpreter",
                    name);
    return NULL;
}

/* ---- The cache ----
 * Entries are only ever added, so nothing takes a lock. Threads that miss at once each add their
 * own. */

typedef struct {
    const ir_outline *outline;
    const jit_target *target;
    uint64_t ports;   /* by the outline's numbers */
    uint64_t varying; /* by the call's */
    crocket_type precision;
} program_key;

typedef struct entry {
    struct entry *older;
    arena *memory;
    program_key key;
    cpu_program program;
} entry;

struct cpu_cache {
    _Atomic(entry *) newest;
};

static void release_entries(void *context) {
    cpu_cache *cache = context;
    for (entry *next = cache->newest; next;) {
        arena *memory = next->memory;
        next = next->older;
        arena_destroy(memory);
    }
}

cpu_cache *cpu_cache_new(arena *memory) {
    cpu_cache *cache = NEW(memory, cpu_cache, 1);
    arena_defer(memory, release_entries, cache);
    return cache;
}

static program_key key_of(const cpu_call *call) {
    program_key key = {call->outline, call->target, .precision = call->precision};
    for (uint32_t i = 0; i < call->port_count; i++) {
        const crocket_port_info *port = &call->outline->graph->ports.at[call->ports[i]];
        key.ports |= 1ULL << call->ports[i];
        if (call->batch > 1 && !ir_is_shared(port) &&
            (call->buffers[i].problem_stride || port->kind == CROCKET_OUTPUT))
            key.varying |= 1ULL << i;
        if (!jit_can_read(port, &call->buffers[i]))
            key.target = NULL;
    }
    key.varying = key.target ? key.varying : 0;
    return key;
}

static bool are_equal(const program_key *a, const program_key *b) {
    return a->outline == b->outline && a->target == b->target && a->ports == b->ports &&
           a->varying == b->varying && a->precision == b->precision;
}

static cpu_program compile(arena *memory, const ir_outline *outline, const program_key *key) {
    cpu_program program = {0};
    if (key->target) {
        arena *scratch = arena_child(memory);
        const ir_listing listing = ir_list_instructions(scratch, scratch, outline, key->precision);
        program.machine_code = jit_compile(memory, &listing, key->target, key->varying);
        arena_destroy(scratch);
    }
    if (!program.machine_code)
        program.bytecode = ir_decode(memory, outline, key->precision);
    return program;
}

cpu_program cpu_program_for(arena *scratch, cpu_cache *cache, const cpu_call *call) {
    const program_key key = key_of(call);
    for (const entry *known = cache->newest; known; known = known->older)
        if (are_equal(&known->key, &key))
            return known->program;

    const ir_graph *graph = call->outline->graph;
    const ir_outline *wanted = call->port_count < graph->ports.count
                                   ? ir_select_ports(scratch, graph, call->ports, call->port_count)
                                   : call->outline;
    arena **unclaimed = arena_create_pending(scratch);
    entry *fresh = NEW(*unclaimed, entry, 1);
    *fresh = (entry){NULL, *unclaimed, key, compile(*unclaimed, wanted, &key)};
    *unclaimed = NULL;
    while (!atomic_compare_exchange_weak(&cache->newest, &fresh->older, fresh))
        continue;
    return fresh->program;
}

/* ---- Running ---- */

void cpu_run(arena *scratch, cpu_program program, size_t batch, const crocket_buffer *buffers,
             ir_listener listener, interrupt_poller *poller) {
    if (program.machine_code)
        jit_run(scratch, program.machine_code, batch, buffers, poller);
    else
        ir_run_with_listener(scratch, program.bytecode, batch, buffers, listener, poller);
}

size_t cpu_workspace_bytes(cpu_program program, size_t batch) {
    return program.machine_code ? jit_workspace_bytes(program.machine_code)
                                : ir_workspace_bytes(program.bytecode, batch);
}

void cpu_run_in(void *workspace, cpu_program program, size_t batch, const crocket_buffer *buffers,
                interrupt_poller *poller) {
    if (program.machine_code)
        jit_run_in(workspace, program.machine_code, batch, buffers, poller);
    else
        ir_run_in(workspace, program.bytecode, batch, buffers, poller);
}
