/* Whether a configuration, or a straight line of them, is free. Bounds around each link's spheres
 * rule most pairs out, squared distances decide the rest, and the first hit ends the work. */
#include "frontend/algorithms/hits.h"

enum {
    CLUSTERS_PER_PASS = 12, /* whose bounds and masks stay in registers */
    MOST_SAMPLES = 1 << 20,
};

/* ---- Against the scene ---- */

/* For each cluster, the set of the obstacles from `first` on that its bound reaches. */
static crocket_array find_near(const collision_model *model, const crocket_transform *poses,
                               const cluster *clusters, size_t count, crocket_scalar first) {
    crocket_trace *trace = model->trace;
    crocket_array masks = crocket_array_new(trace, count);
    for (size_t c = 0; c < count; c++)
        masks.at[c] = crocket_u32(trace, 0);
    crocket_scalar index = crocket_loop(
        crocket_min(crocket_sub(model->scene.count, first), crocket_u32(trace, MASK_BITS)), masks);
    obstacle o = load_obstacle(trace, model->scene, crocket_add(first, index));
    crocket_scalar bit = crocket_shift_left(crocket_u32(trace, 1), index),
                   more = crocket_add(o.rounding, model->scene_margin);
    for (size_t c = 0; c < count; c++) {
        ball bound = clusters[c].bound;
        crocket_scalar is_near =
            may_reach(o, place_point(poses[clusters[c].body], bound.center), bound.radius, more);
        is_near = crocket_and(is_near, must_avoid(&clusters[c], o));
        masks.at[c] = crocket_select(is_near, crocket_or(masks.at[c], bit), masks.at[c]);
    }
    crocket_loop_end(trace, masks);
    return masks;
}

/* The obstacle moves into the body's frame, where the spheres are constants. */
static crocket_scalar hits_near(const collision_model *model, crocket_transform pose,
                                const cluster *own, crocket_scalar first, crocket_scalar mask,
                                crocket_scalar hit) {
    crocket_trace *trace = model->trace;
    bit_loop loop = {mask, hit};
    obstacle o = load_obstacle(trace, model->scene, crocket_add(first, start_bits(&loop)));
    o.to_local = crocket_transform_mul(o.to_local, pose);
    crocket_scalar more = crocket_add(o.rounding, model->scene_margin),
                   least = crocket_real(trace, 0);
    for (const ball *b = model->balls + own->first; b < model->balls + own->first + own->count; b++)
        least = crocket_min(least, clearance_sign(o, b->center, reach_of(*b, more)));
    return end_bits(trace, loop, is_negative(least));
}

/* The chunks of obstacles are a map, so that the lanes of a warp or a block can share a large
 * scene. */
static crocket_scalar hits_scene(const collision_model *model, const crocket_transform *poses,
                                 crocket_scalar hit) {
    crocket_trace *trace = model->trace;
    crocket_scalar bits = crocket_u32(trace, MASK_BITS);
    crocket_scalar chunks =
        crocket_div(crocket_add(model->scene.count, crocket_u32(trace, MASK_BITS - 1)), bits);
    int passes = (model->cluster_count + CLUSTERS_PER_PASS - 1) / CLUSTERS_PER_PASS;
    for (int pass = 0; pass < passes && !crocket_is_zero(chunks); pass++) {
        const cluster *begin = model->clusters + pass * model->cluster_count / passes;
        const cluster *end = model->clusters + (pass + 1) * model->cluster_count / passes;
        crocket_scalar first = crocket_mul(crocket_map(unless(hit, chunks)), bits);
        crocket_array masks = find_near(model, poses, begin, (size_t)(end - begin), first);
        crocket_scalar in_chunk = crocket_constant(trace, CROCKET_BOOL, false);
        for (const cluster *own = end; own-- > begin;) /* outer links hit more often */
            in_chunk =
                hits_near(model, poses[own->body], own, first, masks.at[own - begin], in_chunk);
        hit = crocket_or(hit, crocket_reduce_any(in_chunk, (crocket_array){0}));
    }
    return hit;
}

crocket_scalar collides(const collision_model *model, crocket_array q) {
    const crocket_transform *poses = poses_on_demand(model->trace, crocket_bodies(model->trace, q));
    crocket_scalar is_invalid =
        crocket_not(crocket_and(model->is_valid, is_valid_configuration(model->trace, q)));
    return hits_itself(model, poses, hits_scene(model, poses, is_invalid));
}

