/* What the CPU runs for one kind of call: machine code where it can, and otherwise bytecode. */
#pragma once

#include "backend/cpu/interpret.h"
#include "backend/cpu/jit/jit.h"

/* The one that $CROCKET_CPU names, or else the best for this processor. Null stands for the
 * interpreter. Raises if the variable names one that cannot run here. */
const jit_target *cpu_chosen_target(void);

/* One of the two is null. */
typedef struct {
    const jit_program *machine_code;
    const ir_bytecode *bytecode;
} cpu_program;

typedef struct {
    const ir_outline *outline; /* it must last as long as the cache */
    crocket_type precision;
    const jit_target *target;
    const uint32_t *ports; /* those of the outline's that the call has, in ascending order */
    uint32_t port_count;
    size_t batch;
    const crocket_buffer *buffers; /* for those ports */
} cpu_call;

/* The programs that a kernel's runs have needed so far. Threads can share it. */
typedef struct cpu_cache cpu_cache;

cpu_cache *cpu_cache_new(arena *memory);

/* It lasts as long as the cache. It also serves other calls that differ only in addresses, in the
 * size of a batch of several, and in tables that jit_can_read accepts. */
cpu_program cpu_program_for(arena *scratch, cpu_cache *cache, const cpu_call *call);

/* Only bytecode has probes for the listener. */
void cpu_run(arena *scratch, cpu_program program, size_t batch, const crocket_buffer *buffers,
             ir_listener listener, interrupt_poller *poller);

/* The same on this thread alone, without probes, and without allocating. The workspace starts as
 * zeros, and can serve one run after another. */
size_t cpu_workspace_bytes(cpu_program program, size_t batch);
void cpu_run_in(void *workspace, cpu_program program, size_t batch, const crocket_buffer *buffers,
                interrupt_poller *poller);
