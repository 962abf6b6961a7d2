/* How a graph reaches the elements of a port, which decides where their derivatives can go. */
#pragma once

#include "ir/outline.h"

typedef struct {
    enum {
        AT_FIXED_PLACES, /* outside all loops */
        ROW_BY_ROW,      /* round k of one outermost loop or each keeps to row k */
        ANYWHERE,        /* which includes storing an element twice */
    } kind;
    uint32_t loop, row_width;
    /* Whether every element of an output is surely stored, or every row of an input visited. */
    bool covers_port;
} port_access;

port_access access_to(arena *memory, const ir_outline *outline, uint32_t port);

/* Where a load or a store lies in its row, or else in its port if that is fixed. */
uint32_t column_of(const ir_graph *graph, const ir_node *access);
