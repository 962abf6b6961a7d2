/* What the files behind contacts.h share. docs/contacts.md explains the stages.
 *
 *     while tracing   pairs.c, materials.c, shape_bounds.c and bundles.c make the plan
 *     in each step    contacts.c fills the slots, and then the list: broad_phase.c or
 *                     scene_contacts.c marks the pairs that are near, and narrow_phase.c
 *                     collides them, through closed_forms.c and convex.h */
#pragma once

#include "frontend/algorithms/simulation/contacts.h"

/* ---- Shapes and their bounds ---- */

typedef struct {
    double center[3], radius;
} ball_bound;

/* All points within `radius` of a segment. Its axis has unit length, or is zero for a ball. */
typedef struct {
    double center[3], axis[3], half_length, radius;
} capsule_bound;

typedef struct {
    crocket_vec3 center, axis;
    crocket_scalar half_length, radius;
} traced_capsule;

/* A pose as crocket_transform holds it. */
typedef struct {
    double translation[3], columns[3][3];
} flat_pose;

typedef struct {
    flat_pose pose;
    double half[3];
} box_bound;

typedef struct {
    crocket_transform pose;
    crocket_vec3 half;
} traced_box;

/* A geom, or a stand-in for the scene's obstacles of one kind. Bodies that are welded together
 * share a frame. Frame 0 is the world's. */
typedef struct {
    const mechanism_geom *geom;
    int frame;
    bool is_obstacle;
    pose placement; /* in the frame */
    /* The bounds are in the frame too, and hold the shape's share of its pairs' margins. */
    double share;
    capsule_bound capsule;
    box_bound box;
} collision_shape;

/* The stand-ins follow the geoms in this order. */
enum {
    AS_PLANE,
    AS_SPHERE,
    AS_CAPSULE,
    AS_CYLINDER,
    AS_BOX,
    AS_ASSET,
    STAND_INS,
};

/* Planes and height fields. */
static inline bool is_ground(const collision_shape *shape) {
    return shape->geom->kind <= SHAPE_HEIGHT_FIELD;
}

/* ---- Pairs ---- */

typedef struct {
    touch_list (*collide)(placed_shape first, placed_shape second); /* null if there is none */
    int count;
} closed_form;

closed_form closed_form_of(shape_kind first, shape_kind second);

/* Of a ball whose centre is `gap` from a surface. `outward` may have any length; zero is up. */
touch ball_against_surface(crocket_vec3 center, crocket_scalar radius, crocket_vec3 outward,
                           crocket_scalar gap);

typedef struct {
    int shapes[2]; /* the first's kind is not after the second's */
    int given;     /* its <pair>, or -1 */
    mechanism_surface surface;
    closed_form closed;
    collider *general; /* if it has no closed form */
    int touch_count;
    int group; /* of a listed pair: the same for all that share a collider */
} shape_pairing;

typedef struct {
    int count;
    shape_pairing *at;
} pairing_list;

/* How far apart its shapes may be, and still be in contact. */
static inline double reach_of(const shape_pairing *pair) {
    return pair->surface.margin + pair->surface.gap;
}

/* ---- Bundles: a few shapes that lie together in one frame ---- */

enum { BUNDLE_SIZE = 3, WHOLE_BUNDLE = BUNDLE_SIZE, NO_PAIR = -1 };

typedef struct {
    int count, shapes[BUNDLE_SIZE];
    int frame;
    ball_bound ball; /* each of these holds them all */
    capsule_bound capsule;
} bundle;

/* With no more pairs, each has a tile of its own, and the first test is that of its capsules. */
enum { FEW_PAIRS = 8 };

/* The pairs between two bundles. */
typedef struct {
    int bundles[2];
    int pairs[BUNDLE_SIZE][BUNDLE_SIZE];
} tile;

typedef struct {
    int bundle_count, tile_count;
    bundle *bundles;
    tile *tiles;
    int sizes[2]; /* of the largest bundle on each side of a tile */
} tiling;

/* ---- The plan ---- */

typedef struct collision_plan {
    int shape_count, frame_count;
    collision_shape *shapes;
    int *frame_bodies; /* with a scene, the last frame is the obstacle's, and has the body 0 */
    pairing_list slotted;
    pairing_list listed;      /* group by group */
    int ground_count;         /* the listed pairs with a plane or a height field come first */
    tiling own;               /* the other listed pairs of two geoms */
    struct scene_plan *scene; /* or null */
    list_bounds bounds;
    crocket_matrix touches, touch_pairs; /* the list */
} collision_plan;

/* pairs.c: sets the shapes, the frames and the pairs. */
void choose_pairs(const simulator *sim, collision_plan *plan, bool has_scene);

/* materials.c. The friction is the file's. */
mechanism_surface mixed_surface(const mechanism_geom *first, const mechanism_geom *second);

/* shape_bounds.c */
void bound_shapes(const simulator *sim, collision_plan *plan);
ball_bound ball_about(const ball_bound *balls, int count);
capsule_bound capsule_about(const ball_bound *balls, int count, const double axis[3]);
flat_pose flattened(pose x);

/* bundles.c. Both take the listed pairs without a ground: those of two geoms, or those with an
 * obstacle. The second gives no tiles. */
tiling tile_own_pairs(crocket_trace *trace, const collision_plan *plan);
tiling bundle_for_scene(crocket_trace *trace, const collision_plan *plan);

/* ---- sieves.c: tables, and sets of bits ---- */

