/* The queue of commands, and its flush.
 *
 * The queue is a log of bytes. A command is a header, its ids, and for each value a header and its
 * records, padded to 8 bytes. A remove has no records.
 */
#include "private.h"

typedef struct {
    int64_t size, count;
    int32_t verb, value_count, serial;
} command_header;

typedef struct {
    int32_t kind, each;
} value_header;

static int64_t records_size(const ecs_world *world, const ecs_command *command, ecs_value value) {
    if (command->verb == ECS_REMOVE) return 0;
    return world->kinds[value.kind].size * (value.each ? command->count : 1);
}

static int64_t padded(int64_t size) { return (size + 7) & ~INT64_C(7); }

static inline bool encode(ecs_world *world, const ecs_command *command) {
    int64_t size = SIZE(command_header) + command->count * SIZE(int64_t);
    for (int32_t v = 0; v < command->value_count; v++) {
        size += SIZE(value_header) + padded(records_size(world, command, command->values[v]));
    }
    if (!reserve(&world->queue, world->queue.size + size)) return false;
    char *at = (char *)world->queue.data + world->queue.size;
    *(command_header *)at = (command_header){size, command->count, command->verb, command->value_count, command->serial};
    at += sizeof(command_header);
    copy_record(at, (const char *)command->ids, command->count * SIZE(int64_t));
    at += command->count * SIZE(int64_t);
    for (int32_t v = 0; v < command->value_count; v++) {
        ecs_value value = command->values[v];
        int64_t used = records_size(world, command, value);
        *(value_header *)at = (value_header){value.kind, value.each};
        at += sizeof(value_header);
        if (used) copy_record(at, value.records, used);
        at += padded(used);
    }
    world->queue.size += size;
    world->command_count++;
    if (command->serial && command->verb == ECS_SPAWN) world->scratch->promises = true;
    else if (command->serial) world->scratch->names_unborn = true;
    return true;
}

/* Decoding cannot fail: whoever queued the command has made room for its values in the scratch. */
int64_t ecs_decode(ecs_world *world, int64_t offset, ecs_command *command) {
    const char *at = (const char *)world->queue.data + offset;
    command_header header = *(const command_header *)at;
    const int64_t *ids = (const int64_t *)(at + sizeof header);
    ecs_value *values = world->scratch->values.data;
    *command = (ecs_command){header.verb, header.value_count, header.count, ids, values, header.serial};
    at = (const char *)(ids + header.count);
    for (int32_t v = 0; v < header.value_count; v++) {
        value_header value = *(const value_header *)at;
        values[v] = (ecs_value){value.kind, value.each, at + sizeof value};
        at += SIZE(value_header) + padded(records_size(world, command, values[v]));
    }
    return offset + header.size;
}

static const command_header *header_at(const ecs_world *world, int64_t offset) {
    return (const command_header *)((const char *)world->queue.data + offset);
}

int64_t ecs_queue_offset(const ecs_world *world, int64_t index) {
    if (index >= world->command_count) return world->queue.size;
    int64_t offset = 0;
    for (; index > 0; index--) offset += header_at(world, offset)->size;
    return offset;
}

void ecs_cut_queue(ecs_world *world, int64_t index) {
    if (index >= world->command_count) return;
    world->queue.size = ecs_queue_offset(world, index);
    world->command_count = index;
    world->scratch->tallies.size = 0;
}

/* Counts each match's queued spawns. It goes on from its last call, so each command is read once. */
tally *tally_spawns(ecs_world *world) {
    struct ecs_scratch *scratch = world->scratch;
    ecs_buffer *buffer = &scratch->tallies;
    int64_t size = (world->match_count + 1) * SIZE(tally); /* One spare, so that it is never NULL. */
    if (!buffer->size) scratch->tallied = 0;
    if (size > buffer->size) {
        if (!reserve(buffer, size)) return NULL;
        memset((char *)buffer->data + buffer->size, 0, (size_t)(size - buffer->size));
        buffer->size = size;
    }
    tally *tallies = buffer->data;
    while (scratch->tallied < world->queue.size) {
        const command_header *header = header_at(world, scratch->tallied);
        const int64_t *ids = (const int64_t *)(header + 1);
        for (int64_t i = 0; is_spawn(header->verb) && i < header->count; i++) {
            int32_t row;
            if (!find_match(world, ids[i], &row)) continue;
            tallies[row].count++;
            tallies[row].promised |= header->serial != 0;
        }
        scratch->tallied += header->size;
    }
    return tallies;
}

