/* The moves that solvers make. Inside an each, a move may read the matrices from outside but the
 * one that the each writes, and may write only those of its own round. */
#include "tangle.h"

#include <crocket/random.h>

enum { MOVES = 14, TREE_ITEMS = 5, MOST_DEPTH = 3, MANY = 37 /* more than a warp */ };

static crocket_scalar u32(const tangle *t, uint32_t value) {
    return crocket_u32(t->trace, value);
}

static crocket_scalar at_most(tangle *t, uint32_t most) {
    if (!below(t, 3))
        return u32(t, (uint32_t)below(t, (int)most + 1));
    return crocket_min(whole_number(t, PLAIN, 2.0 * most), u32(t, most));
}

static void some_moves(tangle *t, int most) {
    for (int moves = 1 + below(t, most); moves > 0; moves--)
        random_move(t);
}

/* ---- Matrices ---- */

static void new_matrix(tangle *t, size_t rows, size_t columns) {
    if (t->scope.matrix_count == MOST_MATRICES)
        return;
    int m = t->scope.matrix_count++;
    t->matrices[m] = crocket_matrix_new(t->trace, CROCKET_REAL, rows, columns);
    t->scope.readable |= 1U << m;
    t->scope.writable |= 1U << m;
}

/* One of the set, or -1 if it is empty. */
static int some_matrix(tangle *t, unsigned set) {
    int m = below(t, MOST_MATRICES);
    while (set && !(set >> m & 1))
        m = (m + 1) % MOST_MATRICES;
    return set ? m : -1;
}

/* The tracer refuses a constant that is out of range. */
static crocket_scalar allowed(const tangle *t, crocket_scalar index, uint32_t count) {
    return crocket_is_known(index, NULL) ? crocket_min(index, u32(t, count - 1)) : index;
}

/* Mostly near the corner, so that accesses meet, and sometimes out of range. */
static void access_element(tangle *t, bool writes) {
    int m = some_matrix(t, writes ? t->scope.writable : t->scope.readable);
    if (m < 0)
        return;
    crocket_scalar row = at_most(t, below(t, 4) ? 1 : t->matrices[m].rows);
    crocket_scalar column = at_most(t, below(t, 4) ? 1 : t->matrices[m].columns);
    row = allowed(t, row, t->matrices[m].rows);
    column = allowed(t, column, t->matrices[m].columns);
    if (writes)
        crocket_write(t->matrices[m], row, column, any(t, PLAIN));
    else
        keep(t, PLAIN, crocket_add(crocket_read(t->matrices[m], row, column), any(t, PLAIN)));
}

static void own_matrix(tangle *t) {
    static const crocket_type types[] = {CROCKET_U32, CROCKET_F32, CROCKET_F64};
    crocket_type type = types[below(t, COUNT_OF(types))];
    crocket_matrix typed = crocket_matrix_new(t->trace, type, 2, 1);
    crocket_scalar row = at_most(t, 1);
    crocket_write(typed, row, u32(t, 0), crocket_cast(whole_number(t, PLAIN, 5), type));
    keep(t, PLAIN, crocket_read(typed, at_most(t, 1), u32(t, 0)));
    new_matrix(t, 2 + (size_t)below(t, 3), WIDTH);
    access_element(t, true);
}

/* ---- Calls ---- */

static void call_on_scalars(tangle *t) {
    crocket_function function = t->functions[below(t, t->function_count)];
    crocket_scalar x[WIDTH];
    for (int i = 0; i < WIDTH; i++)
        x[i] = below(t, 4) ? any(t, PLAIN) : crocket_real(t->trace, below(t, 2));
    const crocket_argument arguments[] = {{"x", CROCKET_ALL(x)}, {0}};
    crocket_results results = t->inlines ? crocket_function_inline(function, arguments)
                                         : crocket_function_call(function, arguments, NULL);
    crocket_array out = crocket_result(t->trace, results, below(t, 2) ? "y" : "log", WIDTH);
    keep(t, PLAIN, out.at[below(t, WIDTH)]);
}

/* From a row of another matrix if there is one, and otherwise from scalars. */
static void call_into_row(tangle *t, crocket_matrix to, crocket_scalar row) {
    crocket_function function = t->functions[below(t, t->function_count)];
    int m = some_matrix(t, t->scope.readable);
    crocket_row_argument rows[] = {{"y", to, row}, {0}, {0}};
    crocket_scalar x[WIDTH] = {any(t, PLAIN), crocket_real(t->trace, 1), crocket_real(t->trace, 0)};
    crocket_argument scalars[] = {{"x", CROCKET_ALL(x)}, {0}};
    if (m >= 0 && t->matrices[m].columns == WIDTH && t->matrices[m].id != to.id) {
        rows[1] = (crocket_row_argument){"x", t->matrices[m], at_most(t, t->matrices[m].rows - 1)};
        scalars[0].name = NULL;
    }
    crocket_function_call(function, scalars, rows);
}

