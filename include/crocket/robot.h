/* Reading a robot from URDF or MJCF, and asking about its links, joints and shapes. */
#ifndef CROCKET_ROBOT_H
#define CROCKET_ROBOT_H

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Loading ---- */

/* The limits of size. A robot that passes one is refused with a message that names it. */
enum {
    CROCKET_MAX_FILE_BYTES = 64 << 20, /* of one URDF or SRDF, or of an MJCF with its includes */
    CROCKET_MAX_LINKS = 4096,          /* mounts and tools included */
    CROCKET_MAX_COORDINATES = 256,     /* after locks */
    CROCKET_MAX_MOVING_JOINTS = 512,   /* mimic followers included */
    CROCKET_MAX_SPHERES = 4096,        /* for the algorithms that use them */
};

/* A loaded robot. It never changes, so threads can share it. */
typedef struct crocket_robot crocket_robot;

/* Fixes a joint at a position, and the joints that mimic it at theirs. It loses its coordinate. */
typedef struct crocket_lock {
    const char *joint; /* its name */
    double value;      /* in radians or metres */
} crocket_lock;

/* Where one frame lies in another. All zeros mean that the two coincide. At most one of the three
 * spellings of the rotation may be other than zero. */
typedef struct crocket_placement {
    double position[3];   /* in metres */
    double rpy[3];        /* roll, pitch and yaw, as in URDF */
    double quaternion[4]; /* w x y z, of any length */
    double rotation[9];   /* column-major */
} crocket_placement;

/* Another URDF whose root link is fixed to the robot or to the world. */
typedef struct crocket_mount {
    const char *path; /* of the URDF */
    /* A frame of the robot, of a mount or of a tool. "world" or null is the world. */
    const char *on;
    crocket_placement placement; /* of its root link in that frame */
    const char *prefix;          /* for the names of its links and joints, or null */
    const char *srdf_path;       /* its own SRDF, whose names have no prefix, or null */
    const char *urdf, *srdf;     /* texts to use in place of the files, which then only name them */
    size_t urdf_length, srdf_length; /* of those texts, in bytes */
} crocket_mount;

/* A further link, with no mass and no shapes. */
typedef struct crocket_tool {
    const char *name;            /* which no link or joint may have already */
    const char *on;              /* the frame that it is fixed on, as for a mount */
    crocket_placement placement; /* in that frame */
} crocket_tool;

/* The four limits of a joint. */
typedef enum crocket_limit_kind {
    CROCKET_LOWER_LIMIT, /* of position, in rad or m */
    CROCKET_UPPER_LIMIT,
    CROCKET_VELOCITY_LIMIT, /* in rad/s or m/s */
    CROCKET_EFFORT_LIMIT,   /* in N m or N */
} crocket_limit_kind;

/* A limit to put in place of the joint's. One that is wider is refused. */
typedef struct crocket_limit {
    const char *joint; /* its name */
    crocket_limit_kind kind;
    double value;
} crocket_limit;

/* The contents of a file. */
typedef struct crocket_file {
    const char *path;
    const char *bytes; /* `length` of them */
    size_t length;
} crocket_file;

/* How to build a robot from its file. docs/cells.md explains the base, mounts, tools and limits.
 * Nothing that the options point to has to outlive the call that takes them. */
typedef struct crocket_robot_options {
    size_t size; /* sizeof this struct */
    /* The order of the coordinates: "grid" (a URDF's default), "pinocchio", "file" (an MJCF's
     * default), or the joints' names as "a,b,c". In a name, "\," is a comma. */
    const char *joint_order;
    const crocket_lock *locks; /* `lock_count` of them */
    size_t lock_count;
    const double *gravity; /* three numbers, in the world; default (0, 0, -9.81), or an MJCF's */
    crocket_warning_handler *warn; /* called for each warning about the files; or null */
    void *warn_context;            /* passed to `warn` */
    bool floating_base;            /* the root link moves freely */
    const crocket_placement *base; /* of the root link in the world; or null */
    const crocket_mount *mounts;   /* `mount_count` of them */
    size_t mount_count;
    const crocket_tool *tools; /* `tool_count` of them */
    size_t tool_count;
    const crocket_limit *limits; /* `limit_count` of them */
    size_t limit_count;
    /* Files to use in place of the disk's, by their paths as crocket_robot_file spells them. */
    const crocket_file *files; /* `file_count` of them */
    size_t file_count;
} crocket_robot_options;

