/* Compliant contact between the robot's spheres and the scene: a spring that the speed of approach
 * stiffens (Hunt and Crossley 1975), and Coulomb friction that is viscous below a slip speed. Every
 * corner of that law is rounded, so the forces have continuous derivatives. */
#include "frontend/algorithms/collision/assets.h"
#include "frontend/algorithms/dynamics/stepping.h"

#include <math.h>

/* The depth in metres, and the part of the resting force, over which a ramp sets in. */
static const double soft_depth = 5e-4, soft_release = 0.1;

/* Below this, in m/s, a foot at rest would be too stiff for the digits of a float. */
static const double least_slip_speed = 1e-4;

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
    static const char *const dependent[] = {"contact-link", "stiffness", "dissipation", "friction",
                                            "slip-speed",   "posed",     NULL};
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
    crocket_scalar least = crocket_real(trace, least_slip_speed);
    contact->slip_speed = /* unlike a maximum, this keeps a NaN */
        crocket_select(crocket_less(contact->slip_speed, least), least, contact->slip_speed);
    return contact;
}

typedef struct {
    crocket_scalar value, slope;
} sloped;

/* x^2 / (x + width) above zero. */
static sloped ramp(crocket_scalar x, double width) {
    x = crocket_max(x, crocket_like(x, 0));
    crocket_scalar part =
        crocket_mul(x, crocket_reciprocal(crocket_add(x, crocket_like(x, width))));
    return (sloped){crocket_mul(x, part), crocket_mul(part, crocket_sub(crocket_like(x, 2), part))};
}

/* With its slope in the speed of approach. */
static sloped pressure_at(const contact_model *law, contact_query query, crocket_scalar depth,
                          crocket_scalar approach) {
    sloped spring = ramp(crocket_mul_add(query.lead, approach, depth), soft_depth),
           factor = ramp(crocket_mul_add(law->dissipation, approach, crocket_like(depth, 1)),
                         soft_release);
    crocket_scalar stiffness = crocket_mul(law->stiffness, crocket_like(depth, 1 + soft_release)),
                   by_depth =
                       crocket_mul(query.spring_time, crocket_mul(spring.slope, factor.value)),
                   by_speed = crocket_mul(spring.value, factor.slope);
    return (sloped){crocket_mul(stiffness, crocket_mul(spring.value, factor.value)),
                    crocket_mul(stiffness, crocket_mul_add(law->dissipation, by_speed, by_depth))};
}

/* What contacts do to a body, in its frame. */
typedef struct {
    crocket_force force;
    crocket_articulated viscosity;
} body_load;

static body_load add_loads(body_load a, body_load sum) {
    for (size_t i = 0; i < CROCKET_ALL(sum).count; i++)
        CROCKET_ALL(sum).at[i] = crocket_add(CROCKET_ALL(a).at[i], CROCKET_ALL(sum).at[i]);
    return sum;
}

typedef struct {
    crocket_transform pose;
    crocket_motion velocity; /* in its own frame */
} body_state;

/* An obstacle, with its index in the scene. */
typedef struct {
    obstacle shape;
    crocket_scalar index;
} surface;

/* In the world. An asset presses a sphere at one point, its nearest. From `limit` on, any distance
 * that is at least as great will do. */
static sloped_distance distance_from(const collision_model *spheres, surface other,
                                     crocket_vec3 point, crocket_scalar limit) {
    obstacle o = other.shape;
    sloped_distance found = {.distance = signed_distance(o, point)};
    found.gradient = distance_gradient(o, point);
    if (crocket_is_zero(o.is_asset))
        return found;
    crocket_if(o.is_asset, CROCKET_ALL(found));
    suggest_few_assets(spheres->trace);
    asset a = load_asset(spheres->trace, spheres->scene, other.index, o);
    point = place_point(a.to_local, point);
    limit = crocket_detach(crocket_add(limit, limit)); /* so that no rounding brings it in reach */
    found = distance_of_item(&a, point, search_asset(&a, point, crocket_add(limit, a.rounding)));
    found.distance = crocket_min(crocket_sub(found.distance, a.rounding), limit);
    found.gradient = crocket_mat3_apply(crocket_transpose(a.to_local.rotation), found.gradient);
    crocket_if_end(spheres->trace, CROCKET_ALL(found));
    return found;
}

/* The ball's radius, and as far as any point within it moves in the time `lead`. */
static crocket_scalar reach_of(ball bound, crocket_motion v, crocket_scalar lead) {
    crocket_vec3 middle = crocket_cross_add(v.angular, bound.center, v.linear);
    crocket_scalar speed = crocket_mul_add(crocket_sqrt(crocket_dot(v.angular, v.angular)),
                                           bound.radius, crocket_sqrt(crocket_dot(middle, middle)));
    return crocket_mul_add(lead, speed, bound.radius);
}

/* All in the frame of the sphere's body. Friction's viscosity is its force over
 * the slip, not its slope: Newton's method then never overshoots rest. */
