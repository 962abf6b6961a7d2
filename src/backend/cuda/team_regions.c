/* A region in a team's body: the loop that deals its rounds, and the vote or election after a map.
 */
#include "backend/cuda/team_writer.h"

#include "ir/bounds.h"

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

/* Round k goes to group k % groups of block k / groups % blocks. */
static void open_dealt_loop(team_writer *w, uint32_t id) {
    statement_writer *s = &w->statements;
    const ir_region *region = &w->graph->regions.at[id];
    const region_team *team = team_of(w, id);
    const char *group = splits(w, id) ? arena_printf(w->memory, "group%u", id) : "0U";
    const char *first =
        team->spans_blocks ? arena_printf(w->memory, "scratch.block * %uU", team->groups) : "0U";
    uint32_t most = ir_most_rounds(w->graph, region);
    if (!keeps_in_step(region))
        first = team->spans_blocks ? arena_printf(w->memory, "%s + %s", first, group) : group;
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

/* Whether a loop stops once another block has won at an earlier step, or in an earlier round. */
static bool hears_rivals(const team_writer *w, uint32_t id) {
    if (w->graph->regions.at[id].kind == IR_FIRST)
        return team_of(w, id)->spans_blocks;
    return is_dealt_race(w, id) && team_of(w, parent_of(w, id))->spans_blocks;
}

void open_team_region(team_writer *w, uint32_t id) {
    statement_writer *s = &w->statements;
    w->is_repeated &= !team_of(w, id)->spans_blocks;
    write_loop_entry(s, id);
    if (needs_election(w->schedule, id))
        write_line(s, "unsigned round%u = no_round;", id);
    if (splits(w, id))
        write_names(w, id);
    if (has_idle_lanes(w, id)) {
        write_line(s, "if (group%u < %u) {", id, team_of(w, id)->groups);
        s->depth++;
    }
    if (is_dealt(team_of(w, id)))
        open_dealt_loop(w, id);
    else
        write_loop_head(s, id);
    if (hears_rivals(w, id))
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
        if (ir_get(w->graph, carry)->array) { /* which is fetched by its round */
            text_printf(s->base.out, ", round%u", id);
        } else if (w->has_result[ir_number(carry)] ||
                   (with_keys && c < keys && ir_is_live(s->outline, carry))) {
            text_add(s->base.out, ", ");
            write_value(&s->base, carry);
        }
    }
}

/* Copies the array that a race keeps to the block's own place in scratch, or from the winner's. */
static void write_kept_copy(team_writer *w, uint32_t id, bool is_posting) {
    const ir_region *map = &w->graph->regions.at[id];
    uint32_t kept = ir_kept_array(w->graph, map);
    if (!kept || !w->schedule->arrays[kept].size)
        return;
    const ir_array *array = &w->graph->arrays.at[kept];
    const char *own = arena_printf(w->memory, "a%u", kept);
    const char *posted = arena_printf(
        w->memory, "scratch.template array<%s, %u>(%zu + %s * %u)", cpp_type_names[array->type],
        array->columns, scratch_layout_of(w->graph).results + cells_of_winners(w->graph, map),
        is_posting ? "scratch.block" : arena_printf(w->memory, "round%u %% scratch.blocks", id),
        cells_of_kept_array(w->graph, map));
    write_line(&w->statements, "if (scratch.blocks > 1) %s.template copy<%u, %s>(%s, %s);",
               team_at(w, 0), array->rows * array->columns,
               !is_posting && w->schedule->arrays[kept].space == IN_LOCAL ? "false" : "true",
               is_posting ? posted : own, is_posting ? own : posted);
}

static void write_election(team_writer *w, uint32_t id, const team_step *closing) {
    statement_writer *s = &w->statements;
    const region_team *team = team_of(w, id);
    uint32_t outer = parent_of(w, id), size = cells_of_winner(w->graph, &w->graph->regions.at[id]);
    if (closing->elects_after_barrier)
        write_barrier(w, outer);
    if (team->groups > 1) {
        start_line(s, team->spans_blocks ? arena_printf(w->memory, "round%u = ", id) : "");
        text_printf(s->base.out, "%s.elect%s<%u, %u>(", team_at(w, outer),
                    closing->cells.size ? "_in_block" : "", team->groups, team->lanes);
        if (closing->cells.size)
            text_printf(s->base.out, "Posts<T, %u>{%s}, ", size,
                        shared_address(w, &closing->cells, outer));
        write_candidate(w, id, team->spans_blocks);
        text_add(s->base.out, ");\n");
    }
    if (team->spans_blocks) {
        write_kept_copy(w, id, true);
        start_line(s, "");
        text_printf(s->base.out,
                    "if (!%s.elect_among_blocks<%u>(scratch, Posts<T, %u>{scratch.cells + %zu}, ",
                    team_at(w, outer), team->groups, size, scratch_layout_of(w->graph).results);
        write_candidate(w, id, false);
        text_add(s->base.out, ")) return;\n");
        write_kept_copy(w, id, false);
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
    if (hears_rivals(w, id)) {
        write_line(s, "if (v%u) announce_finish(scratch, round%u);", holds, id);
        write_line(s, "if (%s.any(v%u || rival%u < next%u)) break;", team_at(w, map->parent), holds,
                   id, id);
    } else if (map->kind == IR_FIRST) {
        write_line(s, "if (%s.any(v%u)) break;", team_at(w, map->parent), holds);
    }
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

void close_team_region(team_writer *w, const thread_step *step, const team_step *closing) {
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
