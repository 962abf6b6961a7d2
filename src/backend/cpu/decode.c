/* From an outline to bytecode. Each item of each node gets a variable, or stands for another's. */
#include "backend/cpu/bytecode.h"

/* A variable's number, doubled, plus 1 if negated: like an ir_value. */
typedef uint32_t term;

typedef struct {
    arena *memory, *scratch;
    const ir_outline *outline;
    const ir_graph *graph;
    crocket_type precision;
    ir_bytecode *code;
    VECTOR(ir_variable) variables;
    const size_t *numbers;
    term *terms;     /* by item number */
    uint32_t *lists; /* by node: the list, from 1, that all items of a pick or a take share */
} decoder;

static crocket_type type_of(const decoder *d, ir_value value) {
    return ir_resolve(ir_get(d->graph, value)->type, d->precision);
}

static term *term_place(const decoder *d, ir_value value, uint32_t item) {
    return &d->terms[ir_item_number(d->graph, d->numbers, value, item)];
}

static term term_of(const decoder *d, ir_value value, uint32_t item) {
    return *term_place(d, value, item) ^ ir_is_negated(value);
}

static ir_variable *variable_of(const decoder *d, term t) {
    return &d->variables.at[ir_number(t)];
}

static term new_variable(decoder *d, ir_variable variable) {
    return ir_value_of(PUSH(d->scratch, d->variables, variable));
}

static term new_constant(decoder *d, crocket_type type, ir_cell cell) {
    return new_variable(d, (ir_variable){type, true, .cell = cell});
}

/* Gives its position. */
static uint32_t emit(decoder *d, unsigned op, crocket_type type, ir_instruction instruction) {
    /* A pick applies signs, and a bool's is not a u32's. */
    instruction.code = (uint8_t)IR_TYPED(op, op == IR_PICK ? type : ir_storage_type(type));
    return PUSH(d->memory, d->code->instructions, instruction);
}

static term compute(decoder *d, unsigned op, crocket_type type, crocket_type result_type,
                    ir_instruction instruction) {
    term result = new_variable(d, (ir_variable){.type = result_type});
    instruction.out = ir_number(result);
    emit(d, op, type, instruction);
    return result;
}

static term copy(decoder *d, term t) {
    crocket_type type = variable_of(d, t)->type;
    unsigned op = type == CROCKET_BOOL && ir_is_negated(t) ? IR_NOT : IR_COPY;
    return compute(d, op, type, type,
                   (ir_instruction){.negates = ir_is_negated(t), .in = {ir_number(t)}});
}

/* The number of a variable that holds the term, sign and all. */
static uint32_t operand(decoder *d, term t) {
    ir_variable variable = *variable_of(d, t);
    if (!ir_is_negated(t))
        return ir_number(t);
    if (!variable.is_constant)
        return ir_number(copy(d, t));
    if (!variable.negative) {
        ir_cell negated = ir_negate_cell(variable.type, variable.cell);
        variable.negative = ir_number(new_constant(d, variable.type, negated));
        variable_of(d, t)->negative = variable.negative;
    }
    return variable.negative;
}

static bool is_known(decoder *d, term index, uint32_t *number) {
    if (!variable_of(d, index)->is_constant)
        return false;
    uint32_t constant = operand(d, index);
    *number = d->variables.at[constant].cell.u32;
    return true;
}

static term apply(decoder *d, ir_op op, crocket_type result_type, const term args[3]) {
    ir_instruction instruction = {0};
    for (unsigned i = 0, arity = ir_ops[op].arity; i < arity; i++) {
        bool takes_sign = (op == IR_ADD || op == IR_MAD) && i == arity - 1;
        instruction.in[i] = takes_sign ? ir_number(args[i]) : operand(d, args[i]);
        instruction.negates = takes_sign && ir_is_negated(args[i]);
    }
    return compute(d, op, variable_of(d, args[0])->type, result_type, instruction);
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

static term access_port(decoder *d, const ir_node *node, term index, term stored) {
    const crocket_port_info *port = &d->graph->ports.at[node->detail];
    crocket_type type = ir_resolve(port->type, d->precision);
    ir_instruction access = {.port = (uint8_t)node->detail};
    bool is_fixed = port->kind != CROCKET_TABLE && is_known(d, index, &access.detail) &&
                    access.detail < port->width;
    if (!is_fixed) {
        access.in[0] = operand(d, index);
        access.detail = node->op == IR_LOAD ? node->args[1] : 0;
    }
    if (node->op == IR_LOAD)
        return compute(d, is_fixed ? IR_LOAD_FIXED : IR_LOAD, type, type, access);
    access.in[1] = operand(d, stored);
    emit(d, is_fixed ? IR_STORE_FIXED : IR_STORE, type, access);
    return IR_NONE;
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
        ir_choices choices = {NEW(d->memory, uint32_t, count), .count = count};
        for (uint32_t k = 0; k < count; k++)
            choices.at[k] = choice_at(d, node, k);
        *list = PUSH(d->memory, d->code->lists, choices) + 1;
    }
    ir_instruction pick = {.detail = *list - 1, .in = {operand(d, index)}};
    d->code->lists.at[pick.detail].last_pick = d->code->instructions.count;
    return compute(d, IR_PICK, type_of(d, value), type_of(d, value), pick);
}

