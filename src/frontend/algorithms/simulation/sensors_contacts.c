/* Touch and contact sensors. One pass over the contacts serves them all. A contact that has a slot
 * has known geoms, so it costs nothing in the sensors that it cannot match. */
#include "frontend/algorithms/simulation/sensors.h"

#define EMPTY_KEY 1e30
#define TOUCH_REACH 1e6

/* All that a contact sensor can say of a contact, in the order of its data. */
typedef struct {
    crocket_vec3 force, torque;
    crocket_scalar distance;
    crocket_vec3 position, normal, tangent;
    crocket_vec3 linear_velocity, angular_velocity;
} contact_report;

/* A sensor keeps its slots in the order of their keys. What it does not report is dead code. */
typedef struct {
    crocket_scalar key;
    contact_report report;
} ranked_contact;

/* The sums of the reduction `netforce`, in the world. Points are weighed by their forces. */
typedef struct {
    crocket_vec3 base; /* a point nearby, from which the others are measured to keep digits */
    crocket_vec3 force, torque, weighed_point;
    crocket_scalar weight;
} net_contact;

/* A sensor's part of the state of the pass. */
typedef struct {
    const mechanism_sensor *sensor;
    crocket_scalar *total; /* the number of matches; of a touch sensor, its force */
    ranked_contact *slots;
    net_contact *net;
} tally;

typedef struct {
    const kinematics *at;
    tally *tallies;
    size_t count;
} contact_pass;

static bool is_known_false(crocket_scalar condition) {
    double value;
    return crocket_is_known(condition, &value) && value == 0;
}

static crocket_scalar has_number(crocket_scalar index, int number) {
    return crocket_equal(index, crocket_like(index, number));
}

/* ---- Touch ---- */

/* It feels a contact of its body whose ray outward from that body meets the site. */
static void add_touch(const kinematics *at, const tally *t, const solved_contact *contact) {
    int site = t->sensor->object.index, body = at->sim->model->sites.at[site].body;
    crocket_scalar is_second = has_number(contact->material.bodies[1], body),
                   is_own = crocket_or(has_number(contact->material.bodies[0], body), is_second);
    if (is_known_false(is_own))
        return;
    crocket_vec3 ray = contact->touch.normal, back = crocket_vec3_neg(ray);
    replace_if(is_second, CROCKET_ALL(ray), CROCKET_ALL(back));
    crocket_scalar is_felt =
        crocket_and(crocket_and(contact->is_found, is_own),
                    segment_meets_site(at, site, contact->touch.point, ray, TOUCH_REACH));
    *t->total = crocket_select(is_felt, crocket_add(*t->total, at_least(contact->force.at[0], 0)),
                               *t->total);
}

/* ---- Matching ---- */

static crocket_scalar is_on_side(const simulator *sim, mechanism_object object,
                                 const contact_material *material, int side) {
    switch (object.kind) {
    case OBJECT_GEOM: return has_number(material->geoms[side], object.index);
    case OBJECT_BODY:
    case OBJECT_XBODY: return has_number(material->bodies[side], object.index);
    case OBJECT_SUBTREE:
        return is_between(object.index, material->bodies[side],
                          end_of_subtree(sim->model, object.index) - 1);
    default: return crocket_constant(sim->trace, CROCKET_BOOL, 1);
    }
}

/* Whether the sensor's first object is on that side of the contact, and its second on the other. */
static crocket_scalar matches_from(const simulator *sim, const mechanism_sensor *sensor,
                                   const contact_material *material, int side) {
    return crocket_and(is_on_side(sim, sensor->object, material, side),
                       is_on_side(sim, sensor->reference, material, 1 - side));
}

/* ---- Reports ---- */

/* `body` is a u32, and the point is in the world. */
static crocket_motion velocity_of_point(const kinematics *at, crocket_scalar body,
                                        crocket_vec3 point) {
    body_state state;
    pick_record(at->sim->trace, at->bodies, (int)at->sim->model->bodies.count, body,
                CROCKET_ALL(state));
    return (crocket_motion){state.velocity.angular,
                            velocity_at(state.velocity, vec3_sub(point, state.origin))};
}

/* Of the second body against the first, in the contact's frame. */
static void report_velocities(const kinematics *at, const solved_contact *contact,
                              contact_report *report) {
    crocket_motion first = velocity_of_point(at, contact->material.bodies[0], report->position),
                   second = velocity_of_point(at, contact->material.bodies[1], report->position);
    crocket_mat3 inward = crocket_transpose(frame_of_contact(report->normal, report->tangent));
    report->linear_velocity = crocket_mat3_apply(inward, vec3_sub(second.linear, first.linear));
    report->angular_velocity = crocket_mat3_apply(inward, vec3_sub(second.angular, first.angular));
}

