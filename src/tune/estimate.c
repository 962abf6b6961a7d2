/* Times in cycles, fitted to timings on an H200; docs/tiers.md explains each term. */
#include "tune/cost_model.h"

#include "backend/cuda/residency.h"

#include <math.h>

/* Instructions that a multiprocessor's own cache holds, and the one that several share. */
enum { NEAR_CODE = 1800, MIDDLE_CODE = 8000 };

static const struct {
    double launch, per_warp, spread, spread_of_tables;
    double near, middle, far, lane; /* per instruction of the critical path */
    double barrier, wait, staging, move, spill;
    double fetch, crowded_fetch, far_fetch;
    double stream, far_stream, crowded_stream, drift, lockstep, limb_spill; /* of shared loops */
    double issue, access, sector, sector_in_l2, byte;
} cost = {
    .launch = 2050,
    .per_warp = 9.7,
    .spread = 200,
    .spread_of_tables = 520,
    .near = 1.11,
    .middle = 1.37,
    .far = 4.4,
    .lane = 2.24,
    .barrier = 54,
    .wait = 230,
    .staging = 310,
    .move = 23,
    .spill = 500,
    .fetch = 0.54,
    .crowded_fetch = 1.19,
    .far_fetch = 1.46,
    .stream = 0.9,
    .far_stream = 1.7,
    .crowded_stream = 1.2,
    .drift = 0.3,
    .lockstep = 0.15,
    .limb_spill = 0.4,
    .issue = 0.11,
    .access = 1.08,
    .sector = 1.09,
    .sector_in_l2 = 2.6,
    .byte = 0.058,
};

/* Bottlenecks overlap only in part: together they cost less than their sum, by this norm. */
static const double overlap = 1.4;

launch_shape on_modelled_gpu(launch_shape shape) {
    shape.architecture = 90;
    shape.multiprocessors = 132;
    shape.shared_bytes = MOST_SHARED_BYTES;
    return shape;
}

/* The warps run different code, all of which their multiprocessor fetches in every round. */
static double latency_of_shared_loops(workload load, double crowding) {
    double running = cost.lane * load.path + cost.barrier * load.barriers;
    double fetching = WARP_SIZE * load.issued *
                      ((load.code > MIDDLE_CODE ? cost.far_stream : cost.stream) +
                       cost.crowded_stream * crowding);
    return sqrt(running * running + fetching * fetching);
}

/* `crowding` is the share of multiprocessors at work, which compete to fetch the same code. */
static double latency(const tier_plan *plan, double crowding) {
    workload load = plan->load;
    load.code -= load.seldom;
    if (shares_loops(plan))
        return latency_of_shared_loops(load, crowding);
    double waiting = cost.barrier * load.barriers + cost.wait * load.waits;
    if (plan->lanes || load.code < NEAR_CODE)
        return (plan->lanes ? cost.lane : cost.near) * load.path + waiting;
    bool is_far = load.code > MIDDLE_CODE;
    double running = (is_far ? cost.far : cost.middle) * load.path + waiting;
    double fetching = load.code * (cost.fetch + cost.crowded_fetch * sqrt(crowding)) *
                      (is_far ? cost.far_fetch : 1);
    return sqrt(running * running + fetching * fetching);
}

double estimate_latency(const tier_plan *plan) {
    return cost.launch + cost.per_warp * plan->threads / WARP_SIZE + latency(plan, 0);
}

static double resident_blocks(const kernel_variant *variant, const launch_shape *shape,
                              double warps) {
    enum { USUAL_CAP = 128, LANE_REGISTERS = 64, RESERVED_BYTES = 1024 };
    const tier_plan *plan = variant->plan;
    double words = (double)ir_type_size(variant->precision) / sizeof(float) * variant->bundle;
    double registers = plan->lanes
                           ? words * LANE_REGISTERS
                           : fmin(words * plan->formulation->order->peak_live + SPARE_REGISTERS,
                                  variant->max_registers ? variant->max_registers : USUAL_CAP);
    double by_memory = shape->shared_bytes / (double)(shared_bytes(variant) + RESERVED_BYTES);
    residency most = residency_of(shape->architecture);
    double most_warps = fmin(most.warps, RESIDENT_REGISTERS / (registers * WARP_SIZE));
    return fmax(1, floor(fmin(fmin(most.blocks, by_memory), most_warps / warps)));
}

/* A thread's values in local memory, beyond those that the multiprocessor's cache holds. */
static double far_spills(const tier_plan *plan) {
    enum { NEAR_VALUES = 350 };
    return plan->tier == CROCKET_THREAD || plan->team
               ? fmax(0, (double)plan->formulation->order->peak_live - NEAR_VALUES)
               : 0;
}

/* Blocks of one multiprocessor drift apart, and then no longer fetch for each other. Groups in
 * lockstep all want the same scheduler at once. And a limb spills if its share of the live values
 * does not fit its registers. */
static double slowing_of_shared_loops(const kernel_variant *variant, double resident) {
    const tier_plan *plan = variant->plan;
    if (!shares_loops(plan))
        return 1;
    double parts =
        fmin(plan->split->warps + 1, plan->formulation->tasks->limbs->home_count - FIRST_LIMB + 1);
    double registers = (double)ir_type_size(variant->precision) / sizeof(float) *
                       plan->formulation->order->peak_live / parts;
    double groups = (double)variant->threads / plan->threads;
    double cap = variant->max_registers ? variant->max_registers : UINT8_MAX;
    return (1 + cost.drift * (resident - 1)) * (1 + cost.lockstep * (groups - 1)) *
           (1 + cost.limb_spill * fmax(0, registers / cap - 1));
}

