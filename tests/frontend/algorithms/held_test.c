/* What frames hold: which pairs are checked, and exact shapes against plain geometry. */
#include "suites.h"

enum { SHAPE_WIDTH = 11 };

#define BALL(xyz)                                                                                  \
    "<collision><origin xyz='" xyz "'/><geometry><sphere radius='.1'/></geometry></collision>"
#define LINK(name, xyz) "<link name='" name "'>" BALL(xyz) "</link>"
#define JOINT(type, parent, child, more)                                                           \
    "<joint name='to_" child "' type='" type "'><parent link='" parent "'/><child link='" child    \
    "'/>" more "</joint>"

/* clang-format off */
/* Every frame is at the origin at rest. The left hand has sliding jaws, and the right linked ones. */
static const char two_arms[] =
    "<robot name='r'>" LINK("base", "0 0 -1") LINK("torso", "0 0 0") LINK("head", "0 0 1")
    LINK("left", "1 0 0") LINK("l1", "2 0 0") LINK("l2", "3 0 0")
    LINK("right", "-1 0 0") LINK("r1", "-2 0 0") LINK("r2", "-3 0 0") LINK("tip", "-4 0 0")
    JOINT("continuous", "base", "torso", "") JOINT("continuous", "torso", "head", "")
    JOINT("continuous", "torso", "left", "") JOINT("continuous", "torso", "right", "")
    JOINT("prismatic", "left", "l1", "") JOINT("prismatic", "left", "l2", "")
    JOINT("continuous", "right", "r1", "") JOINT("continuous", "right", "r2", "<mimic joint='to_r1'/>")
    JOINT("continuous", "r2", "tip", "<mimic joint='to_r1'/>") "</robot>";
/* clang-format on */

static problems at_rest(const crocket_robot *robot, const char *settings) {
    problems set = problems_in(make_kernel(robot, "collision_distance+collision_check", settings),
                               random_scenes((size_t[]){0}, 1, 1), 1, 0);
    memset(set.values[0], 0, port_width(&set, "q") * sizeof(double));
    return set;
}

/* A small object, as a sphere or as a box, is put in the middle of each link in turn. */
START_TEST(only_its_holders_may_touch_an_object) {
    static const struct {
        const char *settings, *holders, *lock;
    } cases[] = {
        {"attach=torso", "torso ", NULL},
        {"attach=base", "base ", NULL},
        {"attach=left", "left l1 l2 ", NULL},
        {"attach=right", "right r1 r2 tip ", NULL},
        {"attach=l1", "l1 ", NULL},
        {"attach=head,holder=left", "head left ", NULL},
        {"attach=head,attach=l1,holder=left,holder=torso", "head torso ", NULL},
        {"attach=head", "head torso ", "to_head"},
        {"attach=left,moving=left", "left l1 l2 ", NULL},
        {"attach=torso,moving=left", "base torso head right r1 r2 tip ", "to_torso"},
    };
    const bool is_box = _i % 2;
    const char *holders = cases[_i / 2].holders, *lock = cases[_i / 2].lock;
    const crocket_robot *robot =
        parse_robot(two_arms, &(crocket_robot_options){.size = sizeof(crocket_robot_options),
                                                       .locks = &(crocket_lock){lock, 0},
                                                       .lock_count = !!lock});
    problems set = at_rest(robot, arena_printf(test_memory, "tier=thread,%s,%s",
                                               cases[_i / 2].settings, is_box ? "held=1" : ""));
    double *row = port_values(&set, is_box ? "held" : "attached"), *position = row + 4 * is_box;
    const crocket_collider_info *own;
    for (int i = 0; (own = crocket_robot_collider(robot, i)); i++) {
        const char *name =
            arena_printf(test_memory, "%s ", crocket_robot_link(robot, own->link)->name);
        memcpy(position, own->position, sizeof own->position);
        if (port_width(&set, is_box ? "held" : "attached") > SHAPE_WIDTH / (is_box ? 1 : 2))
            position[is_box ? SHAPE_WIDTH + 1 : 5] = 5; /* the second frame's, out of the way */
        problems got = on_cpu(set);
        bool holds = strstr(holders, name);
        ck_assert_msg(*port_values(&got, "free") == holds, "%s", name);
        if (!holds)
            ck_assert_double_eq_tol(*port_values(&got, "self_distance"),
                                    -0.1 - row[1 + 2 * !is_box], 1e-12);
    }
}
END_TEST

