#include "ir/bounds.h"

#include <stdlib.h>

/* With these, no sum of terms overflows. */
static const int64_t largest_factor = 1 << 24, largest_constant = 1LL << 58;

/* The work of one question is capped. Past the cap, a node may have any value. */
enum { MOST_PARTS = 64, MOST_SUBSTITUTIONS = 4096 };

/* ---- Forms ---- */

static bool add_term(ir_affine *form, ir_term term) {
    uint32_t place = 0;
    while (place < form->count && form->terms[place].node < term.node)
        place++;
    if (place == form->count || form->terms[place].node != term.node) {
        if (form->count == IR_MAX_TERMS)
            return false;
        for (uint32_t i = form->count++; i > place; i--)
            form->terms[i] = form->terms[i - 1];
        form->terms[place] = (ir_term){term.node, 0};
    }
    int64_t factor = form->terms[place].factor += term.factor;
    for (form->count -= !factor; !factor && place < form->count; place++)
        form->terms[place] = form->terms[place + 1];
    return llabs(factor) <= largest_factor;
}

bool ir_affine_add(ir_affine *sum, int64_t factor, const ir_affine *other) {
    ir_affine result = *sum;
    if (llabs(factor) > largest_factor || llabs(other->constant) > UINT32_MAX)
        return false;
    result.constant += factor * other->constant;
    if (llabs(result.constant) > largest_constant)
        return false;
    for (const ir_term *term = other->terms; term < other->terms + other->count; term++)
        if (!add_term(&result, (ir_term){term->node, factor * term->factor}))
            return false;
    *sum = result;
    return true;
}

static uint32_t number_of(const ir_graph *graph, ir_value constant) {
    return ir_constant_cell(graph, constant, CROCKET_F64).u32;
}

static ir_affine form_of(const ir_graph *graph, ir_value value, int *parts);

static bool add_value(const ir_graph *graph, ir_affine *sum, int64_t factor, ir_value value,
                      int *parts) {
    ir_affine form = form_of(graph, value, parts);
    return ir_affine_add(sum, factor, &form);
}

static bool add_product(const ir_graph *graph, ir_affine *sum, ir_value a, ir_value b, int *parts) {
    ir_value known = ir_is_constant(graph, a) ? a : b;
    return ir_is_constant(graph, known) &&
           add_value(graph, sum, (int32_t)number_of(graph, known), known == a ? b : a, parts);
}

static bool expand(const ir_graph *graph, const ir_node *node, ir_affine *sum, int *parts) {
    const ir_value *args = node->args;
    switch (node->op) {
    case IR_ADD:
        return add_value(graph, sum, 1, args[0], parts) && add_value(graph, sum, 1, args[1], parts);
    case IR_MUL: return add_product(graph, sum, args[0], args[1], parts);
    case IR_MAD:
        return add_product(graph, sum, args[0], args[1], parts) &&
               add_value(graph, sum, 1, args[2], parts);
    case IR_SHIFT_LEFT:
        return ir_is_constant(graph, args[1]) &&
               add_value(graph, sum, 1LL << (number_of(graph, args[1]) & 31), args[0], parts);
    default: return false;
    }
}

static ir_affine negated(ir_affine form) {
    form.constant = -form.constant;
    for (uint32_t i = 0; i < form.count; i++)
        form.terms[i].factor = -form.terms[i].factor;
    return form;
}

static ir_affine form_of(const ir_graph *graph, ir_value value, int *parts) {
    if (ir_is_constant(graph, value))
        return (ir_affine){.constant = (int32_t)number_of(graph, value)};
    ir_affine form = {0};
    if (--*parts < 0 || !expand(graph, ir_get(graph, value), &form, parts))
        form = (ir_affine){0, 1, {{ir_number(value), 1}}};
    form.constant = (int32_t)form.constant;
    return ir_is_negated(value) ? negated(form) : form;
}

ir_affine ir_affine_of(const ir_graph *graph, ir_value value) {
    return form_of(graph, value, &(int){MOST_PARTS});
}

/* ---- Bounds: a lower bound is minus the upper bound of the negative ---- */

typedef struct {
    const ir_graph *graph;
    int substitutions_left;
} prover;

static int64_t upper_bound(prover *p, ir_affine form);

static ir_range range_of_form(prover *p, ir_affine form) {
    int64_t most = upper_bound(p, form);
    return (ir_range){-upper_bound(p, negated(form)), most};
}

static const ir_range any_u32 = {0, UINT32_MAX};

/* Whether the value equals its form in whole numbers too: it never wraps. */
static bool is_exact(prover *p, ir_value value, ir_affine *form, ir_range *range) {
    *form = ir_is_constant(p->graph, value) ? (ir_affine){.constant = number_of(p->graph, value)}
                                            : ir_affine_of(p->graph, value);
    *range = range_of_form(p, *form);
    if (range->least >= 0 && range->most <= UINT32_MAX)
        return true;
    *range = any_u32;
    return false;
}

