/* From XML elements to links and joints. docs/urdf.md lists the rules. */
#include "frontend/model/urdf_element.h"

#include "util/number.h"

#include <math.h>
#include <string.h>

static moments read_inertial(const owner *in, const xml_element *inertial) {
    static const char *const entries[] = {"ixx", "ixy", "ixz", "iyy", "iyz", "izz"};
    urdf_origin where = at_line_of(in, inertial);
    double mass = 0, inertia[6] = {0};
    if (!read_numbers(in, child_named(in, inertial, "mass"), "value", 1, &mass)) {
        urdf_warn(in->file, where, "<inertial> has no <mass value=...>; the link is massless");
        return (moments){0};
    }
    const xml_element *tensor = child_named(in, inertial, "inertia");
    if (!tensor)
        urdf_warn(in->file, where, "<inertial> has no <inertia>; the link is a point mass");
    for (int i = 0; tensor && i < 6; i++)
        if (!read_numbers(in, tensor, entries[i], 1, &inertia[i]))
            urdf_warn(in->file, at_line_of(in, tensor), "<inertia> has no %s; it is taken as 0",
                      entries[i]);

    moments centered = moments_at_center(mass, inertia);
    if (!moments_are_physical(centered))
        urdf_warn(in->file, where,
                  "no real body has this mass and inertia; they are used as written");
    return moments_moved(read_origin(in, inertial), centered);
}

static crocket_joint_type read_type(const owner *in, const xml_element *element) {
    static const char *const names[] = {
        [CROCKET_FIXED] = "fixed",           [CROCKET_REVOLUTE] = "revolute",
        [CROCKET_CONTINUOUS] = "continuous", [CROCKET_PRISMATIC] = "prismatic",
        [CROCKET_FLOATING] = "floating",     [CROCKET_PLANAR] = "planar"};
    const char *name = xml_attribute(element, "type");
    if (!name)
        urdf_refuse(in->file, in->id, "it has no type");
    for (size_t type = 0; type < COUNT_OF(names); type++)
        if (strcmp(name, names[type]) == 0)
            return (crocket_joint_type)type;
    urdf_refuse(
        in->file, in->id,
        "unknown type \"%.100s\"; use revolute, continuous, prismatic, fixed, floating or planar",
        name);
}

static const char *required_name(const owner *in, const xml_element *joint, const char *child,
                                 const char *attribute) {
    const char *name = xml_attribute(child_named(in, joint, child), attribute);
    if (!name)
        urdf_refuse(in->file, in->id, "it needs <%s %s=...>", child, attribute);
    return name;
}

static void read_limits(const owner *in, const xml_element *element, urdf_joint *joint) {
    const xml_element *limit = child_named(in, element, "limit");
    read_numbers(in, limit, "velocity", 1, &joint->velocity);
    read_numbers(in, limit, "effort", 1, &joint->effort);
    if (joint->type == CROCKET_CONTINUOUS)
        return;
    joint->lacks_limits = !limit;
    if (limit)
        joint->lower = joint->upper = 0;
    read_numbers(in, limit, "lower", 1, &joint->lower);
    read_numbers(in, limit, "upper", 1, &joint->upper);
}

/* Few algorithms read it, so they are the ones to refuse a bad one. */
static double read_damping(const xml_element *joint) {
    static const char spaces[] = " \t\r\n";
    FOR_EACH_CHILD (child, joint) {
        const char *chars =
            strcmp(child->name, "dynamics") == 0 ? xml_attribute(child, "damping") : NULL;
        if (!chars)
            continue;
        chars += strspn(chars, spaces);
        size_t length = strcspn(chars, spaces);
        double damping;
        return parse_decimal(chars, length, &damping) &&
                       !chars[length + strspn(chars + length, spaces)]
                   ? damping
                   : NAN;
    }
    return 0;
}

