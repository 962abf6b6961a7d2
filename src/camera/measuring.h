/* The stages of a separable Euclidean distance transform, which is exact up to plan->range.
 *
 * Between stages a lattice point has 16 bits: its squared distance to the nearest site, or at a
 * site the complement of that to the nearest other point, which is negative. A *pack* holds PACK of
 * them for one instruction. Lane l of a row's pack p has x = p + l * plan->packs, so that
 * neighbouring threads store neighbouring values.
 *
 * The includer supplies STAGE_INLINE, UNROLLED_FOR, lowest_bit, highest_bit, PACK, pack and the
 * functions pack_*. */
#pragma once

#include "camera/marking.h"
#include "camera/placing.h"

/* From point x to the nearest of the other kind in its row, or the range. */
STAGE_INLINE int gap_in_row(const update_plan *plan, const unsigned *row, int x, unsigned flip) {
    const int own = x / 32, range = (int)plan->range;
    const int first = greatest_int(x - range, 0) / 32,
              last = least_int(x + range, (int)plan->shape[0] - 1) / 32;
    int left = own, right = own, gap = range;
    unsigned below = (row[own] ^ flip) & ~(~0U << x % 32), above = (row[own] ^ flip) ^ below;
    while (!below && left > first)
        below = row[--left] ^ flip;
    while (!above && right < last)
        above = row[++right] ^ flip;
    if (below)
        gap = least_int(gap, x - (32 * left + highest_bit(below)));
    if (above && 32 * right + lowest_bit(above) < (int)plan->shape[0])
        gap = least_int(gap, 32 * right + lowest_bit(above) - x);
    return gap;
}

/* An item is a pack of a plane, which is a layer. Lanes past the row's end repeat its last. */
STAGE_INLINE void measure_x(const update_plan *plan, unsigned item, unsigned layer) {
    const unsigned *row = &plan->sites[mask_row(plan, item / plan->packs, layer)];
    short lanes[PACK];
    UNROLLED_FOR (unsigned lane = 0; lane < PACK; lane++) {
        const int x =
            least_int((int)(item % plan->packs + lane * plan->packs), (int)plan->shape[0] - 1);
        const unsigned flip = 0U - (row[x / 32] >> x % 32 & 1);
        const int gap = gap_in_row(plan, row, x, flip);
        lanes[lane] = (short)(gap * gap ^ (int)flip);
    }
    ((pack *)plan->along_x)[layer * plan->shape[1] * plan->packs + item] = pack_of(lanes);
}

/* Packs along one axis, of which an item has RUN. */
typedef struct {
    const pack *packs;
    unsigned start, stride;
    int length, first;
} line;

/* The run that starts at `first`, as distances to sites; or with `flip` all ones, to other points.
 * Past the line's end it repeats the last, which is then too far to count. */
STAGE_INLINE void load_run(line l, int first, pack flip, pack run[RUN]) {
    const unsigned at = l.start + first * l.stride, last = l.start + (l.length - 1) * l.stride;
    UNROLLED_FOR (unsigned i = 0; i < RUN; i++) {
        const unsigned place = at + i * l.stride;
        run[i] = pack_positive_part(pack_xor(l.packs[place < last ? place : last], flip));
    }
}

STAGE_INLINE pack greatest_of(const pack run[RUN]) {
    pack greatest = run[0];
    UNROLLED_FOR (int i = 1; i < RUN; i++)
        greatest = pack_max(greatest, run[i]);
    return greatest;
}

/* Whether adding gap^2 to `least` leaves no lane below that of `worst`. */
STAGE_INLINE bool cannot_improve(pack least, int gap, pack worst) {
    return pack_equals(pack_add_min(least, pack_repeat(gap * gap), worst), worst);
}

/* best[i] = min over j of run[j] + (offset + j - i)^2. With the range at most 170, no sum passes
 * 170^2 + 183^2, which is less than 2^16. */
STAGE_INLINE void relax(pack best[RUN], const pack run[RUN], int offset) {
    UNROLLED_FOR (int shift = 1 - RUN; shift < RUN; shift++) {
        const pack cost = pack_repeat((offset + shift) * (offset + shift));
        UNROLLED_FOR (int i = 0; i < RUN; i++) {
            if (i + shift >= 0 && i + shift < RUN)
                best[i] = pack_add_min(run[i + shift], cost, best[i]);
        }
    }
}

STAGE_INLINE void relax_if_near(pack best[RUN], line l, pack flip, int offset, int gap,
                                pack worst) {
    pack run[RUN];
    if (l.first + offset < 0 || l.first + offset >= l.length)
        return;
    load_run(l, l.first + offset, flip, run);
    pack least = run[0];
    UNROLLED_FOR (int j = 1; j < RUN; j++)
        least = pack_min(least, run[j]);
    if (!cannot_improve(least, gap, worst))
        relax(best, run, offset);
}

