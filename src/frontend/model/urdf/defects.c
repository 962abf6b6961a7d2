/* Finds the defects of a URDF. Elements and attributes that URDF lacks are ignored, since vendors
 * add their own, unless they look like a misspelt or misplaced part of it. */
#include "frontend/model/spelling.h"
#include "frontend/model/urdf/element.h"
#include "util/text.h"

#include <string.h>

enum {
    FRAMES = CROCKET_FRAMES,
    INERTIAS = CROCKET_INERTIAS,
    SHAPES = CROCKET_SHAPES,
    LIMITS = CROCKET_LIMITS,
    RATINGS = CROCKET_RATINGS,
    DAMPING = CROCKET_DAMPING,
    MOST_ATTRIBUTES = 6,
};

/* An element in its place. */
typedef struct {
    const char *name, *parent;
    unsigned aspects;
    bool repeats;
    bool is_closed; /* vendors add no numbers to it, so a strange one stands for an absent one */
    const char *attributes[MOST_ATTRIBUTES + 1]; /* those with numbers that crocket reads */
    const char *alias;                           /* what other formats call it */
} rule;

#define ORIGIN(parent, aspects)                                                                    \
    {                                                                                              \
        "origin", parent, aspects, .attributes = {"xyz", "rpy", "quat_xyzw"}, .is_closed = true,   \
                                   .alias = "pose"                                                 \
    }

static const rule rules[] = {
    {"link", "robot", ALL_ASPECTS, .repeats = true},
    {"joint", "robot", ALL_ASPECTS, .repeats = true},
    {"visual", "link", 0, .repeats = true},
    {"inertial", "link", .aspects = INERTIAS},
    ORIGIN("inertial", INERTIAS),
    {"mass", "inertial", INERTIAS, .attributes = {"value"}},
    {"inertia", "inertial", INERTIAS, .attributes = {"ixx", "ixy", "ixz", "iyy", "iyz", "izz"},
     .is_closed = true},
    {"collision", "link", SHAPES, .repeats = true, .alias = "collider"},
    ORIGIN("collision", SHAPES),
    {"geometry", "collision", .aspects = SHAPES},
    {"sphere", "geometry", SHAPES, .attributes = {"radius"}},
    {"box", "geometry", SHAPES, .attributes = {"size"}},
    {"capsule", "geometry", SHAPES, .attributes = {"radius", "length"}},
    {"cylinder", "geometry", SHAPES, .attributes = {"radius", "length"}},
    {"mesh", "geometry", SHAPES, .attributes = {"scale"}},
    ORIGIN("joint", FRAMES),
    {"parent", "joint", .aspects = FRAMES},
    {"child", "joint", .aspects = FRAMES},
    {"axis", "joint", FRAMES, .attributes = {"xyz"}, .is_closed = true},
    {"mimic", "joint", FRAMES, .attributes = {"multiplier", "offset"}, .is_closed = true},
    {"limit", "joint", LIMITS | RATINGS, .attributes = {"lower", "upper", "velocity", "effort"},
     .alias = "range"},
    {"safety_controller", "joint", LIMITS, .attributes = {"soft_lower_limit", "soft_upper_limit"},
     .alias = "safety"},
    {"dynamics", "joint", DAMPING, .attributes = {"damping", "friction"}},
};

#define FOR_EACH_RULE(each)                                                                        \
    for (const rule *(each) = rules; (each) < rules + COUNT_OF(rules); (each)++)

static bool is(const char *name, const char *other) {
    return strcmp(name, other) == 0;
}

/* With a null parent, the first of that name. */
static const rule *rule_for(const char *name, const char *parent) {
    FOR_EACH_RULE (r)
        if (is(r->name, name) && (!parent || is(r->parent, parent)))
            return r;
    return NULL;
}

/* Those of the rule's aspects that count for this type of joint. */
static unsigned aspects_of(const reading_context *in, const rule *r) {
    crocket_joint_type type = in->joint_type;
    if (in->joint < 0 || !is(r->parent, "joint") || is(r->name, "origin") ||
        is(r->name, "parent") || is(r->name, "child"))
        return r->aspects;
    if (!has_one_freedom(type))
        return type == CROCKET_PLANAR && is(r->name, "axis") ? r->aspects : 0;
    return type == CROCKET_CONTINUOUS ? r->aspects & ~LIMITS : r->aspects;
}

/* What a pose bears on that stands in this element. */
static unsigned aspects_of_pose_in(const reading_context *in, const char *element,
                                   unsigned aspects) {
    return in->joint >= 0 ? FRAMES : is(element, "link") ? INERTIAS | SHAPES : aspects;
}

