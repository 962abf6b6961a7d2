/* Covering one mesh with a given number of spheres. python/tests has more kinds of mesh. */
#include "suites.h"

#include "frontend/world/asset.h"
#include "helpers/fitting.h"

/* Corner i has the signs of the bits of i. */
static const float corners[8][3] = {{-1, -1, -1}, {-1, -1, 1}, {-1, 1, -1}, {-1, 1, 1},
                                    {1, -1, -1},  {1, -1, 1},  {1, 1, -1},  {1, 1, 1}};
static const uint32_t faces[12][3] = {{0, 1, 3}, {0, 3, 2}, {4, 6, 7}, {4, 7, 5},
                                      {0, 4, 5}, {0, 5, 1}, {2, 3, 7}, {2, 7, 6},
                                      {0, 2, 6}, {0, 6, 4}, {1, 5, 7}, {1, 7, 3}};
static const double half[3] = {0.04, 0.03, 0.15};

static const crocket_asset *brick_of(size_t face_count) {
    crocket_asset_options options = {sizeof options, .scale = {half[0], -half[1], half[2]}};
    return asset_from_mesh(test_memory, corners[0], 8, faces[0], face_count, &options);
}

static double distance_to_cover(const double *spheres, size_t count, const double p[3]) {
    double least = INFINITY;
    for (const double *s = spheres; s < spheres + 4 * count; s += 4)
        least = fmin(least, hypot(hypot(p[0] - s[0], p[1] - s[1]), p[2] - s[2]) - s[3]);
    return least;
}

static const struct {
    size_t face_count, most;
    double worst_bulge;
} covers[] = {{12, 1, 0.13}, {12, 6, 0.03}, {10, 20, 0.02}};

START_TEST(a_closed_or_open_brick_is_enclosed_within_the_bulge) {
    FAIL_ON_RAISE;
    double *spheres = NEW(test_memory, double, 4 * covers[_i].most);
    crocket_cover made;
    EXPECT_OK(crocket_spheres_cover(brick_of(covers[_i].face_count), covers[_i].most, NULL, spheres,
                                    &made));
    ck_assert(made.count >= 1 && made.count <= covers[_i].most);
    ck_assert_double_le(made.bulge, covers[_i].worst_bulge);
    for (const double *s = spheres; s < spheres + 4 * made.count; s += 4)
        ck_assert_double_le(box_distance(s[0], s[1], s[2], half[0], half[1], half[2]) + s[3],
                            made.bulge + 1e-12);
    uint64_t seed = 1;
    double furthest = -INFINITY;
    for (int n = 0; n < 20000; n++) {
        double p[3]; /* many lie on a face, an edge or a corner */
        for (int i = 0; i < 3; i++)
            p[i] = half[i] * fmax(-1, fmin(1, random_between(&seed, -1.3, 1.3)));
        furthest = fmax(furthest, distance_to_cover(spheres, made.count, p));
    }
    ck_assert_double_lt(furthest, 0);
}
END_TEST

START_TEST(a_cloud_or_a_wrong_count_is_refused) {
    FAIL_ON_RAISE;
    double spheres[4];
    crocket_cover made;
    const crocket_asset *cloud = asset_from_points(test_memory, corners[0], 8, NULL);
    ck_assert(crocket_spheres_cover(cloud, 1, NULL, spheres, &made) == CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(), "only a mesh");
    ck_assert(crocket_spheres_cover(brick_of(12), 0, NULL, spheres, &made) == CROCKET_BAD_USAGE);
    EXPECT_CONTAINS(crocket_last_error(), "from 1 to 1024");
}
END_TEST

#define COVER "printf 'v 0 0 0\\nv 2 0 0\\nv 0 2 0\\nf 1 2 3\\n' >m.obj; crocket cover "

static const spheres_run runs[] = {
    {"", COVER "m.obj --max-spheres 1 --scale -0.5 | tr -d ' \\t\\n'", 0, "[[-0.5,-0.5,0,0.7071"},
    {"", COVER "m.obj --max-spheres 1 --scale 1,0.5,1 | tr -d ' \\t\\n'", 0, "[[1,0.5,0,1.118"},
    {"",
     COVER "m.obj --max-spheres 3 --scale 0.1 | tr -d ' \\t\\n' | "
           "sed 's/.*spheres\":\\(.*\\)}/{\"q\": [0,0,0,0,0,0], \"attached\": [\\1]}/' | "
           "crocket eval $ROOT/robots/ur5_spheres.urdf collision_check --no-self-collision --tool "
           "mug:on=tool0,xyz=0,0,1 --attach mug --attached 3 --input - | tr -d ' \\n'",
     0, "{\"free\":[[1]]}"},
    {"", COVER "m.obj --scale 1,2", 2, "--scale takes S or X,Y,Z"},
    {"", COVER "m.obj --scale 1,2,3,4", 2, "--scale takes S or X,Y,Z"},
    {"", COVER "m.obj --scale 0", 2, "--scale takes S or X,Y,Z"},
    {"", COVER "m.obj --scale 1000", 1, "m.obj: it reaches past"},
    {"", COVER "absent.stl", 1, "absent.stl"},
};

START_TEST(the_command_prints_the_spheres_or_the_fault) {
    expect_spheres_run(&runs[_i]);
}
END_TEST

void add_cover_tests(TCase *to) {
    add_or_skip(to, a_closed_or_open_brick_is_enclosed_within_the_bulge, COUNT_OF(covers), NULL);
    add_or_skip(to, a_cloud_or_a_wrong_count_is_refused, 1, NULL);
    add_or_skip(to, the_command_prints_the_spheres_or_the_fault, COUNT_OF(runs), lacking_assimp());
}
