#include "tune/cost_model.h"

enum {
    THREADS = 64,
    FULL_DEVICE = 1 << 16, /* problems; with fewer, warps are too few to hide each other's waits */
    SMALL_KERNEL_REGISTERS = 96,
    ROOMY_REGISTERS = 128,
    THREE_WARP_REGISTERS = 168, /* the most that leave a scheduler three warps */
    ALL_REGISTERS = 255,
    SPARE_REGISTERS = 24,  /* for addresses and sincos */
    STEPS_PER_ACCESS = 10, /* at which arithmetic starts to take as long as memory */
};

static bool is_packed(const ir_graph *graph, const device_buffer *buffers) {
    for (uint32_t p = 0; p < graph->ports.count; p++)
        if (graph->ports.at[p].width > 1 && buffers[p].element_stride != 1)
            return false;
    return true;
}

static bool buffers_suit_bundles(const ir_graph *graph, const device_buffer *buffers, size_t batch,
                                 unsigned problems, size_t size) {
    enum { WIDEST_ACCESS = 16 };
    bool suit = problems * size <= WIDEST_ACCESS && batch % problems == 0;
    for (uint32_t p = 0; p < graph->ports.count; p++)
        suit &= buffers[p].problem_stride == 1 && buffers[p].element_stride % problems == 0 &&
                buffers[p].data % (problems * size) == 0;
    return suit;
}

/* Wide stores reach memory's full speed; they are worth the registers only where memory binds. */
static unsigned wanted_problems(const thread_schedule *schedule, size_t batch, size_t size) {
    const ir_graph *graph = schedule->outline->graph;
    size_t accesses = 0;
    for (uint32_t p = 0; p < graph->ports.count; p++)
        accesses += graph->ports.at[p].width;
    if (batch < 4 * (size_t)FULL_DEVICE || schedule->steps.count > STEPS_PER_ACCESS * accesses)
        return 1;
    size_t registers = schedule->peak_live * size / sizeof(float);
    return 2 * registers <= THREE_WARP_REGISTERS ? 2 : 1;
}

/* Left alone, ptxas saves registers for occupancy, which suits only small kernels on a full device.
 */
static unsigned register_cap(size_t live_registers, size_t batch) {
    if (live_registers <= SMALL_KERNEL_REGISTERS)
        return batch < FULL_DEVICE ? ROOMY_REGISTERS : 0;
    return live_registers + SPARE_REGISTERS <= THREE_WARP_REGISTERS ? THREE_WARP_REGISTERS
                                                                    : ALL_REGISTERS;
}

kernel_variant choose_variant(const thread_schedule *schedule, kernel_variant wanted,
                              crocket_type precision, size_t batch, const device_buffer *buffers) {
    const ir_graph *graph = schedule->outline->graph;
    size_t size = ir_type_size(precision);
    kernel_variant variant = wanted;
    variant.precision = precision;
    variant.packed = is_packed(graph, buffers);
    if (!variant.threads)
        variant.threads = THREADS;
    if (!variant.problems)
        variant.problems = wanted_problems(schedule, batch, size);
    if (!can_bundle(schedule))
        variant.problems = 1;
    while (variant.problems > 1 &&
           !buffers_suit_bundles(graph, buffers, batch, variant.problems, size))
        variant.problems /= 2;
    if (!variant.max_registers)
        variant.max_registers =
            register_cap(size / sizeof(float) * schedule->peak_live * variant.problems, batch);
    return variant;
}
