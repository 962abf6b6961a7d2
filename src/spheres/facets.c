/* Primitives as triangles, which touch a round shape from outside. */
#include "spheres/solid.h"

static void add_quad(arena *memory, triangle_list *out, const point corners[4]) {
    PUSH(memory, *out, (triangle){{corners[0], corners[1], corners[2]}});
    PUSH(memory, *out, (triangle){{corners[0], corners[2], corners[3]}});
}

static triangle_list box_facets(arena *memory, const double half[3]) {
    triangle_list out = {0};
    for (int face = 0; face < 6; face++) {
        int x = face % 3, y = (x + 1) % 3, z = (x + 2) % 3;
        point corners[4];
        for (int c = 0; c < 4; c++) {
            corners[c].at[x] = face < 3 ? half[x] : -half[x];
            corners[c].at[y] = c == 1 || c == 2 ? half[y] : -half[y];
            corners[c].at[z] = c >= 2 ? half[z] : -half[z];
        }
        add_quad(memory, &out, corners);
    }
    return out;
}

/* Turns a profile, of which x is the radius, about z. */
static triangle_list lathed(arena *memory, const point *profile, int length, int sides) {
    triangle_list out = {0};
    for (int ring = 0; ring + 1 < length; ring++)
        for (int side = 0; side < sides; side++) {
            point corners[4];
            for (int c = 0; c < 4; c++) {
                point p = profile[ring + c / 2];
                double angle = 2 * M_PI * ((side + (c == 1 || c == 2)) % sides) / sides;
                double radius = p.at[0] / cos(M_PI / sides);
                corners[c] = (point){{radius * cos(angle), radius * sin(angle), p.at[2]}};
            }
            add_quad(memory, &out, corners);
        }
    return out;
}

static triangle_list cylinder_facets(arena *memory, double radius, double half, double *excess) {
    enum { SIDES = 64 };
    const point profile[] = {
        {{0, 0, -half}}, {{radius, 0, -half}}, {{radius, 0, half}}, {{0, 0, half}}};
    *excess = radius / cos(M_PI / SIDES) - radius;
    return lathed(memory, profile, COUNT_OF(profile), SIDES);
}

static triangle_list capsule_facets(arena *memory, double radius, double half, double *excess) {
    enum { STEPS = 12, SIDES = 4 * STEPS, LENGTH = 2 * STEPS + 2 };
    double outer = radius / cos(M_PI / SIDES);
    point profile[LENGTH];
    for (int i = 0; i <= STEPS; i++) {
        double angle = M_PI / 2 * i / STEPS;
        profile[i] = (point){{outer * sin(angle), 0, -half - outer * cos(angle)}};
        profile[LENGTH - 1 - i] = (point){{profile[i].at[0], 0, -profile[i].at[2]}};
    }
    *excess = outer / cos(M_PI / SIDES) - radius;
    return lathed(memory, profile, LENGTH, SIDES);
}

triangle_list facets_around(arena *memory, const crocket_collider_info *info, double *excess) {
    const double *half = info->half_extents;
    switch (info->geometry) {
    case CROCKET_BOX: return box_facets(memory, half);
    case CROCKET_CYLINDER: return cylinder_facets(memory, info->radius, half[2], excess);
    case CROCKET_CAPSULE: return capsule_facets(memory, info->radius, half[2], excess);
    default: return (triangle_list){NEW(memory, triangle, 1), 1, 1}; /* a sphere's centre */
    }
}
