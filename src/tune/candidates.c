/* Lists the candidates of each tier: block sizes, stagings, budgets and register caps. */
#include "tune/candidates.h"

#include "backend/cuda/residency.h"
#include "util/compare.h"

#include <stdlib.h>

enum {
    USUAL_THREADS = 64,
    FEW_THREADS = 8,       /* whose scattered stores hide behind their arithmetic */
    FULL_DEVICE = 1 << 16, /* problems; with fewer, warps are too few to hide each other's waits */
    SMALL_KERNEL_REGISTERS = 96,
    ROOMY_REGISTERS = 128,
    THREE_WARP_REGISTERS = 168, /* the most that leave a scheduler three warps */
    ALL_REGISTERS = 255,
    STEPS_PER_ACCESS = 10, /* at which arithmetic starts to take as long as memory */
    WIDEST_ACCESS = 16,
    LONG_CODE = 4000,
    SHORT_STAGE = 2000,
    LONG_STAGE = 8000,
};

/* A formulation with more operations than this, relative to the cheapest, cannot catch up. */
static const double hopeless_operations = 1.3;

typedef struct {
    int at[8];
    size_t count;
} values;

#define VALUES(...) ((values){{__VA_ARGS__}, COUNT_OF(((int[]){__VA_ARGS__}))})
#define FOR_EACH_VALUE(value, list)                                                                \
    for (const int *(value) = (list).at; (value) < (list).at + (list).count; (value)++)

static values fixed_or(unsigned fixed, values otherwise) {
    return fixed ? VALUES((int)fixed) : otherwise;
}

typedef struct {
    arena *memory;
    const kernel_program *program;
    const tier_constraints *constraints;
    const launch_shape *shape;
    size_t shared_limit, words; /* of a real */
    stageable_ports stageable;  /* of the formulation in hand */
    int usual_budget;           /* likewise */
    VECTOR(candidate) found;
    const char *fallback_reason;
} lister;

static bool add(lister *l, tier_plan *plan, crocket_candidate choice, unsigned departures) {
    kernel_variant variant = variant_of_choice(l->program, l->shape, plan, &l->stageable, &choice);
    if (shared_bytes(&variant) > l->shared_limit)
        return false;
    choice.block_problems = (int)problems_per_block(&variant);
    choice.shared_bytes = (int)shared_bytes(&variant);
    PUSH(l->memory, l->found,
         (candidate){choice, plan, variant, estimate_launch(&variant, l->shape), departures});
    return true;
}

/* The first cap is the usual one. */
static bool add_with_caps(lister *l, tier_plan *plan, crocket_candidate choice, unsigned departures,
                          values caps) {
    bool fits = false;
    caps = fixed_or(l->constraints->max_registers, caps);
    FOR_EACH_VALUE (cap, caps) {
        choice.max_registers = *cap;
        fits |= add(l, plan, choice, departures + (cap != caps.at));
    }
    return fits;
}

/* Staging only the inputs is a last resort, and staging whole rows of no output is the same. */
static bool is_offered(const lister *l, staging_kind staging, bool outputs_fit) {
    bool is_fixed = l->constraints->stagings == 1U << staging;
    const bool exists[] = {true, l->stageable.inputs && (is_fixed || !outputs_fit),
                           l->stageable.outputs, l->stageable.compact};
    return exists[staging] && l->constraints->stagings >> staging & 1;
}

typedef bool staged_adder(lister *l, tier_plan *plan, crocket_candidate choice,
                          staging_kind staging);

static void add_stagings(lister *l, tier_plan *plan, crocket_candidate choice,
                         staged_adder *adder) {
    bool outputs_fit = false;
    for (int staging = STAGE_COMPACT; staging >= STAGE_NONE; staging--) {
        choice.staging = staging_names[staging];
        if (is_offered(l, (staging_kind)staging, outputs_fit))
            outputs_fit |= adder(l, plan, choice, (staging_kind)staging);
    }
}

/* ---- The thread tier ---- */

/* Left alone, ptxas saves registers for occupancy, which suits only small kernels on a full device.
 */
static values thread_caps(size_t live_registers, size_t batch) {
    int needed = (int)live_registers + SPARE_REGISTERS, usual;
    if (live_registers <= SMALL_KERNEL_REGISTERS)
        usual = batch < FULL_DEVICE ? ROOMY_REGISTERS : 0;
    else
        usual = needed <= THREE_WARP_REGISTERS ? THREE_WARP_REGISTERS : ALL_REGISTERS;
    values caps = VALUES(usual);
    values all = VALUES(0, 64, ROOMY_REGISTERS, THREE_WARP_REGISTERS, ALL_REGISTERS);
    FOR_EACH_VALUE (cap, all) {
        bool is_near = *cap == ROOMY_REGISTERS || (4 * *cap >= 3 * needed && *cap <= 2 * needed);
        if (*cap != usual && (!*cap || is_near))
            caps.at[caps.count++] = *cap;
    }
    return caps;
}

