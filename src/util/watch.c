/* Polls the caller's is_interrupted, at most 20 times a second. */
#include "util/watch.h"

#include "util/clock.h"

/* Asking may be slow, as it is when Python must hand over its lock. */
static const double seconds_between_questions = 0.05;

void watch_start(watch *w, bool (*is_interrupted)(void *context), void *context) {
    *w = (watch){is_interrupted, context, pthread_self(), .last_asked = 0};
}

bool watch_says_stop(watch *w) {
    if (!w || !w->is_interrupted)
        return false;
    if (w->has_stopped || !pthread_equal(w->caller, pthread_self()))
        return w->has_stopped;
    double now = clock_seconds();
    if (!w->last_asked) /* short work never gets here, and so never reads the clock */
        w->last_asked = now;
    if (now - w->last_asked >= seconds_between_questions) {
        w->has_stopped = w->is_interrupted(w->context);
        w->last_asked = clock_seconds();
    }
    return w->has_stopped;
}
