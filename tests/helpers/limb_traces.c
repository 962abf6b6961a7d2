/* Random traces whose loops the split tier shares: the limbs of a quadruped do most of the work,
 * and pass values to one another, through nested loops and branches that differ by problem. */
#include "helpers/limb_traces.h"

#include <crocket/function.h>
#include <crocket/matrix.h>

enum { LIMBS = 4, JOINTS_IN_LIMB = 3, VALUES = 3, ROWS = 4, DEEPEST = 3 };

typedef struct {
    crocket_trace *trace;
    uint64_t seed;
    crocket_scalar state[LIMBS + 1][VALUES]; /* the last are the trunk's */
    crocket_matrix memory;
    crocket_port log, extra;
    crocket_function function;
} maker;

static unsigned below(maker *m, unsigned count) {
    return (unsigned)random_between(&m->seed, 0, count);
}

static crocket_scalar any_of(maker *m, unsigned limb) {
    return m->state[limb][below(m, VALUES)];
}

static crocket_scalar any_value(maker *m) {
    return any_of(m, below(m, LIMBS + 1));
}

/* From 0 to count - 1, and different in neighbouring problems. */
static crocket_scalar any_number(maker *m, unsigned count) {
    crocket_scalar x = crocket_mul(crocket_abs(any_value(m)), crocket_real(m->trace, 1000));
    return crocket_and(crocket_cast(x, CROCKET_U32), crocket_u32(m->trace, count - 1));
}

static void work_on_limbs(maker *m) {
    for (unsigned limb = 0; limb < LIMBS; limb++) {
        crocket_tag(m->trace, (int)(limb * JOINTS_IN_LIMB), CROCKET_FORWARD);
        for (int i = 0; i < VALUES; i++) {
            crocket_scalar other = below(m, 4) ? any_of(m, limb) : any_value(m);
            m->state[limb][i] = crocket_sin(crocket_mul_add(
                other, crocket_real(m->trace, 1 + below(m, 99) / 50.0), m->state[limb][i]));
        }
    }
    crocket_tag(m->trace, -1, CROCKET_ON_DEMAND);
}

static void make_body(maker *m, int depth, crocket_scalar round);

static void make_loop(maker *m, int depth) {
    crocket_scalar round = crocket_loop(below(m, 4) ? any_number(m, 4) : crocket_u32(m->trace, 2),
                                        CROCKET_ALL(m->state));
    crocket_scalar early = any_number(m, 4);
    make_body(m, depth + 1, round);
    if (below(m, 3))
        crocket_loop_end_if(crocket_equal(below(m, 2) ? early : any_number(m, 4), round),
                            CROCKET_ALL(m->state));
    else
        crocket_loop_end(m->trace, CROCKET_ALL(m->state));
}

static void make_branch(maker *m, int depth, crocket_scalar round) {
    /* Some are taken by no problem at all. */
    crocket_scalar bar = crocket_real(m->trace, below(m, 4) ? 0 : 2);
    crocket_if(crocket_less(bar, any_value(m)), CROCKET_ALL(m->state));
    make_body(m, depth + 1, round);
    if (!below(m, 3)) {
        crocket_else(m->trace, CROCKET_ALL(m->state));
        work_on_limbs(m);
    }
    crocket_if_end(m->trace, CROCKET_ALL(m->state));
}

/* A loop with too little in it to be shared. */
static void make_small_loop(maker *m, crocket_scalar *value) {
    crocket_loop(any_number(m, 4), CROCKET_ALL(*value));
    *value = crocket_cos(*value);
    crocket_loop_end(m->trace, CROCKET_ALL(*value));
}

static crocket_scalar make_map(maker *m, crocket_scalar x) {
    crocket_scalar round = crocket_map(any_number(m, 4));
    x = crocket_sin(crocket_add(x, crocket_load(m->extra, round)));
    if (below(m, 2))
        crocket_reduce_argmin(x, CROCKET_ALL(x));
    else
        crocket_reduce_any(crocket_less(any_value(m), x), CROCKET_ALL(x));
    return x;
}

static crocket_scalar make_race(maker *m, crocket_scalar x) {
    crocket_scalar steps = any_number(m, 4), round = crocket_map(crocket_u32(m->trace, 3));
    x = crocket_add(x, crocket_cast(round, CROCKET_REAL));
    crocket_loop(steps, CROCKET_ALL(x));
    x = crocket_cos(x);
    crocket_race_end(crocket_less(any_value(m), x), x, CROCKET_ALL(x));
    return crocket_sin(x);
}

static void trace_callee(crocket_trace *trace, void *rows) {
    crocket_scalar x = crocket_input(trace, "x", 1).at[0], zero = crocket_u32(trace, 0),
                   row = crocket_cast(crocket_less(x, crocket_like(x, 0)), CROCKET_U32);
    crocket_matrix own = crocket_matrix_new(trace, CROCKET_REAL, *(size_t *)rows, 1);
    crocket_write(own, row, zero, x);
    x = crocket_cos(crocket_read(own, zero, zero));
    crocket_output(trace, "y", CROCKET_ALL(x));
}

