/* Chooses the collider of a pair of kinds. */
#include "frontend/algorithms/simulation/convex.h"

collider *convex_collider(shape_kind first, shape_kind second) {
    (void)first, (void)second;
    return NULL;
}

int convex_touch_count(shape_kind first, shape_kind second) {
    (void)first, (void)second;
    return 0;
}
