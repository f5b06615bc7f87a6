/* Change detection, for column systems and rules alike. An `int` result is a status of world.h.
 *
 * A system that watches a component ends each run by sending itself one event, a *memory*, for each
 * entity that has the component. In the next tick it compares the entities with their memories.
 */
#ifndef ECS_MEMORIES_H
#define ECS_MEMORIES_H

#include "world.h"

/* The start of a memory's record, as `Seen` declares it. A copy of the component's record follows.
 * Outside matches, `serial` is the entity's id. */
typedef struct {
    int32_t match;
    int64_t serial;
} ecs_memory;

/* A component that the running system watches, and the kind of its memories. A rule sees only the
 * members of matches, and remembers them by match and serial; a column system, table by table.
 * Checksums cover memories, so neither order may change. */
typedef struct {
    int32_t kind, memory_kind;
    bool by_rule;
} ecs_watch;

/* Tells, for `count` rows of a table from `first` on, which entities have no memory; or with
 * `by_value`, which have none or differ from theirs. The table has the component, and is no scenery. */
int ecs_find_changes(ecs_world *world, const ecs_watch *watch, const ecs_table *table, int64_t first,
                     int64_t count, bool by_value, bool *changed);

/* Returns how many remembered entities have lost the component or died, or a status. Unless `records`
 * is NULL, it copies their memories there. A rule gets those of one match, and a column system all. */
int64_t ecs_find_removed(ecs_world *world, const ecs_watch *watch, int32_t match, char *records);

/* Sends the system's memories for the next tick. `ran` is NULL, or tells by match row where the system
 * ran: elsewhere the old memories are sent again. For a column system, `ran` starts at row -2. */
int ecs_remember(ecs_world *world, const ecs_watch *watch, const bool *ran);

#endif
