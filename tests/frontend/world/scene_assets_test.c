/* Meshes, clouds and grids in scene files: reading, sharing and saving. */
#include "suites.h"

#include "frontend/world/asset.h"

#include <sys/inotify.h>
#include <unistd.h>

static const char tetrahedron[] =
    "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

#define AT "\"position\": [1, 2, 3]"
#define MESH(keys) "{\"type\": \"mesh\", " AT ", " keys "}"
#define CLOUD(keys) "{\"type\": \"points\", \"radius\": 0.5, " AT ", " keys "}"
#define GRID(keys) "{\"type\": \"grid\", " AT ", " keys "}"
#define PART "\"file\": \"parts/t.obj\""
#define SIZES "\"half_extents\": [0.3, 0.25, 0.1], \"voxel\": 0.1"
#define TRIANGLE "\"vertices\": [[0, 0, 0], [0.1, 0, 0], [0, 1e-3, 0]]"

static crocket_scenes *loaded(const char *path) {
    crocket_scenes *scenes;
    EXPECT_OK(crocket_scenes_load(path, 0, &scenes));
    arena_defer(test_memory, destroy_scenes, scenes);
    return scenes;
}

static const char *cell_with(const char *json) {
    shell_ok("mkdir -p $T/cell/parts");
    scratch_file("cell/parts/t.obj", tetrahedron);
    return scratch_file("cell/s.json", json);
}

static const crocket_asset *asset_at(const crocket_scenes *scenes, size_t scene, size_t index) {
    return crocket_scenes_obstacle(scenes, scene, index)->asset;
}

static void expect_same_table(const crocket_scenes *got, const crocket_scenes *expected) {
    size_t count = (size_t)crocket_scenes_rows(expected) * CROCKET_SCENE_WIDTH;
    ck_assert_uint_eq(crocket_scenes_rows(got), crocket_scenes_rows(expected));
    double *a = NEW(test_memory, double, count), *b = NEW(test_memory, double, count);
    EXPECT_OK(crocket_scenes_write(got, CROCKET_F64, a));
    EXPECT_OK(crocket_scenes_write(expected, CROCKET_F64, b));
    ck_assert(memcmp(a, b, count * sizeof *a) == 0);
}

/* clang-format off */
static const char every_asset[] =
    "{\"scenes\": [{\"obstacles\": ["
    MESH(PART) ","
    MESH(PART ", \"scale\": [-0.1, 0.2, 0.3]") ","
    MESH(PART ", \"voxel\": 0.1") ","
    CLOUD("\"points\": [[0.1, 2, 3], [null, 0, 0], [4, 5, 6]]") ","
    GRID(SIZES ", \"id\": 7") ","
    GRID(SIZES) ","
    MESH(TRIANGLE ", \"faces\": [[0, 1, 2]], \"scale\": [2, 2, 2]") "]}, {\"obstacles\": ["
    MESH("\"file\": \"../cell/./parts/t.obj\", \"scale\": [1, 1, 1]") ","
    MESH(PART ", \"scale\": [-0.1, 0.2, 0.3], \"quaternion\": [1, 2, 3, 4]") ","
    MESH(PART ", \"voxel\": 0.1") ","
    CLOUD("\"points\": [[0.1, 2, 3], [null, 0, 0], [4, 5, 6]]") ","
    GRID(SIZES ", \"id\": 7") ","
    GRID(SIZES) "]}]}";
/* clang-format on */

static int count_openings(int watcher) {
    _Alignas(struct inotify_event) char events[4096];
    ssize_t length = read(watcher, events, sizeof events);
    int count = 0;
    for (ssize_t at = 0; at < length; at += (ssize_t)sizeof(struct inotify_event))
        count += (((const struct inotify_event *)(events + at))->mask & IN_OPEN) != 0;
    return count;
}

START_TEST(equal_assets_are_made_once_and_a_file_is_read_once) {
    FAIL_ON_RAISE;
    const char *path = cell_with(every_asset), *part = scratch_file("cell/parts/t.obj", NULL);
    int watcher = inotify_init1(IN_NONBLOCK);
    ck_assert_int_ge(inotify_add_watch(watcher, part, IN_OPEN | IN_CLOSE), 0);
    const crocket_scenes *scenes = loaded(path);
    ck_assert_int_eq(count_openings(watcher), 1);
    close(watcher);
    for (size_t i = 0; i < 6; i++)
        for (size_t j = 0; j < 6; j++)
            ck_assert_int_eq(asset_at(scenes, 0, i) == asset_at(scenes, 1, j), i == j && i < 5);

    crocket_asset_options options = {sizeof options, .scale = {-0.1, 0.2, 0.3}};
    const crocket_asset *alone = asset_load_mesh(test_memory, part, &options),
                        *second = asset_at(scenes, 0, 1);
    ck_assert_uint_eq(second->info.rows, alone->info.rows);
    ck_assert(memcmp(second->rows, alone->rows, alone->info.rows * sizeof(float[SCENE_WIDTH])) ==
              0);
    ck_assert_str_eq(second->info.file, alone->info.file);
    ck_assert_uint_eq(asset_at(scenes, 0, 3)->info.vertex_count, 2);
    ck_assert(asset_at(scenes, 0, 2)->info.voxel == 0.1);
}
END_TEST

