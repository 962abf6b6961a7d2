/* Straight lines of frames, as waypoints of the joints that are proved free. */
#pragma once

#include "frontend/algorithms/ik/solve.h"
#include "frontend/algorithms/planning/blame.h"

/* ---- lines.c ---- */

typedef struct {
    const planner *p;
    ik_goal goal;             /* the frames, and which of their axes count; it has no targets */
    crocket_scalar tolerance; /* in metres: how far the frames may stray between waypoints */
    unsigned rows;            /* the most waypoints of a line */
    /* A line that is a whole motion may also rest at its far end, and if it is not free, it ends
     * just before its contact. */
    bool is_whole_motion;
    crocket_scalar is_valid;
} line_follower;

/* Declares the input of `line-tol`, if it is one. */
line_follower read_line_follower(const planner *p, ik_goal goal, unsigned usual_rows);

/* How far each coordinate may miss a waypoint, for the frames to keep within the tolerance. */
crocket_scalar leeway_on_line(const line_follower *follower);

/* By frame. */
const ik_target *poses_at(const ik_chain *chain, crocket_array q);

/* Room for so many lines. A row is a waypoint, and then the part of its line that lies before. */
crocket_matrix new_line_rows(const line_follower *follower, unsigned lines);

typedef struct {
    crocket_array start;
    const crocket_motion *moves; /* by frame: a turn about its origin and a shift, in world axes */
    crocket_scalar may_rest;     /* whether a held object rests at the start */
    crocket_matrix rows;
    crocket_scalar number; /* of its place among those */
} line_request;

typedef struct {
    crocket_scalar count;    /* of the waypoints that are proved, from the start on */
    crocket_scalar fraction; /* of the line, at `end` */
    crocket_array end;       /* how far the proof got; it lies before any further waypoint */
    failure stop;            /* without a place */
} drawn_line;

drawn_line draw_line(const line_follower *follower, line_request line);

/* ---- end_lines.c: the retreat and the approach ---- */

typedef struct {
    line_follower follower;
    const crocket_vec3 *retreat, *approach; /* by frame; null if there can be no such line */
    bool in_tool_axes;
    crocket_scalar is_valid;
} end_lines;

/* The frames that the lines are for, in a motion to a configuration; none if there is no line. */
frame_list line_frames(crocket_trace *trace);

/* Declares the inputs of `retreat`, `approach` and `line-tol`, if they are such. `goal` has the
 * frames, and may be null if there is no line. */
end_lines read_end_lines(const planner *p, const ik_goal *goal);

typedef struct {
    drawn_line drawn; /* its failure has a place */
    crocket_scalar is_resting;
} end_line;

/* Both lead away from their end, so an approach is drawn backward. */
end_line draw_retreat(const end_lines *lines, crocket_array start, crocket_matrix rows);
end_line draw_approach(const end_lines *lines, crocket_array goal, crocket_scalar is_wanted,
                       crocket_matrix rows, crocket_scalar number);
