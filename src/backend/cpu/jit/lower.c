/* Lowers the instructions in order. Loops and memory have files of their own. */
#include "backend/cpu/jit/lowering.h"

static bool ends_cast(unsigned op) {
    return op == IR_TO_F32 || op == IR_TO_U32 || op == IR_TO_BOOL;
}

/* The double in the middle of a cast does not count. */
unsigned jit_lane_bytes(const ir_listing *listing) {
    const ir_instruction *first = listing->code->instructions.at;
    for (const ir_instruction *at = first; at < first + listing->code->instructions.count; at++) {
        const bool is_fused = ends_cast(ir_op_of(at)) && at > first &&
                              ir_op_of(at - 1) == IR_TO_F64 && at[-1].out == at->in[0];
        if (ir_type_of(at) == CROCKET_F64 && !is_fused)
            return 8;
    }
    return 4;
}

vec value_of(lowering *l, uint32_t variable) {
    const ir_variable *own = variable_at(l, variable);
    return own->is_constant ? vec_cell(l->code, own->type, own->cell) : l->values[variable];
}

/* Every type fits a double exactly, so a cast through one is a single rounding. What is then left
 * of the first half is dead code. */
static vec lower_cast(lowering *l, const ir_instruction *at) {
    const bool is_second_half = ends_cast(ir_op_of(at)) && l->cast_from[at->in[0]];
    const uint32_t source = is_second_half ? l->cast_from[at->in[0]] : at->in[0];
    return vec_cast(l->code, value_of(l, l->cast_from[at->out] = source),
                    variable_at(l, source)->type, variable_at(l, at->out)->type);
}

static vec lower_arithmetic(lowering *l, const ir_instruction *at) {
    vec in[3];
    for (int i = 0; i < 3; i++)
        in[i] = value_of(l, at->in[i]);
    return vec_arithmetic(l->code, ir_op_of(at), ir_type_of(at), in, at->negates);
}

static vec lower_instruction(lowering *l, const ir_instruction *at) {
    const unsigned op = ir_op_of(at);
    if (op < IR_OP_COUNT && ir_ops[op].operand_types)
        return lower_arithmetic(l, at);
    switch (op) {
    case IR_COPY:
    case IR_NOT: {
        const vec value = value_of(l, at->in[0]);
        return at->negates ? vec_negate(l->code, variable_at(l, at->out)->type, value) : value;
    }
    case IR_TO_F64:
    case IR_TO_F32:
    case IR_TO_U32:
    case IR_TO_BOOL: return lower_cast(l, at);
    case IR_ROWS: return l->extents[at->port].rows;
    case IR_PROBE: /* a run that listens to probes is interpreted */
    case IR_END: return 0;
    default: return lower_access(l, at);
    }
}

void lower_between(lowering *l, const ir_instruction *begin, const ir_instruction *end) {
    for (const ir_instruction *at = begin; at < end; at++) {
        if (ir_op_of(at) == IR_RUN_LOOP) {
            lower_loop(l, jit_loop_at(l->listing, at));
            at += at->detail;
        } else {
            l->values[at->out] = lower_instruction(l, at);
        }
    }
}

lowered jit_lower(arena *memory, const ir_listing *listing, const jit_lane_plan *plan,
                  unsigned vector_bytes, unsigned lane_bytes) {
    const ir_bytecode *bytecode = listing->code;
    lowering l = {memory,
                  listing,
                  plan,
                  jit_variance_new(memory, listing),
                  vec_code_new(memory, vector_bytes, lane_bytes),
                  .values = NEW(memory, vec, listing->variables.count),
                  .cast_from = NEW(memory, uint32_t, listing->variables.count),
                  .is_on_lanes = plan->ports,
                  .arrays = NEW(memory, storage, bytecode->windows.count),
                  .lists = NEW(memory, storage, bytecode->lists.count)};
    l.active = all_lanes(&l);
    if (plan->ports)
        jit_vary_by_problem(&l.variance, plan->ports);
    lowered result = {.code = l.code};
    place_ports(&l, result.ports);
    lower_between(&l, bytecode->instructions.at,
                  bytecode->instructions.at + bytecode->instructions.count);
    result.frame_bytes = l.frame_bytes;
    return result;
}
