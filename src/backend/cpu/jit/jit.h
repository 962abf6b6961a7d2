/* Machine code for the CPU, made at run time, with the interpreter's bits. docs/cpu.md has a tour.
 *
 *     lanes.c       decides whether lanes stand for problems, or for the rounds of a loop
 *     varying.c     finds the values that differ between them
 *     lower*.c      turn the bytecode into vector code
 *     schedule.c    drops what is dead
 *     registers.c   gives its values registers
 *     x86.c         encodes its instructions, as does aarch64.c
 *     pages.c       makes them executable
 *     run.c         moves the ports in and out, and calls them */
#pragma once

#include "backend/cpu/jit/lanes.h"
#include "backend/cpu/jit/target.h"

typedef struct {
    const void *constants;
    const jit_target *target;
    unsigned problems; /* in a group, which is one call of the entry */
    unsigned lane_bytes;
    size_t frame_bytes;
    jit_text text; /* its bytes lie in pages of their own */
    double work;   /* a guess at the instructions for one problem */

    crocket_type precision;
    uint32_t port_count;
    const crocket_port_info *ports;
    jit_port places[CROCKET_MAX_PORTS];
    _Atomic double *seconds_per_problem; /* on one core in the last run, which guides the next */
} jit_program;

/* ---- compile.c ---- */

/* Whether this processor runs the target's code. */
bool jit_can_run(const jit_target *target);

/* For a batch, `ports` has a bit for each port that differs between problems; for one problem it
 * has none. Null if the code would be too large, or the system allows no executable memory. */
const jit_program *jit_compile(arena *memory, const ir_listing *listing, const jit_target *target,
                               uint64_t ports);

/* The same with the lanes' use given. */
const jit_program *jit_compile_planned(arena *memory, const ir_listing *listing,
                                       const jit_target *target, const jit_lane_plan *plan);

/* ---- pages.c ---- */

/* A copy in pages that can be read and executed, and never written again; or null if the system
 * refuses. They last as long as `memory`. */
const uint8_t *jit_map_text(arena *memory, const uint8_t *bytes, size_t count);

/* ---- run.c ---- */

/* Machine code reads a table or a shared port in place, so that must be dense and not huge. */
bool jit_can_read(const crocket_port_info *port, const crocket_buffer *buffer);

/* There is a buffer per port. If the poller stops the run, the outputs mean nothing. */
void jit_run(arena *scratch, const jit_program *program, size_t batch,
             const crocket_buffer *buffers, interrupt_poller *poller);

/* The same on this thread alone, and without allocating. The workspace starts as zeros, and can
 * serve one run after another. */
size_t jit_workspace_bytes(const jit_program *program);
void jit_run_in(void *workspace, const jit_program *program, size_t batch,
                const crocket_buffer *buffers, interrupt_poller *poller);