/* Reads the URDF or MJCF file at `path`, where "-" is standard input. `options` may be null. Sets
 * `*robot` to a robot that the caller destroys, or to null on failure. docs/urdf.md and
 * docs/mjcf.md have the rules. */
crocket_status crocket_robot_load(const char *path, const crocket_robot_options *options,
                                  crocket_robot **robot);

/* As crocket_robot_load, from the `length` bytes at `urdf`. They need no terminating zero. The
 * files that an MJCF names are found from the working folder. */
crocket_status crocket_robot_parse(const char *urdf, size_t length,
                                   const crocket_robot_options *options, crocket_robot **robot);

/* The file of that number that loading `robot` read, counting from 0. Null past the last. They are
 * the one at `path`, the mounts' own, and an MJCF's includes and the assets that bear on its
 * physics. As the option `files`, they give the same robot without the disk. */
const crocket_file *crocket_robot_file(const crocket_robot *robot, int index);

/* Releases `robot`, which may be null. Destroy the kernels that were made from it first. */
void crocket_robot_destroy(crocket_robot *robot);

/* Writes a robot with the base, mounts, tools and limits of `options` as one URDF. The other
 * options have no part in it. The robot is the file at `path`, unless `urdf` gives `length` bytes
 * in its place; `path` may then be null. Meshes get absolute paths. Sets `*cell` to the text, which
 * the caller frees with crocket_free. */
crocket_status crocket_cell_urdf(const char *path, const char *urdf, size_t length,
                                 const crocket_robot_options *options, char **cell);

/* ---- Links, joints and shapes ---- */

/* The sizes and totals of a robot. */
typedef struct crocket_robot_info {
    const char *name;     /* of its <robot> element */
    int n_q, n_v;         /* the numbers in a configuration, and in a velocity */
    int link_count;       /* mounts and tools included */
    int joint_count;      /* moving joints, mimic followers included */
    int coordinate_count; /* moving joints that follow no other; the same as n_v */
    int collider_count;   /* <collision> elements */
    double mass;          /* of all links, in kg */
    double gravity[3];    /* in the world, in m/s^2 */
    uint64_t hash;        /* of the model, not of its spelling */
    bool is_mjcf;         /* its file is MJCF, and not URDF */
} crocket_robot_info;

/* The types of joint, as URDF and MJCF name them. */
typedef enum crocket_joint_type {
    CROCKET_FIXED,
    CROCKET_REVOLUTE,
    CROCKET_CONTINUOUS,
    CROCKET_PRISMATIC,
    CROCKET_FLOATING, /* these three are only a link's; see crocket_joint_info */
    CROCKET_PLANAR,
    CROCKET_BALL,
} crocket_joint_type;

/* A link. Links are numbered in file order: the robot's, each mount's, and then the tools. */
typedef struct crocket_link_info {
    const char *name;
    int parent;             /* a link; -1 for the root, or whatever is mounted on the world */
    const char *joint_name; /* the joint to the parent; null if there is none */
    crocket_joint_type joint_type; /* fixed if locked */
    int body;                      /* the moving joint that carries the link; -1 for the world */
    double mass;                   /* in kg */
    bool is_locked;                /* its joint is fixed only through a lock */
    /* These two are as the inputs `origins` and `inertias` take them, and NaN if the file has a
     * defect there. The first is the joint's origin in the parent link, or a root's pose in the
     * world: qw qx qy qz x y z. The second is the mass, its centre, and ixx ixy ixz iyy iyz izz
     * about that, in the link's frame. */
    double origin[7], inertia[10];
} crocket_link_info;

