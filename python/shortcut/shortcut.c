/* Launching from Python. A shortcut is a Python function that repeats one call with other arrays.
 * It knows no framework: shortcuts.py gives it the functions that test, allocate and address
 * arrays. */
#include "module.h"

#include "launch.h"

#include <string.h>

static void copy_model(launch_arguments *l, PyObject *model) {
    memcpy(l, PyBytes_AsString(model), (size_t)PyBytes_Size(model));
}

/* False if it has raised. */
static bool write_pointer(launch_arguments *l, PyObject *offset, PyObject *address) {
    void *pointer = PyLong_AsVoidPtr(address);
    memcpy((char *)l + PyLong_AsSsize_t(offset), &pointer, sizeof pointer);
    return pointer || !PyErr_Occurred();
}

static crocket_status launch_without_gil(const launch_arguments *l) {
    PyThreadState *thread = PyEval_SaveThread();
    crocket_status status = crocket_kernel_launch(l->kernel, &l->options, l->batch, l->buffers);
    PyEval_RestoreThread(thread);
    return status;
}

PyObject *launch(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module;
    if (count != 3 || !PyBytes_Check(given[0]) || PyTuple_Size(given[1]) != PyTuple_Size(given[2]))
        return PyErr_Format(PyExc_TypeError, "launch takes bytes and two tuples of one length");
    launch_arguments l;
    copy_model(&l, given[0]);
    for (Py_ssize_t i = PyTuple_Size(given[1]); i-- > 0;)
        if (!write_pointer(&l, PyTuple_GetItem(given[1], i), PyTuple_GetItem(given[2], i)))
            return NULL;
    return PyLong_FromLong(launch_without_gil(&l));
}

/* ---- Shortcuts ---- */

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
    OWNER,
    CHECK
};
enum { PROBE, WANTED };
enum { FUNCTION, OFFSET, TABLE };

/* As Python's own tests give them. FAILED leaves an exception. */
typedef enum { FAILED = -1, NO, YES } answer;

static PyObject *item(PyObject *tuple, Py_ssize_t index) {
    return PyTuple_GetItem(tuple, index);
}

static PyObject *call(PyObject *function, PyObject *argument) {
    return PyObject_CallFunctionObjArgs(function, argument, NULL);
}

/* These two take over the result of a call. */

static answer truth_of(PyObject *result) {
    answer truth = result ? PyObject_IsTrue(result) : FAILED;
    Py_DecRef(result);
    return truth;
}

static answer fill(launch_arguments *l, PyObject *slot, PyObject *result) {
    bool is_written = result && write_pointer(l, item(slot, OFFSET), result);
    Py_DecRef(result);
    return is_written ? YES : FAILED;
}

static answer conditions_hold(PyObject *conditions) {
    answer holds = YES;
    for (Py_ssize_t i = PyTuple_Size(conditions); i-- > 0 && holds == YES;) {
        PyObject *condition = item(conditions, i);
        PyObject *found = PyObject_CallNoArgs(item(condition, PROBE));
        holds = found ? PyObject_RichCompareBool(found, item(condition, WANTED), Py_EQ) : FAILED;
        Py_DecRef(found);
    }
    return holds;
}

/* The argument that is the scene. Its table is asked for only once the shortcut is known to apply.
 */
typedef struct {
    PyObject *slot, *value;
    PyObject *table; /* a reference of our own */
} scene_argument;

/* The arguments are those by position, and then those that have names. */
static answer take_arguments(PyObject *recipe, PyObject *inputs, PyObject *keywords,
                             launch_arguments *l, scene_argument *scene) {
    PyObject *arguments = item(recipe, ARGUMENTS), *names = item(recipe, NAMES);
    Py_ssize_t count = PyTuple_Size(arguments), by_position = count - PyTuple_Size(names);
    answer fits =
        PyTuple_Size(inputs) == by_position && PyDict_Size(keywords) == count - by_position;
    for (Py_ssize_t i = 0; i < count && fits == YES; i++) {
        PyObject *value = i < by_position ? item(inputs, i)
                                          : PyDict_GetItem(keywords, item(names, i - by_position));
        PyObject *slot = item(arguments, i);
        fits = value ? truth_of(call(item(slot, FUNCTION), value)) : NO;
        if (item(slot, TABLE) != Py_None)
            *scene = (scene_argument){slot, value, NULL};
        else if (fits == YES && PyLong_AsSsize_t(item(slot, OFFSET)))
            fits = fill(l, slot, call(item(recipe, ADDRESS), value));
    }
    return fits;
}

static answer take_table(PyObject *recipe, scene_argument *scene, launch_arguments *l) {
    if (!scene->slot)
        return YES;
    scene->table = call(item(scene->slot, TABLE), scene->value);
    return scene->table ? fill(l, scene->slot, call(item(recipe, ADDRESS), scene->table)) : FAILED;
}

static answer take_lasting(PyObject *slots, launch_arguments *l) {
    for (Py_ssize_t i = PyTuple_Size(slots); i-- > 0;)
        if (fill(l, item(slots, i), PyObject_CallNoArgs(item(item(slots, i), FUNCTION))) != YES)
            return FAILED;
    return YES;
}

static answer allocate(PyObject *recipe, PyObject *outputs, launch_arguments *l) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(outputs); i++) {
        PyObject *slot = item(item(recipe, OUTPUTS), i);
        PyObject *array = PyObject_CallNoArgs(item(slot, FUNCTION));
        if (!array || PyTuple_SetItem(outputs, i, array) != 0 ||
            fill(l, slot, call(item(recipe, ADDRESS), array)) != YES)
            return FAILED;
    }
    return YES;
}

static answer start(PyObject *recipe, const launch_arguments *l) {
    PyObject *locking = item(recipe, LOCKING);
    bool locks = PyTuple_Size(locking);
    if (locks && truth_of(PyObject_CallNoArgs(item(locking, 0))) == FAILED)
        return FAILED;
    crocket_status status = launch_without_gil(l);
    if (locks && truth_of(PyObject_CallNoArgs(item(locking, 1))) == FAILED)
        return FAILED;
    if (status == CROCKET_OK)
        return YES;
    Py_DecRef(PyObject_CallFunction(item(recipe, CHECK), "i", status)); /* which raises */
    return FAILED;
}

/* Takes a tuple of inputs and a dict of keywords. Gives the result, or declines with None. */
static PyObject *repeat(PyObject *recipe, PyObject *const *given, Py_ssize_t count) {
    launch_arguments l;
    copy_model(&l, item(recipe, MODEL));

    scene_argument scene = {0};
    answer applies = count == 2 ? take_arguments(recipe, given[0], given[1], &l, &scene) : NO;
    if (applies == YES)
        applies = conditions_hold(item(recipe, CONDITIONS));
    if (applies != YES)
        return applies == NO ? Py_NewRef(Py_None) : NULL;

    PyObject *outputs = PyTuple_New(PyTuple_Size(item(recipe, OUTPUTS))), *result = NULL;
    if (outputs && take_table(recipe, &scene, &l) == YES &&
        take_lasting(item(recipe, LASTING), &l) == YES && allocate(recipe, outputs, &l) == YES &&
        start(recipe, &l) == YES)
        result = call(item(recipe, RESULT), outputs);
    Py_DecRef(scene.table);
    Py_DecRef(outputs);
    return result;
}

PyObject *make_shortcut(PyObject *module, PyObject *recipe) {
    static PyMethodDef method = {"shortcut", AS_METHOD(repeat), METH_FASTCALL, NULL};
    return PyCFunction_NewEx(&method, recipe, module);
}
