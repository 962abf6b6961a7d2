/* A Recipe of shortcuts.py as C reads it fastest. It borrows every object from the Recipe. */
#pragma once

#include "module.h"

/* A function in C is called directly, which spares Python's packing of the arguments. */
typedef struct {
    PyObject *object;
    PyCFunction direct;
    PyObject *self;
} callable;

/* `argument` is null for none. */
static inline PyObject *call(const callable *function, PyObject *argument) {
    return function->direct ? function->direct(function->self, argument)
                            : PyObject_CallFunctionObjArgs(function->object, argument, NULL);
}

/* A Slot, or a Condition. */
typedef struct {
    callable function;
    Py_ssize_t offset;
    PyObject *other; /* the `table`, or null; what a Condition wants */
} slot;

typedef struct {
    slot *at;
    Py_ssize_t count;
} slot_list;

typedef struct {
    const char *model;
    size_t model_bytes;
    slot_list conditions, arguments, lasting, outputs;
    PyObject *names;
    Py_ssize_t by_position;
    callable address, result; /* the latter has no object if a lone output is the result */
    PyObject *acquire, *release, *check;

    bool wants_runner, is_running; /* the GIL guards these three */
    crocket_runner *runner;
    slot slots[];
} recipe;

/* A capsule that holds one, or null if it has raised. */
PyObject *read_recipe(PyObject *tuple);
