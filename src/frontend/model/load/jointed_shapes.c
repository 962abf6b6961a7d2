/* Makes geoms of a URDF's <collision> elements. That waits until the robot is first simulated,
 * since nothing else needs the meshes. */
#include "frontend/model/load/jointed.h"

#include "frontend/model/link_pairs.h"
#include "frontend/model/mesh/mesh_file.h"
#include "frontend/model/rigid.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct unfinished_mechanism {
    const crocket_robot *robot;
    const int *links;
    const char *folder; /* the working one at the time of loading, or null */
    arena *memory;
    pthread_mutex_t lock;
    bool is_finished;
    const crocket_collider_info *collider; /* that is being read, or null */
    char problem[MAX_MESSAGE];
} unfinished_mechanism;

void defer_shapes(crocket_robot *robot, const int *links) {
    unfinished_mechanism *u = robot->unfinished = NEW(robot->memory, unfinished_mechanism, 1);
    char *folder = getcwd(NULL, 0);
    arena_defer(robot->memory, free, folder);
    *u = (unfinished_mechanism){robot, links, folder, arena_child(robot->memory),
                                .lock = PTHREAD_MUTEX_INITIALIZER};
}

/* The geom's origin is the mean of the vertices, which lies inside their hull. False for an empty
 * file, which is a common way to give a link no shape. */
static bool add_mesh(unfinished_mechanism *u, mesh_reader *reader, mechanism_geom *geom, pose *x) {
    const crocket_collider_info *c = u->collider;
    arena *scratch = arena_child(reader->memory);
    reader->search.urdf_path = *c->file == '/' || !u->folder
                                   ? c->file
                                   : arena_printf(scratch, "%s/%s", u->folder, c->file);
    point_list corners = distinct_corners(scratch, read_mesh(scratch, reader, c->mesh, c->scale));
    point mean = zero_point;
    for (uint32_t v = 0; v < corners.count; v++)
        mean = point_along(mean, 1.0 / corners.count, corners.at[v]);
    double(*vertices)[3] = arena_zeroed(u->memory, corners.count, sizeof *vertices);
    for (uint32_t v = 0; v < corners.count; v++)
        for (int i = 0; i < 3; i++) {
            vertices[v][i] = corners.at[v].at[i] - mean.at[i];
            geom->size[i] = greater(geom->size[i], fabs(vertices[v][i]));
        }
    memcpy(x->translation, point_moved(x, mean).at, sizeof x->translation);
    mechanism *m = u->robot->mechanism;
    geom->asset = (int)m->meshes.count;
    if (corners.count)
        PUSH(u->memory, m->meshes,
             (mechanism_mesh){c->mesh, (int)corners.count,
                              .vertices = (const double(*)[3])vertices});
    arena_destroy(scratch);
    return corners.count;
}

static void add_geom(unfinished_mechanism *u, mesh_reader *reader, int body) {
    static const shape_kind kinds[] = {[CROCKET_SPHERE] = SHAPE_SPHERE,
                                       [CROCKET_BOX] = SHAPE_BOX,
                                       [CROCKET_CAPSULE] = SHAPE_CAPSULE,
                                       [CROCKET_CYLINDER] = SHAPE_CYLINDER,
                                       [CROCKET_MESH] = SHAPE_MESH};
    const crocket_collider_info *c = u->collider;
    if (c->problem) {
        u->collider = NULL; /* since that names the place */
        raise_error(CROCKET_BAD_INPUT, "%s", c->problem);
    }
    mechanism_geom geom = {.kind = kinds[c->geometry],
                           .body = body,
                           .size = {c->radius, c->half_extents[2]},
                           .asset = -1,
                           .contype = 1,
                           .conaffinity = 1,
                           .surface = default_surface};
    if (geom.kind == SHAPE_BOX)
        memcpy(geom.size, c->half_extents, sizeof geom.size);
    pose x;
    memcpy(x.translation, c->position, sizeof x.translation);
    for (int i = 0; i < 9; i++)
        x.rotation[i % 3][i / 3] = c->rotation[i];
    if (geom.kind == SHAPE_MESH && !add_mesh(u, reader, &geom, &x))
        return;
    store_rigid(rigid_of_pose(x), &geom.placement, geom.quaternion);
    PUSH(u->memory, u->robot->mechanism->geoms, geom);
}

/* Links that are fixed to one another are a group, which goes by the body that moves it, or by the
 * world. Gives the group of each body. */
static const int *groups_of(arena *memory, const mechanism *m) {
    int *groups = NEW(memory, int, m->bodies.count);
    for (int b = 1; b < (int)m->bodies.count; b++)
        groups[b] = m->bodies.at[b].joint_count ? b : m->bodies.at[b].parent;
    return groups;
}

/* Self collision's default leaves out neighbouring links, and those whose spheres always touch. So
 * does this, and a link's group shares its neighbours. What is fixed to the world is no such group,
 * since it may be a table. */
static void add_exclusions(unfinished_mechanism *u, arena *scratch) {
    mechanism *m = u->robot->mechanism;
    const link_pairs *pairs = find_link_pairs(scratch, u->robot, NULL, &(warning_sink){0});
    const int *groups = groups_of(scratch, m), *links = u->links;
    size_t count = m->bodies.count;
    bool *are_neighbours = NEW(scratch, bool, count *count);
    for (int pass = 0; pass < 2; pass++)
        for (int b = 1; b < (int)count; b++)
            for (int a = 1; a < b && u->robot->links[links[b]].has_shapes; a++) {
                if (!u->robot->links[links[a]].has_shapes || groups[a] == groups[b])
                    continue;
                pair_status status = *status_of(pairs, links[a], links[b]);
                bool *shared = &are_neighbours[count * (size_t)(groups[a] ? groups[a] : a) +
                                               (size_t)(groups[b] ? groups[b] : b)];
                *shared |= status == PAIR_ADJACENT;
                if (pass && (*shared || status != PAIR_CHECKED))
                    PUSH(u->memory, m->exclusions, (mechanism_exclusion){{a, b}});
            }
}

static void add_shapes(void *context) {
    unfinished_mechanism *u = context;
    const crocket_robot *robot = u->robot;
    mesh_reader reader = {
        job_scratch(), {.takes_no_paths = true}, .triangle_room = CROCKET_MAX_TRIANGLES};
    for (int body = 1; body < (int)robot->mechanism->bodies.count; body++)
        for (int c = 0; robot->links[u->links[body]].has_shapes && c < robot->info.collider_count;
             c++)
            if (robot->colliders[c].link == u->links[body]) {
                u->collider = &robot->colliders[c];
                add_geom(u, &reader, body);
            }
    u->collider = NULL;
    add_exclusions(u, job_scratch());
}

void finish_mechanism_of_links(const crocket_robot *robot) {
    unfinished_mechanism *u = robot->unfinished;
    pthread_mutex_lock(&u->lock);
    if (!u->is_finished && !robot->mechanism->refusal && attempt(add_shapes, u) != CROCKET_OK) {
        const crocket_collider_info *c = u->collider;
        int length =
            c ? snprintf(u->problem, sizeof u->problem, "%.800s:%d: link \"%.200s\": ", c->file,
                         c->line, robot->links[c->link].info.name)
              : 0;
        snprintf(u->problem + length, sizeof u->problem - (size_t)length, "%s", error_message());
        robot->mechanism->refusal = u->problem;
    }
    u->is_finished = true;
    pthread_mutex_unlock(&u->lock);
}
