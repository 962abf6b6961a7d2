/* Tests and addresses NumPy's arrays. Their Python attributes take longer than an arm's dynamics,
 * and before NumPy 2.1 DLPack refuses a read-only array, such as a broadcast one. */
#include "module.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define NPY_TARGET_VERSION NPY_1_24_API_VERSION
#include <numpy/arrayobject.h>

/* The fields of a Layout. */
enum { KIND, DTYPE, SHAPE, STRIDES };

int load_numpy(void) {
    return _import_array();
}

static bool are_equal(const npy_intp *numbers, int count, PyObject *tuple) {
    bool equal = count == PyTuple_Size(tuple);
    for (int i = 0; i < count && equal; i++)
        equal = numbers[i] == PyLong_AsSsize_t(PyTuple_GetItem(tuple, i));
    return equal;
}

static PyObject *has_layout(PyObject *layout, PyObject *value) {
    PyArrayObject *array = (PyArrayObject *)value;
    if ((PyObject *)Py_TYPE(value) != PyTuple_GetItem(layout, KIND))
        return PyBool_FromLong(false);
    PyArray_Descr *dtype = (PyArray_Descr *)PyTuple_GetItem(layout, DTYPE);
    int rank = PyArray_NDIM(array);
    return PyBool_FromLong(
        PyArray_ISALIGNED(array) && PyArray_EquivTypes(PyArray_DESCR(array), dtype) &&
        are_equal(PyArray_DIMS(array), rank, PyTuple_GetItem(layout, SHAPE)) &&
        are_equal(PyArray_STRIDES(array), rank, PyTuple_GetItem(layout, STRIDES)));
}

PyObject *make_layout_test(PyObject *module, PyObject *layout) {
    static PyMethodDef method = {"has_layout", has_layout, METH_O, NULL};
    return PyCFunction_NewEx(&method, layout, module);
}

PyObject *numpy_address(PyObject *module, PyObject *array) {
    (void)module;
    if (!PyArray_Check(array))
        return PyErr_Format(PyExc_TypeError, "%R is not a NumPy array", array);
    return PyLong_FromVoidPtr(PyArray_DATA((PyArrayObject *)array));
}
