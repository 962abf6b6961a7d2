/* The SSA graph. Its invariants:
 *
 * - Nodes follow their operands, except that a carry's next value comes later.
 * - Equal pure nodes are one node, and constants are not negative: the sign is in the handle.
 * - A node lies in the innermost region that one of its operands does, so whatever does not depend
 *   on a loop or a scan is outside it. But nothing other than a constant leaves an `if`. A region
 *   runs at the place of its end node.
 * - An array is a chain of versions that share one storage. Each version is consumed at most once,
 *   and whatever reads it comes before that; see dependence.h.
 * - A node with a domain is a field: it has a value for each item of the domain.
 *
 * The tracing API checks its callers; the functions here assume well-formed operands. */
#pragma once

#include "ir/ops.h"
#include "util/hash.h"

#include <crocket/trace.h>

/* A node's number, doubled, plus 1 if negated. Node 0 stands for no value. */
typedef uint32_t ir_value;
enum { IR_NONE = 0, IR_MAX_NODES = 1 << 24 };

typedef struct {
    int16_t joint; /* -1 for none; a field's items take theirs from the domain */
    uint8_t pass;  /* crocket_pass */
} ir_tag;

typedef struct {
    uint8_t op, type;
    uint16_t domain; /* 0 for a plain scalar */
    uint32_t detail; /* see the op table */
    union {
        ir_value args[IR_MAX_ARITY];
        struct {
            double wide;
            float narrow;
        } constant; /* in both precisions, and never negative */
        struct {
            ir_value index;
            uint32_t column; /* from 1 if the index is a row of a table, and otherwise 0 */
        } load;
        uint32_t function; /* of a call */
    };
    /* The rest takes no part in CSE. */
    uint32_t region;
    uint32_t array;   /* the array of which the node is a version, or 0 */
    uint32_t spatial; /* the spatial op that first needed the node, or 0 */
    ir_tag tag;
    /* Both follow from the expression alone, whatever the order in which its nodes were made. */
    uint32_t height; /* the longest chain of operands below the node */
    uint32_t fingerprint;
} ir_node;

typedef struct {
    const ir_value *at;
    uint32_t count;
    bool all_constant;
} ir_list;

typedef struct {
    uint32_t count;
    const int *parents;         /* a forest, parents first; -1 for a root */
    const int *joints;          /* the joint of each item, or -1 */
    const uint32_t *post_order; /* children first to last, then their parent */
} ir_domain;

enum { IR_JOINT_DOMAIN = 1 };

typedef enum {
    IR_TOP,
    IR_LOOP,  /* carries advance every round; it stops after a round whose condition holds */
    IR_FIRST, /* independent rounds: carries take the first round whose condition holds */
    IR_LEAST, /* independent rounds: the condition says that a round beats the first carry */
    IR_SCAN_DOWN,
    IR_SCAN_UP,
    IR_EACH, /* a loop whose rounds commute: see independence.h. It carries only arrays. */
    IR_IF,   /* a loop of one round or none: its count is a bool, cast to u32 */
} ir_region_kind;

/* The step at which a round finished, and then its rank. */
enum { IR_RACE_KEYS = 2 };

typedef struct {
    ir_region_kind kind;
    uint32_t parent, depth;
    uint32_t domain;       /* of a scan */
    ir_value count, index; /* of the others */
    ir_value end;          /* none while the region is open */
    VECTOR(ir_value) carries;
    /* Of a loop and the IR_LEAST map around it, whose first carries are then the keys. Once
     * the loop stops in one round, no other can win by running it further. */
    bool is_race;
    bool is_else;         /* of an IR_IF, while it is being traced */
    uint32_t most_blocks; /* of an outermost map or each: how many may share its rounds, or 0 */
    float usual_rounds;   /* for the cost model; 0 if the trace does not say */
} ir_region;

typedef struct {
    crocket_type type;
    uint32_t rows, columns;
    bool is_local;         /* it must not be placed in scratch */
    bool is_written_first; /* no element is read before it is written, so it need not be zeroed */
} ir_array;

