/* Polls the caller's is_interrupted, at most 20 times a second. */
#include "util/interrupt.h"

#include "util/clock.h"

/* Asking may be slow, as it is when Python must hand over its lock. */
static const double seconds_between_questions = 0.05;

void poller_start(interrupt_poller *poller, bool (*is_interrupted)(void *context), void *context) {
    *poller = (interrupt_poller){is_interrupted, context, pthread_self(), .last_asked = 0};
}

bool should_stop(interrupt_poller *poller) {
    if (!poller || !poller->is_interrupted)
        return false;
    if (poller->has_stopped || !pthread_equal(poller->caller, pthread_self()))
        return poller->has_stopped;
    double now = clock_seconds();
    if (!poller->last_asked) /* short work never gets here, and so never reads the clock */
        poller->last_asked = now;
    if (now - poller->last_asked >= seconds_between_questions) {
        poller->has_stopped = poller->is_interrupted(poller->context);
        poller->last_asked = clock_seconds();
    }
    return poller->has_stopped;
}
