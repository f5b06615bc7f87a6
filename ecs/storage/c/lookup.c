/* Questions about entities, which change nothing. */
#include "private.h"

bool ecs_alive(const ecs_world *world, int64_t id) { return ecs_living(world, id); }

void ecs_which_alive(const ecs_world *world, const int64_t *ids, int64_t count, bool *alive) {
    for (int64_t i = 0; i < count; i++) alive[i] = ecs_living(world, ids[i]);
}

int32_t ecs_table_of(ecs_world *world, int64_t id) {
    const ecs_slot *slot = ecs_living(world, id);
    return slot ? slot->table : blame_absent(world, id);
}

int ecs_tables_of(ecs_world *world, const int64_t *ids, int64_t count, int32_t *numbers) {
    for (int64_t i = 0; i < count; i++) {
        const ecs_slot *slot = ecs_living(world, ids[i]);
        if (!slot) return blame_absent(world, ids[i]);
        numbers[i] = slot->table;
    }
    return ECS_OK;
}

const char *ecs_record(const ecs_world *world, int64_t id, int32_t kind) {
    const ecs_slot *slot = ecs_living(world, id);
    const ecs_table *table = slot ? world->numbered[slot->table] : NULL;
    if (!table || !ecs_has(table, kind)) return NULL;
    int64_t size = world->kinds[kind].size;
    return size ? table->columns[kind] + slot->row * size : "";
}

int ecs_read(ecs_world *world, const int64_t *ids, int64_t count, int32_t kind, char *records) {
    const char *column = NULL;
    int64_t size = kind < 0 ? 0 : world->kinds[kind].size;
    int32_t number = -1;
    for (int64_t i = 0; i < count; i++) {
        const ecs_slot *slot = ecs_living(world, ids[i]);
        if (!slot) return blame_absent(world, ids[i]);
        if (slot->table != number) {
            const ecs_table *table = world->numbered[number = slot->table];
            if (kind < 0 || !ecs_has(table, kind)) return blame(world, ECS_LACKS_KIND, ids[i], kind);
            column = table->columns[kind];
        }
        if (size) copy_record(records + i * size, column + slot->row * size, size);
    }
    return ECS_OK;
}

int ecs_addresses(ecs_world *world, const int64_t *ids, int64_t count, int64_t *matches,
                  int64_t *serials) {
    for (int64_t i = 0; i < count; i++) {
        const ecs_slot *slot = ecs_living(world, ids[i]);
        if (!slot) return blame_absent(world, ids[i]);
        const ecs_table *table = world->numbered[slot->table];
        matches[i] = table->ordered ? members_of(table)[slot->row].match : ECS_NO_MATCH;
        serials[i] = table->ordered ? members_of(table)[slot->row].serial : ids[i];
    }
    return ECS_OK;
}

/* Scenery is only ever appended, so a table of it is sorted by serial, and mostly has no gaps. */
static int64_t find_scenery(const ecs_table *table, int64_t serial) {
    const int32_t *serials = (const int32_t *)table->columns[ECS_SCENERY];
    int64_t guess = serial - serials[0];
    if (guess < 0) return 0;
    if (guess < table->count && serials[guess] == serial) return ids_of(table)[guess];
    for (int64_t low = 0, high = table->count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (serials[middle] == serial) return ids_of(table)[middle];
        if (serials[middle] < serial) low = middle + 1;
        else high = middle;
    }
    return 0;
}

bool ecs_on_other_level(const ecs_world *world, int64_t serial, int32_t level) {
    for (const ecs_table *table = world->of_scenery; world->level_kind && table; table = table->next_of_scenery) {
        int64_t id = table->count && ecs_has(table, world->level_kind) ? find_scenery(table, serial) : 0;
        if (id) return ecs_level_of(world, id) != level;
    }
    return false;
}

static int64_t find_member(const ecs_table *table, uint64_t key) {
    int64_t row = first_row_from(table, key);
    return row < table->count && member_key(members_of(table)[row]) == key ? ids_of(table)[row] : 0;
}

/* The events of a closed match may still name scenery, which is in every match. */
int64_t ecs_find(const ecs_world *world, int64_t match, int64_t serial) {
    bool open = match >= 0 && match < world->match_count;
    if (serial < 0 || serial > INT32_MAX) return 0;
    int64_t id = 0;
    for (int32_t t = 0; !id && t < world->table_count; t++) {
        const ecs_table *table = world->tables[t];
        if (!table->count) continue;
        if (table->scenery) id = find_scenery(table, serial);
        else if (table->ordered && open) id = find_member(table, (uint64_t)(match << 32 | serial));
    }
    return id;
}

static int32_t level_of_match(const ecs_world *world, int64_t match) {
    for (const ecs_table *table = world->scratch->of_matches; table; table = table->next_of_matches) {
        int64_t row = first_row_from(table, (uint64_t)match << 32);
        if (row < table->count && members_of(table)[row].match == match) return ecs_level_of(world, ids_of(table)[row]);
    }
    return ECS_NO_LEVEL;
}

void ecs_find_all(const ecs_world *world, const int64_t *matches, const int64_t *serials,
                  int64_t count, int64_t *ids) {
    for (int64_t i = 0; i < count; i++) {
        if (matches[i] == ECS_NO_MATCH) ids[i] = ecs_living(world, serials[i]) ? serials[i] : 0;
        else ids[i] = ecs_find(world, matches[i], serials[i]);
        if (world->level_kind && ids[i] && matches[i] >= 0 &&
            ecs_on_other_level(world, serials[i], level_of_match(world, matches[i])))
            ids[i] = 0;
    }
}
