/* Whether a straight line of configurations is free: proved for every point, or at samples. */
#include "frontend/algorithms/collision/hits.h"

typedef struct {
    crocket_scalar is_free, free_fraction;
} edge_answer;

/* ---- The proof ----
 * A round checks a row of equal pieces, from where the proof has got to. If one is in doubt, the
 * next round starts there with shorter pieces, and otherwise it goes on with longer ones. */

enum {
    TICKS = 1 << 23, /* in an edge, so that a float holds the middle of any piece */
    MOST_PIECES = 32,
    MOST_ROUNDS = 1024,
    ZOOM = 4,
    FRACTION_TICKS = TICKS >> 14, /* how closely a first hit is found */
    SCENE_PARTS = 3,
    LEAST_PART = 4, /* obstacles */
};

/* In metres: the bound on any point's travel for which an edge gets one more piece. */
static const double piece_travel = 0.1;

/* In metres, far beyond any robot's, so that no square of a bound overflows. */
static const double longest_travel = 1e7;

typedef struct {
    const collision_model *model;
    const edge *line;
    const motion_bounds *bounds;
    crocket_scalar pieces; /* in a row */
    bool wants_fraction;
} proof;

/* In ticks. */
typedef struct {
    crocket_scalar begin, width;
} row;

static crocket_scalar start_of(row pieces, crocket_scalar piece) {
    return crocket_min(crocket_mul_add(piece, pieces.width, pieces.begin),
                       crocket_like(piece, TICKS));
}

static crocket_scalar part_of_edge(crocket_scalar ticks, double scale) {
    crocket_scalar real = crocket_cast(ticks, CROCKET_REAL);
    return crocket_mul(real, crocket_like(real, scale / TICKS));
}

static crocket_scalar scene_parts(scene_view scene) {
    return crocket_min(divided_up(scene.count, crocket_like(scene.count, LEAST_PART)),
                       crocket_like(scene.count, SCENE_PARTS));
}

/* So that more lanes have work, a piece is checked in parts: each has a share of the obstacles, and
 * the last has the robot itself. */
static verdict check_part(const posture *at, crocket_scalar part) {
    scene_view scene = at->model->scene;
    crocket_scalar parts = scene_parts(scene), is_in_scene = crocket_less(part, parts);
    crocket_scalar share = divided_up(scene.count, parts),
                   first = crocket_min(crocket_mul(part, share), scene.count);
    scene.first_row = crocket_add(scene.first_row, first);
    scene.count = crocket_min(crocket_sub(scene.count, first), share);
    verdict found = hits_scene(at, scene, no_hit(at->model->trace));
    verdict own = hits_itself(at, (verdict){is_in_scene, found.doubt});
    found = (verdict){crocket_select(is_in_scene, found.hit, own.hit), own.doubt};
    return hits_assets(at, scene, found); /* last, when fewer registers are in use */
}

/* The first piece that is not proved, or else the count of pieces. Any hit comes first, unless the
 * fraction is wanted. */
typedef struct {
    crocket_scalar piece, is_hit, is_unproved;
} finding;

