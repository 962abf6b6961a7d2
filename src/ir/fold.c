/* Fold, then intern. A rule may change no bit of a finite result other than the sign of a zero, so
 * that code folded for one joint agrees with a lane that reads the same constants from a table. */
#include "ir/graph.h"

#include <math.h>

static ir_value intern(ir_graph *graph, ir_op op, crocket_type type, ir_value a, ir_value b,
                       ir_value c) {
    ir_node node = {.op = (uint8_t)op, .type = (uint8_t)type, .args = {a, b, c}};
    for (int i = 0; i < 3 && !node.domain; i++)
        node.domain = ir_get(graph, node.args[i])->domain;
    return ir_intern(graph, node);
}

static uint64_t rank_of(const ir_graph *graph, ir_value value) {
    const ir_node *node = ir_get(graph, value);
    return (uint64_t)node->height << 32 | node->fingerprint;
}

/* Of commuting operands, the longer chain goes last. Node numbers would not do: they depend on the
 * order in which C evaluates arguments. Two nodes of one rank stay as they were given. */
static void order_operands(const ir_graph *graph, ir_value *a, ir_value *b) {
    if (ir_number(*a) == ir_number(*b) ? *a > *b : rank_of(graph, *a) > rank_of(graph, *b)) {
        ir_value first = *b;
        *b = *a;
        *a = first;
    }
}

static ir_value fold_add(ir_graph *graph, crocket_type type, ir_value a, ir_value b) {
    if (ir_equals(graph, a, 0) || ir_equals(graph, b, 0)) /* x + 0 = x */
        return ir_equals(graph, a, 0) ? b : a;
    if (a == (b ^ 1)) /* x - x = 0 */
        return ir_constant(graph, type, 0);
    ir_value sign = a & 1; /* -a + b = -(a - b) */
    return intern(graph, IR_ADD, type, a ^ sign, b ^ sign, IR_NONE) ^ sign;
}

/* x * 0 = 0 and x * 1 = x; none otherwise. */
static ir_value trivial_product(const ir_graph *graph, ir_value a, ir_value b) {
    if (ir_equals(graph, a, 0) || ir_equals(graph, b, 1))
        return ir_negate_if(graph, a, ir_is_negated(b));
    if (ir_equals(graph, b, 0) || ir_equals(graph, a, 1))
        return ir_negate_if(graph, b, ir_is_negated(a));
    return IR_NONE;
}

static ir_value fold_mul(ir_graph *graph, crocket_type type, ir_value a, ir_value b) {
    ir_value product = trivial_product(graph, a, b);
    if (product)
        return product;
    /* -a * b = -(a * b) */
    return intern(graph, IR_MUL, type, ir_unsigned(a), ir_unsigned(b), IR_NONE) ^ ((a ^ b) & 1);
}

static ir_value fold_mad(ir_graph *graph, crocket_type type, ir_value a, ir_value b, ir_value c) {
    ir_value product = trivial_product(graph, a, b);
    if (product)
        return ir_apply(graph, IR_ADD, product, c, IR_NONE);
    if (ir_equals(graph, c, 0)) /* a * b + 0 = a * b */
        return ir_apply(graph, IR_MUL, a, b, IR_NONE);
    ir_value sign = (a ^ b) & 1; /* -a * b + c = -(a * b - c) */
    return intern(graph, IR_MAD, type, ir_unsigned(a), ir_unsigned(b), c ^ sign) ^ sign;
}

static ir_value fold_choose(ir_graph *graph, crocket_type type, ir_value yes, ir_value no,
                            ir_value condition) {
    if (ir_is_negated(condition)) /* !c ? a : b = c ? b : a */
        return fold_choose(graph, type, no, yes, ir_unsigned(condition));
    if (yes == no || ir_is_constant(graph, condition)) /* false ? a : b = b */
        return no;
    return intern(graph, IR_CHOOSE, type, yes, no, condition);
}

static ir_value fold_logic(ir_graph *graph, ir_op op, crocket_type type, ir_value a, ir_value b) {
    if (a == b) /* x & x = x | x = x, and x ^ x = 0 */
        return op == IR_XOR ? ir_constant(graph, type, 0) : a;
    ir_value known = ir_is_constant(graph, a) ? a : b, other = known == a ? b : a;
    if (!ir_equals(graph, known, 0))
        return intern(graph, op, type, a, b, IR_NONE);
    bool is_true = ir_is_negated(known);
    if (op == IR_XOR) /* x ^ 0 = x, and x ^ true = !x */
        return other ^ is_true;
    return (op == IR_AND) == is_true ? other : known; /* x & true = x | 0 = x */
}

