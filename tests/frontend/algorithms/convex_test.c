/* The colliders without a closed form, against plain geometry: a search over directions for convex
 * pairs, and every triangle for height fields. test_simulate_convex.py compares with MuJoCo. */
#include "suites.h"

#include "helpers/shape_pairs.h"
#include "helpers/teams.h"

enum { POSES = 24, DIRECTIONS = 150 };

static const double margin = 0.003, depths[] = {0.001, -0.001, 0.0001, 0, 0.004};
static const point up = {{0, 0, 1}};

static const test_touch *collide(collider_choice choice, const test_pair *pairs, size_t count,
                                 crocket_type precision) {
    problems got =
        solved(pair_problems(collider_kernel(choice, NULL), pairs, count), CROCKET_CPU, precision);
    const double *values = port_values(&got, "touches");
    bool is_finite = true;
    for (size_t i = 0; i < count * port_width(&got, "touches"); i++)
        is_finite &= isfinite(values[i]) != 0;
    ck_assert(is_finite);
    return (const test_touch *)values;
}

static const test_touch *deepest_of(const test_touch *touches) {
    const test_touch *deepest = touches;
    for (int i = 1; i < TEST_TOUCHES; i++)
        deepest = touches[i].distance < deepest->distance ? &touches[i] : deepest;
    return deepest;
}

static int count_below(const test_touch *touches, double distance) {
    int count = 0;
    for (int i = 0; i < TEST_TOUCHES; i++)
        count += touches[i].distance < distance;
    return count;
}

static point on_side(const test_touch *touch, int side) {
    return point_along(touch->at, (side - 0.5) * touch->distance, touch->normal);
}

static double support(const test_shape *shape, point direction) {
    return point_dot(farthest_point(shape, direction), direction);
}

/* A lower bound on how far the point is outside. */
static double outside_of(const test_shape *shape, point p, point normal) {
    uint64_t seed = 3;
    double most = point_dot(p, normal) - support(shape, normal);
    for (int i = 0; i < 20; i++) {
        point d = i < 6 ? point_scaled(i % 2 * 2 - 1, shape->axes[i / 2]) : random_unit(&seed);
        most = fmax(most, point_dot(p, d) - support(shape, d));
    }
    return most;
}

static void expect_frame(const test_touch *touch) {
    expect_within("the frame",
                  (double[]){point_length(touch->normal), point_length(touch->tangent),
                             point_dot(touch->normal, touch->tangent)},
                  (double[]){1, 1, 0}, 3, 1e-5);
}

/* ---- Convex pairs ---- */

static double gap_along(const test_pair *pair, point normal) {
    return -support(&pair->shapes[0], normal) - support(&pair->shapes[1], point_scaled(-1, normal));
}

/* The signed distance is the greatest gap along any direction. This tries random ones, and then
 * ever smaller steps from the best. */
static point widest_direction(const test_pair *pair) {
    uint64_t seed = 4;
    point best = up;
    double widest = -INFINITY;
    for (int i = 0; i < 2 * DIRECTIONS; i++) {
        point tried = i < 12 ? point_scaled(i % 2 * 2 - 1, pair->shapes[i / 6].axes[i / 2 % 3])
                             : random_unit(&seed);
        if (i >= DIRECTIONS)
            tried = point_unit(point_along(best, 0.3 * pow(0.95, i - DIRECTIONS), tried));
        double gap = gap_along(pair, tried);
        if (gap > widest)
            widest = gap, best = tried;
    }
    return best;
}

/* Shapes that are not turned at random are also placed in line. The last pair is concentric. */
static test_pair touching_pair(geom_kind first, geom_kind second, unsigned number, uint64_t *seed) {
    test_pair pair = {.margin = margin};
    pair.shapes[0] = random_shape(first, number, seed);
    pair.shapes[1] = random_shape(second, number, seed);
    if (number == POSES - 1)
        return pair;
    point *position = &pair.shapes[1].position, toward = number % 4 ? up : random_unit(seed);
    if (number % 8 >= 4)
        *position = point_scaled(0.02, random_unit(seed));
    *position = point_along(*position, -gap_along(&pair, toward), toward);
    toward = widest_direction(&pair);
    *position = point_along(*position,
                            -gap_along(&pair, toward) - depths[number % COUNT_OF(depths)], toward);
    return pair;
}