static bool starts_with_number(const char *value) {
    value += strspn(value, " +-.");
    return (*value >= '0' && *value <= '9') || *value == '$';
}

static bool is_zeros(const char *value) {
    return !value || !value[strspn(value, " +-.0")];
}

/* ---- Attributes ---- */

static unsigned aspects_of_attribute(const reading_context *in, const rule *r, const char *name) {
    unsigned aspects = aspects_of(in, r);
    if (!is(r->name, "limit"))
        return aspects;
    return aspects & (is(name, "lower") || is(name, "upper") ? LIMITS : RATINGS);
}

static bool reads(const rule *r, const char *attribute) {
    for (const char *const *own = r->attributes; *own; own++)
        if (is(*own, attribute))
            return true;
    return false;
}

static bool lacks(const xml_element *element, const char *attribute) {
    if (is(attribute, "rpy") || is(attribute, "quat_xyzw"))
        return !xml_attribute(element, "rpy") && !xml_attribute(element, "quat_xyzw");
    return !xml_attribute(element, attribute);
}

/* As in lower_limit for lower, soft_lower for soft_lower_limit, and min. */
static bool is_other_name_for(const char *written, const char *name) {
    if (strstr(name, "lower") || strstr(name, "upper"))
        return strstr(name, "lower")
                   ? strstr(written, "low") || is(written, "min") || is(written, "range")
                   : strstr(written, "up") || is(written, "max") || is(written, "high");
    return strstr(written, name);
}

/* The attribute that the element lacks and `name` seems to stand for, or null. */
static const char *intended_attribute(const xml_element *element, const rule *r, const char *name,
                                      const char *value) {
    const char *first_absent = NULL;
    for (const char *const *own = r->attributes; *own; own++) {
        if (!lacks(element, *own))
            continue;
        if (resembles(name, *own) || (starts_with_number(value) && is_other_name_for(name, *own)))
            return *own;
        first_absent = first_absent ? first_absent : *own;
    }
    return r->is_closed && starts_with_number(value) && !is_zeros(value) ? first_absent : NULL;
}

/* What a number bears on whose name belongs somewhere else, as in <collision xyz=...>. */
static unsigned aspects_of_stray_attribute(const reading_context *in, const rule *holder,
                                           const char *name, const char *value) {
    if (!starts_with_number(value) || is(name, "value"))
        return 0;
    if (is(name, "origin") || reads(rule_for("origin", NULL), name))
        return is_zeros(value) ? 0 : aspects_of_pose_in(in, holder->name, holder->aspects);
    FOR_EACH_RULE (r)
        if (!r->repeats && (is(r->name, name) || reads(r, name)))
            return is(r->name, name) ? aspects_of(in, r) : aspects_of_attribute(in, r, name);
    return 0;
}

static void check_attributes(reading_context *in, const xml_element *element, const rule *r) {
    for (const char **pair = element->attributes; *pair; pair += 2) {
        const char *name = pair[0], *value = pair[1];
        if (reads(r, name) || is(name, "name") || is(name, "joint") || is(name, "link") ||
            (is(r->name, "origin") && is_zeros(value)))
            continue;
        const char *intended = intended_attribute(element, r, name, value);
        if (intended)
            report_defect(in, element, aspects_of_attribute(in, r, intended),
                          "<%s> has no attribute \"%.100s\"; did you mean %s?", r->name, name,
                          intended);
        else
            report_defect(in, element, aspects_of_stray_attribute(in, r, name, value),
                          "the attribute \"%.100s\" does not belong in <%s>", name, r->name);
    }
    if (element->holds_numbers && *r->attributes)
        report_defect(in, element, aspects_of(in, r),
                      "<%s> has numbers between its tags; they belong in attributes", r->name);
}

/* ---- Macros and entities ---- */

static const macro *macro_named(const defect_search *search, const char *name) {
    const macro *last = NULL;
    for (hash_probe probe = hash_find(&search->macro_index, hash_string(0, name));
         hash_next(&probe);)
        if (is(search->macros.at[probe.id].name, name))
            last = &search->macros.at[probe.id];
    return last;
}

/* Old xacro files leave out the prefix. */
static const char *directive_of(const xml_element *element) {
    return xacro_name(element) ? xacro_name(element) : element->name;
}

