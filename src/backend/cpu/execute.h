/* Runs bytecode on a group of problems, side by side as lanes. */
#pragma once

#include "backend/cpu/bytecode.h"
#include "util/interrupt.h"

/* A group has one lane, or one of these numbers. */
enum { IR_FEW_LANES = 16, IR_MANY_LANES = 64 };
typedef uint64_t ir_lane_set;

static inline ir_lane_set ir_first_lanes(size_t count) {
    return count < IR_MANY_LANES ? (1ULL << count) - 1 : ~0ULL;
}

enum { IR_CACHE_LINE = 64 };

/* The instructions of the CPU that do the work. Both give the same results. */
typedef enum { IR_BASELINE, IR_AVX2 } ir_vectors;

ir_vectors ir_best_vectors(void);

typedef struct {
    char *data;
    size_t problem_bytes, element_bytes; /* strides */
    size_t width;
    size_t limit; /* the number of elements that an index can reach */
    uint32_t rows;
} ir_bound_port;

/* One thread's count of its work, by which it knows when to consult the poller. */
typedef struct {
    interrupt_poller *poller;
    size_t instructions; /* since it last did */
} ir_meter;

/* Who is told of each probe that a problem passes. */
typedef struct {
    void (*report)(void *context, const char *label, size_t problem, double value);
    void *context;
} ir_listener;

typedef struct {
    const ir_bytecode *code;
    const ir_bound_port *ports;
    ir_vectors vectors;
    size_t lanes, first_problem;
    /* By slot, then by lane. */
    float *f32;
    double *f64;
    uint32_t *u32;
    ir_meter *meter;
    const ir_listener *listener; /* or null */
} ir_machine;

/* The slots of constants must have been filled, and slot 0 zeroed. Lanes that are not active touch
 * no port. If the poller says stop, the loops end early and the outputs mean nothing. */
void ir_execute(const ir_machine *machine, ir_lane_set active);
