/* The mechanism of a robot that was given as links and joints. docs/mjcf.md has the rules. */
#pragma once

#include "frontend/model/mechanism.h"
#include "frontend/model/model.h"

/* ---- jointed.c ---- */

/* Keeps the first cause. */
void refuse_mechanism(const crocket_robot *robot, const char *format, ...) PRINTF_LIKE(2);

/* Fills the robot's mechanism, but for what finish_mechanism_of_links adds. */
void make_mechanism_of_links(crocket_robot *robot, const robot_description *file,
                             const crocket_robot_options *options);

/* ---- jointed_shapes.c ---- */

/* `links` has the link of each body, and -1 for the world. */
void defer_shapes(crocket_robot *robot, const int *links);

/* Adds the geoms and the exclusions, once. Threads can call it together. */
void finish_mechanism_of_links(const crocket_robot *robot);
