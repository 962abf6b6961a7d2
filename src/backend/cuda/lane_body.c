#include "backend/cuda/bodies.h"
#include "backend/cuda/lane_writer.h"

/* In rounds. An output's table is read at the start if registers can hold a lane's share. */
enum { LONGEST_UNROLLED_OUTPUT = 64, MOST_EARLY_CODES = 16 };

static void write_plain(lane_writer *w, const lane_step *step) {
    write_item_nodes(w, step, 0, step->nodes.count);
    if (!step->writes.count)
        return;
    open_block(w, "if (lane == 0)");
    write_item_results(w, step);
    close_block(w);
}

static void write_items(lane_writer *w, const lane_step *step) {
    write_line(&w->statements, "// A lane per %s.",
               step->domain == IR_JOINT_DOMAIN ? "joint" : "item");
    declare_keeps(w, step, step->rounds);
    open_rounds(w, domain_of(w, step)->count, step->rounds, step->is_unrolled ? step->rounds : 1);
    write_item_inputs(w, step);
    write_item_nodes(w, step, 0, step->nodes.count);
    write_item_results(w, step);
    close_block(w);
}

static size_t port_width(const lane_writer *w, const lane_step *step) {
    return w->statements.base.graph->ports.at[step->subject].width;
}

static const char *output_code(lane_writer *w, const lane_step *step) {
    size_t width = port_width(w, step);
    return number_at(&w->tables, gathering_of(w, step->elements, width).codes, width, "item");
}

static void write_early_codes(lane_writer *w, const lane_step *step) {
    write_line(&w->statements, "unsigned codes%u[%u];", step->subject, step->rounds);
    open_rounds(w, port_width(w, step), step->rounds, step->rounds);
    write_line(&w->statements, "codes%u[round] = %s;", step->subject, output_code(w, step));
    close_block(w);
}

static void write_output(lane_writer *w, const lane_step *step, bool has_codes) {
    statement_writer *s = &w->statements;
    size_t width = port_width(w, step);
    write_line(s, "// A lane per element.");
    open_rounds(w, width, step->rounds, step->rounds <= LONGEST_UNROLLED_OUTPUT ? step->rounds : 8);
    start_line(s, "");
    text_printf(s->base.out, "%s_port.store(item, ", s->base.graph->ports.at[step->subject].name);
    write_gathered(w, gathering_of(w, step->elements, width),
                   has_codes ? arena_printf(w->scratch, "codes%u[round]", step->subject)
                             : output_code(w, step));
    text_add(s->base.out, ");\n");
    close_block(w);
}

static bool only_loads(const lane_writer *w, const lane_step *step) {
    bool only = step->kind == LANE_ITEMS && !step->assignments.count;
    for (uint32_t i = 0; only && i < step->nodes.count; i++) {
        ir_op op = w->statements.base.graph->nodes.at[step->nodes.at[i]].op;
        only = op == IR_ITEM || op == IR_PICK;
    }
    return only;
}

static void write_steps(lane_writer *w) {
    const lane_step *steps = w->schedule->steps.at, *end = steps + w->schedule->steps.count;
    uint32_t output_rounds = 0;
    for (const lane_step *step = steps; step < end; step++)
        output_rounds += step->kind == LANE_OUTPUT ? step->rounds : 0;
    bool has_codes = output_rounds <= MOST_EARLY_CODES;
    for (const lane_step *step = steps; step < end; step++)
        if (step->kind == LANE_OUTPUT && has_codes)
            write_early_codes(w, step);
        else if (step->kind == LANE_LEVELS && !step->is_packed)
            write_early_places(w, step);

    for (const lane_step *step = steps; step < end; step++) {
        if (w->tables.is_early && !only_loads(w, step)) {
            write_line(&w->statements, "__syncwarp(mask); // Keeps the loads above together.");
            w->tables.is_early = false;
        }
        switch (step->kind) {
        case LANE_PLAIN: write_plain(w, step); break;
        case LANE_OPEN:
        case LANE_CLOSE:
            write_step(
                &w->statements,
                &(thread_step){ir_number(w->statements.base.graph->regions.at[step->subject].end),
                               step->kind == LANE_OPEN ? STEP_OPEN : STEP_CLOSE, .tag.joint = -1});
            break;
        case LANE_ITEMS: write_items(w, step); break;
        case LANE_SUMS: write_sums(w, step); break;
        case LANE_LEVELS: write_levels(w, step); break;
        case LANE_OUTPUT: write_output(w, step, has_codes); break;
        case LANE_WARP_BARRIER: write_line(&w->statements, "__syncwarp(mask);"); break;
        case LANE_BLOCK_BARRIER: write_line(&w->statements, "__syncthreads();"); break;
        }
    }
}

/* Problems that share a warp keep in step, unless a loop may run longer for one of them. */
static bool can_drift(const tier_plan *plan) {
    const ir_outline *outline = plan->lanes->outline;
    const ir_graph *graph = outline->graph;
    for (const ir_region *loop = graph->regions.at + 1;
         plan->problems > 1 && loop < graph->regions.at + graph->regions.count; loop++)
        if (!ir_is_scan(loop) && ir_is_live(outline, loop->end) &&
            !ir_has_fixed_rounds(graph, loop))
            return true;
    return false;
}

/* A called body waits for no lane outside its group, since those may be anywhere. Its memory is
 * aligned already, but the compiler must be told so, and that it is shared. */
static void write_prologue(lane_writer *w, const tier_plan *plan) {
    uint32_t lanes = w->schedule->lanes;
    bool is_apart = lanes < WARP_SIZE && (plan->is_called || can_drift(plan));
    write_line(&w->statements, "[[maybe_unused]] const unsigned lane = thread %% %u, mask = %s;",
               lanes, is_apart ? arena_printf(w->scratch, "group_mask<%u>(thread)", lanes) : "~0U");
    if (plan->is_called) {
        write_line(&w->statements, "smem = static_cast<T *>(__builtin_assume_aligned(");
        write_line(
            &w->statements,
            "    __cvta_shared_to_generic(unsigned(__cvta_generic_to_shared(smem)) & ~15U), 16));");
        return;
    }
    write_line(&w->statements, "smem = aligned(smem);");
    if (plan->problems > 1)
        write_line(&w->statements, "smem += thread %% 32 / %u * %u;", lanes,
                   plan->cells_per_problem);
}

void emit_lane_body(text *out, const char *name, const tier_plan *plan) {
    const lane_schedule *schedule = plan->lanes;
    arena *scratch = arena_child(out->memory);
    text body = text_new(scratch);
    lane_writer w = {statement_writer_new(scratch, &body, schedule->outline), scratch, schedule,
                     table_set_new(scratch, schedule->outline->graph)};
    write_prologue(&w, plan);
    write_steps(&w);

    write_cooperative_head(out, schedule->outline->graph, name);
    emit_tables(out, &w.tables);
    text_printf(out, "%s}\n\n", body.chars);
    arena_destroy(scratch);
}
