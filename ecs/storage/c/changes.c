/* The verbs: spawn, despawn, add, remove and set. Every change to entities, queued or not, is made
 * here. */
#include "private.h"

static int spawn(ecs_world *world, const ecs_command *command, timing when) {
    bool in_matches = command->count && command->ids && command->ids[0];
    selection matches = {.count = command->count};
    ecs_table *table;
    int status = in_matches ? select_entities(world, command, when, &matches) : ECS_OK;
    if (!status) status = target_table(world, NULL, command, &table);
    if (!status) status = reserve_ids(world, matches.count);
    if (!status) status = reserve_rows(world, table, matches.count);
    if (status) return status;
    if (matches.count) {
        if (in_matches) status = give_serials(world, matches, when, members_of(table) + table->count);
        if (status) return status;
        allocate_ids(world, table, matches.count);
        write_new_rows(world, table, command, matches.count < command->count ? matches.picks : NULL, matches.count);
        append_rows(world, table, matches.count);
    }
    world->scratch->spawned_in = table;
    world->scratch->spawned = matches.count;
    return ECS_OK;
}

/* Despawns entities and their descendants. A match's own entity takes the whole match with it. */
static int despawn(ecs_world *world, selection doomed) {
    struct ecs_scratch *scratch = world->scratch;
    if (scratch->of_children && !add_descendants(world, &doomed)) return ECS_NO_MEMORY;
    int64_t closing = 0;
    for (int64_t first = 0; scratch->of_matches && first < doomed.count;) {
        selection group = group_at(doomed, first);
        if (ecs_has(world->numbered[group.picks->key], ECS_MATCH)) closing += group.count;
        first += group.count;
    }
    if (closing && !(reserve_closing(world) && reserve(&scratch->spare, 2 * closing * SIZE(pick)))) {
        return ECS_NO_MEMORY;
    }
    pick *closed = scratch->spare.data;
    for (int64_t first = 0; first < doomed.count;) {
        selection group = group_at(doomed, first);
        ecs_table *table = world->numbered[group.picks->key];
        const int64_t *ids = ids_of(table);
        for (int64_t i = 0; i < group.count; i++) release_id(world, ids[group.picks[i].row]);
        for (int64_t i = 0; closing && ecs_has(table, ECS_MATCH) && i < group.count; i++) {
            *closed++ = (pick){.key = (uint64_t)members_of(table)[group.picks[i].row].match};
        }
        remove_rows(world, table, group);
        first += group.count;
    }
    if (closing) close_matches(world, scratch->spare.data, closing);
    return ECS_OK;
}

/* Writes each of a command's values that the table has a column for. */
static void overwrite(const ecs_world *world, const ecs_table *table, const ecs_command *command,
                      selection rows) {
    for (int32_t v = 0; v < command->value_count; v++) {
        ecs_value value = command->values[v];
        char *column = ecs_column(table, value.kind);
        int64_t size = world->kinds[value.kind].size, stride = value.each ? size : 0;
        if (column && rows.run && value.each) {
            memcpy(column + rows.picks->row * size, value.records, (size_t)(rows.count * size));
        } else if (column) {
            for (int64_t i = 0; i < rows.count; i++) {
                pick at = rows.picks[i];
                copy_record(column + at.row * size, value.records + at.index * stride, size);
            }
        }
    }
}

static void move_rows(ecs_world *world, ecs_table *source, ecs_table *target,
                      const ecs_command *command, selection rows) {
    for (int32_t c = 0; c < target->stored_count; c++) {
        const char *from = ecs_column(source, target->stored[c].kind);
        int64_t size = target->stored[c].size;
        char *to = target->stored[c].records + target->count * size;
        if (from && rows.run && rows.count > 1) {
            memcpy(to, from + rows.picks->row * size, (size_t)(rows.count * size));
        } else if (from) {
            for (int64_t i = 0; i < rows.count; i++) {
                copy_record(to + i * size, from + rows.picks[i].row * size, size);
            }
        }
    }
    if (command->verb == ECS_ADD) {
        write_new_rows(world, target, command, rows.run ? NULL : rows.picks, rows.count);
    }
    index_rows(world, target, target->count, target->count + rows.count);
    append_rows(world, target, rows.count);
    remove_rows(world, source, rows);
}

