/* Snapshots, and the filling of a new world from a saved one.
 *
 * A snapshot is a header, the slots, the free list, the queue, each table's rows, and each kind's
 * current events. It leaves out the scenery's tables and slots, which the host copies apart, and only
 * when the scenery is about to change. Tables and kinds go by number, and no memory of a world ever
 * shrinks, so a restore needs none and cannot fail.
 */
#include "private.h"

typedef struct {
    int64_t generation, slot_count, free_count, queue_size, command_count;
    int32_t match_count, kind_count;
} snapshot_header;

typedef struct {
    int64_t count;
    uint64_t arrangement;
} table_header;

/* The slots from `first` up to `end`. */
typedef struct {
    int64_t first, end;
} stretch;

/* Returns the offset after the data. With a NULL snapshot, it only adds up the size. */
static inline int64_t put(char *snapshot, int64_t at, const void *data, int64_t size) {
    if (snapshot && size) memcpy(snapshot + at, data, (size_t)size);
    return at + size;
}

static inline const char *take(const char *snapshot, void *data, int64_t size) {
    if (size) memcpy(data, snapshot, (size_t)size);
    return snapshot + size;
}

static bool holds_scenery(const ecs_world *world, int64_t slot) {
    return world->slots[slot].id > 0 && world->numbered[world->slots[slot].table]->scenery;
}

static bool list_scenery_slots(ecs_world *world) {
    struct ecs_scratch *scratch = world->scratch;
    ecs_buffer *listed = &scratch->scenery_slots;
    if (scratch->scenery_slots_version == world->scenery_version) return true;
    listed->size = 0;
    for (int64_t slot = 0; slot < world->slot_count; slot++) {
        int64_t first = slot;
        while (slot < world->slot_count && holds_scenery(world, slot)) slot++;
        if (slot == first) continue;
        if (!reserve(listed, listed->size + SIZE(stretch))) return false;
        listed->size = put(listed->data, listed->size, &(stretch){first, slot}, SIZE(stretch));
    }
    scratch->scenery_slots_version = world->scenery_version;
    return true;
}

/* Writes each stretch of slots that lies before, between or after the scenery's, with its bounds. */
static inline int64_t write_slots(const ecs_world *world, char *snapshot, int64_t at) {
    const stretch *scenery = world->scratch->scenery_slots.data;
    int64_t count = world->scratch->scenery_slots.size / SIZE(stretch), stretches = count + 1;
    at = put(snapshot, at, &stretches, sizeof stretches);
    for (int64_t i = 0; i < stretches; i++) {
        stretch own = {i ? scenery[i - 1].end : 0, i < count ? scenery[i].first : world->slot_count};
        at = put(snapshot, at, &own, sizeof own);
        at = put(snapshot, at, world->slots + own.first, (own.end - own.first) * SIZE(ecs_slot));
    }
    return at;
}

static const char *restore_slots(ecs_world *world, const char *at) {
    int64_t stretches;
    at = take(at, &stretches, sizeof stretches);
    for (stretch own; stretches--;) {
        at = take(at, &own, sizeof own);
        at = take(at, world->slots + own.first, (own.end - own.first) * SIZE(ecs_slot));
    }
    return at;
}

/* Writes the tables of scenery, or else all the others. */
static inline int64_t write_tables(const ecs_world *world, bool scenery, char *snapshot, int64_t at) {
    at = put(snapshot, at, &world->table_count, sizeof world->table_count);
    for (int32_t t = 0; t < world->table_count; t++) {
        const ecs_table *table = world->numbered[t];
        if (table->scenery != scenery) continue;
        at = put(snapshot, at, &(table_header){table->count, table->arrangement}, SIZE(table_header));
        for (int32_t c = 0; table->count && c < table->stored_count; c++) {
            at = put(snapshot, at, table->stored[c].records, table->count * table->stored[c].size);
        }
    }
    return at;
}

/* A table that still has the rows that it had, in their order, keeps its version. */
static const char *restore_tables(ecs_world *world, bool scenery, const char *at) {
    int32_t table_count;
    at = take(at, &table_count, sizeof table_count);
    for (int32_t t = 0; t < world->table_count; t++) {
        ecs_table *table = world->numbered[t];
        if (table->scenery != scenery) continue;
        table_header header = {0, 0}; /* A table that was made since the snapshot had no rows. */
        if (t < table_count) at = take(at, &header, sizeof header);
        if (header.arrangement != table->arrangement) note_change(world, table, 0);
        table->arrangement = header.arrangement;
        table->count = header.count;
        for (int32_t c = 0; table->count && c < table->stored_count; c++) {
            at = take(at, table->stored[c].records, table->count * table->stored[c].size);
        }
    }
    return at;
}

