/* From bytecode to vector code. Lanes that are not active compute what nothing reads: only their
 * writes are masked, and their indices are kept in range. Some lane is always active. */
#pragma once

#include "backend/cpu/jit/arithmetic.h"
#include "backend/cpu/jit/frame.h"
#include "backend/cpu/jit/lanes.h"

/* The memory of an array, a port or the choices of a pick. */
typedef struct {
    unsigned base;
    uint32_t offset;
    unsigned size;    /* of an element; 0 if there is no such memory now */
    bool is_on_lanes; /* each element is a vector, and otherwise a scalar */
    vec owners;       /* the lanes that were active when it was made: no others ever read it */
} storage;

/* A part of the frame. They come and go as on a stack. */
typedef struct {
    size_t end;
    storage *user;
    crocket_type type; /* these two of an array */
    uint32_t first_slot;
} frame_block;

typedef struct {
    vec rows, last_row, last_element;
} table_extent;

typedef struct {
    arena *memory;
    const ir_listing *listing;
    const jit_lane_plan *plan;
    jit_variance variance;
    vec_code *code;
    vec *values;         /* by variable */
    uint32_t *cast_from; /* by variable: the one that a cast began with, or 0 */

    bool is_on_lanes; /* whether lanes stand for anything here */
    vec active;       /* a mask, which may be the constant for all */
    size_t unpolled;  /* the work that short loops repeat */

    storage ports[CROCKET_MAX_PORTS], *arrays, *lists;
    table_extent extents[CROCKET_MAX_PORTS];
    VECTOR(frame_block) blocks;
    size_t frame_bytes;
} lowering;

typedef struct {
    const vec_code *code;
    size_t frame_bytes; /* if that is beyond 32 bits, the code is useless */
    jit_port ports[CROCKET_MAX_PORTS];
} lowered;

/* ---- lower.c ---- */

/* 8 if it computes with doubles, and otherwise 4. */
unsigned jit_lane_bytes(const ir_listing *listing);

lowered jit_lower(arena *memory, const ir_listing *listing, const jit_lane_plan *plan,
                  unsigned vector_bytes, unsigned lane_bytes);

vec value_of(lowering *l, uint32_t variable);
void lower_between(lowering *l, const ir_instruction *begin, const ir_instruction *end);

static inline const ir_variable *variable_at(const lowering *l, uint32_t variable) {
    return &l->listing->variables.at[variable];
}

static inline bool varies(const lowering *l, uint32_t variable) {
    return l->variance.variables[variable];
}

static inline vec all_lanes(lowering *l) {
    return vec_u32(l->code, UINT32_MAX);
}

/* ---- lower_loops.c ---- */

void lower_loop(lowering *l, jit_loop loop);

/* ---- lower_memory.c ---- */

/* Gives the frame's layout of the ports. */
void place_ports(lowering *l, jit_port *places);

/* For a load, a store, an array, a read, a write or a pick. Gives its value, if it has one. */
vec lower_access(lowering *l, const ir_instruction *at);

/* Stores the choices of those picks in the loop whose choices it does not change. */
void hoist_picks(lowering *l, jit_loop loop);

/* Frees the frame's blocks, but for so many. */
void release_blocks(lowering *l, uint32_t kept);
