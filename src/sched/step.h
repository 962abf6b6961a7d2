/* One step of sequential code, and what steps cost. */
#pragma once

#include "ir/outline.h"

typedef enum {
    STEP_STATEMENT,
    STEP_OPEN, /* starts a loop, and defines its index and carries; `node` is the loop's end */
    STEP_CLOSE,
} step_kind;

typedef struct {
    uint32_t node;
    step_kind kind;
    ir_tag tag;     /* the visit of the tree that it belongs to */
    uint32_t stage; /* 0 is the function that calls the stages */
} thread_step;

/* Whether a node is a number that a variable holds. A version of an array is none, and neither is a
 * port, an effect, a call or a region's end. */
bool has_value(const ir_node *node);

/* Whether a node reads or writes an element of a port or of an array. */
bool touches_memory(const ir_node *node);

/* Whether a node is an effect that emitted code has. It has no probes. */
static inline bool is_store(const ir_node *node) {
    return ir_op_is(node->op, IR_EFFECT) && ir_op_is(node->op, IR_NAMES_PORT);
}

/* Both visit only what has_value. `context` and `position` are passed through. A use may be a
 * constant or IR_NONE. */
typedef void value_visitor(void *context, ir_value value, uint32_t position);
void visit_definitions(const ir_outline *outline, const thread_step *step, value_visitor *visitor,
                       void *context, uint32_t position);
void visit_uses(const ir_outline *outline, const thread_step *step, value_visitor *visitor,
                void *context, uint32_t position);

/* The versions of arrays that a step makes, reads, consumes or carries into a loop. */
void visit_versions(const ir_outline *outline, const thread_step *step, value_visitor *visitor,
                    void *context, uint32_t position);

/* About how many machine instructions a node is in the code. */
uint32_t instruction_count(const ir_node *node);

/* About how many rounds one run of a loop has; and how often a region runs in all. */
double expected_count(const ir_graph *graph, const ir_region *loop);
double expected_rounds(const ir_graph *graph, uint32_t region);

/* Whether it lies in a branch that the trace says is hardly ever taken; and if so, a node's
 * instructions, or else 0. */
bool is_seldom(const ir_graph *graph, uint32_t region);
uint32_t seldom_instructions(const ir_graph *graph, const ir_node *node);

/* How many of a run's rounds each of `groups` takes: a fraction, if it is often skipped. */
double rounds_for_each(double rounds, double groups);

/* By function: about how many instructions one thread runs in a call. */
const double *function_work(arena *memory, const ir_graph *graph);

/* Likewise for one run of a node. A call runs its function, and a new array may be zeroed. */
double node_work(const ir_graph *graph, const double *of_functions, const ir_node *node);

enum { WARP_SIZE = 32, MAX_WARPS = 32 /* in a block */ };

/* What a schedule asks of the GPU, in instructions. */
typedef struct {
    double path;     /* the critical path: those that one problem must wait for in turn */
    double barriers; /* along it */
    double waits;    /* along it, for tables and inputs that could not be loaded at the start */
    double issued;   /* by warps, per problem */
    double accesses; /* to memory of any kind, by warps, per problem */
    double code;     /* in the program */
    double seldom;   /* of those, the ones that are hardly ever fetched */
} workload;
