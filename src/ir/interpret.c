/* Divides a batch into groups of lanes, and gives each thread a machine to run them on. */
#include "ir/interpret.h"

#include "util/cores.h"

/* Larger slots would not stay in a core's own cache. */
enum { MOST_BYTES_OF_MANY_LANES = 1 << 20 };

typedef struct {
    arena *scratch;
    ir_machine blank;
    size_t batch;
} assignment;

static ir_bound_port bind_port(const crocket_port_info *port, const crocket_buffer *buffer,
                               crocket_type precision) {
    size_t size = ir_port_size(port, precision);
    uint32_t rows = port->kind == CROCKET_TABLE ? *buffer->rows : 1;
    size_t limit = port->width * rows;
    if (limit > UINT32_MAX) /* the whole rows that an index can reach */
        limit = UINT32_MAX / port->width * port->width;
    return (ir_bound_port){buffer->data,
                           ir_is_shared(port) ? 0 : buffer->problem_stride * size,
                           buffer->element_stride * size,
                           port->width,
                           limit,
                           rows};
}

static size_t bytes_per_lane(const ir_bytecode *code) {
    size_t bytes = 0;
    for (crocket_type type = CROCKET_F32; type <= CROCKET_U32; type++)
        bytes += code->slot_counts[type] * ir_type_size(type);
    return bytes;
}

static size_t lanes_for(const ir_bytecode *code, size_t batch) {
    if (batch == 1)
        return 1;
    bool has_room = bytes_per_lane(code) * IR_MANY_LANES <= MOST_BYTES_OF_MANY_LANES;
    return batch > 2 * IR_FEW_LANES && has_room ? IR_MANY_LANES : IR_FEW_LANES;
}

static void fill_constants(const ir_machine *m) {
    for (uint32_t c = 0; c < m->code->constants.count; c++) {
        const ir_preset constant = m->code->constants.at[c];
        const size_t first = constant.slot * m->lanes, end = first + m->lanes;
        for (size_t i = first; i < end; i++)
            switch (constant.type) {
            case CROCKET_F32: m->f32[i] = constant.cell.f32; break;
            case CROCKET_F64: m->f64[i] = constant.cell.f64; break;
            default: m->u32[i] = constant.cell.u32;
            }
    }
}

static void *new_machine(void *context) {
    const assignment *a = context;
    ir_machine *m = arena_copy(a->scratch, &a->blank, 1, sizeof *m);
    char *room = NEW(a->scratch, char, bytes_per_lane(m->code) * m->lanes + IR_CACHE_LINE);
    m->f64 = (double *)(room + -(uintptr_t)room % IR_CACHE_LINE);
    m->f32 = (float *)(m->f64 + m->code->slot_counts[CROCKET_F64] * m->lanes);
    m->u32 = (uint32_t *)(m->f32 + m->code->slot_counts[CROCKET_F32] * m->lanes);
    fill_constants(m);
    return m;
}

static void run_group(void *context, void *own_machine, size_t group) {
    ir_machine *m = own_machine;
    m->first_problem = group * m->lanes;
    size_t left = ((const assignment *)context)->batch - m->first_problem;
    ir_execute(m, ir_first_lanes(left < m->lanes ? left : m->lanes));
}

void ir_run_bytecode(arena *memory, const ir_bytecode *code, ir_vectors vectors, size_t batch,
                     const crocket_buffer *buffers) {
    ir_bound_port ports[CROCKET_MAX_PORTS];
    for (uint32_t p = 0; p < code->port_count; p++)
        ports[p] = bind_port(&code->ports[p], &buffers[p], code->precision);
    size_t lanes = lanes_for(code, batch);
    assignment a = {memory, {code, ports, vectors, .lanes = lanes}, batch};
    share_among_cores((batch + lanes - 1) / lanes, new_machine, run_group, &a);
}

void ir_interpret(arena *memory, const ir_outline *outline, crocket_type precision, size_t batch,
                  const crocket_buffer *buffers) {
    arena *scratch = arena_child(memory);
    ir_run_bytecode(scratch, ir_decode(scratch, outline, precision), ir_best_vectors(), batch,
                    buffers);
    arena_destroy(scratch);
}
