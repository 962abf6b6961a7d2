/* The passes that make a lane schedule, in order. */
#pragma once

#include "sched/lanes/lanes.h"

typedef struct {
    const ir_outline *outline;
    uint32_t lanes;
    uint32_t *node_counts; /* by domain */

    /* From scans.c. */
    bool *in_recurrence; /* by node: a scan's carry, or on the way to a carry's next value */
    bool *only_adds;     /* by region */

    /* From phases.c. */
    const ir_value **outputs; /* by port: its elements, if lanes share out its stores */
    number_list *members;     /* by region: operands first, a scan's end before the rest of it */
    /* By node, counted back from 1 at the end of its region; 0 if no lane computes it. A scan's
     * recurrence runs in the phase of the scan's end. */
    uint32_t *phases;
} lane_analysis;

/* ---- scans.c ---- */

void study_scans(arena *memory, lane_analysis *analysis);

/* What a sum's carry is added to. */
ir_value term_of(const ir_graph *graph, ir_value carry);

/* ---- phases.c ---- */

const lane_analysis *analyse_lanes(arena *memory, const ir_outline *rolled, uint32_t lanes);

/* Whether a lane has so few items of a domain that its fields can stay in registers. */
bool stays_in_registers(const lane_analysis *analysis, uint32_t domain);

/* Whether a scan must pack each level's items onto the first lanes, since a domain has more items
 * than there are lanes. */
bool must_pack(const lane_analysis *analysis, uint32_t domain);

/* Whether a field is fetched afresh by a step that needs it. */
bool is_recomputed(const lane_analysis *analysis, const ir_node *node, bool in_scan);

/* ---- levels.c: the round and the lane of each item of a scan, deepest branches first ---- */

void plan_levels(arena *memory, const ir_graph *graph, uint32_t lanes, lane_step *scan);

/* ---- memory.c: adds the barriers, and gives the slots their cells ---- */

void place_barriers_and_slots(arena *memory, lane_schedule *schedule);

/* ---- workload.c ---- */

workload lane_workload(const lane_schedule *schedule);
