/* Reads the shape and the pose of a <collision> or <visual> element. */
#include "frontend/model/urdf/element.h"

#include "util/text.h"

#include <string.h>

static const char *const shape_names[] = {[CROCKET_SPHERE] = "sphere",
                                          [CROCKET_BOX] = "box",
                                          [CROCKET_CAPSULE] = "capsule",
                                          [CROCKET_CYLINDER] = "cylinder",
                                          [CROCKET_MESH] = "mesh"};

typedef struct {
    const reading_context *in;
    const xml_element *collision;
    crocket_collider_info collider;
    bool is_sphere;
} reading;

static void read_sizes(const reading_context *in, const xml_element *shape, const char *attribute,
                       int count, double factor, double *values) {
    if (!read_numbers(in, shape, attribute, count, values))
        refuse_at(in->file, at_line_of(in, shape), "<%s> has no %s", shape->name, attribute);
    for (int i = 0; i < count; i++) {
        if (values[i] < 0)
            refuse_at(in->file, at_line_of(in, shape), "the %s of <%s> is negative", attribute,
                      shape->name);
        values[i] *= factor;
    }
}

static void read_shape(void *context) {
    reading *r = context;
    const reading_context *in = r->in;
    crocket_collider_info *c = &r->collider;
    const xml_element *geometry = xml_child(r->collision, "geometry");
    const xml_element *shape = geometry ? geometry->first_child : NULL;
    int kind = -1;
    while (shape && (kind = place_of_name(shape_names, COUNT_OF(shape_names), shape->name)) < 0)
        shape = shape->next;
    if (kind < 0)
        refuse_at(in->file, at_line_of(in, r->collision),
                  "<%s> has no sphere, box, capsule, cylinder or mesh", r->collision->name);

    r->is_sphere = kind == CROCKET_SPHERE;
    pose origin = read_origin(in, r->collision);
    memcpy(c->position, origin.translation, sizeof c->position);
    for (int i = 0; i < 9; i++)
        c->rotation[i] = origin.rotation[i % 3][i / 3];
    if (kind == CROCKET_BOX)
        read_sizes(in, shape, "size", 3, 0.5, c->half_extents);
    else if (kind != CROCKET_MESH)
        read_sizes(in, shape, "radius", 1, 1, &c->radius);
    if (kind == CROCKET_CAPSULE || kind == CROCKET_CYLINDER)
        read_sizes(in, shape, "length", 1, 0.5, &c->half_extents[2]);
    if (kind == CROCKET_MESH) {
        read_numbers(in, shape, "scale", 3, c->scale);
        c->mesh = xml_attribute(shape, "filename");
        if (!c->mesh)
            refuse_at(in->file, at_line_of(in, shape), "<mesh> has no filename");
    }
    c->geometry = (crocket_geometry)kind;
}

crocket_collider_info read_collider(const reading_context *in, const xml_element *collision) {
    robot_description *file = in->file;
    reading r = {in, collision,
                 .collider = {CROCKET_UNREADABLE, in->link, collision->line, .scale = {1, 1, 1},
                              .file = file->source}};
    crocket_status status = attempt(read_shape, &r);
    if (status != CROCKET_BAD_INPUT) {
        raise_unless_ok(status);
        return r.collider;
    }
    r.collider.problem = arena_string(file->memory, error_message());
    send_warning(file->warnings, "%s", r.collider.problem);
    if (r.is_sphere) /* which those who skip the other shapes must not lose with them */
        PUSH(file->memory, file->defects,
             (model_defect){CROCKET_SHAPES, in->link, -1, r.collider.problem});
    return r.collider;
}
