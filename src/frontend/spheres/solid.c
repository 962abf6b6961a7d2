#include "frontend/spheres/solid.h"

/* In metres. Far beyond this, a float cannot place a sphere to a millimetre. */
enum { MAX_REACH = 1000 };

static void require_in_reach(point p) {
    if (!(point_length(p) <= MAX_REACH))
        raise_error(CROCKET_BAD_INPUT,
                    "the shape is not finite, or reaches past the limit of %d m; is it in "
                    "millimetres?",
                    MAX_REACH);
}

static mesh read_mesh(arena *memory, const shape *s, const mesh_search *search, size_t *room) {
    arena *scratch = arena_child(memory);
    triangle_list triangles = import_mesh(memory, find_mesh(scratch, search, s->info->mesh), *room);
    arena_destroy(scratch);
    *room -= triangles.count;
    for (uint32_t t = 0; t < triangles.count; t++)
        for (int c = 0; c < 3; c++) {
            point *corner = &triangles.at[t].corners[c];
            for (int i = 0; i < 3; i++)
                corner->at[i] *= s->info->scale[i];
            *corner = point_moved(&s->placement, *corner);
            require_in_reach(*corner);
        }
    return mesh_build(memory, triangles);
}

shape shape_read(arena *memory, const crocket_collider_info *info, const mesh_search *search,
                 size_t *triangle_room) {
    shape s = {.info = info};
    point reach;
    for (int i = 0; i < 3; i++) {
        s.placement.translation[i] = info->position[i];
        for (int j = 0; j < 3; j++)
            s.placement.rotation[i][j] = info->rotation[3 * j + i];
        reach.at[i] = fabs(info->position[i]) + info->half_extents[i] + info->radius;
    }
    require_in_reach(reach);
    s.inverse = pose_inverse(s.placement);
    if (info->geometry == CROCKET_MESH)
        s.mesh = read_mesh(memory, &s, search, triangle_room);
    s.area = shape_area(&s);
    return s;
}

/* From how far a point is beyond each pair of faces. */
static double slab_distance(double x, double y, double z) {
    point outside = {{greater(x, 0), greater(y, 0), greater(z, 0)}};
    return point_length(outside) + lesser(0, greater(x, greater(y, z)));
}

static double primitive_distance(const shape *s, point in_link) {
    point p = point_moved(&s->inverse, in_link);
    const double *half = s->info->half_extents;
    double x = p.at[0], y = p.at[1], past_end = fabs(p.at[2]) - half[2];
    switch (s->info->geometry) {
    case CROCKET_BOX: return slab_distance(fabs(x) - half[0], fabs(y) - half[1], past_end);
    case CROCKET_CYLINDER:
        return slab_distance(sqrt(x * x + y * y) - s->info->radius, -INFINITY, past_end);
    default: return point_length((point){{x, y, greater(past_end, 0)}}) - s->info->radius;
    }
}

bool shape_contains(const shape *s, point p) {
    const double skin = 1e-9; /* so that two faces that coincide do not hide each other */
    if (s->info->geometry != CROCKET_MESH)
        return primitive_distance(s, p) < -skin;
    return mesh_contains(&s->mesh, p) && mesh_distance(&s->mesh, p, skin, 0) == skin;
}

double solid_distance(const solid *s, point p, double tolerance) {
    double least = INFINITY;
    for (uint32_t i = 0; i < s->shapes.count; i++) {
        const shape *part = &s->shapes.at[i];
        if (part->info->geometry != CROCKET_MESH)
            least = lesser(least, primitive_distance(part, p));
        else if (mesh_contains(&part->mesh, p))
            least = lesser(least, tolerance - mesh_distance(&part->mesh, p, INFINITY, tolerance));
        else if (least > 0)
            least = mesh_distance(&part->mesh, p, least, tolerance);
    }
    return least;
}
