#include "helpers.h"

#include <math.h>
#include <string.h>

double *expected_centers(const crocket_robot *robot, size_t batch, uint64_t seed) {
    const crocket_robot_info *info = crocket_robot_describe(robot);
    problems poses = solved(random_problems(make_kernel(robot, "frame_poses", NULL), batch, seed),
                            CROCKET_CPU, CROCKET_F64);
    double *centers = NEW(test_memory, double, batch * 3 * (size_t)info->collider_count),
           *next = centers;
    for (size_t problem = 0; problem < batch; problem++)
        for (int s = 0; s < info->collider_count; s++) {
            const crocket_collider_info *sphere = crocket_robot_collider(robot, s);
            const double *pose = port_values(&poses, "poses") +
                                 12 * (problem * (size_t)info->link_count + (size_t)sphere->link);
            const double *at = sphere->position;
            for (int i = 0; i < 3; i++)
                *next++ = pose[i] + pose[3 + i] * at[0] + pose[6 + i] * at[1] + pose[9 + i] * at[2];
        }
    return centers;
}

crocket_obstacle *random_obstacles(size_t count, double reach, uint64_t seed) {
    static const crocket_geometry shapes[] = {CROCKET_BOX,     CROCKET_CYLINDER, CROCKET_SPHERE,
                                              CROCKET_CAPSULE, CROCKET_CYLINDER, CROCKET_BOX,
                                              CROCKET_PLANE};
    crocket_obstacle *all = NEW(test_memory, crocket_obstacle, count);
    for (crocket_obstacle *o = all; o < all + count; o++) {
        o->geometry = shapes[(size_t)(o - all) % COUNT_OF(shapes)];
        bool is_plane = o->geometry == CROCKET_PLANE;
        o->radius = random_between(&seed, 0.03, 0.2);
        o->quaternion[0] = is_plane ? 30 : 0.5;
        for (int i = 0; i < 3; i++) {
            o->position[i] = is_plane && i == 2 ? -reach : random_between(&seed, -reach, reach);
            o->quaternion[1 + i] = random_between(&seed, -1, 1);
            o->half_extents[i] = random_between(&seed, 0.03, 0.2);
        }
    }
    return all;
}

/* p + 2 u x (u x p + w p) / |q|^2, for the conjugate q = (w, u). */
void to_local(const crocket_obstacle *o, const double *point, double *p) {
    const double *q = o->quaternion, u[3] = {-q[1], -q[2], -q[3]};
    double norm = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3], inner[3];
    for (int i = 0; i < 3; i++)
        p[i] = point[i] - o->position[i];
    for (int i = 0; i < 3; i++)
        inner[i] = u[(i + 1) % 3] * p[(i + 2) % 3] - u[(i + 2) % 3] * p[(i + 1) % 3] + q[0] * p[i];
    for (int i = 0; i < 3 && norm > 0; i++)
        p[i] +=
            2 * (u[(i + 1) % 3] * inner[(i + 2) % 3] - u[(i + 2) % 3] * inner[(i + 1) % 3]) / norm;
}

double distance_to(const crocket_obstacle *obstacle, const double *point) {
    double p[3];
    to_local(obstacle, point, p);
    double radial = hypot(p[0], p[1]), axial = fabs(p[2]) - obstacle->half_extents[2];
    double x = fabs(p[0]) - obstacle->half_extents[0], y = fabs(p[1]) - obstacle->half_extents[1];
    switch (obstacle->geometry) {
    case CROCKET_PLANE: return p[2];
    case CROCKET_SPHERE: return hypot(radial, p[2]) - obstacle->radius;
    case CROCKET_CAPSULE: return hypot(radial, fmax(axial, 0)) - obstacle->radius;
    case CROCKET_CYLINDER: x = radial - obstacle->radius, y = -INFINITY; break;
    default: break;
    }
    double deepest = fmax(fmax(x, y), axial);
    return deepest < 0 ? deepest : hypot(hypot(fmax(x, 0), fmax(y, 0)), fmax(axial, 0));
}

void destroy_scenes(void *scenes) {
    crocket_scenes_destroy(scenes);
}

crocket_scenes *random_scenes(const size_t *sizes, size_t count, double reach) {
    size_t capacity = 0;
    for (size_t s = 0; s < count; s++)
        capacity = sizes[s] > capacity ? sizes[s] : capacity;
    crocket_scenes *scenes;
    EXPECT_OK(crocket_scenes_create(count, capacity, &scenes));
    arena_defer(test_memory, destroy_scenes, scenes);
    for (size_t s = 0; s < count; s++)
        EXPECT_OK(crocket_scenes_set(scenes, s, random_obstacles(sizes[s], reach, s), sizes[s]));
    return scenes;
}

problems problems_in(const crocket_kernel *kernel, const crocket_scenes *scenes, size_t batch,
                     uint64_t seed) {
    problems set = random_problems(kernel, batch, seed);
    set.table_rows = crocket_scenes_rows(scenes);
    double *table = NEW(test_memory, double, (size_t)set.table_rows *CROCKET_SCENE_WIDTH);
    EXPECT_OK(crocket_scenes_write(scenes, CROCKET_F64, table));
    set.values[crocket_kernel_find_port(kernel, "scenes")] = table;
    double *indices = port_values(&set, "scene");
    for (size_t i = 0; i < batch; i++)
        indices[i] = (double)(i % crocket_scenes_count(scenes));
    return set;
}

const char *roomy_srdf(const crocket_robot *robot) {
    text srdf = text_new(test_memory);
    text_add(&srdf, "<robot>");
    const double *centers = expected_centers(robot, 1, 0);
    const crocket_collider_info *a, *b;
    for (int i = 0; (a = crocket_robot_collider(robot, i)); i++)
        for (int j = 0; (b = crocket_robot_collider(robot, j)) != a; j++) {
            crocket_obstacle other = {CROCKET_SPHERE, .radius = b->radius};
            memcpy(other.position, centers + 3 * j, sizeof other.position);
            if (distance_to(&other, centers + 3 * i) < a->radius + 0.05)
                text_printf(&srdf, "<disable_collisions link1='l%d' link2='l%d'/>", a->link,
                            b->link);
        }
    text_add(&srdf, "<disable_collisions link1='l0' link2='l1'/></robot>");
    return scratch_file("r.srdf", srdf.chars);
}
