/* Enclosing meshes in spheres: formats, damage, and finding the files. */
#include "suites.h"

#include "frontend/model/mesh/mesh_file.h"
#include "helpers/fitting.h"
#include "util/file.h"

#include <unistd.h>

/* ---- Signed distances ---- */

/* The context is how far it is raised. */
static double brick(const void *lift, const double *p) {
    return box_distance(p[0], p[1], p[2] - *(const double *)lift, 0.04, 0.03, 0.15);
}

static double crossed_bricks(const void *lift, const double *p) {
    return fmin(brick(lift, p), box_distance(p[0], p[1], p[2], 0.12, 0.02, 0.03));
}

/* The context is how much thinner it is than the true one, so that it lies within its facets. */
static double ring(const void *thinning, const double *p) {
    return hypot(sqrt(p[0] * p[0] + p[1] * p[1]) - 0.1, p[2]) - 0.035 + *(const double *)thinning;
}

/* ---- Writing meshes ---- */

typedef struct {
    float at[4][3];
} quad;

typedef VECTOR(quad) quad_list;

static void add_box(quad_list *quads, const double half[3], double lift) {
    for (int face = 0; face < 6; face++) {
        quad q;
        int side = face < 3 ? 1 : -1, x = face % 3, y = (x + 1) % 3, z = (x + 2) % 3;
        for (int c = 0; c < 4; c++) {
            q.at[c][x] = (float)(side * half[x]);
            q.at[c][y] = (float)((c == 1 || c == 2 ? side : -side) * half[y]);
            q.at[c][z] = (float)((c >= 2 ? 1 : -1) * half[z]);
            q.at[c][2] += (float)lift;
        }
        PUSH(test_memory, *quads, q);
    }
}

static quad_list brick_quads(double unit, double lift) {
    quad_list quads = {0};
    add_box(&quads, (double[]){0.04 / unit, 0.03 / unit, 0.15 / unit}, lift / unit);
    return quads;
}

/* Its facets are within 0.3 mm of the true ring. A damaged one has holes, faces that are the wrong
 * way round, and faces that repeat. */
static quad_list ring_quads(bool is_damaged) {
    enum { AROUND = 72, ACROSS = 36 };
    quad_list quads = {0};
    uint64_t seed = 5;
    for (int i = 0; i < AROUND * ACROSS; i++) {
        double luck = is_damaged ? random_between(&seed, 0, 1) : 1;
        quad q;
        for (int c = 0; c < 4; c++) {
            int around = (i / ACROSS + (c == 1 || c == 2)) % AROUND, across = (i + c / 2) % ACROSS;
            double u = 2 * M_PI * around / AROUND, v = 2 * M_PI * across / ACROSS;
            float *corner = q.at[luck < 0.4 ? 3 - c : c];
            corner[0] = (float)((0.1 + 0.035 * cos(v)) * cos(u));
            corner[1] = (float)((0.1 + 0.035 * cos(v)) * sin(u));
            corner[2] = (float)(0.035 * sin(v));
        }
        for (int copies = luck < 0.03 ? 0 : luck < 0.2 ? 2 : 1; copies > 0; copies--)
            PUSH(test_memory, quads, q);
    }
    return quads;
}

static void write_binary_stl(const char *name, quad_list quads) {
    static const char zeros[80];
    text out = text_new(test_memory);
    text_append(&out, zeros, 80);
    text_append(&out, (const char *)&(uint32_t){2 * quads.count}, 4);
    for (uint32_t t = 0; t < 2 * quads.count; t++) {
        text_append(&out, zeros, 12);
        for (uint32_t c = 0; c < 3; c++)
            text_append(&out, (const char *)quads.at[t / 2].at[c ? c + t % 2 : 0], 12);
        text_append(&out, zeros, 2);
    }
    write_file_atomically(test_memory, scratch_file(name, NULL), out.chars, out.length);
}

static void write_text_stl(const char *name, quad_list quads) {
    text out = text_new(test_memory);
    text_add(&out, "solid part\n");
    for (uint32_t t = 0; t < 2 * quads.count; t++) {
        text_add(&out, "facet normal 0 0 0\nouter loop\n");
        for (uint32_t c = 0; c < 3; c++) {
            const float *p = quads.at[t / 2].at[c ? c + t % 2 : 0];
            text_printf(&out, "vertex %.9g %.9g %.9g\n", p[0], p[1], p[2]);
        }
        text_add(&out, "endloop\nendfacet\n");
    }
    text_add(&out, "endsolid part\n");
    scratch_file(name, out.chars);
}

