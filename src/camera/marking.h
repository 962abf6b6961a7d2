/* The stages that mark the occupied cells. The includer supplies STAGE_INLINE, set_bits,
 * clear_bits and highest_bit. */
#pragma once

#include "camera/plan.h"

#include <math.h>

#define FAR_AWAY 3.0e38F

STAGE_INLINE int least_int(int a, int b) {
    return a < b ? a : b;
}

STAGE_INLINE int greatest_int(int a, int b) {
    return a > b ? a : b;
}

/* The whole part of x, kept within 0 to count - 1. */
STAGE_INLINE int index_within(float x, unsigned count) {
    return x > 0 ? (x < (float)count ? (int)x : (int)count - 1) : 0;
}

STAGE_INLINE float applied(const float row[4], float x, float y, float z) {
    return row[0] * x + row[1] * y + row[2] * z + row[3];
}

STAGE_INLINE float positive_part(float x) {
    return x > 0 ? x : 0;
}

STAGE_INLINE unsigned mask_row(const update_plan *plan, unsigned y, unsigned z) {
    return (z * plan->shape[1] + y) * plan->words;
}

/* ---- Cutouts ---- */

/* (x, y, z) is from the shape's centre. */
STAGE_INLINE bool is_near_shape(const held_shape *shape, float x, float y, float z, float reach) {
    float local[3], squared = 0;
    for (int i = 0; i < 3; i++)
        local[i] = shape->axes[i][0] * x + shape->axes[i][1] * y + shape->axes[i][2] * z;
    if (shape->is_cylinder) {
        local[0] = sqrtf(local[0] * local[0] + local[1] * local[1]);
        local[1] = 0;
    }
    for (int i = 0; i < 3; i++) {
        const float outside = positive_part(fabsf(local[i]) - shape->half_extents[i]);
        squared += outside * outside;
    }
    return squared <= (shape->rounding + reach) * (shape->rounding + reach);
}

STAGE_INLINE bool is_near_ball(ball b, const float point[3], float reach) {
    const float x = point[0] - b.x, y = point[1] - b.y, z = point[2] - b.z;
    return x * x + y * y + z * z <= (b.radius + reach) * (b.radius + reach);
}

STAGE_INLINE bool is_near_cutout(const update_plan *plan, unsigned index, const float point[3],
                                 float reach) {
    const ball b = plan->cutouts[index];
    return is_near_ball(b, point, reach) &&
           (index < plan->sphere_count ||
            is_near_shape(&plan->shapes[index - plan->sphere_count], point[0] - b.x, point[1] - b.y,
                          point[2] - b.z, reach));
}

/* The loop over spheres has no exit, so that its loads overlap. */
STAGE_INLINE bool is_cut_out(const update_plan *plan, const float point[3]) {
    bool is_near = false;
    for (unsigned i = 0; i < plan->sphere_count; i++)
        is_near |= is_near_ball(plan->cutouts[i], point, plan->padding);
    for (unsigned i = 0; i < plan->held_count; i++)
        is_near |= is_near_cutout(plan, plan->sphere_count + i, point, plan->padding);
    return is_near;
}

/* ---- What the views show ---- */

STAGE_INLINE float sample_at(const view_plan *view, unsigned row, unsigned column) {
    const long long at = row * view->row_stride + column * view->column_stride;
    return view->type == SAMPLE_U16   ? (float)((const unsigned short *)view->samples)[at]
           : view->type == SAMPLE_F32 ? ((const float *)view->samples)[at]
                                      : (float)((const double *)view->samples)[at];
}

/* A point up to one cell outside the box marks the nearest cell, so that a surface along a face of
 * the box is not lost to noise. One that is not finite fails the comparison. */
STAGE_INLINE void mark_cell(const update_plan *plan, const float point[3]) {
    unsigned cell[3];
    for (int i = 0; i < 3; i++) {
        if (!(point[i] >= -1 && point[i] <= (float)plan->shape[i]))
            return;
        cell[i] = (unsigned)index_within(point[i], plan->shape[i] - 1);
    }
    set_bits(&plan->seen[mask_row(plan, cell[1], cell[2]) + cell[0] / 32], 1U << cell[0] % 32);
}

/* Whether the point, which is in metres in the view's frame, is kept. */
STAGE_INLINE bool mark_point(const update_plan *plan, unsigned view, float x, float y, float z) {
    float point[3];
    for (int i = 0; i < 3; i++)
        point[i] = applied(plan->placed[view].to_cells[i], x, y, z);
    if (is_cut_out(plan, point))
        return false;
    mark_cell(plan, point);
    return true;
}

