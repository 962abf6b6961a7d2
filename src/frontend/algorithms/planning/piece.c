/* The planners' one collision test. It proves a short curve free as collision_edges does a piece of
 * an edge: from the distances and velocities at its middle, and a bound on the accelerations. */
#include "frontend/algorithms/planning/planning.h"

enum { IS_PROVED, IS_IN_DOUBT, IS_HIT };

/* In metres: more than rounding in float moves a sphere of an arm. */
static const double least_slack = 1e-5;

/* At most how far the joints lie from the world's origin, with every coordinate at 0. */
static crocket_scalar extent_of(crocket_trace *trace, size_t n) {
    const crocket_robot *robot = crocket_trace_robot(trace);
    crocket_vec3 offsets = crocket_bodies(trace, crocket_zeros(trace, n)).offset.translation;
    crocket_scalar most = crocket_real(trace, 0);
    crocket_scalar *by_body =
        crocket_zeros(trace, (size_t)crocket_robot_describe(robot)->joint_count + 1).at + 1;
    const crocket_joint_info *joint;
    for (int j = 0; (joint = crocket_robot_joint(robot, j)); j++) {
        crocket_vec3 own = offsets;
        crocket_take_item(CROCKET_ALL(own), j);
        by_body[j] = crocket_add(by_body[joint->parent], vec3_length(own));
        most = crocket_max(most, by_body[j]);
    }
    return most;
}

/* A number is rounded in proportion to its size. That counts for a robot that is huge, or is
 * mounted far from the origin, or whose base has gone far. */
static crocket_scalar rounding_slack(crocket_trace *trace, crocket_array q) {
    crocket_scalar share = epsilons(trace, 4),
                   slack = crocket_max(crocket_real(trace, least_slack),
                                       crocket_mul(extent_of(trace, q.count), share));
    for (size_t c = 0; c < q.count; c++)
        slack = crocket_mul_add(crocket_abs(q.at[c]), share, slack);
    return slack;
}

/* No coordinate is faster than |step| + bend, or gets further from q than that. */
static edge envelope_of(crocket_trace *trace, piece curve) {
    crocket_array rates = copy_of(trace, curve.step);
    for (size_t c = 0; c < curve.bend.count; c++)
        rates.at[c] = crocket_add(crocket_abs(rates.at[c]), curve.bend.at[c]);
    return (edge){trace, scale_add(trace, rates, crocket_real(trace, -1), curve.q),
                  scale_add(trace, rates, crocket_real(trace, 1), curve.q), rates, curve.bend};
}

/* As reals. The suspect is -1 if there is none. */
typedef struct {
    crocket_scalar may_rest, tolerance, suspect;
} held_terms;

static crocket_scalar real_or(crocket_trace *trace, crocket_scalar given, double otherwise) {
    return given.trace ? crocket_cast(given, CROCKET_REAL) : crocket_real(trace, otherwise);
}

/* Declares the function's input for held objects, whose check against the scene is apart. */
static collision_model read_held_model(collision_model *model) {
    crocket_trace *trace = model->trace;
    const held_terms *terms = (held_terms *)crocket_input(trace, "held_terms", 3).at;
    collision_model held =
        held_objects(model, crocket_cast(terms->may_rest, CROCKET_BOOL), terms->tolerance);
    crocket_scalar is_narrowed = crocket_less_equal(crocket_real(trace, 0), terms->suspect);
    held.scene.first_row =
        crocket_add(held.scene.first_row, crocket_cast(terms->suspect, CROCKET_U32));
    held.scene.count = crocket_select(is_narrowed, crocket_u32(trace, 1), held.scene.count);
    held.scene_margin = crocket_mul_add(crocket_cast(is_narrowed, CROCKET_REAL),
                                        crocket_real(trace, NEARLY_TOUCHING), held.scene_margin);
    FOR_EACH_CLUSTER (c, model)
        c->ignores_scene |= c->grip != NOT_HELD;
    return held;
}

static verdict hits_world(posture at, const collision_model *model, verdict so_far) {
    at.model = model;
    return hits_assets(&at, model->scene, hits_scene(&at, model->scene, so_far));
}

