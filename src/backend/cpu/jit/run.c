/* Runs a batch group by group. A workspace is a frame, and then the spilled registers. */
#include "backend/cpu/jit/jit.h"

#include "backend/cpu/jit/staging.h"
#include "util/cores.h"

#include <math.h>

/* In instructions: between two looks at the poller, which is well under a millisecond; and in a
 * task, so that threads seldom meet at its counter. */
enum { FUEL = 1 << 19, TASK_WORK = 1 << 15 };

typedef struct {
    const jit_program *program;
    size_t batch;
    const crocket_buffer *buffers;
    interrupt_poller *poller;
    size_t problems_per_task;
} assignment;

static size_t aligned(size_t bytes) {
    return bytes + -bytes % JIT_MOST_VECTOR_BYTES;
}

size_t jit_workspace_bytes(const jit_program *program) {
    return JIT_MOST_VECTOR_BYTES + aligned(program->frame_bytes) + program->text.spill_bytes;
}

static jit_frame *frame_in(void *workspace) {
    return (jit_frame *)((char *)workspace + -(uintptr_t)workspace % JIT_MOST_VECTOR_BYTES);
}

static bool refuel(jit_frame *frame) {
    frame->fuel = FUEL;
    return should_stop(frame->poller);
}

/* ---- Ports ---- */

bool jit_can_read(const crocket_port_info *port, const crocket_buffer *buffer) {
    enum { MOST_ELEMENTS = 1 << 28 };
    if (!ir_is_shared(port))
        return true;
    const size_t count = port->width * (port->kind == CROCKET_TABLE ? *buffer->rows : 1);
    return count <= 1 || (buffer->element_stride == 1 && count < MOST_ELEMENTS);
}

static void bind_in_place(const assignment *a, jit_frame *frame, uint32_t p) {
    const crocket_port_info *port = &a->program->ports[p];
    const uint32_t rows = port->kind == CROCKET_TABLE ? *a->buffers[p].rows : 1;
    const uint32_t count = rows * (uint32_t)port->width;
    frame->data[p] = count ? a->buffers[p].data : (char *)frame + a->program->places[p].offset;
    frame->extents[p] = (jit_extent){rows, count ? rows - 1 : 0, count ? count - 1 : 0};
}

static jit_transfer transfer_of(const assignment *a, jit_frame *frame, uint32_t p, size_t first) {
    const jit_program *program = a->program;
    const crocket_buffer *buffer = &a->buffers[p];
    const jit_port *place = &program->places[p];
    const size_t size =
        ir_resolve(program->ports[p].type, program->precision) == CROCKET_F64 ? 8 : 4;
    const size_t lanes = place->is_on_lanes ? program->problems : 1, left = a->batch - first;
    return (jit_transfer){.data = (char *)buffer->data + first * buffer->problem_stride * size,
                          .problem_bytes = buffer->problem_stride * size,
                          .element_bytes = buffer->element_stride * size,
                          .size = size,
                          .width = program->ports[p].width,
                          .problems = left < lanes ? left : lanes,
                          .staged = (char *)frame + place->offset,
                          .lanes = lanes,
                          .lane_bytes = place->is_on_lanes ? program->lane_bytes : size};
}

static bool is_staged_in(const assignment *a, uint32_t p) {
    const crocket_port_info *port = &a->program->ports[p];
    return a->program->places[p].is_read && !ir_is_shared(port) && port->width;
}

static void stage_in(const assignment *a, jit_frame *frame, uint32_t p, size_t first) {
    const jit_transfer in = transfer_of(a, frame, p, first);
    jit_stage_in(&in);
}

/* ---- Groups ---- */

/* What is the same for all problems is staged only here. */
static void start_frame(void *context, void *workspace) {
    const assignment *a = context;
    jit_frame *frame = frame_in(workspace);
    frame->fuel = FUEL;
    frame->poll = refuel;
    frame->poller = a->poller;
    for (uint32_t p = 0; p < a->program->port_count; p++)
        if (ir_is_shared(&a->program->ports[p]))
            bind_in_place(a, frame, p);
        else if (!a->buffers[p].problem_stride && is_staged_in(a, p))
            stage_in(a, frame, p, 0);
}

static void run_group(const assignment *a, jit_frame *frame, size_t first) {
    const jit_program *program = a->program;
    for (uint32_t p = 0; p < program->port_count; p++)
        if (a->buffers[p].problem_stride && is_staged_in(a, p))
            stage_in(a, frame, p, first);
    jit_entry *entry = (jit_entry *)(program->text.bytes + program->text.entry);
    entry(frame, program->constants, (char *)frame + aligned(program->frame_bytes));
    for (uint32_t p = 0; p < program->port_count; p++)
        if (program->ports[p].kind == CROCKET_OUTPUT && program->ports[p].width) {
            const jit_transfer out = transfer_of(a, frame, p, first);
            jit_stage_out(&out);
        }
}

/* The code counts the work of its long loops, and this the rest, at about a byte an instruction. */
static void run_task(void *context, void *workspace, size_t task) {
    const assignment *a = context;
    jit_frame *frame = frame_in(workspace);
    const size_t begin = task * a->problems_per_task, end = begin + a->problems_per_task;
    for (size_t first = begin; first < end && first < a->batch; first += a->program->problems) {
        frame->fuel -= (int32_t)a->program->text.count;
        if ((a->poller && a->poller->has_stopped) || (frame->fuel < 0 && refuel(frame)))
            return;
        run_group(a, frame, first);
    }
}

void jit_run(arena *scratch, const jit_program *program, size_t batch,
             const crocket_buffer *buffers, interrupt_poller *poller) {
    const size_t groups = (size_t)ceil(TASK_WORK / (program->work * program->problems + 256));
    assignment a = {program, batch, buffers, poller, (groups ? groups : 1) * program->problems};
    const task_list tasks = {(batch + a.problems_per_task - 1) / a.problems_per_task,
                             jit_workspace_bytes(program), start_frame, run_task, &a};
    const size_t threads =
        tasks.count > 1 ? threads_worth(*program->seconds_per_problem * (double)batch) : 1;
    const double seconds_per_task = share_interruptibly(scratch, &tasks, threads, poller);
    if (tasks.count > 1)
        *program->seconds_per_problem = seconds_per_task / (double)a.problems_per_task;
}

void jit_run_in(void *workspace, const jit_program *program, size_t batch,
                const crocket_buffer *buffers, interrupt_poller *poller) {
    assignment a = {program, batch, buffers, poller, .problems_per_task = batch};
    start_frame(&a, workspace);
    run_task(&a, workspace, 0);
}
