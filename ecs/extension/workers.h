/* Steps the shards of an environment, each on a thread of its own. The build hands this file to cffi,
 * less its preprocessor lines. */
#ifndef ECS_WORKERS_H
#define ECS_WORKERS_H
#include "episodes.h"

typedef struct shard_worker shard_worker;

shard_worker *shard_new_worker(ecs_shard *shard); /* Returns NULL if there is no memory. */
void shard_free_worker(shard_worker *worker);
/* A thread's whole work: it steps the worker's shard on demand, until it is dismissed. */
void shard_serve(shard_worker *worker);
void shard_dismiss(shard_worker *worker);

enum { SHARD_BAD_ACTION = -1, SHARD_FAILED = -2 };
/* Step `own` on this thread, while the workers step the later shards. Return how many of the episodes
 * have ended; or SHARD_BAD_ACTION, with nothing played; or SHARD_FAILED, if a shard has a fault. */
int64_t shard_step_all(ecs_shard *own, shard_worker *const *workers, int32_t worker_count, int64_t slots);

#endif
