/* Deals tasks to the calling thread and to the thread pool. */
#include "util/cores.h"

#include "util/clock.h"
#include "util/number.h"
#include "util/thread_pool.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Waking a thread and filling its workspace take a good part of this. */
static const double least_seconds_per_thread = 75e-6;

typedef struct {
    const task_list *tasks;
    interrupt_poller *poller;
    atomic_size_t next;
    void *own_workspace; /* the caller's, as are the next two */
    size_t own_tasks;
    double own_seconds;
} progress;

size_t usable_cores(void) {
    cpu_set_t allowed;
    size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed)
                                                                       : 1,
           asked;
    const char *text = secure_getenv("CROCKET_THREADS");
    return text && parse_count(text, 1, cores, &asked) ? asked : cores;
}

size_t threads_worth(double seconds) {
    double worthwhile = seconds / least_seconds_per_thread;
    if (worthwhile < 2)
        return 1;
    size_t cores = usable_cores();
    return worthwhile < (double)cores ? (size_t)worthwhile : cores;
}

static bool has_stopped(const progress *p) {
    return p->poller && p->poller->has_stopped;
}

static size_t take_tasks(progress *p, void *workspace) {
    const task_list *tasks = p->tasks;
    size_t taken = 0;
    for (size_t task; !has_stopped(p) && (task = p->next++) < tasks->count; taken++)
        tasks->run(tasks->context, workspace, task);
    return taken;
}

static void lead(void *context) {
    progress *p = context;
    if (p->next >= p->tasks->count) { /* it only waits for the others */
        should_stop(p->poller);
        return;
    }
    double start = clock_seconds();
    p->own_tasks += take_tasks(p, p->own_workspace);
    p->own_seconds += clock_seconds() - start;
}

/* Without memory, it leaves the tasks to the others. */
static void help(void *context) {
    progress *p = context;
    void *workspace = p->next < p->tasks->count ? calloc(1, p->tasks->workspace_bytes) : NULL;
    if (!workspace)
        return;
    p->tasks->init_workspace(p->tasks->context, workspace);
    take_tasks(p, workspace);
    free(workspace);
}

static void run_first_task(progress *p) {
    double start = clock_seconds();
    p->tasks->run(p->tasks->context, p->own_workspace, 0);
    p->own_seconds = clock_seconds() - start;
    p->next = p->own_tasks = 1;
}

double share_interruptibly(arena *scratch, const task_list *tasks, size_t threads,
                           interrupt_poller *poller) {
    if (!tasks->count)
        return 0;
    progress p = {tasks, poller, .own_workspace = NEW(scratch, char, tasks->workspace_bytes)};
    tasks->init_workspace(tasks->context, p.own_workspace);
    if (threads == 1) {
        run_first_task(&p);
        threads = threads_worth(p.own_seconds * (double)(tasks->count - 1));
    }
    size_t left = tasks->count - p.next;
    if (threads > 1 && left > 1)
        run_with_helpers((threads < left ? threads : left) - 1, lead, help, &p);
    else if (left)
        lead(&p);
    return p.own_tasks ? p.own_seconds / (double)p.own_tasks : 0;
}

double share_among_cores(arena *scratch, const task_list *tasks, size_t threads) {
    return share_interruptibly(scratch, tasks, threads, NULL);
}
