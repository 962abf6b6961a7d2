/* CROCKET_OP: the bracket around a spatial op's scalar expansion. */
#include "frontend/trace/tracer.h"

enum { NOT_STARTED, RECORDING, PASSING_THROUGH };

typedef VECTOR(ir_value) handle_list;

static bool collect(crocket_trace *trace, handle_list *handles, crocket_array values,
                    const char *name) {
    if (!expect_values(trace, values, ANY_DOMAIN, name))
        return false;
    for (size_t i = 0; i < values.count; i++)
        PUSH(trace->scratch, *handles, values.at[i].handle);
    return true;
}

/* Whether the expansion must run. */
static bool begin(crocket_trace *trace, crocket_op *op) {
    op->state = PASSING_THROUGH;
    if (!trace || trace->graph->open_spatial) /* an op inside an op is part of the outer one */
        return true;
    handle_list operands = {0};
    for (size_t i = 0; i < COUNT_OF(op->operands); i++)
        if (!collect(trace, &operands, op->operands[i], op->name))
            return true;
    const ir_list *known = ir_begin_spatial(trace->graph, op->name, operands.at, operands.count);
    if (!known)
        op->state = RECORDING;
    if (!known || !expect_width(trace, op->result, known->count, op->name))
        return true;
    for (size_t i = 0; i < op->result.count; i++)
        op->result.at[i] = wrap(trace, known->at[i]);
    return false;
}

bool crocket_op_step(crocket_op *op) {
    crocket_trace *trace = healthy_trace();
    if (op->state == NOT_STARTED)
        return begin(trace, op);
    handle_list results = {0};
    if (op->state == RECORDING && collect(trace, &results, op->result, op->name))
        ir_end_spatial(trace->graph, results.at, results.count);
    return false;
}
