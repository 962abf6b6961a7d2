/* Python functions that test and address an array through the buffer protocol. NumPy's attributes
 * for the same take longer than an arm's dynamics. */
#include "stable_abi.h"

#include <stdbool.h>
#include <string.h>

/* The fields of a Layout. */
enum { KIND, FORMAT, SHAPE, STRIDES };

static bool are_equal(const ssize_t *numbers, int count, PyObject *tuple) {
    bool equal = count == PyTuple_Size(tuple);
    for (int i = 0; i < count && equal; i++)
        equal = numbers[i] == PyLong_AsSsize_t(PyTuple_GetItem(tuple, i));
    return equal;
}

static PyObject *has_layout(PyObject *layout, PyObject *value) {
    PyObject *kind = PyObject_Type(value);
    Py_DecRef(kind);
    Py_buffer view;
    if (kind != PyTuple_GetItem(layout, KIND) ||
        PyObject_GetBuffer(value, &view, PYTHON_STRIDES | PYTHON_FORMAT) != 0) {
        PyErr_Clear(); /* some dtypes have no buffer */
        return PyBool_FromLong(false);
    }
    bool fits = strcmp(view.format, PyBytes_AsString(PyTuple_GetItem(layout, FORMAT))) == 0 &&
                are_equal(view.shape, view.ndim, PyTuple_GetItem(layout, SHAPE)) &&
                are_equal(view.strides, view.ndim, PyTuple_GetItem(layout, STRIDES));
    PyBuffer_Release(&view);
    return PyBool_FromLong(fits);
}

static PyObject *address(PyObject *nothing, PyObject *array) {
    (void)nothing;
    Py_buffer view;
    if (PyObject_GetBuffer(array, &view, PYTHON_STRIDES) != 0)
        return NULL;
    PyObject *first = PyLong_FromVoidPtr(view.buf);
    PyBuffer_Release(&view);
    return first;
}

EXPORTED PyObject *crocket_layout_test(PyObject *layout) {
    static python_method method = {"has_layout", {.of_one = has_layout}, PYTHON_ONE_ARGUMENT, NULL};
    return PyCFunction_NewEx((struct PyMethodDef *)&method, layout, NULL);
}

EXPORTED PyObject *crocket_address_reader(PyObject *nothing) {
    static python_method method = {"address", {.of_one = address}, PYTHON_ONE_ARGUMENT, NULL};
    return PyCFunction_NewEx((struct PyMethodDef *)&method, nothing, NULL);
}