START_TEST(two_frames_objects_are_checked_against_each_other) {
    problems set = at_rest(parse_robot(two_arms, NULL),
                           "attach=left,attach=right,attached=1,held=1,closest=yes,tier=thread");
    static const double spheres[] = {0, 2, 0, .1, 0, 4, 0, .1},
                        boxes[] = {CROCKET_BOX, .1, .1, .1, 0, 6, 0, 1, 0, 0, 0,
                                   CROCKET_BOX, .1, .1, .1, 0, 8, 0, 1, 0, 0, 0};
    for (int k = 0; k < 4; k++) { /* one of the right's moves onto one of the left's */
        memcpy(port_values(&set, "attached"), spheres, sizeof spheres);
        memcpy(port_values(&set, "held"), boxes, sizeof boxes);
        *(k % 2 ? port_values(&set, "held") + 16 : port_values(&set, "attached") + 5) =
            k / 2 ? 6.15 : 2.15;
        problems got = on_cpu(set);
        int left = 10 + k / 2 * 2, right = 11 + k % 2 * 2;
        ck_assert_double_eq(*port_values(&got, "free"), 0);
        ck_assert_double_eq_tol(*port_values(&got, "self_distance"), -0.05, 1e-12);
        expect_within("pair", port_values(&got, "self_pair"),
                      (double[]){fmin(left, right), fmax(left, right)}, 2, 0);
    }
}
END_TEST

/* ---- Exact shapes. A floating link without spheres holds one at its origin. ---- */

static const crocket_robot *carrier(void) {
    return parse_robot(
        "<robot name='r'><link name='hand'/></robot>",
        &(crocket_robot_options){.size = sizeof(crocket_robot_options), .floating_base = true});
}

/* The furthest that an obstacle, placed in the world, reaches along a unit vector. */
static double reach_along(const crocket_obstacle *o, const double *n) {
    crocket_obstacle turned = *o;
    double local[3], center = 0;
    memset(turned.position, 0, sizeof turned.position);
    to_local(&turned, n, local);
    for (int i = 0; i < 3; i++)
        center += o->position[i] * n[i];
    double axial = fabs(local[2]) * o->half_extents[2];
    switch (o->geometry) {
    case CROCKET_SPHERE: return center + o->radius;
    case CROCKET_CAPSULE: return center + o->radius + axial;
    case CROCKET_CYLINDER: return center + o->radius * hypot(local[0], local[1]) + axial;
    default:
        return center + fabs(local[0]) * o->half_extents[0] + fabs(local[1]) * o->half_extents[1] +
               axial;
    }
}

static double gap_along(const crocket_obstacle *a, const crocket_obstacle *b, double *n) {
    double length = hypot(hypot(n[0], n[1]), n[2]);
    for (int i = 0; i < 3; i++)
        n[i] /= length;
    return -reach_along(a, (double[]){-n[0], -n[1], -n[2]}) - reach_along(b, n);
}

/* The widest gap along any direction, by a random climb from many starts. It can fall a little
 * short, since it crawls along the ridges that edges make. */
static double widest_gap(const crocket_obstacle *a, const crocket_obstacle *b, uint64_t seed) {
    double widest = -INFINITY;
    for (int start = 0; start < 6; start++) {
        double best[3] = {0}, gap = -INFINITY;
        for (int i = 0; i < 3000; i++) {
            double n[3], step = pow(10, random_between(&seed, -1.0 - i / 600.0, 0.5 - i / 900.0));
            for (int k = 0; k < 3; k++)
                n[k] = best[k] + step * random_between(&seed, -1, 1);
            double tried = gap_along(a, b, n);
            if (tried > gap)
                gap = tried, memcpy(best, n, sizeof n);
        }
        widest = fmax(widest, gap);
    }
    return widest;
}

static void write_shape(const crocket_obstacle *o, double *row) {
    bool is_box = o->geometry == CROCKET_BOX;
    const double numbers[SHAPE_WIDTH] = {
        o->geometry, is_box ? o->half_extents[0] : o->radius, is_box ? o->half_extents[1] : 0,
        o->geometry == CROCKET_SPHERE ? 0 : o->half_extents[2], [7] = 1};
    memcpy(row, numbers, sizeof numbers);
}

