/* A ball on two slides, among walls of no thickness:
 *
 *     3.5  -------------
 *              goal
 *     2.5  ----------
 *     1.5     ----------
 *     0.5  ----------
 *       0      start
 *         -1           1 */
#pragma once

#include "helpers/helpers.h"

#define MAZE_LENGTH 5.5 /* a little less than the shortest way */

const crocket_robot *puck(void);

/* Each problem starts at another place. */
problems in_maze(const crocket_kernel *kernel, size_t batch);

/* Of plan_path or plan_motion, in one of tier_variants. */
void add_planning_trial(trial_list *trials, const char *algorithm, const char *variant,
                        crocket_type precision, size_t batch);
