/* Signed distances to the union of a link's collision shapes. */
#include "spheres/solid.h"

static void require_in_reach(point p, double padding) {
    if (!(point_length(p) + padding <= MAX_SHAPE_REACH))
        raise_error(CROCKET_BAD_INPUT,
                    "the shape is not finite, or reaches past the limit of %d m; is it in "
                    "millimetres?",
                    MAX_SHAPE_REACH);
}

shape shape_of_triangles(arena *memory, const crocket_collider_info *info,
                         triangle_list triangles) {
    shape s = {.info = info};
    for (int i = 0; i < 3; i++) {
        s.placement.translation[i] = info->position[i];
        for (int j = 0; j < 3; j++)
            s.placement.rotation[i][j] = info->rotation[3 * j + i];
    }
    s.inverse = pose_inverse(s.placement);
    s.padding = is_sphere(&s) ? info->radius : 0;
    for (uint32_t t = 0; t < triangles.count; t++)
        for (int c = 0; c < 3; c++) {
            point *corner = &triangles.at[t].corners[c];
            *corner = point_moved(&s.placement, *corner);
            require_in_reach(*corner, s.padding);
        }
    if (triangles.count)
        s.mesh = mesh_build(memory, triangles);
    return s;
}

shape shape_read(arena *memory, const crocket_collider_info *info, mesh_reader *reader) {
    double excess = 0;
    shape s = shape_of_triangles(memory, info,
                                 info->geometry == CROCKET_MESH
                                     ? read_mesh(memory, reader, info->mesh, info->scale)
                                     : facets_around(memory, info, &excess));
    s.excess = excess;
    return s;
}

void solid_add(arena *memory, solid *s, shape added) {
    if (!s->shapes.count)
        s->bounds = empty_box;
    box_include(&s->bounds, added.mesh.tree->low, added.padding);
    box_include(&s->bounds, added.mesh.tree->high, added.padding);
    s->area += added.mesh.area;
    s->excess = greater(s->excess, added.excess);
    s->needs_spheres |= !is_sphere(&added);
    PUSH(memory, s->shapes, added);
}

/* From how far a point is beyond each pair of faces, and those faces' outward normals. */
static sounding slab_depth(const double *beyond, const point *normals, int count) {
    point outside = zero_point;
    int nearest = 0;
    for (int i = 0; i < count; i++) {
        outside = point_along(outside, greater(0, beyond[i]), normals[i]);
        nearest = beyond[i] > beyond[nearest] ? i : nearest;
    }
    if (beyond[nearest] <= 0)
        return (sounding){-beyond[nearest], point_scaled(-1, normals[nearest])};
    return (sounding){-point_length(outside), point_scaled(-1, point_unit(outside))};
}

/* In the primitive's own frame. */
static sounding primitive_depth(const crocket_collider_info *info, point p) {
    point normals[3] = {0};
    double beyond[3];
    for (int i = 0; i < 3; i++) {
        normals[i].at[i] = copysign(1, p.at[i]);
        beyond[i] = fabs(p.at[i]) - info->half_extents[i];
    }
    if (info->geometry == CROCKET_BOX)
        return slab_depth(beyond, normals, 3);
    bool has_flat_ends = info->geometry == CROCKET_CYLINDER;
    point radial = p;
    radial.at[2] = has_flat_ends ? 0 : copysign(greater(0, beyond[2]), p.at[2]);
    beyond[1] = point_length(radial) - info->radius;
    normals[1] = beyond[1] > -info->radius ? point_unit(radial) : normals[0];
    return slab_depth(beyond + 1, normals + 1, has_flat_ends ? 2 : 1);
}

static sounding shape_depth(const shape *s, point p) {
    if (s->info->geometry != CROCKET_MESH) {
        sounding own = primitive_depth(s->info, point_moved(&s->inverse, p));
        return (sounding){own.depth, point_rotated(&s->placement, own.inwards)};
    }
    point away = point_minus(p, mesh_nearest(&s->mesh, p));
    if (mesh_contains(&s->mesh, p))
        return (sounding){MESH_ACCURACY * point_length(away), point_unit(away)};
    return (sounding){-point_length(away), point_scaled(-1, point_unit(away))};
}

sounding solid_depth(const solid *s, point p) {
    sounding deepest = {.depth = -INFINITY};
    for (uint32_t i = 0; i < s->shapes.count; i++) {
        const shape *part = &s->shapes.at[i];
        double outside = sqrt(box_squared_distance(part->mesh.tree, &p)) - part->padding;
        if (outside > 0 && -outside <= deepest.depth)
            continue;
        sounding own = shape_depth(part, p);
        if (own.depth > deepest.depth)
            deepest = own;
    }
    return deepest;
}

bool shape_contains(const shape *s, point p) {
    if (s->info->geometry == CROCKET_MESH)
        return mesh_contains(&s->mesh, p);
    return primitive_depth(s->info, point_moved(&s->inverse, p)).depth >= -s->excess;
}
