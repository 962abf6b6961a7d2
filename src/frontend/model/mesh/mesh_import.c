/* From the scene that assimp reads to triangles in metres. */
#include "frontend/model/mesh/mesh_file.h"

#include "frontend/model/mesh/assimp.h"
#include "util/file.h"

#include <string.h>

typedef struct {
    arena *memory;
    const char *path;
    size_t room;
    const char *whole; /* what has a limit of triangles, for the message */
    int limit;
    triangle_list triangles;
    size_t others; /* points and lines */
} collector;

/* The same struct as a pose, though it may scale and shear. */
static pose affine_of(const struct aiMatrix4x4 *m) {
    return (pose){{{m->a1, m->a2, m->a3}, {m->b1, m->b2, m->b3}, {m->c1, m->c2, m->c3}},
                  {m->a4, m->b4, m->c4}};
}

static void collect_faces(collector *c, const struct aiMesh *part, const pose *x) {
    for (unsigned f = 0; f < part->mNumFaces; f++) {
        if (part->mFaces[f].mNumIndices != 3) {
            c->others++;
            continue;
        }
        if (c->triangles.count == c->room)
            raise_error(CROCKET_BAD_INPUT, "%s: %s passes the limit of %d triangles", c->path,
                        c->whole, c->limit);
        triangle t;
        for (int i = 0; i < 3; i++) {
            const struct aiVector3D *v = &part->mVertices[part->mFaces[f].mIndices[i]];
            t.corners[i] = point_moved(x, (point){{v->x, v->y, v->z}});
        }
        PUSH(c->memory, c->triangles, t);
    }
}

static void collect_node(collector *c, const struct aiScene *scene, const struct aiNode *node,
                         pose x) {
    for (unsigned m = 0; m < node->mNumMeshes; m++)
        collect_faces(c, scene->mMeshes[node->mMeshes[m]], &x);
    for (unsigned n = 0; n < node->mNumChildren; n++)
        collect_node(c, scene, node->mChildren[n],
                     pose_mul(x, affine_of(&node->mChildren[n]->mTransformation)));
}

/* In the root's transform, assimp puts a DAE file's unit, and for these formats a turn from z up to
 * y up. A URDF means the file's own axes. */
static pose root_transform(const struct aiScene *scene, const char *path, double *unit) {
    pose x = affine_of(&scene->mRootNode->mTransformation);
    bool is_collada = has_extension(path, "dae zae");
    *unit = is_collada ? point_length(point_rotated(&x, (point){{1, 0, 0}})) : 1;
    return is_collada || has_extension(path, "3ds prj ase ask dxf") ? identity_pose : x;
}

static void scale_all(triangle_list triangles, const double scale[3]) {
    for (uint32_t t = 0; t < triangles.count; t++)
        for (int c = 0; c < 3; c++)
            for (int i = 0; i < 3; i++)
                triangles.at[t].corners[c].at[i] *= scale[i];
}

static double scaled_size(triangle_list triangles, const double scale[3]) {
    box_node bounds = empty_box;
    for (uint32_t t = 0; t < triangles.count; t++)
        for (int c = 0; c < 3; c++)
            box_include(&bounds, triangles.at[t].corners[c], 0);
    point half = box_half(&bounds);
    for (int i = 0; i < 3; i++)
        half.at[i] *= scale[i];
    return 2 * point_length(half);
}

/* RViz applies a DAE file's unit, but MoveIt and Pinocchio do not, and robots are written for
 * either. So it applies, unless it would shrink a part of a likely size to a speck. */
static double unit_to_apply(mesh_reader *reader, const char *path, double size, double unit) {
    const double speck = 0.01, largest_part = 2;
    if (fabs(unit - 1) < 1e-6)
        return 1;
    if (size * unit < speck && size < largest_part && unit < 1) {
        reader->remark = arena_printf(reader->memory,
                                      "%s: its unit of %g m would make it %.2g mm across, so the "
                                      "unit is ignored, as in MoveIt",
                                      path, unit, 1000 * size * unit);
        return 1;
    }
    reader->remark = arena_printf(
        reader->memory, "%s: its unit of %g m is applied, as in RViz; MoveIt would ignore it", path,
        unit);
    return unit;
}

