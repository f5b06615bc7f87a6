/* Turns one entity's components into records, and back.
 *
 * This file uses the C interfaces of Python and numpy: made from Python, the small arrays
 * took most of the time of each call for one entity. A `packing` is a class's Component._packing. */
#define Py_LIMITED_API 0x030B0000
#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <Python.h>
#include <numpy/arrayobject.h>
#include <string.h>

#include "host.h"
#include "guards.h"

static PyObject *packing_name;

typedef struct {
    PyObject *name;
    PyArrayObject *like; /* The default, which has the field's type and shape. */
    Py_ssize_t offset;
} field;

static field field_at(PyObject *packing, Py_ssize_t index) {
    PyObject *item = PyList_GetItem(packing, index);
    return (field){PyTuple_GetItem(item, 0), (PyArrayObject *)PyTuple_GetItem(item, 1),
                   PyLong_AsSsize_t(PyTuple_GetItem(item, 2))};
}

static PyObject *read_only_copy(PyArrayObject *like, const char *bytes) {
    PyArray_Descr *type = (PyArray_Descr *)Py_NewRef((PyObject *)PyArray_DESCR(like));
    PyArrayObject *array = (PyArrayObject *)PyArray_SimpleNewFromDescr(
        PyArray_NDIM(like), PyArray_DIMS(like), type);
    if (!array) return NULL;
    memcpy(PyArray_DATA(array), bytes, (size_t)PyArray_NBYTES(like));
    PyArray_CLEARFLAGS(array, NPY_ARRAY_WRITEABLE);
    return (PyObject *)array;
}

static PyObject *array_like(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module, (void)count;
    return read_only_copy((PyArrayObject *)given[0], PyBytes_AsString(given[1]));
}

static PyObject *read_one(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module, (void)count;
    int overflow;
    long long id = PyLong_AsLongLongAndOverflow(given[1], &overflow);
    PyObject *kind = given[2], *number = PyDict_GetItem(given[3], kind);
    if (!number || id <= 0) Py_RETURN_NONE;
    /* Making a tracked object can run the collector, and so any Python: rows are found after it. */
    PyObject *packing = PyObject_GetAttr(kind, packing_name);
    PyObject *component = packing ? PyType_GenericAlloc((PyTypeObject *)kind, 0) : NULL;
    PyObject *arrays = component ? PyObject_GenericGetDict(component, NULL) : NULL;
    const char *record = NULL;
    if (!used_by_another_thread(given[4]))
        record = ecs_record(PyLong_AsVoidPtr(given[0]), id, (int32_t)PyLong_AsLong(number));
    bool failed = !arrays;
    for (Py_ssize_t i = 0; record && !failed && i < PyList_Size(packing); i++) {
        field each = field_at(packing, i);
        const char *bytes = record + each.offset;
        PyObject *value = PyArray_NDIM(each.like)
                              ? read_only_copy(each.like, bytes)
                              : PyArray_Scalar((void *)bytes, PyArray_DESCR(each.like), NULL);
        failed = !value || PyDict_SetItem(arrays, each.name, value);
        Py_XDECREF(value);
    }
    Py_XDECREF(packing);
    Py_XDECREF(arrays);
    if (record && !failed) return component;
    Py_XDECREF(component);
    return failed ? NULL : Py_NewRef(Py_None);
}

/* Copies a component into a record. Returns false if a field is not a plain array of one value. */
static bool pack(PyObject *component, char *record) {
    PyObject *packing = PyObject_GetAttr((PyObject *)Py_TYPE(component), packing_name);
    PyObject *arrays = packing ? PyObject_GenericGetDict(component, NULL) : NULL;
    bool plain = arrays;
    for (Py_ssize_t i = 0; plain && i < PyList_Size(packing); i++) {
        field each = field_at(packing, i);
        PyArrayObject *array = (PyArrayObject *)PyDict_GetItem(arrays, each.name);
        plain = array && PyArray_CheckExact((PyObject *)array) && PyArray_IS_C_CONTIGUOUS(array) &&
                PyArray_DESCR(array) == PyArray_DESCR(each.like) &&
                PyArray_SAMESHAPE(array, each.like);
        if (plain) memcpy(record + each.offset, PyArray_DATA(array), (size_t)PyArray_NBYTES(array));
    }
    Py_XDECREF(packing);
    Py_XDECREF(arrays);
    PyErr_Clear();
    return plain;
}

static PyObject *pack_all(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module, (void)count;
    PyObject *components = given[0], *starts = given[1];
    Py_ssize_t length = PyTuple_Size(components);
    if (length < 0) return NULL;
    Py_ssize_t size = PyLong_AsSsize_t(PyTuple_GetItem(starts, length));
    PyObject *records = PyBytes_FromStringAndSize(NULL, size);
    if (!records) return NULL;
    char *bytes = memset(PyBytes_AsString(records), 0, (size_t)size);
    for (Py_ssize_t i = 0; i < length; i++) {
        if (pack(PyTuple_GetItem(components, i), bytes + PyLong_AsSsize_t(PyTuple_GetItem(starts, i))))
            continue;
        Py_DECREF(records);
        Py_RETURN_NONE;
    }
    return records;
}

static PyObject *viewed_records(PyObject *module, PyObject *const *given, Py_ssize_t count) {
    (void)module, (void)count;
    PyObject *arrays = given[0], *packing = given[1], *base = NULL;
    for (Py_ssize_t i = 0; i < PyList_Size(packing); i++) {
        field each = field_at(packing, i);
        PyArrayObject *array = (PyArrayObject *)PyDict_GetItem(arrays, each.name);
        if (!array || !PyArray_CheckExact((PyObject *)array)) Py_RETURN_NONE;
        if (i == 0) base = PyArray_BASE(array);
        PyArrayObject *records = (PyArrayObject *)base;
        bool whole = base && PyArray_BASE(array) == base && PyArray_CheckExact(base) &&
                     PyArray_EquivTypes(PyArray_DESCR(records), (PyArray_Descr *)given[2]) &&
                     PyArray_IS_C_CONTIGUOUS(records) && PyArray_SAMESHAPE(array, records) &&
                     PyArray_BYTES(array) == PyArray_BYTES(records) + each.offset &&
                     PyArray_CompareLists(PyArray_STRIDES(array), PyArray_STRIDES(records),
                                          PyArray_NDIM(array));
        if (!whole) Py_RETURN_NONE;
    }
    return Py_NewRef(base ? base : Py_None);
}

static PyMethodDef functions[] = {
    FUNCTION(array_like), FUNCTION(read_one), FUNCTION(pack_all), FUNCTION(viewed_records),
    FUNCTION(guard_functions), {0},
};

/* Adds the functions that _native.pyi describes to cffi's module. They trust their arguments.
 * cffi calls this without the interpreter's lock. */
bool ecs_add_functions(void) {
    PyGILState_STATE lock = PyGILState_Ensure();
    bool added = _import_array() == 0 && (packing_name = PyUnicode_InternFromString("_packing")) &&
                 !PyModule_AddFunctions(PyImport_AddModule("ecs.extension._native"), functions);
    if (!added) PyErr_Print();
    PyGILState_Release(lock);
    return added;
}
