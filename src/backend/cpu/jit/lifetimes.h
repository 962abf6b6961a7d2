/* When each value of vector code is needed. */
#pragma once

#include "backend/cpu/jit/vector_code.h"

#define NEVER UINT32_MAX

/* Of an instruction, and of the value that it gives. Times are positions in the code. */
typedef struct {
    uint32_t first_use;
    uint32_t next_use[3]; /* of each operand, after this one */
    /* Its last use, or the REPEAT of a loop that needs it in every round. For an IF or a LOOP, its
     * END or its REPEAT. */
    uint32_t end;
    union {
        vec next_to_end;   /* another value that lasts until the same REPEAT */
        uint32_t pressure; /* of a LOOP: the most values of its own that it needs at once */
    };
    vec first_to_end; /* of a REPEAT */
} vec_lifetime;

/* Of code that has been scheduled. */
const vec_lifetime *vec_find_lifetimes(arena *memory, const vec_code *code);
