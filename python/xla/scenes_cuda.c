/* Copying a Scene to a GPU, through the driver that XLA has loaded. The table stays on the GPU, and
 * crosses the bus only when it has changed. One with assets is large, so only its changes do. */
#include "published.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

static struct {
    int (*context_of)(void *stream, void **context);
    int (*push)(void *context);
    int (*pop)(void **context);
    int (*upload)(void *to, const void *from, size_t bytes, void *stream);
    int (*copy)(void *to, const void *from, size_t bytes, void *stream);
    int (*allocate)(char **made, size_t bytes);
    int (*release)(void *memory);
} driver;

static void find_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return;
    *(void **)&driver.context_of = dlsym(library, "cuStreamGetCtx");
    *(void **)&driver.push = dlsym(library, "cuCtxPushCurrent_v2");
    *(void **)&driver.pop = dlsym(library, "cuCtxPopCurrent_v2");
    *(void **)&driver.upload = dlsym(library, "cuMemcpyHtoDAsync_v2");
    *(void **)&driver.copy = dlsym(library, "cuMemcpyDtoDAsync_v2");
    *(void **)&driver.allocate = dlsym(library, "cuMemAlloc_v2");
    *(void **)&driver.release = dlsym(library, "cuMemFree_v2");
}

static bool has_driver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_driver);
    return driver.context_of && driver.push && driver.pop && driver.upload && driver.copy &&
           driver.allocate && driver.release;
}

/* The driver has taken the bytes from pageable memory by the time that it returns. */
static bool upload(const table_copy *copy, size_t offset, const void *data, size_t bytes) {
    return !driver.upload(copy->data + offset, data, bytes, copy->stream);
}

/* Each stream has its own, so that the stream orders its changes and its reads. Null if memory ran
 * out, as it may where XLA has taken most of it. */
static table_copy *copy_for(published *own, void *stream, void *context) {
    for (table_copy *copy = own->on_gpus; copy; copy = copy->next)
        if (copy->stream == stream)
            return copy;
    table_copy *added = malloc(sizeof *added);
    char *data;
    if (!added || driver.allocate(&data, own->bytes)) {
        free(added);
        return NULL;
    }
    *added = (table_copy){own->on_gpus, .data = data, .stream = stream, .context = context};
    return own->on_gpus = added;
}

bool has_queued_copy(void *to, published *from, void *stream) {
    void *context;
    if (!has_driver() || driver.context_of(stream, &context) || driver.push(context))
        return false;
    table_copy *kept = copy_for(from, stream, context);
    bool is_queued =
        kept ? catch_up(from, kept, upload) && !driver.copy(to, kept->data, from->bytes, stream)
             : !driver.upload(to, from->table, from->bytes, stream);
    return !driver.pop(&context) && is_queued;
}

static table_copy *copy_in(const published *own, const void *context) {
    table_copy *copy = own->on_gpus;
    while (copy && copy->context != context)
        copy = copy->next;
    return copy;
}

/* The whole table goes at once, lest another thread's program read between two pieces. */
bool has_queued_upload(published *from, void *stream) {
    void *context;
    if (!has_driver() || driver.context_of(stream, &context) || driver.push(context))
        return false;
    table_copy *kept = copy_in(from, context);
    kept = kept ? kept : copy_for(from, stream, context);
    bool is_queued = kept && (kept->version == from->version ||
                              !driver.upload(kept->data, from->table, from->bytes, stream));
    if (is_queued)
        kept->version = from->version;
    return !driver.pop(&context) && is_queued;
}

bool has_queued_copy_of_upload(void *to, const published *from, void *stream) {
    void *context;
    if (!has_driver() || driver.context_of(stream, &context) || driver.push(context))
        return false;
    const table_copy *kept = copy_in(from, context);
    bool is_queued = kept && !driver.copy(to, kept->data, from->bytes, stream);
    return !driver.pop(&context) && is_queued;
}

void free_gpu_copies(published *own) {
    for (table_copy *copy; (copy = own->on_gpus); free(copy)) {
        own->on_gpus = copy->next;
        if (!driver.push(copy->context)) {
            driver.release(copy->data);
            driver.pop(&copy->context);
        }
    }
}