static body_load sphere_load(const contact_model *law, contact_query query, surface other,
                             ball sphere, body_state body) {
    crocket_trace *trace = law->spheres.trace;
    crocket_vec3 center = place_point(body.pose, sphere.center);
    sloped_distance found =
        distance_from(&law->spheres, other, center, reach_of(sphere, body.velocity, query.lead));
    crocket_scalar depth = crocket_sub(sphere.radius, found.distance);
    crocket_vec3 normal = crocket_mat3_apply(crocket_transpose(body.pose.rotation),
                                             direction_of(found.gradient)),
                 point = crocket_vec3_scale_add(normal, crocket_neg(sphere.radius), sphere.center);
    crocket_vec3 velocity = crocket_cross_add(body.velocity.angular, point, body.velocity.linear);
    crocket_scalar approach = crocket_neg(crocket_dot(velocity, normal));
    crocket_vec3 slip = crocket_vec3_scale_add(normal, approach, velocity);

    sloped pressure = pressure_at(law, query, depth, approach);
    crocket_scalar squared =
                       crocket_dot_add(slip, slip, crocket_mul(law->slip_speed, law->slip_speed)),
                   drag = crocket_mul(crocket_mul(law->friction, pressure.value),
                                      crocket_reciprocal_sqrt(squared));
    body_load load;
    crocket_set_zero(trace, CROCKET_ALL(load));
    load.force.linear =
        crocket_vec3_scale_add(slip, crocket_neg(drag), crocket_vec3_scale(normal, pressure.value));
    load.viscosity.linear.diagonal = (crocket_vec3){{drag, drag, drag}};
    load.viscosity.linear = crocket_sym3_of(
        crocket_outer_add(crocket_vec3_scale(normal, crocket_sub(pressure.slope, drag)), normal,
                          crocket_sym3_full(load.viscosity.linear)));
    crocket_transform shift = {point, crocket_transform_identity(trace).rotation};
    load.force = crocket_force_transform_mul(shift, load.force);
    load.viscosity = crocket_articulated_transform(shift, load.viscosity);
    return load;
}

/* A loop over the cluster's spheres, with no rounds unless the obstacle is near. */
static body_load add_cluster_load(const contact_model *contact, contact_query query,
                                  const cluster *own, body_state body, surface other,
                                  body_load sum) {
    obstacle o = other.shape;
    const collision_model *spheres = &contact->spheres;
    crocket_trace *trace = spheres->trace;
    crocket_scalar is_near = may_reach(o, place_point(body.pose, own->bound.center),
                                       reach_of(own->bound, body.velocity, query.lead), o.rounding);
    crocket_scalar count =
        crocket_select(is_near, crocket_u32(trace, (uint32_t)own->count), crocket_u32(trace, 0));
    crocket_scalar index = crocket_add(crocket_loop(count, CROCKET_ALL(sum)),
                                       crocket_u32(trace, (uint32_t)own->first));
    ball sphere = ball_at(spheres, index);
    sum = add_loads(sphere_load(contact, query, other, sphere, body), sum);
    crocket_loop_end(trace, CROCKET_ALL(sum));
    return sum;
}

/* As fields over the joints. A scene that is not valid gives NaNs. */
static body_load body_loads(const contact_model *contact, const moving_robot *robot,
                            contact_query query) {
    const collision_model *spheres = &contact->spheres;
    crocket_trace *trace = spheres->trace;
    body_load sum;
    size_t joints = (size_t)crocket_robot_describe(crocket_trace_robot(trace))->joint_count;
    crocket_array records = crocket_zeros(trace, joints * CROCKET_ALL(sum).count);
    body_state fields = {.pose = poses_for(robot->model)(trace, robot->body)};
    fields.velocity = body_velocities(trace, robot->body, query.rates);
    crocket_scalar start =
        crocket_select(spheres->is_valid, crocket_real(trace, 0), crocket_real(trace, NAN));

    for (const cluster *own = spheres->clusters, *end = own + spheres->cluster_count; own < end;) {
        int carrier = own->body;
        body_state body = fields;
        crocket_take_item(CROCKET_ALL(body), carrier);
        sum = ((body_load *)records.at)[carrier];
        sum.force = (crocket_force){{{start, start, start}}, {{start, start, start}}};
        crocket_scalar index = crocket_loop(spheres->scene.count, CROCKET_ALL(sum));
        surface other = {load_obstacle(trace, spheres->scene, index), index};
        for (; own < end && own->body == carrier; own++)
            sum = add_cluster_load(contact, query, own, body, other, sum);
        crocket_loop_end(trace, CROCKET_ALL(sum));
        ((body_load *)records.at)[carrier] = sum;
    }
    crocket_fields(crocket_joints(trace), records, CROCKET_ALL(sum));
    return sum;
}

contact_response respond_to_contact(const contact_model *contact, const moving_robot *robot,
                                    contact_query query) {
    crocket_trace *trace = robot->model->trace;
    body_load own = body_loads(contact, robot, query);
    return (contact_response){
        crocket_coordinate_forces(trace, joint_efforts(trace, robot->body, own.force)),
        own.viscosity};
}
