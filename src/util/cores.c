#include "util/cores.h"

#include "util/clock.h"
#include "util/number.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_THREADS = 256 };

/* Starting a thread and filling its workspace take a good part of this. */
static const double least_seconds_per_thread = 1e-3;

typedef struct {
    void (*run)(void *context, void *workspace, size_t task);
    void *context;
    size_t count;
    atomic_size_t next;
} task_list;

typedef struct {
    task_list *tasks;
    void *workspace;
    pthread_t thread;
} worker;

size_t usable_cores(void) {
    cpu_set_t allowed;
    size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed)
                                                                       : 1,
           wish;
    const char *text = secure_getenv("CROCKET_THREADS");
    return text && parse_count(text, 1, cores, &wish) ? wish : cores;
}

static void *take_tasks(void *context) {
    const worker *w = context;
    for (size_t task; (task = w->tasks->next++) < w->tasks->count;)
        w->tasks->run(w->tasks->context, w->workspace, task);
    return NULL;
}

/* The caller's signals are not for these threads. Gives how many started. */
static size_t start_workers(worker *workers, size_t count) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    size_t started = 0;
    while (started < count &&
           pthread_create(&workers[started].thread, NULL, take_tasks, &workers[started]) == 0)
        started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

void share_among_cores(size_t count, void *(*equip)(void *context),
                       void (*run)(void *context, void *workspace, size_t task), void *context) {
    if (!count)
        return;
    task_list tasks = {run, context, count, 1};
    worker own = {&tasks, .workspace = equip(context)}, helpers[MOST_THREADS];
    double start = clock_seconds();
    run(context, own.workspace, 0);
    double worthwhile = (clock_seconds() - start) * (double)(count - 1) / least_seconds_per_thread;

    size_t cores = worthwhile < 2 ? 1 : usable_cores(), wanted = 0;
    while (wanted + 1 < cores && wanted + 2 < count && (double)wanted + 2 <= worthwhile &&
           wanted < MOST_THREADS)
        helpers[wanted++] = (worker){&tasks, .workspace = equip(context)};
    size_t started = wanted ? start_workers(helpers, wanted) : 0;
    take_tasks(&own);
    for (size_t i = 0; i < started; i++)
        pthread_join(helpers[i].thread, NULL);
}
