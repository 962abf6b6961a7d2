/* The files that assets are read from, what is refused, and the life of an asset. */
#include "suites.h"

#include "frontend/world/asset.h"
#include "helpers/meshes.h"
#include "util/file.h"

#include <stdio.h>
#include <unistd.h>

static const char *saved(const char *name, text bytes) {
    const char *path = scratch_file(name, NULL);
    FILE *file = fopen(path, "wb");
    ck_assert(file && fwrite(bytes.chars, 1, bytes.length, file) == bytes.length && !fclose(file));
    return path;
}

static void expect_refusal(crocket_status status, const char *name, const char *cause) {
    ck_assert_msg(status == CROCKET_BAD_INPUT, "%s is not refused for \"%s\"", name, cause);
    EXPECT_CONTAINS(crocket_last_error(), name);
    EXPECT_CONTAINS(crocket_last_error(), cause);
}

/* ---- Clouds ---- */

enum { POINTS = 6, KEPT = 4 };
static const double given[POINTS][3] = {{0.5, -0.25, 1},  {NAN, NAN, NAN}, {0.125, 2, -3},
                                        {1, INFINITY, 0}, {0, 0, 0},       {5, 1, 2}};
static const float kept[KEPT][3] = {{0.5F, -0.25F, 1}, {0.125F, 2, -3}, {0, 0, 0}, {5, 1, 2}};

static void add_real(text *out, double value, size_t size, bool is_big_endian) {
    char bytes[8];
    memcpy(bytes, size == 4 ? (void *)&(float){(float)value} : (void *)&value, size);
    for (size_t i = 0; i < size; i++)
        text_append(out, &bytes[is_big_endian ? size - 1 - i : i], 1);
}

static text npy_head(int version, const char *descr, bool is_fortran, const char *shape) {
    const char *dict =
        arena_printf(test_memory, "{'descr': %s, 'fortran_order': %s, 'shape': %s, }  \n", descr,
                     is_fortran ? "True" : "False", shape);
    text out = text_new(test_memory);
    text_add(&out, "\x93NUMPY");
    text_append(&out, (char[]){(char)version, 0, (char)strlen(dict), 0, 0, 0},
                version == 1 ? 4 : 6);
    text_add(&out, dict);
    return out;
}

static text npy_cloud(int form) {
    bool is_big_endian = form & 1, is_fortran = form & 4;
    size_t size = form & 2 ? 8 : 4;
    text out = npy_head(1 + form % 3, arena_printf(test_memory, "'%cf%zu'", "<>"[form & 1], size),
                        is_fortran, form & 8 ? "(2, 3, 3)" : "(6, 3)");
    for (int i = 0; i < 3 * POINTS; i++)
        add_real(&out, is_fortran ? given[i % POINTS][i / POINTS] : given[i / 3][i % 3], size,
                 is_big_endian);
    return out;
}

