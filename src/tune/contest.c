#include "tune/contest.h"

#include "backend/driver/compilers.h"
#include "backend/driver/nvrtc_api.h"
#include "tune/binaries.h"
#include "tune/workbench.h"
#include "util/clock.h"
#include "util/compare.h"

#include <math.h>
#include <stdlib.h>

enum {
    CHECKED_POOL = 61,
    CHECKED_BATCH = 556, /* several blocks of any variant, the last of them partly filled */
    TIMED_POOL = 1021,
    MOST_SLICES = 16,
    LARGEST_TIMED_BATCH = 1 << 20,
    LARGEST_TIMED_BYTES = 1 << 30,
    WIDEST_BUNDLE = 4,
    FINALISTS = 4,
    FINAL_ROUNDS = 3,
};

static const timing_effort quick = {.graph_microseconds = 500, .fewest_launches = 2, .replays = 5};
static const double finalist_margin = 1.1, progress_seconds = 0.05;

typedef struct {
    digest key;
    cubin binary;
    gpu_kernel loaded;
} entrant;

typedef struct {
    arena *memory;
    const contest_rules *rules;
    warning_sink warnings;
    search search;
    entrant *entrants; /* by candidate */
    compilers *compilers;
    const gpu *device; /* a scope that holds the kernels and the workbenches */
    workbench *for_checks, *for_times;
    size_t timed_batch;
    double start;
    uint32_t current;
    const char *first_fault;
    bool is_cancelled;
} contest;

static crocket_candidate *info_of(const contest *c, uint32_t index) {
    return &c->search.candidates.at[index].info;
}

static void report_progress(contest *c, bool is_done) {
    const search *s = &c->search;
    const crocket_run_options *options = c->rules->options;
    if (!options->progress)
        return;
    crocket_progress progress = {.name = c->rules->program->name,
                                 .finished = (int)s->judged,
                                 .planned = (int)(is_done ? s->judged : search_planned(s)),
                                 .seconds = clock_seconds() - c->start,
                                 .best_microseconds =
                                     s->best < 0 ? 0 : info_of(c, (uint32_t)s->best)->microseconds,
                                 .is_done = is_done};
    c->is_cancelled |= !options->progress(&progress, options->warn_context);
}

/* ---- Judging one candidate ---- */

/* Timing needs no more than fills the GPU and overflows its caches. */
static size_t choose_timed_batch(const contest *c) {
    const launch_shape *shape = &c->rules->shape;
    double bytes = fmin(LARGEST_TIMED_BYTES, (double)gpu_free_bytes() / 4);
    double each = 1 + (double)bytes_per_problem(graph_of_program(c->rules->program), shape);
    size_t batch =
        (size_t)fmax(1, fmin(fmin((double)shape->batch, LARGEST_TIMED_BATCH), bytes / each));
    for (uint32_t i = 0; i < c->search.candidates.count; i++)
        if (is_bundled(info_of(c, i)))
            return (batch + WIDEST_BUNDLE - 1) / WIDEST_BUNDLE * WIDEST_BUNDLE;
    return batch;
}

static void set_up_workbenches(contest *c) {
    const crocket_samples *samples = c->rules->options->samples;
    launch_shape shape = c->rules->shape;
    shape.batch = CHECKED_BATCH;
    c->for_checks = workbench_new(c->device, c->rules->program, &shape,
                                  (problem_source){samples, CHECKED_POOL, 1});
    if (c->search.kind == SEARCH_FIRST)
        return;
    shape.batch = c->timed_batch = choose_timed_batch(c);
    c->for_times = workbench_new(c->device, c->rules->program, &shape,
                                 (problem_source){samples, TIMED_POOL, MOST_SLICES});
}

static arena *take_turn(const contest *c) {
    arena *turn = arena_child(c->memory);
    cache_lock(turn, c->rules->store, c->device->identity, TURN_SECONDS);
    return turn;
}

static void check_and_time(void *context) {
    contest *c = context;
    candidate *own = &c->search.candidates.at[c->current];
    entrant *e = &c->entrants[c->current];
    e->loaded = gpu_load(c->device->memory, c->device, &own->variant, e->binary);
    own->info.registers = e->loaded.registers;
    own->info.local_bytes = e->loaded.local_bytes;
    const char *fault = workbench_check(c->for_checks, &e->loaded, own->info.formulation);
    if (fault) {
        own->info.verdict = CROCKET_WRONG;
        raise_error(CROCKET_CUDA_FAILED, "%s", fault);
    }
    own->info.microseconds = c->for_times ? workbench_time(c->for_times, &e->loaded, quick) : 0;
    own->info.verdict = c->for_times ? CROCKET_TIMED : CROCKET_CHECKED;
}

