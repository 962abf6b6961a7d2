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

static bool is_main_thread(void) {
    return syscall(SYS_gettid) == getpid();
}

static void keep_raised(void) {
    PyErr_Fetch(&waiting_type, &waiting_value, &waiting_traceback);
    Py_AddPendingCall(raise_waiting, NULL); /* for a caller that is XLA's */
}

/* Other threads get no signals, so they need not queue for the GIL. */
bool is_interrupted(void *context) {
    (void)context;
    if (!is_main_thread())
        return is_ending;
    PyGILState_STATE before = PyGILState_Ensure();
    if (!waiting_type && PyErr_CheckSignals() != 0)
        keep_raised();
    bool has_raised = waiting_type;
    PyGILState_Release(before);
    return has_raised;
}

/* Python draws it, and may run a signal's handler meanwhile. A callback of cffi's would swallow
 * what that raises. */
bool show_progress(const crocket_progress *progress, void *context) {
    (void)context;
    if (is_ending || !Py_IsInitialized())
        return true;
    PyGILState_STATE before = PyGILState_Ensure();
    PyObject *module = PyImport_ImportModule("crocket._bindings.progress");
    if (module)
        Py_DecRef(PyObject_CallMethod(module, "draw", "siidi", progress->name, progress->finished,
                                      progress->planned, progress->seconds,
                                      (int)progress->is_done));
    if (PyErr_Occurred() && is_main_thread() && !waiting_type)
        keep_raised();
    PyErr_Clear();
    Py_XDECREF(module);
    PyGILState_Release(before);
    return true;
}
