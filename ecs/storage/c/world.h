/* A world's storage, as C sees it: what compiled systems read, and the calls that they make.
 *
 * It needs no Python. The host owns the columns' memory, and is called back to supply more.
 * A pointer into a table's column holds until that table's `version` next changes.
 */
#ifndef ECS_WORLD_H
#define ECS_WORLD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The engine's own kinds have fixed numbers in every world. Other kinds are numbered as a world
 * meets them. */
enum { ECS_ENTITY, ECS_MEMBER, ECS_MATCH, ECS_SCENERY, ECS_CHILD_OF, ECS_CONSTANT };

/* A prefab's children follow their root's ECS_SPAWN depth first, each as an ECS_SPAWN_CHILD for
 * the same matches. Their parents have no serials yet, so their ChildOf holds their depth. */
enum { ECS_SPAWN, ECS_SPAWN_CHILD, ECS_DESPAWN, ECS_ADD, ECS_REMOVE, ECS_SET };

/* Statuses are negative, so that a call can return either one of them or an id or a size. Where
 * an entity or a kind is to blame, the world's `fault_id` and `fault_kind` name it. */
enum {
    ECS_OK = 0,
    ECS_NO_MEMORY = -1,
    ECS_HOST_FAILED = -2,
    ECS_NO_IDS_LEFT = -3,
    ECS_NO_SERIALS_LEFT = -4,
    ECS_UNKNOWN_ID = -5,
    ECS_DEAD_ID = -6,
    ECS_REPEATED_ID = -7,
    ECS_IS_SCENERY = -8,
    ECS_LACKS_KIND = -9,
    ECS_ID_IN_MATCH = -10
};

/* The level of a match or a piece of scenery that has no Level. */
enum { ECS_NO_LEVEL = -1 };

enum { ECS_NO_MATCH = -1, ECS_CLOSED = -2, ECS_BETWEEN_TICKS = 0x7fffffff, ECS_SLOT_BITS = 27 };

typedef struct {
    int32_t match, serial;
} ecs_member;

typedef struct {
    uint64_t seed;
    int64_t tick;
    int32_t next_serial;
} ecs_match;

/* Memory that grows and never shrinks. `size` and `capacity` count bytes. */
typedef struct {
    void *data;
    int64_t size, capacity;
} ecs_buffer;

/* Events in the order of their sending. A sender is the place of a system in the schedule. */
typedef struct {
    char *records;
    int32_t *senders;
    int64_t count, capacity;
} ecs_events;

/* A run of a record's bytes that holds numbers of one sort, and no padding. */
enum { ECS_DOUBLES, ECS_FLOATS, ECS_OTHER_BYTES };
typedef struct {
    int32_t type, offset, size;
} ecs_span;

/* What ecs/queries/c/memories.c has worked out about one kind's previous events. It holds for one
 * version of the world, one tick, and one place in the schedule. */
typedef struct {
    ecs_buffer picks;
    uint64_t version, tick;
    int32_t place;
    int64_t next;             /* The event that a search tries first. */
    int64_t indexed, removed; /* The lengths of two lists in `picks`, or -1 until they are made. */
} ecs_recall;

/* A component or event class. The host keeps `name` and `spans` alive. */
typedef struct {
    int32_t size; /* Of a record; 0 for a tag. */
    const char *name;
    const ecs_span *spans;
    int32_t span_count;
    bool holds_id, is_event, outlives_match;
    bool moves_its_entity; /* An entity with this component has its own system to move it, not `move`. */
    int32_t match_offset; /* Of an event's `match`: 0, unless the class has a second base with fields. */
    ecs_events previous, current;
    ecs_buffer by_match; /* An index of `current` for checksums, or empty. */
    ecs_recall recall;
} ecs_kind;

typedef struct {
    char *records;
    int32_t kind, size;
} ecs_stored;

/* The entities that have one set of kinds. A table of match members is ordered: its rows are
 * sorted by match and serial. A table that is not ordered fills a hole from its end. */
typedef struct ecs_table {
    int64_t count, capacity;
    bool ordered, scenery;
    int32_t number, rank; /* The table's index in `numbered`, and in `tables`, of its world. */
    int32_t kind_limit;   /* One more than the highest kind in the table. */
    uint64_t *mask;       /* A bit for each kind below `kind_limit`. */
    char **columns;       /* By kind, below `kind_limit`. */
    ecs_stored *stored;   /* The table's columns, in order of their kinds' names. */
    int32_t stored_count;
    char *name;

    /* What tells an index over rows how much of itself to redo. Writing a component changes none. */
    uint64_t version;     /* The world's version when rows last came, went or moved here. */
    uint64_t arrangement; /* Names the present rows and their order. A restore takes it back. */
    /* No row whose match and serial sort below `kept_below` has changed since the version
     * `kept_since`. Both start afresh when `ticks_begun` has moved on from `kept_tick`. */
    uint64_t kept_below, kept_since, kept_tick;
    struct ecs_table *changed_before, *changed_after; /* The neighbouring tables, by `version`. */

    /* Within an operation or a flush, an ordered table is unsettled: removed rows stay as
     * tombstones, with id 0, and new rows lie at the end, after the first `sorted`. */
    bool unsettled;
    int64_t sorted, first_tombstone;
    int64_t incoming; /* Counts the rows that an add or a remove is about to bring. */
    struct ecs_table *next_unsettled, *next_of_matches, *next_of_children, *next_of_scenery;
} ecs_table;

