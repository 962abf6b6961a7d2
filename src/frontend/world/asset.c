/* Checks what an asset is made from, lays out its rows, and counts its owners. */
#include "frontend/world/asset_build.h"

#include "frontend/model/mesh/mesh_file.h"
#include "util/file.h"
#include "util/options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

crocket_asset *crocket_asset_retain(const crocket_asset *asset) {
    crocket_asset *shared = (crocket_asset *)asset;
    if (shared)
        shared->owners++;
    return shared;
}

void crocket_asset_release(crocket_asset *asset) {
    if (asset && --asset->owners == 0)
        arena_destroy(asset->memory);
}

const crocket_asset_info *crocket_asset_describe(const crocket_asset *asset) {
    return asset ? &asset->info : NULL;
}

static void release_share(void *asset) {
    crocket_asset_release(asset);
}

/* ---- What all kinds share ---- */

static void check_voxel(const asset_job *task, double voxel) {
    const double least = 1e-6;
    if (!(voxel >= least && voxel <= CROCKET_MAX_ASSET_REACH))
        raise_error(CROCKET_BAD_INPUT, "%s: the voxel must be from %g to %d m, and is %g",
                    task->name, least, CROCKET_MAX_ASSET_REACH, voxel);
}

static void set_scale(const asset_job *task, crocket_asset_info *info, const double scale[3]) {
    bool is_default = scale[0] == 0 && scale[1] == 0 && scale[2] == 0;
    for (int i = 0; i < 3; i++) {
        info->scale[i] = is_default ? 1 : scale[i];
        if (info->scale[i] == 0 || !isfinite(info->scale[i]))
            raise_error(CROCKET_BAD_INPUT,
                        "%s: each number of the scale must be finite and not 0, and it is %g %g %g",
                        task->name, scale[0], scale[1], scale[2]);
        if (info->scale[i] != 1 && info->geometry != CROCKET_MESH)
            raise_error(CROCKET_BAD_INPUT, "%s: only a mesh can have a scale", task->name);
    }
}

/* An asset with no rows yet, and the job of building it. */
static crocket_asset *begin(asset_job *task, arena *owner, crocket_geometry geometry,
                            const char *name, const crocket_asset_options *given) {
    crocket_asset_options options;
    READ_OPTIONS(options, given);
    *task = (asset_job){arena_child(owner), name, .warnings = {options.warn, options.warn_context}};
    poller_start(&task->poller, options.is_interrupted, options.warn_context);

    arena **pending = arena_create_pending(task->scratch);
    crocket_asset *asset = NEW(*pending, crocket_asset, 1);
    *asset = (crocket_asset){{geometry, .voxel = options.voxel}, .memory = *pending, .owners = 1};
    *pending = NULL;
    arena_defer(owner, release_share, asset);
    set_scale(task, &asset->info, options.scale);
    if (options.voxel != 0)
        check_voxel(task, options.voxel);
    return asset;
}

/* Gives the rows, with all of the head that every kind has. */
static float *add_rows(crocket_asset *asset, const grid_layout *grid, size_t nodes) {
    asset->info.rows =
        1 + tree_rows(nodes) + (grid_value_count(grid) + SCENE_WIDTH - 1) / SCENE_WIDTH;
    float *head = NEW(asset->memory, float, asset->info.rows *SCENE_WIDTH);
    int tree_kind = asset->info.faces ? ASSET_TRIANGLES : ASSET_POINTS;
    head[ASSET_KIND] = (float)(nodes ? tree_kind : ASSET_GRID);
    head[ASSET_NODE_COUNT] = (float)nodes;
    head[GRID_SPACING] = (float)grid->spacing;
    for (int i = 0; i < 3; i++) {
        head[GRID_ORIGIN + i] = (float)grid->origin.at[i];
        head[GRID_SHAPE + i] = (float)grid->shape[i];
    }
    asset->rows = head;
    return head;
}

static crocket_asset *finish(asset_job *task, crocket_asset *asset, const asset_shape *shape) {
    double voxel = asset->info.voxel;
    grid_layout grid = voxel != 0 ? voxel_grid(task, shape, voxel) : coarse_grid(shape);
    size_t nodes = voxel != 0 ? 0 : tree_node_count(shape);
    float *head = add_rows(asset, &grid, nodes);
    head[GRID_PADDING] = grid_padding(&grid, shape);
    head[ASSET_HAS_SOLID] = shape->has_solid;
    if (nodes)
        write_tree(task, shape, head + SCENE_WIDTH);
    write_distances(task, shape, &grid, head + (1 + tree_rows(nodes)) * SCENE_WIDTH);
    arena_destroy(task->scratch);
    return asset;
}

