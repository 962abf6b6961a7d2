/* Makes up problems for a program, and has the interpreter answer them. */
#include "tune/problem_pool.h"

#include "backend/cpu/interpret.h"
#include "frontend/model/model.h"
#include "util/clock.h"

#include <math.h>
#include <string.h>

enum { RANDOM_TABLE_ROWS = 8, FEWEST_PROBLEMS = 7 };

static double random_element(const crocket_robot *robot, const crocket_port_info *port,
                             size_t element, uint64_t *seed) {
    return port->is_configuration ? random_position(robot, (int)element, seed)
                                  : random_between(seed, -1, 1);
}

/* It may be very large, so doubles are not copied. */
static const void *table_of_reals(arena *memory, const double *values, size_t count,
                                  crocket_type type) {
    if (type == CROCKET_F64)
        return values;
    float *floats = NEW(memory, float, count);
    for (size_t i = 0; i < count; i++)
        floats[i] = (float)values[i];
    return floats;
}

static crocket_buffer make_input(const problem_pool *pool, uint32_t p, bool is_shared,
                                 crocket_samples given) {
    const crocket_port_info *port = &graph_of_program(pool->program)->ports.at[p];
    crocket_type type = ir_resolve(port->type, pool->precision);
    given = given.count ? given : port->typical;
    uint32_t *rows = NEW(pool->memory, uint32_t, 1);
    if (port->kind == CROCKET_TABLE)
        *rows = given.count ? (uint32_t)given.count : RANDOM_TABLE_ROWS;
    else
        *rows = is_shared ? 1 : (uint32_t)pool->size;
    size_t stride = is_shared ? 0 : port->width;
    if (port->kind == CROCKET_TABLE && given.count && (type == CROCKET_F32 || type == CROCKET_F64))
        return (crocket_buffer){
            (void *)table_of_reals(pool->memory, given.values, *rows * port->width, type), stride,
            1, rows};
    void *data = arena_zeroed(pool->memory, *rows * port->width, ir_type_size(type));
    uint64_t seed = p;
    for (size_t i = 0; i < *rows * port->width; i++) {
        double value = given.count
                           ? given.values[i % (given.count * port->width)]
                           : random_element(pool->program->robot, port, i % port->width, &seed);
        ir_cell_store(data, i, type, ir_cell_from_double(value, type));
    }
    return (crocket_buffer){data, stride, 1, rows};
}

problem_pool pool_new(arena *memory, const kernel_program *program, const launch_shape *shape,
                      const crocket_samples *samples, size_t size) {
    const ir_graph *graph = graph_of_program(program);
    problem_pool pool = {memory,
                         program,
                         shape->precision,
                         size,
                         NEW(memory, crocket_buffer, graph->ports.count),
                         NEW(memory, crocket_buffer *, program->formulation_count)};
    for (uint32_t p = 0; graph->ports.at[p].kind != CROCKET_OUTPUT; p++) {
        bool is_shared = !typical_strides(&graph->ports.at[p], shape->layouts[p], 1).problem_stride;
        pool.inputs[p] =
            make_input(&pool, p, is_shared, samples ? samples[p] : (crocket_samples){0});
    }
    return pool;
}

static uint32_t place_of_formulation(const problem_pool *pool, const char *name) {
    uint32_t place = 0;
    while (strcmp(pool->program->formulations[place].name, name) != 0)
        place++;
    return place;
}

/* The pool's inputs, and outputs full of poison. */
static crocket_buffer *blank_buffers(const problem_pool *pool) {
    const ir_graph *graph = graph_of_program(pool->program);
    crocket_buffer *buffers =
        arena_copy(pool->memory, pool->inputs, graph->ports.count, sizeof *buffers);
    for (uint32_t p = 0; p < graph->ports.count; p++) {
        const crocket_port_info *port = &graph->ports.at[p];
        size_t bytes = pool->size * port->width * ir_port_size(port, pool->precision);
        if (port->kind == CROCKET_OUTPUT)
            buffers[p] =
                crocket_in_rows(memset(NEW(pool->memory, char, bytes), 0xFF, bytes), port->width);
    }
    return buffers;
}

static void answer_range(const problem_pool *pool, const ir_bytecode *code,
                         const crocket_buffer *buffers, size_t first, size_t count) {
    const ir_graph *graph = graph_of_program(pool->program);
    arena *scratch = arena_child(pool->memory);
    crocket_buffer *moved = arena_copy(scratch, buffers, graph->ports.count, sizeof *moved);
    for (uint32_t p = 0; p < graph->ports.count; p++)
        moved[p].data =
            (char *)moved[p].data +
            first * moved[p].problem_stride * ir_port_size(&graph->ports.at[p], pool->precision);
    ir_run_bytecode(scratch, code, ir_best_vectors(), count, moved);
    arena_destroy(scratch);
}

/* Answers ever longer runs of problems, while the next is likely to end in time. Gives how many. */
static size_t answer(problem_pool *pool, uint32_t place, double seconds) {
    const traced_formulation *form = &pool->program->formulations[place];
    arena *scratch = arena_child(pool->memory);
    const ir_bytecode *code =
        ir_decode(scratch, form->unrolled ? form->unrolled : form->rolled, pool->precision);
    pool->answers[place] = blank_buffers(pool);
    size_t done = 0, goal = isinf(seconds) ? pool->size : FEWEST_PROBLEMS;
    for (double start = clock_seconds();
         done < pool->size && (!done || 3 * (clock_seconds() - start) < seconds); goal *= 3) {
        size_t end = goal < pool->size ? goal : pool->size;
        answer_range(pool, code, pool->answers[place], done, end - done);
        done = end;
    }
    arena_destroy(scratch);
    return done;
}

void pool_answer_in_time(problem_pool *pool, const char *formulation, double seconds) {
    pool->size = answer(pool, place_of_formulation(pool, formulation), seconds);
}

const crocket_buffer *pool_answers(problem_pool *pool, const char *formulation) {
    uint32_t place = place_of_formulation(pool, formulation);
    if (!pool->answers[place])
        answer(pool, place, INFINITY);
    return pool->answers[place];
}