static size_t widest_bundle(const lister *l, const thread_schedule *order) {
    const ir_graph *graph = order->outline->graph;
    for (uint32_t p = 0; p < graph->ports.count; p++)
        if (typical_strides(&graph->ports.at[p], l->shape->layouts[p], 1).problem_stride != 1)
            return 1;
    size_t widest = can_bundle(order) ? WIDEST_ACCESS / ir_type_size(l->shape->precision) : 1;
    if (l->constraints->problems)
        return widest < l->constraints->problems ? widest : l->constraints->problems;
    while (widest > 1 && widest * l->words * order->peak_live > ALL_REGISTERS)
        widest /= 2;
    return widest;
}

/* Wide stores reach memory's full speed; they are worth the registers only where memory binds. */
static size_t usual_bundle(const lister *l, const thread_schedule *order, size_t widest) {
    const ir_graph *graph = order->outline->graph;
    size_t accesses = 0;
    for (uint32_t p = 0; p < graph->ports.count; p++)
        accesses += graph->ports.at[p].width;
    bool pays = l->shape->batch >= 4 * (size_t)FULL_DEVICE &&
                order->steps.count <= STEPS_PER_ACCESS * accesses &&
                2 * l->words * order->peak_live <= THREE_WARP_REGISTERS;
    return l->constraints->problems ? widest : widest > 1 && pays ? 2 : 1;
}

static bool add_threads(lister *l, tier_plan *plan, crocket_candidate choice,
                        staging_kind staging) {
    const thread_schedule *order = plan->formulation->order;
    bool has_rows = l->stageable.inputs || l->stageable.outputs, fits = false;
    values sizes = fixed_or(l->constraints->threads,
                            staging    ? VALUES(WARP_SIZE, 64, 128, 256)
                            : has_rows ? VALUES(USUAL_THREADS, FEW_THREADS, 16, 32, 128)
                                       : VALUES(USUAL_THREADS, 32, 128, 256, 384));
    /* The warps of a block fetch long code together. */
    if (!l->constraints->threads && plan->load.code > LONG_CODE) {
        values larger = has_rows && !staging ? VALUES(192, 256, 384) : VALUES(512);
        FOR_EACH_VALUE (threads, larger) {
            sizes.at[sizes.count++] = *threads;
        }
    }
    size_t widest = widest_bundle(l, order), usual = usual_bundle(l, order, widest);
    const traced_formulation *cheapest = l->program->plans[CROCKET_THREAD]->formulation;
    unsigned of_plan =
        (plan->formulation->rolled != cheapest->rolled) + (choice.budget != l->usual_budget);
    for (size_t bundle = 1; bundle <= widest; bundle *= 2)
        FOR_EACH_VALUE (threads, sizes) {
            if (staging && *threads % WARP_SIZE)
                continue;
            choice.threads = *threads;
            choice.problems = (int)bundle;
            unsigned departures =
                of_plan + (bundle != usual) + (threads != sizes.at && *threads != FEW_THREADS);
            fits |=
                add_with_caps(l, plan, choice, departures,
                              thread_caps(l->words * order->peak_live * bundle, l->shape->batch));
        }
    return fits;
}

static void add_thread_tier(lister *l, const traced_formulation *form) {
    l->usual_budget = budget_of(form->order);
    values budgets = VALUES(l->usual_budget);
    if (!l->constraints->budget && form->order->steps.count > 2 * SHORT_STAGE)
        budgets.at[budgets.count++] = SHORT_STAGE;
    if (!l->constraints->budget && form->order->stage_count)
        budgets.at[budgets.count++] = LONG_STAGE;
    FOR_EACH_VALUE (budget, budgets) {
        crocket_candidate choice = {CROCKET_THREAD, form->name, .budget = *budget};
        add_stagings(l, plan_of_choice(l->memory, l->program, l->shape, &choice), choice,
                     add_threads);
    }
}

/* ---- The other tiers ---- */

