/* The robot as algorithms see it: fixed joints merged away, and every joint's axis along z. */
#pragma once

#include "frontend/model/description.h"
#include "frontend/model/model_files.h"

/* A link's joint as the file has it: before any lock, and before its limits are narrowed. */
typedef struct {
    crocket_joint_type type; /* fixed for a root, unless it floats */
    pose origin;             /* in the parent link, or in the world */
    double axis[3];
    double lower, upper; /* infinite if they have a defect */
    int source;          /* the link whose joint drives this one: itself, or its leader's */
    double multiplier, offset;
} written_joint;

typedef struct {
    crocket_link_info info;
    pose placement; /* in the frame of its body, as is its inertia */
    moments inertia;
    written_joint written;
    int part; /* 0 for the robot's own, and then by mount */
    bool has_visual, has_shapes;
    const char *frame_defect, *inertia_defect; /* the message of a defect, or null */
} model_link;

/* An entry of an SRDF. As in MoveIt, the kinds take effect in this order. */
typedef struct {
    enum { DISABLE_LINK, ENABLE_PAIR, DISABLE_PAIR, SRDF_ENTRY_KINDS } kind;
    int links[2];
} srdf_entry;

typedef VECTOR(srdf_entry) srdf_entries;

/* The robot itself, or a mount. */
typedef struct {
    const char *srdf_name; /* null if the mount came without an SRDF */
    srdf_entries srdf;
} model_part;

typedef struct {
    crocket_joint_info info;
    pose placement;    /* of the body in its parent's frame, at position zero */
    moments inertia;   /* of the body's links */
    moments regrouped; /* see regroup_inertias */
} model_joint;

struct crocket_robot {
    arena *memory;
    crocket_robot_info info;
    const char
        *option_text; /* the options that it was built with, as text that is safe in a comment */
    model_link *links;
    model_joint *joints;
    crocket_collider_info *colliders;
    int *coordinates; /* joints */
    int *link_order;  /* each link after its parent */
    hash_index frame_index;
    model_part *parts;
    int part_count;
    VECTOR(model_defect) defects;
    const char *shape_remark; /* a warning for what relies on the colliders, or null */
    const char *limited_ball; /* the name of a ball joint that moves and has a limit, or null */
    file_table files;         /* that it was read from */
    struct mechanism *mechanism;
    struct unfinished_mechanism *unfinished; /* of a URDF */
};

/* ---- model.c ---- */

/* `file` has the options' base, mounts and tools in it already; see load/cell.h. */
crocket_robot *model_build(arena *memory, const robot_description *file,
                           const crocket_robot_options *options);

/* The link of that name, else the child of the joint of that name, else -1. */
int model_find_frame(const crocket_robot *robot, const char *name);

/* Uniform within the limits, but over no more than two turns. */
double random_within(double lower, double upper, uint64_t *seed);
double random_coordinate(const crocket_robot *robot, int coordinate, uint64_t *seed);

/* The same by its place in q. The numbers of a floating or a ball joint are from -1 to 1. */
double random_position(const crocket_robot *robot, int element, uint64_t *seed);

/* ---- bodies.c ---- */

void add_bodies(crocket_robot *robot, const robot_description *file,
                const crocket_robot_options *options);

/* ---- defects.c ---- */

/* Takes over the file's defects, and marks the links that they bear on. */
void mark_defects(crocket_robot *robot, const robot_description *file);

/* ---- option_text.c ---- */

const char *spell_options(const crocket_robot *robot, const crocket_robot_options *options);

/* ---- inertias.c ---- */

/* Mass on a revolute joint's axis moves the same whether the child or the parent carries it. So the
 * mass, the first moment along z and the second moment along z go to the parent, which leaves the
 * joint-space dynamics as they were and makes three of each body's ten numbers zero. */
void regroup_inertias(crocket_robot *robot);

void find_idle_coordinates(arena *scratch, crocket_robot *robot);

/* By moving joint, as if each had a coordinate of its own. */
const bool *joints_that_move_inertia(arena *memory, const crocket_robot *robot);
