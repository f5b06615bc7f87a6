/* The broadphase: the pairs that block each other, hold a body, and whose swept boxes meet.
 *
 * A large match keeps the pairs of boxes that are a little too large. For as long as each actor stays
 * within its box, the true pairs are among those candidates, and no search is needed. */
#include <stdio.h>
#include <stdlib.h>

#include "step.h"

/* After candidates that lasted under LEAST_USES ticks, the boxes get no padding for a while. */
enum { MOST_FOR_ALL_PAIRS = 32, LEAST_USES = 2, TICKS_UNPADDED = 16 };
/* The padding, as a share of an actor's least size. */
#define PADDING 0.25f

/* What decides whether two actors whose boxes meet are a pair. */
typedef struct { uint32_t channel, block; bool dynamic, near_scenery; } traits;

typedef struct pair_cache {
    bc_list boxes, traits; /* by actor, from the match's first */
    bc_list keys;          /* the candidates in order. Each holds its two actors, the younger first. */
    uint64_t scenery_version;
    int32_t level, uses, unpadded;
    bool holds;
} pair_cache;

void free_pair_cache(pair_cache *cache) {
    if (!cache) return;
    free(cache->boxes.items);
    free(cache->traits.items);
    free(cache->keys.items);
    free(cache);
}

static inline bool still_holds(const step *s, const loaded_match *m, const pair_cache *cache) {
    if (!cache->holds || cache->boxes.count != m->end - m->first || cache->level != s->scene->forest.level ||
        cache->scenery_version != s->scene->scenery_version)
        return false;
    const bounds *box = cache->boxes.items;
    const traits *own = cache->traits.items;
    for (const actor *a = actor_at(s, m->first), *end = actor_at(s, m->end); a < end; a++, box++, own++) {
        bool same = (a->channel == own->channel) & (a->block == own->block) & ((a->role == DYNAMIC) == own->dynamic);
        for (int k = 0; k < 3; k++) same &= (a->box.low[k] >= box->low[k]) & (a->box.high[k] <= box->high[k]);
        if (!same) return false;
    }
    return true;
}

static void take_batch(pair_search *search) {
    step *s = (step *)search;
    pair_cache *cache = cache_of(s, s->run->match)->pairs;
    const traits *all = cache->traits.items;
    uint64_t *keys = list_room(&cache->keys, sizeof *keys, search->count + 1), *next = keys;
    for (const pair *p = search->pairs; keys && p < search->pairs + search->count; p++) {
        const traits *a = all + p->a, *b = all + p->b;
        *next = p->a < p->b ? (uint64_t)p->b << 32 | p->a : (uint64_t)p->a << 32 | p->b;
        next += bounds_meet(search->boxes + p->a, search->boxes + p->b) & (a->dynamic | b->dynamic) &
                (((a->block & b->channel) | (b->block & a->channel)) != 0);
    }
    search->count = 0;
    if (keys) cache->keys.count += next - keys;
    if (!keys || cache->keys.count > MOST_PAIRS) search->status = keys ? BC_TOO_MANY : BC_NO_MEMORY;
}

/* A search of the scenery, which lists the shapes that block an actor in s->keys. */
typedef struct { probe probe; step *step; } scenery_probe;

static void note_scenery(probe *p, int32_t shape) {
    step *s = ((scenery_probe *)p)->step;
    uint64_t key = (uint64_t)shape;
    if (filters_block(p->filter, s->scene->shapes.filter + shape)) list_append(&s->keys, sizeof key, &key);
}

static inline int64_t search_scenery(step *s, const actor *a, const bounds *box) {
    if (a->role != DYNAMIC || !s->scene->scenery) return 0;
    scenery_probe p;
    p.probe.box = *box;
    p.probe.moving = false;
    p.probe.filter = &(bc_filter){a->channel, 0, a->block};
    p.probe.visit = note_scenery;
    p.step = s;
    s->keys.count = 0;
    forest_search(&s->scene->forest, BC_SHARED, &p.probe);
    return s->keys.count;
}

