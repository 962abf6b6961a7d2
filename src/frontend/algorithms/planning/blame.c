/* Why a problem is not solved. The stages only note a configuration that check_piece rejects. What
 * it touches is found here, by rolled loops, since this code is always compiled and seldom run. */
#include "frontend/algorithms/planning/blame.h"

#include "frontend/algorithms/collision/assets.h"
#include "frontend/algorithms/collision/distances.h"

/* ---- Failures ---- */

failure failure_in(crocket_array all, size_t n) {
    return (failure){{all.at, n + sizeof(failure_kind) / sizeof *all.at},
                     (failure_kind *)(all.at + n),
                     {all.at, n}};
}

failure failure_at(crocket_trace *trace, crocket_plan_cause cause, crocket_plan_place where,
                   crocket_array q) {
    failure_kind kind = {crocket_u32(trace, cause), crocket_u32(trace, where),
                         crocket_constant(trace, CROCKET_BOOL, false)};
    return failure_in(joined(trace, q, CROCKET_ALL(kind)), q.count);
}

failure rejected_end(crocket_trace *trace, crocket_plan_place where, crocket_array q) {
    failure f = failure_at(trace, NOT_FREE, where, q);
    f.is->may_rest = crocket_constant(trace, CROCKET_BOOL, is_holding(trace));
    return f;
}

crocket_scalar has_cause(failure f, crocket_plan_cause cause) {
    return crocket_equal(f.is->cause, crocket_like(f.is->cause, cause));
}

crocket_scalar has_failed(failure f) {
    return crocket_not(has_cause(f, CROCKET_CAUSE_NONE));
}

void fail_if(crocket_scalar condition, failure f, failure other) {
    replace_if(crocket_and(condition, has_cause(f, CROCKET_CAUSE_NONE)), f.all, other.all);
}

failure check_start(const planner *p, crocket_scalar is_valid, crocket_array start) {
    crocket_trace *trace = p->trace;
    failure f = failure_at(trace, CROCKET_CAUSE_NONE, CROCKET_PLACE_NONE, start);
    is_valid =
        crocket_and(crocket_and(is_valid, p->is_valid), is_valid_configuration(trace, start));
    fail_if(crocket_not(is_valid), f,
            failure_at(trace, CROCKET_CAUSE_INVALID, CROCKET_PLACE_NONE, start));
    fail_if(crocket_not(is_within_limits(p, start)), f,
            failure_at(trace, CROCKET_CAUSE_PAST_LIMIT, CROCKET_PLACE_START, start));
    return f;
}

/* ---- The pair that is deepest within its margin ---- */

/* To a primitive or an asset, in the world. */
static crocket_scalar distance_to_obstacle(const collision_model *model, crocket_scalar index,
                                           obstacle o, ball own) {
    crocket_trace *trace = model->trace;
    crocket_scalar distance = signed_distance(o, own.center);
    if (crocket_is_zero(o.is_asset))
        return crocket_sub(distance, own.radius);
    crocket_if(o.is_asset, CROCKET_ALL(distance));
    suggest_few_assets(trace);
    asset a = load_asset(trace, model->scene, index, o);
    crocket_vec3 local = place_point(a.to_local, own.center);
    distance = grid_distance(&a, local).distance;

    /* As in a check, the tree is searched only as far as a pair can be at fault. */
    const double beyond_reach = 0.01;
    distance_range range = {
        crocket_real(trace, 0),
        crocket_add(crocket_add(own.radius, a.rounding),
                    crocket_add(model->scene_margin, crocket_real(trace, beyond_reach)))};
    crocket_if(crocket_and(a.is_exact, crocket_less(distance, range.limit)), CROCKET_ALL(distance));
    distance = tree_clearance(&a, local, range);
    crocket_if_end(trace, CROCKET_ALL(distance));
    distance = crocket_max(crocket_sub(distance, a.rounding), crocket_real(trace, -INFINITY));
    crocket_if_end(trace, CROCKET_ALL(distance));
    return crocket_sub(distance, own.radius);
}