static finding check_row(const proof *p, row pieces) {
    const collision_model *model = p->model;
    crocket_trace *trace = model->trace;
    crocket_scalar one = crocket_u32(trace, 1),
                   left = crocket_sub(crocket_u32(trace, TICKS), pieces.begin),
                   count = crocket_min(divided_up(left, pieces.width), p->pieces);
    bool has_pairs = model->pairs.count || model->shape_pairs.count;
    crocket_scalar parts = crocket_add(scene_parts(model->scene), crocket_u32(trace, has_pairs));

    /* The minimum changes nothing, but tells the tuner how many lanes can be of use. */
    crocket_scalar index = crocket_map(
                       crocket_min(crocket_mul(count, parts),
                                   crocket_u32(trace, MOST_PIECES * (SCENE_PARTS + 1)))),
                   part = crocket_div(index, count),
                   piece = crocket_sub(index, crocket_mul(part, count));
    crocket_scalar low = start_of(pieces, piece), high = start_of(pieces, crocket_add(piece, one));
    posture at = on_edge(model, p->line, p->bounds, part_of_edge(crocket_add(low, high), 0.5),
                         part_of_edge(crocket_sub(high, low), 0.5));
    verdict found = check_part(&at, part);
    /* The bits of the key, from the top: only a doubt (if hits come first), the piece, only a
     * doubt.
     */
    crocket_scalar key = crocket_add(piece, piece),
                   of_doubt = crocket_u32(trace, p->wants_fraction ? 1 : 2 * MOST_PIECES + 1);
    key = crocket_select(
        found.hit, key,
        crocket_select(found.doubt, crocket_add(key, of_doubt), crocket_u32(trace, UINT32_MAX)));
    key = crocket_reduce_min(key, (crocket_array){0});

    crocket_scalar is_unproved = crocket_less(key, crocket_u32(trace, UINT32_MAX));
    piece = crocket_and(crocket_shift_right(key, one), crocket_u32(trace, MOST_PIECES - 1));
    return (finding){crocket_select(is_unproved, piece, count),
                     crocket_equal(crocket_and(key, one), crocket_u32(trace, 0)), is_unproved};
}

/* After a hit, the first contact is in that piece. After a doubt near the end, all that is left
 * fits in one row of still shorter pieces. */
static row next_row(const proof *p, row pieces, finding found) {
    crocket_scalar begin = start_of(pieces, found.piece), ticks = crocket_like(begin, TICKS),
                   zoom = crocket_like(begin, ZOOM), width = pieces.width;
    crocket_scalar longer = crocket_min(crocket_mul(width, zoom), divided_up(ticks, p->pieces));
    crocket_scalar shorter = crocket_min(
        divided_up(width, zoom),
        divided_up(crocket_select(found.is_hit, width, crocket_sub(ticks, begin)), p->pieces));
    return (row){begin, crocket_select(found.is_unproved, shorter, longer)};
}

/* No point of the robot goes further, on the whole edge. */
static crocket_scalar furthest_travel(const collision_model *model, const motion_bounds *bounds,
                                      crocket_scalar *is_valid) {
    crocket_scalar furthest = crocket_real(model->trace, 0), sum = furthest;
    FOR_EACH_CLUSTER (c, model) {
        furthest = crocket_max(furthest, speed_bound(bounds, c->body));
        sum = crocket_add(sum, speed_bound(bounds, c->body)); /* unlike a maximum, keeps a NaN */
    }
    *is_valid = crocket_and(*is_valid, is_between(0, sum, longest_travel));
    return furthest;
}

static edge_answer prove(collision_model *model, const edge *line) {
    crocket_trace *trace = model->trace;
    thicken(model);
    proof p = {model, line, bound_motion(model, line),
               .wants_fraction = crocket_trace_switch(trace, "fraction")};
    crocket_scalar is_valid = model->is_valid, zero = crocket_u32(trace, 0),
                   one = crocket_u32(trace, 1), ticks = crocket_u32(trace, TICKS);
    crocket_scalar travel = furthest_travel(model, p.bounds, &is_valid);
    p.pieces =
        crocket_cast(crocket_mul(travel, crocket_real(trace, 1 / piece_travel)), CROCKET_U32);
    p.pieces = crocket_add(crocket_min(p.pieces, crocket_u32(trace, MOST_PIECES - 1)), one);

    row pieces = {zero, divided_up(ticks, p.pieces)};
    crocket_loop(unless(crocket_not(is_valid), crocket_u32(trace, MOST_ROUNDS)),
                 CROCKET_ALL(pieces));
    finding found = check_row(&p, pieces);
    crocket_scalar is_shortest = crocket_equal(pieces.width, one),
                   is_located =
                       crocket_less_equal(pieces.width, crocket_u32(trace, FRACTION_TICKS));
    pieces = next_row(&p, pieces, found);
    /* With nothing proved yet, it is still open whether the start is free. */
    is_located = crocket_and(is_located, crocket_less(zero, pieces.begin));
    crocket_scalar fails =
        crocket_or(p.wants_fraction ? crocket_and(found.is_hit, is_located) : found.is_hit,
                   crocket_and(found.is_unproved, is_shortest));
    crocket_loop_end_if(crocket_or(fails, crocket_equal(pieces.begin, ticks)), CROCKET_ALL(pieces));

    return (edge_answer){crocket_equal(pieces.begin, ticks),
                         crocket_select(crocket_less(zero, pieces.begin),
                                        part_of_edge(pieces.begin, 1), crocket_real(trace, -1))};
}