static int find_candidates(step *s, const loaded_match *m, pair_cache *cache, float padding) {
    int32_t count = m->end - m->first;
    bounds *boxes = list_room(list_reset(&cache->boxes), sizeof *boxes, count);
    traits *all = list_room(list_reset(&cache->traits), sizeof *all, count);
    if (!boxes || !all) return BC_NO_MEMORY;
    for (int32_t i = 0; i < count; i++) {
        const actor *a = actor_at(s, m->first + i);
        float more = a->role == FIXED ? 0 : padding * a->size;
        for (int k = 0; k < 3; k++) {
            boxes[i].low[k] = a->box.low[k] - more;
            boxes[i].high[k] = a->box.high[k] + more;
        }
        all[i] = (traits){a->channel, a->block, a->role == DYNAMIC, !padding || search_scenery(s, a, boxes + i)};
    }
    list_reset(&cache->keys);
    int status = search_pairs(s, boxes, count, take_batch);
    if (status == BC_TOO_MANY && padding) return find_candidates(s, m, cache, 0);
    if (status) return status;
    if (s->keys.status || !sort_keys(s, &cache->keys)) return BC_NO_MEMORY;
    cache->boxes.count = count;
    cache->level = s->scene->forest.level;
    cache->scenery_version = s->scene->scenery_version;
    cache->holds = padding > 0;
    cache->uses = 0;
    return BC_OK;
}

static int refresh_candidates(step *s, const loaded_match *m) {
    match_cache *kept = cache_of(s, m->match);
    if (!kept->pairs) kept->pairs = calloc(1, sizeof *kept->pairs);
    pair_cache *cache = kept->pairs;
    if (!cache) return BC_NO_MEMORY;
    if (still_holds(s, m, cache)) {
        cache->uses += cache->uses < LEAST_USES;
        return BC_OK;
    }
    if (cache->holds && cache->uses < LEAST_USES) cache->unpadded = TICKS_UNPADDED;
    else if (cache->unpadded) cache->unpadded--;
    cache->holds = false;
    return find_candidates(s, m, cache, cache->unpadded ? 0 : PADDING);
}

static inline void add_pair(step *s, loaded_match *m, int32_t a, int32_t b) {
    actor *older = actor_at(s, a);
    const actor *younger = actor_at(s, b);
    if ((older->is_part | younger->is_part) && owner_of(s, older) == owner_of(s, younger)) return;
    older->last_neighbour = b;
    m->planar &= older->plane == younger->plane;
    list_append(&s->pairs, sizeof(actor_pair), &(actor_pair){a, b});
}

static int add_scenery_pairs(step *s, loaded_match *m, int32_t b, int64_t *last_added) {
    int64_t count = search_scenery(s, actor_at(s, b), &actor_at(s, b)->box);
    const uint64_t *shapes = s->keys.items;
    if (s->keys.status || (count && !sort_keys(s, &s->keys))) return RULE_NO_MEMORY;
    for (int64_t i = 0; i < count; i++) {
        int fault = (int64_t)shapes[i] == *last_added ? RULE_OK : add_scenery(s, m->match, (int32_t)shapes[i]);
        if (fault) return fault;
        *last_added = (int64_t)shapes[i];
        add_pair(s, m, (int32_t)s->actors.count - 1, b);
    }
    return RULE_OK;
}

int find_neighbours(step *s, loaded_match *m) {
    list_reset(&s->pairs);
    list_reset(&s->keys);
    bool few = m->end - m->first <= MOST_FOR_ALL_PAIRS;
    int status = few ? BC_OK : refresh_candidates(s, m);
    if (status == BC_NO_MEMORY) return RULE_NO_MEMORY;
    const pair_cache *cache = few ? NULL : cache_of(s, m->match)->pairs;
    int64_t next = 0, last_added = NOBODY;
    m->planar = true;
    for (int32_t b = m->first; !status && b < m->end; b++) {
        if (few || ((traits *)cache->traits.items)[b - m->first].near_scenery) {
            int fault = add_scenery_pairs(s, m, b, &last_added);
            if (fault) return fault;
        }
        const actor *younger = actor_at(s, b);
        m->planar &= younger->role == FIXED || !isnan(younger->plane);
        for (int32_t a = m->first; few && a < b; a++) {
            const actor *older = actor_at(s, a);
            if (bounds_meet(&older->box, &younger->box) && (older->role == DYNAMIC || younger->role == DYNAMIC) &&
                actors_block(older, younger))
                add_pair(s, m, a, b);
        }
        const uint64_t *keys = few ? NULL : cache->keys.items;
        for (; !few && next < cache->keys.count && (int32_t)(keys[next] >> 32) == b - m->first; next++) {
            int32_t a = m->first + (int32_t)(keys[next] & UINT32_MAX);
            if (bounds_meet(&actor_at(s, a)->box, &younger->box)) add_pair(s, m, a, b);
        }
        if (s->pairs.count > MOST_PAIRS) status = BC_TOO_MANY;
    }
    if (!status) return s->pairs.status ? RULE_NO_MEMORY : RULE_OK;
    snprintf(s->run->message, sizeof s->run->message,
             "more than %d pairs of colliders are near each other in match %d; are many in one place?", MOST_PAIRS,
             (int)m->match);
    return RULE_REFUSED;
}
