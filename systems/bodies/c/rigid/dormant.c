/* Makes sleeping islands dormant, and checks that they may stay so. dormant.h says why. */
#include "dormant.h"

#include <stdlib.h>

#include "warm_starts.h"

/* Sleepers are made dormant from FEWEST_DORMANT on. If they stay so for under LEAST_USES ticks, the next try waits. */
enum { FEWEST_DORMANT = 4, LEAST_USES = 4, TICKS_TO_WAIT = 16 };

/* Some rows of one column, whose copy follows the previous span's. */
typedef struct { const ecs_table *table; int32_t kind, size; int64_t row, count; } span;

enum { DORMANT_LISTS = 9 };
static void lists_of(dormant *d, bc_list *lists[DORMANT_LISTS]) {
    bc_list *all[DORMANT_LISTS] = {&d->colliders.list, &d->joints.list, &d->watched.list, &d->spans, &d->copy,
                                   &d->pairs, &d->boxes, &d->filters, &d->nodes};
    memcpy(lists, all, sizeof all);
}

void free_dormant(dormant *d) {
    bc_list *lists[DORMANT_LISTS];
    if (!d) return;
    lists_of(d, lists);
    for (int i = 0; i < DORMANT_LISTS; i++) free(lists[i]->items);
    free(d);
}

void drop_dormant(dormant *d) {
    d->holds = false;
    d->wait = d->uses < LEAST_USES ? TICKS_TO_WAIT : 0;
}

static void note_setting(const step *s, dormant *d) {
    d->setting.dt = s->dt;
    memcpy(d->setting.gravity, s->gravity.e, sizeof d->setting.gravity);
    d->setting.scenery_version = s->scene->scenery_version;
    d->setting.level = s->scene->forest.level;
    d->setting.sleeps = s->sleeps;
}

static inline const char *bytes_of(const span *each) {
    return each->table->columns[each->kind] + each->row * each->size;
}

dormant *unchanged_dormant(step *s, int32_t match) {
    dormant *d = cache_of(s, match)->dormant;
    if (!d || !d->holds) return NULL;
    char before[sizeof d->setting];
    memcpy(before, &d->setting, sizeof before);
    note_setting(s, d);
    bool same = !memcmp(before, &d->setting, sizeof before);
    const char *copy = d->copy.items;
    for (const span *each = d->spans.items, *end = each + d->spans.count; same && each < end; each++) {
        size_t size = (size_t)(each->count * each->size);
        same = each->row + each->count <= each->table->count && !memcmp(bytes_of(each), copy, size);
        copy += size;
    }
    if (!same) {
        drop_dormant(d);
        return NULL;
    }
    d->uses += d->uses < LEAST_USES;
    d->colliders.next = d->joints.next = d->watched.next = d->next_pair = 0;
    return d;
}

static int compare_names(const void *one, const void *other) {
    int64_t a = *(const int64_t *)one, b = *(const int64_t *)other;
    return (a > b) - (a < b);
}

bool is_dormant(const step *s, int64_t name) {
    const bc_list *names = s->dormant ? &s->dormant->colliders.list : NULL;
    return names && bsearch(&name, names->items, (size_t)names->count, sizeof name, compare_names);
}

typedef struct { probe probe; const bc_filter *filters; bool found; } dormant_probe;

static void note_blocker(probe *p, int32_t shape) {
    dormant_probe *own = (dormant_probe *)p;
    own->found |= filters_block(p->filter, own->filters + shape);
}

bool disturbs_dormant(const step *s, const loaded_match *m) {
    bc_filter filter;
    dormant_probe p = {{.filter = &filter, .visit = note_blocker}, s->dormant->filters.items, false};
    for (const actor *a = actor_at(s, m->first); !p.found && a < actor_at(s, m->end); a++) {
        filter = (bc_filter){a->channel, 0, a->block};
        p.probe.box = a->box;
        if (!a->watched) tree_search(&s->dormant->tree, &p.probe);
    }
    /* A fast hit makes continuous.c sweep bodies against each other, and the sleepers must be among them. */
    const actor_pair *pairs = s->pairs.items;
    for (int64_t i = 0; !p.found && i < s->pairs.count; i++) {
        const actor *a = actor_at(s, pairs[i].a), *b = actor_at(s, pairs[i].b);
        p.found = v_sum(v_abs(v_sub(a->travel, b->travel))) > 0.499 * smaller_of(a, b)->size;
    }
    return p.found || s->pairs.count + s->dormant->pairs.count >= MOST_PAIRS;
}

int carry_dormant(step *s, int64_t a, int64_t b) {
    dormant *d = s->dormant;
    const named_pair *pairs = d->pairs.items;
    /* The warm starts are mostly those of the pairs, one after another, and go in runs that fit in the cache. */
    enum { LONGEST_RUN = 128 };
    for (; dormant_comes_first(d, a, b); d->next_pair++) {
        int64_t first = find_warm_start(s, pairs[d->next_pair].a, pairs[d->next_pair].b);
        if (first == NOBODY) continue;
        int64_t count = 1, next = d->next_pair + 1;
        const int64_t most = s->old_end - first < LONGEST_RUN ? s->old_end - first : LONGEST_RUN, end = d->pairs.count;
        for (const warm_start *old = s->old + first + 1; count < most && next < end && pairs[next].b < b; next++) {
            bool same = old->b == pairs[next].b && old->a == pairs[next].a;
            if (!same && old->b <= pairs[next].b) break;
            count += same;
            old += same;
        }
        d->next_pair = next - 1;
        s->old_first = first + count;
        if (!carry_warm_starts(s, first, count)) return RULE_NO_MEMORY;
    }
    return RULE_OK;
}

