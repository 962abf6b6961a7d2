/* Random traces whose loops the split tier shares: the limbs of a quadruped do most of the work,
 * and pass values to one another, through nested loops and branches that differ by problem. */
#include "helpers/limb_traces.h"

#include <crocket/matrix.h>

enum { LIMBS = 4, JOINTS_IN_LIMB = 3, VALUES = 3, ROWS = 4, DEEPEST = 3 };

typedef struct {
    crocket_trace *trace;
    uint64_t seed;
    crocket_scalar state[LIMBS + 1][VALUES]; /* the last are the trunk's */
    crocket_matrix memory;
    crocket_port log;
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

static void make_step(maker *m, int depth, crocket_scalar round) {
    crocket_scalar *value = &m->state[below(m, LIMBS + 1)][below(m, VALUES)];
    crocket_scalar zero = crocket_u32(m->trace, 0), other = any_value(m), row = any_number(m, ROWS);
    switch (below(m, depth < DEEPEST ? 9 : 6)) {
    case 0: *value = other; break; /* so that one carry becomes another */
    case 1: *value = crocket_mul(other, *value); break;
    case 2: crocket_write(m->memory, row, zero, other); break;
    case 3: *value = crocket_sin(crocket_add(*value, crocket_read(m->memory, round, zero))); break;
    case 4: crocket_store(m->log, row, other); break;
    case 5: make_small_loop(m, value); break;
    case 6: make_branch(m, depth, round); break;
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
