/* The rows of assets, read directly and compared with brute force. */
#include "suites.h"

#include "frontend/model/geometry.h"
#include "frontend/world/asset.h"
#include "helpers/meshes.h"

#include <stdlib.h>

/* Unlike ck_assert_msg, it costs nothing while it holds. */
#define REQUIRE(condition, ...) ((condition) ? (void)0 : ck_abort_msg(__VA_ARGS__))

static uint32_t node_count(const crocket_asset *asset) {
    return (uint32_t)asset->rows[ASSET_NODE_COUNT];
}

static uint32_t leaf_count(const crocket_asset *asset) {
    return node_count(asset) ? 3 * node_count(asset) + 1 : 0;
}

static const float *leaf_row(const crocket_asset *asset, uint32_t leaf) {
    return asset->rows + (1 + (size_t)NODE_ROWS * node_count(asset) + leaf) * SCENE_WIDTH;
}

static test_triangle leaf_triangle(const crocket_asset *asset, uint32_t leaf) {
    test_triangle t;
    memcpy(&t, leaf_row(asset, leaf) + LEAF_CORNERS, sizeof t);
    return t;
}

static bool have_same_rows(const crocket_asset *a, const crocket_asset *b) {
    return a->info.rows == b->info.rows && memcmp((const char *)a->rows, (const char *)b->rows,
                                                  a->info.rows * SCENE_WIDTH * sizeof(float)) == 0;
}

/* ---- The tree ---- */

/* How far the point is beyond the box's faces, along each of its axes. */
static void measure_from_box(const float *box, const float *point, double beyond[3]) {
    const float *turn = box + BOX_TURN;
    pose to_box = pose_from_quaternion((double[]){turn[1], turn[2], turn[3], 1.0 + turn[0]});
    for (int i = 0; i < 3; i++) {
        double along = 0;
        for (int j = 0; j < 3; j++)
            along += to_box.rotation[i][j] * ((double)point[j] - box[BOX_CENTER + j]);
        beyond[i] = fabs(along) - box[BOX_HALF_EXTENTS + i];
    }
}

/* Each box holds all the corners below it, and reaches one along each axis. */
static void check_boxes(const crocket_asset *asset, size_t corners) {
    uint32_t nodes = node_count(asset), end = nodes + leaf_count(asset);
    uint8_t *tight_axes = NEW(test_memory, uint8_t, end);
    for (size_t c = 0; c < corners * leaf_count(asset); c++) {
        const float *corner = leaf_row(asset, c / corners) + LEAF_CORNERS + 3 * (c % corners);
        for (size_t n = nodes + c / corners; n; n = (n - 1) / NODE_CHILDREN) {
            double beyond[3];
            measure_from_box(asset->rows + SCENE_WIDTH + (n - 1) * BOX_WIDTH, corner, beyond);
            for (int i = 0; i < 3; i++) {
                REQUIRE(beyond[i] <= 0, "a corner is %g beyond the box of %zu", beyond[i], n);
                tight_axes[n] |= (beyond[i] > -1e-4) << i;
            }
        }
    }
    for (uint32_t n = 1; n < end; n++)
        REQUIRE(tight_axes[n] == 7, "the box of %u is loose", n);
}

static uint64_t point_hash(const float *p) {
    return hash_doubles(0, (double[]){p[0], p[1], p[2]}, 3);
}

static uint64_t triangle_hash(const test_triangle *t) {
    return point_hash(t->corners[0]) + point_hash(t->corners[1]) + point_hash(t->corners[2]);
}

static int compare_hashes(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static size_t sort_unique(uint64_t *hashes, size_t count) {
    qsort(hashes, count, sizeof *hashes, compare_hashes);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!kept || hashes[i] != hashes[kept - 1])
            hashes[kept++] = hashes[i];
    return kept;
}

static void expect_same_set(uint64_t *got, size_t got_count, uint64_t *given, size_t given_count) {
    size_t count = sort_unique(given, given_count);
    ck_assert_uint_eq(sort_unique(got, got_count), count);
    ck_assert(memcmp(got, given, count * sizeof *got) == 0);
}

