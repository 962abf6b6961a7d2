/* What couples bodies apart from their joints: <contact>, <tendon> and <equality>. */
#include "frontend/model/mjcf/reader.h"

/* ---- Pairs and exclusions ---- */

static void read_pair(const mjcf_item *item) {
    mjcf_reader *r = item->reader;
    mechanism_pair pair = {declare_item(item, PAIR_NAMES),
                           {required_reference(item, "geom1", GEOM_NAMES),
                            required_reference(item, "geom2", GEOM_NAMES)},
                           read_surface(item, 5)};
    int first = pair.geoms[0], second = pair.geoms[1];
    if (r->m->geoms.at[first].body > r->m->geoms.at[second].body) {
        pair.geoms[0] = second;
        pair.geoms[1] = first;
    }
    if (first == second)
        REFUSE_SIMULATION(r, item->top.element, "its two geoms are the same");
    refuse_to_simulate_nonzero(item, "adhesion");
    if (r->m->options.has_elliptic_cone)
        refuse_to_simulate_nonzero(item, "solreffriction");
    PUSH(r->lasting, r->m->pairs, pair);
}

void read_contact_section(mjcf_reader *r) {
    FOR_EACH_ENTRY(element, r, "contact") {
        mjcf_item item = open_item(r, element, PAIR_DEFAULTS, NULL);
        if (is_named(element, "pair")) {
            read_pair(&item);
            continue;
        }
        mechanism_exclusion exclusion = {{required_reference(&item, "body1", BODY_NAMES),
                                          required_reference(&item, "body2", BODY_NAMES)}};
        PUSH(r->lasting, r->m->exclusions, exclusion);
    }
}

/* ---- Tendons ---- */

bool is_fixed_tendon(const mjcf_reader *r, int tendon) {
    return is_named(r->names[TENDON_NAMES].list.at[tendon].element, "fixed");
}

static void require_scalar_joint(const mjcf_item *item, int joint) {
    if (joint >= 0 && dof_count_of(item->reader->m->joints.at[joint].kind) > 1)
        REFUSE_FILE(item->reader, item->top.element, "its joint must be a hinge or a slide");
}

static void read_terms(const mjcf_item *item, mechanism_tendon *tendon) {
    mjcf_reader *r = item->reader;
    double at_rest = 0;
    if (!item->top.element->first_child)
        REFUSE_FILE(r, item->top.element, "it has no joints");
    FOR_EACH_CHILD (child, item->top.element) {
        mjcf_item part = plain_item(r, child);
        require_attribute(&part, "coef");
        tendon_term term = {required_reference(&part, "joint", JOINT_NAMES),
                            item_number(&part, "coef", 0)};
        require_scalar_joint(&part, term.joint);
        for (uint32_t t = 0; t < tendon->terms.count; t++)
            if (tendon->terms.at[t].joint == term.joint)
                REFUSE_FILE(r, child, "the tendon has this joint already");
        at_rest += term.coefficient * r->m->qpos_spring[r->m->joints.at[term.joint].first_qpos];
        PUSH(r->lasting, tendon->terms, term);
    }
    double ends[2] = {-1, -1};
    if (item_numbers(item, "springlength", 1, 2, ends) == 1)
        ends[1] = ends[0];
    if (ends[0] > ends[1])
        REFUSE_FILE(r, item->top.element, "its springlength must not decrease");
    tendon->spring_length = ends[0] == -1 && ends[1] == -1 ? (interval){at_rest, at_rest}
                                                           : (interval){ends[0], ends[1]};
}

/* One that exerts no force only shows, unless something else refers to it. */
static void check_spatial(const mjcf_item *item, const coordinate_properties *p) {
    bool acts = p->stiffness != 0 || p->damping != 0 || p->friction_loss != 0 ||
                isfinite(p->range.lower) || isfinite(p->range.upper) ||
                first_nonzero(item, "tensionref");
    FOR_EACH_CHILD (child, item->top.element)
        acts |= xml_attribute(child, "capstan") != NULL;
    if (acts)
        REFUSE_SIMULATION(item->reader, item->top.element, "spatial tendons are not supported");
}

void read_tendons(mjcf_reader *r) {
    FOR_EACH_ENTRY(element, r, "tendon") {
        mjcf_item item = open_item(r, element, TENDON_DEFAULTS, NULL);
        mechanism_tendon tendon = {declare_item(&item, TENDON_NAMES),
                                   .properties = read_properties(&item)};
        tendon.properties.range = item_range(&item, "range", "limited");
        if (tendon.properties.armature != 0)
            refuse_dependents(r, CROCKET_INERTIAS,
                              message_at(r, element, "a tendon's armature is not supported"));
        if (is_named(element, "fixed"))
            read_terms(&item, &tendon);
        else
            check_spatial(&item, &tendon.properties);
        PUSH(r->lasting, r->m->tendons, tendon);
    }
}

/* ---- Equalities ---- */

/* With every joint at its reference. */
static pose pose_in_world(const mechanism *m, int body) {
    pose x = identity_pose;
    for (; body > 0; body = m->bodies.at[body].parent)
        x = pose_mul(m->bodies.at[body].placement, x);
    return x;
}

