/* What storage's own files share.
 *
 * An operation first reserves all the memory that it may need, and only then changes anything.
 * It ends with `settle`, which a flush calls once for all of its commands.
 */
#ifndef ECS_PRIVATE_H
#define ECS_PRIVATE_H

#include <string.h>

#include "host.h"

#define SLOT_MASK ((INT64_C(1) << ECS_SLOT_BITS) - 1)
#define LAST_GENERATION ((INT64_C(1) << (63 - ECS_SLOT_BITS)) - 1)
#define OUTSIDE_MATCHES (UINT64_C(1) << 63)
#define SIZE(type) ((int64_t)sizeof(type))

/* An entity that a command acts on: its row, and its index among the command's ids. The key is its
 * table's number, except while picks are being sorted by something else. */
typedef struct {
    uint64_t key;
    int32_t row, index;
} pick;

/* The picks of one command. In a `run` they lie in one table, and both their rows and their indices
 * count up. */
typedef struct {
    pick *picks;
    int64_t count;
    bool one_table, run;
} selection;

/* The spawns that are queued for one match; or during a flush, the spawns applied so far. */
typedef struct {
    int64_t count, first_born;
    bool promised;
} tally;

/* Memory that operations work in. Only the lists of tables and slots, and the notes on the queue,
 * last from one operation to the next. */
struct ecs_scratch {
    ecs_table *of_matches, *of_children, *unsettled;
    ecs_buffer table_index; /* An open-addressed hash of the tables, by mask. */
    ecs_buffer mask, values, picks, spare, tail, output;
    ecs_buffer closed;      /* By match row, whether it has closed; empty if none has. */
    ecs_buffer link_heads, links; /* A chained hash of children by parent; empty until needed. */
    int64_t scanned;        /* The rows that despawns have searched for children with no hash. */
    ecs_buffer linked;      /* The ids to which a flush has given a parent. */
    ecs_buffer lineage;     /* For each depth of a prefab, how its children name their parents. */
    ecs_table *spawned_in;  /* The last spawn's entities are this table's last rows. */
    int64_t spawned;

    bool promises, names_unborn; /* Whether the queue may hold a spawn, or a change, with a serial. */
    ecs_buffer tallies;          /* A `tally` by match row. Empty it to have the queue counted afresh. */
    int64_t tallied;             /* The bytes of the queue that the tallies cover. */
    ecs_buffer born;             /* The ids that a flush has given to members, match by match. */

    ecs_buffer scenery_slots;       /* The stretches of slots that scenery holds, for snapshots. */
    uint64_t scenery_slots_version; /* The `scenery_version` that `scenery_slots` holds for. */
};

/* world.c */
bool grow_buffer(ecs_buffer *buffer, int64_t capacity);

static inline bool reserve(ecs_buffer *buffer, int64_t capacity) {
    return capacity <= buffer->capacity || grow_buffer(buffer, capacity);
}

/* Most records are a few words, which two moves that overlap copy faster than a call does. */
static inline void copy_record(char *to, const char *from, int64_t size) {
    if (size >= 8 && size <= 16) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else if (size >= 4 && size < 8) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else {
        memcpy(to, from, (size_t)size);
    }
}

static inline int64_t *ids_of(const ecs_table *table) {
    return (int64_t *)table->columns[ECS_ENTITY];
}

static inline ecs_member *members_of(const ecs_table *table) {
    return (ecs_member *)table->columns[ECS_MEMBER];
}

static inline ecs_match *matches_of(const ecs_table *table) {
    return (ecs_match *)table->columns[ECS_MATCH];
}

/* Returns how many of an ordered table's first rows are in order, tombstones included. */
static inline int64_t sorted_count(const ecs_table *table) {
    return table->unsettled ? table->sorted : table->count;
}

/* Returns a number that sorts as an ordered table's rows do: by match, and then by serial. */
static inline uint64_t member_key(ecs_member member) {
    return (uint64_t)(uint32_t)member.match << 32 | (uint32_t)member.serial;
}

/* Returns a number that no other entity has: its `member_key`, or its id with OUTSIDE_MATCHES set. */
static inline uint64_t entity_key(const ecs_table *table, int64_t row) {
    return table->ordered ? member_key(members_of(table)[row]) : OUTSIDE_MATCHES | (uint64_t)ids_of(table)[row];
}

