/* Grids from depth images and clouds on the CPU, against brute force. */
#include "helpers/views.h"
#include "suites.h"

static const double origin[3];

static double between(const double *a, const double *b) {
    return sqrt((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
                (a[2] - b[2]) * (a[2] - b[2]));
}

static void use_cloud(grid_rig *rig, const double *points, size_t count) {
    crocket_cloud cloud = {sizeof cloud, points, CROCKET_SAMPLE_F64, .count = count};
    rig->update.clouds = arena_copy(test_memory, &cloud, 1, sizeof cloud);
    rig->update.cloud_count = 1;
}

static void use_images(grid_rig *rig, const crocket_depth_image *images, size_t count) {
    rig->update.images = images;
    rig->update.image_count = count;
}

/* Declares x, y and z. */
#define FOR_EACH_POINT(rig)                                                                        \
    for (int z = 0; z < (rig)->shape[2]; z++)                                                      \
        for (int y = 0; y < (rig)->shape[1]; y++)                                                  \
            for (int x = 0; x < (rig)->shape[0]; x++)

static size_t count_occupied(const grid_rig *rig) {
    size_t count = 0;
    FOR_EACH_POINT (rig)
        count += rig_value(rig, x, y, z) <= 0;
    return count;
}

static void random_point_in(const grid_rig *rig, uint64_t *seed, double *point) {
    double cells[3];
    for (int i = 0; i < 3; i++)
        cells[i] = random_between(seed, 1e-6, rig->shape[i] - 1 - 1e-6);
    rig_to_world(rig, cells, point);
}

/* ---- The transform ---- */

/* Of cells, which are those from `low` to before `high`. */
typedef struct {
    int low[3], high[3];
} block;

static int squared_to_blocks(const block *blocks, int count, const int at[3]) {
    int least = INT32_MAX;
    for (const block *b = blocks; b < blocks + count; b++) {
        int sum = 0;
        for (int i = 0; i < 3; i++) {
            int gap = (int)fmax(fmax(b->low[i] - at[i], at[i] - b->high[i]), 0);
            sum += gap * gap;
        }
        least = sum < least ? sum : least;
    }
    return least;
}

/* In cells. */
static double expected_value(const grid_rig *rig, const int *squares, int range, const int at[3]) {
    int own = squares[(at[2] * rig->shape[1] + at[1]) * rig->shape[0] + at[0]];
    double square = fmin(own, range * range) - 0.75;
    if (own)
        return square < 3 ? square / sqrt(3) : sqrt(square);
    int depth = range * range;
    FOR_EACH_POINT (rig) {
        int d = (x - at[0]) * (x - at[0]) + (y - at[1]) * (y - at[1]) + (z - at[2]) * (z - at[2]);
        depth = *squares++ && d < depth ? d : depth;
    }
    return square / sqrt(3) - (sqrt(depth) - 1);
}

/* A cloud with a point in each cell of the blocks. */
static void fill_blocks(grid_rig *rig, const block *blocks, int count, uint64_t seed) {
    VECTOR(double) points = {0};
    for (const block *b = blocks; b < blocks + count; b++)
        for (int z = b->low[2]; z < b->high[2]; z++)
            for (int y = b->low[1]; y < b->high[1]; y++)
                for (int x = b->low[0]; x < b->high[0]; x++) {
                    double cells[3] = {x, y, z}, point[3];
                    for (int i = 0; i < 3; i++)
                        cells[i] += random_between(&seed, 0.01, 0.99);
                    rig_to_world(rig, cells, point);
                    for (int i = 0; i < 3; i++)
                        PUSH(test_memory, points, point[i]);
                }
    use_cloud(rig, points.at, points.count / 3);
}

START_TEST(every_value_is_that_of_brute_force) {
    static const struct {
        int cells[3], range, blocks, longest;
    } cases[] = {{{1, 1, 1}, 5, 1, 1},       {{20, 17, 23}, 40, 6, 7},   {{70, 9, 12}, 11, 5, 9},
                 {{31, 32, 3}, 2, 9, 8},     {{32, 7, 8}, 9, 0, 0},      {{400, 1, 2}, 170, 1, 380},
                 {{2, 400, 1}, 170, 1, 380}, {{1, 2, 400}, 170, 1, 380}, {{2, 190, 40}, 170, 1, 1},
                 {{63, 20, 20}, 17, 30, 2}};
    uint64_t seed = 1 + (uint64_t)_i;
    const double h = 0.01;
    const int *cells = cases[_i].cells, count = cases[_i].blocks, range = cases[_i].range;
    grid_rig rig = make_rig(cells, h, _i % 2 ? CROCKET_F32 : CROCKET_F64, seed);
    block blocks[30];
    for (block *b = blocks; b < blocks + count; b++)
        for (int i = 0; i < 3; i++) {
            b->low[i] = (int)random_between(&seed, 0, cells[i]);
            b->high[i] =
                (int)fmin(b->low[i] + random_between(&seed, 1, cases[_i].longest), cells[i]);
        }
    fill_blocks(&rig, blocks, count, seed);
    map_on_cpu(make_mapper((crocket_mapper_options){.range = range < 170 ? range * h : 9}), &rig);

    int *squares = NEW(test_memory, int, rig.value_count), *next = squares;
    FOR_EACH_POINT (&rig)
        *next++ = squared_to_blocks(blocks, count, (int[]){x, y, z});
    FOR_EACH_POINT (&rig) {
        double expected = expected_value(&rig, squares, range, (int[]){x, y, z}) - 1.0 / 256,
               got = rig_value(&rig, x, y, z) / h;
        if (!(fabs(got - expected) < 1e-4))
            ck_abort_msg("(%d, %d, %d) has %g cells, not %g", x, y, z, got, expected);
    }
}
END_TEST

START_TEST(the_interpolation_is_a_close_lower_bound) {
    uint64_t seed = 20 + (uint64_t)_i;
    const size_t count = (size_t[]){1, 2, 8, 60}[_i];
    const double h = 0.02;
    grid_rig rig = make_rig((int[]){14, 12, 11}, h, CROCKET_F32, seed);
    double(*points)[3] = arena_zeroed(test_memory, count + 2, sizeof *points);
    for (size_t i = 0; i < count; i++)
        random_point_in(&rig, &seed, points[i]);
    points[count][1] = NAN;
    points[count + 1][2] = INFINITY;
    use_cloud(&rig, *points, count + 2);
    map_on_cpu(make_mapper((crocket_mapper_options){.range = 1}), &rig);
    for (size_t draw = 0; draw < 20000; draw++) {
        double at[3], exact = INFINITY;
        random_point_in(&rig, &seed, at);
        if (draw < count)
            memcpy(at, points[draw], sizeof at);
        for (size_t i = 0; i < count; i++)
            exact = fmin(exact, between(at, points[i]));
        double got = rig_distance(&rig, at);
        if (!(got < exact && (exact < 3.5 * h || got > exact - 3.5 * h)))
            ck_abort_msg("%g for %g", got, exact);
    }
}
END_TEST

START_TEST(a_point_counts_up_to_one_cell_outside_the_box) {
    const crocket_mapper *mapper = make_mapper((crocket_mapper_options){0});
    grid_rig rig = make_rig((int[]){4, 4, 4}, 0.1, CROCKET_F32, 3);
    for (int k = 0; k < 12; k++) {
        double cells[3] = {2.5, 2.5, 2.5}, point[3], beyond = k % 2 ? 1.01 : 0.99;
        cells[k / 4] = k & 2 ? 4 + beyond : -beyond;
        rig_to_world(&rig, cells, point);
        use_cloud(&rig, point, 1);
        map_on_cpu(mapper, &rig);
        ck_assert_uint_eq(count_occupied(&rig), k % 2 ? 0 : 8);
    }
}
END_TEST

/* ---- Shadows ---- */

/* For a point in the box: whether each corner of its cell is occupied. */
static bool is_cell_occupied(const grid_rig *rig, const double *point) {
    double local[3];
    int at[3];
    to_local(&rig->obstacle, point, local);
    for (int i = 0; i < 3; i++)
        at[i] = (int)(local[i] / rig->spacing + (rig->shape[i] - 1) / 2.0);
    for (int k = 0; k < 8; k++)
        if (rig_value(rig, at[0] + (k & 1), at[1] + (k >> 1 & 1), at[2] + (k >> 2)) > 0)
            return false;
    return true;
}

/* Invalid, but for single pixels and a few patches, at depths about `distance`. */
static crocket_depth_image speckled_image(const grid_rig *rig, const double *pose, size_t width,
                                          double distance, uint64_t seed) {
    crocket_depth_image image = flat_image(rig, pose, width, width * 3 / 4, 0);
    float *depths = (float *)image.depths;
    for (int k = 0; k < 24; k++) {
        size_t side = k < 3 ? 5 : 1,
               u = (size_t)random_between(&seed, 0, (double)(width - side + 1)),
               v = (size_t)random_between(&seed, 0, (double)(image.height - side + 1));
        double depth = distance * random_between(&seed, 0.1, 1.2);
        for (size_t i = 0; i < side * side; i++)
            depths[(v + i / side) * width + u + i % side] = (float)(depth + 0.003 * (double)i);
    }
    return image;
}

static void expect_shadows_occupied(const grid_rig *rig, const crocket_depth_image *image,
                                    const double *pose, uint64_t seed) {
    const float *depths = image->depths;
    size_t inside = 0;
    for (size_t i = 0; i < image->width * image->height; i++)
        for (int draw = 0; depths[i] > 0 && draw < 1000; draw++) {
            double point[3], behind = draw ? random_between(&seed, 0, 1) : 0;
            size_t u = i % image->width, v = i / image->width;
            unproject(image, pose, (double)u + random_between(&seed, -0.5, 0.5),
                      (double)v + random_between(&seed, -0.5, 0.5), depths[i] + behind * behind,
                      point);
            double distance = rig_distance(rig, point);
            if (!isnan(distance) && !is_cell_occupied(rig, point))
                ck_abort_msg("%g behind the pixel (%zu, %zu) is %g", behind, u, v, distance);
            inside += distance < 0;
        }
    ck_assert_uint_gt(inside, 100);
}

/* To the nearest ray that starts at a pixel's point, less the pixel's own width there. */
static double distance_to_shadows(const crocket_depth_image *image, const double *pose,
                                  const double *point) {
    const float *depths = image->depths;
    double least = INFINITY;
    for (size_t v = 0; v < image->height; v++)
        for (size_t u = 0; u < image->width; u++, depths++) {
            if (!(*depths > 0))
                continue;
            double step[3], nearest[3], along = 0;
            unproject(image, pose, (double)u, (double)v, 1, step);
            for (int i = 0; i < 3; i++)
                along += (step[i] - pose[i]) * (point[i] - pose[i]);
            along = fmax(along / pow(between(step, pose), 2), *depths);
            unproject(image, pose, (double)u, (double)v, along, nearest);
            least = fmin(least, between(point, nearest) - along * M_SQRT1_2 / image->fx);
        }
    return least;
}

/* From pixels that are wider than a cell to cells that cover the image, with the camera inside. */
START_TEST(even_the_shadow_of_one_pixel_is_occupied_and_little_else) {
    static const struct {
        size_t width;
        double distance;
    } cases[] = {{16, 0.8}, {48, 0.5}, {101, 0.4}, {64, 0.15}, {400, 0.1}, {333, 0.3}};
    const double h = 0.02, distance = cases[_i].distance;
    const uint64_t seed = 40 + (uint64_t)_i;
    grid_rig rig = make_rig((int[]){25, 22, 19}, h, CROCKET_F32, seed);
    const double *pose = looking_at((double[]){0.6 * distance, 0, 0.8 * distance}, origin, seed);
    crocket_depth_image image = speckled_image(&rig, pose, cases[_i].width, distance, seed);
    use_images(&rig, &image, 1);
    map_on_cpu(make_mapper((crocket_mapper_options){0}), &rig);
    expect_shadows_occupied(&rig, &image, pose, seed);
    FOR_EACH_POINT (&rig) {
        double point[3];
        rig_to_world(&rig, (double[]){x, y, z}, point);
        if (image.width < 200 && rig_value(&rig, x, y, z) <= 0 && between(point, pose) > 10 * h &&
            distance_to_shadows(&image, pose, point) > 3 * h)
            ck_abort_msg("(%d, %d, %d) is occupied", x, y, z);
    }
}
END_TEST

START_TEST(invalid_pixels_are_no_obstacles) {
    const float invalid[] = {0, NAN, INFINITY, -INFINITY, -0.4F, 0.299F, 0.501F, 3e38F};
    const crocket_mapper *mapper = make_mapper((crocket_mapper_options){0});
    grid_rig rig = make_rig((int[]){12, 12, 12}, 0.1, CROCKET_F32, 0);
    crocket_depth_image image =
        flat_image(&rig, looking_at((double[]){0, 0, 0.4}, origin, 1), 8, 6, 0);
    image.min_depth = 0.3;
    image.max_depth = 0.5;
    memcpy((float *)image.depths, invalid, sizeof invalid);
    use_images(&rig, &image, 1);
    map_on_cpu(mapper, &rig);
    ck_assert_uint_eq(count_occupied(&rig), 0);
    for (int end = 0; end < 2; end++) {
        image.depths = (uint16_t[48]){[20] = end ? 500 : 300};
        image.type = CROCKET_SAMPLE_U16;
        image.unit = 0.001;
        map_on_cpu(mapper, &rig);
        ck_assert_uint_gt(count_occupied(&rig), 8);
    }
}
END_TEST

/* One camera looks down at a wall at z = 0.2, and another looks along x, below it. */
START_TEST(only_a_camera_that_sees_hidden_space_frees_it) {
    const crocket_mapper *mapper = make_mapper((crocket_mapper_options){0});
    grid_rig rig = make_rig((int[]){30, 30, 30}, 0.02, CROCKET_F64, 0);
    const double *side = looking_at((double[]){-1, 0, 0}, origin, 2), on_wall[] = {0, 0, 0.2};
    crocket_depth_image images[] = {
        flat_image(&rig, looking_at((double[]){0, 0, 1}, origin, 1), 80, 60, 0.8F),
        flat_image(&rig, side, 80, 60, 1.15F)};
    use_images(&rig, images, 1);
    map_on_cpu(mapper, &rig);
    ck_assert(rig_distance(&rig, origin) < rig_distance(&rig, (double[]){0, 0, 0.1}));
    ck_assert_double_lt(rig_distance(&rig, origin), -0.15);
    map_on_cpu(make_mapper((crocket_mapper_options){.hidden_is_free = true}), &rig);
    ck_assert_double_gt(rig_distance(&rig, origin), 0.17);
    ck_assert_double_lt(rig_distance(&rig, on_wall), 0);

    use_images(&rig, images, 2);
    map_on_cpu(mapper, &rig);
    ck_assert_double_gt(rig_distance(&rig, origin), 0.1);
    ck_assert_double_lt(rig_distance(&rig, on_wall), 0);
    ck_assert_double_lt(rig_distance(&rig, (double[]){0.2, 0, 0}), 0);

    double unseen[3];
    ((float *)images[1].depths)[30 * 80 + 40] = NAN;
    unproject(&images[1], side, 40, 30, 1, unseen);
    map_on_cpu(mapper, &rig);
    ck_assert_double_lt(rig_distance(&rig, unseen), 0);

    images[1].fx = images[1].fy = 400;
    map_on_cpu(mapper, &rig);
    for (int v = 0; v < 120; v++) {
        unproject(&images[1], side, v % 2 ? -0.6 : 79.6, v / 2.0, 1, unseen);
        ck_assert(is_cell_occupied(&rig, unseen));
    }
}
END_TEST

/* ---- The robot ---- */

/* Two spheres that turn about z, and a frame beyond them. */
static const crocket_robot *swinging_arm(void) {
    return parse_robot(
        "<robot name='r'><link name='base'/><link name='hand'/><link name='arm'>"
        "<collision><origin xyz='0.1 0 0'/><geometry><sphere radius='0.06'/></geometry></collision>"
        "<collision><origin xyz='0.2 0 0'/><geometry><sphere radius='0.01'/></geometry></collision>"
        "</link><joint name='j' type='continuous'><parent link='base'/><child link='arm'/>"
        "<axis xyz='0 0 1'/></joint><joint name='w' type='fixed'><parent link='arm'/>"
        "<child link='hand'/><origin xyz='-0.15 0 0'/></joint></robot>",
        NULL);
}

enum { CUTOUTS = 5 };
static const double turn = 0.7;

/* The arm's spheres, two shapes of this type in its hand and one in the world; and their rows. */
static void place_cutouts(grid_rig *rig, int type, crocket_obstacle *in_world) {
    static const crocket_geometry types[] = {CROCKET_SPHERE, CROCKET_BOX, CROCKET_CAPSULE,
                                             CROCKET_CYLINDER};
    const double c = cos(turn), s = sin(turn), cq = cos(turn / 2), sq = sin(turn / 2);
    const double b = type == 1 ? 0.03 : 0, half = type ? 0.07 : 0;
    const double rows[3][11] = {{type, 0.04, b, half, 0, 0, 0, 3, 4, 0, 0},
                                {type, 0.04, b, half, 0.1, -0.2, 0, 1, 2, 3, 4},
                                {type, 0.04, b, half, 0, 0, 0.15, 1, 0, 0, 0}};
    in_world[0] = (crocket_obstacle){.position = {0.1 * c, 0.1 * s}, .radius = 0.06};
    in_world[1] = (crocket_obstacle){.position = {0.2 * c, 0.2 * s}, .radius = 0.01};
    in_world[2] = (crocket_obstacle){.position = {-0.15 * c, -0.15 * s},
                                     .quaternion = {3 * cq, 4 * cq, 4 * sq, 3 * sq}};
    in_world[3] = (crocket_obstacle){.position = {0.1, -0.2}, .quaternion = {1, 2, 3, 4}};
    in_world[4] =
        (crocket_obstacle){.position = {-0.15 * c, -0.15 * s, 0.15}, .quaternion = {cq, 0, 0, sq}};
    for (crocket_obstacle *o = in_world + 2; o < in_world + CUTOUTS; o++) {
        o->geometry = types[type];
        o->radius = 0.04;
        memcpy(o->half_extents, &rows[0][1], sizeof o->half_extents);
    }
    rig->update.q = as_reals(rig, &turn, 1);
    rig->update.held = as_reals(rig, *rows, 33);
}

static const crocket_mapper *arm_mapper(double padding) {
    return make_mapper(
        (crocket_mapper_options){.robot = swinging_arm(),
                                 .held_frames = (const char *[]){"hand", NULL, "hand"},
                                 .held_count = 3,
                                 .padding = padding});
}

static double distance_to_cutouts(const crocket_obstacle *cutouts, const double *point) {
    double least = INFINITY;
    for (int i = 0; i < CUTOUTS; i++)
        least = fmin(least, distance_to(&cutouts[i], point));
    return least;
}

START_TEST(points_within_the_padding_are_taken_out_and_hide_nothing) {
    uint64_t seed = 60 + (uint64_t)_i;
    const crocket_mapper *mapper = arm_mapper(0.03);
    grid_rig rig = make_rig((int[]){5, 5, 5}, 0.2, _i % 2 ? CROCKET_F32 : CROCKET_F64, seed);
    crocket_obstacle cutouts[CUTOUTS];
    place_cutouts(&rig, _i, cutouts);
    for (int kept = 0, removed = 0; kept < 40 || removed < 40;) {
        double point[3], eye[3];
        for (int i = 0; i < 3; i++)
            eye[i] = (point[i] = random_between(&seed, -0.3, 0.3)) + 0.5;
        double beyond = distance_to_cutouts(cutouts, point) - 0.03;
        if (fabs(beyond) > 0.003 || fabs(beyond) < 1e-5)
            continue;
        crocket_depth_image image =
            flat_image(&rig, looking_at(eye, point, seed), 1, 1, sqrtf(0.75F));
        image.cx = image.cy = 0;
        use_cloud(&rig, point, (kept + removed) % 2);
        use_images(&rig, &image, 1 - (kept + removed) % 2);
        map_on_cpu(mapper, &rig);
        ck_assert_int_eq(count_occupied(&rig) > 0, beyond > 0);
        *(beyond > 0 ? &kept : &removed) += 1;
    }
}
END_TEST

START_TEST(the_robot_is_free_where_it_stands_in_hidden_space) {
    uint64_t seed = 70 + (uint64_t)_i;
    const double h = 0.02, padding = _i % 2 ? 0.05 : 0, cleared = fmax(padding, 1.75 * h);
    grid_rig rig = make_rig((int[]){36, 35, 34}, h, CROCKET_F32, seed);
    crocket_obstacle cutouts[CUTOUTS];
    place_cutouts(&rig, _i, cutouts);
    crocket_depth_image wall =
        flat_image(&rig, looking_at((double[]){0, 0, 3}, origin, 1), 8, 6, 1);
    use_images(&rig, &wall, 1);
    map_on_cpu(arm_mapper(padding), &rig);
    for (int i = 0; i < 2; i++)
        ck_assert_double_gt(rig_distance(&rig, cutouts[i].position), cutouts[i].radius);
    for (int draw = 0; draw < 30000; draw++) {
        double point[3];
        random_point_in(&rig, &seed, point);
        double gap = distance_to_cutouts(cutouts, point), got = rig_distance(&rig, point);
        if ((gap < 0 && got < -gap) || (gap > cleared + 1.74 * h && got > 0))
            ck_abort_msg("%g from the robot, the grid has %g", gap, got);
    }
}
END_TEST

/* ---- Poses and arguments ---- */

START_TEST(each_form_of_pose_and_layout_of_samples_gives_the_same_grid) {
    static const double columns[] = {0.1, 0.2, -0.5, 0, 1, 0, -1, 0, 0, 0, 0, 1},
                        quaternion[] = {2, 0, 0, 2, 0.1, 0.2, -0.5},
                        matrix[] = {0, -1, 0, 0.1, 1, 0, 0, 0.2, 0, 0, 1, -0.5, 0, 0, 0, 1};
    const crocket_mapper *mapper = make_mapper((crocket_mapper_options){0});
    grid_rig rig = make_rig((int[]){20, 20, 20}, 0.04, CROCKET_F64, 5);
    crocket_depth_image image = speckled_image(&rig, columns, 16, 0.5, 1);
    use_images(&rig, &image, 1);
    map_on_cpu(mapper, &rig);
    const void *expected = arena_copy(test_memory, rig.update.table, rig.table_bytes, 1);

    double flipped[16][12];
    for (int i = 0; i < 16 * 12; i++)
        flipped[i % 16][11 - i / 16] = 4.0 * ((const float *)image.depths)[i];
    image.depths = &flipped[0][11];
    image.type = CROCKET_SAMPLE_F64;
    image.unit = 0.25;
    memcpy(image.strides, (int64_t[]){-1, 12}, sizeof image.strides);
    for (image.pose_form = 0; image.pose_form <= CROCKET_POSE_MATRIX; image.pose_form++) {
        image.pose = (const double *[]){columns, quaternion, matrix}[image.pose_form];
        EXPECT_OK(crocket_scenes_write(rig.update.scenes, rig.precision, rig.update.table));
        map_on_cpu(mapper, &rig);
        ck_assert(memcmp(rig.update.table, expected, rig.table_bytes) == 0);
    }
}
END_TEST

START_TEST(what_is_not_valid_makes_everything_occupied) {
    const crocket_mapper *mapper = arm_mapper(0);
    grid_rig rig = make_rig((int[]){9, 8, 7}, 0.1, CROCKET_F64, 1);
    crocket_obstacle cutouts[CUTOUTS];
    place_cutouts(&rig, 1, cutouts);
    crocket_depth_image image =
        flat_image(&rig, looking_at((double[]){0, 0, 1}, origin, 1), 4, 3, 0);
    use_images(&rig, &image, 1);
    double *q = (double *)rig.update.q, *held = (double *)rig.update.held,
           *pose = (double *)image.pose,
           *grid = (double *)rig.update.table +
                   (crocket_scenes_span(rig.update.scenes, 1)->first_row + 1) * CROCKET_SCENE_WIDTH;
    const struct {
        double *place, value;
    } faults[] = {{q, NAN},        {q, 2e4},         {pose, NAN},     {pose + 1, INFINITY},
                  {pose + 11, 1},  {pose + 11, -2},  {pose + 4, NAN}, {held, 4},
                  {held + 12, -1}, {held + 26, NAN}, {held + 29, 0},  {grid + 2, NAN},
                  {grid + 5, NAN}, {grid + 16, 0}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        map_on_cpu(mapper, &rig);
        ck_assert_uint_eq(count_occupied(&rig), 0);
        double good = *faults[i].place;
        *faults[i].place = faults[i].value;
        map_on_cpu(mapper, &rig);
        ck_assert_msg(count_occupied(&rig) == rig.value_count, "fault %zu", i);
        *faults[i].place = good;
    }
}
END_TEST

static void expect_refusal(const crocket_mapper *mapper, const crocket_grid_update *update,
                           const char *cause) {
    crocket_run_options options = {sizeof options, .backend = CROCKET_CPU};
    ck_assert_int_eq(crocket_mapper_update(mapper, &options, update), CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(), cause);
}

#define EXPECT_REFUSAL(change, cause)                                                              \
    do {                                                                                           \
        crocket_depth_image image = good;                                                          \
        crocket_grid_update update = rig.update;                                                   \
        update.images = &image;                                                                    \
        (change);                                                                                  \
        expect_refusal(mapper, &update, cause);                                                    \
    } while (0)

START_TEST(a_faulty_update_is_refused_with_its_cause) {
    const crocket_mapper *mapper = make_mapper((crocket_mapper_options){0});
    grid_rig rig = make_rig((int[]){3, 3, 3}, 0.1, CROCKET_F32, 1);
    const crocket_depth_image good =
        flat_image(&rig, looking_at((double[]){0, 0, 1}, origin, 1), 4, 3, 1);
    rig.update.image_count = 1;
    EXPECT_REFUSAL(image.width = 0, "image 0: a side has 1 to 8192 pixels");
    EXPECT_REFUSAL(image.height = 8193, "a side has");
    EXPECT_REFUSAL(image.type = CROCKET_SAMPLE_U16, "need a `unit`");
    EXPECT_REFUSAL(image.unit = -1, "the unit");
    EXPECT_REFUSAL(image.fy = 0, "fx and fy");
    EXPECT_REFUSAL(image.cx = NAN, "cx and cy");
    EXPECT_REFUSAL(image.max_depth = -1, "max_depth");
    EXPECT_REFUSAL(image.depths = NULL, "depths");
    EXPECT_REFUSAL(image.size = 0, "size");
    EXPECT_REFUSAL(update.image_count = 0, "needs an image or a cloud");
    EXPECT_REFUSAL(update.cloud_count = 16, "at most 16");
    EXPECT_REFUSAL(update.scene = 0, "not an obstacle of scene 0");
    EXPECT_REFUSAL(update.scene = 2, "not an obstacle of scene 2");
    EXPECT_REFUSAL(update.q = origin, "no robot");
    EXPECT_REFUSAL(update.held = origin, "no held shapes");
    EXPECT_REFUSAL(update.table = NEW(test_memory, char, rig.table_bytes),
                   "does not have the grid");
    mapper = arm_mapper(0);
    EXPECT_REFUSAL(update.held = origin, "q");

    const crocket_mapper_options faulty[] = {
        {sizeof *faulty, .padding = -1},
        {sizeof *faulty, .range = NAN},
        {sizeof *faulty, .held_frames = (const char *[]){"hand"}, .held_count = 1},
        {sizeof *faulty, swinging_arm(), .held_frames = (const char *[]){"foot"}, .held_count = 1},
        {sizeof *faulty, .robot = load_robot("robots/ur5.urdf", NULL)}};
    for (size_t i = 0; i < COUNT_OF(faulty); i++) {
        crocket_mapper *made;
        ck_assert_int_ne(crocket_mapper_create(&faulty[i], &made), CROCKET_OK);
        EXPECT_CONTAINS(crocket_last_error(), ((const char *[]){"padding", "range", "needs a robot",
                                                                "foot", "sphere"})[i]);
    }
}
END_TEST

void add_camera_tests(TCase *to) {
    tcase_add_loop_test(to, every_value_is_that_of_brute_force, 0, 10);
    tcase_add_loop_test(to, the_interpolation_is_a_close_lower_bound, 0, 4);
    tcase_add_test(to, a_point_counts_up_to_one_cell_outside_the_box);
    tcase_add_loop_test(to, even_the_shadow_of_one_pixel_is_occupied_and_little_else, 0, 6);
    tcase_add_test(to, invalid_pixels_are_no_obstacles);
    tcase_add_test(to, only_a_camera_that_sees_hidden_space_frees_it);
    tcase_add_loop_test(to, points_within_the_padding_are_taken_out_and_hide_nothing, 0, 4);
    tcase_add_loop_test(to, the_robot_is_free_where_it_stands_in_hidden_space, 0, 4);
    tcase_add_test(to, each_form_of_pose_and_layout_of_samples_gives_the_same_grid);
    tcase_add_test(to, what_is_not_valid_makes_everything_occupied);
    tcase_add_test(to, a_faulty_update_is_refused_with_its_cause);
}
