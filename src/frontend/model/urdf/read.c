/* From the XML elements of a URDF to links and joints. */
#include "frontend/model/urdf/element.h"

#include "frontend/model/joint_limits.h"
#include "util/number.h"

#include <math.h>
#include <string.h>

static moments read_inertial(reading_context *in, const xml_element *inertial) {
    static const char *const entries[] = {"ixx", "ixy", "ixz", "iyy", "iyz", "izz"};
    source_location where = at_line_of(in, inertial);
    double mass = 0, inertia[6] = {0};
    const xml_element *tensor = xml_child(inertial, "inertia"),
                      *weight = xml_child(inertial, "mass");
    if (!read_numbers(in, weight, "value", 1, &mass)) {
        static const char cause[] = "<inertial> has no <mass value=...>, so the link is massless";
        if (tensor || weight)
            report_defect(in, inertial, CROCKET_INERTIAS, cause);
        else
            warn_at(in->file, where, cause);
        return (moments){0};
    }
    if (!tensor)
        warn_at(in->file, where, "<inertial> has no <inertia>; the link is a point mass");
    for (int i = 0; tensor && i < 6; i++)
        if (!read_numbers(in, tensor, entries[i], 1, &inertia[i]))
            warn_at(in->file, at_line_of(in, tensor), "<inertia> has no %s; it is taken as 0",
                    entries[i]);

    moments centered = moments_at_center(mass, inertia);
    if (mass < 0)
        report_defect(in, weight, CROCKET_INERTIAS, "its mass is negative");
    else if (!moments_are_physical(centered))
        warn_at(in->file, where,
                "no real body has this mass and inertia; they are used as written");
    return moments_moved(read_origin(in, inertial), centered);
}

static crocket_joint_type read_type(const reading_context *in, const xml_element *element) {
    static const char *const names[] = {
        [CROCKET_FIXED] = "fixed",           [CROCKET_REVOLUTE] = "revolute",
        [CROCKET_CONTINUOUS] = "continuous", [CROCKET_PRISMATIC] = "prismatic",
        [CROCKET_FLOATING] = "floating",     [CROCKET_PLANAR] = "planar"};
    const char *name = xml_attribute(element, "type");
    if (!name)
        refuse_at(in->file, in->id, "it has no type");
    for (size_t type = 0; type < COUNT_OF(names); type++)
        if (strcmp(name, names[type]) == 0)
            return (crocket_joint_type)type;
    refuse_at(
        in->file, in->id,
        "unknown type \"%.100s\"; use revolute, continuous, prismatic, fixed, floating or planar",
        name);
}

static const char *required_name(const reading_context *in, const xml_element *joint,
                                 const char *child, const char *attribute) {
    const char *name = xml_attribute(xml_child(joint, child), attribute);
    if (!name)
        refuse_at(in->file, in->id, "it needs <%s %s=...>", child, attribute);
    return name;
}

/* Exporters write -1 for a limit that they do not know, or 0 for both. An effort of 0 alone is a
 * joint without a motor. */
static void read_ratings(const reading_context *in, const xml_element *limit,
                         joint_description *joint) {
    read_numbers(in, limit, "velocity", 1, &joint->velocity);
    read_numbers(in, limit, "effort", 1, &joint->effort);
    if (joint->effort < 0 || (joint->effort == 0 && joint->velocity <= 0))
        joint->effort = INFINITY;
    if (joint->velocity <= 0)
        joint->velocity = INFINITY;
}

/* An absent soft limit is 0, as in urdfdom and so in MoveIt, unless that would void the other. */
static void read_soft_limits(reading_context *in, const xml_element *safety,
                             joint_description *joint) {
    static const char *const names[] = {"soft_lower_limit", "soft_upper_limit"};
    const char *written[2];
    double soft[2] = {0};
    for (int end = 0; end < 2; end++) {
        written[end] = xml_attribute(safety, names[end]);
        const char *problem =
            written[end] ? parse_numbers(written[end], 1, true, &soft[end]) : NULL;
        if (problem) {
            report_defect(in, safety, CROCKET_LIMITS, "<safety_controller %s=\"%.100s\"> %s",
                          names[end], written[end], problem);
            return;
        }
    }
    if (soft[0] == 0 && soft[1] == 0 && !written[0] == !written[1])
        return;
    for (int end = 0; end < 2; end++)
        if (!written[end] && fmax(soft[0], joint->lower) >= fmin(soft[1], joint->upper))
            soft[end] = end ? INFINITY : -INFINITY;
        else if (!written[end])
            warn_at(in->file, at_line_of(in, safety),
                    "<safety_controller> has no %s; it is taken as 0", names[end]);
    if (fmax(soft[0], joint->lower) < fmin(soft[1], joint->upper)) {
        joint->soft_lower = soft[0];
        joint->soft_upper = soft[1];
    } else if (joint->lower < joint->upper) {
        warn_at(in->file, at_line_of(in, safety),
                "its soft limits of %g to %g leave it no range, so they are ignored", soft[0],
                soft[1]);
    }
}

static void read_limits(reading_context *in, const xml_element *element, joint_description *joint) {
    const xml_element *limit = xml_child(element, "limit");
    read_ratings(in, limit, joint);
    if (joint->type == CROCKET_CONTINUOUS)
        return;
    joint->lacks_limits = !limit;
    if (limit)
        joint->lower = joint->upper = 0;
    read_numbers(in, limit, "lower", 1, &joint->lower);
    read_numbers(in, limit, "upper", 1, &joint->upper);
    if (joint->lower == INFINITY || joint->upper == -INFINITY)
        report_defect(in, limit, CROCKET_LIMITS, "its limits of %g to %g hold no position",
                      joint->lower, joint->upper);
    read_soft_limits(in, xml_child(element, "safety_controller"), joint);
}

