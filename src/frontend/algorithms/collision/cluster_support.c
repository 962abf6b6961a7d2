/* How far a cluster reaches from its bound's centre along a direction n: its support function
 *
 *     h(n) = max over its balls of  n . (c - centre) + r |n|
 *
 * h is convex, and grows in proportion to n. So if it is known on a grid over the faces of a cube,
 * interpolation can only overstate it. */
#include "frontend/algorithms/collision/collision.h"

#include <math.h>

enum { CELLS = 4, SIDE = CELLS + 1, FACE = SIDE * SIDE, ENTRIES = 6 * FACE };

/* In metres; more than rounding takes from a value. */
static const double support_slack = 1e-5;

/* Face 2 a + 1 is at -1 along axis a. Its rows go along the next axis, and its columns the third.
 */
static void direction_at(int entry, double n[3]) {
    int face = entry / FACE, axis = face / 2, row = entry % FACE / SIDE, column = entry % SIDE;
    n[axis] = face % 2 ? -1 : 1;
    n[(axis + 1) % 3] = 2.0 * row / CELLS - 1;
    n[(axis + 2) % 3] = 2.0 * column / CELLS - 1;
}

static double known(crocket_scalar x) {
    double value = NAN;
    crocket_is_known(x, &value);
    return value;
}

/* What is held, or hangs on an origin that is an input, may reach anywhere. */
static double support_of(const collision_model *model, const cluster *own, const double n[3]) {
    const double anywhere = 1e30;
    if (own->grip != NOT_HELD || !crocket_is_known(own->bound.radius, NULL))
        return anywhere;
    double most = 0, length = sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
    for (const ball *b = model->balls + own->first; b < model->balls + own->first + own->count;
         b++) {
        double reach = known(b->radius) * length;
        for (int i = 0; i < 3; i++)
            reach += n[i] * (known(b->center.at[i]) - known(own->bound.center.at[i]));
        most = fmax(most, reach);
    }
    return most + support_slack;
}

crocket_array support_table(const collision_model *model) {
    crocket_array table = crocket_array_new(model->trace, (size_t)model->cluster_count * ENTRIES);
    for (size_t i = 0; i < table.count; i++) {
        double n[3];
        direction_at((int)(i % ENTRIES), n);
        /* Whole hundredths of a millimetre are shorter to write. */
        double steps = ceil(support_of(model, &model->clusters[i / ENTRIES], n) / support_slack);
        table.at[i] = crocket_real(model->trace, steps / (1 / support_slack));
    }
    return table;
}

typedef struct {
    crocket_vec3 n; /* turned so that its largest component is first */
    crocket_scalar face;
} cube_point;

static cube_point on_cube(crocket_trace *trace, crocket_vec3 n) {
    cube_point best = {n, crocket_u32(trace, 0)};
    for (int axis = 1; axis < 3; axis++) {
        cube_point own = {{{n.at[axis], n.at[(axis + 1) % 3], n.at[(axis + 2) % 3]}},
                          crocket_u32(trace, 2 * (uint32_t)axis)};
        replace_if(crocket_less(crocket_abs(best.n.at[0]), crocket_abs(n.at[axis])),
                   CROCKET_ALL(best), CROCKET_ALL(own));
    }
    crocket_scalar is_behind = crocket_less(best.n.at[0], crocket_real(trace, 0));
    best.face = crocket_add(best.face, crocket_cast(is_behind, CROCKET_U32));
    return best;
}

static crocket_scalar between(crocket_scalar from, crocket_scalar to, crocket_scalar part) {
    return crocket_mul_add(part, crocket_sub(to, from), from);
}

crocket_scalar support_along(crocket_trace *trace, crocket_array table, crocket_scalar index,
                             crocket_vec3 n) {
    cube_point at = on_cube(trace, n);
    crocket_scalar largest = crocket_abs(at.n.at[0]), half = crocket_real(trace, CELLS / 2.0),
                   scale = crocket_mul(crocket_reciprocal(largest), half), parts[2];
    crocket_scalar entry = crocket_mul_add(index, crocket_u32(trace, 6), at.face);
    for (int i = 0; i < 2; i++) {
        crocket_scalar place = crocket_mul_add(at.n.at[1 + i], scale, half),
                       cell = crocket_min(crocket_cast(place, CROCKET_U32),
                                          crocket_u32(trace, CELLS - 1));
        parts[i] = crocket_sub(place, crocket_cast(cell, CROCKET_REAL));
        entry = crocket_mul_add(entry, crocket_u32(trace, SIDE), cell);
    }
    crocket_scalar rows[2];
    for (uint32_t row = 0; row < 2; row++) {
        crocket_scalar first =
            crocket_pick(table, crocket_add(entry, crocket_u32(trace, row * SIDE)));
        crocket_scalar second =
            crocket_pick(table, crocket_add(entry, crocket_u32(trace, row * SIDE + 1)));
        rows[row] = between(first, second, parts[1]);
    }
    return crocket_mul(largest, between(rows[0], rows[1], parts[0]));
}
