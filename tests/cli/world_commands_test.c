/* The commands and a header, in scenes with a mesh. */
#include "suites.h"

/* A ball of radius 0.125 that slides along x, and a cube from -0.5 to 0.5 at x = 2. */
static void write_cell(void) {
    scratch_file("r.urdf", "<robot name='r'><link name='a'/><link name='b'><collision><geometry>"
                           "<sphere radius='.125'/></geometry></collision></link>"
                           "<joint name='j' type='prismatic'><parent link='a'/><child link='b'/>"
                           "<limit lower='-4' upper='4'/></joint></robot>");
    scratch_file("cube.obj", "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\n"
                             "v -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\n"
                             "f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n");
    scratch_file("mesh.json", "{\"obstacles\": [{\"type\": \"mesh\", \"file\": \"cube.obj\", "
                              "\"scale\": [0.5, 0.5, 0.5], \"position\": [2, 0, 0]}]}");
    scratch_file("box.json", "{\"obstacles\": [{\"type\": \"box\", \"position\": [2, 0, 0], "
                             "\"half_extents\": [0.5, 0.5, 0.5]}]}");
    scratch_file("q.json", "{\"q\": [[0], [1.25], [2], [3]]}");
}

#define DISTANCE " $T/r.urdf collision_distance --no-self-collision --only env_distance "
#define EVAL "crocket eval" DISTANCE "--input $T/q.json "
#define PLAIN " | tr -d ' \\n'"

static const char distances[] = "{\"env_distance\":[[1.375],[0.125],[-0.625],[0.375]]}";

START_TEST(eval_finds_a_meshs_distances) {
    write_cell();
    ck_assert_str_eq(shell_ok(EVAL "--scene $T/mesh.json" PLAIN), distances);
    ck_assert_str_eq(shell_ok("cd $T && " EVAL "--dtype f32 --scene - <mesh.json" PLAIN),
                     distances);
    ck_assert_str_eq(shell_ok(EVAL "--scene $T/box.json --with-assets" PLAIN), distances);
    outcome refused = shell(EVAL "--scene $T/mesh.json --primitives-only");
    ck_assert_int_eq(refused.status, 2);
    EXPECT_CONTAINS(refused.err, "mesh.json has meshes");
}
END_TEST

#define UNTIMED DISTANCE "--tier thread --tune never --input $T/q.json --batch 2 "
#define BENCH "crocket bench" UNTIMED

START_TEST(a_kernel_has_code_for_assets_only_if_the_scenes_have_them) {
    use_test_gpu();
    write_cell();
    shell_ok(BENCH "--scene $T/box.json --primitives-only");
    int compiled = count_compilations();
    shell_ok(BENCH "--scene $T/box.json && " BENCH);
    ck_assert_int_eq(count_compilations(), compiled);
    shell_ok(BENCH "--scene $T/mesh.json");
    ck_assert_int_eq(count_compilations(), 2 * compiled);
    shell_ok(BENCH "--with-assets");
    ck_assert_int_eq(count_compilations(), 2 * compiled);
    ck_assert_str_eq(
        shell_ok(EVAL "--tier thread --backend cuda --dtype f32 --scene $T/mesh.json" PLAIN),
        distances);
}
END_TEST

START_TEST(tune_serves_both_kernels_unless_one_is_named) {
    use_test_gpu();
    write_cell();
    ck_assert_ptr_null(strstr(shell_ok("crocket tune" UNTIMED "--primitives-only 2>&1"), "assets"));
    int compiled = count_compilations();
    EXPECT_CONTAINS(shell_ok("crocket tune" UNTIMED "--json 2>&1"), "\"with_assets\"");
    ck_assert_int_eq(count_compilations(), 2 * compiled);
    shell_ok(BENCH "--with-assets && " BENCH);
    ck_assert_int_eq(count_compilations(), 2 * compiled);
}
END_TEST

START_TEST(a_kernel_without_that_code_refuses_a_table_with_room) {
    write_cell();
    const crocket_kernel *kernel = make_kernel(load_robot(scratch_file("r.urdf", NULL), NULL),
                                               "collision_check", "primitives-only=yes");
    crocket_scenes *scenes;
    EXPECT_OK(crocket_scenes_create(1, 0, &scenes));
    EXPECT_OK(crocket_scenes_reserve(scenes, 1));
    problems set = problems_in(kernel, scenes, 1, 1);
    crocket_scenes_destroy(scenes);
    crocket_run_options options = {sizeof options, CROCKET_CPU,
                                   .precision = _i ? CROCKET_F64 : CROCKET_F32};
    const crocket_buffer *buffers = to_buffers(test_memory, &set, options.precision, CROCKET_ROWS);
    ck_assert_int_eq(crocket_kernel_run(kernel, &options, 1, buffers), CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(), "made with primitives-only");
}
END_TEST

