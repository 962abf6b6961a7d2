#include "backend/bodies.h"
#include "backend/lane_writer.h"

/* In rounds. An output's table is read at the start if registers can hold a lane's share. */
enum { LONGEST_UNROLLED_OUTPUT = 64, MOST_EARLY_CODES = 16 };

static void open_block(lane_writer *w, const char *head) {
    write_line(&w->statements, "%s {", head);
    w->statements.depth++;
}

static void close_block(lane_writer *w) {
    w->statements.depth--;
    write_line(&w->statements, "}");
}

/* Deals `count` items to the lanes. */
static void open_rounds(lane_writer *w, size_t count, uint32_t rounds, uint32_t unrolled) {
    text_printf(w->statements.base.out, "#pragma unroll %u\n", unrolled);
    write_line(&w->statements,
               "for (unsigned round = 0, item = lane; round < %u; round++, item += %u)", rounds,
               w->schedule->lanes);
    open_block(w, arena_printf(w->scratch, "if (item < %zu)", count));
}

static const ir_domain *domain_of(const lane_writer *w, const lane_step *step) {
    return &w->statements.base.graph->domains.at[step->domain];
}

static void write_plain(lane_writer *w, const lane_step *step) {
    write_item_nodes(w, step, 0, step->nodes.count);
    if (!step->writes.count)
        return;
    open_block(w, "if (lane == 0)");
    write_item_results(w, step);
    close_block(w);
}

static void write_map(lane_writer *w, const lane_step *step) {
    write_line(&w->statements, "// A lane per %s.",
               step->domain == IR_JOINT_DOMAIN ? "joint" : "item");
    for (uint32_t i = 0; i < step->keeps.count; i++)
        write_line(&w->statements, "%s kept%u[%u];",
                   cpp_type_names[w->statements.base.graph->nodes.at[step->keeps.at[i]].type],
                   step->keeps.at[i], step->rounds);
    bool uses_registers = step->keeps.count || step->recalls.count;
    open_rounds(w, domain_of(w, step)->count, step->rounds, uses_registers ? step->rounds : 1);
    write_item_inputs(w, step);
    write_item_nodes(w, step, 0, step->nodes.count);
    write_item_results(w, step);
    close_block(w);
}

static void write_sums(lane_writer *w, const lane_step *step) {
    statement_writer *s = &w->statements;
    const ir_domain *tree = domain_of(w, step);
    const lane_slot *slots = w->schedule->slots.at, *first = &slots[step->writes.at[0].slot];
    uint32_t row = step->writes.count > 1 ? slots[step->writes.at[1].slot].first - first->first : 0;
    bool up = s->base.graph->regions.at[step->subject].kind == IR_SCAN_UP;
    const char *type = cpp_type_names[first->type];
    write_line(s, "// Sums %s the tree, a lane per component.", up ? "up" : "down");
    open_rounds(w, step->writes.count, step->rounds, 1);
    write_line(s, "const Row<%s, T, %u> row{&smem[%s]};", type, first->stride,
               progression(w->scratch, first->first, row, "item"));

    const uint32_t *first_child, *next_sibling;
    ir_link_children(w->scratch, tree, &first_child, &next_sibling);
    for (uint32_t k = 0; k < tree->count; k++) {
        uint32_t item = up ? tree->post_order[k] : k, child = first_child[item];
        const char *carry = NULL;
        if (!up && tree->parents[item] >= 0)
            carry = arena_printf(w->scratch, "s%d", tree->parents[item]);
        for (; up && child < tree->count; child = next_sibling[child])
            carry = carry ? arena_printf(w->scratch, "add(%s, s%u)", carry, child)
                          : arena_printf(w->scratch, "s%u", child);
        if (carry)
            write_line(s, "const %s s%u = add(row[%u], %s);", type, item, item, carry);
        else
            write_line(s, "const %s s%u = row[%u];", type, item, item);
    }
    for (uint32_t item = 0; item < tree->count; item++)
        write_line(s, "row.set(%u, s%u);", item, item);
    close_block(w);
}

static const char *by_item(lane_writer *w, const lane_step *step, const uint32_t *numbers,
                           const char *index) {
    return number_at(&w->tables, numbers, domain_of(w, step)->count, index);
}

