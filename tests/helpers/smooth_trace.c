/* Each move takes some of the values and matrices in scope, and adds its results to them. Values
 * stay between -2 and 2 or so. */
#include "slopes.h"

#include <crocket/function.h>

enum { ROWS = 4, COLUMNS = 3, WIDTH = 6, MOST_MATRICES = 4, MOST_VALUES = 200, DEEPEST = 3 };

typedef struct {
    crocket_matrix matrix;
    bool is_writable;
    crocket_scalar own_row; /* if an each keeps its rounds to one row */
    bool has_own_row;
} matrix_in_scope;

/* A nested region works on a copy, so that what it adds ends with it. */
typedef struct {
    crocket_trace *trace;
    uint64_t *seed;
    crocket_port x, log;
    struct {
        crocket_scalar at[MOST_VALUES];
        uint32_t count;
    } reals, indices;
    matrix_in_scope matrices[MOST_MATRICES];
    int matrix_count, depth;
    bool may_store, has_long_loop;
} scope;

static int below(const scope *s, int count) {
    return (int)random_between(s->seed, 0, count);
}

static crocket_scalar any(const scope *s) {
    int count = (int)s->reals.count;
    crocket_scalar x = s->reals.at[count - 1 - below(s, below(s, 3) ? 3 : count)];
    return below(s, 3) ? x : crocket_neg(x);
}

/* Now and then it is out of range. */
static crocket_scalar any_index(const scope *s, uint32_t count) {
    crocket_scalar offset = crocket_u32(s->trace, (uint32_t)below(s, (int)count));
    if (!below(s, 3))
        return offset;
    crocket_scalar base = s->indices.at[below(s, (int)s->indices.count)];
    return crocket_and(crocket_add(base, offset), crocket_u32(s->trace, count > 4 ? 7 : 3));
}

static void keep(scope *s, crocket_scalar x) {
    ck_assert_uint_lt(s->reals.count, MOST_VALUES);
    s->reals.at[s->reals.count++] = x;
}

static crocket_scalar mixed(const scope *s, crocket_scalar with) {
    crocket_scalar a = any(s), b = any(s), half = crocket_real(s->trace, 0.5),
                   x = crocket_mul_add(crocket_mul(a, half), with, crocket_mul(b, half)),
                   large = crocket_mul_add(x, x, crocket_real(s->trace, 1));
    switch (below(s, 6)) {
    case 0: return crocket_exp(crocket_neg(large));
    case 1: return crocket_log(large);
    case 2: return crocket_div(with, large);
    default: return crocket_sin(x);
    }
}

static void moves(scope *s, int count);

static scope inside(const scope *s, crocket_array state) {
    scope inner = *s;
    inner.depth++;
    for (size_t i = 0; i < state.count; i++)
        keep(&inner, state.at[i]);
    return inner;
}

static void keep_all(scope *s, crocket_array values) {
    for (size_t i = 0; i < values.count; i++)
        keep(s, values.at[i]);
}

/* ---- Matrices ---- */

static matrix_in_scope *any_matrix(scope *s) {
    return &s->matrices[below(s, s->matrix_count)];
}

static crocket_scalar any_row(const scope *s, const matrix_in_scope *m) {
    return m->has_own_row ? m->own_row : any_index(s, ROWS);
}

static void add_matrix(scope *s) {
    int place = s->matrix_count < MOST_MATRICES ? s->matrix_count++ : below(s, MOST_MATRICES);
    crocket_matrix made =
        crocket_matrix_new(s->trace, CROCKET_REAL, below(s, 4) ? ROWS : 25, COLUMNS);
    s->matrices[place] = (matrix_in_scope){made, .is_writable = true};
    for (uint32_t i = 0, count = (uint32_t)below(s, 2) * ROWS * COLUMNS; i < count; i++)
        crocket_write(made, crocket_u32(s->trace, i / COLUMNS), crocket_u32(s->trace, i % COLUMNS),
                      any(s));
}

static void touch_matrix(scope *s) {
    const matrix_in_scope *m = any_matrix(s);
    crocket_scalar row = any_row(s, m), column = any_index(s, COLUMNS);
    keep(s, mixed(s, crocket_read(m->matrix, row, column)));
    if (!m->is_writable || !below(s, 3))
        return;
    column = below(s, 2) ? column : any_index(s, COLUMNS);
    crocket_write(m->matrix, row, column, below(s, 6) ? any(s) : crocket_real(s->trace, 0.5));
}

