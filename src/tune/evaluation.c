/* Runs a search: has each candidate compiled, checks it against the interpreter, and times it. */
#include "tune/evaluation.h"

#include "backend/driver/compilers.h"
#include "backend/driver/nvrtc_api.h"
#include "tune/binaries.h"
#include "tune/harness.h"
#include "util/clock.h"
#include "util/compare.h"

#include <math.h>
#include <stdlib.h>

enum {
    CHECKED_POOL = 61,
    CHECKED_BATCH = 556, /* several blocks of any variant, the last of them partly filled */
    FEW_PROBLEMS = 3,    /* so few that each gets several blocks, if it can use them */
    TIMED_POOL = 1021,
    MOST_SLICES = 16,
    LARGEST_TIMED_BATCH = 1 << 20,
    LARGEST_TIMED_BYTES = 1 << 30,
    FULL_WAVES = 8, /* problems for each multiprocessor, below which a timed batch is never cut */
    WIDEST_BUNDLE = 4,
    FINALISTS = 4,
    FINAL_ROUNDS = 3,
};

static const timing_effort quick = {
    .graph_microseconds = 500, .fewest_launches = 2, .replays = 5, .most_microseconds = 1e6};
static const double finalist_margin = 1.1, progress_seconds = 0.05;
static const double longest_timed_cycles = 1e9; /* over half a second */
static const double steady_microseconds = 2e4;  /* so long a time is not worth taking again */

typedef struct {
    digest key;
    cubin binary;
    gpu_kernel loaded;
} compiled_candidate;

typedef struct {
    arena *memory;
    const evaluation_setup *setup;
    warning_sink warnings;
    search search;
    compiled_candidate *compiled; /* by candidate */
    compilers *compilers;
    const gpu *device; /* a scope that holds the kernels and the harnesses */
    harness *for_checks, *for_few, *for_times;
    size_t timed_batch;
    double start;
    uint32_t current;
    const char *first_fault;
    bool is_cancelled;
} evaluation;

static crocket_candidate *info_of(const evaluation *e, uint32_t index) {
    return &e->search.candidates.at[index].info;
}

static void report_progress(evaluation *e, bool is_done) {
    const search *s = &e->search;
    const crocket_run_options *options = e->setup->options;
    if (!options->progress)
        return;
    crocket_progress progress = {.name = e->setup->program->name,
                                 .finished = (int)s->judged,
                                 .planned = (int)(is_done ? s->judged : search_planned(s)),
                                 .seconds = clock_seconds() - e->start,
                                 .best_microseconds =
                                     s->best < 0 ? 0 : info_of(e, (uint32_t)s->best)->microseconds,
                                 .is_done = is_done};
    e->is_cancelled |= !options->progress(&progress, options->warn_context);
}

/* ---- Judging one candidate ---- */

/* Timing needs no more than fills the GPU and overflows its caches, and must not take long. */
static size_t choose_timed_batch(const evaluation *e) {
    const launch_shape *shape = &e->setup->shape;
    double bytes = fmin(LARGEST_TIMED_BYTES, (double)gpu_free_bytes() / 4);
    double each = 1 + (double)bytes_per_problem(e->setup->program, shape);
    size_t batch =
        (size_t)fmax(1, fmin(fmin((double)shape->batch, LARGEST_TIMED_BATCH), bytes / each));
    double affordable = (double)shape->batch * longest_timed_cycles / e->search.least_estimate;
    batch = (size_t)fmin((double)batch, fmax(affordable, FULL_WAVES * shape->multiprocessors));
    for (uint32_t i = 0; i < e->search.candidates.count; i++)
        if (is_bundled(info_of(e, i)))
            return (batch + WIDEST_BUNDLE - 1) / WIDEST_BUNDLE * WIDEST_BUNDLE;
    return batch;
}

static harness *harness_for_checks(const evaluation *e, size_t batch) {
    launch_shape shape = e->setup->shape;
    shape.batch = batch;
    return harness_new(e->device, e->setup->program, &shape,
                       (problem_source){e->setup->options->samples, CHECKED_POOL, 1,
                                        info_of(e, e->current)->formulation});
}

static void set_up_harnesses(evaluation *e) {
    const crocket_samples *samples = e->setup->options->samples;
    launch_shape shape = e->setup->shape;
    e->for_checks = harness_for_checks(e, CHECKED_BATCH);
    if (e->search.candidates.at[e->current].plan->most_blocks > 1)
        e->for_few = harness_for_checks(e, FEW_PROBLEMS);
    if (e->search.kind == SEARCH_FIRST)
        return;
    shape.batch = e->timed_batch = choose_timed_batch(e);
    e->for_times = harness_new(e->device, e->setup->program, &shape,
                               (problem_source){samples, TIMED_POOL, MOST_SLICES, NULL});
}

static arena *lock_device(const evaluation *e) {
    arena *lock = arena_child(e->memory);
    cache_lock(lock, e->setup->store, e->device->identity, DEVICE_LOCK_SECONDS);
    return lock;
}

