#include "helpers/collider_trace.h"

#include "frontend/algorithms/simulation/convex.h"

typedef struct {
    struct {
        crocket_transform pose;
        crocket_vec3 size;
        crocket_scalar kind, asset;
    } shapes[2];
    crocket_scalar margin;
} traced_pair;

_Static_assert((int)GEOM_KINDS == (int)SHAPE_KINDS, "the two lists of kinds differ");

test_field field_in(const crocket_robot *robot, int field) {
    const mechanism_height_field *f = &robot_mechanism(robot)->height_fields.at[field];
    return (test_field){f->rows, f->columns, f->size, f->heights};
}

test_mesh mesh_in(const crocket_robot *robot, int mesh) {
    const mechanism_mesh *m = &robot_mechanism(robot)->meshes.at[mesh];
    return (test_mesh){m->vertex_count, m->vertices};
}

bool has_collider(int first, int second) {
    return first <= second && convex_collider(first, second);
}

/* Sets the kinds that share this collider, and gives a bool: whether the pair is of those. */
static crocket_scalar gather_kinds(const collider_choice *choice, collider *collide,
                                   placed_shape shapes[2]) {
    crocket_scalar kinds = crocket_add(times(shapes[0].actual_kind, SHAPE_KINDS),
                                       shapes[1].actual_kind),
                   is_among = crocket_less(kinds, crocket_like(kinds, 0));
    for (int both = 0; both < SHAPE_KINDS * SHAPE_KINDS; both++) {
        int first = both / SHAPE_KINDS, second = both % SHAPE_KINDS;
        if (!(choice->firsts >> first & choice->seconds >> second & 1) || first > second ||
            convex_collider(first, second) != collide)
            continue;
        shapes[0].kinds |= 1U << first;
        shapes[1].kinds |= 1U << second;
        is_among = crocket_or(is_among, crocket_equal(kinds, crocket_like(kinds, both)));
    }
    return is_among;
}

static void try_collider(const simulator *sim, const collider_choice *choice, collider *collide,
                         traced_pair pair, touch *touches) {
    placed_shape shapes[2];
    for (int i = 0; i < 2; i++)
        shapes[i] = (placed_shape){.pose = pair.shapes[i].pose,
                                   pair.shapes[i].size,
                                   crocket_cast(pair.shapes[i].asset, CROCKET_U32),
                                   .actual_kind = crocket_cast(pair.shapes[i].kind, CROCKET_U32)};
    crocket_scalar is_chosen = gather_kinds(choice, collide, shapes);
    if (!shapes[0].kinds)
        return;
    crocket_array state = crocket_array_view(touches, TEST_TOUCHES * sizeof *touches);
    crocket_if(is_chosen, state);
    touch_list found = collide(sim, shapes[0], shapes[1], pair.margin);
    for (int i = 0; i < found.count; i++)
        touches[i] = found.at[i];
    crocket_if_end(sim->trace, state);
}

void trace_colliders(crocket_trace *trace, void *context) {
    static const shape_kind one_of_each[][2] = {{SHAPE_PLANE, SHAPE_MESH},
                                                {SHAPE_HEIGHT_FIELD, SHAPE_SPHERE},
                                                {SHAPE_HEIGHT_FIELD, SHAPE_CAPSULE},
                                                {SHAPE_HEIGHT_FIELD, SHAPE_MESH},
                                                {SHAPE_CAPSULE, SHAPE_BOX},
                                                {SHAPE_BOX, SHAPE_BOX},
                                                {SHAPE_MESH, SHAPE_MESH}};
    const collider_choice *choice = context;
    simulator sim = {trace, robot_mechanism(crocket_trace_robot(trace)),
                     .hulls = new_hull_tables(trace)};
    traced_pair pair;
    assign(CROCKET_ALL(pair), crocket_input(trace, "pair", CROCKET_ALL(pair).count));
    if (choice->radius) {
        pair.shapes[0].asset = crocket_real(trace, choice->field);
        pair.shapes[1].size.at[0] = crocket_real(trace, choice->radius);
        pair.margin = crocket_real(trace, 0);
    }
    touch touches[TEST_TOUCHES];
    crocket_set_zero(trace, CROCKET_ALL(touches));
    for (int i = 0; i < TEST_TOUCHES; i++)
        touches[i].distance = crocket_real(trace, NO_TOUCH);
    for (size_t c = 0; c < COUNT_OF(one_of_each); c++)
        try_collider(&sim, choice, convex_collider(one_of_each[c][0], one_of_each[c][1]), pair,
                     touches);
    crocket_output(trace, "touches", CROCKET_ALL(touches));
}
