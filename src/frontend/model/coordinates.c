/* Resolves mimic joints and locks, and puts the coordinates in order. */
#include "frontend/model/coordinates.h"

#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int named_joint(const robot_description *file, const char *name, const char *purpose) {
    int joint = description_find_joint(file, name);
    if (joint < 0)
        raise_error(CROCKET_BAD_INPUT, "%s: the robot has no joint \"%.200s\" %s", file->source,
                    name, purpose);
    return joint;
}

static void apply_lock(const robot_description *file, crocket_lock lock, drive *drives,
                       bool *resolved) {
    require_argument(lock.joint, "locks[].joint");
    int index = named_joint(file, lock.joint, "to lock");
    const joint_description *joint = &file->joints.at[index];
    if (joint->type == CROCKET_FIXED)
        refuse_at(file, joint->id, "it is fixed, so it cannot be locked");
    if (joint->type == CROCKET_BALL && lock.value != 0)
        refuse_at(file, joint->id, "it is a ball joint, so it can be locked only at 0");
    if (joint->type != CROCKET_BALL && !has_one_freedom(joint->type))
        refuse_at(file, joint->id, "it has several freedoms, so no one value can lock it");
    if (resolved[index])
        raise_error(CROCKET_BAD_USAGE, "joint \"%.200s\" is locked twice", lock.joint);
    if (!(fabs(lock.value) <= MODEL_MAX_MAGNITUDE))
        raise_error(CROCKET_BAD_USAGE, "joint \"%.200s\" cannot be locked at %g", lock.joint,
                    lock.value);
    drives[index] = (drive){.source = -1, .offset = lock.value};
    resolved[index] = true;
}

static drive follow(const robot_description *file, int index, const drive *drives) {
    const joint_description *joint = &file->joints.at[index];
    if (joint->leader < 0)
        return (drive){joint->type == CROCKET_FIXED ? -1 : index, 1, 0};
    drive leader = drives[joint->leader];
    drive own = {leader.source, joint->multiplier * leader.multiplier,
                 joint->multiplier * leader.offset + joint->offset};
    if (fmax(fabs(own.multiplier), fabs(own.offset)) > MODEL_MAX_MAGNITUDE)
        refuse_at(file, joint->id, "its chain of mimic joints scales it beyond 1e12");
    return own;
}

const drive *resolve_drives(const robot_description *file, const crocket_lock *locks,
                            size_t lock_count) {
    uint32_t count = file->joints.count;
    drive *drives = NEW(file->memory, drive, count);
    bool *resolved = NEW(file->memory, bool, count);
    for (size_t i = 0; i < lock_count; i++)
        apply_lock(file, locks[i], drives, resolved);

    int *chain = NEW(file->memory, int, count);
    for (int start = 0; start < (int)count; start++) {
        int length = 0;
        for (int j = start; j >= 0 && !resolved[j]; j = file->joints.at[j].leader)
            chain[length++] = j;
        while (length-- > 0) {
            drives[chain[length]] = follow(file, chain[length], drives);
            resolved[chain[length]] = true;
        }
    }
    return drives;
}

typedef struct {
    const char *key;
    int joint;
} sibling;

static int last_key_first(const void *a, const void *b) {
    return strcmp(((const sibling *)b)->key, ((const sibling *)a)->key);
}

/* GRiD looks through fixed joints for siblings and sorts them by child link; Pinocchio takes the
 * tree as written and sorts by joint. */
static void add_tree(const robot_description *file, int root, bool as_grid, sibling *pending,
                     int *links, joint_list *order) {
    size_t pending_count = 0;
    for (int top = root;;) {
        size_t first_sibling = pending_count, link_count = 1;
        links[0] = top;
        while (link_count) {
            const link_description *link = &file->links.at[links[--link_count]];
            for (uint32_t c = 0; c < link->child_joints.count; c++) {
                int index = link->child_joints.at[c];
                const joint_description *joint = &file->joints.at[index];
                if (as_grid && joint->type == CROCKET_FIXED)
                    links[link_count++] = joint->child;
                else
                    pending[pending_count++] =
                        (sibling){as_grid ? joint->child_name : joint->id.name, index};
            }
        }
        qsort(pending + first_sibling, pending_count - first_sibling, sizeof *pending,
              last_key_first);
        if (!pending_count)
            return;
        int next = pending[--pending_count].joint;
        PUSH(file->memory, *order, next);
        top = file->joints.at[next].child;
    }
}

static joint_list depth_first(const robot_description *file, bool as_grid) {
    joint_list order = {0};
    sibling *pending = NEW(file->memory, sibling, file->joints.count);
    int *links = NEW(file->memory, int, file->links.count);
    for (int l = 0; l < (int)file->links.count; l++)
        if (file->links.at[l].parent_joint < 0)
            add_tree(file, l, as_grid, pending, links, &order);
    return order;
}

/* So that a mount never renumbers the coordinates that were there before it. */
static joint_list part_by_part(const robot_description *file, joint_list joints) {
    joint_list order = {0};
    for (int part = 0; order.count < joints.count; part++)
        for (const int *j = joints.at; j < joints.at + joints.count; j++)
            if (file->links.at[file->joints.at[*j].child].part == part)
                PUSH(file->memory, order, *j);
    return order;
}

joint_list grid_order(const robot_description *file) {
    return depth_first(file, true);
}

/* A list may name locked joints, so that it serves with and without the locks. */
static joint_list listed_order(const robot_description *file, const drive *drives,
                               const char *names) {
    joint_list order = {0};
    bool *listed = NEW(file->memory, bool, file->joints.count);
    for (char **name = split_commas(file->memory, names); *name; name++) {
        if (description_find_joint(file, *name) < 0) /* as in "a, b" */
            *name += strspn(*name, " ");
        int index = named_joint(file, *name,
                                "to order; the joint order is grid, pinocchio, file or a list");
        const joint_description *joint = &file->joints.at[index];
        if (joint->type == CROCKET_FIXED || joint->leader >= 0)
            refuse_at(file, joint->id, "it is in the joint order, but %s joint has no coordinate",
                      joint->leader >= 0 ? "a mimic" : "a fixed");
        if (listed[index])
            refuse_at(file, joint->id, "it is in the joint order twice");
        listed[index] = true;
        PUSH(file->memory, order, index);
    }
    for (int j = 0; j < (int)file->joints.count; j++)
        if (drives[j].source == j && !listed[j])
            refuse_at(file, file->joints.at[j].id, "it is missing from the joint order");
    return order;
}

joint_list coordinate_order(const robot_description *file, const drive *drives, const char *order) {
    joint_list all = {0}, coordinates = {0};
    if (!order || strcmp(order, "grid") == 0)
        all = part_by_part(file, depth_first(file, true));
    else if (strcmp(order, "pinocchio") == 0)
        all = part_by_part(file, depth_first(file, false));
    else if (strcmp(order, "file") != 0)
        all = listed_order(file, drives, order);
    else
        for (int j = 0; j < (int)file->joints.count; j++)
            PUSH(file->memory, all, j);

    for (uint32_t i = 0; i < all.count; i++)
        if (drives[all.at[i]].source == all.at[i])
            PUSH(file->memory, coordinates, all.at[i]);
    return coordinates;
}
