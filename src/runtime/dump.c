/* The result of each stage of the compiler, as text. */
#include "runtime/kernel.h"

#include "backend/cuda/bodies.h"
#include "ir/dump.h"
#include "runtime/pipeline.h"
#include "sched/dump.h"
#include "tune/search.h"

const char *crocket_stage_name(crocket_stage stage) {
    static const char *const names[] = {"record", "differentiate", "select", "unroll",
                                        "plan",   "emit",          "tune"};
    return (unsigned)stage < COUNT_OF(names) ? names[stage] : NULL;
}

static void dump_tiers(text *out, const crocket_kernel *kernel, bool as_cuda) {
    for (crocket_tier tier = 0; tier <= CROCKET_BLOCK; tier++) {
        const tier_plan *plan = kernel->program.plans[tier];
        if (!crocket_kernel_tier(kernel, tier))
            continue;
        text_printf(out, "%s%s%s tier, %s formulation\n", out->length ? "\n" : "",
                    as_cuda ? "// " : "", tier_names[tier], plan->formulation->name);
        if (plan->left_out)
            text_printf(out, "%sleft out: %s\n", as_cuda ? "// " : "", plan->left_out);
        else if (as_cuda)
            emit_body(out, arena_printf(out->memory, "%s_%s", kernel->info.name, tier_names[tier]),
                      plan);
        else
            dump_plan(out, plan);
    }
}

/* Those that a search starts before any has a time. */
static void dump_first_candidates(text *out, const kernel_program *program, size_t batch) {
    launch_shape shape =
        on_modelled_gpu(uniform_shape(graph_of_program(program), CROCKET_F32, batch, CROCKET_ROWS));
    candidate_list all = list_candidates(out->memory, program, &shape);
    text_printf(out, "%sbatch %zu, float, rows: %u candidates, of which these are tried first\n",
                out->length ? "\n" : "", batch, all.count);
    all = narrow_candidates(program, all);
    search s = search_new(out->memory, all, program->tunes_briefly ? SEARCH_ALL : SEARCH_GUIDED);
    for (int next; (next = search_next(&s, false)) >= 0;)
        text_printf(out, "  %10.0f cycles  %s\n", all.at[next].estimate,
                    describe_choice(out->memory, &all.at[next].info));
}

static void dump_stage(text *out, const crocket_kernel *kernel, crocket_stage stage) {
    switch (stage) {
    case CROCKET_STAGE_RECORD: ir_dump(out, kernel->stages->recorded); break;
    case CROCKET_STAGE_DIFFERENTIATE: ir_dump(out, kernel->stages->differentiated); break;
    case CROCKET_STAGE_SELECT: ir_dump(out, kernel->stages->selected); break;
    case CROCKET_STAGE_UNROLL: ir_dump(out, kernel->primary->unrolled); break;
    case CROCKET_STAGE_PLAN: dump_tiers(out, kernel, false); break;
    case CROCKET_STAGE_EMIT: dump_tiers(out, kernel, true); break;
    case CROCKET_STAGE_TUNE:
        for (size_t batch = 1; batch <= 1 << 20; batch *= 1024)
            dump_first_candidates(out, &kernel->program, batch);
        break;
    default: raise_error(CROCKET_BAD_USAGE, "unknown stage");
    }
}

crocket_status crocket_kernel_dump_stage(const crocket_kernel *kernel, crocket_stage stage,
                                         char **dumped) {
    job work;
    if (setjmp(*job_begin(&work)))
        return job_fail();
    require_argument(kernel, "kernel");
    require_argument(dumped, "dumped");
    text out = text_new(work.scratch);
    dump_stage(&out, kernel, stage);
    *dumped = text_hand_over(&out);
    return job_finish();
}

crocket_status crocket_kernel_dump(const crocket_kernel *kernel, bool rolled, char **dumped) {
    return crocket_kernel_dump_stage(kernel, rolled ? CROCKET_STAGE_SELECT : CROCKET_STAGE_UNROLL,
                                     dumped);
}
