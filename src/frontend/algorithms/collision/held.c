/* What the robot's frames hold, and which links may touch it. */
#include "frontend/algorithms/collision/collision.h"

enum { MOST_GRIPS = 8, MOST_SPHERES = 64, MOST_SHAPES = 8 /* of all frames */ };

typedef struct {
    frame_list frames;
    unsigned spheres, shapes; /* for each */
} grip_list;

static grip_list read_grips(crocket_trace *trace) {
    static const char *const dependent[] = {"attached", "held", "holder", NULL};
    grip_list grips = {frames_named(trace, "attach"),
                       .shapes = crocket_trace_count(trace, "held", 1, MOST_SHAPES, 0)};
    grips.spheres = crocket_trace_count(trace, "attached", 1, MOST_SPHERES, !grips.shapes);
    if (!grips.frames.count && first_given(trace, dependent))
        crocket_trace_fail(trace, CROCKET_BAD_USAGE, "\"%s\" goes with \"attach\"",
                           first_given(trace, dependent));
    if (grips.frames.count > MOST_GRIPS ||
        (unsigned)grips.frames.count * grips.shapes > MOST_SHAPES)
        crocket_trace_fail(trace, CROCKET_UNSUPPORTED,
                           "at most %d frames can hold objects, and at most %d shapes in all",
                           MOST_GRIPS, MOST_SHAPES);
    for (int g = 0; g < grips.frames.count && !crocket_trace_failed(trace); g++)
        for (int earlier = 0; earlier < g; earlier++)
            if (grips.frames.links[earlier] == grips.frames.links[g])
                crocket_trace_fail(trace, CROCKET_BAD_USAGE, "attach: \"%.200s\" is named twice",
                                   crocket_trace_setting(trace, "attach", g));
    frames_named(trace, "holder"); /* refuses a wrong name, even if no pair would ask for it */
    return crocket_trace_failed(trace) ? (grip_list){0} : grips;
}

size_t count_held(crocket_trace *trace) {
    grip_list grips = read_grips(trace);
    return (size_t)grips.frames.count * (grips.spheres + grips.shapes);
}

/* ---- The inputs ---- */

/* `count` rows for each frame. Tuning gives each the `typical` one. */
static const void *read_rows(collision_model *model, const char *name, size_t frames, size_t count,
                             const double *typical, size_t width) {
    crocket_trace *trace = model->trace;
    crocket_shape shape = frames > 1 ? (crocket_shape){.rank = 3, .extent = {frames, count, width}}
                                     : (crocket_shape){.rank = 2, .extent = {count, width}};
    double *rows = crocket_trace_allocate(trace, width_of(shape), sizeof *rows);
    for (size_t i = 0; i < width_of(shape); i++)
        rows[i] = typical[i % width];
    crocket_array values =
        shaped_input(trace, name, CROCKET_REAL, shape, (crocket_samples){rows, 1});
    model->is_valid = crocket_and(model->is_valid, are_moderate(trace, values));
    return values.at;
}

static int next_number(const collision_model *model) {
    return crocket_robot_describe(crocket_trace_robot(model->trace))->collider_count +
           model->ball_count - model->own_ball_count;
}

static void add_spheres(collision_model *model, grip_list grips) {
    const ball *given = read_rows(model, "attached", (size_t)grips.frames.count, grips.spheres,
                                  (double[]){0.03, 0.03, 0.03, 0.03}, 4);
    for (int g = 0; g < grips.frames.count; g++) {
        int link = grips.frames.links[g];
        ball balls[MOST_SPHERES];
        for (unsigned i = 0; i < grips.spheres; i++, given++) {
            model->is_valid = crocket_and(model->is_valid, is_length(given->radius));
            balls[i] =
                (ball){place_point(crocket_link_placement(model->trace, link), given->center),
                       given->radius};
        }
        for (int first = 0, left = (int)grips.spheres; left > 0;
             first += MASK_BITS, left -= MASK_BITS)
            add_cluster(model, link, balls + first, left < MASK_BITS ? left : MASK_BITS,
                        next_number(model))
                ->grip = g;
    }
}

/* A row of the input `held`. Unless it is a box, the size is a radius, 0, and a half length. */
typedef struct {
    crocket_scalar type;
    crocket_vec3 size, position;
    crocket_quaternion rotation;
} shape_row;

static crocket_scalar has_type(shape_row row, crocket_geometry type) {
    return crocket_equal(row.type, crocket_like(row.type, type));
}

static crocket_scalar is_valid_shape(crocket_trace *trace, shape_row row) {
    crocket_scalar zero = crocket_real(trace, 0);
    crocket_scalar is_round =
        crocket_or(crocket_or(has_type(row, CROCKET_CAPSULE), has_type(row, CROCKET_CYLINDER)),
                   crocket_and(has_type(row, CROCKET_SPHERE), crocket_equal(row.size.at[2], zero)));
    crocket_scalar is_valid = crocket_or(
        has_type(row, CROCKET_BOX), crocket_and(is_round, crocket_equal(row.size.at[1], zero)));
    for (int i = 0; i < 3; i++)
        is_valid = crocket_and(is_valid, is_length(row.size.at[i]));
    return crocket_and(is_valid, is_rotation(trace, row.rotation));
}

