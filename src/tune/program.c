#include "tune/program.h"

#include "ir/passes/unroll.h"
#include "tune/cost_model.h"

/* One function runs faster while ptxas copes with it; past that, short stages compile sooner. */
enum { LONGEST_WHOLE_BODY = 10000, STAGE_BUDGET = 4000 };

/* So few fit the registers in any order. */
enum { FEW_LIVE_VALUES = 128 };

const char *const staging_names[] = {"none", "inputs", "whole", "compact"};

static thread_schedule *staged_order(arena *memory, const ir_outline *unrolled, unsigned budget,
                                     round_choice choice) {
    thread_schedule *order = order_for_thread(memory, unrolled, choice);
    if (!budget)
        budget = order->steps.count <= LONGEST_WHOLE_BODY ? LONGEST_WHOLE_BODY : STAGE_BUDGET;
    cut_into_stages(memory, order, budget);
    return order;
}

/* Putting work off helps where a second pass over the robot shares values with the first. */
void order_formulation(arena *memory, traced_formulation *way, unsigned budget) {
    if (!way->unrolled)
        way->unrolled = ir_unroll(memory, way->rolled);
    way->order = staged_order(memory, way->unrolled, budget, FIRST_ROUND);
    if (way->order->peak_live <= FEW_LIVE_VALUES)
        return;
    arena *trial = arena_child(memory);
    const thread_schedule *late = staged_order(trial, way->unrolled, budget, LAST_ROUND);
    if (late->peak_live < way->order->peak_live)
        way->order = late;
    else
        arena_destroy(trial);
}

static traced_formulation *cheapest(arena *memory, const kernel_program *program) {
    traced_formulation *best = program->ways;
    for (traced_formulation *way = best + 1; way < program->ways + program->way_count; way++)
        if (way->unrolled && ir_cost_of(memory, way->unrolled).operations <
                                 ir_cost_of(memory, best->unrolled).operations)
            best = way;
    return best;
}

void plan_program(arena *memory, kernel_program *program, const recorded_way *ways,
                  uint32_t count) {
    const tier_wishes *wishes = &program->wishes;
    program->ways = NEW(memory, traced_formulation, count);
    program->way_count = count;
    for (uint32_t w = 0; w < count; w++) {
        program->ways[w] = (traced_formulation){.name = ways[w].name, .rolled = ways[w].rolled};
        if (!ways[w].is_for_lanes || w == 0)
            order_formulation(memory, &program->ways[w], wishes->budget);
    }
    traced_formulation *simplest = cheapest(memory, program);
    if (wishes->is_reproducible) {
        program->ways = simplest;
        program->way_count = 1;
    }
    for (traced_formulation *way = program->ways; way < program->ways + program->way_count; way++)
        if (wishes->tiers >> CROCKET_SPLIT & 1 && way->order &&
            is_short_enough_to_split(way->order))
            way->tasks = coarsen(memory, way->order);

    program->plans[CROCKET_THREAD] = plan_tier(memory, simplest, CROCKET_THREAD, 1, 1);
    for (crocket_tier tier = CROCKET_SPLIT; tier <= CROCKET_BLOCK; tier++)
        if (wishes->tiers >> tier & 1)
            program->plans[tier] =
                usual_plan(memory, program->ways, program->way_count, tier, wishes);
}

const kernel_program *narrow_program(arena *memory, const kernel_program *program,
                                     const uint32_t *ports, uint32_t count) {
    if (count == graph_of_program(program)->ports.count)
        return program;
    recorded_way *ways = NEW(memory, recorded_way, program->way_count);
    for (uint32_t w = 0; w < program->way_count; w++) {
        const traced_formulation *way = &program->ways[w];
        ways[w] =
            (recorded_way){way->name, ir_select_ports(memory, way->rolled->graph, ports, count),
                           .is_for_lanes = !way->order};
    }
    kernel_program *narrow = arena_copy(memory, program, 1, sizeof *program);
    plan_program(memory, narrow, ways, program->way_count);
    return narrow;
}

uint64_t hash_program(uint64_t hash, const kernel_program *program) {
    const tier_wishes *w = &program->wishes;
    uint32_t wishes[] = {w->tiers,         w->stagings, w->threads,     w->problems,
                         w->max_registers, w->budget,   w->shared_bytes};
    hash = hash_word(hash, crocket_robot_describe(program->robot)->hash);
    hash = hash_words(hash, wishes, COUNT_OF(wishes));
    hash = hash_string(hash, w->nvrtc_flags ? w->nvrtc_flags : "");
    for (uint32_t i = 0; i < program->way_count; i++)
        hash = ir_hash(hash_string(hash, program->ways[i].name), program->ways[i].rolled);
    return hash;
}
