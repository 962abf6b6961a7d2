/* Whether two solids touch, at one pose or anywhere in a range of joint positions. */
#pragma once

#include "frontend/model/model.h"
#include "spheres/solid.h"

/* A joint between the two, in the first solid's frame, and how far it may move either way. */
typedef struct {
    point origin, axis;
    bool slides;
    double range;
} joint_sweep;

/* ---- contact.c ---- */

typedef struct {
    const solid *first, *second;
    pose second_in_first;
    double margin;
    joint_sweep *sweeps; /* from the second solid to the first */
    int sweep_count;
    double work;      /* grows by about 1 for each pair of boxes that is compared */
    double most_work; /* or 0 for no limit */
    int widest_sweep; /* if they may meet: the sweep that is most to blame, or -1 to give up */
} proximity_query;

/* True only if the surfaces are more than the margin apart, however the joints move. */
bool surfaces_stay_apart(proximity_query *e);

/* Without sweeps: whether they are within the margin, or one is inside the other. */
bool solids_meet(proximity_query *e);

/* ---- separation.c ---- */

/* True only if the surfaces of two links meet at no position within the limits that the URDF
 * writes. It gives up when it has spent `*work`, which it lowers. */
bool surfaces_never_meet(arena *memory, const crocket_robot *robot, const int links[2],
                         const solid *const solids[2], double *work);
