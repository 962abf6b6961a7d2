/* A round of the sweep begins with its tapes and seeds, and can do nothing until they arrive from
 * memory. So the round before fetches them, and hands them on in carries:
 *
 *     loop k { use tape[63 - k] }    becomes    x = tape[63]; loop k { use x; x = tape[62 - k] }
 */
#include "ir/bounds.h"
#include "ir/diff/reversal.h"

/* The carries take registers. A loop that needs more is too large to keep its state in them. */
enum { MOST_FETCHES = 80 };

/* The wait is nothing to a round that runs loops of its own. */
void plan_fetches(reversal *r, uint32_t region) {
    const ir_graph *from = r->d.from;
    uint32_t count = 0;
    bool helps = ir_has_fixed_rounds(from, &from->regions.at[region]) &&
                 r->plans->loops[region].kind != CHECKPOINTS;
    FOR_EACH_MEMBER (member, r->d.outline, region) {
        ir_op op = from->nodes.at[*member].op;
        count += r->saved[*member].is_packed || (op == IR_STORE && r->d.is_active[*member]);
        helps &= op != IR_END && op != IR_CALL;
    }
    r->fetching_loop = helps && count <= MOST_FETCHES ? r->d.to->open_region : 0;
}

static ir_value access_at(ir_graph *graph, ir_node access, ir_value index) {
    return access.op == IR_LOAD ? ir_load(graph, access.detail, index, 0)
                                : ir_read(graph, access.args[0], index, access.args[2]);
}

ir_value fetched_ahead(reversal *r, ir_value access) {
    ir_graph *to = r->d.to;
    const ir_node node = *ir_get(to, access);
    if (!node.region || node.region != r->fetching_loop)
        return access;
    const ir_region loop = to->regions.at[node.region];
    ir_affine index = ir_affine_of(to, node.args[node.op == IR_READ]);
    if (index.count != 1 || index.terms[0].node != ir_number(loop.index))
        return access;
    ir_value one = number(to, 1), first = number(to, (uint32_t)index.constant),
             last_turn = apply(to, IR_ADD, loop.count, negative(to, one)),
             next_turn = apply(to, IR_MINIMUM, apply(to, IR_ADD, loop.index, one), last_turn),
             stride = number(to, (uint32_t)index.terms[0].factor),
             carry = ir_add_carry(to, access_at(to, node, first));
    ir_set_next(to, carry, access_at(to, node, ir_apply(to, IR_MAD, stride, next_turn, first)));
    return carry;
}