/* Makes room in every table that gains rows. Several tables may send rows to one target. */
static int reserve_targets(ecs_world *world, const ecs_command *command, selection all) {
    int status = ECS_OK;
    for (int pass = 0; pass < 2; pass++) { /* The first pass clears each target's count. */
        for (int64_t first = 0; !status && first < all.count;) {
            selection group = group_at(all, first);
            ecs_table *source = world->numbered[group.picks->key], *target;
            first += group.count;
            status = target_table(world, source, command, &target);
            if (status || target == source) continue;
            target->incoming = pass ? target->incoming + group.count : 0;
            if (pass) status = reserve_rows(world, target, target->incoming);
        }
    }
    return status;
}

/* In one add or remove, no table both loses and gains rows. So each table's picks stay true until
 * that table's turn. */
static int add_or_remove(ecs_world *world, const ecs_command *command, selection all) {
    int status = all.one_table ? ECS_OK : reserve_targets(world, command, all);
    for (int64_t first = 0; !status && first < all.count;) {
        selection group = group_at(all, first);
        ecs_table *source = world->numbered[group.picks->key], *target;
        first += group.count;
        if ((status = target_table(world, source, command, &target))) break;
        if (target == source) {
            if (command->verb == ECS_ADD) overwrite(world, source, command, group);
        } else if (!(status = reserve_rows(world, target, group.count))) {
            move_rows(world, source, target, command, group);
        }
    }
    return status;
}

static int change(ecs_world *world, const ecs_command *command, timing when) {
    selection all;
    int status = select_entities(world, command, when, &all);
    if (status || !all.count) return status;
    if (command->verb == ECS_DESPAWN) return despawn(world, all);
    if (command->verb != ECS_SET) return add_or_remove(world, command, all);
    for (int64_t first = 0; first < all.count;) {
        selection group = group_at(all, first);
        overwrite(world, world->numbered[group.picks->key], command, group);
        first += group.count;
    }
    return ECS_OK;
}

int apply_command(ecs_world *world, const ecs_command *command, timing when) {
    int status = (is_spawn(command->verb) ? spawn : change)(world, command, when);
    /* Even a structural change that moves no row voids the host's views. */
    bool refused = status <= ECS_UNKNOWN_ID || status == ECS_NO_IDS_LEFT;
    world->version += command->verb != ECS_SET && !refused;
    return status;
}

int ecs_apply(ecs_world *world, const ecs_command *command, int64_t *spawned) {
    int status = apply_command(world, command, AT_ONCE);
    if (!status && is_spawn(command->verb) && command->count) {
        const ecs_table *table = world->scratch->spawned_in;
        memcpy(spawned, ids_of(table) + table->count - command->count, (size_t)command->count * sizeof *spawned);
    }
    settle(world);
    return status;
}

int unpack_bundle(ecs_world *world, const ecs_bundle *bundle, const int64_t *id,
                  const char *records, ecs_command *command) {
    if (!reserve(&world->scratch->values, bundle->count * SIZE(ecs_value))) return ECS_NO_MEMORY;
    ecs_value *values = world->scratch->values.data;
    for (int32_t v = 0; v < bundle->count; v++) {
        values[v] = (ecs_value){bundle->kinds[v], false, records};
        if (bundle->verb != ECS_REMOVE) records += world->kinds[bundle->kinds[v]].size;
    }
    *command = (ecs_command){bundle->verb, bundle->count, 1, id, values, 0};
    return ECS_OK;
}

int64_t ecs_apply_bundle(ecs_world *world, const ecs_bundle *bundle, int64_t id,
                         const char *records) {
    ecs_command command;
    int64_t spawned = 0;
    int status = unpack_bundle(world, bundle, &id, records, &command);
    if (!status) status = ecs_apply(world, &command, &spawned);
    return status ? status : spawned;
}
