/* Finds the descendants that a despawn takes with it.
 *
 * Systems write ChildOf like any column, so no index of it can be kept. An operation or a flush
 * first scans for each despawned entity's children, which for a member means its own match alone.
 * Once the scans have cost as much as a hash of all links would, it builds that hash, and adds to it
 * as it goes. Nothing is taken out of the hash: a link is checked when it is followed.
 */
#include "private.h"

/* A parent goes by its `entity_key`. This key is no entity's. */
#define NO_PARENT UINT64_MAX

/* What it costs, in rows scanned, to hash one link and to find a match's rows in one table. */
enum { HASH_COST = 8, SEARCH_COST = 64 };

typedef struct {
    uint64_t parent;
    int64_t child, next; /* The next link in its chain, or -1. */
} link;

static int64_t written_parent(const ecs_table *table, int64_t row) {
    return ((const int64_t *)table->columns[ECS_CHILD_OF])[row];
}

static uint64_t parent_key(const ecs_table *table, int64_t row) {
    if (!ecs_has(table, ECS_CHILD_OF) || ecs_has(table, ECS_MATCH)) return NO_PARENT;
    int64_t parent = written_parent(table, row);
    if (!table->ordered) return parent > 0 ? OUTSIDE_MATCHES | (uint64_t)parent : NO_PARENT;
    if (parent < 0 || parent > INT32_MAX) return NO_PARENT;
    return member_key((ecs_member){members_of(table)[row].match, (int32_t)parent});
}

/* Neighbouring keys get neighbouring chains, which keeps a walk through a table in the cache. */
static int64_t *chain_of(const struct ecs_scratch *scratch, uint64_t parent) {
    uint64_t hash = parent + ((parent >> 6) * UINT64_C(0x9E3779B97F4A7C15) >> 32);
    uint64_t wrap = (uint64_t)(scratch->link_heads.size / SIZE(int64_t)) - 1;
    return (int64_t *)scratch->link_heads.data + (hash & wrap);
}

/* Adds a link to the hash, if there is one. A full hash is dropped, and a later despawn builds a
 * larger. */
static void add_link(struct ecs_scratch *scratch, uint64_t parent, int64_t child) {
    int64_t count = scratch->links.size / SIZE(link), chains = scratch->link_heads.size / SIZE(int64_t);
    if (count >= 2 * chains) scratch->link_heads.size = 0;
    if (!scratch->link_heads.size || parent == NO_PARENT) return;
    int64_t *head = chain_of(scratch, parent);
    ((link *)scratch->links.data)[count] = (link){parent, child, *head};
    scratch->links.size += SIZE(link);
    *head = count;
}

void add_links(ecs_world *world, const int64_t *children, int64_t count) {
    for (int64_t i = 0; world->scratch->link_heads.size && i < count; i++) {
        const ecs_slot *slot = ecs_living(world, children[i]);
        if (slot) add_link(world->scratch, parent_key(world->numbered[slot->table], slot->row), children[i]);
    }
}

static bool build_links(struct ecs_scratch *scratch) {
    int64_t rows = 0, chains = 16;
    for (const ecs_table *table = scratch->of_children; table; table = table->next_of_children) {
        rows += table->count;
    }
    while (chains < rows) chains *= 2;
    if (!reserve(&scratch->link_heads, chains * SIZE(int64_t)) || !reserve(&scratch->links, 2 * chains * SIZE(link))) {
        return false;
    }
    scratch->links.size = 0;
    scratch->link_heads.size = chains * SIZE(int64_t);
    memset(scratch->link_heads.data, -1, (size_t)scratch->link_heads.size);
    for (const ecs_table *table = scratch->of_children; table; table = table->next_of_children) {
        for (int64_t row = 0; row < table->count; row++) {
            if (ids_of(table)[row]) add_link(scratch, parent_key(table, row), ids_of(table)[row]);
        }
    }
    return true;
}

static ecs_slot *slot_of(const ecs_world *world, pick at) {
    return &world->slots[ids_of(world->numbered[at.key])[at.row] & SLOT_MASK];
}

/* Appends and marks an entity, if it is a living child of `parent` and is not marked yet. */
static bool add_child(ecs_world *world, uint64_t parent, int64_t child, selection *chosen) {
    struct ecs_scratch *scratch = world->scratch;
    ecs_slot *slot = ecs_living(world, child);
    if (!slot || slot->row < 0) return true;
    const ecs_table *table = world->numbered[slot->table];
    if (parent_key(table, slot->row) != parent) return true;
    int64_t size = (chosen->count + 1) * SIZE(pick);
    if (!reserve(&scratch->spare, size) || !reserve(&scratch->picks, size)) return false;
    chosen->picks = scratch->picks.data;
    chosen->picks[chosen->count++] = (pick){entity_key(table, slot->row), slot->row, slot->table};
    slot->row = ~slot->row;
    return true;
}

