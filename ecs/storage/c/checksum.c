/* The canonical bytes that checksums hash.
 *
 * They are a series of sections, each "label:rows;" and then its rows. A row holds the records of
 * the section's columns without their padding: first all doubles, then all floats, then the rest.
 * There is one zero and one NaN, so equal values give equal bytes on every little-endian machine.
 */
#include "private.h"

/* Records to be written, and which of their bytes. */
typedef struct {
    const char *records;
    int64_t stride;
    const ecs_span *spans;
    int32_t span_count;
} column;

static const ecs_span FOUR_BYTES = {ECS_OTHER_BYTES, 0, 4}, EIGHT_BYTES = {ECS_OTHER_BYTES, 0, 8};
static const ecs_span SERIAL = {ECS_OTHER_BYTES, offsetof(ecs_member, serial), 4};
static const char *const VERBS[] = {"spawn", "spawn child", "despawn", "add", "remove", "set"};
enum { LONGEST_NUMBER = 20 };

static column column_of(const ecs_kind *kind, const char *records) {
    return (column){records, kind->size, kind->spans, kind->span_count};
}

static char *put_number(char *to, int64_t number) {
    int digits = 1;
    for (int64_t rest = number / 10; rest; rest /= 10) digits++;
    for (int at = digits; at--; number /= 10) to[at] = (char)('0' + number % 10);
    return to + digits;
}

static void put_doubles(char *to, const char *from, int32_t size) {
    for (int32_t at = 0; at < size; at += 8) {
        uint64_t bits;
        memcpy(&bits, from + at, 8);
        if (bits << 1 > UINT64_C(0x7FF) << 53) bits = UINT64_C(0x7FF8) << 48;
        if (!(bits << 1)) bits = 0;
        memcpy(to + at, &bits, 8);
    }
}

static void put_floats(char *to, const char *from, int32_t size) {
    for (int32_t at = 0; at < size; at += 4) {
        uint32_t bits;
        memcpy(&bits, from + at, 4);
        if (bits << 1 > UINT32_C(0xFF000000)) bits = UINT32_C(0x7FC00000);
        if (!(bits << 1)) bits = 0;
        memcpy(to + at, &bits, 4);
    }
}

static void put_span(char *to, int64_t row_size, const column *source, ecs_span span, int64_t rows) {
    for (int64_t row = 0; row < rows; row++) {
        const char *from = source->records + row * source->stride + span.offset;
        if (span.type == ECS_DOUBLES) put_doubles(to + row * row_size, from, span.size);
        else if (span.type == ECS_FLOATS) put_floats(to + row * row_size, from, span.size);
        else copy_record(to + row * row_size, from, span.size);
    }
}

/* Appends a section to `out`. A column whose records are NULL stands for zeros. */
static bool put_section(ecs_buffer *out, const char *label, int64_t rows, const column *columns,
                        int32_t count) {
    int64_t sizes[3] = {0}, label_size = (int64_t)strlen(label);
    for (int32_t c = 0; c < count; c++) {
        for (int32_t s = 0; s < columns[c].span_count; s++) {
            sizes[columns[c].spans[s].type] += columns[c].spans[s].size;
        }
    }
    int64_t starts[3] = {0, sizes[0], sizes[0] + sizes[1]}, row_size = starts[2] + sizes[2];
    if (!reserve(out, out->size + label_size + LONGEST_NUMBER + 2 + rows * row_size)) return false;
    char *to = (char *)out->data + out->size;
    memcpy(to, label, (size_t)label_size);
    to[label_size] = ':';
    to = put_number(to + label_size + 1, rows);
    *to++ = ';';
    for (int32_t c = 0; rows && c < count; c++) {
        for (int32_t s = 0; s < columns[c].span_count; s++) {
            ecs_span span = columns[c].spans[s];
            if (columns[c].records) put_span(to + starts[span.type], row_size, &columns[c], span, rows);
            else memset(to + starts[span.type], 0, (size_t)span.size); /* Zeros have one row. */
            starts[span.type] += span.size;
        }
    }
    out->size = to + rows * row_size - (char *)out->data;
    return true;
}

/* Appends some rows of a table. `portable` leaves out ids and match rows, which differ between
 * worlds. */
static bool put_rows(ecs_world *world, ecs_buffer *out, const ecs_table *table, int64_t first,
                     int64_t end, bool portable) {
    if (first == end) return true;
    if (!reserve(&world->scratch->spare, table->stored_count * SIZE(column))) return false;
    column *columns = world->scratch->spare.data;
    int32_t count = 0;
    for (int32_t c = 0; c < table->stored_count; c++) {
        ecs_stored stored = table->stored[c];
        const char *records = stored.records + first * stored.size;
        if (portable && stored.kind == ECS_ENTITY) continue;
        if (portable && stored.kind == ECS_MEMBER) columns[count++] = (column){records, stored.size, &SERIAL, 1};
        else columns[count++] = column_of(&world->kinds[stored.kind], records);
    }
    return put_section(out, table->name, end - first, columns, count);
}

static bool put_events(ecs_buffer *out, const ecs_kind *kind, const ecs_events *events) {
    column columns[] = {{(const char *)events->senders, 4, &FOUR_BYTES, 1}, column_of(kind, events->records)};
    return !events->count || put_section(out, kind->name, events->count, columns, 2);
}