static void check_whole(arena *memory, const char *path, const tidy_file *file,
                        triangle_list triangles) {
    if (triangles.count < file->least_triangles)
        raise_error(CROCKET_BAD_INPUT,
                    "%s: the mesh is damaged: only %u of its %zu faces can be read", path,
                    triangles.count, file->least_triangles);
    if (!triangles.count)
        raise_error(CROCKET_BAD_INPUT, "%s: the mesh has no triangles", path);
    if (file->has_spare_vertices && has_holes(memory, triangles))
        raise_error(
            CROCKET_BAD_INPUT,
            "%s: the file seems to be cut short: the mesh is open, and no face uses its last "
            "vertex",
            path);
}

/* Gives the unit by which the triangles are still to be multiplied, as they are by the scale. */
static double collect_file(collector *c, arena *scratch, mesh_reader *reader, const tidy_file *file,
                           const double scale[3]) {
    const struct aiScene *scene = import_scene(scratch, reader, c->path, file->bytes);
    double unit;
    collect_node(c, scene, scene->mRootNode, root_transform(scene, c->path, &unit));
    check_whole(scratch, c->path, file, c->triangles);
    return unit_to_apply(reader, c->path, scaled_size(c->triangles, scale), unit);
}

triangle_list decode_mesh(arena *memory, mesh_reader *reader, const char *path, text bytes,
                          const double scale[3]) {
    arena *scratch = arena_child(memory);
    tidy_file file = tidy_mesh_file(scratch, path, bytes);
    collector c = {memory, path, reader->triangle_room, "the robot",
                   .limit = CROCKET_MAX_TRIANGLES};
    if (file.is_empty) {
        reader->remark = arena_printf(reader->memory, "%s is empty, so it gets no spheres", path);
    } else {
        double unit = collect_file(&c, scratch, reader, &file, scale);
        scale_all(c.triangles, scale);
        scale_all(c.triangles, (const double[]){unit, unit, unit});
        reader->triangle_room -= c.triangles.count;
    }
    arena_destroy(scratch);
    return c.triangles;
}

triangle_list read_mesh(arena *memory, mesh_reader *reader, const char *name,
                        const double scale[3]) {
    arena *scratch = arena_child(memory);
    const char *path = arena_string(reader->memory, find_mesh(scratch, &reader->search, name));
    PUSH(reader->memory, reader->inputs, path);
    const char *manifest = manifest_of(reader->memory, name, path);
    if (manifest)
        PUSH(reader->memory, reader->inputs, manifest);
    triangle_list triangles =
        decode_mesh(memory, reader, path, read_file(scratch, path, CROCKET_MAX_MESH_BYTES), scale);
    arena_destroy(scratch);
    return triangles;
}

triangle_list read_obstacle_mesh(arena *memory, const char *path, const double scale[3],
                                 const warning_sink *warnings) {
    enum { LIMIT = CROCKET_MAX_ASSET_TRIANGLES };
    arena *scratch = arena_child(memory);
    tidy_file file =
        tidy_mesh_file(scratch, path, read_file(scratch, path, CROCKET_MAX_ASSET_BYTES));
    if (file.is_empty)
        raise_error(CROCKET_BAD_INPUT, "%s: the file is empty: it has no triangles", path);
    if (file.least_triangles > LIMIT)
        raise_error(CROCKET_BAD_INPUT, "%s: it has %zu triangles, and the limit is %d", path,
                    file.least_triangles, LIMIT);
    mesh_reader reader = {.memory = scratch};
    collector c = {memory, path, LIMIT, "the mesh", .limit = LIMIT};
    double unit = collect_file(&c, scratch, &reader, &file, scale);
    scale_all(c.triangles, (const double[]){unit, unit, unit});
    if (reader.remark)
        send_warning(warnings, "%s", reader.remark);
    if (c.others)
        send_warning(warnings, "%s: only triangles count, so its %zu lines and points are left out",
                     path, c.others);
    arena_destroy(scratch);
    return c.triangles;
}
