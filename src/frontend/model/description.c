/* Links and joints by name, and the checks that they form one tree. */
#include "frontend/model/description.h"

#include "util/number.h"
#include "util/text.h"

#include <stdio.h>
#include <string.h>

/* Starts a message, and gives the length so far. The widths leave room for the cause. */
static size_t locate(char message[MAX_MESSAGE], const robot_description *file,
                     source_location where) {
    int length =
        snprintf(message, MAX_MESSAGE, "%.800s:", where.source ? where.source : file->source);
    if (where.line)
        length += snprintf(message + length, MAX_MESSAGE - (size_t)length, "%d:", where.line);
    if (where.kind)
        length += snprintf(message + length, MAX_MESSAGE - (size_t)length,
                           " %s \"%.200s\":", where.kind, where.name);
    return (size_t)length + (size_t)snprintf(message + length, MAX_MESSAGE - (size_t)length, " ");
}

static void describe(char message[MAX_MESSAGE], const robot_description *file,
                     source_location where, const char *format, va_list arguments) {
    size_t length = locate(message, file, where);
    format_portably(message + length, MAX_MESSAGE - length, format, arguments);
}

void refuse_at(const robot_description *file, source_location where, const char *format, ...) {
    char message[MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    describe(message, file, where, format, arguments);
    va_end(arguments);
    raise_error(CROCKET_BAD_INPUT, "%s", message);
}

void warn_at(const robot_description *file, source_location where, const char *format, ...) {
    char message[MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    describe(message, file, where, format, arguments);
    va_end(arguments);
    send_warning(file->warnings, "%s", message);
}

void add_defect(robot_description *file, model_defect defect, source_location where,
                const char *cause) {
    char place[MAX_MESSAGE];
    locate(place, file, where);
    defect.message = arena_printf(file->memory, "%s%s", place, cause);
    send_warning(file->warnings, "%s", defect.message);
    PUSH(file->memory, file->defects, defect);
}

int description_find_link(const robot_description *file, const char *name) {
    for (hash_probe probe = hash_find(&file->link_index, hash_string(0, name)); hash_next(&probe);)
        if (strcmp(file->links.at[probe.id].id.name, name) == 0)
            return (int)probe.id;
    return -1;
}

int description_find_joint(const robot_description *file, const char *name) {
    for (hash_probe probe = hash_find(&file->joint_index, hash_string(0, name)); hash_next(&probe);)
        if (strcmp(file->joints.at[probe.id].id.name, name) == 0)
            return (int)probe.id;
    return -1;
}

static void index_name(robot_description *file, hash_index *index, source_location id,
                       const source_location *twin) {
    if (twin)
        refuse_at(file, id, "duplicate name; line %d has it too", twin->line);
    if (index->count == CROCKET_MAX_LINKS)
        refuse_at(file, id, "the robot passes the limit of %d %ss", CROCKET_MAX_LINKS, id.kind);
    hash_insert(file->memory, index, hash_string(0, id.name), index->count);
}

void description_add_link(robot_description *file, link_description link) {
    int twin = description_find_link(file, link.id.name);
    index_name(file, &file->link_index, link.id, twin < 0 ? NULL : &file->links.at[twin].id);
    PUSH(file->memory, file->links, link);
}

void description_add_joint(robot_description *file, joint_description joint) {
    int twin = description_find_joint(file, joint.id.name);
    index_name(file, &file->joint_index, joint.id, twin < 0 ? NULL : &file->joints.at[twin].id);
    PUSH(file->memory, file->joints, joint);
}

static int existing_link(const robot_description *file, const joint_description *joint,
                         const char *role, const char *name) {
    int link = description_find_link(file, name);
    if (link < 0)
        refuse_at(file, joint->id, "its %s link \"%.200s\" is missing", role, name);
    return link;
}

static void attach(robot_description *file, int index) {
    joint_description *joint = &file->joints.at[index];
    joint->parent = existing_link(file, joint, "parent", joint->parent_name);
    joint->child = existing_link(file, joint, "child", joint->child_name);
    link_description *child = &file->links.at[joint->child];
    if (child->parent_joint >= 0)
        refuse_at(file, joint->id,
                  "link \"%.200s\" has two parents, through this joint and \"%.200s\"; "
                  "URDF cannot close a loop",
                  child->id.name, file->joints.at[child->parent_joint].id.name);
    child->parent_joint = index;
    PUSH(file->memory, file->links.at[joint->parent].child_joints, index);
}

int find_cycle(arena *memory, const int *next, int count) {
    int *visited_from = NEW(memory, int, count);
    for (int start = 0; start < count; start++) {
        int at = start;
        for (; at >= 0 && !visited_from[at]; at = next[at])
            visited_from[at] = start + 1;
        if (at >= 0 && visited_from[at] == start + 1)
            return at;
    }
    return -1;
}

static void find_root(robot_description *file) {
    int count = (int)file->links.count, *parents = NEW(file->memory, int, count);
    file->root = -1;
    for (int l = 0; l < count; l++) {
        const link_description *link = &file->links.at[l];
        parents[l] = link->parent_joint < 0 ? -1 : file->joints.at[link->parent_joint].parent;
        if (parents[l] < 0 && file->root >= 0)
            refuse_at(file, link->id, "two roots: neither this link nor \"%.200s\" has a parent",
                      file->links.at[file->root].id.name);
        if (parents[l] < 0)
            file->root = l;
    }
    int looped = find_cycle(file->memory, parents, count);
    if (looped >= 0)
        refuse_at(file, file->links.at[looped].id, "the joints form a loop through this link");
}

static void find_leaders(robot_description *file) {
    int count = (int)file->joints.count, *leaders = NEW(file->memory, int, count);
    for (int j = 0; j < count; j++) {
        joint_description *joint = &file->joints.at[j];
        int leader = joint->leader_name ? description_find_joint(file, joint->leader_name) : -1;
        if (leader >= 0 && has_one_freedom(file->joints.at[leader].type))
            joint->leader = leader;
        else if (joint->leader_name)
            warn_at(file, joint->id, "it mimics the %s joint \"%.200s\", so it stays independent",
                    leader < 0                                      ? "unknown"
                    : file->joints.at[leader].type == CROCKET_FIXED ? "fixed"
                                                                    : "floating or planar",
                    joint->leader_name);
        leaders[j] = joint->leader;

        if (joint->leader < 0 && joint->lacks_limits)
            warn_at(file, joint->id, "it has no <limit>, so it is unlimited");
        if (joint->leader < 0 && joint->lower > joint->upper)
            add_defect(file, (model_defect){CROCKET_LIMITS, -1, .joint = j}, joint->id,
                       "its lower limit is above its upper limit");
    }
    int looped = find_cycle(file->memory, leaders, count);
    if (looped >= 0)
        refuse_at(file, file->joints.at[looped].id, "it follows itself through a mimic cycle");
}

void description_connect(robot_description *file) {
    for (uint32_t j = 0; j < file->joints.count; j++)
        attach(file, (int)j);
    find_root(file);
    find_leaders(file);
}