/* Sets `row` to one of `count` records of as many doubles. A part that all share is a constant. */
void look_up_row(crocket_trace *trace, const void *records, int count, crocket_scalar index,
                 crocket_array row);

enum { WORD_BITS = 32 };

static inline int words_for(int bits) {
    return (bits + WORD_BITS - 1) / WORD_BITS;
}

/* Gives a bool for the u32 `index`. */
typedef crocket_scalar sieve_test(const void *context, crocket_scalar index);

/* Both give a bit for each of `count` tests. The first traces each test with a constant index. The
 * second traces a few in a loop, and writes the first rows of the u32 column `words`. */
crocket_array sift_unrolled(crocket_trace *trace, int count, sieve_test *test, const void *context);
void sift_rolled(crocket_trace *trace, int count, sieve_test *test, const void *context,
                 crocket_matrix words);

static inline crocket_scalar with_bit_if(crocket_scalar condition, crocket_scalar word, int place) {
    return crocket_select(condition, crocket_or(word, crocket_like(word, 1U << place)), word);
}

void set_words(crocket_trace *trace, crocket_matrix words, crocket_array values);
void set_bit(crocket_matrix words, crocket_scalar index);

/* A loop over the bits that are set, from the lowest up. */
typedef struct {
    crocket_trace *trace;
    crocket_scalar index; /* of the round's bit */
    crocket_array state, whole_state;
    crocket_matrix words;
    int end; /* 0 if there is only one word */
} bit_loop;

/* Over those of one word, or over those from `first` and before `end` in a column of words. */
bit_loop start_bits(crocket_trace *trace, crocket_scalar word, crocket_array state);
bit_loop start_bit_range(crocket_trace *trace, crocket_matrix words, int first, int end,
                         crocket_array state);
void end_bits(bit_loop loop);

static inline crocket_scalar within(crocket_scalar x, crocket_scalar limit) {
    return crocket_min(crocket_max(x, crocket_neg(limit)), limit);
}

/* ---- A step's search for the listed contacts ---- */

typedef struct {
    crocket_trace *trace;
    const simulator *sim;
    const collision_plan *plan;
    crocket_transform *poses; /* by frame, in the world */
    crocket_matrix frames;    /* the same, once they are stored */
    crocket_matrix marks;     /* a bit for each listed pair that may touch */
    struct {
        crocket_scalar index;
        crocket_vec3 size;
    } obstacle; /* the one that the stand-ins are */
} contact_search;

/* placed_bounds.c */
void store_frame(const contact_search *search, int frame);
crocket_transform pose_of_frame(const contact_search *search, crocket_scalar frame);
traced_capsule placed_capsule(crocket_transform x, traced_capsule capsule);

typedef struct {
    crocket_transform frame;
    struct {
        crocket_vec3 center; /* in the world */
        crocket_scalar radius;
    } ball;
} placed_bundle;

/* Of the bundle with that index. The capsule is in its frame, and is that of the shape at `place`,
 * or of the WHOLE_BUNDLE. */
placed_bundle place_bundle(const contact_search *search, const tiling *t, crocket_scalar index);
traced_capsule capsule_in_bundle(const contact_search *search, const tiling *t,
                                 crocket_scalar index, crocket_scalar place);

crocket_scalar is_shorter(crocket_vec3 v, crocket_scalar length); /* or as long */
crocket_scalar capsules_meet(traced_capsule a, traced_capsule b);
crocket_scalar boxes_may_meet(traced_box a, traced_box b);

/* broad_phase.c: the first tests, where they are few enough for straight code. They need no matrix.
 */
typedef struct {
    crocket_array grounds, tiles; /* words; none if the tests are left to a loop */
    crocket_scalar has_any;       /* false only if no pair of geoms can touch */
} first_tests;

first_tests test_first(const contact_search *search);

/* Gives whether it marked a pair without a ground. */
crocket_scalar mark_own_pairs(const contact_search *search, first_tests tests);

/* narrow_phase.c: lists the contacts of the marked pairs from `first` and before `end`. `count` is
 * how many the list has been given, which may pass its capacity. */
crocket_scalar collide_marked(const contact_search *search, int first, int end,
                              crocket_scalar count);
touch_list collide_pair(const simulator *sim, const shape_pairing *pair, placed_shape first,
                        placed_shape second, crocket_scalar reach);

/* The different shapes on one side of some pairs; and which of them, in which frame, one pair has.
 */
typedef struct {
    int count;
    const collision_shape **at;
    crocket_scalar index, frame;
} pair_side;

pair_side side_of_pairs(const contact_search *search, pairing_list pairs, int side,
                        crocket_scalar pair);

/* scene_contacts.c */
struct scene_plan *plan_scene(const simulator *sim, const collision_plan *plan);
crocket_scalar obstacle_count(const struct scene_plan *scene);

/* A ball that holds all that may touch the scene, and the test that rules out most obstacles. */
traced_capsule bound_for_scene(const contact_search *search);
crocket_scalar may_reach_obstacle(const struct scene_plan *scene, crocket_scalar index,
                                  traced_capsule bound);

/* The first makes the stand-ins that obstacle. The second gives whether it marked a pair. */
void place_obstacle(contact_search *search, crocket_scalar index);
crocket_scalar mark_obstacle_pairs(const contact_search *search);
touch_list sphere_asset(const contact_search *search, placed_shape sphere, crocket_scalar reach);
