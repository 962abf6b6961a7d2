/* A team's schedule as C++: the thread tier's statements, with each region's rounds dealt as the
 * schedule says. In region R, a lane is `laneR` of `groupR`, and `copyR` is that group's number
 * among all in the team. A region that does not split its team keeps the names of the one outside.
 */
#include "backend/cuda/bodies.h"

#include "backend/cuda/statements.h"
#include "ir/bounds.h"

enum { UNROLLED_ROUNDS = 4 };

typedef struct {
    statement_writer statements;
    arena *scratch;
    const team_schedule *schedule;
    const ir_graph *graph;
    bool is_repeated; /* by every block: the steps before a region that blocks share */
    bool *has_result; /* by node: a carry that something after its region reads */
} team_writer;

static const region_team *team_of(const team_writer *w, uint32_t region) {
    return &w->schedule->regions[region];
}

static uint32_t parent_of(const team_writer *w, uint32_t region) {
    return w->graph->regions.at[region].parent;
}

static bool splits(const team_writer *w, uint32_t region) {
    return team_of(w, region)->lanes < team_of(w, parent_of(w, region))->lanes;
}

/* The region after which the lanes of this one are named. */
static uint32_t namer_of(const team_writer *w, uint32_t region) {
    while (region && !splits(w, region))
        region = parent_of(w, region);
    return region;
}

static const char *team_at(const team_writer *w, uint32_t region) {
    return arena_printf(w->scratch, "Team<%u>{thread}", team_of(w, region)->lanes);
}

static const char *shared_address(const team_writer *w, const storage *place, uint32_t region) {
    return team_of(w, region)->teams == 1
               ? arena_printf(w->scratch, "smem + %zu", place->first)
               : arena_printf(w->scratch, "smem + %zu + copy%u * %u", place->first,
                              namer_of(w, region), place->size);
}

static void write_barrier(team_writer *w, uint32_t region) {
    if (team_of(w, region)->lanes > WARP_SIZE)
        write_line(&w->statements, "__syncthreads();");
    else
        write_line(&w->statements, "__syncwarp(%s.mask());", team_at(w, region));
}

