/* Splices a function's graph into another, where it folds with the values that it is given. */
#pragma once

#include "ir/outline.h"

/* What stands in for one port of the function. */
typedef struct {
    /* As many as its width. An output's are those that it has until a store, and are replaced. */
    ir_value *values;
    uint32_t port; /* if an input has no values: the input of the caller that it reads */
} ir_argument;

/* Into the open region of `to`, which is no scan. There is an argument for each port of `body`. */
void ir_inline(ir_graph *to, const ir_outline *body, const ir_argument *arguments);
