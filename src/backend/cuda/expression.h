/* One node as C++: the part of emitting that every tier shares. */
#pragma once

#include "ir/graph.h"
#include "util/text.h"

typedef struct expression_writer {
    text *out;
    const ir_graph *graph;
    /* Writes where the value of a node that is not a constant is held. */
    void (*write_name)(const struct expression_writer *writer, uint32_t node);
} expression_writer;

extern const char *const cpp_type_names[];

void write_value(const expression_writer *writer, ir_value value);

/* A load, a store, the length of a table, or arithmetic. A port `x` is the policy `x_port`. */
void write_expression(const expression_writer *writer, const ir_node *node);