static crocket_scalar make_call(maker *m, crocket_scalar x) {
    const crocket_argument arguments[] = {{"x", CROCKET_ALL(x)}, {0}};
    crocket_results results = crocket_function_call(m->function, arguments, NULL);
    return crocket_result(m->trace, results, "y", 1).at[0];
}

/* Through a matrix of this round's own, and back into the memory. */
static void make_each(maker *m, crocket_scalar x) {
    crocket_matrix own = crocket_matrix_new(m->trace, CROCKET_REAL, ROWS, 1);
    crocket_scalar zero = crocket_u32(m->trace, 0), row = crocket_each(any_number(m, ROWS));
    crocket_write(own, row, zero, crocket_sin(crocket_add(x, crocket_read(m->memory, row, zero))));
    crocket_each_end(m->trace);
    crocket_copy_block(m->trace, (crocket_corner){m->memory, zero, zero},
                       (crocket_corner){own, zero, zero}, ROWS, 1);
}

/* A lane in which a shared loop has ended must keep out of all these too. */
static void make_rare_step(maker *m, crocket_scalar *value, crocket_scalar round) {
    crocket_scalar x = any_value(m);
    switch (below(m, 6)) {
    case 0: *value = make_map(m, x); break;
    case 1: *value = make_race(m, x); break;
    case 2: *value = make_call(m, x); break;
    case 3: *value = crocket_pick(CROCKET_ALL(m->state), round); break;
    case 4: *value = crocket_sin(crocket_add(x, crocket_load(m->extra, round))); break;
    default: make_each(m, x);
    }
}

static void make_step(maker *m, int depth, crocket_scalar round) {
    crocket_scalar *value = &m->state[below(m, LIMBS + 1)][below(m, VALUES)];
    crocket_scalar zero = crocket_u32(m->trace, 0), other = any_value(m), row = any_number(m, ROWS);
    switch (below(m, depth < DEEPEST ? 12 : 8)) {
    case 0: *value = other; break; /* so that one carry becomes another */
    case 1: *value = crocket_mul(other, *value); break;
    case 2: crocket_write(m->memory, row, zero, other); break;
    case 3: *value = crocket_sin(crocket_add(*value, crocket_read(m->memory, round, zero))); break;
    case 4: crocket_store(m->log, row, other); break;
    case 5: make_small_loop(m, value); break;
    case 6:
    case 7: make_rare_step(m, value, round); break;
    case 8: make_branch(m, depth, round); break;
    default: make_loop(m, depth);
    }
}

static void make_body(maker *m, int depth, crocket_scalar round) {
    for (int steps = (int)below(m, 3); steps > 0; steps--)
        make_step(m, depth, round);
    work_on_limbs(m);
    for (int steps = (int)below(m, 3); steps > 0; steps--)
        make_step(m, depth, round);
}

static void trace_limbs(crocket_trace *trace, void *seed) {
    maker m = {trace, .seed = *(uint64_t *)seed};
    crocket_array all = CROCKET_ALL(m.state), x = crocket_input(trace, "x", all.count);
    for (size_t i = 0; i < all.count; i++)
        all.at[i] = x.at[i];
    m.extra = crocket_declare(trace, "extra", CROCKET_INPUT, CROCKET_REAL,
                              (crocket_shape){.rank = 1, .extent = {3}});
    size_t rows = m.seed % 8 == 4 ? 4100 : 2; /* so many lie in scratch */
    m.function = crocket_function_trace(trace, "callee", trace_callee, &rows);
    m.memory = crocket_matrix_new(trace, CROCKET_REAL, ROWS, 1);
    m.log = crocket_declare(trace, "log", CROCKET_OUTPUT, CROCKET_REAL,
                            (crocket_shape){.rank = 1, .extent = {ROWS}});
    for (uint32_t row = 0; row < ROWS; row++)
        crocket_store(m.log, crocket_u32(trace, row), all.at[row]);
    make_loop(&m, 0);
    make_step(&m, 1, crocket_u32(trace, 0));
    crocket_output(trace, "y", all);
    crocket_matrix_output(trace, "memory", m.memory);
}

const crocket_kernel *random_limb_kernel(uint64_t seed, const char *settings) {
    return trace_kernel_with(load_robot("robots/quadruped.urdf", NULL), "limbs", trace_limbs,
                             arena_copy(test_memory, &seed, 1, sizeof seed), settings);
}

void add_shared_loop_trials(trial_list *trials, unsigned count) {
    static const char *const shapes[] = {"tier=split,threads=128,problems=1",
                                         "tier=split,threads=64,problems=2",
                                         "tier=split,threads=192,problems=1,staging=whole",
                                         "tier=split,threads=96,problems=4,staging=whole"};
    for (unsigned seed = 0; seed < count; seed++)
        add_trial(trials, random_limb_kernel(seed, shapes[seed % COUNT_OF(shapes)]),
                  seed % 3 ? CROCKET_F32 : CROCKET_F64);
}
