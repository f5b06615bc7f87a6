/* Contacts: among one set of shapes, and between probes and a set. */
#include <stdlib.h>

#include "broadphase.h"

typedef struct {
    pair_search search; /* first, so that `flush` can get from it to the rest */
    const bc_shapes *shapes;
    bc_list *found;
} pair_tests;

typedef struct {
    probe probe; /* first, so that a visitor can get from it to the rest */
    const bc_shapes *shapes, *probes;
    const bc_ignore *ignore;
    bc_list *found;
} probe_tests;

static void test_pair(const bc_shapes *shapes, int32_t one, int32_t other, bc_list *found) {
    bc_contact contact = {.a = one < other ? one : other, .b = one < other ? other : one};
    if (shapes_touch(shapes, contact.a, shapes, contact.b, &contact))
        list_append(found, sizeof contact, &contact);
}

static inline void prefetch_shape(const bc_shapes *shapes, size_t index) {
    prefetch(shapes->kind + index);
    prefetch(shapes->size + 3 * index);
    prefetch(shapes->position + 3 * index);
    prefetch(shapes->rotation + 4 * index);
}

/* Drop the pairs that filters or hulls rule out. Test the rest kind by kind, so that the
 * processor can predict the narrowphase's branches. */
static void test_batch(pair_search *s) {
    const pair_tests *t = (pair_tests *)s;
    const bc_filter *filter = t->shapes->filter;
    uint8_t verdicts[BATCH]; /* 0 for a pair that is dropped, or else its kinds plus one */
    for (int i = 0; i < s->count; i++) {
        const hull *a = s->hulls + s->pairs[i].a, *b = s->hulls + s->pairs[i].b;
        bool wanted = !filter || filters_meet(filter + a->shape, filter + b->shape);
        verdicts[i] = (uint8_t)((wanted && hulls_meet(a, b)) * (1 + 3 * a->kind + b->kind));
    }
    uint16_t kept[BATCH], by_kinds[9][BATCH], counts[9] = {0}, left = 0;
    for (uint16_t i = 0; i < s->count; i++) {
        kept[left] = i;
        left = (uint16_t)(left + (verdicts[i] != 0));
    }
    for (int i = 0; i < left; i++) {
        pair *each = s->pairs + kept[i];
        *each = (pair){(uint32_t)s->hulls[each->a].shape, (uint32_t)s->hulls[each->b].shape};
        prefetch_shape(t->shapes, each->a);
        prefetch_shape(t->shapes, each->b);
        int kinds = verdicts[kept[i]] - 1;
        by_kinds[kinds][counts[kinds]++] = kept[i];
    }
    for (int kinds = 0; kinds < 9; kinds++) {
        for (int i = 0; i < counts[kinds]; i++) {
            pair each = s->pairs[by_kinds[kinds][i]];
            test_pair(t->shapes, (int32_t)each.a, (int32_t)each.b, t->found);
        }
    }
    s->count = 0;
    if (s->status == BC_OK) s->status = t->found->status;
}

static void test_shared(probe *p, int32_t shape) {
    const probe_tests *t = (probe_tests *)p;
    test_pair(t->shapes, p->box.shape, shape, t->found);
}

static void test_probe(probe *p, int32_t shape) {
    const probe_tests *t = (probe_tests *)p;
    bc_contact contact = {.a = p->box.shape, .b = shape};
    if (!is_ignored(t->ignore, contact.a, shape) &&
        shapes_touch(t->probes, contact.a, t->shapes, shape, &contact))
        list_append(t->found, sizeof contact, &contact);
}

int bc_contacts(const bc_shapes *shapes, bc_list *found) {
    if (!shapes->count) return BC_OK;
    int32_t shared = shapes->group[shapes->by_group[0]] == BC_SHARED ? group_end(shapes, 0) : 0;
    /* One block, which glibc keeps for the next call. It gave two smaller ones back to the system,
     * and every call then paid to fault them in. The hulls start on a cache line. */
    char *block = malloc(((size_t)shapes->count + 1) * (sizeof(hull) + sizeof(bounds)));
    if (!block) return found->status = BC_NO_MEMORY;
    hull *hulls = (hull *)(block + sizeof(hull) - (uintptr_t)block % sizeof(hull));
    bounds *boxes = (bounds *)(hulls + shapes->count);
    pair_tests pairs = {{boxes, hulls, test_batch, .stack.limit = INT64_MAX}, shapes, found};
    probe_tests t = {{.visit = test_shared}, shapes, shapes, NULL, found};
    pair_search *s = &pairs.search;
    forest scenery;
    if (!forest_open(&scenery, shapes, shared)) s->status = BC_NO_MEMORY;

    uint32_t used = 0;
    for (int32_t i = shared; i < shapes->count && s->status == BC_OK && found->status == BC_OK;) {
        uint32_t first = used;
        for (int32_t end = group_end(shapes, i); i < end; i++) {
            int32_t shape = shapes->by_group[i];
            if (shapes->kind[shape] == BC_DISABLED) continue;
            outline_shape(shapes, shape, boxes + used, hulls + used);
            used++;
        }
        find_pairs(s, first, used);
    }
    for (uint32_t i = 0; shared && i < used && found->status == BC_OK; i++) {
        t.probe.box = boxes[i];
        t.probe.filter = shapes->filter ? shapes->filter + boxes[i].shape : NULL;
        forest_search(&scenery, BC_SHARED, &t.probe);
    }
    test_batch(s);
    found->status = s->status;
    forest_close(&scenery);
    free(s->stack.items);
    free(block);
    return sort_contacts(found, shapes->count);
}

int bc_overlaps(const bc_shapes *shapes, const bc_shapes *probes, const bc_ignore *ignore,
                bc_list *found) {
    forest f;
    probe_tests t = {{.visit = test_probe}, shapes, probes, ignore, found};
    if (!forest_open(&f, shapes, shapes->count)) found->status = BC_NO_MEMORY;
    for (int32_t i = 0; i < probes->count && found->status == BC_OK; i++) {
        hull unused;
        outline_shape(probes, i, &t.probe.box, &unused);
        t.probe.filter = probes->filter ? probes->filter + i : NULL;
        forest_search_with_shared(&f, probes->group[i], &t.probe);
    }
    forest_close(&f);
    return sort_contacts(found, shapes->count > probes->count ? shapes->count : probes->count);
}