static urdf_joint read_joint(const owner *in, const xml_element *element) {
    urdf_joint joint = {.id = in->id, .axis = {1, 0, 0}, .leader = -1, .multiplier = 1};
    joint.lower = -INFINITY;
    joint.upper = joint.velocity = joint.effort = INFINITY;
    joint.type = read_type(in, element);
    joint.parent_name = required_name(in, element, "parent", "link");
    joint.child_name = required_name(in, element, "child", "link");
    joint.origin = read_origin(in, element);
    if (joint.type == CROCKET_FIXED || joint.type == CROCKET_FLOATING)
        return joint;

    const xml_element *axis = child_named(in, element, "axis");
    read_numbers(in, axis, "xyz", 3, joint.axis);
    if (!normalize(joint.axis, 3))
        urdf_refuse(in->file, at_line_of(in, axis), "its axis is zero");
    if (joint.type == CROCKET_PLANAR)
        return joint;
    read_limits(in, element, &joint);
    joint.damping = read_damping(element);

    const xml_element *mimic = child_named(in, element, "mimic");
    joint.leader_name = xml_attribute(mimic, "joint");
    if (mimic && !joint.leader_name)
        urdf_refuse(in->file, at_line_of(in, mimic), "<mimic> names no joint");
    read_numbers(in, mimic, "multiplier", 1, &joint.multiplier);
    read_numbers(in, mimic, "offset", 1, &joint.offset);
    return joint;
}

static void require_robot(const urdf_file *file, const xml_element *root) {
    if (strcmp(root->name, "robot") != 0)
        raise_error(CROCKET_BAD_INPUT, "%s:%d: not URDF: the root element is <%.100s>, not <robot>",
                    file->source, root->line, root->name);
}

static void read_child(const xml_element *element, void *context) {
    urdf_file *file = context;
    require_robot(file, element->parent);
    bool is_link = strcmp(element->name, "link") == 0;
    if (!is_link && strcmp(element->name, "joint") != 0)
        return;
    owner in = {file, {element->name, xml_attribute(element, "name"), element->line}};
    if (!in.id.name || !*in.id.name)
        raise_error(CROCKET_BAD_INPUT, "%s:%d: this <%s> has no name", file->source, element->line,
                    element->name);
    if (!is_link) {
        urdf_add_joint(file, read_joint(&in, element));
        return;
    }
    const xml_element *inertial = child_named(&in, element, "inertial");
    urdf_link link = {.id = in.id, .parent_joint = -1};
    if (inertial)
        link.inertia = read_inertial(&in, inertial);
    FOR_EACH_CHILD (child, element)
        if (strcmp(child->name, "collision") == 0)
            PUSH(file->memory, file->colliders, read_collider(&in, child));
    urdf_add_link(file, link);
}

urdf_file *urdf_read(arena *memory, const char *bytes, size_t length, const char *source,
                     const warning_sink *warnings) {
    static const char *const wanted[] = {"link",    "joint",     "inertial", "origin",   "mass",
                                         "inertia", "parent",    "child",    "axis",     "limit",
                                         "mimic",   "collision", "geometry", "sphere",   "box",
                                         "capsule", "cylinder",  "mesh",     "dynamics", NULL};
    urdf_file *file = NEW(memory, urdf_file, 1);
    *file = (urdf_file){.memory = memory, .source = source, .warnings = warnings};
    xml_request request = {source, warnings, wanted, read_child, file};
    xml_document document = xml_read(memory, bytes, length, &request);

    require_robot(file, document.root);
    if (!file->links.count)
        raise_error(CROCKET_BAD_INPUT,
                    "%s:%d: the robot has no links; if this is a xacro file, run xacro on it first",
                    source, document.root->line);
    if (document.first_xacro_line)
        send_warning(warnings, "%s:%d: xacro elements are ignored; run xacro first if they matter",
                     source, document.first_xacro_line);
    const char *name = xml_attribute(document.root, "name");
    file->name = name && *name ? name : "robot";
    urdf_connect(file);
    return file;
}
