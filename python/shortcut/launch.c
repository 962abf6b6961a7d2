/* A launch from Python, the long way. */
#include "module.h"

#include "launch.h"

#include <string.h>

PyObject *launch(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module;
    if (count != 3 || !PyBytes_Check(given[0]) || PyTuple_Size(given[1]) != PyTuple_Size(given[2]))
        return PyErr_Format(PyExc_TypeError, "launch takes bytes and two tuples of one length");
    launch_arguments l;
    memcpy(&l, PyBytes_AsString(given[0]), (size_t)PyBytes_Size(given[0]));
    for (Py_ssize_t i = PyTuple_Size(given[1]); i-- > 0;) {
        void *pointer = PyLong_AsVoidPtr(PyTuple_GetItem(given[2], i));
        if (!pointer && PyErr_Occurred())
            return NULL;
        memcpy((char *)&l + PyLong_AsSsize_t(PyTuple_GetItem(given[1], i)), &pointer,
               sizeof pointer);
    }
    PyThreadState *thread = PyEval_SaveThread();
    const crocket_status status = crocket_kernel_launch(l.kernel, &l.options, l.batch, l.buffers);
    PyEval_RestoreThread(thread);
    return PyLong_FromLong(status);
}