static void check_and_time(void *context) {
    evaluation *e = context;
    candidate *own = &e->search.candidates.at[e->current];
    compiled_candidate *built = &e->compiled[e->current];
    built->loaded = gpu_load(e->device->memory, e->device, &own->variant, built->binary);
    own->info.registers = built->loaded.registers;
    own->info.local_bytes = built->loaded.local_bytes;
    const char *fault = harness_check(e->for_checks, &built->loaded, own->info.formulation);
    if (!fault && built->loaded.most_blocks > 1) {
        if (!e->for_few)
            e->for_few = harness_for_checks(e, FEW_PROBLEMS);
        fault = harness_check(e->for_few, &built->loaded, own->info.formulation);
    }
    if (fault) {
        own->info.verdict = CROCKET_WRONG;
        raise_error(CROCKET_CUDA_FAILED, "%s", fault);
    }
    own->info.microseconds = e->for_times ? harness_time(e->for_times, &built->loaded, quick) : 0;
    own->info.verdict = e->for_times ? CROCKET_TIMED : CROCKET_CHECKED;
}

static void reject(evaluation *e, uint32_t index, const char *fault) {
    fault = arena_string(e->memory, fault);
    e->first_fault = e->first_fault ? e->first_fault : fault;
    if (info_of(e, index)->verdict != CROCKET_WRONG)
        info_of(e, index)->verdict = CROCKET_FAILED;
    send_warning(&e->warnings, "%s: the candidate %s is rejected: %.300s", e->setup->program->name,
                 describe_choice(e->memory, info_of(e, index)), fault);
}

static void judge(evaluation *e, uint32_t index, const char *failure) {
    e->current = index;
    if (failure) {
        reject(e, index, failure);
    } else if (!e->device) {
        info_of(e, index)->verdict = CROCKET_CHECKED;
    } else {
        if (!e->for_checks)
            set_up_harnesses(e);
        arena *lock = lock_device(e);
        crocket_status status = attempt(check_and_time, e);
        arena_destroy(lock);
        if (status != CROCKET_OK)
            reject(e, index, error_message());
    }
    search_note(&e->search, index);
}

/* ---- Compiling ---- */

static text emit_candidate(arena *memory, const evaluation_setup *setup, const candidate *own,
                           digest *key) {
    text source = kernel_source(memory, &own->variant);
    *key = binary_key(source, setup->architecture, own->variant.nvrtc_flags);
    return source;
}

static void open_compilers(evaluation *e) {
    e->compilers = compilers_open(e->memory, e->setup->architecture,
                                  e->setup->program->constraints.nvrtc_flags);
    if (!compilers_are_parallel(e->compilers) && e->search.kind != SEARCH_FIRST)
        send_warning(&e->warnings, "candidates are compiled one at a time, since the program "
                                   "crocket-compile is neither beside the library nor on the PATH");
}

static void start(evaluation *e, uint32_t index) {
    candidate *own = &e->search.candidates.at[index];
    compiled_candidate *built = &e->compiled[index];
    own->info.verdict = CROCKET_UNFINISHED;
    e->current = index;
    prove_plan(e->memory, own->plan);
    if (own->plan->left_out) {
        judge(e, index, own->plan->left_out);
        return;
    }
    arena *scratch = arena_child(e->memory);
    text source = emit_candidate(scratch, e->setup, own, &built->key);
    built->binary = load_binary(e->setup->store, built->key);
    if (built->binary.bytes || !e->setup->store->has_compiler) {
        judge(e, index,
              built->binary.bytes ? NULL
                                  : "its entry in the cache is damaged, and no NVRTC serves");
    } else {
        if (!e->compilers)
            open_compilers(e);
        compilers_start(e->compilers, index, source);
    }
    arena_destroy(scratch);
}

static void await_compilers(evaluation *e) {
    compiled_source result;
    if (e->device && !e->for_checks) /* the interpreter works while the compilers do */
        set_up_harnesses(e);
    if (!compilers_wait(e->compilers, progress_seconds, &result))
        return;
    compiled_candidate *built = &e->compiled[result.id];
    built->binary = result.binary;
    if (!result.failure)
        save_binary(e->setup->store, built->key, built->binary);
    judge(e, result.id, result.failure);
}

static void run_search(evaluation *e) {
    search *s = &e->search;
    for (;; report_progress(e, false)) {
        stop_if_interrupted(e->setup->store);
        bool is_out_of_time = e->is_cancelled || clock_seconds() - e->start > e->setup->seconds;
        if (is_out_of_time && s->best_plain >= 0)
            return;
        bool has_room = !e->compilers || compilers_have_room(e->compilers);
        int next = has_room ? search_next(s, is_out_of_time) : -1;
        if (next >= 0)
            start(e, (uint32_t)next);
        else if (s->started > s->judged)
            await_compilers(e);
        else
            return;
    }
}

static void require_nvrtc(void *architecture) {
    open_nvrtc(*(const int *)architecture);
}

