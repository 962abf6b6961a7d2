/* The thread pool. Callers share its helpers, so that together they do not crowd the cores. */
#include "util/thread_pool.h"

#include "util/clock.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

/* About what it costs to fall asleep and be woken. */
static const double seconds_of_spinning = 50e-6;

typedef struct job {
    struct job *older;
    pool_work *help;
    void *context;
    cpu_set_t cores;
    fenv_t rounding;
    size_t open_slots;
    atomic_size_t helping;
} job;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t posted, left;
    job *newest;
    bool is_stopping;
    size_t size;
    pthread_t threads[MOST_HELPERS];
} thread_pool;

#define EMPTY_POOL                                                                                 \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, .size = 0 }

static thread_pool pool = EMPTY_POOL;

/* ---- A helper ---- */

static job *oldest_open_job(void) {
    job *oldest = NULL;
    for (job *j = pool.newest; j; j = j->older)
        oldest = j->open_slots ? j : oldest;
    return oldest;
}

static void help_with(const job *j, cpu_set_t *own_cores) {
    if (!CPU_EQUAL(own_cores, &j->cores) && sched_setaffinity(0, sizeof j->cores, &j->cores) == 0)
        *own_cores = j->cores;
    fesetenv(&j->rounding);
    j->help(j->context);
}

static void *helper_main(void *unused) {
    cpu_set_t own_cores = {0};
    pthread_mutex_lock(&pool.lock);
    while (!pool.is_stopping) {
        job *j = oldest_open_job();
        if (!j) {
            pthread_cond_wait(&pool.posted, &pool.lock);
            continue;
        }
        j->helping++;
        size_t open_slots = --j->open_slots;
        pthread_mutex_unlock(&pool.lock);
        /* Each wakes two more, so that the caller pays for only one. */
        for (size_t woken = 0; woken < 2 && woken < open_slots; woken++)
            pthread_cond_signal(&pool.posted);
        help_with(j, &own_cores);
        pthread_mutex_lock(&pool.lock);
        if (--j->helping == 0)
            pthread_cond_broadcast(&pool.left);
    }
    pthread_mutex_unlock(&pool.lock);
    return unused;
}

/* ---- Starting and stopping ---- */

/* A forked child has none of the threads, and one of them may have held the lock. */
static void reset_pool(void) {
    memcpy(&pool, &(thread_pool)EMPTY_POOL, sizeof pool);
}

__attribute__((constructor)) static void register_fork_handler(void) {
    pthread_atfork(NULL, NULL, reset_pool);
}

/* Helpers must not outlive the library's code. A job is open only if the process is ending. */
__attribute__((destructor)) static void stop_pool(void) {
    pthread_mutex_lock(&pool.lock);
    size_t idle = pool.newest ? 0 : pool.size;
    pool.is_stopping = true;
    pthread_cond_broadcast(&pool.posted);
    pthread_mutex_unlock(&pool.lock);
    for (size_t i = 0; i < idle; i++)
        pthread_join(pool.threads[i], NULL);
}

/* As far as the system allows. The program's signals are not for these threads. */
static void grow_pool(size_t size) {
    if (pool.size >= size || pool.is_stopping)
        return;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (pool.size < size &&
           pthread_create(&pool.threads[pool.size], NULL, helper_main, NULL) == 0)
        pthread_setname_np(pool.threads[pool.size++], "crocket");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* ---- A caller ---- */

static void open_job(job *j) {
    sched_getaffinity(0, sizeof j->cores, &j->cores);
    fegetenv(&j->rounding);
    pthread_mutex_lock(&pool.lock);
    grow_pool(j->open_slots);
    j->older = pool.newest;
    pool.newest = j;
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_signal(&pool.posted);
}

/* With the lock held, until a helper leaves or a while has passed. */
static void wait_briefly(void) {
    enum { SECOND = 1000000000, WHILE = SECOND / 50 };
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += (end.tv_nsec + WHILE) / SECOND;
    end.tv_nsec = (end.tv_nsec + WHILE) % SECOND;
    pthread_cond_timedwait(&pool.left, &pool.lock, &end);
}

static void close_job(job *j, pool_work *lead) {
    for (double start = clock_seconds();
         j->helping && clock_seconds() - start < seconds_of_spinning;)
        continue;
    pthread_mutex_lock(&pool.lock);
    j->open_slots = 0;
    while (j->helping) {
        wait_briefly();
        if (j->helping) {
            pthread_mutex_unlock(&pool.lock);
            lead(j->context);
            pthread_mutex_lock(&pool.lock);
        }
    }
    job **link = &pool.newest;
    while (*link != j)
        link = &(*link)->older;
    *link = j->older;
    pthread_mutex_unlock(&pool.lock);
}

void run_with_helpers(size_t helpers, pool_work *lead, pool_work *help, void *context) {
    job j = {.help = help,
             .context = context,
             .open_slots = helpers < MOST_HELPERS ? helpers : MOST_HELPERS};
    open_job(&j);
    lead(context);
    close_job(&j, lead);
}