START_TEST(a_tree_holds_every_triangle) {
    triangle_soup soup = _i < SAMPLE_MESHES ? sample_mesh(_i).surface : ring_soup(150, 60);
    const crocket_asset *asset = mesh_asset(soup, 0);
    ck_assert(asset->rows[ASSET_KIND] == ASSET_TRIANGLES);
    check_boxes(asset, 3);
    uint64_t *got = NEW(test_memory, uint64_t, leaf_count(asset)),
             *given = NEW(test_memory, uint64_t, soup.count);
    size_t got_count = 0;
    for (uint32_t leaf = 0; leaf < leaf_count(asset); leaf++) {
        test_triangle t = leaf_triangle(asset, leaf);
        /* One that closes a seam has a winding, but no area. */
        bool is_filler =
            leaf_row(asset, leaf)[LEAF_WINDING] != 0 && winding_share(&t, (double[]){1, 2, 3}) == 0;
        if (!is_filler)
            got[got_count++] = triangle_hash(&t);
    }
    for (uint32_t t = 0; t < soup.count; t++)
        given[t] = triangle_hash(&soup.at[t]);
    expect_same_set(got, got_count, given, soup.count);
}
END_TEST

static const size_t cloud_sizes[] = {1, 2, 6, 7, 24, 25, 1000, 20001};

/* The larger lie on a lattice, so that many coordinates tie and some points repeat. */
static float *sample_cloud(size_t count) {
    float *points = random_cloud(count, count);
    for (size_t i = 0; count >= 1000 && i < 3 * count; i++)
        points[i] = roundf(points[i] * 64) / 64;
    return points;
}

START_TEST(a_tree_holds_every_point) {
    size_t count = cloud_sizes[_i];
    const float *points = sample_cloud(count);
    const crocket_asset *asset = cloud_asset(points, count, 0);
    uint32_t held = LEAF_POINTS * leaf_count(asset);
    ck_assert(asset->rows[ASSET_KIND] == ASSET_POINTS && held < count + (size_t)4 * LEAF_POINTS);
    check_boxes(asset, LEAF_POINTS);
    uint64_t *got = NEW(test_memory, uint64_t, held), *given = NEW(test_memory, uint64_t, count);
    for (uint32_t p = 0; p < held; p++)
        got[p] =
            point_hash(leaf_row(asset, p / LEAF_POINTS) + LEAF_CORNERS + 3 * (p % LEAF_POINTS));
    for (size_t p = 0; p < count; p++)
        given[p] = point_hash(&points[3 * p]);
    expect_same_set(got, held, given, count);
}
END_TEST

/* Boxes along the asset's axes would be thick, and a walk would enter many more of them. */
START_TEST(the_boxes_of_a_tilted_plane_are_flat) {
    triangle_soup soup = sheet_soup(9);
    for (uint32_t c = 0; c < 3 * soup.count; c++)
        soup.at[c / 3].corners[c % 3][2] = 0;
    const crocket_asset *asset = mesh_asset(tilted(soup, _i), 0);
    for (size_t n = 0; n < (size_t)NODE_CHILDREN * node_count(asset); n++) {
        const float *half = asset->rows + SCENE_WIDTH + n * BOX_WIDTH + BOX_HALF_EXTENTS;
        REQUIRE(fminf(half[0], fminf(half[1], half[2])) < 1e-4, "the box of %zu is thick", n + 1);
    }
}
END_TEST

/* ---- Solids ---- */

static double winding_at(const crocket_asset *asset, const double p[3]) {
    double winding = 0;
    for (uint32_t leaf = 0; leaf < leaf_count(asset); leaf++) {
        test_triangle t = leaf_triangle(asset, leaf);
        winding += leaf_row(asset, leaf)[LEAF_WINDING] * winding_share(&t, p);
    }
    return winding;
}

