/* A body's mass and inertia, from <inertial> or from its geoms. */
#include "frontend/model/mjcf/reader.h"

/* ---- Primitives, as the integrals of 1, x x, y y and z z over their volume or surface ---- */

typedef struct {
    double measure, second[3];
} integrals;

static integrals of_ellipsoid(const double radii[3]) {
    integrals sum = {.measure = 4 * M_PI / 3 * radii[0] * radii[1] * radii[2]};
    for (int i = 0; i < 3; i++)
        sum.second[i] = sum.measure * radii[i] * radii[i] / 5;
    return sum;
}

static integrals of_box(const double half[3], bool is_shell) {
    integrals sum = {0};
    for (int face = 0; face < (is_shell ? 3 : 1); face++) {
        double part = 8 * half[0] * half[1] * half[2] / (is_shell ? half[face] : 1);
        sum.measure += part;
        for (int i = 0; i < 3; i++)
            sum.second[i] += part * half[i] * half[i] / (is_shell && i == face ? 1 : 3);
    }
    return sum;
}

/* A tube of radius r and half length h, and its two ends, which are half balls or flat. */
static integrals of_round_bar(double r, double h, bool has_round_ends, bool is_shell) {
    double disc = M_PI * r * r, tube = is_shell ? 4 * M_PI * r * h : 2 * h * disc;
    double ends = is_shell ? 2 * disc : 0, across = r * r / 4, along = h * h; /* means of squares */
    if (has_round_ends) {
        ends = is_shell ? 4 * disc : 4 * disc * r / 3;
        across = r * r / (is_shell ? 3 : 5);
        along += across + h * r * (is_shell ? 1 : 0.75);
    }
    double xx = tube * r * r / (is_shell ? 2 : 4) + ends * across;
    return (integrals){tube + ends, {xx, xx, tube * h * h / 3 + ends * along}};
}

static integrals of_primitive(const mechanism_geom *geom, bool is_shell) {
    const double *size = geom->size;
    switch (geom->kind) {
    case SHAPE_SPHERE: return of_round_bar(size[0], 0, true, is_shell);
    case SHAPE_CAPSULE:
    case SHAPE_CYLINDER:
        return of_round_bar(size[0], size[1], geom->kind == SHAPE_CAPSULE, is_shell);
    case SHAPE_ELLIPSOID: return of_ellipsoid(size);
    case SHAPE_BOX:
    case SHAPE_HEIGHT_FIELD: return of_box(size, is_shell);
    default: return (integrals){0};
    }
}

mass_part mass_of_geom(const mjcf_item *item, const mechanism_geom *geom, const mjcf_mesh *solid) {
    mjcf_reader *r = item->reader;
    bool is_shell = item_flag(item, "shellinertia", false);
    if (is_shell && (solid || geom->kind == SHAPE_ELLIPSOID))
        refuse_dependents(r, CROCKET_INERTIAS,
                          message_at(r, item->top.element,
                                     "shellinertia is not supported for ellipsoids and meshes"));
    if (solid && solid->is_partly_weighed)
        send_warning(
            r->file->warnings, "%s",
            message_at(r, item->top.element,
                       "as in MuJoCo, only the first object or group of its OBJ file has mass"));
    integrals unit = of_primitive(geom, is_shell);
    double measure = solid ? solid->volume : unit.measure;
    mass_part part = {.frame = rigid_from(geom->placement.translation, geom->quaternion)};
    if (measure <= 1e-14)
        return part;
    part.mass = item_number(item, "mass", item_number(item, "density", 1000) * measure);
    for (int i = 0; i < 3; i++)
        part.inertia[i] =
            part.mass / measure *
            (solid ? solid->inertia[i] : unit.second[(i + 1) % 3] + unit.second[(i + 2) % 3]);
    return part;
}

/* ---- Bodies ---- */

static bool has_mass(const mass_part *part) {
    return part->mass > 1e-14;
}

