#include "recipe.h"

/* The fields of a Recipe, a Condition and a Slot. */
enum {
    MODEL,
    CONDITIONS,
    ARGUMENTS,
    NAMES,
    LASTING,
    OUTPUTS,
    ADDRESS,
    RESULT,
    LOCKING,
    IS_ALONE,
    OWNER,
    CHECK
};
enum { PROBE, WANTED };
enum { FUNCTION, OFFSET, TABLE };

static PyObject *item(PyObject *tuple, Py_ssize_t index) {
    return PyTuple_GetItem(tuple, index);
}

static PyObject *unless_none(PyObject *object) {
    return object == Py_None ? NULL : object;
}

/* `convention` is METH_O or METH_NOARGS. */
static callable read_callable(PyObject *object, int convention) {
    if (!object || !PyCFunction_CheckExact(object) || PyCFunction_GetFlags(object) != convention)
        return (callable){.object = object};
    return (callable){object, PyCFunction_GetFunction(object), PyCFunction_GetSelf(object)};
}

/* Takes its room from `*next`. */
static slot_list read_slots(PyObject *tuple, int field, slot **next) {
    PyObject *slots = item(tuple, field);
    const slot_list list = {*next, PyTuple_Size(slots)};
    for (Py_ssize_t i = 0; i < list.count; i++, ++*next) {
        PyObject *own = item(slots, i);
        if (field == CONDITIONS)
            list.at[i] = (slot){read_callable(item(own, PROBE), METH_NOARGS), 0, item(own, WANTED)};
        else
            list.at[i] = (slot){
                read_callable(item(own, FUNCTION), field == ARGUMENTS ? METH_O : METH_NOARGS),
                PyLong_AsSsize_t(item(own, OFFSET)), unless_none(item(own, TABLE))};
    }
    return list;
}

static void fill_recipe(recipe *r, PyObject *tuple) {
    slot *next = r->slots;
    r->model = PyBytes_AsString(item(tuple, MODEL));
    r->model_bytes = (size_t)PyBytes_Size(item(tuple, MODEL));
    r->conditions = read_slots(tuple, CONDITIONS, &next);
    r->arguments = read_slots(tuple, ARGUMENTS, &next);
    r->lasting = read_slots(tuple, LASTING, &next);
    r->outputs = read_slots(tuple, OUTPUTS, &next);
    r->names = item(tuple, NAMES);
    r->by_position = r->arguments.count - PyTuple_Size(r->names);
    r->address = read_callable(item(tuple, ADDRESS), METH_O);
    r->result = read_callable(unless_none(item(tuple, RESULT)), METH_O);
    if (PyTuple_Size(item(tuple, LOCKING))) {
        r->acquire = item(item(tuple, LOCKING), 0);
        r->release = item(item(tuple, LOCKING), 1);
    }
    r->check = item(tuple, CHECK);
    r->wants_runner = item(tuple, IS_ALONE) == Py_True;
}

static void free_recipe(PyObject *capsule) {
    recipe *r = PyCapsule_GetPointer(capsule, NULL);
    crocket_runner_destroy(r->runner);
    PyMem_Free(r);
}

PyObject *read_recipe(PyObject *tuple) {
    const Py_ssize_t slots =
        PyTuple_Size(item(tuple, CONDITIONS)) + PyTuple_Size(item(tuple, ARGUMENTS)) +
        PyTuple_Size(item(tuple, LASTING)) + PyTuple_Size(item(tuple, OUTPUTS));
    recipe *r = PyMem_Calloc(1, sizeof *r + (size_t)slots * sizeof(slot));
    if (!r)
        return PyErr_NoMemory();
    fill_recipe(r, tuple);
    PyObject *capsule = PyCapsule_New(r, NULL, free_recipe);
    if (!capsule)
        PyMem_Free(r);
    return capsule;
}