/* A carry starts as its first value. It becomes what the parent passed, or adds the children's. */
static void write_carries(lane_writer *w, const lane_step *step) {
    statement_writer *s = &w->statements;
    const ir_domain *tree = domain_of(w, step);
    bool up = s->base.graph->regions.at[step->subject].kind == IR_SCAN_UP;
    FOR_EACH_MEMBER (member, s->outline, step->subject)
        if (s->base.graph->nodes.at[*member].op == IR_CARRY) {
            start_line(s, "");
            write_definition(s, ir_value_of(*member), "");
            write_then(s, s->base.graph->nodes.at[*member].args[0], ";\n");
        }

    const uint32_t *first_child, *next_sibling;
    ir_link_children(w->scratch, tree, &first_child, &next_sibling);
    uint32_t *parents = NEW(w->scratch, uint32_t, tree->count);
    for (uint32_t k = 0; k < tree->count; k++)
        parents[k] = tree->parents[k] < 0 ? tree->count : (uint32_t)tree->parents[k];
    const char *other = by_item(w, step, up ? first_child : parents, "item");
    open_block(w, up ? arena_printf(w->scratch, "for (unsigned other = %s; other < %u; other = %s)",
                                    other, tree->count, by_item(w, step, next_sibling, "other"))
                     : arena_printf(w->scratch, "if (const unsigned other = %s; other < %u)", other,
                                    tree->count));
    FOR_EACH_MEMBER (member, s->outline, step->subject) {
        if (s->base.graph->nodes.at[*member].op != IR_CARRY)
            continue;
        start_line(s, "");
        write_then(s, ir_value_of(*member), up ? " = add(" : " = ");
        if (up)
            write_then(s, ir_value_of(*member), ", ");
        write_slot_read(w, w->schedule->passed[*member], "other");
        text_add(s->base.out, up ? ");\n" : ";\n");
    }
    close_block(w);
}

static void write_levels(lane_writer *w, const lane_step *step) {
    statement_writer *s = &w->statements;
    bool up = s->base.graph->regions.at[step->subject].kind == IR_SCAN_UP;
    write_line(s, "// A scan %s the tree, a lane per branch.", up ? "up" : "down");
    text_add(s->base.out, "#pragma unroll 1\n");
    open_block(w,
               arena_printf(w->scratch, "for (unsigned round = 0; round < %u%s; round++)",
                            step->rounds, w->schedule->lanes > WARP_SIZE ? " && lane < 32" : ""));
    write_line(s, "if (round) __syncwarp(mask);");
    const char *seat = arena_printf(w->scratch, "(%u * round + lane)", step->width);
    write_line(s, "const unsigned item = lane < %u ? %s : %uU;", step->width,
               number_at(&w->tables, step->items, (size_t)step->rounds * step->width, seat),
               domain_of(w, step)->count);
    open_block(w, arena_printf(w->scratch, "if (item < %u)", domain_of(w, step)->count));
    write_item_inputs(w, step);
    write_item_nodes(w, step, 0, step->first_carry);
    write_carries(w, step);
    write_item_nodes(w, step, step->first_carry, step->nodes.count);
    write_item_results(w, step);
    close_block(w);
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

static void write_steps(lane_writer *w) {
    const lane_step *steps = w->schedule->steps.at, *end = steps + w->schedule->steps.count;
    uint32_t output_rounds = 0;
    for (const lane_step *step = steps; step < end; step++)
        output_rounds += step->kind == LANE_OUTPUT ? step->rounds : 0;
    bool has_codes = output_rounds <= MOST_EARLY_CODES;
    for (const lane_step *step = steps; has_codes && step < end; step++)
        if (step->kind == LANE_OUTPUT)
            write_early_codes(w, step);

    for (const lane_step *step = steps; step < end; step++)
        switch (step->kind) {
        case LANE_PLAIN: write_plain(w, step); break;
        case LANE_OPEN:
        case LANE_CLOSE:
            write_step(
                &w->statements,
                &(thread_step){ir_number(w->statements.base.graph->regions.at[step->subject].end),
                               step->kind == LANE_OPEN ? STEP_OPEN : STEP_CLOSE, .tag.joint = -1});
            break;
        case LANE_MAP: write_map(w, step); break;
        case LANE_SUMS: write_sums(w, step); break;
        case LANE_LEVELS: write_levels(w, step); break;
        case LANE_OUTPUT: write_output(w, step, has_codes); break;
        case LANE_WARP_BARRIER: write_line(&w->statements, "__syncwarp(mask);"); break;
        case LANE_BLOCK_BARRIER: write_line(&w->statements, "__syncthreads();"); break;
        }
}

/* Problems that share a warp keep in step, unless a loop may run longer for one of them. */
static bool can_drift(const tier_plan *plan) {
    for (uint32_t s = 0; s < plan->lanes->steps.count; s++)
        if (plan->lanes->steps.at[s].kind == LANE_OPEN)
            return plan->problems > 1;
    return false;
}

void emit_lane_body(text *out, const char *name, const tier_plan *plan) {
    const lane_schedule *schedule = plan->lanes;
    arena *scratch = arena_child(out->memory);
    text body = text_new(scratch);
    lane_writer w = {statement_writer_new(scratch, &body, schedule->outline), scratch, schedule,
                     table_set_new(scratch, schedule->outline->graph)};
    write_line(&w.statements, "[[maybe_unused]] const unsigned lane = thread %% %u, mask = %s;",
               schedule->lanes,
               can_drift(plan) ? arena_printf(scratch, "group_mask<%u>(thread)", schedule->lanes)
                               : "~0U");
    if (plan->problems > 1)
        write_line(&w.statements, "smem += thread %% 32 / %u * %u;", schedule->lanes,
                   plan->cells_per_problem);
    write_line(&w.statements, "smem = aligned(smem);");
    write_steps(&w);

    write_cooperative_head(out, schedule->outline->graph, name);
    emit_tables(out, &w.tables);
    text_printf(out, "%s}\n\n", body.chars);
    arena_destroy(scratch);
}
