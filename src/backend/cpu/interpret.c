/* Divides a batch into groups of lanes, and gives each thread a machine to run them on. */
#include "backend/cpu/interpret.h"

#include "backend/cpu/lane_ops.h"
#include "util/cores.h"

/* Larger slots would not stay in a core's own cache. */
enum { MOST_BYTES_OF_MANY_LANES = 1 << 20 };

/* Past this, large arrays make a thread take one problem at a time. */
enum { MOST_BYTES_OF_FEW_LANES = 1 << 26 };

typedef struct {
    ir_machine blank;
    size_t batch;
    interrupt_poller *poller;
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

static size_t lanes_for(const ir_bytecode *code, size_t batch, size_t threads) {
    if (batch == 1 || bytes_per_lane(code) * IR_FEW_LANES > MOST_BYTES_OF_FEW_LANES)
        return 1;
    bool has_room = bytes_per_lane(code) * IR_MANY_LANES <= MOST_BYTES_OF_MANY_LANES;
    return batch > 2 * IR_FEW_LANES * threads && has_room ? IR_MANY_LANES : IR_FEW_LANES;
}

CROCKET_INLINE void fill_lanes(const ir_machine *m, size_t width, ir_preset constant,
                               size_t first) {
    switch (constant.type) {
    case CROCKET_F32: fill_f32(width, m->f32 + first, constant.cell.f32); break;
    case CROCKET_F64: fill_f64(width, m->f64 + first, constant.cell.f64); break;
    default: fill_u32(width, m->u32 + first, constant.cell.u32);
    }
}

/* A width that is known makes vector stores. */
static void fill_constants(const ir_machine *m) {
    for (uint32_t c = 0; c < m->code->constants.count; c++) {
        const ir_preset constant = m->code->constants.at[c];
        if (m->lanes == 1)
            fill_lanes(m, 1, constant, constant.slot);
        for (size_t lane = 0; lane + IR_FEW_LANES <= m->lanes; lane += IR_FEW_LANES)
            fill_lanes(m, IR_FEW_LANES, constant, constant.slot * m->lanes + lane);
    }
}

/* A workspace is the machine, its meter, and then its slots from the next cache line on. */
static size_t workspace_bytes(const ir_bytecode *code, size_t lanes) {
    return sizeof(ir_machine) + sizeof(ir_meter) + IR_CACHE_LINE + bytes_per_lane(code) * lanes;
}

static void build_machine(void *context, void *workspace) {
    ir_machine *m = workspace;
    const assignment *a = context;
    *m = a->blank;
    m->meter = (ir_meter *)(m + 1);
    m->meter->poller = a->poller;
    char *room = (char *)(m->meter + 1);
    m->f64 = (double *)(room + -(uintptr_t)room % IR_CACHE_LINE);
    m->f32 = (float *)(m->f64 + m->code->slot_counts[CROCKET_F64] * m->lanes);
    m->u32 = (uint32_t *)(m->f32 + m->code->slot_counts[CROCKET_F32] * m->lanes);
    fill_constants(m);
}

static void run_group(void *context, void *own_machine, size_t group) {
    ir_machine *m = own_machine;
    m->first_problem = group * m->lanes;
    size_t left = ((const assignment *)context)->batch - m->first_problem;
    ir_execute(m, ir_first_lanes(left < m->lanes ? left : m->lanes));
}

static void bind_ports(const ir_bytecode *code, const crocket_buffer *buffers,
                       ir_bound_port *ports) {
    for (uint32_t p = 0; p < code->port_count; p++)
        ports[p] = bind_port(&code->ports[p], &buffers[p], code->precision);
}

void ir_run_interruptibly(arena *memory, const ir_bytecode *code, ir_vectors vectors, size_t batch,
                          const crocket_buffer *buffers, interrupt_poller *poller) {
    ir_bound_port ports[CROCKET_MAX_PORTS];
    bind_ports(code, buffers, ports);
    bool is_divisible = batch > IR_FEW_LANES;
    size_t threads = is_divisible ? threads_worth(*code->seconds_per_problem * (double)batch) : 1,
           lanes = lanes_for(code, batch, threads);
    assignment a = {{code, ports, vectors, .lanes = lanes}, batch, poller};
    const task_list groups = {(batch + lanes - 1) / lanes, workspace_bytes(code, lanes),
                              build_machine, run_group, &a};
    double seconds_per_group = share_interruptibly(memory, &groups, threads, poller);
    if (is_divisible)
        *code->seconds_per_problem = seconds_per_group / (double)lanes;
}

static void run_in_turn(void *workspace, ir_machine blank, size_t batch,
                        const crocket_buffer *buffers, interrupt_poller *poller) {
    ir_bound_port ports[CROCKET_MAX_PORTS];
    bind_ports(blank.code, buffers, ports);
    assignment a = {blank, batch, poller};
    a.blank.ports = ports;
    a.blank.vectors = ir_best_vectors();
    build_machine(&a, workspace);
    for (size_t group = 0; group * blank.lanes < batch && !(group && should_stop(poller)); group++)
        run_group(&a, workspace, group);
}

size_t ir_workspace_bytes(const ir_bytecode *code, size_t batch) {
    return workspace_bytes(code, lanes_for(code, batch, 1));
}

void ir_run_in(void *workspace, const ir_bytecode *code, size_t batch,
               const crocket_buffer *buffers, interrupt_poller *poller) {
    run_in_turn(workspace, (ir_machine){code, .lanes = lanes_for(code, batch, 1)}, batch, buffers,
                poller);
}

void ir_run_with_listener(arena *memory, const ir_bytecode *code, size_t batch,
                          const crocket_buffer *buffers, ir_listener listener,
                          interrupt_poller *poller) {
    if (listener.report && code->labels.count)
        run_in_turn(NEW(memory, char, workspace_bytes(code, 1)),
                    (ir_machine){code, .lanes = 1, .listener = &listener}, batch, buffers, poller);
    else
        ir_run_interruptibly(memory, code, ir_best_vectors(), batch, buffers, poller);
}

void ir_run_bytecode(arena *memory, const ir_bytecode *code, ir_vectors vectors, size_t batch,
                     const crocket_buffer *buffers) {
    ir_run_interruptibly(memory, code, vectors, batch, buffers, NULL);
}

void ir_interpret(arena *memory, const ir_outline *outline, crocket_type precision, size_t batch,
                  const crocket_buffer *buffers) {
    arena *scratch = arena_child(memory);
    ir_run_bytecode(scratch, ir_decode(scratch, outline, precision), ir_best_vectors(), batch,
                    buffers);
    arena_destroy(scratch);
}
