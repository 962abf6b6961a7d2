/* The robot and its world as the simulator sees them: MuJoCo's model, in MuJoCo's order and
 * conventions. It holds only what the file says, with defaults applied and names resolved. Whatever
 * follows from masses or gains is left to the trace, where those may be inputs. */
#pragma once

#include "frontend/model/geometry.h"
#include "util/arena.h"

#include <crocket/robot.h>

/* A side without a limit is infinite. */
typedef struct {
    double lower, upper;
} interval;

/* How soft a constraint is: MJCF's solref and solimp, as written. */
typedef struct {
    double solref[2], solimp[5];
} softness;

/* ---- Bodies and joints ---- */

/* Body 0 is the world. The others follow depth first. */
typedef struct {
    const char *name; /* null if it has none, here and in the structs below */
    int parent;
    pose placement;          /* in the parent, with the body's joints at their references */
    double quaternion[4];    /* the same rotation as w x y z, with MuJoCo's sign */
    double mass, inertia[3]; /* the principal moments about the centre of mass */
    pose inertial_frame;     /* the centre of mass and the principal axes, in the body */
    double inertial_quaternion[4];
    int first_joint, joint_count;
    int last_dof; /* of the body or its nearest ancestor that has one; -1 if nothing moves it */
    int mocap;    /* its number among the mocap bodies, or -1 */
    double gravcomp;
} mechanism_body;

typedef enum { JOINT_FREE, JOINT_BALL, JOINT_SLIDE, JOINT_HINGE } joint_kind;

/* What a joint and a tendon both have. All of a joint's dofs share it. */
typedef struct {
    double stiffness, damping, armature, friction_loss;
    interval range; /* a ball joint's upper limit is on its angle */
    double margin;
    softness limit, friction;
    interval actuator_force; /* of all actuators together */
} coordinate_properties;

typedef struct {
    const char *name;
    joint_kind kind;
    int body, first_qpos, first_dof;
    double position[3], axis[3]; /* in the body; the axis has unit length */
    coordinate_properties properties;
    bool has_actuator_gravcomp;
} mechanism_joint;

typedef struct {
    int joint, body;
    int parent; /* the dof before it on the way to the world, or -1 */
} mechanism_dof;

/* ---- Shapes ---- */

/* In MuJoCo's order, which says which shape of a pair is the first. */
typedef enum {
    SHAPE_PLANE,
    SHAPE_HEIGHT_FIELD,
    SHAPE_SPHERE,
    SHAPE_CAPSULE,
    SHAPE_ELLIPSOID,
    SHAPE_CYLINDER,
    SHAPE_BOX,
    SHAPE_MESH,
    SHAPE_KINDS,
} shape_kind;

/* A mesh collides as its convex hull. */
typedef struct {
    const char *name;
    int vertex_count;
    const double (*vertices)[3]; /* scaled, and in the frame of its geoms; none if it only shows */
} mechanism_mesh;

typedef struct {
    const char *name;
    int rows, columns;     /* along y and x */
    double size[4];        /* half of x and of y, the greatest height, and the depth of the base */
    const double *heights; /* from 0 to 1, row by row from the least y */
} mechanism_height_field;

/* What a contact is made of. */
typedef struct {
    int condim;
    double friction[5]; /* two for sliding, one for spinning, and two for rolling */
    softness soft;
    double margin, gap;
} mechanism_surface;

/* All geoms are here, those that only show too. They come body by body. */
typedef struct {
    const char *name;
    shape_kind kind;
    int body;
    pose placement;
    double quaternion[4];
    double size[3]; /* as MuJoCo's geom_size */
    int asset;      /* its mesh or height field, or -1 */
    unsigned contype, conaffinity;
    int priority;
    mechanism_surface surface;
} mechanism_geom;

typedef struct {
    const char *name;
    shape_kind kind;
    int body;
    pose placement;
    double quaternion[4], size[3];
} mechanism_site;

