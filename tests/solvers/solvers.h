/* Three small solvers, each one kernel, written with the public tracing calls alone. The tests and
 * bench/solvers/ share them. A trace function's context is its size; the robot plays no part. */
#pragma once

#include <crocket/linalg.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The full sizes: those of an arm's planner, and of a humanoid's contacts and controller. */
enum { TREE_NODES = 4096, TREE_COORDINATES = 7 };
enum { NEWTON_UNKNOWNS = 49, NEWTON_MOST_ROWS = 128, NEWTON_ITERATIONS = 4 };
enum { RICCATI_STATES = 86, RICCATI_CONTROLS = 43, RICCATI_HORIZON = 16 };

/* ---- tree.c: seed, root -> parents, nodes ---- */

typedef struct {
    unsigned nodes, coordinates;
} tree_size;

#define TREE_STEP 0.25 /* the longest edge */

crocket_trace_function trace_tree;
extern tree_size full_tree, small_tree;

/* ---- newton.c: rows, M, f, J, D, b -> x, violation ---- */

typedef struct {
    unsigned unknowns, most_rows, iterations;
} newton_size;

crocket_trace_function trace_newton;
extern newton_size full_newton, small_newton;

/* ---- riccati.c: A, B, Q, R -> K, P ---- */

typedef struct {
    unsigned states, controls, horizon;
} riccati_size;

crocket_trace_function trace_riccati;
extern riccati_size full_riccati, small_riccati;

/* ---- samples.c ---- */

typedef enum {
    SAMPLE_SIGNED,        /* from -1 to 1 */
    SAMPLE_POSITIVE,      /* from 1 to 10 */
    SAMPLE_SMALL,         /* matrices whose norm is about 0.1 */
    SAMPLE_NEAR_IDENTITY, /* the identity plus such a matrix */
    SAMPLE_DEFINITE,      /* symmetric and positive definite */
} sample_kind;

enum { SAMPLE_PROBLEMS = 4 };

/* Declares an input of `count` matrices, and suggests samples of it. */
crocket_port sampled_port(crocket_trace *trace, const char *name, sample_kind kind, size_t count,
                          size_t rows, size_t columns);

/* The same for one matrix, which it also loads. */
crocket_matrix sampled_matrix(crocket_trace *trace, const char *name, sample_kind kind, size_t rows,
                              size_t columns);

/* An input of one u32, with samples from a quarter of `most` to all of it. */
crocket_scalar sampled_count(crocket_trace *trace, const char *name, unsigned most);

#ifdef __cplusplus
}
#endif
