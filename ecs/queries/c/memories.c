/* Compares entities with their memories, and makes new memories. memories.h has the terms.
 *
 * A system mostly asks about its entities in the order in which it remembered them, so a search first
 * tries the memory after the last that was found. The first miss of a run sorts an index.
 */
#include "memories.h"

#include "private.h"

enum { FORGOTTEN = -1 };

static const ecs_memory *memory_at(const ecs_kind *memories, int64_t index) {
    return (const void *)(memories->previous.records + index * memories->size);
}

static uint64_t key_of(const ecs_memory *memory) {
    if (memory->match < 0) return OUTSIDE_MATCHES | (uint64_t)memory->serial;
    return member_key((ecs_member){memory->match, (int32_t)memory->serial});
}

static bool is_watched(const ecs_watch *watch, const ecs_table *table) {
    return ecs_has(table, watch->kind) && !table->scenery && (table->ordered || !watch->by_rule);
}

/* Tells whether the running system sent the memory at an index, and is to see it. */
static bool is_own(const ecs_world *world, const ecs_watch *watch, int64_t index) {
    const ecs_kind *memories = world->kinds + watch->memory_kind;
    return memories->previous.senders[index] == world->place &&
           (!watch->by_rule || memory_at(memories, index)->match >= 0);
}

/* The room of `ecs_recall.picks` is shared out in thirds. */
enum { BY_KEY, REMOVED, SPARE, THIRDS };

static pick *picks_of(const ecs_kind *memories, int third) {
    return (pick *)memories->recall.picks.data + third * memories->previous.count;
}

/* Returns the memories' kind, with its `recall` made ready for the running system; or NULL. */
static ecs_kind *recall(ecs_world *world, const ecs_watch *watch) {
    ecs_kind *memories = world->kinds + watch->memory_kind;
    ecs_recall *kept = &memories->recall;
    if (!reserve(&kept->picks, (THIRDS * memories->previous.count + 1) * SIZE(pick))) return NULL;
    if (kept->version != world->version || kept->tick != world->ticks_begun || kept->place != world->place) {
        *kept = (ecs_recall){kept->picks, world->version, world->ticks_begun, world->place, 0, -1, -1};
        while (kept->next < memories->previous.count && !is_own(world, watch, kept->next)) kept->next++;
    }
    return memories;
}

static int64_t first_pick_from(const pick *picks, int64_t count, uint64_t key) {
    int64_t low = 0;
    while (low < count) {
        int64_t middle = low + (count - low) / 2;
        if (picks[middle].key < key) low = middle + 1;
        else count = middle;
    }
    return low;
}

static int64_t search(const ecs_world *world, const ecs_watch *watch, ecs_kind *memories, uint64_t key) {
    ecs_recall *kept = &memories->recall;
    pick *by_key = picks_of(memories, BY_KEY);
    if (kept->indexed < 0) {
        int64_t count = 0;
        for (int32_t i = 0; i < memories->previous.count; i++) {
            if (is_own(world, watch, i)) by_key[count++] = (pick){key_of(memory_at(memories, i)), 0, i};
        }
        sort_picks(by_key, count, picks_of(memories, SPARE));
        kept->indexed = count;
    }
    int64_t at = first_pick_from(by_key, kept->indexed, key);
    return at < kept->indexed && by_key[at].key == key ? by_key[at].index : FORGOTTEN;
}

/* Returns the index of the running system's memory of an entity, or FORGOTTEN. */
static inline int64_t find(const ecs_world *world, const ecs_watch *watch, ecs_kind *memories, uint64_t key) {
    int64_t index = memories->recall.next;
    bool is_next = index < memories->previous.count && key_of(memory_at(memories, index)) == key &&
                   memories->previous.senders[index] == world->place;
    if (!is_next) index = search(world, watch, memories, key);
    if (index != FORGOTTEN) memories->recall.next = index + 1;
    return index;
}

static double real_at(const char *bytes, int32_t type) {
    float single;
    double whole;
    if (type == ECS_DOUBLES) return memcpy(&whole, bytes, sizeof whole), whole;
    return memcpy(&single, bytes, sizeof single), single;
}

/* From one zero to the other is no change, and neither is from NaN to NaN, or a change of padding. */
static bool differs(const ecs_kind *kind, const char *now, const char *then) {
    if (!memcmp(now, then, (size_t)kind->size)) return false;
    for (const ecs_span *span = kind->spans; span < kind->spans + kind->span_count; span++) {
        int32_t at = span->offset, end = at + span->size;
        if (span->type == ECS_OTHER_BYTES && memcmp(now + at, then + at, (size_t)span->size)) return true;
        for (; span->type != ECS_OTHER_BYTES && at < end; at += span->type == ECS_DOUBLES ? 8 : 4) {
            double one = real_at(now + at, span->type), other = real_at(then + at, span->type);
            if (one != other && (one == one || other == other)) return true;
        }
    }
    return false;
}

int ecs_find_changes(ecs_world *world, const ecs_watch *watch, const ecs_table *table, int64_t first,
                     int64_t count, bool by_value, bool *changed) {
    ecs_kind *memories = recall(world, watch);
    if (!memories) return ECS_NO_MEMORY;
    const ecs_kind *kind = world->kinds + watch->kind;
    const char *column = by_value ? ecs_column(table, watch->kind) : NULL;
    for (int64_t row = first; row < first + count; row++) {
        int64_t index = find(world, watch, memories, entity_key(table, row));
        *changed++ = index == FORGOTTEN ||
                     (column && differs(kind, column + row * kind->size, (const char *)(memory_at(memories, index) + 1)));
    }
    return ECS_OK;
}

