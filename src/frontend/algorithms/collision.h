/* What the algorithms on scenes share. docs/collision.md has the definitions. */
#pragma once

#include "frontend/algorithms/algorithms.h"

/* ---- obstacles.c ---- */

typedef struct {
    crocket_port table;
    crocket_scalar first_row, count; /* the count is 0 unless it is valid */
    crocket_scalar is_valid;
} scene_view;

/* Declares the ports `scene` and `scenes`. */
scene_view read_scene(crocket_trace *trace);
scene_view no_scene(crocket_trace *trace);

typedef struct {
    crocket_transform to_local; /* from the frame that points are given in */
    crocket_vec3 half_extents;
    crocket_scalar rounding, groups, is_cylinder, is_plane;
} obstacle;

/* In the world. One with a NaN in it fills all space. */
obstacle load_obstacle(crocket_trace *trace, scene_view scene, crocket_scalar index);

/* These two leave out the rounding. The first is negative if the point is nearer than `reach`. The
 * second is false only if a ball, grown by `more`, is clear. */
crocket_scalar clearance_sign(obstacle o, crocket_vec3 point, crocket_scalar reach);
crocket_scalar may_reach(obstacle o, crocket_vec3 center, crocket_scalar radius,
                         crocket_scalar more);

crocket_scalar signed_distance(obstacle o, crocket_vec3 point);
crocket_vec3 distance_gradient(obstacle o, crocket_vec3 point);

crocket_transform inverse_of(crocket_transform x);

/* Zero for a zero vector. */
crocket_vec3 direction_of(crocket_vec3 v);

/* ---- collision_model.c ---- */

typedef struct {
    crocket_vec3 center; /* in the frame of a body */
    crocket_scalar radius;
} ball;

enum { MASK_BITS = 32 };

/* Up to MASK_BITS spheres of one link, or of those attached to a frame. */
typedef struct {
    int link, body;
    int first, count; /* among the model's balls */
    bool is_attached;
    ball bound;
    crocket_scalar may_touch; /* a set of groups of obstacles */
} cluster;

typedef struct {
    int larger, smaller;
} cluster_pair;

typedef struct {
    crocket_trace *trace;
    scene_view scene;
    int ball_count, cluster_count, pair_count;
    ball *balls;
    int *numbers;      /* by ball: its collider, or for an attached one a number after those */
    cluster *clusters; /* by body */
    cluster_pair *pairs;
    crocket_scalar scene_margin, self_margin;
    crocket_scalar is_valid; /* whether the scene and the further inputs are */
} collision_model;

/* Declares the inputs that follow the scene's. */
collision_model read_collision_model(crocket_trace *trace, scene_view scene);

/* With no pairs and no further inputs. */
collision_model spheres_in_scene(crocket_trace *trace, scene_view scene);
void read_margins(collision_model *model); /* if the setting `margin` is on */

/* Whether no value is NaN, or so large that a pose would be nonsense, and no quaternion is zero. */
crocket_scalar is_valid_configuration(crocket_trace *trace, crocket_array q);
crocket_scalar is_rotation(crocket_trace *trace, crocket_quaternion q);
crocket_scalar must_avoid(const cluster *spheres, obstacle o);

/* In the world: by ball, and by cluster. */
ball *placed_balls(const collision_model *model, const crocket_transform *poses);
ball *placed_bounds(const collision_model *model, const crocket_transform *poses);

ball pick_ball(crocket_trace *trace, const ball *balls, int count, crocket_scalar index);
crocket_scalar pick_number(crocket_trace *trace, const int *numbers, int count,
                           crocket_scalar index);

typedef struct {
    ball bound;
    crocket_scalar first, count;
} picked_cluster;

/* One of the two clusters of a pair. */
picked_cluster pick_cluster(const collision_model *model, const ball *bounds, crocket_scalar pair,
                            bool larger);

/* ---- collision_check.c ---- */

/* Also true if an input is not valid. */
crocket_scalar collides(const collision_model *model, crocket_array q);

/* ---- self_distance.c ---- */

typedef struct {
    crocket_scalar distance, first, second; /* the last two are balls */
} nearest_pair;

/* The first, unless the other is nearer. */
nearest_pair nearer_of(nearest_pair best, nearest_pair other);

/* The nearest pair, if it is nearer than `limit`; otherwise that distance, and no balls. */
nearest_pair nearest_in_self(const collision_model *model, const crocket_transform *poses,
                             crocket_scalar limit);

#define NO_INDEX UINT32_MAX
