/* The parts of the sensors. sensor_readings, in sensors.c, puts them together. */
#pragma once

#include "frontend/algorithms/simulation/constraints.h"

/* ---- sensors_frames.c: bodies, geoms and sites, and the subtrees of bodies ---- */

/* A frame that is fixed in a body. */
typedef struct {
    int body;
    crocket_vec3 origin;      /* of the body's tree */
    crocket_transform pose;   /* from that origin */
    const double *quaternion; /* in the body; null for the body's own frame */
} sensed_frame;

sensed_frame frame_of(const kinematics *at, mechanism_object object);

/* With the sign that MuJoCo gives it, which a rotation matrix has lost. */
crocket_quaternion quaternion_of_frame(const forward_result *forward, sensed_frame frame);

/* The bodies of a subtree are `root` and those after it, up to this one and without it. */
int end_of_subtree(const mechanism *model, int root);

/* The sum of a subtree's forces, which are by body, at the origin of the root's tree. */
crocket_force subtree_force(const kinematics *at, int root, const crocket_force *forces);

/* The same force, with its torque about `point`. */
crocket_force force_about(crocket_force force, crocket_vec3 point);

typedef struct {
    crocket_vec3 center;           /* from the origin of the root's tree */
    crocket_vec3 velocity;         /* of that centre */
    crocket_vec3 angular_momentum; /* about it */
} subtree_state;

subtree_state state_of_subtree(const kinematics *at, int root);

/* ---- sensors_zones.c ---- */

/* A bool: whether the site's volume holds a point of the segment that starts at `point`, in the
 * world, and goes `reach` metres along the unit vector `direction`. */
crocket_scalar segment_meets_site(const kinematics *at, int site, crocket_vec3 point,
                                  crocket_vec3 direction, double reach);

/* ---- sensors_contacts.c ---- */

/* Sets the parts of `sensordata` that belong to touch and contact sensors. */
void read_contact_sensors(const forward_result *forward, crocket_array sensordata);

/* ---- sensors_loads.c ---- */

crocket_mat3 frame_of_contact(crocket_vec3 normal, crocket_vec3 tangent); /* the axes as columns */

/* By body, with the fixed ones. */
crocket_force *forces_of_all_contacts(const forward_result *forward);

/* For each of the bodies, the force and then the torque about its centre of mass. */
crocket_array net_contact_forces(const forward_result *forward, const int *bodies, size_t count);