static bool put_command(const ecs_world *world, ecs_buffer *out, const ecs_command *command) {
    column ids = {(const char *)command->ids, 8, &EIGHT_BYTES, 1};
    bool room = put_section(out, VERBS[command->verb], command->count, &ids, 1);
    column serial = {(const char *)&command->serial, 4, &FOUR_BYTES, 1};
    if (room && command->serial) room = put_section(out, "serial", 1, &serial, 1);
    for (int32_t v = 0; room && v < command->value_count; v++) {
        ecs_value value = command->values[v];
        const ecs_kind *kind = &world->kinds[value.kind];
        bool removed = command->verb == ECS_REMOVE;
        column records = column_of(kind, removed ? NULL : value.records);
        int64_t rows = value.each && !removed ? command->count : 1;
        room = put_section(out, kind->name, kind->size ? rows : 0, &records, 1);
    }
    return room;
}

int ecs_world_bytes(ecs_world *world, ecs_buffer *out) {
    char label[sizeof "ids of generation " + LONGEST_NUMBER] = "ids of generation ";
    put_number(label + strlen(label), world->generation);
    column ids = {(const char *)world->slots, SIZE(ecs_slot), &EIGHT_BYTES, 1};
    column free_slots = {(const char *)world->free_slots, 4, &FOUR_BYTES, 1};
    out->size = 0;
    bool room = put_section(out, label, world->slot_count, &ids, 1) &&
                put_section(out, "free", world->free_count, &free_slots, 1);
    for (int32_t t = 0; room && t < world->table_count; t++) {
        room = put_rows(world, out, world->tables[t], 0, world->tables[t]->count, false);
    }
    for (int32_t i = 0; room && i < world->event_kind_count; i++) {
        const ecs_kind *kind = &world->kinds[world->event_kinds[i]];
        room = put_events(out, kind, &kind->current);
    }
    for (int64_t offset = 0; room && offset < world->queue.size;) {
        ecs_command command;
        offset = ecs_decode(world, offset, &command);
        room = put_command(world, out, &command);
    }
    return room ? ECS_OK : ECS_NO_MEMORY;
}

int ecs_scenery_bytes(ecs_world *world, ecs_buffer *out) {
    out->size = 0;
    for (int32_t t = 0; t < world->table_count; t++) {
        const ecs_table *table = world->tables[t];
        if (table->scenery && !put_rows(world, out, table, 0, table->count, true)) return ECS_NO_MEMORY;
    }
    return ECS_OK;
}

/* Sorts the current events by match, once for all the matches that are summed before the events
 * change. */
static bool index_events(ecs_world *world, ecs_kind *kind) {
    int64_t count = kind->current.count, size = count * SIZE(pick);
    if (kind->by_match.size == size) return true;
    if (!reserve(&kind->by_match, size) || !reserve(&world->scratch->spare, size)) return false;
    pick *index = kind->by_match.data;
    for (int32_t i = 0; i < count; i++) {
        index[i] = (pick){(uint32_t)match_of_event(kind, &kind->current, i), 0, i};
    }
    sort_picks(index, count, world->scratch->spare.data);
    kind->by_match.size = size;
    return true;
}

static int64_t first_event_from(const ecs_kind *kind, uint64_t match) {
    int64_t low = 0, high = kind->current.count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (((const pick *)kind->by_match.data)[middle].key < match) low = middle + 1;
        else high = middle;
    }
    return low;
}

/* Appends one match's events of one kind, as if the match stood at row 0. */
static bool put_match_events(ecs_world *world, ecs_buffer *out, ecs_kind *kind, uint64_t match) {
    if (!index_events(world, kind)) return false;
    int64_t first = first_event_from(kind, match), count = first_event_from(kind, match + 1) - first;
    if (!count) return true;
    if (!reserve(&world->scratch->spare, count * (SIZE(int32_t) + kind->size))) return false;
    int32_t *senders = world->scratch->spare.data;
    ecs_events own = {(char *)(senders + count), senders, count, count};
    for (int64_t i = 0; i < count; i++) {
        int64_t at = ((const pick *)kind->by_match.data)[first + i].index;
        senders[i] = kind->current.senders[at];
        copy_record(own.records + i * kind->size, kind->current.records + at * kind->size, kind->size);
        memset(own.records + i * kind->size + kind->match_offset, 0, sizeof(int32_t));
    }
    return put_events(out, kind, &own);
}

int ecs_match_bytes(ecs_world *world, int64_t match_id, ecs_buffer *out) {
    const ecs_slot *slot = ecs_living(world, match_id);
    if (!slot) return blame_absent(world, match_id);
    const ecs_table *own = world->numbered[slot->table];
    if (!ecs_has(own, ECS_MATCH)) return blame(world, ECS_LACKS_KIND, match_id, ECS_MATCH);
    uint64_t match = (uint64_t)members_of(own)[slot->row].match;
    bool room = true;
    out->size = 0;
    for (int32_t t = 0; room && t < world->table_count; t++) {
        const ecs_table *table = world->tables[t];
        if (!table->ordered || !table->count) continue;
        int64_t first = first_row_from(table, match << 32), end = first_row_from(table, (match + 1) << 32);
        room = put_rows(world, out, table, first, end, true);
    }
    for (int32_t i = 0; room && i < world->event_kind_count; i++) {
        ecs_kind *kind = &world->kinds[world->event_kinds[i]];
        if (kind->current.count) room = put_match_events(world, out, kind, match);
    }
    return room ? ECS_OK : ECS_NO_MEMORY;
}

ecs_buffer *ecs_output(ecs_world *world) { return &world->scratch->output; }
