/* Reads <geom> and <site>. */
#include "frontend/model/mjcf/reader.h"

static const char shape_names[] = "plane hfield sphere capsule ellipsoid cylinder box mesh sdf";

static const int size_counts[SHAPE_KINDS] = {[SHAPE_SPHERE] = 1,
                                             [SHAPE_CAPSULE] = 2,
                                             [SHAPE_ELLIPSOID] = 3,
                                             [SHAPE_CYLINDER] = 2,
                                             [SHAPE_BOX] = 3};

mechanism_surface read_surface(const mjcf_item *item, int friction_count) {
    mechanism_surface surface = default_surface;
    double *f = surface.friction, isotropic[] = {f[0], f[2], f[3]};
    item_numbers(item, "friction", 1, friction_count, friction_count == 3 ? isotropic : f);
    if (friction_count == 3)
        memcpy(f, (double[]){isotropic[0], isotropic[0], isotropic[1], isotropic[2], isotropic[2]},
               sizeof surface.friction);
    surface.condim = item_integer(item, "condim", surface.condim);
    if (surface.condim != 1 && surface.condim != 3 && surface.condim != 4 && surface.condim != 6)
        REFUSE_FILE(item->reader, item->top.element, "condim must be 1, 3, 4 or 6");
    surface.soft = item_softness(item, "");
    surface.margin = item_number(item, "margin", 0);
    surface.gap = item_number(item, "gap", 0);
    return surface;
}

static void check_size(const mjcf_item *item, shape_kind kind, const double size[3]) {
    for (int i = 0; i < size_counts[kind]; i++)
        if (size[i] <= 0)
            REFUSE_FILE(item->reader, item->top.element, "its size needs %d positive number%s",
                        size_counts[kind], size_counts[kind] > 1 ? "s" : "");
}

/* ---- Shapes from assets ---- */

/* From the box that has the mesh's inertia. */
static void fit_to_inertia(const mjcf_mesh *asset, shape_kind kind, double size[3]) {
    const double *inertia = asset->inertia;
    for (int i = 0; i < 3; i++)
        size[i] = sqrt(1.5 * fmax(inertia[(i + 1) % 3] + inertia[(i + 2) % 3] - inertia[i], 0) /
                       asset->volume);
    if (kind == SHAPE_SPHERE) {
        size[0] = (size[0] + size[1] + size[2]) / 3;
    } else if (kind == SHAPE_CAPSULE || kind == SHAPE_CYLINDER) {
        size[0] = (size[0] + size[1]) / 2;
        size[1] = kind == SHAPE_CAPSULE ? fmax(0, size[2] - size[0] / 2) : size[2];
    }
}

static void fit_to_bounds(const mjcf_mesh *asset, shape_kind kind, double size[3]) {
    for (int i = 0; i < 3; i++)
        size[i] = (asset->most.at[i] - asset->least.at[i]) / 2;
    if (kind == SHAPE_SPHERE) {
        size[0] = fmax(size[0], fmax(size[1], size[2]));
    } else if (kind == SHAPE_CAPSULE || kind == SHAPE_CYLINDER) {
        size[0] = fmax(size[0], size[1]);
        size[1] = kind == SHAPE_CAPSULE ? size[2] - size[0] : size[2];
    }
}

/* Sets the size of a mesh, or of a primitive that is fitted to one. Gives its frame in the mesh's.
 */
static rigid shape_from_mesh(const mjcf_item *item, const mjcf_mesh *asset, mechanism_geom *geom) {
    rigid center = identity_rigid;
    if (geom->kind == SHAPE_MESH) {
        for (int i = 0; i < 3; i++)
            geom->size[i] = fmax(-asset->least.at[i], asset->most.at[i]);
        return asset->frame;
    }
    if (item->reader->compiler.fits_bounding_boxes) {
        fit_to_bounds(asset, geom->kind, geom->size);
        for (int i = 0; i < 3; i++)
            center.position[i] = (asset->least.at[i] + asset->most.at[i]) / 2;
    } else {
        fit_to_inertia(asset, geom->kind, geom->size);
    }
    for (int i = 0; i < 3; i++)
        geom->size[i] *= i < size_counts[geom->kind] ? item_number(item, "fitscale", 1) : 0;
    return rigid_mul(asset->frame, center);
}

static void shape_from_height_field(const mjcf_item *item, mechanism_geom *geom) {
    geom->asset = required_reference(item, "hfield", HEIGHT_FIELD_NAMES);
    const double *size = item->reader->m->height_fields.at[geom->asset].size;
    memcpy(geom->size, (double[]){size[0], size[1], size[2] / 4 + size[3] / 2}, sizeof geom->size);
}

/* ---- Geoms ---- */

static bool has_weight(const mjcf_item *item) {
    const double *groups = item->reader->compiler.inertia_groups;
    int group = item_integer(item, "group", 0);
    return group >= groups[0] && group <= groups[1] &&
           item_magnitude(item, "mass", item_magnitude(item, "density", 1000)) > 0;
}

typedef struct {
    bool collides, weighs, is_sensed;
} geom_uses;

static void refuse_uses(mjcf_reader *r, geom_uses uses, const char *problem) {
    if (uses.collides || uses.weighs)
        refuse_dependents(r, uses.weighs ? CROCKET_INERTIAS : 0, problem);
    if (uses.is_sensed)
        keep_first(r, &r->m->sensor_refusal, problem);
}

