/* Serials, the opening, closing and replacing of matches, and the count of their ticks. */
#include <assert.h>

#include "private.h"

static ecs_match *match_at(const ecs_world *world, pick at) {
    return matches_of(world->numbered[at.key]) + at.row;
}

ecs_match *find_match(const ecs_world *world, int64_t id, int32_t *row) {
    const ecs_slot *slot = ecs_living(world, id);
    const ecs_table *table = slot ? world->numbered[slot->table] : NULL;
    if (!table || !ecs_has(table, ECS_MATCH)) return NULL;
    *row = members_of(table)[slot->row].match;
    return matches_of(table) + slot->row;
}

/* A flush gives serials in the order of the queue, so counting the queued spawns gives the next. */
int64_t ecs_coming_serial(ecs_world *world, int64_t match_id) {
    int32_t row;
    const ecs_match *match = find_match(world, match_id, &row);
    if (!match) return blame_absent(world, match_id);
    const tally *tallies = tally_spawns(world);
    if (!tallies) return ECS_NO_MEMORY;
    int64_t serial = match->next_serial + tallies[row].count;
    return serial < INT32_MAX ? serial : ECS_NO_SERIALS_LEFT;
}

/* Returns a match's next serial, or a status. A spawn that is made at once goes ahead of the queued
 * spawns, unless a queued spawn has been promised its serial. */
static int64_t take_serial(ecs_world *world, pick at, int32_t row, timing when) {
    if (when == AT_ONCE && world->scratch->promises) {
        const tally *tallies = tally_spawns(world);
        if (!tallies) return ECS_NO_MEMORY;
        if (tallies[row].promised) {
            const int64_t *id = ids_of(world->numbered[at.key]) + at.row;
            int64_t serial = ecs_coming_serial(world, *id);
            ecs_command stand_in = {ECS_SPAWN, 0, 1, id, NULL, ECS_SPAWNED_EARLY};
            int status = serial < 0 ? ECS_OK : ecs_queue(world, &stand_in, false);
            return status ? status : serial;
        }
    }
    ecs_match *match = match_at(world, at);
    return match->next_serial < INT32_MAX ? match->next_serial++ : ECS_NO_SERIALS_LEFT;
}

/* Gives each new member a serial of its match; or gives out none, if a match has run out. */
int give_serials(ecs_world *world, selection matches, timing when, ecs_member *members) {
    int64_t queued = world->command_count;
    for (int64_t i = 0; i < matches.count; i++) {
        pick at = matches.picks[i];
        int32_t row = members_of(world->numbered[at.key])[at.row].match;
        int64_t serial = take_serial(world, at, row, when);
        if (serial < 0) {
            while (i--) {
                ecs_match *match = match_at(world, matches.picks[i]);
                if (members[i].serial < match->next_serial) match->next_serial--;
            }
            ecs_cut_queue(world, queued);
            return (int)serial;
        }
        members[i] = (ecs_member){row, (int32_t)serial};
    }
    return ECS_OK;
}

/* A match's own entity takes the first serial after the scenery's. */
int ecs_open_matches(ecs_world *world, const ecs_command *spawn, const uint64_t *seeds, int64_t *ids) {
    static const ecs_match blank_match;
    static const ecs_member blank_member;
    ecs_command command = *spawn;
    if (!reserve(&world->scratch->values, (command.value_count + 2) * SIZE(ecs_value))) return ECS_NO_MEMORY;
    ecs_value *values = world->scratch->values.data;
    for (int32_t v = 0; v < command.value_count; v++) values[v] = spawn->values[v];
    values[command.value_count++] = (ecs_value){ECS_MATCH, false, (const char *)&blank_match};
    values[command.value_count++] = (ecs_value){ECS_MEMBER, false, (const char *)&blank_member};
    command.values = values;
    int32_t serial = 0;
    for (const ecs_table *table = world->of_scenery; table; table = table->next_of_scenery) {
        const int32_t *serials = (const int32_t *)table->columns[ECS_SCENERY];
        if (table->count && serials[table->count - 1] >= serial) serial = serials[table->count - 1] + 1;
    }
    int status = apply_command(world, &command, AT_ONCE);
    const ecs_table *table = world->scratch->spawned_in;
    for (int64_t i = 0; !status && i < command.count; i++) {
        int64_t row = table->count - command.count + i;
        matches_of(table)[row].seed = seeds[i];
        matches_of(table)[row].next_serial = serial + 1;
        members_of(table)[row] = (ecs_member){world->match_count + (int32_t)i, serial};
        ids[i] = ids_of(table)[row];
    }
    settle(world);
    return status;
}

bool reserve_closing(ecs_world *world) {
    return reserve(&world->scratch->closed, world->match_count * SIZE(int32_t));
}

/* Despawns the members of matches. Later matches keep their rows until `renumber_matches`. */
void close_matches(ecs_world *world, pick *rows, int64_t count) {
    ecs_buffer *closed = &world->scratch->closed;
    if (!closed->size) {
        closed->size = world->match_count * SIZE(int32_t);
        memset(closed->data, 0, (size_t)closed->size);
    }
    sort_picks(rows, count, rows + count);
    for (int64_t i = 0; i < count; i++) ((int32_t *)closed->data)[rows[i].key] = true;
    for (int32_t t = 0; t < world->table_count; t++) {
        ecs_table *table = world->tables[t];
        if (!table->ordered || !table->count) continue;
        if (table->unsettled && table->sorted < table->count) sort_table(world, table);
        for (int64_t i = 0; i < count; i++) {
            int64_t end = first_row_from(table, (rows[i].key + 1) << 32);
            for (int64_t row = first_row_from(table, rows[i].key << 32); row < end; row++) {
                if (!ids_of(table)[row]) continue;
                release_id(world, ids_of(table)[row]);
                bury_row(world, table, row);
            }
        }
    }
}

