/* From phases to steps. Nodes of one phase need no exchange among themselves, so those over one
 * domain make one step. */
#include "sched/lanes/passes.h"

#include "util/compare.h"

#include <assert.h>
#include <stdlib.h>

typedef struct {
    arena *memory, *scratch;
    const ir_graph *graph;
    const lane_analysis *analysis;
    lane_schedule *schedule;
    uint32_t *makers, *present_in; /* by node: 1 + a step */
    uint32_t *term_slots;          /* by node: for the carry of a sum */
    bool *is_kept;
} builder;

/* What an entry asks for its node. All but the first are for carries. */
typedef enum { COMPUTE, WRITE_TERM, ASSIGN_FIRST, ASSIGN_NEXT } entry_action;

/* The greatest phase runs first. Within one, the kinds of step keep the order of their
 * enumeration. */
typedef struct {
    uint32_t phase;
    lane_step_kind kind;
    uint32_t domain, place, node;
    entry_action action;
} entry;

static lane_step *current_step(const builder *b) {
    return &b->schedule->steps.at[b->schedule->steps.count - 1];
}

static lane_step *add_step(builder *b, lane_step_kind kind, uint32_t domain, uint32_t subject) {
    PUSH(b->memory, b->schedule->steps, (lane_step){kind, domain, subject, .width = 0});
    return current_step(b);
}

static void share_out(builder *b, size_t count) {
    uint32_t lanes = b->schedule->lanes;
    assert(lanes);
    current_step(b)->width = count < lanes ? (uint32_t)count : lanes;
    current_step(b)->rounds = (uint32_t)((count + lanes - 1) / lanes);
}

static uint32_t new_slot(builder *b, uint32_t n) {
    const ir_node *node = &b->graph->nodes.at[n];
    return PUSH(b->memory, b->schedule->slots,
                (lane_slot){node->type, ir_item_count(b->graph, node), .readers = 0});
}

/* The first reader of a node makes the step that computed it write it. */
static uint32_t slot_for(builder *b, uint32_t n, uint32_t readers) {
    uint32_t *slot = &b->schedule->slot_of[n];
    if (!*slot) {
        *slot = new_slot(b, n);
        PUSH(b->memory, b->schedule->steps.at[b->makers[n] - 1].writes,
             (lane_transfer){ir_value_of(n), *slot});
    }
    if (b->schedule->slots.at[*slot].readers < readers)
        b->schedule->slots.at[*slot].readers = readers;
    return *slot;
}

static void fetch(builder *b, uint32_t n, uint32_t readers) {
    uint32_t slot = slot_for(b, n, readers);
    number_list *fetches = &current_step(b)->fetches;
    if (!fetches->count || fetches->at[fetches->count - 1] != slot)
        PUSH(b->memory, *fetches, slot);
}

static void gather(builder *b, const ir_value *scalars, size_t count) {
    for (size_t i = 0; i < count; i++)
        fetch(b, source_of(b->graph, scalars[i]).node, READ_ONE_BY_ONE);
}

static void compute(builder *b, uint32_t n);

/* Makes a value available at the current step's own item. */
static void bring(builder *b, ir_value value) {
    uint32_t n = ir_number(value);
    const ir_node *node = ir_get(b->graph, value);
    bool in_scan = current_step(b)->kind == LANE_LEVELS;
    if (!node->domain || b->present_in[n] == b->schedule->steps.count)
        return;
    if (is_recomputed(b->analysis, node, in_scan)) {
        compute(b, n);
        return;
    }
    b->present_in[n] = b->schedule->steps.count;
    bool from_scan = b->analysis->in_recurrence[n];
    bool changes_lane = (from_scan && b->analysis->only_adds[node->region]) ||
                        ((in_scan || from_scan) && must_pack(b->analysis, node->domain));
    if (changes_lane || !stays_in_registers(b->analysis, node->domain)) {
        lane_transfer read = {ir_unsigned(value), slot_for(b, n, READ_IN_PLACE)};
        PUSH(b->memory, current_step(b)->reads, read);
        return;
    }
    lane_step *maker = &b->schedule->steps.at[b->makers[n] - 1];
    PUSH(b->memory, current_step(b)->recalls, n);
    if (!b->is_kept[n])
        PUSH(b->memory, maker->keeps, n);
    b->is_kept[n] = maker->is_unrolled = current_step(b)->is_unrolled = true;
}

