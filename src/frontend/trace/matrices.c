/* A crocket_matrix is a handle that always stands for the latest version of an array. */
#include "frontend/trace/tracer.h"
#include "frontend/trace/unset_matrix.h"

crocket_matrix crocket_matrix_new(crocket_trace *trace, crocket_type type, size_t rows,
                                  size_t columns) {
    bool fits = rows && columns && rows <= IR_MAX_ARRAY_ELEMENTS / columns;
    /* Tracing goes on after a failure, and may size its own arrays by the matrix's. */
    if (!expect(trace, (unsigned)type < CROCKET_BOOL, __func__, "no matrix has this type") ||
        !expect(trace, fits, __func__, "a matrix has from 1 to 2^24 elements") ||
        !expect(trace, !ir_is_scan(open_region_of(trace)), __func__, "a scan cannot make a matrix"))
        return fits ? (crocket_matrix){0, 0, (uint32_t)rows, (uint32_t)columns}
                    : (crocket_matrix){0};
    ir_graph *graph = trace->graph;
    ir_array shape = {type, (uint32_t)rows, .columns = (uint32_t)columns};
    ir_value version = ir_new_array(graph, shape);
    uint32_t id = ir_get(graph, version)->array;
    while (trace->matrices.count <= id)
        PUSH(trace->scratch, trace->matrices, (matrix_record){0});
    trace->matrices.at[id] = (matrix_record){version, graph->open_region};
    return (crocket_matrix){trace->serial, id, shape.rows, shape.columns};
}

crocket_matrix unset_matrix(crocket_trace *trace, crocket_type type, size_t rows, size_t columns) {
    crocket_matrix matrix = crocket_matrix_new(trace, type, rows, columns);
    if (!trace->status)
        trace->graph->arrays.at[matrix.id].is_written_first = true;
    return matrix;
}

crocket_matrix carried_by_map(crocket_trace *trace, ir_array shape) {
    ir_graph *graph = trace->graph;
    uint32_t map = graph->open_region;
    graph->open_region = open_region_of(trace)->parent;
    crocket_matrix matrix = crocket_matrix_new(trace, shape.type, shape.rows, shape.columns);
    graph->open_region = map;
    if (!trace->status) {
        matrix_record *record = &trace->matrices.at[matrix.id];
        *record = (matrix_record){ir_add_carry(graph, record->version), map};
    }
    return matrix;
}

/* The innermost open region that could write to a matrix made in `home`. */
static uint32_t innermost_writer(const ir_graph *graph, uint32_t home) {
    uint32_t writer = graph->open_region;
    for (uint32_t r = writer; r != home; r = graph->regions.at[r].parent)
        if (ir_is_map(&graph->regions.at[r]) || ir_is_scan(&graph->regions.at[r]))
            writer = graph->regions.at[r].parent;
    return writer;
}

/* Even a read must go through a carry, because the loop may yet write:
 *
 *     loop { x = read(m, 0, 0); write(m, 0, 0, x + 1); }
 *
 * If this read took the version from before the loop, it would be hoisted, and see 0 every time. */
static ir_value carried_into(ir_graph *graph, ir_value version, uint32_t region) {
    if (ir_get(graph, version)->region == region)
        return version;
    version = carried_into(graph, version, graph->regions.at[region].parent);
    uint32_t open = graph->open_region;
    graph->open_region = region;
    version = ir_add_carry(graph, version);
    graph->open_region = open;
    return version;
}

ir_value current_version(crocket_trace *trace, crocket_matrix matrix, bool is_for_writing,
                         const char *call) {
    if (!expect_own(trace, matrix.trace, call) ||
        !expect(trace, matrix.id < trace->matrices.count && trace->matrices.at[matrix.id].version,
                call, "a handle is damaged"))
        return IR_NONE;
    ir_graph *graph = trace->graph;
    matrix_record *record = &trace->matrices.at[matrix.id];
    if (graph->regions.at[record->region].end) {
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "%s: a matrix is used after the %s that made it", call,
                           region_word(&graph->regions.at[record->region]));
        return IR_NONE;
    }
    uint32_t writer = innermost_writer(graph, record->region);
    if (!expect(trace, !is_for_writing || writer == graph->open_region, call,
                "a map or a scan cannot write to a matrix from outside it"))
        return IR_NONE;
    return record->version = carried_into(graph, record->version, writer);
}

void set_version(crocket_trace *trace, ir_value version) {
    trace->matrices.at[ir_get(trace->graph, version)->array].version = version;
}

void close_region(crocket_trace *trace, ir_value condition) {
    ir_graph *graph = trace->graph;
    const ir_region *region = open_region_of(trace);
    for (uint32_t c = 0; c < region->carries.count; c++) {
        uint32_t array = ir_get(graph, region->carries.at[c])->array;
        if (array)
            ir_set_next(graph, region->carries.at[c], trace->matrices.at[array].version);
    }
    ir_close_region(graph, condition);
    /* A loop that only read leaves the version as it was, so that later reads merge with earlier.
     */
    for (uint32_t c = 0; c < region->carries.count; c++) {
        ir_value carry = region->carries.at[c];
        const ir_node *node = ir_get(graph, carry);
        if (node->array)
            set_version(trace, node->args[1] == carry ? node->args[0] : ir_result(graph, carry));
    }
}

static bool never_runs(const ir_graph *graph) {
    for (uint32_t r = graph->open_region; r; r = graph->regions.at[r].parent)
        if (ir_equals(graph, graph->regions.at[r].count, 0))
            return true;
    return false;
}

/* An index that is out of range in every problem is a mistake, unless its steps never run. */
static bool expect_index(crocket_trace *trace, crocket_scalar index, uint32_t count,
                         const char *axis, const char *call) {
    if (!expect_value(trace, index, IR_INTEGERS, 0, call))
        return false;
    double known;
    if (crocket_is_known(index, &known) && known >= count && !never_runs(trace->graph))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "%s: there is no %s %u in a matrix whose last is %u", call, axis,
                           (uint32_t)known, count - 1);
    return !trace->status;
}

static bool expect_place(crocket_trace *trace, ir_value version, crocket_scalar row,
                         crocket_scalar column, const char *call) {
    return version &&
           expect_index(trace, row, ir_array_of(trace->graph, version)->rows, "row", call) &&
           expect_index(trace, column, ir_array_of(trace->graph, version)->columns, "column", call);
}

crocket_scalar crocket_read(crocket_matrix matrix, crocket_scalar row, crocket_scalar column) {
    crocket_trace *trace = healthy_trace();
    ir_value version = current_version(trace, matrix, false, __func__);
    if (!expect_place(trace, version, row, column, __func__))
        return NO_SCALAR;
    return wrap(trace, ir_read(trace->graph, version, row.handle, column.handle));
}

void crocket_write(crocket_matrix matrix, crocket_scalar row, crocket_scalar column,
                   crocket_scalar value) {
    crocket_trace *trace = healthy_trace();
    ir_value version = current_version(trace, matrix, true, __func__);
    if (expect_place(trace, version, row, column, __func__) &&
        expect_value(trace, value, 1U << ir_get(trace->graph, version)->type, 0, __func__))
        set_version(trace,
                    ir_write(trace->graph, version, row.handle, column.handle, value.handle));
}
