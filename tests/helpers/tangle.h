/* The generator of random traces. Values are kept in a pool per domain. Each move takes some at
 * random and adds its results, which stay between -4 and 4 or so, and the newest are output. */
#pragma once

#include "helpers.h"

#include <crocket/function.h>

enum { PLAIN, JOINTS, TREE, DOMAINS, WIDTH = 3, MOST_MATRICES = 12, FUNCTIONS = 3 };

/* What the end of a region restores. */
typedef struct {
    uint32_t pool_counts[DOMAINS];
    int depth;
    bool may_store;
    int matrix_count;
    unsigned readable, writable; /* sets of matrices */
} tangle_scope;

typedef struct tangle {
    crocket_trace *trace;
    uint64_t seed;
    crocket_domain domains[DOMAINS];
    int counts[DOMAINS];
    VECTOR(crocket_scalar) pools[DOMAINS];
    crocket_port log; /* an output of WIDTH, all set at the start */
    tangle_scope scope;

    /* Of random_solver.c, which adds its own moves. */
    void (*other_move)(struct tangle *t);
    crocket_matrix matrices[MOST_MATRICES];
    crocket_function functions[FUNCTIONS];
    int function_count;
    bool inlines;
} tangle;

/* ---- random_trace.c ---- */

/* After `trace`, `seed` and the other inputs are set: declares the input q and the output log. */
void begin_tangle(tangle *t, int tree_items);
void random_move(tangle *t);

/* Outputs some values of each domain. */
void end_tangle(tangle *t);

int below(tangle *t, int count);
crocket_scalar any(tangle *t, int domain);
crocket_scalar mix(tangle *t, int domain, crocket_scalar with);
crocket_scalar whole_number(tangle *t, int domain, double scale);
void keep(tangle *t, int domain, crocket_scalar x);

/* Around the moves in a region. */
tangle_scope enter_scope(tangle *t);
void leave_scope(tangle *t, tangle_scope outside);

/* ---- random_solver.c ---- */

typedef struct {
    uint64_t seed;
    bool inlines; /* where it could call a function, which changes no result */
} solver_recipe;

/* A seeded tangle that also has matrices, nested eaches, branches, calls, loops that carry fields,
 * exp, log, random numbers, probes and suggested blocks. The context is a solver_recipe. */
crocket_trace_function trace_random_solver;
const crocket_kernel *random_solver_kernel(const crocket_robot *robot, uint64_t seed,
                                           const char *settings);
