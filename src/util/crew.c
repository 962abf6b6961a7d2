/* Callers share the helpers, so that together they do not crowd the cores. */
#include "util/crew.h"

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
    crew_work *help;
    void *context;
    cpu_set_t cores;
    fenv_t rounding;
    size_t vacancies;
    atomic_size_t helping;
} job;

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t posted, left;
    job *newest;
    bool is_dismissed;
    size_t size;
    pthread_t threads[MOST_HELPERS];
} roster;

#define EMPTY_ROSTER                                                                               \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, .size = 0 }

static roster crew = EMPTY_ROSTER;

/* ---- A helper ---- */

static job *oldest_vacancy(void) {
    job *oldest = NULL;
    for (job *j = crew.newest; j; j = j->older)
        oldest = j->vacancies ? j : oldest;
    return oldest;
}

static void help_with(const job *j, cpu_set_t *own_cores) {
    if (!CPU_EQUAL(own_cores, &j->cores) && sched_setaffinity(0, sizeof j->cores, &j->cores) == 0)
        *own_cores = j->cores;
    fesetenv(&j->rounding);
    j->help(j->context);
}

static void *serve(void *unused) {
    cpu_set_t own_cores = {0};
    pthread_mutex_lock(&crew.lock);
    while (!crew.is_dismissed) {
        job *j = oldest_vacancy();
        if (!j) {
            pthread_cond_wait(&crew.posted, &crew.lock);
            continue;
        }
        j->helping++;
        size_t vacancies = --j->vacancies;
        pthread_mutex_unlock(&crew.lock);
        /* Each wakes two more, so that the caller pays for only one. */
        for (size_t woken = 0; woken < 2 && woken < vacancies; woken++)
            pthread_cond_signal(&crew.posted);
        help_with(j, &own_cores);
        pthread_mutex_lock(&crew.lock);
        if (--j->helping == 0)
            pthread_cond_broadcast(&crew.left);
    }
    pthread_mutex_unlock(&crew.lock);
    return unused;
}

/* ---- The crew's life ---- */

/* A forked child has none of the threads, and one of them may have held the lock. */
static void forget_crew(void) {
    memcpy(&crew, &(roster)EMPTY_ROSTER, sizeof crew);
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, forget_crew);
}

/* Helpers must not outlive the library's code. A job is open only if the process is ending. */
__attribute__((destructor)) static void dismiss_crew(void) {
    pthread_mutex_lock(&crew.lock);
    size_t idle = crew.newest ? 0 : crew.size;
    crew.is_dismissed = true;
    pthread_cond_broadcast(&crew.posted);
    pthread_mutex_unlock(&crew.lock);
    for (size_t i = 0; i < idle; i++)
        pthread_join(crew.threads[i], NULL);
}

/* As far as the system allows. The program's signals are not for these threads. */
static void grow_crew(size_t size) {
    if (crew.size >= size || crew.is_dismissed)
        return;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (crew.size < size && pthread_create(&crew.threads[crew.size], NULL, serve, NULL) == 0)
        pthread_setname_np(crew.threads[crew.size++], "crocket");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* ---- A caller ---- */

static void post(job *j) {
    sched_getaffinity(0, sizeof j->cores, &j->cores);
    fegetenv(&j->rounding);
    pthread_mutex_lock(&crew.lock);
    grow_crew(j->vacancies);
    j->older = crew.newest;
    crew.newest = j;
    pthread_mutex_unlock(&crew.lock);
    pthread_cond_signal(&crew.posted);
}

/* With the lock held, until a helper leaves or a while has passed. */
static void wait_briefly(void) {
    enum { SECOND = 1000000000, WHILE = SECOND / 50 };
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += (end.tv_nsec + WHILE) / SECOND;
    end.tv_nsec = (end.tv_nsec + WHILE) % SECOND;
    pthread_cond_timedwait(&crew.left, &crew.lock, &end);
}

static void withdraw(job *j, crew_work *lead) {
    for (double start = clock_seconds();
         j->helping && clock_seconds() - start < seconds_of_spinning;)
        continue;
    pthread_mutex_lock(&crew.lock);
    j->vacancies = 0;
    while (j->helping) {
        wait_briefly();
        if (j->helping) {
            pthread_mutex_unlock(&crew.lock);
            lead(j->context);
            pthread_mutex_lock(&crew.lock);
        }
    }
    job **link = &crew.newest;
    while (*link != j)
        link = &(*link)->older;
    *link = j->older;
    pthread_mutex_unlock(&crew.lock);
}

void work_with_crew(size_t helpers, crew_work *lead, crew_work *help, void *context) {
    job j = {.help = help,
             .context = context,
             .vacancies = helpers < MOST_HELPERS ? helpers : MOST_HELPERS};
    post(&j);
    lead(context);
    withdraw(&j, lead);
}
