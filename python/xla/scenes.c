/* What XLA calls to read a Scene: it has no operand, and its result is the table as it is then. */
#include "handler.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct published {
    struct published *older;
    char key[KEY_LENGTH];
    crocket_type precision;
    size_t row_bytes, bytes;
    _Alignas(double) char table[];
};

/* It guards the list and every table. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static published *newest;

published *crocket_xla_add_scene(const char *key, const crocket_scenes *scenes,
                                 crocket_type precision) {
    size_t real_bytes = precision == CROCKET_F64 ? sizeof(double) : sizeof(float),
           row_bytes = CROCKET_SCENE_WIDTH * real_bytes,
           bytes = row_bytes * crocket_scenes_rows(scenes);
    published *added = malloc(sizeof *added + bytes);
    if (!added || crocket_scenes_write(scenes, precision, added->table) != CROCKET_OK) {
        free(added);
        return NULL;
    }
    memcpy(added->key, key, KEY_LENGTH);
    added->precision = precision;
    added->row_bytes = row_bytes;
    added->bytes = bytes;
    pthread_mutex_lock(&lock);
    added->older = newest;
    newest = added;
    pthread_mutex_unlock(&lock);
    return added;
}

crocket_status crocket_xla_update_scene(published *own, const crocket_scenes *scenes,
                                        const run_of_rows *runs, size_t count) {
    crocket_status status = CROCKET_OK;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < count && status == CROCKET_OK; i++)
        status = crocket_scenes_write_rows(scenes, own->precision, runs[i].first, runs[i].count,
                                           own->table + runs[i].first * own->row_bytes);
    pthread_mutex_unlock(&lock);
    return status;
}

void crocket_xla_remove_scene(published *own) {
    pthread_mutex_lock(&lock);
    published **link = &newest;
    while (*link != own)
        link = &(*link)->older;
    *link = own->older;
    pthread_mutex_unlock(&lock);
    free(own);
}

/* ---- Copying to a GPU, through the driver that XLA has loaded ---- */

static struct {
    int (*context_of)(void *stream, void **context);
    int (*push)(void *context);
    int (*pop)(void **context);
    int (*copy)(void *to, const void *from, size_t bytes, void *stream);
} driver;

static void find_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return;
    *(void **)&driver.context_of = dlsym(library, "cuStreamGetCtx");
    *(void **)&driver.push = dlsym(library, "cuCtxPushCurrent_v2");
    *(void **)&driver.pop = dlsym(library, "cuCtxPopCurrent_v2");
    *(void **)&driver.copy = dlsym(library, "cuMemcpyHtoDAsync_v2");
}

/* The driver has taken the bytes from pageable memory by the time that it returns. */
static bool has_queued_copy(void *to, const published *from, void *stream) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_driver);
    void *context;
    if (!driver.context_of || !driver.push || !driver.pop || !driver.copy ||
        driver.context_of(stream, &context) || driver.push(context))
        return false;
    int status = driver.copy(to, from->table, from->bytes, stream);
    return !driver.pop(&context) && !status;
}

/* ---- The handler ---- */

static const published *table_for(const XLA_FFI_CallFrame *call) {
    const char *key = key_of(call);
    const published *found = key ? newest : NULL;
    while (found && memcmp(found->key, key, KEY_LENGTH) != 0)
        found = found->older;
    return found;
}

static XLA_FFI_Error *read_scene(const XLA_FFI_CallFrame *call, bool is_on_gpu) {
    if (has_given_metadata(call))
        return NULL;
    void *stream = NULL, *result = ((const XLA_FFI_Buffer *)call->rets.rets[0])->data;
    XLA_FFI_Error *error = is_on_gpu ? get_stream(call, &stream) : NULL;
    if (error)
        return error;
    pthread_mutex_lock(&lock);
    const published *found = table_for(call);
    if (!found)
        error = failure(call, XLA_FFI_Error_Code_NOT_FOUND,
                        "crocket: this program reads a Scene that this process does not have; "
                        "pass scene.table(q) to it as an argument");
    else if (!is_on_gpu)
        memcpy(result, found->table, found->bytes);
    else if (!has_queued_copy(result, found, stream))
        error = failure(call, XLA_FFI_Error_Code_INTERNAL,
                        "crocket: CUDA could not copy a Scene to the GPU");
    pthread_mutex_unlock(&lock);
    return error;
}

XLA_FFI_Error *crocket_xla_scene_on_cpu(const XLA_FFI_CallFrame *call) {
    return read_scene(call, false);
}

XLA_FFI_Error *crocket_xla_scene_on_cuda(const XLA_FFI_CallFrame *call) {
    return read_scene(call, true);
}
