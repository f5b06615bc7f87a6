/* The functions that enter and leave a world's guards, which ecs/storage/guards.py describes.
 *
 * The interpreter's lock protects the guards' state. Since the functions are in C, Ctrl-C cannot come
 * between entering a guard and the promise to leave it. */
#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <stdbool.h>

#include "guards.h"

/* Who is using a world. It lies in a bytearray, to which the world's guard functions are bound. */
typedef struct {
    unsigned long thread;
    int64_t depth; /* How many guards the thread is in. */
    bool sealed;
} usage;

static usage *usage_in(PyObject *bytes) { return (usage *)(void *)PyByteArray_AsString(bytes); }

static PyObject *refuse(const char *error_name, const char *message) {
    PyObject *errors = PyImport_ImportModule("ecs.errors");
    PyObject *error = errors ? PyObject_GetAttrString(errors, error_name) : NULL;
    if (error) PyErr_SetString(error, message);
    Py_XDECREF(error);
    Py_XDECREF(errors);
    return NULL;
}

bool used_by_another_thread(PyObject *bytes) {
    const usage *use = usage_in(bytes);
    return use->depth && use->thread != PyThread_get_thread_ident();
}

static PyObject *enter(PyObject *bytes, bool only_reads, bool seals) {
    usage *use = usage_in(bytes);
    unsigned long thread = PyThread_get_thread_ident();
    if (use->depth && use->thread != thread) {
        return refuse("EcsError", "another thread is using this world; give each thread a world "
                                  "of its own, or let them take turns under a lock");
    }
    if (use->sealed && !only_reads) {
        return refuse("StructureError",
                      "this world is in the middle of compiled code, whose rows must not move; "
                      "in a signal's handler, set a flag and act on it between ticks");
    }
    *use = (usage){thread, use->depth + 1, use->sealed || seals};
    Py_RETURN_NONE;
}

static PyObject *leave(PyObject *bytes, bool unseals) {
    usage *use = usage_in(bytes);
    use->depth--;
    if (unseals) use->sealed = false;
    Py_RETURN_NONE;
}

#define DEFINE(name, call) \
    static PyObject *name(PyObject *bytes, PyObject *const *given, Py_ssize_t count) { \
        (void)given, (void)count; \
        return call; \
    }
DEFINE(enter_reading, enter(bytes, true, false))
DEFINE(enter_holding, enter(bytes, false, false))
DEFINE(enter_sealed, enter(bytes, false, true))
DEFINE(leave_unsealed, leave(bytes, false))
DEFINE(leave_sealed, leave(bytes, true))

PyObject *guard_functions(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module, (void)given, (void)count;
    static PyMethodDef functions[] = {
        FUNCTION(enter_reading),  FUNCTION(enter_holding), FUNCTION(enter_sealed),
        FUNCTION(leave_unsealed), FUNCTION(leave_sealed),
    };
    static const usage unused;
    PyObject *bytes = PyByteArray_FromStringAndSize((const char *)&unused, sizeof unused);
    if (!bytes) return NULL;
#define BOUND(index) PyCFunction_NewEx(functions + (index), bytes, NULL)
    return Py_BuildValue("NNNNNN", bytes, BOUND(0), BOUND(1), BOUND(2), BOUND(3), BOUND(4));
}