/* An id is `generation << ECS_SLOT_BITS | slot`. A free slot keeps the complement of its last id. */
typedef struct {
    int64_t id;
    int32_t table, row; /* The table goes by its number. */
} ecs_slot;

typedef struct ecs_world {
    ecs_table **tables;   /* Sorted by name. */
    ecs_table **numbered; /* The tables in the order of their making. */
    int32_t table_count;
    ecs_kind *kinds; /* This array moves when a kind is added. */
    int32_t kind_count;
    /* Level's number, or 0 until the world meets it. It is not fixed, so a game may have its own Level. */
    int32_t level_kind;
    int32_t *event_kinds; /* Sorted by name. */
    int32_t event_kind_count;
    int32_t match_count;
    int32_t place;    /* The running system's index in the schedule, which events get as their sender. */
    bool half_tick;   /* True from the start of a tick until it has finished, or until a restore. */
    uint64_t ticks_begun; /* A count that no restore lowers. */
    uint64_t version; /* From 1. Each structural change and restore raises it; nothing lowers it. */
    ecs_table *last_changed;  /* The table with the highest version, or NULL. */
    ecs_table *of_scenery;    /* The first in a list of the scenery's tables, or NULL. */
    uint64_t scenery_version; /* The highest version among the scenery's tables. */

    ecs_slot *slots;
    uint32_t *free_slots;
    int64_t slot_count, free_count, slot_capacity, generation;

    ecs_buffer queue; /* The commands, end to end. */
    int64_t command_count;

    int64_t fault_id;
    int32_t fault_kind;

    /* Gives a table room for `rows` through ecs_move_table. A new table is announced with 0. */
    bool (*grow_table)(void *host, ecs_table *table, int64_t rows);
    void *host;
    struct ecs_scratch *scratch;
} ecs_world;

static inline bool ecs_has(const ecs_table *table, int32_t kind) {
    return kind < table->kind_limit && (table->mask[kind >> 6] >> (kind & 63) & 1);
}

/* Returns NULL if the table lacks the kind, or if it is a tag. */
static inline char *ecs_column(const ecs_table *table, int32_t kind) {
    return kind < table->kind_limit ? table->columns[kind] : NULL;
}

/* Returns the slot of a living entity, or else NULL. */
static inline ecs_slot *ecs_living(const ecs_world *world, int64_t id) {
    int64_t slot = id & ((INT64_C(1) << ECS_SLOT_BITS) - 1);
    return id > 0 && slot < world->slot_count && world->slots[slot].id == id ? world->slots + slot : NULL;
}

/* Returns the level of a living match or piece of scenery, or ECS_NO_LEVEL. */
static inline int32_t ecs_level_of(const ecs_world *world, int64_t id) {
    if (!world->level_kind) return ECS_NO_LEVEL;
    const ecs_slot *slot = ecs_living(world, id);
    const uint16_t *levels = (const uint16_t *)(void *)ecs_column(world->numbered[slot->table], world->level_kind);
    return levels ? levels[slot->row] : ECS_NO_LEVEL;
}

/* Tells whether a serial is that of scenery which belongs to some level other than `level`. */
bool ecs_on_other_level(const ecs_world *world, int64_t serial, int32_t level);

/* Returns a key, `match << 32 | serial`, below which no row of an ordered table has come, gone or
 * moved since the world had the version `seen`. */
static inline uint64_t ecs_unchanged_below(const ecs_table *table, uint64_t seen) {
    return seen >= table->kept_since ? table->kept_below : 0;
}

/* Returns the id of the member or scenery with a serial in the match at a row, or else 0. The
 * scenery may be on any level. */
int64_t ecs_find(const ecs_world *world, int64_t match, int64_t serial);

/* Returns zeroed room for events from `world->place`, or NULL if there is no memory. The kind's
 * current events may move. */
void *ecs_emit(ecs_world *world, int32_t kind, int64_t count);
/* As ecs_emit, but the caller writes every byte. It may give back the last by lowering `current.count`. */
void *ecs_emit_unfilled(ecs_world *world, int32_t kind, int64_t count);

/* Returns the serial that a spawn will have if it is queued next for a living match, or a status. */
int64_t ecs_coming_serial(ecs_world *world, int64_t match_id);

/* Queues a command for one entity, unchecked. For a spawn, `id` is the match's, or 0 for none. A
 * record is ignored for a tag or a remove. Returns false if there is no memory.
 *
 * `serial` is usually 0. For a spawn it may be the coming serial, which is then a promise: no spawn
 * that is made at once will take it. For any other verb it names an entity that is yet to be
 * spawned from the queue, and `id` is the match's. */
bool ecs_queue_one(ecs_world *world, int32_t verb, int64_t id, int32_t serial, int32_t count,
                   const int32_t *kinds, const void *const *records);

/* Before a tick's systems: makes the current events the previous ones. */
void ecs_begin_tick(ecs_world *world);
/* After a tick's systems: drops the previous events, and sets `place` to ECS_BETWEEN_TICKS. */
void ecs_end_tick(ecs_world *world);

/* Applies the queued commands in order. If one fails, it and all later commands are dropped. */
int ecs_flush(ecs_world *world);

/* Applies the queued commands, and then counts each match's tick up. */
int ecs_finish_tick(ecs_world *world);

#endif
