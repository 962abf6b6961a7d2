/* Turns a candidate's settings into a plan and a kernel variant, and into text. */
#include "tune/choice.h"

#include "sched/thread_order.h"

#include <string.h>

static size_t count_loads(const ir_outline *unrolled, uint32_t port) {
    size_t loads = 0;
    for (uint32_t n = 1, element; n < unrolled->graph->nodes.count; n++) {
        const ir_node *node = &unrolled->graph->nodes.at[n];
        if (unrolled->live[n] && node->op == IR_LOAD && node->detail == port)
            loads += ir_is_fixed_access(unrolled->graph, node, &element)
                         ? 1
                         : unrolled->graph->ports.at[port].width;
    }
    return loads;
}

/* A compact row is worth its slower flush if it is much shorter, or if a whole one would be padded
 * and so flushed word by word. */
static const compact_row *worthwhile_compact_row(arena *memory, const ir_outline *unrolled,
                                                 uint32_t p, crocket_type precision) {
    const crocket_port_info *port = &unrolled->graph->ports.at[p];
    const compact_row *row = compact_row_of(memory, unrolled, p);
    bool is_padded = port->width * ir_port_size(port, precision) % 16 == 0;
    return is_padded || 5 * row->cells <= 4 * port->width ? row : NULL;
}

/* Ports in dense rows: outputs that are stored whole, and inputs of which a good part is read. */
stageable_ports find_stageable(arena *memory, const traced_formulation *form,
                               const launch_shape *shape) {
    const ir_graph *graph = form->unrolled->graph;
    const bool *is_ordered = ir_ordered_ports(memory, form->rolled->graph);
    const compact_row **compact = NEW(memory, const compact_row *, graph->ports.count);
    stageable_ports ports = {0};
    for (uint32_t p = 0; p < graph->ports.count; p++) {
        const crocket_port_info *port = &graph->ports.at[p];
        if (port->width < 2 || shape->layouts[p] != LAYOUT_ROWS || is_ordered[p])
            continue;
        if (port->kind != CROCKET_OUTPUT) {
            ports.inputs |= (uint64_t)(4 * count_loads(form->unrolled, p) >= port->width) << p;
            continue;
        }
        ports.outputs |= 1ULL << p;
        compact[p] = worthwhile_compact_row(memory, form->unrolled, p, shape->precision);
        ports.compact = compact[p] ? compact : ports.compact;
    }
    return ports;
}

int budget_of(const thread_schedule *order) {
    return order->stage_count ? (int)order->budget : 0;
}

static const traced_formulation *with_budget(arena *memory, const traced_formulation *form,
                                             int budget) {
    if (budget == budget_of(form->order))
        return form;
    traced_formulation *other = arena_copy(memory, form, 1, sizeof *form);
    other->order =
        best_thread_order(memory, form->unrolled, budget ? (unsigned)budget : IR_MAX_NODES);
    return other;
}

size_t shared_limit_of(const kernel_program *program, const launch_shape *shape) {
    unsigned given = program->constraints.shared_bytes;
    return given < shape->shared_bytes ? given : shape->shared_bytes;
}

/* Each warp of the warp tier has its own part of the block's. */
static size_t cells_for_team(const kernel_program *program, const launch_shape *shape,
                             const crocket_candidate *choice) {
    if (!shape)
        return header_cells(&program->constraints, choice->tier);
    size_t teams = choice->tier == CROCKET_WARP ? (size_t)choice->threads / WARP_SIZE : 1;
    return shared_limit_of(program, shape) / ir_type_size(shape->precision) / teams;
}

tier_plan *plan_of_choice(arena *memory, const kernel_program *program, const launch_shape *shape,
                          const crocket_candidate *choice) {
    const traced_formulation *form = program->formulations;
    while (strcmp(form->name, choice->formulation) != 0)
        if (++form == program->formulations + program->formulation_count)
            return NULL;
    if (choice->tier <= CROCKET_SPLIT && !form->order)
        return NULL;
    if (choice->tier == CROCKET_THREAD)
        form = with_budget(memory, form, choice->budget);

    const tier_plan *usual = program->plans[choice->tier];
    bool is_usual = usual && usual->formulation == form && !places_arrays(usual) &&
                    (choice->tier == CROCKET_WARP ? (int)usual->problems == choice->problems
                                                  : (int)usual->threads == choice->threads);
    tier_plan *plan =
        is_usual ? arena_copy(memory, usual, 1, sizeof *usual)
                 : plan_tier(memory, form, choice->tier, (uint32_t)choice->threads,
                             (uint32_t)choice->problems, cells_for_team(program, shape, choice));
    plan->is_in_lockstep = shape && choice->tier == CROCKET_SPLIT && choice->problems > 1;
    return plan;
}

/* A short row can wait in one thread's registers, and then takes a half or a quarter of the stores.
 */
static bool is_worth_holding(const kernel_variant *variant, uint32_t p) {
    enum { MOST_BYTES = 96 };
    const tier_plan *plan = variant->plan;
    const crocket_port_info *port = &graph_of(plan)->ports.at[p];
    size_t element = ir_port_size(port, variant->precision);
    return plan->tier == CROCKET_THREAD && !plan->formulation->order->stage_count &&
           port->width * element <= MOST_BYTES && held_piece_bytes(variant, p) > element;
}

kernel_variant variant_of_choice(const kernel_program *program, const launch_shape *shape,
                                 const tier_plan *plan, const stageable_ports *ports,
                                 const crocket_candidate *choice) {
    int staging = place_of_name(staging_names, STAGING_COUNT, choice->staging);
    kernel_variant variant = {
        .plan = plan,
        .precision = shape->precision,
        .threads =
            (unsigned)choice->threads * (plan->is_in_lockstep ? (unsigned)choice->problems : 1),
        .bundle = is_bundled(choice) ? (unsigned)choice->problems : 1,
        .staged = (staging >= STAGE_INPUTS ? ports->inputs : 0) |
                  (staging >= STAGE_WHOLE ? ports->outputs : 0),
        .compact = staging == STAGE_COMPACT ? ports->compact : NULL,
        .max_registers = (unsigned)choice->max_registers,
        .architecture = shape->architecture,
        .nvrtc_flags = program->constraints.nvrtc_flags,
    };
    for (uint32_t p = 0; p < graph_of(plan)->ports.count; p++) {
        if (shape->layouts[p] != LAYOUT_COLUMNS && shape->layouts[p] != LAYOUT_STRIDED)
            variant.packed |= 1ULL << p;
        if (ports->outputs >> p & 1 && !is_staged(&variant, p) && is_worth_holding(&variant, p))
            variant.held |= 1ULL << p;
    }
    return variant;
}

const char *describe_choice(arena *memory, const crocket_candidate *choice) {
    text out = text_new(memory);
    text_printf(&out, "tier=%s,formulation=%s,threads=%d", tier_names[choice->tier],
                choice->formulation, choice->threads);
    if (choice->problems > 1)
        text_printf(&out, ",problems=%d", choice->problems);
    if (strcmp(choice->staging, staging_names[STAGE_NONE]) != 0)
        text_printf(&out, ",staging=%s", choice->staging);
    if (choice->budget)
        text_printf(&out, ",budget=%d", choice->budget);
    if (choice->max_registers)
        text_printf(&out, ",max-registers=%d", choice->max_registers);
    return out.chars;
}