/* Every directed edge must cancel, with bit-equal corners. */
static void expect_cycle(const crocket_asset *asset, const char *name) {
    uint64_t sum = 0;
    for (uint32_t leaf = 0; leaf < leaf_count(asset); leaf++) {
        test_triangle t = leaf_triangle(asset, leaf);
        float winding = leaf_row(asset, leaf)[LEAF_WINDING];
        REQUIRE(winding >= 0 && winding == roundf(winding), "%s has the winding %g", name, winding);
        for (int c = 0; c < 3; c++) {
            uint64_t from = point_hash(t.corners[c]), to = point_hash(t.corners[(c + 1) % 3]);
            sum += (uint64_t)winding * (hash_word(3 * from, to) - hash_word(3 * to, from));
        }
    }
    REQUIRE(!sum, "%s is no cycle", name);
}

static void expect_inside(const crocket_asset *asset, const test_mesh *m, int samples) {
    expect_cycle(asset, m->name);
    ck_assert_msg(asset->rows[ASSET_HAS_SOLID] == (m->solid.count > 0) &&
                      (asset->info.solid_face_count > 0) == (m->solid.count > 0),
                  "%s", m->name);
    uint64_t seed = 1;
    for (int i = 0; i < samples; i++) {
        double p[3];
        point_near_soup(m->surface, 0.3, &seed, p);
        double winding = winding_at(asset, p);
        REQUIRE((fabs(winding) > 0.5) == is_in_mesh(m, p) || soup_distance(m->surface, p) < 1e-5,
                "%s has the winding number %g at %g %g %g", m->name, winding, p[0], p[1], p[2]);
    }
}

START_TEST(the_winding_number_tells_the_inside) {
    test_mesh m = sample_mesh(_i);
    expect_inside(mesh_asset(m.surface, 0), &m, 200);
    m = (test_mesh){m.name, tilted(m.surface, _i), tilted(m.solid, _i)};
    expect_inside(mesh_asset(m.surface, 0), &m, 200);
}
END_TEST

/* Each corner of each triangle is moved by up to `gap` along each axis. */
static triangle_soup cracked(triangle_soup soup, double gap, uint64_t seed) {
    soup = shuffled(soup, seed);
    for (uint32_t i = 0; i < 9 * soup.count; i++)
        soup.at[i / 9].corners[i / 3 % 3][i % 3] += (float)random_between(&seed, -gap, gap);
    return soup;
}

START_TEST(seams_are_closed_but_gaps_are_not) {
    triangle_soup ring = tilted(ring_soup(12, 6), _i), none = {0};
    triangle_soup inner = box_soup((double[]){-0.2, -0.2, -0.2}, (double[]){0.2, 0.1, 0.2}, 2, 1),
                  outer = box_soup((double[]){-0.3, -0.3, -0.3}, (double[]){0.3, 0.3, 0.3}, 2, 2);
    triangle_soup solid = _i % 2 ? ring : merged(outer, flipped(inner, 1, 0)), cut = solid;
    for (int round = 0; round < 4; round++)
        cut = with_t_junctions(cut, 0.4, 10 * _i + round);
    const test_mesh meshes[] = {{"T-junctions", cut, solid},
                                {"cracks", cracked(solid, 2e-8, _i), solid},
                                {"both", cracked(cut, 2e-8, _i), solid},
                                {"gaps", cracked(solid, 1e-4, _i), none},
                                {"an open sheet", with_t_junctions(sheet_soup(5), 0.5, _i), none}};
    for (const test_mesh *m = meshes; m < meshes + COUNT_OF(meshes); m++) {
        const crocket_asset *asset = mesh_asset(m->surface, 0);
        expect_inside(asset, m, 100);
        ck_assert(asset->info.solid_face_count == (m->solid.count ? m->surface.count : 0));
        ck_assert(m->solid.count || leaf_count(asset) - m->surface.count < 3);
        ck_assert(have_same_rows(asset, mesh_asset(shuffled(m->surface, 1), 0)));
    }
}
END_TEST

