/* From a route that is proved free to a fast, smooth motion that is too. docs/motions.md has the
 * definitions. An algorithm takes these steps:
 *
 *     motion_limits limits = read_motion_limits(trace);
 *     ... find a route ...
 *     quicken(p, &limits, &way);
 *     motion m = time_route(p, &limits, &way);
 *     output_samples(&m);
 *     ... the status ...
 *     output_knots(&m); */
#pragma once

#include "frontend/algorithms/dynamics/dynamics.h"
#include "frontend/algorithms/planning/planning.h"

/* ---- limits.c ---- */

typedef struct {
    crocket_trace *trace;
    size_t n;                                /* coordinates */
    crocket_array speed, acceleration, jerk; /* by coordinate; finite and positive */
    frame_list tools;                        /* or none */
    crocket_scalar tool_speed;
    crocket_array torque; /* or none */
    dynamics_model *dynamics;
    crocket_scalar is_valid; /* whether those that are inputs are */
} motion_limits;

/* Reads the settings of MOTION_SETTINGS, and declares the inputs that they add. */
motion_limits read_motion_limits(crocket_trace *trace);

/* About the time of a straight motion from rest to rest. */
crocket_scalar straight_time(const motion_limits *limits, crocket_array from, crocket_array to);

/* ---- Routes ---- */

/* Waypoints within the limits, which straight lines join. Each line is proved free. A waypoint may
 * repeat, and a coordinate that is the same in all of them stays exactly there.
 *
 * The motion passes a waypoint within its `leeway` in each coordinate. So 0 makes a via-point,
 * which is passed to within rounding, and only a waypoint with infinite leeway may be moved or
 * dropped. A line with finite leeway at both ends is *kept*. The first and the last waypoint are
 * always met exactly. */
typedef struct {
    crocket_matrix points, leeway; /* rows x n, and rows x 1, for any number of rows from 2 */
    crocket_scalar count;          /* of the rows in use; with 1, the robot stays there */
    /* At so many of the first waypoints, and of the last, held objects may rest on the scene. Those
     * have finite leeway. Unset for none. */
    crocket_scalar resting[2];
    crocket_matrix is_kept; /* u32, for the line to each row; only without_repeats sets it */
} route;

/* ---- optimise.c ---- */

/* Moves and merges waypoints so that the motion takes less time. */
void quicken(const planner *p, const motion_limits *limits, route *way);

/* ---- timing.c ---- */

/* A cubic B-spline, at rest at both ends. A lead-in may replace its start. */
typedef struct {
    const motion_limits *limits;
    crocket_matrix controls;    /* 3 more are in use than there are spans */
    crocket_scalar spans, step; /* how many there are, and the time of each */
    crocket_scalar is_feasible; /* if not, it stays at the start, and the problem is not solved */
    crocket_scalar free_spans;  /* at its start, that no waypoint needs */
    crocket_matrix lead;        /* rows of t, q, qd and qdd; or none */
    crocket_scalar lead_spans, first_knot; /* how many it has, and where it joins the spline */
} motion;

/* `p` has curves, or is null if nothing is to be proved. For a problem that is not solved, give a
 * route of the start alone. */
motion time_route(const planner *p, const motion_limits *limits, const route *way);

/* ---- timing_start.c: the setting `moving-start`. Without it, these record nothing. ---- */

typedef struct {
    const planner *p;
    const motion_limits *limits;
    crocket_array q, qd, qdd, brake;
    crocket_scalar moves;
    crocket_scalar is_valid; /* whether qd and qdd are within their limits */
    crocket_scalar can_stop; /* freely, and within all limits */
    crocket_array rest;      /* where it does, or else q; the route starts there */
} moving_start;

/* Declares the inputs `qd_from` and `qdd_from`. */
moving_start read_moving_start(const planner *p, const motion_limits *limits, crocket_array q);

/* Makes a motion from `rest` begin at the moving state, or stay at q if it is not solved. */
void begin_moving(const moving_start *start, motion *m, crocket_scalar is_solved);

/* ---- spline_ports.c ---- */

/* The outputs `q_traj` and `duration`. */
void output_samples(const motion *m);

/* The outputs `knot_count`, `knot_t`, `knot_q`, `knot_qd` and `knot_qdd`. */
void output_knots(const motion *m);
