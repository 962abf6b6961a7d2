/* Finding contacts. The pairs of geoms that may touch are known while tracing. If a model has only
 * a few possible contacts with the fixed world, each gets a slot of its own, and so folds. All
 * others are found at run time, and listed in a fixed order. */
#pragma once

#include "frontend/algorithms/simulation/simulation.h"

/* ---- Two shapes ---- */

/* A geom in the world. Only `kind` need be known while tracing. */
typedef struct {
    shape_kind kind;
    crocket_transform pose;
    crocket_vec3 size;
    crocket_scalar asset; /* a u32: its mesh or height field */
    /* If not 0, the kind is known only at run time: it is `actual_kind`, a u32, and is one of those
     * whose bit is set here. Only the colliders of convex.h take such shapes. */
    unsigned kinds;
    crocket_scalar actual_kind;
} placed_shape;

/* One point of contact, in the world. */
typedef struct {
    crocket_scalar distance; /* negative if the shapes overlap; NO_TOUCH in a slot not in use */
    crocket_vec3 point;      /* midway between the surfaces */
    crocket_vec3 normal;     /* from the first shape to the second */
    crocket_vec3 tangent;    /* the frame's second axis; the third is normal x tangent */
} touch;

/* Finite, so that all tiers agree on what follows from it. */
#define NO_TOUCH 1e9

enum { MOST_TOUCHES = 8 };

typedef struct {
    int count; /* of slots, which depends only on the kinds of shape */
    touch at[MOST_TOUCHES];
} touch_list;

/* Gives the contacts whose distance is below `margin`, and may give farther ones. The first shape's
 * kind is not after the second's. Every value in every slot is finite. */
typedef touch_list collider(const simulator *sim, placed_shape first, placed_shape second,
                            crocket_scalar margin);

/* MuJoCo's default second axis for a unit normal. */
crocket_vec3 default_tangent(crocket_vec3 normal);

/* ---- All pairs ---- */

/* What the solver needs to know of a pair of geoms. */
typedef struct {
    crocket_scalar geoms[2], bodies[2]; /* u32s; every obstacle is the geom after the last */
    crocket_scalar condim;              /* a real */
    crocket_scalar friction[5], solref[2], solimp[5];
    crocket_scalar margin, gap; /* a contact is found up to margin + gap, and acts below margin */
} contact_material;

typedef struct {
    int pair;
    touch touch;
} slot_contact;

typedef struct {
    int slot_count;
    slot_contact *slots;
    crocket_scalar listed_count;   /* a u32, never above the capacity */
    crocket_scalar has_overflowed; /* a bool */
} found_contacts;

/* What is known of the listed contacts while tracing. */
typedef struct {
    int capacity; /* 0 if none can be listed */
    int most_condim;
    bool *may_touch;    /* by body: whether it can be in one */
    bool may_be_mutual; /* whether both bodies of one may move */
} list_bounds;

/* Chooses the pairs, declares the inputs that they need, and makes the list's memory. */
struct collision_plan *plan_collisions(const simulator *sim);
list_bounds bounds_of_list(const simulator *sim);

/* A bool: false if the world's scene does not exist, or has an obstacle that cannot be collided. */
crocket_scalar scene_is_valid(const simulator *sim);

found_contacts find_contacts(const kinematics *at);

/* The listed contact of that number, and its pair, which is a u32. */
touch listed_touch(const simulator *sim, crocket_scalar number, crocket_scalar *pair);

/* Of a slot's pair, or of a listed contact's. A part that all listed pairs share is a constant. */
contact_material material_of_slot(const simulator *sim, int pair);
contact_material material_of_listed(const simulator *sim, crocket_scalar pair);