/* As in a scene, a sphere or a capsule is a box of no width with a radius all round. */
static obstacle shape_of(crocket_trace *trace, shape_row row, crocket_transform pose) {
    crocket_scalar zero = crocket_real(trace, 0), radius = row.size.at[0],
                   is_cylinder = has_type(row, CROCKET_CYLINDER),
                   has_edges = crocket_or(is_cylinder, has_type(row, CROCKET_BOX));
    return (obstacle){
        .to_local = inverse_of(pose),
        .half_extents = {{crocket_select(has_edges, radius, zero),
                          crocket_select(is_cylinder, radius, row.size.at[1]), row.size.at[2]}},
        .rounding = crocket_select(has_edges, zero, radius),
        .groups = crocket_u32(trace, 0),
        .is_cylinder = is_cylinder,
        .is_plane = crocket_constant(trace, CROCKET_BOOL, false),
        .is_asset = crocket_constant(trace, CROCKET_BOOL, false)};
}

static void add_shapes(collision_model *model, grip_list grips) {
    static const double small_box[] = {CROCKET_BOX, 0.03, 0.03, 0.03, 0, 0, 0.1, 1, 0, 0, 0};
    crocket_trace *trace = model->trace;
    const shape_row *row = read_rows(model, "held", (size_t)grips.frames.count, grips.shapes,
                                     small_box, sizeof small_box / sizeof *small_box);
    for (int g = 0; g < grips.frames.count; g++)
        for (unsigned i = 0; i < grips.shapes; i++, row++) {
            int link = grips.frames.links[g];
            model->is_valid = crocket_and(model->is_valid, is_valid_shape(trace, *row));
            crocket_transform pose = crocket_transform_mul(
                crocket_link_placement(trace, link),
                (crocket_transform){row->position, crocket_quaternion_rotation(row->rotation)});
            obstacle *shape = crocket_trace_allocate(trace, 1, sizeof *shape);
            *shape = shape_of(trace, *row, pose);
            ball bound = {pose.translation,
                          crocket_add(vec3_length(shape->half_extents), shape->rounding)};
            cluster *added = add_cluster(model, link, &bound, 1, next_number(model));
            added->grip = g;
            added->shape = shape;
        }
}

void add_held(collision_model *model) {
    grip_list grips = read_grips(model->trace);
    if (grips.frames.count && grips.spheres)
        add_spheres(model, grips);
    if (grips.frames.count && grips.shapes)
        add_shapes(model, grips);
}

/* ---- Holders ---- */

static bool is_sliding_tip(const crocket_robot *robot, int body) {
    const crocket_joint_info *next = crocket_robot_joint(robot, body + 1); /* depth first */
    return crocket_robot_joint(robot, body)->type == CROCKET_PRISMATIC &&
           (!next || next->parent != body);
}

/* A gripper's jaws hang from its palm, and either share one coordinate, or are single links that
 * slide. No arm, leg or head is like that. */
static bool is_jaw(const crocket_robot *robot, int body, int palm) {
    if (palm < 0 || body <= palm)
        return false;
    const crocket_joint_info *joint = crocket_robot_joint(robot, body), *other;
    if (joint->parent != palm)
        return is_jaw(robot, joint->parent, palm) &&
               crocket_robot_joint(robot, joint->parent)->v_index == joint->v_index;
    for (int j = palm + 1; (other = crocket_robot_joint(robot, j)); j++)
        if (j != body && other->parent == palm &&
            (other->v_index == joint->v_index ||
             (is_sliding_tip(robot, j) && is_sliding_tip(robot, body))))
            return true;
    return false;
}

static int joints_between(const crocket_robot *robot, int link, int other) {
    int a = crocket_robot_link(robot, link)->body, b = crocket_robot_link(robot, other)->body;
    return path_between(robot, a, b).count;
}

/* A link that `holder` names goes with the nearest frame, so a left finger is still checked against
 * what the right hand holds. */
static bool is_named_holder(crocket_trace *trace, int link, int frame) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    bool is_holder = false;
    const char *name;
    for (int i = 0; (name = crocket_trace_setting(trace, "holder", i)); i++)
        is_holder |= crocket_find_frame(trace, name) == link;
    for (int i = 0; is_holder && (name = crocket_trace_setting(trace, "attach", i)); i++)
        is_holder = joints_between(robot, link, frame) <=
                    joints_between(robot, link, crocket_find_frame(trace, name));
    return is_holder;
}

bool holds(crocket_trace *trace, const cluster *own, const cluster *held) {
    return own->body == held->body || is_jaw(crocket_trace_robot(trace), own->body, held->body) ||
           is_named_holder(trace, own->link, held->link);
}
