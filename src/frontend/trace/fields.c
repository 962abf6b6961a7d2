/* Domains, and the ways from plain scalars to fields and back. */
#include "frontend/trace/tracer.h"

bool expect_domain(crocket_trace *trace, crocket_domain domain, const char *call) {
    return expect_own(trace, domain.trace, call) &&
           expect(trace, domain.id && domain.id < trace->graph->domains.count, call,
                  "a handle is damaged");
}

crocket_domain crocket_joints(crocket_trace *trace) {
    return (crocket_domain){trace->serial, IR_JOINT_DOMAIN};
}

crocket_domain crocket_domain_new(crocket_trace *trace, size_t count, const int *parents,
                                  const int *joints) {
    expect(trace, count < IR_MAX_NODES && trace->graph->domains.count < UINT16_MAX, __func__,
           "too many items or domains");
    for (int i = 0; !trace->status && i < (int)count; i++) {
        expect(trace, !parents || (parents[i] >= -1 && parents[i] < i), __func__,
               "a parent does not come before its child");
        expect(trace, !joints || (joints[i] >= -1 && joints[i] < trace->robot->info.joint_count),
               __func__, "no such joint");
    }
    if (trace->status)
        return (crocket_domain){0};
    return (crocket_domain){trace->serial,
                            ir_add_domain(trace->graph, (uint32_t)count, parents, joints)};
}

crocket_domain crocket_ancestor_pairs(crocket_trace *trace) {
    if (!trace->pair_domain) {
        VECTOR(int) descendants = {0}, ancestors = {0}, previous = {0};
        const model_joint *joints = trace->robot->joints;
        for (int i = 0; i < trace->robot->info.joint_count; i++)
            for (int j = i; j >= 0; j = joints[j].info.parent) {
                PUSH(trace->scratch, previous, j == i ? -1 : (int)ancestors.count - 1);
                PUSH(trace->scratch, descendants, i);
                PUSH(trace->scratch, ancestors, j);
            }
        trace->pair_count = ancestors.count;
        trace->descendants = descendants.at;
        trace->ancestors = ancestors.at;
        trace->pair_domain =
            ir_add_domain(trace->graph, ancestors.count, previous.at, descendants.at);
    }
    return (crocket_domain){trace->serial, trace->pair_domain};
}

crocket_scalar crocket_field(crocket_domain domain, crocket_array values) {
    crocket_trace *trace = healthy_trace();
    if (!expect_domain(trace, domain, __func__) ||
        !expect_width(trace, values, trace->graph->domains.at[domain.id].count, __func__))
        return NO_SCALAR;
    if (!values.count)
        return crocket_real(trace, 0);
    return crocket_pick(values, wrap(trace, ir_item(trace->graph, domain.id)));
}

void crocket_fields(crocket_domain domain, crocket_array records, crocket_array fields) {
    crocket_trace *trace = healthy_trace();
    size_t count =
        expect_domain(trace, domain, __func__) ? trace->graph->domains.at[domain.id].count : 0;
    bool fits = expect_width(trace, records, count * fields.count, __func__);
    crocket_array column = fits ? crocket_array_new(trace, count) : (crocket_array){0};
    for (size_t f = 0; f < fields.count; f++) {
        for (size_t k = 0; k < column.count; k++)
            column.at[k] = records.at[k * fields.count + f];
        fields.at[f] = crocket_field(domain, column);
    }
}

void crocket_broadcast(crocket_domain domain, crocket_array values) {
    crocket_trace *trace = healthy_trace();
    if (!expect_domain(trace, domain, __func__) ||
        !expect_values(trace, values, domain.id, __func__))
        return;
    for (size_t i = 0; i < values.count && trace->graph->domains.at[domain.id].count; i++)
        if (!node_of(trace, values.at[i])->domain)
            values.at[i].handle = ir_broadcast(trace->graph, values.at[i].handle, domain.id);
}

static void take(crocket_array values, crocket_scalar index, uint32_t domain, const char *call) {
    crocket_trace *trace = healthy_trace();
    if (!expect_value(trace, index, IR_INTEGERS, ANY_DOMAIN, call) ||
        !expect_values(trace, values, domain, call))
        return;
    ir_graph *graph = trace->graph;
    for (size_t i = 0; i < values.count; i++) {
        crocket_scalar field = values.at[i];
        uint32_t count = ir_item_count(graph, node_of(trace, field));
        bool in_range = !node_of(trace, field)->domain || !ir_is_constant(graph, index.handle) ||
                        ir_constant_cell(graph, index.handle, CROCKET_F64).u32 < count;
        if (!expect(trace, count && in_range, call, "the domain has no such item") ||
            !expect(trace, !ir_is_scan(&graph->regions.at[ir_region_of(graph, field.handle)]), call,
                    "the field's scan has not ended"))
            return;
        values.at[i].handle = ir_take(graph, field.handle, index.handle);
    }
}

void crocket_take(crocket_array values, crocket_scalar index) {
    take(values, index, ANY_DOMAIN, __func__);
}

void crocket_take_item(crocket_array values, int item) {
    take(values, crocket_u32(healthy_trace(), (uint32_t)item), ANY_DOMAIN, __func__);
}

static void take_end_of_pair(crocket_array values, bool ancestor, const char *call) {
    crocket_trace *trace = healthy_trace();
    if (!trace)
        return;
    crocket_domain pairs = crocket_ancestor_pairs(trace);
    crocket_array joints = crocket_array_new(trace, trace->pair_count);
    for (size_t k = 0; k < joints.count; k++)
        joints.at[k] =
            crocket_u32(trace, (uint32_t)(ancestor ? trace->ancestors : trace->descendants)[k]);
    if (joints.count)
        take(values, crocket_field(pairs, joints), IR_JOINT_DOMAIN, call);
    else
        crocket_set_zero(trace, values);
}

void crocket_take_descendant(crocket_array values) {
    take_end_of_pair(values, false, __func__);
}

void crocket_take_ancestor(crocket_array values) {
    take_end_of_pair(values, true, __func__);
}
