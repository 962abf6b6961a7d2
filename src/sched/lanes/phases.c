/* Divides a region into phases, between which lanes exchange values through shared memory. Within
 * a phase, a lane needs only what it computed itself. Each node runs as late as it can, so that few
 * values wait: the pass goes from the last node to the first, and numbers the phases backwards.
 *
 * Here every value is a field, and `parent` is one of constants:
 *
 *     node                     phase
 *     y = c * c                1      the last
 *     c = a + b                1      y needs c at the same item, which is on the same lane
 *     b = take(s, parent)      1      likewise
 *     a = cos(x)               1      it could run earlier, but nothing needs it there
 *     s = sin(x)               2      b needs s at another item, so an exchange lies between
 *     x = ...                  2      the earliest phase that its users ask for
 *
 * Phase 2 computes x and s, and writes s to shared memory. After a barrier, phase 1 reads s at the
 * parent and computes the rest. x waits in a register of its lane. */
#include "sched/lanes/passes.h"

#include "ir/dependence.h"

typedef struct {
    arena *memory;
    const ir_graph *graph;
    lane_analysis *out;
    uint32_t *current; /* by region: the phase of the node whose operands are being visited */
} phaser;

bool stays_in_registers(const lane_analysis *analysis, uint32_t domain) {
    enum { FEW_ROUNDS = 2, MOST_ROUNDS = 5, MOST_UNROLLED_NODES = 400 };
    uint32_t items = analysis->outline->graph->domains.at[domain].count;
    uint32_t rounds = (items + analysis->lanes - 1) / analysis->lanes;
    return rounds <= FEW_ROUNDS ||
           (rounds <= MOST_ROUNDS && rounds * analysis->node_counts[domain] <= MOST_UNROLLED_NODES);
}

bool must_pack(const lane_analysis *analysis, uint32_t domain) {
    return analysis->outline->graph->domains.at[domain].count > analysis->lanes;
}

bool is_recomputed(const lane_analysis *analysis, const ir_node *node, bool in_scan) {
    if (!is_constant_field(analysis->outline->graph, node))
        return node->op == IR_ITEM;
    return in_scan ? must_pack(analysis, node->domain)
                   : !stays_in_registers(analysis, node->domain);
}

/* Lanes share out a port's stores if some of its elements are items of fields. */
static void find_shared_outputs(phaser *p) {
    const ir_graph *graph = p->graph;
    const bool *is_ordered = ir_dependences_of(p->memory, p->out->outline)->is_ordered;
    ir_value **elements = NEW(p->memory, ir_value *, graph->ports.count);
    FOR_EACH_MEMBER (member, p->out->outline, 0) {
        const ir_node *node = &graph->nodes.at[*member];
        uint32_t port = node->detail, element;
        if (!is_store(node) || is_ordered[*member] || !ir_is_fixed_access(graph, node, &element))
            continue;
        if (!elements[port])
            elements[port] = NEW(p->memory, ir_value, graph->ports.at[port].width);
        elements[port][element] = node->args[1];
        if (source_of(graph, node->args[1]).node != ir_number(node->args[1]))
            p->out->outputs[port] = elements[port];
    }
}

/* Makes a node run at least `gap` phases before the one whose operands are being visited. */
static void run_before(phaser *p, uint32_t n, uint32_t gap) {
    if (p->out->in_recurrence[n])
        n = ir_number(p->graph->regions.at[p->graph->nodes.at[n].region].end);
    uint32_t phase = p->current[ir_region_of(p->graph, ir_value_of(n))] + gap;
    if (p->out->phases[n] < phase)
        p->out->phases[n] = phase;
}

/* For a value that is needed at the user's own item. A scan may still move it to another lane. */
static void use_in_place(phaser *p, ir_value value, uint32_t gap, bool in_scan) {
    const ir_node *node = ir_get(p->graph, value);
    bool changes_lane = in_scan && node->domain && must_pack(p->out, node->domain);
    if (node->op != IR_CONSTANT && !is_recomputed(p->out, node, in_scan))
        run_before(p, ir_number(value),
                   gap + (p->out->in_recurrence[ir_number(value)] || changes_lane));
}

static void use_operands(phaser *p, const ir_node *node, bool in_scan) {
    const ir_graph *graph = p->graph;
    for (unsigned i = 0; i < ir_ops[node->op].arity; i++) {
        if (in_scan && ir_get(graph, node->args[i])->region == node->region)
            continue;
        char kind = ir_ops[node->op].operand_kinds[i];
        if (kind == IR_FIELD || kind == IR_EVENT)
            run_before(p, ir_number(node->args[0]), 1);
        else if (node->op != IR_RESULT)
            use_in_place(p, node->args[i], 0, in_scan);
    }
    if (broadcast_value(graph, node))
        use_in_place(p, broadcast_value(graph, node), 0, in_scan);
    const ir_list *list = is_gather(graph, node) ? &graph->lists.at[node->detail] : NULL;
    for (uint32_t i = 0; list && i < list->count; i++)
        run_before(p, source_of(graph, list->at[i]).node, 1);
}

