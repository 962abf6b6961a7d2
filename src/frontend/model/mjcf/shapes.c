/* Geoms in the terms of a URDF's shapes: to collide outside `simulate`, and to be drawn. */
#include "frontend/model/mjcf/reader.h"

/* An ellipsoid and a height field become meshes. */
crocket_collider_info shape_of_geom(const mjcf_reader *r, int index) {
    static const crocket_geometry kinds[SHAPE_KINDS] = {
        CROCKET_PLANE, CROCKET_MESH,     CROCKET_SPHERE, CROCKET_CAPSULE,
        CROCKET_MESH,  CROCKET_CYLINDER, CROCKET_BOX,    CROCKET_MESH};
    const mechanism_geom *geom = &r->m->geoms.at[index];
    const mjcf_geom *record = &r->geoms.at[index];
    const xml_element *element = record->item.top.element;
    crocket_collider_info c = {record->problem ? CROCKET_UNREADABLE : kinds[geom->kind],
                               geom->body,
                               element->line,
                               .scale = {1, 1, 1},
                               .problem = record->problem,
                               .file = element->source};
    pose x = geom->kind == SHAPE_MESH ? pose_of_rigid(record->written) : geom->placement;
    memcpy(c.position, x.translation, sizeof c.position);
    for (int i = 0; i < 9; i++)
        c.rotation[i] = x.rotation[i % 3][i / 3];
    if (c.geometry == CROCKET_BOX || c.geometry == CROCKET_PLANE)
        memcpy(c.half_extents, geom->size, sizeof(double) * (c.geometry == CROCKET_BOX ? 3 : 2));
    else if (c.geometry == CROCKET_MESH)
        c.mesh = item_text(&record->item, geom->kind == SHAPE_MESH ? "mesh" : "type");
    else
        c.radius = geom->size[0];
    if (c.geometry == CROCKET_CAPSULE || c.geometry == CROCKET_CYLINDER)
        c.half_extents[2] = geom->size[1];
    return c;
}

/* ---- Triangles ---- */

/* The squares between rows and columns of points, split from their first corner to the opposite. */
static triangle_list grid_triangles(arena *memory, const point *points, size_t rows,
                                    size_t columns) {
    triangle_list out = {0};
    for (size_t row = 0; row + 1 < rows; row++)
        for (const point *p = points + row * columns; p + 1 < points + (row + 1) * columns; p++) {
            PUSH(memory, out, (triangle){{p[0], p[1], p[columns + 1]}});
            PUSH(memory, out, (triangle){{p[0], p[columns + 1], p[columns]}});
        }
    return out;
}

/* The facets touch it from outside, or just miss it. */
static triangle_list ellipsoid_triangles(arena *memory, const double radii[3]) {
    enum { STEPS = 24, COLUMNS = 2 * STEPS + 1 };
    double sines[COLUMNS], cosines[COLUMNS], half_sine, half_cosine;
    for (int i = 0; i < COLUMNS; i++)
        sine_and_cosine(M_PI * (i % (2 * STEPS)) / STEPS, &sines[i], &cosines[i]);
    sines[STEPS] = 0;
    sine_and_cosine(M_PI / (2 * STEPS), &half_sine, &half_cosine);
    point *points = NEW(memory, point, (size_t)(STEPS + 1) * COLUMNS);
    for (int i = 0; i < (STEPS + 1) * COLUMNS; i++) {
        double across = sines[i / COLUMNS] / half_cosine;
        point unit = {
            {across * cosines[i % COLUMNS], across * sines[i % COLUMNS], -cosines[i / COLUMNS]}};
        for (int k = 0; k < 3; k++)
            points[i].at[k] = unit.at[k] * radii[k] / half_cosine;
    }
    return grid_triangles(memory, points, STEPS + 1, COLUMNS);
}

/* Only to be drawn, so a large one is thinned. */
static triangle_list terrain_triangles(arena *memory, const mechanism_height_field *field) {
    enum { MOST_POINTS = 513 };
    size_t rows = field->rows < MOST_POINTS ? (size_t)field->rows : MOST_POINTS;
    size_t columns = field->columns < MOST_POINTS ? (size_t)field->columns : MOST_POINTS;
    point *points = NEW(memory, point, rows * columns);
    for (size_t i = 0; i < rows * columns; i++) {
        size_t row = i / columns * (size_t)(field->rows - 1) / (rows - 1);
        size_t column = i % columns * (size_t)(field->columns - 1) / (columns - 1);
        points[i] =
            (point){{field->size[0] * (2.0 * (double)column / (field->columns - 1) - 1),
                     field->size[1] * (2.0 * (double)row / (field->rows - 1) - 1),
                     field->size[2] * field->heights[row * (size_t)field->columns + column]}};
    }
    return grid_triangles(memory, points, rows, columns);
}

