/* Which geoms may touch, by MuJoCo's filters, and which of those pairs get slots. */
#include "frontend/algorithms/simulation/pairs.h"

#include "frontend/algorithms/simulation/convex.h"

#include <stdlib.h>

/* More contacts with the fixed ground are listed, since slots cost their time in every step. */
enum { MOST_SLOTS = 12 };

enum { MOST_PAIRS = 1 << 16 };

static const char *const shape_names[SHAPE_KINDS] = {
    "plane", "height field", "sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh",
};

/* An obstacle is a geom of the world body with MJCF's defaults. */
static const mechanism_geom *new_stand_in(crocket_trace *trace, int stand_in) {
    static const shape_kind kinds[STAND_INS] = {
        [AS_PLANE] = SHAPE_PLANE,       [AS_SPHERE] = SHAPE_SPHERE, [AS_CAPSULE] = SHAPE_CAPSULE,
        [AS_CYLINDER] = SHAPE_CYLINDER, [AS_BOX] = SHAPE_BOX,       [AS_ASSET] = SHAPE_MESH,
    };
    mechanism_geom *geom = TRACE_NEW(trace, mechanism_geom, 1);
    *geom = (mechanism_geom){.kind = kinds[stand_in],
                             .placement = identity_pose,
                             .asset = -1,
                             .contype = 1,
                             .conaffinity = 1,
                             .surface = default_surface};
    return geom;
}

/* ---- Sets of unordered pairs of numbers ---- */

typedef struct {
    size_t count;
    uint64_t *keys;
} pair_set;

static uint64_t key_of(int a, int b) {
    return a < b ? (uint64_t)a << 32 | (uint64_t)b : (uint64_t)b << 32 | (uint64_t)a;
}