int ecs_queue(ecs_world *world, const ecs_command *command, bool checked) {
    if (!command->count) return ECS_OK;
    int status = checked ? check_queued(world, command) : ECS_OK;
    if (status) return status;
    bool room = reserve(&world->scratch->values, command->value_count * SIZE(ecs_value));
    return room && encode(world, command) ? ECS_OK : ECS_NO_MEMORY;
}

int ecs_queue_bundle(ecs_world *world, const ecs_bundle *bundle, int64_t id, const char *records) {
    ecs_command command;
    int status = unpack_bundle(world, bundle, &id, records, &command);
    return status ? status : ecs_queue(world, &command, true);
}

bool ecs_queue_one(ecs_world *world, int32_t verb, int64_t id, int32_t serial, int32_t count,
                   const int32_t *kinds, const void *const *records) {
    if (!reserve(&world->scratch->values, count * SIZE(ecs_value))) return false;
    ecs_value *values = world->scratch->values.data;
    for (int32_t v = 0; v < count; v++) {
        bool ignored = verb == ECS_REMOVE || !world->kinds[kinds[v]].size;
        values[v] = (ecs_value){kinds[v], false, ignored ? NULL : records[v]};
    }
    return encode(world, &(ecs_command){verb, count, 1, &id, values, serial});
}

static const ecs_value *written_link(const ecs_command *command) {
    for (int32_t v = 0; command->verb != ECS_REMOVE && v < command->value_count; v++) {
        if (command->values[v].kind == ECS_CHILD_OF) return &command->values[v];
    }
    return NULL;
}

/* Applies a prefab's root or child. The lineage has a row for each depth down to the last spawn's,
 * with the serials, or outside matches the ids, of the entities last spawned at that depth. */
static int spawn_in_prefab(ecs_world *world, const ecs_command *command) {
    struct ecs_scratch *scratch = world->scratch;
    const ecs_value *link = written_link(command);
    int64_t depth = 0, row_size = command->count * SIZE(int64_t);
    if (command->verb == ECS_SPAWN_CHILD) {
        if (link) memcpy(&depth, link->records, sizeof depth);
        if (depth < 1 || depth > scratch->lineage.size / row_size) return ECS_UNKNOWN_ID;
    }
    if (!reserve(&scratch->lineage, (depth + 1) * row_size)) return ECS_NO_MEMORY;
    int status = apply_command(world, command, FROM_QUEUE);
    if (status) return status;
    const ecs_table *table = scratch->spawned_in;
    int64_t *names = (int64_t *)scratch->lineage.data + depth * command->count;
    for (int64_t i = 0, row = table->count - scratch->spawned; i < scratch->spawned; i++, row++) {
        if (depth) ((int64_t *)table->columns[ECS_CHILD_OF])[row] = names[i - command->count];
        names[i] = table->ordered ? members_of(table)[row].serial : ids_of(table)[row];
    }
    scratch->lineage.size = (depth + 1) * row_size;
    return ECS_OK;
}

/* In the middle of a flush the tables cannot be searched by serial. So, if a command names an entity
 * that is yet to be spawned, each match gets a stretch of `born` for the ids of its new members. */
static int reserve_born(ecs_world *world) {
    tally *tallies = tally_spawns(world);
    int64_t total = 0;
    for (int32_t row = 0; tallies && row < world->match_count; row++) {
        int64_t count = tallies[row].count;
        tallies[row] = (tally){.first_born = total};
        total += count;
    }
    return tallies && reserve(&world->scratch->born, total * SIZE(int64_t)) ? ECS_OK : ECS_NO_MEMORY;
}

static void note_born(struct ecs_scratch *scratch, int32_t match, int64_t id) {
    tally *spawns = (tally *)scratch->tallies.data + match;
    ((int64_t *)scratch->born.data)[spawns->first_born + spawns->count++] = id;
}

