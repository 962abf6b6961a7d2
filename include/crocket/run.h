/* Running a kernel on a batch of problems, on the CPU or a GPU. */
#ifndef CROCKET_RUN_H
#define CROCKET_RUN_H

#include "ports.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The memory of one port. The strides count elements of the port's type. Element e of problem p is
 * data[p * problem_stride + e * element_stride]. A table's rows follow one another without gaps. An
 * output must not overlap another buffer. */
typedef struct crocket_buffer {
    void *data;            /* null for an output that is not wanted, which is then not computed */
    size_t problem_stride; /* 0 shares an input among all problems */
    size_t element_stride;
    const uint32_t *rows; /* for a table: its length, in the same kind of memory as the data */
} crocket_buffer;

/* The buffer for `data` laid out as x[problem][element], as NumPy and PyTorch hold it. `width` is
 * the port's. */
static inline crocket_buffer crocket_in_rows(const void *data, size_t width) {
    crocket_buffer buffer = {(void *)data, width, 1, NULL};
    return buffer;
}

/* The buffer for `data` laid out as x[element][problem], with `batch` problems. */
static inline crocket_buffer crocket_in_columns(const void *data, size_t batch) {
    crocket_buffer buffer = {(void *)data, 1, batch, NULL};
    return buffer;
}

/* The buffer for an input whose one row at `data` serves all problems. */
static inline crocket_buffer crocket_for_all(const void *data) {
    return crocket_in_rows(data, 0);
}

/* The GPUs that CUDA offers; 0 without a driver. */
int crocket_device_count(void);

/* Where a kernel runs. */
typedef enum crocket_backend {
    CROCKET_AUTO,       /* CUDA if there is a GPU, and otherwise the CPU */
    CROCKET_CPU,        /* machine code, or the interpreter where that cannot run */
    CROCKET_CUDA,       /* compiled by NVRTC for the device */
    CROCKET_CPU_ROLLED, /* the interpreter on the trace as recorded: slower, and the same bits */
} crocket_backend;

/* What preparing does, and so a launch that is not ready; docs/tuning.md explains it. */
typedef enum crocket_tune_mode {
    CROCKET_TUNE_ONCE,       /* take the cache's result, or else tune */
    CROCKET_TUNE_NEVER,      /* take the cache's result, or else the cost model's choice */
    CROCKET_TUNE_AGAIN,      /* tune, and replace the cache's result */
    CROCKET_TUNE_EVERYTHING, /* the same, but time every candidate */
} crocket_tune_mode;

/* How far a tuning has come. */
typedef struct crocket_progress {
    const char *name;         /* of the kernel */
    int finished, planned;    /* candidates; the plan grows as results come in */
    double seconds;           /* since the tuning began */
    double best_microseconds; /* 0 until one is timed */
    bool is_done;
} crocket_progress;

/* Gets one value of a crocket_probe: its label, the problem's place in the batch, and the value. */
typedef void crocket_probe_function(void *context, const char *label, size_t problem, double value);

/* How to run, launch, prepare or time a kernel. A zero is each field's default, and a call takes
 * null for all defaults. */
typedef struct crocket_run_options {
    size_t size; /* sizeof(crocket_run_options) */
    crocket_backend backend;
    crocket_type precision; /* CROCKET_F32 (default) or CROCKET_F64 */
    void *stream;           /* a cudaStream_t or CUstream; default: CUDA's null stream */
    const int *device;      /* CUDA's ordinal; default: the stream's, else this thread's, else 0 */

    crocket_tune_mode tune;
    double tune_seconds;            /* the budget of one tuning; default 20 */
    const crocket_samples *samples; /* typical inputs to time with, one per port; or null */

    /* The callbacks run on the calling thread, and must not run or prepare the same kernel. */
    crocket_warning_handler *warn;
    void *warn_context;
    /* Gets `warn_context`. If it returns false, the tuning ends as if its budget had. */
    bool (*progress)(const crocket_progress *progress, void *context);
    /* Gets `warn_context`, some 20 times a second during a long batch on the CPU, and during a
     * tuning. If it returns true, the call stops at once and fails with CROCKET_INTERRUPTED. The
     * outputs are then unfinished, and the tuning is not kept. */
    bool (*is_interrupted)(void *context);

    /* Device memory for a launch of a kernel that needs scratch: at least
     * crocket_kernel_scratch_bytes, on a multiple of 16 bytes, with any contents. Launches that may
     * run at the same time need one each. Only crocket_kernel_launch on a GPU reads these. */
    void *scratch;
    size_t scratch_bytes;

    /* Gets each probe of the trace, problem after problem, on the calling thread. Only the CPU has
     * probes, so crocket_kernel_run then takes CROCKET_AUTO for the CPU, and a GPU draws a warning.
     */
    crocket_probe_function *probe;
    void *probe_context;
} crocket_run_options;