/* The distance may miss the deepest point by 1e-3 of a shape's size, in favour of a face's corner.
 * Deep inside round shapes, the search ends within a few percent. */
static void expect_true_contacts(const test_pair *pair, const test_touch *touches, size_t number) {
    const test_touch *deepest = deepest_of(touches);
    double expected = gap_along(pair, widest_direction(pair));
    if (deepest->distance >= margin) {
        ck_assert_msg(expected > margin - 1e-4, "pair %zu: no contact at %g", number, expected);
        return;
    }
    bool is_deep = expected < -0.01;
    double along = gap_along(pair, deepest->normal);
    ck_assert_msg(along > expected - (is_deep ? -0.03 * expected : 2e-5),
                  "pair %zu: the gap along the normal is %g, not %g", number, along, expected);
    ck_assert_msg(deepest->distance > along - 1e-6 && deepest->distance < along + 1e-4,
                  "pair %zu: the distance is %g, not %g", number, deepest->distance, along);
    for (const test_touch *touch = touches; touch < touches + TEST_TOUCHES; touch++) {
        if (touch->distance >= margin)
            continue;
        expect_frame(touch);
        for (int side = 0; side < 2 && !is_deep; side++) {
            double out = outside_of(&pair->shapes[side], on_side(touch, side),
                                    point_scaled(1 - 2 * side, touch->normal));
            ck_assert_msg(out < 1e-4, "pair %zu: a point is %g outside shape %d", number, out,
                          side);
        }
    }
}

/* Floats take the code that all kinds share, and doubles that for the two kinds alone. */
START_TEST(convex_pairs_have_their_true_depth_and_normal) {
    geom_kind first = GEOM_SPHERE + _i;
    test_pair *pairs = NEW(test_memory, test_pair, (size_t)GEOM_KINDS * POSES);
    size_t count = 0;
    uint64_t seed = 5;
    for (int second = first; second < GEOM_KINDS; second++)
        for (unsigned i = 0; i < POSES && has_collider(first, second); i++)
            pairs[count++] = touching_pair(first, second, i, &seed);
    const test_touch *shared =
        collide((collider_choice){ALL_KINDS << GEOM_SPHERE, .seconds = ALL_KINDS}, pairs, count,
                CROCKET_F32);
    for (size_t start = 0; start < count; start += POSES) {
        collider_choice choice = {1U << first, .seconds = 1U << (int)pairs[start].shapes[1].kind};
        const test_touch *own = collide(choice, pairs + start, POSES, CROCKET_F64);
        for (size_t i = 0; i < POSES; i++) {
            expect_true_contacts(&pairs[start + i], shared + (start + i) * TEST_TOUCHES, start + i);
            expect_true_contacts(&pairs[start + i], own + i * TEST_TOUCHES, start + i);
        }
    }
}
END_TEST

static test_shape upright(geom_kind kind, point size, point position) {
    return (test_shape){position, {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}, size, .kind = kind};
}

static test_shape lying(geom_kind kind, point size, point position) {
    return (test_shape){position, {{{0, 1, 0}}, {{0, 0, 1}}, {{1, 0, 0}}}, size, .kind = kind};
}

