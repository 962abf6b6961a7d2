#include "tune/problem_pool.h"

#include "backend/cpu/interpret.h"
#include "frontend/model/model.h"
#include <string.h>

enum { RANDOM_TABLE_ROWS = 8 };

static double random_element(const crocket_robot *robot, const crocket_port_info *port,
                             size_t element, uint64_t *seed) {
    return port->is_configuration ? random_position(robot, (int)element, seed)
                                  : random_between(seed, -1, 1);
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
    void *data = arena_zeroed(pool->memory, *rows * port->width, ir_type_size(type));
    uint64_t seed = p;
    for (size_t i = 0; i < *rows * port->width; i++) {
        double value = given.count
                           ? given.values[i % (given.count * port->width)]
                           : random_element(pool->program->robot, port, i % port->width, &seed);
        ir_cell_store(data, i, type, ir_cell_from_double(value, type));
    }
    return (crocket_buffer){data, is_shared ? 0 : port->width, 1, rows};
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

const crocket_buffer *pool_answers(problem_pool *pool, const char *formulation) {
    const ir_graph *graph = graph_of_program(pool->program);
    const traced_formulation *form = pool->program->formulations;
    while (strcmp(form->name, formulation) != 0)
        form++;
    crocket_buffer **answers = &pool->answers[form - pool->program->formulations];
    if (*answers)
        return *answers;
    crocket_buffer *buffers =
        arena_copy(pool->memory, pool->inputs, graph->ports.count, sizeof *buffers);
    for (uint32_t p = 0; p < graph->ports.count; p++) {
        const crocket_port_info *port = &graph->ports.at[p];
        size_t bytes = pool->size * port->width * ir_port_size(port, pool->precision);
        if (port->kind == CROCKET_OUTPUT)
            buffers[p] =
                crocket_in_rows(memset(NEW(pool->memory, char, bytes), 0xFF, bytes), port->width);
    }
    ir_interpret(pool->memory, form->unrolled ? form->unrolled : form->rolled, pool->precision,
                 pool->size, buffers);
    return *answers = buffers;
}
