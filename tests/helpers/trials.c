#include "helpers.h"

#include "backend/cpu/interpret.h"
#include "backend/cuda/expression.h"
#include "frontend/algorithms/registry.h"
#include "runtime/kernel.h"
#include "twins.h"

#include <string.h>

enum { LARGEST_BATCH = 1000 };

const size_t trial_batches[] = {1, 31, 33, LARGEST_BATCH, 0};

const char *const tier_variants[] = {
    "tier=split,threads=64",  "tier=warp",
    "tier=block,threads=64",  "tier=warp,problems=2,threads=96",
    "tier=split,threads=256", "tier=warp,problems=4",
    "tier=block,threads=256", "tier=warp,problems=8",
    "tier=block,threads=96",  "tier=warp,problems=16",
    "tier=thread,threads=64", NULL,
};

static trial *new_trial(trial_list *trials, const crocket_kernel *kernel, kernel_variant variant,
                        size_t batch) {
    const char *label = arena_printf(
        test_memory, "%s %s in %s, %s tier", kernel->program.robot->info.name,
        kernel->program.recipe, cpp_type_names[variant.precision], tier_names[variant.plan->tier]);
    trial fresh = {label, .variant = variant, .set = random_problems(kernel, batch, trials->count)};
    uint32_t place = PUSH(test_memory, *trials, fresh);
    return &trials->at[place];
}

candidate_list candidates_for(const crocket_kernel *kernel, crocket_type precision, size_t batch,
                              crocket_layout layout, unsigned shared_bytes) {
    launch_shape shape =
        uniform_shape(graph_of_program(&kernel->program), precision, batch, layout);
    shape.multiprocessors = 132;
    shape.shared_bytes = shared_bytes;
    return list_candidates(test_memory, &kernel->program, &shape);
}

/* Each trial prefers another staging. A tier that is left out, for want of shared memory, gives
 * none. */
void add_limited_trial(trial_list *trials, const crocket_kernel *kernel, crocket_type precision,
                       size_t batch) {
    static const staging_kind turns[] = {STAGE_COMPACT, STAGE_WHOLE, STAGE_COMPACT, STAGE_NONE,
                                         STAGE_WHOLE};
    candidate_list all =
        candidates_for(kernel, precision, LARGEST_BATCH, CROCKET_ROWS, MOST_SHARED_BYTES);
    ck_assert_msg(!all.fallback_reason || !strstr(all.fallback_reason, "a fault"), "%s: %s",
                  kernel->program.recipe, all.fallback_reason);
    if (all.fallback_reason)
        return;
    const candidate *chosen = all.at;
    for (uint32_t i = all.count; i-- > 0;)
        if (strcmp(all.at[i].info.staging, staging_names[turns[trials->count % COUNT_OF(turns)]]) ==
            0)
            chosen = &all.at[i];
    prove_plan(test_memory, chosen->plan);
    ck_assert_msg(!chosen->plan->left_out, "%s: %s", kernel->program.recipe,
                  chosen->plan->left_out);
    new_trial(trials, kernel, chosen->variant, batch)->source =
        kernel_source(test_memory, &chosen->variant).chars;
}

void add_trial(trial_list *trials, const crocket_kernel *kernel, crocket_type precision) {
    add_limited_trial(trials, kernel, precision, LARGEST_BATCH);
}

void add_algorithm_trials(trial_list *trials, const crocket_robot *robot, unsigned every) {
    unsigned turn = (unsigned)robot->info.joint_count;
    for (const char *const *variant = tier_variants; *variant; variant++)
        for (const crocket_kernel **kernel = every_kernel(robot, *variant); *kernel; kernel++)
            for (crocket_type type = CROCKET_F32; type <= CROCKET_F64; type++)
                if (turn++ % every == 0)
                    add_trial(trials, *kernel, type);
}

