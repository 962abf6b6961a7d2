/* A joint's springdamper, which gives its stiffness and damping by the inertia that it feels at the
 * reference configuration: the reciprocal of the mean of its diagonal of M^-1. */
#include "frontend/model/mjcf/reader.h"

/* At the world's origin. */
typedef struct {
    point angular, linear;
} twist;

static twist axis_of_dof(const mechanism *m, int dof, const pose *body) {
    const mechanism_joint *joint = &m->joints.at[m->dofs.at[dof].joint];
    int own = dof - joint->first_dof;
    point axis = zero_point, anchor;
    memcpy(anchor.at, joint->position, sizeof anchor.at);
    axis.at[own % 3] = 1;
    if (dof_count_of(joint->kind) == 1)
        memcpy(axis.at, joint->axis, sizeof axis.at);
    axis = point_rotated(body, axis);
    if (joint->kind == JOINT_SLIDE || (joint->kind == JOINT_FREE && own < 3))
        return (twist){zero_point, axis};
    return (twist){axis, point_cross(point_moved(body, anchor), axis)};
}

/* a' I b */
static double coupling(twist a, const moments *body, twist b) {
    point first = {{body->first[0], body->first[1], body->first[2]}};
    double sum = body->mass * point_dot(a.linear, b.linear) +
                 point_dot(a.linear, point_cross(b.angular, first)) +
                 point_dot(b.linear, point_cross(a.angular, first));
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum += a.angular.at[i] *
                   (b.angular.at[i] * body->second[j][j] - b.angular.at[j] * body->second[i][j]);
    return sum;
}

/* Each tree is in the frame of its own root, so that its place in the world costs no digits. */
static double *mass_matrix(arena *memory, const mechanism *m) {
    pose *poses = NEW(memory, pose, m->bodies.count);
    moments *subtrees = NEW(memory, moments, m->bodies.count);
    for (uint32_t b = 1; b < m->bodies.count; b++) {
        const mechanism_body *body = &m->bodies.at[b];
        poses[b] = m->bodies.at[body->parent].last_dof < 0
                       ? identity_pose
                       : pose_mul(poses[body->parent], body->placement);
        subtrees[b] =
            moments_in(pose_mul(poses[b], body->inertial_frame), body->mass, body->inertia);
    }
    for (uint32_t b = m->bodies.count - 1; b > 0; b--)
        moments_accumulate(&subtrees[m->bodies.at[b].parent], subtrees[b]);
    twist *axes = NEW(memory, twist, m->nv);
    double *mass = NEW(memory, double, (size_t)m->nv *(size_t)m->nv);
    for (int i = 0; i < m->nv; i++) {
        const mechanism_dof *dof = &m->dofs.at[i];
        axes[i] = axis_of_dof(m, i, &poses[dof->body]);
        for (int j = i; j >= 0; j = m->dofs.at[j].parent)
            mass[i * m->nv + j] = mass[j * m->nv + i] =
                coupling(axes[i], &subtrees[dof->body], axes[j]);
        mass[i * m->nv + i] += m->joints.at[dof->joint].properties.armature;
    }
    return mass;
}

/* By Gauss and Jordan, in place. */
static double *inverted(double *a, int n) {
    for (int k = 0; k < n; k++) {
        double pivot = a[k * n + k];
        a[k * n + k] = 1;
        for (int j = 0; j < n; j++)
            a[k * n + j] /= pivot;
        for (int i = 0; i < n; i++) {
            double factor = a[i * n + k];
            for (int j = 0; j < n && i != k && factor != 0; j++)
                a[i * n + j] = (j == k ? 0 : a[i * n + j]) - factor * a[k * n + j];
        }
    }
    return a;
}

void apply_spring_dampers(mjcf_reader *r) {
    const double *inverse = NULL;
    for (const spring_damper *s = r->spring_dampers.at;
         s < r->spring_dampers.at + r->spring_dampers.count; s++) {
        mechanism_joint *joint = &r->m->joints.at[s->joint];
        const xml_element *element = r->names[JOINT_NAMES].list.at[s->joint].element;
        inverse = inverse ? inverse : inverted(mass_matrix(r->memory, r->m), r->m->nv);
        double sum = 0;
        for (int i = joint->first_dof; i < joint->first_dof + dof_count_of(joint->kind); i++)
            sum += inverse[i * r->m->nv + i];
        double damping = 2 * dof_count_of(joint->kind) / (sum * s->time),
               stiffness = damping / (2 * s->time * s->ratio * s->ratio);
        /* MuJoCo leaves the armature of some such slides out of their inertia. */
        if (joint->kind == JOINT_SLIDE && joint->properties.armature != 0) {
            refuse_dependents(
                r, CROCKET_DAMPING,
                message_at(r, element,
                           "springdamper is not supported on a slide with an armature"));
        } else if (damping > 0 && fmax(damping, stiffness) <= MODEL_MAX_MAGNITUDE) {
            joint->properties.stiffness = stiffness;
            joint->properties.damping += damping; /* to its actuators' */
        } else {
            refuse_dependents(
                r, CROCKET_DAMPING,
                message_at(r, element, "its springdamper gives no usable stiffness and damping"));
        }
    }
}