/* Lists the memories that no entity leads to, in the order of their sending; for a rule, by match. */
static void list_removed(const ecs_world *world, const ecs_watch *watch, ecs_kind *memories) {
    pick *removed = picks_of(memories, REMOVED);
    for (int32_t i = 0; i < memories->previous.count; i++) removed[i].row = is_own(world, watch, i);
    for (int32_t t = 0; t < world->table_count; t++) {
        const ecs_table *table = world->tables[t];
        for (int64_t row = 0, end = is_watched(watch, table) ? table->count : 0; row < end; row++) {
            int64_t index = find(world, watch, memories, entity_key(table, row));
            if (index != FORGOTTEN) removed[index].row = false;
        }
    }
    int64_t count = 0;
    for (int32_t i = 0; i < memories->previous.count; i++) {
        uint64_t group = watch->by_rule ? (uint64_t)memory_at(memories, i)->match : 0;
        if (removed[i].row) removed[count++] = (pick){group, 0, i};
    }
    sort_picks(removed, count, picks_of(memories, SPARE));
    memories->recall.removed = count;
}

int64_t ecs_find_removed(ecs_world *world, const ecs_watch *watch, int32_t match, char *records) {
    ecs_kind *memories = recall(world, watch);
    if (!memories) return ECS_NO_MEMORY;
    if (!memories->previous.count) return 0;
    if (memories->recall.removed < 0) list_removed(world, watch, memories);
    const pick *removed = picks_of(memories, REMOVED);
    uint64_t group = watch->by_rule ? (uint64_t)match : 0;
    int64_t first = first_pick_from(removed, memories->recall.removed, group);
    int64_t count = first_pick_from(removed, memories->recall.removed, group + 1) - first;
    for (int64_t i = 0; records && i < count; i++) {
        copy_record(records + i * memories->size, (const char *)memory_at(memories, removed[first + i].index), memories->size);
    }
    return count;
}

/* Writes a memory of each row of a table whose match ran, and returns the end of what it wrote. */
static char *remember_rows(const ecs_world *world, const ecs_watch *watch, const ecs_table *table,
                           const bool *ran, char *to) {
    int64_t size = world->kinds[watch->kind].size, stride = world->kinds[watch->memory_kind].size;
    const char *column = ecs_column(table, watch->kind);
    const ecs_member *members = table->ordered ? members_of(table) : NULL;
    const int64_t *ids = ids_of(table);
    for (int64_t row = 0, count = table->count; row < count; row++) {
        ecs_memory *memory = (void *)to;
        int32_t match = members ? members[row].match : ECS_NO_MATCH;
        if (ran && !ran[match]) continue;
        memory->match = match;
        memory->serial = members ? members[row].serial : ids[row];
        if (column) copy_record((char *)(memory + 1), column + row * size, size);
        to += stride;
    }
    return to;
}

static bool sort_memories(ecs_world *world, char *records, int64_t count, int64_t size) {
    int64_t sorted = 1;
    while (sorted < count && key_of((void *)(records + (sorted - 1) * size)) < key_of((void *)(records + sorted * size))) {
        sorted++;
    }
    if (sorted >= count) return true;
    if (!reserve(&world->scratch->spare, count * (SIZE(pick) + size))) return false;
    pick *picks = world->scratch->spare.data;
    for (int32_t i = 0; i < count; i++) picks[i] = (pick){key_of((void *)(records + i * size)), 0, i};
    sort_picks(picks, count, picks + count); /* A memory is no smaller than a pick. */
    const char *copies = memcpy(picks + count, records, (size_t)(count * size));
    for (int64_t i = 0; i < count; i++) copy_record(records + i * size, copies + picks[i].index * size, size);
    return true;
}

int ecs_remember(ecs_world *world, const ecs_watch *watch, const bool *ran) {
    ecs_kind *memories = world->kinds + watch->memory_kind;
    int64_t old = ran ? memories->previous.count : 0, most = old;
    if (ran && !watch->by_rule) ran -= ECS_CLOSED;
    for (int32_t t = 0; t < world->table_count; t++) {
        if (is_watched(watch, world->tables[t])) most += world->tables[t]->count;
    }
    if (!most) return ECS_OK;
    char *records = ecs_emit(world, watch->memory_kind, most), *end = records;
    if (!records) return ECS_NO_MEMORY;
    for (int32_t t = 0; t < world->table_count; t++) {
        if (is_watched(watch, world->tables[t])) end = remember_rows(world, watch, world->tables[t], ran, end);
    }
    for (int64_t i = 0; i < old; i++) {
        if (!is_own(world, watch, i) || ran[memory_at(memories, i)->match]) continue;
        copy_record(end, (const char *)memory_at(memories, i), memories->size);
        end += memories->size;
    }
    int64_t count = (end - records) / memories->size;
    memories->current.count -= most - count;
    return !watch->by_rule || sort_memories(world, records, count, memories->size) ? ECS_OK : ECS_NO_MEMORY;
}
