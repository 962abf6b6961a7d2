/* Chooses a header's plans from the tuning records of this machine's GPU. */
#include "runtime/tuned_plans.h"

#include "runtime/launch_table.h"
#include "tune/choice.h"

#include <math.h>

enum { USUAL_BATCH = 1024 };

typedef VECTOR(const tuning_record *) record_list;

static record_list tuned_records(arena *memory, const crocket_kernel *kernel,
                                 const crocket_header_options *options) {
    crocket_run_options run = read_run_options(options->tuned);
    arena *scratch = arena_child(memory);
    const gpu *device = gpu_open(scratch, run.device, run.stream);
    VECTOR(request) requests = {0};
    for (unsigned range = 0; !options->tuned_batch && range < RANGE_COUNT; range++) {
        size_t first = range ? last_of_range(range - 1) + 1 : 1;
        request asked = uniform_request(kernel, run.precision, first, options->tuned_layout);
        asked.shape.batch = tuned_batch(device, &kernel->program, asked.shape);
        if (asked.shape.batch)
            PUSH(scratch, requests, asked);
    }
    if (!requests.count)
        PUSH(scratch, requests,
             uniform_request(kernel, run.precision,
                             options->tuned_batch ? options->tuned_batch : USUAL_BATCH,
                             options->tuned_layout));
    record_list records = {0};
    for (uint32_t i = 0; i < requests.count; i++)
        PUSH(memory, records, &prepare_launch(kernel, device, &requests.at[i], &run)->tuned.record);
    arena_destroy(scratch);
    return records;
}

/* A tier is judged in the range where it comes closest to winning. */
static const tier_plan *best_of_tier(arena *memory, const kernel_program *program,
                                     record_list records, crocket_tier tier) {
    const tier_plan *best = NULL;
    double least_ratio = INFINITY;
    for (uint32_t r = 0; r < records.count; r++)
        for (int i = 0; i < records.at[r]->info.candidate_count; i++) {
            const crocket_candidate *own = &records.at[r]->candidates[i].info;
            double ratio = own->microseconds / records.at[r]->candidates->info.microseconds;
            if (own->tier != tier || own->verdict != CROCKET_TIMED || !(ratio < least_ratio))
                continue;
            tier_plan *plan = plan_of_choice(memory, program, NULL, own);
            if (plan)
                prove_plan(memory, plan);
            if (plan && !header_refusal(memory, plan, &program->constraints)) {
                best = plan;
                least_ratio = ratio;
            }
        }
    return best;
}

const char *choose_tuned_plans(arena *memory, const crocket_kernel *kernel,
                               const crocket_header_options *options,
                               const tier_plan *plans[TIER_COUNT]) {
    record_list records = tuned_records(memory, kernel, options);
    for (crocket_tier tier = 0; tier <= CROCKET_BLOCK; tier++) {
        const tier_plan *best = best_of_tier(memory, &kernel->program, records, tier);
        plans[tier] = best ? best : plans[tier];
    }
    text notes = text_new(memory);
    for (uint32_t r = 0; r < records.count; r++) {
        const tuning_record *record = records.at[r];
        if (record->candidates->info.verdict != CROCKET_TIMED)
            raise_error(CROCKET_BAD_USAGE, "%s has not been tuned, and tuning is switched off",
                        kernel->info.name);
        text_printf(&notes, "//   fastest for %zu problems on ", record->info.batch);
        text_add_literal(&notes, record->info.device);
        text_printf(&notes, ": %s\n", describe_choice(memory, &record->candidates->info));
    }
    return notes.chars;
}
