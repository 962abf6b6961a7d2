/* Each warp runs its program from start to end in its own branch, so that its values stay in
 * registers across the barriers. */
#include "backend/cuda/bodies.h"
#include "backend/cuda/statements.h"

#include <stdio.h>

typedef struct {
    statement_writer base;
    arena *scratch;
    const split_schedule *schedule;
    const char *vote; /* on whether a shared loop goes on */
    uint32_t warp;
    uint32_t shared_loop; /* the innermost that is open, or 0 */
    int own_loops;        /* that are open inside that */
} warp_writer;

/* ---- Shared loops; see split.h. `activeN` says whether loop N still runs in this lane. ---- */

static bool keeps(const warp_writer *w, ir_value carry) {
    return w->schedule->carriers[ir_number(carry)] >> w->warp & 1;
}

static void update_guard(warp_writer *w) {
    w->base.guard = w->shared_loop && !w->own_loops
                        ? arena_printf(w->scratch, "active%u", w->shared_loop)
                        : NULL;
}

/* Whether it follows from constants and the rounds of shared loops alone. */
static bool is_same_in_all_lanes(const ir_graph *graph, ir_value value) {
    const ir_node *node = ir_get(graph, value);
    if (!value || node->op == IR_CONSTANT || node->op == IR_INDEX)
        return true;
    return (node->op == IR_LESS || node->op == IR_CAST || node->op == IR_XOR) &&
           is_same_in_all_lanes(graph, node->args[0]) && is_same_in_all_lanes(graph, node->args[1]);
}

static bool ends_in_all_lanes_at_once(const ir_graph *graph, const ir_region *loop) {
    return is_same_in_all_lanes(graph, loop->count) && !ir_stops_early(graph, loop);
}

static void enter_shared_loop(warp_writer *writer, uint32_t region) {
    statement_writer *w = &writer->base;
    const ir_region *loop = &w->base.graph->regions.at[region];
    for (const ir_value *carry = loop->carries.at; carry < loop->carries.at + loop->carries.count;
         carry++)
        if (keeps(writer, *carry)) {
            start_line(w, "");
            write_definition(w, *carry, "");
            write_then(w, ir_get(w->base.graph, *carry)->args[0], ";\n");
        }
    start_line(w, arena_printf(writer->scratch, "const unsigned rounds%u = ", region));
    write_then(w, loop->count, ";\n");
    write_line(w, "[[maybe_unused]] bool active%u = %s && rounds%u != 0;", region,
               w->guard ? w->guard : "true", region);
    start_line(w, "");
    write_definition(w, loop->index, "[[maybe_unused]] ");
    text_add(w->base.out, "0;\n");
    text_add(w->base.out, loop->kind == IR_IF ? "" : "#pragma unroll 1\n");
    /* A vote also hides what the rounds have in common, for which the compiler would copy code. */
    start_line(w, loop->kind == IR_IF ? "if (" : "while (");
    if (ends_in_all_lanes_at_once(w->base.graph, loop)) {
        text_add(w->base.out, "in_any_lane(");
        write_then(w, loop->index, arena_printf(writer->scratch, " != rounds%u)) {\n", region));
    } else {
        text_printf(w->base.out, "%s(active%u)) {\n", writer->vote, region);
    }
    w->depth++;
    writer->shared_loop = region;
}

/* If the loop ends in all lanes at once, only a lane that an outer loop has dropped can be idle,
 * and nothing needs its carries. */
static void write_new_carry(warp_writer *writer, const ir_node *end, uint32_t number) {
    statement_writer *w = &writer->base;
    const ir_region *loop = &w->base.graph->regions.at[end->detail];
    start_line(w, "");
    write_then(w, loop->carries.at[number], " = ");
    if (!ends_in_all_lanes_at_once(w->base.graph, loop)) {
        text_printf(w->base.out, "!%s ? ", w->guard);
        write_then(w, loop->carries.at[number], " : ");
    }
    text_printf(w->base.out, "next%u;\n", number);
}