void add_trace_trials(trial_list *trials, unsigned random_traces) {
    const crocket_robot *arm = parse_robot(chain_urdf(5, "continuous"), NULL);
    const crocket_robot *tree = parse_robot(random_urdf(3, 11, false), NULL);
    unsigned count = 0;
    for (; tier_variants[count]; count++)
        for (const crocket_kernel **kernel = sample_kernels(arm, tier_variants[count]); *kernel;
             kernel++) {
            add_trial(trials, *kernel, trials->count % 2 ? CROCKET_F32 : CROCKET_F64);
            /* The solver's 2400 rounds are slow, the more so the more threads go through them. */
            trial *added = &trials->at[trials->count - 1];
            added->set.batch = added->variant.plan->tier == CROCKET_BLOCK &&
                                       strcmp((*kernel)->info.name, "reach") == 0
                                   ? 1
                                   : 33;
        }
    for (unsigned seed = 0; seed < random_traces; seed++)
        add_trial(trials, random_kernel(tree, seed, tier_variants[seed % count]),
                  seed % 2 ? CROCKET_F32 : CROCKET_F64);
}

static void add_trials_in_scenes(trial_list *trials, const char *name, const char *settings,
                                 unsigned every, unsigned *turn) {
    const crocket_robot *robot = parse_robot(random_urdf(21, 6, true), NULL);
    const crocket_scenes *scenes = strstr(settings, "primitives-only")
                                       ? random_scenes((size_t[]){7, 0, 34, 2}, 4, 1.2)
                                       : mixed_scenes(1.2);
    for (const char *const *variant = tier_variants; *variant; variant++) {
        if ((*turn)++ % every)
            continue;
        const crocket_kernel *kernel =
            make_kernel(robot, name, arena_printf(test_memory, "%s,%s", settings, *variant));
        uint32_t place = trials->count;
        add_trial(trials, kernel, place % 2 ? CROCKET_F32 : CROCKET_F64);
        if (trials->count == place) /* the tier is left out */
            continue;
        problems *set = &trials->at[place].set;
        *set = crocket_kernel_find_port(kernel, "scenes") < 0
                   ? random_problems(kernel, 33, *turn)
                   : problems_in(kernel, scenes, 33, *turn);
        for (size_t p = 2; crocket_kernel_find_port(kernel, "target") >= 0 && p < set->batch;
             p += 7)
            port_values(set, "target")[7 * p + 4] += 9; /* out of reach */
    }
}

void add_collision_trials(trial_list *trials, unsigned every) {
    static const char *const kinds[][2] = {
        {"collision_edges", "samples=37,fraction=yes,primitives-only=yes"},
        {"collision_check", "margin=yes,touch=l3,attach=l3,attached=2"},
        {"collision_distance", "gradient=yes,closest=yes"},
        {"collision_edges", "fraction=yes,no-self-collision=yes"},
        {"collision_edges", "attach=l3,held=1"},
        {"collision_distance", "attach=l3,attach=l6,held=1,gradient=yes"},
        {"collision_edges", "resolution=yes,fraction=yes,no-self-collision=yes"}};
    for (unsigned k = 0, turn = 0; k < COUNT_OF(kinds); k++)
        add_trials_in_scenes(trials, kinds[k][0], kinds[k][1], every, &turn);
}

static void add_optimizer_trials(trial_list *trials, unsigned every) {
    const char *options = "steps=3,dt=0.05,iterations=3,max-torque=9,joint-limits=yes,gains=yes";
    for (unsigned v = 2; v < COUNT_OF(tier_variants) - 1; v += 1 + every / 3) {
        const char *settings = arena_printf(test_memory, "%s,%s", options, tier_variants[v]);
        add_limited_trial(trials, make_kernel(two_joint_arm(), "optimal_control", settings),
                          CROCKET_F32, 5);
    }
}