/* A <pair>. Its surface is complete: what the file leaves out is filled in as MuJoCo does. */
typedef struct {
    const char *name;
    int geoms[2];
    mechanism_surface surface;
} mechanism_pair;

typedef struct {
    int bodies[2];
} mechanism_exclusion;

/* ---- Tendons, equalities and actuators ---- */

typedef struct {
    int joint; /* a hinge or a slide */
    double coefficient;
} tendon_term;

/* A fixed tendon: its length is a sum over joints. It has no armature. */
typedef struct {
    const char *name;
    VECTOR(tendon_term) terms;
    coordinate_properties properties;
    interval spring_length; /* within which its spring is slack */
} mechanism_tendon;

typedef enum { EQUALITY_CONNECT, EQUALITY_WELD, EQUALITY_JOINT, EQUALITY_TENDON } equality_kind;

/* Only the active ones are here. */
typedef struct {
    const char *name;
    equality_kind kind;
    int objects[2];       /* bodies, joints or tendons; without a second, the world or -1 */
    pose anchors[2];      /* connect and weld: a frame in each body; the two are to coincide */
    double torque_scale;  /* weld */
    double polynomial[5]; /* joint and tendon */
    softness soft;
} mechanism_equality;

typedef enum {
    OBJECT_NONE,
    OBJECT_BODY, /* its inertial frame, as in MJCF */
    OBJECT_XBODY,
    OBJECT_SUBTREE,
    OBJECT_JOINT,
    OBJECT_GEOM,
    OBJECT_SITE,
    OBJECT_TENDON,
    OBJECT_ACTUATOR,
} object_kind;

typedef struct {
    object_kind kind;
    int index;
} mechanism_object;

typedef enum {
    ACTIVATION_NONE,
    ACTIVATION_INTEGRATOR,
    ACTIVATION_FILTER,
    ACTIVATION_EXACT_FILTER,
} activation_kind;

/* Every shortcut becomes a general actuator, with one control. Its force is
 *     (gain . x) input + bias . x    for x = (1, length, velocity). */
typedef struct {
    const char *name;
    mechanism_object target; /* a joint, a tendon, or a site without a reference site */
    double gear[6], gain[3], bias[3];
    double damping_ratio; /* if not 0, bias[2] follows from it, the gain and the mass */
    interval control, force;
    activation_kind dynamics;
    int activation; /* its place in `act`, or -1 */
    double time_constant;
    interval activation_range;
    bool acts_early;
} mechanism_actuator;

/* ---- Sensors and keyframes ---- */

/* Each with the name of its element in MJCF, and its width; that of `contact` varies. */
/* clang-format off */
#define SENSOR_KINDS(X) \
    X(touch, 1) X(accelerometer, 3) X(velocimeter, 3) X(gyro, 3) X(force, 3) X(torque, 3) \
    X(magnetometer, 3) X(jointpos, 1) X(jointvel, 1) X(tendonpos, 1) X(tendonvel, 1) \
    X(actuatorpos, 1) X(actuatorvel, 1) X(actuatorfrc, 1) X(jointactuatorfrc, 1) \
    X(ballquat, 4) X(ballangvel, 3) X(framepos, 3) X(framequat, 4) X(framexaxis, 3) \
    X(frameyaxis, 3) X(framezaxis, 3) X(framelinvel, 3) X(frameangvel, 3) X(framelinacc, 3) \
    X(frameangacc, 3) X(subtreecom, 3) X(subtreelinvel, 3) X(subtreeangmom, 3) X(contact, 0)
/* clang-format on */

#define SENSOR_KIND(name, width) SENSOR_##name,
typedef enum { SENSOR_KINDS(SENSOR_KIND) SENSOR_KIND_COUNT } sensor_kind;
#undef SENSOR_KIND

