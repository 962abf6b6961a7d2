/* Takes a launch's kernels from the cache, or else tunes them and stores the result. */
#include "tune/tuner.h"

#include "backend/driver/nvrtc_api.h"
#include "tune/binaries.h"
#include "tune/evaluation.h"
#include "util/clock.h"
#include "util/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    USUAL_SECONDS = 20,
    OVERRUN_SECONDS = 300, /* that another tuner may take beyond our budget, before we go alone */
};

static const double any_budget = 0.001;

typedef struct {
    crocket_tune_mode mode;
    double seconds;
} effort;

typedef struct {
    arena *memory, *scratch;
    evaluation_setup setup;
    cache store;
    crocket_tune_mode mode;
    bool is_redoing;
    tuned_launch result;
} tuner;

/* CROCKET_TUNE applies where the options leave the choice: "off", or a budget in seconds. */
static effort effort_of(const crocket_run_options *options) {
    if ((unsigned)options->tune > CROCKET_TUNE_EVERYTHING || !(options->tune_seconds >= 0))
        raise_error(CROCKET_BAD_USAGE, "unknown tuning mode, or a budget below zero");
    if (options->tune_seconds > 0)
        return (effort){options->tune, options->tune_seconds};
    const char *given = secure_getenv("CROCKET_TUNE");
    if (!given || !*given || options->tune != CROCKET_TUNE_ONCE)
        return (effort){options->tune,
                        options->tune == CROCKET_TUNE_EVERYTHING ? INFINITY : USUAL_SECONDS};
    double seconds = 0;
    if (strcmp(given, "off") != 0 &&
        (!parse_decimal(given, strlen(given), &seconds) || seconds < 0))
        raise_error(CROCKET_BAD_USAGE,
                    "CROCKET_TUNE is \"off\" or a number of seconds, not \"%.200s\"", given);
    return seconds > 0 ? (effort){CROCKET_TUNE_ONCE, seconds}
                       : (effort){CROCKET_TUNE_NEVER, USUAL_SECONDS};
}

bool is_enough(const tuning_record *record, int architecture, const crocket_run_options *options) {
    effort asked = effort_of(options);
    bool is_timed = record->candidates->info.verdict == CROCKET_TIMED;
    bool might_improve =
        record->redo_above > 0 && asked.seconds > record->redo_above && find_nvrtc(architecture);
    return asked.mode == CROCKET_TUNE_NEVER ||
           (asked.mode == CROCKET_TUNE_ONCE && is_timed && !might_improve);
}

static launch_shape on_device(launch_shape shape, const gpu *device) {
    shape.architecture = device->architecture;
    shape.multiprocessors = (unsigned)device->multiprocessors;
    shape.shared_bytes = (unsigned)device->shared_bytes;
    return shape;
}

/* Untimed choices are kept apart, so that they never stand in for a tuning. */
static digest record_key(const gpu *device, const kernel_program *program,
                         const launch_shape *shape, bool is_timed) {
    uint32_t facts[] = {RECORD_FORMAT,
                        is_timed,
                        shape->precision,
                        range_of(shape->batch),
                        (uint32_t)device->architecture,
                        shape->multiprocessors,
                        shape->shared_bytes};
    uint64_t hashes[2];
    for (uint64_t seed = 0; seed < 2; seed++) {
        uint64_t hash = hash_words(hash_string(seed, device->name), facts, COUNT_OF(facts));
        hash = hash_bytes(hash, shape->layouts, graph_of_program(program)->ports.count);
        hashes[seed] = hash_program(hash, program);
    }
    return digest_of(hashes);
}

static digest own_key(const tuner *t, bool is_timed) {
    return record_key(t->setup.device, t->setup.program, &t->setup.shape, is_timed);
}

static void keep(tuner *t, int place, const kernel_variant *variant, cubin binary) {
    gpu_kernel loaded = gpu_load(t->memory, t->setup.device, variant, binary);
    if (place == 0)
        t->result.winner = loaded;
    if (place == plain_winner(&t->result.record))
        t->result.plain = loaded;
}

/* ---- From the cache ---- */

static bool rebuild_candidate(tuner *t, const crocket_candidate *choice, candidate *rebuilt) {
    const evaluation_setup *setup = &t->setup;
    tier_plan *plan = plan_of_choice(t->scratch, setup->program, &setup->shape, choice);
    if (!plan || plan->left_out)
        return false;
    stageable_ports ports = {0};
    if (!plan->lanes)
        ports = find_stageable(t->scratch, plan->formulation, &setup->shape);
    *rebuilt =
        (candidate){*choice, plan,
                    variant_of_choice(setup->program, &setup->shape, plan, &ports, choice), 1, 0};
    return true;
}

typedef struct {
    tuner *t;
    candidate winners[2];
    int places[2];
    cubin binaries[2];
    uint32_t count;
} recalled;

/* A binary was lost, or this version emits other code for the choice. The choice stands, but its
 * new binary must pass the check. */
