/* Gives out ids, and keeps the index from an id to its table and row.
 *
 * The world's generation counts up whenever a spawn reuses freed slots, so an old id never names
 * a new entity, and ids sort by age.
 */
#include <assert.h>
#include <stdlib.h>

#include "private.h"

bool was_given(const ecs_world *world, int64_t id) {
    int64_t slot = id & SLOT_MASK;
    if (id <= 0 || slot == 0 || slot >= world->slot_count) return false;
    int64_t latest = world->slots[slot].id;
    return id <= (latest < 0 ? ~latest : latest);
}

int blame_absent(ecs_world *world, int64_t id) {
    return blame(world, was_given(world, id) ? ECS_DEAD_ID : ECS_UNKNOWN_ID, id, -1);
}

/* The free list has room for every slot, so that releasing an id cannot fail. */
bool reserve_slots(ecs_world *world, int64_t count) {
    if (count <= world->slot_capacity) return true;
    int64_t larger = world->slot_capacity + world->slot_capacity / 2 + 8;
    size_t capacity = (size_t)(count > larger ? count : larger);
    ecs_slot *slots = realloc(world->slots, capacity * sizeof *slots);
    if (!slots) return false;
    world->slots = slots;
    uint32_t *free_slots = realloc(world->free_slots, capacity * sizeof *free_slots);
    if (!free_slots) return false;
    world->free_slots = free_slots;
    world->slot_capacity = (int64_t)capacity;
    return true;
}

static int64_t reusable(const ecs_world *world, int64_t count) {
    return count < world->free_count ? count : world->free_count;
}

int reserve_ids(ecs_world *world, int64_t count) {
    int64_t reused = reusable(world, count);
    if (count - reused > SLOT_MASK + 1 - world->slot_count || world->generation == LAST_GENERATION) {
        return ECS_NO_IDS_LEFT;
    }
    bool reserved = reserve_slots(world, world->slot_count + count - reused) &&
                    reserve(&world->scratch->spare, 2 * reused * SIZE(pick));
    return reserved ? ECS_OK : ECS_NO_MEMORY;
}

static void sort_slots(uint32_t *slots, int64_t count, pick *spare) {
    int64_t in_order = 1;
    while (in_order < count && slots[in_order - 1] < slots[in_order]) in_order++;
    if (in_order >= count) return;
    for (int64_t i = 0; i < count; i++) spare[i] = (pick){.key = slots[i]};
    sort_picks(spare, count, spare + count);
    for (int64_t i = 0; i < count; i++) slots[i] = (uint32_t)spare[i].key;
}

/* Gives rising ids to a table's next rows: first from the slots that were freed last, then new
 * slots. */
void allocate_ids(ecs_world *world, ecs_table *table, int64_t count) {
    int64_t reused = reusable(world, count), *ids = ids_of(table) + table->count;
    assert(world->slot_count + count - reused <= world->slot_capacity);
    world->generation += reused > 0;
    world->free_count -= reused;
    uint32_t *freed = world->free_slots + world->free_count;
    sort_slots(freed, reused, world->scratch->spare.data);

    int64_t base = world->generation << ECS_SLOT_BITS, fresh = world->slot_count - reused;
    int32_t number = table->number, first = (int32_t)table->count;
    ecs_slot *slots = world->slots;
    for (int32_t i = 0; i < reused; i++) {
        assert(slots[freed[i]].id < 0 && ~slots[freed[i]].id < base + freed[i]);
        ids[i] = base + freed[i];
        slots[freed[i]] = (ecs_slot){ids[i], number, first + i};
    }
    for (int32_t i = (int32_t)reused; i < count; i++) {
        ids[i] = base + fresh + i;
        slots[fresh + i] = (ecs_slot){base + fresh + i, number, first + i};
    }
    world->slot_count += count - reused;
}

void index_rows(ecs_world *world, const ecs_table *table, int64_t first, int64_t end) {
    const int64_t *ids = ids_of(table);
    int32_t number = table->number;
    ecs_slot *slots = world->slots;
    for (int64_t row = first; row < end; row++) {
        ecs_slot *slot = &slots[ids[row] & SLOT_MASK];
        assert(slot->id == ids[row]);
        slot->table = number;
        slot->row = (int32_t)row;
    }
}
