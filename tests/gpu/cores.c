#include "gpu_tests.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

typedef struct {
    atomic_uint taken;
    uint32_t count;
    void (*work)(uint32_t index);
} queue;

static void *take_work(void *context) {
    queue *shared = context;
    for (unsigned taken; (taken = ++shared->taken) <= shared->count;)
        shared->work(shared->count - taken);
    return NULL;
}

void on_all_cores(uint32_t count, void (*work)(uint32_t index)) {
    queue shared = {0, count, work};
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    pthread_t *workers = NEW(test_memory, pthread_t, (size_t)cores);
    for (long i = 0; i < cores; i++)
        ck_assert_int_eq(pthread_create(&workers[i], NULL, take_work, &shared), 0);
    for (long i = 0; i < cores; i++)
        pthread_join(workers[i], NULL);
}
