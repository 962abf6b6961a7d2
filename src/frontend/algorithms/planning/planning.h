/* What the planners share. docs/planning.md has the definitions.
 *
 *     planner.c     the settings and inputs of every planner, and where it may go
 *     piece.c       the one collision test: a proof that a short curve is free
 *     search.c      two trees grow until they meet
 *     shorten.c     the path through them is pulled tight
 *     plan_path.c   those stages, as an algorithm */
#pragma once

#include "frontend/algorithms/collision/hits.h"
#include "frontend/library/precision.h"

#include <crocket/function.h>

/* ---- planner.c ---- */

typedef struct planner planner;

/* Moves a sample to where a constraint holds. `check_piece` must test that constraint too. */
typedef crocket_array projection(const planner *p, crocket_array q);

struct planner {
    crocket_trace *trace;
    size_t n;                   /* coordinates */
    frame_list moving;          /* the frames whose joints move; none for all joints */
    const bool *is_moved;       /* by coordinate */
    crocket_array lower, upper; /* the limits, rounded inward; infinite where there is none */
    collision_model model;
    crocket_function piece_check;
    bool has_curves;     /* whether a piece may bend */
    projection *project; /* or null */
    void *projection_context;
    const struct tilt_limit *level; /* or null; see level.c */
    crocket_scalar rest_tolerance;  /* see rest.c */
    crocket_scalar is_valid;        /* whether the scene and the further inputs are */
};

/* Declares the configuration at one end: `q_from` or `q_to`. */
crocket_array read_end(crocket_trace *trace, const char *name);

/* Declares the ports of the scene, and the further inputs of a collision check. */
planner read_planner(crocket_trace *trace, frame_list moving, bool has_curves);

/* Also true of a limit as the kernel's precision rounds it. */
crocket_scalar is_within_limits(const planner *p, crocket_array q);
crocket_array clamped_to_limits(const planner *p, crocket_array q);

/* The first `count` columns of a row. */
crocket_array read_row(crocket_trace *trace, crocket_matrix matrix, crocket_scalar row,
                       size_t count);
void write_row(crocket_trace *trace, crocket_matrix matrix, crocket_scalar row,
               crocket_array values);

/* ---- piece.c ---- */

/* Any curve q + step s + r(s), for s from -1 to 1, where r(0) = r'(0) = 0 and |r''| <= bend in each
 * coordinate. A straight piece leaves `bend` empty, and a point `step` too. */
typedef struct {
    crocket_array q, step, bend;
    crocket_scalar may_rest; /* whether held objects may touch the scene; unset for never */
    /* For blame.c: held objects meet only this obstacle, and also if they nearly touch it. */
    crocket_scalar suspect;
    bool is_hasty; /* the first doubt ends the check: far quicker, but it may miss a hit */
} piece;

#define NEARLY_TOUCHING 1e-4 /* metres */

crocket_function trace_piece_check(planner *p);

/* `hit`: q itself is not free. `doubt`: the piece is not proved free, which a hit implies. The code
 * is compiled once for all calls. One lane runs a call, so call it in a map or an each. */
verdict check_piece(const planner *p, piece curve);

/* The part of the line from + t (to - from) on which t goes from `begin` to `end`. It is hasty. */
piece straight_piece(const planner *p, crocket_array from, crocket_array to, crocket_scalar begin,
                     crocket_scalar end);

/* ---- rest.c: a held object on its support ---- */

bool is_holding(const crocket_trace *trace);

/* Declares the input of `rest-tol`, if it is one. */
void read_rest_tolerance(planner *p);

/* A model in which only the held objects meet the scene. If they rest, they keep no margin, and
 * are smaller by the tolerance. */
collision_model held_objects(const collision_model *model, crocket_scalar may_rest,
                             crocket_scalar tolerance);

/* `is_resting`: it is free only because held objects may touch the scene. */
typedef struct {
    crocket_scalar is_free, is_resting;
} end_state;

end_state examine_end(const planner *p, crocket_array q);

/* ---- level.c: a frame's axis stays in a cone ---- */

typedef struct tilt_limit {
    crocket_vec3 axis, direction; /* of unit length, in the frame's body and in the world */
    crocket_scalar cosine, sine;  /* of the cone's half angle */
} tilt_limit;

/* If the setting `level` is given, declares the inputs that go with it, and sets `level` and
 * `project`. Call it before any check. */
void read_level(planner *p, crocket_array start);

/* For piece.c: declares the function's input `level`, and tests a piece with this envelope. */
verdict tilts_too_far(const posture *at, const edge *envelope);

/* About the angle that is left at these poses; negative outside the cone. */
crocket_scalar room_to_tilt(const planner *p, const crocket_transform *poses);

/* ---- search.c and shorten.c ---- */

enum { MOST_WAYPOINTS = 32, MOST_GOALS = 8 };

/* Waypoints that straight lines join. */
typedef struct {
    crocket_matrix points; /* MOST_WAYPOINTS x n */
    crocket_scalar count;  /* of the rows in use */
} polyline;

/* Free configurations within the limits, the best first. They agree with the start in the
 * coordinates that do not move. */
typedef struct {
    crocket_matrix points; /* up to MOST_GOALS x n */
    crocket_scalar count;  /* of the rows in use; with 0 there is no search */
} goal_set;

typedef struct {
    crocket_scalar iterations, random_seed;
    unsigned searches, nodes;
    bool is_outermost; /* whether no region is open, so that blocks can share the search */
} search_options;

/* Declares the inputs of `iterations` and `random-seed`, if they are such. */
search_options read_search_options(const planner *p);

typedef struct {
    polyline path; /* of 2 or more waypoints if it is found, and otherwise of the start alone */
    crocket_scalar is_found;
    crocket_scalar goal; /* the row of the goals at which it ends */
    crocket_scalar iterations_used;
} found_path;

/* A short path, proved free, from a free `start` within the limits to one of the goals. */
found_path find_path(const planner *p, search_options options, crocket_array start, goal_set goals);
