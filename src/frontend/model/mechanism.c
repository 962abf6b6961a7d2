/* What the readers of both formats need to fill a mechanism. */
#include "frontend/model/mechanism.h"

#include <math.h>

#define DEFAULT_SOFTNESS                                                                           \
    {                                                                                              \
        {0.02, 1}, {                                                                               \
            0.9, 0.95, 0.001, 0.5, 2                                                               \
        }                                                                                          \
    }

const softness default_softness = DEFAULT_SOFTNESS;
const mechanism_surface default_surface = {
    3, {1, 1, 0.005, 0.0001, 0.0001}, .soft = DEFAULT_SOFTNESS};
const interval no_limit = {-INFINITY, INFINITY};

#define SENSOR_NAME(name, width) #name,
const char *const sensor_type_names[] = {SENSOR_KINDS(SENSOR_NAME)};

mechanism *mechanism_create(arena *memory) {
    mechanism *m = NEW(memory, mechanism, 1);
    m->options = (mechanism_options){.timestep = 0.002,
                                     .gravity = {0, 0, -9.81},
                                     .magnetic = {0, -0.5, 0},
                                     .impratio = 1,
                                     .tolerance = 1e-8,
                                     .ls_tolerance = 0.01,
                                     .iterations = 100,
                                     .ls_iterations = 50,
                                     .has_euler_damping = true,
                                     .has_warm_start = true,
                                     .has_safe_references = true,
                                     .filters_parents = true,
                                     .has_contacts = true};
    PUSH(memory, m->bodies,
         (mechanism_body){"world", .placement = identity_pose, .quaternion = {1},
                          .inertial_frame = identity_pose, .inertial_quaternion = {1},
                          .last_dof = -1, .mocap = -1});
    return m;
}

void mechanism_add_joint(arena *memory, mechanism *m, mechanism_joint joint) {
    joint.body = (int)m->bodies.count - 1;
    joint.first_qpos = m->nq;
    joint.first_dof = m->nv;
    mechanism_body *body = &m->bodies.at[joint.body];
    for (int k = 0; k < dof_count_of(joint.kind); k++) {
        PUSH(memory, m->dofs, (mechanism_dof){(int)m->joints.count, joint.body, body->last_dof});
        body->last_dof = m->nv++;
    }
    m->nq += qpos_count_of(joint.kind);
    body->joint_count++;
    PUSH(memory, m->joints, joint);
}
