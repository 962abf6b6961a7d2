/* The compiler's stages in order. Start at run_pipeline, at the end. */
#include "runtime/pipeline.h"

#include "frontend/trace/chosen_ports.h"
#include "ir/passes/canonical.h"
#include "ir/passes/probes.h"
#include "ir/passes/select.h"
#include "ir/passes/sink.h"
#include "ir/passes/unroll.h"
#include "runtime/derivatives.h"
#include "sched/thread_order.h"
#include "tune/cost_model.h"

/* ---- Differentiate: add J v or J' v, if the settings ask for it ---- */

/* A formulation for lanes is dropped if it would have no fields left for them to share. */
static void differentiate(arena *memory, formulation_list *all, crocket_settings settings) {
    uint32_t kept = 0;
    for (staged_formulation *form = all->at; form < all->at + all->count; form++) {
        derivative_form wanted = kept ? ROLLED_OR_NOTHING : ROLLED_IF_IT_CAN;
        form->differentiated = take_derivatives(memory, form->recorded, settings,
                                                form->is_for_lanes ? wanted : UNROLLED);
        if (form->differentiated)
            all->at[kept++] = *form;
    }
    all->count = kept;
}

/* ---- Select: keep the outputs that are wanted, and so only the work that they need ---- */

static void select_outputs(arena *memory, formulation_list all, crocket_settings settings) {
    for (staged_formulation *form = all.at; form < all.at + all.count; form++) {
        const ir_graph *graph = form->differentiated->graph;
        uint32_t ports[CROCKET_MAX_PORTS], count = kept_ports(memory, graph, settings, ports);
        form->selected = count == graph->ports.count ? form->differentiated
                                                     : ir_select_ports(memory, graph, ports, count);
    }
}

/* Work that only a branch needs moves into it. */
static void sink(arena *memory, formulation_list all) {
    for (staged_formulation *form = all.at; form < all.at + all.count; form++) {
        const ir_outline *sunk = ir_sink(memory, form->selected);
        if (sunk != form->selected)
            form->selected = ir_canonical(memory, sunk);
    }
}

/* Two formulations are the same if nothing is left of the algorithm in which they differed. And one
 * for lanes is of no use if the lane scheduler cannot take it, so a solver has one for all tiers.
 */
static void drop_useless(formulation_list *all, bool is_fused) {
    uint32_t kept = 0;
    for (staged_formulation *form = all->at; form < all->at + all->count; form++) {
        bool is_useless = kept && form->is_for_lanes && !suits_lanes(form->selected);
        if (is_fused || form->recorded->graph->has_parts)
            for (staged_formulation *earlier = all->at; earlier < all->at + kept; earlier++)
                is_useless |= ir_hash(0, earlier->selected) == ir_hash(0, form->selected);
        if (!is_useless)
            all->at[kept++] = *form;
    }
    all->count = kept;
}

/* ---- Unroll: give each joint its own nodes, fold its constants in, and order the nodes ---- */

void unroll_formulation(arena *memory, traced_formulation *form, unsigned budget) {
    form->unrolled = ir_unroll(memory, form->rolled);
    form->order = best_thread_order(memory, form->unrolled, budget);
}

static void unroll(arena *memory, kernel_program *program, formulation_list all) {
    program->formulations = NEW(memory, traced_formulation, all.count);
    program->formulation_count = all.count;
    for (uint32_t i = 0; i < all.count; i++) {
        traced_formulation *form = &program->formulations[i];
        form->name = all.at[i].name;
        form->rolled = ir_strip_probes(memory, all.at[i].selected); /* only the CPU reports them */
        if (i == 0 || !all.at[i].is_for_lanes)
            unroll_formulation(memory, form, program->constraints.budget);
    }
}

/* ---- Plan: for each tier, choose a formulation and schedule it ---- */

static traced_formulation *fewest_operations(arena *memory, const kernel_program *program) {
    traced_formulation *best = program->formulations;
    for (uint32_t i = 1; i < program->formulation_count; i++) {
        traced_formulation *form = &program->formulations[i];
        if (form->unrolled && ir_cost_of(memory, form->unrolled).operations <
                                  ir_cost_of(memory, best->unrolled).operations)
            best = form;
    }
    return best;
}

static void plan(arena *memory, kernel_program *program) {
    const tier_constraints *constraints = &program->constraints;
    traced_formulation *simplest = fewest_operations(memory, program);
    if (constraints->is_reproducible) {
        program->formulations = simplest;
        program->formulation_count = 1;
    }
    program->scratch_cells = 0;
    for (uint32_t i = 0; i < program->formulation_count; i++) {
        traced_formulation *form = &program->formulations[i];
        if (scratch_cells(form->rolled->graph) > program->scratch_cells)
            program->scratch_cells = scratch_cells(form->rolled->graph);
        if (constraints->tiers >> CROCKET_SPLIT & 1 && form->order &&
            is_short_enough_to_split(form->order))
            form->tasks = find_tasks(memory, form->order);
    }

    program->plans[CROCKET_THREAD] = plan_tier(memory, simplest, CROCKET_THREAD, 1, 1, 0);
    for (crocket_tier tier = CROCKET_SPLIT; tier <= CROCKET_BLOCK; tier++)
        if (constraints->tiers >> tier & 1)
            program->plans[tier] = usual_plan(memory, program, tier);
}

/* ---- The stages in order ---- */

formulation_list run_pipeline(arena *memory, kernel_program *program, const algorithm_list *list,
                              crocket_settings settings) {
    formulation_list all =
        record_formulations(memory, program->robot, list, settings_for_tracing(memory, settings));
    differentiate(memory, &all, settings);
    select_outputs(memory, all, settings);
    sink(memory, all);
    drop_useless(&all, list->count > 1);
    unroll(memory, program, all);
    plan(memory, program);
    return all;
}

/* A launch that leaves outputs out selects again, and so repeats the stages after that. */
const kernel_program *narrow_program(arena *memory, const kernel_program *program,
                                     const uint32_t *ports, uint32_t count) {
    if (count == graph_of_program(program)->ports.count)
        return program;
    formulation_list all = {0};
    for (uint32_t i = 0; i < program->formulation_count; i++) {
        const traced_formulation *form = &program->formulations[i];
        const ir_outline *selected = ir_select_ports(memory, form->rolled->graph, ports, count);
        PUSH(memory, all, (staged_formulation){form->name, !form->order, .selected = selected});
    }
    kernel_program *narrow = arena_copy(memory, program, 1, sizeof *program);
    unroll(memory, narrow, all);
    plan(memory, narrow);
    return narrow;
}