static void phase_scan(phaser *p, uint32_t id) {
    FOR_EACH_MEMBER (member, p->out->outline, id) {
        const ir_node *node = &p->graph->nodes.at[*member];
        if (!p->out->only_adds[id] && p->out->in_recurrence[*member])
            use_operands(p, node, true);
        else if (node->op == IR_CARRY)
            use_in_place(p, term_of(p->graph, ir_value_of(*member)), 1, false);
    }
}

static void list_members(phaser *p, uint32_t id) {
    FOR_EACH_MEMBER (member, p->out->outline, id) {
        const ir_node *node = &p->graph->nodes.at[*member];
        if (!is_store(node) || !p->out->outputs[node->detail])
            PUSH(p->memory, p->out->members[id], *member);
        if (node->op == IR_END && ir_is_scan(&p->graph->regions.at[node->detail]))
            FOR_EACH_MEMBER (inner, p->out->outline, node->detail)
                if (!p->out->in_recurrence[*inner])
                    PUSH(p->memory, p->out->members[id], *inner);
    }
}

static void phase_region(phaser *p, uint32_t id);

/* Whatever a loop needs from outside comes a whole phase before it. */
static void phase_loop(phaser *p, const ir_node *end) {
    p->current[end->region]++;
    p->current[end->detail] = 1;
    use_operands(p, end, false);
    FOR_EACH_MEMBER (member, p->out->outline, end->detail)
        if (p->graph->nodes.at[*member].op == IR_CARRY)
            use_operands(p, &p->graph->nodes.at[*member], false);
    phase_region(p, end->detail);
}

static void phase_region(phaser *p, uint32_t id) {
    list_members(p, id);
    uint32_t next_effect = 1; /* stores and loops keep their order */
    for (uint32_t place = p->out->members[id].count; place-- > 0;) {
        uint32_t n = p->out->members[id].at[place], *phase = &p->out->phases[n];
        const ir_node *node = &p->graph->nodes.at[n];
        bool is_loop = node->op == IR_END && !ir_is_scan(&p->graph->regions.at[node->detail]);
        if (is_loop || is_store(node))
            next_effect = *phase = *phase > next_effect ? *phase : next_effect + is_loop;
        p->current[id] = *phase;
        if (is_loop)
            phase_loop(p, node);
        else if (*phase && node->op == IR_END)
            phase_scan(p, node->detail);
        else if (*phase && node->op != IR_CARRY)
            use_operands(p, node, false);
    }
}

/* Inputs and tables get a step before all others where registers can hold them, so that their
 * waits overlap. */
static void load_early(phaser *p) {
    uint32_t *phases = p->out->phases, top = 0;
    FOR_EACH_MEMBER (member, p->out->outline, 0)
        top = phases[*member] > top ? phases[*member] : top;
    FOR_EACH_MEMBER (member, p->out->outline, 0) {
        const ir_node *node = &p->graph->nodes.at[*member];
        if (phases[*member] && node->op == IR_PICK && !is_gather(p->graph, node) &&
            !broadcast_value(p->graph, node) && ir_get(p->graph, node->args[0])->op == IR_ITEM &&
            stays_in_registers(p->out, node->domain))
            phases[*member] = top + 1;
    }
}

const lane_analysis *analyse_lanes(arena *memory, const ir_outline *rolled, uint32_t lanes) {
    const ir_graph *graph = rolled->graph;
    phaser p = {memory, graph, NEW(memory, lane_analysis, 1),
                NEW(memory, uint32_t, graph->regions.count)};
    *p.out = (lane_analysis){rolled,
                             lanes,
                             NEW(memory, uint32_t, graph->domains.count),
                             .outputs = NEW(memory, const ir_value *, graph->ports.count),
                             .members = NEW(memory, number_list, graph->regions.count),
                             .phases = NEW(memory, uint32_t, graph->nodes.count)};
    for (uint32_t n = 1; n < graph->nodes.count; n++)
        p.out->node_counts[graph->nodes.at[n].domain] += rolled->live[n];
    study_scans(memory, p.out);
    find_shared_outputs(&p);
    for (uint32_t port = 0; port < graph->ports.count; port++)
        for (size_t i = 0; p.out->outputs[port] && i < graph->ports.at[port].width; i++)
            run_before(&p, source_of(graph, p.out->outputs[port][i]).node, 1);
    phase_region(&p, 0);
    load_early(&p);
    return p.out;
}