static const char *corner_lines(quad_list quads, const char *prefix) {
    text out = text_new(test_memory);
    for (uint32_t i = 0; i < 4 * quads.count; i++) {
        const float *p = quads.at[i / 4].at[i % 4];
        text_printf(&out, "%s%.9g %.9g %.9g\n", prefix, p[0], p[1], p[2]);
    }
    return out.chars;
}

static void write_obj(const char *name, quad_list quads) {
    text out = text_new(test_memory);
    text_printf(&out, "mtllib absent.mtl\n%s", corner_lines(quads, "v "));
    for (uint32_t i = 0; i < 4 * quads.count; i += 4)
        text_printf(&out, "f %u %u %u %u\n", i + 1, i + 2, i + 3, i + 4);
    scratch_file(name, out.chars);
}

/* The brick, raised by its node, in a file that says that it is in centimetres. */
static void write_dae(const char *name, const char *up, double unit) {
    static const char format[] =
        "<?xml version='1.0'?>\n<COLLADA version='1.4.1'><asset><unit name='cm' meter='0.01'/>"
        "<up_axis>%s</up_axis></asset><library_geometries><geometry id='g'><mesh><source id='s'>"
        "<float_array id='a' count='72'>%s</float_array><technique_common>"
        "<accessor source='#a' count='24' stride='3'><param name='X' type='float'/>"
        "<param name='Y' type='float'/><param name='Z' type='float'/></accessor></technique_common>"
        "</source><vertices id='v'><input semantic='POSITION' source='#s'/></vertices>"
        "<polylist count='6'><input semantic='VERTEX' source='#v' offset='0'/>"
        "<vcount>4 4 4 4 4 4</vcount>"
        "<p>0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23</p></polylist></mesh>"
        "</geometry></library_geometries><library_visual_scenes><visual_scene id='w'><node id='n'>"
        "<translate>0 0 %g</translate><instance_geometry url='#g'/></node></visual_scene>"
        "</library_visual_scenes><scene><instance_visual_scene url='#w'/></scene></COLLADA>";
    scratch_file(name, arena_printf(test_memory, format, up, corner_lines(brick_quads(unit, 0), ""),
                                    0.04 / unit));
}

static void add_floats(text *out, quad_list quads) {
    for (uint32_t t = 0; t < 2 * quads.count; t++)
        for (uint32_t c = 0; c < 3; c++)
            text_append(out, (const char *)quads.at[t / 2].at[c ? c + t % 2 : 0], 12);
}

static void write_bytes(const char *name, text bytes) {
    write_file_atomically(test_memory, scratch_file(name, NULL), bytes.chars, bytes.length);
}

static void add_faces(text *out, quad_list quads) {
    for (uint32_t i = 0; i < 4 * quads.count; i += 4)
        text_printf(out, "4 %u %u %u %u\n", i, i + 1, i + 2, i + 3);
}

static void write_ply(const char *name, quad_list quads, bool is_binary) {
    text out = text_new(test_memory);
    text_printf(&out,
                "ply\nformat %s 1.0\nelement vertex %u\nproperty float x\nproperty float y\n"
                "property float z\nelement face %u\nproperty list uchar int vertex_indices\n"
                "end_header\n",
                is_binary ? "binary_little_endian" : "ascii", 4 * quads.count, quads.count);
    if (is_binary) {
        text_append(&out, (const char *)quads.at, quads.count * sizeof(quad));
        for (uint32_t i = 0; i < 4 * quads.count; i++) {
            text_add(&out, i % 4 ? "" : "\4");
            text_append(&out, (const char *)&i, sizeof i);
        }
    } else {
        text_add(&out, corner_lines(quads, ""));
        add_faces(&out, quads);
    }
    write_bytes(name, out);
}

static void write_off(const char *name, quad_list quads) {
    text out = text_new(test_memory);
    text_printf(&out, "OFF\n%u %u 0\n%s", 4 * quads.count, quads.count, corner_lines(quads, ""));
    add_faces(&out, quads);
    write_bytes(name, out);
}