STAGE_INLINE void mark_pixel(const update_plan *plan, unsigned pixel, unsigned layer) {
    const view_plan *view = &plan->views[layer];
    const unsigned u = pixel % view->width, v = pixel / view->width;
    const float z = sample_at(view, v, u) * view->unit;
    const bool is_valid = z > 0 && z >= view->min_depth && z <= view->max_depth;
    const bool is_kept = is_valid && mark_point(plan, layer, ((float)u - view->cx) / view->fx * z,
                                                ((float)v - view->cy) / view->fy * z, z);
    if (view->hidden_from)
        view->hidden_from[pixel] = is_kept ? z : FAR_AWAY;
    if (view->free_until)
        view->free_until[pixel] = is_valid ? z : 0;
}

/* An item is a pixel or a point, and a layer is a view. */
STAGE_INLINE void mark_points(const update_plan *plan, unsigned item, unsigned layer) {
    const view_plan *view = &plan->views[layer];
    if (item >= view->width * view->height)
        return;
    if (layer < plan->image_count)
        mark_pixel(plan, item, layer);
    else
        mark_point(plan, layer, sample_at(view, item, 0), sample_at(view, item, 1),
                   sample_at(view, item, 2));
}

/* ---- What they hide ---- */

/* The next two levels, from 4 x 4 windows of plan->level. */
STAGE_INLINE void widen(const view_plan *view, float *windows, unsigned level, unsigned pixel) {
    const int width = (int)view->width, height = (int)view->height;
    const int u = (int)pixel % width, v = (int)pixel / width;
    const size_t pixels = (size_t)width * height;
    float *from = windows + level * pixels, twice = FAR_AWAY, four_times = FAR_AWAY;
    for (int j = 0; j < 4; j++)
        for (int i = 0; i < 4; i++) {
            const float depth = from[least_int(v + (j << level), height - 1) * width +
                                     least_int(u + (i << level), width - 1)];
            twice = i < 2 && j < 2 && depth < twice ? depth : twice;
            four_times = depth < four_times ? depth : four_times;
        }
    from[pixels + pixel] = twice;
    from[2 * pixels + pixel] = four_times;
}

/* An item is a pixel, and a layer is an image. */
STAGE_INLINE void widen_windows(const update_plan *plan, unsigned item, unsigned layer) {
    const view_plan *view = &plan->views[layer];
    if (item >= view->width * view->height)
        return;
    widen(view, view->hidden_from, plan->level, item);
    if (view->free_until)
        widen(view, view->free_until, plan->level, item);
}

/* The pixels that a cell may cover, ends included, and its greatest depth. */
typedef struct {
    int low[2], high[2];
    float depth;
    bool is_in_view, is_all_in_view;
} footprint;

/* How far a linear function strays from its value at a cell's centre, and a little more. */
STAGE_INLINE float spread(float x, float y, float z) {
    return 0.502F * (fabsf(x) + fabsf(y) + fabsf(z));
}

/* A point of the cell has u - u0 = (dU - u0 dz) / z, where U = u z is linear, and u0 is the
 * centre's. The first test needs no division, and rules out most cells. */
STAGE_INLINE footprint footprint_of(const view_plan *view, const placed_view *placed, float x,
                                    float y, float z) {
    const float *ahead = placed->to_image[2];
    const float center = applied(ahead, x, y, z), half = spread(ahead[0], ahead[1], ahead[2]);
    const unsigned size[2] = {view->width, view->height};
    footprint f = {{0, 0}, {(int)size[0] - 1, (int)size[1] - 1}, center + half, false, false};
    float across[2];
    for (int i = 0; i < 2; i++) {
        const float *row = placed->to_image[i], reach = spread(row[0], row[1], row[2]);
        across[i] = applied(row, x, y, z);
        if (!(f.depth > 0 && across[i] >= -reach && across[i] - reach <= (float)size[i] * f.depth))
            return f;
    }
    f.is_in_view = true;
    if (center <= 1.01F * half) /* it reaches the camera's plane, so it may cover any pixel */
        return f;
    const float per_center = 1 / center, per_nearest = 1 / (center - half);
    f.is_all_in_view = true;
    for (int i = 0; i < 2; i++) {
        const float *row = placed->to_image[i], u = across[i] * per_center;
        const float reach =
            spread(row[0] - u * ahead[0], row[1] - u * ahead[1], row[2] - u * ahead[2]) *
            per_nearest;
        f.is_in_view &= u + reach >= 0 && u - reach < (float)size[i];
        f.is_all_in_view &= u - reach >= 0 && u + reach < (float)size[i];
        f.low[i] = index_within(u - reach, size[i]);
        f.high[i] = index_within(u + reach, size[i]);
    }
    return f;
}

/* Whether any pixel of the footprint is at most its depth. Overlapping windows cover it, usually
 * two by two. Those over a sliver are wider than it is, which errs towards yes. */