static void note_spawned(struct ecs_scratch *scratch) {
    const ecs_table *table = scratch->spawned_in;
    for (int64_t row = table->count - scratch->spawned; table->ordered && row < table->count; row++) {
        note_born(scratch, members_of(table)[row].match, ids_of(table)[row]);
    }
}

/* Returns the id of the member that this flush has spawned with a serial, or else 0. */
static int64_t born_with(const ecs_world *world, int64_t match_id, int32_t serial) {
    int32_t row;
    const ecs_match *match = find_match(world, match_id, &row);
    if (!match) return 0;
    tally spawns = ((const tally *)world->scratch->tallies.data)[row];
    int64_t at = spawns.count - (match->next_serial - serial);
    return at >= 0 && at < spawns.count ? ((int64_t *)world->scratch->born.data)[spawns.first_born + at] : 0;
}

static void pass_serial(ecs_world *world, int64_t match_id) {
    int32_t row;
    ecs_match *match = find_match(world, match_id, &row);
    if (!match) return;
    match->next_serial++;
    if (world->scratch->names_unborn) note_born(world->scratch, row, 0);
}

static int apply_queued(ecs_world *world, const ecs_command *command, bool in_prefab) {
    struct ecs_scratch *scratch = world->scratch;
    ecs_buffer *linked = &scratch->linked;
    bool links = written_link(command);
    if (links && !reserve(linked, linked->size + command->count * SIZE(int64_t))) return ECS_NO_MEMORY;
    int status = in_prefab ? spawn_in_prefab(world, command) : apply_command(world, command, FROM_QUEUE);
    if (!status && scratch->names_unborn && is_spawn(command->verb)) note_spawned(scratch);
    if (status || !links) return status;

    int64_t count = is_spawn(command->verb) ? scratch->spawned : command->count;
    if (!count) return ECS_OK;
    const int64_t *children = command->ids;
    if (is_spawn(command->verb)) children = ids_of(scratch->spawned_in) + scratch->spawned_in->count - count;
    add_links(world, children, count);
    if (command->verb != ECS_SPAWN_CHILD) {
        memcpy((char *)linked->data + linked->size, children, (size_t)count * sizeof *children);
        linked->size += count * SIZE(int64_t);
    }
    return ECS_OK;
}

/* An entity that a command has given a dead parent goes too, as if the parent had died later. */
static int despawn_orphans(ecs_world *world) {
    int64_t *ids = world->scratch->linked.data, orphans = 0;
    for (int64_t i = 0; i < world->scratch->linked.size / SIZE(int64_t); i++) {
        if (is_orphan(world, ids[i])) ids[orphans++] = ids[i];
    }
    if (!orphans) return ECS_OK;
    int status = apply_command(world, &(ecs_command){ECS_DESPAWN, 0, orphans, ids, NULL, 0}, FROM_QUEUE);
    settle(world);
    return status;
}

int ecs_flush(ecs_world *world) {
    struct ecs_scratch *scratch = world->scratch;
    int status = scratch->names_unborn ? reserve_born(world) : ECS_OK;
    scratch->linked.size = scratch->lineage.size = 0;
    for (int64_t offset = 0, end = world->queue.size; !status && offset < end;) {
        ecs_command command;
        offset = ecs_decode(world, offset, &command);
        if (command.serial == ECS_SPAWNED_EARLY) {
            pass_serial(world, command.ids[0]);
            continue;
        }
        int64_t newborn;
        if (command.serial && command.verb != ECS_SPAWN) {
            newborn = born_with(world, command.ids[0], command.serial);
            command.ids = &newborn;
        }
        bool is_root = command.verb == ECS_SPAWN && offset < end && header_at(world, offset)->verb == ECS_SPAWN_CHILD;
        status = apply_queued(world, &command, is_root || command.verb == ECS_SPAWN_CHILD);
    }
    world->queue.size = world->command_count = scratch->tallies.size = 0;
    scratch->promises = scratch->names_unborn = false;
    settle(world);
    return status ? status : despawn_orphans(world);
}
