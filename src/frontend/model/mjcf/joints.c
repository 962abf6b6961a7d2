/* Reads <joint> and <freejoint>. */
#include "frontend/model/mjcf/reader.h"

coordinate_properties read_properties(const mjcf_item *item) {
    refuse_to_simulate_nonzero(item, "springyield");
    return (coordinate_properties){.stiffness = item_linear_term(item, "stiffness", 0),
                                   .damping = item_linear_term(item, "damping", CROCKET_DAMPING),
                                   .armature = item_magnitude(item, "armature", 0),
                                   .friction_loss = item_magnitude(item, "frictionloss", 0),
                                   .range = no_limit,
                                   .margin = item_number(item, "margin", 0),
                                   .limit = item_softness(item, "limit"),
                                   .friction = item_softness(item, "friction"),
                                   .actuator_force =
                                       item_range(item, "actuatorfrcrange", "actuatorfrclimited")};
}

static interval joint_range(const mjcf_item *item, joint_kind kind, double unit) {
    interval range = kind == JOINT_FREE ? no_limit : item_range(item, "range", "limited");
    if (kind == JOINT_BALL && isfinite(range.lower) && range.lower != 0)
        REFUSE_FILE(item->reader, item->top.element, "the range of a ball joint must start at 0");
    return (interval){kind == JOINT_BALL ? -INFINITY : unit * range.lower, unit * range.upper};
}

static void place_joint(const mjcf_item *item, rigid frame, mechanism_joint *joint) {
    point position = zero_point, axis = {{0, 0, 1}};
    pose x = pose_of_rigid(frame);
    if (joint->kind != JOINT_FREE) {
        item_numbers(item, "pos", 3, 3, position.at);
        position = point_moved(&x, position);
    }
    if (dof_count_of(joint->kind) == 1) {
        item_numbers(item, "axis", 3, 3, axis.at);
        axis = point_rotated(&x, axis);
    }
    if (!normalize(axis.at, 3))
        REFUSE_FILE(item->reader, item->top.element, "its axis is zero");
    memcpy(joint->position, position.at, sizeof position.at);
    memcpy(joint->axis, axis.at, sizeof axis.at);
}

/* A free joint's numbers are set with its body's place, once that is final. */
static void add_references(const mjcf_item *item, joint_kind kind, double unit) {
    mjcf_reader *r = item->reader;
    bool is_scalar = dof_count_of(kind) == 1;
    double reference = item_number(item, "ref", 0), spring = item_number(item, "springref", 0);
    if (!is_scalar && reference != 0)
        REFUSE_FILE(r, item->top.element, "only a hinge or a slide takes ref");
    for (int i = 0; i < qpos_count_of(kind); i++) {
        PUSH(r->lasting, r->qpos0, is_scalar ? unit * reference : i == 0);
        PUSH(r->lasting, r->qpos_spring, is_scalar ? unit * spring : i == 0);
    }
}

static void check_company(const mjcf_item *item, joint_kind kind) {
    const mjcf_reader *r = item->reader;
    const mechanism_body *body = &r->m->bodies.at[r->m->bodies.count - 1];
    int dofs = dof_count_of(kind);
    bool has_ball = false;
    for (int j = body->first_joint; j < body->first_joint + body->joint_count; j++) {
        dofs += dof_count_of(r->m->joints.at[j].kind);
        has_ball |= r->m->joints.at[j].kind == JOINT_BALL;
    }
    const char *problem = r->m->bodies.count == 1 ? "the world cannot have a joint"
                          : body->mocap >= 0      ? "a mocap body cannot have a joint"
                          : dofs > 6              ? "its body has more than six degrees of freedom"
                          : has_ball && kind != JOINT_SLIDE ? "only slides can follow a ball joint"
                          : kind == JOINT_FREE && body->parent
                              ? "only a child of the world can be free"
                              : NULL;
    if (problem)
        REFUSE_FILE(r, item->top.element, "%s", problem);
}

/* It takes the place of the joint's own stiffness and damping. */
static void read_spring_damper(const mjcf_item *item, coordinate_properties *p) {
    mjcf_reader *r = item->reader;
    double given[2] = {0};
    item_numbers(item, "springdamper", 2, 2, given);
    if (are_zero(given, 2))
        return;
    if (given[0] <= 0 || given[1] <= 0)
        REFUSE_FILE(r, item->top.element, "both numbers of springdamper must be positive");
    p->stiffness = p->damping = 0;
    PUSH(r->memory, r->spring_dampers,
         (spring_damper){(int)r->m->joints.count, given[0], given[1]});
}

void read_mjcf_joint(const mjcf_item *item, rigid frame) {
    mjcf_reader *r = item->reader;
    const xml_element *element = item->top.element;
    mechanism_joint joint = {
        declare_item(item, JOINT_NAMES),
        item_keyword(item, "type", "free ball slide hinge",
                     is_named(element, "freejoint") ? JOINT_FREE : JOINT_HINGE),
        .properties = read_properties(item),
        .has_actuator_gravcomp = item_flag(item, "actuatorgravcomp", false)};
    double unit = joint.kind == JOINT_SLIDE ? 1 : r->compiler.radians;
    joint.properties.range = joint_range(item, joint.kind, unit);
    if (dof_count_of(joint.kind) > 1)
        joint.properties.actuator_force = no_limit;
    read_spring_damper(item, &joint.properties);
    check_company(item, joint.kind);
    if (r->m->nv + dof_count_of(joint.kind) > CROCKET_MAX_COORDINATES)
        REFUSE_FILE(r, element, "the model passes the limit of %d coordinates",
                    CROCKET_MAX_COORDINATES);
    place_joint(item, frame, &joint);
    add_references(item, joint.kind, unit);
    mechanism_add_joint(r->lasting, r->m, joint);
}