/* From the other geom, the normal and the tangent turn round, and the third axis does not. */
static contact_report from_other_side(contact_report report) {
    crocket_vec3 *in_frame[] = {&report.force, &report.torque, &report.linear_velocity,
                                &report.angular_velocity};
    for (size_t i = 0; i < COUNT_OF(in_frame); i++)
        in_frame[i]->at[2] = crocket_neg(in_frame[i]->at[2]);
    report.normal = crocket_vec3_neg(report.normal);
    report.tangent = crocket_vec3_neg(report.tangent);
    return report;
}

static contact_report report_of(const kinematics *at, unsigned wanted,
                                const solved_contact *contact, crocket_scalar is_in_order) {
    touch place = contact->touch;
    crocket_vec3 zero = crocket_vec3_zero_like(place.distance);
    contact_report own = {contact->force, contact->torque, place.distance, place.point,
                          place.normal,   place.tangent,   zero,           zero};
    if (wanted & (CONTACT_LINEAR_VELOCITY | CONTACT_ANGULAR_VELOCITY))
        report_velocities(at, contact, &own);
    contact_report seen = from_other_side(own);
    replace_if(is_in_order, CROCKET_ALL(seen), CROCKET_ALL(own));
    return seen;
}

/* ---- Reductions ---- */

static void add_to_net(net_contact *net, crocket_scalar is_match, contact_report report) {
    crocket_mat3 frame = frame_of_contact(report.normal, report.tangent);
    crocket_vec3 force = crocket_mat3_apply(frame, report.force),
                 point = vec3_sub(report.position, net->base);
    crocket_scalar weight = vec3_length(report.force);
    net_contact sum = {
        net->base, crocket_vec3_add(net->force, force),
        crocket_cross_add(point, force, crocket_mat3_apply_add(frame, report.torque, net->torque)),
        crocket_vec3_scale_add(point, weight, net->weighed_point),
        crocket_add(net->weight, weight)};
    replace_if(is_match, CROCKET_ALL(*net), CROCKET_ALL(sum));
}

/* Its frame is the world's. Without any contact, all is zero. */
static contact_report report_of_net(const net_contact *net, crocket_scalar count) {
    crocket_scalar zero = crocket_like(count, 0), any = at_most(count, 1),
                   has_force = crocket_cast(crocket_less(zero, net->weight), CROCKET_REAL);
    crocket_vec3 center =
        crocket_vec3_scale(net->weighed_point, crocket_reciprocal(at_least(net->weight, 1e-15)));
    return (contact_report){
        .force = net->force,
        .torque = force_about((crocket_force){net->torque, net->force}, center).angular,
        .distance = zero,
        .position = crocket_vec3_scale_add(net->base, has_force, center),
        .normal = {{any, zero, zero}},
        .tangent = {{zero, any, zero}}};
}

/* An insertion into a sorted list, from whose end one drops out. The earlier wins a tie. */
static void add_to_slots(const tally *t, crocket_scalar is_match, contact_report report) {
    reduction_kind reduction = t->sensor->reduction;
    ranked_contact added = {reduction == REDUCE_MIN_DISTANCE ? report.distance
                            : reduction == REDUCE_MAX_FORCE
                                ? crocket_neg(crocket_dot(report.force, report.force))
                                : crocket_like(report.distance, 0),
                            report};
    for (int s = t->sensor->contact_slots - 1; s >= 0; s--) {
        ranked_contact arriving = added;
        if (s > 0)
            replace_if(crocket_less(added.key, t->slots[s - 1].key), CROCKET_ALL(arriving),
                       CROCKET_ALL(t->slots[s - 1]));
        replace_if(crocket_and(is_match, crocket_less(added.key, t->slots[s].key)),
                   CROCKET_ALL(t->slots[s]), CROCKET_ALL(arriving));
    }
}

static void add_contact(const kinematics *at, const tally *t, const solved_contact *contact) {
    const mechanism_sensor *sensor = t->sensor;
    crocket_scalar is_in_order = matches_from(at->sim, sensor, &contact->material, 0),
                   is_match = crocket_or(is_in_order,
                                         matches_from(at->sim, sensor, &contact->material, 1));
    if (is_known_false(is_match))
        return;
    is_match = crocket_and(is_match, contact->is_found);
    if (sensor->object.kind == OBJECT_SITE)
        is_match =
            crocket_and(is_match, segment_meets_site(at, sensor->object.index, contact->touch.point,
                                                     contact->touch.normal, 0));
    *t->total = crocket_add(*t->total, crocket_cast(is_match, CROCKET_REAL));
    if (t->net)
        add_to_net(t->net, is_match, report_of(at, sensor->contact_data, contact, is_in_order));
    else if (t->slots)
        add_to_slots(t, is_match, report_of(at, sensor->contact_data, contact, is_in_order));
}