/* The vertices that are marked, or all, scaled and within their box. */
static asset_shape scaled_shape(asset_job *task, crocket_asset_info *info, const bool *is_used) {
    asset_shape shape = {.vertices = NEW(task->scratch, vertex, info->vertex_count)};
    box_node bounds = empty_box;
    for (size_t v = 0; v < info->vertex_count; v++) {
        if (is_used && !is_used[v])
            continue;
        vertex *scaled = &shape.vertices[shape.vertex_count++];
        for (int i = 0; i < 3; i++) {
            double x = info->vertices[3 * v + i] * info->scale[i];
            if (fabs(x) > CROCKET_MAX_ASSET_REACH)
                raise_error(CROCKET_BAD_INPUT,
                            "%s: a coordinate is %g m, and the limit is %d m from the origin",
                            task->name, x, CROCKET_MAX_ASSET_REACH);
            scaled->at[i] = (float)x;
        }
        box_include(&bounds, point_of(*scaled), 0);
    }
    shape.low = bounds.low;
    shape.high = bounds.high;
    memcpy(info->low, shape.low.at, sizeof info->low);
    memcpy(info->high, shape.high.at, sizeof info->high);
    if (info->voxel != 0) /* so that too large a grid is refused before any long work */
        voxel_grid(task, &shape, info->voxel);
    return shape;
}

static void check_count(const asset_job *task, size_t count, int limit, const char *things) {
    if (!count)
        raise_error(CROCKET_BAD_INPUT, "%s: it has no %s", task->name, things);
    if (count > (size_t)limit)
        raise_error(CROCKET_BAD_INPUT, "%s: it has %zu %s, and the limit is %d", task->name, count,
                    things, limit);
}

static bool is_finite_point(const float *p) {
    return isfinite(p[0]) && isfinite(p[1]) && isfinite(p[2]);
}

/* The file's own name is kept even if it is a link, since its extension tells the format. */
static void set_file(const asset_job *task, crocket_asset *asset) {
    const char *path = task->name, *slash = strrchr(path, '/');
    errno = 0;
    char *folder = is_regular_file(path) ? realpath(folder_of(task->scratch, path), NULL) : NULL;
    if (!folder)
        raise_error(CROCKET_BAD_INPUT, "%s: cannot read: %s", path,
                    errno ? strerror(errno) : "it is not a regular file");
    arena_defer(task->scratch, free, folder);
    asset->info.file =
        arena_printf(asset->memory, "%s/%s", folder[1] ? folder : "", slash ? slash + 1 : path);
}

/* ---- Meshes ---- */

/* The normals of a shell cancel, and those of a sheet do not. So this tells of a part with a hole
 * or a crack, whose user probably takes it for a solid. */
static void warn_if_hollow(asset_job *task, const asset_shape *shape) {
    const double least_share = 0.05, most_flatness = 0.5;
    double area = 0, open_area = 0;
    point sum = {{0}};
    for (const facet *f = shape->facets; f < shape->facets + shape->facet_count; f++) {
        triangle t = triangle_of(shape, f);
        point normal = triangle_normal(&t);
        area += point_length(normal);
        if (f->winding || !f->given)
            continue;
        open_area += point_length(normal);
        sum = point_along(sum, f->given > 0 ? 1 : -1, normal);
    }
    if (open_area > least_share * area && point_length(sum) < most_flatness * open_area)
        send_warning(&task->warnings,
                     "%s: %.0f%% of its surface is not closed, so as an obstacle that has no "
                     "inside, and what lies wholly within it counts as free",
                     task->name, 100 * open_area / area);
}

