/* Compliant contact between the robot's spheres and the scene: a spring that the speed of approach
 * stiffens (Hunt and Crossley 1975), and Coulomb friction that is viscous below a slip speed. Every
 * corner of that law is rounded, so the forces have continuous derivatives. */
#include "frontend/algorithms/collision.h"
#include "frontend/algorithms/dynamics.h"

#include <math.h>

/* The depth in metres, and the part of the resting force, over which a ramp sets in. */
static const double soft_depth = 5e-4, soft_release = 0.1;

struct contact_model {
    collision_model spheres;
    crocket_scalar stiffness, dissipation, friction, slip_speed;
};

static void keep_links(collision_model *spheres, frame_list links) {
    int kept = 0;
    bool *has_spheres =
        crocket_trace_allocate(spheres->trace, (size_t)links.count, sizeof *has_spheres);
    for (const cluster *c = spheres->clusters; c < spheres->clusters + spheres->cluster_count;
         c++) {
        bool is_named = !links.count;
        for (int i = 0; i < links.count; i++)
            if (links.links[i] == c->link && c->body >= 0)
                is_named = has_spheres[i] = true;
        if (is_named && c->body >= 0)
            spheres->clusters[kept++] = *c;
    }
    spheres->cluster_count = kept;
    for (int i = 0; i < links.count; i++)
        if (!has_spheres[i])
            crocket_trace_fail(spheres->trace, CROCKET_BAD_INPUT,
                               "contact-link: the link \"%.200s\" has no spheres that move",
                               crocket_trace_setting(spheres->trace, "contact-link", i));
}

const contact_model *read_contact_model(crocket_trace *trace) {
    static const char *const dependent[] = {"contact-link", "stiffness",  "dissipation",
                                            "friction",     "slip-speed", NULL};
    if (!crocket_trace_switch(trace, "contact") && !is_given(trace, "scene")) {
        const char *stray = first_given(trace, dependent);
        if (stray)
            crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                               "\"%s\" goes with \"contact\" or \"scene\"", stray);
        return NULL;
    }
    contact_model *contact = crocket_trace_allocate(trace, 1, sizeof *contact);
    contact->spheres = spheres_in_scene(trace, read_scene(trace));
    keep_links(&contact->spheres, frames_named(trace, "contact-link"));
    contact->stiffness = read_real(trace, "stiffness", "stiffness", 2e4);
    contact->dissipation = read_real(trace, "dissipation", "dissipation", 1);
    contact->friction = read_real(trace, "friction", "friction", 0.8);
    contact->slip_speed = read_real(trace, "slip-speed", "slip_speed", 0.1);
    return contact;
}

/* x^2 / (x + width) above zero. */
static crocket_scalar ramp(crocket_scalar x, double width) {
    x = crocket_max(x, crocket_like(x, 0));
    return crocket_mul(crocket_mul(x, x),
                       crocket_reciprocal(crocket_add(x, crocket_like(x, width))));
}

/* All in the frame of the sphere's body, which moves at v. */
static crocket_force add_sphere_force(const contact_model *law, obstacle o, ball sphere,
                                      crocket_motion v, crocket_force sum) {
    crocket_scalar depth = crocket_sub(sphere.radius, signed_distance(o, sphere.center)),
                   one = crocket_like(depth, 1);
    crocket_vec3 normal = distance_gradient(o, sphere.center),
                 point = crocket_vec3_scale_add(normal, crocket_neg(sphere.radius), sphere.center);
    crocket_vec3 velocity = crocket_cross_add(v.angular, point, v.linear);
    crocket_scalar approach = crocket_neg(crocket_dot(velocity, normal));
    crocket_vec3 slip = crocket_vec3_scale_add(normal, approach, velocity);

    crocket_scalar spring = crocket_mul(
        crocket_mul(law->stiffness, crocket_like(one, 1 + soft_release)), ramp(depth, soft_depth));
    crocket_scalar pressure =
        crocket_mul(spring, ramp(crocket_mul_add(law->dissipation, approach, one), soft_release));
    crocket_scalar least =
        crocket_mul_add(law->slip_speed, law->slip_speed, crocket_like(one, 1e-30));
    crocket_scalar drag = crocket_mul(crocket_mul(law->friction, pressure),
                                      crocket_reciprocal_sqrt(crocket_dot_add(slip, slip, least)));
    crocket_vec3 f =
        crocket_vec3_scale_add(slip, crocket_neg(drag), crocket_vec3_scale(normal, pressure));
    return (crocket_force){crocket_cross_add(point, f, sum.angular),
                           crocket_vec3_add(sum.linear, f)};
}