START_TEST(flat_parts_touch_at_the_corners_of_their_overlap) {
    const point size = {{0.05, 0.05, 0.05}}, above = {{0, 0, 0.099}}, aside = {{0.06, 0, 0.099}};
    const struct {
        test_shape lower, upper;
        int count;
        double middle, reach; /* the overlap's x, and how far its corners are from there */
    } rests[] = {
        {upright(GEOM_BOX, size, zero_point), upright(GEOM_BOX, size, above), 4, 0,
         hypot(0.05, 0.05)},
        {upright(GEOM_BOX, size, zero_point), upright(GEOM_BOX, size, aside), 4, 0.03,
         hypot(0.02, 0.05)},
        {lying(GEOM_CAPSULE, size, zero_point), upright(GEOM_BOX, size, aside), 2, 0.03, 0.02},
        {lying(GEOM_CYLINDER, size, zero_point), upright(GEOM_BOX, size, aside), 2, 0.03, 0.02},
        {lying(GEOM_CAPSULE, size, zero_point), lying(GEOM_CYLINDER, size, aside), 2, 0.03, 0.02},
        {upright(GEOM_CYLINDER, size, zero_point), upright(GEOM_CYLINDER, size, above), 4, 0, 0.05},
    };
    test_pair pairs[COUNT_OF(rests)];
    for (size_t i = 0; i < COUNT_OF(rests); i++)
        pairs[i] = (test_pair){{rests[i].lower, rests[i].upper}, 0};
    unsigned kinds = 1U << GEOM_CAPSULE | 1U << GEOM_CYLINDER | 1U << GEOM_BOX;
    const test_touch *touches =
        collide((collider_choice){kinds, .seconds = kinds}, pairs, COUNT_OF(pairs), CROCKET_F32);
    for (size_t i = 0; i < COUNT_OF(rests); i++, touches += TEST_TOUCHES) {
        ck_assert_int_eq(count_below(touches, 0), rests[i].count);
        point sum = zero_point;
        for (int k = 0; k < rests[i].count; k++) {
            expect_within(
                "the contact",
                (double[]){touches[k].distance, touches[k].at.at[2], touches[k].normal.at[2]},
                (double[]){-0.001, 0.0495, 1}, 3, 1e-5);
            point out = point_minus(touches[k].at, (point){{rests[i].middle, 0, 0.0495}});
            ck_assert_double_eq_tol(point_length(out), rests[i].reach, 1e-5);
            sum = point_along(sum, 1, out);
        }
        ck_assert_double_lt(point_length(sum), 1e-5);
    }
}
END_TEST

START_TEST(a_mesh_meets_a_plane_at_its_lowest_vertices) {
    test_pair pairs[4 * POSES];
    uint64_t seed = 6;
    for (unsigned i = 0; i < COUNT_OF(pairs); i++) {
        pairs[i] = (test_pair){{upright(GEOM_PLANE, zero_point, zero_point)}, margin};
        test_shape *mesh = &pairs[i].shapes[1];
        *mesh = random_shape(GEOM_MESH, i, &seed);
        mesh->position = (point){{3, -2, support(mesh, point_scaled(-1, up)) - depths[i % 5]}};
    }
    const test_touch *touches =
        collide((collider_choice){1, .seconds = ALL_KINDS}, pairs, COUNT_OF(pairs), CROCKET_F32);
    for (unsigned i = 0; i < COUNT_OF(pairs); i++, touches += TEST_TOUCHES) {
        ck_assert_double_eq_tol(deepest_of(touches)->distance, -depths[i % 5], 1e-4);
        if (i % 4 == 1 && pairs[i].shapes[1].asset == 3)
            ck_assert_int_eq(count_below(touches, margin), 4);
        for (int k = 0; k < count_below(touches, margin); k++) {
            ck_assert_double_eq_tol(on_side(&touches[k], 0).at[2], 0, 1e-6);
            ck_assert_double_lt(outside_of(&pairs[i].shapes[1], on_side(&touches[k], 1), up), 1e-6);
        }
    }
}
END_TEST

/* ---- Height fields ---- */

static test_field field_of(int field) {
    return field_in(shape_robot(), field);
}

static point vertex_of(test_field f, int column, int row) {
    return (point){{f.size[0] * (2.0 * column / (f.columns - 1) - 1),
                    f.size[1] * (2.0 * row / (f.rows - 1) - 1),
                    f.size[2] * f.heights[row * f.columns + column]}};
}

static void triangle_of(test_field f, int number, point corners[3]) {
    int is_upper = number % 2, column = number / 2 % (f.columns - 1),
        row = number / 2 / (f.columns - 1);
    corners[0] = vertex_of(f, column, row);
    corners[1] = vertex_of(f, column + 1, row + is_upper);
    corners[2] = vertex_of(f, column + !is_upper, row + 1);
}