/* A carried field of many rounds is an array in the lane's own memory. */
static void touch_carried_field(builder *b) {
    current_step(b)->is_unrolled |= stays_in_registers(b->analysis, current_step(b)->domain);
}

static void compute(builder *b, uint32_t n) {
    const ir_node *node = &b->graph->nodes.at[n];
    bool is_given =
        node->op == IR_CONSTANT || node->op == IR_INDEX || (node->op == IR_CARRY && !node->domain);
    if (is_given || b->present_in[n] == b->schedule->steps.count)
        return;
    unsigned arity = node->op == IR_CARRY ? 1 : ir_ops[node->op].arity;
    if (carried_field(b->graph, n))
        touch_carried_field(b);
    if (carried_field(b->graph, n) || broadcast_value(b->graph, node))
        arity = 0;
    for (unsigned i = node->op == IR_TAKE; i < arity; i++)
        bring(b, node->args[i]);
    if (node->op == IR_TAKE)
        fetch(b, ir_number(node->args[0]), READ_IN_PLACE + ir_number(node->args[1]));
    if (is_gather(b->graph, node))
        gather(b, b->graph->lists.at[node->detail].at, b->graph->lists.at[node->detail].count);
    b->present_in[n] = b->schedule->steps.count;
    PUSH(b->memory, current_step(b)->nodes, n);
}

static void write_value(builder *b, ir_value value, uint32_t slot) {
    bring(b, value);
    PUSH(b->memory, current_step(b)->writes, (lane_transfer){value, slot});
}

static void add_sums(builder *b, uint32_t id) {
    lane_step *step = add_step(b, LANE_SUMS, b->graph->regions.at[id].domain, id);
    FOR_EACH_MEMBER (member, b->schedule->outline, id) {
        if (b->graph->nodes.at[*member].op != IR_CARRY)
            continue;
        ir_value sum = ir_unsigned(b->graph->nodes.at[*member].args[1]);
        b->schedule->slot_of[ir_number(sum)] = new_slot(b, *member);
        PUSH(b->memory, step->reads, (lane_transfer){IR_NONE, b->term_slots[*member]});
        PUSH(b->memory, step->writes, (lane_transfer){sum, b->schedule->slot_of[ir_number(sum)]});
    }
    share_out(b, step->writes.count);
}

static void add_levels(builder *b, uint32_t id) {
    lane_step *step = add_step(b, LANE_LEVELS, b->graph->regions.at[id].domain, id);
    step->is_packed = must_pack(b->analysis, step->domain);
    plan_levels(b->memory, b->graph, b->schedule->lanes, step);
    FOR_EACH_MEMBER (member, b->schedule->outline, id)
        if (b->graph->nodes.at[*member].op == IR_CARRY)
            bring(b, b->graph->nodes.at[*member].args[0]);
    current_step(b)->first_carry = current_step(b)->nodes.count;
    FOR_EACH_MEMBER (member, b->schedule->outline, id)
        if (b->analysis->in_recurrence[*member]) {
            compute(b, *member);
            b->makers[*member] = b->schedule->steps.count;
        }
    FOR_EACH_MEMBER (member, b->schedule->outline, id)
        if (b->graph->nodes.at[*member].op == IR_CARRY)
            write_value(b, b->graph->nodes.at[*member].args[1],
                        b->schedule->passed[*member] = new_slot(b, *member));
}

static int compare_entries(const void *left, const void *right) {
    const entry *a = left, *b = right;
    const uint32_t first[] = {b->phase, a->kind, a->domain, a->action, a->place, a->node};
    const uint32_t second[] = {a->phase, b->kind, b->domain, b->action, b->place, b->node};
    return compare_in_turn(first, second, COUNT_OF(first));
}

typedef VECTOR(entry) entry_list;

static lane_step_kind kind_of(const builder *b, const ir_node *node) {
    if (node->op != IR_END)
        return node->domain ? LANE_ITEMS : LANE_PLAIN;
    if (!ir_is_scan(&b->graph->regions.at[node->detail]))
        return LANE_OPEN;
    return b->analysis->only_adds[node->detail] ? LANE_SUMS : LANE_LEVELS;
}

/* An entry for each field that a scan or a loop carries. */
static void add_carry_entries(const builder *b, entry_list *entries, uint32_t region,
                              uint32_t phase, uint32_t place, entry_action action) {
    FOR_EACH_MEMBER (member, b->schedule->outline, region) {
        const ir_node *node = &b->graph->nodes.at[*member];
        if (node->op == IR_CARRY && node->domain)
            PUSH(b->scratch, *entries,
                 (entry){phase, LANE_ITEMS, node->domain, place, *member, action});
    }
}