/* With other properties around the coordinates, and other elements around the vertices. */
static text ply_cloud(int form) {
    static const char *const formats[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    int format = form % 3;
    const char *end = form / 3 ? "\r\n" : "\n";
    const char *const head[] = {"comment end_header",
                                "element camera 1",
                                "property list uchar uchar k",
                                "element vertex 6",
                                "property uchar red",
                                "property float x",
                                "property double y",
                                "property float32 z",
                                "property float nx",
                                "element face 0",
                                "property list uchar int vertex_indices",
                                "end_header"};
    text out = text_new(test_memory);
    text_printf(&out, "ply%sformat %s 1.0%s", end, formats[format], end);
    for (size_t line = 0; line < COUNT_OF(head); line++)
        text_printf(&out, "%s%s", head[line], end);
    /* In binary, the count is a line feed. */
    text_add(&out, format ? "\n0123456789" : "2 7 7\n");
    for (int p = 0; p < POINTS; p++) {
        if (!format)
            text_printf(&out, "255 %g\t%g  %g -nan(ind)%s", given[p][0], given[p][1], given[p][2],
                        end);
        for (int i = 0; format && i < 4; i++) {
            text_add(&out, i ? "" : "\r");
            add_real(&out, i < 3 ? given[p][i] : 0, i == 1 ? 8 : 4, format == 2);
        }
    }
    return out;
}

enum { NPY_FORMS = 16, CLOUD_FORMS = NPY_FORMS + 6 };

START_TEST(a_cloud_is_read_whole_or_refused) {
    const char *name = _i < NPY_FORMS ? "cloud.npy" : "cloud.ply";
    text bytes = _i < NPY_FORMS ? npy_cloud(_i) : ply_cloud(_i - NPY_FORMS);
    crocket_asset *asset;
    EXPECT_OK(crocket_asset_load_points(saved(name, bytes), NULL, &asset));
    const crocket_asset_info *info = crocket_asset_describe(asset);
    ck_assert(info->geometry == CROCKET_POINTS && info->vertex_count == KEPT && !info->faces &&
              info->low[2] == -3 && info->high[0] == 5 && info->scale[1] == 1);
    ck_assert_mem_eq(info->vertices, kept, sizeof kept);
    crocket_asset_release(asset);

    /* A text that is cut within its last number still has all its numbers. */
    bool is_text = _i >= NPY_FORMS && (_i - NPY_FORMS) % 3 == 0;
    for (bytes.length -= is_text ? strlen("-nan(ind)\r\n") : 0; bytes.length-- > 0;) {
        expect_refusal(crocket_asset_load_points(saved(name, bytes), NULL, &asset), name, "");
        ck_assert(!asset);
        bytes.length -= bytes.length % 3;
    }
}
END_TEST

#define PLY(count, body)                                                                           \
    "ply\nformat ascii 1.0\nelement vertex " count                                                 \
    "\nproperty float x\nproperty float y\nproperty float z\nend_header\n" body

static const char *const bad_clouds[][2] = {
    {"", "is empty"},
    {"1 2 3\n", "must be a .npy or PLY"},
    {PLY("0", ""), "it has no points"},
    {PLY("2", "nan 0 0\n0 -inf 0\n"), "no points but NaN"},
    {PLY("2", "1.5 2.5 3.5\n"), "cut short"},
    {PLY("16000000", "1 2 3\n"), "cut short"},
    {PLY("16000001", "1 2 3\n"), "the limit is 16000000"},
    {PLY("1", "1 2 3\n4 5 6\n"), "larger than its head"},
    {PLY("2", "1 2\n4 5 6\n"), ":8: the line has fewer"},
    {PLY("2", "1 2 3\n4 5 6 7\n"), ":9: the line has more"},
    {PLY("1", "1,5 2 3\n"), ":8: \"1,5\" is not a number"},
    {PLY("1", "1e999 2 3\n"), "the limit is 100000 m"},
    {PLY("-1", ""), ":3: an element needs"},
    {"ply\nformat morse 1.0\n", ":2: the format must be"},
    {"ply\nelement vertex 1\nproperty real x\n", ":3: \"real\" is no type"},
    {"ply\nelement vertex 1\nproperty float x\nend_header\n1\n", "x, y and z"},
    {"ply\nelement point 1\nproperty float x\nend_header\n1\n", "it has no points"},
};

static const char *const bad_arrays[][3] = {
    {"'<i4'", "(2, 3)", "float32 or float64, and this has <i4"},
    {"'<f2'", "(4, 3)", "this has <f2"},
    {"'|O'", "(2, 3)", "this has |O"},
    {"[('x', '<f4')]", "(6,)", "this has fields"},
    {"'<f4'", "(3, 2)", "shape (..., 3), and this has (3, 2)"},
    {"'<f4'", "(6,)", "this has (6,)"},
    {"'<f4'", "()", "this has ()"},
    {"'<f4'", "(0, 3)", "it has no points"},
    {"'<f4'", "(1, 3)", "larger than its head"},
    {"'<f4'", "(4294967296, 4294967296, 3)", "the limit is 16000000"},
};

START_TEST(a_bad_cloud_is_refused_by_its_cause) {
    crocket_asset *asset;
    for (size_t i = 0; i < COUNT_OF(bad_clouds); i++)
        expect_refusal(
            crocket_asset_load_points(scratch_file("c.ply", bad_clouds[i][0]), NULL, &asset),
            "c.ply", bad_clouds[i][1]);
    for (size_t i = 0; i < COUNT_OF(bad_arrays); i++) {
        text bytes = npy_head(1, bad_arrays[i][0], false, bad_arrays[i][1]);
        text_append(&bytes, (char[24]){0}, 24);
        expect_refusal(crocket_asset_load_points(saved("c.npy", bytes), NULL, &asset), "c.npy",
                       bad_arrays[i][2]);
    }
    expect_refusal(crocket_asset_load_points("absent.npy", NULL, &asset), "absent.npy",
                   "No such file");
    expect_refusal(crocket_asset_load_points("tests", NULL, &asset), "tests", "not a regular file");
}
END_TEST

/* ---- Meshes ---- */

static text stl_of(triangle_soup soup) {
    text out = text_new(test_memory);
    text_append(&out, (char[80]){0}, 80);
    text_append(&out, (const char *)&soup.count, sizeof soup.count);
    for (uint32_t t = 0; t < soup.count; t++) {
        char record[50] = {0};
        memcpy(record + 12, &soup.at[t], sizeof(test_triangle));
        text_append(&out, record, sizeof record);
    }
    return out;
}

static void expect_same_rows(const crocket_asset *a, const crocket_asset *b) {
    ck_assert_uint_eq(a->info.rows, b->info.rows);
    ck_assert(!memcmp((const char *)a->rows, (const char *)b->rows,
                      a->info.rows * SCENE_WIDTH * sizeof(float)));
}

START_TEST(a_mesh_file_gives_the_rows_of_its_triangles) {
    FAIL_ON_RAISE;
    for (int sample = 0; sample < SAMPLE_MESHES; sample++) {
        triangle_soup soup = sample_mesh(sample).surface;
        const crocket_asset *asset =
            asset_load_mesh(test_memory, saved("m.stl", stl_of(soup)), NULL);
        ck_assert_uint_eq(asset->info.face_count, soup.count);
        expect_same_rows(asset, mesh_asset(soup, 0));
    }
    job_finish();
}
END_TEST

#define TETRAHEDRON "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"

START_TEST(only_a_shell_with_a_hole_draws_a_warning) {
    triangle_soup soups[] = {ring_soup(20, 10), ring_soup(20, 10), sheet_soup(6)};
    soups[0].count--;
    text warnings = text_new(test_memory);
    crocket_asset_options options = {sizeof options, .warn = collect_warning,
                                     .warn_context = &warnings};
    crocket_asset *asset;
    EXPECT_OK(crocket_asset_load_mesh(saved("m.stl", stl_of(soups[_i])), &options, &asset));
    crocket_asset_release(asset);
    if (_i)
        ck_assert_str_eq(warnings.chars, "");
    else
        EXPECT_CONTAINS(warnings.chars, "m.stl: 100% of its surface is not closed");
}
END_TEST

START_TEST(an_asset_tells_what_it_was_made_from) {
    const char *path = scratch_file("t.obj", TETRAHEDRON "l 1 2\n");
    text warnings = text_new(test_memory);
    crocket_asset_options options = {
        sizeof options, {0.3, -0.2, 0.1}, 0.05, .warn = collect_warning, .warn_context = &warnings};
    FAIL_ON_RAISE;
    ck_assert(chdir(folder_of(test_memory, path)) == 0);
    arena *owner = arena_child(test_memory);
    crocket_asset *asset = crocket_asset_retain(asset_load_mesh(owner, "t.obj", &options));
    arena_destroy(owner);
    const crocket_asset_info *info = crocket_asset_describe(asset);
    ck_assert(*info->file == '/' && is_same_file(info->file, path) && info->vertex_count == 4 &&
              info->face_count == 4 && info->solid_face_count == 4 && info->voxel == 0.05 &&
              info->scale[1] == -0.2 && info->low[1] == -0.2F && info->high[1] == 0);
    EXPECT_CONTAINS(warnings.chars, "t.obj: only triangles count");
    expect_same_rows(asset,
                     asset_from_mesh(test_memory, info->vertices, 4, info->faces, 4, &options));
    crocket_asset_release(asset);
    crocket_asset_release(NULL);
    job_finish();
}
END_TEST

#define CAMERA_NODE "<node name='c'><instance_camera url='#c'></instance_camera></node>"

static const char collada[] =
    "<COLLADA version='1.4.1'><asset><unit meter='0.5'/></asset><library_cameras><camera id='c'>"
    "<optics><technique_common><perspective><xfov>40</xfov></perspective></technique_common>"
    "</optics></camera></library_cameras><library_geometries><geometry id='g'><mesh>"
    "<source id='s'><float_array id='a' count='9'>0 0 0 1 0 0 0 1 0</float_array>"
    "<technique_common><accessor source='#a' count='3' stride='3'><param name='X' type='float'/>"
    "<param name='Y' type='float'/><param name='Z' type='float'/></accessor></technique_common>"
    "</source><vertices id='v'><input semantic='POSITION' source='#s'/></vertices>"
    "<triangles count='1'><input semantic='VERTEX' source='#v' offset='0'/><p>0 1 2</p></triangles>"
    "</mesh></geometry></library_geometries><library_visual_scenes><visual_scene id='w'>"
    "<node><instance_geometry url='#g'/></node>" CAMERA_NODE CAMERA_NODE "</visual_scene>"
    "</library_visual_scenes><scene><instance_visual_scene url='#w'/></scene></COLLADA>";

START_TEST(a_collada_files_unit_counts_and_its_cameras_do_not) {
    text warnings = text_new(test_memory);
    crocket_asset_options options = {
        sizeof options, {3, 1, 1}, .warn = collect_warning, .warn_context = &warnings};
    crocket_asset *asset;
    EXPECT_OK(crocket_asset_load_mesh(scratch_file("m.dae", collada), &options, &asset));
    ck_assert(asset->info.high[0] == 1.5 && asset->info.high[1] == 0.5);
    EXPECT_CONTAINS(warnings.chars, "m.dae: its unit of 0.5 m is applied");
    crocket_asset_release(asset);
}
END_TEST

static const char *const bad_meshes[][3] = {
    {"m.stl", "", "is empty"},
    {"m.obj", "", "is empty"},
    {"m.stl", "solid\nendsolid\n", "no triangles"},
    {"m.stl", "solid\nfacet normal 0 0 0\nouter loop\nvertex 0 0 0\n", "cut short"},
    {"m.obj", TETRAHEDRON "f 1 2", "cut short"},
    {"m.obj", TETRAHEDRON "f 1 2 9\n", "cannot read the mesh"},
    {"m.obj", "v nan 0 0\n" TETRAHEDRON "f 1 2 5\n", "NaN"},
    {"m.obj", "v 2e5 0 0\n" TETRAHEDRON "f 1 2 5\n", "the limit is 100000 m"},
    {"m.ply", PLY("1", "0 2 3\n"), "mesh"},
};

START_TEST(a_bad_mesh_file_is_refused_by_its_cause) {
    crocket_asset *asset;
    for (size_t i = 0; i < COUNT_OF(bad_meshes); i++)
        expect_refusal(
            crocket_asset_load_mesh(scratch_file(bad_meshes[i][0], bad_meshes[i][1]), NULL, &asset),
            bad_meshes[i][0], bad_meshes[i][2]);
    text bytes = stl_of(ring_soup(5, 4));
    bytes.length -= 60;
    expect_refusal(crocket_asset_load_mesh(saved("m.stl", bytes), NULL, &asset), "m.stl",
                   "cut short");
    ck_assert(truncate(scratch_file("m.stl", NULL), CROCKET_MAX_ASSET_BYTES + 1) == 0);
    expect_refusal(crocket_asset_load_mesh(scratch_file("m.stl", NULL), NULL, &asset), "m.stl",
                   "limit of 512 MB");
}
END_TEST

/* ---- Options and arrays ---- */

static const struct {
    crocket_asset_options options;
    const char *cause;
} bad_options[] = {
    {{.scale = {1, 0, 1}}, "the scale must be finite and not 0"},
    {{.scale = {1, NAN, 1}}, "the scale must be finite and not 0"},
    {{.scale = {1e300, 1, 1}}, "the limit is 100000 m"},
    {{.voxel = -0.01}, "the voxel must be"},
    {{.voxel = NAN}, "the voxel must be"},
    {{.voxel = INFINITY}, "the voxel must be"},
    {{.voxel = 0.001}, "needs a grid of 1849 x 1849 x 1849"},
    {{.scale = {1000, 1, 1}, .voxel = 0.1}, "8192 along an axis"},
};

START_TEST(bad_options_are_refused_with_the_files_name) {
    const char *path = scratch_file("t.obj", TETRAHEDRON);
    crocket_asset *asset;
    for (size_t i = 0; i < COUNT_OF(bad_options); i++) {
        crocket_asset_options options = bad_options[i].options;
        options.size = sizeof options;
        expect_refusal(crocket_asset_load_mesh(path, &options, &asset), "t.obj",
                       bad_options[i].cause);
    }
    crocket_asset_options options = {sizeof options, .voxel = 0.01};
    expect_refusal(crocket_asset_from_points((float[]){1000, 0, 0}, 1, &options, &asset),
                   "the cloud", "too coarse");
    options = (crocket_asset_options){sizeof options, .scale = {2, 2, 2}};
    expect_refusal(crocket_asset_from_points(*kept, KEPT, &options, &asset), "the cloud",
                   "only a mesh");
    options.size = 0;
    ck_assert(crocket_asset_load_mesh(path, &options, &asset) == CROCKET_BAD_USAGE);
}
END_TEST

START_TEST(bad_arrays_and_grids_are_refused) {
    crocket_asset *asset;
    const uint32_t faces[] = {0, 1, 2, 0, 1, 4};
    expect_refusal(crocket_asset_from_mesh(*kept, KEPT, faces, 2, NULL, &asset), "the mesh",
                   "face 1 has the index 4");
    expect_refusal(crocket_asset_from_mesh((float[9]){[4] = NAN}, 3, faces, 1, NULL, &asset),
                   "the mesh", "vertex 1 is NaN");
    expect_refusal(crocket_asset_from_mesh(NULL, 0, NULL, 0, NULL, &asset), "the mesh",
                   "no triangles");
    expect_refusal(crocket_asset_from_mesh(*kept, KEPT, faces, SIZE_MAX, NULL, &asset), "the mesh",
                   "the limit is 4000000");
    expect_refusal(crocket_asset_from_points(NULL, 0, NULL, &asset), "the cloud", "no points");
    expect_refusal(crocket_asset_from_points(*kept, SIZE_MAX, NULL, &asset), "the cloud",
                   "the limit is 16000000");
    expect_refusal(crocket_asset_create_grid((double[]){1, 0, 1}, 0.1, &asset), "the grid",
                   "a half extent");
    expect_refusal(crocket_asset_create_grid((double[]){1, 1, 1}, 0, &asset), "the grid",
                   "the voxel must be");
    expect_refusal(crocket_asset_create_grid((double[]){3, 3, 3}, 0.01, &asset), "the grid",
                   "601 x 601 x 601");
    ck_assert(crocket_asset_from_points(NULL, 1, NULL, &asset) == CROCKET_BAD_USAGE &&
              crocket_asset_from_points(*kept, 1, NULL, NULL) == CROCKET_BAD_USAGE &&
              crocket_asset_load_mesh(NULL, NULL, &asset) == CROCKET_BAD_USAGE &&
              crocket_asset_create_grid(NULL, 1, &asset) == CROCKET_BAD_USAGE);
}
END_TEST

START_TEST(large_triangles_that_cross_get_a_coarser_grid_or_are_refused) {
    triangle_soup soup = {(test_triangle *)random_cloud(3 * 4000, 1), 4000, 0};
    const crocket_asset *asset = mesh_asset(soup, 0);
    const float *points = (const float *)soup.at;
    ck_assert(asset->rows[GRID_SPACING] > 2 * cloud_asset(points, 4000, 0)->rows[GRID_SPACING]);
    crocket_asset_options options = {sizeof options, .voxel = 0.005};
    crocket_asset *refused;
    expect_refusal(crocket_asset_load_mesh(saved("m.stl", stl_of(soup)), &options, &refused),
                   "m.stl", "its triangles cover");
}
END_TEST

static bool stop_at_once(void *asked) {
    ++*(int *)asked;
    return true;
}

/* The whole grid would take seconds. */
START_TEST(a_long_build_can_be_interrupted) {
    int asked = 0;
    crocket_asset_options options = {sizeof options, .voxel = 0.004, stop_at_once,
                                     .warn_context = &asked};
    crocket_asset *asset;
    ck_assert(crocket_asset_load_mesh(saved("m.stl", stl_of(ring_soup(20, 10))), &options,
                                      &asset) == CROCKET_INTERRUPTED);
    ck_assert(!asset && asked == 1);
}
END_TEST

void add_asset_files_tests(TCase *to) {
    tcase_add_loop_test(to, a_cloud_is_read_whole_or_refused, 0, CLOUD_FORMS);
    tcase_add_test(to, a_bad_cloud_is_refused_by_its_cause);
    tcase_add_test(to, a_mesh_file_gives_the_rows_of_its_triangles);
    tcase_add_loop_test(to, only_a_shell_with_a_hole_draws_a_warning, 0, 3);
    tcase_add_test(to, an_asset_tells_what_it_was_made_from);
    tcase_add_test(to, a_collada_files_unit_counts_and_its_cameras_do_not);
    tcase_add_test(to, a_bad_mesh_file_is_refused_by_its_cause);
    tcase_add_test(to, bad_options_are_refused_with_the_files_name);
    tcase_add_test(to, bad_arrays_and_grids_are_refused);
    tcase_add_test(to, large_triangles_that_cross_get_a_coarser_grid_or_are_refused);
    tcase_add_test(to, a_long_build_can_be_interrupted);
}
