/* A team's schedule as C++: the thread tier's statements, with its barriers between them. */
#include "backend/cuda/bodies.h"

#include "backend/cuda/team_writer.h"

/* ---- Statements ---- */

/* One lane writes for the team, unless each has its own copy. */
static bool is_for_first_lane(const team_writer *w, const ir_node *node) {
    return team_of(w, node->region)->lanes > 1 &&
           (is_store(node) || node->op == IR_CALL ||
            (node->op == IR_WRITE && w->schedule->arrays[node->array].space != IN_LOCAL));
}

static void write_team_statement(team_writer *w, const thread_step *step, const team_step *extra) {
    statement_writer *s = &w->statements;
    const ir_node *node = &w->graph->nodes.at[step->node];
    uint32_t lanes = team_of(w, node->region)->lanes, namer = namer_of(w, node->region);
    if (node->op == IR_ARRAY && w->schedule->arrays[node->array].space != IN_LOCAL) {
        write_new_array(s, node->array,
                        shared_address(w, &w->schedule->arrays[node->array], node->region),
                        arena_printf(w->memory, ", lane%u, %u", namer, lanes));
    } else if (extra->joint) {
        start_line(s, callee_name(w->memory, s->name, node->function, lanes));
        text_printf(s->base.out, "<T>(%s, thread, ",
                    shared_address(w, &extra->cells, node->region));
        write_call_arguments(s, node);
    } else if (is_for_first_lane(w, node) || (is_store(node) && w->is_repeated)) {
        int depth = s->depth;
        start_line(s, is_store(node) && w->is_repeated ? "if (scratch.block == 0) " : "");
        if (lanes > 1)
            text_printf(s->base.out, "if (lane%u == 0) ", namer);
        s->depth = 0;
        s->tag = step->tag; /* its comment would end the line */
        write_step(s, step);
        s->depth = depth;
    } else {
        write_step(s, step);
    }
}

/* ---- The body ---- */

static void write_prologue(team_writer *w, const tier_plan *plan) {
    statement_writer *s = &w->statements;
    uint32_t lanes = w->schedule->lanes;
    write_line(s, "[[maybe_unused]] const unsigned lane0 = thread %% %u, copy0 = 0;", lanes);
    if (w->schedule->cells && w->schedule->has_arrays && !plan->is_called)
        write_line(s, "smem = aligned(smem);");
    if (w->schedule->cells && plan->problems > 1)
        write_line(s, "smem += thread %% 32 / %u * %u;", lanes, plan->cells_per_problem);
}

void emit_team_body(text *out, const char *name, const tier_plan *plan) {
    const thread_schedule *order = plan->team->order;
    const ir_graph *graph = order->outline->graph;
    arena *memory = arena_child(out->memory);
    team_writer w = {statement_writer_new(memory, out, order->outline),
                     memory,
                     plan->team,
                     graph,
                     plan->team->most_blocks > 1,
                     NEW(memory, bool, graph->nodes.count)};
    write_long_tables(&w.statements, name);
    w.statements.places = plan->team->arrays;
    w.statements.hoists_lists = true;
    for (uint32_t n = 1; n < graph->nodes.count; n++)
        if (order->outline->live[n] && graph->nodes.at[n].op == IR_RESULT)
            w.has_result[ir_number(graph->nodes.at[n].args[1])] = true;

    write_cooperative_head(out, graph, name);
    write_prologue(&w, plan);
    for (uint32_t i = 0; i < order->steps.count; i++) {
        const thread_step *step = &order->steps.at[i];
        const team_step *extra = &plan->team->steps[i];
        if (extra->follows_barrier)
            write_barrier(&w, region_of_step(graph, step));
        if (step->kind == STEP_OPEN)
            open_team_region(&w, graph->nodes.at[step->node].detail);
        else if (step->kind == STEP_CLOSE)
            close_team_region(&w, step, extra);
        else
            write_team_statement(&w, step, extra);
    }
    text_add(out, "}\n\n");
    arena_destroy(memory);
}