/* Searches outwards a run at a time, until nothing further can be nearer. That is brute force, but
 * it stays in registers, and needs no stack as a lower envelope would. */
STAGE_INLINE void search_line(line l, pack flip, pack best[RUN]) {
    pack own[RUN];
    load_run(l, l.first, flip, own);
    UNROLLED_FOR (int i = 0; i < RUN; i++)
        best[i] = own[i];
    if (pack_equals(greatest_of(best), pack_repeat(0)))
        return;
    relax(best, own, 0);
    for (int offset = RUN;; offset += RUN) {
        const int gap = offset - RUN + 1;
        const pack worst = greatest_of(best);
        if (cannot_improve(pack_repeat(0), gap, worst))
            return;
        relax_if_near(best, l, flip, -offset, gap, worst);
        relax_if_near(best, l, flip, offset, gap, worst);
    }
}

/* In each lane one search gives 0, and the other gives more. */
STAGE_INLINE void measure_run(line l, pack result[RUN]) {
    pack inside[RUN];
    search_line(l, pack_repeat(0), result);
    search_line(l, pack_repeat(0xFFFF), inside);
    UNROLLED_FOR (int i = 0; i < RUN; i++) {
        const pack is_site = pack_negated(pack_min(inside[i], pack_repeat(1)));
        result[i] = pack_xor(result[i], pack_xor(inside[i], is_site));
    }
}

/* An item is a pack's place along x and a plane, and a layer is a run along y. */
STAGE_INLINE void measure_y(const update_plan *plan, unsigned item, unsigned layer) {
    const line l = {(const pack *)plan->along_x,
                    item / plan->packs * plan->shape[1] * plan->packs + item % plan->packs,
                    plan->packs, (int)plan->shape[1], (int)layer * RUN};
    pack result[RUN];
    measure_run(l, result);
    UNROLLED_FOR (int i = 0; i < RUN; i++) {
        if (l.first + i < l.length)
            ((pack *)plan->along_xy)[l.start + (l.first + i) * l.stride] = result[i];
    }
}

/* The interpolation of the squared distances d^2 to a point exceeds the true square by at most 3/4.
 * So any concave function that is at most sqrt(d^2 - 3/4) interpolates to a lower bound; near 0 it
 * is that one's tangent. A site has its value at 0, less its depth among the sites. The margin is
 * for rounding, here and in the kernels that interpolate. */
STAGE_INLINE float lower_bound(int squared) {
    const float margin = 1.0F / 256, per_root_3 = 0.57735027F, square = (float)squared - 0.75F;
    if (squared < 0)
        return 1 - 0.75F * per_root_3 - sqrtf((float)~squared) - margin;
    return (square < 3 ? square * per_root_3 : sqrtf(square)) - margin;
}

/* An item is a squared distance, and the layers are the two signs. */
STAGE_INLINE void tabulate_bounds(const update_plan *plan, unsigned item, unsigned layer) {
    const int squared = layer ? ~(int)item : (int)item;
    plan->bounds[squared] = lower_bound(squared) * plan->spacing;
}

/* One lane of a run along z, whose first value is at that place in the table. */
STAGE_INLINE void store_lane(const update_plan *plan, const pack run[RUN], unsigned lane,
                             unsigned at, int count) {
    const unsigned plane = plan->shape[0] * plan->shape[1];
    float values[RUN];
    UNROLLED_FOR (int i = 0; i < RUN; i++)
        values[i] = plan->bounds[pack_lane(run[i], lane)];
    if (plan->real_type == SAMPLE_F64) {
        UNROLLED_FOR (int i = 0; i < RUN; i++)
            if (i < count)
                ((double *)plan->table)[at + i * plane] = values[i];
    } else {
        UNROLLED_FOR (int i = 0; i < RUN; i++)
            if (i < count)
                ((float *)plan->table)[at + i * plane] = values[i];
    }
}

/* An item is a pack of a plane, and a layer is a run along z. It writes the grid's values. */
STAGE_INLINE void measure_z(const update_plan *plan, unsigned item, unsigned layer) {
    if (!plan->state->has_grid)
        return;
    const line l = {(const pack *)plan->along_xy, item, plan->shape[1] * plan->packs,
                    (int)plan->shape[2], (int)layer * RUN};
    const unsigned row = (plan->grid_row + 1) * SCENE_WIDTH +
                         (l.first * plan->shape[1] + item / plan->packs) * plan->shape[0];
    pack result[RUN];
    measure_run(l, result);
    UNROLLED_FOR (unsigned lane = 0; lane < PACK; lane++) {
        const unsigned x = item % plan->packs + lane * plan->packs;
        if (x < plan->shape[0])
            store_lane(plan, result, lane, row + x, l.length - l.first);
    }
}
