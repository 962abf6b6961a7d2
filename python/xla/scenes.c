/* What XLA calls to read a Scene: it has no operand, and its result is the table as it is then.
 *
 * On the CPU the result may be a reference instead: one row that names a version of the table. It
 * goes through the program as the table would, and a kernel's handler looks the version up. */
#include "published.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* It guards the list and every table. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static published *newest;

published *crocket_xla_add_scene(const char *key, size_t rows, size_t row_bytes, bool has_assets) {
    static uint32_t count;
    published *added = calloc(1, sizeof *added + rows * row_bytes);
    uint64_t *changed_at = calloc(rows / BLOCK_ROWS + 1, sizeof *changed_at);
    if (!added || !changed_at) {
        free(added);
        free(changed_at);
        return NULL;
    }
    memcpy(added->key, key, KEY_LENGTH);
    added->has_assets = has_assets;
    added->row_bytes = row_bytes;
    added->bytes = rows * row_bytes;
    added->changed_at = changed_at;
    pthread_mutex_lock(&lock);
    added->number = ++count;
    added->older = newest;
    newest = added;
    pthread_mutex_unlock(&lock);
    return added;
}

void crocket_xla_update_scene(published *own, const run_of_rows *runs, size_t count) {
    pthread_mutex_lock(&lock);
    own->version++;
    for (const run_of_rows *run = runs; run < runs + count; run++) {
        memcpy(own->table + run->first * own->row_bytes, run->rows, run->count * own->row_bytes);
        for (size_t b = run->first / BLOCK_ROWS; b * BLOCK_ROWS < run->first + run->count; b++)
            own->changed_at[b] = own->version;
    }
    pthread_mutex_unlock(&lock);
}

void crocket_xla_remove_scene(published *own) {
    pthread_mutex_lock(&lock);
    published **link = &newest;
    while (*link != own)
        link = &(*link)->older;
    *link = own->older;
    pthread_mutex_unlock(&lock);
    free_gpu_copies(own);
    for (table_copy *copy; (copy = own->on_host); free(copy)) {
        own->on_host = copy->next;
        free(copy->data);
    }
    free(own->changed_at);
    free(own);
}

bool catch_up(const published *from, table_copy *copy,
              bool (*send)(const table_copy *copy, size_t offset, const void *data, size_t bytes)) {
    size_t block = BLOCK_ROWS * from->row_bytes;
    for (size_t start = 0, end; start < from->bytes && copy->version != from->version;
         start = end + block) {
        for (end = start; end < from->bytes && from->changed_at[end / block] > copy->version;)
            end += block;
        size_t bytes = (end < from->bytes ? end : from->bytes) - start;
        if (bytes && !send(copy, start, from->table + start, bytes))
            return false;
    }
    copy->version = from->version;
    return true;
}

/* ---- References ---- */

/* As a real of either precision the mark is negative, which no table's format is. */
typedef struct {
    uint64_t mark, scene, version;
} reference;

static const uint64_t reference_mark = 0xbf524546bf524546;

static bool write_on_host(const table_copy *copy, size_t offset, const void *data, size_t bytes) {
    memcpy(copy->data + offset, data, bytes);
    return true;
}

/* The list has the newest first. That one is spared, since a program that began just before a
 * change may still refer to it. Null if memory ran out. */
static table_copy *take_reusable_copy(published *own) {
    table_copy **oldest = NULL;
    for (table_copy *copy = own->on_host; copy && copy->next; copy = copy->next)
        oldest = copy->next->readers ? oldest : &copy->next;
    table_copy *taken = oldest ? *oldest : calloc(1, sizeof *taken);
    if (oldest)
        *oldest = taken->next;
    else if (taken && !(taken->data = malloc(own->bytes))) {
        free(taken);
        return NULL;
    }
    return taken;
}

static bool write_reference(published *own, void *row) {
    if (!own->on_host || own->on_host->version != own->version) {
        table_copy *copy = take_reusable_copy(own);
        if (!copy)
            return false;
        catch_up(own, copy, write_on_host);
        copy->next = own->on_host;
        own->on_host = copy;
    }
    memset(row, 0, own->row_bytes);
    memcpy(row, &(reference){reference_mark, own->number, own->version}, sizeof(reference));
    return true;
}

