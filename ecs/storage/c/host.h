/* The calls into storage that only its host, Python, makes. An `int` result is a status. */
#ifndef ECS_HOST_H
#define ECS_HOST_H

#include "world.h"

/* One record for all of a command's entities or, with `each`, one for each of them. */
typedef struct {
    int32_t kind;
    bool each;
    const char *records;
} ecs_value;

/* A change to some entities. For a spawn, `ids` holds each new entity's match; outside matches it
 * holds zeros or, unless the command is to be queued, may be NULL. */
typedef struct {
    int32_t verb, value_count;
    int64_t count;
    const int64_t *ids;
    const ecs_value *values;
    int32_t serial; /* ECS_SPAWNED_EARLY, or what world.h describes at ecs_queue_one. */
} ecs_command;

/* Marks a queued spawn that only uses up a serial. It stands for an entity that was spawned at once
 * behind a promise, and has that serial already. */
enum { ECS_SPAWNED_EARLY = -1 };

/* A verb with its kinds, prepared once for many calls on single entities. */
typedef struct {
    int32_t verb, count;
    int32_t kinds[];
} ecs_bundle;

/* world.c */
ecs_world *ecs_new_world(bool (*grow_table)(void *, ecs_table *, int64_t), void *host);
void ecs_free_world(ecs_world *world);
int32_t ecs_add_kind(ecs_world *world, const ecs_kind *kind); /* Returns the kind's number. */

/* tables.c: moves a table's rows to new columns, which are given in the order of `stored`. */
void ecs_move_table(ecs_table *table, char **columns, int64_t capacity);

/* changes.c: a command that is refused changes nothing. `spawned` gets a spawn's new ids. */
int ecs_apply(ecs_world *world, const ecs_command *command, int64_t *spawned);
/* `records` holds one of each kind, end to end. A spawn returns the new id. */
int64_t ecs_apply_bundle(ecs_world *world, const ecs_bundle *bundle, int64_t id,
                         const char *records);

/* matches.c: opens a match for each seed. `spawn` says how many, and what goes on their own entities. */
int ecs_open_matches(ecs_world *world, const ecs_command *spawn, const uint64_t *seeds, int64_t *ids);
/* Closes the matches at some rising rows, and gives those rows to the last `count` matches in turn. */
int ecs_replace_matches(ecs_world *world, const int32_t *rows, int32_t count);

/* queue.c: even a `checked` command may name dead entities, and entities that lack a component. */
int ecs_queue(ecs_world *world, const ecs_command *command, bool checked);
int ecs_queue_bundle(ecs_world *world, const ecs_bundle *bundle, int64_t id, const char *records);
/* Returns where the command with an index starts, or the queue's size if there is none. */
int64_t ecs_queue_offset(const ecs_world *world, int64_t index);
/* Drops the queued commands from the one at `index` on. */
void ecs_cut_queue(ecs_world *world, int64_t index);
/* Points `command` at the queued command at `offset`, until the next call of this function. Returns
 * the offset of the command after it. */
int64_t ecs_decode(ecs_world *world, int64_t offset, ecs_command *command);

/* lookup.c: a kind of -1 is one that no entity has. */
bool ecs_alive(const ecs_world *world, int64_t id);
void ecs_which_alive(const ecs_world *world, const int64_t *ids, int64_t count, bool *alive);
int32_t ecs_table_of(ecs_world *world, int64_t id); /* Returns the table's number. */
int ecs_tables_of(ecs_world *world, const int64_t *ids, int64_t count, int32_t *numbers);
const char *ecs_record(const ecs_world *world, int64_t id, int32_t kind); /* NULL if there is none. */
int ecs_read(ecs_world *world, const int64_t *ids, int64_t count, int32_t kind, char *records);
/* Gives each entity's match row and serial; or, outside matches, ECS_NO_MATCH and its id. */
int ecs_addresses(ecs_world *world, const int64_t *ids, int64_t count, int64_t *matches,
                  int64_t *serials);
/* Gives the id for each match row and serial, or 0 for nobody: the inverse of ecs_addresses. */
void ecs_find_all(const ecs_world *world, const int64_t *matches, const int64_t *serials,
                  int64_t count, int64_t *ids);

/* events.c */
int ecs_send(ecs_world *world, int32_t kind, int32_t sender, const char *records, int64_t count);
/* Counts the events that the running system has not seen, and copies them unless `records` is
 * NULL. */
int64_t ecs_unseen_events(const ecs_world *world, int32_t kind, bool closed, char *records);
/* From the `first` current event on, keeps the events for which `keep` is true. */
void ecs_keep_events(ecs_world *world, int32_t kind, int64_t first, const bool *keep);

/* snapshot.c: returns a snapshot's size or a status, and writes the snapshot only if it fits. */
int64_t ecs_snapshot(ecs_world *world, char *snapshot, int64_t capacity);
/* Returns the size of the scenery, which no snapshot holds, and copies it unless `copy` is NULL. */
int64_t ecs_copy_scenery(const ecs_world *world, char *copy);
/* Between ticks, goes to a snapshot of this world. `scenery` is a copy of the scenery that the
 * snapshot was taken among, or NULL if the world still has that scenery. */
void ecs_restore(ecs_world *world, const char *snapshot, const char *scenery);
/* ecs_load_ids and ecs_load_rows fill a new world from a file, first with its ids and then with each
 * table's rows, which come as a spawn that has Entity among its values. Until the world is validated
 * it may only be read. */
int ecs_load_ids(ecs_world *world, const int64_t *ids, int64_t count, const uint32_t *free_slots,
                 int64_t free_count, int64_t generation);
int ecs_load_rows(ecs_world *world, const ecs_command *command, const int64_t *ids);

/* checksum.c: each function writes the bytes that a checksum hashes to `out`, in place of what it
 * held. */
int ecs_world_bytes(ecs_world *world, ecs_buffer *out);
int ecs_scenery_bytes(ecs_world *world, ecs_buffer *out);
int ecs_match_bytes(ecs_world *world, int64_t match_id, ecs_buffer *out);
ecs_buffer *ecs_output(ecs_world *world); /* A buffer for checksums, which the world owns. */

#endif