/* Completes the geom's size and place. Gives its mesh if it is one, and if that has been read. */
static const mjcf_mesh *read_shape(mjcf_geom *record, mechanism_geom *geom, geom_uses uses) {
    const mjcf_item *item = &record->item;
    mjcf_reader *r = item->reader;
    int index = geom->kind == SHAPE_MESH ? required_reference(item, "mesh", MESH_NAMES)
                                         : optional_reference(item, "mesh", MESH_NAMES);
    if (index >= 0 && (geom->kind < SHAPE_SPHERE || item_text(item, "fromto")))
        REFUSE_FILE(r, item->top.element, "a plane, a height field or fromto takes no mesh");
    if (geom->kind == SHAPE_HEIGHT_FIELD)
        shape_from_height_field(item, geom);
    else if (optional_reference(item, "hfield", HEIGHT_FIELD_NAMES) >= 0)
        REFUSE_FILE(r, item->top.element, "hfield needs type=\"hfield\"");
    geom->asset = geom->kind == SHAPE_MESH ? index : geom->asset;
    store_rigid(record->written, &geom->placement, geom->quaternion);
    if (index < 0)
        check_size(item, geom->kind, geom->size);
    bool is_needed = uses.collides || uses.weighs || uses.is_sensed;
    record->lacks_size = index >= 0 && !is_needed && geom->kind != SHAPE_MESH;
    if (index < 0 || !is_needed)
        return NULL;
    const mjcf_mesh *asset = measured_mesh(r, index);
    if (asset->problem) {
        record->problem = asset->problem;
        return NULL;
    }
    store_rigid(rigid_mul(record->written, shape_from_mesh(item, asset, geom)), &geom->placement,
                geom->quaternion);
    check_size(item, geom->kind, geom->size);
    if (geom->kind == SHAPE_MESH && uses.collides)
        make_mesh_collide(r, index);
    return geom->kind == SHAPE_MESH ? asset : NULL;
}

void read_geom(const mjcf_item *item, rigid frame, mass_parts *masses) {
    mjcf_reader *r = item->reader;
    const xml_element *element = item->top.element;
    const char *name = xml_attribute(element, "name");
    int kind = item_keyword(item, "type", shape_names, SHAPE_SPHERE);
    mechanism_geom geom = {.kind = kind == SHAPE_KINDS ? SHAPE_MESH : (shape_kind)kind,
                           .body = (int)r->m->bodies.count - 1,
                           .asset = -1,
                           .contype = (unsigned)item_integer(item, "contype", 1),
                           .conaffinity = (unsigned)item_integer(item, "conaffinity", 1),
                           .priority = item_integer(item, "priority", 0),
                           .surface = read_surface(item, 3)};
    geom_uses uses = {
        geom.contype || geom.conaffinity || find_in_names(&r->paired_geoms, name) >= 0,
        has_weight(item) && masses->are_wanted, find_in_names(&r->sensed_geoms, name) >= 0};
    item_numbers(item, "size", 1, 3, geom.size);
    mjcf_geom record = {*item, frame, rigid_mul(frame, shape_frame(item, geom.kind, geom.size)),
                        .collides = uses.collides};
    if (kind == SHAPE_KINDS || element->first_child)
        record.problem = message_at(r, element, "the type sdf and <plugin> are not supported");
    const mjcf_mesh *solid = read_shape(&record, &geom, uses);
    if (record.problem)
        refuse_uses(r, uses, record.problem);
    else if (uses.weighs)
        PUSH(r->memory, masses->list, mass_of_geom(item, &geom, solid));
    if (uses.collides)
        refuse_to_simulate_nonzero(item, "adhesion surfacevel");
    if (has_fluid(&r->m->options) && item_keyword(item, "fluidshape", "none ellipsoid", 0))
        REFUSE_SIMULATION(r, element, "fluidshape=\"ellipsoid\" is not supported");
    if (r->compiler.discards_visuals && !uses.collides && !uses.is_sensed)
        return;
    geom.name = declare_item(item, GEOM_NAMES);
    PUSH(r->memory, r->geoms, record);
    PUSH(r->lasting, r->m->geoms, geom);
}

void read_site(const mjcf_item *item, rigid frame) {
    mjcf_reader *r = item->reader;
    mechanism_site site = {
        declare_item(item, SITE_NAMES),
        SHAPE_SPHERE + item_keyword(item, "type", "sphere capsule ellipsoid cylinder box mesh", 0),
        (int)r->m->bodies.count - 1, .size = {0.005, 0.005, 0.005}};
    item_numbers(item, "size", 1, 3, site.size);
    frame = rigid_mul(frame, shape_frame(item, site.kind, site.size));
    if (site.kind == SHAPE_MESH) {
        const mjcf_mesh *asset = measured_mesh(r, required_reference(item, "mesh", MESH_NAMES));
        if (asset->problem)
            REFUSE_FILE(r, item->top.element, "its frame is its mesh's, and %s", asset->problem);
        frame = rigid_mul(frame, asset->frame);
    }
    store_rigid(frame, &site.placement, site.quaternion);
    PUSH(r->lasting, r->m->sites, site);
}
