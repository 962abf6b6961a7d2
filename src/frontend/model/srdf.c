/* Reads the collision entries of MoveIt's SRDF. */
#include "frontend/model/link_pairs.h"

#include "frontend/model/spelling.h"
#include "frontend/model/xml.h"

#include <string.h>

static const char *const entry_names[] = {[DISABLE_LINK] = "disable_default_collisions",
                                          [ENABLE_PAIR] = "enable_collisions",
                                          [DISABLE_PAIR] = "disable_collisions"};

/* A name in an entry that no link has. */
typedef struct {
    const char *name;
    int line;
    bool is_in_enabled_pair;
} unknown_link;

typedef struct {
    arena *memory;
    const crocket_robot *robot;
    srdf_source source;
    srdf_entries entries;
    VECTOR(unknown_link) unknown_links;
    bool is_like_urdf;
} reader;

/* As srdfdom does. */
static const char *trimmed(arena *memory, const char *name) {
    static const char spaces[] = " \t\r\n";
    name += strspn(name, spaces);
    size_t length = strlen(name);
    while (length && strchr(spaces, name[length - 1]))
        length--;
    return arena_substring(memory, name, length);
}

static int find_link(const reader *r, const char *name) {
    name = r->source.prefix ? arena_printf(r->memory, "%s%s", r->source.prefix, name) : name;
    int link = model_find_frame(r->robot, name);
    bool is_found = link >= 0 && strcmp(r->robot->links[link].info.name, name) == 0 &&
                    (r->source.part < 0 || r->robot->links[link].part == r->source.part);
    return is_found ? link : -1;
}

/* -1 for a link that the robot lacks. A link's own name may have spaces around it. */
static int link_of(reader *r, const xml_element *element, const char *attribute, int kind) {
    const char *name = xml_attribute(element, attribute);
    if (!name)
        raise_error(CROCKET_BAD_INPUT, "%s:%d: <%s> has no %s", r->source.name, element->line,
                    element->name, attribute);
    int link = find_link(r, name);
    name = link < 0 ? trimmed(r->memory, name) : name;
    link = link < 0 ? find_link(r, name) : link;
    if (link < 0)
        PUSH(r->memory, r->unknown_links, (unknown_link){name, element->line, kind == ENABLE_PAIR});
    return link;
}

/* The kind of entry that a name is or resembles most, or -1. */
static int intended_kind(const char *name) {
    int kind = place_of_name(entry_names, SRDF_ENTRY_KINDS, name);
    bool enables = *name == 'e' || *name == 'E'; /* disable_ is itself near enable_ */
    for (int k = 0; kind < 0 && k < SRDF_ENTRY_KINDS; k++)
        if ((k == ENABLE_PAIR) == enables && resembles(name, entry_names[k]))
            kind = k;
    return kind;
}

/* Of an element that is no entry in its place. Only what checks pairs reads the file, and its
 * answer would depend on a lost entry. */
static void refuse_lost_entries(const reader *r, const xml_element *element) {
    const char *path = r->source.name, *name = element->name, *directive = xacro_name(element);
    if (directive && (strcmp(directive, "property") == 0 || strcmp(directive, "arg") == 0 ||
                      strcmp(directive, "macro") == 0))
        return;
    if (directive || *name == '&')
        raise_error(CROCKET_BAD_INPUT, "%s:%d: %.100s is not expanded; %s", path, element->line,
                    name,
                    directive ? "run xacro on the file first" : "write its text in its place");
    int kind = intended_kind(name);
    if (kind >= 0 && strcmp(name, entry_names[kind]) == 0)
        raise_error(CROCKET_BAD_INPUT, "%s:%d: <%s> does not belong in <%.100s>", path,
                    element->line, name, element->parent->name);
    if (kind >= 0)
        raise_error(CROCKET_BAD_INPUT, "%s:%d: SRDF has no element <%.100s>; did you mean <%s>?",
                    path, element->line, name, entry_names[kind]);
    FOR_EACH_CHILD (child, element)
        refuse_lost_entries(r, child);
}

static void read_entry(const xml_element *element, void *context) {
    reader *r = context;
    int kind = place_of_name(entry_names, SRDF_ENTRY_KINDS, element->name);
    if (kind < 0) {
        r->is_like_urdf |= strcmp(element->name, "link") == 0;
        refuse_lost_entries(r, element);
        return;
    }
    FOR_EACH_CHILD (child, element)
        refuse_lost_entries(r, child);
    srdf_entry next = {.kind = kind};
    next.links[0] = link_of(r, element, kind == DISABLE_LINK ? "link" : "link1", kind);
    next.links[1] = kind == DISABLE_LINK ? 0 : link_of(r, element, "link2", kind);
    if (next.links[0] >= 0 && next.links[1] >= 0)
        PUSH(r->memory, r->entries, next);
}

/* One SRDF often serves several variants of a robot, and a pair that it fails to disable is only
 * checked. But a pair that it fails to enable is lost, so that name must be known from another
 * kind of entry. */
static void refuse_lost_pairs(const reader *r) {
    bool has_defaults = false;
    for (uint32_t i = 0; i < r->entries.count; i++)
        has_defaults |= r->entries.at[i].kind == DISABLE_LINK;
    hash_index known = {0};
    for (uint32_t i = 0; has_defaults && i < r->unknown_links.count; i++) {
        hash_probe probe = hash_find(&known, hash_string(0, r->unknown_links.at[i].name));
        if (!r->unknown_links.at[i].is_in_enabled_pair && !hash_next(&probe))
            hash_insert(r->memory, &known, hash_string(0, r->unknown_links.at[i].name), i);
    }
    for (uint32_t i = 0; has_defaults && i < r->unknown_links.count; i++) {
        hash_probe probe = hash_find(&known, hash_string(0, r->unknown_links.at[i].name));
        if (!hash_next(&probe))
            raise_error(
                CROCKET_BAD_INPUT,
                "%s:%d: the robot has no link \"%.200s\", so <enable_collisions> would be lost",
                r->source.name, r->unknown_links.at[i].line, r->unknown_links.at[i].name);
    }
}

srdf_entries read_srdf(arena *memory, const crocket_robot *robot, srdf_source source,
                       const warning_sink *warnings) {
    const char *const wanted[] = {entry_names[0], entry_names[1], entry_names[2],  "group",
                                  "group_state",  "end_effector", "virtual_joint", NULL};
    const char *path = source.name;
    reader r = {memory, robot, .source = source};
    xml_document document =
        xml_read(memory, source.contents.chars, source.contents.length,
                 &(xml_request){path, warnings, wanted, read_entry, .context = &r});
    if (strcmp(document.root->name, "robot") != 0)
        raise_error(CROCKET_BAD_INPUT, "%s:%d: not SRDF: the root element is <%.100s>, not <robot>",
                    path, document.root->line, document.root->name);
    refuse_lost_pairs(&r);
    if (document.first_xacro_line)
        send_warning(warnings, "%s:%d: xacro elements are ignored; run xacro first if they matter",
                     path, document.first_xacro_line);
    if (r.unknown_links.count)
        send_warning(warnings, "%s:%d: the robot has no link \"%.200s\"; %u such names are ignored",
                     path, r.unknown_links.at->line, r.unknown_links.at->name,
                     r.unknown_links.count);
    else if (!r.entries.count && r.is_like_urdf)
        send_warning(warnings, "%s: it disables no collisions; is it the SRDF?", path);
    return r.entries;
}
