/* The derivative of each arithmetic op. docs/derivatives.md lists the slopes at kinks. */
#include "ir/diff/derivation.h"

static ir_value is_zero(ir_graph *graph, ir_value x) {
    return apply(graph, IR_EQUAL, x, ir_constant(graph, ir_get(graph, x)->type, 0));
}

/* For y = op(a, b), whose slope may be infinite. The factors apply in turn, lest their product
 * overflow. */
static ir_value steep_partial(ir_graph *g, ir_op op, unsigned operand, const ir_value args[3],
                              ir_value y, ir_value x) {
    ir_value a = args[0], b = args[1], half = ir_constant(g, ir_get(g, y)->type, 0.5);
    switch (op) {
    case IR_DIVIDE:
        return apply(g, IR_DIVIDE, operand ? negative(g, apply(g, IR_MUL, x, y)) : x, b);
    case IR_ROOT: {
        /* At 0 the slope is huge but finite, so that a zero vector's length gets 0, not NaN. */
        ir_value tiny = ir_constant(g, ir_get(g, y)->type, 0x1p-64), at_zero = is_zero(g, y);
        return apply(g, IR_DIVIDE, apply(g, IR_MUL, x, half),
                     ir_apply(g, IR_CHOOSE, tiny, y, at_zero));
    }
    case IR_RECIPROCAL: return negative(g, apply(g, IR_MUL, apply(g, IR_MUL, x, y), y));
    case IR_RECIPROCAL_ROOT:
        return negative(g, apply(g, IR_MUL, apply(g, IR_MUL, apply(g, IR_MUL, x, y), y),
                                 apply(g, IR_MUL, y, half)));
    case IR_EXP: return apply(g, IR_MUL, x, y);
    case IR_LOG: return apply(g, IR_DIVIDE, x, a);
    default: { /* atan2(a, b) */
        ir_value squared = ir_apply(g, IR_MAD, a, a, apply(g, IR_MUL, b, b));
        return only_if(
            g, negative(g, is_zero(g, squared)),
            apply(g, IR_DIVIDE, apply(g, IR_MUL, x, operand ? negative(g, a) : b), squared));
    }
    }
}

/* Of a minimum or a maximum. A tie never drops a derivative: two operands that vary share it, and
 * one that meets a fixed bound keeps all of it. */
static ir_value winners_share(const derivation *d, uint32_t n, unsigned operand, ir_value factor) {
    ir_graph *g = d->to;
    const ir_node *node = &d->from->nodes.at[n];
    ir_value own = copied(d, node->args[operand]), other = node->args[1 - operand];
    if (is_active(d, other)) {
        ir_value half = apply(g, IR_MUL, factor, ir_constant(g, node->type, 0.5));
        factor = ir_apply(g, IR_CHOOSE, half, factor, apply(g, IR_EQUAL, own, copied(d, other)));
    }
    return only_if(g, apply(g, IR_EQUAL, copied(d, ir_value_of(n)), own), factor);
}

static ir_value add_unguarded(const derivation *d, uint32_t n, unsigned operand, ir_value factor,
                              ir_value sum) {
    ir_graph *g = d->to;
    const ir_node *node = &d->from->nodes.at[n];
    const ir_value args[] = {copied(d, node->args[0]), copied(d, node->args[1]),
                             copied(d, node->args[2])};
    ir_value y = copied(d, ir_value_of(n)), zero = ir_constant(g, ir_get(g, sum)->type, 0),
             term = factor;
    switch (node->op) {
    case IR_ADD: break;
    case IR_MUL:
    case IR_MAD:
        if (operand < 2)
            return ir_apply(g, IR_MAD, args[1 - operand], factor, sum);
        break;
    case IR_SINE: return ir_apply(g, IR_MAD, apply(g, IR_COSINE, args[0], IR_NONE), factor, sum);
    case IR_COSINE:
        return ir_apply(g, IR_MAD, apply(g, IR_SINE, args[0], IR_NONE), negative(g, factor), sum);
    case IR_MAGNITUDE:
        term =
            ir_apply(g, IR_CHOOSE, negative(g, factor), factor, apply(g, IR_LESS, args[0], zero));
        break;
    case IR_MINIMUM:
    case IR_MAXIMUM: term = winners_share(d, n, operand, factor); break;
    case IR_CHOOSE: term = only_if(g, args[2] ^ operand, factor); break;
    case IR_CAST: term = ir_cast(g, factor, ir_get(g, sum)->type); break;
    default: term = steep_partial(g, node->op, operand, args, y, factor);
    }
    return apply(g, IR_ADD, sum, term);
}

/* A factor of zero gives nothing, however steep the slope, or if it is that of a NaN. But the
 * factor may have a slope of its own there, as the gradient of a cost has at its minimum. So if
 * another derivative may follow, only a term that is not finite is replaced. */
ir_value add_partial(const derivation *d, uint32_t node, unsigned operand, ir_value factor,
                     ir_value sum) {
    ir_graph *g = d->to;
    ir_op op = d->from->nodes.at[node].op;
    bool multiplies = op == IR_MUL || op == IR_MAD || op == IR_SINE || op == IR_COSINE;
    if (!is_steep(op) && !(multiplies && d->is_guarded && d->is_guarded[node]))
        return add_unguarded(d, node, operand, factor, sum);
    ir_value term =
                 add_unguarded(d, node, operand, factor, ir_constant(g, ir_get(g, sum)->type, 0)),
             counts = negative(g, is_zero(g, factor));
    if (!d->request.is_last)
        counts = apply(g, IR_OR, counts, apply(g, IR_IS_FINITE, term, IR_NONE));
    return apply(g, IR_ADD, sum, only_if(g, counts, term));
}
