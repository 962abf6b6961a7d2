/* Ctrl-C during a long call. Python runs its handlers of signals only when it is asked to, and an
 * exception from one cannot pass through the library, so it waits here until the call has ended. */
#include "stable_abi.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Only the main thread has one. */
static PyObject *waiting_type, *waiting_value, *waiting_traceback;

/* Gives -1 if it has raised. */
EXPORTED int crocket_raise_interruption(void *unused) {
    (void)unused;
    if (!waiting_type)
        return 0;
    PyErr_Restore(waiting_type, waiting_value, waiting_traceback);
    waiting_type = waiting_value = waiting_traceback = NULL;
    return -1;
}

static atomic_bool is_ending;

/* From now on, long calls on the other threads stop too. */
EXPORTED void crocket_abandon_other_threads(void) {
    is_ending = true;
}

/* For crocket_run_options. Other threads get no signals, so they need not queue for the GIL. */
EXPORTED bool crocket_python_is_interrupted(void *unused) {
    (void)unused;
    if (syscall(SYS_gettid) != getpid())
        return is_ending;
    unsigned before = PyGILState_Ensure();
    if (!waiting_type && PyErr_CheckSignals() != 0) {
        PyErr_Fetch(&waiting_type, &waiting_value, &waiting_traceback);
        Py_AddPendingCall(crocket_raise_interruption, NULL); /* for a caller that is XLA's */
    }
    bool is_interrupted = waiting_type;
    PyGILState_Release(before);
    return is_interrupted;
}