void add_control_trials(trial_list *trials, unsigned every) {
    static const char *const kinds[][2] = {
        {"rollout",
         "steps=3,dt=0.0001,contact=yes,friction=input,pd=yes,integrator=rk4,primitives-only=yes"},
        {"rollout", "steps=3,dt=0.005,contact=yes,friction=input,pd-per-step=yes"},
        {"rollout", "steps=5,dt=0.01,derivative=reverse"},
        {"collision_distance", "derivative=reverse"},
        {"aba", "derivative=forward"}};
    unsigned turn = 0;
    for (size_t k = 0; k < COUNT_OF(kinds); k++)
        add_trials_in_scenes(trials, kinds[k][0], kinds[k][1], every, &turn);
    add_optimizer_trials(trials, every);
    const crocket_robot *robot = floating_tree(1, false);
    for (const char *const *variant = tier_variants; *variant; variant++)
        for (const crocket_kernel **kernel = control_kernels(robot, "l5", true, *variant); *kernel;
             kernel++)
            if (turn++ % (3 * every + 2) == 0) {
                add_trial(trials, *kernel, trials->count % 2 ? CROCKET_F32 : CROCKET_F64);
                trials->at[trials->count - 1].set.batch = 33;
            }
}

void add_limb_trials(trial_list *trials, unsigned every) {
    const crocket_robot *robot = load_floating("robots/quadruped.urdf");
    for (unsigned v = 1; v < COUNT_OF(tier_variants) - 1; v += every) {
        const char *settings =
            arena_printf(test_memory, "formulation=limbs,steps=3,dt=0.001,%s%s",
                         v % 3 ? "" : "force-frame=rl_foot,armature=input,", tier_variants[v]);
        add_trial(trials, make_kernel(robot, "rollout", settings),
                  v % 4 == 2 ? CROCKET_F64 : CROCKET_F32);
        trials->at[trials->count - 1].set.batch = 33;
    }
}

void add_second_order_trials(trial_list *trials, unsigned every) {
    static const char *const kinds[][2] = {{"rnea_second_derivatives", ""},
                                           {"rnea_second_derivatives", "formulation=looped"},
                                           {"aba_second_derivatives", "armature=input"},
                                           {"rnea_regressor", ""}};
    static const char *const tiers[] = {"tier=block,threads=64", "tier=thread", "tier=warp",
                                        "tier=split"};
    crocket_robot_options options = {.size = sizeof options, .floating_base = true};
    const crocket_robot *robot = parse_robot(random_urdf(8, 3, true), &options);
    for (unsigned k = 0; k < COUNT_OF(kinds); k++)
        for (unsigned t = 0; t < COUNT_OF(tiers); t += every) {
            const char *settings = arena_printf(test_memory, "%s,%s", kinds[k][1], tiers[t]);
            add_limited_trial(trials, make_kernel(robot, kinds[k][0], settings),
                              k % 2 ? CROCKET_F64 : CROCKET_F32, 1);
        }
}

void add_ik_trials(trial_list *trials, unsigned every) {
    static const char *const kinds[] = {
        "frame=l6,iterations-used=yes,iterations=12",
        "frame=l6,collision-free=yes,seeds=40,iterations=9,position-only=yes,no-self-collision=yes",
        ("frame=l6,start=yes,max-move=2,solutions=2,refine=yes,seeding=descent,seeds=5,iterations="
         "13,position-"
         "only=yes"),
        ("frame=l6,frame=l5,relative-to=world,relative-to=l2,com=yes,com-weights=1 0 0,posture=yes,"
         "position-only=yes,seeds=5,iterations=13")};
    for (unsigned k = 0, turn = 0; k < COUNT_OF(kinds); k++)
        add_trials_in_scenes(trials, "ik_solve", kinds[k], every, &turn);
}