/* What a contact sensor reports of each contact, in this order. */
enum {
    CONTACT_FOUND = 1,
    CONTACT_FORCE = 2,
    CONTACT_TORQUE = 4,
    CONTACT_DISTANCE = 8,
    CONTACT_POSITION = 16,
    CONTACT_NORMAL = 32,
    CONTACT_TANGENT = 64,
    CONTACT_LINEAR_VELOCITY = 128,
    CONTACT_ANGULAR_VELOCITY = 256,
};

typedef enum {
    REDUCE_NONE,
    REDUCE_MIN_DISTANCE,
    REDUCE_MAX_FORCE,
    REDUCE_NET_FORCE
} reduction_kind;

typedef struct {
    const char *name;
    sensor_kind kind;
    mechanism_object object, reference; /* of a contact sensor: the two sides */
    int first, width;                   /* in `sensordata` */
    double cutoff;                      /* 0 for none */
    unsigned contact_data;
    int contact_slots;
    reduction_kind reduction;
} mechanism_sensor;

/* Complete: what the file leaves out has its default. */
typedef struct {
    const char *name;
    const double *qpos, *qvel, *act, *ctrl, *mocap_pos, *mocap_quat;
} mechanism_keyframe;

/* ---- The whole ---- */

/* A flag that disables a part of the model, such as gravity or limits, has zeroed or removed it. */
typedef struct {
    double timestep, gravity[3], magnetic[3];
    double impratio, tolerance, ls_tolerance;
    double density, viscosity, wind[3]; /* of the fluid */
    int iterations, ls_iterations;
    bool has_elliptic_cone, is_implicit_fast;
    bool has_euler_damping, has_warm_start, has_safe_references, filters_parents, has_contacts;
} mechanism_options;

static inline bool has_fluid(const mechanism_options *options) {
    return options->density > 0 || options->viscosity > 0;
}

typedef struct mechanism {
    /* Why it cannot be simulated, with the file, the line and the name; or null. */
    const char *refusal;
    const char *sensor_refusal; /* the same for `sensordata` alone; `sensors` is then empty */
    mechanism_options options;
    int nq, nv, activation_count, mocap_count, sensor_width;
    const double *qpos0, *qpos_spring;
    VECTOR(mechanism_body) bodies;
    VECTOR(mechanism_joint) joints;
    VECTOR(mechanism_dof) dofs;
    VECTOR(mechanism_geom) geoms;
    VECTOR(mechanism_site) sites;
    VECTOR(mechanism_mesh) meshes;
    VECTOR(mechanism_height_field) height_fields;
    VECTOR(mechanism_pair) pairs;
    VECTOR(mechanism_exclusion) exclusions;
    VECTOR(mechanism_tendon) tendons;
    VECTOR(mechanism_equality) equalities;
    VECTOR(mechanism_actuator) actuators;
    VECTOR(mechanism_sensor) sensors;
    VECTOR(mechanism_keyframe) keyframes;
} mechanism;

/* ---- mechanism.c ---- */

extern const softness default_softness;
extern const mechanism_surface default_surface;
extern const interval no_limit;
extern const char *const sensor_type_names[SENSOR_KIND_COUNT];

/* With MuJoCo's default options, and the world as its only body. */
mechanism *mechanism_create(arena *memory);

/* Appends a joint of the last body, with its dofs. Sets the joint's body and addresses. */
void mechanism_add_joint(arena *memory, mechanism *m, mechanism_joint joint);

/* ---- load/simulated.c ---- */

/* Never null. A URDF's is made from its links and joints. */
const mechanism *robot_mechanism(const crocket_robot *robot);

static inline int dof_count_of(joint_kind kind) {
    return kind == JOINT_FREE ? 6 : kind == JOINT_BALL ? 3 : 1;
}

static inline int qpos_count_of(joint_kind kind) {
    return dof_count_of(kind) + (kind == JOINT_FREE || kind == JOINT_BALL);
}
