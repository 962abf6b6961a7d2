/* A robot as the algorithm `simulate` sees it: MuJoCo's model, with MuJoCo's names and order. */
#ifndef CROCKET_MECHANISM_H
#define CROCKET_MECHANISM_H

#include "robot.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The sizes, names and constants of a robot's simulation. docs/mjcf.md lists them. */
typedef struct crocket_mechanism crocket_mechanism;

/* Sets `*model` to a handle that the caller destroys before `robot`, or to null on failure. A
 * robot that cannot be simulated has one too. For a URDF, this reads the collision meshes. */
crocket_status crocket_mechanism_create(const crocket_robot *robot, crocket_mechanism **model);

/* Releases `model`, which may be null. */
void crocket_mechanism_destroy(crocket_mechanism *model);

/* The widths of a world's state, and whether it can be simulated. */
typedef struct crocket_mechanism_info {
    int nq, nv, nu, na;         /* the numbers in qpos, qvel, ctrl and act */
    int nmocap, nsensordata;    /* the mocap bodies, and the numbers in sensordata */
    double timestep;            /* in seconds */
    const char *refusal;        /* why `simulate` refuses the robot, or null */
    const char *sensor_refusal; /* why it refuses the sensors, which are then not listed; or null */
} crocket_mechanism_info;

/* The sizes of `model`. */
const crocket_mechanism_info *crocket_mechanism_describe(const crocket_mechanism *model);

/* The kinds of item that can have a name. */
typedef enum crocket_item_kind {
    CROCKET_ITEM_BODY, /* the first is the world */
    CROCKET_ITEM_JOINT,
    CROCKET_ITEM_GEOM,
    CROCKET_ITEM_SITE,
    CROCKET_ITEM_MESH,
    CROCKET_ITEM_HFIELD,
    CROCKET_ITEM_PAIR,
    CROCKET_ITEM_TENDON,
    CROCKET_ITEM_EQUALITY, /* only the active ones */
    CROCKET_ITEM_ACTUATOR,
    CROCKET_ITEM_SENSOR,
    CROCKET_ITEM_KEY,
    CROCKET_ITEM_KINDS, /* how many kinds there are */
} crocket_item_kind;

/* One item. Its number is its row in the arrays of its kind. */
typedef struct crocket_item_info {
    const char *kind; /* "body", "joint" and so on: the enumerator's last word */
    const char *name; /* empty if it has none */
    /* Of a joint, geom, site, equality or sensor, as MJCF spells it: "hinge", say. Else empty. */
    const char *type;
    /* What an actuator acts on, or a sensor measures and refers to: "site", say. Else empty. */
    const char *object_type, *reference_type;
} crocket_item_info;

/* The item of that kind and number, counting from 0. Null past the last. */
const crocket_item_info *crocket_mechanism_item(const crocket_mechanism *model,
                                                crocket_item_kind kind, int index);

/* An array of constants, such as "body_mass", "sensor_adr", "actuator_ctrlrange" or "key_qpos". */
typedef struct crocket_mechanism_array {
    const char *name;     /* as in MuJoCo's mjModel, where that has the same */
    int rank;             /* 1 if a row is a single number, and else 2 */
    size_t rows, columns; /* a row for each item */
    bool is_integer;      /* whether its numbers are whole by nature */
    const double *values; /* row by row; a side of a range that has no limit is infinite */
} crocket_mechanism_array;

/* The array of that number, counting from 0. Null past the last. */
const crocket_mechanism_array *crocket_mechanism_array_at(const crocket_mechanism *model,
                                                          int index);

/* The array of that name, or null. */
const crocket_mechanism_array *crocket_mechanism_find_array(const crocket_mechanism *model,
                                                            const char *name);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
