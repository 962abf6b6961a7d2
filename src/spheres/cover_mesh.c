/* The public call that encloses one mesh in a given number of spheres. The fitter takes a bulge and
 * gives a count, so this searches for the least bulge whose count is small enough. */
#include "spheres/fit.h"

#include "util/options.h"

typedef struct {
    ball_list balls;
    double bulge;
} mesh_cover;

static void require_asset_in_reach(const crocket_asset_info *info) {
    for (int i = 0; i < 3; i++)
        if (greater(-info->low[i], info->high[i]) > MAX_SHAPE_REACH)
            raise_error(CROCKET_BAD_INPUT,
                        "%s: it reaches past the limit of %d m; is it in millimetres?",
                        info->file ? info->file : "the mesh", MAX_SHAPE_REACH);
}

static solid solid_of(arena *memory, const crocket_asset_info *info) {
    static const crocket_collider_info as_mesh = {.geometry = CROCKET_MESH};
    triangle_list triangles = {0};
    for (size_t f = 0; f < info->face_count; f++) {
        triangle face;
        for (size_t c = 0; c < 3; c++) {
            const float *vertex = &info->vertices[3 * (size_t)info->faces[3 * f + c]];
            for (int i = 0; i < 3; i++)
                face.corners[c].at[i] = info->scale[i] * vertex[i];
        }
        PUSH(memory, triangles, face);
    }
    solid body = {0};
    solid_add(memory, &body, (shape){.info = &as_mesh, .mesh = mesh_build(memory, triangles)});
    return body;
}

static mesh_cover measured(const solid *body, ball_list balls) {
    mesh_cover found = {balls, 0};
    for (uint32_t i = 0; i < balls.count; i++)
        found.bulge = greater(found.bulge, bulge_of(body, balls.at[i]));
    return found;
}

static mesh_cover bounding_ball(arena *memory, const solid *body) {
    ball bound = {box_center(&body->bounds), 0};
    triangle_list triangles = body->shapes.at[0].mesh.triangles;
    for (uint32_t t = 0; t < triangles.count; t++)
        for (int c = 0; c < 3; c++)
            bound.radius = greater(
                bound.radius, point_length(point_minus(triangles.at[t].corners[c], bound.center)));
    bound.radius += COVER_SAFETY;
    ball_list balls = {0};
    PUSH(memory, balls, bound);
    return measured(body, balls);
}

/* No balls if it takes more than `most`. Thinning saves up to about a quarter. */
static ball_list balls_with_bulge(arena *memory, const solid *body, double bulge, uint32_t most,
                                  interrupt_poller *poller) {
    arena *scratch = arena_child(memory);
    cover *c = cover_new(scratch, body, bulge, poller);
    bool is_complete = cover_complete(c, most + most / 3 + 2);
    if (is_complete && cover_balls(scratch, c).count > most)
        is_complete = cover_thin(c);
    ball_list balls = is_complete ? cover_balls(memory, c) : (ball_list){0};
    arena_destroy(scratch);
    return balls.count <= most ? balls : (ball_list){0};
}

/* Coarse covers are quick, so it comes down from above, and then bisects. */
static mesh_cover tightest_cover(arena *memory, const solid *body, uint32_t most,
                                 interrupt_poller *poller) {
    const double close_enough = 1.05;
    mesh_cover best = bounding_ball(memory, body);
    double least = greater(1e-4, 1e-3 * best.balls.at[0].radius);
    double too_small = 0, enough = best.bulge;
    while (enough > close_enough * greater(least, too_small)) {
        double step = clamped((double)best.balls.count / most, 0.4, 0.85);
        double bulge = too_small > 0 ? sqrt(too_small * enough) : greater(least, step * enough);
        mesh_cover found = measured(body, balls_with_bulge(memory, body, bulge, most, poller));
        *(found.balls.count ? &enough : &too_small) = bulge;
        if (found.balls.count && found.bulge < best.bulge)
            best = found;
    }
    return best;
}

static void cover_mesh(arena *memory, const crocket_asset_info *info, uint32_t most,
                       const crocket_cover_options *options, double *spheres, crocket_cover *made) {
    interrupt_poller poller;
    poller_start(&poller, options->is_interrupted, options->context);
    solid body = solid_of(memory, info);
    mesh_cover best = tightest_cover(memory, &body, most, &poller);
    for (uint32_t i = 0; i < best.balls.count; i++, spheres += 4) {
        for (int axis = 0; axis < 3; axis++)
            spheres[axis] = best.balls.at[i].center.at[axis];
        spheres[3] = best.balls.at[i].radius;
    }
    *made = (crocket_cover){best.balls.count, best.bulge};
}

crocket_status crocket_spheres_cover(const crocket_asset *asset, size_t max_spheres,
                                     const crocket_cover_options *options, double *spheres,
                                     crocket_cover *made) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(asset, "asset");
    require_argument(spheres, "spheres");
    require_argument(made, "made");
    crocket_cover_options known;
    READ_OPTIONS(known, options);
    const crocket_asset_info *info = crocket_asset_describe(asset);
    if (info->geometry != CROCKET_MESH)
        raise_error(CROCKET_BAD_USAGE, "only a mesh can be covered, and not a cloud or a grid");
    if (max_spheres < 1 || max_spheres > CROCKET_MAX_COVER_SPHERES)
        raise_error(CROCKET_BAD_USAGE, "a cover has from 1 to %d spheres, not %zu",
                    CROCKET_MAX_COVER_SPHERES, max_spheres);
    require_asset_in_reach(info);
    cover_mesh(work.scratch, info, (uint32_t)max_spheres, &known, spheres, made);
    return job_finish();
}
