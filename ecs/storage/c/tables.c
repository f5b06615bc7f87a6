/* Finds or makes the table for a set of kinds, which is a mask of bits, and versions its rows. */
#include <stdlib.h>

#include "private.h"

static int32_t words_of(int32_t kind_limit) { return (kind_limit + 63) / 64; }

/* Returns the place in the hash of tables that holds the table with a mask, or else would hold it. */
static ecs_table **index_entry(const ecs_buffer *index, const uint64_t *mask, int32_t words) {
    uint64_t hash = 0, wrap = (uint64_t)(index->size / SIZE(ecs_table *)) - 1;
    for (int32_t i = 0; i < words; i++) {
        hash = (hash ^ mask[i] ^ mask[i] >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    }
    for (uint64_t at = hash >> 32;; at++) {
        ecs_table **entry = (ecs_table **)index->data + (at & wrap);
        if (!*entry) return entry;
        bool same = words_of((*entry)->kind_limit) == words;
        for (int32_t i = 0; same && i < words; i++) same = (*entry)->mask[i] == mask[i];
        if (same) return entry;
    }
}

/* Makes room for one more table in the world's lists, and keeps its index at most half full. */
static bool reserve_table(ecs_world *world) {
    ecs_buffer *index = &world->scratch->table_index;
    if (2 * (world->table_count + 1) * SIZE(ecs_table *) <= index->size) return true;
    int64_t size = index->size ? 2 * index->size : 32 * SIZE(ecs_table *);
    ecs_table **tables = realloc(world->tables, (size_t)size / 2);
    if (!tables) return false;
    world->tables = tables;
    ecs_table **numbered = realloc(world->numbered, (size_t)size / 2);
    if (!numbered) return false;
    world->numbered = numbered;
    if (!reserve(index, size)) return false;
    index->size = size;
    memset(index->data, 0, (size_t)size);
    for (int32_t i = 0; i < world->table_count; i++) {
        *index_entry(index, tables[i]->mask, words_of(tables[i]->kind_limit)) = tables[i];
    }
    return true;
}

void free_table(ecs_table *table) {
    free(table->mask);
    free(table->columns);
    free(table->stored);
    free(table->name);
    free(table);
}

/* Lists a table's columns by name, and joins the names of its kinds with "+", Entity left out. */
static bool describe_table(const ecs_world *world, ecs_table *table) {
    ecs_stored *stored = table->stored;
    int32_t count = 0;
    size_t name_size = 0;
    for (int32_t kind = 0; kind < table->kind_limit; kind++) {
        if (!ecs_has(table, kind)) continue;
        const char *name = world->kinds[kind].name;
        int32_t at = count++;
        for (; at > 0 && strcmp(world->kinds[stored[at - 1].kind].name, name) > 0; at--) {
            stored[at] = stored[at - 1];
        }
        stored[at] = (ecs_stored){NULL, kind, world->kinds[kind].size};
        name_size += strlen(name) + 1;
    }
    table->name = calloc(name_size + 1, 1);
    if (!table->name) return false;
    for (int32_t i = 0; i < count; i++) {
        if (stored[i].kind != ECS_ENTITY) {
            if (*table->name) strcat(table->name, "+");
            strcat(table->name, world->kinds[stored[i].kind].name);
        }
        if (stored[i].size) stored[table->stored_count++] = stored[i];
    }
    return true;
}

static ecs_table *new_table(const ecs_world *world, const uint64_t *mask, int32_t words) {
    ecs_table *table = calloc(1, sizeof *table);
    if (!table) return NULL;
    table->kind_limit = 64 * (words - 1);
    for (uint64_t bits = mask[words - 1]; bits; bits >>= 1) table->kind_limit++;
    table->mask = malloc((size_t)words * sizeof *mask);
    table->columns = calloc((size_t)table->kind_limit, sizeof *table->columns);
    table->stored = calloc((size_t)table->kind_limit, sizeof *table->stored);
    if (table->mask) memcpy(table->mask, mask, (size_t)words * sizeof *mask);
    if (!table->mask || !table->columns || !table->stored || !describe_table(world, table)) {
        free_table(table);
        return NULL;
    }
    table->ordered = ecs_has(table, ECS_MEMBER);
    table->scenery = ecs_has(table, ECS_SCENERY);
    return table;
}

static void list_table(ecs_world *world, ecs_table *table) {
    struct ecs_scratch *scratch = world->scratch;
    int32_t rank = table->number = world->table_count++;
    world->numbered[table->number] = table;
    for (; rank > 0 && strcmp(world->tables[rank - 1]->name, table->name) > 0; rank--) {
        world->tables[rank] = world->tables[rank - 1];
        world->tables[rank]->rank = rank;
    }
    world->tables[table->rank = rank] = table;
    *index_entry(&scratch->table_index, table->mask, words_of(table->kind_limit)) = table;
    if (ecs_has(table, ECS_MATCH)) {
        table->next_of_matches = scratch->of_matches;
        scratch->of_matches = table;
    } else if (table->scenery) {
        table->next_of_scenery = world->of_scenery;
        world->of_scenery = table;
    } else if (ecs_has(table, ECS_CHILD_OF)) {
        table->next_of_children = scratch->of_children;
        scratch->of_children = table;
    }
}

int target_table(ecs_world *world, const ecs_table *source, const ecs_command *command,
                 ecs_table **target) {
    uint64_t *mask = world->scratch->mask.data;
    int32_t words = words_of(world->kind_count), known = source ? words_of(source->kind_limit) : 0;
    for (int32_t i = 0; i < words; i++) mask[i] = i < known ? source->mask[i] : 0;
    for (int32_t i = 0; i < command->value_count; i++) {
        int32_t kind = command->values[i].kind;
        uint64_t bit = UINT64_C(1) << (kind & 63);
        mask[kind >> 6] = command->verb == ECS_REMOVE ? mask[kind >> 6] & ~bit : mask[kind >> 6] | bit;
    }
    mask[0] |= 1u << ECS_ENTITY;
    if (!source && command->count && command->ids && command->ids[0]) mask[0] |= 1u << ECS_MEMBER;
    while (!mask[words - 1]) words--;

    *target = world->table_count ? *index_entry(&world->scratch->table_index, mask, words) : NULL;
    if (*target) return ECS_OK;
    if (!reserve_table(world) || !(*target = new_table(world, mask, words))) return ECS_NO_MEMORY;
    list_table(world, *target);
    return world->grow_table(world->host, *target, 0) ? ECS_OK : ECS_HOST_FAILED;
}

void note_change(ecs_world *world, ecs_table *table, uint64_t from) {
    if (table->kept_tick != world->ticks_begun) {
        table->kept_tick = world->ticks_begun;
        table->kept_since = table->version;
        table->kept_below = from;
    } else if (from < table->kept_below) {
        table->kept_below = from;
    }
    table->version = table->arrangement = ++world->version;
    if (table->scenery) world->scenery_version = table->version;

    if (table == world->last_changed) return;
    if (table->changed_after) table->changed_after->changed_before = table->changed_before;
    if (table->changed_before) table->changed_before->changed_after = table->changed_after;
    table->changed_after = NULL;
    table->changed_before = world->last_changed;
    if (world->last_changed) world->last_changed->changed_after = table;
    world->last_changed = table;
}

void ecs_move_table(ecs_table *table, char **columns, int64_t capacity) {
    for (int32_t i = 0; i < table->stored_count; i++) {
        ecs_stored *stored = &table->stored[i];
        if (table->count) memcpy(columns[i], stored->records, (size_t)(table->count * stored->size));
        stored->records = table->columns[stored->kind] = columns[i];
    }
    table->capacity = capacity;
}
