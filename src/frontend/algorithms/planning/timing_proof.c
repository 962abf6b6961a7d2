/* Proofs that a curve is free, by pieces that shrink where there is doubt. */
#include "frontend/algorithms/planning/timing.h"

enum { SPAN_CHECKS = 12 };

/* All widths are powers of two, so the pieces join exactly. */
static const double least_width = 0x1p-20;

crocket_scalar is_curve_free(const planner *p, curve_part *part, const void *context,
                             unsigned most_checks, crocket_scalar is_needless) {
    crocket_trace *trace = p->trace;
    crocket_scalar one = crocket_real(trace, 1);
    struct {
        crocket_scalar begin, width, growth;
    } next = {as_real(is_needless), one, one};
    crocket_loop(unless(is_needless, crocket_u32(trace, most_checks)), CROCKET_ALL(next));
    crocket_suggest_rounds(trace, 1.5);
    crocket_scalar end = crocket_min(crocket_add(next.begin, next.width), one);
    verdict found = check_piece(p, part(context, next.begin, end));
    next.begin = crocket_select(found.doubt, next.begin, end);
    next.width = at_least(
        crocket_mul(next.width, crocket_select(found.doubt, crocket_real(trace, 0.5), next.growth)),
        least_width);
    next.growth = crocket_select(found.doubt, one, crocket_real(trace, 2));
    crocket_loop_end_if(crocket_or(found.hit, crocket_equal(next.begin, one)), CROCKET_ALL(next));
    return crocket_equal(next.begin, one);
}

typedef struct {
    const planner *p;
    crocket_array from, to;
    crocket_scalar part, width;
} line_part;

static piece piece_of_line(const void *context, crocket_scalar begin, crocket_scalar end) {
    const line_part *line = context;
    return straight_piece(line->p, line->from, line->to,
                          crocket_mul(crocket_add(line->part, begin), line->width),
                          crocket_mul(crocket_add(line->part, end), line->width));
}

crocket_scalar is_part_free(const planner *p, crocket_array from, crocket_array to,
                            crocket_scalar part, crocket_scalar parts, unsigned most_checks,
                            crocket_scalar is_needless) {
    line_part line = {p, from, to, as_real(part),
                      crocket_div(crocket_real(p->trace, 1), as_real(parts))};
    return is_curve_free(p, piece_of_line, &line, most_checks, is_needless);
}

typedef struct {
    const motion *m;
    crocket_scalar span;
} spline_span;

/* The second derivative is linear, and so greatest at an end. */
static piece piece_of_span(const void *context, crocket_scalar begin, crocket_scalar end) {
    const spline_span *on = context;
    crocket_trace *trace = on->m->limits->trace;
    crocket_scalar half = times(crocket_sub(end, begin), 0.5);
    spline_point middle = spline_at(on->m, on->span, crocket_add(begin, half));
    crocket_array bend = crocket_array_new(trace, middle.q.count);
    for (size_t c = 0; c < bend.count; c++)
        bend.at[c] =
            crocket_mul(squared(half), crocket_mul_add(crocket_abs(middle.third.at[c]), half,
                                                       crocket_abs(middle.second.at[c])));
    return (piece){.q = middle.q, .step = scaled_by(trace, middle.first, half), .bend = bend};
}

crocket_scalar is_span_free(const planner *p, const motion *m, crocket_scalar span,
                            crocket_scalar is_needless) {
    return is_curve_free(p, piece_of_span, &(spline_span){m, span}, SPAN_CHECKS, is_needless);
}