static void output_free(crocket_trace *trace, crocket_scalar hit) {
    crocket_store(crocket_declare(trace, "free", CROCKET_OUTPUT, CROCKET_U32, (crocket_shape){0}),
                  crocket_u32(trace, 0), crocket_cast(crocket_not(hit), CROCKET_U32));
}

void trace_collision_check(crocket_trace *trace, void *context) {
    (void)context;
    crocket_array q = crocket_configuration_input(trace, "q");
    collision_model model = read_collision_model(trace, read_scene(trace));
    read_margins(&model);
    output_free(trace, collides(&model, q));
}

/* ---- Edges ---- */

/* The fewest steps, at least one, in none of which a coordinate moves further than the resolution.
 */
static crocket_scalar steps_by_resolution(collision_model *model, crocket_array from,
                                          crocket_array to) {
    crocket_trace *trace = model->trace;
    crocket_port port =
        crocket_declare(trace, "resolution", CROCKET_INPUT, CROCKET_REAL, (crocket_shape){0});
    crocket_suggest_samples(port, (crocket_samples){(double[]){0.1}, 1});
    crocket_scalar resolution = crocket_load(port, crocket_u32(trace, 0)),
                   zero = crocket_real(trace, 0), longest = zero;
    for (size_t i = 0; i < from.count; i++)
        longest = crocket_max(longest, crocket_abs(crocket_sub(to.at[i], from.at[i])));
    crocket_scalar ratio = crocket_div(longest, resolution),
                   whole = crocket_cast(ratio, CROCKET_U32), one = crocket_u32(trace, 1);
    crocket_scalar is_usable = crocket_and(crocket_less(zero, resolution),
                                           crocket_less(ratio, crocket_real(trace, MOST_SAMPLES)));
    model->is_valid = crocket_and(model->is_valid, is_usable);
    whole = crocket_add(
        whole, crocket_cast(crocket_less(crocket_cast(whole, CROCKET_REAL), ratio), CROCKET_U32));
    return crocket_select(is_usable, crocket_max(whole, one), one);
}

static crocket_scalar fraction_of(crocket_scalar step, crocket_scalar steps) {
    return crocket_div(crocket_cast(step, CROCKET_REAL), crocket_cast(steps, CROCKET_REAL));
}

void trace_collision_edges(crocket_trace *trace, void *context) {
    (void)context;
    crocket_array from = crocket_configuration_input(trace, "q_from"),
                  to = crocket_configuration_input(trace, "q_to");
    collision_model model = read_collision_model(trace, read_scene(trace));
    read_margins(&model);
    model.is_valid = crocket_and(model.is_valid, crocket_and(is_valid_configuration(trace, from),
                                                             is_valid_configuration(trace, to)));
    bool by_resolution = crocket_trace_switch(trace, "resolution");
    if (by_resolution == is_given(trace, "samples"))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "collision_edges needs either the option \"samples\" or \"resolution\"");
    crocket_scalar one = crocket_u32(trace, 1);
    crocket_scalar steps =
        by_resolution
            ? steps_by_resolution(&model, from, to)
            : crocket_u32(trace, crocket_trace_count(trace, "samples", 2, MOST_SAMPLES, 2) - 1);

    /* q = (1 - t) from + t to, which is exact at both ends. */
    crocket_scalar step = crocket_map(crocket_add(steps, one)), t = fraction_of(step, steps);
    crocket_array q = crocket_array_new(trace, from.count);
    for (size_t i = 0; i < q.count; i++)
        q.at[i] = crocket_mul_add(t, to.at[i],
                                  crocket_mul(crocket_sub(crocket_real(trace, 1), t), from.at[i]));
    crocket_scalar hit = crocket_reduce_any(collides(&model, q), CROCKET_ALL(step));

    output_free(trace, hit);
    if (!crocket_trace_switch(trace, "fraction"))
        return;
    crocket_scalar last_free =
        crocket_select(crocket_cast(step, CROCKET_BOOL), fraction_of(crocket_sub(step, one), steps),
                       crocket_real(trace, -1));
    last_free = crocket_select(hit, last_free, crocket_real(trace, 1));
    crocket_shaped_output(trace, "free_fraction", (crocket_shape){0}, CROCKET_ALL(last_free));
}