static term decode_item(decoder *d, ir_value value, uint32_t item) {
    const ir_node *node = ir_get(d->graph, value);
    crocket_type type = type_of(d, value);
    term args[3] = {0};
    for (unsigned i = node->op == IR_TAKE; i < ir_ops[node->op].arity; i++)
        args[i] = term_of(d, node->args[i], item);

    switch (node->op) {
    case IR_CONSTANT: return new_constant(d, type, ir_constant_cell(d->graph, value, d->precision));
    case IR_ITEM: return new_constant(d, type, (ir_cell){.u32 = item});
    case IR_LOAD:
    case IR_STORE: return access_port(d, node, args[0], args[1]);
    case IR_ROWS:
        return compute(d, IR_ROWS, type, type, (ir_instruction){.port = (uint8_t)node->detail});
    case IR_PICK: return choose_by_index(d, value, args[0]);
    case IR_TAKE: return choose_by_index(d, value, args[1]);
    case IR_RESULT: return args[1];
    case IR_CAST: return cast(d, args[0], type);
    default: return apply(d, node->op, type, args);
    }
}

static ir_list live_carries(const decoder *d, const ir_region *region) {
    ir_value *carries = NEW(d->scratch, ir_value, region->carries.count);
    uint32_t count = 0;
    for (uint32_t c = 0; c < region->carries.count; c++)
        if (ir_is_live(d->outline, region->carries.at[c]))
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

static void decode_loop(decoder *d, const ir_node *end) {
    const ir_region *loop = &d->graph->regions.at[end->detail];
    const ir_list carries = live_carries(d, loop);
    ir_instruction head = {.kind = (uint8_t)loop->kind,
                           .in = {operand(d, term_of(d, loop->count, 0))}};
    term first_carry = ir_value_of(d->variables.count);
    for (uint32_t c = 0; c < carries.count; c++)
        *term_place(d, carries.at[c], 0) = copy(d, first_of(d, carries.at[c], 0));
    uint32_t start = d->code->instructions.count;
    term index = *term_place(d, loop->index, 0) =
        compute(d, IR_RUN_LOOP, CROCKET_U32, CROCKET_U32, head);
    decode_region(d, end->detail);

    /* The carries all change at once, so one that another is to take is copied first. */
    uint32_t *nexts = NEW(d->scratch, uint32_t, carries.count);
    for (uint32_t c = 0; c < carries.count; c++) {
        term t = next_of(d, carries.at[c], 0);
        nexts[c] = operand(d, t >= first_carry && t < index ? copy(d, t) : t);
    }
    emit(d, IR_END, CROCKET_U32, (ir_instruction){.in = {operand(d, term_of(d, end->args[1], 0))}});
    for (uint32_t c = 0; c < carries.count; c++)
        emit(d, IR_ADVANCE, type_of(d, carries.at[c]),
             (ir_instruction){.in = {nexts[c], ir_number(term_of(d, carries.at[c], 0))}});

    /* Its operands keep the count and the index in their slots for all rounds. */
    uint32_t last =
        emit(d, IR_END, CROCKET_U32, (ir_instruction){.in = {head.in[0], ir_number(index)}});
    d->code->instructions.at[start].detail = last - start;
}

static void decode_region(decoder *d, uint32_t id) {
    FOR_EACH_MEMBER (member, d->outline, id) {
        const ir_node *node = &d->graph->nodes.at[*member];
        ir_value value = ir_value_of(*member);
        if (node->op == IR_END && ir_is_scan(&d->graph->regions.at[node->detail]))
            decode_scan(d, node->detail);
        else if (node->op == IR_END)
            decode_loop(d, node);
        else if (node->op != IR_INDEX && node->op != IR_CARRY)
            for (uint32_t item = 0; item < ir_item_count(d->graph, node); item++)
                *term_place(d, value, item) = decode_item(d, value, item);
    }
}

const ir_bytecode *ir_decode(arena *memory, const ir_outline *outline, crocket_type precision) {
    const ir_graph *graph = outline->graph;
    decoder d = {memory, arena_child(memory), outline,
                 graph,  precision,           .code = NEW(memory, ir_bytecode, 1)};
    d.numbers = ir_number_items(d.scratch, outline);
    d.terms = NEW(d.scratch, term, d.numbers[graph->nodes.count]);
    d.lists = NEW(d.scratch, uint32_t, graph->nodes.count);
    d.code->ports =
        arena_copy(memory, graph->ports.at, graph->ports.count, sizeof *graph->ports.at);
    d.code->precision = precision;
    d.code->port_count = graph->ports.count;
    d.code->seconds_per_problem = NEW(memory, _Atomic double, 1);

    new_variable(&d, (ir_variable){.type = CROCKET_U32}); /* none */
    decode_region(&d, 0);
    emit(&d, IR_END, CROCKET_U32, (ir_instruction){0});
    ir_assign_slots(memory, d.code, d.variables.at, d.variables.count);
    arena_destroy(d.scratch);
    return d.code;
}
