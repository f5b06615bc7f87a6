/* What values.c and guards.c share. Include Python.h first. */
#ifndef ECS_GUARDS_H
#define ECS_GUARDS_H

#define FUNCTION(name) {#name, (PyCFunction)(void (*)(void))name, METH_FASTCALL, NULL}

PyObject *guard_functions(PyObject *module, PyObject *const *given, Py_ssize_t count);
bool used_by_another_thread(PyObject *usage);

#endif
