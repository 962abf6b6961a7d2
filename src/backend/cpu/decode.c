/* From an outline to bytecode. */
#include "backend/cpu/decoder.h"

#include "ir/bounds.h"
#include "ir/passes/unroll.h"
#include "util/error.h"

#include <string.h>

/* Calls that nest could otherwise fill the memory. */
enum { MOST_INSTRUCTIONS = 1 << 25 };

static term apply(decoder *d, ir_op op, crocket_type result_type, const term args[3]) {
    ir_instruction instruction = {0};
    bool is_uniform = true;
    for (unsigned i = 0, arity = ir_ops[op].arity; i < arity; i++) {
        bool takes_sign = (op == IR_ADD || op == IR_MAD) && i == arity - 1;
        instruction.in[i] = takes_sign ? ir_number(args[i]) : operand(d, args[i]);
        instruction.negates = takes_sign && ir_is_negated(args[i]);
        is_uniform &= variable_of(d, args[i])->is_uniform;
    }
    term result = compute(d, op, variable_of(d, args[0])->type, result_type, instruction);
    variable_of(d, result)->is_uniform = is_uniform;
    return result;
}

static term cast(decoder *d, term t, crocket_type to) {
    crocket_type from = variable_of(d, t)->type;
    if (from != CROCKET_F64)
        t = compute(d, IR_TO_F64, from, CROCKET_F64, (ir_instruction){.in = {operand(d, t)}});
    if (to == CROCKET_F64)
        return t;
    unsigned op = to == CROCKET_F32 ? IR_TO_F32 : to == CROCKET_U32 ? IR_TO_U32 : IR_TO_BOOL;
    return compute(d, op, CROCKET_F64, to, (ir_instruction){.in = {operand(d, t)}});
}

static term choice_at(const decoder *d, const ir_node *node, uint32_t k) {
    return term_of(d, node->op == IR_PICK ? d->graph->lists.at[node->detail].at[k] : node->args[0],
                   k);
}

static term choose_by_index(decoder *d, ir_value value, term index) {
    const ir_node *node = ir_get(d->graph, value);
    uint32_t count = node->op == IR_PICK ? d->graph->lists.at[node->detail].count
                                         : ir_item_count(d->graph, ir_get(d->graph, node->args[0]));
    uint32_t known, *list = &d->lists[ir_number(value)];
    if (is_known(d, index, &known))
        return choice_at(d, node, known < count ? known : count - 1);
    if (!*list) {
        ir_choices choices = {NEW(d->all->memory, uint32_t, count), .count = count};
        for (uint32_t k = 0; k < count; k++)
            choices.at[k] = choice_at(d, node, k);
        *list = PUSH(d->all->memory, d->all->listing.code->lists, choices) + 1;
    }
    ir_instruction pick = {.detail = *list - 1, .in = {operand(d, index)}};
    d->all->listing.code->lists.at[pick.detail].last_pick =
        d->all->listing.code->instructions.count;
    return compute(d, IR_PICK, type_of(d, value), type_of(d, value), pick);
}

static term probe(decoder *d, const ir_node *node, term shown) {
    const char *label = arena_string(d->all->memory, d->graph->labels.at[node->detail]);
    emit(d, IR_PROBE, variable_of(d, shown)->type,
         (ir_instruction){.detail = PUSH(d->all->memory, d->all->listing.code->labels, label),
                          .in = {operand(d, shown)}});
    return IR_NONE;
}

static term decode_item(decoder *d, ir_value value, uint32_t item) {
    const ir_node *node = ir_get(d->graph, value);
    crocket_type type = type_of(d, value);
    term args[IR_MAX_ARITY] = {0};
    for (unsigned i = node->op == IR_TAKE; i < ir_ops[node->op].arity; i++)
        args[i] = term_of(d, node->args[i], item);

    switch (node->op) {
    case IR_CONSTANT:
        return new_constant(d, type,
                            ir_constant_cell(d->graph, value, d->all->listing.code->precision));
    case IR_ITEM: return new_constant(d, type, (ir_cell){.u32 = item});
    case IR_LOAD:
    case IR_STORE:
    case IR_ROWS: return decode_port_access(d, node, args);
    case IR_ARRAY:
    case IR_READ:
    case IR_WRITE: return decode_array_access(d, node, args);
    case IR_PORT:
    case IR_RETURN: return IR_NONE;
    case IR_PROBE: return probe(d, node, args[0]);
    case IR_DETACH: return args[0];
    case IR_PICK: return choose_by_index(d, value, args[0]);
    case IR_TAKE: return choose_by_index(d, value, args[1]);
    case IR_RESULT: return args[1];
    case IR_CAST: return cast(d, args[0], type);
    default: return apply(d, node->op, type, args);
    }
}

