/* The colliders that have no simple closed form: boxes against boxes and capsules, height fields,
 * and any two convex shapes. */
#pragma once

#include "frontend/algorithms/simulation/contacts.h"

/* Null if the pair has a closed form, or never collides. Kinds of pair that have the same collider
 * can share one call of it, through the `kinds` of their shapes. */
collider *convex_collider(shape_kind first, shape_kind second);

/* The most contacts that this collider gives for the pair, if the call serves no other kinds. */
int convex_touch_count(shape_kind first, shape_kind second);

/* For `sim->hulls`, through which the colliders share the tables. The first to need them fills
 * them. */
struct hull_tables *new_hull_tables(crocket_trace *trace);