STAGE_INLINE bool any_is_nearer(const view_plan *view, const float *windows, footprint f) {
    const int width = f.high[0] - f.low[0] + 1, height = f.high[1] - f.low[1] + 1;
    const int wanted = greatest_int(least_int(width, height), greatest_int(width, height) / 8);
    const int level = least_int(highest_bit((unsigned)wanted), WINDOW_LEVELS - 1),
              side = 1 << level;
    const int last_u = f.low[0] + greatest_int(width - side, 0),
              last_v = f.low[1] + greatest_int(height - side, 0);
    const float *least = windows + (size_t)level * view->width * view->height;
    bool is_found = false;
    for (int v = f.low[1]; v <= f.high[1] && !is_found; v += side) {
        const float *row = least + least_int(v, last_v) * (int)view->width;
        is_found = row[last_u] <= f.depth;
        for (int u = f.low[0]; u < last_u; u += side)
            is_found |= row[u] <= f.depth;
    }
    return is_found;
}

/* A cell is hidden if any part of it may be in one camera's shadow, and no camera sees all of it.
 * An item is RUN cells along x, which are a byte of the mask, and a layer is a plane. Neighbouring
 * items differ in y, so that a warp has a compact patch. */
STAGE_INLINE void mark_hidden(const update_plan *plan, unsigned item, unsigned layer) {
    const unsigned y = item % (plan->shape[1] - 1), byte = item / (plan->shape[1] - 1);
    const int count = least_int(RUN, (int)(plan->shape[0] - 1 - byte * RUN));
    unsigned in_shadow = 0, seen_free = 0;
    for (unsigned image = 0; image < plan->image_count; image++) {
        const view_plan *view = &plan->views[image];
        const placed_view placed = plan->placed[image];
        for (int i = 0; i < count; i++) {
            const footprint f = footprint_of(view, &placed, (float)(byte * RUN + i) + 0.5F,
                                             (float)y + 0.5F, (float)layer + 0.5F);
            if (!f.is_in_view)
                continue;
            if (any_is_nearer(view, view->hidden_from, f))
                in_shadow |= 1U << i;
            else if (view->free_until && f.is_all_in_view &&
                     !any_is_nearer(view, view->free_until, f))
                seen_free |= 1U << i;
        }
    }
    if (in_shadow & ~seen_free)
        ((unsigned char *)&plan->hidden[mask_row(plan, y, layer)])[byte] =
            (unsigned char)(in_shadow & ~seen_free);
}

/* The robot must be free where it stands, and interpolation loses up to sqrt(3) cells. So no hidden
 * cell is left within that, or within the padding: its centre is then half a diagonal further. The
 * items share the rows of cells about a cutout, which is a layer. */
STAGE_INLINE void clear_cutouts(const update_plan *plan, unsigned item, unsigned layer) {
    const ball b = plan->cutouts[layer];
    const float reach = (plan->padding > 1.75F ? plan->padding : 1.75F) + 0.867F;
    const float center[3] = {b.x, b.y, b.z};
    unsigned low[3], count[3];
    if (plan->state->is_invalid)
        return;
    for (int i = 0; i < 3; i++) {
        low[i] = (unsigned)index_within(center[i] - (b.radius + reach), plan->shape[i] - 1);
        count[i] =
            (unsigned)index_within(center[i] + (b.radius + reach), plan->shape[i] - 1) + 1 - low[i];
    }
    for (unsigned row = item; row < count[1] * count[2]; row += CUTOUT_ITEMS) {
        const unsigned y = low[1] + row % count[1], z = low[2] + row / count[1];
        unsigned bits = 0;
        for (unsigned x = low[0], last = low[0] + count[0] - 1; x <= last; x++) {
            const float point[3] = {(float)x + 0.5F, (float)y + 0.5F, (float)z + 0.5F};
            bits |= (unsigned)is_near_cutout(plan, layer, point, reach) << x % 32;
            if (bits && (x % 32 == 31 || x == last)) {
                clear_bits(&plan->hidden[mask_row(plan, y, z) + x / 32], bits);
                bits = 0;
            }
        }
    }
}

/* ---- The lattice ---- */

/* The point of a cell that is nearest to a lattice point is a corner, so the corners of the marked
 * cells are the sites to measure from. An item is a word of a plane, which is a layer. */
STAGE_INLINE void mark_corners(const update_plan *plan, unsigned item, unsigned layer) {
    const unsigned word = item % plan->words, y = item / plan->words;
    unsigned cells = 0, before = 0;
    for (unsigned k = 0; k < 4; k++) {
        const unsigned at = mask_row(plan, y - (y && k % 2), layer - (layer && k / 2)) + word;
        cells |= plan->seen[at] | plan->hidden[at];
        before |= word ? plan->seen[at - 1] | plan->hidden[at - 1] : 0;
    }
    plan->sites[mask_row(plan, y, layer) + word] =
        plan->state->is_invalid ? ~0U : cells | cells << 1 | before >> 31;
}
