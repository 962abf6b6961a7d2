/* Tests, allocates and addresses NumPy's arrays. Their Python attributes take longer than an arm's
 * dynamics, and before NumPy 2.1 DLPack refuses a read-only array, such as a broadcast one. */
#include "module.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define NPY_TARGET_VERSION NPY_1_24_API_VERSION
#include <numpy/arrayobject.h>

int load_numpy(void) {
    return _import_array();
}

/* All that an array has but its data. A bytes object holds it, beside the objects that it names. */
typedef struct {
    PyTypeObject *kind;
    PyArray_Descr *dtype;
    int rank;
    npy_intp shape[NPY_MAXDIMS], strides[NPY_MAXDIMS];
    npy_intp span; /* in elements, if there are gaps between them; or else 0 */
} layout;

static const layout *layout_in(PyObject *holder) {
    return (const layout *)PyBytes_AsString(PyTuple_GetItem(holder, 0));
}

static PyObject *function_of_layout(PyMethodDef *method, PyObject *module, PyObject *example) {
    if (!PyArray_Check(example))
        return PyErr_Format(PyExc_TypeError, "%R is not a NumPy array", example);
    PyArrayObject *array = (PyArrayObject *)example, *base = (PyArrayObject *)PyArray_BASE(array);
    layout own = {Py_TYPE(example), PyArray_DESCR(array), .rank = PyArray_NDIM(array)};
    for (int i = 0; i < own.rank; i++) {
        own.shape[i] = PyArray_DIM(array, i);
        own.strides[i] = PyArray_STRIDE(array, i);
    }
    if (base && PyArray_Check((PyObject *)base) && PyArray_SIZE(base) > PyArray_SIZE(array))
        own.span = PyArray_SIZE(base);
    PyObject *holder = Py_BuildValue("NOO", PyBytes_FromStringAndSize((char *)&own, sizeof own),
                                     own.kind, own.dtype);
    PyObject *function = holder ? PyCFunction_NewEx(method, holder, module) : NULL;
    Py_DecRef(holder);
    return function;
}

static PyObject *has_layout(PyObject *holder, PyObject *value) {
    const layout *wanted = layout_in(holder);
    PyArrayObject *array = (PyArrayObject *)value;
    bool fits = Py_TYPE(value) == wanted->kind && PyArray_NDIM(array) == wanted->rank &&
                PyArray_ISALIGNED(array) &&
                (PyArray_DESCR(array) == wanted->dtype ||
                 PyArray_EquivTypes(PyArray_DESCR(array), wanted->dtype));
    for (int i = 0; i < wanted->rank && fits; i++)
        fits = PyArray_DIM(array, i) == wanted->shape[i] &&
               PyArray_STRIDE(array, i) == wanted->strides[i];
    return Py_NewRef(fits ? Py_True : Py_False);
}

PyObject *make_layout_test(PyObject *module, PyObject *example) {
    static PyMethodDef method = {"has_layout", has_layout, METH_O, NULL};
    return function_of_layout(&method, module, example);
}

static PyObject *new_array(const layout *own, int rank, const npy_intp *shape,
                           const npy_intp *strides, void *data) {
    Py_INCREF((PyObject *)own->dtype);
    return PyArray_NewFromDescr(own->kind, own->dtype, rank, shape, strides, data,
                                data ? NPY_ARRAY_WRITEABLE : 0, NULL);
}

/* An array with gaps is a view of one without. */
static PyObject *allocate(PyObject *holder, PyObject *nothing) {
    (void)nothing;
    const layout *own = layout_in(holder);
    if (!own->span)
        return new_array(own, own->rank, own->shape, own->strides, NULL);
    PyObject *base = new_array(own, 1, &own->span, NULL, NULL);
    PyObject *view =
        base ? new_array(own, own->rank, own->shape, own->strides, numpy_data(base)) : NULL;
    if (!view)
        Py_DecRef(base);
    else if (PyArray_SetBaseObject((PyArrayObject *)view, base) != 0)
        Py_CLEAR(view);
    return view;
}

PyObject *make_allocator(PyObject *module, PyObject *example) {
    static PyMethodDef method = {"allocate", allocate, METH_NOARGS, NULL};
    return function_of_layout(&method, module, example);
}

void *numpy_data(PyObject *array) {
    if (PyArray_Check(array))
        return PyArray_DATA((PyArrayObject *)array);
    PyErr_Format(PyExc_TypeError, "%R is not a NumPy array", array);
    return NULL;
}

PyObject *numpy_address(PyObject *module, PyObject *array) {
    (void)module;
    void *data = numpy_data(array);
    return data || !PyErr_Occurred() ? PyLong_FromVoidPtr(data) : NULL;
}