static inline bool is_spawn(int32_t verb) { return verb == ECS_SPAWN || verb == ECS_SPAWN_CHILD; }

static inline void release_id(ecs_world *world, int64_t id) {
    world->slots[id & SLOT_MASK].id = ~id;
    world->free_slots[world->free_count++] = (uint32_t)(id & SLOT_MASK);
}

static inline int blame(ecs_world *world, int status, int64_t id, int32_t kind) {
    world->fault_id = id;
    world->fault_kind = kind;
    return status;
}

/* sort.c: a stable sort by key. `spare` has room for `count` picks. */
void sort_picks(pick *picks, int64_t count, pick *spare);

/* ids.c */
bool was_given(const ecs_world *world, int64_t id);
int blame_absent(ecs_world *world, int64_t id);
bool reserve_slots(ecs_world *world, int64_t count);
int reserve_ids(ecs_world *world, int64_t count);
void allocate_ids(ecs_world *world, ecs_table *table, int64_t count); /* For the rows after the last. */
void index_rows(ecs_world *world, const ecs_table *table, int64_t first, int64_t end);

/* tables.c: finds the table for the entities of `source` after a command. A spawn's `source` is
 * NULL. */
int target_table(ecs_world *world, const ecs_table *source, const ecs_command *command,
                 ecs_table **target);
void free_table(ecs_table *table);
/* Raises a table's version, because rows from the member key `from` on have come, gone or moved.
 * For a table that is not ordered, `from` is 0. Whatever moves a row or rewrites Member calls
 * this. */
void note_change(ecs_world *world, ecs_table *table, uint64_t from);

/* rows.c */
int reserve_rows(ecs_world *world, ecs_table *table, int64_t more);
void append_rows(ecs_world *world, ecs_table *table, int64_t count); /* Counts in written rows. */
void write_new_rows(const ecs_world *world, ecs_table *table, const ecs_command *command,
                    const pick *picks, int64_t count);
void remove_rows(ecs_world *world, ecs_table *table, selection rows);
void bury_row(ecs_world *world, ecs_table *table, int64_t row);
void sort_table(ecs_world *world, ecs_table *table);
int64_t first_row_from(const ecs_table *table, uint64_t key);
void settle(ecs_world *world);

/* select.c */
typedef enum { AT_ONCE, FROM_QUEUE } timing;
int check_queued(ecs_world *world, const ecs_command *command);
int select_entities(ecs_world *world, const ecs_command *command, timing when, selection *chosen);
void group_by_table(ecs_world *world, selection *chosen);

/* Returns the picks of one table, from `first` on. */
static inline selection group_at(selection all, int64_t first) {
    if (all.one_table) return all;
    int64_t end = first + 1;
    while (end < all.count && all.picks[end].key == all.picks[first].key) end++;
    return (selection){all.picks + first, end - first, true, false};
}

/* changes.c: `apply_command` leaves tables unsettled, so its caller ends with `settle`. */
int apply_command(ecs_world *world, const ecs_command *command, timing when);
int unpack_bundle(ecs_world *world, const ecs_bundle *bundle, const int64_t *id,
                  const char *records, ecs_command *command);

/* queue.c: returns the tally of each match row, or NULL if there is no memory. */
tally *tally_spawns(ecs_world *world);

/* matches.c */
ecs_match *find_match(const ecs_world *world, int64_t id, int32_t *row); /* NULL for a closed match. */
int give_serials(ecs_world *world, selection matches, timing when, ecs_member *members);
bool reserve_closing(ecs_world *world);
void close_matches(ecs_world *world, pick *rows, int64_t count); /* Each key is a match row. */
void renumber_matches(ecs_world *world);

/* family.c */
bool add_descendants(ecs_world *world, selection *chosen);
void add_links(ecs_world *world, const int64_t *children, int64_t count);
bool is_orphan(const ecs_world *world, int64_t id);

/* events.c */
void renumber_events(ecs_world *world, const int32_t *new_rows, int32_t count);

static inline int32_t match_of_event(const ecs_kind *kind, const ecs_events *events, int64_t at) {
    int32_t match;
    memcpy(&match, events->records + at * kind->size + kind->match_offset, sizeof match);
    return match;
}

#endif