/* Every new value is read before any carry changes. */
static void leave_shared_loop(warp_writer *writer, const ir_node *end) {
    statement_writer *w = &writer->base;
    const ir_region *loop = &w->base.graph->regions.at[end->detail];
    if (loop->kind == IR_LOOP) {
        start_line(w, "const bool stops = ");
        write_then(w, end->args[1], ";\n");
    }
    for (uint32_t c = 0; c < loop->carries.count; c++) {
        const ir_node *carry = ir_get(w->base.graph, loop->carries.at[c]);
        if (keeps(writer, loop->carries.at[c])) {
            start_line(w, arena_printf(writer->scratch,
                                       "const %s next%u = ", cpp_type_names[carry->type], c));
            write_then(w, carry->args[1], ";\n");
        }
    }
    for (uint32_t c = 0; c < loop->carries.count; c++)
        if (keeps(writer, loop->carries.at[c]))
            write_new_carry(writer, end, c);
    if (loop->kind == IR_LOOP) {
        start_line(w, arena_printf(writer->scratch, "%s &= !stops & less(++", w->guard));
        write_then(w, loop->index, arena_printf(writer->scratch, ", rounds%u);\n", end->detail));
    }
    write_loop_exit(w);
    w->scope++;
    writer->shared_loop = end->region;
}

/* ---- Programs ---- */

static void write_own_step(warp_writer *w, const thread_step *step) {
    write_step(&w->base, step);
    w->own_loops += (step->kind == STEP_OPEN) - (step->kind == STEP_CLOSE);
}

static void write_split_step(warp_writer *writer, const split_step *step) {
    statement_writer *w = &writer->base;
    ir_value value = ir_value_of(step->step.node);
    char cell[16];
    snprintf(cell, sizeof cell, "%u", step->cell * WARP_SIZE);
    switch (step->kind) {
    case SPLIT_RUN: write_own_step(writer, &step->step); break;
    case SPLIT_ENTER: enter_shared_loop(writer, ir_get(w->base.graph, value)->detail); break;
    case SPLIT_LEAVE: leave_shared_loop(writer, ir_get(w->base.graph, value)); break;
    case SPLIT_WRITE: write_cell_store(w, value, cell, WARP_SIZE); break;
    case SPLIT_READ:
        start_line(w, "");
        write_definition(w, value, "const ");
        write_cell_read(w, ir_get(w->base.graph, value)->type, cell, WARP_SIZE);
        text_add(w->base.out, ";\n");
        break;
    case SPLIT_BARRIER:
        write_line(w, "meet_other_warps();");
        w->scope++; /* other warps' values are read afresh */
        break;
    }
    if (step->step.kind != STEP_STATEMENT)
        update_guard(writer);
}

void emit_split_body(text *out, const char *name, const tier_plan *plan) {
    const split_schedule *schedule = plan->split;
    arena *scratch = arena_child(out->memory);
    warp_writer writer = {statement_writer_new(scratch, out, schedule->outline), scratch,
                          .schedule = schedule,
                          .vote = plan->is_in_lockstep ? "in_any_thread" : "in_any_lane"};
    statement_writer *w = &writer.base;
    w->keeps_code_short = true;
    write_long_tables(w, name);
    write_cooperative_head(out, w->base.graph, name);
    write_line(w, "smem += thread %% 32;");
    write_line(w, "switch (warp_of(thread)) {");
    for (uint32_t warp = 0; warp < schedule->warps; warp++) {
        if (warp + 1 < schedule->warps)
            write_line(w, "case %u: {", warp);
        else
            write_line(w, "default: {");
        w->depth++;
        writer.warp = warp;
        for (uint32_t i = 0; i < schedule->programs[warp].count; i++)
            write_split_step(&writer, &schedule->programs[warp].at[i]);
        write_line(w, "break;");
        w->depth--;
        w->scope++;
        write_line(w, "}");
    }
    text_add(out, "    }\n}\n\n");
    arena_destroy(scratch);
}
