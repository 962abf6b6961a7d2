/* Cubic curves, and proofs that one is free, by pieces that shrink where there is doubt. */
#include "frontend/algorithms/planning/timing.h"

cubic line_as_cubic(crocket_trace *trace, crocket_array from, crocket_array to) {
    crocket_array zeros = crocket_zeros(trace, from.count);
    return (cubic){from, step_between(trace, from, to), zeros, zeros};
}

cubic advanced(crocket_trace *trace, cubic curve, crocket_scalar s) {
    crocket_scalar half = times(s, 0.5), third = times(s, 1.0 / 3);
    crocket_array mean_slope =
        scale_add(trace, scale_add(trace, curve.third, third, curve.second), half, curve.first);
    return (cubic){
        scale_add(trace, mean_slope, s, curve.q),
        scale_add(trace, scale_add(trace, curve.third, half, curve.second), s, curve.first),
        scale_add(trace, curve.third, s, curve.second), curve.third};
}

/* The second derivative is linear, and so greatest at an end. */
static piece piece_around(crocket_trace *trace, cubic curve, crocket_scalar s,
                          crocket_scalar half) {
    cubic middle = advanced(trace, curve, s);
    crocket_array bend = crocket_array_new(trace, middle.q.count);
    for (size_t c = 0; c < bend.count; c++)
        bend.at[c] =
            crocket_mul(squared(half), crocket_mul_add(crocket_abs(middle.third.at[c]), half,
                                                       crocket_abs(middle.second.at[c])));
    return (piece){.q = middle.q, .step = scaled_by(trace, middle.first, half), .bend = bend};
}

/* As a share of the part. Widths are powers of two, so the pieces join exactly. */
static const double least_width = 0x1p-20;

/* A piece is halved after a doubt, and doubled after two proofs in a row. */
proof_result prove_curve(const planner *p, proof_task task) {
    crocket_trace *trace = p->trace;
    crocket_scalar one = crocket_real(trace, 1);
    struct {
        crocket_scalar begin, width, growth, middle;
    } next = {as_real(task.is_needless), one, one, task.first};
    crocket_loop(unless(task.is_needless, crocket_u32(trace, task.most_checks)), CROCKET_ALL(next));
    crocket_suggest_rounds(trace, 1.5);
    crocket_scalar end = crocket_min(crocket_add(next.begin, next.width), one),
                   half = times(crocket_sub(end, next.begin), 0.5);
    next.middle = crocket_add(task.first, crocket_mul(crocket_add(next.begin, half), task.width));
    piece part = piece_around(trace, task.curve, next.middle, crocket_mul(half, task.width));
    part.may_rest = task.may_rest;
    verdict found = check_piece(p, part);
    next.begin = crocket_select(found.doubt, next.begin, end);
    next.width = at_least(
        crocket_mul(next.width, crocket_select(found.doubt, crocket_real(trace, 0.5), next.growth)),
        least_width);
    next.growth = crocket_select(found.doubt, one, crocket_real(trace, 2));
    crocket_loop_end_if(crocket_or(found.hit, crocket_equal(next.begin, one)), CROCKET_ALL(next));
    return (proof_result){crocket_equal(next.begin, one), next.middle};
}
