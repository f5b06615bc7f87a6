/* Finds a query's entities and a step's events, and lays them out by match. */
#include "index.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void *rule_reserve(void *block, int64_t *capacity, int64_t size) {
    if (block && size <= *capacity) return block;
    free(block);
    *capacity = size + size / 2 + 64;
    return malloc((size_t)*capacity);
}

void rule_free_query(rule_query *query) {
    free(query->parts);
    free(query->rows);
}

void rule_free_inbox(rule_inbox *inbox) { free(inbox->first); }

static bool answers(const ecs_table *table, const rule_query *query) {
    bool fits = table->count > 0;
    for (int32_t i = 0; fits && i < query->kind_count; i++) fits = ecs_has(table, query->kinds[i]);
    for (int32_t i = 0; fits && i < query->without_count; i++)
        fits = !ecs_has(table, query->without[i]);
    return fits;
}

/* A tag has no column. The ids stand in for it, so that each entity still has an address. */
static char *column_of(const ecs_table *table, int32_t kind) {
    char *column = ecs_column(table, kind);
    return column ? column : ecs_column(table, ECS_ENTITY);
}

int rule_index_parts(rule_run *run, rule_query *query) {
    const ecs_world *world = run->world;
    if (query->parts_version == world->version) return RULE_OK;
    int64_t count = 0, each = (int64_t)(sizeof(rule_part) + sizeof(char *) * (size_t)query->kind_count);
    for (int32_t t = 0; t < world->table_count; t++) count += answers(world->tables[t], query);
    query->parts = rule_reserve(query->parts, &query->parts_capacity, count * each);
    if (!query->parts) return RULE_NO_MEMORY;
    char **columns = (char **)(query->parts + count);
    query->part_count = 0;
    for (int32_t t = 0; t < world->table_count; t++) {
        const ecs_table *table = world->tables[t];
        if (table->scenery || !answers(table, query)) continue;
        const void *members = ecs_column(table, ECS_MEMBER);
        query->parts[query->part_count++] = (rule_part){table->count, columns, members};
        for (int32_t k = 0; k < query->kind_count; k++) *columns++ = column_of(table, query->kinds[k]);
    }
    assert(query->part_count <= count);
    query->parts_version = world->version;
    return RULE_OK;
}

/* How far the merge of the tables has come in one of them. */
typedef struct {
    const ecs_table *table;
    const int32_t *identity; /* a match and a serial for each row; in scenery, a serial alone */
    int64_t row;
} cursor;

static int64_t key_at(const cursor *at, int64_t row) {
    if (row == at->table->count) return INT64_MAX;
    if (at->table->scenery) return at->identity[row] - (INT64_C(1) << 32);
    return at->identity[2 * row] * (INT64_C(1) << 32) + at->identity[2 * row + 1];
}

/* Copy a table's rows to the query's, from `place` on, while their keys are below `limit`. */
static int64_t take_run(const ecs_world *world, rule_query *query, cursor *at, int64_t place,
                        int64_t limit) {
    int64_t end = limit == INT64_MAX ? at->table->count : at->row;
    while (key_at(at, end) < limit) end++;
    assert(end > at->row && !at->table->unsettled);
    int64_t count = end - at->row, width = query->kind_count;
    for (int32_t k = 0; k < width; k++) {
        int64_t size = world->kinds[query->kinds[k]].size;
        size = size ? size : (int64_t)sizeof(int64_t);
        char *first = column_of(at->table, query->kinds[k]) + at->row * size;
        for (int64_t i = 0; i < count; i++) query->rows[(place + i) * width + k] = first + i * size;
    }
    for (; at->row < end; at->row++, place++) {
        bool scenery = at->table->scenery;
        query->serials[place] = at->identity[scenery ? at->row : 2 * at->row + 1];
        query->first[scenery ? 0 : at->identity[2 * at->row] + 1] = (int32_t)place + 1;
    }
    return place;
}

