/* Contacts with a scene's obstacles. The stand-ins become each obstacle in turn, so that its pairs
 * go through the same colliders as the model's own. */
#include "frontend/algorithms/collision/assets.h"
#include "frontend/algorithms/simulation/pairs.h"
#include "frontend/trace/unset_matrix.h"
#include "frontend/world/scene_format.h"

#include <math.h>

enum { UNROLLED_BUNDLES = 32 };

typedef struct scene_plan {
    scene_view view;
    tiling bundles;
    int *pairs; /* by bundle, place and stand-in; past the listed pairs if there is none */
    crocket_scalar is_valid;
} scene_plan;

/* ---- An obstacle ---- */

typedef struct {
    crocket_transform pose;
    crocket_vec3 half_extents;
    crocket_scalar rounding, kind;
} obstacle_row;

static obstacle_row load_row(scene_view view, crocket_scalar index) {
    obstacle_row row;
    crocket_array entries = CROCKET_ALL(row);
    for (size_t i = 0; i < entries.count; i++)
        entries.at[i] = crocket_load_entry(view.table, crocket_add(view.first_row, index), i);
    return row;
}

static crocket_scalar is_equal_to(crocket_scalar x, double value) {
    return crocket_equal(x, crocket_like(x, value));
}

/* In the table, a sphere or a capsule is a rounded box of no width. */
static crocket_scalar stand_in_for(crocket_trace *trace, obstacle_row row) {
    const crocket_scalar *half = row.half_extents.at;
    crocket_scalar is_round = is_equal_to(crocket_add(half[0], half[1]), 0);
    const struct {
        crocket_scalar holds;
        uint32_t stand_in;
    } cases[] = {
        {is_round, AS_CAPSULE},
        {crocket_and(is_round, is_equal_to(half[2], 0)), AS_SPHERE},
        {is_equal_to(row.kind, KIND_CYLINDER), AS_CYLINDER},
        {is_equal_to(row.kind, KIND_PLANE), AS_PLANE},
        {is_equal_to(row.kind, KIND_ASSET), AS_ASSET},
    };
    crocket_scalar stand_in = crocket_u32(trace, AS_BOX);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        stand_in = crocket_select(cases[i].holds, crocket_u32(trace, cases[i].stand_in), stand_in);
    return stand_in;
}

void place_obstacle(contact_search *search, crocket_scalar index) {
    obstacle_row row = load_row(search->plan->scene->view, index);
    crocket_scalar is_box = is_equal_to(stand_in_for(search->trace, row), AS_BOX);
    const crocket_scalar *half = row.half_extents.at;
    search->obstacle.index = index;
    search->obstacle.size = (crocket_vec3){
        {crocket_add(half[0], row.rounding), crocket_select(is_box, half[1], half[2]), half[2]}};
    search->poses[search->plan->frame_count - 1] = row.pose;
    store_frame(search, search->plan->frame_count - 1);
}

/* ---- The plan ---- */

/* Whether every obstacle is a number, and one that all the geoms can collide with. */
static crocket_scalar are_obstacles_valid(crocket_trace *trace, scene_view view,
                                          bool has_only_spheres) {
    crocket_scalar index = crocket_map(view.count);
    obstacle o = load_obstacle(trace, view, index);
    crocket_scalar is_bad = crocket_not(crocket_is_finite(o.rounding));
    crocket_scalar is_asset = is_equal_to(load_row(view, index).kind, KIND_ASSET);
    crocket_scalar is_usable = crocket_constant(trace, CROCKET_BOOL, false);
    if (has_only_spheres)
        is_usable =
            crocket_and(o.is_asset, crocket_is_finite(load_asset(trace, view, index, o).rounding));
    is_bad = crocket_or(is_bad, crocket_and(is_asset, crocket_not(is_usable)));
    return crocket_not(crocket_reduce_any(is_bad, (crocket_array){0}));
}