static inline int64_t write_snapshot(const ecs_world *world, char *snapshot) {
    snapshot_header header = {
        world->generation,    world->slot_count,  world->free_count, world->queue.size,
        world->command_count, world->match_count, world->kind_count,
    };
    int64_t at = put(snapshot, 0, &header, sizeof header);
    at = write_slots(world, snapshot, at);
    at = put(snapshot, at, world->free_slots, world->free_count * SIZE(uint32_t));
    at = put(snapshot, at, world->queue.data, world->queue.size);
    at = write_tables(world, false, snapshot, at);
    for (int32_t k = 0; k < world->kind_count; k++) {
        const ecs_kind *kind = &world->kinds[k];
        if (!kind->is_event) continue;
        at = put(snapshot, at, &kind->current.count, sizeof kind->current.count);
        at = put(snapshot, at, kind->current.senders, kind->current.count * SIZE(int32_t));
        at = put(snapshot, at, kind->current.records, kind->current.count * kind->size);
    }
    return at;
}

int64_t ecs_snapshot(ecs_world *world, char *snapshot, int64_t capacity) {
    if (!list_scenery_slots(world)) return ECS_NO_MEMORY;
    int64_t size = write_snapshot(world, NULL);
    return size <= capacity ? write_snapshot(world, snapshot) : size;
}

int64_t ecs_copy_scenery(const ecs_world *world, char *copy) { return write_tables(world, true, copy, 0); }

static void restore_scenery(ecs_world *world, const char *copy) {
    restore_tables(world, true, copy);
    for (const ecs_table *table = world->of_scenery; table; table = table->next_of_scenery) {
        for (int32_t row = 0; row < table->count; row++) {
            int64_t id = ids_of(table)[row];
            world->slots[id & SLOT_MASK] = (ecs_slot){id, table->number, row};
        }
    }
}

static const char *restore_events(ecs_kind *kind, const char *at) {
    int64_t count;
    at = take(at, &count, sizeof count);
    /* `current` and `previous` trade places every tick, so one of them has held this many. */
    if (count > kind->current.capacity) {
        ecs_events smaller = kind->current;
        kind->current = kind->previous;
        kind->previous = smaller;
        kind->previous.count = 0;
    }
    kind->current.count = count;
    at = take(at, kind->current.senders, count * SIZE(int32_t));
    return take(at, kind->current.records, count * kind->size);
}

void ecs_restore(ecs_world *world, const char *snapshot, const char *scenery) {
    if (scenery) restore_scenery(world, scenery);
    snapshot_header header;
    const char *at = take(snapshot, &header, sizeof header);
    world->generation = header.generation;
    world->slot_count = header.slot_count;
    world->free_count = header.free_count;
    world->queue.size = header.queue_size;
    world->command_count = header.command_count;
    world->match_count = header.match_count;
    world->scratch->promises = world->scratch->names_unborn = header.command_count > 0;
    world->scratch->tallies.size = 0;
    world->half_tick = false;
    world->version++;
    at = restore_slots(world, at);
    at = take(at, world->free_slots, world->free_count * SIZE(uint32_t));
    at = take(at, world->queue.data, world->queue.size);
    at = restore_tables(world, false, at);
    for (int32_t k = 0; k < world->kind_count; k++) {
        ecs_kind *kind = &world->kinds[k];
        if (!kind->is_event) continue;
        kind->previous.count = kind->current.count = kind->by_match.size = 0;
        if (k < header.kind_count) at = restore_events(kind, at);
    }
}

int ecs_load_ids(ecs_world *world, const int64_t *ids, int64_t count, const uint32_t *free_slots,
                 int64_t free_count, int64_t generation) {
    if (count > SLOT_MASK + 1) return ECS_NO_IDS_LEFT;
    if (!reserve_slots(world, count > free_count ? count : free_count)) return ECS_NO_MEMORY;
    for (int64_t i = 0; i < count; i++) world->slots[i] = (ecs_slot){.id = ids[i]};
    for (int64_t i = 0; i < free_count; i++) world->free_slots[i] = free_slots[i];
    world->slot_count = count;
    world->free_count = free_count;
    world->generation = generation;
    return ECS_OK;
}

int ecs_load_rows(ecs_world *world, const ecs_command *command, const int64_t *ids) {
    for (int64_t i = 0; i < command->count; i++) {
        if (!ecs_living(world, ids[i])) return blame_absent(world, ids[i]);
    }
    ecs_table *table;
    int status = target_table(world, NULL, command, &table);
    if (!status) status = reserve_rows(world, table, command->count);
    if (status) return status;
    write_new_rows(world, table, command, NULL, command->count);
    index_rows(world, table, table->count, table->count + command->count);
    append_rows(world, table, command->count);
    world->version++;
    settle(world);
    return ECS_OK;
}