/* Its unit is ignored where it would leave only a speck. */
START_TEST(a_dae_files_unit_is_judged_for_each_scale_with_a_warning) {
    const char *path = cell_with("{\"obstacles\": [" MESH("\"file\": \"t.dae\"") ",\n" MESH(
        "\"file\": \"t.dae\", \"scale\": [100, 100, 100]") "]}");
    scratch_file(
        "cell/t.dae",
        "<?xml version='1.0'?>\n<COLLADA version='1.4.1'><asset><unit meter='0.001'/></asset>"
        "<library_geometries><geometry id='g'><mesh><source id='s'>"
        "<float_array id='a' count='9'>0 0 0 1 0 0 0 1 0</float_array><technique_common>"
        "<accessor source='#a' count='3' stride='3'><param name='X' type='float'/>"
        "<param name='Y' type='float'/><param name='Z' type='float'/></accessor></technique_common>"
        "</source><vertices id='v'><input semantic='POSITION' source='#s'/></vertices>"
        "<triangles count='1'><input semantic='VERTEX' source='#v' offset='0'/><p>0 1 2</p>"
        "</triangles></mesh></geometry></library_geometries><library_visual_scenes>"
        "<visual_scene id='w'><node id='n'><instance_geometry url='#g'/></node></visual_scene>"
        "</library_visual_scenes><scene><instance_visual_scene url='#w'/></scene></COLLADA>");
    const crocket_scenes *scenes = loaded(path);
    ck_assert_double_eq_tol(asset_at(scenes, 0, 0)->info.high[0], 1, 1e-6);
    ck_assert_double_eq_tol(asset_at(scenes, 0, 1)->info.high[0], 0.1, 1e-6);
    EXPECT_CONTAINS(crocket_scenes_warning(scenes, 1), "s.json:2: obstacle 1: ");
    EXPECT_CONTAINS(crocket_scenes_warning(scenes, 1), "is applied");
    ck_assert_ptr_null(crocket_scenes_warning(scenes, 2));
}
END_TEST

#define SECOND(obstacle)                                                                           \
    "{\"user\": {\"a\": {}},\n\"obstacles\": [" GRID(SIZES ", \"id\": 1") ",\r\n\n" obstacle "]}"

static const char *const refused[][2] = {
    {SECOND(MESH("\"file\": \"absent.stl\"")), "cell/absent.stl: cannot read"},
    {SECOND(MESH("\"file\": \"parts\"")), "parts: it is not a regular file"},
    {SECOND(MESH("\"file\": \"s.json\"")), "cell/s.json: "},
    {SECOND(CLOUD(PART)), "t.obj"},
    {SECOND(MESH("\"file\": 1")), "\"file\" must be a path"},
    {SECOND(MESH("\"voxel\": 1")), "neither \"file\" nor \"vertices\""},
    {SECOND(MESH(PART ", " TRIANGLE)), "both \"file\" and \"vertices\""},
    {SECOND(MESH(PART ", \"scale\": 2")), "\"scale\" must be a list of 3 numbers"},
    {SECOND(MESH(PART ", \"scale\": [0, 0, 0]")), "its scale is zero"},
    {SECOND(MESH(PART ", \"scale\": [1e999, 1, 1]")), "t.obj"},
    {SECOND(MESH(PART ", \"voxel\": 0")), "\"voxel\" must be above zero"},
    {SECOND(MESH(PART ", \"voxel\": 1e-5")), "t.obj"},
    {SECOND(MESH(PART ", \"radius\": 1")), "\"radius\" is not a key of a mesh"},
    {SECOND(MESH(TRIANGLE)), "nor \"faces\""},
    {SECOND(MESH(TRIANGLE ", \"faces\": [[0, 1, 3]]")), "face 0 names 3"},
    {SECOND(MESH(TRIANGLE ", \"faces\": [[0, 1, 1.5]]")), "face 0 names 1.5"},
    {SECOND(MESH(TRIANGLE ", \"faces\": [[0, 1, 2, 0]]")), "lists of 3 numbers"},
    {SECOND(CLOUD("\"points\": [1, 2, 3]")), "lists of 3 numbers"},
    {SECOND(CLOUD("\"points\": [[1, 2, 3], [1e300, 0, 0]]")), ""},
    {SECOND(CLOUD("\"points\": [[1, 2, 3]], \"scale\": [1, 1, 1]")), "not a key of a cloud"},
    {SECOND("{\"type\": \"points\", \"points\": [[1, 2, 3]], " AT "}"), "it has no \"radius\""},
    {SECOND(GRID("\"voxel\": 1")), "it has no \"half_extents\""},
    {SECOND(GRID("\"half_extents\": [1, 1, 1]")), "it has no \"voxel\""},
    {SECOND(GRID("\"half_extents\": [1, -1, 1], \"voxel\": 1")), ""},
    {SECOND(GRID("\"half_extents\": [1, 1, 1], \"voxel\": 0.1, \"id\": 1")), "other sizes"},
};

