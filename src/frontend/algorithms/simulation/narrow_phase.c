/* Collides the marked pairs, and lists their contacts. Each collider is traced once, in a loop over
 * the pairs of its group. */
#include "frontend/algorithms/simulation/pairs.h"

#include <string.h>

touch_list collide_pair(const simulator *sim, const shape_pairing *pair, placed_shape first,
                        placed_shape second, crocket_scalar reach) {
    return pair->general ? pair->general(sim, first, second, reach)
                         : pair->closed.collide(first, second);
}

pair_side side_of_pairs(const contact_search *search, pairing_list pairs, int side,
                        crocket_scalar pair) {
    crocket_trace *trace = search->trace;
    int *places = TRACE_NEW(trace, int, search->plan->shape_count);
    int *indices = TRACE_NEW(trace, int, pairs.count), *frames = TRACE_NEW(trace, int, pairs.count);
    pair_side shapes = {.at = TRACE_NEW(trace, const collision_shape *, pairs.count)};
    for (int p = 0; p < pairs.count; p++) {
        int shape = pairs.at[p].shapes[side];
        if (!places[shape]) {
            shapes.at[shapes.count++] = &search->plan->shapes[shape];
            places[shape] = shapes.count;
        }
        indices[p] = places[shape] - 1;
        frames[p] = search->plan->shapes[shape].frame;
    }
    shapes.index = pick_number(trace, indices, pairs.count, pair);
    shapes.frame = pick_number(trace, frames, pairs.count, pair);
    return shapes;
}

static void set_kind_and_asset(crocket_trace *trace, pair_side shapes, placed_shape *shape) {
    int *kinds = TRACE_NEW(trace, int, shapes.count), *assets = TRACE_NEW(trace, int, shapes.count);
    unsigned all = 0;
    for (int i = 0; i < shapes.count; i++) {
        const mechanism_geom *geom = shapes.at[i]->geom;
        kinds[i] = (int)geom->kind;
        assets[i] = geom->asset < 0 ? 0 : geom->asset;
        all |= 1U << geom->kind;
    }
    shape->kind = shapes.at[0]->geom->kind;
    shape->kinds = all == 1U << shape->kind ? 0 : all;
    shape->actual_kind = pick_number(trace, kinds, shapes.count, shapes.index);
    shape->asset = pick_number(trace, assets, shapes.count, shapes.index);
}

/* A stand-in has no size of its own, and takes the obstacle's. */
static placed_shape place_side(const contact_search *search, pair_side shapes) {
    struct {
        flat_pose placement;
        double size[3], is_obstacle;
    } *records = crocket_trace_allocate(search->trace, (size_t)shapes.count, sizeof *records);
    for (int i = 0; i < shapes.count; i++) {
        records[i].placement = flattened(shapes.at[i]->placement);
        memcpy(records[i].size, shapes.at[i]->geom->size, sizeof records[i].size);
        records[i].is_obstacle = shapes.at[i]->is_obstacle;
    }
    struct {
        crocket_transform placement;
        crocket_vec3 size;
        crocket_scalar is_obstacle;
    } row;
    look_up_row(search->trace, records, shapes.count, shapes.index, CROCKET_ALL(row));
    placed_shape shape = {
        .pose = crocket_transform_mul(pose_of_frame(search, shapes.frame), row.placement),
        row.size};
    crocket_vec3 size = search->obstacle.size;
    if (!crocket_is_zero(row.is_obstacle))
        replace_if(crocket_cast(row.is_obstacle, CROCKET_BOOL), CROCKET_ALL(shape.size),
                   CROCKET_ALL(size));
    set_kind_and_asset(search->trace, shapes, &shape);
    return shape;
}

/* A write past the list's end does nothing. */
static void list_if_near(const contact_search *search, touch found, crocket_scalar reach,
                         crocket_scalar pair, crocket_scalar *count) {
    crocket_array parts = CROCKET_ALL(found);
    crocket_if(crocket_less_equal(found.distance, reach), CROCKET_ALL(*count));
    for (uint32_t i = 0; i < parts.count; i++)
        crocket_write(search->plan->touches, *count, crocket_u32(search->trace, i), parts.at[i]);
    set_entry(search->plan->touch_pairs, *count, pair);
    *count = plus(*count, 1);
    crocket_if_end(search->trace, CROCKET_ALL(*count));
}

static crocket_scalar collide_group(const contact_search *search, int first, int end,
                                    crocket_scalar count) {
    crocket_trace *trace = search->trace;
    pairing_list pairs = {end - first, &search->plan->listed.at[first]};
    double *reaches = TRACE_NEW(trace, double, pairs.count);
    for (int p = 0; p < pairs.count; p++)
        reaches[p] = reach_of(&pairs.at[p]);

    bit_loop loop = start_bit_range(trace, search->marks, first, end, CROCKET_ALL(count));
    crocket_scalar own = crocket_sub(loop.index, crocket_u32(trace, (uint32_t)first)), reach;
    look_up_row(trace, reaches, pairs.count, own, CROCKET_ALL(reach));
    placed_shape shapes[2];
    for (int side = 0; side < 2; side++)
        shapes[side] = place_side(search, side_of_pairs(search, pairs, side, own));
    touch_list found = pairs.at->general || pairs.at->closed.collide
                           ? collide_pair(search->sim, pairs.at, shapes[0], shapes[1], reach)
                           : sphere_asset(search, shapes[0], reach);
    for (int i = 0; i < found.count; i++)
        list_if_near(search, found.at[i], reach, loop.index, &count);
    end_bits(loop);
    return count;
}

crocket_scalar collide_marked(const contact_search *search, int first, int end,
                              crocket_scalar count) {
    const shape_pairing *pairs = search->plan->listed.at;
    for (int next = first; first < end; first = next) {
        while (next < end && pairs[next].group == pairs[first].group)
            next++;
        count = collide_group(search, first, next, count);
    }
    return count;
}
