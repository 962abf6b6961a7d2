/* A GPU issues instructions in order, and waits for a read only where its value is used. Its
 * compiler moves no read above a write that might touch the same memory. So a read is joined by
 * those that follow it, if they are ready, and the thread waits once for all:
 *
 *     x = read a, i                       x = read a, i
 *     write b, i, 2 x                     j = i + 1
 *     j = i + 1             becomes       y = read a, j
 *     y = read a, j                       write b, i, 2 x
 *     write b, j, 2 y                     write b, j, 2 y
 *
 * A read may always move up as far as its operands, since its version is one of them. */
#include "sched/thread/thread.h"

/* Each read that has moved holds a register. */
enum { MOST_READS = 16, LONGEST_WINDOW = 256 };

typedef struct {
    const ir_graph *graph;
    thread_step *steps;
    /* By node: the number of the last window in which it could not move, and in which it must. */
    uint32_t *stays, *moves;
    uint32_t window;
} batcher;

static const ir_node *node_at(const batcher *b, uint32_t position) {
    return &b->graph->nodes.at[b->steps[position].node];
}

/* No read moves above a call, or into or out of a loop. */
static uint32_t end_of_window(const batcher *b, uint32_t begin, uint32_t count) {
    uint32_t end = begin;
    for (uint32_t reads = 0; end < count && end - begin < LONGEST_WINDOW && reads < MOST_READS &&
                             b->steps[end].kind == STEP_STATEMENT && node_at(b, end)->op != IR_CALL;
         end++)
        reads += node_at(b, end)->op == IR_READ;
    return end;
}

/* Whether a read could take the node along, as a part of its index. */
static bool is_index_work(const ir_node *node) {
    return ir_op_is(node->op, IR_FREE) ||
           (ir_ops[node->op].operand_types && !ir_is_float(node->type));
}

static void choose_reads(batcher *b, uint32_t begin, uint32_t end) {
    for (uint32_t p = begin; p < end; p++) {
        const ir_node *node = node_at(b, p);
        bool is_ready = true;
        for (unsigned i = 0; i < ir_ops[node->op].arity; i++)
            is_ready &= b->stays[ir_number(node->args[i])] != b->window;
        if (is_ready && node->op == IR_READ)
            b->moves[b->steps[p].node] = b->window;
        if (!is_ready || !is_index_work(node)) /* what needs a read is in no batch with it */
            b->stays[b->steps[p].node] = b->window;
    }
    for (uint32_t p = end; p-- > begin;)
        if (b->moves[b->steps[p].node] == b->window)
            for (unsigned i = 0; i < ir_ops[node_at(b, p)->op].arity; i++)
                b->moves[ir_number(node_at(b, p)->args[i])] = b->window;
}

/* Both parts keep their order. Gives the position after the first. */
static uint32_t move_to_front(batcher *b, uint32_t begin, uint32_t end) {
    thread_step rest[LONGEST_WINDOW];
    uint32_t front = begin, count = 0;
    ir_tag tag = b->steps[begin].tag;
    for (uint32_t p = begin; p < end; p++)
        if (b->moves[b->steps[p].node] == b->window)
            b->steps[front++] = (thread_step){b->steps[p].node, STEP_STATEMENT, tag, 0};
        else
            rest[count++] = b->steps[p];
    for (uint32_t i = 0; i < count; i++)
        b->steps[front + i] = rest[i];
    return front;
}

void batch_reads(arena *scratch, thread_schedule *schedule) {
    const ir_graph *graph = schedule->outline->graph;
    batcher b = {graph, schedule->steps.at, NEW(scratch, uint32_t, graph->nodes.count),
                 NEW(scratch, uint32_t, graph->nodes.count), 0};
    for (uint32_t p = 0; p < schedule->steps.count;) {
        if (node_at(&b, p)->op != IR_READ) {
            p++;
            continue;
        }
        uint32_t end = end_of_window(&b, p, schedule->steps.count);
        b.window++;
        choose_reads(&b, p, end);
        p = move_to_front(&b, p, end);
    }
}
