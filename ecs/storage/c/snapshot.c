/* Snapshots, and the filling of a new world from a saved one.
 *
 * A snapshot is a header, the index, the free list, the queue, each table's count and columns, and
 * each kind's current events. Tables and kinds go by number, and no memory of a world ever shrinks,
 * so a restore needs none and cannot fail.
 */
#include "private.h"

typedef struct {
    int64_t generation, slot_count, free_count, queue_size, command_count;
    int32_t match_count, table_count, kind_count;
} snapshot_header;

/* With nowhere to write, it only adds up the size. */
static inline int64_t put(char *snapshot, int64_t at, const void *data, int64_t size) {
    if (snapshot && size) memcpy(snapshot + at, data, (size_t)size);
    return at + size;
}

static inline const char *take(const char *snapshot, void *data, int64_t size) {
    if (size) memcpy(data, snapshot, (size_t)size);
    return snapshot + size;
}

static inline int64_t write_snapshot(const ecs_world *world, char *snapshot) {
    snapshot_header header = {
        world->generation,    world->slot_count,  world->free_count,  world->queue.size,
        world->command_count, world->match_count, world->table_count, world->kind_count,
    };
    int64_t at = put(snapshot, 0, &header, sizeof header);
    at = put(snapshot, at, world->slots, world->slot_count * SIZE(ecs_slot));
    at = put(snapshot, at, world->free_slots, world->free_count * SIZE(uint32_t));
    at = put(snapshot, at, world->queue.data, world->queue.size);
    for (int32_t t = 0; t < world->table_count; t++) {
        const ecs_table *table = world->numbered[t];
        at = put(snapshot, at, &table->count, sizeof table->count);
        for (int32_t c = 0; table->count && c < table->stored_count; c++) {
            at = put(snapshot, at, table->stored[c].records, table->count * table->stored[c].size);
        }
    }
    for (int32_t k = 0; k < world->kind_count; k++) {
        const ecs_kind *kind = &world->kinds[k];
        if (!kind->is_event) continue;
        at = put(snapshot, at, &kind->current.count, sizeof kind->current.count);
        at = put(snapshot, at, kind->current.senders, kind->current.count * SIZE(int32_t));
        at = put(snapshot, at, kind->current.records, kind->current.count * kind->size);
    }
    return at;
}

int64_t ecs_snapshot(const ecs_world *world, char *snapshot, int64_t capacity) {
    int64_t size = write_snapshot(world, NULL);
    return size <= capacity ? write_snapshot(world, snapshot) : size;
}

static const char *restore_events(ecs_kind *kind, const char *at) {
    int64_t count;
    at = take(at, &count, sizeof count);
    if (count > kind->current.capacity) { /* The two trade places, so the other has held these. */
        ecs_events smaller = kind->current;
        kind->current = kind->previous;
        kind->previous = smaller;
        kind->previous.count = 0;
    }
    kind->current.count = count;
    at = take(at, kind->current.senders, count * SIZE(int32_t));
    return take(at, kind->current.records, count * kind->size);
}

void ecs_restore(ecs_world *world, const char *snapshot) {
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
    at = take(at, world->slots, world->slot_count * SIZE(ecs_slot));
    at = take(at, world->free_slots, world->free_count * SIZE(uint32_t));
    at = take(at, world->queue.data, world->queue.size);
    for (int32_t t = 0; t < world->table_count; t++) {
        ecs_table *table = world->numbered[t];
        table->count = 0; /* A table that was made since the snapshot had no rows. */
        if (t < header.table_count) at = take(at, &table->count, sizeof table->count);
        for (int32_t c = 0; table->count && c < table->stored_count; c++) {
            at = take(at, table->stored[c].records, table->count * table->stored[c].size);
        }
    }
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
        if (!living(world, ids[i])) return blame_absent(world, ids[i]);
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
