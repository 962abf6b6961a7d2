/* Describes a mechanism as links and joints, for the algorithms other than `simulate`. Each body
 * and each named site is a link. A joint that does not end in its body's frame gets a link of its
 * own. */
#include "frontend/model/mjcf/reader.h"

static source_location location_of(const mjcf_reader *r, name_kind kind, int index,
                                   const char *name) {
    const xml_element *element = r->names[kind].list.at[index].element;
    return (source_location){index || kind != BODY_NAMES ? element->name : "body", name,
                             element->line, element->source};
}

/* The name, with underscores after it until nothing else that is a frame has it. */
static const char *spare_name(const mjcf_reader *r, const char *name) {
    while (description_find_link(r->file, name) >= 0 ||
           description_find_joint(r->file, name) >= 0 ||
           find_in_names(&r->names[BODY_NAMES], name) >= 0 ||
           find_in_names(&r->names[JOINT_NAMES], name) >= 0 ||
           find_in_names(&r->names[SITE_NAMES], name) >= 0)
        name = arena_printf(r->memory, "%s_", name);
    return name;
}

static const char *name_or_number(const mjcf_reader *r, const char *name, const char *kind,
                                  int index) {
    return name ? name : spare_name(r, arena_printf(r->memory, "%s%d", kind, index));
}

static void add_link(const mjcf_reader *r, source_location id, moments inertia) {
    description_add_link(
        r->file, (link_description){id, inertia, .parent_joint = -1, .in_world = identity_pose});
}

static joint_description fixed_joint(source_location id, const char *parent, const char *child,
                                     pose origin) {
    return (joint_description){id,
                               CROCKET_FIXED,
                               parent,
                               child,
                               .origin = origin,
                               .axis = {1, 0, 0},
                               .lower = -INFINITY,
                               .upper = INFINITY,
                               .velocity = INFINITY,
                               .effort = INFINITY,
                               .soft_lower = -INFINITY,
                               .soft_upper = INFINITY,
                               .leader = -1,
                               .multiplier = 1};
}

static void fix_link(const mjcf_reader *r, source_location child, const char *parent, pose origin) {
    source_location id = child;
    id.name = spare_name(r, arena_printf(r->memory, "%s_fixed", child.name));
    description_add_joint(r->file, fixed_joint(id, parent, child.name, origin));
}

/* ---- Joints ---- */

/* The most force that an interval allows in both directions, if it is about zero. */
static double both_ways(interval range) {
    return range.lower < 0 && range.upper > 0 ? fmin(-range.lower, range.upper) : INFINITY;
}

static bool is_plain_motor(const mechanism_actuator *a) {
    return a->dynamics == ACTIVATION_NONE && are_zero(a->gain + 1, 2) && are_zero(a->bias, 3);
}

/* What the joint's own actuators can give together. Unlimited if it has none, or if a tendon may
 * add to them. */
static double effort_of(const mechanism *m, int joint) {
    double sum = 0;
    for (uint32_t i = 0; i < m->actuators.count; i++) {
        const mechanism_actuator *a = &m->actuators.at[i];
        const mechanism_tendon *tendon =
            a->target.kind == OBJECT_TENDON ? &m->tendons.at[a->target.index] : NULL;
        for (uint32_t t = 0; tendon && t < tendon->terms.count; t++)
            sum = tendon->terms.at[t].joint == joint ? INFINITY : sum;
        if (a->target.kind != OBJECT_JOINT || a->target.index != joint || a->gear[0] == 0)
            continue;
        double by_control = is_plain_motor(a) ? fabs(a->gain[0]) * both_ways(a->control) : INFINITY;
        sum += fabs(a->gear[0]) * fmin(both_ways(a->force), by_control);
    }
    return fmin(sum > 0 ? sum : INFINITY, both_ways(m->joints.at[joint].properties.actuator_force));
}

/* The motion that takes a hinge or a slide from its reference to zero. */
static pose back_to_zero(const mechanism *m, const mechanism_joint *joint) {
    double reference = m->qpos0[joint->first_qpos];
    rigid motion = rigid_about(joint->axis, joint->kind == JOINT_HINGE ? -reference : 0);
    for (int i = 0; i < 3 && joint->kind == JOINT_SLIDE; i++)
        motion.position[i] = -reference * joint->axis[i];
    return pose_of_rigid(motion);
}