static void call(tangle *t) {
    int m = some_matrix(t, t->scope.writable);
    if (m >= 0 && t->matrices[m].columns == WIDTH && !below(t, 3))
        call_into_row(t, t->matrices[m], at_most(t, t->matrices[m].rows - 1));
    else
        call_on_scalars(t);
}

/* ---- Regions ---- */

static crocket_scalar rounds_up_to(tangle *t, uint32_t most) {
    return below(t, 2) ? u32(t, most) : at_most(t, most);
}

static void suggest_blocks(tangle *t) {
    if (t->scope.depth == 1 && !below(t, 3))
        crocket_suggest_blocks(t->trace, 2 + (unsigned)below(t, 3));
}

static void update_element(tangle *t, crocket_matrix m, crocket_scalar row, crocket_scalar column) {
    keep(t, PLAIN, mix(t, PLAIN, crocket_read(m, row, column)));
    crocket_write(m, row, column, t->pools[PLAIN].at[t->pools[PLAIN].count - 1]);
}

/* Fills a row of the matrix: with an each or a loop over its columns, with a call, or in part. */
static void update_row(tangle *t, crocket_matrix m, crocket_scalar row) {
    int kind = below(t, 4);
    if (kind == 0 && t->function_count && m.columns == WIDTH) {
        call_into_row(t, m, row);
    } else if (kind == 1) {
        update_element(t, m, row, allowed(t, at_most(t, m.columns), m.columns));
    } else {
        crocket_scalar count = rounds_up_to(t, m.columns);
        crocket_scalar column =
            kind == 2 ? crocket_loop(count, (crocket_array){0}) : crocket_each(count);
        tangle_scope outside = enter_scope(t);
        t->scope.writable = 0;
        t->scope.may_store = false;
        keep(t, PLAIN, column);
        some_moves(t, 2);
        update_element(t, m, row, column);
        leave_scope(t, outside);
        if (kind == 2)
            crocket_loop_end(t->trace, (crocket_array){0});
        else
            crocket_each_end(t->trace);
    }
}

static void each(tangle *t) {
    int m = some_matrix(t, t->scope.writable);
    if (m < 0)
        return;
    crocket_scalar first = at_most(t, 1);
    crocket_scalar round = crocket_each(rounds_up_to(t, t->matrices[m].rows - 1));
    tangle_scope outside = enter_scope(t);
    t->scope.readable &= ~(1U << m);
    t->scope.writable = 0;
    t->scope.may_store = false;
    suggest_blocks(t);
    keep(t, PLAIN, round);
    some_moves(t, 3);
    update_row(t, t->matrices[m], crocket_add(first, round));
    if (outside.may_store && below(t, 2))
        crocket_store(t->log, round, any(t, PLAIN));
    leave_scope(t, outside);
    crocket_each_end(t->trace);
}

/* A search with many rounds, which lanes and blocks can share. */
static void search(tangle *t) {
    crocket_scalar round = crocket_map(rounds_up_to(t, MANY));
    tangle_scope outside = enter_scope(t);
    t->scope.writable = 0;
    t->scope.may_store = false;
    suggest_blocks(t);
    keep(t, PLAIN, round);
    int m = some_matrix(t, t->scope.readable);
    if (m >= 0)
        keep(t, PLAIN, crocket_read(t->matrices[m], round, u32(t, 0)));
    some_moves(t, 3);
    crocket_scalar payload = any(t, PLAIN), key = any(t, PLAIN);
    leave_scope(t, outside);
    keep(t, PLAIN,
         below(t, 2) ? crocket_reduce_argmin(key, CROCKET_ALL(payload))
                     : crocket_reduce_any(crocket_less(payload, key), CROCKET_ALL(payload)));
    keep(t, PLAIN, payload);
}

/* The last of the state is over `domain`. */
static void branch_body(tangle *t, crocket_scalar state[2], int domain) {
    tangle_scope outside = enter_scope(t);
    PUSH(test_memory, t->pools[PLAIN], state[0]);
    some_moves(t, 3);
    int changed = below(t, 2);
    state[changed] = any(t, changed ? domain : PLAIN);
    leave_scope(t, outside);
}

static void branch(tangle *t) {
    int domain = below(t, 3) ? PLAIN : JOINTS;
    crocket_scalar state[2];
    state[0] = any(t, PLAIN);
    state[1] = any(t, domain);
    if (domain != PLAIN)
        crocket_broadcast(t->domains[domain], (crocket_array){state + 1, 1});
    crocket_if(crocket_less(any(t, PLAIN), crocket_real(t->trace, 0.1)), CROCKET_ALL(state));
    branch_body(t, state, domain);
    if (below(t, 2)) {
        crocket_else(t->trace, CROCKET_ALL(state));
        branch_body(t, state, domain);
    }
    crocket_if_end(t->trace, CROCKET_ALL(state));
    keep(t, PLAIN, state[0]);
    keep(t, domain, crocket_sub(state[0], state[1]));
}