/* Null, and the reason noted, if it cannot run. */
static tier_plan *usable_plan(lister *l, const crocket_candidate *choice) {
    tier_plan *plan = plan_of_choice(l->memory, l->program, l->shape, choice);
    const char *refusal = plan_obstacle(l->memory, plan, ir_type_size(l->shape->precision),
                                        (size_t)choice->threads / plan->threads, l->shared_limit);
    if (refusal && !l->fallback_reason)
        l->fallback_reason =
            arena_printf(l->memory, "the %s tier is left out: %s", tier_names[plan->tier], refusal);
    return refusal ? NULL : plan;
}

/* A limb wants all the registers that one block to a multiprocessor leaves it. */
static values split_caps(const tier_plan *plan, const crocket_candidate *choice) {
    if (!shares_loops(plan))
        return VALUES(0, ROOMY_REGISTERS);
    int warps_per_scheduler = (choice->threads * choice->problems / WARP_SIZE + 3) / 4,
        most = RESIDENT_REGISTERS / (4 * WARP_SIZE * warps_per_scheduler) / 8 * 8;
    if (most <= ROOMY_REGISTERS)
        return VALUES(most);
    return VALUES(most < ALL_REGISTERS ? most : ALL_REGISTERS, ROOMY_REGISTERS);
}

static bool add_split(lister *l, tier_plan *plan, crocket_candidate choice, staging_kind staging) {
    (void)staging;
    bool is_usual = plan->formulation == l->program->plans[CROCKET_SPLIT]->formulation;
    return add_with_caps(l, plan, choice, !is_usual, split_caps(plan, &choice));
}

/* Shared loops are long code, and fetching that is what takes the time. So a block may hold several
 * groups of 32 problems, which go through it together. A group with no problems repeats the last,
 * and so would share its scratch. */
static void add_lockstep(lister *l, const tier_plan *alone, crocket_candidate choice) {
    values groups = fixed_or(l->constraints->problems, VALUES(2, 4));
    FOR_EACH_VALUE (count, groups) {
        tier_plan *plan = arena_copy(l->memory, alone, 1, sizeof *alone);
        plan->is_in_lockstep = true;
        choice.problems = *count;
        if (choice.threads * *count <= MAX_WARPS * WARP_SIZE && *count > 1 && !plan->scratch_cells)
            add_stagings(l, plan, choice, add_split);
    }
}

/* A warp for each limb, and perhaps one each for the trunk and the arrays. */
static values sizes_for_limbs(const limb_map *limbs) {
    enum { MOST_LIMB_WARPS = 6 };
    int count = (int)limbs->home_count - FIRST_LIMB,
        threads = WARP_SIZE * (count < MOST_LIMB_WARPS ? count : MOST_LIMB_WARPS);
    return VALUES(threads, threads + WARP_SIZE, threads + 2 * WARP_SIZE);
}

static void add_split_tier(lister *l, const traced_formulation *form) {
    bool has_limbs = form->tasks && form->tasks->limbs;
    values sizes = fixed_or(l->constraints->threads, has_limbs ? sizes_for_limbs(form->tasks->limbs)
                                                               : VALUES(64, 128, 256, 512));
    FOR_EACH_VALUE (threads, sizes) {
        crocket_candidate choice = {CROCKET_SPLIT, form->name, .threads = *threads, .problems = 1};
        tier_plan *plan = usable_plan(l, &choice);
        uint32_t before = l->found.count;
        if (plan && has_limbs)
            add_lockstep(l, plan, choice);
        if (plan && (l->found.count == before || !l->constraints->problems))
            add_stagings(l, plan, choice, add_split);
    }
}

/* Lanes that share out a map each hold a whole thread's values. A solver gets no cap that its block
 * is too large to use. */
static values lane_caps(const lister *l, const tier_plan *plan, int threads) {
    values all = VALUES(0, 64, ROOMY_REGISTERS), usable = {0};
    if (plan->team &&
        l->words * plan->formulation->order->peak_live + SPARE_REGISTERS > ROOMY_REGISTERS)
        all.at[all.count++] = THREE_WARP_REGISTERS;
    if (!places_arrays(plan))
        return all;
    all.at[all.count++] = ALL_REGISTERS;
    FOR_EACH_VALUE (cap, all) {
        if (*cap * threads <= RESIDENT_REGISTERS)
            usable.at[usable.count++] = *cap;
    }
    return usable;
}

/* Only a solver has enough rounds to deal out to the largest block. */
static values lane_block_sizes(const lister *l, crocket_tier tier) {
    values sizes = tier == CROCKET_WARP ? VALUES(WARP_SIZE, 128) : VALUES(64, 128, 256, 512);
    if (tier == CROCKET_BLOCK && places_arrays(l->program->plans[tier]))
        sizes.at[sizes.count++] = MAX_WARPS * WARP_SIZE;
    return fixed_or(l->constraints->threads, sizes);
}