void renumber_matches(ecs_world *world) {
    ecs_buffer *closed = &world->scratch->closed;
    int32_t *new_rows = closed->data, count = (int32_t)(closed->size / SIZE(int32_t)), open = 0;
    ecs_member first_closed = {0, 0};
    while (!new_rows[first_closed.match]) first_closed.match++;
    for (int32_t row = 0; row < count; row++) new_rows[row] = new_rows[row] ? ECS_CLOSED : open++;
    for (int32_t t = 0; t < world->table_count; t++) {
        ecs_table *table = world->tables[t];
        if (!table->ordered) continue;
        int64_t row = first_row_from(table, member_key(first_closed));
        if (row < table->count) note_change(world, table, member_key(first_closed));
        for (; row < table->count; row++) {
            ecs_member *member = &members_of(table)[row];
            member->match = new_rows[member->match];
        }
    }
    renumber_events(world, new_rows, count);
    closed->size = world->scratch->tallies.size = 0;
}

/* Returns a match's first row among a table's sorted ones. Often each match has `usual` rows. */
static int64_t first_row_of(const ecs_table *table, int32_t match, int64_t usual) {
    const ecs_member *members = members_of(table);
    int64_t guess = match * usual;
    bool right = guess < table->sorted && members[guess].match == match && (!guess || members[guess - 1].match < match);
    return right ? guess : first_row_from(table, member_key((ecs_member){match, 0}));
}

/* Moves an entity into the row of one that is despawned, and whose Member it takes. */
static void take_over_row(ecs_world *world, ecs_table *table, int64_t to, int64_t from) {
    release_id(world, ids_of(table)[to]);
    for (int32_t c = 0; c < table->stored_count; c++) {
        const ecs_stored column = table->stored[c];
        if (column.kind == ECS_MEMBER) continue;
        copy_record(column.records + to * column.size, column.records + from * column.size, column.size);
    }
    world->slots[ids_of(table)[to] & SLOT_MASK].row = (int32_t)to;
    bury_row(world, table, from);
}

/* The rows of the newcomers, which are the matches from `kept` on, lie after the table's sorted ones.
 * A newcomer's entity takes over the row of the closing match's entity with its serial, if there is
 * one. So where a set-up gives what its match still has at the end, only the table's last rows
 * change, and no index has anything else to redo. Any other entity is merged in by `settle`. */
static void replace_rows(ecs_world *world, ecs_table *table, const int32_t *rows, int32_t count, int32_t kept) {
    ecs_member *members = members_of(table);
    int64_t usual = table->sorted / kept, fresh = table->sorted;
    for (int32_t i = 0; i < count; i++) {
        int64_t end = fresh;
        while (end < table->count && members[end].match == kept + i) end++;
        for (int64_t old = first_row_of(table, rows[i], usual); old < table->sorted && members[old].match == rows[i]; old++) {
            while (fresh < end && members[fresh].serial < members[old].serial) members[fresh++].match = rows[i];
            if (fresh < end && members[fresh].serial == members[old].serial) {
                take_over_row(world, table, old, fresh++);
            } else {
                release_id(world, ids_of(table)[old]);
                bury_row(world, table, old);
            }
        }
        while (fresh < end) members[fresh++].match = rows[i];
    }
}

static void replace_events(ecs_world *world, const int32_t *rows, int32_t count, int32_t kept) {
    int64_t events = 0;
    for (int32_t i = 0; i < world->event_kind_count; i++) events += world->kinds[world->event_kinds[i]].current.count;
    if (!events) return;
    int32_t *new_rows = world->scratch->closed.data;
    for (int32_t row = 0; row < kept; row++) new_rows[row] = row;
    for (int32_t i = 0; i < count; i++) {
        new_rows[rows[i]] = ECS_CLOSED;
        new_rows[kept + i] = rows[i];
    }
    renumber_events(world, new_rows, kept + count);
}

int ecs_replace_matches(ecs_world *world, const int32_t *rows, int32_t count) {
    int32_t kept = world->match_count - count;
    assert(count > 0 && rows[0] >= 0 && rows[count - 1] < kept && !world->half_tick);
    int status = reserve_closing(world) ? ECS_OK : ECS_NO_MEMORY;
    for (int32_t t = 0; !status && t < world->table_count; t++) {
        ecs_table *table = world->tables[t];
        if (!table->ordered || !table->count) continue;
        append_rows(world, table, 0);
        table->sorted = first_row_from(table, member_key((ecs_member){kept, 0}));
        status = reserve_rows(world, table, 0);
    }
    for (ecs_table *table = world->scratch->unsettled; !status && table; table = table->next_unsettled) {
        replace_rows(world, table, rows, count, kept);
    }
    if (!status) replace_events(world, rows, count, kept);
    world->scratch->tallies.size = 0;
    settle(world);
    return status;
}

int ecs_finish_tick(ecs_world *world) {
    int status = world->command_count ? ecs_flush(world) : ECS_OK;
    if (status) return status;
    world->half_tick = false;
    for (ecs_table *table = world->scratch->of_matches; table; table = table->next_of_matches) {
        for (int64_t row = 0; row < table->count; row++) {
            ecs_match *match = &matches_of(table)[row];
            match->tick = (int64_t)((uint64_t)match->tick + 1); /* A file can hold any tick. */
        }
    }
    return ECS_OK;
}
