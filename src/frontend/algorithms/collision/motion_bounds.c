/* How fast a body's points can move and accelerate along an edge, on which every joint keeps its
 * rate, or along a curve. The bounds start at the body, where its points are at rest, and grow at
 * each joint on the way to the frame that watches them. */
#include "frontend/algorithms/collision/hits.h"

/* Of some points, in one body's frame. */
typedef struct {
    crocket_scalar reach, radius; /* from the origin, and from the z axis, which is its joint's */
    crocket_scalar speed, acceleration;
} point_bounds;

typedef struct {
    crocket_scalar turn, slide;           /* rates */
    crocket_scalar reach, radius;         /* of its body's origin, in the parent's frame */
    crocket_scalar turn_bend, slide_bend; /* accelerations */
} joint_bounds;

struct motion_bounds {
    const crocket_robot *robot;
    joint_bounds *joints;
    point_bounds *bodies; /* from -1 */
};

static void include_point(point_bounds *points, crocket_vec3 center, crocket_scalar radius) {
    points->reach = crocket_max(points->reach, crocket_add(vec3_length(center), radius));
    points->radius =
        crocket_max(points->radius, crocket_add(vec3_length(across_axis(center)), radius));
}

/* A sphere is judged by its centre alone, and a shape by all its points. */
static point_bounds *bound_bodies(const collision_model *model, size_t count) {
    crocket_trace *trace = model->trace;
    crocket_scalar zero = crocket_real(trace, 0);
    point_bounds *bodies = crocket_trace_allocate(trace, count + 1, sizeof *bodies);
    crocket_set_zero(trace, crocket_array_view(bodies, (count + 1) * sizeof *bodies));
    bodies++;
    FOR_EACH_CLUSTER (c, model) {
        include_point(&bodies[c->body], c->bound.center, c->shape ? c->bound.radius : zero);
        for (int b = c->first; b < c->first + c->count; b++)
            include_point(&bodies[c->body], model->balls[b].center, zero);
    }
    cluster_list merged = scene_clusters(model, true);
    for (const cluster **c = merged.at; c < merged.at + merged.count; c++)
        include_point(&bodies[(*c)->body], (*c)->bound.center, zero);
    return bodies;
}

const motion_bounds *bound_motion(const collision_model *model, const edge *line) {
    crocket_trace *trace = model->trace;
    const crocket_robot *robot = crocket_trace_robot(trace);
    size_t count = (size_t)crocket_robot_describe(robot)->joint_count;
    motion_bounds *bounds = crocket_trace_allocate(trace, 1, sizeof *bounds);
    *bounds = (motion_bounds){robot, crocket_trace_allocate(trace, count, sizeof(joint_bounds)),
                              bound_bodies(model, count)};
    /* An origin moves in a straight line, if at all, and so is furthest at one end. */
    crocket_vec3 ends[2];
    ends[0] = crocket_bodies(trace, line->from).offset.translation;
    ends[1] = crocket_bodies(trace, line->to).offset.translation;
    crocket_scalar zero = crocket_real(trace, 0);
    for (int j = 0; j < (int)count; j++) {
        const crocket_joint_info *joint = crocket_robot_joint(robot, j);
        point_bounds origin = {zero, zero, zero, zero};
        for (int e = 0; e < 2; e++) {
            crocket_vec3 own = ends[e];
            crocket_take_item(CROCKET_ALL(own), j);
            include_point(&origin, own, zero);
        }
        bool slides = joint->freedom < 0 ? joint->type == CROCKET_PRISMATIC : joint->freedom == 0;
        crocket_scalar travel = joint_travel(line, j),
                       bend = line->bend.count ? joint_travel(&(edge){trace, .step = line->bend}, j)
                                               : zero;
        bounds->joints[j] =
            (joint_bounds){slides ? zero : travel, slides ? travel : zero, origin.reach,
                           origin.radius,          slides ? zero : bend,   slides ? bend : zero};
    }
    return bounds;
}

/* A frame that turns at w adds the speed w r, and the accelerations 2 w v of Coriolis and w^2 r
 * toward the axis, and w' r. */
static point_bounds turned(point_bounds points, joint_bounds joint) {
    crocket_scalar speed = crocket_mul_add(joint.turn, points.radius, points.speed);
    points.acceleration =
        crocket_mul_add(joint.turn, crocket_add(points.speed, speed), points.acceleration);
    points.acceleration = crocket_mul_add(joint.turn_bend, points.radius, points.acceleration);
    points.speed = speed;
    return points;
}

/* `radius` bounds how far the shift takes them from the new frame's axis. */
static point_bounds shifted(point_bounds points, joint_bounds joint, crocket_scalar radius) {
    return (point_bounds){crocket_add(points.reach, joint.reach), crocket_add(points.reach, radius),
                          crocket_add(points.speed, joint.slide),
                          crocket_add(points.acceleration, joint.slide_bend)};
}

/* A body's points, as the body `frame` sees them. */
static point_bounds seen_by(const motion_bounds *bounds, int body, int frame) {
    point_bounds points = bounds->bodies[body];
    joint_path path = path_between(bounds->robot, body, frame);
    for (int i = 0; i < path.count; i++) {
        joint_bounds joint = bounds->joints[path.joints[i]];
        points = i < path.rising ? shifted(turned(points, joint), joint, joint.radius)
                                 : turned(shifted(points, joint, joint.reach), joint);
    }
    return points;
}

crocket_scalar acceleration_bound(const motion_bounds *bounds, int body, int frame) {
    return seen_by(bounds, body, frame).acceleration;
}

crocket_scalar speed_bound(const motion_bounds *bounds, int body) {
    return seen_by(bounds, body, -1).speed;
}

/* In metres. What is thinner could get through a sheet between two pieces, by rounding alone. */
static const double least_thickness = 1e-4;

/* How much to add all round, for half a thickness of `half`. */
static crocket_scalar missing_from(crocket_scalar half) {
    return crocket_max(crocket_sub(crocket_like(half, least_thickness / 2), half),
                       crocket_like(half, 0));
}

void thicken(collision_model *model) {
    FOR_EACH_CLUSTER (c, model) {
        crocket_scalar most = crocket_real(model->trace, 0);
        if (c->shape) {
            const crocket_scalar *half = c->shape->half_extents.at;
            most = missing_from(crocket_add(crocket_min(crocket_min(half[0], half[1]), half[2]),
                                            c->shape->rounding));
            c->shape->rounding = crocket_add(c->shape->rounding, most);
        }
        for (ball *b = model->balls + c->first; b < model->balls + c->first + c->count; b++) {
            most = crocket_max(most, missing_from(b->radius));
            b->radius = crocket_add(b->radius, missing_from(b->radius));
        }
        c->bound.radius = crocket_add(c->bound.radius, most);
    }
}