/* As a user would write it, with shared memory that is aligned only for a T. */
static const char *kernel_around(const crocket_kernel *kernel, const kernel_variant *variant) {
    const tier_plan *plan = variant->plan;
    const char *name = arena_printf(test_memory, "crocket::robots::tested::%s_%s",
                                    kernel->info.name, tier_names[plan->tier]);
    text out = text_new(test_memory);
    text_add(
        &out,
        "namespace detail {\nstruct Buffer { char *data, *rows; unsigned width, stride; };\n}\n"
        "extern __shared__ __align__(16) char shared_memory[];\n"
        "extern \"C\" __global__ void " KERNEL_SYMBOL "(unsigned batch");
    for (int p = 0; p < kernel->info.port_count; p++)
        text_printf(&out, ", detail::Buffer port%d", p);
    text_printf(&out, ") {\n    using T = %s;\n    T *smem = (T *)shared_memory + 1;\n",
                cpp_type_names[variant->precision]);
    if (plan->tier == CROCKET_WARP)
        text_printf(
            &out,
            "    smem += threadIdx.x / 32 * %s_smem;\n"
            "    unsigned i = (blockIdx.x * blockDim.x + threadIdx.x) / (32 / %s_problems);\n",
            name, name);
    else
        text_printf(&out, "    unsigned i = %s;\n",
                    plan->tier == CROCKET_SPLIT ? "32 * blockIdx.x + threadIdx.x % 32"
                                                : "blockIdx.x");
    text_printf(&out, "    i = i < batch ? i : batch - 1;\n    %s<T>(", name);
    for (int p = 0; p < kernel->info.port_count; p++)
        text_printf(&out, "(T *)port%d.data + i * port%d.width, ", p, p);
    text_add(&out, "smem);\n}\n");
    return out.chars;
}

void add_header_trials(trial_list *trials, const crocket_robot *robot, const char *settings) {
    VECTOR(const crocket_kernel *) kernels = {0};
    for (int a = 0; crocket_algorithm(a); a++)
        if (algorithm_at(a)->in_default_header && !crocket_algorithm(a)->required_setting)
            PUSH(test_memory, kernels, make_kernel(robot, crocket_algorithm(a)->name, settings));
    PUSH(test_memory, kernels, NULL);
    const char *header = header_of(robot, kernels.at);

    for (const crocket_kernel **kernel = kernels.at; *kernel; kernel++)
        for (crocket_tier tier = CROCKET_SPLIT; tier <= CROCKET_BLOCK; tier++) {
            const crocket_tier_info *info = crocket_kernel_tier(*kernel, tier);
            ck_assert_msg(info && !info->left_out, "%s", (*kernel)->program.recipe);
            tier_plan *roomier =
                arena_copy(test_memory, (*kernel)->program.plans[tier], 1, sizeof *roomier);
            roomier->cells += 2;
            kernel_variant variant = {roomier, trials->count % 2 ? CROCKET_F64 : CROCKET_F32,
                                      .bundle = 1,
                                      .threads = tier == CROCKET_WARP ? 64 : roomier->threads};
            trial *added = new_trial(trials, *kernel, variant, LARGEST_BATCH);
            added->header = header;
            added->source = kernel_around(*kernel, &variant);
        }
}

const char *check_batch(arena *memory, const trial *t, size_t batch, trial_runner *runner,
                        void *context) {
    const traced_formulation *way = t->variant.plan->formulation;
    crocket_type precision = t->variant.precision;
    problems set = t->set;
    set.batch = batch;
    arena *scratch = arena_child(memory);
    crocket_buffer *got = to_buffers(scratch, &set, precision, CROCKET_ROWS);
    crocket_buffer *expected = to_buffers(scratch, &set, precision, CROCKET_ROWS);
    ir_interpret(scratch, way->unrolled ? way->unrolled : way->rolled, precision, batch, expected);
    const char *fault = runner(context, &set, got);
    problems results[] = {from_buffers(scratch, &set, precision, got),
                          from_buffers(scratch, &set, precision, expected)};
    fault = fault ? fault : first_difference(scratch, &results[0], &results[1]);
    fault = fault ? arena_printf(memory, "%s, batch %zu: %s", t->label, batch, fault) : NULL;
    arena_destroy(scratch);
    return fault;
}
