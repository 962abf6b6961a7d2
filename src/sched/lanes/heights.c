#include "sched/lanes/passes.h"

typedef struct {
    arena *memory;
    const ir_graph *graph;
    lane_heights *out;
    uint32_t *current; /* by region: the height of the node whose operands are being visited */
} measurer;

bool stays_in_registers(const lane_heights *analysis, uint32_t domain) {
    enum { FEW_ROUNDS = 2, MOST_ROUNDS = 5, MOST_UNROLLED_NODES = 400 };
    uint32_t items = analysis->outline->graph->domains.at[domain].count;
    uint32_t rounds = (items + analysis->lanes - 1) / analysis->lanes;
    return rounds <= FEW_ROUNDS ||
           (rounds <= MOST_ROUNDS && rounds * analysis->node_counts[domain] <= MOST_UNROLLED_NODES);
}

bool must_reseat(const lane_heights *analysis, uint32_t domain) {
    return analysis->outline->graph->domains.at[domain].count > analysis->lanes;
}

bool is_recomputed(const lane_heights *analysis, const ir_node *node, bool in_scan) {
    if (!is_constant_field(analysis->outline->graph, node))
        return node->op == IR_ITEM;
    return in_scan ? must_reseat(analysis, node->domain)
                   : !stays_in_registers(analysis, node->domain);
}

/* The next value is ±(±carry + term) with the same sign twice, so the add itself sums the terms. */
ir_value term_of(const ir_graph *graph, ir_value carry) {
    ir_value next = ir_get(graph, carry)->args[1], signed_carry = carry ^ (next & 1);
    const ir_node *sum = ir_get(graph, next);
    if (sum->op != IR_ADD || (sum->args[0] != signed_carry && sum->args[1] != signed_carry))
        return IR_NONE;
    return sum->args[sum->args[0] == signed_carry];
}

/* Whether every carry starts at zero, is of one type, and serves only to be added to its term. */
static bool only_adds(const measurer *m, uint32_t id, const uint32_t *use_counts) {
    const ir_graph *graph = m->graph;
    const ir_region *scan = &graph->regions.at[id];
    for (uint32_t c = 0; c < scan->carries.count; c++) {
        ir_value carry = scan->carries.at[c], term = term_of(graph, carry);
        const ir_node *node = ir_get(graph, carry);
        if (ir_is_live(m->out->outline, carry) &&
            (!term || ir_get(graph, term)->region == id || use_counts[ir_number(carry)] != 1 ||
             !ir_equals(graph, node->args[0], 0) ||
             node->type != ir_get(graph, scan->carries.at[0])->type))
            return false;
    }
    return true;
}

static void mark_core(measurer *m, uint32_t id) {
    const ir_outline *outline = m->out->outline;
    FOR_EACH_MEMBER (member, outline, id) {
        const ir_node *node = &m->graph->nodes.at[*member];
        m->out->in_core[*member] |= node->op == IR_CARRY;
        if (node->op == IR_CARRY && ir_get(m->graph, node->args[1])->region == id)
            m->out->in_core[ir_number(node->args[1])] = true;
    }
    for (uint32_t place = outline->first[id + 1]; place-- > outline->first[id];) {
        uint32_t n = outline->members[place];
        for (unsigned i = 0; m->out->in_core[n] && i < ir_ops[m->graph->nodes.at[n].op].arity; i++)
            if (ir_get(m->graph, m->graph->nodes.at[n].args[i])->region == id)
                m->out->in_core[ir_number(m->graph->nodes.at[n].args[i])] = true;
    }
}

static void study_scans(measurer *m) {
    const ir_graph *graph = m->graph;
    uint32_t *use_counts = NEW(m->memory, uint32_t, graph->nodes.count);
    for (uint32_t n = 1; n < graph->nodes.count; n++)
        for (unsigned i = 0; m->out->outline->live[n] && i < ir_ops[graph->nodes.at[n].op].arity;
             i++)
            use_counts[ir_number(graph->nodes.at[n].args[i])]++;
    for (uint32_t id = 1; id < graph->regions.count; id++)
        if (ir_is_scan(&graph->regions.at[id])) {
            mark_core(m, id);
            m->out->only_adds[id] = only_adds(m, id, use_counts);
        }
}

/* Lanes share out a port's stores if some of its elements are items of fields. */
static void find_shared_outputs(measurer *m) {
    const ir_graph *graph = m->graph;
    const bool *is_ordered = ir_ordered_ports(m->memory, graph);
    ir_value **elements = NEW(m->memory, ir_value *, graph->ports.count);
    FOR_EACH_MEMBER (member, m->out->outline, 0) {
        const ir_node *node = &graph->nodes.at[*member];
        uint32_t port = node->detail, element;
        if (node->op != IR_STORE || is_ordered[port] || !ir_is_fixed_access(graph, node, &element))
            continue;
        if (!elements[port])
            elements[port] = NEW(m->memory, ir_value, graph->ports.at[port].width);
        elements[port][element] = node->args[1];
        if (source_of(graph, node->args[1]).node != ir_number(node->args[1]))
            m->out->outputs[port] = elements[port];
    }
}

static void raise_height(measurer *m, uint32_t n, uint32_t gap) {
    if (m->out->in_core[n])
        n = ir_number(m->graph->regions.at[m->graph->nodes.at[n].region].end);
    uint32_t height = m->current[ir_region_of(m->graph, ir_value_of(n))] + gap;
    if (m->out->heights[n] < height)
        m->out->heights[n] = height;
}