static ir_range range_of(prover *p, ir_value value) {
    ir_affine form;
    ir_range range;
    is_exact(p, value, &form, &range);
    return range;
}

/* Of rest + factor x, for an x in the range. */
static int64_t bound_with_range(prover *p, ir_affine rest, int64_t factor, ir_range range) {
    return factor * (factor > 0 ? range.most : range.least) + upper_bound(p, rest);
}

/* Of rest + factor x value. */
static int64_t bound_with_value(prover *p, ir_affine rest, int64_t factor, ir_value value) {
    ir_affine form;
    ir_range range;
    return is_exact(p, value, &form, &range) && ir_affine_add(&rest, factor, &form)
               ? upper_bound(p, rest)
               : bound_with_range(p, rest, factor, range);
}

/* For a node that equals one of its first two operands. If it is the one that makes the sum
 * smaller, either operand gives a bound. */
static int64_t bound_with_either(prover *p, ir_affine rest, int64_t factor, const ir_node *node,
                                 bool takes_smaller) {
    int64_t a = bound_with_value(p, rest, factor, node->args[0]),
            b = bound_with_value(p, rest, factor, node->args[1]);
    return (a < b) == takes_smaller ? a : b;
}

/* For q = a / d. If d divides the factor, a - (d - 1) <= d q <= a also bounds a remainder. */
static int64_t bound_with_quotient(prover *p, ir_affine rest, int64_t factor, ir_value a,
                                   int64_t d) {
    ir_range range = range_of(p, a);
    int64_t plain = bound_with_range(p, rest, factor, (ir_range){range.least / d, range.most / d});
    if (factor % d)
        return plain;
    int64_t related =
        bound_with_value(p, rest, factor / d, a) - (factor < 0) * factor / d * (d - 1);
    return related < plain ? related : plain;
}

static ir_range range_of_list(const ir_graph *graph, const ir_list *list) {
    if (!list->all_constant)
        return any_u32;
    ir_range range = {UINT32_MAX, 0};
    for (uint32_t i = 0; i < list->count; i++) {
        uint32_t number = number_of(graph, list->at[i]);
        range.least = number < range.least ? number : range.least;
        range.most = number > range.most ? number : range.most;
    }
    return range;
}

static int64_t bound_with_node(prover *p, ir_affine rest, int64_t factor, const ir_node *node) {
    const ir_graph *graph = p->graph;
    const ir_value *args = node->args;
    ir_range range = any_u32;
    switch (node->op) {
    case IR_INDEX:
        if (factor > 0)
            return bound_with_value(p, rest, factor, graph->regions.at[node->region].count) -
                   factor;
        break;
    case IR_MINIMUM: return bound_with_either(p, rest, factor, node, factor > 0);
    case IR_MAXIMUM: return bound_with_either(p, rest, factor, node, factor < 0);
    case IR_CHOOSE: return bound_with_either(p, rest, factor, node, false);
    case IR_AND:
        if (factor > 0)
            return bound_with_either(p, rest, factor, node, true);
        break;
    case IR_DIVIDE:
        if (ir_is_constant(graph, args[1]) && number_of(graph, args[1]))
            return bound_with_quotient(p, rest, factor, args[0], number_of(graph, args[1]));
        break;
    case IR_SHIFT_RIGHT:
        if (ir_is_constant(graph, args[1]))
            return bound_with_quotient(p, rest, factor, args[0],
                                       1LL << (number_of(graph, args[1]) & 31));
        break;
    case IR_PICK: range = range_of_list(graph, &graph->lists.at[node->detail]); break;
    case IR_CAST: range.most = ir_get(graph, args[0])->type == CROCKET_BOOL ? 1 : range.most; break;
    default: break;
    }
    return bound_with_range(p, rest, factor, range);
}

/* The latest node goes first, since its bounds speak only of earlier ones. */
static int64_t upper_bound(prover *p, ir_affine form) {
    if (!form.count)
        return form.constant;
    ir_term last = form.terms[--form.count];
    return --p->substitutions_left < 0
               ? bound_with_range(p, form, last.factor, any_u32)
               : bound_with_node(p, form, last.factor, &p->graph->nodes.at[last.node]);
}

ir_range ir_range_of_form(const ir_graph *graph, const ir_affine *form) {
    return range_of_form(&(prover){graph, MOST_SUBSTITUTIONS}, *form);
}

ir_range ir_range_of(const ir_graph *graph, ir_value value) {
    return range_of(&(prover){graph, MOST_SUBSTITUTIONS}, value);
}