static bool add_hashed_children(ecs_world *world, uint64_t parent, selection *chosen) {
    const link *links = world->scratch->links.data;
    for (int64_t at = *chain_of(world->scratch, parent); at >= 0; at = links[at].next) {
        if (links[at].parent == parent && !add_child(world, parent, links[at].child, chosen)) return false;
    }
    return true;
}

static bool scan_rows(ecs_world *world, const ecs_table *table, int64_t first, int64_t end,
                      uint64_t parent, selection *chosen) {
    const int64_t *written = (const int64_t *)table->columns[ECS_CHILD_OF];
    int64_t name = (int64_t)(parent & (table->ordered ? UINT32_MAX : ~OUTSIDE_MATCHES));
    world->scratch->scanned += end - first;
    for (int64_t row = first; row < end; row++) {
        if (written[row] == name && !add_child(world, parent, ids_of(table)[row], chosen)) return false;
    }
    return true;
}

static bool add_scanned_children(ecs_world *world, uint64_t parent, selection *chosen) {
    struct ecs_scratch *scratch = world->scratch;
    bool in_match = !(parent & OUTSIDE_MATCHES), room = true;
    int64_t all_rows = 0;
    for (const ecs_table *table = scratch->of_children; room && table; table = table->next_of_children) {
        all_rows += table->count;
        scratch->scanned += SEARCH_COST;
        if (table->ordered != in_match) continue;
        if (in_match) {
            uint64_t match = parent >> 32;
            int64_t first = first_row_from(table, match << 32), end = first_row_from(table, (match + 1) << 32);
            room = scan_rows(world, table, first, end, parent, chosen);
        }
        room = room && scan_rows(world, table, in_match ? sorted_count(table) : 0, table->count, parent, chosen);
    }
    return room && (scratch->scanned <= HASH_COST * all_rows || build_links(scratch));
}

/* Appends and marks a parent's children that are not marked yet, oldest first. */
static bool add_children(ecs_world *world, uint64_t parent, selection *chosen) {
    struct ecs_scratch *scratch = world->scratch;
    int64_t first = chosen->count;
    bool room = (scratch->link_heads.size ? add_hashed_children : add_scanned_children)(world, parent, chosen);
    pick *children = chosen->picks + first;
    int64_t count = chosen->count - first;
    if (count > 1) sort_picks(children, count, scratch->spare.data);
    for (int64_t i = 0; i < count; i++) children[i].key = (uint64_t)children[i].index;
    return room;
}

/* Appends all descendants, breadth first. A chosen entity is marked by a negative row in its slot,
 * so a cycle ends the walk. */
bool add_descendants(ecs_world *world, selection *chosen) {
    if (world->scratch->link_heads.size && !world->scratch->links.size) return true;
    int64_t given = chosen->count;
    bool room = true;
    for (int64_t i = 0; i < given; i++) slot_of(world, chosen->picks[i])->row ^= -1;
    for (int64_t i = 0; room && i < chosen->count; i++) {
        pick at = chosen->picks[i];
        room = add_children(world, entity_key(world->numbered[at.key], at.row), chosen);
    }
    for (int64_t i = 0; i < chosen->count; i++) slot_of(world, chosen->picks[i])->row ^= -1;
    if (room && chosen->count > given) {
        chosen->one_table = chosen->run = false;
        group_by_table(world, chosen);
    }
    return room;
}

static int32_t next_serial_of(const ecs_world *world, int32_t match) {
    for (const ecs_table *table = world->scratch->of_matches; table; table = table->next_of_matches) {
        int64_t row = first_row_from(table, member_key((ecs_member){match, 0}));
        if (row < table->count && members_of(table)[row].match == match) {
            return matches_of(table)[row].next_serial;
        }
    }
    return 0;
}

/* Tells whether an entity's parent has lived and died. A serial or id that nobody has had is no
 * parent. */
bool is_orphan(const ecs_world *world, int64_t id) {
    const ecs_slot *slot = ecs_living(world, id);
    const ecs_table *table = slot ? world->numbered[slot->table] : NULL;
    if (!slot || parent_key(table, slot->row) == NO_PARENT) return false;
    int64_t parent = written_parent(table, slot->row);
    if (!table->ordered) return !ecs_living(world, parent) && was_given(world, parent);
    int32_t match = members_of(table)[slot->row].match;
    return !ecs_find(world, match, parent) && parent < next_serial_of(world, match);
}
