/* Makes the right CUDA context current for a call, and restores the thread's own. */
#include "backend/driver/context.h"

#include <stdatomic.h>

static int device_numbered(int ordinal) {
    int device;
    if (ordinal < 0 || ordinal >= count_devices())
        raise_error(CROCKET_NO_CUDA, "there is no CUDA device %d; this machine has %d", ordinal,
                    count_devices());
    DRIVER(cuDeviceGet, &device, ordinal);
    return device;
}

static void push(context_visit *visit, cuda_context context) {
    DRIVER(cuCtxPushCurrent, context);
    visit->is_pushed = true;
}

/* One reference is kept for good: building the context again would cost each call far more. */
static void enter_primary(context_visit *visit, int ordinal) {
    static atomic_bool is_kept[256];
    cuda_context context;
    visit->device = device_numbered(ordinal);
    DRIVER(cuDevicePrimaryCtxRetain, &context, visit->device);
    visit->holds_primary =
        (size_t)ordinal < COUNT_OF(is_kept) && atomic_exchange(&is_kept[ordinal], true);
    push(visit, context);
}

void enter_context(context_visit *visit, const int *ordinal, cuda_stream stream) {
    enum { LAST_DEFAULT_STREAM = 2 }; /* null, legacy and per-thread, which any context has */
    bool is_bound = (uintptr_t)stream > LAST_DEFAULT_STREAM;
    cuda_context current, wanted;
    DRIVER(cuCtxGetCurrent, &current);
    wanted = current;
    if (is_bound)
        DRIVER(cuStreamGetCtx, stream, &wanted);
    if (wanted != current)
        push(visit, wanted);
    if (wanted)
        DRIVER(cuCtxGetDevice, &visit->device);
    if (wanted && (!ordinal || device_numbered(*ordinal) == visit->device))
        return;
    if (is_bound)
        raise_error(CROCKET_BAD_USAGE, "the stream belongs to CUDA device %d, and not to %d",
                    visit->device, ordinal ? *ordinal : 0);
    enter_primary(visit, ordinal ? *ordinal : 0);
}

void leave_context(context_visit *visit) {
    if (visit->is_pushed)
        open_driver()->cuCtxPopCurrent(&(cuda_context){NULL});
    if (visit->holds_primary)
        open_driver()->cuDevicePrimaryCtxRelease(visit->device);
    visit->is_pushed = visit->holds_primary = false;
}

bool is_capturing(cuda_stream stream) {
    unsigned state;
    DRIVER(cuStreamIsCapturing, stream, &state);
    return state != 0;
}