/* The asset has its vertices and faces. */
static crocket_asset *finish_mesh(asset_job *task, crocket_asset *asset) {
    crocket_asset_info *info = &asset->info;
    const uint32_t *faces = info->faces;
    bool *is_used = NEW(task->scratch, bool, info->vertex_count);
    for (size_t i = 0; i < 3 * info->face_count; i++) {
        if (faces[i] >= info->vertex_count)
            raise_error(CROCKET_BAD_INPUT,
                        "%s: face %zu has the index %u, but there are %zu vertices", task->name,
                        i / 3, faces[i], info->vertex_count);
        is_used[faces[i]] = true;
    }
    asset_shape shape = scaled_shape(task, info, is_used);
    uint32_t *places = NEW(task->scratch, uint32_t, info->vertex_count), used = shape.vertex_count;
    shape.vertex_count = weld_vertices(task, shape.vertices, used, places);
    for (size_t v = info->vertex_count; v-- > 0;)
        if (is_used[v])
            places[v] = places[--used];

    shape.facets = NEW(task->scratch, facet, info->face_count);
    for (; shape.facet_count < info->face_count; faces += 3)
        shape.facets[shape.facet_count++] =
            facet_of(places[faces[0]], places[faces[1]], places[faces[2]]);
    merge_facets(task, &shape);
    info->solid_face_count = find_solids(task, &shape);
    warn_if_hollow(task, &shape);
    return finish(task, asset, &shape);
}

crocket_asset *asset_from_mesh(arena *owner, const float *vertices, size_t vertex_count,
                               const uint32_t *faces, size_t face_count,
                               const crocket_asset_options *options) {
    asset_job task;
    crocket_asset *asset = begin(&task, owner, CROCKET_MESH, "the mesh", options);
    check_count(&task, face_count, CROCKET_MAX_ASSET_TRIANGLES, "triangles");
    check_count(&task, vertex_count, CROCKET_MAX_ASSET_POINTS, "vertices");
    require_argument(vertices, "vertices");
    require_argument(faces, "faces");
    for (size_t v = 0; v < vertex_count; v++)
        if (!is_finite_point(&vertices[3 * v]))
            raise_error(CROCKET_BAD_INPUT, "%s: vertex %zu is NaN or infinite", task.name, v);
    asset->info.vertices = arena_copy(asset->memory, vertices, vertex_count, sizeof(vertex));
    asset->info.vertex_count = vertex_count;
    asset->info.faces = arena_copy(asset->memory, faces, 3 * face_count, sizeof *faces);
    asset->info.face_count = face_count;
    return finish_mesh(&task, asset);
}

static void read_faces(asset_job *task, crocket_asset *asset) {
    arena *scratch = arena_child(task->scratch);
    crocket_asset_info *info = &asset->info;
    triangle_list triangles = read_obstacle_mesh(scratch, task->name, info->scale, &task->warnings);
    size_t count = 3 * (size_t)triangles.count;
    vertex *corners = NEW(scratch, vertex, count);
    for (size_t c = 0; c < count; c++) {
        for (int i = 0; i < 3; i++)
            corners[c].at[i] = (float)triangles.at[c / 3].corners[c % 3].at[i];
        if (!is_finite_point(corners[c].at))
            raise_error(CROCKET_BAD_INPUT, "%s: a vertex of triangle %zu is NaN or infinite",
                        task->name, c / 3);
    }
    uint32_t *faces = NEW(asset->memory, uint32_t, count);
    info->vertex_count = weld_vertices(task, corners, count, faces);
    info->vertices = arena_copy(asset->memory, corners, info->vertex_count, sizeof(vertex));
    info->faces = faces;
    info->face_count = triangles.count;
    arena_destroy(scratch);
}

crocket_asset *asset_load_mesh(arena *owner, const char *path,
                               const crocket_asset_options *options) {
    require_argument(path, "path");
    asset_job task;
    crocket_asset *asset = begin(&task, owner, CROCKET_MESH, path, options);
    set_file(&task, asset);
    read_faces(&task, asset);
    return finish_mesh(&task, asset);
}

/* ---- Clouds ---- */

static void keep_finite_points(const asset_job *task, crocket_asset *asset, const float *points,
                               size_t count) {
    vertex *kept = NEW(asset->memory, vertex, count);
    for (size_t p = 0; p < count; p++)
        if (is_finite_point(&points[3 * p]))
            memcpy(&kept[asset->info.vertex_count++], &points[3 * p], sizeof(vertex));
    if (!asset->info.vertex_count)
        raise_error(CROCKET_BAD_INPUT, "%s: it has no points but NaN or infinite ones", task->name);
    asset->info.vertices =
        arena_resize(asset->memory, kept, asset->info.vertex_count, sizeof(vertex));
}