/* An array needs no carry, since its versions share one storage. */
static ir_list live_carries(const decoder *d, const ir_region *region) {
    ir_value *carries = NEW(d->scratch, ir_value, region->carries.count);
    uint32_t count = 0;
    for (uint32_t c = 0; c < region->carries.count; c++)
        if (ir_is_live(d->outline, region->carries.at[c]) &&
            !ir_get(d->graph, region->carries.at[c])->array)
            carries[count++] = region->carries.at[c];
    return (ir_list){carries, .count = count};
}

static term first_of(const decoder *d, ir_value carry, uint32_t item) {
    return term_of(d, ir_get(d->graph, carry)->args[0], item);
}

static term next_of(const decoder *d, ir_value carry, uint32_t item) {
    return term_of(d, ir_get(d->graph, carry)->args[1], item);
}

static void decode_scan(decoder *d, uint32_t id) {
    const ir_region *scan = &d->graph->regions.at[id];
    const ir_domain *domain = &d->graph->domains.at[scan->domain];
    const ir_list carries = live_carries(d, scan);
    bool up = scan->kind == IR_SCAN_UP;
    for (uint32_t c = 0; c < carries.count; c++)
        for (uint32_t item = 0; item < domain->count; item++)
            *term_place(d, carries.at[c], item) = first_of(d, carries.at[c], item);
    for (uint32_t k = 0; k < domain->count; k++) {
        uint32_t item = up ? domain->post_order[k] : k;
        int parent = domain->parents[item];
        FOR_EACH_MEMBER (member, d->outline, id) {
            ir_value value = ir_value_of(*member);
            if (ir_get(d->graph, value)->op != IR_CARRY)
                *term_place(d, value, item) = decode_item(d, value, item);
            else if (!up && parent >= 0)
                *term_place(d, value, item) = next_of(d, value, (uint32_t)parent);
        }
        for (uint32_t c = 0; up && parent >= 0 && c < carries.count; c++) {
            term *sum = term_place(d, carries.at[c], (uint32_t)parent);
            *sum = apply(d, IR_ADD, type_of(d, carries.at[c]),
                         (term[3]){*sum, next_of(d, carries.at[c], item)});
        }
    }
}

static void decode_region(decoder *d, uint32_t id);

/* One item of a loop's carry. */
typedef struct {
    ir_value carry;
    uint32_t item;
    uint32_t next; /* the variable that it takes after a round */
} carried_item;

typedef VECTOR(carried_item) carried_list;

static carried_list start_carries(decoder *d, const ir_region *loop) {
    const ir_list carries = live_carries(d, loop);
    carried_list items = {0};
    for (const ir_value *carry = carries.at; carry < carries.at + carries.count; carry++)
        for (uint32_t item = 0; item < ir_item_count(d->graph, ir_get(d->graph, *carry)); item++) {
            *term_place(d, *carry, item) = copy(d, first_of(d, *carry, item));
            variable_of(d, term_of(d, *carry, item))->is_uniform = false;
            PUSH(d->scratch, items, (carried_item){*carry, .item = item});
        }
    return items;
}

/* A map that keeps an array writes it in one round after another. The first carries of a least map
 * are the keys by which lanes compare their rounds. */
static bool can_share_rounds(const decoder *d, const ir_region *loop) {
    if (!ir_is_map(loop) || ir_kept_array(d->graph, loop))
        return loop->kind == IR_EACH;
    uint32_t keys = loop->is_race ? IR_RACE_KEYS : loop->kind == IR_LEAST;
    for (uint32_t c = 0; c < keys; c++)
        if (c >= loop->carries.count || !ir_is_live(d->outline, loop->carries.at[c]))
            return false;
    return true;
}

static uint32_t describe_loop(decoder *d, const ir_region *loop) {
    const ir_loop facts = {loop->kind, loop->is_race, can_share_rounds(d, loop),
                           ir_most_rounds(d->graph, loop), loop->usual_rounds};
    return PUSH(d->all->scratch, d->all->listing.loops, facts);
}

static void decode_loop(decoder *d, const ir_node *end) {
    const ir_region *loop = &d->graph->regions.at[end->detail];
    ir_bytecode *code = d->all->listing.code;
    ir_instruction head = {.kind = (uint8_t)(ir_is_map(loop) ? loop->kind : IR_LOOP),
                           .in = {operand(d, term_of(d, loop->count, 0))}};
    term first_carry = ir_value_of(d->all->listing.variables.count);
    const carried_list carried = start_carries(d, loop);
    uint32_t start = code->instructions.count;
    term index = *term_place(d, loop->index, 0) =
        compute(d, IR_RUN_LOOP, CROCKET_U32, CROCKET_U32, head);
    variable_of(d, index)->is_uniform = true;
    variable_of(d, index)->loop = describe_loop(d, loop);
    decode_region(d, end->detail);

    /* The carries all change at once, so one that another is to take is copied first. */
    for (uint32_t c = 0; c < carried.count; c++) {
        term t = next_of(d, carried.at[c].carry, carried.at[c].item);
        carried.at[c].next = operand(d, t >= first_carry && t < index ? copy(d, t) : t);
    }
    emit(d, IR_END, CROCKET_U32, (ir_instruction){.in = {operand(d, term_of(d, end->args[1], 0))}});
    for (uint32_t c = 0; c < carried.count; c++) {
        term own = term_of(d, carried.at[c].carry, carried.at[c].item);
        emit(d, IR_ADVANCE, variable_of(d, own)->type,
             (ir_instruction){.in = {carried.at[c].next, ir_number(own)}});
    }

    /* Its operands keep the count and the index in their slots for all rounds. */
    uint32_t last =
        emit(d, IR_END, CROCKET_U32, (ir_instruction){.in = {head.in[0], ir_number(index)}});
    code->instructions.at[start].detail = last - start;
}