static int *seat_pairs(const simulator *sim, const collision_plan *plan, const tiling *t) {
    int *seats = TRACE_NEW(sim->trace, int, plan->shape_count);
    int count = t->bundle_count * BUNDLE_SIZE * STAND_INS, geoms = (int)sim->model->geoms.count;
    int *pairs = TRACE_NEW(sim->trace, int, count + 1);
    for (int i = 0; i < count; i++)
        pairs[i] = plan->listed.count;
    for (int b = 0; b < t->bundle_count; b++)
        for (int i = 0; i < t->bundles[b].count; i++)
            seats[t->bundles[b].shapes[i]] = b * BUNDLE_SIZE + i;
    for (int i = 0; i < 2 * plan->listed.count; i++) {
        const int *shapes = plan->listed.at[i / 2].shapes;
        if (shapes[i % 2] >= geoms)
            pairs[seats[shapes[!(i % 2)]] * STAND_INS + shapes[i % 2] - geoms] = i / 2;
    }
    return pairs;
}

scene_plan *plan_scene(const simulator *sim, const collision_plan *plan) {
    scene_plan *scene = TRACE_NEW(sim->trace, scene_plan, 1);
    scene->view = read_scene(sim->trace);
    scene->bundles = bundle_for_scene(sim->trace, plan);
    scene->pairs = seat_pairs(sim, plan, &scene->bundles);
    if (!scene->bundles.bundle_count)
        crocket_trace_fail(sim->trace, CROCKET_UNSUPPORTED,
                           "nothing can touch the scene: that takes a collision shape that moves, "
                           "with the lowest bit of its contype or conaffinity set");
    bool has_only_spheres = true;
    for (int i = 0; i < scene->bundles.bundle_count * BUNDLE_SIZE; i++) {
        int shape = scene->bundles.bundles[i / BUNDLE_SIZE].shapes[i % BUNDLE_SIZE];
        has_only_spheres &= plan->shapes[shape].geom->kind == SHAPE_SPHERE;
    }
    scene->is_valid = crocket_and(scene->view.is_valid,
                                  are_obstacles_valid(sim->trace, scene->view, has_only_spheres));
    return scene;
}

crocket_scalar scene_is_valid(const simulator *sim) {
    const scene_plan *scene = sim->collisions->scene;
    return scene ? scene->is_valid : crocket_constant(sim->trace, CROCKET_BOOL, true);
}

crocket_scalar obstacle_count(const scene_plan *scene) {
    return unless(crocket_not(scene->is_valid), scene->view.count);
}

/* ---- The broad phase ---- */

typedef struct {
    const contact_search *search;
    obstacle_row row;
} obstacle_sieve;

/* Whether a capsule in the world is wholly beyond none of the faces of the obstacle's box. */
static crocket_scalar reaches_obstacle(obstacle_row row, traced_capsule capsule) {
    crocket_mat3 back = crocket_transpose(row.pose.rotation);
    crocket_vec3 center = crocket_mat3_apply(back, vec3_sub(capsule.center, row.pose.translation));
    crocket_vec3 axis = crocket_mat3_apply(back, capsule.axis);
    crocket_scalar gaps[3];
    for (int i = 0; i < 3; i++) {
        crocket_scalar out = crocket_abs(center.at[i]);
        out = i < 2 ? out : crocket_select(is_equal_to(row.kind, KIND_PLANE), center.at[i], out);
        gaps[i] = crocket_mul_add(crocket_abs(axis.at[i]), crocket_neg(capsule.half_length),
                                  crocket_sub(out, row.half_extents.at[i]));
    }
    return crocket_less_equal(crocket_max(crocket_max(gaps[0], gaps[1]), gaps[2]),
                              crocket_add(capsule.radius, row.rounding));
}

static traced_capsule ball_as_capsule(crocket_vec3 center, crocket_scalar radius) {
    return (traced_capsule){center, crocket_vec3_zero_like(radius), crocket_like(radius, 0),
                            radius};
}

/* About the box that holds a ball at each frame's origin. */
traced_capsule bound_for_scene(const contact_search *search) {
    const tiling *t = &search->plan->scene->bundles;
    double *reaches = TRACE_NEW(search->trace, double, search->plan->frame_count);
    for (const bundle *b = t->bundles; b < t->bundles + t->bundle_count; b++) {
        const double *center = b->ball.center;
        double reach = hypot(hypot(center[0], center[1]), center[2]) + b->ball.radius;
        reaches[b->frame] = fmax(reaches[b->frame], reach);
    }
    crocket_vec3 low = search->poses[t->bundles[0].frame].translation, high = low;
    for (int f = 0; f < search->plan->frame_count; f++)
        for (int i = 0; i < 3 && reaches[f] > 0; i++) {
            crocket_scalar x = search->poses[f].translation.at[i];
            low.at[i] = crocket_min(low.at[i], plus(x, -reaches[f]));
            high.at[i] = crocket_max(high.at[i], plus(x, reaches[f]));
        }
    crocket_vec3 half = crocket_vec3_scale(vec3_sub(high, low), crocket_real(search->trace, 0.5));
    return ball_as_capsule(crocket_vec3_add(low, half), vec3_length(half));
}

