/* What XLA calls to run a kernel. The operands are the inputs, each table followed by its length,
 * and all are dense. The results are the outputs, and then any scratch. */
#include "published.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* What a launch must share with another for one preparation to serve. A stream tells its device. */
typedef struct launch_kind {
    struct launch_kind *older;
    const void *stream;
    uint64_t shared_ports;
    crocket_type precision;
    int size; /* the batch's power of two */
} launch_kind;

/* Entries are only ever added, so nothing takes a lock. */
typedef struct entry {
    struct entry *older;
    char key[KEY_LENGTH];
    _Atomic(const crocket_kernel *) kernel; /* null once it is gone */
    crocket_run_options callbacks;
    _Atomic(launch_kind *) prepared;
} entry;

static _Atomic(entry *) newest;

/* The newest with the key, of this kernel or, for null, of any that is not gone. */
static entry *find_entry(const char *key, const crocket_kernel *kernel) {
    for (entry *e = key ? newest : NULL; e; e = e->older)
        if (e->kernel && (!kernel || e->kernel == kernel) && memcmp(e->key, key, KEY_LENGTH) == 0)
            return e;
    return NULL;
}

bool crocket_xla_register(const char *key, const crocket_kernel *kernel,
                          const crocket_run_options *callbacks) {
    if (find_entry(key, kernel))
        return true;
    entry *added = calloc(1, sizeof *added);
    if (!added)
        return false;
    memcpy(added->key, key, KEY_LENGTH);
    added->kernel = kernel;
    added->callbacks = *callbacks;
    while (!atomic_compare_exchange_weak(&newest, &added->older, added))
        continue;
    return true;
}

void crocket_xla_unregister(const char *key, const crocket_kernel *kernel) {
    for (entry *found; (found = find_entry(key, kernel));)
        found->kernel = NULL;
}

/* A port may have one axis more or fewer in Python, but only of length one. */
static size_t problems_in(const XLA_FFI_Buffer *array, const crocket_port_info *port) {
    size_t elements = 1;
    for (int64_t axis = 0; axis < array->rank; axis++)
        elements *= (size_t)array->dims[axis];
    return port->width ? elements / port->width : 0;
}

/* Also sets the options' precision and scratch, and gives the batch. */
static size_t bind_buffers(const XLA_FFI_CallFrame *call, const crocket_kernel *kernel,
                           crocket_buffer *buffers, crocket_run_options *options) {
    void *const *operand = call->args.args, *const *result = call->rets.rets;
    const crocket_port_info *port;
    size_t batch = 0;
    for (int p = 0; (port = crocket_kernel_port(kernel, p)); p++) {
        const XLA_FFI_Buffer *array = port->kind == CROCKET_OUTPUT ? *result++ : *operand++;
        size_t problems = problems_in(array, port);
        buffers[p] = crocket_in_rows(array->data, port->width);
        if (port->kind == CROCKET_TABLE)
            buffers[p].rows = ((const XLA_FFI_Buffer *)*operand++)->data;
        if (port->kind == CROCKET_OUTPUT && problems > batch)
            batch = problems;
        if (port->type == CROCKET_REAL && array->dtype == XLA_FFI_DataType_F64)
            options->precision = CROCKET_F64;
    }
    if (result < call->rets.rets + call->rets.size) {
        const XLA_FFI_Buffer *scratch = *result;
        options->scratch = scratch->data;
        options->scratch_bytes = (size_t)scratch->dims[0];
    }
    operand = call->args.args;
    for (int p = 0; (port = crocket_kernel_port(kernel, p))->kind != CROCKET_OUTPUT; p++) {
        if (problems_in(*operand, port) != batch || port->kind != CROCKET_INPUT)
            buffers[p].problem_stride = 0;
        operand += port->kind == CROCKET_TABLE ? 2 : 1;
    }
    return batch;
}

