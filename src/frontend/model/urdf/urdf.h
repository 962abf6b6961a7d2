/* A URDF file as written: its links and joints in file order, checked and joined into a tree. */
#pragma once

#include "frontend/model/geometry.h"
#include "util/error.h"
#include "util/hash.h"

/* Where something was declared, for messages. */
typedef struct {
    const char *kind, *name;
    int line;           /* 0 for what an option added */
    const char *source; /* the file */
} urdf_origin;

typedef struct {
    urdf_origin id;
    moments inertia;  /* in the link's frame */
    int parent_joint; /* -1 for a root */
    VECTOR(int) child_joints;
    pose in_world; /* of a root */
    int part;      /* 0 for the robot's own, and then by mount */
    bool has_visual, has_shapes;
} urdf_link;

typedef struct {
    urdf_origin id;
    crocket_joint_type type;
    const char *parent_name, *child_name;
    int parent, child; /* links */
    pose origin;
    double axis[3];
    double lower, upper, velocity, effort, damping;
    double soft_lower, soft_upper; /* of <safety_controller>; infinite without */
    bool lacks_limits;
    const char *leader_name; /* of a mimic joint */
    int leader;              /* -1 if independent */
    double multiplier, offset;
} urdf_joint;

static inline bool has_one_freedom(crocket_joint_type type) {
    return type != CROCKET_FIXED && type != CROCKET_FLOATING && type != CROCKET_PLANAR;
}

/* Something that was meant to count and cannot. */
typedef struct {
    unsigned aspects; /* a set of crocket_aspect */
    int link, joint;  /* whose it is, or -1; with neither, it may bear on any */
    const char *message;
} urdf_doubt;

enum { ALL_ASPECTS = 2 * CROCKET_DAMPING - 1 };

typedef struct urdf_file {
    arena *memory;
    const char *source, *name;
    const char *bytes; /* that it was read from */
    size_t length;
    VECTOR(const struct urdf_file *) mounts; /* whose links and joints it has taken over */
    const warning_sink *warnings;
    VECTOR(urdf_link) links;
    VECTOR(urdf_joint) joints;
    VECTOR(crocket_collider_info) colliders;
    VECTOR(urdf_doubt) doubts;
    hash_index link_index, joint_index;
    int root; /* the robot's own; a cell may have others */
} urdf_file;

/* Larger numbers are mistakes, and their products would overflow a float. */
#define URDF_MAX_MAGNITUDE 1e12

/* ---- urdf_read.c ---- */

urdf_file *urdf_read(arena *memory, const char *bytes, size_t length, const char *source,
                     const warning_sink *warnings);

/* ---- urdf_tree.c ---- */

_Noreturn void urdf_refuse(const urdf_file *file, urdf_origin where, const char *format, ...)
    PRINTF_LIKE(3);
void urdf_warn(const urdf_file *file, urdf_origin where, const char *format, ...) PRINTF_LIKE(3);

/* Warns, and keeps the doubt with that warning as its message. */
void urdf_add_doubt(urdf_file *file, urdf_doubt doubt, urdf_origin where, const char *cause);

void urdf_add_link(urdf_file *file, urdf_link link);
void urdf_add_joint(urdf_file *file, urdf_joint joint);

/* -1 if there is none. */
int urdf_find_link(const urdf_file *file, const char *name);
int urdf_find_joint(const urdf_file *file, const char *name);

/* An item on a cycle of `next`, or -1 if every path reaches -1. */
int find_cycle(arena *memory, const int *next, int count);

/* Resolves names, and refuses anything but one tree with mimic chains that end. */
void urdf_connect(urdf_file *file);
