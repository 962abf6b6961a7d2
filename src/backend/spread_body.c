/* Every lane runs the thread tier's code, except that the rounds of each outermost map are dealt to
 * the lanes. A lane past the last round repeats it. */
#include "backend/bodies.h"
#include "backend/statements.h"

static void open_map(statement_writer *w, uint32_t id, uint32_t lanes) {
    const ir_region *map = &w->base.graph->regions.at[id];
    write_loop_entry(w, id);
    write_line(w, "unsigned round%u = no_round, winner%u = %u;", id, id, lanes);
    start_line(w, "for (unsigned long long first = 0; first < ");
    write_then(w, map->count, "; ");
    text_printf(w->base.out, "first += %u) {\n", lanes);
    w->depth++;
    start_line(w, "");
    write_definition(w, map->index, "const ");
    text_add(w->base.out, "unsigned(first) + minimum(team.lane(), ");
    write_then(w, map->count, " - 1 - unsigned(first));\n");
}

static void close_map(statement_writer *w, uint32_t id, ir_value condition, uint32_t lanes) {
    const ir_region *map = &w->base.graph->regions.at[id];
    text *out = w->base.out;
    uint32_t holds = write_next_carries(w, map, condition);
    start_line(w, "");
    text_printf(out, "if (v%u) round%u = ", holds, id);
    write_then(w, map->index, ";\n");
    if (map->kind == IR_FIRST)
        write_line(w, "if ((winner%u = team.elect(round%u, 0U)) < %u) break;", id, id, lanes);
    write_loop_exit(w);
    if (map->kind == IR_LEAST) {
        start_line(w, "");
        text_printf(out, "winner%u = team.elect(round%u, ", id, id);
        if (ir_is_live(w->outline, map->carries.at[0]))
            write_then(w, map->carries.at[0], ");\n");
        else
            text_add(out, "0U);\n");
    }
    for (uint32_t c = 0; c < map->carries.count; c++) {
        if (!ir_is_live(w->outline, map->carries.at[c]))
            continue;
        start_line(w, "");
        text_printf(out, "if (winner%u < %u) team.adopt(winner%u, ", id, lanes, id);
        write_then(w, map->carries.at[c], ");\n");
    }
}

void emit_spread_body(text *out, const char *name, const tier_plan *plan) {
    const thread_schedule *schedule = plan->formulation->order;
    const ir_graph *graph = schedule->outline->graph;
    uint32_t lanes = plan->threads / plan->problems;
    arena *scratch = arena_child(out->memory);
    statement_writer w = statement_writer_new(scratch, out, schedule->outline);
    w.hoists_lists = true;
    write_cooperative_head(out, graph, name);
    write_line(&w, "const Team<%u, %s, T> team{smem + thread %% %u / %u * %u, thread};", lanes,
               plan->tier == CROCKET_BLOCK ? "true" : "false", plan->threads, lanes,
               plan->cells_per_problem);
    for (const thread_step *step = schedule->steps.at;
         step < schedule->steps.at + schedule->steps.count; step++) {
        const ir_node *node = &graph->nodes.at[step->node];
        if (step->kind == STEP_OPEN && is_outermost_map(graph, node->detail)) {
            open_map(&w, node->detail, lanes);
        } else if (step->kind == STEP_CLOSE && is_outermost_map(graph, node->detail)) {
            close_map(&w, node->detail, node->args[1], lanes);
        } else if (node->op == IR_STORE) {
            start_line(&w, "if (team.lane() == 0) ");
            write_expression(&w.base, node);
            text_add(out, ";\n");
        } else {
            write_step(&w, step);
        }
    }
    text_add(out, "}\n\n");
    arena_destroy(scratch);
}