/* Each table is sorted by match and serial, so this merges them, a run of rows at a time. */
int rule_index_rows(rule_run *run, rule_query *query) {
    const ecs_world *world = run->world;
    if (query->rows_version == world->version) return RULE_OK;
    cursor *cursors = run->allocate(run, world->table_count * (int64_t)sizeof(cursor));
    if (!cursors) return RULE_NO_MEMORY;
    int64_t tables = 0, count = 0, bounds = world->match_count + 1;
    for (int32_t t = 0; t < world->table_count; t++) {
        const ecs_table *table = world->tables[t];
        if (!(table->ordered || table->scenery) || !answers(table, query)) continue;
        const void *identity = ecs_column(table, table->scenery ? ECS_SCENERY : ECS_MEMBER);
        cursors[tables++] = (cursor){table, identity, 0};
        count += table->count;
    }
    int64_t size = count * query->kind_count * (int64_t)sizeof(void *) + 4 * (count + bounds);
    query->rows = rule_reserve(query->rows, &query->rows_capacity, size);
    if (!query->rows) return RULE_NO_MEMORY;
    query->serials = (int32_t *)(query->rows + count * query->kind_count);
    query->first = memset(query->serials + count, 0, 4 * (size_t)bounds);

    for (int64_t place = 0; place < count;) {
        cursor *lowest = cursors;
        int64_t least = INT64_MAX, next = INT64_MAX;
        for (cursor *at = cursors; at < cursors + tables; at++) {
            int64_t key = key_at(at, at->row);
            next = rule_min(next, rule_max(key, least));
            lowest = key < least ? at : lowest;
            least = rule_min(least, key);
        }
        place = take_run(world, query, lowest, place, next);
    }
    for (int64_t m = 1; m < bounds; m++) /* A match with no rows ends where the one before does. */
        if (query->first[m] == 0) query->first[m] = query->first[m - 1];
    assert(query->first[world->match_count] == count);
    query->rows_version = world->version;
    return RULE_OK;
}

/* Return the match of an event that the running step is to see, or else a number below 0. */
static int32_t seen_in(const ecs_world *world, const rule_inbox *inbox, int age, int64_t i) {
    const ecs_kind *kind = world->kinds + inbox->kind;
    const ecs_events *events = age ? &kind->previous : &kind->current;
    int32_t sender = events->senders[i], place = world->place, match;
    bool between_ticks = place == INT32_MAX;
    bool unseen = age ? sender >= place : sender < place || between_ticks;
    memcpy(&match, events->records + i * kind->size, sizeof match);
    assert(match < world->match_count);
    return (inbox->own ? age && sender == place : unseen) ? match : -1;
}

/* A counting sort by match, of the last tick's events and then of this tick's. */
int rule_index_inbox(rule_run *run, rule_inbox *inbox) {
    const ecs_world *world = run->world;
    const ecs_kind *kind = world->kinds + inbox->kind;
    if (inbox->epoch == run->epoch) return RULE_OK;
    int64_t counts[2] = {kind->current.count, kind->previous.count}, bounds = world->match_count + 2;
    inbox->count = 0;
    inbox->size = kind->size;
    if (counts[0] + counts[1] > 0) {
        int64_t size = 8 * bounds + (counts[0] + counts[1]) * inbox->size;
        int64_t *first = inbox->first = rule_reserve(inbox->first, &inbox->capacity, size);
        if (!first) return RULE_NO_MEMORY;
        inbox->records = (char *)(first + bounds);
        memset(first, 0, 8 * (size_t)bounds);
        for (int age = 1; age >= 0; age--)
            for (int64_t i = 0, match; i < counts[age]; i++)
                if ((match = seen_in(world, inbox, age, i)) >= 0) first[match + 2]++;
        for (int64_t m = 2; m < bounds; m++) first[m] += first[m - 1];
        inbox->count = first[bounds - 1];
        for (int age = 1; age >= 0; age--) {
            const char *records = (age ? &kind->previous : &kind->current)->records;
            for (int64_t i = 0, match; i < counts[age]; i++)
                if ((match = seen_in(world, inbox, age, i)) >= 0)
                    memcpy(inbox->records + first[match + 1]++ * inbox->size,
                           records + i * inbox->size, (size_t)inbox->size);
        }
    }
    inbox->epoch = run->epoch;
    return RULE_OK;
}
