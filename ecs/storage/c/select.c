/* Turns a command's ids into rows, grouped by table, and refuses what may not be done to the entities.
 *
 * A command that is applied at once must name living entities, each once. A queued one is checked
 * when it is queued; at the flush it passes over the dead, and takes the rest in order of id.
 */
#include "private.h"

/* Checks a command against the table of one of its entities. */
static int check_table(ecs_world *world, const ecs_command *command, const ecs_table *table,
                       int64_t id, timing when) {
    if (is_spawn(command->verb)) {
        return ecs_has(table, ECS_MATCH) ? ECS_OK : blame(world, ECS_LACKS_KIND, id, ECS_MATCH);
    }
    if (table->scenery) return blame(world, ECS_IS_SCENERY, id, -1);
    for (int32_t v = 0; v < command->value_count; v++) {
        int32_t kind = command->values[v].kind;
        if (command->verb == ECS_ADD) {
            if (table->ordered && world->kinds[kind].holds_id) {
                return blame(world, ECS_ID_IN_MATCH, id, kind);
            }
        } else if (when == AT_ONCE && !ecs_has(table, kind)) {
            return blame(world, ECS_LACKS_KIND, id, kind);
        }
    }
    return ECS_OK;
}

int check_queued(ecs_world *world, const ecs_command *command) {
    int32_t checked = -1;
    bool outside_matches = is_spawn(command->verb) && !command->ids[0];
    for (int64_t i = 0; i < command->count; i++) {
        int64_t id = command->ids[i];
        const ecs_slot *slot = outside_matches ? NULL : ecs_living(world, id);
        if (!slot) {
            bool passes = outside_matches ? !id : was_given(world, id);
            if (!passes) return blame(world, ECS_UNKNOWN_ID, outside_matches ? 0 : id, -1);
        } else if (slot->table != checked) {
            checked = slot->table;
            int status = check_table(world, command, world->numbered[checked], id, FROM_QUEUE);
            if (status) return status;
        }
    }
    return ECS_OK;
}

/* Refuses an id that is named twice. It marks each entity by a negative row, and then unmarks
 * them. */
static int check_distinct(ecs_world *world, const ecs_command *command) {
    const int64_t *ids = command->ids;
    int64_t marked = 0;
    for (; marked < command->count; marked++) {
        ecs_slot *slot = &world->slots[ids[marked] & SLOT_MASK];
        if (slot->row < 0) break;
        slot->row = ~slot->row;
    }
    for (int64_t i = 0; i < marked; i++) world->slots[ids[i] & SLOT_MASK].row ^= -1;
    return marked < command->count ? blame(world, ECS_REPEATED_ID, ids[marked], -1) : ECS_OK;
}

/* Sorts picks by id. Of an entity that is named twice, it keeps the later mention. */
static void keep_last_mentions(ecs_world *world, const int64_t *ids, selection *chosen) {
    pick *picks = chosen->picks;
    for (int64_t i = 0; i < chosen->count; i++) picks[i].key = (uint64_t)ids[picks[i].index];
    sort_picks(picks, chosen->count, world->scratch->spare.data);
    int64_t kept = 0;
    for (int64_t i = 0; i < chosen->count; i++) {
        if (i + 1 < chosen->count && picks[i + 1].key == picks[i].key) continue;
        picks[kept] = picks[i];
        picks[kept++].key = (uint64_t)world->slots[ids[picks[i].index] & SLOT_MASK].table;
    }
    chosen->count = kept;
    chosen->run = false;
}

/* Sorts picks by table. Tables go in order of name, so that no result tells which was made first. */
void group_by_table(ecs_world *world, selection *chosen) {
    pick *picks = chosen->picks;
    for (int64_t i = 0; i < chosen->count; i++) {
        picks[i].key = (uint64_t)world->numbered[picks[i].key]->rank;
    }
    sort_picks(picks, chosen->count, world->scratch->spare.data);
    for (int64_t i = 0; i < chosen->count; i++) {
        picks[i].key = (uint64_t)world->tables[picks[i].key]->number;
    }
}

/* Picks the entities that a command names. For a spawn the picks are matches, which stay in the order
 * given and may be repeated. */
int select_entities(ecs_world *world, const ecs_command *command, timing when, selection *chosen) {
    struct ecs_scratch *scratch = world->scratch;
    const int64_t *ids = command->ids, given = command->count;
    if (given > INT32_MAX || !reserve(&scratch->picks, given * SIZE(pick))) return ECS_NO_MEMORY;
    pick *picks = scratch->picks.data;
    int64_t count = 0, last_id = 0;
    int32_t table = -1, tables = 0, first_row = 0;
    bool rising = true, run = true;
    for (int32_t i = 0; i < given; i++) {
        const ecs_slot *slot = ecs_living(world, ids[i]);
        if (!slot) {
            if (when == AT_ONCE) return blame_absent(world, ids[i]);
            continue;
        }
        if (slot->table != table) {
            table = slot->table;
            first_row = slot->row;
            tables++;
            int status = when == AT_ONCE ? check_table(world, command, world->numbered[table], ids[i], when) : ECS_OK;
            if (status) return status;
        }
        rising &= ids[i] > last_id;
        run &= slot->row - first_row == i;
        last_id = ids[i];
        picks[count++] = (pick){(uint64_t)table, slot->row, i};
    }
    *chosen = (selection){picks, count, tables <= 1, run && tables == 1};
    if (is_spawn(command->verb) || (rising && chosen->one_table)) return ECS_OK;

    if (!reserve(&scratch->spare, count * SIZE(pick))) return ECS_NO_MEMORY;
    if (!rising && when == FROM_QUEUE) keep_last_mentions(world, ids, chosen);
    if (!chosen->one_table) group_by_table(world, chosen);
    return !rising && when == AT_ONCE ? check_distinct(world, command) : ECS_OK;
}