bool crocket_xla_refer_to_scene(published *own, void *row) {
    pthread_mutex_lock(&lock);
    bool is_written = write_reference(own, row);
    pthread_mutex_unlock(&lock);
    return is_written;
}

bool is_reference(const XLA_FFI_Buffer *table) {
    return table->rank == 2 && table->dims[0] == 1 && table->dims[1] == CROCKET_SCENE_WIDTH &&
           memcmp(table->data, &reference_mark, sizeof reference_mark) == 0;
}

table_copy *borrow_table(const void *row, void **table) {
    reference wanted;
    memcpy(&wanted, row, sizeof wanted);
    pthread_mutex_lock(&lock);
    const published *own = newest;
    while (own && own->number != wanted.scene)
        own = own->older;
    table_copy *copy = own ? own->on_host : NULL;
    while (copy && copy->version != wanted.version)
        copy = copy->next;
    if (copy) {
        copy->readers++;
        *table = copy->data;
    }
    pthread_mutex_unlock(&lock);
    return copy;
}

void return_table(table_copy *copy) {
    pthread_mutex_lock(&lock);
    copy->readers--;
    pthread_mutex_unlock(&lock);
}

/* ---- The handler ---- */

static published *table_for(const XLA_FFI_CallFrame *call) {
    const char *key = key_of(call);
    published *found = key ? newest : NULL;
    while (found && memcmp(found->key, key, KEY_LENGTH) != 0)
        found = found->older;
    return found;
}

/* A table with assets has more rows than one, so the result's shape tells which is wanted. */
static bool has_written(published *from, const XLA_FFI_Buffer *result) {
    if (from->has_assets && result->dims[0] == 1)
        return write_reference(from, result->data);
    memcpy(result->data, from->table, from->bytes);
    return true;
}

static bool has_queued(const XLA_FFI_CallFrame *call, published *from, void *to, void *stream) {
    if (from->has_assets)
        return has_queued_copy(to, from, stream);
    return is_getting_ready(call) ? has_queued_upload(from, stream)
                                  : has_queued_copy_of_upload(to, from, stream);
}

static XLA_FFI_Error *read_scene(const XLA_FFI_CallFrame *call, bool is_on_gpu) {
    const XLA_FFI_Buffer *result = call->rets.rets[0];
    void *stream = NULL;
    XLA_FFI_Error *error = is_on_gpu ? get_stream(call, &stream) : NULL;
    if (error)
        return error;
    pthread_mutex_lock(&lock);
    published *found = table_for(call);
    if (!found)
        error = failure(call, XLA_FFI_Error_Code_NOT_FOUND,
                        "crocket: this program reads a Scene that this process does not have; "
                        "pass scene.table(q) to it as an argument");
    else if (!is_on_gpu && !has_written(found, result))
        error = failure(call, XLA_FFI_Error_Code_RESOURCE_EXHAUSTED, "crocket: out of memory");
    else if (is_on_gpu && !has_queued(call, found, result->data, stream))
        error = failure(call, XLA_FFI_Error_Code_INTERNAL,
                        "crocket: CUDA could not copy a Scene to the GPU");
    pthread_mutex_unlock(&lock);
    return error;
}

XLA_FFI_Error *crocket_xla_scene_on_cpu(const XLA_FFI_CallFrame *call) {
    return has_given_metadata(call, NOT_CAPTURABLE) ? NULL : read_scene(call, false);
}

/* A table with assets may find no room on the GPU, and must then come from the host each time. */
XLA_FFI_Error *crocket_xla_scene_on_cuda(const XLA_FFI_CallFrame *call) {
    return has_given_metadata(call, NOT_CAPTURABLE) ? NULL : read_scene(call, true);
}

XLA_FFI_Error *crocket_xla_plain_scene_on_cuda(const XLA_FFI_CallFrame *call) {
    return has_given_metadata(call, CAPTURABLE) ? NULL : read_scene(call, true);
}