/* A graph of its own, with ports, that another calls. */
typedef struct {
    const char *name;
    const struct ir_outline *body;
    uint64_t hash;  /* of both, and of its ports' names; ir_add_function sets it */
    size_t callees; /* ir_callee_count of its body; likewise */
} ir_function;

/* What a call gives one port of its function. The call's list holds these pairs, port by port. */
typedef struct {
    ir_value source; /* a version, which an output consumes; or a PORT node, for an input */
    ir_value row;    /* the first of the whole rows that the port covers; none with a PORT */
} ir_binding;

/* The upper level: an op of spatial algebra. The nodes that name it are its folded expansion. */
typedef struct {
    const char *name;
    uint32_t operands, results; /* lists */
    ir_tag tag;
} ir_spatial;

/* How often a graph may be differentiated before its derivative would be wrong. */
typedef struct {
    const char *reason; /* a static string; null if there is no limit */
    unsigned orders;
} ir_derivative_limit;

typedef struct {
    arena *memory;
    VECTOR(ir_node) nodes;
    VECTOR(ir_list) lists;
    VECTOR(ir_domain) domains;
    VECTOR(ir_region) regions;
    VECTOR(ir_spatial) spatials;
    VECTOR(ir_array) arrays; /* the first is unused */
    VECTOR(ir_function) functions;
    VECTOR(const char *) labels; /* of probes */
    VECTOR(crocket_port_info) ports;
    VECTOR(const char *) warnings; /* from tracing */
    bool has_parts;                /* whether the trace called algorithms */
    ir_derivative_limit derivative_limit;
    bool is_unrolled; /* by ir_unroll, or copied from such a graph */
    bool is_copy;     /* made from another graph, and not by a trace function */
    const char *const *joint_names;
    hash_index node_index, list_index, spatial_index;
    /* What new nodes are marked with. */
    uint32_t open_region, open_spatial;
    ir_tag tag;
} ir_graph;

static inline uint32_t ir_number(ir_value value) {
    return value >> 1;
}

static inline ir_value ir_value_of(uint32_t node) {
    return node << 1;
}

static inline bool ir_is_negated(ir_value value) {
    return value & 1;
}

static inline ir_value ir_unsigned(ir_value value) {
    return value & ~1U;
}

/* Valid until the next node is made. */
static inline const ir_node *ir_get(const ir_graph *graph, ir_value value) {
    return &graph->nodes.at[ir_number(value)];
}

static inline bool ir_is_constant(const ir_graph *graph, ir_value value) {
    return value && ir_get(graph, value)->op == IR_CONSTANT;
}

static inline bool ir_is_scan(const ir_region *region) {
    return region->kind == IR_SCAN_DOWN || region->kind == IR_SCAN_UP;
}

/* A map's carries change only in a round that wins. */
static inline bool ir_is_map(const ir_region *region) {
    return region->kind == IR_FIRST || region->kind == IR_LEAST;
}

static inline uint32_t ir_item_count(const ir_graph *graph, const ir_node *node) {
    return graph->domains.at[node->domain].count;
}

/* A node's arguments, then its list. Some may be IR_NONE. */
static inline uint32_t ir_operand_count(const ir_graph *graph, const ir_node *node) {
    return ir_ops[node->op].arity +
           (ir_op_is(node->op, IR_HAS_LIST) ? graph->lists.at[node->detail].count : 0);
}

static inline ir_value ir_operand(const ir_graph *graph, const ir_node *node, uint32_t position) {
    unsigned arity = ir_ops[node->op].arity;
    return position < arity ? node->args[position]
                            : graph->lists.at[node->detail].at[position - arity];
}

/* ---- graph.c: storage ---- */

ir_graph *ir_graph_new(arena *memory, uint32_t joint_count, const int *parents,
                       const char *const *joint_names);