/* Its ends lie within the ring, and its middle crosses the hole. */
START_TEST(a_part_that_is_inside_out_and_pokes_out_is_no_cavity) {
    triangle_soup ring = ring_soup(20, 8),
                  bar = box_soup((double[]){-0.3, -0.03, -0.03}, (double[]){0.3, 0.03, 0.03}, 1, 0);
    test_mesh m = {"the ring and the bar", merged(ring, flipped(bar, 1, 0)), merged(ring, bar)};
    const crocket_asset *asset = mesh_asset(m.surface, 0);
    expect_inside(asset, &m, 100);
    ck_assert(winding_at(asset, (double[]){0.28, 0, 0}) > 0.5);
}
END_TEST

START_TEST(a_negative_scale_mirrors_the_mesh) {
    test_mesh m = sample_mesh(_i);
    const crocket_asset_info *plain = &mesh_asset(m.surface, 0)->info;
    crocket_asset_options options = {sizeof options, .scale = {0.8, -1, 1.2}};
    FAIL_ON_RAISE;
    const crocket_asset *asset = asset_from_mesh(test_memory, plain->vertices, plain->vertex_count,
                                                 plain->faces, plain->face_count, &options);
    m = (test_mesh){m.name, shuffled(m.surface, 1), flipped(m.solid, 1, 0)};
    for (triangle_soup *soup = &m.surface; soup; soup = soup == &m.surface ? &m.solid : NULL)
        for (uint32_t i = 0; i < 9 * soup->count; i++) {
            float *x = &soup->at[i / 9].corners[i / 3 % 3][i % 3];
            *x = (float)(*x * options.scale[i % 3]);
        }
    expect_inside(asset, &m, 60);
    ck_assert(have_same_rows(asset, mesh_asset(m.surface, 0)));
    ck_assert(asset->info.low[1] == -plain->high[1]);
    job_finish();
}
END_TEST

/* On a small lattice, so that they share corners, edges and faces, and overlap. */
static test_mesh random_boxes(uint64_t seed, bool may_overlap, bool turns_some) {
    test_mesh m = {.name = arena_printf(test_memory, "the boxes of seed %d", (int)seed)};
    int boxes = 2 + (int)(seed % 7) * (may_overlap ? 1 : 3);
    for (int b = 0; b < boxes; b++) {
        double low[3], high[3];
        for (int i = 0; i < 3; i++) {
            low[i] = floor(random_between(&seed, 0, i ? 3 : 2)) / 8;
            high[i] = low[i] + floor(random_between(&seed, 1, may_overlap ? 3 : 2)) / 8;
        }
        triangle_soup box = box_soup(low, high, 1, seed);
        m.solid = merged(m.solid, box);
        m.surface = merged(m.surface, flipped(box, turns_some && seed >> 7 & 1, 0));
    }
    return m;
}

START_TEST(boxes_that_meet_are_their_union) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        test_mesh m = random_boxes(seed, _i & 1, _i == 8);
        if (_i & 2)
            m = (test_mesh){m.name, tilted(m.surface, seed), tilted(m.solid, seed)};
        if (_i & 4)
            m.surface = flipped(m.surface, _i & 1 ? 1 : 0.5, seed);
        expect_inside(mesh_asset(m.surface, 0), &m, 60);
    }
}
END_TEST

/* ---- The grid ---- */

/* NaN outside the grid's box. */
static double interpolated(const crocket_asset *asset, const double p[3]) {
    const float *head = asset->rows, *values = leaf_row(asset, leaf_count(asset));
    double along[3], sum = 0;
    size_t cell[3], nx = (size_t)head[GRID_SHAPE], ny = (size_t)head[GRID_SHAPE + 1];
    for (int i = 0; i < 3; i++) {
        along[i] = (p[i] - head[GRID_ORIGIN + i]) / head[GRID_SPACING];
        if (along[i] < 0 || along[i] >= head[GRID_SHAPE + i] - 1)
            return NAN;
        cell[i] = (size_t)along[i];
        along[i] -= (double)cell[i];
    }
    for (unsigned c = 0; c < 8; c++) {
        double weight = 1;
        for (int i = 0; i < 3; i++)
            weight *= c >> i & 1 ? along[i] : 1 - along[i];
        sum +=
            weight * values[((cell[2] + c / 4) * ny + cell[1] + c / 2 % 2) * nx + cell[0] + c % 2];
    }
    return sum;
}

