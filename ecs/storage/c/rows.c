/* Adds rows to a table and takes them out.
 *
 * Keeping an ordered table sorted through each of many small changes would take quadratic time.
 * So a removal leaves a tombstone and an addition goes to the end, until `settle` closes up the
 * tombstones and merges the new rows in, each in one pass.
 */
#include <assert.h>

#include "private.h"

enum { NO_TOMBSTONE = INT32_MAX, FILL_BLOCK = 4096 };

static void unsettle(ecs_world *world, ecs_table *table) {
    assert(table->ordered);
    if (table->unsettled) return;
    table->unsettled = true;
    table->sorted = table->count;
    table->first_tombstone = NO_TOMBSTONE;
    table->next_unsettled = world->scratch->unsettled;
    world->scratch->unsettled = table;
}

int reserve_rows(ecs_world *world, ecs_table *table, int64_t more) {
    int64_t rows = table->count + more;
    if (rows >= NO_TOMBSTONE) return ECS_NO_MEMORY;
    if (rows > table->capacity) {
        note_change(world, table, 0);
        if (!world->grow_table(world->host, table, rows)) return ECS_HOST_FAILED;
    }
    if (!table->ordered) return ECS_OK;
    /* To merge a new row takes its pick, and either a spare pick or a copy of one record. */
    int64_t widest = SIZE(pick), unsorted = rows - sorted_count(table);
    for (int32_t i = 0; i < table->stored_count; i++) {
        if (table->stored[i].size > widest) widest = table->stored[i].size;
    }
    return reserve(&world->scratch->tail, unsorted * (SIZE(pick) + widest)) ? ECS_OK : ECS_NO_MEMORY;
}

/* Repeats a record by doubling it, up to a block that stays in the cache. */
static void fill(char *to, const char *record, int64_t size, int64_t count) {
    copy_record(to, record, size);
    for (int64_t done = size, block = size, end = size * count; done < end; done += block) {
        if (done <= FILL_BLOCK) block = done;
        memcpy(to + done, to, (size_t)(block < end - done ? block : end - done));
    }
}

/* Writes a command's values after a table's last row. With NULL picks, each record goes in turn. */
void write_new_rows(const ecs_world *world, ecs_table *table, const ecs_command *command,
                    const pick *picks, int64_t count) {
    for (int32_t v = 0; count && v < command->value_count; v++) {
        ecs_value value = command->values[v];
        int64_t size = world->kinds[value.kind].size;
        if (!size) continue;
        assert(ecs_has(table, value.kind) && table->count + count <= table->capacity);
        char *to = table->columns[value.kind] + table->count * size;
        if (!value.each) {
            fill(to, value.records, size, count);
        } else if (!picks) {
            memcpy(to, value.records, (size_t)(count * size));
        } else {
            for (int64_t i = 0; i < count; i++) {
                copy_record(to + i * size, value.records + picks[i].index * size, size);
            }
        }
    }
}

void append_rows(ecs_world *world, ecs_table *table, int64_t count) {
    assert(count >= 0 && table->count + count <= table->capacity);
    if (table->ordered) unsettle(world, table);
    else note_change(world, table, 0);
    table->count += count;
}

/* A tombstone keeps its Member, so that the table can still be searched. */
void bury_row(ecs_world *world, ecs_table *table, int64_t row) {
    unsettle(world, table);
    assert(row >= 0 && row < table->count && ids_of(table)[row] != 0);
    ids_of(table)[row] = 0;
    if (row < table->first_tombstone) table->first_tombstone = row;
}

/* Removes rows from a table that is not ordered. Holes are filled in the order of the picks, from the
 * rows that stay beyond the new end. */
static void fill_holes(ecs_world *world, ecs_table *table, selection rows) {
    int64_t *ids = ids_of(table), end = table->count - rows.count, holes = 0;
    assert(end >= 0);
    table->count = end;
    if (rows.run && rows.picks[0].row == end) return;
    for (int64_t i = 0; i < rows.count; i++) {
        int32_t row = rows.picks[i].row;
        if (row < end) rows.picks[holes++].row = row;
        else ids[row] = 0;
    }
    for (int64_t i = 0, source = end; i < holes; i++, source++) {
        while (!ids[source]) source++;
        rows.picks[i].index = (int32_t)source;
        world->slots[ids[source] & SLOT_MASK].row = rows.picks[i].row;
    }
    for (int32_t c = 0; c < table->stored_count; c++) {
        char *records = table->stored[c].records;
        int64_t size = table->stored[c].size;
        for (int64_t i = 0; i < holes; i++) {
            copy_record(records + rows.picks[i].row * size, records + rows.picks[i].index * size, size);
        }
    }
}

/* Takes rows out of a table. This overwrites the picks' rows and indices, but leaves their keys. */
void remove_rows(ecs_world *world, ecs_table *table, selection rows) {
    if (!table->ordered) {
        note_change(world, table, 0);
        fill_holes(world, table, rows);
    } else if (rows.count == table->count && !table->unsettled) {
        note_change(world, table, member_key(members_of(table)[0]));
        table->count = 0;
    } else {
        for (int64_t i = 0; i < rows.count; i++) bury_row(world, table, rows.picks[i].row);
    }
}