/* Few algorithms read these, so they are the ones to refuse a bad one. */
static double read_dynamics(const xml_element *joint, const char *attribute) {
    static const char spaces[] = " \t\r\n";
    FOR_EACH_CHILD (child, joint) {
        const char *chars =
            strcmp(child->name, "dynamics") == 0 ? xml_attribute(child, attribute) : NULL;
        if (!chars)
            continue;
        chars += strspn(chars, spaces);
        size_t length = strcspn(chars, spaces);
        double value;
        return parse_decimal(chars, length, &value) &&
                       !chars[length + strspn(chars + length, spaces)]
                   ? value
                   : NAN;
    }
    return 0;
}

static joint_description read_joint(reading_context *in, const xml_element *element) {
    joint_description joint = {.id = in->id, .axis = {1, 0, 0}, .leader = -1, .multiplier = 1};
    joint.lower = joint.soft_lower = -INFINITY;
    joint.upper = joint.soft_upper = joint.velocity = joint.effort = INFINITY;
    joint.type = in->joint_type;
    joint.parent_name = required_name(in, element, "parent", "link");
    joint.child_name = required_name(in, element, "child", "link");
    joint.origin = read_origin(in, element);
    if (joint.type == CROCKET_FIXED || joint.type == CROCKET_FLOATING)
        return joint;

    const xml_element *axis = xml_child(element, "axis");
    read_numbers(in, axis, "xyz", 3, joint.axis);
    if (!normalize(joint.axis, 3))
        refuse_at(in->file, at_line_of(in, axis), "its axis is zero");
    if (joint.type == CROCKET_PLANAR)
        return joint;
    read_limits(in, element, &joint);
    joint.damping = read_dynamics(element, "damping");
    joint.friction = read_dynamics(element, "friction");

    const xml_element *mimic = xml_child(element, "mimic");
    joint.leader_name = xml_attribute(mimic, "joint");
    if (mimic && !joint.leader_name)
        refuse_at(in->file, at_line_of(in, mimic), "<mimic> names no joint");
    read_numbers(in, mimic, "multiplier", 1, &joint.multiplier);
    read_numbers(in, mimic, "offset", 1, &joint.offset);
    return joint;
}

static void require_robot(const robot_description *file, const xml_element *root) {
    if (strcmp(root->name, "robot") != 0)
        raise_error(CROCKET_BAD_INPUT, "%s:%d: not URDF: the root element is <%.100s>, not <robot>",
                    file->source, root->line, root->name);
}

static link_description read_link(reading_context *in, const xml_element *element) {
    const xml_element *inertial = xml_child(element, "inertial");
    link_description link = {.id = in->id,
                             .parent_joint = -1,
                             .in_world = identity_pose,
                             .has_visual = xml_child(element, "visual"),
                             .has_shapes = xml_child(element, "collision")};
    if (inertial)
        link.inertia = read_inertial(in, inertial);
    FOR_EACH_CHILD (child, element)
        if (strcmp(child->name, "collision") == 0)
            PUSH(in->file->memory, in->file->colliders, read_collider(in, child));
    return link;
}

typedef struct {
    reading_context robot;
    defect_search search;
} reader;

static void read_child(const xml_element *element, void *context) {
    reader *r = context;
    robot_description *file = r->robot.file;
    require_robot(file, element->parent);
    bool is_link = strcmp(element->name, "link") == 0;
    if (!is_link && strcmp(element->name, "joint") != 0) {
        find_defects(&r->search, &r->robot, element);
        return;
    }
    reading_context in = {
        file,
        {element->name, xml_attribute(element, "name"), element->line, file->source},
        .link = is_link ? (int)file->links.count : -1,
        .joint = is_link ? -1 : (int)file->joints.count};
    if (!in.id.name || !*in.id.name)
        raise_error(CROCKET_BAD_INPUT, "%s:%d: this <%s> has no name", file->source, element->line,
                    element->name);
    if (!is_link)
        in.joint_type = read_type(&in, element);
    find_defects(&r->search, &in, element);
    if (is_link)
        description_add_link(file, read_link(&in, element));
    else
        description_add_joint(file, read_joint(&in, element));
}

robot_description *urdf_read(arena *memory, const char *bytes, size_t length, const char *source,
                             const warning_sink *warnings) {
    static const char *const wanted[] = {"link",     "joint",
                                         "inertial", "origin",
                                         "mass",     "inertia",
                                         "parent",   "child",
                                         "axis",     "limit",
                                         "mimic",    "collision",
                                         "geometry", "sphere",
                                         "box",      "capsule",
                                         "cylinder", "mesh",
                                         "dynamics", "visual",
                                         "macro",    "safety_controller",
                                         NULL};
    robot_description *file = NEW(memory, robot_description, 1);
    *file = (robot_description){
        .memory = memory, .source = source, .bytes = bytes, .length = length, .warnings = warnings};
    reader r = {.robot = {file, .link = -1, .joint = -1}};
    xml_request request = {source, warnings, wanted, read_child, .context = &r};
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
    description_connect(file);
    check_followers(file);
    return file;
}