/* Problem i holds shapes[i] where that lies, in a scene of others[i]. */
static problems carrying(const char *algorithm, const char *settings,
                         const crocket_obstacle *shapes, const crocket_obstacle *others,
                         size_t count) {
    size_t *ones = NEW(test_memory, size_t, count);
    for (size_t i = 0; i < count; i++)
        ones[i] = 1;
    crocket_scenes *scenes = random_scenes(ones, count, 1);
    for (size_t i = 0; i < count; i++)
        EXPECT_OK(crocket_scenes_set(scenes, i, &others[i], 1));
    problems set = problems_in(
        make_kernel(carrier(), algorithm,
                    arena_printf(test_memory, "attach=hand,held=1,tier=thread,skip-shapes=yes,%s",
                                 settings)),
        scenes, count, 0);
    for (size_t i = 0; i < count; i++) {
        const double *r = shapes[i].quaternion, *p = shapes[i].position;
        memcpy(set.values[0] + 7 * i, (double[]){p[0], p[1], p[2], r[1], r[2], r[3], r[0]},
               7 * sizeof(double));
        write_shape(&shapes[i], port_values(&set, "held") + SHAPE_WIDTH * i);
    }
    return set;
}

/* Of every kind against every other. Every third pair has parallel faces. */
static void draw_pairs(size_t count, crocket_obstacle **shapes, crocket_obstacle **others) {
    *shapes = random_obstacles(count, 0.25, 1), *others = random_obstacles(count, 0.25, 2);
    for (size_t i = 0; i < count; i++) {
        (*shapes)[i].geometry = (crocket_geometry)((size_t[]){1, 3, 1, 3, 0, 2}[i / 5 % 6]);
        (*others)[i].geometry = (crocket_geometry)((size_t[]){1, 3, 1, 0, 2}[i % 5]);
        if (i % 3 == 0)
            memcpy((*shapes)[i].quaternion, (*others)[i].quaternion, sizeof(*shapes)->quaternion);
    }
}

START_TEST(distances_of_shapes_are_exact) {
    enum { COUNT = 150 };
    crocket_obstacle *shapes, *others;
    draw_pairs(COUNT, &shapes, &others);
    problems set = carrying("collision_distance", "", shapes, others, COUNT);
    const double *wide = answer(set, "env_distance");
    problems narrow = solved(set, CROCKET_CPU, CROCKET_F32);
    size_t overlapping = 0;
    for (size_t i = 0; i < COUNT; i++) {
        double gap = widest_gap(&shapes[i], &others[i], i);
        bool is_curved =
            shapes[i].geometry == CROCKET_CYLINDER || others[i].geometry == CROCKET_CYLINDER;
        double short_by = gap < 0 && is_curved ? 0.1 * -gap : 1e-9;
        ck_assert_msg(wide[i] >= gap - short_by && wide[i] < gap + 1e-4, "%zu: %.9g, not %.9g", i,
                      wide[i], gap);
        ck_assert_double_eq_tol(port_values(&narrow, "env_distance")[i], wide[i],
                                fmax(short_by, 2e-5));
        overlapping += gap < 0;
    }
    ck_assert(overlapping > COUNT / 5 && overlapping < COUNT * 4 / 5);
}
END_TEST

START_TEST(a_far_shape_has_its_whole_distance) {
    crocket_obstacle box = {.geometry = CROCKET_BOX, .quaternion = {1}, .half_extents = {1, 1, 1}},
                     far = box;
    far.position[0] = 500002;
    problems set = carrying("collision_distance", "", &box, &far, 1);
    ck_assert_double_eq_tol(*answer(set, "env_distance"), 500000, 1e-6);
}
END_TEST

START_TEST(checks_of_shapes_agree_with_their_distances) {
    const size_t count = is_on_real_gpu ? 30000 : 1200;
    crocket_obstacle *shapes, *others;
    draw_pairs(count, &shapes, &others);
    for (size_t i = 0; i < count; i += 7)
        others[i].geometry = CROCKET_PLANE;
    const double *distances =
        answer(carrying("collision_distance", "", shapes, others, count), "env_distance");
    problems set = carrying("collision_check", "margin=yes", shapes, others, count);
    for (int grazes = 0; grazes < 2; grazes++) {
        for (size_t i = 0; i < count; i++)
            port_values(&set, "margin")[2 * i] = fmax(0, distances[i] + (grazes ? 1e-6 : -1e-4));
        problems got = on_any_device(set, CROCKET_F32);
        for (size_t i = 0; i < count; i++)
            ck_assert_msg(port_values(&got, "free")[i] == (!grazes && distances[i] > 0) ||
                              fabs(distances[i]) < 1e-4,
                          "%zu, at %g", i, distances[i]);
    }
}
END_TEST