START_TEST(a_bad_asset_is_refused_with_its_line_and_its_file) {
    const char *path = cell_with("");
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        crocket_scenes *scenes;
        scratch_file("cell/s.json", refused[i][0]);
        ck_assert_msg(crocket_scenes_load(path, 0, &scenes) == CROCKET_BAD_INPUT, "%s",
                      refused[i][0]);
        EXPECT_CONTAINS(crocket_last_error(), "s.json:4: obstacle 1: ");
        EXPECT_CONTAINS(crocket_last_error(), refused[i][1]);
    }
}
END_TEST

static bool is_impatient(void *calls) {
    return ++*(int *)calls > 2;
}

START_TEST(loading_can_be_interrupted) {
    crocket_scenes *scenes;
    int calls = 0;
    ck_assert_int_eq(
        crocket_scenes_load_interruptibly(cell_with(every_asset), 0, is_impatient, &calls, &scenes),
        CROCKET_INTERRUPTED);
    ck_assert_ptr_null(scenes);
}
END_TEST

START_TEST(saving_elsewhere_keeps_the_paths_right_and_the_assets_shared) {
    const crocket_scenes *scenes = loaded(cell_with(every_asset));
    shell_ok("mkdir -p $T/deep/er && ln -s deep/er $T/link");
    const char *path = scratch_file("link/saved.json", NULL);
    EXPECT_OK(crocket_scenes_save(scenes, path));
    EXPECT_CONTAINS(file_contents(path), "\"file\": \"../../cell/parts/t.obj\"");
    EXPECT_CONTAINS(file_contents(path), "\"points\": [[0.1, 2, 3], [4, 5, 6]]");
    ck_assert_str_eq(shell_ok("ls -A $T/link/"), "saved.json\n");
    expect_same_table(loaded(path), scenes);

    const char *part = scratch_file("cell/parts/t.obj", NULL);
    ck_assert_int_eq(crocket_scenes_save(scenes, part), CROCKET_BAD_USAGE);
    ck_assert_str_eq(file_contents(part), tetrahedron);
    shell_ok("rm -r $T/cell");
    EXPECT_OK(crocket_scenes_save(scenes, path));
    expect_same_table(loaded(path), scenes);
}
END_TEST

START_TEST(a_large_asset_from_memory_is_saved_in_a_file_of_its_own) {
    FAIL_ON_RAISE;
    enum { COUNT = 4200, FACES = 300 };
    float *points = NEW(test_memory, float, 3 * COUNT);
    uint32_t *faces = NEW(test_memory, uint32_t, 3 * FACES);
    uint64_t seed = 1;
    for (size_t i = 0; i < 3 * COUNT; i++)
        points[i] = (float)random_between(&seed, -1, 1);
    memcpy(faces, (uint32_t[]){0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3, 4, 4, 5, 6, 6, 6}, 18 * 4);
    for (uint32_t i = 18; i < 3 * FACES; i++)
        faces[i] = i;
    crocket_asset_options options = {sizeof options, .scale = {0.5, -1, 3}};
    const crocket_obstacle both[] = {
        {CROCKET_MESH,
         .asset = asset_from_mesh(test_memory, points, COUNT, faces, FACES, &options)},
        {CROCKET_POINTS, .asset = asset_from_points(test_memory, points, COUNT, NULL)}};
    crocket_scenes *scenes;
    EXPECT_OK(crocket_scenes_create(1, 2, &scenes));
    arena_defer(test_memory, destroy_scenes, scenes);
    EXPECT_OK(crocket_scenes_set(scenes, 0, both, 2));

    shell_ok("mkdir $T/old");
    for (int round = 0; round < 2; round++)
        EXPECT_OK(crocket_scenes_save(scenes, scratch_file("old/s.json", NULL)));
    ck_assert_str_eq(shell_ok("mv $T/old $T/new && ls -A $T/new | sed 's/-.*\\././'"),
                     "mesh.ply\npoints.ply\ns.json\n");
    expect_same_table(loaded(scratch_file("new/s.json", NULL)), scenes);
}
END_TEST

void add_scene_assets_tests(TCase *to) {
    tcase_add_test(to, equal_assets_are_made_once_and_a_file_is_read_once);
    tcase_add_test(to, a_dae_files_unit_is_judged_for_each_scale_with_a_warning);
    tcase_add_test(to, a_bad_asset_is_refused_with_its_line_and_its_file);
    tcase_add_test(to, loading_can_be_interrupted);
    tcase_add_test(to, saving_elsewhere_keeps_the_paths_right_and_the_assets_shared);
    tcase_add_test(to, a_large_asset_from_memory_is_saved_in_a_file_of_its_own);
}
