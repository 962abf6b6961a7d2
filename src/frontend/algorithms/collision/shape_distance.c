/* The distance from a held box or cylinder to the scene, or to another that is held. */
#include "frontend/algorithms/collision/assets.h"
#include "frontend/algorithms/collision/distances.h"

/* With no derivative. What a search finds for a shape with a NaN in it becomes 0. */
static crocket_scalar as_found(crocket_scalar x) {
    return crocket_detach(crocket_select(crocket_is_finite(x), x, crocket_like(x, 0)));
}

static crocket_vec3 vector_as_found(crocket_vec3 v) {
    return (crocket_vec3){{as_found(v.at[0]), as_found(v.at[1]), as_found(v.at[2])}};
}

/* A point of a shape's core, as one that moves and grows with the shape. */
static crocket_vec3 carried_by(obstacle shape, crocket_vec3 point) {
    crocket_vec3 local = place_point(shape.to_local, point);
    for (int i = 0; i < 3; i++) {
        crocket_scalar size = shape.half_extents.at[i], own = crocket_detach(local.at[i]),
                       zero = crocket_like(size, 0), part = crocket_div(own, size);
        part = crocket_select(crocket_less(zero, size), crocket_detach(part), zero);
        local.at[i] = crocket_select(crocket_is_finite(size), crocket_mul(part, size), own);
    }
    return place_point(inverse_of(shape.to_local), local);
}

/* A separation in the world. */
static separation separation_of(crocket_trace *trace, obstacle first, obstacle second) {
    limit_derivatives(trace, 1,
                      "the distance of a held shape has no second derivative, since a search finds "
                      "its nearest point");
    shape_pair pair = pair_shapes(first, second);
    separation found = signed_separation(trace, pair);
    crocket_transform to_world = inverse_of(pair.shapes[1].to_local);
    return (separation){found.gap, crocket_mat3_apply(to_world.rotation, found.normal),
                        place_point(to_world, found.point)};
}

/* To first order the nearest points keep their places on their shapes, and the normal its
 * direction. So the gap has the derivative of n . (a - b), and the search for them needs none. */
static contact_point contact_of(separation found, obstacle first, obstacle second,
                                nearest_pair pair) {
    crocket_scalar gap = as_found(found.gap);
    crocket_vec3 normal = vector_as_found(found.normal), point = vector_as_found(found.point);
    crocket_scalar along = crocket_dot(
        normal,
        vec3_sub(carried_by(first, point),
                 carried_by(second, crocket_vec3_scale_add(normal, crocket_neg(gap), point))));
    gap = crocket_add(gap, crocket_sub(along, crocket_detach(along)));
    gap = crocket_sub(gap, crocket_add(first.rounding, second.rounding));
    crocket_scalar infinity = crocket_like(gap, INFINITY);
    pair.distance = crocket_select(
        crocket_is_finite(pair.distance), gap,
        crocket_select(crocket_less(pair.distance, infinity), crocket_neg(infinity), infinity));
    return (contact_point){pair, point, normal};
}

static crocket_scalar distance_of(separation found, obstacle first, obstacle second) {
    crocket_scalar distance = crocket_sub(found.gap, crocket_add(first.rounding, second.rounding));
    return crocket_max(distance, crocket_like(distance, -INFINITY)); /* in place of a NaN */
}

static obstacle in_world(const crocket_transform *poses, const cluster *held) {
    return seen_from(*held->shape, inverse_of(poses[held->body]));
}

/* Replaces `nearest` if the obstacle is an asset, and gives it the asset's rounding. */
static void measure_asset(const collision_model *model, obstacle shape, crocket_scalar index,
                          obstacle *o, asset_separation *nearest) {
    if (crocket_is_zero(o->is_asset))
        return;
    asset a = load_asset(model->trace, model->scene, index, *o);
    crocket_transform to_world = inverse_of(a.to_local);
    o->rounding = crocket_select(o->is_asset, a.rounding, o->rounding);
    crocket_if(o->is_asset, CROCKET_ALL(*nearest));
    suggest_few_assets(model->trace);
    *nearest = shape_separation(&a, seen_from(shape, to_world));
    separation *found = &nearest->found;
    found->normal = crocket_mat3_apply(to_world.rotation, found->normal);
    found->point = place_point(to_world, found->point);
    crocket_if_end(model->trace, CROCKET_ALL(*nearest));
}

/* Zero, with the derivative of the radius of the shape's cell. */
static crocket_scalar cell_growth(obstacle shape, crocket_vec3 parts) {
    for (int i = 0; i < 3; i++)
        parts.at[i] = unless(crocket_not(crocket_less(crocket_like(parts.at[i], 0), parts.at[i])),
                             crocket_mul(as_found(parts.at[i]), shape.half_extents.at[i]));
    crocket_scalar radius = vec3_length(parts);
    return crocket_sub(radius, crocket_detach(radius));
}

contact_point shape_to_scene(const collision_model *model, const crocket_transform *poses,
                             const cluster *held) {
    crocket_trace *trace = model->trace;
    obstacle shape = in_world(poses, held);
    crocket_scalar index = crocket_map(model->scene.count);
    obstacle o = load_obstacle(trace, model->scene, index);
    struct {
        asset_separation own;
        crocket_scalar index;
    } nearest = {{separation_of(trace, shape, o), crocket_vec3_constant(trace, 0, 0, 0)}, index};
    measure_asset(model, shape, index, &o, &nearest.own);
    crocket_scalar distance = crocket_reduce_min(
        crocket_select(must_avoid(held->may_touch, o), distance_of(nearest.own.found, shape, o),
                       crocket_real(trace, INFINITY)),
        CROCKET_ALL(nearest));
    contact_point contact = contact_of(
        nearest.own.found, shape, load_obstacle(trace, model->scene, nearest.index),
        (nearest_pair){distance, crocket_u32(trace, (uint32_t)held->first), nearest.index});
    contact.pair.distance =
        crocket_sub(contact.pair.distance, cell_growth(shape, nearest.own.cell_parts));
    return contact;
}

contact_point shape_to_shape(const collision_model *model, const crocket_transform *poses,
                             const cluster *held, const cluster *other) {
    crocket_trace *trace = model->trace;
    obstacle first = in_world(poses, held), second = in_world(poses, other);
    separation found = separation_of(trace, first, second);
    return contact_of(found, first, second,
                      (nearest_pair){distance_of(found, first, second),
                                     crocket_u32(trace, (uint32_t)held->first),
                                     crocket_u32(trace, (uint32_t)other->first)});
}
