/* Plans a model's collisions, and finds each step's contacts. */
#include "frontend/algorithms/simulation/pairs.h"

#include "frontend/trace/unset_matrix.h"

enum { LEAST_USUAL_CAPACITY = 32, MOST_USUAL_CAPACITY = 512, MOST_CAPACITY = 4096 };

/* ---- The plan ---- */

/* Enough for a robot that has fallen, or for objects in a heap. */
static int usual_capacity(const mechanism *model, const collision_plan *plan) {
    int capacity = 16;
    for (int f = 0; f < plan->frame_count; f++) {
        const mechanism_body *body = &model->bodies.at[plan->frame_bodies[f]];
        if (body->last_dof >= 0)
            capacity += model->joints.at[body->first_joint].kind == JOINT_FREE ? 8 : 2;
    }
    capacity = capacity < LEAST_USUAL_CAPACITY ? LEAST_USUAL_CAPACITY : capacity;
    return capacity > MOST_USUAL_CAPACITY ? MOST_USUAL_CAPACITY : capacity;
}

static list_bounds bound_list(const simulator *sim, const collision_plan *plan) {
    const mechanism *model = sim->model;
    list_bounds bounds = {.may_touch = TRACE_NEW(sim->trace, bool, model->bodies.count)};
    int possible = 0;
    for (int p = 0; p < plan->listed.count; p++) {
        const shape_pairing *pair = &plan->listed.at[p];
        int moving = 0;
        for (int side = 0; side < 2; side++) {
            int body = plan->shapes[pair->shapes[side]].geom->body;
            bounds.may_touch[body] = true;
            moving += model->bodies.at[body].last_dof >= 0;
        }
        bounds.may_be_mutual |= moving == 2;
        if (pair->surface.condim > bounds.most_condim)
            bounds.most_condim = pair->surface.condim;
        possible += pair->touch_count;
    }
    int wanted = (int)crocket_trace_count(sim->trace, "contacts", 1, MOST_CAPACITY,
                                          (unsigned)usual_capacity(model, plan));
    bounds.capacity = possible < wanted && !(plan->scene && possible) ? possible : wanted;
    return bounds;
}

collision_plan *plan_collisions(const simulator *sim) {
    crocket_trace *trace = sim->trace;
    collision_plan *plan = TRACE_NEW(trace, collision_plan, 1);
    bool has_scene = crocket_trace_switch(trace, "obstacles") || is_given(trace, "scene");
    choose_pairs(sim, plan, has_scene);
    bound_shapes(sim, plan);
    plan->own = tile_own_pairs(trace, plan);
    plan->scene = has_scene ? plan_scene(sim, plan) : NULL;
    plan->bounds = bound_list(sim, plan);
    size_t rows = (size_t)plan->bounds.capacity;
    if (rows) {
        plan->touches =
            unset_matrix(trace, CROCKET_REAL, rows, sizeof(touch) / sizeof(crocket_scalar));
        plan->touch_pairs = unset_matrix(trace, CROCKET_U32, rows, 1);
    }
    return plan;
}

list_bounds bounds_of_list(const simulator *sim) {
    return sim->collisions->bounds;
}

/* ---- Slots ---- */

static placed_shape place_geom(const kinematics *at, const mechanism_geom *geom) {
    crocket_trace *trace = at->sim->trace;
    return (placed_shape){geom->kind, world_pose(at, geom->body, &geom->placement),
                          constant_vector(trace, geom->size),
                          .asset = crocket_u32(trace, geom->asset < 0 ? 0 : (uint32_t)geom->asset)};
}

static void fill_slots(const kinematics *at, found_contacts *found) {
    const simulator *sim = at->sim;
    const collision_plan *plan = sim->collisions;
    found->slots = TRACE_NEW(sim->trace, slot_contact, plan->slotted.count * MOST_TOUCHES + 1);
    for (int p = 0; p < plan->slotted.count; p++) {
        const shape_pairing *pair = &plan->slotted.at[p];
        placed_shape first = place_geom(at, plan->shapes[pair->shapes[0]].geom);
        placed_shape second = place_geom(at, plan->shapes[pair->shapes[1]].geom);
        touch_list list =
            collide_pair(sim, pair, first, second, crocket_real(sim->trace, reach_of(pair)));
        for (int i = 0; i < list.count; i++)
            found->slots[found->slot_count++] = (slot_contact){p, list.at[i]};
    }
}

/* ---- The list ---- */

/* One more than the pairs, so that a table can name a pair that is none. */
static void clear_marks(contact_search *search) {
    search->marks = crocket_matrix_new(search->trace, CROCKET_U32,
                                       (size_t)words_for(search->plan->listed.count + 1), 1);
}

