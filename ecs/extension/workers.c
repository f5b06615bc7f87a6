/* Hands shards to threads. It uses Python's locks, which are portable, and never the interpreter's. */
#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <stdlib.h>

#include "index.h"
#include "workers.h"

/* To wake a sleeping thread can take as long as a whole step, so a thread spins before it sleeps. */
enum { SPIN_NANOSECONDS = 100000 };

/* Both locks are held while the worker is idle. To release one is to send a signal. */
struct shard_worker {
    PyThread_type_lock start, done;
    ecs_shard *shard;
    bool dismissed;
};

static void wait_for(PyThread_type_lock lock) {
    for (int64_t since = rule_wall_time(); llabs(rule_wall_time() - since) < SPIN_NANOSECONDS;)
        if (PyThread_acquire_lock(lock, NOWAIT_LOCK)) return;
    PyThread_acquire_lock(lock, WAIT_LOCK);
}

void shard_free_worker(shard_worker *worker) {
    if (worker->start) PyThread_free_lock(worker->start);
    if (worker->done) PyThread_free_lock(worker->done);
    free(worker);
}

shard_worker *shard_new_worker(ecs_shard *own) {
    shard_worker *worker = malloc(sizeof *worker);
    if (!worker) return NULL;
    *worker = (shard_worker){PyThread_allocate_lock(), PyThread_allocate_lock(), own, false};
    if (!worker->start || !worker->done) {
        shard_free_worker(worker);
        return NULL;
    }
    PyThread_acquire_lock(worker->start, WAIT_LOCK);
    PyThread_acquire_lock(worker->done, WAIT_LOCK);
    return worker;
}

void shard_serve(shard_worker *worker) {
    for (wait_for(worker->start); !worker->dismissed; wait_for(worker->start)) {
        shard_step(worker->shard);
        PyThread_release_lock(worker->done);
    }
}

void shard_dismiss(shard_worker *worker) {
    worker->dismissed = true;
    PyThread_release_lock(worker->start);
}

int64_t shard_step_all(ecs_shard *own, shard_worker *const *workers, int32_t worker_count, int64_t slots) {
    if (!shard_takes_actions(own, slots)) return SHARD_BAD_ACTION;
    for (int32_t i = 0; i < worker_count; i++)
        if (!workers[i]->dismissed) PyThread_release_lock(workers[i]->start);
    shard_step(own);
    bool failed = own->fault != RULE_OK;
    int64_t ended = own->endings;
    for (int32_t i = 0; i < worker_count; i++) {
        /* A worker that has not begun has no core, or was lost in a fork. Its shard is stepped here. */
        bool idle = workers[i]->dismissed || PyThread_acquire_lock(workers[i]->start, NOWAIT_LOCK);
        if (idle) shard_step(workers[i]->shard);
        else wait_for(workers[i]->done);
        failed |= workers[i]->shard->fault != RULE_OK;
        ended += workers[i]->shard->endings;
    }
    return failed ? SHARD_FAILED : ended;
}
