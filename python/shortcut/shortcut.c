/* A shortcut is a Python function that repeats one call with other arrays. shortcuts.py gives it
 * the functions that test, allocate and address a framework's arrays. */
#include "recipe.h"

#include "launch.h"

#include <string.h>

/* As Python's own tests give them. FAILED leaves an exception. */
typedef enum { FAILED = -1, NO, YES } answer;

/* These two take over the result of a call. */

static answer truth_of(PyObject *result) {
    answer truth = result == Py_True ? YES : result ? PyObject_IsTrue(result) : FAILED;
    Py_XDECREF(result);
    return truth;
}

static void *pointer_of(PyObject *result) {
    void *pointer = result ? PyLong_AsVoidPtr(result) : NULL;
    Py_XDECREF(result);
    return pointer;
}

static answer fill(launch_arguments *l, const slot *own, void *pointer) {
    memcpy((char *)l + own->offset, &pointer, sizeof pointer);
    return pointer || !PyErr_Occurred() ? YES : FAILED;
}

static answer fill_address(const recipe *r, launch_arguments *l, const slot *own, PyObject *array) {
    return fill(l, own,
                r->address.direct == numpy_address ? numpy_data(array)
                                                   : pointer_of(call(&r->address, array)));
}

static answer conditions_hold(slot_list conditions) {
    answer holds = YES;
    for (Py_ssize_t i = conditions.count; i-- > 0 && holds == YES;) {
        PyObject *found = call(&conditions.at[i].function, NULL);
        holds = found ? PyObject_RichCompareBool(found, conditions.at[i].other, Py_EQ) : FAILED;
        Py_XDECREF(found);
    }
    return holds;
}

/* The argument that is the scene. Its table is asked for only once the shortcut is known to apply.
 */
typedef struct {
    const slot *slot;
    PyObject *value;
    PyObject *table; /* a reference of our own */
} scene_argument;

/* The arguments are those by position, and then those that have names. */
static answer take_arguments(const recipe *r, PyObject *inputs, PyObject *keywords,
                             launch_arguments *l, scene_argument *scene) {
    answer fits = PyTuple_Size(inputs) == r->by_position &&
                  PyDict_Size(keywords) == r->arguments.count - r->by_position;
    for (Py_ssize_t i = 0; i < r->arguments.count && fits == YES; i++) {
        PyObject *value =
            i < r->by_position
                ? PyTuple_GetItem(inputs, i)
                : PyDict_GetItem(keywords, PyTuple_GetItem(r->names, i - r->by_position));
        const slot *own = &r->arguments.at[i];
        fits = value ? truth_of(call(&own->function, value)) : NO;
        if (own->other)
            *scene = (scene_argument){own, value, NULL};
        else if (fits == YES && own->offset)
            fits = fill_address(r, l, own, value);
    }
    return fits;
}

static answer take_table(const recipe *r, scene_argument *scene, launch_arguments *l) {
    if (!scene->slot)
        return YES;
    scene->table = PyObject_CallFunctionObjArgs(scene->slot->other, scene->value, NULL);
    return scene->table ? fill_address(r, l, scene->slot, scene->table) : FAILED;
}

static answer take_lasting(slot_list slots, launch_arguments *l) {
    for (Py_ssize_t i = slots.count; i-- > 0;)
        if (fill(l, &slots.at[i], pointer_of(call(&slots.at[i].function, NULL))) != YES)
            return FAILED;
    return YES;
}

static PyObject *allocate(const recipe *r, const slot *own, launch_arguments *l) {
    PyObject *array = call(&own->function, NULL);
    if (array && fill_address(r, l, own, array) != YES)
        Py_CLEAR(array);
    return array;
}

/* A tuple, or the lone output if that is the result. */
static PyObject *allocate_outputs(const recipe *r, launch_arguments *l) {
    if (!r->result.object)
        return allocate(r, r->outputs.at, l);
    PyObject *outputs = PyTuple_New(r->outputs.count);
    for (Py_ssize_t i = 0; i < r->outputs.count && outputs; i++) {
        PyObject *array = allocate(r, &r->outputs.at[i], l);
        if (!array || PyTuple_SetItem(outputs, i, array) != 0)
            Py_CLEAR(outputs);
    }
    return outputs;
}

static crocket_status run_alone(recipe *r, const launch_arguments *l) {
    const crocket_status status =
        r->runner ? CROCKET_OK
                  : crocket_runner_create(l->kernel, &l->options, l->batch, l->buffers, &r->runner);
    return status == CROCKET_OK ? crocket_runner_run(r->runner, l->buffers) : status;
}

/* While one thread has the runner, the others launch. */
static crocket_status run_without_gil(recipe *r, const launch_arguments *l) {
    const bool has_runner = r->wants_runner && !r->is_running;
    r->is_running |= has_runner;
    PyThreadState *thread = PyEval_SaveThread();
    const crocket_status status =
        has_runner ? run_alone(r, l)
                   : crocket_kernel_launch(l->kernel, &l->options, l->batch, l->buffers);
    PyEval_RestoreThread(thread);
    r->is_running &= !has_runner;
    return status;
}

static answer start(recipe *r, const launch_arguments *l) {
    if (r->acquire && truth_of(PyObject_CallNoArgs(r->acquire)) == FAILED)
        return FAILED;
    const crocket_status status = run_without_gil(r, l);
    if (r->release && truth_of(PyObject_CallNoArgs(r->release)) == FAILED)
        return FAILED;
    if (status == CROCKET_OK)
        return YES;
    Py_DecRef(PyObject_CallFunction(r->check, "i", status)); /* which raises */
    return FAILED;
}

/* Takes a tuple of inputs and a dict of keywords. Gives the result, or declines with None. */
static PyObject *repeat(PyObject *holder, PyObject *const *given, Py_ssize_t count) {
    recipe *r = PyCapsule_GetPointer(PyTuple_GetItem(holder, 0), NULL);
    launch_arguments l;
    memcpy(&l, r->model, r->model_bytes);

    scene_argument scene = {0};
    answer applies = count == 2 ? take_arguments(r, given[0], given[1], &l, &scene) : NO;
    if (applies == YES)
        applies = conditions_hold(r->conditions);
    if (applies != YES)
        return applies == NO ? Py_NewRef(Py_None) : NULL;

    PyObject *outputs = NULL, *result = NULL;
    if (take_table(r, &scene, &l) == YES && take_lasting(r->lasting, &l) == YES)
        outputs = allocate_outputs(r, &l);
    if (outputs && start(r, &l) == YES)
        result = r->result.object ? call(&r->result, outputs) : Py_NewRef(outputs);
    Py_XDECREF(scene.table);
    Py_XDECREF(outputs);
    return result;
}

PyObject *make_shortcut(PyObject *module, PyObject *tuple) {
    static PyMethodDef method = {"shortcut", AS_METHOD(repeat), METH_FASTCALL, NULL};
    PyObject *holder = Py_BuildValue("NO", read_recipe(tuple), tuple);
    PyObject *shortcut = holder ? PyCFunction_NewEx(&method, holder, module) : NULL;
    Py_XDECREF(holder);
    return shortcut;
}
