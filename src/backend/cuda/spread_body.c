/* Every lane runs the thread tier's code, except that the rounds of each outermost map are dealt to
 * the lanes. A lane past the last round repeats it. */
#include "backend/cuda/bodies.h"
#include "backend/cuda/statements.h"

static void open_map(statement_writer *w, uint32_t id, uint32_t lanes) {
    const ir_region *map = &w->base.graph->regions.at[id];
    write_loop_entry(w, id);
    write_line(w, "unsigned round%u = no_round;", id);
    start_line(w, "for (unsigned long long first = 0; first < ");
    write_then(w, map->count, "; ");
    text_printf(w->base.out, "first += %u) {\n", lanes);
    w->depth++;
    start_line(w, "");
    write_definition(w, map->index, "const ");
    text_add(w->base.out, "unsigned(first) + minimum(team.lane(), ");
    write_then(w, map->count, " - 1 - unsigned(first));\n");
}

static void write_election(statement_writer *w, uint32_t id) {
    const ir_region *map = &w->base.graph->regions.at[id];
    start_line(w, "");
    text_printf(w->base.out, "round%u = team.elect(round%u", id, id);
    uint32_t keys = map->is_race ? IR_RACE_KEYS : 1;
    for (uint32_t c = 0; c < keys && ir_is_live(w->outline, map->carries.at[c]); c++) {
        text_add(w->base.out, ", ");
        write_value(&w->base, map->carries.at[c]);
    }
    text_add(w->base.out, ");\n");
}

static void write_adoption(statement_writer *w, uint32_t id) {
    enum { PER_CALL = 16 };
    const ir_region *map = &w->base.graph->regions.at[id];
    uint32_t written = 0;
    for (uint32_t c = 0; c < map->carries.count; c++) {
        if (!ir_is_live(w->outline, map->carries.at[c]))
            continue;
        if (written++ % PER_CALL == 0) {
            text_add(w->base.out, written > 1 ? ");\n" : "");
            start_line(w, "");
            text_printf(w->base.out, "team.adopt(round%u", id);
        }
        text_add(w->base.out, ", ");
        write_value(&w->base, map->carries.at[c]);
    }
    text_add(w->base.out, written ? ");\n" : "");
}

static void close_map(statement_writer *w, uint32_t id, ir_value condition) {
    const ir_region *map = &w->base.graph->regions.at[id];
    uint32_t holds = write_next_carries(w, map, condition);
    start_line(w, "");
    text_printf(w->base.out, "if (v%u) round%u = ", holds, id);
    write_then(w, map->index, ";\n");
    if (map->kind == IR_FIRST)
        write_line(w, "if ((round%u = team.elect(round%u)) != no_round) break;", id, id);
    write_loop_exit(w);
    if (map->kind == IR_LEAST)
        write_election(w, id);
    write_adoption(w, id);
}

static void close_race(statement_writer *w, const ir_region *loop, ir_value condition) {
    write_line(w, "if (team.any(v%u)) break;", write_next_carries(w, loop, condition));
    write_loop_exit(w);
}

void emit_spread_body(text *out, const char *name, const tier_plan *plan) {
    const thread_schedule *schedule = plan->formulation->order;
    const ir_graph *graph = schedule->outline->graph;
    uint32_t lanes = plan->threads / plan->problems;
    arena *scratch = arena_child(out->memory);
    statement_writer w = statement_writer_new(scratch, out, schedule->outline);
    w.hoists_lists = true;
    write_cooperative_head(out, graph, name);
    write_line(&w, "const Team<%u, %s, T> team{smem, thread};", lanes,
               plan->tier == CROCKET_BLOCK ? "true" : "false");
    for (const thread_step *step = schedule->steps.at;
         step < schedule->steps.at + schedule->steps.count; step++) {
        const ir_node *node = &graph->nodes.at[step->node];
        uint32_t id = node->op == IR_END ? node->detail : 0, map = outermost_map(graph, id);
        const ir_region *region = &graph->regions.at[id];
        if (step->kind == STEP_OPEN && id == map) {
            open_map(&w, id, lanes);
        } else if (step->kind == STEP_CLOSE && id == map) {
            close_map(&w, id, node->args[1]);
        } else if (step->kind == STEP_CLOSE && region->is_race && region->kind == IR_LOOP &&
                   region->parent == map) {
            close_race(&w, region, node->args[1]);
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
