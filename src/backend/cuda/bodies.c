/* A body, after the functions that it calls. Each of those is a body in turn. */
#include "backend/cuda/bodies.h"

#include "backend/cuda/statements.h"

/* A function, as so many lanes run it together. */
typedef struct {
    uint32_t function, lanes;
    const joint_call *joint;
    uint32_t call_count;
} callee;

typedef VECTOR(callee) callee_list;

static callee_list list_callees(arena *memory, const thread_schedule *order,
                                const team_schedule *team) {
    callee_list list = {0};
    for (uint32_t s = 0; s < order->steps.count; s++) {
        const ir_node *node = &order->outline->graph->nodes.at[order->steps.at[s].node];
        if (node->op != IR_CALL)
            continue;
        const joint_call *joint = team ? team->steps[s].joint : NULL;
        uint32_t lanes = joint ? team->regions[node->region].lanes : 1, place = 0;
        while (place < list.count &&
               (list.at[place].function != node->function || list.at[place].lanes != lanes))
            place++;
        if (place == list.count)
            PUSH(memory, list, (callee){node->function, lanes, joint, 0});
        list.at[place].call_count++;
    }
    return list;
}

/* A function that is called from one place is inlined there, which makes the code no longer. It
 * takes the scratch that its rolled graph asks for, of which its body may need none. */
static void emit_entry(text *out, const char *name, const callee *c, const ir_graph *rolled,
                       const ir_graph *emitted) {
    const char *qualifier =
        c->joint ? (c->call_count > 1 ? "__device__ __attribute__((noinline))" : "CROCKET_DEVICE")
                 : (c->call_count > 1 ? "CROCKET_STAGE" : "CROCKET_INLINE");
    write_body_head(out, rolled,
                    arena_printf(out->memory, "%s void %s(%s", qualifier, name,
                                 c->joint ? "T *smem, unsigned thread," : ""));
    text_printf(out, "    %s_body<T>(%s", name, c->joint ? "smem, thread, " : "");
    for (uint32_t p = 0; p < rolled->ports.count; p++)
        text_printf(out, "%s%s_port", p ? ", " : "", rolled->ports.at[p].name);
    text_printf(out, "%s);\n}\n\n", scratch_cells(emitted) ? ", scratch" : "");
}

static void emit_callee(text *out, arena *scratch, const char *caller, const ir_graph *graph,
                        const callee *c) {
    const ir_function *function = &graph->functions.at[c->function];
    const char *name = callee_name(scratch, caller, c->function, c->lanes);
    traced_formulation form = {function->name, function->body, .order = NULL};
    tier_plan plan = {.formulation = &form, .threads = c->lanes, .problems = 1, .is_called = true};
    if (c->joint) {
        plan.lanes = c->joint->lanes;
        plan.team = c->joint->team;
    }
    if (!plan.lanes)
        form.order = plan.team ? plan.team->order : order_of_function(scratch, function);
    text_add(out, "// The function ");
    text_add_literal(out, function->name);
    text_printf(out, ", on %u lane%s.\n", c->lanes, c->joint ? "s" : "");
    emit_body(out, arena_printf(scratch, "%s_body", name), &plan);
    emit_entry(out, name, c, function->body->graph,
               (form.order ? form.order->outline : function->body)->graph);
}

void emit_body(text *out, const char *name, const tier_plan *plan) {
    const thread_schedule *order = plan->formulation->order;
    if (plan->lanes) {
        emit_lane_body(out, name, plan);
        return;
    }
    arena *scratch = arena_child(out->memory);
    callee_list callees = list_callees(scratch, order, plan->team);
    for (uint32_t i = 0; i < callees.count; i++)
        emit_callee(out, scratch, name, order->outline->graph, &callees.at[i]);
    arena_destroy(scratch);
    if (plan->team)
        emit_team_body(out, name, plan);
    else if (plan->split)
        emit_split_body(out, name, plan);
    else
        emit_thread_body(out, name, order);
}
