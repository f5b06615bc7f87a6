/* Contacts: among one set of shapes, and between probes and a set. */
#include <stdlib.h>

#include "sort.h"

typedef struct {
    probe probe; /* first, so that a visitor can cast it to the whole struct */
    const bc_shapes *shapes, *probes;
    const bc_ignore *ignore;
    bc_list *found;
} probe_tests;

static void test_pair(const bc_shapes *shapes, int32_t one, int32_t other, bc_list *found) {
    assert(one != other);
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
    const contact_search *t = (contact_search *)s;
    const bc_filter *filter = t->shapes->filter;
    uint8_t verdicts[BATCH]; /* 0 for a pair that is dropped, or else its kinds plus one */
    for (int i = 0; i < s->count; i++) {
        const hull *a = s->hulls + s->pairs[i].a, *b = s->hulls + s->pairs[i].b;
        bool wanted = !filter || filters_meet(filter + a->shape, filter + b->shape);
        verdicts[i] = (uint8_t)((wanted && hulls_meet(a, b)) * (1 + BC_KINDS * a->kind + b->kind));
    }
    enum { PAIRINGS = BC_KINDS * BC_KINDS };
    uint16_t kept[BATCH], by_kinds[PAIRINGS][BATCH], counts[PAIRINGS] = {0}, left = 0;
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
        assert(kinds >= 0 && kinds < PAIRINGS);
        by_kinds[kinds][counts[kinds]++] = kept[i];
    }
    for (int kinds = 0; kinds < PAIRINGS; kinds++) {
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

static uint64_t contact_key(const void *item) {
    const bc_contact *contact = item;
    return (uint64_t)contact->a << 32 | (uint64_t)contact->b;
}

/* For assertions. */
static inline bool each_pair_once(const bc_list *sorted) {
    const bc_contact *contacts = sorted->items;
    for (int64_t i = 1; i < sorted->count; i++)
        if (contact_key(contacts + i - 1) >= contact_key(contacts + i)) return false;
    return true;
}

static int sort_contacts(bc_list *found, bc_list *scratch) {
    if (found->status == BC_OK && !sort_by_key(found->items, (size_t)found->count,
                                               sizeof(bc_contact), contact_key, scratch))
        found->status = BC_NO_MEMORY;
    assert(found->status != BC_OK || each_pair_once(found));
    return found->status;
}

static void search_shared(forest *f, const bounds *boxes, uint32_t count, bc_list *found) {
    const bc_shapes *shapes = f->shapes;
    probe_tests t; /* Only the fields in use are set: gcc clears a whole struct with a slow `rep stos`. */
    t.probe.moving = false;
    t.probe.direction = v_make(0, 0, 0);
    t.probe.visit = test_shared;
    t.shapes = shapes;
    t.found = found;
    for (uint32_t i = 0; f->shape_count && i < count && found->status == BC_OK; i++) {
        t.probe.box = boxes[i];
        t.probe.filter = shapes->filter ? shapes->filter + boxes[i].shape : NULL;
        forest_search(f, BC_SHARED, &t.probe);
    }
}

/* Find the contacts of the shapes that follow the forest's groups: each within its own group if
 * `grouped`, and otherwise as one group. */
static int search_many(contact_search *c, forest *f, bool grouped, bc_list *found) {
    const bc_shapes *shapes = c->shapes = f->shapes;
    int64_t count = shapes->count - f->shape_count;
    /* One block, which glibc keeps for the next call. It would give two smaller ones back to the system,
     * and every call would pay to fault them in. The hulls start on a cache line. */
    int64_t size = (count + 1) * (int64_t)(sizeof(hull) + sizeof(bounds));
    char *block = list_room(list_limited(&c->scratch, size), 1, size);
    if (!block) return found->status = BC_NO_MEMORY;
    hull *hulls = (hull *)(block + sizeof(hull) - (uintptr_t)block % sizeof(hull));
    bounds *boxes = (bounds *)(hulls + count);
    assert((char *)(boxes + count) <= block + size && c->pairs.count == 0);
    pair_search *s = &c->pairs;
    c->found = found;
    s->boxes = boxes;
    s->hulls = hulls;
    s->flush = test_batch;
    s->status = BC_OK;
    list_reset(&s->stack);

    uint32_t used = 0;
    for (int32_t i = f->shape_count; i < shapes->count && s->status == BC_OK;) {
        uint32_t first = used;
        for (int32_t end = grouped ? group_end(shapes, i) : shapes->count; i < end; i++) {
            int32_t shape = grouped ? shapes->by_group[i] : i;
            if (shapes->kind[shape] == BC_DISABLED) continue;
            outline_shape(shapes, shape, boxes + used, hulls + used);
            used++;
        }
        find_pairs(s, first, used);
    }
    search_shared(f, boxes, used, found);
    test_batch(s);
    found->status = s->status;
    return sort_contacts(found, list_reset(&c->scratch));
}

void contact_search_close(contact_search *c) {
    free(c->pairs.stack.items);
    free(c->scratch.items);
}

int bc_contacts(const bc_shapes *shapes, bc_list *found) {
    if (!shapes->count) return BC_OK;
    int32_t shared = shapes->group[shapes->by_group[0]] == BC_SHARED ? group_end(shapes, 0) : 0;
    contact_search c = {.shapes = shapes};
    forest f;
    bool opened = forest_open(&f, shapes, shared);
    if (opened) forest_set_groups(&f, 0, shared);
    found->status = opened ? search_many(&c, &f, true, found) : BC_NO_MEMORY;
    forest_close(&f);
    contact_search_close(&c);
    return found->status;
}

/* A few shapes are tested pair by pair, since hulls and batches would cost more than they save. */
int dynamic_contacts(contact_search *c, forest *f, bc_list *found) {
    const bc_shapes *shapes = f->shapes;
    if (shapes->count - f->shape_count > FEW_BOXES) return search_many(c, f, false, found);
    bounds boxes[FEW_BOXES];
    uint32_t used = 0;
    for (int32_t shape = f->shape_count; shape < shapes->count; shape++)
        if (shapes->kind[shape] != BC_DISABLED) bound_shape(shapes, shape, boxes + used++);
    if (used == 0) return BC_OK;
    search_shared(f, boxes, used, found);
    for (const bounds *a = boxes; a < boxes + used; a++)
        for (const bounds *b = a + 1; b < boxes + used; b++)
            if (filters_meet(shapes->filter + a->shape, shapes->filter + b->shape) &&
                bounds_meet(a, b))
                test_pair(shapes, a->shape, b->shape, found);
    return found->count < 2 ? found->status : sort_contacts(found, list_reset(&c->scratch));
}

int probe_contacts(forest *f, const bc_shapes *probes, const bc_ignore *ignore, bc_list *found,
                   bc_list *scratch) {
    probe_tests t = {{.visit = test_probe}, f->shapes, probes, ignore, found};
    for (int32_t i = 0; i < probes->count && found->status == BC_OK; i++) {
        bound_shape(probes, i, &t.probe.box);
        t.probe.filter = probes->filter ? probes->filter + i : NULL;
        forest_search_with_shared(f, probes->group[i], &t.probe);
    }
    return sort_contacts(found, scratch);
}

int bc_overlaps(const bc_shapes *shapes, const bc_shapes *probes, const bc_ignore *ignore,
                bc_list *found) {
    forest temporary, *f = forest_for(shapes, &temporary);
    if (!f) return found->status = BC_NO_MEMORY;
    bc_list scratch = {.limit = INT64_MAX};
    probe_contacts(f, probes, ignore, found, &scratch);
    if (f == &temporary) forest_close(f);
    free(scratch.items);
    return found->status;
}