/* Runs `batch` problems held in host memory, and waits for the results. `buffers` has one for each
 * port of `kernel`, in their order. It first waits for the stream, if one is given. The results do
 * not depend on the caller's floating-point mode, such as flushing denormals, and the call leaves
 * that mode as it was. */
crocket_status crocket_kernel_run(const crocket_kernel *kernel, const crocket_run_options *options,
                                  size_t batch, const crocket_buffer *buffers);

/* The bytes of device memory that crocket_kernel_launch needs as its option `scratch`, for `batch`
 * problems in `precision`. It is 0 unless the trace has large matrices or suggests several blocks.
 * It needs no GPU, does not depend on tuning, and is proportional to the batch rounded up to a
 * multiple of 32. It is SIZE_MAX if that is too large to count. */
size_t crocket_kernel_scratch_bytes(const crocket_kernel *kernel, crocket_type precision,
                                    size_t batch);

/* Queues `batch` problems on the stream of `options`, and does not wait. `buffers` has one for each
 * port of `kernel`, in device memory. The first launch for a device, precision, layout and range of
 * batch sizes compiles and tunes, or reads the cache. On the CPU it is crocket_kernel_run. */
crocket_status crocket_kernel_launch(const crocket_kernel *kernel,
                                     const crocket_run_options *options, size_t batch,
                                     const crocket_buffer *buffers);

/* How one kind of launch runs, and what else was tried. It lives as long as its kernel. */
typedef struct crocket_tuning crocket_tuning;

/* Compiles and tunes now, or reads the cache, as the first launch of `batch` problems on these
 * `buffers` would. Launches on this device, in this precision and with strides of these kinds then
 * never allocate, compile or wait, at any batch size, so they can be captured in a graph. Each
 * takes what was prepared for the nearest size. Of a buffer's address only whether it is null
 * counts. It needs no scratch. Unless `tuning` is null, it sets `*tuning` to the result, which is
 * null on the CPU. */
crocket_status crocket_kernel_prepare(const crocket_kernel *kernel,
                                      const crocket_run_options *options, size_t batch,
                                      const crocket_buffer *buffers, const crocket_tuning **tuning);

/* ---- In a real-time loop ---- */

/* A kernel that is ready for one kind of call on the CPU, with the memory that it works in. */
typedef struct crocket_runner crocket_runner;

/* Generates the code and allocates the memory for runs of `batch` problems on buffers like these.
 * Of a buffer's address only whether it is null counts. The backend must not be CROCKET_CUDA, and
 * there must be no `probe`. `kernel` must outlive the runner's last run. */
crocket_status crocket_runner_create(const crocket_kernel *kernel,
                                     const crocket_run_options *options, size_t batch,
                                     const crocket_buffer *buffers, crocket_runner **runner);

/* Gives what crocket_kernel_run gives, on the calling thread alone. Unless it fails, it allocates
 * nothing, takes no lock and makes no system call, beyond what `is_interrupted` needs. `buffers`
 * must have the strides and the null outputs of those that the runner was made for. Their addresses
 * and a table's length may change. A runner serves one thread at a time. */
crocket_status crocket_runner_run(crocket_runner *runner, const crocket_buffer *buffers);

/* What runs its code: "avx2", "avx512", "neon" or "interpreter". */
const char *crocket_runner_engine(const crocket_runner *runner);

/* Frees a runner, or does nothing with null. */
void crocket_runner_destroy(crocket_runner *runner);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
