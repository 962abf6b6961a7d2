/* Points on the surface of a solid. A shape is a list of patches, each an image of the unit square
 * that keeps ratios of areas, and a golden-ratio lattice runs through them all. */
#include "frontend/spheres/solid.h"

#include "util/hash.h"

static uint32_t patch_count(const shape *s) {
    switch (s->info->geometry) {
    case CROCKET_BOX: return 6;
    case CROCKET_MESH: return s->mesh.triangles.count;
    case CROCKET_SPHERE: return 0;
    default: return 3; /* two ends and the side */
    }
}

static double patch_area(const shape *s, uint32_t patch) {
    const double *half = s->info->half_extents, radius = s->info->radius;
    if (s->info->geometry == CROCKET_MESH)
        return point_length(triangle_normal(&s->mesh.triangles.at[patch])) / 2;
    if (s->info->geometry == CROCKET_BOX)
        return 4 * half[(patch + 1) % 3] * half[(patch + 2) % 3];
    if (patch == 2)
        return 4 * M_PI * radius * half[2];
    return (s->info->geometry == CROCKET_CAPSULE ? 2 : 1) * M_PI * radius * radius;
}

double shape_area(const shape *s) {
    double area = 0;
    for (uint32_t patch = 0; patch < patch_count(s); patch++)
        area += patch_area(s, patch);
    return area < 1e-18 ? 0 : area; /* a sample's share must not underflow */
}

static point on_triangle(const triangle *t, double u, double v, point *normal) {
    const point *c = t->corners;
    *normal = triangle_normal(t);
    normalize(normal->at, 3);
    point on_base = point_along(c[1], v, point_minus(c[2], c[1]));
    return point_along(c[0], sqrt(u), point_minus(on_base, c[0]));
}

static point on_box(const double *half, uint32_t patch, double u, double v, point *normal) {
    uint32_t x = patch % 3, y = (patch + 1) % 3, z = (patch + 2) % 3;
    point p;
    *normal = zero_point;
    normal->at[x] = patch < 3 ? 1 : -1;
    p.at[x] = normal->at[x] * half[x];
    p.at[y] = (2 * u - 1) * half[y];
    p.at[z] = (2 * v - 1) * half[z];
    return p;
}

static point on_rod(const crocket_collider_info *info, uint32_t patch, double u, double v,
                    point *normal) {
    double side = patch == 2 ? 2 * u - 1 : patch ? -1 : 1;
    point on_axis = {{0, 0, side * info->half_extents[2]}};
    bool is_dome = patch < 2 && info->geometry == CROCKET_CAPSULE;
    point outwards = point_on_sphere(is_dome ? (1 + side * u) / 2 : 0.5, v);
    bool is_disc = patch < 2 && !is_dome;
    *normal = is_disc ? (point){{0, 0, side}} : outwards;
    return point_along(on_axis, info->radius * (is_disc ? sqrt(u) : 1), outwards);
}

static sample on_patch(const shape *s, uint32_t patch, double u, double v) {
    point p, normal;
    if (s->info->geometry == CROCKET_MESH) {
        p = on_triangle(&s->mesh.triangles.at[patch], u, v, &normal);
    } else {
        p = s->info->geometry == CROCKET_BOX ? on_box(s->info->half_extents, patch, u, v, &normal)
                                             : on_rod(s->info, patch, u, v, &normal);
        p = point_moved(&s->placement, p);
        normal = point_rotated(&s->placement, normal);
    }
    return (sample){p, {(float)normal.at[0], (float)normal.at[1], (float)normal.at[2]}, 0};
}

static bool is_buried(const solid *s, const shape *own, point p) {
    for (uint32_t i = 0; i < s->shapes.count; i++)
        if (&s->shapes.at[i] != own && shape_contains(&s->shapes.at[i], p))
            return true;
    return false;
}

sample_list sample_surface(arena *memory, const solid *s, double count, uint64_t seed) {
    enum { LEAST_PER_SHAPE = 64 }; /* a thin rod has little area, but must not be missed */
    const double golden = 0.6180339887498949;
    sample_list samples = {0};
    for (uint32_t i = 0; i < s->shapes.count; i++) {
        const shape *part = &s->shapes.at[i];
        if (part->area == 0)
            continue;
        double step = lesser(s->area / count, part->area / LEAST_PER_SHAPE);
        double next = random_between(&seed, 0, 1) * step, v = random_between(&seed, 0, 1);
        for (uint32_t patch = 0; patch < patch_count(part); patch++) {
            double area = patch_area(part, patch);
            while (next < area) {
                sample drawn = on_patch(part, patch, next / area, v);
                drawn.area = (float)step;
                if (!is_buried(s, part, drawn.at))
                    PUSH(memory, samples, drawn);
                next += step;
                v = fmod(v + golden, 1);
            }
            next -= area;
        }
    }
    return samples;
}
