/* Sorts buffers into layouts, and batch sizes into ranges. */
#include "tune/shape.h"

port_layout layout_of(const crocket_port_info *port, const crocket_buffer *buffer) {
    bool is_output = port->kind == CROCKET_OUTPUT;
    bool is_dense = port->width == 1 || buffer->element_stride == 1;
    if (!port->width)
        return LAYOUT_SHARED;
    if (is_output && !buffer->data)
        return LAYOUT_ABSENT;
    if (ir_is_shared(port) || (!is_output && !buffer->problem_stride))
        return is_dense ? LAYOUT_SHARED : LAYOUT_STRIDED;
    if (is_dense && (buffer->problem_stride == port->width || !buffer->problem_stride))
        return LAYOUT_ROWS;
    return buffer->problem_stride == 1 ? LAYOUT_COLUMNS : is_dense ? LAYOUT_SPACED : LAYOUT_STRIDED;
}

launch_shape uniform_shape(const ir_graph *graph, crocket_type precision, size_t batch,
                           crocket_layout layout) {
    if ((unsigned)layout > CROCKET_COLUMNS)
        raise_error(CROCKET_BAD_USAGE, "the layout must be CROCKET_ROWS or CROCKET_COLUMNS");
    launch_shape shape = {.precision = precision, .batch = batch};
    for (uint32_t p = 0; p < graph->ports.count; p++) {
        const crocket_port_info *port = &graph->ports.at[p];
        crocket_buffer buffer = layout == CROCKET_COLUMNS && !ir_is_shared(port)
                                    ? crocket_in_columns(port, batch)
                                    : crocket_in_rows(port, port->width);
        if (port->is_often_shared)
            buffer = crocket_for_all(port);
        shape.layouts[p] = (uint8_t)layout_of(port, &buffer);
    }
    return shape;
}

device_buffer typical_strides(const crocket_port_info *port, port_layout layout, size_t batch) {
    unsigned width = (unsigned)port->width;
    const unsigned strides[][2] = {
        [LAYOUT_ROWS] = {width, 1},        [LAYOUT_COLUMNS] = {1, (unsigned)batch},
        [LAYOUT_SHARED] = {0, 1},          [LAYOUT_SPACED] = {width + 1, 1},
        [LAYOUT_STRIDED] = {2 * width, 2},
    };
    bool has_elements = width > 1 || port->kind == CROCKET_TABLE;
    return (device_buffer){.problem_stride = ir_is_shared(port) ? 0 : strides[layout][0],
                           .element_stride = has_elements ? strides[layout][1] : 0};
}

const char *describe_layouts(arena *memory, const ir_graph *graph, const launch_shape *shape) {
    static const char *const names[] = {"rows", "columns", "shared", "spaced", "strided"};
    port_layout usual = shape->layouts[graph->ports.count - 1];
    text out = text_new(memory);
    text_add(&out, names[usual]);
    for (uint32_t p = 0; p < graph->ports.count; p++)
        if (shape->layouts[p] != usual)
            text_printf(&out, ", %s %s", graph->ports.at[p].name, names[shape->layouts[p]]);
    return out.chars;
}

size_t last_of_range(unsigned range) {
    return range + 1 < RANGE_COUNT ? (size_t)WARP_SIZE << 2 * range : SIZE_MAX;
}

unsigned range_of(size_t batch) {
    unsigned range = 0;
    while (batch > last_of_range(range))
        range++;
    return range;
}