static void check_afresh(void *context) {
    recalled *r = context;
    tuner *t = r->t;
    candidate_list winners = {arena_copy(t->scratch, r->winners, r->count, sizeof(candidate)),
                              r->count, NULL};
    ranking ranked = evaluate_candidates(t->scratch, &t->setup, winners, SEARCH_FIRST);
    for (uint32_t i = 0; i < r->count; i++) {
        const ranked_candidate *own = &ranked.at[i % ranked.count];
        if (is_bundled(&own->judged.info) != is_bundled(&r->winners[i].info))
            own = &ranked.at[(i + 1) % ranked.count];
        if (ranked.count < r->count || !has_passed(&own->judged.info))
            raise_error(CROCKET_CUDA_FAILED, "a recorded winner no longer works");
        t->result.record.candidates[r->places[i]].binary =
            arena_string(t->memory, own->judged.binary);
        r->binaries[i] = own->binary;
    }
}

static bool passes_afresh(recalled *r) {
    crocket_status status = attempt(check_afresh, r);
    if (status == CROCKET_INTERRUPTED)
        raise_error(status, "%s", error_message());
    return status == CROCKET_OK;
}

/* Only the holder of the record's lock may mend it or complain of it. */
static bool recall(tuner *t, digest key, bool holds_lock) {
    const char *path = cache_find(&t->store, CACHED_RECORD, key);
    if (!path)
        return false;
    tuning_record *record = &t->result.record;
    const char *problem = parse_record(t->memory, cache_read(t->scratch, path), key, record);
    if (problem && holds_lock)
        send_warning(&t->store.warnings, "%s is %s, and is not used", path, problem);
    t->is_redoing = !problem && !is_enough(record, t->setup.architecture, t->setup.options);
    if (problem || t->is_redoing)
        return false;

    recalled r = {t, .places = {0, plain_winner(record)}, .count = plain_winner(record) ? 2 : 1};
    bool is_intact = true;
    for (uint32_t i = 0; i < r.count; i++) {
        const tried_candidate *judged = &record->candidates[r.places[i]];
        if (!rebuild_candidate(t, &judged->info, &r.winners[i]))
            return false;
        const kernel_variant *variant = &r.winners[i].variant;
        digest source = binary_key(kernel_source(t->scratch, variant), t->setup.architecture,
                                   variant->nvrtc_flags);
        r.binaries[i] = load_binary(&t->store, source);
        is_intact &= r.binaries[i].bytes &&
                     strcmp(binary_checksum(source, r.binaries[i]).hex, judged->binary) == 0;
    }
    if (!is_intact && (!holds_lock || !passes_afresh(&r)))
        return false;
    if (is_intact)
        cache_touch(path);
    else
        cache_write(&t->store, CACHED_RECORD, key, print_record(t->scratch, record, key));
    for (uint32_t i = 0; i < r.count; i++)
        keep(t, r.places[i], &r.winners[i].variant, r.binaries[i]);
    return record->info.is_from_cache = true;
}

static bool recall_any(tuner *t, bool holds_lock) {
    return t->mode <= CROCKET_TUNE_NEVER &&
           (recall(t, own_key(t, true), holds_lock) ||
            (t->mode == CROCKET_TUNE_NEVER && recall(t, own_key(t, false), holds_lock)));
}

/* ---- By timing candidates ---- */

/* A candidate may have failed by accident, as when memory ran out, so that earns one more tuning.
 */
static double redo_threshold(const tuner *t, ranking ranked) {
    bool has_failure = false;
    for (uint32_t i = 0; i < ranked.count; i++)
        has_failure |= ranked.at[i].judged.info.verdict == CROCKET_FAILED;
    if ((ranked.is_cut_short && ranked.was_cancelled) || (has_failure && !t->is_redoing))
        return any_budget;
    return ranked.is_cut_short ? fmax(any_budget, 1.5 * t->setup.seconds) : 0;
}

static tuning_record record_of(const tuner *t, candidate_list candidates, ranking ranked,
                               double seconds) {
    const evaluation_setup *setup = &t->setup;
    unsigned range = range_of(setup->shape.batch);
    tuning_record record = {
        .robot = crocket_robot_describe(setup->program->robot)->name,
        .algorithm = setup->program->recipe,
        .precision = ir_type_names[setup->shape.precision],
        .layout = describe_layouts(t->scratch, graph_of_program(setup->program), &setup->shape),
        .compiler = t->store.compiler,
        .fallback_reason = candidates.fallback_reason ? candidates.fallback_reason : "",
        .redo_above = redo_threshold(t, ranked),
        .info = {.device = setup->device->name,
                 .batch = ranked.batch,
                 .least_batch = range ? last_of_range(range - 1) + 1 : 1,
                 .most_batch = last_of_range(range),
                 .candidate_count = (int)ranked.count,
                 .pruned_count = (int)(candidates.count - ranked.count),
                 .seconds = seconds},
        .candidates = NEW(t->scratch, tried_candidate, ranked.count)};
    for (uint32_t i = 0; i < ranked.count; i++)
        record.candidates[i] = ranked.at[i].judged;
    return record;
}

