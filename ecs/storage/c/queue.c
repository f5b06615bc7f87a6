/* The queue of commands, and its flush.
 *
 * The queue is a log of bytes. A command is a header, its ids, and for each value a header and its
 * records, padded to 8 bytes. A remove has no records.
 */
#include "private.h"

typedef struct {
    int64_t size, count;
    int32_t verb, value_count;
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
    *(command_header *)at = (command_header){size, command->count, command->verb, command->value_count};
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
    return true;
}

/* Whoever queued the command has made room for its values. */
int64_t ecs_decode(ecs_world *world, int64_t offset, ecs_command *command) {
    const char *at = (const char *)world->queue.data + offset;
    command_header header = *(const command_header *)at;
    const int64_t *ids = (const int64_t *)(at + sizeof header);
    ecs_value *values = world->scratch->values.data;
    *command = (ecs_command){header.verb, header.value_count, header.count, ids, values};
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

bool ecs_queue_one(ecs_world *world, int32_t verb, int64_t id, int32_t count, const int32_t *kinds,
                   const void *const *records) {
    if (!reserve(&world->scratch->values, count * SIZE(ecs_value))) return false;
    ecs_value *values = world->scratch->values.data;
    for (int32_t v = 0; v < count; v++) {
        bool ignored = verb == ECS_REMOVE || !world->kinds[kinds[v]].size;
        values[v] = (ecs_value){kinds[v], false, ignored ? NULL : records[v]};
    }
    return encode(world, &(ecs_command){verb, count, 1, &id, values});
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

static int apply_queued(ecs_world *world, const ecs_command *command, bool in_prefab) {
    struct ecs_scratch *scratch = world->scratch;
    ecs_buffer *linked = &scratch->linked;
    bool links = written_link(command);
    if (links && !reserve(linked, linked->size + command->count * SIZE(int64_t))) return ECS_NO_MEMORY;
    int status = in_prefab ? spawn_in_prefab(world, command) : apply_command(world, command, FROM_QUEUE);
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
    int status = apply_command(world, &(ecs_command){ECS_DESPAWN, 0, orphans, ids, NULL}, FROM_QUEUE);
    settle(world);
    return status;
}

int ecs_flush(ecs_world *world) {
    int status = ECS_OK;
    world->scratch->linked.size = world->scratch->lineage.size = 0;
    for (int64_t offset = 0, end = world->queue.size; !status && offset < end;) {
        ecs_command command;
        offset = ecs_decode(world, offset, &command);
        bool is_root = command.verb == ECS_SPAWN && offset < end && header_at(world, offset)->verb == ECS_SPAWN_CHILD;
        status = apply_queued(world, &command, is_root || command.verb == ECS_SPAWN_CHILD);
    }
    world->queue.size = world->command_count = 0;
    settle(world);
    return status ? status : despawn_orphans(world);
}