static int triangle_count(test_field f) {
    return 2 * (f.rows - 1) * (f.columns - 1);
}

static point normal_of(const point corners[3]) {
    return point_unit(
        point_cross(point_minus(corners[1], corners[0]), point_minus(corners[2], corners[0])));
}

static double distance_to_surface(test_field f, point p) {
    double least = INFINITY;
    for (int t = 0; t < triangle_count(f); t++) {
        point corners[3];
        triangle_of(f, t, corners);
        point normal = normal_of(corners);
        bool is_over = true;
        for (int i = 0; i < 3; i++) {
            point side = point_minus(corners[(i + 1) % 3], corners[i]),
                  from = point_minus(p, corners[i]);
            double part = clamped(point_dot(from, side) / point_dot(side, side), 0, 1);
            least = fmin(least, point_length(point_along(from, -part, side)));
            is_over &= point_dot(point_cross(side, from), normal) >= 0;
        }
        if (is_over)
            least = fmin(least, fabs(point_dot(point_minus(p, corners[0]), normal)));
    }
    return least;
}

static test_pair over_field(int field, test_shape shape) {
    test_pair pair = {{upright(GEOM_HEIGHT_FIELD, zero_point, zero_point), shape}, 0};
    pair.shapes[0].asset = field;
    return pair;
}

/* A small sphere of a known size takes no loop. Some lie over vertices and edges, or the border. */
START_TEST(a_sphere_finds_the_nearest_point_of_a_field) {
    int field = _i % FIELD_COUNT;
    double radius = _i < FIELD_COUNT ? 0.015 : 0.12;
    test_field f = field_of(field);
    test_pair pairs[POSES];
    uint64_t seed = 7;
    for (int i = 0; i < POSES; i++) {
        point center = {
            {random_between(&seed, -0.405, 0.405), random_between(&seed, -0.275, 0.275), 0.5}};
        center.at[0] = i % 3 ? center.at[0] : round(center.at[0] / 0.1) * 0.1;
        center.at[1] = i % 2 ? center.at[1] : round(center.at[1] / 0.09) * 0.09;
        for (int step = 0; step < 12; step++)
            center.at[2] -= distance_to_surface(f, center) - 0.7 * radius;
        pairs[i] = over_field(field, upright(GEOM_SPHERE, zero_point, center));
    }
    const test_touch *touches =
        collide((collider_choice){2, 4, radius, (unsigned)field}, pairs, POSES, CROCKET_F32);
    for (int i = 0; i < POSES; i++, touches += TEST_TOUCHES) {
        double expected = distance_to_surface(f, pairs[i].shapes[1].position) - radius;
        ck_assert_double_eq_tol(fmin(touches->distance, 0), fmin(expected, 0), 1e-6);
        ck_assert(field != RAMP || count_below(touches, 0) == 1);
        for (int k = 0; k < count_below(touches, 0); k++) {
            expect_frame(&touches[k]);
            ck_assert_double_lt(distance_to_surface(f, on_side(&touches[k], 0)), 1e-6);
        }
    }
}
END_TEST

/* How far the shape must rise to clear one triangle: the least that any direction demands. */
static double rise_to_clear(const test_shape *shape, const point corners[3], double enough) {
    point best = normal_of(corners);
    double least = INFINITY;
    uint64_t seed = 8;
    for (int i = 0; i < 2 * DIRECTIONS && least > enough; i++) {
        point tried = point_unit(point_along(best, i ? pow(0.97, i) : 0, random_unit(&seed)));
        double top = fmax(fmax(point_dot(corners[0], tried), point_dot(corners[1], tried)),
                          point_dot(corners[2], tried)),
               rise = (top + support(shape, point_scaled(-1, tried))) / tried.at[2];
        if (tried.at[2] > 0.01 && rise < least)
            least = rise, best = tried;
    }
    return least;
}