/* Empty, but with the other's joints, warnings and limit on derivatives. */
ir_graph *ir_graph_like(arena *memory, const ir_graph *other);
uint32_t ir_add_domain(ir_graph *graph, uint32_t count, const int *parents, const int *joints);

/* By item, with the item count for none. Children come first to last. */
void ir_link_children(arena *memory, const ir_domain *tree, const uint32_t **first_child,
                      const uint32_t **next_sibling);

uint32_t ir_intern_list(ir_graph *graph, const ir_value *values, uint32_t count);

/* Both place the node in `node.region` or deeper. Only the second looks for an equal one. */
ir_value ir_append(ir_graph *graph, ir_node node);
ir_value ir_intern(ir_graph *graph, ir_node node);

/* A real constant has a value for each precision, so that it folds as either would compute. */
ir_value ir_real_constant(ir_graph *graph, double wide, float narrow);
ir_value ir_constant(ir_graph *graph, crocket_type type, double value);
ir_cell ir_constant_cell(const ir_graph *graph, ir_value value, crocket_type precision);

/* Whether the value, its sign aside, is this constant in both precisions. */
bool ir_equals(const ir_graph *graph, ir_value value, double number);
ir_value ir_negate_if(const ir_graph *graph, ir_value value, bool negate);

/* ---- fold.c: every pure node is made here ---- */

ir_value ir_apply(ir_graph *graph, ir_op op, ir_value a, ir_value b, ir_value c);
ir_value ir_cast(ir_graph *graph, ir_value a, crocket_type type);
ir_value ir_item(ir_graph *graph, uint32_t domain);
ir_value ir_pick(ir_graph *graph, const ir_value *values, uint32_t count, ir_value index);
ir_value ir_take(ir_graph *graph, ir_value field, ir_value index);

/* As a load from a port that holds these values of `type`: 0 out of range. */
ir_value ir_element(ir_graph *graph, crocket_type type, const ir_value *values, size_t count,
                    ir_value index);

/* A field with the plain `value` at every item. Unlike a pick of equal values, it stays a field. */
ir_value ir_broadcast(ir_graph *graph, ir_value value, uint32_t domain);
uint32_t ir_clamped_index(const ir_graph *graph, ir_value constant, uint32_t count);

/* ---- region.c: loops, scans and ports ---- */

/* The region from which a value is seen: once a scan ends, its values belong to its parent. */
uint32_t ir_region_of(const ir_graph *graph, ir_value value);

/* Whether new nodes can use a value: the open region is its region, or lies in that. */
bool ir_is_visible(const ir_graph *graph, ir_value value);

/* Whether `inner` is `outer`, or lies in it. */
bool ir_is_within(const ir_graph *graph, uint32_t inner, uint32_t outer);

ir_value ir_open_loop(ir_graph *graph, ir_region_kind kind, ir_value count); /* gives the index */
void ir_open_scan(ir_graph *graph, ir_region_kind kind, uint32_t domain);
ir_value ir_add_carry(ir_graph *graph, ir_value first);

/* For an IR_LOOP or an IR_IF. Its first and next values may each be a field over `domain`, or
 * plain. */
ir_value ir_add_field_carry(ir_graph *graph, ir_value first, uint32_t domain);
void ir_set_next(ir_graph *graph, ir_value carry, ir_value next);
void ir_close_region(ir_graph *graph, ir_value condition);
ir_value ir_result(ir_graph *graph, ir_value carry);

/* The array that the map of a race carries out, or 0. No other map carries one. */
uint32_t ir_kept_array(const ir_graph *graph, const ir_region *map);

/* Of a loop or a map that has ended: whether it has a condition; whether all problems run it alike.
 */
bool ir_stops_early(const ir_graph *graph, const ir_region *loop);
bool ir_has_fixed_rounds(const ir_graph *graph, const ir_region *loop);

/* With a `column`, counted from 1, the index is a row of a table. */
ir_value ir_load(ir_graph *graph, uint32_t port, ir_value index, uint32_t column);
void ir_store(ir_graph *graph, uint32_t port, ir_value index, ir_value value);
ir_value ir_rows(ir_graph *graph, uint32_t port);

