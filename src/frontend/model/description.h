/* A robot as its file describes it: links and joints in file order, checked and joined into a tree.
 * The reader of a format fills it, and model_build turns it into the model that algorithms see. */
#pragma once

#include "frontend/model/geometry.h"
#include "util/error.h"
#include "util/hash.h"

/* Where something was declared, for messages. */
typedef struct {
    const char *kind, *name;
    int line;           /* 0 for what an option added */
    const char *source; /* the file */
} source_location;

typedef struct {
    source_location id;
    moments inertia;  /* in the link's frame */
    int parent_joint; /* -1 for a root */
    VECTOR(int) child_joints;
    pose in_world; /* of a root */
    int part;      /* 0 for the robot's own, and then by mount */
    bool has_visual, has_shapes;
} link_description;

typedef struct {
    source_location id;
    crocket_joint_type type;
    const char *parent_name, *child_name;
    int parent, child; /* links */
    pose origin;
    double axis[3];
    double lower, upper, velocity, effort, damping, friction, armature;
    double soft_lower, soft_upper; /* of <safety_controller>; infinite without */
    bool lacks_limits;
    bool has_angle_limit;    /* of a ball joint, which no coordinate's limits can express */
    const char *leader_name; /* of a mimic joint */
    int leader;              /* -1 if independent */
    double multiplier, offset;
} joint_description;

static inline bool has_one_freedom(crocket_joint_type type) {
    return type != CROCKET_FIXED && type != CROCKET_FLOATING && type != CROCKET_PLANAR &&
           type != CROCKET_BALL;
}

/* A part of the file that was meant to count and cannot, such as a misspelt attribute. The robot
 * loads, but the algorithms that depend on that part refuse it. */
typedef struct {
    unsigned aspects; /* a set of crocket_aspect */
    int link, joint;  /* whose it is, or -1; with neither, it may bear on any */
    const char *message;
} model_defect;

enum { ALL_ASPECTS = 2 * CROCKET_DAMPING - 1 };

typedef struct robot_description {
    arena *memory;
    const char *source, *name;
    const char *bytes; /* that it was read from */
    size_t length;
    VECTOR(const struct robot_description *) mounts; /* whose links and joints it has taken over */
    const warning_sink *warnings;
    VECTOR(link_description) links;
    VECTOR(joint_description) joints;
    VECTOR(crocket_collider_info) colliders;
    VECTOR(model_defect) defects;
    hash_index link_index, joint_index;
    int root; /* the robot's own; a cell may have others */

    struct model_files *files; /* through which its mounts are read */

    /* Only from MJCF. */
    struct mechanism *mechanism;
    struct mjcf_reader *mjcf;
    const char *shape_remark; /* a warning for what relies on the colliders, or null */
} robot_description;

/* These put the file, the line and the name of `where` before the message. */
_Noreturn void refuse_at(const robot_description *file, source_location where, const char *format,
                         ...) PRINTF_LIKE(3);
void warn_at(const robot_description *file, source_location where, const char *format, ...)
    PRINTF_LIKE(3);

/* Warns, and keeps the defect with that warning as its message. */
void add_defect(robot_description *file, model_defect defect, source_location where,
                const char *cause);

void description_add_link(robot_description *file, link_description link);
void description_add_joint(robot_description *file, joint_description joint);

/* -1 if there is none. */
int description_find_link(const robot_description *file, const char *name);
int description_find_joint(const robot_description *file, const char *name);

/* An item on a cycle of `next`, or -1 if every path reaches -1. */
int find_cycle(arena *memory, const int *next, int count);

/* Resolves names, and refuses anything but one tree with mimic chains that end. */
void description_connect(robot_description *file);
