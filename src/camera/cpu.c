/* The stages of an update, on the CPU's cores. */
#include "camera/mapper.h"

#include "util/cores.h"

#include <string.h>

#define STAGE_INLINE static inline
#define UNROLLED_FOR _Pragma("GCC unroll 16") for

STAGE_INLINE void set_bits(unsigned *word, unsigned bits) {
    if (~__atomic_load_n(word, __ATOMIC_RELAXED) & bits)
        __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
}

STAGE_INLINE void clear_bits(unsigned *word, unsigned bits) {
    __atomic_fetch_and(word, ~bits, __ATOMIC_RELAXED);
}

STAGE_INLINE int lowest_bit(unsigned bits) {
    return __builtin_ctz(bits);
}

STAGE_INLINE int highest_bit(unsigned bits) {
    return 31 - __builtin_clz(bits);
}

enum { PACK = CPU_PACK };
typedef unsigned short pack __attribute__((vector_size(2 * PACK)));
typedef short signed_pack __attribute__((vector_size(2 * PACK)));

STAGE_INLINE pack pack_of(const short lanes[PACK]) {
    pack a;
    memcpy(&a, lanes, sizeof a);
    return a;
}

STAGE_INLINE int pack_lane(pack a, unsigned lane) {
    return (short)a[lane];
}

STAGE_INLINE pack pack_repeat(int value) {
    return (pack){0} + (unsigned short)value;
}

STAGE_INLINE bool pack_equals(pack a, pack b) {
    typedef uint64_t halves __attribute__((vector_size(sizeof a)));
    const halves difference = (halves)(a ^ b);
    return !(difference[0] | difference[1]);
}

STAGE_INLINE pack pack_xor(pack a, pack b) {
    return a ^ b;
}

STAGE_INLINE pack pack_negated(pack a) {
    return -a;
}

STAGE_INLINE pack pack_positive_part(pack a) {
    return a & (pack)((signed_pack)a > 0);
}

STAGE_INLINE pack pack_min(pack a, pack b) {
    return b ^ ((a ^ b) & (pack)(a <= b));
}

STAGE_INLINE pack pack_max(pack a, pack b) {
    return a ^ b ^ pack_min(a, b);
}

STAGE_INLINE pack pack_add_min(pack a, pack b, pack c) {
    return pack_min(a + b, c);
}

#include "camera/measuring.h"

enum { TASK_ITEMS = 4096 };

typedef struct {
    const update_plan *plan;
    mapping_stage stage;
    unsigned tasks_per_layer;
    interrupt_poller *poller;
} stage_run;

#define RUN_ITEMS(stage)                                                                           \
    case STAGE_##stage:                                                                            \
        for (unsigned item = first; item < end; item++)                                            \
            stage(plan, item, layer);                                                              \
        break;

static void run_task(void *context, void *workspace, size_t task) {
    (void)workspace;
    const stage_run *run = context;
    const update_plan *plan = run->plan;
    const unsigned layer = (unsigned)(task / run->tasks_per_layer),
                   first = (unsigned)(task % run->tasks_per_layer) * TASK_ITEMS,
                   end = plan->items - first < TASK_ITEMS ? plan->items : first + TASK_ITEMS;
    if (run->poller && should_stop(run->poller))
        return;
    switch (run->stage) {
        MAPPING_STAGES(RUN_ITEMS)
    default: break;
    }
}

static void no_workspace(void *context, void *workspace) {
    (void)context, (void)workspace;
}

/* The last stage is never interrupted, so that a grid is not left half written. */
static void run_on_cores(void *poller, mapping_stage stage, const update_plan *plan,
                         unsigned layers) {
    stage_run run = {plan, stage, (plan->items - 1) / TASK_ITEMS + 1,
                     stage == STAGE_measure_z ? NULL : poller};
    const task_list tasks = {(size_t)run.tasks_per_layer * layers, 1, no_workspace, run_task, &run};
    share_interruptibly(job_scratch(), &tasks, 1, run.poller);
    if (run.poller && run.poller->has_stopped)
        raise_error(CROCKET_INTERRUPTED, "the update of a grid was interrupted");
}

void update_on_cpu(const crocket_mapper *mapper, const crocket_run_options *options,
                   update_plan *plan) {
    size_t bytes = lay_out_scratch(mapper, plan, PACK, NULL).all;
    lay_out_scratch(mapper, plan, PACK, NEW(job_scratch(), char, bytes));
    launch_kinematics(mapper, options, plan);
    interrupt_poller poller;
    poller_start(&poller, options->is_interrupted, options->warn_context);
    run_stages(plan, run_on_cores, &poller);
    if (!plan->state->has_grid)
        raise_error(CROCKET_BAD_USAGE,
                    "the table does not have the grid at row %u; is it of these scenes, and of "
                    "the precision in the options?",
                    plan->grid_row);
}
