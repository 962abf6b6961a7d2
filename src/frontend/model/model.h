/* The robot as algorithms see it: fixed joints merged away, and every joint's axis along z. */
#pragma once

#include "frontend/model/urdf.h"

typedef struct {
    crocket_link_info info;
    pose placement; /* in the frame of its body, as is its inertia */
    moments inertia;
} model_link;

typedef struct {
    crocket_joint_info info;
    pose placement;    /* of the body in its parent's frame, at position zero */
    moments inertia;   /* of the body's links */
    moments regrouped; /* see regroup_inertias */
} model_joint;

struct crocket_robot {
    arena *memory;
    crocket_robot_info info;
    const char *recipe; /* the options that it was built with, as text that is safe in a comment */
    model_link *links;
    model_joint *joints;
    crocket_collider_info *colliders;
    int *coordinates; /* joints */
    hash_index frame_index;
};

/* ---- model.c ---- */

crocket_robot *model_build(arena *memory, const urdf_file *file,
                           const crocket_robot_options *options);

/* The link of that name, else the child of the joint of that name, else -1. */
int model_find_frame(const crocket_robot *robot, const char *name);

/* Uniform within the limits, but over no more than two turns. */
double random_coordinate(const crocket_robot *robot, int coordinate, uint64_t *seed);

/* The same by its place in q. The numbers of a floating joint's pose are from -1 to 1. */
double random_position(const crocket_robot *robot, int element, uint64_t *seed);

/* ---- bodies.c ---- */

void add_bodies(crocket_robot *robot, const urdf_file *file, const crocket_robot_options *options);

/* ---- inertias.c ---- */

/* Mass on a revolute joint's axis moves the same whether the child or the parent carries it. So the
 * mass, the first moment along z and the second moment along z go to the parent, which leaves the
 * joint-space dynamics as they were and makes three of each body's ten numbers zero. */
void regroup_inertias(crocket_robot *robot);

void find_idle_coordinates(arena *scratch, crocket_robot *robot);