static void field_loop(tangle *t) {
    int domain = JOINTS + below(t, 2);
    crocket_scalar state[2];
    state[0] = any(t, domain);
    state[1] = any(t, PLAIN);
    crocket_broadcast(t->domains[domain], (crocket_array){state, 1});
    crocket_loop(rounds_up_to(t, 3), CROCKET_ALL(state));
    tangle_scope outside = enter_scope(t);
    keep(t, PLAIN, state[1]);
    keep(t, domain, mix(t, domain, state[0]));
    some_moves(t, 3);
    state[0] = any(t, domain);
    state[1] = any(t, PLAIN);
    leave_scope(t, outside);
    crocket_loop_end(t->trace, CROCKET_ALL(state));
    keep(t, PLAIN, state[1]);
    keep(t, domain, state[0]);
}

/* ---- The whole ---- */

static void arithmetic(tangle *t) {
    int domain = below(t, DOMAINS), kind = below(t, 5);
    crocket_scalar x = any(t, domain);
    if (kind == 0)
        crocket_probe("seen", mix(t, domain, crocket_real(t->trace, 3)));
    keep(t, domain,
         kind <= 1   ? crocket_exp(x)
         : kind == 2 ? crocket_log(crocket_add(crocket_abs(x), crocket_real(t->trace, 0.25)))
         : kind == 3 ? crocket_detach(x)
                     : crocket_random_uniform(u32(t, 7), u32(t, 1), whole_number(t, domain, 99)));
}

static void solver_move(tangle *t) {
    static void (*const regions[])(tangle *) = {each, each, search, branch, branch, field_loop};
    int kind = below(t, 14);
    if (kind < (int)COUNT_OF(regions) && t->scope.depth < MOST_DEPTH - below(t, 2))
        regions[kind](t);
    else if (kind == 6 && t->function_count)
        call(t);
    else if (kind == 7)
        own_matrix(t);
    else if (kind == 8)
        arithmetic(t);
    else
        access_element(t, kind % 2);
}

/* Without matrices, a function can give its joints to lanes. */
static void lane_move(tangle *t) {
    (t->scope.depth < MOST_DEPTH && below(t, 2) ? field_loop : arithmetic)(t);
}

/* From x, and its caller's q, to y and log. It may call the functions before it. */
static void trace_function(crocket_trace *trace, void *context) {
    tangle *caller = context;
    tangle t = {trace, hash_word(caller->seed, 1), .function_count = caller->function_count,
                .other_move = caller->function_count ? solver_move : lane_move,
                .inlines = caller->inlines};
    for (int f = 0; f < t.function_count; f++)
        t.functions[f] = caller->functions[f];
    crocket_array x = crocket_input(trace, "x", WIDTH);
    begin_tangle(&t, TREE_ITEMS);
    t.scope.depth = 2; /* so it stays small, and suggests no blocks */
    for (int i = 0; i < WIDTH; i++)
        PUSH(test_memory, t.pools[PLAIN], x.at[i]);
    if (t.function_count)
        call_on_scalars(&t);
    some_moves(&t, 5);
    for (int i = 0; i < WIDTH; i++) {
        crocket_scalar taken = any(&t, JOINTS);
        crocket_take_item(CROCKET_ALL(taken), below(&t, t.counts[JOINTS]));
        x.at[i] = crocket_sin(crocket_mul_add(taken, x.at[i], any(&t, PLAIN)));
    }
    crocket_output(trace, "y", x);
}

static void output_matrix(tangle *t, const char *name, crocket_matrix m) {
    crocket_port port = crocket_declare(t->trace, name, CROCKET_OUTPUT, CROCKET_REAL,
                                        (crocket_shape){2, {m.rows, m.columns}, false});
    crocket_scalar row = crocket_each(u32(t, m.rows)), column = crocket_each(u32(t, m.columns));
    crocket_store(port, crocket_mul_add(row, u32(t, m.columns), column),
                  crocket_read(m, row, column));
    crocket_each_end(t->trace);
    crocket_each_end(t->trace);
}

void trace_random_solver(crocket_trace *trace, void *context) {
    const solver_recipe *recipe = context;
    tangle t = {trace, recipe->seed, .other_move = solver_move, .inlines = recipe->inlines};
    begin_tangle(&t, TREE_ITEMS);
    for (int count = 1 + below(&t, FUNCTIONS); t.function_count < count; t.function_count++) {
        t.functions[t.function_count] = crocket_function_trace(trace, "part", trace_function, &t);
        below(&t, 2); /* the next function gets another seed */
    }
    new_matrix(&t, MANY, WIDTH);
    new_matrix(&t, 4, MANY);
    each(&t);
    for (int i = 0; i < MOVES; i++)
        random_move(&t);
    each(&t);
    output_matrix(&t, "tall", t.matrices[0]);
    output_matrix(&t, "wide", t.matrices[1]);
    end_tangle(&t);
}

const crocket_kernel *random_solver_kernel(const crocket_robot *robot, uint64_t seed,
                                           const char *settings) {
    return trace_kernel_with(robot, arena_printf(test_memory, "solver%u", (unsigned)seed),
                             trace_random_solver, &(solver_recipe){seed, false}, settings);
}