crocket_scalar may_reach_obstacle(const scene_plan *scene, crocket_scalar index,
                                  traced_capsule bound) {
    return reaches_obstacle(load_row(scene->view, index), bound);
}

static crocket_scalar bundle_reaches(const void *context, crocket_scalar index) {
    const obstacle_sieve *sieve = context;
    placed_bundle b = place_bundle(sieve->search, &sieve->search->plan->scene->bundles, index);
    return reaches_obstacle(sieve->row, ball_as_capsule(b.ball.center, b.ball.radius));
}

static void mark_bundle(const obstacle_sieve *sieve, crocket_scalar index,
                        crocket_scalar *has_marked) {
    const contact_search *search = sieve->search;
    const scene_plan *scene = search->plan->scene;
    crocket_trace *trace = search->trace;
    crocket_transform frame = place_bundle(search, &scene->bundles, index).frame;
    crocket_scalar first =
        crocket_add(times(index, BUNDLE_SIZE * STAND_INS), stand_in_for(trace, sieve->row));
    for (int i = 0; i < scene->bundles.sizes[0]; i++) {
        traced_capsule own =
            capsule_in_bundle(search, &scene->bundles, index, crocket_like(index, i));
        crocket_if(reaches_obstacle(sieve->row, placed_capsule(frame, own)),
                   CROCKET_ALL(*has_marked));
        set_bit(search->marks, pick_number(trace, scene->pairs,
                                           scene->bundles.bundle_count * BUNDLE_SIZE * STAND_INS,
                                           plus(first, i * STAND_INS)));
        *has_marked = crocket_constant(trace, CROCKET_BOOL, true);
        crocket_if_end(trace, CROCKET_ALL(*has_marked));
    }
}

crocket_scalar mark_obstacle_pairs(const contact_search *search) {
    const scene_plan *scene = search->plan->scene;
    crocket_trace *trace = search->trace;
    obstacle_sieve sieve = {search, load_row(scene->view, search->obstacle.index)};
    int count = scene->bundles.bundle_count;
    crocket_matrix near = unset_matrix(trace, CROCKET_U32, (size_t)words_for(count), 1);
    if (count <= UNROLLED_BUNDLES)
        set_words(trace, near, sift_unrolled(trace, count, bundle_reaches, &sieve));
    else
        sift_rolled(trace, count, bundle_reaches, &sieve, near);
    crocket_scalar has_marked = crocket_constant(trace, CROCKET_BOOL, false);
    bit_loop loop = start_bit_range(trace, near, 0, count, CROCKET_ALL(has_marked));
    mark_bundle(&sieve, loop.index, &has_marked);
    end_bits(loop);
    return has_marked;
}

/* ---- A sphere against a mesh, a cloud or a grid ---- */

/* One contact, at the asset's nearest point. Where the distance has no slope, it pushes up. */
touch_list sphere_asset(const contact_search *search, placed_shape sphere, crocket_scalar reach) {
    crocket_trace *trace = search->trace;
    scene_view view = search->plan->scene->view;
    asset a = load_asset(trace, view, search->obstacle.index,
                         load_obstacle(trace, view, search->obstacle.index));
    crocket_vec3 center = sphere.pose.translation, local = place_point(a.to_local, center);
    crocket_scalar radius = sphere.size.at[0];
    crocket_scalar limit = crocket_add(crocket_add(radius, reach), a.rounding);
    sloped_distance own = distance_of_item(&a, local, search_asset(&a, local, limit));
    crocket_vec3 outward = crocket_mat3_apply(crocket_transpose(a.to_local.rotation), own.gradient);
    crocket_scalar gap = at_most(crocket_sub(own.distance, a.rounding), NO_TOUCH);
    return (touch_list){1, {ball_against_surface(center, radius, outward, gap)}};
}