/* The brick, raised by its node: as brick.glb, and as brick.gltf with brick.bin. */
static void write_gltf(void) {
    static const char format[] =
        "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],"
        "\"nodes\":[{\"mesh\":0,\"translation\":[0,0,0.04]}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":36,\"type\":\"VEC3\"}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":432}],\"buffers\":[{%s\"byteLength\":432}]}";
    text floats = text_new(test_memory), glb = text_new(test_memory);
    add_floats(&floats, brick_quads(1, 0));
    write_bytes("brick.bin", floats);
    scratch_file("brick.gltf", arena_printf(test_memory, format, "\"uri\":\"brick.bin\","));
    const char *json = arena_printf(test_memory, "%-400s", arena_printf(test_memory, format, ""));
    const uint32_t head[] = {0x46546C67, 2, 28 + 400 + 432, 400, 0x4E4F534A};
    text_append(&glb, (const char *)head, sizeof head);
    text_add(&glb, json);
    text_append(&glb, (const char *)(uint32_t[]){432, 0x4E4942}, 8);
    text_append(&glb, floats.chars, floats.length);
    write_bytes("brick.glb", glb);
}

/* Each is the brick, raised by 0.04. */
static const char *const formats[] = {"text.stl",  "binary.stl", "brick.obj",
                                      "text.ply",  "binary.ply", "brick.off",
                                      "brick.dae", "brick.glb",  "brick.gltf"};

static void write_formats(void) {
    quad_list raised = brick_quads(1, 0.04);
    write_text_stl("text.stl", raised);
    write_binary_stl("binary.stl", raised);
    write_obj("brick.obj", raised);
    write_ply("text.ply", raised, false);
    write_ply("binary.ply", raised, true);
    write_off("brick.off", raised);
    write_dae("brick.dae", "Z_UP", 0.01);
    write_gltf();
}

static void write_odd_solids(void) {
    quad_list crossed = brick_quads(1, 0), open = brick_quads(1, 0), tube = brick_quads(1, 0);
    add_box(&crossed, (double[]){0.12, 0.02, 0.03}, 0);
    write_obj("crossed.obj", crossed);
    open.at[0] = open.at[--open.count]; /* without a large face */
    write_obj("open.obj", open);
    tube.at[2] = tube.at[4];
    tube.count = 4;
    write_obj("tube.obj", tube);
    quad_list twice = brick_quads(1, 0), hollow = brick_quads(1, 0);
    add_box(&twice, (double[]){0.04, 0.03, 0.15}, 1e-7);
    write_obj("twice.obj", twice);
    add_box(&hollow, (double[]){0.038, 0.028, 0.148}, 0);
    write_obj("hollow.obj", hollow);
    write_text_stl("millimetres.STL", brick_quads(0.001, 0.04));
    write_binary_stl("ring.stl", ring_quads(false));
    write_obj("damaged.obj", ring_quads(true));
    write_dae("y.dae", "Y_UP", 0.01);
    write_dae("metres.dae", "Z_UP", 1);
}

/* ---- Solids ---- */

/* `most` guards against waste: it is about a quarter above the count that the search reaches. */
static const struct {
    const char *collisions;
    distance_function *distance;
    double context;
    int most;
} solids[] = {
    {MESH("ring.stl"), ring, 0.0003, 14},
    {MESH("damaged.obj"), ring, 0.0003, 14},
    {MESH("crossed.obj"), crossed_bricks, 0, 60},
    {MESH("open.obj"), brick, 0, 35},
    {MESH("tube.obj"), brick, 0, 35},
    {MESH("twice.obj"), brick, 0, 35},
    {MESH("hollow.obj"), brick, 0, 51},
    {COLLISION("<mesh filename='millimetres.STL' scale='0.001 0.001 -0.001'/>"), brick, -0.04, 35},
    {MESH("y.dae"), brick, 0.04, 35},
    /* Written for a program that ignores the unit. */
    {MESH("metres.dae"), brick, 0.04, 35},
    {COLLISION("<mesh filename='y.dae' scale='0.01 0.01 0.01'/>"), brick, 0.04, 35},
};

START_TEST(meshes_are_enclosed_within_the_bulge) {
    FAIL_ON_RAISE;
    write_odd_solids();
    const crocket_spheres *spheres =
        fit_spheres(one_link(solids[_i].collisions), (crocket_spheres_options){0});
    verdict v = judge_spheres(spheres, solids[_i].distance, &solids[_i].context);
    ck_assert_double_le(v.gap, 0);
    ck_assert_double_le(v.bulge, 0.015 + (solids[_i].distance == ring ? 0.0006 : 1e-6));
    ck_assert_int_le(crocket_spheres_link(spheres, 0)->fitted, solids[_i].most);
}
END_TEST