typedef struct {
    double bytes, lone_stores; /* per problem; a lone store has a sector of memory to itself */
    double moves;              /* per thread, to fill and flush its tiles */
} traffic;

static traffic traffic_of(const kernel_variant *variant, const launch_shape *shape) {
    const ir_graph *graph = graph_of(variant->plan);
    traffic sum = {0};
    for (uint32_t p = 0; p < graph->ports.count; p++) {
        const crocket_port_info *port = &graph->ports.at[p];
        device_buffer buffer = typical_strides(port, shape->layouts[p], shape->batch);
        size_t row = port->width * ir_port_size(port, variant->precision);
        unsigned lane_stride = variant->plan->lanes ? buffer.element_stride : buffer.problem_stride;
        double quads = (double)row / 16;
        double moves = compact_row_at(variant, p) ? 1.5 * quads
                       : row % 16                 ? quads
                                                  : (double)port->width;
        sum.bytes += buffer.problem_stride ? (double)row : 0;
        if (is_staged(variant, p))
            sum.moves += moves * WARP_SIZE / team_size(variant);
        else if (is_held(variant, p) && shape->batch > 1)
            sum.lone_stores += (double)row / (double)held_piece_bytes(variant, p);
        else if (port->kind == CROCKET_OUTPUT && lane_stride > 1 && shape->batch > 1)
            sum.lone_stores += (double)port->width;
    }
    return sum;
}

/* What one block does, of several that share a problem. The region that they share is taken to be
 * all of the work. */
static workload load_among(const tier_plan *plan, double blocks) {
    const ir_graph *graph = plan->team->order->outline->graph;
    uint32_t shared = 0;
    while (!plan->team->regions[shared].spans_blocks)
        shared++;
    double rounds = expected_rounds(graph, shared) / plan->team->regions[shared].groups;
    double part = fmax(1, ceil(rounds / blocks)) / fmax(1, ceil(rounds));
    workload load = plan->load;
    load.path *= part;
    load.barriers *= part;
    load.issued *= part;
    load.accesses *= part;
    return load;
}

/* Per problem. Arrays in scratch cost no more than others while the caches hold those of the
 * `resident` problems of a multiprocessor. Past that, each access goes to memory. */
static double scratch_traffic(const kernel_variant *variant, double resident) {
    enum { CACHE_BYTES = 600 << 10 }; /* its own, and its share of the second level */
    const tier_plan *plan = variant->plan;
    double size = (double)ir_type_size(variant->precision);
    bool is_cached = resident * (double)plan->scratch_cells * size <= CACHE_BYTES;
    if (is_cached || (plan->team && !plan->team->uses_scratch) ||
        !scratch_layout_of(graph_of(plan)).has_arrays)
        return 0;
    return plan->load.accesses * WARP_SIZE * size;
}

/* With each block on problems of its own. */
static double estimate_grid(const kernel_variant *variant, const launch_shape *shape) {
    const tier_plan *plan = variant->plan;
    double batch = (double)shape->batch, warps = ceil((double)variant->threads / WARP_SIZE);
    double all_blocks = ceil(batch / problems_per_block(variant));
    double crowding = fmin(1, all_blocks / shape->multiprocessors);
    traffic memory = traffic_of(variant, shape);

    /* From here on, for the busiest multiprocessor. */
    double blocks = ceil(all_blocks / shape->multiprocessors),
           slots = blocks * problems_per_block(variant);
    double share = batch / shape->multiprocessors,
           waves = ceil(blocks / resident_blocks(variant, shape, warps));
    memory.bytes += scratch_traffic(variant, slots / waves);
    const double bottlenecks[] = {
        waves * (latency(plan, crowding) * slowing_of_shared_loops(variant, ceil(blocks / waves)) +
                 (variant->staged ? cost.staging : 0) + cost.move * memory.moves +
                 cost.spill * far_spills(plan)),
        cost.issue * slots * plan->load.issued * warps * WARP_SIZE / variant->threads,
        cost.access * slots * plan->load.accesses +
            cost.sector * fmin(slots, batch) * memory.lone_stores,
        cost.sector_in_l2 * share * memory.lone_stores,
        cost.byte * share * memory.bytes,
    };
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(bottlenecks); i++)
        sum += pow(bottlenecks[i], overlap);
    return cost.launch + cost.per_warp * blocks * warps +
           (plan->lanes ? cost.spread_of_tables : cost.spread) * crowding + pow(sum, 1 / overlap);
}

double estimate_launch(const kernel_variant *variant, const launch_shape *shape) {
    if (variant->plan->most_blocks == 1)
        return estimate_grid(variant, shape);
    /* The launch gives each problem as many blocks as fill the device. */
    double room = resident_blocks(variant, shape, (double)variant->threads / WARP_SIZE) *
                  shape->multiprocessors;
    double sharing = fmax(1, fmin(variant->plan->most_blocks, floor(room / (double)shape->batch)));
    tier_plan plan = *variant->plan;
    plan.load = load_among(&plan, sharing);
    kernel_variant part = *variant;
    part.plan = &plan;
    launch_shape grid = *shape;
    grid.batch *= (size_t)sharing;
    return estimate_grid(&part, &grid);
}
