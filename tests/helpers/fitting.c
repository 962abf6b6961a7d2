#include "fitting.h"

#include "frontend/model/mesh/assimp.h"

#include <math.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

const char *one_link(const char *collisions) {
    return scratch_file(
        "r.urdf", arena_printf(test_memory, "<robot><link name='a'>%s</link></robot>", collisions));
}

static void destroy_spheres(void *spheres) {
    crocket_spheres_destroy(spheres);
}

const crocket_spheres *fit_spheres(const char *path, crocket_spheres_options options) {
    crocket_spheres *spheres;
    options.size = sizeof options;
    EXPECT_OK(crocket_spheres_fit(path, &options, &spheres));
    arena_defer(test_memory, destroy_spheres, spheres);
    return spheres;
}

double box_distance(double x, double y, double z, double half_x, double half_y, double half_z) {
    x = fabs(x) - half_x, y = fabs(y) - half_y, z = fabs(z) - half_z;
    double most = fmax(x, fmax(y, z));
    x = fmax(x, 0), y = fmax(y, 0), z = fmax(z, 0);
    return most < 0 ? most : sqrt(x * x + y * y + z * z);
}

typedef struct {
    distance_function *distance;
    const void *context;
    VECTOR(crocket_collider_info) spheres;
    uint64_t seed;
} judge;

static double gap_at(const judge *j, const double *p) {
    double gap = INFINITY;
    for (const crocket_collider_info *s = j->spheres.at; s < j->spheres.at + j->spheres.count;
         s++) {
        double x = p[0] - s->position[0], y = p[1] - s->position[1], z = p[2] - s->position[2];
        double own = sqrt(x * x + y * y + z * z) - s->radius;
        gap = own < gap ? own : gap;
    }
    return gap;
}

/* A point that is outside goes down the gradient, so many end on edges and corners. False if it
 * does not reach the solid. */
static bool move_into_solid(const judge *j, double *p) {
    double d = j->distance(j->context, p);
    for (int pass = 0; pass < 3 && d > 1e-12; pass++) {
        double slope[3], step = fmax(1e-6 * d, 1e-14);
        for (int i = 0; i < 3; i++) {
            double beside[3] = {p[0], p[1], p[2]};
            beside[i] += step;
            slope[i] = (j->distance(j->context, beside) - d) / step;
        }
        for (int i = 0; i < 3; i++)
            p[i] -= d * slope[i];
        d = j->distance(j->context, p);
    }
    return d <= 1e-12;
}

/* Climbs toward the nearest hole, on the surface or inside, which samples alone would miss. */
static double climb(judge *j, double *p) {
    enum { STEPS = 60 };
    double gap = gap_at(j, p);
    for (int step = 0; step < STEPS; step++) {
        double next[3], size = 0.01 * pow(0.92, step);
        for (int i = 0; i < 3; i++)
            next[i] = p[i] + random_between(&j->seed, -size, size);
        if (move_into_solid(j, next) && gap_at(j, next) > gap) {
            memcpy(p, next, sizeof next);
            gap = gap_at(j, p);
        }
    }
    return gap;
}

static void random_on_sphere(judge *j, const crocket_collider_info *s, double radius, double *p) {
    double z = random_between(&j->seed, -1, 1), angle = random_between(&j->seed, 0, 2 * M_PI);
    double across = sqrt(1 - z * z), way[3] = {across * cos(angle), across * sin(angle), z};
    for (int i = 0; i < 3; i++)
        p[i] = s->position[i] + radius * way[i];
}

verdict judge_spheres(const crocket_spheres *spheres, distance_function *distance,
                      const void *context) {
    enum { STARTS = 200, DIRECTIONS = 100 };
    const crocket_robot *robot = parse_robot(crocket_spheres_describe(spheres)->urdf, NULL);
    judge j = {distance, context, .seed = 99};
    verdict v = {-INFINITY, -INFINITY};
    double p[3];
    const crocket_collider_info *s;
    for (int k = 0; (s = crocket_robot_collider(robot, k)); k++) {
        ck_assert_int_eq(s->geometry, CROCKET_SPHERE);
        PUSH(test_memory, j.spheres, *s);
        for (int i = 0; i < DIRECTIONS; i++) {
            random_on_sphere(&j, s, s->radius, p);
            v.bulge = fmax(v.bulge, distance(context, p));
        }
    }
    ck_assert_uint_gt(j.spheres.count, 0);
    /* Half start anywhere, and half on a sphere, where any hole must begin. */
    for (uint32_t start = 0, tries = 0; start < STARTS; tries++) {
        ck_assert_uint_lt(tries, 100 * STARTS);
        for (int i = 0; i < 3; i++)
            p[i] = random_between(&j.seed, -0.4, 0.4);
        s = &j.spheres.at[start / 2 % j.spheres.count];
        if (start % 2)
            random_on_sphere(&j, s, s->radius, p);
        if (move_into_solid(&j, p)) {
            v.gap = fmax(v.gap, climb(&j, p));
            start++;
        }
    }
    return v;
}

void expect_spheres_run(const spheres_run *run) {
    one_link(run->collisions);
    outcome result = shell(arena_printf(
        test_memory, "cd $T; unset ROS_PACKAGE_PATH AMENT_PREFIX_PATH; %s", run->command));
    ck_assert_msg(result.status == run->status, "%s gave %d: %s", run->command, result.status,
                  result.err);
    EXPECT_CONTAINS(run->status ? result.err : result.out, run->part);
}

/* In another process, so that the other cases do not carry the library. */
const char *lacking_assimp(void) {
    if (fork() == 0)
        _exit(assimp_problem() != NULL);
    int status;
    return wait(&status) > 0 && status == 0 ? NULL : "assimp is missing";
}