/* ---- Regions ---- */

static void advance(scope inner, crocket_array state) {
    moves(&inner, 4);
    for (size_t i = 0; i < state.count; i++)
        state.at[i] = mixed(&inner, state.at[i]);
}

/* Its count is a constant, bounded, or up to 40 with no bound known. */
static void loop(scope *s) {
    crocket_scalar state[2], n = s->indices.at[0],
                             count = crocket_u32(s->trace, 1 + (uint32_t)below(s, 3));
    state[0] = any(s);
    state[1] = any(s);
    int kind = below(s, s->has_long_loop ? 2 : 3);
    count = kind == 2 ? crocket_mul(n, crocket_u32(s->trace, 5))
            : kind    ? crocket_min(n, count)
                      : count;
    crocket_scalar round = crocket_loop(count, CROCKET_ALL(state));
    scope inner = inside(s, CROCKET_ALL(state));
    inner.has_long_loop |= kind == 2;
    inner.indices.at[inner.indices.count++] = round;
    advance(inner, CROCKET_ALL(state));
    crocket_loop_end_if(crocket_less(state[0], crocket_real(s->trace, below(s, 3) ? -9 : -0.3)),
                        CROCKET_ALL(state));
    keep_all(s, CROCKET_ALL(state));
}

static void branch(scope *s) {
    crocket_scalar value = any(s);
    crocket_if(crocket_less(any(s), crocket_real(s->trace, 0.123)), CROCKET_ALL(value));
    advance(inside(s, CROCKET_ALL(value)), CROCKET_ALL(value));
    if (below(s, 2)) {
        crocket_else(s->trace, CROCKET_ALL(value));
        advance(inside(s, CROCKET_ALL(value)), CROCKET_ALL(value));
    }
    crocket_if_end(s->trace, CROCKET_ALL(value));
    keep(s, value);
}

static scope independent_rounds(const scope *s, crocket_scalar round) {
    scope inner = inside(s, (crocket_array){0});
    inner.indices.at[inner.indices.count++] = round;
    inner.may_store = false;
    for (int m = 0; m < inner.matrix_count; m++)
        inner.matrices[m].is_writable = false;
    return inner;
}

static void each(scope *s) {
    matrix_in_scope *target = any_matrix(s);
    if (!target->is_writable || target->has_own_row)
        return;
    crocket_scalar round = crocket_each(crocket_u32(s->trace, ROWS));
    scope inner = independent_rounds(s, round);
    inner.matrices[target - s->matrices] = (matrix_in_scope){target->matrix, true, round, true};
    moves(&inner, 4);
    crocket_scalar column = any_index(&inner, COLUMNS);
    crocket_write(target->matrix, round, column, any(&inner));
    crocket_each_end(s->trace);
}

static void map(scope *s) {
    crocket_scalar round = crocket_map(crocket_u32(s->trace, 3));
    scope inner = independent_rounds(s, round);
    moves(&inner, 3);
    crocket_scalar payload = any(&inner), tilt = crocket_real(s->trace, 0.0371);
    keep(s,
         crocket_reduce_min(crocket_mul_add(crocket_cast(round, CROCKET_REAL), tilt, any(&inner)),
                            CROCKET_ALL(payload)));
    keep(s, payload);
}

/* ---- Calls ---- */

static scope first_scope(crocket_trace *trace, uint64_t *seed, int depth) {
    crocket_shape row = {.rank = 1, .extent = {WIDTH}};
    scope s = {trace,
               seed,
               crocket_declare(trace, "x", CROCKET_INPUT, CROCKET_REAL, row),
               .depth = depth,
               .may_store = true,
               .has_long_loop = depth > 0};
    crocket_port n = crocket_declare(trace, "n", CROCKET_INPUT, CROCKET_U32, (crocket_shape){0});
    s.log = crocket_declare(trace, "log", CROCKET_OUTPUT, CROCKET_REAL, row);
    s.indices.at[s.indices.count++] = crocket_load(n, crocket_u32(trace, 0));
    for (uint32_t i = 0; i < WIDTH; i++)
        keep(&s, crocket_load(s.x, crocket_u32(trace, i)));
    add_matrix(&s);
    return s;
}