static ir_value fold_rules(ir_graph *graph, ir_op op, crocket_type type, const ir_value args[3]) {
    ir_value a = args[0], b = args[1], c = args[2];
    if (ir_op_is(op, IR_COMMUTES))
        order_operands(graph, &a, &b);
    switch (op) {
    case IR_ADD: return fold_add(graph, type, a, b);
    case IR_MUL: return fold_mul(graph, type, a, b);
    case IR_MAD: return fold_mad(graph, type, a, b, c);
    case IR_CHOOSE: return fold_choose(graph, type, a, b, c);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return fold_logic(graph, op, type, a, b);
    case IR_SINE: /* f(-x) = -f(x) */
    case IR_RECIPROCAL: return intern(graph, op, type, ir_unsigned(a), b, c) ^ (a & 1);
    case IR_COSINE: /* f(-x) = f(x) */
    case IR_MAGNITUDE:
    case IR_IS_FINITE: return intern(graph, op, type, ir_unsigned(a), b, c);
    case IR_MINIMUM: /* min(x, x) = x */
    case IR_MAXIMUM: return a == b ? a : intern(graph, op, type, a, b, c);
    case IR_DIVIDE: /* x / 1 = x */
        return ir_equals(graph, b, 1) && !ir_is_negated(b) ? a : intern(graph, op, type, a, b, c);
    default: return intern(graph, op, type, a, b, c);
    }
}

static double evaluate_in(const ir_graph *graph, crocket_type precision, ir_op op,
                          crocket_type type, const ir_value args[3]) {
    ir_cell in[3] = {{0}};
    for (int i = 0; i < 3 && args[i]; i++)
        in[i] = ir_constant_cell(graph, args[i], precision);
    crocket_type from = ir_resolve(ir_get(graph, args[0])->type, precision);
    crocket_type to = ir_resolve(type, precision);
    return ir_cell_to_double(ir_evaluate(op, from, to, in), to);
}

static ir_value fold_constants(ir_graph *graph, ir_op op, crocket_type type,
                               const ir_value args[3]) {
    double wide = evaluate_in(graph, CROCKET_F64, op, type, args);
    double narrow = evaluate_in(graph, CROCKET_F32, op, type, args);
    if (type == CROCKET_REAL)
        return ir_real_constant(graph, wide, (float)narrow);
    /* Only a real constant can depend on the precision; a comparison of two stays a comparison. */
    bool agree = wide == narrow || (isnan(wide) && isnan(narrow));
    return agree ? ir_constant(graph, type, wide) : fold_rules(graph, op, type, args);
}

/* The values of a field that was made from one per item, or null. */
static const ir_list *listed_items(const ir_graph *graph, ir_value value) {
    const ir_node *node = ir_get(graph, value);
    bool listed = node->op == IR_PICK && ir_get(graph, node->args[0])->op == IR_ITEM &&
                  graph->lists.at[node->detail].count == ir_item_count(graph, node);
    return listed ? &graph->lists.at[node->detail] : NULL;
}

static bool is_table(const ir_graph *graph, ir_value value) {
    const ir_list *items = listed_items(graph, value);
    return items && items->all_constant;
}

static ir_value at_item(const ir_graph *graph, ir_value value, uint32_t item) {
    const ir_list *items = listed_items(graph, value);
    return items ? ir_negate_if(graph, items->at[item], ir_is_negated(value)) : value;
}

static ir_value fold(ir_graph *graph, ir_op op, crocket_type type, const ir_value args[3]);

/* An op on tables gives a table. */
static ir_value fold_tables(ir_graph *graph, ir_op op, crocket_type type, const ir_value args[3],
                            uint32_t domain) {
    uint32_t count = graph->domains.at[domain].count;
    ir_value *items = NEW(graph->memory, ir_value, count);
    for (uint32_t k = 0; k < count; k++) {
        ir_value operands[3];
        for (int i = 0; i < 3; i++)
            operands[i] = at_item(graph, args[i], k);
        items[k] = fold(graph, op, type, operands);
    }
    return ir_pick(graph, items, count, ir_item(graph, domain));
}

