/* The broadphase: the pairs that block each other, hold a body, and whose swept boxes meet. */
#include "step.h"

#include <stdio.h>

#include "sort.h"

enum { MOST_FOR_ALL_PAIRS = 32, MOST_PAIRS = 1000000 };

/* A pair's key holds the numbers of its shapes in the scene, the younger first. */
static inline void note(step *s, int32_t a, int32_t b) {
    assert(a >= 0 && a < b && b >= s->scene->scenery);
    uint64_t key = (uint64_t)b << 32 | (uint64_t)a;
    if (s->keys.count < MOST_PAIRS) list_append(&s->keys, sizeof key, &key);
    else s->keys.status = BC_TOO_MANY;
}

static uint64_t key_of(const void *key) { return *(const uint64_t *)key; }

/* Note a pair of the match's own colliders. a and b count from its first actor. */
static inline void note_dynamic(step *s, int32_t a, int32_t b) {
    const loaded_match *m = (loaded_match *)s->matches.items + s->matches.count - 1;
    const bc_shapes *shapes = &s->scene->shapes;
    if (actor_at(s, m->first + a)->role != DYNAMIC && actor_at(s, m->first + b)->role != DYNAMIC) return;
    a += s->scene->scenery;
    b += s->scene->scenery;
    if (shapes->kind[a] != BC_DISABLED && shapes->kind[b] != BC_DISABLED &&
        filters_block(shapes->filter + a, shapes->filter + b))
        note(s, a, b);
}

static void take_batch(pair_search *search) {
    step *s = (step *)search;
    for (const pair *p = search->pairs; p < search->pairs + search->count; p++)
        if (bounds_meet(search->boxes + p->a, search->boxes + p->b))
            note_dynamic(s, (int32_t)(p->a < p->b ? p->a : p->b), (int32_t)(p->a < p->b ? p->b : p->a));
    search->count = 0;
    if (s->keys.status) search->status = s->keys.status;
}

typedef struct { probe probe; step *step; int32_t shape; } scenery_probe;

static void note_scenery(probe *p, int32_t shape) {
    scenery_probe *own = (scenery_probe *)p;
    if (filters_block(p->filter, own->step->scene->shapes.filter + shape)) note(own->step, shape, own->shape);
}

static int find_keys(step *s, const loaded_match *m) {
    scene *in = s->scene;
    const bounds *boxes = (bounds *)s->boxes.items + m->first;
    int32_t count = m->end - m->first;
    scenery_probe p = {{.visit = note_scenery}, .step = s};
    list_reset(&s->keys);
    for (int32_t b = 0; b < count; b++) {
        p.shape = in->scenery + b;
        if (in->scenery && actor_at(s, m->first + b)->role == DYNAMIC && in->shapes.kind[p.shape] != BC_DISABLED) {
            p.probe.box = boxes[b];
            p.probe.filter = in->shapes.filter + p.shape;
            forest_search(&in->forest, BC_SHARED, &p.probe);
        }
        for (int32_t a = 0; count <= MOST_FOR_ALL_PAIRS && a < b; a++)
            if (bounds_meet(boxes + a, boxes + b)) note_dynamic(s, a, b);
    }
    if (count <= MOST_FOR_ALL_PAIRS) return s->keys.status;
    pair_search *search = &s->search;
    search->boxes = boxes;
    search->hulls = NULL;
    search->flush = take_batch;
    search->status = search->count = 0;
    list_reset(&search->stack);
    find_pairs(search, 0, (uint32_t)count);
    take_batch(search);
    return search->status;
}

int find_neighbours(step *s, loaded_match *m) {
    int status = find_keys(s, m);
    if (status == BC_TOO_MANY) {
        snprintf(s->run->message, sizeof s->run->message,
                 "more than %d pairs of colliders are near each other in match %d; are many in one place?",
                 MOST_PAIRS, (int)m->match);
        return RULE_REFUSED;
    }
    const uint64_t *keys = s->keys.items;
    actor_pair *pairs = list_room(list_reset(&s->pairs), sizeof *pairs, s->keys.count + 1);
    if (status || !pairs ||
        !sort_by_key(s->keys.items, (size_t)s->keys.count, sizeof *keys, key_of, list_reset(&s->scratch)))
        return RULE_NO_MEMORY;
    int32_t scenery = s->scene->scenery, last_added = -1;
    for (; s->pairs.count < s->keys.count; keys++) {
        assert(!s->pairs.count || keys[-1] < keys[0]);
        int32_t a = (int32_t)(*keys & UINT32_MAX), b = (int32_t)(*keys >> 32);
        if (a < scenery && a != last_added && (status = add_actor(s, m->match, last_added = a))) return status;
        a = a < scenery ? (int32_t)s->actors.count - 1 : m->first + a - scenery;
        pairs[s->pairs.count++] = (actor_pair){a, m->first + b - scenery};
    }
    return RULE_OK;
}
