/* The passes that make a lane schedule, in order. */
#pragma once

#include "sched/lanes/lanes.h"

typedef struct {
    const ir_outline *outline;
    uint32_t lanes;
    /* By node: 1 + the exchanges between it and the end of its region, or 0 if no lane computes
     * it. The core of a scan has the height of the scan's end. */
    uint32_t *heights;
    bool *in_core;            /* by node: a scan's carry, or on the way to a carry's next value */
    bool *only_adds;          /* by region */
    number_list *members;     /* by region: operands first, a scan's end before the rest of it */
    const ir_value **outputs; /* by port: its elements, if lanes share out its stores */
    uint32_t *node_counts;    /* by domain */
} lane_heights;

/* lane_heights.c: everything runs as late as it can, so that little waits in between. */
const lane_heights *measure_heights(arena *memory, const ir_outline *rolled, uint32_t lanes);

/* Whether a lane has so few items of a domain that its fields can stay in registers. */
bool stays_in_registers(const lane_heights *analysis, uint32_t domain);

/* Whether a scan must reseat a domain's items, since they are more than the lanes. */
bool must_reseat(const lane_heights *analysis, uint32_t domain);

/* Whether a field is fetched afresh by a step that needs it. */
bool is_recomputed(const lane_heights *analysis, const ir_node *node, bool in_scan);

/* What a sum's carry is added to. */
ir_value term_of(const ir_graph *graph, ir_value carry);

/* lane_levels.c: the rounds and seats of a scan, deepest branches first. */
void plan_levels(arena *memory, const ir_graph *graph, uint32_t lanes, lane_step *scan);

/* lane_memory.c: adds the barriers, and gives the slots their cells. */
void place_barriers_and_slots(arena *memory, lane_schedule *schedule);

/* lane_workload.c */
workload lane_workload(const lane_schedule *schedule);