static ir_value fold(ir_graph *graph, ir_op op, crocket_type type, const ir_value args[3]) {
    uint32_t table_domain = 0;
    for (int i = 0; i < 3 && args[i]; i++) {
        if (is_table(graph, args[i]))
            table_domain = ir_get(graph, args[i])->domain;
        else if (!ir_is_constant(graph, args[i]))
            return fold_rules(graph, op, type, args);
    }
    return table_domain ? fold_tables(graph, op, type, args, table_domain)
                        : fold_constants(graph, op, type, args);
}

ir_value ir_apply(ir_graph *graph, ir_op op, ir_value a, ir_value b, ir_value c) {
    crocket_type type = ir_op_is(op, IR_GIVES_BOOL) ? CROCKET_BOOL : ir_get(graph, a)->type;
    return fold(graph, op, type, (ir_value[]){a, b, c});
}

ir_value ir_cast(ir_graph *graph, ir_value a, crocket_type type) {
    return ir_get(graph, a)->type == type ? a : fold(graph, IR_CAST, type, (ir_value[3]){a});
}

ir_value ir_item(ir_graph *graph, uint32_t domain) {
    ir_node node = {.op = IR_ITEM, .type = CROCKET_U32, .domain = (uint16_t)domain};
    return ir_intern(graph, node);
}

uint32_t ir_clamped_index(const ir_graph *graph, ir_value constant, uint32_t count) {
    uint32_t index = ir_constant_cell(graph, constant, CROCKET_F64).u32;
    return index < count ? index : count - 1;
}

static ir_value intern_pick(ir_graph *graph, const ir_value *values, uint32_t count,
                            ir_value index) {
    ir_node node = {.op = IR_PICK, .type = ir_get(graph, values[0])->type, .args = {index}};
    node.domain = ir_get(graph, index)->domain;
    node.detail = ir_intern_list(graph, values, count);
    return ir_intern(graph, node);
}

ir_value ir_pick(ir_graph *graph, const ir_value *values, uint32_t count, ir_value index) {
    if (ir_is_constant(graph, index))
        return values[ir_clamped_index(graph, index, count)];

    uint32_t alike = 1;
    while (alike < count && values[alike] == values[0])
        alike++;
    if (alike == count) /* this keeps the zeros that all joints share out of rolled code */
        return values[0];

    uint32_t domain = ir_get(graph, index)->domain;
    if (is_table(graph, index)) { /* a table of indices is applied now */
        uint32_t item_count = graph->domains.at[domain].count;
        ir_value *items = NEW(graph->memory, ir_value, item_count);
        for (uint32_t k = 0; k < item_count; k++)
            items[k] = values[ir_clamped_index(graph, at_item(graph, index, k), count)];
        return ir_pick(graph, items, item_count, ir_item(graph, domain));
    }
    return intern_pick(graph, values, count, index);
}

ir_value ir_take(ir_graph *graph, ir_value field, ir_value index) {
    if (!ir_get(graph, field)->domain) /* a plain scalar is the same at every item */
        return field;
    if (ir_item_count(graph, ir_get(graph, field)) == 1) /* every index clamps to the only item */
        index = ir_constant(graph, CROCKET_U32, 0);
    const ir_list *items = listed_items(graph, field);
    ir_node node = {.op = IR_TAKE,
                    .type = ir_get(graph, field)->type,
                    .domain = ir_get(graph, index)->domain,
                    .args = {ir_unsigned(field), index}};
    ir_value taken =
        items ? ir_pick(graph, items->at, items->count, index) : ir_intern(graph, node);
    return ir_negate_if(graph, taken, ir_is_negated(field));
}

ir_value ir_element(ir_graph *graph, crocket_type type, const ir_value *values, size_t count,
                    ir_value index) {
    ir_value zero = ir_constant(graph, type, 0),
             end = ir_constant(graph, CROCKET_U32, (double)count);
    if (!count)
        return zero;
    ir_value is_in_range = ir_apply(graph, IR_LESS, index, end, IR_NONE);
    return ir_apply(graph, IR_CHOOSE, ir_pick(graph, values, (uint32_t)count, index), zero,
                    is_in_range);
}

ir_value ir_broadcast(ir_graph *graph, ir_value value, uint32_t domain) {
    uint32_t count = graph->domains.at[domain].count;
    ir_value *items = NEW(graph->memory, ir_value, count);
    for (uint32_t k = 0; k < count; k++)
        items[k] = value;
    return intern_pick(graph, items, count, ir_item(graph, domain));
}