/* `out` is a fixed joint at the joint's place. */
static void give_freedom(mjcf_reader *r, int index, joint_description *out) {
    const mechanism_joint *joint = &r->m->joints.at[index];
    const coordinate_properties *p = &joint->properties;
    const xml_element *element = r->names[JOINT_NAMES].list.at[index].element;
    if (joint->kind == JOINT_BALL) {
        out->type = CROCKET_BALL;
        out->has_angle_limit = p->range.upper < M_PI;
        out->damping = p->damping;
        out->armature = p->armature;
    } else if (joint->kind == JOINT_FREE) {
        out->type = CROCKET_FLOATING;
        out->origin = identity_pose;
        if (p->armature != 0)
            refuse_aspects(
                r, CROCKET_INERTIAS,
                message_at(r, element, "only simulate supports a free joint's armature"));
        out->damping = p->damping;
    } else {
        bool has_limit = isfinite(p->range.lower) || isfinite(p->range.upper);
        out->type = joint->kind == JOINT_SLIDE ? CROCKET_PRISMATIC
                    : has_limit                ? CROCKET_REVOLUTE
                                               : CROCKET_CONTINUOUS;
        out->origin = pose_mul(out->origin, back_to_zero(r->m, joint));
        memcpy(out->axis, joint->axis, sizeof out->axis);
        out->lower = p->range.lower;
        out->upper = p->range.upper;
        out->effort = effort_of(r->m, index);
        out->damping = p->damping;
        out->friction = p->friction_loss;
        out->armature = p->armature;
    }
}

static void hang_body(mjcf_reader *r, int index) {
    const mechanism_body *body = &r->m->bodies.at[index];
    source_location own = r->file->links.at[index].id;
    const char *parent = r->file->links.at[body->parent].id.name;
    pose rest = body->placement; /* the body in the link `parent` */
    for (int k = 0; k < body->joint_count; k++) {
        int j = body->first_joint + k;
        const mechanism_joint *joint = &r->m->joints.at[j];
        pose anchor = identity_pose;
        if (joint->kind != JOINT_SLIDE)
            memcpy(anchor.translation, joint->position, sizeof anchor.translation);
        source_location id =
            location_of(r, JOINT_NAMES, j, name_or_number(r, joint->name, "joint", j));
        source_location child = own;
        if (k + 1 < body->joint_count || !are_zero(anchor.translation, 3)) {
            child = id;
            child.name = spare_name(r, arena_printf(r->memory, "%s_link", id.name));
            add_link(r, child, (moments){0});
        }
        joint_description out = fixed_joint(id, parent, child.name, pose_mul(rest, anchor));
        give_freedom(r, j, &out);
        description_add_joint(r->file, out);
        parent = child.name;
        rest = pose_inverse(anchor);
    }
    if (parent != own.name)
        fix_link(r, own, parent, rest);
}

/* ---- Sites and shapes ---- */

static void add_site(const mjcf_reader *r, int index) {
    const mechanism_site *site = &r->m->sites.at[index];
    source_location id = location_of(r, SITE_NAMES, index, site->name);
    if (description_find_link(r->file, id.name) >= 0)
        id.name = spare_name(r, arena_printf(r->memory, "%s_site", id.name));
    add_link(r, id, (moments){0});
    fix_link(r, id, r->file->links.at[site->body].id.name, site->placement);
}

/* The ground is no part of a robot. */
static void add_collider(mjcf_reader *r, int index) {
    link_description *link = &r->file->links.at[r->m->geoms.at[index].body];
    const mjcf_geom *record = &r->geoms.at[index];
    if (r->m->geoms.at[index].kind <= SHAPE_HEIGHT_FIELD) {
        if (record->collides && !r->file->shape_remark)
            r->file->shape_remark = message_at(r, record->item.top.element,
                                               "only simulate collides with the file's planes and "
                                               "height fields; put the ground in a scene");
        return;
    }
    link->has_visual = true;
    if (!record->collides)
        return;
    link->has_shapes = true;
    PUSH(r->memory, r->file->colliders, shape_of_geom(r, index));
    PUSH(r->memory, r->collider_geoms, index);
}

void describe_as_links(mjcf_reader *r) {
    const mechanism *m = r->m;
    const char *name = xml_attribute(r->root, "model");
    r->file->name = name && *name ? name : "robot";
    for (int b = 0; b < (int)m->bodies.count; b++) {
        const mechanism_body *body = &m->bodies.at[b];
        add_link(r, location_of(r, BODY_NAMES, b, name_or_number(r, body->name, "body", b)),
                 moments_in(body->inertial_frame, body->mass, body->inertia));
    }
    for (int s = 0; s < (int)m->sites.count; s++)
        if (m->sites.at[s].name)
            add_site(r, s);
    for (int b = 1; b < (int)m->bodies.count; b++)
        hang_body(r, b);
    for (int g = 0; g < (int)m->geoms.count; g++)
        add_collider(r, g);
    description_connect(r->file);
}