/* Compiles and tunes, so that the launch does neither, and can be captured. */
static crocket_status prepare_once(entry *known, const crocket_run_options *options, size_t batch,
                                   const crocket_buffer *buffers) {
    launch_kind kind = {.stream = options->stream,
                        .precision = options->precision,
                        .size = batch > 1 ? 64 - __builtin_clzll(batch - 1) : 0};
    for (int p = 0; crocket_kernel_port(known->kernel, p); p++)
        kind.shared_ports |= (uint64_t)!buffers[p].problem_stride << p;
    for (const launch_kind *seen = known->prepared; seen; seen = seen->older)
        if (seen->stream == kind.stream && seen->shared_ports == kind.shared_ports &&
            seen->precision == kind.precision && seen->size == kind.size)
            return CROCKET_OK;

    crocket_status status = crocket_kernel_prepare(known->kernel, options, batch, buffers, NULL);
    launch_kind *added = status == CROCKET_OK ? malloc(sizeof *added) : NULL;
    if (added) {
        *added = kind;
        while (!atomic_compare_exchange_weak(&known->prepared, &added->older, added))
            continue;
    }
    return status;
}

/* The port of a table of scenes whose operand is only a reference, or -1. */
static int port_with_reference(const XLA_FFI_CallFrame *call, const crocket_kernel *kernel) {
    void *const *operand = call->args.args;
    const crocket_port_info *port;
    for (int p = 0; (port = crocket_kernel_port(kernel, p))->kind != CROCKET_OUTPUT; p++) {
        if (port->role == CROCKET_ROLE_SCENE_TABLE && is_reference(*operand))
            return p;
        operand += port->kind == CROCKET_TABLE ? 2 : 1;
    }
    return -1;
}

static XLA_FFI_Error *handle(const XLA_FFI_CallFrame *call, crocket_backend backend) {
    if (has_given_metadata(call, backend == CROCKET_CUDA ? CAPTURABLE : NOT_CAPTURABLE))
        return NULL;
    entry *known = find_entry(key_of(call), NULL);
    if (!known)
        return failure(call, XLA_FFI_Error_Code_NOT_FOUND,
                       "crocket: this program was compiled with a kernel that this process does "
                       "not have; load the robot, and make the same call once");

    crocket_run_options options = {sizeof options,
                                   backend,
                                   CROCKET_F32,
                                   .warn = known->callbacks.warn,
                                   .progress = known->callbacks.progress,
                                   .is_interrupted = known->callbacks.is_interrupted};
    crocket_buffer buffers[CROCKET_MAX_PORTS] = {0};
    size_t batch = bind_buffers(call, known->kernel, buffers, &options);
    XLA_FFI_Error *error = backend == CROCKET_CUDA ? get_stream(call, &options.stream) : NULL;
    if (error)
        return error;
    int referring = backend == CROCKET_CPU ? port_with_reference(call, known->kernel) : -1;
    table_copy *borrowed = NULL;
    if (referring >= 0 &&
        !(borrowed = borrow_table(buffers[referring].data, &buffers[referring].data)))
        return failure(call, XLA_FFI_Error_Code_FAILED_PRECONDITION,
                       "crocket: the Scene has changed twice, or has ended, since this gradient's "
                       "value was computed; pass scene.table(q) as an argument to keep it");
    if (is_getting_ready(call) ? prepare_once(known, &options, batch, buffers)
                               : crocket_kernel_launch(known->kernel, &options, batch, buffers))
        error = failure(call, XLA_FFI_Error_Code_INTERNAL, crocket_last_error());
    if (borrowed)
        return_table(borrowed);
    return error;
}

XLA_FFI_Error *crocket_xla_on_cpu(const XLA_FFI_CallFrame *call) {
    return handle(call, CROCKET_CPU);
}

XLA_FFI_Error *crocket_xla_on_cuda(const XLA_FFI_CallFrame *call) {
    return handle(call, CROCKET_CUDA);
}
