/* Distinct problems in host memory, and the interpreter's answers to them. */
#pragma once

#include "tune/program.h"
#include "tune/shape.h"

typedef struct {
    arena *memory;
    const kernel_program *program;
    crocket_type precision;
    size_t size;
    crocket_buffer *inputs;   /* by port, as rows; `rows` counts them for every kind of input */
    crocket_buffer **answers; /* by formulation, once asked for */
} problem_pool;

/* An input takes its samples in turn, or else seeded random values. */
problem_pool pool_new(arena *memory, const kernel_program *program, const launch_shape *shape,
                      const crocket_samples *samples, size_t size);

/* Shrinks a new pool to the problems that the interpreter answers in about `seconds`, but not below
 * a few. */
void pool_answer_in_time(problem_pool *pool, const char *formulation, double seconds);

/* By port. An element that is never stored keeps the device's poison. */
const crocket_buffer *pool_answers(problem_pool *pool, const char *formulation);
