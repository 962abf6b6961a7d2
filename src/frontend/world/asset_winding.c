/* Winding numbers, from the triangles that a line along z crosses. */
#include "frontend/world/asset_build.h"

/* Each edge is followed from its lesser y, so two triangles that share it get the same bits, and no
 * line slips between them. */
bool find_section(const triangle *t, double y, section *out) {
    point ends[2] = {0}; /* on the edge that goes down in y, and on the one that goes up */
    bool meets = false;
    for (int c = 0; c < 3; c++) {
        point from = t->corners[c], to = t->corners[(c + 1) % 3];
        bool goes_up = to.at[1] > y;
        if ((from.at[1] > y) == goes_up)
            continue;
        point low = goes_up ? from : to, step = point_minus(goes_up ? to : from, low);
        ends[goes_up] = point_along(low, (y - low.at[1]) / step.at[1], step);
        meets = true;
    }
    bool faces_up = ends[0].at[0] < ends[1].at[0];
    point left = ends[!faces_up], right = ends[faces_up];
    *out = (section){{left.at[0], right.at[0]}, {left.at[2], right.at[2]}, faces_up ? 1 : -1};
    return meets;
}

double section_height(const section *s, double x) {
    return s->z[0] + (x - s->x[0]) / (s->x[1] - s->x[0]) * (s->z[1] - s->z[0]);
}

/* Notes the change of the winding number at the first value above each crossing. */
static void add_crossings(const grid_layout *grid, triangle t, int winding, float *values) {
    double low = INFINITY, high = 0;
    for (int c = 0; c < 3; c++) {
        t.corners[c] = point_scaled(1 / grid->spacing, point_minus(t.corners[c], grid->origin));
        low = lesser(low, t.corners[c].at[1]);
        high = greater(high, t.corners[c].at[1]);
    }
    section s;
    for (size_t y = (size_t)ceil(low); (double)y < high && find_section(&t, (double)y, &s); y++)
        for (size_t x = (size_t)ceil(s.x[0]); (double)x < s.x[1]; x++) {
            size_t z = (size_t)ceil(section_height(&s, (double)x));
            values[(z * grid->shape[1] + y) * grid->shape[0] + x] -= (float)(s.facing * winding);
        }
}

void write_winding_numbers(asset_job *task, const asset_shape *shape, const grid_layout *grid,
                           float *values) {
    for (const facet *f = shape->facets; f < shape->facets + shape->facet_count; f++) {
        check_interrupt_at(task, (size_t)(f - shape->facets));
        if (f->winding)
            add_crossings(grid, triangle_of(shape, f), f->winding, values);
    }
    size_t plane = (size_t)grid->shape[0] * grid->shape[1];
    for (size_t z = 1; z < grid->shape[2]; z++) {
        check_interrupt(task);
        for (size_t i = z * plane; i < (z + 1) * plane; i++)
            values[i] += values[i - plane];
    }
}
