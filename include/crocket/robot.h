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

/* Where one frame lies in another. All zeros mean that the two coincide. At most one of the three
 * spellings of the rotation may be other than zero. */
typedef struct crocket_placement {
    double position[3];
    double rpy[3];        /* roll, pitch and yaw, as in URDF */
    double quaternion[4]; /* w x y z, of any length */
    double rotation[9];   /* column-major */
} crocket_placement;

/* Another URDF whose root link is fixed to the robot or to the world. */
typedef struct crocket_mount {
    const char *path; /* of the URDF */
    const char
        *on; /* a frame of the robot, of a mount or of a tool; "world" or null for the world */
    crocket_placement placement; /* of its root link in that frame */
    const char *prefix;          /* for the names of its links and joints, or null */
    const char *srdf_path;       /* its own SRDF, whose names have no prefix, or null */
    const char *urdf, *srdf;     /* texts to use in place of the files, which then only name them */
    size_t urdf_length, srdf_length;
} crocket_mount;

/* A further link, with no mass and no shapes. */
typedef struct crocket_tool {
    const char *name;
    const char *on; /* as a mount's */
    crocket_placement placement;
} crocket_tool;

typedef enum crocket_limit_kind {
    CROCKET_LOWER_LIMIT,
    CROCKET_UPPER_LIMIT,
    CROCKET_VELOCITY_LIMIT,
    CROCKET_EFFORT_LIMIT,
} crocket_limit_kind;

/* A limit to put in place of the joint's. One that is wider is refused. */
typedef struct crocket_limit {
    const char *joint;
    crocket_limit_kind kind;
    double value;
} crocket_limit;

typedef struct crocket_robot_options {
    size_t size;
    const char
        *joint_order; /* "grid" (default), "pinocchio", "file", or "a,b,c" ("\," is a comma) */
    const crocket_lock *locks;
    size_t lock_count;
    const double *gravity; /* three numbers; default (0, 0, -9.81) */
    crocket_warning_handler *warn;
    void *warn_context;
    bool floating_base;            /* the root link moves freely */
    const crocket_placement *base; /* of the root link in the world; docs/cells.md */
    const crocket_mount *mounts;
    size_t mount_count;
    const crocket_tool *tools;
    size_t tool_count;
    const crocket_limit *limits;
    size_t limit_count;
} crocket_robot_options;

/* Read URDF from a file or from memory. The caller destroys the robot. */
crocket_status crocket_robot_load(const char *path, const crocket_robot_options *options,
                                  crocket_robot **robot);
crocket_status crocket_robot_parse(const char *urdf, size_t length,
                                   const crocket_robot_options *options, crocket_robot **robot);
void crocket_robot_destroy(crocket_robot *robot);

/* The robot with the options' base, mounts, tools and limits, as one URDF. The other options have
 * no part in it. `urdf` is null, or the text to use in place of the file at `path`, which may then
 * be null. Meshes get absolute paths. The caller frees the result with crocket_free. */
crocket_status crocket_cell_urdf(const char *path, const char *urdf, size_t length,
                                 const crocket_robot_options *options, char **cell);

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

/* Links are numbered in file order: the robot's, each mount's, and then the tools. */
typedef struct crocket_link_info {
    const char *name;
    int parent;             /* a link; -1 for the root, or whatever is mounted on the world */
    const char *joint_name; /* the joint to the parent; null if there is none */
    crocket_joint_type joint_type; /* fixed if locked */
    int body;                      /* the moving joint that carries the link; -1 for the world */
    double mass;
    bool is_locked; /* its joint is fixed only through a lock */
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
    double multiplier, offset; /* position = multiplier * q[q_index] + offset */
    /* The limits that solvers keep to; infinite where there is none. A coordinate's are narrowed by
     * those of its followers. */
    double lower, upper, velocity, effort;
    bool moves_inertia; /* false if the coordinate's row of M is always zero */
    int freedom;        /* 0 to 5 within a floating joint, and else -1 */
    double damping;     /* as the URDF gives it, or 0; NaN if it cannot be read */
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
    const char *file;    /* the URDF that holds it, from whose folder a mesh's path starts */
} crocket_collider_info;

/* These return null for an index out of range. */
const crocket_robot_info *crocket_robot_describe(const crocket_robot *robot);
const crocket_link_info *crocket_robot_link(const crocket_robot *robot, int link);
const crocket_joint_info *crocket_robot_joint(const crocket_robot *robot, int joint);
const crocket_joint_info *crocket_robot_coordinate(const crocket_robot *robot, int coordinate);
const crocket_collider_info *crocket_robot_collider(const crocket_robot *robot, int collider);

/* What an answer can depend on. A set of them is their sum. */
typedef enum crocket_aspect {
    CROCKET_FRAMES = 1, /* where the links lie and how they move */
    CROCKET_INERTIAS = 2,
    CROCKET_SHAPES = 4,
    CROCKET_LIMITS = 8,   /* of position */
    CROCKET_RATINGS = 16, /* the limits of velocity and effort */
    CROCKET_DAMPING = 32,
} crocket_aspect;

/* The warning about the first thing in the URDF that was meant to count toward one of the `aspects`
 * and cannot, such as a misspelt attribute. Null if there is none. */
const char *crocket_robot_doubt(const crocket_robot *robot, unsigned aspects);

/* An SRDF that disables the pairs of links which self collision leaves out when it is given none.
 * The caller frees it with crocket_free. */
crocket_status crocket_robot_srdf(const crocket_robot *robot, char **srdf);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