/* By the pose, which takes --gradient too, and by the shape's own numbers. */
START_TEST(gradients_of_shapes_agree_with_finite_differences) {
    enum { COUNT = 60 };
    crocket_obstacle *shapes, *others;
    draw_pairs(3 * COUNT / 2, &shapes, &others);
    for (size_t i = 0; i < COUNT; i++) { /* parallel faces are a kink, and curved depths inexact */
        shapes[i] = shapes[i + i / 2 + 1], others[i] = others[i + i / 2 + 1];
        shapes[i].position[0] +=
            shapes[i].geometry == CROCKET_CYLINDER || others[i].geometry == CROCKET_CYLINDER;
        others[i].geometry = i % 8 ? others[i].geometry : CROCKET_PLANE;
    }
    problems set = carrying("collision_distance", "gradient=yes,derivative=reverse,of=env_distance",
                            shapes, others, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        port_values(&set, "grad_env_distance")[i] = 1;
    problems got = on_cpu(set);
    static const struct {
        const char *port;
        size_t element;
    } nudges[] = {{"q", 0}, {"q", 2}, {"q", 3}, {"q", 5}, {"held", 1}, {"held", 5}, {"held", 9}};
    for (size_t k = 0; k < COUNT_OF(nudges); k++) {
        size_t width = port_width(&set, nudges[k].port);
        double *values = port_values(&set, nudges[k].port) + nudges[k].element, *sides[2];
        for (int side = 0; side < 3; side++) {
            for (size_t i = 0; i < COUNT; i++)
                values[i * width] += side == 1 ? -2e-5 : 1e-5;
            if (side < 2)
                sides[side] = answer(set, "env_distance");
        }
        const double *slopes =
            port_values(&got, arena_printf(test_memory, "grad_%s", nudges[k].port));
        for (size_t i = 0; i < COUNT; i++)
            ck_assert_double_eq_tol(slopes[i * width + nudges[k].element],
                                    (sides[0][i] - sides[1][i]) / 2e-5, 1e-4);
    }
    for (size_t i = 0; i < COUNT; i++) { /* a shift in the link's axes */
        crocket_obstacle axes = {.quaternion = {0}};
        double expected[3];
        memcpy(axes.quaternion, shapes[i].quaternion, sizeof axes.quaternion);
        to_local(&axes, port_values(&got, "grad_q") + 7 * i, expected);
        expect_within("env_gradient", port_values(&got, "env_gradient") + 6 * i, expected, 3, 1e-9);
    }
}
END_TEST

START_TEST(a_shape_that_is_not_valid_is_never_free) {
    static const double harms[][2] = {{0, CROCKET_CYLINDER},
                                      {0, CROCKET_MESH},
                                      {0, 0.5},
                                      {0, CROCKET_SPHERE},
                                      {1, -1},
                                      {2, 0.1},
                                      {3, NAN},
                                      {5, NAN},
                                      {7, 0}};
    const crocket_obstacle can = {CROCKET_CYLINDER, 0, {0}, {1}, 0.1, .half_extents = {0, 0, 0.1}},
                           far = {CROCKET_BOX, .position = {9, 9, 9}};
    for (size_t h = 0; h < COUNT_OF(harms); h++) {
        problems set = carrying("collision_distance+collision_check", "", &can, &far, 1);
        port_values(&set, "held")[(int)harms[h][0]] = harms[h][1];
        set = on_cpu(set);
        ck_assert_double_eq(*port_values(&set, "free"), h == 0);
        ck_assert_uint_eq(*port_values(&set, "env_distance") == -INFINITY, h > 0);
    }
}
END_TEST

START_TEST(false_derivatives_are_refused) {
    static const char *const cases[][2] = {
        {"collision_distance --attach tool0 --held 1 --gradient", "env_gradient has no derivative"},
        {"collision_distance --attach tool0 --held 1 --gradient --of self_gradient",
         "self_gradient has no"},
        {"collision_edges --fraction", "free_fraction has no derivative"}};
    outcome refused = shell(arena_printf(
        test_memory, "crocket dump robots/ur5_spheres.urdf %s --derivative reverse", cases[_i][0]));
    ck_assert_int_eq(refused.status, 1);
    EXPECT_CONTAINS(refused.err, cases[_i][1]);
}
END_TEST

void add_held_tests(TCase *to) {
    tcase_add_test(to, checks_of_shapes_agree_with_their_distances);
    if (is_on_real_gpu)
        return;
    tcase_add_loop_test(to, only_its_holders_may_touch_an_object, 0, 20);
    tcase_add_test(to, two_frames_objects_are_checked_against_each_other);
    tcase_add_loop_test(to, false_derivatives_are_refused, 0, 3);
    tcase_add_test(to, distances_of_shapes_are_exact);
    tcase_add_test(to, a_far_shape_has_its_whole_distance);
    tcase_add_test(to, gradients_of_shapes_agree_with_finite_differences);
    tcase_add_test(to, a_shape_that_is_not_valid_is_never_free);
}
