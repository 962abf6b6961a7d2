/* What tuning found, and the cache that keeps it; docs/tuning.md explains both. */
#ifndef CROCKET_TUNING_H
#define CROCKET_TUNING_H

#include "run.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* ---- Tuning results and benchmarks ---- */

/* What became of a candidate. */
typedef enum crocket_verdict {
    CROCKET_TIMED,      /* it gave the interpreter's bits, and has a time */
    CROCKET_CHECKED,    /* it gave the interpreter's bits */
    CROCKET_WRONG,      /* it did not */
    CROCKET_FAILED,     /* it could not be compiled, loaded or launched */
    CROCKET_UNFINISHED, /* the budget ended while it was compiling */
} crocket_verdict;

/* "timed", "checked", "wrong", "failed" or "unfinished"; null past the last verdict. */
const char *crocket_verdict_name(crocket_verdict verdict);

/* One variant of a kernel that a tuning tried. */
typedef struct crocket_candidate {
    /* What it is, as the settings of these names would say; 0 is no budget, and no cap. */
    crocket_tier tier;
    const char *formulation, *staging;
    int threads, problems, budget, max_registers;

    crocket_verdict verdict;
    double microseconds;              /* per launch, if timed */
    int block_problems, shared_bytes; /* per block */
    int registers, local_bytes;       /* per thread, if it was loaded */
} crocket_candidate;

/* One tuning: of a kernel, for a device, a precision, a layout and a range of batch sizes. */
typedef struct crocket_tuning_info {
    const char *device;             /* the GPU's name */
    size_t batch;                   /* at which the candidates were timed */
    size_t least_batch, most_batch; /* the range that it serves */
    int candidate_count;            /* the winner comes first, then the others by their times */
    int pruned_count;               /* others, which were not tried */
    double seconds;                 /* that the tuning took */
    bool is_from_cache;
} crocket_tuning_info;

/* The summary of `tuning`, or null if that is null. */
const crocket_tuning_info *crocket_tuning_describe(const crocket_tuning *tuning);

/* Candidate `index` of `tuning`, where 0 is the winner. It is null past the end, and for a null
 * tuning. */
const crocket_candidate *crocket_tuning_candidate(const crocket_tuning *tuning, int index);

/* How all the ports of a benchmark lie in memory. */
typedef enum crocket_layout {
    CROCKET_ROWS,    /* x[problem][element] */
    CROCKET_COLUMNS, /* x[element][problem] */
} crocket_layout;

/* What crocket_kernel_bench measured. The pointers last as long as the kernel. */
typedef struct crocket_bench_result {
    size_t size;         /* set by the caller, to sizeof(crocket_bench_result) */
    double microseconds; /* per launch */
    const crocket_tuning *tuning;
    const crocket_candidate *candidate; /* the one that ran */
} crocket_bench_result;

/* Times one launch of `batch` problems in `layout` on a GPU, tuning first if need be, and fills in
 * `*result`. The inputs are the samples of `options`, or else random. It fails unless every output
 * equals the interpreter's. */
crocket_status crocket_kernel_bench(const crocket_kernel *kernel,
                                    const crocket_run_options *options, size_t batch,
                                    crocket_layout layout, crocket_bench_result *result);

/* ---- The cache ---- */

/* Compiles the promising candidates for another machine's GPU into the cache, and sets `*count` to
 * their number. It needs no GPU, and takes `batch` and `buffers` as crocket_kernel_prepare does.
 * `architecture` is the compute capability, as in 87 for sm_87. */
crocket_status crocket_kernel_compile(const crocket_kernel *kernel,
                                      const crocket_run_options *options, size_t batch,
                                      const crocket_buffer *buffers, int architecture, int *count);

/* One file of the cache. */
typedef struct crocket_cache_entry {
    const char *path;
    size_t bytes;
    int64_t last_used;   /* in seconds since 1970 */
    bool is_tuning;      /* a tuning record; otherwise a compiled kernel */
    const char *problem; /* why it cannot be used, or null */
    /* For a usable tuning record, and otherwise null. */
    const char *robot, *algorithm, *precision, *layout, *compiler;
    const crocket_tuning_info *tuning;
    const crocket_candidate *winner;
} crocket_cache_entry;

/* Sets `*folder` to the path of the cache, which need not exist. The caller frees it with
 * crocket_free. */
crocket_status crocket_cache_folder(char **folder);

/* Calls `show` with each entry and with `context`, the most recently used first. An entry lasts
 * only for that call. */
crocket_status crocket_cache_list(void (*show)(const crocket_cache_entry *entry, void *context),
                                  void *context);

/* Removes every entry, and no other file. */
crocket_status crocket_cache_clear(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