static void anchor_at_sites(const mjcf_item *item, mechanism_equality *e) {
    static const char *const of_bodies[] = {"body1", "body2", "anchor", "relpose"};
    for (size_t i = 0; i < COUNT_OF(of_bodies); i++)
        if (item_text(item, of_bodies[i]))
            REFUSE_FILE(item->reader, item->top.element, "with sites it takes no %s", of_bodies[i]);
    for (int side = 0; side < 2; side++) {
        const mechanism_site *site =
            &item->reader->m->sites
                 .at[required_reference(item, side ? "site2" : "site1", SITE_NAMES)];
        e->objects[side] = site->body;
        e->anchors[side] = site->placement;
    }
}

/* The anchor of a connect is in the first body, and that of a weld in the second. */
static void anchor_in_bodies(const mjcf_item *item, mechanism_equality *e) {
    const mechanism *m = item->reader->m;
    int second = optional_reference(item, "body2", BODY_NAMES), given = e->kind == EQUALITY_WELD;
    e->objects[0] = required_reference(item, "body1", BODY_NAMES);
    e->objects[1] = second < 0 ? 0 : second;
    if (e->kind == EQUALITY_CONNECT)
        require_attribute(item, "anchor");
    item_numbers(item, "anchor", 3, 3, e->anchors[given].translation);
    double relative[7] = {0};
    item_numbers(item, "relpose", 7, 7, relative);
    if (normalize(relative + 3, 4)) {
        e->anchors[0] = pose_of_rigid(rigid_from(relative, relative + 3));
        return;
    }
    pose in_world = pose_mul(pose_in_world(m, e->objects[given]), e->anchors[given]);
    e->anchors[!given] =
        pose_snapped(pose_mul(pose_inverse(pose_in_world(m, e->objects[!given])), in_world));
}

/* On such a body, MuJoCo's reference acceleration differs from the one that simulate finds. */
static void refuse_slide_after_ball(const mjcf_item *item, int body) {
    const mechanism *m = item->reader->m;
    for (int dof = m->bodies.at[body].last_dof; dof >= 0; dof = m->dofs.at[dof].parent) {
        int j = m->dofs.at[dof].joint;
        const mechanism_body *owner = &m->bodies.at[m->joints.at[j].body];
        if (m->joints.at[j].kind == JOINT_BALL && j + 1 < owner->first_joint + owner->joint_count)
            REFUSE_SIMULATION(item->reader, item->top.element,
                              "it holds a body on which a slide follows a ball joint, which is not "
                              "supported; give the slide a body of its own");
    }
}

static void relate_coordinates(const mjcf_item *item, mechanism_equality *e, bool is_active) {
    mjcf_reader *r = item->reader;
    bool of_joints = e->kind == EQUALITY_JOINT;
    name_kind kind = of_joints ? JOINT_NAMES : TENDON_NAMES;
    e->objects[0] = required_reference(item, of_joints ? "joint1" : "tendon1", kind);
    e->objects[1] = optional_reference(item, of_joints ? "joint2" : "tendon2", kind);
    item_numbers(item, "polycoef", 1, 5, e->polynomial);
    for (int side = 0; side < 2; side++)
        if (of_joints)
            require_scalar_joint(item, e->objects[side]);
        else if (is_active && e->objects[side] >= 0 && !is_fixed_tendon(r, e->objects[side]))
            REFUSE_SIMULATION(r, item->top.element, "spatial tendons are not supported");
}

void read_equalities(mjcf_reader *r) {
    static const char *const kinds[] = {"connect", "weld", "joint", "tendon"};
    FOR_EACH_ENTRY(element, r, "equality") {
        int kind = place_of_name(kinds, COUNT_OF(kinds), element->name);
        if (kind < 0) {
            REFUSE_SIMULATION(r, element, "deformable bodies are not supported");
            continue;
        }
        mjcf_item item = open_item(r, element, EQUALITY_DEFAULTS, NULL);
        mechanism_equality e = {declare_item(&item, EQUALITY_NAMES),
                                (equality_kind)kind,
                                .anchors = {identity_pose, identity_pose},
                                .torque_scale = item_number(&item, "torquescale", 1),
                                .polynomial = {0, 1},
                                .soft = item_softness(&item, "")};
        bool is_active = item_flag(&item, "active", true);
        if (e.kind == EQUALITY_JOINT || e.kind == EQUALITY_TENDON)
            relate_coordinates(&item, &e, is_active);
        else if (item_text(&item, "site1") || item_text(&item, "site2"))
            anchor_at_sites(&item, &e);
        else
            anchor_in_bodies(&item, &e);
        if (e.objects[0] == e.objects[1] && !item_text(&item, "site1"))
            REFUSE_FILE(r, element, "its two sides are the same");
        for (int side = 0; side < 2 && is_active && e.kind <= EQUALITY_WELD; side++)
            refuse_slide_after_ball(&item, e.objects[side]);
        if (is_active)
            PUSH(r->lasting, r->m->equalities, e);
    }
}