static void piece_check(crocket_trace *trace, void *context) {
    const planner *p = context;
    piece curve = {.q = crocket_input(trace, "q", p->n)};
    curve.step = crocket_input(trace, "step", p->n);
    if (p->has_curves)
        curve.bend = crocket_input(trace, "bend", p->n);
    crocket_scalar is_hasty = crocket_cast(crocket_input(trace, "haste", 1).at[0], CROCKET_BOOL);
    collision_model model = read_collision_model(trace, read_scene(trace), p->moving);
    read_margins(&model);
    leave_out_fixed_links(&model);
    thicken(&model);
    crocket_scalar slack = rounding_slack(trace, curve.q), one = crocket_real(trace, 1);
    collision_model held = is_holding(trace) ? read_held_model(&model) : model;
    held.scene_margin = crocket_add(held.scene_margin, slack);
    model.scene_margin = crocket_add(model.scene_margin, slack);
    model.self_margin = crocket_add(model.self_margin, slack);

    const edge envelope = envelope_of(trace, curve), tangent = {trace, .step = curve.step};
    crocket_body bodies = crocket_bodies(trace, curve.q);
    posture at = {&model,
                  poses_on_demand(trace, bodies),
                  body_twists(&tangent, bodies, curve.q, one),
                  bound_motion(&model, &envelope),
                  one,
                  is_hasty};
    verdict found = no_hit(trace);
    found.hit = crocket_not(is_valid_configuration(trace, curve.q));
    found.doubt = crocket_not(are_moderate(trace, envelope.step));
    if (is_given(trace, "level"))
        found = either(found, tilts_too_far(&at, &envelope));
    found = hits_itself(&at, hits_scene(&at, model.scene, found));
    found = hits_assets(&at, model.scene, found);
    if (is_holding(trace))
        found = hits_world(at, &held, found);

    crocket_port port =
        crocket_declare(trace, "outcome", CROCKET_OUTPUT, CROCKET_U32, (crocket_shape){0});
    crocket_store(port, crocket_u32(trace, 0),
                  crocket_select(found.hit, crocket_u32(trace, IS_HIT),
                                 crocket_cast(found.doubt, CROCKET_U32)));
}

crocket_function trace_piece_check(planner *p) {
    frames_named(p->trace, "level"); /* so that a wrong name is not reported as the function's */
    return crocket_function_trace(p->trace, "check_piece", piece_check, p);
}

verdict check_piece(const planner *p, piece curve) {
    crocket_trace *trace = p->trace;
    crocket_array zeros = crocket_zeros(trace, p->n);
    crocket_scalar haste = crocket_real(trace, curve.is_hasty);
    crocket_argument arguments[7] = {{"q", curve.q},
                                     {"step", curve.step.count ? curve.step : zeros},
                                     {"haste", CROCKET_ALL(haste)}},
                     *next = arguments + 3;
    if (p->has_curves || curve.bend.count)
        *next++ = (crocket_argument){"bend", curve.bend.count ? curve.bend : zeros};
    held_terms terms = {real_or(trace, curve.may_rest, 0), p->rest_tolerance,
                        real_or(trace, curve.suspect, -1)};
    if (is_holding(trace))
        *next++ = (crocket_argument){"held_terms", CROCKET_ALL(terms)};
    if (p->level)
        *next++ =
            (crocket_argument){"level", crocket_array_view((void *)p->level, sizeof *p->level)};
    crocket_scalar code =
        crocket_result(trace, crocket_function_call(p->piece_check, arguments, NULL), "outcome", 1)
            .at[0];
    return (verdict){crocket_equal(code, crocket_u32(trace, IS_HIT)),
                     crocket_less(crocket_u32(trace, IS_PROVED), code)};
}

piece straight_piece(const planner *p, crocket_array from, crocket_array to, crocket_scalar begin,
                     crocket_scalar end) {
    crocket_trace *trace = p->trace;
    crocket_scalar half = crocket_mul(crocket_sub(end, begin), crocket_real(trace, 0.5));
    crocket_array whole = step_between(trace, from, to);
    return (piece){scale_add(trace, whole, crocket_add(begin, half), from), .is_hasty = true,
                   .step = scale_add(trace, whole, half, crocket_zeros(trace, p->n))};
}
