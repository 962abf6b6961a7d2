/* How much of a straight line is free. Its pieces are checked side by side. */
#include "frontend/algorithms/planning/search.h"

/* t = e u + (1 - e) u^2, for u = k / PIECES. It ends at exactly 1. */
crocket_scalar start_of_piece(crocket_scalar k, crocket_scalar evenness) {
    crocket_scalar one = crocket_like(evenness, 1),
                   u = crocket_mul(crocket_cast(k, CROCKET_REAL),
                                   crocket_like(evenness, 1.0 / PIECES));
    return crocket_mul(u, crocket_mul_add(evenness, crocket_sub(one, u), u));
}

line_proof prove_line(const planner *p, crocket_array from, crocket_array to,
                      crocket_scalar evenness) {
    crocket_trace *trace = p->trace;
    crocket_scalar zero = crocket_u32(trace, 0), one = crocket_u32(trace, 1);

    /* Bit k is a doubt in piece k, and the bit above them all is a hit in any. */
    crocket_matrix bits = crocket_matrix_new(trace, CROCKET_U32, PIECES, 1);
    crocket_scalar k = crocket_each(crocket_u32(trace, PIECES));
    crocket_scalar begin = start_of_piece(k, evenness),
                   end = start_of_piece(crocket_add(k, one), evenness);
    verdict found = check_piece(p, straight_piece(p, from, to, begin, end));
    crocket_write(bits, k, zero,
                  crocket_or(crocket_shift_left(crocket_cast(found.doubt, CROCKET_U32), k),
                             crocket_select(found.hit, crocket_u32(trace, 1 << PIECES), zero)));
    crocket_each_end(trace);

    crocket_scalar all = zero;
    for (uint32_t i = 0; i < PIECES; i++)
        all = crocket_or(all, crocket_read(bits, crocket_u32(trace, i), zero));
    return (line_proof){crocket_min(crocket_lowest_bit(all), crocket_u32(trace, PIECES)),
                        crocket_less_equal(crocket_u32(trace, 1 << PIECES), all)};
}