static int compare_keys(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static bool set_has(pair_set set, int a, int b) {
    uint64_t key = key_of(a, b);
    return bsearch(&key, set.keys, set.count, sizeof key, compare_keys) != NULL;
}

/* ---- The filters ---- */

typedef struct {
    crocket_trace *trace;
    const mechanism *model;
    collision_plan *plan;
    int *welds; /* by body: the first body of those that it is welded to */
    pair_set excluded, given;
    pairing_list pairs; /* only counted while it has no room */
} chooser;

static void read_sets(chooser *c) {
    const mechanism *model = c->model;
    c->excluded = (pair_set){model->exclusions.count,
                             TRACE_NEW(c->trace, uint64_t, model->exclusions.count + 1)};
    c->given =
        (pair_set){model->pairs.count, TRACE_NEW(c->trace, uint64_t, model->pairs.count + 1)};
    for (size_t i = 0; i < c->excluded.count; i++)
        c->excluded.keys[i] =
            key_of(model->exclusions.at[i].bodies[0], model->exclusions.at[i].bodies[1]);
    for (size_t i = 0; i < c->given.count; i++)
        c->given.keys[i] = key_of(model->pairs.at[i].geoms[0], model->pairs.at[i].geoms[1]);
    qsort(c->excluded.keys, c->excluded.count, sizeof(uint64_t), compare_keys);
    qsort(c->given.keys, c->given.count, sizeof(uint64_t), compare_keys);
}

static bool can_move_apart(const chooser *c, int a, int b) {
    const mechanism_body *bodies = c->model->bodies.at;
    return c->welds[a] != c->welds[b] && (bodies[a].last_dof >= 0 || bodies[b].last_dof >= 0);
}

static bool hangs_from(const chooser *c, int child, int parent) {
    return c->welds[child] && c->welds[parent] &&
           c->welds[c->model->bodies.at[c->welds[child]].parent] == c->welds[parent];
}

static bool passes_filters(const chooser *c, int first, int second) {
    const mechanism_geom *a = c->plan->shapes[first].geom, *b = c->plan->shapes[second].geom;
    if (!(a->contype & b->conaffinity) && !(b->contype & a->conaffinity))
        return false;
    if (c->model->options.filters_parents &&
        (hangs_from(c, a->body, b->body) || hangs_from(c, b->body, a->body)))
        return false;
    return can_move_apart(c, a->body, b->body) && !set_has(c->excluded, a->body, b->body) &&
           !set_has(c->given, first, second);
}

static bool is_asset(const chooser *c, int shape) {
    return shape == (int)c->model->geoms.count + AS_ASSET;
}

static void choose_collider(const chooser *c, shape_pairing *pair) {
    shape_kind first = c->plan->shapes[pair->shapes[0]].geom->kind,
               second = c->plan->shapes[pair->shapes[1]].geom->kind;
    pair->touch_count = 1;
    if (is_asset(c, pair->shapes[1]))
        return;
    pair->closed = closed_form_of(first, second);
    pair->general = pair->closed.collide ? NULL : convex_collider(first, second);
    pair->touch_count = pair->general ? convex_touch_count(first, second) : pair->closed.count;
    if (!pair->touch_count)
        crocket_trace_fail(c->trace, CROCKET_UNSUPPORTED, "a %s cannot collide with a %s",
                           shape_names[first], shape_names[second]);
}

static void add_pair(chooser *c, int first, int second, int given) {
    const mechanism_geom *a = c->plan->shapes[first].geom, *b = c->plan->shapes[second].geom;
    if (is_ground(&c->plan->shapes[first]) && is_ground(&c->plan->shapes[second]))
        return;
    if (is_asset(c, first) && b->kind != SHAPE_SPHERE)
        return; /* scene_contacts.c says that the world is not valid */
    if (c->pairs.at) {
        bool swaps = a->kind != b->kind ? a->kind > b->kind : a->body > b->body;
        shape_pairing *pair = &c->pairs.at[c->pairs.count];
        *pair = (shape_pairing){{swaps ? second : first, swaps ? first : second},
                                given,
                                .surface = given < 0 ? mixed_surface(a, b)
                                                     : c->model->pairs.at[given].surface};
        choose_collider(c, pair);
    }
    c->pairs.count++;
}

static bool has_bits(const collision_shape *shape) {
    return shape->geom->contype || shape->geom->conaffinity;
}

/* In each pair that passes the filters one geom moves, so the work grows only with those. */
static void add_all_pairs(chooser *c) {
    const mechanism *model = c->model;
    for (int p = 0; p < (int)model->pairs.count; p++) {
        const int *geoms = model->pairs.at[p].geoms;
        if (can_move_apart(c, model->geoms.at[geoms[0]].body, model->geoms.at[geoms[1]].body))
            add_pair(c, geoms[0], geoms[1], p);
        else if (c->pairs.at)
            crocket_trace_warn(c->trace, "a <pair> whose geoms no joint moves apart has no force, "
                                         "and its contacts are not looked for");
    }
    const collision_shape *shapes = c->plan->shapes;
    for (int b = 0; b < (int)model->geoms.count && c->pairs.count <= MOST_PAIRS; b++) {
        if (!has_bits(&shapes[b]) || model->bodies.at[shapes[b].geom->body].last_dof < 0)
            continue;
        for (int a = 0; a < c->plan->shape_count; a++)
            if ((a < b || model->bodies.at[shapes[a].geom->body].last_dof < 0) &&
                passes_filters(c, a, b))
                add_pair(c, a, b, -1);
    }
}

/* ---- Shapes and frames ---- */

static void weld_shapes(chooser *c) {
    const mechanism *model = c->model;
    pose *in_weld = TRACE_NEW(c->trace, pose, model->bodies.count);
    c->welds = TRACE_NEW(c->trace, int, model->bodies.count);
    for (int b = 0; b < (int)model->bodies.count; b++) {
        const mechanism_body *body = &model->bodies.at[b];
        bool is_first = !b || body->joint_count || body->mocap >= 0;
        c->welds[b] = is_first ? b : c->welds[body->parent];
        in_weld[b] = is_first ? identity_pose : pose_mul(in_weld[body->parent], body->placement);
    }
    c->plan->shapes = TRACE_NEW(c->trace, collision_shape, c->plan->shape_count + 1);
    for (int s = 0; s < c->plan->shape_count; s++) {
        int stand_in = s - (int)model->geoms.count;
        const mechanism_geom *geom =
            stand_in < 0 ? &model->geoms.at[s] : new_stand_in(c->trace, stand_in);
        c->plan->shapes[s] =
            (collision_shape){geom, .is_obstacle = stand_in >= 0,
                              .placement = pose_mul(in_weld[geom->body], geom->placement)};
    }
}

/* Only those that a listed pair needs. */
static void number_frames(const chooser *c, bool has_scene) {
    collision_plan *plan = c->plan;
    int *frames = TRACE_NEW(c->trace, int, c->model->bodies.count);
    plan->frame_bodies = TRACE_NEW(c->trace, int, c->model->bodies.count + 1);
    plan->frame_count = 1;
    for (int i = 0; i < 2 * plan->listed.count; i++) {
        collision_shape *shape = &plan->shapes[plan->listed.at[i / 2].shapes[i % 2]];
        int weld = c->welds[shape->geom->body];
        if (weld && !frames[weld]) {
            frames[weld] = plan->frame_count++;
            plan->frame_bodies[frames[weld]] = weld;
        }
        shape->frame = frames[weld];
    }
    for (int s = (int)c->model->geoms.count; s < plan->shape_count; s++)
        plan->shapes[s].frame = plan->frame_count;
    plan->frame_count += has_scene;
}

/* ---- Slots and groups ---- */

/* Other colliders are too long for a copy in each slot. */
static bool suits_slots(const chooser *c, const shape_pairing *pair) {
    const collision_shape *first = &c->plan->shapes[pair->shapes[0]];
    return is_ground(first) && !first->is_obstacle && !c->welds[first->geom->body] &&
           (pair->closed.collide || c->plan->shapes[pair->shapes[1]].geom->kind == SHAPE_SPHERE);
}

/* A sphere at the end of a limb is the likeliest shape to touch, and the cheapest. */
static bool is_foot_on_ground(const chooser *c, const shape_pairing *pair) {
    const mechanism_geom *geom = c->plan->shapes[pair->shapes[1]].geom;
    int next = c->model->bodies.at[geom->body].last_dof + 1;
    return suits_slots(c, pair) && geom->kind == SHAPE_SPHERE &&
           (next == c->model->nv || c->model->dofs.at[next].parent != next - 1);
}

typedef bool pair_test(const chooser *c, const shape_pairing *pair);

static bool fits_slots(const chooser *c, pair_test *wanted) {
    int slots = 0;
    for (int p = 0; p < c->pairs.count; p++)
        slots += wanted(c, &c->pairs.at[p]) ? c->pairs.at[p].touch_count : 0;
    return slots <= MOST_SLOTS;
}

static bool share_collider(const shape_pairing *a, const shape_pairing *b) {
    return a->closed.collide == b->closed.collide && a->general == b->general;
}

/* Moves the pairs that are left, and that have a ground or else none, to the list. */
static void list_groups(const chooser *c, bool *is_taken, bool with_ground) {
    pairing_list *listed = &c->plan->listed;
    for (int p = 0; p < c->pairs.count; p++) {
        const shape_pairing *leader = &c->pairs.at[p];
        if (is_taken[p] || is_ground(&c->plan->shapes[leader->shapes[0]]) != with_ground)
            continue;
        for (int q = p; q < c->pairs.count; q++) {
            const shape_pairing *pair = &c->pairs.at[q];
            if (is_taken[q] || !share_collider(leader, pair) ||
                is_ground(&c->plan->shapes[pair->shapes[0]]) != with_ground)
                continue;
            is_taken[q] = true;
            listed->at[listed->count] = *pair;
            listed->at[listed->count++].group = p;
        }
    }
}

static void divide_pairs(const chooser *c) {
    collision_plan *plan = c->plan;
    bool *is_taken = TRACE_NEW(c->trace, bool, c->pairs.count + 1);
    pair_test *wanted = fits_slots(c, suits_slots) ? suits_slots : is_foot_on_ground;
    bool fits = fits_slots(c, wanted);
    plan->slotted.at = TRACE_NEW(c->trace, shape_pairing, MOST_SLOTS);
    for (int p = 0; p < c->pairs.count && fits; p++) {
        is_taken[p] = wanted(c, &c->pairs.at[p]);
        if (is_taken[p])
            plan->slotted.at[plan->slotted.count++] = c->pairs.at[p];
    }
    plan->listed.at = TRACE_NEW(c->trace, shape_pairing, c->pairs.count + 1);
    list_groups(c, is_taken, true);
    plan->ground_count = plan->listed.count;
    list_groups(c, is_taken, false);
}

void choose_pairs(const simulator *sim, collision_plan *plan, bool has_scene) {
    chooser c = {sim->trace, sim->model, .plan = plan};
    plan->shape_count = (int)sim->model->geoms.count + (has_scene ? STAND_INS : 0);
    weld_shapes(&c);
    read_sets(&c);
    if (sim->model->options.has_contacts)
        add_all_pairs(&c);
    if (c.pairs.count > MOST_PAIRS) {
        crocket_trace_fail(c.trace, CROCKET_UNSUPPORTED,
                           "more than %d pairs of geoms may touch; leave some out with contype, "
                           "conaffinity or <exclude>",
                           MOST_PAIRS);
        return;
    }
    c.pairs = (pairing_list){0, TRACE_NEW(c.trace, shape_pairing, c.pairs.count + 1)};
    if (sim->model->options.has_contacts)
        add_all_pairs(&c);
    if (crocket_trace_failed(c.trace))
        return;
    divide_pairs(&c);
    number_frames(&c, has_scene);
}