static void expect_bound(const crocket_asset *asset, const char *name, const double p[3],
                         double truth) {
    const float *head = asset->rows;
    double got = interpolated(asset, p), voxel = asset->info.voxel;
    /* A coarse grid has s = sqrt(3) h / 8, and loses at most sqrt(3) h + 2 s. */
    double loss = voxel != 0 ? 2 * voxel : 2.2 * head[GRID_SPACING];
    bool is_right = isnan(got) ? truth >= head[GRID_PADDING]
                               : got <= fmax(truth, 0) && got >= truth - loss &&
                                     (truth > -loss || got <= truth + 2 * loss);
    REQUIRE(is_right, "%s: the grid gives %g for %g at %g %g %g", name, got, truth, p[0], p[1],
            p[2]);
}

static void expect_layout(const crocket_asset *asset) {
    const float *head = asset->rows;
    double values = 1;
    for (int i = 0; i < 3; i++) {
        double end =
            head[GRID_ORIGIN + i] + (double)head[GRID_SPACING] * (head[GRID_SHAPE + i] - 1);
        ck_assert(head[GRID_SHAPE + i] >= 2 && end - asset->info.high[i] >= head[GRID_PADDING] &&
                  asset->info.low[i] - head[GRID_ORIGIN + i] >= head[GRID_PADDING]);
        values *= head[GRID_SHAPE + i];
    }
    ck_assert(asset->info.rows == 1 + NODE_ROWS * node_count(asset) + leaf_count(asset) +
                                      (size_t)ceil(values / SCENE_WIDTH));
    if (asset->info.voxel != 0)
        ck_assert(head[ASSET_KIND] == ASSET_GRID && !node_count(asset) &&
                  head[GRID_PADDING] >= 0.35F);
}

START_TEST(a_meshs_grid_is_a_close_lower_bound) {
    test_mesh m = sample_mesh(_i / 2);
    const crocket_asset *asset = mesh_asset(m.surface, _i % 2 * 0.035);
    expect_layout(asset);
    uint64_t seed = (uint64_t)_i;
    for (int i = 0; i < 400; i++) {
        double p[3];
        point_near_soup(m.surface, 0.4, &seed, p);
        expect_bound(asset, m.name, p, mesh_distance(&m, p));
    }
}
END_TEST

START_TEST(a_clouds_grid_is_a_close_lower_bound) {
    size_t count = cloud_sizes[_i / 2];
    const float *points = sample_cloud(count);
    const crocket_asset *asset = cloud_asset(points, count, _i % 2 * 0.03);
    expect_layout(asset);
    uint64_t seed = (uint64_t)_i;
    for (size_t i = 0; i < (count > 1000 ? 100 : 2000); i++) {
        double p[3];
        point_near_cloud(points, count, 0.4, &seed, p);
        expect_bound(asset, "the cloud", p, cloud_distance(points, count, p));
    }
    for (size_t i = 0; i < count; i++) {
        const float *p = &points[3 * i];
        expect_bound(asset, "a point", (double[]){p[0], p[1], p[2]}, 0);
    }
}
END_TEST

/* Columns of values then run through its corners, along its edges and within its sides. */
START_TEST(a_box_along_the_grids_own_lines_is_filled) {
    const double voxel = 0x1p-4 / 0.92 * (1 + 1e-9);
    test_triangle corner = {{{-0.25F, -0.25F, -0.25F}}}; /* which fixes the grid's origin */
    triangle_soup frame = {&corner, 1, 1};
    const float *head = mesh_asset(frame, voxel)->rows;
    ck_assert(head[GRID_SPACING] == 0x1p-4F);
    double low[3], high[3];
    for (int i = 0; i < 3; i++)
        high[i] = (low[i] = head[GRID_ORIGIN + i] + 0.5) + 0.5;
    triangle_soup box = box_soup(low, high, 4, 1);
    test_mesh m = {"the box", merged(box, frame), box};
    const crocket_asset *asset = mesh_asset(m.surface, voxel);
    for (int i = 0; i < 13 * 13 * 13; i++) {
        const int steps[3] = {i % 13, i / 13 % 13, i / 169};
        double p[3];
        for (int axis = 0; axis < 3; axis++)
            p[axis] = low[axis] + (steps[axis] - 2) * 0x1p-4;
        expect_bound(asset, m.name, p, mesh_distance(&m, p));
    }
}
END_TEST

