/* The part of CPython's stable ABI that shortcuts use, so that building needs no Python and one
 * wheel serves every version. A test compares these with Python.h. */
#pragma once

#include <sys/types.h>

/* Through the tags and names that Python.h has. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
typedef struct _object PyObject;
typedef struct _ts PyThreadState;
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#define EXPORTED __attribute__((visibility("default")))

enum { PYTHON_ONE_ARGUMENT = 0x08, PYTHON_FAST_CALL = 0x80 };
enum { PYTHON_FORMAT = 0x04, PYTHON_STRIDES = 0x18 };
enum { PYTHON_EQUAL = 2 };

typedef struct {
    const char *name;
    union {
        PyObject *(*of_many)(PyObject *self, PyObject *const *arguments, ssize_t count);
        PyObject *(*of_one)(PyObject *self, PyObject *argument);
    } function;
    int flags;
    const char *doc;
} python_method;

/* Buffers joined the stable ABI in 3.11, as they already were in 3.10. */
typedef struct {
    void *buf;
    PyObject *obj;
    ssize_t len, itemsize;
    int readonly, ndim;
    char *format;
    ssize_t *shape, *strides, *suboffsets;
    void *internal;
} python_buffer;
#ifndef PyBUF_SIMPLE
typedef python_buffer Py_buffer;
#endif

struct PyMethodDef;
PyObject *(PyCFunction_NewEx)(struct PyMethodDef *method, PyObject *self, PyObject *module);

void Py_IncRef(PyObject *object);
void Py_DecRef(PyObject *object);
PyObject *PyErr_Occurred(void);
void PyErr_Clear(void);
int PyErr_CheckSignals(void);
void PyErr_Fetch(PyObject **type, PyObject **value, PyObject **traceback);
void PyErr_Restore(PyObject *type, PyObject *value, PyObject *traceback);
int Py_AddPendingCall(int (*function)(void *), void *argument);
unsigned PyGILState_Ensure(void); /* an enum in Python.h, as is the next one's argument */
void PyGILState_Release(unsigned state);
PyThreadState *PyEval_SaveThread(void);
void PyEval_RestoreThread(PyThreadState *thread);

PyObject *PyObject_CallNoArgs(PyObject *function);
PyObject *PyObject_CallFunctionObjArgs(PyObject *function, ...);
PyObject *PyObject_CallFunction(PyObject *function, const char *format, ...);
int PyObject_GetBuffer(PyObject *object, Py_buffer *view, int flags);
int PyObject_IsTrue(PyObject *object);
int PyObject_RichCompareBool(PyObject *a, PyObject *b, int comparison);
PyObject *PyObject_Type(PyObject *object);

PyObject *PyBool_FromLong(long truth);
void PyBuffer_Release(Py_buffer *view);
char *PyBytes_AsString(PyObject *bytes);
ssize_t PyBytes_Size(PyObject *bytes);
PyObject *PyDict_GetItem(PyObject *dict, PyObject *key);
ssize_t PyDict_Size(PyObject *dict);
ssize_t PyLong_AsSsize_t(PyObject *integer);
void *PyLong_AsVoidPtr(PyObject *integer);
PyObject *PyLong_FromVoidPtr(void *pointer);
PyObject *PyTuple_New(ssize_t size);
PyObject *PyTuple_GetItem(PyObject *tuple, ssize_t index);
int PyTuple_SetItem(PyObject *tuple, ssize_t index, PyObject *item);
ssize_t PyTuple_Size(PyObject *tuple);
