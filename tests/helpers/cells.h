/* Planning problems in small cells, judged by frame_poses and collision_distance. */
#pragma once

#include "helpers/helpers.h"

#define PANDA_SRDF "srdf=robots/panda.srdf"
#define HAND "panda_hand_tcp"

enum { PANDA_N = 8, POSE = 7 };

/* With the hand pointing down, at about (0.31, 0, 0.49). */
extern const double panda_home[PANDA_N];

const crocket_robot *panda_with_spheres(void);

/* Its top is at z = 0.1, and the robot's base is clear of it. With `voxel` below 0 it is a box, and
 * otherwise a mesh. */
crocket_obstacle table(double voxel);

const crocket_scenes *scene_of(const crocket_obstacle *obstacles, size_t count);

/* Gives one problem's input, or every problem's. */
void give(problems set, const char *port, size_t problem, const double *values);
void give_all(problems set, const char *port, const double *values);
const double *row_of_port(problems set, const char *port, size_t problem);

#define DOWN_AT(x, y, z) 0, 1, 0, 0, x, y, z

/* A free configuration of the Panda, near home, with its hand at the target to 1e-9. */
const double *panda_reaching(const double *target);

/* Rows of q, and what the robot does at each. */
typedef struct {
    const double *q;
    size_t count;
} postures;

/* Those on the straight lines between the rows, `parts` for each. */
postures subdivided(postures rows, size_t n, size_t parts);

/* collision_distance with `--closest` and the settings, and with the held objects and the scene of
 * one of the problems. */
problems distances_at(problems set, size_t problem, const char *settings, postures at);
double least_of(const double *values, size_t count);

/* From a point to the straight line between two others. */
double distance_to_segment(const double *point, const double *from, const double *to);

void expect_blame(problems set, size_t problem, crocket_plan_cause cause, unsigned where);