static void reject(contest *c, uint32_t index, const char *fault) {
    fault = arena_string(c->memory, fault);
    c->first_fault = c->first_fault ? c->first_fault : fault;
    if (info_of(c, index)->verdict != CROCKET_WRONG)
        info_of(c, index)->verdict = CROCKET_FAILED;
    send_warning(&c->warnings, "%s: the candidate %s is rejected: %.300s", c->rules->program->name,
                 describe_choice(c->memory, info_of(c, index)), fault);
}

static void judge(contest *c, uint32_t index, const char *failure) {
    c->current = index;
    if (failure) {
        reject(c, index, failure);
    } else if (!c->device) {
        info_of(c, index)->verdict = CROCKET_CHECKED;
    } else {
        if (!c->for_checks) /* by now the compilers are at work */
            set_up_workbenches(c);
        arena *turn = take_turn(c);
        crocket_status status = attempt(check_and_time, c);
        arena_destroy(turn);
        if (status != CROCKET_OK)
            reject(c, index, error_message());
    }
    search_note(&c->search, index);
}

/* ---- Compiling ---- */

static text emit_candidate(arena *memory, const contest_rules *rules, const candidate *own,
                           digest *key) {
    text source = kernel_source(memory, &own->variant);
    *key = binary_key(source, rules->architecture, own->variant.nvrtc_flags);
    return source;
}

static void open_compilers(contest *c) {
    c->compilers =
        compilers_open(c->memory, c->rules->architecture, c->rules->program->wishes.nvrtc_flags);
    if (!compilers_are_parallel(c->compilers) && c->search.kind != SEARCH_FIRST)
        send_warning(&c->warnings, "candidates are compiled one at a time, since the program "
                                   "crocket-compile is neither beside the library nor on the PATH");
}

static void start(contest *c, uint32_t index) {
    candidate *own = &c->search.candidates.at[index];
    entrant *e = &c->entrants[index];
    own->info.verdict = CROCKET_UNFINISHED;
    prove_plan(c->memory, own->plan);
    if (own->plan->left_out) {
        judge(c, index, own->plan->left_out);
        return;
    }
    arena *scratch = arena_child(c->memory);
    text source = emit_candidate(scratch, c->rules, own, &e->key);
    e->binary = load_binary(c->rules->store, e->key);
    if (e->binary.bytes || !c->rules->store->has_compiler) {
        judge(c, index,
              e->binary.bytes ? NULL : "its entry in the cache is damaged, and no NVRTC serves");
    } else {
        if (!c->compilers)
            open_compilers(c);
        compilers_start(c->compilers, index, source);
    }
    arena_destroy(scratch);
}

static void await_compilers(contest *c) {
    compiled_source result;
    if (!compilers_wait(c->compilers, progress_seconds, &result))
        return;
    entrant *e = &c->entrants[result.id];
    e->binary = result.binary;
    if (!result.failure)
        save_binary(c->rules->store, e->key, e->binary);
    judge(c, result.id, result.failure);
}

static void run_search(contest *c) {
    search *s = &c->search;
    for (;; report_progress(c, false)) {
        stop_if_interrupted(c->rules->store);
        bool is_out_of_time = c->is_cancelled || clock_seconds() - c->start > c->rules->seconds;
        if (is_out_of_time && s->best_plain >= 0)
            return;
        bool has_room = !c->compilers || compilers_have_room(c->compilers);
        int next = has_room ? search_next(s, is_out_of_time) : -1;
        if (next >= 0)
            start(c, (uint32_t)next);
        else if (s->started > s->judged)
            await_compilers(c);
        else
            return;
    }
}

static void require_nvrtc(void *architecture) {
    open_nvrtc(*(const int *)architecture);
}

static candidate_list keep_cached(arena *memory, const contest_rules *rules, candidate_list all) {
    candidate_list kept = {NEW(memory, candidate, all.count), 0, all.obstacle};
    bool has_plain = false;
    for (uint32_t i = 0; i < all.count; i++) {
        arena *scratch = arena_child(memory);
        digest key;
        emit_candidate(scratch, rules, &all.at[i], &key);
        arena_destroy(scratch);
        if (!cache_find(rules->store, CACHED_BINARY, key))
            continue;
        kept.at[kept.count++] = all.at[i];
        has_plain |= !is_bundled(&all.at[i].info);
    }
    if (!has_plain && attempt(require_nvrtc, &(int){rules->architecture}) != CROCKET_OK)
        raise_error(CROCKET_NO_CUDA,
                    "the cache has no %s for this robot, precision and layout on sm_%d, and %s",
                    rules->program->name, rules->architecture, error_message());
    return kept;
}