/* Everything that was computed goes into "y", so that nothing is dead. */
static void finish(scope *s) {
    crocket_array y = crocket_zeros(s->trace, COLUMNS);
    for (int m = 0; m < s->matrix_count; m++)
        for (uint32_t i = 0; i < ROWS * COLUMNS; i++)
            keep(s, crocket_read(s->matrices[m].matrix, crocket_u32(s->trace, i / COLUMNS),
                                 crocket_u32(s->trace, i % COLUMNS)));
    for (uint32_t i = 0; i < s->reals.count; i++)
        y.at[i % COLUMNS] =
            crocket_mul_add(crocket_real(s->trace, random_between(s->seed, -0.3, 0.3)),
                            s->reals.at[i], y.at[i % COLUMNS]);
    crocket_output(s->trace, "y", y);
}

/* It leaves some of "log" as the caller had it. */
static void trace_callee(crocket_trace *trace, void *caller) {
    const scope *outer = caller;
    scope s = first_scope(trace, outer->seed, outer->depth + 2);
    crocket_scalar place = crocket_and(s.indices.at[0], crocket_u32(trace, 3));
    moves(&s, 4);
    crocket_store(s.log, place, any(&s));
    finish(&s);
}

static bool add_rows(scope *s, crocket_row_argument **next, const char *name, int m) {
    if (m >= s->matrix_count || s->matrices[m].has_own_row || below(s, 2) ||
        (*name != 'x' && !s->matrices[m].is_writable))
        return false;
    crocket_scalar row = crocket_min(any_index(s, ROWS), crocket_u32(s->trace, 2));
    *(*next)++ = (crocket_row_argument){name, s->matrices[m].matrix, row};
    return true;
}

/* "x" comes from a matrix, from scalars, or from this trace's own port. */
static void call(scope *s) {
    crocket_function callee = crocket_function_trace(s->trace, "callee", trace_callee, s);
    crocket_row_argument rows[4] = {0}, *next = rows;
    crocket_argument scalars[2] = {0};
    int first = below(s, 3);
    if (!add_rows(s, &next, "x", first) && below(s, 3)) {
        scalars[0] = (crocket_argument){"x", crocket_array_new(s->trace, WIDTH)};
        for (int i = 0; i < WIDTH; i++)
            scalars[0].values.at[i] = any(s);
    }
    bool has_rows[] = {add_rows(s, &next, "y", (first + 1) % 3), false};
    has_rows[1] = add_rows(s, &next, "log", (first + 2) % 3);
    crocket_results results = crocket_function_call(callee, scalars, rows);
    if (!has_rows[0])
        keep_all(s, crocket_result(s->trace, results, "y", COLUMNS));
    if (!has_rows[1])
        keep_all(s, crocket_result(s->trace, results, "log", WIDTH));
}

static void move(scope *s) {
    static void (*const regions[])(scope *) = {loop, loop, branch, each, each, map, call};
    int kind = below(s, 12);
    if (kind < 4 && s->depth < DEEPEST) {
        regions[below(s, COUNT_OF(regions))](s);
    } else if (kind == 4) {
        add_matrix(s);
    } else if (kind == 5) {
        keep(s, mixed(s, crocket_load(s->x, any_index(s, WIDTH))));
    } else if (kind == 6 && s->may_store) {
        crocket_scalar place =
            crocket_add(s->indices.at[s->indices.count - 1], any_index(s, WIDTH));
        crocket_store(s->log, crocket_and(place, crocket_u32(s->trace, 7)),
                      below(s, 4) ? any(s) : crocket_real(s->trace, 1));
    } else {
        touch_matrix(s);
    }
}

static void moves(scope *s, int count) {
    for (int i = 0; i < count; i++)
        move(s);
}

void trace_smooth_program(crocket_trace *trace, void *seed) {
    uint64_t state = *(const uint64_t *)seed;
    scope s = first_scope(trace, &state, 0);
    for (uint32_t i = 0; i < WIDTH; i++)
        crocket_store(s.log, crocket_u32(trace, i), any(&s));
    add_matrix(&s);
    moves(&s, 9);
    finish(&s);
}