/* An upper bound on how far the shape must rise to clear the field. */
static double rise_to_clear_all(test_field f, const test_shape *shape) {
    double most = -1, spans[2][2];
    for (int i = 0; i < 4; i++) {
        point axis = zero_point;
        axis.at[i / 2] = i % 2 * 2 - 1;
        spans[i / 2][i % 2] = farthest_point(shape, axis).at[i / 2];
    }
    for (int t = 0; t < triangle_count(f); t++) {
        point c[3];
        triangle_of(f, t, c);
        bool is_under = true;
        for (int i = 0; i < 2; i++)
            is_under &= c[0].at[i] < spans[i][1] && fmax(c[1].at[i], c[2].at[i]) > spans[i][0];
        if (is_under)
            most = fmax(most, rise_to_clear(shape, c, most));
    }
    return most;
}

/* Lowered from just clear, a shape has a contact, and none much deeper than it has sunk. On the
 * ramp, the seams between triangles give no normal of their own. */
START_TEST(a_shape_that_is_lowered_into_a_field_touches_it) {
    static const double sinks[] = {-0.0001, 0.003, 0.03};
    enum { SHAPES = 12, SINKS = COUNT_OF(sinks) };
    test_pair pairs[SHAPES * SINKS];
    uint64_t seed = 9;
    for (unsigned i = 0; i < SHAPES; i++) {
        test_shape shape = random_shape(GEOM_CAPSULE + _i, i, &seed);
        shape.position = point_scaled(0.08, random_unit(&seed));
        shape.position.at[2] += rise_to_clear_all(field_of((int)i % FIELD_COUNT), &shape);
        for (unsigned k = 0; k < SINKS; k++) {
            pairs[i * SINKS + k] = over_field((int)i % FIELD_COUNT, shape);
            pairs[i * SINKS + k].shapes[1].position.at[2] -= sinks[k];
        }
    }
    const test_touch *touches =
        collide((collider_choice){2, .seconds = 8U << _i}, pairs, COUNT_OF(pairs), CROCKET_F32);
    for (size_t i = 0; i < COUNT_OF(pairs); i++, touches += TEST_TOUCHES) {
        test_field f = field_of((int)pairs[i].shapes[0].asset);
        double sunk = sinks[i % SINKS], depth = -deepest_of(touches)->distance;
        ck_assert_msg(sunk < 0 ? depth <= 0 : depth > 0 && depth < 1.5 * sunk,
                      "shape %zu: a depth of %g", i, depth);
        point corners[3];
        triangle_of(f, 0, corners);
        bool is_ramp = pairs[i].shapes[0].asset == RAMP;
        if (is_ramp && sunk > 0)
            ck_assert_double_eq_tol(depth, sunk * normal_of(corners).at[2], 1e-4);
        for (int k = 0; k < count_below(touches, 0); k++) {
            expect_frame(&touches[k]);
            ck_assert(!is_ramp || point_dot(touches[k].normal, normal_of(corners)) > cos(0.02));
            ck_assert(sunk > 0.01 || distance_to_surface(f, on_side(&touches[k], 0)) < 1e-3);
        }
    }
}
END_TEST

START_TEST(a_field_has_walls_and_a_base) {
    static const struct {
        point center, normal;
    } places[] = {{{{0.449, 0.02, -0.2}}, {{1, 0, 0}}},
                  {{{0.13, -0.319, -0.2}}, {{0, -1, 0}}},
                  {{{0.13, 0.02, -0.549}}, {{0, 0, -1}}}};
    test_pair pairs[COUNT_OF(places) + 1];
    test_shape shape =
        upright(GEOM_SPHERE + _i, (point){{0.05, 0.05, 0.05}}, (point){{0.46, 0, 0}});
    shape.size.at[1] = shape.kind == GEOM_CAPSULE ? 1e-6 : 0.05;
    pairs[COUNT_OF(places)] = over_field(HILLS, shape);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        shape.position = places[i].center;
        pairs[i] = over_field(HILLS, shape);
    }
    const test_touch *touches =
        collide((collider_choice){2, .seconds = 4U << _i}, pairs, COUNT_OF(pairs), CROCKET_F32);
    for (size_t i = 0; i < COUNT_OF(places); i++, touches += TEST_TOUCHES) {
        ck_assert_double_eq_tol(deepest_of(touches)->distance, -0.001, 1e-5);
        expect_within("the normal", deepest_of(touches)->normal.at, places[i].normal.at, 3, 5e-3);
    }
    ck_assert_int_eq(count_below(touches, 0), 0);
}
END_TEST

