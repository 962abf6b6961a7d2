/* A URDF file as written: its links and joints in file order, checked and joined into a tree. */
#pragma once

#include "frontend/model/geometry.h"
#include "util/error.h"
#include "util/hash.h"

/* Where something was declared, for messages. */
typedef struct {
    const char *kind, *name;
    int line;
} urdf_origin;

typedef struct {
    urdf_origin id;
    moments inertia;  /* in the link's frame */
    int parent_joint; /* -1 for the root */
    VECTOR(int) child_joints;
} urdf_link;

typedef struct {
    urdf_origin id;
    crocket_joint_type type;
    const char *parent_name, *child_name;
    int parent, child; /* links */
    pose origin;
    double axis[3];
    double lower, upper, velocity, effort, damping;
    bool lacks_limits;
    const char *leader_name; /* of a mimic joint */
    int leader;              /* -1 if independent */
    double multiplier, offset;
} urdf_joint;

static inline bool has_one_freedom(crocket_joint_type type) {
    return type != CROCKET_FIXED && type != CROCKET_FLOATING && type != CROCKET_PLANAR;
}

typedef struct {
    arena *memory;
    const char *source, *name;
    const warning_sink *warnings;
    VECTOR(urdf_link) links;
    VECTOR(urdf_joint) joints;
    VECTOR(crocket_collider_info) colliders;
    hash_index link_index, joint_index;
    int root;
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

void urdf_add_link(urdf_file *file, urdf_link link);
void urdf_add_joint(urdf_file *file, urdf_joint joint);

/* -1 if there is none. */
int urdf_find_link(const urdf_file *file, const char *name);
int urdf_find_joint(const urdf_file *file, const char *name);

/* Resolves names, and refuses anything but one tree with mimic chains that end. */
void urdf_connect(urdf_file *file);
