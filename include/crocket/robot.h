/* Reading a robot from URDF, and asking about its links, joints and shapes. */
#ifndef CROCKET_ROBOT_H
#define CROCKET_ROBOT_H

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum {
    CROCKET_MAX_FILE_BYTES = 64 << 20,
    CROCKET_MAX_LINKS = 4096,
    CROCKET_MAX_COORDINATES = 256,
    CROCKET_MAX_MOVING_JOINTS = 512, /* mimic followers included */
    CROCKET_MAX_SPHERES = 4096,      /* for the algorithms that use them */
};

typedef struct crocket_robot crocket_robot;

typedef struct crocket_lock {
    const char *joint;
    double value;
} crocket_lock;

typedef struct crocket_robot_options {
    size_t size;
    const char
        *joint_order; /* "grid" (default), "pinocchio", "file", or "a,b,c" ("\," is a comma) */
    const crocket_lock *locks;
    size_t lock_count;
    const double *gravity; /* three numbers; default (0, 0, -9.81) */
    crocket_warning_handler *warn;
    void *warn_context;
    bool floating_base; /* the root link moves freely */
} crocket_robot_options;

/* Read URDF from a file or from memory. The caller destroys the robot. */
crocket_status crocket_robot_load(const char *path, const crocket_robot_options *options,
                                  crocket_robot **robot);
crocket_status crocket_robot_parse(const char *urdf, size_t length,
                                   const crocket_robot_options *options, crocket_robot **robot);
void crocket_robot_destroy(crocket_robot *robot);

typedef struct crocket_robot_info {
    const char *name;
    int n_q, n_v;
    int link_count;
    int joint_count;      /* moving joints, mimic followers included */
    int coordinate_count; /* moving joints that follow no other; the same as n_v */
    int collider_count;
    double mass;
    double gravity[3];
    uint64_t hash; /* of the model, not of its spelling */
} crocket_robot_info;

typedef enum crocket_joint_type {
    CROCKET_FIXED,
    CROCKET_REVOLUTE,
    CROCKET_CONTINUOUS,
    CROCKET_PRISMATIC,
    CROCKET_FLOATING, /* these two are only a link's; see crocket_joint_info */
    CROCKET_PLANAR,
} crocket_joint_type;

/* Links are numbered in file order. */
typedef struct crocket_link_info {
    const char *name;
    int parent;                    /* a link; -1 for the root */
    const char *joint_name;        /* the joint to the parent; null for the root */
    crocket_joint_type joint_type; /* fixed if locked */
    int body;                      /* the moving joint that carries the link; -1 for the world */
    double mass;
} crocket_link_info;

/* Moving joints are numbered depth first, whatever the order of the coordinates. Each has one
 * freedom. A planar joint is three of them: two slides and a turn. A floating joint is six: slides
 * along and turns about its child's x, y and z. Those stay at position zero, and the first carries
 * the pose, which is the seven numbers x y z qx qy qz qw at their common `q_index`. */
typedef struct crocket_joint_info {
    const char *name;
    crocket_joint_type type;
    int parent;           /* a moving joint; -1 for the world */
    int link;             /* the child link */
    int source;           /* the joint whose coordinate drives this one: itself, or its leader */
    int q_index, v_index; /* of that coordinate */
    double multiplier, offset;             /* position = multiplier * q[q_index] + offset */
    double lower, upper, velocity, effort; /* limits; infinite where there is none */
    bool moves_inertia;                    /* false if the coordinate's row of M is always zero */
    int freedom;                           /* 0 to 5 within a floating joint, and else -1 */
    double damping; /* as the URDF gives it, or 0; NaN if it cannot be read */
} crocket_joint_info;

typedef enum crocket_geometry {
    CROCKET_SPHERE,
    CROCKET_BOX,
    CROCKET_CAPSULE,
    CROCKET_CYLINDER,
    CROCKET_MESH,
    CROCKET_PLANE,      /* only in scenes */
    CROCKET_UNREADABLE, /* which matters only to what needs the shape */
} crocket_geometry;

/* A <collision> element. They are numbered in file order. */
typedef struct crocket_collider_info {
    crocket_geometry geometry;
    int link;
    int line;
    double position[3], rotation[9]; /* in the link's frame; column-major */
    double radius;
    double
        half_extents[3]; /* of a box; the last is also half of a capsule's or a cylinder's axis */
    const char *mesh;    /* the file name as written, or null */
    double scale[3];     /* of a mesh */
    const char *problem; /* why it is unreadable, or null */
} crocket_collider_info;

/* These return null for an index out of range. */
const crocket_robot_info *crocket_robot_describe(const crocket_robot *robot);
const crocket_link_info *crocket_robot_link(const crocket_robot *robot, int link);
const crocket_joint_info *crocket_robot_joint(const crocket_robot *robot, int joint);
const crocket_joint_info *crocket_robot_coordinate(const crocket_robot *robot, int coordinate);
const crocket_collider_info *crocket_robot_collider(const crocket_robot *robot, int collider);

/* An SRDF that disables the pairs of links which self collision leaves out when it is given none.
 * The caller frees it with crocket_free. */
crocket_status crocket_robot_srdf(const crocket_robot *robot, char **srdf);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