static candidate_list candidates_for(arena *memory, const tuner *t) {
    candidate_list all = list_candidates(memory, t->setup.program, &t->setup.shape);
    return t->mode <= CROCKET_TUNE_NEVER ? narrow_candidates(t->setup.program, all) : all;
}

static void tune_afresh(tuner *t) {
    static const search_kind kinds[] = {[CROCKET_TUNE_ONCE] = SEARCH_GUIDED,
                                        [CROCKET_TUNE_NEVER] = SEARCH_FIRST,
                                        [CROCKET_TUNE_AGAIN] = SEARCH_GUIDED,
                                        [CROCKET_TUNE_EVERYTHING] = SEARCH_ALL};
    double start = clock_seconds();
    candidate_list candidates = candidates_for(t->scratch, t);
    bool is_brief = t->mode == CROCKET_TUNE_ONCE && t->setup.program->tunes_briefly;
    ranking ranked = evaluate_candidates(t->scratch, &t->setup, candidates,
                                         is_brief ? SEARCH_ALL : kinds[t->mode]);
    tuning_record record = record_of(t, candidates, ranked, clock_seconds() - start);

    /* Going by way of the text gives a copy, and the very record that later processes will see. */
    digest key = own_key(t, t->mode != CROCKET_TUNE_NEVER);
    text printed = print_record(t->scratch, &record, key);
    if (parse_record(t->memory, printed, key, &t->result.record))
        raise_error(CROCKET_CUDA_FAILED, "a fault in crocket spoilt its tuning record");
    cache_write(&t->store, CACHED_RECORD, key, printed);
    for (int place = 0; place < (int)ranked.count; place++) {
        const ranked_candidate *own = &ranked.at[place];
        if (place && place != plain_winner(&record))
            continue;
        keep(t, place, &own->variant, own->binary);
        /* As the last to be used, it is the last to be trimmed. */
        load_binary(&t->store, own->key);
    }
}

static void set_up(tuner *t, const kernel_program *program, const crocket_run_options *options) {
    t->setup.program = program;
    t->setup.options = options;
    t->setup.store = &t->store;
    effort asked = effort_of(options);
    t->mode = asked.mode;
    t->setup.seconds = asked.seconds;
    t->store = cache_open(t->scratch, (warning_sink){options->warn, options->warn_context});
    cache_choose_compiler(&t->store, t->setup.architecture);
    t->store.is_interrupted = options->is_interrupted;
}

tuned_launch tune_launch(arena *memory, const gpu *device, const kernel_program *program,
                         launch_shape shape, const crocket_run_options *options) {
    const gpu *scope = gpu_scope(device);
    tuner t = {memory, scope->memory,
               .setup = {scope, device->architecture, .shape = on_device(shape, device)}};
    set_up(&t, program, options);
    if (!recall_any(&t, false)) {
        /* Of many ranks that start together, one tunes and the others then read its result. */
        cache_lock(t.scratch, &t.store,
                   hash_string(0, own_key(&t, t.mode != CROCKET_TUNE_NEVER).hex),
                   t.setup.seconds + OVERRUN_SECONDS);
        if (!recall_any(&t, true))
            tune_afresh(&t);
        cache_trim(&t.store);
    }
    if (*t.result.record.fallback_reason)
        send_warning(&t.store.warnings, "%s runs in the thread tier, since %s", program->name,
                     t.result.record.fallback_reason);
    arena_destroy(t.scratch);
    return t.result;
}

size_t tuned_batch(const gpu *device, const kernel_program *program, launch_shape shape) {
    cache store = cache_open(device->memory, (warning_sink){0});
    cache_choose_compiler(&store, device->architecture);
    shape = on_device(shape, device);
    digest key = record_key(device, program, &shape, true);
    const char *path = cache_find(&store, CACHED_RECORD, key);
    tuning_record record;
    if (!path || parse_record(device->memory, cache_read(device->memory, path), key, &record))
        return 0;
    return range_of(record.info.batch) == range_of(shape.batch) ? record.info.batch : shape.batch;
}

int compile_ahead(arena *memory, const kernel_program *program, launch_shape shape,
                  const crocket_run_options *options, int architecture) {
    /* A small GPU, and the shared memory that any of its generation has. */
    shape.architecture = architecture;
    shape.multiprocessors = 16;
    shape.shared_bytes = architecture >= 80 ? 99 << 10 : 48 << 10;
    tuner t = {memory, memory, .setup = {NULL, architecture, .shape = shape}};
    open_nvrtc(architecture);
    set_up(&t, program, options);
    t.setup.seconds = INFINITY;
    t.store.must_write = true;
    ranking ranked =
        evaluate_candidates(memory, &t.setup, candidates_for(memory, &t),
                            t.mode == CROCKET_TUNE_EVERYTHING ? SEARCH_ALL : SEARCH_SEEDS);
    cache_trim(&t.store);
    int count = 0;
    for (uint32_t i = 0; i < ranked.count; i++)
        count += cache_find(&t.store, CACHED_BINARY, ranked.at[i].key) != NULL;
    if (!count)
        raise_error(CROCKET_BAD_INPUT, "the kernels do not fit in CROCKET_CACHE_MEGABYTES");
    return count;
}