/* Add an entity's table and row to s->keys. Scenery never changes, and needs no watching. */
static void watch(step *s, int64_t id) {
    const ecs_world *world = s->run->world;
    const ecs_slot *slot = world->slots + (id & ((INT64_C(1) << ECS_SLOT_BITS) - 1));
    uint64_t key = (uint64_t)slot->table << 32 | (uint32_t)slot->row;
    if (!world->numbered[slot->table]->scenery) list_append(&s->keys, sizeof key, &key);
}

/* Copy each column that `simulate` reads, for each run of rows in s->keys. */
static bool copy_watched_rows(step *s, dormant *d) {
    const ecs_world *world = s->run->world;
    const rule_word *links = s->run->links;
    int32_t kinds[JOINT_KIND] = {ECS_ENTITY, ECS_MEMBER, ECS_CHILD_OF}, kind_count = 3;
    for (int i = POSITION_KIND; i <= JOINT_KIND; i = i == ENTITY_LINKS - 1 ? LOCAL_KIND : i + 1)
        kinds[kind_count++] = (int32_t)links[i].integer;
    const uint64_t *keys = s->keys.items;
    if (!sort_keys(s, &s->keys)) return false;
    for (int64_t first = 0, end = 1; first < s->keys.count; first = end++) {
        while (end < s->keys.count && keys[end] <= keys[end - 1] + 1) end++;
        span run = {world->numbered[keys[first] >> 32], .row = (uint32_t)keys[first],
                    .count = (int64_t)(keys[end - 1] - keys[first]) + 1};
        for (int32_t k = 0; k < kind_count; k++) {
            if (!ecs_column(run.table, kinds[k])) continue;
            run.kind = kinds[k];
            run.size = world->kinds[run.kind].size;
            char *room = list_room(&d->copy, 1, run.count * run.size);
            if (!room) return false;
            memcpy(room, bytes_of(&run), (size_t)(run.count * run.size));
            d->copy.count += run.count * run.size;
            list_append(&d->spans, sizeof run, &run);
        }
    }
    return true;
}

static inline bool is_asleep(const step *s, int32_t index) {
    return index != NOBODY && actor_at(s, index)->sleep_state == ASLEEP;
}

static void list_dormant(step *s, const loaded_match *m, dormant *d) {
    const actor_pair *pairs = s->pairs.items;
    for (int64_t i = 0; i < s->pairs.count; i++) {
        if (!is_asleep(s, pairs[i].a) && !is_asleep(s, pairs[i].b)) continue;
        actor *a = actor_at(s, pairs[i].a), *b = actor_at(s, pairs[i].b);
        list_append(&d->pairs, sizeof(named_pair), &(named_pair){a->name, b->name});
        a->watched = b->watched = owner_of(s, a)->watched = owner_of(s, b)->watched = true;
    }
    for (const loaded_joint *l = joint_at(s, m->first_joint); l < joint_at(s, (int32_t)s->loaded_joints.count); l++) {
        if (!is_asleep(s, l->ends[0].actor) && !is_asleep(s, l->ends[1].actor)) continue;
        list_append(&d->joints.list, sizeof l->name, &l->name);
        watch(s, l->id);
        for (int i = 0; i < 2; i++) {
            watch(s, l->ends[i].id);
            if (l->ends[i].actor != NOBODY) watch(s, *actor_at(s, l->ends[i].actor)->collider->id);
        }
    }
    for (int32_t i = m->first; i < m->end; i++) {
        const actor *a = actor_at(s, i);
        bool asleep = is_asleep(s, i);
        if (!asleep && !a->watched && !is_asleep(s, a->ground)) continue;
        watch(s, *a->collider->id);
        list_append(asleep ? &d->colliders.list : &d->watched.list, sizeof a->name, &a->name);
        if (!asleep) continue;
        bounds box = a->box;
        box.shape = (int32_t)d->boxes.count;
        list_append(&d->boxes, sizeof box, &box);
        list_append(&d->filters, sizeof(bc_filter), &(bc_filter){a->channel, 0, a->block});
    }
}

int note_dormant(step *s, const loaded_match *m) {
    int32_t sleepers = 0;
    for (int32_t i = m->first; i < m->end; i++) sleepers += is_asleep(s, i);
    if (sleepers < FEWEST_DORMANT) return RULE_OK;
    if (s->dormant) { /* Once enough others sleep, the next tick loads all, and makes them dormant together. */
        if (sleepers * 8 >= s->dormant->colliders.list.count) s->dormant->holds = false;
        return RULE_OK;
    }
    match_cache *kept = cache_of(s, m->match);
    if (!kept->dormant) kept->dormant = calloc(1, sizeof *kept->dormant);
    dormant *d = kept->dormant;
    if (!d) return RULE_NO_MEMORY;
    if (d->wait) {
        d->wait--;
        return RULE_OK;
    }
    bc_list *lists[DORMANT_LISTS];
    lists_of(d, lists);
    for (int i = 0; i < DORMANT_LISTS; i++) list_reset(lists[i]);
    list_reset(&s->keys);
    list_dormant(s, m, d);
    if (!copy_watched_rows(s, d) || !list_room(&d->nodes, sizeof(tree_node), 2 * (int64_t)sleepers))
        return RULE_NO_MEMORY;
    for (int i = 0; i < DORMANT_LISTS; i++)
        if (lists[i]->status) return RULE_NO_MEMORY;
    d->tree = (tree){d->boxes.items, d->nodes.items, d->filters.items, .box_count = sleepers};
    tree_build(&d->tree);
    note_setting(s, d);
    d->holds = true;
    d->uses = 0;
    return RULE_OK;
}
