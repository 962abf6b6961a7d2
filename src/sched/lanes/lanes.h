/* The schedule of the warp and block tiers: a group of lanes works on one problem, from the rolled
 * graph. Item k of a field belongs to lane k % lanes, and every lane computes every plain scalar.
 * Values go from one item to another through slots of shared memory. A field that a loop carries
 * stays with its lanes, in variables of their own. */
#pragma once

#include "sched/step.h"

typedef enum {
    LANE_PLAIN, /* all lanes run the nodes; lane 0 does the stores and the writes */
    LANE_OPEN,  /* a loop, which all lanes go round together */
    LANE_CLOSE,
    LANE_ITEMS,  /* lane = item */
    LANE_SUMS,   /* a scan that only adds: lane = component, with the tree unrolled in registers */
    LANE_LEVELS, /* any other scan: lane = item, with a barrier between rounds */
    LANE_OUTPUT, /* lane = element of a port */
    LANE_WARP_BARRIER,
    LANE_BLOCK_BARRIER,
} lane_step_kind;

typedef struct {
    crocket_type type;
    uint32_t count;
    uint32_t first, stride; /* item k starts at cell first + k * stride */
    uint32_t readers;       /* equal for slots that are read at the same items */
} lane_slot;

enum { READ_IN_PLACE = 1, READ_ONE_BY_ONE = INT32_MAX };

typedef struct {
    ir_value value;
    uint32_t slot;
} lane_transfer;

/* Gives a loop's carried field its first value before the loop, or its next at a round's end. */
typedef struct {
    uint32_t carry;
    bool is_first;
} lane_assignment;

typedef VECTOR(uint32_t) number_list;

/* An item's work, in order: recall fields from the lane's registers, read others from their slots,
 * run the nodes, keep, write, and assign. In sums, component c turns read c into write c, in place.
 */
typedef struct {
    lane_step_kind kind;
    uint32_t domain;
    uint32_t subject; /* the region of a loop or a scan, or the port of an output */
    uint32_t width, rounds;
    number_list recalls, nodes, keeps;
    VECTOR(lane_transfer) reads, writes;
    VECTOR(lane_assignment) assignments;
    bool is_unrolled;      /* its rounds index arrays that are meant to be registers */
    number_list fetches;   /* the slots that it reads at items not its own */
    bool is_packed;        /* of levels: items leave their own lanes for those of the first warp */
    const uint32_t *items; /* of levels: by round, then by lane; the item count if idle */
    uint32_t first_carry;  /* of levels: the nodes before it give the carries their first values */
    const ir_value *elements; /* of an output */
} lane_step;

typedef struct {
    const ir_outline *outline;
    uint32_t lanes, cells;
    VECTOR(lane_step) steps;
    VECTOR(lane_slot) slots;    /* the first is unused */
    uint32_t *slot_of, *passed; /* by node: its slot; and for a carry, that of its next value */
    workload load;
} lane_schedule;

/* `lanes` is a power of two up to a warp, or some whole warps. */
lane_schedule *schedule_lanes(arena *memory, const ir_outline *rolled, uint32_t lanes);

/* The first fault, or null: see shadow.h. */
const char *verify_lanes(arena *memory, const lane_schedule *schedule);

/* ---- values.c: how a pick, a take or an output finds its value ---- */

typedef struct {
    uint32_t node, item;
} lane_source;

/* Where a plain scalar waits, its sign aside: at an item of a field, or in a slot of its own. */
lane_source source_of(const ir_graph *graph, ir_value scalar);

/* For a field with one plain scalar at every item, which each lane has already: that scalar.
 * Otherwise none. */
ir_value broadcast_value(const ir_graph *graph, const ir_node *node);

/* Whether a node picks among scalars that wait in shared memory. */
bool is_gather(const ir_graph *graph, const ir_node *node);

/* For a field that a loop carries, or that is a loop's result: the carry's node. Otherwise 0. */
uint32_t carried_field(const ir_graph *graph, uint32_t node);

static inline ir_value assigned_value(const ir_graph *graph, lane_assignment assignment) {
    return graph->nodes.at[assignment.carry].args[!assignment.is_first];
}

/* Whether a node is a field of constants. */
bool is_constant_field(const ir_graph *graph, const ir_node *node);

/* Whether the value of an index at an item is known, and if so what it is. */
bool is_known_index(const ir_graph *graph, ir_value index, uint32_t item, uint32_t *known);
