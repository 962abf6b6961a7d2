/* What the algorithms on scenes share. docs/collision.md has the definitions.
 *
 * A robot's spheres are grouped into clusters, each with a ball that bounds it. Every query tests
 * the bounds first, and goes on to the spheres only where a bound is near.
 *
 *     collision_check.c      one posture, through scene_check.c and self_check.c
 *     collision_edges.c      the same checks on pieces of an edge, widened by motion_bounds.c
 *     collision_distance.c   the nearest pairs, from sphere_distance.c and shape_distance.c
 *     assets.h               meshes, clouds and grids, for asset_check.c and asset_distance.c
 *     sphere_collision.c     spheres against a list of boxes, with no scene and no clusters */
#pragma once

#include "frontend/algorithms/algorithms.h"

/* ---- obstacles.c ---- */

typedef struct {
    crocket_port table;
    crocket_scalar first_row, count; /* the count is 0 unless it is valid */
    crocket_scalar is_valid;
    crocket_scalar has_assets; /* whether the table has room for any; see assets.h */
    crocket_port poses;        /* of the first `posed` obstacles, in place of the table's */
    unsigned posed;
} scene_view;

/* Declares the ports `scene` and `scenes`, and with the setting `posed` also `obstacle_poses`. */
scene_view read_scene(crocket_trace *trace);
scene_view no_scene(crocket_trace *trace);

/* A box, a cylinder or a half-space, grown all round by `rounding`. */
typedef struct {
    crocket_transform to_local; /* from the frame that points are given in */
    crocket_vec3 half_extents;
    crocket_scalar rounding, groups, is_cylinder, is_plane;
    crocket_scalar is_asset; /* and then the box only holds it */
} obstacle;

/* In the world. One with a NaN in it fills all space. */
obstacle load_obstacle(crocket_trace *trace, scene_view scene, crocket_scalar index);

/* The same obstacle, for points that are given in a frame with this pose. */
obstacle seen_from(obstacle o, crocket_transform pose);

/* These three leave out the rounding. The first is negative if the point is nearer than `reach`.
 * The second is false only if a ball, grown by `more`, is clear. The third goes from the obstacle's
 * nearest point to a point in its own frame, and is zero inside. */
crocket_scalar clearance_sign(obstacle o, crocket_vec3 point, crocket_scalar reach);
crocket_scalar may_reach(obstacle o, crocket_vec3 center, crocket_scalar radius,
                         crocket_scalar more);
crocket_vec3 gap_to(obstacle o, crocket_vec3 local);

crocket_scalar signed_distance(obstacle o, crocket_vec3 point);
crocket_vec3 distance_gradient(obstacle o, crocket_vec3 point);

/* ---- Counts of rounds ---- */

/* Of u32: the quotient, rounded up. */
static inline crocket_scalar divided_up(crocket_scalar a, crocket_scalar b) {
    return crocket_div(crocket_add(a, crocket_sub(b, crocket_like(b, 1))), b);
}

/* A count of rounds, or 0 if they are not needed. */
static inline crocket_scalar unless(crocket_scalar is_needless, crocket_scalar rounds) {
    return crocket_select(is_needless, crocket_like(rounds, 0), rounds);
}

/* ---- paths.c ---- */

/* The first `rising` joints lead up to the two bodies' common ancestor, and the rest down from it.
 */
typedef struct {
    int joints[CROCKET_MAX_MOVING_JOINTS];
    int count, rising;
} joint_path;

/* The world is the body -1. */
joint_path path_between(const crocket_robot *robot, int from, int to);

/* ---- convex.c: a box or a cylinder, and another or a triangle ---- */

/* In the frame of the second shape, and without either's rounding. */
typedef struct {
    crocket_transform first; /* the first shape's pose */
    obstacle shapes[2];
    bool has_triangle; /* in place of the second shape, with its centroid at the origin */
    crocket_vec3 corners[3];
} shape_pair;