static candidate_list keep_cached(arena *memory, const evaluation_setup *setup,
                                  candidate_list all) {
    candidate_list kept = {NEW(memory, candidate, all.count), 0, all.fallback_reason};
    bool has_plain = false;
    for (uint32_t i = 0; i < all.count; i++) {
        arena *scratch = arena_child(memory);
        digest key;
        emit_candidate(scratch, setup, &all.at[i], &key);
        arena_destroy(scratch);
        if (!cache_find(setup->store, CACHED_BINARY, key))
            continue;
        kept.at[kept.count++] = all.at[i];
        has_plain |= !is_bundled(&all.at[i].info);
    }
    if (!has_plain && attempt(require_nvrtc, &(int){setup->architecture}) != CROCKET_OK)
        raise_error(CROCKET_NO_CUDA,
                    "the cache has no %s for this robot, precision and layout on sm_%d, and %s",
                    setup->program->name, setup->architecture, error_message());
    return kept;
}

/* ---- The result ---- */

static int compare_ranked_candidates(const void *left, const void *right) {
    const ranked_candidate *a = left, *b = right;
    if (a->judged.info.verdict != b->judged.info.verdict)
        return a->judged.info.verdict < b->judged.info.verdict ? -1 : 1;
    int by_time = compare_doubles(&a->judged.info.microseconds, &b->judged.info.microseconds);
    return by_time ? by_time : compare_in_turn(&a->place, &b->place, 1);
}

/* The leaders were timed at different moments, some beside busy compilers. Now they take turns. */
static void retime_leaders(evaluation *e) {
    const search *s = &e->search;
    double bar = finalist_margin * info_of(e, (uint32_t)s->best)->microseconds;
    uint32_t finalists[FINALISTS + 1] = {0}, count = 0;
    for (uint32_t i = 0; i < s->candidates.count;
         i++) { /* an insertion sort that keeps the first few */
        double time = info_of(e, i)->microseconds;
        if (s->states[i] != JUDGED || !has_passed(info_of(e, i)) || time > bar)
            continue;
        uint32_t place = count;
        for (; place && time < info_of(e, finalists[place - 1])->microseconds; place--)
            finalists[place] = finalists[place - 1];
        finalists[place] = i;
        count += count < FINALISTS;
    }
    double times[FINALISTS][FINAL_ROUNDS];
    arena *lock = lock_device(e);
    for (int round = 0; round < FINAL_ROUNDS && count > 1; round++)
        for (uint32_t f = 0; f < count; f++)
            times[f][round] = harness_time(e->for_times, &e->compiled[finalists[f]].loaded, quick);
    arena_destroy(lock);
    for (uint32_t f = 0; f < count && count > 1; f++) {
        qsort(times[f], FINAL_ROUNDS, sizeof(double), compare_doubles);
        info_of(e, finalists[f])->microseconds = times[f][FINAL_ROUNDS / 2];
    }
}

static ranking rank(arena *memory, const evaluation *e) {
    const search *s = &e->search;
    ranking result = {NEW(memory, ranked_candidate, s->started), 0, e->timed_batch,
                      search_planned(s) > s->judged, e->is_cancelled};
    for (uint32_t i = 0; i < s->candidates.count; i++) {
        const compiled_candidate *built = &e->compiled[i];
        if (s->states[i] == UNTRIED)
            continue;
        ranked_candidate *next = &result.at[result.count++];
        *next = (ranked_candidate){
            {*info_of(e, i), ""}, s->candidates.at[i].variant, built->key, .place = i};
        if (!has_passed(&next->judged.info))
            continue;
        next->judged.binary = arena_string(memory, binary_checksum(built->key, built->binary).hex);
        next->binary = (cubin){arena_copy(memory, built->binary.bytes, built->binary.length, 1),
                               built->binary.length, ""};
    }
    qsort(result.at, result.count, sizeof *result.at, compare_ranked_candidates);
    return result;
}

ranking evaluate_candidates(arena *memory, const evaluation_setup *setup, candidate_list candidates,
                            search_kind kind) {
    evaluation e = {.memory = arena_child(memory),
                    .setup = setup,
                    .start = clock_seconds(),
                    .warnings = {setup->options->warn, setup->options->warn_context},
                    .timed_batch = setup->shape.batch};
    if (!setup->store->has_compiler)
        candidates = keep_cached(e.memory, setup, candidates);
    e.search = search_new(e.memory, candidates, kind);
    e.compiled = NEW(e.memory, compiled_candidate, candidates.count);
    e.device = setup->device ? gpu_scope(setup->device) : NULL;

    run_search(&e);
    if (e.compilers)
        compilers_stop(e.compilers);
    if (e.search.best_plain >= 0 && e.for_times &&
        info_of(&e, (uint32_t)e.search.best)->microseconds < steady_microseconds)
        retime_leaders(&e);
    report_progress(&e, true);
    if (e.search.best_plain < 0)
        raise_error(CROCKET_CUDA_FAILED, "no candidate for %s works: %s", setup->program->name,
                    e.first_fault);
    if (e.search.states[0] == STARTED && !e.is_cancelled)
        send_warning(&e.warnings,
                     "%s: the most promising candidate was still compiling after %g s; a larger "
                     "tuning budget may give a faster kernel",
                     setup->program->name, setup->seconds);
    ranking result = rank(memory, &e);
    if (e.device)
        arena_destroy(e.device->memory);
    arena_destroy(e.memory);
    return result;
}