static void add_lane_tier(lister *l, crocket_tier tier) {
    bool is_warp = tier == CROCKET_WARP;
    values sizes = lane_block_sizes(l, tier);
    values groups =
        is_warp ? fixed_or(l->constraints->problems, VALUES(1, 2, 4, 8, 16)) : VALUES(1);
    FOR_EACH_VALUE (problems, groups) {
        tier_plan *plan = NULL;
        FOR_EACH_VALUE (threads, sizes) {
            crocket_candidate choice = {tier, l->program->plans[tier]->formulation->name,
                                        staging_names[STAGE_NONE], *threads, .problems = *problems};
            if (!is_warp || !plan || places_arrays(plan))
                plan = usable_plan(l, &choice);
            if (plan)
                add_with_caps(l, plan, choice, is_warp && threads != sizes.at,
                              lane_caps(l, plan, *threads));
        }
    }
}

static void add_unrolled_tiers(lister *l, unsigned tiers) {
    const kernel_program *program = l->program;
    const traced_formulation *cheapest = program->plans[CROCKET_THREAD]->formulation;
    for (const traced_formulation *form = program->formulations;
         form < program->formulations + program->formulation_count; form++) {
        if (!form->order)
            continue;
        bool is_close =
            form->order->steps.count <= hopeless_operations * cheapest->order->steps.count;
        l->stageable = find_stageable(l->memory, form, l->shape);
        if (tiers >> CROCKET_THREAD & 1 && is_close)
            add_thread_tier(l, form);
        if (tiers >> CROCKET_SPLIT & 1 &&
            (is_close || form == program->plans[CROCKET_SPLIT]->formulation))
            add_split_tier(l, form);
    }
}

static int compare_candidates(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    if (a->departures != b->departures)
        return a->departures < b->departures ? -1 : 1;
    return compare_doubles(&a->estimate, &b->estimate);
}

candidate_list list_candidates(arena *memory, const kernel_program *program,
                               const launch_shape *shape) {
    const tier_constraints *constraints = &program->constraints;
    lister l = {memory, program, constraints, shape,
                .words = ir_type_size(shape->precision) / sizeof(float)};
    l.shared_limit = shared_limit_of(program, shape);
    add_unrolled_tiers(&l, constraints->tiers);
    for (crocket_tier tier = CROCKET_WARP; tier <= CROCKET_BLOCK; tier++)
        if (constraints->tiers >> tier & 1 && constraints->stagings >> STAGE_NONE & 1)
            add_lane_tier(&l, tier);
    const char *fallback_reason = l.found.count ? NULL : l.fallback_reason;
    if (fallback_reason)
        add_unrolled_tiers(&l, 1U << CROCKET_THREAD);
    if (!l.found.count)
        raise_error(CROCKET_UNSUPPORTED,
                    "%s cannot be staged that way in these tiers, for these buffers, on this GPU",
                    program->name);
    qsort(l.found.at, l.found.count, sizeof *l.found.at, compare_candidates);
    return (candidate_list){l.found.at, l.found.count, fallback_reason};
}

/* Warps that share loops have beaten the other tiers at every size of batch, and differ by the
 * shape of their block. Otherwise each tier gets its turn. */
static bool are_alike(const candidate *a, const candidate *b) {
    return a->info.tier == b->info.tier &&
           (!shares_loops(a->plan) ||
            (a->info.threads == b->info.threads && a->info.problems == b->info.problems));
}

/* None stages, since a long kernel hides its loads. */
static candidate_list few_best(candidate_list all) {
    enum { FEW = 4 };
    bool can_share = false;
    for (uint32_t i = 0; i < all.count; i++)
        can_share |= shares_loops(all.at[i].plan);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < all.count && kept < FEW; i++) {
        bool is_kept = !all.at[i].variant.staged && shares_loops(all.at[i].plan) == can_share;
        for (uint32_t other = 0; other < kept; other++)
            is_kept &= !are_alike(&all.at[other], &all.at[i]);
        if (is_kept)
            all.at[kept++] = all.at[i];
    }
    all.count = kept ? kept : 1;
    return all;
}

candidate_list narrow_candidates(const kernel_program *program, candidate_list all) {
    if (program->tunes_briefly)
        return few_best(all);
    for (candidate *own = all.at; own < all.at + all.count; own++)
        if (own->info.tier == CROCKET_BLOCK && own->info.threads == (int)program->block_threads &&
            own->info.max_registers == ALL_REGISTERS)
            return (candidate_list){own, 1, NULL};
    return all;
}