typedef struct {
    crocket_transform pose;
    crocket_motion velocity; /* in its own frame */
} body_state;

/* A loop of one round or none. Carrying the obstacle keeps what depends on it inside. */
static crocket_force add_cluster_force(const contact_model *contact, const cluster *own,
                                       body_state body, obstacle o, crocket_force sum) {
    crocket_scalar is_near =
        may_reach(o, place_point(body.pose, own->bound.center), own->bound.radius, o.rounding);
    struct {
        crocket_transform to_local;
        crocket_force sum;
    } state = {o.to_local, sum};
    crocket_loop(crocket_cast(is_near, CROCKET_U32), CROCKET_ALL(state));
    o.to_local = crocket_transform_mul(state.to_local, body.pose);
    for (int b = own->first; b < own->first + own->count; b++)
        state.sum =
            add_sphere_force(contact, o, contact->spheres.balls[b], body.velocity, state.sum);
    crocket_loop_end(contact->spheres.trace, CROCKET_ALL(state));
    return state.sum;
}

static body_state body_states(const moving_robot *robot) {
    crocket_trace *trace = robot->model->trace;
    body_state state = {.pose = poses_for(robot->model)(trace, robot->body)};
    crocket_scalar rates = crocket_joint_rates(trace, robot->qd);
    crocket_set_zero(trace, CROCKET_ALL(state.velocity));
    crocket_scan_down(crocket_joints(trace), CROCKET_ALL(state.velocity));
    state.velocity = crocket_motion_scale_add(robot->body.axis, rates,
                                              motion_from_parent(robot->body, state.velocity));
    crocket_scan_end(trace, CROCKET_ALL(state.velocity));
    return state;
}

/* A scene that is not valid gives NaNs. */
push_list contact_pushes(const contact_model *contact, const moving_robot *robot) {
    const collision_model *spheres = &contact->spheres;
    crocket_trace *trace = spheres->trace;
    push_list pushes = new_pushes(trace, spheres->cluster_count);
    pushes.count = 0; /* the clusters of a body make one push */
    body_state fields = body_states(robot);
    crocket_scalar start =
        crocket_select(spheres->is_valid, crocket_real(trace, 0), crocket_real(trace, NAN));

    for (const cluster *own = spheres->clusters, *end = own + spheres->cluster_count; own < end;
         pushes.count++) {
        int carrier = pushes.bodies[pushes.count] = own->body;
        body_state body = fields;
        crocket_take_item(CROCKET_ALL(body), carrier);
        crocket_force sum = {{{start, start, start}}, {{start, start, start}}};
        obstacle o = load_obstacle(trace, spheres->scene,
                                   crocket_loop(spheres->scene.count, CROCKET_ALL(sum)));
        for (; own < end && own->body == carrier; own++)
            sum = add_cluster_force(contact, own, body, o, sum);
        crocket_loop_end(trace, CROCKET_ALL(sum));
        pushes.at[pushes.count] = (push){crocket_vec3_constant(trace, 0, 0, 0),
                                         {crocket_mat3_apply(body.pose.rotation, sum.angular),
                                          crocket_mat3_apply(body.pose.rotation, sum.linear)}};
    }
    return pushes;
}