/* ---- Samples ---- */

enum { MOST_SAMPLES = 1 << 20 };

/* The fewest steps, at least one, in none of which a joint moves further than the resolution. */
static crocket_scalar steps_by_resolution(collision_model *model, const edge *line) {
    crocket_trace *trace = model->trace;
    crocket_scalar resolution =
        further_input(trace, "resolution", CROCKET_REAL, (crocket_shape){0}, 0.1).at[0];
    crocket_scalar zero = crocket_real(trace, 0), longest = zero;
    for (int j = 0; crocket_robot_joint(crocket_trace_robot(trace), j); j++)
        longest = crocket_max(longest, joint_travel(line, j));
    crocket_scalar ratio = crocket_div(longest, resolution),
                   whole = crocket_cast(ratio, CROCKET_U32), one = crocket_u32(trace, 1);
    crocket_scalar is_usable = crocket_and(crocket_less(zero, resolution),
                                           crocket_less(ratio, crocket_real(trace, MOST_SAMPLES)));
    model->is_valid = crocket_and(model->is_valid, is_usable);
    whole = crocket_add(
        whole, crocket_cast(crocket_less(crocket_cast(whole, CROCKET_REAL), ratio), CROCKET_U32));
    return crocket_select(is_usable, crocket_max(whole, one), one);
}

static crocket_scalar fraction_of(crocket_scalar step, crocket_scalar steps) {
    return crocket_div(crocket_cast(step, CROCKET_REAL), crocket_cast(steps, CROCKET_REAL));
}

static edge_answer sample(collision_model *model, const edge *line) {
    crocket_trace *trace = model->trace;
    crocket_scalar one = crocket_u32(trace, 1);
    crocket_scalar steps =
        is_given(trace, "samples")
            ? crocket_u32(trace, crocket_trace_count(trace, "samples", 2, MOST_SAMPLES, 2) - 1)
            : steps_by_resolution(model, line);
    crocket_scalar step = crocket_map(crocket_add(steps, one));
    crocket_scalar hit = crocket_reduce_any(
        collides(model, configuration_at(line, fraction_of(step, steps))), CROCKET_ALL(step));
    crocket_scalar last_free =
        crocket_select(crocket_cast(step, CROCKET_BOOL), fraction_of(crocket_sub(step, one), steps),
                       crocket_real(trace, -1));
    return (edge_answer){crocket_not(hit), crocket_select(hit, last_free, crocket_real(trace, 1))};
}

void trace_collision_edges(crocket_trace *trace, void *context) {
    (void)context;
    crocket_array from = crocket_configuration_input(trace, "q_from"),
                  to = crocket_configuration_input(trace, "q_to");
    collision_model model = read_checked_model(trace);
    read_margins(&model);
    model.is_valid = crocket_and(model.is_valid, crocket_and(is_valid_configuration(trace, from),
                                                             is_valid_configuration(trace, to)));
    bool by_resolution = crocket_trace_switch(trace, "resolution"),
         by_count = is_given(trace, "samples");
    if (by_resolution && by_count)
        crocket_trace_fail(trace, CROCKET_BAD_USAGE,
                           "collision_edges takes \"samples\" or \"resolution\", but not both");
    edge line = edge_between(trace, from, to);
    edge_answer answer = by_resolution || by_count ? sample(&model, &line) : prove(&model, &line);
    output_free(trace, answer.is_free);
    if (!crocket_trace_switch(trace, "fraction"))
        return;
    refuse_derivative(trace, "free_fraction",
                      "free_fraction has no derivative, since it moves in steps");
    crocket_shaped_output(trace, "free_fraction", (crocket_shape){0},
                          CROCKET_ALL(answer.free_fraction));
}