/* ---- The result ---- */

static int compare_contestants(const void *left, const void *right) {
    const contestant *a = left, *b = right;
    if (a->judged.info.verdict != b->judged.info.verdict)
        return a->judged.info.verdict < b->judged.info.verdict ? -1 : 1;
    int by_time = compare_doubles(&a->judged.info.microseconds, &b->judged.info.microseconds);
    return by_time ? by_time : compare_in_turn(&a->place, &b->place, 1);
}

/* The leaders were timed at different moments, some beside busy compilers. Now they take turns. */
static void hold_final(contest *c) {
    const search *s = &c->search;
    double bar = finalist_margin * info_of(c, (uint32_t)s->best)->microseconds;
    uint32_t finalists[FINALISTS + 1] = {0}, count = 0;
    for (uint32_t i = 0; i < s->candidates.count;
         i++) { /* an insertion sort that keeps the first few */
        double time = info_of(c, i)->microseconds;
        if (s->states[i] != JUDGED || !has_passed(info_of(c, i)) || time > bar)
            continue;
        uint32_t place = count;
        for (; place && time < info_of(c, finalists[place - 1])->microseconds; place--)
            finalists[place] = finalists[place - 1];
        finalists[place] = i;
        count += count < FINALISTS;
    }
    double times[FINALISTS][FINAL_ROUNDS];
    arena *turn = take_turn(c);
    for (int round = 0; round < FINAL_ROUNDS && count > 1; round++)
        for (uint32_t f = 0; f < count; f++)
            times[f][round] =
                workbench_time(c->for_times, &c->entrants[finalists[f]].loaded, quick);
    arena_destroy(turn);
    for (uint32_t f = 0; f < count && count > 1; f++) {
        qsort(times[f], FINAL_ROUNDS, sizeof(double), compare_doubles);
        info_of(c, finalists[f])->microseconds = times[f][FINAL_ROUNDS / 2];
    }
}

static ranking rank(arena *memory, const contest *c) {
    const search *s = &c->search;
    ranking result = {NEW(memory, contestant, s->started), 0, c->timed_batch,
                      search_planned(s) > s->judged, c->is_cancelled};
    for (uint32_t i = 0; i < s->candidates.count; i++) {
        const entrant *e = &c->entrants[i];
        if (s->states[i] == UNTRIED)
            continue;
        contestant *next = &result.at[result.count++];
        *next = (contestant){{*info_of(c, i), ""}, s->candidates.at[i].variant, e->key, .place = i};
        if (!has_passed(&next->judged.info))
            continue;
        next->judged.binary = arena_string(memory, binary_checksum(e->key, e->binary).hex);
        next->binary =
            (cubin){arena_copy(memory, e->binary.bytes, e->binary.length, 1), e->binary.length, ""};
    }
    qsort(result.at, result.count, sizeof *result.at, compare_contestants);
    return result;
}

ranking hold_contest(arena *memory, const contest_rules *rules, candidate_list candidates,
                     search_kind kind) {
    contest c = {.memory = arena_child(memory),
                 .rules = rules,
                 .start = clock_seconds(),
                 .warnings = {rules->options->warn, rules->options->warn_context},
                 .timed_batch = rules->shape.batch};
    if (!rules->store->has_compiler)
        candidates = keep_cached(c.memory, rules, candidates);
    c.search = search_new(c.memory, candidates, kind);
    c.entrants = NEW(c.memory, entrant, candidates.count);
    c.device = rules->device ? gpu_scope(rules->device) : NULL;

    run_search(&c);
    if (c.compilers)
        compilers_stop(c.compilers);
    if (c.search.best_plain >= 0 && c.for_times)
        hold_final(&c);
    report_progress(&c, true);
    if (c.search.best_plain < 0)
        raise_error(CROCKET_CUDA_FAILED, "no candidate for %s works: %s", rules->program->name,
                    c.first_fault);
    if (c.search.states[0] == STARTED && !c.is_cancelled)
        send_warning(&c.warnings,
                     "%s: the most promising candidate was still compiling after %g s; a larger "
                     "tuning budget may give a faster kernel",
                     rules->program->name, rules->seconds);
    ranking result = rank(memory, &c);
    if (c.device)
        arena_destroy(c.device->memory);
    arena_destroy(c.memory);
    return result;
}