/* Its distance is less its margin, which for a held sphere is `held_margin`. */
static nearest_pair worst_sphere(const collision_model *model, const crocket_transform *poses,
                                 crocket_scalar held_margin) {
    crocket_trace *trace = model->trace;
    nearest_pair worst = no_pair(trace);
    if (!count_scene_clusters(model))
        return worst;
    crocket_scalar may_touch, clusters = crocket_u32(trace, (uint32_t)count_scene_clusters(model));
    picked_cluster spheres = pick_scene_cluster(model, crocket_map(clusters), &may_touch);
    crocket_transform pose;
    pick_for_body(model, poses - 1, spheres.body, CROCKET_ALL(pose));
    crocket_scalar margin = crocket_select(
        crocket_less(spheres.first, crocket_u32(trace, (uint32_t)model->own_ball_count)),
        model->scene_margin, held_margin);

    crocket_scalar first =
        crocket_add(spheres.first, crocket_loop(spheres.count, CROCKET_ALL(worst)));
    ball own = ball_at(model, first);
    own.center = place_point(pose, own.center);
    crocket_scalar second = crocket_loop(model->scene.count, CROCKET_ALL(worst));
    obstacle o = load_obstacle(trace, model->scene, second);
    nearest_pair pair = {crocket_sub(distance_to_obstacle(model, second, o, own), margin), first,
                         second};
    pair.distance = crocket_select(must_avoid(may_touch, o), pair.distance, worst.distance);
    keep_nearer(CROCKET_ALL(worst), CROCKET_ALL(pair));
    crocket_loop_end(trace, CROCKET_ALL(worst));
    crocket_loop_end(trace, CROCKET_ALL(worst));
    worst.distance = crocket_reduce_min(worst.distance, CROCKET_ALL(worst));
    return worst;
}

/* The held shape that reaches furthest toward an obstacle, along its normal at the shape's centre.
 */
static crocket_scalar deepest_shape(const collision_model *model, const crocket_transform *poses,
                                    obstacle o) {
    nearest_pair worst = no_pair(model->trace);
    FOR_EACH_CLUSTER (held, model) {
        if (!held->shape)
            continue;
        obstacle other = seen_from(o, poses[held->body]);
        crocket_vec3 normal = crocket_mat3_apply(held->shape->to_local.rotation,
                                                 distance_gradient(other, held->bound.center));
        crocket_scalar reach = crocket_add(half_width(*held->shape, normal), held->shape->rounding);
        nearest_pair pair = {crocket_sub(signed_distance(other, held->bound.center), reach),
                             crocket_u32(model->trace, (uint32_t)held->first), worst.second};
        if (held == model->clusters || !held[-1].shape)
            worst = pair;
        else
            keep_nearer(CROCKET_ALL(worst), CROCKET_ALL(pair));
    }
    return worst.first;
}

/* Measuring a held shape would take as much code again as checking it. So where nothing else is at
 * fault, check_piece tries the obstacles one by one. */
static void blame_held_shape(const planner *p, const crocket_transform *poses, failure f,
                             crocket_scalar is_needless, nearest_pair *worst) {
    crocket_trace *trace = p->trace;
    crocket_scalar index = crocket_map(unless(is_needless, p->model.scene.count));
    verdict found = check_piece(p, (piece){f.q, .may_rest = f.is->may_rest, .suspect = index});
    crocket_scalar is_found = crocket_reduce_any(found.doubt, CROCKET_ALL(index));
    nearest_pair pair = {
        crocket_real(trace, -INFINITY),
        deepest_shape(&p->model, poses, load_obstacle(trace, p->model.scene, index)), index};
    replace_if(is_found, CROCKET_ALL(*worst), CROCKET_ALL(pair));
}

typedef struct {
    crocket_scalar cause, first, second;
} finding;