/* ---- Files ---- */

typedef struct {
    const char *name;
    triangle_list triangles;
} reading;

static void read_triangles(void *context) {
    reading *r = context;
    mesh_reader reader = {
        test_memory, {.urdf_path = scratch_file("r.urdf", NULL)}, .triangle_room = 100};
    r->triangles = read_mesh(test_memory, &reader, r->name, (double[]){1, 1, 1});
}

/* Twelve triangles that have the area of the raised brick, and corners at its corners. */
static bool is_the_brick(triangle_list triangles) {
    double area = 0, error = 0;
    for (uint32_t t = 0; t < triangles.count; t++) {
        area += point_length(triangle_normal(&triangles.at[t])) / 2;
        for (const point *p = triangles.at[t].corners; p < triangles.at[t].corners + 3; p++)
            error += fabs(fabs(p->at[0]) - 0.04) + fabs(fabs(p->at[1]) - 0.03) +
                     fabs(fabs(p->at[2] - 0.04) - 0.15);
    }
    return triangles.count == 12 && error < 1e-5 && fabs(area - 0.0936) < 1e-6;
}

static void expect_the_brick(const char *name) {
    reading r = {.name = name};
    ck_assert_msg(attempt(read_triangles, &r) == CROCKET_OK, "%s", error_message());
    ck_assert_msg(is_the_brick(r.triangles), "%s is misread", name);
}

#define BOM "printf '\\357\\273\\277' | cat - "

/* Each prints a file that should read as its name's format. */
static const char *const saved[][2] = {
    {"m.stl", "cat binary.stl; printf '\\r\\n'"},
    {"m.stl", "cat binary.stl; head -c 150 /dev/zero"},
    {"m.stl", "printf 'solid part'; tail -c +11 binary.stl; echo endsolid"},
    {"m.stl", "head -c 80 binary.stl; head -c 4 /dev/zero; tail -c +85 binary.stl"},
    {"m.STL", "tr a-z A-Z <text.stl"},
    {"m.stl", BOM "text.stl | sed 's/$/\\r/; s/^[fv]/\\t  &/'"},
    {"m.stl", "cat text.stl; printf '\\0\\0\\032'"},
    {"m.stl", "iconv -t UTF-16 text.stl"},
    {"m.stl", "sed '43a endsolid a\\nsolid vertex b' text.stl"},
    {"m.Obj", BOM "brick.obj | sed 's/$/ \\r/'"},
    {"m.obj", "sed 1d brick.obj | "
              "iconv -t UTF-16"},
    {"m.obj", "tr '\\n' '\\r' <brick.obj | head -c -1"},
    {"m.obj", "cat brick.obj; echo v 1 1 1; echo usemtl a"},
    {"m.PLY", BOM "text.ply | sed 's/$/\\r/'; echo"},
    {"m.ply", "cat binary.ply; echo"},
    {"m.off", BOM "brick.off | sed 's/$/\\r/'"},
    {"m.DAE", BOM "brick.dae | sed 's/$/\\r/'"},
    {"m.gltf", BOM "brick.gltf"},
    {"m.GLB", "cat brick.glb; echo"},
};

START_TEST(files_are_read_as_programs_save_them) {
    FAIL_ON_RAISE;
    write_formats();
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        expect_the_brick(formats[i]);
    for (size_t i = 0; i < COUNT_OF(saved); i++) {
        const char *name = arena_printf(test_memory, "%zu%s", i, saved[i][0]);
        shell_ok(arena_printf(test_memory, "cd $T; (%s) >%s", saved[i][1], name));
        expect_the_brick(name);
    }
}
END_TEST

/* A cut within the last few bytes may leave another valid file. */
START_TEST(a_file_that_is_cut_short_is_never_half_read) {
    enum { TAIL = 4, STRIDE = 3 };
    FAIL_ON_RAISE;
    write_formats();
    const char *cut = formats[_i];
    const char *path = scratch_file(cut, NULL);
    for (size_t length = read_file(test_memory, path, 1 << 20).length - TAIL; length > STRIDE;
         length -= STRIDE) {
        ck_assert_int_eq(truncate(path, (off_t)length), 0);
        reading r = {.name = cut};
        bool is_bare_title = strcmp(cut, "binary.stl") == 0 && length == 80;
        ck_assert_msg(attempt(read_triangles, &r) == CROCKET_BAD_INPUT || is_bare_title ||
                          is_the_brick(r.triangles),
                      "%zu bytes of %s give %u triangles", length, cut, r.triangles.count);
    }
}
END_TEST