static inline void move_records(const ecs_stored *column, int64_t to, int64_t from, int64_t count) {
    char *records = column->records;
    int64_t size = column->size;
    if (count == 1) copy_record(records + to * size, records + from * size, size);
    else if (count) memmove(records + to * size, records + from * size, (size_t)(count * size));
}

static void close_up(ecs_table *table) {
    const int64_t *ids = ids_of(table);
    int64_t kept = table->first_tombstone, sorted = table->sorted, count = table->count;
    for (int64_t row = kept; row < count;) {
        for (; row < count && !ids[row]; row++) table->sorted -= row < sorted;
        int64_t first = row;
        while (row < count && ids[row]) row++;
        for (int32_t c = 0; c < table->stored_count; c++) {
            move_records(&table->stored[c], kept, first, row - first);
        }
        kept += row - first;
    }
    table->count = kept;
}

static int64_t search(const ecs_member *members, int64_t low, int64_t count, uint64_t key) {
    while (count > 1) {
        int64_t half = count / 2;
        low += member_key(members[low + half - 1]) < key ? half : 0;
        count -= half;
    }
    return low + (count && member_key(members[low]) < key);
}

/* Returns the first row whose key is not less than `key`. New rows that wait to be merged are left
 * out. */
int64_t first_row_from(const ecs_table *table, uint64_t key) {
    return search(members_of(table), 0, sorted_count(table), key);
}

/* Returns the first row from `low` to `end` whose key is not less: quickly, if it is near `low`. */
static int64_t gallop(const ecs_member *members, int64_t low, int64_t end, uint64_t key) {
    int64_t step = 1;
    for (; step <= end - low && member_key(members[low + step - 1]) < key; step *= 2) low += step;
    return search(members, low, step - 1 < end - low ? step - 1 : end - low, key);
}

/* Merges the rows from `sorted` on into the sorted rows, and returns the first row that changed. */
static int64_t merge(ecs_table *table, pick *tail) {
    const ecs_member *members = members_of(table);
    int64_t sorted = table->sorted, count = table->count - sorted;
    for (int64_t i = 0; i < count; i++) {
        tail[i] = (pick){member_key(members[sorted + i]), 0, (int32_t)(sorted + i)};
    }
    sort_picks(tail, count, tail + count);
    for (int64_t i = 0, before = 0; i < count; i++) {
        before = gallop(members, before, sorted, tail[i].key);
        tail[i].row = (int32_t)before; /* How many of the sorted rows come before this new one. */
    }
    char *copies = (char *)(tail + count);
    for (int32_t c = 0; c < table->stored_count; c++) {
        const ecs_stored column = table->stored[c];
        int64_t size = column.size, end = sorted;
        memcpy(copies, column.records + sorted * size, (size_t)(count * size));
        for (int64_t i = count - 1; i >= 0; i--) {
            int64_t before = tail[i].row;
            move_records(&column, before + i + 1, before, end - before);
            copy_record(column.records + (before + i) * size, copies + (tail[i].index - sorted) * size, size);
            end = before;
        }
    }
    return tail[0].row;
}

/* Puts an unsettled table in order. It stays on the list of unsettled tables. */
void sort_table(ecs_world *world, ecs_table *table) {
    const ecs_member *members = members_of(table);
    int64_t first_moved = table->first_tombstone;
    if (first_moved != NO_TOMBSTONE) {
        note_change(world, table, member_key(members[first_moved]));
        close_up(table);
    }
    if (table->sorted < table->count) note_change(world, table, member_key(members[table->sorted]));
    int64_t sorted = table->sorted ? table->sorted : 1, count = table->count;
    while (sorted < count && member_key(members[sorted - 1]) < member_key(members[sorted])) sorted++;
    if (sorted < count) {
        table->sorted = sorted;
        assert(world->scratch->tail.capacity >= 2 * (count - sorted) * SIZE(pick));
        int64_t first_merged = merge(table, world->scratch->tail.data);
        note_change(world, table, member_key(members[first_merged]));
        if (first_merged < first_moved) first_moved = first_merged;
    }
    index_rows(world, table, first_moved, count);
    table->sorted = count;
    table->first_tombstone = NO_TOMBSTONE;
}

/* For assertions: an ordered table's rows rise, and each id's slot leads back to its row. */
static inline bool is_settled(const ecs_world *world, const ecs_table *table) {
    const ecs_member *members = members_of(table);
    for (int64_t row = 0; row < table->count; row++) {
        const ecs_slot *slot = ecs_living(world, ids_of(table)[row]);
        if (!slot || slot->table != table->number || slot->row != row) return false;
        if (row && member_key(members[row - 1]) >= member_key(members[row])) return false;
    }
    return true;
}

void settle(ecs_world *world) {
    struct ecs_scratch *scratch = world->scratch;
    for (ecs_table *table = scratch->unsettled; table; table = table->next_unsettled) {
        sort_table(world, table);
        assert(is_settled(world, table));
        table->unsettled = false;
    }
    scratch->unsettled = NULL;
    /* From now on, ChildOf can be written behind storage's back. */
    scratch->link_heads.size = scratch->scanned = 0;
    if (scratch->closed.size) renumber_matches(world);
    world->match_count = 0;
    for (const ecs_table *table = scratch->of_matches; table; table = table->next_of_matches) {
        world->match_count += (int32_t)table->count;
    }
}
