/* The natives by which a rule asks ecs/queries/c/memories.c what has changed. */
#include <string.h>

#include "../../queries/c/memories.h"
#include "index.h"

enum { QUERY, MEMORY_KIND };

static ecs_watch watch_of(const rule_word *links) {
    const rule_query *query = links[QUERY].pointer;
    return (ecs_watch){query->kinds[0], (int32_t)links[MEMORY_KIND].integer, true};
}

/* Scenery, and an entity that lacks the component, are neither added nor changed. */
static int is_new(rule_run *run, const rule_word *links, int64_t serial, bool by_value,
                  rule_word *out) {
    ecs_world *world = run->world;
    rule_query *query = links[QUERY].pointer;
    int fault = rule_index_rows(run, query);
    if (fault) return fault;
    int64_t place = rule_find(run, query, serial);
    bool changed = false;
    if (place >= query->first[0]) {
        const ecs_slot *slot = ecs_living(world, *(const int64_t *)query->rows[2 * place + 1]);
        ecs_watch watch = watch_of(links);
        if (ecs_find_changes(world, &watch, world->numbered[slot->table], slot->row, 1, by_value, &changed))
            return RULE_NO_MEMORY;
    }
    out->integer = changed;
    return RULE_OK;
}

int rule_watch_added(rule_run *run, const rule_word *links, const rule_word *in, rule_word *out) {
    return is_new(run, links, in->integer, false, out);
}

int rule_watch_changed(rule_run *run, const rule_word *links, const rule_word *in, rule_word *out) {
    return is_new(run, links, in->integer, true, out);
}

/* Each item is a serial and a record, which takes at least a byte, padded to 8 bytes. So an item is
 * a memory without its match, and each is made in the room that the memories were copied to. */
int rule_watch_removed(rule_run *run, const rule_word *links, const rule_word *in, rule_word *out) {
    (void)in;
    ecs_world *world = run->world;
    ecs_watch watch = watch_of(links);
    int64_t size = world->kinds[watch.kind].size, stride = 8 + (rule_max(size, 1) + 7) / 8 * 8;
    int64_t memory_size = world->kinds[watch.memory_kind].size;
    int64_t count = ecs_find_removed(world, &watch, run->match, NULL);
    if (count < 0) return RULE_NO_MEMORY;
    int fault = rule_burn(run, count);
    if (fault) return fault;
    char *items = run->allocate(run, count * memory_size);
    if (!items) return RULE_NO_MEMORY;
    ecs_find_removed(world, &watch, run->match, items);
    for (int64_t i = 0; i < count; i++)
        memmove(items + i * stride, items + i * memory_size + offsetof(ecs_memory, serial), 8 + (size_t)size);
    out[0].pointer = items;
    out[1].integer = count;
    return RULE_OK;
}

int rule_watch_remember(rule_run *run) {
    ecs_watch watch = watch_of(run->links);
    return ecs_remember(run->world, &watch, run->mask) ? RULE_NO_MEMORY : RULE_OK;
}