/* For a value that is needed at the user's own item, `gap` exchanges before the current node. */
static void use_in_place(measurer *m, ir_value value, uint32_t gap, bool in_scan) {
    const ir_node *node = ir_get(m->graph, value);
    bool changes_lane = in_scan && node->domain && must_reseat(m->out, node->domain);
    if (node->op != IR_CONSTANT && !is_recomputed(m->out, node, in_scan))
        raise_height(m, ir_number(value),
                     gap + (m->out->in_core[ir_number(value)] || changes_lane));
}

static void use_operands(measurer *m, const ir_node *node, bool in_scan) {
    const ir_graph *graph = m->graph;
    for (unsigned i = 0; i < ir_ops[node->op].arity; i++) {
        if (in_scan && ir_get(graph, node->args[i])->region == node->region)
            continue;
        if (i == 0 && (node->op == IR_TAKE || node->op == IR_RESULT))
            raise_height(m, ir_number(node->args[0]), 1);
        else if (node->op != IR_RESULT)
            use_in_place(m, node->args[i], 0, in_scan);
    }
    const ir_list *list = is_gather(graph, node) ? &graph->lists.at[node->detail] : NULL;
    for (uint32_t i = 0; list && i < list->count; i++)
        raise_height(m, source_of(graph, list->at[i]).node, 1);
}

static void measure_scan(measurer *m, uint32_t id) {
    FOR_EACH_MEMBER (member, m->out->outline, id) {
        const ir_node *node = &m->graph->nodes.at[*member];
        if (!m->out->only_adds[id] && m->out->in_core[*member])
            use_operands(m, node, true);
        else if (node->op == IR_CARRY)
            use_in_place(m, term_of(m->graph, ir_value_of(*member)), 1, false);
    }
}

static void list_members(measurer *m, uint32_t id) {
    FOR_EACH_MEMBER (member, m->out->outline, id) {
        const ir_node *node = &m->graph->nodes.at[*member];
        if (node->op != IR_STORE || !m->out->outputs[node->detail])
            PUSH(m->memory, m->out->members[id], *member);
        if (node->op == IR_END && ir_is_scan(&m->graph->regions.at[node->detail]))
            FOR_EACH_MEMBER (inner, m->out->outline, node->detail)
                if (!m->out->in_core[*inner])
                    PUSH(m->memory, m->out->members[id], *inner);
    }
}

static void measure_region(measurer *m, uint32_t id);

/* Whatever a loop needs from outside comes a whole height before it. */
static void measure_loop(measurer *m, const ir_node *end) {
    m->current[end->region]++;
    m->current[end->detail] = 1;
    use_operands(m, end, false);
    FOR_EACH_MEMBER (member, m->out->outline, end->detail)
        if (m->graph->nodes.at[*member].op == IR_CARRY)
            use_operands(m, &m->graph->nodes.at[*member], false);
    measure_region(m, end->detail);
}

static void measure_region(measurer *m, uint32_t id) {
    list_members(m, id);
    uint32_t next_effect = 1; /* stores and loops keep their order */
    for (uint32_t place = m->out->members[id].count; place-- > 0;) {
        uint32_t n = m->out->members[id].at[place], *height = &m->out->heights[n];
        const ir_node *node = &m->graph->nodes.at[n];
        bool is_loop = node->op == IR_END && !ir_is_scan(&m->graph->regions.at[node->detail]);
        if (is_loop || node->op == IR_STORE)
            next_effect = *height = *height > next_effect ? *height : next_effect + is_loop;
        m->current[id] = *height;
        if (is_loop)
            measure_loop(m, node);
        else if (*height && node->op == IR_END)
            measure_scan(m, node->detail);
        else if (*height && node->op != IR_CARRY)
            use_operands(m, node, false);
    }
}

/* Inputs and tables get a step before all others where registers can hold them, so that their
 * waits overlap. */
static void load_early(measurer *m) {
    uint32_t *heights = m->out->heights, top = 0;
    FOR_EACH_MEMBER (member, m->out->outline, 0)
        top = heights[*member] > top ? heights[*member] : top;
    FOR_EACH_MEMBER (member, m->out->outline, 0) {
        const ir_node *node = &m->graph->nodes.at[*member];
        if (heights[*member] && node->op == IR_PICK && !is_gather(m->graph, node) &&
            ir_get(m->graph, node->args[0])->op == IR_ITEM &&
            stays_in_registers(m->out, node->domain))
            heights[*member] = top + 1;
    }
}

const lane_heights *measure_heights(arena *memory, const ir_outline *rolled, uint32_t lanes) {
    const ir_graph *graph = rolled->graph;
    measurer m = {memory, graph, NEW(memory, lane_heights, 1),
                  NEW(memory, uint32_t, graph->regions.count)};
    *m.out = (lane_heights){rolled,
                            lanes,
                            NEW(memory, uint32_t, graph->nodes.count),
                            NEW(memory, bool, graph->nodes.count),
                            NEW(memory, bool, graph->regions.count),
                            NEW(memory, number_list, graph->regions.count),
                            NEW(memory, const ir_value *, graph->ports.count),
                            NEW(memory, uint32_t, graph->domains.count)};
    for (uint32_t n = 1; n < graph->nodes.count; n++)
        m.out->node_counts[graph->nodes.at[n].domain] += rolled->live[n];
    study_scans(&m);
    find_shared_outputs(&m);
    for (uint32_t p = 0; p < graph->ports.count; p++)
        for (size_t i = 0; m.out->outputs[p] && i < graph->ports.at[p].width; i++)
            raise_height(&m, source_of(graph, m.out->outputs[p][i]).node, 1);
    measure_region(&m, 0);
    load_early(&m);
    return m.out;
}