/* Both are for points in one frame. Only the second may be a plane. */
shape_pair pair_shapes(obstacle first, obstacle second);
shape_pair pair_with_triangle(obstacle first, const crocket_vec3 corners[3]);

/* How far a shape reaches along a direction in its own frame. */
crocket_scalar half_width(obstacle shape, crocket_vec3 direction);

/* Every plane with this normal between the shapes' faces proves them `gap` apart. */
typedef struct {
    crocket_scalar gap;
    crocket_vec3 normal; /* from the second shape toward the first */
    crocket_vec3 point;  /* the first shape's nearest or deepest */
} separation;

/* The distance, if that is from 0 to `enough`; otherwise some gap on that side of the range. */
separation separate(crocket_trace *trace, shape_pair pair, crocket_scalar enough);

/* The distance, or where they overlap minus the depth. A cylinder's depth can be overstated. */
separation signed_separation(crocket_trace *trace, shape_pair pair);

/* The least gap along `normal` while the first shape's points go straight, by up to their
 * velocities under `twist`, forward or back. */
crocket_scalar swept_gap(shape_pair pair, crocket_vec3 normal, crocket_motion twist);

/* ---- sphere_model.c ---- */

/* Fails the trace if there are none. */
void require_spheres(crocket_trace *trace, sphere_list spheres);

/* ---- clusters.c ---- */

typedef struct {
    crocket_vec3 center; /* in the frame of a body */
    crocket_scalar radius;
} ball;

enum { MASK_BITS = 32, NOT_HELD = -1 };

/* Up to MASK_BITS spheres that lie together on one link, or that one frame holds. Or else a held
 * shape, whose one ball only bounds it. */
typedef struct {
    int link, body;
    int first, count; /* among the model's balls */
    int grip;         /* which of the settings `attach` holds it, or NOT_HELD */
    obstacle *shape;  /* for points in the body's frame; or null */
    bool ignores_scene;
    ball bound;
    crocket_scalar may_touch; /* a set of groups of obstacles */
} cluster;

/* If one of the two is a shape, it is the larger. */
typedef struct {
    int larger, smaller;
} cluster_pair;

typedef struct {
    cluster_pair *at;
    int count;
} pair_list;

/* The balls and the clusters are the robot's own by body, then held spheres, then held shapes. */
typedef struct collision_model {
    crocket_trace *trace;
    scene_view scene;
    int ball_count, own_ball_count, cluster_count;
    ball *balls;
    int *numbers; /* by ball: its collider, or for a held one a number after those */
    cluster *clusters;
    pair_list pairs, shape_pairs; /* of two sets of spheres, and all others */
    crocket_scalar scene_margin, self_margin;
    crocket_scalar is_valid;             /* whether the scene and the further inputs are */
    const struct collision_model *finer; /* of a model of links; otherwise null */
} collision_model;

#define FOR_EACH_CLUSTER(each, model)                                                              \
    for (cluster * (each) = (model)->clusters;                                                     \
         (each) < (model)->clusters + (model)->cluster_count; (each)++)

/* The robot's own spheres, with room for `spare` balls more. */
void add_own_spheres(collision_model *model, size_t spare);

/* The new cluster's balls take the numbers from `first_number` on. */
cluster *add_cluster(collision_model *model, int link, const ball *balls, int count,
                     int first_number);

typedef struct {
    const cluster **at;
    int count;
} cluster_list;

/* Those that are checked against the scene. If it `merges`, links on one body share a cluster, and
 * so the work on each obstacle. */
cluster_list scene_clusters(const collision_model *model, bool merges);

/* Whether code for each ball would be too long, so that loops read them from tables. */
bool has_many_balls(const collision_model *model);

/* ---- cluster_support.c ---- */

crocket_array support_table(const collision_model *model);

/* No ball of the cluster `index` reaches further than this from its bound's centre, along the unit
 * vector n in its body's frame. */