static void decode_graph(assembly *all, const ir_outline *outline, const port_target *targets,
                         const uint32_t *free_slots) {
    const ir_graph *graph = outline->graph;
    decoder d = {all, arena_child(all->scratch), outline, graph, .targets = targets};
    d.numbers = ir_number_items(d.scratch, outline);
    d.terms = NEW(d.scratch, term, d.numbers[graph->nodes.count]);
    d.lists = NEW(d.scratch, uint32_t, graph->nodes.count);
    d.windows = NEW(d.scratch, uint32_t, graph->arrays.count);
    memcpy(d.free_slots, free_slots, sizeof d.free_slots);
    decode_region(&d, 0);
    arena_destroy(d.scratch);
}

static const ir_outline *unrolled_once(assembly *all, const ir_outline *rolled) {
    for (uint32_t f = 0; f < all->functions.count; f++)
        if (all->functions.at[f].rolled == rolled)
            return all->functions.at[f].unrolled;
    const unrolled_function fresh = {rolled, ir_unroll(all->scratch, rolled)};
    PUSH(all->scratch, all->functions, fresh);
    return fresh.unrolled;
}

/* A function is unrolled if its caller is. */
static void decode_call(decoder *d, const ir_node *call) {
    if (d->all->listing.code->instructions.count > MOST_INSTRUCTIONS)
        raise_error(CROCKET_BAD_INPUT,
                    "the CPU runs at most %d instructions, with every call written out",
                    MOST_INSTRUCTIONS);
    const ir_outline *body = d->graph->functions.at[call->function].body;
    decode_graph(d->all, d->graph->is_unrolled ? unrolled_once(d->all, body) : body,
                 bind_call(d->scratch, d, call), d->free_slots);
}

static void decode_region(decoder *d, uint32_t id) {
    FOR_EACH_MEMBER (member, d->outline, id) {
        const ir_node *node = &d->graph->nodes.at[*member];
        ir_value value = ir_value_of(*member);
        if (node->op == IR_END && ir_is_scan(&d->graph->regions.at[node->detail]))
            decode_scan(d, node->detail);
        else if (node->op == IR_END)
            decode_loop(d, node);
        else if (node->op == IR_CALL)
            decode_call(d, node);
        else if (node->op != IR_INDEX && node->op != IR_CARRY)
            for (uint32_t item = 0; item < ir_item_count(d->graph, node); item++)
                *term_place(d, value, item) = decode_item(d, value, item);
    }
}

ir_listing ir_list_instructions(arena *memory, arena *scratch, const ir_outline *outline,
                                crocket_type precision) {
    const ir_graph *graph = outline->graph;
    ir_bytecode *code = NEW(memory, ir_bytecode, 1);
    code->ports = arena_copy(memory, graph->ports.at, graph->ports.count, sizeof *graph->ports.at);
    code->precision = precision;
    code->port_count = graph->ports.count;
    code->seconds_per_problem = NEW(memory, _Atomic double, 1);
    for (size_t type = CROCKET_F32; type < COUNT_OF(code->slot_counts); type++)
        code->slot_counts[type] = 1;

    assembly all = {memory, scratch, .listing.code = code};
    port_target *targets = NEW(all.scratch, port_target, graph->ports.count);
    for (uint32_t p = 0; p < graph->ports.count; p++)
        targets[p].port = p;
    PUSH(all.scratch, all.listing.variables, (ir_variable){.type = CROCKET_U32}); /* none */
    decode_graph(&all, outline, targets, code->slot_counts);
    PUSH(memory, code->instructions, (ir_instruction){.code = IR_TYPED(IR_END, CROCKET_U32)});
    return all.listing;
}

const ir_bytecode *ir_decode(arena *memory, const ir_outline *outline, crocket_type precision) {
    arena *scratch = arena_child(memory);
    const ir_listing listing = ir_list_instructions(memory, scratch, outline, precision);
    ir_assign_slots(memory, listing.code, listing.variables.at, listing.variables.count);
    arena_destroy(scratch);
    return listing.code;
}
