/* Walks the tree of <body> and <frame> elements, and numbers what it holds as MuJoCo does. */
#include "frontend/model/mjcf/reader.h"

/* What an element inherits from the <frame> and <body> elements around it. */
typedef struct {
    rigid frame; /* in the body */
    const default_class *defaults;
} surroundings;

typedef struct {
    const xml_element *element;
    surroundings around;
} placed_element;

typedef VECTOR(placed_element) placed_list;

static void refuse_scaling(const mjcf_item *frame) {
    double scale[3] = {1, 1, 1}, of_mass = item_number(frame, "massscale", 0);
    item_numbers(frame, "scale", 1, 3, scale);
    if (scale[0] != 1 || scale[1] != 1 || scale[2] != 1 || (of_mass != 0 && of_mass != 1))
        REFUSE_FILE(frame->reader, frame->top.element, "scale and massscale are not supported");
}

/* The children of a body, with each <frame> replaced by its own. */
static void list_contents(mjcf_reader *r, const xml_element *element, surroundings around,
                          placed_list *contents) {
    FOR_EACH_CHILD (child, element) {
        if (!is_named(child, "frame")) {
            PUSH(r->memory, *contents, (placed_element){child, around});
            continue;
        }
        mjcf_item item = plain_item(r, child);
        refuse_scaling(&item);
        const default_class *defaults =
            class_of(r, child, "childclass", class_of(r, child, "class", around.defaults));
        list_contents(r, child,
                      (surroundings){rigid_mul(around.frame, item_frame(&item)), defaults},
                      contents);
    }
}

static const placed_element *find_inertial(const mjcf_reader *r, placed_list contents) {
    const placed_element *found = NULL;
    for (const placed_element *p = contents.at; p < contents.at + contents.count; p++) {
        if (!is_named(p->element, "inertial"))
            continue;
        if (found || r->m->bodies.count == 1)
            REFUSE_FILE(r, p->element, "a body takes one <inertial>, and the world none");
        found = p;
    }
    return found;
}

/* All but the bodies and the <inertial>. */
static void read_attachments(mjcf_reader *r, placed_list contents, mass_parts *masses) {
    for (const placed_element *p = contents.at; p < contents.at + contents.count; p++) {
        const xml_element *element = p->element;
        defaults_kind kind = is_named(element, "geom")    ? GEOM_DEFAULTS
                             : is_named(element, "site")  ? SITE_DEFAULTS
                             : is_named(element, "joint") ? JOINT_DEFAULTS
                                                          : NO_DEFAULTS;
        if (is_named(element, "plugin"))
            REFUSE_SIMULATION(r, element, "plugins are not supported");
        if (kind == NO_DEFAULTS && !is_named(element, "freejoint"))
            continue;
        mjcf_item item = open_item(r, element, kind, p->around.defaults);
        if (kind == GEOM_DEFAULTS)
            read_geom(&item, p->around.frame, masses);
        else if (kind == SITE_DEFAULTS)
            read_site(&item, p->around.frame);
        else
            read_mjcf_joint(&item, p->around.frame);
    }
}

/* A body without any mass has its own place as its inertial frame too. That is MuJoCo's habit, and
 * it bears on the weights of the body's constraints. */
static void read_own_parts(const mjcf_item *item, placed_list contents) {
    mjcf_reader *r = item->reader;
    const placed_element *inertial = find_inertial(r, contents);
    mass_parts masses = {.are_wanted =
                             r->compiler.geom_inertia == GEOM_INERTIA_ALWAYS ||
                             (r->compiler.geom_inertia == GEOM_INERTIA_AUTO && !inertial)};
    read_attachments(r, contents, &masses);
    mass_part whole = sum_of_masses(&masses);
    if (whole.mass == 0 && inertial) {
        mjcf_item given = plain_item(r, inertial->element);
        whole = read_inertial_element(&given, inertial->around.frame);
    } else if (whole.mass == 0) {
        whole.frame = item_frame(item);
    }
    set_body_mass(item, &r->m->bodies.at[r->m->bodies.count - 1], whole);
}

static void move_placement(rigid by, pose *placement, double quaternion[4]) {
    store_rigid(rigid_mul(by, rigid_from(placement->translation, quaternion)), placement,
                quaternion);
}

