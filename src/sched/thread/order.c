/* Some nodes are roots, which run in the order of their times on the tour: tagged nodes, loops,
 * stores, writes and calls. Any other node runs just before its first use, and a store as soon as
 * its value is ready. */
#include "sched/thread/thread.h"

#include <stdlib.h>

typedef struct {
    tour_time when;
    uint32_t rank, node;
} root;

typedef struct {
    uint32_t node, needs_left;
} visit;

typedef struct {
    arena *memory, *scratch;
    const ir_graph *graph;
    thread_schedule *schedule;
    lap_choice choice;
    const ir_dependences *dependences;
    const tour_time *times; /* by node, as are the next three */
    bool *done;
    uint32_t *first_store, *next_store; /* the stores of a value */
    VECTOR(visit) stack;
    ir_tag tag;
} orderer;

/* A port, and a version that a loop or a call leaves, only name what is there already. */
static bool is_only_a_name(const ir_node *node) {
    return !has_value(node) && ir_op_is(node->op, IR_FREE);
}

static void add_step(orderer *o, uint32_t node, step_kind kind) {
    o->done[node] = true;
    if (!is_only_a_name(&o->graph->nodes.at[node]))
        PUSH(o->memory, o->schedule->steps, (thread_step){node, kind, o->tag, 0});
}

/* A node needs the readers of the versions that it consumes, and then its operands. */
static uint32_t need_count(const orderer *o, uint32_t n) {
    return o->dependences->readers[n].count + ir_operand_count(o->graph, &o->graph->nodes.at[n]);
}

static ir_value need_at(const orderer *o, uint32_t n, uint32_t position) {
    const ir_node_list *readers = &o->dependences->readers[n];
    return position < readers->count
               ? ir_value_of(readers->at[position])
               : ir_operand(o->graph, &o->graph->nodes.at[n], position - readers->count);
}

static void start_visit(orderer *o, ir_value value) {
    uint32_t n = ir_number(value);
    if (n && !ir_is_constant(o->graph, value) && !o->done[n])
        PUSH(o->scratch, o->stack, (visit){n, need_count(o, n)});
}

/* Schedules a value after whatever it needs. Last operands go first: that is the long chain of a
 * multiply-add, and doing it first keeps its factors from waiting in registers. */
static void demand(orderer *o, ir_value value) {
    for (start_visit(o, value); o->stack.count;) {
        visit *top = &o->stack.at[o->stack.count - 1];
        if (top->needs_left) {
            start_visit(o, need_at(o, top->node, --top->needs_left));
            continue;
        }
        o->stack.count--;
        if (o->done[top->node]) /* a store, which followed its value */
            continue;
        add_step(o, top->node, STEP_STATEMENT);
        for (uint32_t store = o->first_store[top->node]; store; store = o->next_store[store])
            add_step(o, store, STEP_STATEMENT);
    }
}

/* Schedules the values of region `outer` that the loop reads. */
static void demand_inputs(orderer *o, const ir_node *end, uint32_t outer) {
    for (int i = 0; i < 2; i++)
        if (ir_get(o->graph, end->args[i])->region == outer)
            demand(o, end->args[i]);
    FOR_EACH_MEMBER (member, o->schedule->outline, end->detail) {
        const ir_node *node = &o->graph->nodes.at[*member];
        if (node->op == IR_END)
            demand_inputs(o, node, outer);
        for (uint32_t i = 0; i < ir_operand_count(o->graph, node); i++)
            if (ir_get(o->graph, ir_operand(o->graph, node, i))->region == outer)
                demand(o, ir_operand(o->graph, node, i));
    }
}

static void order_region(orderer *o, uint32_t id);

static void order_loop(orderer *o, uint32_t end) {
    const ir_node *node = &o->graph->nodes.at[end];
    const ir_region *loop = &o->graph->regions.at[node->detail];
    demand_inputs(o, node, node->region);
    for (uint32_t i = 0; i < o->dependences->readers[end].count; i++)
        demand(o, need_at(o, end, i));
    add_step(o, end, STEP_OPEN);
    o->done[ir_number(loop->index)] = true;
    for (uint32_t c = 0; c < loop->carries.count; c++)
        o->done[ir_number(loop->carries.at[c])] = true;
    order_region(o, node->detail);
    for (uint32_t c = 0; c < loop->carries.count; c++)
        if (ir_is_live(o->schedule->outline, loop->carries.at[c]))
            demand(o, ir_get(o->graph, loop->carries.at[c])->args[1]);
    demand(o, node->args[1]);
    add_step(o, end, STEP_CLOSE);
}

static int compare_roots(const void *left, const void *right) {
    const root *a = left, *b = right;
    if (a->when != b->when)
        return a->when < b->when ? -1 : 1;
    return a->rank != b->rank ? (a->rank < b->rank ? -1 : 1) : a->node < b->node ? -1 : 1;
}

/* In the last lap, stores that are ready together go by element. A matrix is then solved for one
 * column after another, and not for all at once. */
static uint32_t rank_of_store(const orderer *o, const ir_node *store) {
    uint32_t element;
    return o->choice == LAST_LAP && ir_is_fixed_access(o->graph, store, &element)
               ? IR_MAX_NODES + element
               : ir_number(store->args[1]);
}

static void order_region(orderer *o, uint32_t id) {
    VECTOR(root) roots = {0};
    FOR_EACH_MEMBER (member, o->schedule->outline, id) {
        const ir_node *node = &o->graph->nodes.at[*member];
        root entry = {o->times[*member], *member, *member};
        if (is_store(node) && !o->dependences->is_ordered[*member]) {
            uint32_t value = ir_number(node->args[1]);
            entry.rank = rank_of_store(o, node);
            o->next_store[*member] = o->first_store[value];
            o->first_store[value] = *member;
        }
        if (has_a_stop(node) || node->op == IR_END || is_store(node) || changes_arrays(node))
            PUSH(o->scratch, roots, entry);
    }

    if (roots.count)
        qsort(roots.at, roots.count, sizeof *roots.at, compare_roots);
    for (uint32_t r = 0; r < roots.count; r++) {
        const ir_node *node = &o->graph->nodes.at[roots.at[r].node];
        if (is_tagged(node))
            o->tag = node->tag;
        if (node->op == IR_END)
            order_loop(o, roots.at[r].node);
        else
            demand(o, ir_value_of(roots.at[r].node));
    }
}

thread_schedule *order_for_thread(arena *memory, const ir_outline *outline, lap_choice choice) {
    uint32_t count = outline->graph->nodes.count;
    orderer o = {.memory = memory, .graph = outline->graph, .choice = choice, .tag.joint = -1};
    o.scratch = arena_child(memory);
    o.schedule = NEW(memory, thread_schedule, 1);
    o.schedule->outline = outline;
    o.schedule->function_work = function_work(memory, o.graph);
    o.done = NEW(o.scratch, bool, count);
    o.first_store = NEW(o.scratch, uint32_t, count);
    o.next_store = NEW(o.scratch, uint32_t, count);
    o.dependences = ir_dependences_of(o.scratch, outline);
    o.times = tour_times(o.scratch, outline, o.dependences, choice);
    order_region(&o, 0);
    batch_reads(o.scratch, o.schedule);
    arena_destroy(o.scratch);
    return o.schedule;
}
