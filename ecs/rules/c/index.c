/* Finds a query's entities and a step's events, and lays them out by match.
 *
 * A query looks only at the tables that have changed since it was last indexed. If none of them
 * answers to it, it has nothing to do. Otherwise it keeps its rows up to the first changed entity, the
 * scenery among them, and merges the changed tables into what remains of the rest.
 */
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
    free(query->serials);
    free(query->origins);
    free(query->first);
}

void rule_free_inbox(rule_inbox *inbox) { free(inbox->first); }

static bool answers(const ecs_table *table, const rule_query *query) {
    bool fits = true;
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

static bool is_part(const ecs_table *table, const rule_query *query) {
    return table->count && !table->scenery && answers(table, query);
}

static rule_part part_of(const ecs_table *table, const rule_query *query, char **columns) {
    for (int32_t k = 0; k < query->kind_count; k++) columns[k] = column_of(table, query->kinds[k]);
    return (rule_part){table->count, columns, (const void *)ecs_column(table, ECS_MEMBER), table};
}

static bool list_parts(const ecs_world *world, rule_query *query) {
    int64_t count = 0, each = (int64_t)(sizeof(rule_part) + sizeof(char *) * (size_t)query->kind_count);
    for (int32_t t = 0; t < world->table_count; t++) count += is_part(world->tables[t], query);
    query->part_count = 0;
    query->parts = rule_reserve(query->parts, &query->parts_capacity, count * each);
    if (!query->parts) return false;
    char **columns = (char **)(query->parts + count);
    for (int32_t t = 0; t < world->table_count; t++) {
        if (!is_part(world->tables[t], query)) continue;
        query->parts[query->part_count++] = part_of(world->tables[t], query, columns);
        columns += query->kind_count;
    }
    assert(query->part_count == count);
    return true;
}

/* Update a changed table's part in place. Return false if the query has gained or lost that part. */
static bool patch_part(const ecs_table *table, rule_query *query) {
    if (table->scenery || !answers(table, query)) return true;
    if (!query->part_count) return !table->count;
    rule_part *part = query->parts;
    for (int32_t count = query->part_count; count > 1; count -= count / 2)
        part += part[count / 2].table->rank <= table->rank ? count / 2 : 0;
    if (part->table != table) return !table->count;
    *part = part_of(table, query, part->columns);
    return table->count > 0;
}

int rule_index_parts(rule_run *run, rule_query *query) {
    const ecs_world *world = run->world;
    if (query->parts_version == world->version) return RULE_OK;
    bool patched = query->parts != NULL;
    for (const ecs_table *table = world->last_changed;
         patched && table && table->version > query->parts_version; table = table->changed_before)
        patched = patch_part(table, query);
    if (!patched && !list_parts(world, query)) return RULE_NO_MEMORY;
    query->parts_version = world->version;
    return RULE_OK;
}

/* The match of an indexed entity, or SCENERY_MATCH, and the number of its table. */
struct rule_origin {
    int32_t match, table;
};

enum { SCENERY_MATCH = -1 };
#define PAST_THE_END INT64_MAX

/* Keys sort as a query's rows do: the scenery first, and then by match and serial. */
static int64_t key_of(int32_t match, int32_t serial) { return match * (INT64_C(1) << 32) + serial; }

static int64_t key_at_place(const rule_query *query, int64_t place) {
    return key_of(query->origins[place].match, query->serials[place]);
}

/* How far the merge has come in one changed table. */
typedef struct {
    int64_t key, row;
    const ecs_table *table;
    const int32_t *identity; /* a match and a serial for each row; in scenery, a serial alone */
} cursor;

static int64_t key_at_row(const cursor *at, int64_t row) {
    if (row == at->table->count) return PAST_THE_END;
    if (at->table->scenery) return key_of(SCENERY_MATCH, at->identity[row]);
    return key_of(at->identity[2 * row], at->identity[2 * row + 1]);
}

/* Return a cursor at a table's first row whose key is not below `from`. */
static cursor cursor_from(const ecs_table *table, int64_t from) {
    const void *identity = ecs_column(table, table->scenery ? ECS_SCENERY : ECS_MEMBER);
    cursor at = {0, 0, table, identity};
    for (int64_t end = table->count; at.row < end;) {
        int64_t middle = at.row + (end - at.row) / 2;
        if (key_at_row(&at, middle) < from) at.row = middle + 1;
        else end = middle;
    }
    at.key = key_at_row(&at, at.row);
    return at;
}

static int64_t first_place_from(const rule_query *query, int64_t from) {
    int64_t place = 0;
    for (int64_t end = query->row_count; place < end;) {
        int64_t middle = place + (end - place) / 2;
        if (key_at_place(query, middle) < from) place = middle + 1;
        else end = middle;
    }
    return place;
}

/* The cursors form a heap, with the lowest key on top. */
static void sift_down(cursor *heap, int64_t count, int64_t at) {
    cursor sinking = heap[at];
    for (int64_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1].key < heap[child].key;
        if (sinking.key <= heap[child].key) break;
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

/* Give an array room for `count` items and keep its contents; or return false and leave it. */
#define RESIZE(array, count, spare) \
    (((spare) = realloc((array), (size_t)(count) * sizeof *(array))) && ((array) = (spare)))

static bool reserve_rows(rule_query *query, int64_t rows, int32_t matches) {
    void *spare;
    if (matches >= query->first_capacity) {
        int32_t capacity = matches + matches / 4 + 2;
        if (!RESIZE(query->first, capacity, spare)) return false;
        query->first_capacity = capacity;
    }
    if (rows >= query->row_capacity) {
        int64_t capacity = rows + rows / 4 + 4;
        if (!RESIZE(query->rows, capacity * query->kind_count + 1, spare) ||
            !RESIZE(query->serials, capacity, spare) || !RESIZE(query->origins, capacity, spare))
            return false;
        query->row_capacity = capacity;
    }
    return true;
}

static void move_places(rule_query *query, int64_t to, int64_t from, int64_t count) {
    size_t size = (size_t)count, width = (size_t)query->kind_count;
    if (!count || to == from) return;
    memmove(query->rows + to * query->kind_count, query->rows + from * query->kind_count,
            size * width * sizeof *query->rows);
    memmove(query->serials + to, query->serials + from, size * sizeof *query->serials);
    memmove(query->origins + to, query->origins + from, size * sizeof *query->origins);
}

/* Of the entities from `start` on, move those whose tables have not changed so that they lie just
 * before `end`, and drop the others. Return where the first of them now lies. */
static int64_t set_aside_unchanged(const ecs_world *world, rule_query *query, int64_t start, int64_t end) {
    const struct rule_origin *origins = query->origins;
    ecs_table *const *tables = world->numbered;
    uint64_t seen = query->rows_version;
    for (int64_t place = query->row_count; place > start;) {
        while (place > start && tables[origins[place - 1].table]->version > seen) place--;
        int64_t last = place;
        while (place > start && tables[origins[place - 1].table]->version <= seen) place--;
        end -= last - place;
        move_places(query, end, place, last - place);
    }
    return end;
}

/* Copy a table's rows to the query's, from `place` on, while their keys are below `limit`. */
static int64_t take_run(const ecs_world *world, rule_query *query, cursor *at, int64_t place,
                        int64_t limit) {
    const ecs_table *table = at->table;
    int64_t row = at->row, end = limit == PAST_THE_END ? table->count : row + 1;
    while ((at->key = key_at_row(at, end)) < limit) end++;
    assert(!table->unsettled);
    at->row = end;
    int64_t count = end - row, width = query->kind_count;
    for (int32_t k = 0; k < width; k++) {
        int64_t size = world->kinds[query->kinds[k]].size;
        size = size ? size : (int64_t)sizeof(int64_t);
        char *first = column_of(table, query->kinds[k]) + row * size;
        void **rows = query->rows + place * width + k;
        for (int64_t i = 0; i < count; i++) rows[i * width] = first + i * size;
    }
    const int32_t *identity = at->identity, number = table->number;
    bool scenery = table->scenery;
    for (; row < end; row++, place++) {
        query->serials[place] = identity[scenery ? row : 2 * row + 1];
        query->origins[place] = (struct rule_origin){scenery ? SCENERY_MATCH : identity[2 * row], number};
    }
    return place;
}

/* Fill the query from `place` on, a run at a time, from the changed tables' cursors and from the
 * entities that have been set aside between `aside` and `end`. */
static void merge(const ecs_world *world, rule_query *query, cursor *heap, int64_t tables,
                  int64_t place, int64_t aside, int64_t end) {
    for (int64_t at = tables / 2; at--;) sift_down(heap, tables, at);
    while (tables && heap->key != PAST_THE_END) {
        int64_t first = aside;
        while (aside < end && key_at_place(query, aside) < heap->key) aside++;
        move_places(query, place, first, aside - first);
        place += aside - first;
        int64_t limit = aside < end ? key_at_place(query, aside) : PAST_THE_END;
        for (int64_t child = 1; child <= 2 && child < tables; child++) limit = rule_min(limit, heap[child].key);
        place = take_run(world, query, heap, place, limit);
        assert(place <= aside);
        sift_down(heap, tables, 0);
    }
    move_places(query, place, aside, end - aside);
    query->row_count = place + end - aside;
}

/* Find where each match after `match` starts, among the entities from `place` on. */
static void find_matches(rule_query *query, int32_t match, int64_t place) {
    int32_t *first = query->first;
    for (int32_t m = match + 1; m <= query->match_count; m++) first[m] = (int32_t)place;
    for (; place < query->row_count; place++) first[query->origins[place].match + 1] = (int32_t)place + 1;
    for (int32_t m = match + 2; m <= query->match_count; m++) /* An empty match ends as the last did. */
        if (first[m] < first[m - 1]) first[m] = first[m - 1];
    assert(first[query->match_count] == query->row_count);
}

static bool has_rows_for(const ecs_table *table, const rule_query *query) {
    return (table->ordered || table->scenery) && answers(table, query);
}

/* Redo a query's rows from the key `from` on, where so many of its tables have changed. */
static int redo_rows(rule_run *run, rule_query *query, int64_t from, int64_t tables) {
    const ecs_world *world = run->world;
    cursor *heap = run->allocate(run, tables * (int64_t)sizeof(cursor));
    if (!heap) return RULE_NO_MEMORY;
    int64_t end = query->row_count, found = 0;
    for (const ecs_table *table = world->last_changed; found < tables; table = table->changed_before) {
        if (!has_rows_for(table, query)) continue;
        heap[found] = cursor_from(table, from);
        end += table->count - heap[found++].row;
    }
    if (!reserve_rows(query, end, world->match_count)) return RULE_NO_MEMORY;
    int64_t start = first_place_from(query, from);
    merge(world, query, heap, tables, start, set_aside_unchanged(world, query, start, end), end);
    query->match_count = world->match_count;
    find_matches(query, from < 0 ? SCENERY_MATCH : (int32_t)(from >> 32), start);
    return RULE_OK;
}

int rule_index_rows(rule_run *run, rule_query *query) {
    const ecs_world *world = run->world;
    uint64_t seen = query->rows_version;
    if (seen == world->version) return RULE_OK;
    int64_t everything = key_of(SCENERY_MATCH, 0), tables = 0;
    int64_t from = seen ? key_of((int32_t)rule_min(query->match_count, world->match_count), 0) : everything;
    for (const ecs_table *table = world->last_changed; table && table->version > seen;
         table = table->changed_before) {
        if (!has_rows_for(table, query)) continue;
        from = rule_min(from, table->scenery ? everything : (int64_t)ecs_unchanged_below(table, seen));
        tables++;
    }
    bool current = seen && !tables && query->match_count == world->match_count;
    int fault = current ? RULE_OK : redo_rows(run, query, from, tables);
    if (fault == RULE_OK) query->rows_version = world->version;
    return fault;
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
    return unseen ? match : -1;
}

/* Fill an inbox by a counting sort by match: the last tick's events first, and then this tick's. */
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
