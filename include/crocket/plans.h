/* What to do with a planner's answer; docs/planning.md explains it. */
#ifndef CROCKET_PLANS_H
#define CROCKET_PLANS_H

#include "kernel.h"
#include "scenes.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* How one problem ended. */
typedef struct crocket_plan_outcome {
    size_t size;           /* sizeof this struct */
    const char *algorithm; /* the planner's name */
    /* The outputs of these names. Leave those that the planner lacks at zero. */
    uint32_t status, cause, where, pair[2], failed_waypoint;
    /* Obstacle pair[1] of the problem's scene, for its name; or null. */
    const crocket_obstacle *obstacle;
    bool has_margin; /* so a pair may be at fault without touching */
} crocket_plan_outcome;

/* Sets `*sentence` to "solved", or else to why the problem is not, with the names of the links,
 * the joint or the obstacle. The caller frees it with crocket_free. */
crocket_status crocket_plan_explain(const crocket_robot *robot, const crocket_plan_outcome *outcome,
                                    char **sentence);

/* One problem's outputs of these names, from plan_motion or time_path, in host memory and in rows.
 */
typedef struct crocket_knots {
    size_t size;            /* sizeof this struct */
    crocket_type precision; /* of the reals: CROCKET_F32 (default) or CROCKET_F64 */
    const uint32_t *status, *knot_count;
    const void *knot_t, *knot_q, *knot_qd, *knot_qdd;
} crocket_knots;

/* The most numbers in the points of one exported motion. */
enum { CROCKET_MAX_EXPORTED_NUMBERS = 10000000 };

/* Sets `*json` to a motion with the fields of ROS 2's trajectory_msgs/JointTrajectory. The caller
 * frees it with crocket_free. If `rate` is 0, the points are the knots. Otherwise there are `rate`
 * points a second, up to the first that is not before the end. It refuses a motion that is not
 * solved. */
crocket_status crocket_knots_export(const crocket_robot *robot, const crocket_knots *knots,
                                    double rate, char **json);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
