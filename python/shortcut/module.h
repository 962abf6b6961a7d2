/* The functions of the extension module crocket.native.shortcut. module.c documents them. */
#pragma once

/* The stable ABI of Python 3.10, so that one wheel serves every later version. */
#define Py_LIMITED_API 0x030A0000
#include <Python.h>

#include <crocket/crocket.h>

PyObject *launch(PyObject *module, PyObject *const *given, Py_ssize_t count);
PyObject *make_shortcut(PyObject *module, PyObject *tuple);

int load_numpy(void); /* gives -1 if it has raised */
PyObject *numpy_address(PyObject *module, PyObject *array);
void *numpy_data(PyObject *array); /* the same for C; null if it has raised */
PyObject *make_layout_test(PyObject *module, PyObject *example);
PyObject *make_allocator(PyObject *module, PyObject *example);

/* For crocket_run_options. */
bool is_interrupted(void *context);
bool show_progress(const crocket_progress *progress, void *context);

PyObject *raise_interruption(PyObject *module, PyObject *nothing);
PyObject *abandon_other_threads(PyObject *module, PyObject *nothing);

/* PyMethodDef holds every kind of function as this one. */
#define AS_METHOD(function) ((PyCFunction)(void (*)(void))(function))