/* A lone geom keeps its own axes, and the order of its moments. */
mass_part sum_of_masses(const mass_parts *masses) {
    mass_part whole = {.frame = identity_rigid};
    moments sum = {0};
    int count = 0;
    for (const mass_part *p = masses->list.at; p < masses->list.at + masses->list.count; p++)
        if (has_mass(p)) {
            moments_accumulate(&sum, moments_in(pose_of_rigid(p->frame), p->mass, p->inertia));
            whole = *p;
            count++;
        }
    if (count > 1) {
        whole.mass = sum.mass;
        whole.frame = principal_frame(sum, whole.inertia);
    }
    return whole;
}

mass_part read_inertial_element(const mjcf_item *item, rigid frame) {
    const xml_element *element = item->top.element;
    require_attribute(item, "pos");
    require_attribute(item, "mass");
    mass_part part = {item_frame(item), .mass = item_number(item, "mass", 0)};
    bool is_diagonal = item_numbers(item, "diaginertia", 3, 3, part.inertia);
    double full[6];
    if (item_numbers(item, "fullinertia", 6, 6, full)) {
        if (is_diagonal || has_orientation(element))
            REFUSE_FILE(item->reader, element,
                        "with fullinertia it takes no diaginertia and no orientation");
        const double rows[] = {full[0], full[3], full[4], full[1], full[5], full[2]};
        part.frame =
            rigid_mul(part.frame, principal_frame(moments_at_center(0, rows), part.inertia));
    }
    part.frame = rigid_mul(frame, part.frame);
    return part;
}

void set_body_mass(const mjcf_item *item, mechanism_body *body, mass_part whole) {
    const compiler_settings *compiler = &item->reader->compiler;
    double *inertia = body->inertia, sum = 0, largest = 0;
    bool is_negative = whole.mass < 0 && compiler->least_mass <= 0;
    body->mass = fmax(whole.mass, compiler->least_mass);
    for (int i = 0; i < 3; i++) {
        inertia[i] = fmax(whole.inertia[i], compiler->least_inertia);
        is_negative |= whole.inertia[i] < -1e-14 && compiler->least_inertia <= 0;
        sum += inertia[i];
        largest = fmax(largest, inertia[i]);
    }
    if (is_negative)
        REFUSE_FILE(item->reader, item->top.element, "its mass or inertia is negative");
    if (2 * largest > sum * (1 + 1e-12)) {
        if (!compiler->balances_inertia)
            REFUSE_FILE(item->reader, item->top.element,
                        "one of its moments of inertia is more than the other two together; "
                        "<compiler balanceinertia=\"true\"> evens them");
        inertia[0] = inertia[1] = inertia[2] = sum / 3;
    }
    store_rigid(whole.frame, &body->inertial_frame, body->inertial_quaternion);
}

static void scale_to_total_mass(mechanism *m, double wanted) {
    double total = 0;
    for (uint32_t b = 0; b < m->bodies.count; b++)
        total += m->bodies.at[b].mass;
    for (uint32_t b = 0; b < m->bodies.count && total > 0; b++) {
        m->bodies.at[b].mass *= wanted / total;
        for (int i = 0; i < 3; i++)
            m->bodies.at[b].inertia[i] *= wanted / total;
    }
}

void finish_masses(mjcf_reader *r) {
    mechanism *m = r->m;
    if (r->compiler.total_mass > 0)
        scale_to_total_mass(m, r->compiler.total_mass);
    bool *is_solid =
        NEW(r->memory, bool, m->bodies.count); /* itself, or through what is fixed on it */
    for (int b = (int)m->bodies.count - 1; b > 0; b--) {
        const mechanism_body *body = &m->bodies.at[b];
        const double *inertia = body->inertia;
        is_solid[b] |= fmin(fmin(body->mass, inertia[0]), fmin(inertia[1], inertia[2])) >= 1e-15;
        if (!body->joint_count)
            is_solid[body->parent] |= is_solid[b];
        else if (!is_solid[b])
            REFUSE_SIMULATION(r, r->names[BODY_NAMES].list.at[b].element,
                              "it moves, so it needs a mass and an inertia");
    }
}
