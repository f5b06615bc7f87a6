/* Making and freeing a world, and telling it of kinds. */
#include <stdlib.h>

#include "private.h"

bool grow_buffer(ecs_buffer *buffer, int64_t capacity) {
    int64_t larger = buffer->capacity + buffer->capacity / 2 + 64;
    if (capacity < larger) capacity = larger;
    void *data = (uint64_t)capacity <= SIZE_MAX ? realloc(buffer->data, (size_t)capacity) : NULL;
    if (!data) return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

ecs_world *ecs_new_world(bool (*grow_table)(void *, ecs_table *, int64_t), void *host) {
    ecs_world *world = calloc(1, sizeof *world);
    if (!world) return NULL;
    world->scratch = calloc(1, sizeof *world->scratch);
    if (!world->scratch || !reserve_slots(world, 1)) {
        ecs_free_world(world);
        return NULL;
    }
    world->slots[world->slot_count++] = (ecs_slot){.id = -1}; /* So id 0 means nobody. */
    world->place = ECS_BETWEEN_TICKS;
    world->version = 1;
    world->grow_table = grow_table;
    world->host = host;
    return world;
}

static void free_scratch(struct ecs_scratch *scratch) {
    const ecs_buffer buffers[] = {
        scratch->table_index, scratch->mask,  scratch->values, scratch->picks,
        scratch->spare,       scratch->tail,  scratch->output, scratch->closed,
        scratch->link_heads,  scratch->links, scratch->linked, scratch->lineage,
        scratch->tallies,     scratch->born,  scratch->scenery_slots,
    };
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) free(buffers[i].data);
    free(scratch);
}

void ecs_free_world(ecs_world *world) {
    for (int32_t i = 0; i < world->table_count; i++) free_table(world->tables[i]);
    for (int32_t i = 0; i < world->kind_count; i++) {
        const ecs_kind *kind = &world->kinds[i];
        free(kind->previous.records);
        free(kind->previous.senders);
        free(kind->current.records);
        free(kind->current.senders);
        free(kind->by_match.data);
        free(kind->recall.picks.data);
    }
    if (world->scratch) free_scratch(world->scratch);
    free(world->tables);
    free(world->numbered);
    free(world->kinds);
    free(world->event_kinds);
    free(world->slots);
    free(world->free_slots);
    free(world->queue.data);
    free(world);
}

int32_t ecs_add_kind(ecs_world *world, const ecs_kind *kind) {
    int32_t number = world->kind_count;
    ecs_kind *kinds = realloc(world->kinds, (size_t)(number + 1) * sizeof *kinds);
    if (!kinds) return ECS_NO_MEMORY;
    world->kinds = kinds;
    if (!reserve(&world->scratch->mask, (number / 64 + 1) * SIZE(uint64_t))) return ECS_NO_MEMORY;
    if (kind->is_event) {
        int32_t at = world->event_kind_count;
        int32_t *sorted = realloc(world->event_kinds, (size_t)(at + 1) * sizeof *sorted);
        if (!sorted) return ECS_NO_MEMORY;
        for (; at > 0 && strcmp(kinds[sorted[at - 1]].name, kind->name) > 0; at--) {
            sorted[at] = sorted[at - 1];
        }
        sorted[at] = number;
        world->event_kinds = sorted;
        world->event_kind_count++;
    }
    kinds[number] = *kind;
    return world->kind_count++;
}
