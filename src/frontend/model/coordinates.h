/* Which joints of a file have coordinates, in what order, and what drives the others. */
#pragma once

#include "frontend/model/description.h"

/* position = multiplier * (position of `source`) + offset, or just the offset if fixed or locked.
 */
typedef struct {
    int source; /* a joint of the file, or -1 */
    double multiplier, offset;
} drive;

/* Refuses a name that no joint has. `purpose` ends that message, as "to lock" does. */
int named_joint(const robot_description *file, const char *name, const char *purpose);

/* One per joint of the file. */
const drive *resolve_drives(const robot_description *file, const crocket_lock *locks,
                            size_t lock_count);

typedef struct {
    int *at;
    uint32_t count, capacity;
} joint_list;

/* The joints that are not declared fixed, depth first, with siblings by their child link's name. */
joint_list grid_order(const robot_description *file);

/* The joints that drive themselves, in the order that the option names. */
joint_list coordinate_order(const robot_description *file, const drive *drives, const char *order);