crocket_scalar support_along(crocket_trace *trace, crocket_array table, crocket_scalar index,
                             crocket_vec3 n);

/* ---- link_model.c ---- */

/* For self collision: each of its balls is the bound of the cluster of `fine` with that number. */
collision_model model_of_links(const collision_model *fine);

/* ---- held.c ---- */

/* How many balls the settings `attach`, `attached` and `held` add. */
size_t count_held(crocket_trace *trace);

/* Declares the inputs `attached` and `held`. */
void add_held(collision_model *model);

/* Whether a cluster of the robot's own may touch a held one. */
bool holds(crocket_trace *trace, const cluster *own, const cluster *held);

/* ---- collision_model.c ---- */

/* Declares the inputs that follow the scene's. A solver names the frames whose joints it moves; the
 * pairs that it cannot move apart are left out. */
collision_model read_collision_model(crocket_trace *trace, scene_view scene, frame_list moving);

/* By coordinate: whether it moves one of the frames. Without frames, all do. */
const bool *moved_coordinates(crocket_trace *trace, frame_list frames);

/* Against the scene, those links that are fixed to the world. */
void leave_out_fixed_links(collision_model *model);

/* With the scene, and with the settings `moving` and `movable-only`. */
collision_model read_checked_model(crocket_trace *trace);

/* With no pairs and no further inputs. */
collision_model spheres_in_scene(crocket_trace *trace, scene_view scene);
void read_margins(collision_model *model); /* if the setting `margin` is on */

/* For an output that would get a false derivative. Only a kernel's setting `of` can leave it out.
 * The message is a static string. */
void refuse_derivative(crocket_trace *trace, const char *output, const char *message);

/* Whether no value is NaN, or so large that a pose would be nonsense, and no quaternion is zero. */
crocket_scalar is_valid_configuration(crocket_trace *trace, crocket_array q);
crocket_scalar are_moderate(crocket_trace *trace, crocket_array values);
crocket_scalar is_rotation(crocket_trace *trace, crocket_quaternion q);
crocket_scalar are_valid_poses(crocket_trace *trace, crocket_array numbers); /* quaternion_poses */
crocket_scalar is_length(crocket_scalar x); /* finite, and not negative */
crocket_scalar must_avoid(crocket_scalar may_touch, obstacle o);

/* ---- lookups.c: parts of a model by a traced index. `poses` is by body, from -1. ---- */

ball *placed_bounds(const collision_model *model, const crocket_transform *poses); /* by cluster */

ball ball_of(const collision_model *model, const cluster *owner, crocket_scalar place);
ball ball_at(const collision_model *model, crocket_scalar index);
ball placed_ball_at(const collision_model *model, const crocket_transform *poses,
                    crocket_scalar index);

/* One more than the body, so 0 for the world, and for NO_INDEX. */
crocket_scalar body_of_ball(const collision_model *model, crocket_scalar index);

/* Sets `picked` to a body's record, such as its pose. `body` is one more than the body. */
void pick_for_body(const collision_model *model, const void *records_from_world,
                   crocket_scalar body, crocket_array picked);

typedef struct {
    crocket_scalar index, first, count, body; /* the last as body_of_ball has it */
    ball bound;
} picked_cluster;

picked_cluster cluster_at(const collision_model *model, crocket_scalar index);

/* One of the two clusters of one of `pairs`. */
picked_cluster pick_cluster(const collision_model *model, crocket_scalar pair, bool larger);

/* How many clusters of spheres are checked against the scene; and one of them, with its set of
 * groups that it may touch. */
int count_scene_clusters(const collision_model *model);
picked_cluster pick_scene_cluster(const collision_model *model, crocket_scalar round,
                                  crocket_scalar *may_touch);

/* ---- collision_check.c ---- */

/* Also true if an input is not valid. */
crocket_scalar collides(const collision_model *model, crocket_array q);

void output_free(crocket_trace *trace, crocket_scalar is_free);

#define NO_INDEX UINT32_MAX