START_TEST(the_command_writes_the_librarys_table) {
    write_cell();
    crocket_scenes *scenes;
    EXPECT_OK(crocket_scenes_load(scratch_file("mesh.json", NULL), 3, &scenes));
    size_t rows = crocket_scenes_rows(scenes), count = rows * CROCKET_SCENE_WIDTH;
    double *table = NEW(test_memory, double, count);
    EXPECT_OK(crocket_scenes_write(scenes, CROCKET_F64, table));
    crocket_scenes_destroy(scenes);

    EXPECT_CONTAINS(shell_ok("crocket table $T/mesh.json --capacity 3 --dtype f64 -o $T/t.npy"),
                    "a mesh of 12 triangles, of which 12 bound a solid");
    const char *npy = file_contents(scratch_file("t.npy", NULL));
    ck_assert_mem_eq(npy, "\x93NUMPY\1\0\x76\0{'descr': '<f8'", 25);
    EXPECT_CONTAINS(npy + 10, arena_printf(test_memory, "'shape': (%zu, 20)", rows));
    ck_assert(npy[127] == '\n' && memcmp(npy + 128, table, count * sizeof *table) == 0);
    shell_ok("crocket table $T/mesh.json --capacity 3 --dtype f64 -o - >$T/raw && "
             "tail -c +129 $T/t.npy | cmp - $T/raw");
    EXPECT_CONTAINS(shell("crocket table $T/mesh.json -o $T/cube.obj").err, "would overwrite");
    EXPECT_CONTAINS(shell("crocket table $T/mesh.json -o $T/mesh.json").err, "would overwrite");
}
END_TEST

static const char header_user[] =
    "#include \"r.cuh\"\n#include <cstdio>\nusing namespace crocket::robots::r;\n"
    "static void show(Scenes<float> scenes, unsigned scene) {\n"
    "    float q = 0, distance;\n"
    "    collision_distance_thread(&q, &scene, scenes.data, scenes.rows, &distance);\n"
    "    std::printf(\"%g \", distance);\n"
    "}\n"
    "int main() {\n"
    "    static float table[1 << 20];\n"
    "    const Scenes<float> scenes{\n"
    "        table, unsigned(std::fread(table, sizeof(Obstacle<float>), 1 << 15, stdin))};\n"
    "    show(scenes, 0);\n"
    "    Obstacle<float> cube = scenes.at(0, 0);\n"
    "    scenes.at(0, 0).move_to(0, 3, 0), show(scenes, 0);\n"
    "    scenes.at(0, 1) = cube.move_to(0, 0, -1), scenes.resize(0, 2), show(scenes, 0);\n"
    "    scenes.resize(0, 0), show(scenes, 0);\n"
    "    scenes.at(0, 1) = cube.move_to(0, 0, 0), scenes.at(0, 0) = cube.move_to(9, 0, 0);\n"
    "    scenes.resize(0, 2), show(scenes, 0);\n"
    "}\n";

START_TEST(a_header_moves_adds_and_removes_a_mesh) {
    write_cell();
    scratch_file("user.cpp", header_user);
    ck_assert_str_eq(
        shell_ok("crocket-gen $T/r.urdf --alg collision_distance:no-self-collision,only="
                 "env_distance --tier thread -o $T/r.cuh && "
                 "${CXX:-c++} -std=c++17 -O1 -Wall -Wextra -Werror $T/user.cpp -o $T/user && "
                 "crocket table $T/mesh.json --capacity 5 -o - | $T/user"),
        "1.375 2.375 0.375 inf -0.625 ");
}
END_TEST

void add_world_commands_tests(TCase *to) {
    tcase_add_test(to, eval_finds_a_meshs_distances);
    tcase_add_test(to, a_kernel_has_code_for_assets_only_if_the_scenes_have_them);
    tcase_add_test(to, tune_serves_both_kernels_unless_one_is_named);
    tcase_add_loop_test(to, a_kernel_without_that_code_refuses_a_table_with_room, 0, 2);
    tcase_add_test(to, the_command_writes_the_librarys_table);
    tcase_add_test(to, a_header_moves_adds_and_removes_a_mesh);
}
