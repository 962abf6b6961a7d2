#include "backend/cuda/lane_writer.h"

static bool goes_up(const lane_writer *w, const lane_step *step) {
    return w->statements.base.graph->regions.at[step->subject].kind == IR_SCAN_UP;
}

/* Stores that come together merge into wide ones, but until then their values take registers. */
enum { SUMS_PER_BATCH = 64 };

static void write_stores(lane_writer *w, const uint32_t *order, uint32_t begin, uint32_t end) {
    for (uint32_t k = begin; k < end; k++)
        write_line(&w->statements, "row.set(%u, s%u);", order ? order[k] : k, order ? order[k] : k);
}

void write_sums(lane_writer *w, const lane_step *step) {
    statement_writer *s = &w->statements;
    const ir_domain *tree = domain_of(w, step);
    const lane_slot *slots = w->schedule->slots.at, *first = &slots[step->writes.at[0].slot];
    uint32_t row = step->writes.count > 1 ? slots[step->writes.at[1].slot].first - first->first : 0;
    bool up = goes_up(w, step);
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
        if (k + 1 == tree->count || (k + 1) % SUMS_PER_BATCH == 0)
            write_stores(w, up ? tree->post_order : NULL, k / SUMS_PER_BATCH * SUMS_PER_BATCH,
                         k + 1);
    }
    close_block(w);
}

static const char *by_item(lane_writer *w, const lane_step *step, const uint32_t *numbers,
                           const char *index) {
    return number_at(&w->tables, numbers, domain_of(w, step)->count, index);
}

/* The items that each item takes from, as 1 + their numbers: all in one word if they fit, so that a
 * level waits for no table, and else the first, from which `next` leads on. */
typedef struct {
    const uint32_t *words, *next;
    unsigned bits;
} relatives;

static relatives relatives_of(const lane_writer *w, const lane_step *step) {
    const ir_domain *tree = domain_of(w, step);
    uint32_t *words = NEW(w->scratch, uint32_t, tree->count);
    uint32_t *next = NEW(w->scratch, uint32_t, tree->count);
    uint32_t *firsts = NEW(w->scratch, uint32_t, tree->count);
    unsigned bits = 1;
    while (tree->count >> bits)
        bits++;
    bool fits = true;
    for (uint32_t k = tree->count; k-- > 0;) {
        int parent = tree->parents[k];
        if (!goes_up(w, step)) {
            words[k] = (uint32_t)(parent + 1);
        } else if (parent >= 0) {
            fits &= words[parent] <= UINT32_MAX >> bits;
            words[parent] = words[parent] << bits | (k + 1);
            next[k] = firsts[parent];
            firsts[parent] = k + 1;
        }
    }
    return fits ? (relatives){words, NULL, bits} : (relatives){firsts, next, bits};
}

void write_early_places(lane_writer *w, const lane_step *step) {
    uint32_t count = domain_of(w, step)->count, *levels = NEW(w->scratch, uint32_t, count);
    for (uint32_t place = 0; place < step->rounds * step->width; place++)
        if (step->items[place] < count)
            levels[step->items[place]] = place / step->width;
    write_line(&w->statements, "const unsigned level%u = lane < %u ? %s : %uU;", step->subject,
               count, by_item(w, step, levels, "lane"), step->rounds);
    write_line(&w->statements, "const unsigned relatives%u = lane < %u ? %s : 0U;", step->subject,
               count, by_item(w, step, relatives_of(w, step).words, "lane"));
}

/* Each carry becomes what the first relative in `rest` passed, or adds that. */
static void write_taking(lane_writer *w, const lane_step *step, unsigned bits, bool adds) {
    statement_writer *s = &w->statements;
    write_line(s, "[[maybe_unused]] const unsigned other = rest %% %u - 1;", 1U << bits);
    FOR_EACH_MEMBER (member, s->outline, step->subject) {
        if (s->base.graph->nodes.at[*member].op != IR_CARRY)
            continue;
        start_line(s, "");
        write_then(s, ir_value_of(*member), adds ? " = add(" : " = ");
        if (adds)
            write_then(s, ir_value_of(*member), ", ");
        write_slot_read(w, w->schedule->passed[*member], "other");
        text_add(s->base.out, adds ? ");\n" : ";\n");
    }
}

/* A carry is what the parent passed, or the sum of what the children did, or else its first value.
 */
static void write_carries(lane_writer *w, const lane_step *step) {
    statement_writer *s = &w->statements;
    FOR_EACH_MEMBER (member, s->outline, step->subject)
        if (s->base.graph->nodes.at[*member].op == IR_CARRY) {
            start_line(s, "");
            write_definition(s, ir_value_of(*member), "");
            write_then(s, s->base.graph->nodes.at[*member].args[0], ";\n");
        }

    relatives of = relatives_of(w, step);
    const char *word = step->is_packed ? by_item(w, step, of.words, "item")
                                       : arena_printf(w->scratch, "relatives%u", step->subject);
    open_block(w, arena_printf(w->scratch, "if (unsigned rest = %s)", word));
    write_taking(w, step, of.bits, false);
    if (goes_up(w, step)) {
        text_add(s->base.out, "#pragma unroll 1\n");
        open_block(w, of.next ? arena_printf(w->scratch, "while ((rest = %s))",
                                             by_item(w, step, of.next, "(rest - 1)"))
                              : arena_printf(w->scratch, "while ((rest >>= %u))", of.bits));
        write_taking(w, step, of.bits, true);
        close_block(w);
    }
    close_block(w);
}

static void open_level(lane_writer *w, const lane_step *step) {
    statement_writer *s = &w->statements;
    if (!step->is_packed) {
        open_block(w, arena_printf(w->scratch, "if (level == level%u)", step->subject));
        write_line(s, "[[maybe_unused]] const unsigned item = lane, round = 0;");
        return;
    }
    const char *place = arena_printf(w->scratch, "(%u * level + lane)", step->width);
    write_line(s, "const unsigned item = lane < %u ? %s : %uU;", step->width,
               number_at(&w->tables, step->items, (size_t)step->rounds * step->width, place),
               domain_of(w, step)->count);
    open_block(w, arena_printf(w->scratch, "if (item < %u)", domain_of(w, step)->count));
}

void write_levels(lane_writer *w, const lane_step *step) {
    statement_writer *s = &w->statements;
    bool is_wide = step->width > WARP_SIZE,
         others_skip = !is_wide && w->schedule->lanes > WARP_SIZE;
    write_line(s, "// A scan %s the tree, level by level.", goes_up(w, step) ? "up" : "down");
    declare_keeps(w, step, 1);
    text_add(s->base.out, "#pragma unroll 1\n");
    open_block(w, arena_printf(w->scratch, "for (unsigned level = 0; level < %u%s; level++)",
                               step->rounds, others_skip ? " && lane < 32" : ""));
    write_line(s, "if (level) %s;", is_wide ? "__syncthreads()" : "__syncwarp(mask)");
    open_level(w, step);
    write_item_inputs(w, step);
    write_item_nodes(w, step, 0, step->first_carry);
    write_carries(w, step);
    write_item_nodes(w, step, step->first_carry, step->nodes.count);
    write_item_results(w, step);
    close_block(w);
    close_block(w);
}
