/* What a warm call does in C. Everything else reaches the library through cffi. */
#include "module.h"

static PyMethodDef functions[] = {
    {"launch", AS_METHOD(launch), METH_FASTCALL,
     "launch(model, offsets, pointers): writes the pointers into a copy of the model, launches "
     "that, and gives the status."},
    {"make_shortcut", make_shortcut, METH_O, "A function that repeats the call of a Recipe."},
    {"numpy_address", numpy_address, METH_O, "The address of a NumPy array's first element."},
    {"make_layout_test", make_layout_test, METH_O,
     "A function that tells whether a value is an aligned NumPy array laid out as this one."},
    {"make_allocator", make_allocator, METH_O,
     "A function that allocates a NumPy array like this new one."},
    {"raise_interruption", raise_interruption, METH_NOARGS,
     "Raises what a signal's handler raised during the last call, if anything."},
    {"abandon_other_threads", abandon_other_threads, METH_NOARGS,
     "From now on, long calls on the other threads stop too."},
    {0},
};

static int add_address(PyObject *module, const char *name, void *function) {
    PyObject *address = PyLong_FromVoidPtr(function);
    int status = PyModule_AddObjectRef(module, name, address);
    Py_XDECREF(address);
    return status;
}

static int fill_module(PyObject *module) {
    if (load_numpy() != 0 || add_address(module, "IS_INTERRUPTED", (void *)is_interrupted) != 0)
        return -1;
    return add_address(module, "SHOW_PROGRESS", (void *)show_progress);
}

PyMODINIT_FUNC PyInit_shortcut(void) {
    static PyModuleDef_Slot slots[] = {{Py_mod_exec, (void *)fill_module}, {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "shortcut", .m_methods = functions,
                                 .m_slots = slots};
    return PyModuleDef_Init(&module);
}
