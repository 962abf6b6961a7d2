/* The backward sweep of a linear-quadratic regulator, for x_next = A_t x + B_t u and the cost
 * x'Q x + u'R u. It gives the gains of u = -K_t x, and the cost x'P x from the first step on. */
#include "solvers.h"

riccati_size full_riccati = {RICCATI_STATES, RICCATI_CONTROLS, RICCATI_HORIZON},
             small_riccati = {17, 8, 2};

static crocket_matrix reals(crocket_trace *trace, unsigned rows, unsigned columns) {
    return crocket_matrix_new(trace, CROCKET_REAL, rows, columns);
}

/* Where step t begins, in a port with one such matrix for each step. */
static crocket_scalar start_of(crocket_scalar t, crocket_matrix matrix) {
    return crocket_mul(t, crocket_like(t, matrix.rows * matrix.columns));
}

void trace_riccati(crocket_trace *trace, void *context) {
    const riccati_size *size = context;
    const unsigned n = size->states, m = size->controls, steps = size->horizon;
    const crocket_port all_A = sampled_port(trace, "A", SAMPLE_NEAR_IDENTITY, steps, n, n),
                       all_B = sampled_port(trace, "B", SAMPLE_SMALL, steps, n, m),
                       Q = sampled_port(trace, "Q", SAMPLE_DEFINITE, 1, n, n),
                       R = sampled_port(trace, "R", SAMPLE_DEFINITE, 1, m, m),
                       all_K = crocket_declare(trace, "K", CROCKET_OUTPUT, CROCKET_REAL,
                                               (crocket_shape){3, .extent = {steps, m, n}});
    const crocket_matrix P = reals(trace, n, n), A = reals(trace, n, n), B = reals(trace, n, m),
                         PA = reals(trace, n, n), PB = reals(trace, n, m), G = reals(trace, m, n),
                         H = reals(trace, m, m), K = reals(trace, m, n);
    const crocket_scalar zero = crocket_u32(trace, 0);
    crocket_matrix_load(trace, P, Q, zero);

    const crocket_scalar round = crocket_loop(crocket_u32(trace, steps), (crocket_array){0}),
                         t = crocket_sub(crocket_u32(trace, steps - 1), round);
    crocket_matrix_load(trace, A, all_A, start_of(t, A));
    crocket_matrix_load(trace, B, all_B, start_of(t, B));
    crocket_matrix_load(trace, H, R, zero);
    crocket_multiply(trace, PA, CROCKET_PRODUCT(P, A));
    crocket_multiply(trace, PB, CROCKET_PRODUCT(P, B));

    /* K = H^-1 G, where H = R + B'P B and G = B'P A. */
    crocket_multiply(trace, H, CROCKET_PRODUCT(B, PB, .transpose_a = true, .plus = H));
    crocket_multiply(trace, G, CROCKET_PRODUCT(B, PA, .transpose_a = true));
    crocket_ldl(trace, H);
    crocket_ldl_solve(trace, K, H, G);
    crocket_matrix_store(trace, all_K, start_of(t, K), K);

    /* P = Q + A'P A - G'K. */
    crocket_matrix_load(trace, P, Q, zero);
    crocket_multiply(trace, P, CROCKET_PRODUCT(A, PA, .transpose_a = true, .plus = P));
    crocket_multiply(trace, P,
                     CROCKET_PRODUCT(G, K, .transpose_a = true, .negate = true, .plus = P));
    crocket_loop_end(trace, (crocket_array){0});
    crocket_matrix_output(trace, "P", P);
}