static bool is_unexpanded(const defect_search *search, const xml_element *element) {
    const char *name = element->name;
    return xacro_name(element) || *name == '&' || is(name, "macro") || is(name, "include") ||
           is(name, "xi:include") || (!rule_for(name, NULL) && macro_named(search, name));
}

/* By custom, files with these words in their names hold nothing that crocket reads. */
static bool includes_only_extras(const xml_element *include) {
    static const char *const words[] = {"gazebo", "material", "transmission", "ros2_control"};
    const char *path = xml_attribute(include, "filename");
    for (size_t i = 0; path && i < COUNT_OF(words); i++)
        if (strstr(basename(path), words[i]))
            return true;
    return false;
}

static unsigned aspects_of_contents(const defect_search *search, const xml_element *element);

/* What the element may bear on once it is expanded, wherever it stands. */
static unsigned aspects_of_expansion(const defect_search *search, const xml_element *element) {
    const char *name = directive_of(element);
    if (is(name, "property") || is(name, "arg") || is(name, "macro"))
        return 0;
    if (is(name, "if") || is(name, "unless"))
        return aspects_of_contents(search, element);
    if (is(name, "include"))
        return includes_only_extras(element) ? 0 : INERTIAS | SHAPES;
    const macro *called = macro_named(search, name);
    return called ? called->aspects : ALL_ASPECTS;
}

static unsigned aspects_of_contents(const defect_search *search, const xml_element *element) {
    unsigned aspects = 0;
    FOR_EACH_CHILD (child, element) {
        if (is_unexpanded(search, child))
            aspects |= aspects_of_expansion(search, child);
        FOR_EACH_RULE (r)
            aspects |= is(r->name, child->name) ? r->aspects : 0;
    }
    return aspects;
}

static void define_macro(defect_search *search, arena *memory, const xml_element *element) {
    const char *name = xml_attribute(element, "name");
    if (!name)
        return;
    unsigned aspects = aspects_of_contents(search, element);
    const macro *earlier = macro_named(search, name);
    if (earlier) {
        search->macros.at[earlier - search->macros.at].aspects |= aspects;
        return;
    }
    hash_insert(memory, &search->macro_index, hash_string(0, name), search->macros.count);
    PUSH(memory, search->macros, (macro){name, aspects});
}

/* What more children could bear on. */
static unsigned room_in(const reading_context *in, const xml_element *element) {
    unsigned aspects = 0;
    FOR_EACH_RULE (r)
        if (is(r->parent, element->name) && (r->repeats || !xml_child(element, r->name)))
            aspects |= aspects_of(in, r);
    return aspects;
}

static void check_unexpanded(defect_search *search, reading_context *in, const xml_element *element,
                             unsigned room) {
    if (is(directive_of(element), "macro"))
        define_macro(search, in->file->memory, element);
    unsigned aspects = room & aspects_of_expansion(search, element);
    if (*element->name == '&')
        report_defect(in, element, aspects,
                      "the entity %.100s is never expanded; write its text in its place",
                      element->name);
    else
        report_defect(in, element, aspects, "<%.100s> is not expanded; run %s on the file first",
                      element->name,
                      is(element->name, "xi:include") ? "xmllint --xinclude" : "xacro");
}

/* ---- Elements ---- */

static bool are_equal(const xml_element *a, const xml_element *b) {
    if (!is(a->name, b->name))
        return false;
    size_t i = 0;
    for (; a->attributes[i] && b->attributes[i]; i += 2) {
        const char *value = xml_attribute(b, a->attributes[i]);
        if (!value || !is(value, a->attributes[i + 1]))
            return false;
    }
    if (a->attributes[i] || b->attributes[i])
        return false;
    for (a = a->first_child, b = b->first_child; a && b && are_equal(a, b); a = a->next)
        b = b->next;
    return !a && !b;
}

static bool is_null_pose(const xml_element *origin) {
    for (const char **pair = origin->attributes; *pair; pair += 2)
        if (!is_zeros(pair[1]))
            return false;
    return !origin->holds_numbers;
}

/* What an element of URDF bears on that stands in the wrong one. */
static unsigned aspects_of_misplaced(const reading_context *in, const xml_element *element,
                                     const rule *home, unsigned around) {
    const char *parent = element->parent->name;
    if (is(parent, "visual"))
        return is(home->name, "origin") || is(home->name, "geometry") ||
                       is(home->parent, "geometry")
                   ? 0
                   : home->aspects;
    if (is(home->name, "origin"))
        return is_null_pose(element) ? 0 : aspects_of_pose_in(in, parent, around);
    return is(home->name, "parent") || is(home->name, "child") ? 0 : aspects_of(in, home);
}