static crocket_asset *finish_cloud(asset_job *task, crocket_asset *asset) {
    asset_shape shape = scaled_shape(task, &asset->info, NULL);
    if (asset->info.voxel == 0) /* the sites are sorted anyway */
        shape.vertex_count = weld_vertices(task, shape.vertices, shape.vertex_count, NULL);
    return finish(task, asset, &shape);
}

crocket_asset *asset_from_points(arena *owner, const float *points, size_t count,
                                 const crocket_asset_options *options) {
    asset_job task;
    crocket_asset *asset = begin(&task, owner, CROCKET_POINTS, "the cloud", options);
    check_count(&task, count, CROCKET_MAX_ASSET_POINTS, "points");
    require_argument(points, "points");
    keep_finite_points(&task, asset, points, count);
    return finish_cloud(&task, asset);
}

crocket_asset *asset_load_points(arena *owner, const char *path,
                                 const crocket_asset_options *options) {
    require_argument(path, "path");
    asset_job task;
    crocket_asset *asset = begin(&task, owner, CROCKET_POINTS, path, options);
    set_file(&task, asset);
    arena *contents = arena_child(task.scratch);
    size_t count;
    const float *points = read_cloud(&task, contents, &count);
    keep_finite_points(&task, asset, points, count);
    arena_destroy(contents);
    return finish_cloud(&task, asset);
}

/* ---- Grids that cameras fill ---- */

crocket_asset *asset_create_grid(arena *owner, const double half_extents[3], double voxel) {
    require_argument(half_extents, "half_extents");
    asset_job task;
    crocket_asset *asset = begin(&task, owner, CROCKET_GRID, "the grid", NULL);
    check_voxel(&task, voxel);
    asset->info.voxel = voxel;
    for (int i = 0; i < 3; i++) {
        if (!(half_extents[i] > 0 && half_extents[i] <= CROCKET_MAX_ASSET_REACH))
            raise_error(CROCKET_BAD_INPUT,
                        "%s: a half extent must be above 0 and at most %d m, and is %g", task.name,
                        CROCKET_MAX_ASSET_REACH, half_extents[i]);
        asset->info.low[i] = -half_extents[i];
        asset->info.high[i] = half_extents[i];
    }
    grid_layout grid = camera_grid(&task, half_extents, voxel);
    float *values = add_rows(asset, &grid, 0) + SCENE_WIDTH;
    for (size_t i = 0; i < grid_value_count(&grid); i++)
        values[i] = (float)-voxel;
    arena_destroy(task.scratch);
    return asset;
}

/* ---- The public calls ---- */

#define HAND_OVER(asset, constructor, ...)                                                         \
    job work;                                                                                      \
    if (setjmp(*job_begin(&work)))                                                                 \
        return job_fail();                                                                         \
    require_argument(asset, "asset");                                                              \
    *(asset) = NULL;                                                                               \
    *(asset) = crocket_asset_retain(constructor(work.scratch, __VA_ARGS__));                       \
    return job_finish()

crocket_status crocket_asset_load_mesh(const char *path, const crocket_asset_options *options,
                                       crocket_asset **asset) {
    HAND_OVER(asset, asset_load_mesh, path, options);
}

crocket_status crocket_asset_load_points(const char *path, const crocket_asset_options *options,
                                         crocket_asset **asset) {
    HAND_OVER(asset, asset_load_points, path, options);
}

crocket_status crocket_asset_from_mesh(const float *vertices, size_t vertex_count,
                                       const uint32_t *faces, size_t face_count,
                                       const crocket_asset_options *options,
                                       crocket_asset **asset) {
    HAND_OVER(asset, asset_from_mesh, vertices, vertex_count, faces, face_count, options);
}

crocket_status crocket_asset_from_points(const float *points, size_t count,
                                         const crocket_asset_options *options,
                                         crocket_asset **asset) {
    HAND_OVER(asset, asset_from_points, points, count, options);
}

crocket_status crocket_asset_create_grid(const double half_extents[3], double voxel,
                                         crocket_asset **asset) {
    HAND_OVER(asset, asset_create_grid, half_extents, voxel);
}