static void open_block(team_writer *w, const char *head) {
    write_line(&w->statements, "%s{", head);
    w->statements.depth++;
}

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
                        arena_printf(w->scratch, ", lane%u, %u", namer, lanes));
    } else if (extra->joint) {
        start_line(s, callee_name(w->scratch, s->name, node->function, lanes));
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

/* ---- Opening a region ---- */

static void write_names(team_writer *w, uint32_t id) {
    const region_team *team = team_of(w, id);
    text *out = w->statements.base.out;
    uint32_t outer = namer_of(w, parent_of(w, id));
    start_line(&w->statements, "");
    if (team->lanes == 1) {
        text_printf(out, "const unsigned group%u = lane%u;\n", id, outer);
        return;
    }
    text_printf(out,
                "[[maybe_unused]] const unsigned group%u = lane%u / %u, lane%u = lane%u %% %u, ",
                id, outer, team->lanes, id, outer, team->lanes);
    text_printf(out, "copy%u = copy%u * %u + group%u;\n", id, outer, team->groups, id);
}

/* Where the groups vote in every round, all must go round together. */
static bool keeps_in_step(const ir_region *region) {
    return region->kind == IR_FIRST || region->is_race;
}

/* Few warps cannot hide the waits of a short round, but several rounds at once can. */
static bool is_worth_unrolling(const team_writer *w, uint32_t id) {
    enum { SHORT_ROUND = 40 };
    const ir_outline *outline = w->statements.outline;
    const ir_region *region = &w->graph->regions.at[id];
    FOR_EACH_MEMBER (member, outline, id)
        if (w->graph->nodes.at[*member].op == IR_END || w->graph->nodes.at[*member].op == IR_CALL)
            return false;
    return !keeps_in_step(region) && outline->first[id + 1] - outline->first[id] <= SHORT_ROUND &&
           expected_count(w->graph, region) >= 2 * UNROLLED_ROUNDS * team_of(w, id)->groups;
}

/* Round k goes to group k % groups of block k / groups % blocks. */
static void open_dealt_loop(team_writer *w, uint32_t id) {
    statement_writer *s = &w->statements;
    const ir_region *region = &w->graph->regions.at[id];
    const region_team *team = team_of(w, id);
    const char *group = splits(w, id) ? arena_printf(w->scratch, "group%u", id) : "0U";
    const char *first =
        team->spans_blocks ? arena_printf(w->scratch, "scratch.block * %uU", team->groups) : "0U";
    uint32_t most = ir_most_rounds(w->graph, region);
    if (!keeps_in_step(region))
        first = team->spans_blocks ? arena_printf(w->scratch, "%s + %s", first, group) : group;
    if (is_worth_unrolling(w, id))
        write_line(s, "#pragma unroll %d", UNROLLED_ROUNDS);
    start_line(s, "");
    if (region->kind == IR_EACH && most <= team->groups) {
        text_add(s->base.out, "if (");
        write_definition(s, region->index, "const ");
        text_printf(s->base.out, "%s; ", first);
        text_add(s->base.out, "less(");
        write_then(s, region->index, ", ");
        write_then(s, region->count, ")) {\n");
        s->depth++;
        return;
    }
    const char *counter = most > INT32_MAX ? "unsigned long long" : "unsigned";
    text_printf(s->base.out, "for (%s next%u = %s; less<%s>(next%u, ", counter, id, first, counter,
                id);
    write_then(s, region->count, "); ");
    if (most <= team->groups) /* the compiler can tell that there is no second round */
        text_printf(s->base.out, "next%u = ~0U) {\n", id);
    else
        text_printf(s->base.out, "next%u += %s%uU) {\n", id,
                    team->spans_blocks ? "scratch.blocks * " : "", team->groups);
    s->depth++;
    start_line(s, "");
    write_definition(s, region->index, "[[maybe_unused]] const ");
    text_printf(s->base.out, "unsigned(next%u)", id);
    if (keeps_in_step(region)) { /* a group past the last round repeats it */
        text_printf(s->base.out, " + minimum(%s, ", group);
        write_value(&s->base, region->count);
        text_printf(s->base.out, " - 1 - unsigned(next%u))", id);
    }
    text_add(s->base.out, ";\n");
}

static bool has_idle_lanes(const team_writer *w, uint32_t id) {
    return team_of(w, id)->lanes * team_of(w, id)->groups < team_of(w, parent_of(w, id))->lanes;
}

/* The loop of a race, which its map's groups run in step. */
static bool is_dealt_race(const team_writer *w, uint32_t id) {
    const ir_region *region = &w->graph->regions.at[id];
    return region->is_race && region->kind == IR_LOOP && is_dealt(team_of(w, region->parent));
}

static void open_region(team_writer *w, uint32_t id) {
    statement_writer *s = &w->statements;
    w->is_repeated &= !team_of(w, id)->spans_blocks;
    write_loop_entry(s, id);
    if (needs_election(w->schedule, id))
        write_line(s, "unsigned round%u = no_round;", id);
    if (splits(w, id))
        write_names(w, id);
    if (has_idle_lanes(w, id))
        open_block(w, arena_printf(w->scratch, "if (group%u < %u) ", id, team_of(w, id)->groups));
    if (is_dealt(team_of(w, id)))
        open_dealt_loop(w, id);
    else
        write_loop_head(s, id);
    if (is_dealt_race(w, id) && team_of(w, parent_of(w, id))->spans_blocks)
        write_line(s, "const unsigned rival%u = earliest_finish(scratch);", id);
}

/* ---- Closing a region ---- */

/* "rank_of(ROUND, KEYS), VALUES". Keys are among the values if blocks are yet to compare them. */
static void write_candidate(team_writer *w, uint32_t id, bool with_keys) {
    statement_writer *s = &w->statements;
    const ir_region *map = &w->graph->regions.at[id];
    uint32_t keys = map->kind == IR_FIRST ? 0 : map->is_race ? IR_RACE_KEYS : 1;
    text_printf(s->base.out, "rank_of(round%u", id);
    for (uint32_t c = 0;
         c < keys && c < map->carries.count && ir_is_live(s->outline, map->carries.at[c]); c++) {
        text_add(s->base.out, ", ");
        write_value(&s->base, map->carries.at[c]);
    }
    text_add(s->base.out, ")");
    for (uint32_t c = 0; c < map->carries.count; c++) {
        ir_value carry = map->carries.at[c];
        if (w->has_result[ir_number(carry)] ||
            (with_keys && c < keys && ir_is_live(s->outline, carry))) {
            text_add(s->base.out, ", ");
            write_value(&s->base, carry);
        }
    }
}

static void write_election(team_writer *w, uint32_t id, const team_step *closing) {
    statement_writer *s = &w->statements;
    const region_team *team = team_of(w, id);
    uint32_t outer = parent_of(w, id), size = cells_of_winner(w->graph, &w->graph->regions.at[id]);
    if (closing->elects_after_barrier)
        write_barrier(w, outer);
    if (team->groups > 1) {
        start_line(s, team->spans_blocks ? arena_printf(w->scratch, "round%u = ", id) : "");
        text_printf(s->base.out, "%s.elect%s<%u, %u>(", team_at(w, outer),
                    closing->cells.size ? "_in_block" : "", team->groups, team->lanes);
        if (closing->cells.size)
            text_printf(s->base.out, "Posts<T, %u>{%s}, ", size,
                        shared_address(w, &closing->cells, outer));
        write_candidate(w, id, team->spans_blocks);
        text_add(s->base.out, ");\n");
    }
    if (team->spans_blocks) {
        start_line(s, "");
        text_printf(s->base.out,
                    "if (!%s.elect_among_blocks<%u>(scratch, Posts<T, %u>{scratch.cells + %zu}, ",
                    team_at(w, outer), team->groups, size, scratch_layout_of(w->graph).results);
        write_candidate(w, id, false);
        text_add(s->base.out, ")) return;\n");
    }
}

/* If any round that wins leaves the same carries, all lanes can take them after a vote. */
static void close_by_vote(team_writer *w, uint32_t id, ir_value condition) {
    statement_writer *s = &w->statements;
    const ir_region *map = &w->graph->regions.at[id];
    start_line(s, "");
    text_printf(s->base.out, "if (%s.any(", team_at(w, map->parent));
    write_then(s, condition, ")) {\n");
    s->depth++;
    for (uint32_t c = 0; c < map->carries.count; c++)
        if (ir_is_live(s->outline, map->carries.at[c])) {
            start_line(s, "");
            write_then(s, map->carries.at[c], " = ");
            write_then(s, ir_get(w->graph, map->carries.at[c])->args[1], ";\n");
        }
    write_line(s, "break;");
    write_loop_exit(s);
    write_loop_exit(s);
}

static void close_by_election(team_writer *w, uint32_t id, ir_value condition,
                              const team_step *closing) {
    statement_writer *s = &w->statements;
    const ir_region *map = &w->graph->regions.at[id];
    uint32_t holds = write_next_carries(s, map, condition);
    start_line(s, "");
    text_printf(s->base.out, "if (v%u) round%u = ", holds, id);
    write_then(s, map->index, ";\n");
    if (map->kind == IR_FIRST)
        write_line(s, "if (%s.any(v%u)) break;", team_at(w, map->parent), holds);
    if (map->is_race && team_of(w, id)->spans_blocks) {
        start_line(s, "if (");
        write_then(s, map->carries.at[0], " < earliest_finish(scratch)) announce_finish(scratch, ");
        write_then(s, map->carries.at[0], ");\n");
    }
    write_loop_exit(s);
    write_election(w, id, closing);
}

static void close_race(team_writer *w, uint32_t id, ir_value condition) {
    statement_writer *s = &w->statements;
    const ir_region *loop = &w->graph->regions.at[id];
    uint32_t holds = write_next_carries(s, loop, condition);
    start_line(s, "");
    text_printf(s->base.out, "if (%s.any(v%u", team_at(w, parent_of(w, loop->parent)), holds);
    if (team_of(w, loop->parent)->spans_blocks) {
        text_printf(s->base.out, " || rival%u <= ", id);
        write_value(&s->base, loop->index);
    }
    text_add(s->base.out, ")) break;\n");
    write_loop_exit(s);
}

static void close_region(team_writer *w, const thread_step *step, const team_step *closing) {
    const ir_node *end = &w->graph->nodes.at[step->node];
    uint32_t id = end->detail;
    const ir_region *region = &w->graph->regions.at[id];
    if (needs_election(w->schedule, id))
        close_by_election(w, id, end->args[1], closing);
    else if (ir_is_map(region) && is_dealt(team_of(w, id)))
        close_by_vote(w, id, end->args[1]);
    else if (is_dealt_race(w, id))
        close_race(w, id, end->args[1]);
    else
        write_step(&w->statements, step);
    if (has_idle_lanes(w, id))
        write_loop_exit(&w->statements);
    if (team_of(w, id)->spans_blocks && !ir_is_map(region))
        write_line(&w->statements, "if (!%s.is_last_block(scratch)) return;", team_at(w, 0));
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
    arena *scratch = arena_child(out->memory);
    team_writer w = {statement_writer_new(scratch, out, order->outline),
                     scratch,
                     plan->team,
                     graph,
                     plan->team->most_blocks > 1,
                     NEW(scratch, bool, graph->nodes.count)};
    w.statements.name = name;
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
            open_region(&w, graph->nodes.at[step->node].detail);
        else if (step->kind == STEP_CLOSE)
            close_region(&w, step, extra);
        else
            write_team_statement(&w, step, extra);
    }
    text_add(out, "}\n\n");
    arena_destroy(scratch);
}