START_TEST(a_cameras_grid_starts_occupied) {
    crocket_asset *asset;
    EXPECT_OK(crocket_asset_create_grid((double[]){1, 0.035, 0.001}, 0.01, &asset));
    const float *head = asset->rows, *values = leaf_row(asset, 0);
    const float shape[] = {201, 8, 2}, origin[] = {-1, -0.035F, -0.005F};
    for (int i = 0; i < 3; i++)
        ck_assert(head[GRID_SHAPE + i] == shape[i] &&
                  fabsf(head[GRID_ORIGIN + i] - origin[i]) < 1e-7);
    ck_assert(head[ASSET_KIND] == ASSET_GRID && !node_count(asset) && head[GRID_PADDING] == 0 &&
              head[GRID_SPACING] == 0.01F && asset->info.geometry == CROCKET_GRID);
    for (int i = 0; i < 201 * 8 * 2; i++)
        REQUIRE(values[i] < 0, "value %d", i);
    crocket_asset_release(asset);
}
END_TEST

/* ---- The same rows ---- */

START_TEST(the_order_of_triangles_changes_no_row) {
    triangle_soup soup = sample_mesh(_i).surface;
    double voxel = _i % 4 ? 0 : 0.06;
    ck_assert(have_same_rows(mesh_asset(soup, voxel), mesh_asset(shuffled(soup, 1), voxel)));
}
END_TEST

START_TEST(the_order_of_points_and_the_threads_change_no_row) {
    enum { COUNT = 3 * 6000 };
    triangle_soup threes = {(test_triangle *)sample_cloud(COUNT), COUNT / 3, 0};
    const crocket_asset *first = cloud_asset((float *)threes.at, COUNT, _i * 0.04);
    setenv("CROCKET_THREADS", "1", true);
    ck_assert(
        have_same_rows(first, cloud_asset((float *)shuffled(threes, 1).at, COUNT, _i * 0.04)));
}
END_TEST

void add_assets_tests(TCase *to) {
    tcase_add_loop_test(to, a_tree_holds_every_triangle, 0, SAMPLE_MESHES + 1);
    tcase_add_loop_test(to, the_boxes_of_a_tilted_plane_are_flat, 0, 3);
    tcase_add_loop_test(to, a_tree_holds_every_point, 0, COUNT_OF(cloud_sizes));
    tcase_add_loop_test(to, the_winding_number_tells_the_inside, 0, SAMPLE_MESHES);
    tcase_add_loop_test(to, seams_are_closed_but_gaps_are_not, 0, 4);
    tcase_add_test(to, a_part_that_is_inside_out_and_pokes_out_is_no_cavity);
    tcase_add_loop_test(to, a_negative_scale_mirrors_the_mesh, 0, SAMPLE_MESHES);
    tcase_add_loop_test(to, boxes_that_meet_are_their_union, 0, 9);
    tcase_add_loop_test(to, a_meshs_grid_is_a_close_lower_bound, 0, 2 * SAMPLE_MESHES);
    tcase_add_loop_test(to, a_clouds_grid_is_a_close_lower_bound, 0, 2 * COUNT_OF(cloud_sizes));
    tcase_add_test(to, a_box_along_the_grids_own_lines_is_filled);
    tcase_add_test(to, a_cameras_grid_starts_occupied);
    tcase_add_loop_test(to, the_order_of_triangles_changes_no_row, 0, SAMPLE_MESHES);
    tcase_add_loop_test(to, the_order_of_points_and_the_threads_change_no_row, 0, 2);
}
