/* Where a motion is to go: from the poses or configurations that are asked for, to the goals of a
 * search. A *leg* of the motion ends at a via-point, or at the goal. */
#pragma once

#include "frontend/algorithms/planning/lines.h"
#include "frontend/algorithms/planning/motion.h"

/* ---- destinations.c ---- */

/* Poses of frames, or else configurations. */
typedef struct {
    crocket_trace *trace;
    bool are_poses;
    ik_goal frames; /* for the poses and the lines, if there are any; it has no targets */
    crocket_port goals, vias;
    crocket_array only_goal; /* in place of `goals`, if that is a plain configuration */
    unsigned goal_count, via_count;
    unsigned seeds; /* in a draw; for configurations, one for each goal */
} destinations;

/* The first declares `target` or `q_to`. The second declares `via` and the inputs of the
 * tolerances, and says whether all are valid. */
destinations read_goals(crocket_trace *trace);
crocket_scalar read_vias_and_tolerances(destinations *to);

typedef struct {
    crocket_array start;
    crocket_scalar number, is_last; /* u32, and bool */
} leg;

/* A configuration at one of a leg's destinations, which may or may not be free. */
typedef struct {
    crocket_array q;
    crocket_scalar which; /* of the goals */
    crocket_scalar cause; /* none, out of reach, or past a limit */
} candidate;

/* All u32. A later draw tries harder. */
typedef struct {
    crocket_scalar lane, draw, random_seed;
} seed;

candidate draw_candidate(const planner *p, const destinations *to, leg along, seed from);

/* ---- goals.c ---- */

typedef struct {
    crocket_array start;
    destinations to;
    planner p;
    end_lines lines;
    motion_limits limits;
    search_options search;
} motion_problem;

/* The columns of `facts`: which goal it is; and of its approach, the number among the `lines`, the
 * count of waypoints, and whether a held object rests. */
enum { WHICH_GOAL, LINE_NUMBER, LINE_COUNT, IS_RESTING, FACTS };

typedef struct {
    goal_set goals;       /* where the approaches begin, if there are any */
    crocket_matrix facts; /* u32, with a row for each of the goals */
    crocket_matrix lines;
} chosen_goals;

/* A few distinct goals, the quickest to reach first. If there are none, or the leg's start is not
 * free, `f` says why. If `f` is a failure already, there are none. */
chosen_goals choose_goals(const motion_problem *problem, leg along, failure f);