/* A moving joint. These are numbered depth first, whatever the order of the coordinates. Each has
 * one freedom. A planar joint is three of them: two slides and a turn. A floating joint is six:
 * slides along and turns about its child's x, y and z. Those stay at position zero, and the first
 * carries the pose, which is the seven numbers x y z qx qy qz qw at their common `q_index`.
 * A ball joint is the three turns alone, and its numbers are qx qy qz qw. */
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
    int freedom;        /* 0 to 5 within a floating joint, 3 to 5 within a ball, and else -1 */
    double damping;     /* as the file gives it, or 0; NaN if it cannot be read */
    double armature;    /* as an MJCF gives it, or 0 */
    int first_freedom;  /* 3 within a ball joint, and else 0 */
} crocket_joint_info;

/* The kinds of shape, of a collider or of an obstacle. */
typedef enum crocket_geometry {
    CROCKET_SPHERE,
    CROCKET_BOX,
    CROCKET_CAPSULE,
    CROCKET_CYLINDER,
    CROCKET_MESH,
    CROCKET_PLANE,      /* only in scenes and visuals */
    CROCKET_UNREADABLE, /* which matters only to what needs the shape */
    CROCKET_POINTS,     /* only in scenes: a cloud */
    CROCKET_GRID,       /* only in scenes: voxels that cameras fill */
} crocket_geometry;

/* A <collision> element. They are numbered in file order. */
typedef struct crocket_collider_info {
    crocket_geometry geometry;
    int link;                        /* that it belongs to */
    int line;                        /* in `file` */
    double position[3], rotation[9]; /* in the link's frame; column-major */
    double radius;                   /* of a sphere, capsule or cylinder */
    /* Of a box. The last is also half the length of a capsule or a cylinder, along its z. */
    double half_extents[3];
    const char *mesh;    /* the file name as written, or an MJCF's name for it; or null */
    double scale[3];     /* of a mesh */
    const char *problem; /* why it is unreadable, or null */
    const char *file;    /* the URDF that holds it, from whose folder a mesh's path starts */
} crocket_collider_info;

/* The sizes and totals of `robot`. */
const crocket_robot_info *crocket_robot_describe(const crocket_robot *robot);

/* The link of that number, from 0 to link_count - 1. Null for any other. */
const crocket_link_info *crocket_robot_link(const crocket_robot *robot, int link);

/* The moving joint of that number, from 0 to joint_count - 1. Null for any other. */
const crocket_joint_info *crocket_robot_joint(const crocket_robot *robot, int joint);

/* The joint that has element `coordinate` of a velocity, from 0 to n_v - 1. Null for any other. */
const crocket_joint_info *crocket_robot_coordinate(const crocket_robot *robot, int coordinate);

/* The <collision> element of that number, from 0 to collider_count - 1. Null for any other. */
const crocket_collider_info *crocket_robot_collider(const crocket_robot *robot, int collider);

/* The parts of a robot that an answer can depend on. Join several with |. */
typedef enum crocket_aspect {
    CROCKET_FRAMES = 1,   /* where the links lie and how they move */
    CROCKET_INERTIAS = 2, /* masses, their centres and their inertias */
    CROCKET_SHAPES = 4,   /* collision shapes */
    CROCKET_LIMITS = 8,   /* of position */
    CROCKET_RATINGS = 16, /* the limits of velocity and effort */
    CROCKET_DAMPING = 32, /* of the joints */
} crocket_aspect;

/* The warning about the first defect of the URDF that affects one of `aspects`, a set of
 * crocket_aspect. Null if there is none. A defect is something that was meant to count and cannot,
 * such as a misspelt attribute. */
const char *crocket_robot_defect(const crocket_robot *robot, unsigned aspects);

/* Sets `*srdf` to an SRDF that disables the pairs of links which self collision leaves out when it
 * is given none. The caller frees the text with crocket_free. */
crocket_status crocket_robot_srdf(const crocket_robot *robot, char **srdf);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
