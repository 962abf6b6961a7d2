/* Finds the tuned kernel for a kind of launch, and has the tuner add one that is missing. */
#include "runtime/launch_table.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct shape_list {
    const struct shape_list *older;
    launch_shape shape;
} shape_list;

struct launch_table {
    arena *memory;
    _Atomic(const shape_list *) uncompilable;
    pthread_mutex_t writing;
    _Atomic(crocket_tuning *) newest;
};

static void release_table(void *context) {
    launch_table *table = context;
    for (crocket_tuning *entry = table->newest, *older; entry; entry = older) {
        older = entry->older;
        arena_destroy(entry->memory);
    }
    pthread_mutex_destroy(&table->writing);
}

launch_table *launch_table_new(arena *memory) {
    launch_table *table = NEW(memory, launch_table, 1);
    table->memory = arena_child(memory);
    pthread_mutex_init(&table->writing, NULL);
    arena_defer(memory, release_table, table);
    return table;
}

static bool are_alike(const launch_shape *a, const launch_shape *b) {
    return a->precision == b->precision && memcmp(a->layouts, b->layouts, sizeof a->layouts) == 0;
}

crocket_tuning *find_launch(const crocket_kernel *kernel, int device, const launch_shape *shape) {
    int range = (int)range_of(shape->batch), least_distance = RANGE_COUNT;
    crocket_tuning *nearest = NULL;
    for (crocket_tuning *entry = kernel->launches->newest; entry && least_distance;
         entry = entry->older) {
        int distance = abs((int)entry->range - range);
        if (entry->device == device && distance < least_distance &&
            (!distance || entry->is_prepared) && are_alike(&entry->shape, shape)) {
            nearest = entry;
            least_distance = distance;
        }
    }
    return nearest;
}

static void unlock(void *mutex) {
    pthread_mutex_unlock(mutex);
}

static void lock_until_end(arena *scope, launch_table *table) {
    pthread_mutex_lock(&table->writing);
    arena_defer(scope, unlock, &table->writing);
}

static crocket_tuning *add_launch(const crocket_kernel *kernel, const gpu *device,
                                  const request *asked, const crocket_run_options *options) {
    arena **unclaimed = arena_create_pending(device->memory), *memory = *unclaimed;
    crocket_tuning *entry = NEW(memory, crocket_tuning, 1);
    entry->tuned = tune_launch(memory, device, requested_program(device->memory, kernel, asked),
                               requested_shape(asked), options);
    entry->older = kernel->launches->newest;
    entry->memory = memory;
    entry->device = device->handle;
    entry->architecture = device->architecture;
    entry->shape = asked->shape;
    entry->range = range_of(asked->shape.batch);
    *unclaimed = NULL;
    return entry;
}

/* With `effort`, only that of the shape's own range serves, and only if it has had enough. */
static bool serves(const crocket_tuning *entry, const launch_shape *shape,
                   const crocket_run_options *effort) {
    return entry && (!effort || (entry->range == range_of(shape->batch) &&
                                 is_enough(&entry->tuned.record, entry->architecture, effort)));
}

static crocket_tuning *find_or_add(const crocket_kernel *kernel, const gpu *device,
                                   const request *asked, const crocket_run_options *options,
                                   bool is_explicit) {
    const crocket_run_options *effort = is_explicit ? options : NULL;
    crocket_tuning *entry = find_launch(kernel, device->handle, &asked->shape);
    if (serves(entry, &asked->shape, effort))
        return entry;
    const gpu *scope = gpu_scope(device);
    lock_until_end(scope->memory, kernel->launches);
    entry = find_launch(kernel, device->handle, &asked->shape);
    if (!serves(entry, &asked->shape, effort)) {
        bool was_prepared =
            entry && entry->is_prepared && entry->range == range_of(asked->shape.batch);
        entry = add_launch(kernel, scope, asked, options);
        entry->is_prepared = was_prepared;
        kernel->launches->newest = entry;
    }
    arena_destroy(scope->memory);
    return entry;
}

crocket_tuning *ready_launch(const crocket_kernel *kernel, const gpu *device, const request *asked,
                             const crocket_run_options *options) {
    return find_or_add(kernel, device, asked, options, false);
}

crocket_tuning *prepare_launch(const crocket_kernel *kernel, const gpu *device,
                               const request *asked, const crocket_run_options *options) {
    return find_or_add(kernel, device, asked, options, true);
}

void note_uncompilable(const crocket_kernel *kernel, const launch_shape *shape) {
    launch_table *table = kernel->launches;
    arena *scope = arena_child(job_scratch());
    lock_until_end(scope, table);
    table->uncompilable = arena_copy(table->memory, &(shape_list){table->uncompilable, *shape}, 1,
                                     sizeof(shape_list));
    arena_destroy(scope);
}

bool is_uncompilable(const crocket_kernel *kernel, const launch_shape *shape) {
    const shape_list *known = kernel->launches->uncompilable;
    while (known && !are_alike(&known->shape, shape))
        known = known->older;
    return known;
}

void launch_ready(const crocket_tuning *ready, cuda_stream stream, size_t batch,
                  const device_buffer *buffers, gpu_scratch scratch) {
    const tuned_launch *tuned = &ready->tuned;
    gpu_launch(gpu_kernel_suits(&tuned->winner, batch, buffers) ? &tuned->winner : &tuned->plain,
               stream, batch, buffers, scratch);
}

const crocket_tuning_info *crocket_tuning_describe(const crocket_tuning *tuning) {
    return tuning ? &tuning->tuned.record.info : NULL;
}

const crocket_candidate *crocket_tuning_candidate(const crocket_tuning *tuning, int index) {
    bool exists = tuning && index >= 0 && index < tuning->tuned.record.info.candidate_count;
    return exists ? &tuning->tuned.record.candidates[index].info : NULL;
}