#define IN_PACKAGE MESH("package://arm/meshes/m.obj")
#define MOVE_TO(folder) "mkdir -p " folder "/meshes && mv m.obj " folder "/meshes && "

static const spheres_run mesh_runs[] = {
    {IN_PACKAGE, MOVE_TO("src/arm") FIT "--package-path none --package-path src", 0, "all: 1"},
    {IN_PACKAGE, MOVE_TO("src/arm") "ROS_PACKAGE_PATH=none::$T/src/arm/ " FIT, 0, "all: 1"},
    {IN_PACKAGE, MOVE_TO("opt/share/arm") "AMENT_PREFIX_PATH=$T/opt " FIT, 0, "all: 1"},
    {IN_PACKAGE, MOVE_TO("arm") "mkdir -p b/c && mv r.urdf b/c && cd b/c && " FIT, 0, "all: 1"},
    {IN_PACKAGE, MOVE_TO(".") "echo '<name>arm</name>' >package.xml && " FIT, 0, "all: 1"},
    {IN_PACKAGE, MOVE_TO(".") "echo '<name>arm</name>' >package.xml && " FIT "-o package.xml", 2,
     "would overwrite"},
    {MESH("package:///arm/meshes/m.obj"), MOVE_TO("arm") FIT "--package-path arm", 0, "all: 1"},
    {MESH("file://HERE/m.obj"), "sed -i \"s|HERE|$T|\" r.urdf && " FIT, 0, "all: 1"},
    {MESH("m.obj"), "cd / && crocket spheres $T/r.urdf", 0, "all: 1"},
    {MESH("m.stl"), "echo nonsense >m.stl; " FIT, 1, "m.stl: cannot read the mesh"},
    {MESH("r.urdf"), FIT, 1, "r.urdf: cannot read the mesh"},
    {MESH("m.obj"), "printf 'f 1/1 2/2 3' >>m.obj; " FIT, 1, "cut short"},
    {MESH("brick.gltf"), FIT "--max-bulge 0.05 -o brick.bin", 2, "would overwrite a mesh"},
    /* assimp leaks memory as it refuses this one. */
    {MESH("brick.gltf"), "truncate -s 360 brick.bin; ASAN_OPTIONS=detect_leaks=0 " FIT, 1,
     "cannot read the mesh"},
    {MESH("m.dae"), "touch m.dae; " FIT, 1, "empty"},
    {MESH("m.stl") PEBBLE, "touch m.stl; " FIT "2>&1", 0, "m.stl is empty"},
    {MESH("m.stl") PEBBLE, "head -c 80 /dev/zero >m.stl; " FIT, 0, "all: 1"},
    {MESH("m.stl") PEBBLE, "head -c 84 /dev/zero >m.stl; " FIT, 0, "all: 1"},
    {MESH("m.stl"), "printf 'solid a\\nendsolid a' >m.stl; " FIT "-o s && cat s", 0, "'a'></link>"},
    {MESH("m.obj"), "ln m.obj twin; " FIT "-o twin", 2, "would overwrite a mesh"},
    {MESH("m.obj"), "touch absent.mtl; " FIT "-o absent.mtl", 2, "would overwrite a mesh"},
    {MESH("m.obj"), "sed -i 's/^f \\([0-9]* [0-9]*\\).*/l \\1/' m.obj; " FIT, 1, "no triangles"},
    {MESH("m.obj"), "sed -i '2s/.*/v 1e39 0 0/' m.obj; " FIT, 1, "not finite"},
};

START_TEST(meshes_are_found_or_refused) {
    FAIL_ON_RAISE;
    write_gltf();
    write_obj("m.obj", brick_quads(100, 0));
    expect_spheres_run(&mesh_runs[_i]);
}
END_TEST

void add_meshes_tests(TCase *to) {
    const char *no_assimp = lacking_assimp();
    add_or_skip(to, meshes_are_enclosed_within_the_bulge, COUNT_OF(solids), no_assimp);
    add_or_skip(to, files_are_read_as_programs_save_them, 1, no_assimp);
    add_or_skip(to, a_file_that_is_cut_short_is_never_half_read, COUNT_OF(formats), no_assimp);
    add_or_skip(to, meshes_are_found_or_refused, COUNT_OF(mesh_runs), no_assimp);
}