static crocket_scalar collide_if(crocket_scalar has_marks, const contact_search *search, int first,
                                 crocket_scalar count) {
    crocket_if(has_marks, CROCKET_ALL(count));
    crocket_suggest_rounds(search->trace, 0.1);
    count = collide_marked(search, first, search->plan->listed.count, count);
    crocket_if_end(search->trace, CROCKET_ALL(count));
    return count;
}

static crocket_scalar list_own(contact_search *search, first_tests tests, crocket_scalar count) {
    clear_marks(search);
    crocket_scalar has_marks = mark_own_pairs(search, tests);
    count = collide_marked(search, 0, search->plan->ground_count, count);
    return collide_if(has_marks, search, search->plan->ground_count, count);
}

static crocket_scalar list_round(contact_search *search, first_tests tests, crocket_scalar is_own,
                                 crocket_scalar obstacle, crocket_scalar count) {
    crocket_scalar has_marks = is_own;
    clear_marks(search);
    place_obstacle(search, obstacle);
    crocket_if(is_own, CROCKET_ALL(has_marks));
    mark_own_pairs(search, tests);
    crocket_else(search->trace, CROCKET_ALL(has_marks));
    has_marks = mark_obstacle_pairs(search);
    crocket_if_end(search->trace, CROCKET_ALL(has_marks));
    return collide_if(has_marks, search, 0, count);
}

/* The first round is for the model's own pairs, and each other for an obstacle. */
static crocket_scalar list_with_scene(contact_search *search, first_tests tests,
                                      crocket_scalar count) {
    crocket_trace *trace = search->trace;
    const struct scene_plan *scene = search->plan->scene;
    traced_capsule all = bound_for_scene(search);
    crocket_scalar one = crocket_u32(trace, 1);
    crocket_scalar round =
        crocket_loop(crocket_add(obstacle_count(scene), one), CROCKET_ALL(count));
    crocket_scalar is_own = crocket_less(round, one),
                   obstacle = crocket_sub(crocket_max(round, one), one);
    crocket_if(crocket_select(is_own, tests.has_any, may_reach_obstacle(scene, obstacle, all)),
               CROCKET_ALL(count));
    count = list_round(search, tests, is_own, obstacle, count);
    crocket_if_end(trace, CROCKET_ALL(count));
    crocket_loop_end(trace, CROCKET_ALL(count));
    return count;
}

/* Gives how many contacts there are, even if they did not all fit. */
static crocket_scalar fill_list(const kinematics *at) {
    const collision_plan *plan = at->sim->collisions;
    crocket_trace *trace = at->sim->trace;
    contact_search search = {trace, at->sim, plan,
                             .poses = TRACE_NEW(trace, crocket_transform, plan->frame_count)};
    for (int f = 0; f < plan->frame_count; f++)
        search.poses[f] = world_pose(at, plan->frame_bodies[f], &identity_pose);
    first_tests tests = test_first(&search);

    crocket_scalar count = crocket_u32(trace, 0);
    crocket_if(
        crocket_or(tests.has_any, crocket_constant(trace, CROCKET_BOOL, plan->scene != NULL)),
        CROCKET_ALL(count));
    search.frames = unset_matrix(trace, CROCKET_REAL, (size_t)plan->frame_count,
                                 CROCKET_ALL(*search.poses).count);
    for (int f = 0; f < plan->frame_count - (plan->scene != NULL); f++)
        store_frame(&search, f);
    count = plan->scene ? list_with_scene(&search, tests, count) : list_own(&search, tests, count);
    crocket_if_end(trace, CROCKET_ALL(count));
    return count;
}

found_contacts find_contacts(const kinematics *at) {
    crocket_trace *trace = at->sim->trace;
    int capacity = at->sim->collisions->bounds.capacity;
    found_contacts found = {0};
    fill_slots(at, &found);
    crocket_scalar count =
        capacity && !crocket_trace_failed(trace) ? fill_list(at) : crocket_u32(trace, 0);
    found.listed_count = at_most(count, capacity);
    found.has_overflowed = crocket_less(crocket_u32(trace, (uint32_t)capacity), count);
    return found;
}

touch listed_touch(const simulator *sim, crocket_scalar number, crocket_scalar *pair) {
    touch found;
    crocket_array parts = CROCKET_ALL(found);
    for (uint32_t i = 0; i < parts.count; i++)
        parts.at[i] = crocket_read(sim->collisions->touches, number, crocket_u32(sim->trace, i));
    *pair = entry(sim->collisions->touch_pairs, number);
    return found;
}
