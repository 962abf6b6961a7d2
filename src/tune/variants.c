#include "tune/cost_model.h"

#include <math.h>

enum {
    THREADS = 64,
    FEW_THREADS = 8,       /* whose scattered stores hide behind their arithmetic */
    FULL_DEVICE = 1 << 16, /* problems; with fewer, warps are too few to hide each other's waits */
    SMALL_KERNEL_REGISTERS = 96,
    ROOMY_REGISTERS = 128,
    THREE_WARP_REGISTERS = 168, /* the most that leave a scheduler three warps */
    ALL_REGISTERS = 255,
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
static unsigned wanted_bundle(const thread_schedule *schedule, size_t batch, size_t size) {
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

typedef struct {
    arena *memory;
    const tier_wishes *wishes;
    const launch_shape *shape;
    size_t shared_limit;
    kernel_variant best;
    double best_time;
    const char *obstacle;
} chooser;

static void consider(chooser *c, kernel_variant variant) {
    double time = estimate_launch(&variant, c->shape);
    if (shared_bytes(&variant) <= c->shared_limit && time < c->best_time) {
        c->best = variant;
        c->best_time = time;
    }
}

static kernel_variant plain_variant(const chooser *c, const tier_plan *plan, unsigned threads) {
    return (kernel_variant){.plan = plan,
                            .precision = c->shape->precision,
                            .packed = is_packed(graph_of(plan), c->shape->buffers),
                            .threads = c->wishes->threads ? c->wishes->threads : threads,
                            .bundle = 1,
                            .max_registers = c->wishes->max_registers,
                            .nvrtc_flags = c->wishes->nvrtc_flags};
}

typedef struct {
    uint64_t inputs, outputs;
} port_masks;

/* The ports that lie in dense, aligned rows and are loaded or stored whole. */
static port_masks stageable_ports(const chooser *c, const ir_graph *graph) {
    const bool *is_ordered = ir_ordered_ports(c->memory, graph);
    port_masks ports = {0};
    for (uint32_t p = 0; p < graph->ports.count && p < MOST_STAGED_PORTS; p++) {
        const crocket_port_info *port = &graph->ports.at[p];
        const device_buffer *buffer = &c->shape->buffers[p];
        bool suits = port->width > 1 && !is_ordered[p] && buffer->element_stride == 1 &&
                     buffer->problem_stride == port->width && buffer->data % 16 == 0;
        ports.inputs |= (uint64_t)(suits && port->kind == CROCKET_INPUT) << p;
        ports.outputs |= (uint64_t)(suits && port->kind == CROCKET_OUTPUT) << p;
    }
    return ports;
}

/* Where lane = problem, rows pass through shared memory: all that can, or as many as fit. */
static void consider_staged(chooser *c, kernel_variant variant, port_masks ports) {
    const uint64_t choices[] = {ports.inputs | ports.outputs, ports.outputs, ports.inputs, 0};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        variant.staged = choices[i];
        if (shared_bytes(&variant) <= c->shared_limit)
            break;
    }
    consider(c, variant);
}

static void consider_thread_tier(chooser *c, const tier_plan *plan) {
    const thread_schedule *order = plan->formulation->order;
    size_t size = ir_type_size(c->shape->precision), batch = c->shape->batch;
    kernel_variant variant = plain_variant(c, plan, THREADS);
    if (can_bundle(order))
        variant.bundle =
            c->wishes->problems ? c->wishes->problems : wanted_bundle(order, batch, size);
    while (variant.bundle > 1 &&
           !buffers_suit_bundles(graph_of(plan), c->shape->buffers, batch, variant.bundle, size))
        variant.bundle /= 2;
    if (!variant.max_registers)
        variant.max_registers =
            register_cap(size / sizeof(float) * order->peak_live * variant.bundle, batch);
    consider(c, variant);
    port_masks stageable = stageable_ports(c, graph_of(plan));
    if (!stageable.inputs && !stageable.outputs)
        return;
    if (!c->wishes->threads) {
        variant.threads = FEW_THREADS;
        consider(c, variant);
        variant.threads = WARP_SIZE;
    }
    if (variant.threads % WARP_SIZE == 0)
        consider_staged(c, variant, stageable);
}

static void consider_plan(chooser *c, const tier_plan *plan) {
    size_t size = ir_type_size(c->shape->precision);
    kernel_variant variant = plain_variant(c, plan, plan->threads);
    size_t teams = variant.threads / plan->threads;
    const char *obstacle = plan_obstacle(c->memory, plan, size, teams, c->shared_limit);
    if (obstacle)
        c->obstacle = arena_printf(c->memory, "the %s tier is left out: %s", tier_names[plan->tier],
                                   obstacle);
    else if (plan->split)
        consider_staged(c, variant, stageable_ports(c, graph_of(plan)));
    else
        consider(c, variant);
}

/* Tries the other group sizes of the usual plan's formulation too. */
static void consider_tier(chooser *c, const tier_plan *usual) {
    bool is_warp = usual->tier == CROCKET_WARP;
    bool is_fixed = is_warp ? c->wishes->problems : c->wishes->threads;
    for (uint32_t factor = 1; factor <= 8 && !is_fixed; factor *= 2) {
        uint32_t threads = 2 * WARP_SIZE * factor;
        if (is_warp ? factor == usual->problems : threads == usual->threads)
            continue;
        tier_plan *plan = plan_tier(c->memory, usual->formulation, usual->tier, threads, factor);
        prove_plan(c->memory, plan);
        consider_plan(c, plan);
    }
    consider_plan(c, usual);
}

kernel_variant choose_variant(arena *memory, const tier_plan *const plans[TIER_COUNT],
                              const tier_wishes *wishes, const launch_shape *shape,
                              const char **obstacle) {
    chooser c = {memory, wishes, shape, .best_time = INFINITY};
    c.shared_limit =
        wishes->shared_bytes < shape->shared_bytes ? wishes->shared_bytes : shape->shared_bytes;
    for (crocket_tier tier = CROCKET_SPLIT; tier <= CROCKET_BLOCK; tier++)
        if (wishes->tiers >> tier & 1)
            consider_tier(&c, plans[tier]);
    bool allows_thread = wishes->tiers >> CROCKET_THREAD & 1;
    *obstacle = c.best.plan || allows_thread ? NULL : c.obstacle;
    if (allows_thread || !c.best.plan)
        consider_thread_tier(&c, plans[CROCKET_THREAD]);
    return c.best;
}