/* ---- The rest ---- */

START_TEST(shapes_of_any_size_or_place_give_finite_values) {
    static const double scales[][2] = {{1e-4, 1e-4}, {1e3, 1e3}, {1e-3, 1e2}, {1, 1e9}};
    test_pair *pairs = NEW(test_memory, test_pair, COUNT_OF(scales) * GEOM_KINDS * GEOM_KINDS);
    size_t count = 0;
    uint64_t seed = 10;
    for (size_t s = 0; s < COUNT_OF(scales); s++)
        for (int both = 0; both < GEOM_KINDS * GEOM_KINDS; both++) {
            test_pair *pair = &pairs[count];
            for (int side = 0; side < 2; side++) {
                test_shape *shape = &pair->shapes[side];
                *shape = random_shape(side ? both % GEOM_KINDS : both / GEOM_KINDS, (unsigned)both,
                                      &seed);
                shape->size = point_scaled(scales[s][0], shape->size);
                shape->position = point_scaled(0.02 * scales[s][1], random_unit(&seed));
            }
            count += has_collider(both / GEOM_KINDS, both % GEOM_KINDS);
        }
    collide((collider_choice){ALL_KINDS, .seconds = ALL_KINDS}, pairs, count, CROCKET_F32);
}
END_TEST

START_TEST(emitted_colliders_give_the_interpreters_bits) {
    trial_list trials = {0};
    add_collider_trial(&trials, "tier=thread", CROCKET_F32);
    ck_assert_uint_eq(trials.count, 1);
    build_libraries(trials);
    const char *fault = fault_of(trials, 0);
    ck_assert_msg(!fault, "%s", fault);
}
END_TEST

static outcome simulate_mesh(const char *obj, const char *environment) {
    scratch_file("shell.obj", obj);
    scratch_file("m.xml",
                 "<mujoco><asset><mesh name='lid' file='shell.obj' inertia='shell'/></asset>"
                 "<worldbody><geom type='plane' size='1 1 1'/><body><freejoint/>"
                 "<geom type='mesh' mesh='lid'/></body></worldbody></mujoco>");
    return shell(arena_printf(test_memory, "%s crocket dump $T/m.xml simulate", environment));
}

START_TEST(a_mesh_without_a_hull_is_refused) {
    const char *corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 %d\nf 1 2 3\nf 2 4 3\n";
    outcome flat = simulate_mesh(arena_printf(test_memory, corners, 0), "");
    ck_assert_int_eq(flat.status, 1);
    EXPECT_CONTAINS(flat.err, "mesh \"lid\" is flat");
    outcome lacking =
        simulate_mesh(arena_printf(test_memory, corners, 1), "CROCKET_QHULL=$T/absent.so");
    ck_assert_int_eq(lacking.status, 1);
    EXPECT_CONTAINS(lacking.err, "libqhull-dev");
}
END_TEST

void add_convex_tests(TCase *to) {
    tcase_add_loop_test(to, convex_pairs_have_their_true_depth_and_normal, 0,
                        GEOM_KINDS - GEOM_SPHERE);
    tcase_add_test(to, flat_parts_touch_at_the_corners_of_their_overlap);
    tcase_add_test(to, a_mesh_meets_a_plane_at_its_lowest_vertices);
    tcase_add_loop_test(to, a_sphere_finds_the_nearest_point_of_a_field, 0, 2 * FIELD_COUNT);
    tcase_add_loop_test(to, a_shape_that_is_lowered_into_a_field_touches_it, 0,
                        GEOM_KINDS - GEOM_CAPSULE);
    tcase_add_loop_test(to, a_field_has_walls_and_a_base, 0, GEOM_MESH - GEOM_SPHERE);
    tcase_add_test(to, shapes_of_any_size_or_place_give_finite_values);
    tcase_add_test(to, emitted_colliders_give_the_interpreters_bits);
    tcase_add_test(to, a_mesh_without_a_hull_is_refused);
}
