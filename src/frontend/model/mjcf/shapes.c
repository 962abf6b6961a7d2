/* A geom in the terms of a URDF's shapes. */
#include "frontend/model/mjcf/reader.h"

crocket_collider_info collider_of_geom(const mjcf_reader *r, int index) {
    static const crocket_geometry kinds[SHAPE_KINDS] = {
        CROCKET_UNREADABLE, CROCKET_UNREADABLE, CROCKET_SPHERE, CROCKET_CAPSULE,
        CROCKET_UNREADABLE, CROCKET_CYLINDER,   CROCKET_BOX,    CROCKET_MESH};
    const mechanism_geom *geom = &r->m->geoms.at[index];
    const mjcf_geom *record = &r->geoms.at[index];
    const xml_element *element = record->item.top.element;
    crocket_collider_info c = {kinds[geom->kind], geom->body, element->line, .scale = {1, 1, 1},
                               .file = element->source};
    pose x = geom->kind == SHAPE_MESH ? pose_of_rigid(record->written) : geom->placement;
    memcpy(c.position, x.translation, sizeof c.position);
    for (int i = 0; i < 9; i++)
        c.rotation[i] = x.rotation[i % 3][i / 3];
    if (c.geometry == CROCKET_BOX)
        memcpy(c.half_extents, geom->size, sizeof c.half_extents);
    else if (c.geometry != CROCKET_MESH)
        c.radius = geom->size[0];
    if (c.geometry == CROCKET_CAPSULE || c.geometry == CROCKET_CYLINDER)
        c.half_extents[2] = geom->size[1];
    if (c.geometry == CROCKET_MESH)
        c.mesh = r->m->meshes.at[geom->asset].name;
    if (c.geometry == CROCKET_UNREADABLE)
        c.problem = message_at(r, element, "only simulate supports the type %s",
                               item_text(&record->item, "type"));
    if (record->problem) {
        c.geometry = CROCKET_UNREADABLE;
        c.problem = record->problem;
    }
    return c;
}