/* Moves the last body's frame to its inertial frame, and leaves what it carries where it is. */
static void align_with_inertia(mjcf_reader *r) {
    mechanism *m = r->m;
    int index = (int)m->bodies.count - 1;
    mechanism_body *body = &m->bodies.at[index];
    rigid inertial = rigid_from(body->inertial_frame.translation, body->inertial_quaternion);
    rigid back = rigid_inverse(inertial);
    store_rigid(rigid_mul(rigid_from(body->placement.translation, body->quaternion), inertial),
                &body->placement, body->quaternion);
    store_rigid(identity_rigid, &body->inertial_frame, body->inertial_quaternion);
    for (int g = (int)m->geoms.count - 1; g >= 0 && m->geoms.at[g].body == index; g--) {
        move_placement(back, &m->geoms.at[g].placement, m->geoms.at[g].quaternion);
        r->geoms.at[g].around = rigid_mul(back, r->geoms.at[g].around);
        r->geoms.at[g].written = rigid_mul(back, r->geoms.at[g].written);
    }
    for (int s = (int)m->sites.count - 1; s >= 0 && m->sites.at[s].body == index; s--)
        move_placement(back, &m->sites.at[s].placement, m->sites.at[s].quaternion);
}

static void finish_free_body(mjcf_reader *r, const mechanism_body *body, placed_list contents) {
    enum { NO, YES, AUTO };
    mjcf_item joint = plain_item(r, r->names[JOINT_NAMES].list.at[body->first_joint].element);
    int stated = item_keyword(&joint, "align", "false true auto", AUTO);
    bool aligns = stated == AUTO ? r->compiler.aligns_free_bodies : stated == YES;
    for (uint32_t i = 0; i < contents.count; i++)
        aligns &= !is_named(contents.at[i].element, "body");
    if (aligns)
        align_with_inertia(r);
    int first = r->m->joints.at[body->first_joint].first_qpos;
    memcpy(r->qpos0.at + first, body->placement.translation, sizeof(double[3]));
    memcpy(r->qpos0.at + first + 3, body->quaternion, sizeof(double[4]));
    memcpy(r->qpos_spring.at + first, r->qpos0.at + first, sizeof(double[7]));
}

static void refuse_moving_planes(const mjcf_reader *r) {
    const mechanism *m = r->m;
    int body = (int)m->bodies.count - 1;
    for (int g = (int)m->geoms.count - 1; g >= 0 && m->geoms.at[g].body == body; g--)
        if (m->geoms.at[g].kind == SHAPE_PLANE && m->bodies.at[body].last_dof >= 0)
            REFUSE_FILE(r, r->geoms.at[g].item.top.element,
                        "a plane cannot be on a body that a joint moves");
}

/* Adds the body with all that it holds but its children, and gives its contents. */
static placed_list add_body(mjcf_reader *r, const placed_element *placed, int parent) {
    mechanism *m = r->m;
    mjcf_item item = plain_item(r, placed->element);
    mechanism_body added = {declare_item(&item, BODY_NAMES),
                            parent,
                            .first_joint = (int)m->joints.count,
                            .last_dof = m->bodies.at[parent].last_dof,
                            .mocap = item_flag(&item, "mocap", false) ? m->mocap_count++ : -1,
                            .gravcomp = item_number(&item, "gravcomp", 0)};
    if (added.mocap >= 0 && parent)
        REFUSE_FILE(r, placed->element, "only a child of the world can be a mocap body");
    store_rigid(rigid_mul(placed->around.frame, item_frame(&item)), &added.placement,
                added.quaternion);
    PUSH(r->lasting, m->bodies, added);

    placed_list contents = {0};
    const default_class *defaults =
        class_of(r, placed->element, "childclass", placed->around.defaults);
    list_contents(r, placed->element, (surroundings){identity_rigid, defaults}, &contents);
    read_own_parts(&item, contents);
    const mechanism_body *body = &m->bodies.at[m->bodies.count - 1];
    if (body->joint_count && m->joints.at[body->first_joint].kind == JOINT_FREE)
        finish_free_body(r, body, contents);
    refuse_moving_planes(r);
    if (r->compiler.fuses_static_bodies && !body->joint_count && body->mocap < 0 &&
        item_keyword(&item, "fuse", "false auto", 1))
        REFUSE_SIMULATION(r, placed->element,
                          "fusestatic would merge it into its parent, which is not supported");
    return contents;
}

static void add_children(mjcf_reader *r, placed_list contents) {
    int parent = (int)r->m->bodies.count - 1;
    for (uint32_t i = 0; i < contents.count; i++)
        if (is_named(contents.at[i].element, "body"))
            add_children(r, add_body(r, &contents.at[i], parent));
}

void read_bodies(mjcf_reader *r) {
    declare_as(r, BODY_NAMES, r->root, "world");
    placed_list contents = {0};
    FOR_EACH_SECTION(section, r, "worldbody")
    list_contents(r, section, (surroundings){.frame = identity_rigid}, &contents);
    find_inertial(r, contents);
    read_attachments(r, contents, &(mass_parts){0});
    add_children(r, contents);
    finish_masses(r);
    r->m->qpos0 = r->qpos0.at;
    r->m->qpos_spring = r->qpos_spring.at;
}