/* Gives null, or why there are none. */
static const char *triangles_of(arena *memory, mjcf_reader *r, int index, triangle_list *out) {
    const mechanism_geom *geom = &r->m->geoms.at[index];
    if (geom->kind == SHAPE_ELLIPSOID) {
        *out = ellipsoid_triangles(memory, geom->size);
    } else if (geom->kind == SHAPE_HEIGHT_FIELD) {
        const mechanism_height_field *field = &r->m->height_fields.at[geom->asset];
        if (!field->heights)
            return message_at(r, r->geoms.at[index].item.top.element, "its heights cannot be read");
        *out = terrain_triangles(memory, field);
    } else {
        const mjcf_mesh *asset = mesh_with_triangles(r, geom->asset);
        if (!asset->shape.triangles.count)
            return asset->problem;
        *out = asset->shape.triangles;
        out->at = arena_copy(memory, out->at, out->count, sizeof *out->at);
        out->capacity = out->count;
    }
    return NULL;
}

triangle_list mjcf_collider_triangles(arena *memory, const robot_description *file, int collider) {
    triangle_list triangles = {0};
    const char *problem =
        triangles_of(memory, file->mjcf, file->mjcf->collider_geoms.at[collider], &triangles);
    if (problem)
        raise_error(CROCKET_BAD_INPUT, "%s", problem);
    return triangles;
}

/* ---- Looks ---- */

/* The geom's own colour wins over its material's. */
static bool read_color(mjcf_reader *r, const mjcf_item *geom, double color[4]) {
    memcpy(color, (const double[]){1, 1, 1, 1}, sizeof(double[4]));
    if (item_numbers(geom, "rgba", 1, 4, color))
        return true;
    int index = find_in_names(&r->names[MATERIAL_NAMES], item_text(geom, "material"));
    if (index < 0)
        return false;
    mjcf_item material =
        open_item(r, r->names[MATERIAL_NAMES].list.at[index].element, MATERIAL_DEFAULTS, NULL);
    return item_numbers(&material, "rgba", 1, 4, color);
}

/* Whether it could be read. */
static bool show_geom(mjcf_reader *r, int index, crocket_visual_info visual, visual_handler *show,
                      void *context) {
    arena *scratch = arena_child(r->memory);
    triangle_list triangles = {0};
    const mjcf_geom *record = &r->geoms.at[index];
    visual.link = r->file->links.at[r->m->geoms.at[index].body].id.name;
    visual.shape = shape_of_geom(r, index);
    if (record->lacks_size && !visual.shape.problem)
        visual.shape.problem =
            message_at(r, record->item.top.element,
                       "a shape that is fitted to a mesh only to show is not drawn");
    if (visual.shape.geometry == CROCKET_MESH && !visual.shape.problem)
        visual.shape.problem = triangles_of(scratch, r, index, &triangles);
    if (visual.shape.problem)
        visual.shape.geometry = CROCKET_UNREADABLE;
    show(&visual, triangles, context);
    arena_destroy(scratch);
    return !visual.shape.problem;
}

/* As MuJoCo's viewer does, it shows the groups 0 to 2. A body that then has nothing to show shows
 * its hidden geoms. */
void mjcf_visuals(const robot_description *file, visual_handler *show, void *context) {
    mjcf_reader *r = file->mjcf;
    bool *is_shown = NEW(r->memory, bool, r->m->bodies.count);
    for (int of_hidden = 0; of_hidden < 2; of_hidden++)
        for (int g = 0; g < (int)r->geoms.count; g++) {
            const mjcf_geom *record = &r->geoms.at[g];
            int body = r->m->geoms.at[g].body;
            crocket_visual_info visual = {0};
            visual.has_color = read_color(r, &record->item, visual.color);
            for (int i = 0; i < 4; i++)
                visual.color[i] = clamped(visual.color[i], 0, 1);
            bool is_hidden = item_integer(&record->item, "group", 0) > 2 || visual.color[3] == 0;
            if (!of_hidden && !is_hidden)
                is_shown[body] |= show_geom(r, g, visual, show, context);
            else if (of_hidden && is_hidden && !is_shown[body] && body)
                show_geom(r, g, (crocket_visual_info){0}, show, context);
        }
}