/* An element that has no rule in this place. `holder` is its parent's, or null for the robot. */
static void check_unknown_element(reading_context *in, const xml_element *element,
                                  const rule *holder, bool is_beside_shape) {
    const char *name = element->name, *parent = element->parent->name;
    unsigned around = holder ? aspects_of(in, holder) : ALL_ASPECTS;
    const rule *home = rule_for(name, NULL);
    if (home) {
        report_defect(in, element, aspects_of_misplaced(in, element, home, around),
                      "<%s> does not belong in <%s>", name, parent);
        return;
    }
    if (holder && reads(holder, name)) {
        report_defect(in, element, aspects_of_attribute(in, holder, name),
                      "<%s> must be an attribute of <%s>", name, parent);
        return;
    }
    FOR_EACH_RULE (r)
        if (is(r->parent, parent) && !strchr(name, ':') &&
            (resembles(name, r->name) || (r->alias && is(name, r->alias)))) {
            report_defect(in, element, aspects_of(in, r),
                          "URDF has no element <%.100s>; did you mean <%s>?", name, r->name);
            return;
        }
    if (is_beside_shape && *element->attributes && !is(name, "material"))
        report_defect(in, element, SHAPES,
                      "<%.100s> is a second shape, and none that crocket knows", name);
}

/* urdfdom reads 1.1's additions only from a file that declares them. */
static void check_version(defect_search *search, const reading_context *in,
                          const xml_element *element) {
    const xml_element *robot = element;
    while (robot->parent)
        robot = robot->parent;
    const char *version = xml_attribute(robot, "version"), *remark = NULL;
    if (!version || is(version, "1.0"))
        remark = is(element->name, "capsule") || xml_attribute(element, "quat_xyzw")
                     ? "<capsule> and quat_xyzw count here, but urdfdom ignores them unless "
                       "<robot> has version=\"1.1\""
                     : NULL;
    else if (!is(version, "1.1") && !is(version, "1.2"))
        remark = "the file is read as URDF 1.2, but urdfdom refuses the version that <robot> gives";
    else if (is(version, "1.2") && is(element->name, "limit") &&
             aspects_of(in, rule_for("limit", NULL)) & LIMITS &&
             (lacks(element, "lower") || lacks(element, "upper")))
        remark = "an absent lower or upper limit is 0 here, but urdfdom refuses that in URDF 1.2";
    if (remark && !search->has_warned_of_version)
        warn_at(in->file, at_line_of(in, element), "%s", remark);
    search->has_warned_of_version |= remark != NULL;
}

static void check_repeat(reading_context *in, const xml_element *element, const xml_element *first,
                         const rule *r) {
    if (are_equal(first, element))
        return;
    if (is(r->parent, "geometry"))
        report_defect(
            in, element, SHAPES,
            "only the first shape of a <geometry> counts; give this <%s> a <collision> of its own",
            r->name);
    else
        report_defect(in, element, aspects_of(in, r),
                      "only the first <%s> counts, and this one differs", r->name);
}

static void check_element(defect_search *search, reading_context *in, const xml_element *element,
                          const rule *own) {
    if (!is(own->name, "visual") && !aspects_of(in, own))
        return;
    if (own->aspects) {
        check_version(search, in, element);
        check_attributes(in, element, own);
    }
    unsigned room = room_in(in, element);
    bool has_shape = false;
    FOR_EACH_CHILD (child, element)
        has_shape |= is(own->name, "geometry") && rule_for(child->name, own->name);
    const xml_element *firsts[COUNT_OF(rules)] = {0};
    FOR_EACH_CHILD (child, element) {
        const rule *r = rule_for(child->name, own->name);
        if (!r) {
            if (is_unexpanded(search, child))
                check_unexpanded(search, in, child, room);
            else
                check_unknown_element(in, child, own, has_shape);
            continue;
        }
        const xml_element **first = &firsts[(is(own->name, "geometry") ? own : r) - rules];
        if (*first && !r->repeats) {
            check_repeat(in, child, *first, r);
            continue;
        }
        *first = child;
        check_element(search, in, child, r);
    }
}

void find_defects(defect_search *search, reading_context *in, const xml_element *element) {
    const rule *own = rule_for(element->name, "robot");
    if (own)
        check_element(search, in, element, own);
    else if (is_unexpanded(search, element))
        check_unexpanded(search, in, element, ALL_ASPECTS);
    else
        check_unknown_element(in, element, NULL, false);
}