static entry_list sorted_entries(const builder *b, uint32_t id) {
    entry_list entries = {0};
    for (uint32_t place = 0; place < b->analysis->members[id].count; place++) {
        uint32_t n = b->analysis->members[id].at[place], phase = b->analysis->phases[n];
        const ir_node *node = &b->graph->nodes.at[n];
        if (!phase)
            continue;
        lane_step_kind kind = kind_of(b, node);
        PUSH(b->scratch, entries, (entry){phase, kind, node->domain, place, n, COMPUTE});
        if (kind == LANE_SUMS || kind == LANE_OPEN)
            add_carry_entries(b, &entries, node->detail, phase + 1, place,
                              kind == LANE_SUMS ? WRITE_TERM : ASSIGN_FIRST);
    }
    add_carry_entries(b, &entries, id, 1, 0, ASSIGN_NEXT);
    if (entries.count)
        qsort(entries.at, entries.count, sizeof *entries.at, compare_entries);
    return entries;
}

static void add_to_step(builder *b, const entry *e) {
    if (e->action == COMPUTE) {
        compute(b, e->node);
        b->makers[e->node] = b->schedule->steps.count;
    } else if (e->action == WRITE_TERM) {
        write_value(b, term_of(b->graph, ir_value_of(e->node)),
                    b->term_slots[e->node] = new_slot(b, e->node));
    } else {
        lane_assignment assignment = {e->node, e->action == ASSIGN_FIRST};
        bring(b, assigned_value(b->graph, assignment));
        touch_carried_field(b);
        PUSH(b->memory, current_step(b)->assignments, assignment);
    }
}

static void add_region(builder *b, uint32_t id) {
    entry_list entries = sorted_entries(b, id);
    for (uint32_t i = 0; i < entries.count; i++) {
        const entry *e = &entries.at[i];
        uint32_t subject = b->graph->nodes.at[e->node].detail;
        if (e->kind == LANE_OPEN) {
            add_step(b, LANE_OPEN, 0, subject);
            add_region(b, subject);
            add_step(b, LANE_CLOSE, 0, subject);
            continue;
        }
        if (e->kind == LANE_SUMS || e->kind == LANE_LEVELS) {
            (e->kind == LANE_SUMS ? add_sums : add_levels)(b, subject);
            continue;
        }
        if (!i || e->phase != e[-1].phase || e->kind != e[-1].kind || e->domain != e[-1].domain) {
            add_step(b, e->kind, e->domain, 0);
            share_out(b, e->domain ? b->graph->domains.at[e->domain].count : b->schedule->lanes);
        }
        add_to_step(b, e);
    }
}

lane_schedule *schedule_lanes(arena *memory, const ir_outline *rolled, uint32_t lanes) {
    const ir_graph *graph = rolled->graph;
    builder b = {memory, arena_child(memory), graph, .schedule = NEW(memory, lane_schedule, 1)};
    *b.schedule =
        (lane_schedule){rolled, lanes, .slot_of = NEW(memory, uint32_t, graph->nodes.count),
                        .passed = NEW(memory, uint32_t, graph->nodes.count)};
    PUSH(memory, b.schedule->slots, (lane_slot){0});
    b.analysis = analyse_lanes(b.scratch, rolled, lanes);
    b.makers = NEW(b.scratch, uint32_t, graph->nodes.count);
    b.present_in = NEW(b.scratch, uint32_t, graph->nodes.count);
    b.term_slots = NEW(b.scratch, uint32_t, graph->nodes.count);
    b.is_kept = NEW(b.scratch, bool, graph->nodes.count);

    add_region(&b, 0);
    for (uint32_t p = 0; p < graph->ports.count; p++) {
        size_t width = graph->ports.at[p].width;
        if (!b.analysis->outputs[p])
            continue;
        add_step(&b, LANE_OUTPUT, 0, p)->elements =
            arena_copy(memory, b.analysis->outputs[p], width, sizeof(ir_value));
        share_out(&b, width);
        gather(&b, b.analysis->outputs[p], width);
    }
    arena_destroy(b.scratch);
    place_barriers_and_slots(memory, b.schedule);
    b.schedule->load = lane_workload(b.schedule);
    return b.schedule;
}