static void visit(void *context, const solved_contact *contact) {
    const contact_pass *pass = context;
    for (const tally *t = pass->tallies; t < pass->tallies + pass->count; t++)
        (t->sensor->kind == SENSOR_touch ? add_touch : add_contact)(pass->at, t, contact);
}

/* ---- The state of the pass ---- */

static bool reads_contacts(const mechanism_sensor *sensor) {
    return sensor->kind == SENSOR_touch || sensor->kind == SENSOR_contact;
}

static size_t scalars_kept_by(const mechanism_sensor *sensor) {
    if (sensor->kind == SENSOR_touch || sensor->contact_data == CONTACT_FOUND)
        return 1;
    size_t bytes = sensor->reduction == REDUCE_NET_FORCE
                       ? sizeof(net_contact)
                       : (size_t)sensor->contact_slots * sizeof(ranked_contact);
    return 1 + bytes / sizeof(crocket_scalar);
}

/* `state` is zeros. */
static tally new_tally(const kinematics *at, const mechanism_sensor *sensor,
                       crocket_scalar *state) {
    tally t = {sensor, .total = state};
    if (scalars_kept_by(sensor) == 1)
        return t;
    if (sensor->reduction == REDUCE_NET_FORCE) {
        t.net = (net_contact *)(state + 1);
        t.net->base =
            at->bodies[at->sim->model->dofs.count ? at->sim->model->dofs.at[0].body : 0].origin;
        return t;
    }
    t.slots = (ranked_contact *)(state + 1);
    for (int s = 0; s < sensor->contact_slots; s++)
        t.slots[s].key = crocket_real(at->sim->trace, EMPTY_KEY);
    return t;
}

/* ---- The data ---- */

/* Gives the end of what it wrote. */
static crocket_scalar *write_slot(crocket_scalar *data, unsigned wanted, crocket_scalar found,
                                  contact_report report) {
    const crocket_array parts[] = {CROCKET_ALL(found),
                                   CROCKET_ALL(report.force),
                                   CROCKET_ALL(report.torque),
                                   CROCKET_ALL(report.distance),
                                   CROCKET_ALL(report.position),
                                   CROCKET_ALL(report.normal),
                                   CROCKET_ALL(report.tangent),
                                   CROCKET_ALL(report.linear_velocity),
                                   CROCKET_ALL(report.angular_velocity)};
    for (unsigned part = 0; part < COUNT_OF(parts); part++)
        for (size_t i = 0; wanted >> part & 1 && i < parts[part].count; i++)
            *data++ = parts[part].at[i];
    return data;
}

/* `data` is zeros. */
static void write_tally(crocket_trace *trace, const tally *t, crocket_scalar *data) {
    const mechanism_sensor *sensor = t->sensor;
    if (sensor->kind == SENSOR_touch) {
        *data = *t->total;
        return;
    }
    int slots = sensor->reduction == REDUCE_NET_FORCE ? 1 : sensor->contact_slots;
    for (int s = 0; s < slots; s++) {
        crocket_scalar is_used = crocket_less(crocket_real(trace, s), *t->total),
                       found = s ? crocket_select(is_used, *t->total, crocket_real(trace, 0))
                                 : *t->total;
        contact_report report = t->net     ? report_of_net(t->net, *t->total)
                                : t->slots ? t->slots[s].report
                                           : (contact_report){0};
        data = write_slot(data, sensor->contact_data, found, report);
    }
}

void read_contact_sensors(const forward_result *forward, crocket_array sensordata) {
    crocket_trace *trace = forward->at.sim->trace;
    const mechanism *model = forward->at.sim->model;
    size_t width = 0;
    for (size_t i = 0; i < model->sensors.count; i++)
        width += reads_contacts(&model->sensors.at[i]) ? scalars_kept_by(&model->sensors.at[i]) : 0;
    if (!width)
        return;
    crocket_array state = crocket_zeros(trace, width);
    contact_pass pass = {&forward->at, TRACE_NEW(trace, tally, model->sensors.count), 0};
    for (size_t i = 0, first = 0; i < model->sensors.count; i++) {
        const mechanism_sensor *sensor = &model->sensors.at[i];
        if (!reads_contacts(sensor))
            continue;
        pass.tallies[pass.count++] = new_tally(&forward->at, sensor, state.at + first);
        first += scalars_kept_by(sensor);
    }
    visit_contacts(forward, visit, &pass, state);
    for (const tally *t = pass.tallies; t < pass.tallies + pass.count; t++)
        write_tally(trace, t, sensordata.at + t->sensor->first);
}
