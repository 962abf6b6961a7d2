#include "runtime/launch_table.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct launch_table {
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
    pthread_mutex_init(&table->writing, NULL);
    arena_defer(memory, release_table, table);
    return table;
}

crocket_tuning *find_launch(const crocket_kernel *kernel, int device, const launch_shape *shape) {
    int range = (int)range_of(shape->batch), least_distance = RANGE_COUNT;
    crocket_tuning *nearest = NULL;
    for (crocket_tuning *entry = kernel->launches->newest; entry && least_distance;
         entry = entry->older) {
        int distance = abs((int)entry->range - range);
        if (entry->device == device && entry->shape.precision == shape->precision &&
            distance < least_distance && (!distance || entry->is_prepared) &&
            memcmp(entry->shape.layouts, shape->layouts, sizeof shape->layouts) == 0) {
            nearest = entry;
            least_distance = distance;
        }
    }
    return nearest;
}

static void unlock(void *mutex) {
    pthread_mutex_unlock(mutex);
}

static void destroy_unless_taken(void *memory) {
    arena_destroy(*(arena **)memory);
}

static crocket_tuning *add_launch(const crocket_kernel *kernel, const gpu *device,
                                  const request *asked, const crocket_run_options *options) {
    arena **unclaimed = NEW(device->memory, arena *, 1);
    arena_defer(device->memory, destroy_unless_taken, unclaimed);
    arena *memory = *unclaimed = arena_create();
    crocket_tuning *entry = NEW(memory, crocket_tuning, 1);
    entry->tuned = tune_launch(memory, device, requested_program(device->memory, kernel, asked),
                               requested_shape(asked), options);
    entry->older = kernel->launches->newest;
    entry->memory = memory;
    entry->device = device->handle;
    entry->shape = asked->shape;
    entry->range = range_of(asked->shape.batch);
    *unclaimed = NULL;
    return entry;
}

crocket_tuning *ready_launch(const crocket_kernel *kernel, const gpu *device, const request *asked,
                             const crocket_run_options *options) {
    const gpu *scope = gpu_scope(device);
    pthread_mutex_lock(&kernel->launches->writing);
    arena_defer(scope->memory, unlock, &kernel->launches->writing);
    crocket_tuning *entry = find_launch(kernel, device->handle, &asked->shape);
    bool is_there = entry && entry->range == range_of(asked->shape.batch);
    if (!is_there || options->tune > CROCKET_TUNE_NEVER) {
        bool was_prepared = is_there && entry->is_prepared;
        entry = add_launch(kernel, scope, asked, options);
        entry->is_prepared = was_prepared;
        kernel->launches->newest = entry;
    }
    arena_destroy(scope->memory);
    return entry;
}

void launch_ready(const crocket_tuning *ready, cuda_stream stream, size_t batch,
                  const device_buffer *buffers) {
    const tuned_launch *tuned = &ready->tuned;
    gpu_launch(gpu_kernel_suits(&tuned->winner, batch, buffers) ? &tuned->winner : &tuned->plain,
               stream, batch, buffers);
}

const crocket_tuning_info *crocket_tuning_describe(const crocket_tuning *tuning) {
    return &tuning->tuned.record.info;
}

const crocket_candidate *crocket_tuning_candidate(const crocket_tuning *tuning, int index) {
    const tuning_record *record = &tuning->tuned.record;
    return index >= 0 && index < record->info.candidate_count ? &record->candidates[index].info
                                                              : NULL;
}