static finding find_contact(const planner *p, failure f) {
    crocket_trace *trace = p->trace;
    const collision_model *model = &p->model;
    const crocket_transform *poses = poses_on_demand(trace, crocket_bodies(trace, f.q));
    crocket_scalar held_margin =
        crocket_select(f.is->may_rest, crocket_neg(p->rest_tolerance), model->scene_margin);
    nearest_pair scene = worst_sphere(model, poses, held_margin),
                 self = nearest_in_self(model, poses).pair;
    self.distance = crocket_sub(self.distance, model->self_margin);
    crocket_scalar room = p->level ? room_to_tilt(p, poses) : crocket_real(trace, INFINITY),
                   least = crocket_min(crocket_min(self.distance, scene.distance), room);
    if (is_given(trace, "held"))
        blame_held_shape(p, poses, f, crocket_less(least, crocket_real(trace, NEARLY_TOUCHING)),
                         &scene);

    crocket_scalar a = number_of_ball(model, self.first), b = number_of_ball(model, self.second),
                   none = crocket_u32(trace, NO_INDEX);
    finding found = {crocket_u32(trace, CROCKET_CAUSE_HITS_SCENE),
                     number_of_ball(model, scene.first), scene.second},
            own = {crocket_u32(trace, CROCKET_CAUSE_HITS_ITSELF), crocket_min(a, b),
                   crocket_max(a, b)},
            tilted = {crocket_u32(trace, CROCKET_CAUSE_TILTED), none, none};
    replace_if(crocket_less(self.distance, scene.distance), CROCKET_ALL(found), CROCKET_ALL(own));
    if (p->level)
        replace_if(crocket_less(room, crocket_min(self.distance, scene.distance)),
                   CROCKET_ALL(found), CROCKET_ALL(tilted));
    return found;
}

/* The first coordinate that is past a limit. */
static crocket_scalar find_coordinate(const planner *p, crocket_array q) {
    crocket_scalar first = crocket_u32(p->trace, NO_INDEX);
    for (int c = (int)p->n - 1; c >= 0; c--) {
        const crocket_joint_info *joint =
            crocket_robot_coordinate(crocket_trace_robot(p->trace), c);
        first = crocket_select(is_between(joint->lower, q.at[c], joint->upper), first,
                               crocket_u32(p->trace, (uint32_t)c));
    }
    return first;
}

/* ---- Outputs ---- */

void output_plan_status(crocket_trace *trace, failure f) {
    static const int statuses[] = {
        [CROCKET_CAUSE_NONE] = CROCKET_PLAN_SOLVED,
        [CROCKET_CAUSE_BUDGET] = CROCKET_PLAN_NOT_FOUND,
        [CROCKET_CAUSE_OUT_OF_REACH] = CROCKET_PLAN_BAD_END,
        [CROCKET_CAUSE_PAST_LIMIT] = CROCKET_PLAN_BAD_END,
        [CROCKET_CAUSE_HITS_SCENE] = CROCKET_PLAN_BAD_END,
        [CROCKET_CAUSE_HITS_ITSELF] = CROCKET_PLAN_BAD_END,
        [CROCKET_CAUSE_TILTED] = CROCKET_PLAN_BAD_END,
        [CROCKET_CAUSE_INVALID] = CROCKET_PLAN_INVALID,
        [CROCKET_CAUSE_CANNOT_STOP] = CROCKET_PLAN_BAD_END,
        [CROCKET_CAUSE_TOO_HEAVY] = CROCKET_PLAN_NOT_FOUND,
    };
    output_u32(trace, "status",
               pick_number(trace, statuses, sizeof statuses / sizeof *statuses, f.is->cause));
}

void output_blame(const planner *p, failure f) {
    crocket_trace *trace = p->trace;
    crocket_scalar none = crocket_u32(trace, NO_INDEX);
    finding found = {
        f.is->cause,
        crocket_select(has_cause(f, CROCKET_CAUSE_PAST_LIMIT), find_coordinate(p, f.q), none),
        none};
    crocket_if(has_cause(f, NOT_FREE), CROCKET_ALL(found));
    crocket_suggest_rounds(trace, 0.001);
    found = find_contact(p, f);
    crocket_if_end(trace, CROCKET_ALL(found));

    output_u32(trace, "cause", found.cause);
    output_u32(trace, "where", f.is->where);
    output_pair(trace, "pair", found.first, found.second);
}