/* Whether all problems read the same data from a port. */
static inline bool ir_is_shared(const crocket_port_info *port) {
    return port->kind == CROCKET_SHARED || port->kind == CROCKET_TABLE;
}

/* The bytes of one element. */
static inline size_t ir_port_size(const crocket_port_info *port, crocket_type precision) {
    return ir_type_size(ir_resolve(port->type, precision));
}

/* Whether a load or store is known to be within its port, and if so at which element. */
bool ir_is_fixed_access(const ir_graph *graph, const ir_node *access, uint32_t *element);

/* By port: whether two of its stores may hit one element, so that all must keep their order. */
const bool *ir_ordered_ports(arena *memory, const ir_graph *graph);

/* Shows a value in the interpreter. The label is copied. */
void ir_probe(ir_graph *graph, const char *label, ir_value value);

/* ---- arrays.c: arrays, and the calls that work on them ---- */

enum { IR_MAX_ARRAY_ELEMENTS = 1 << 24 };

/* Both give a version, in the open region. Versions cross a loop through ir_add_carry. */
ir_value ir_new_array(ir_graph *graph, ir_array shape);
ir_value ir_write(ir_graph *graph, ir_value version, ir_value row, ir_value column, ir_value value);
ir_value ir_read(ir_graph *graph, ir_value version, ir_value row, ir_value column);

/* An array of one row that holds these values, and the values that such an array holds. */
ir_value ir_new_row(ir_graph *graph, crocket_type type, const ir_value *values, size_t count);
void ir_read_row(ir_graph *graph, ir_value version, ir_value *values, size_t count);

static inline const ir_array *ir_array_of(const ir_graph *graph, ir_value version) {
    return &graph->arrays.at[ir_get(graph, version)->array];
}

/* Gives its number, which is that of an earlier one with an equal name and body, if there is one.
 */
uint32_t ir_add_function(ir_graph *graph, ir_function function);

/* The size of the tree of functions below a graph. A function is planned and emitted once for each
 * function that calls it, so it counts that often. */
size_t ir_callee_count(const ir_graph *graph);
ir_value ir_port(ir_graph *graph, uint32_t port);

/* There is a binding for each port of the function. ir_return gives an output's next version. */
ir_value ir_call(ir_graph *graph, uint32_t function, const ir_binding *bindings);
ir_value ir_return(ir_graph *graph, ir_value call, uint32_t port);

const ir_graph *ir_callee(const ir_graph *graph, const ir_node *call);
ir_binding ir_binding_of(const ir_graph *graph, const ir_node *call, uint32_t port);

/* One node's use of an array or of an output port. */
typedef struct {
    ir_value version; /* none for a store */
    uint32_t port;    /* of a store */
    bool is_write;
    ir_value row, column; /* a store's index is its row; no column means all */
    uint32_t rows;        /* from that one on */
} ir_access;

/* A read, a write and a store have one, and a call has one for each port that is bound to an
 * array. Start with *position = 0; false means that there are no more. */
bool ir_next_access(const ir_graph *graph, const ir_node *node, uint32_t *position,
                    ir_access *access);

/* That of one port of a call, which is bound to an array. */
ir_access ir_access_of_binding(const ir_graph *graph, const crocket_port_info *port,
                               ir_binding binding);

#define FOR_EACH_ACCESS(access, graph, node)                                                       \
    for (uint32_t access##_position = 0;                                                           \
         ir_next_access(graph, node, &access##_position, &(access));)

/* ---- spatial.c: the upper level ---- */

/* Gives the results of an equal op. Otherwise gives null, and opens an op to be expanded. */
const ir_list *ir_begin_spatial(ir_graph *graph, const char *name, const ir_value *operands,
                                uint32_t count);
void ir_end_spatial(ir_graph *graph, const ir_value *results, uint32_t count);
