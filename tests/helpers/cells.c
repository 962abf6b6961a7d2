#include "cells.h"

#include "meshes.h"
#include "runtime/kernel.h"

#include <math.h>
#include <string.h>

const double panda_home[PANDA_N] = {0, -0.78125, 0, -2.34375, 0, 1.5625, 0.78125, 0.03125};

const crocket_robot *panda_with_spheres(void) {
    return load_robot("robots/panda_spheres.urdf", NULL);
}

crocket_obstacle table(double voxel) {
    crocket_obstacle top = {CROCKET_BOX, .position = {0.6, 0, 0.05},
                            .half_extents = {0.3, 0.5, 0.05}};
    if (voxel < 0)
        return top;
    top.geometry = CROCKET_MESH;
    top.asset = mesh_asset(
        box_soup((double[]){-0.3, -0.5, -0.05}, (double[]){0.3, 0.5, 0.05}, 2, 1), voxel);
    return top;
}

const crocket_scenes *scene_of(const crocket_obstacle *obstacles, size_t count) {
    crocket_scenes *scenes;
    EXPECT_OK(crocket_scenes_create(1, count, &scenes));
    arena_defer(test_memory, destroy_scenes, scenes);
    EXPECT_OK(crocket_scenes_set(scenes, 0, obstacles, count));
    return scenes;
}

void give(problems set, const char *port, size_t problem, const double *values) {
    size_t width = port_width(&set, port);
    memcpy(port_values(&set, port) + problem * width, values, width * sizeof *values);
}

void give_all(problems set, const char *port, const double *values) {
    for (size_t i = 0; i < set.batch; i++)
        give(set, port, i, values);
}

const double *row_of_port(problems set, const char *port, size_t problem) {
    return port_values(&set, port) + problem * port_width(&set, port);
}

const double *panda_reaching(const double *target) {
    problems set = random_problems(make_kernel(panda_with_spheres(), "ik_solve",
                                               "tier=thread,start=yes,seeds=1,pos-tol=1e-9,"
                                               "ori-tol=1e-9,frame=" HAND),
                                   1, 0);
    give(set, "q_start", 0, panda_home);
    give(set, "target", 0, target);
    set = on_cpu(set);
    ck_assert(*port_values(&set, "status") == CROCKET_IK_SOLVED);
    return port_values(&set, "q");
}

postures subdivided(postures rows, size_t n, size_t parts) {
    size_t count = (rows.count - 1) * parts + 1;
    double *q = NEW(test_memory, double, count *n);
    for (size_t i = 0; i < count * n; i++) {
        size_t part = i / n % parts;
        const double *from = rows.q + i / n / parts * n + i % n;
        q[i] = part ? *from + (from[n] - *from) * (double)part / (double)parts : *from;
    }
    return (postures){q, count};
}

problems distances_at(problems set, size_t problem, const char *settings, postures at) {
    const crocket_kernel *kernel =
        make_kernel(set.kernel->program.robot, "collision_distance",
                    arena_printf(test_memory, "tier=thread,closest=yes,%s", settings));
    problems own = random_problems(kernel, at.count, 0);
    own.table_rows = set.table_rows;
    own.values[0] = (double *)at.q;
    const crocket_port_info *port;
    for (int p = 1; (port = crocket_kernel_port(kernel, p))->kind != CROCKET_OUTPUT; p++)
        if (port->kind == CROCKET_TABLE)
            own.values[p] = port_values(&set, port->name);
        else
            give_all(own, port->name, row_of_port(set, port->name, problem));
    return on_cpu(own);
}

double least_of(const double *values, size_t count) {
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = values[i] < least || isnan(values[i]) ? values[i] : least;
    return least;
}

double distance_to_segment(const double *point, const double *from, const double *to) {
    double along = 0, squared = 1e-300, apart = 0;
    for (int i = 0; i < 3; i++) {
        along += (point[i] - from[i]) * (to[i] - from[i]);
        squared += (to[i] - from[i]) * (to[i] - from[i]);
    }
    for (int i = 0; i < 3; i++)
        apart = hypot(apart,
                      from[i] + fmin(fmax(along / squared, 0), 1) * (to[i] - from[i]) - point[i]);
    return apart;
}

void expect_blame(problems set, size_t problem, crocket_plan_cause cause, unsigned where) {
    double status = cause == CROCKET_CAUSE_NONE      ? CROCKET_PLAN_SOLVED
                    : cause == CROCKET_CAUSE_BUDGET  ? CROCKET_PLAN_NOT_FOUND
                    : cause == CROCKET_CAUSE_INVALID ? CROCKET_PLAN_INVALID
                                                     : CROCKET_PLAN_BAD_END;
    double got[] = {*row_of_port(set, "status", problem), *row_of_port(set, "cause", problem),
                    *row_of_port(set, "where", problem)};
    ck_assert_msg(got[0] == status && got[1] == cause && got[2] == where,
                  "problem %zu has status %g, cause %g at %g, and not cause %d at %u", problem,
                  got[0], got[1], got[2], cause, where);
}
