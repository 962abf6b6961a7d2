/* Ctrl-C during a long call. Python runs its handlers of signals only when it is asked to, and an
 * exception from one cannot pass through the library, so it waits here until the call has ended. */
#include "module.h"

#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Only the main thread has one. */
static PyObject *waiting_type, *waiting_value, *waiting_traceback;

/* Gives -1 if it has raised. */
static int raise_waiting(void *unused) {
    (void)unused;
    if (!waiting_type)
        return 0;
    PyErr_Restore(waiting_type, waiting_value, waiting_traceback);
    waiting_type = waiting_value = waiting_traceback = NULL;
    return -1;
}

PyObject *raise_interruption(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    return raise_waiting(NULL) ? NULL : Py_NewRef(Py_None);
}

static atomic_bool is_ending;

PyObject *abandon_other_threads(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    is_ending = true;
    return Py_NewRef(Py_None);
}

/* Other threads get no signals, so they need not queue for the GIL. */
bool is_interrupted(void *context) {
    (void)context;
    if (syscall(SYS_gettid) != getpid())
        return is_ending;
    PyGILState_STATE before = PyGILState_Ensure();
    if (!waiting_type && PyErr_CheckSignals() != 0) {
        PyErr_Fetch(&waiting_type, &waiting_value, &waiting_traceback);
        Py_AddPendingCall(raise_waiting, NULL); /* for a caller that is XLA's */
    }
    bool has_raised = waiting_type;
    PyGILState_Release(before);
    return has_raised;
}
