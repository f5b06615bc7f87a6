/* Contacts: among one set of shapes, and between probes and a set. */
#include <stdlib.h>

#include "broadphase.h"

typedef struct {
    probe probe; /* first, so that a visitor can get from it to the rest */
    const bc_shapes *shapes, *probes;
    const bc_ignore *ignore;
    int32_t index;
    bc_list *found;
} contact_search;

static bool test_pair(void *context, int32_t one, int32_t other) {
    const contact_search *s = context;
    const bc_filter *filter = s->shapes->filter;
    bc_contact contact = {.a = one < other ? one : other, .b = one < other ? other : one};
    if ((!filter || filters_meet(filter + one, filter + other)) &&
        shapes_touch(s->shapes, contact.a, s->shapes, contact.b, &contact))
        list_append(s->found, sizeof contact, &contact);
    return s->found->status == BC_OK;
}

static void test_shared(probe *p, int32_t shape) {
    test_pair(p, ((contact_search *)p)->index, shape);
}

static void test_probe(probe *p, int32_t shape) {
    const contact_search *s = (contact_search *)p;
    bc_contact contact = {.a = s->index, .b = shape};
    if (!is_ignored(s->ignore, s->index, shape) &&
        shapes_touch(s->probes, s->index, s->shapes, shape, &contact))
        list_append(s->found, sizeof contact, &contact);
}

static void aim(contact_search *s, const bounds *box) {
    s->index = box->shape;
    s->probe.origin = v_mul(v_add(v_load(box->high), v_load(box->low)), 0.5);
    s->probe.half = v_mul(v_sub(v_load(box->high), v_load(box->low)), 0.5);
    s->probe.filter = s->probes->filter ? s->probes->filter + box->shape : NULL;
}

int bc_contacts(const bc_shapes *shapes, bc_list *found) {
    int32_t count, shared = 0;
    bounds *boxes = all_bounds(shapes, &count);
    if (count && shapes->group[boxes[0].shape] == BC_SHARED)
        shared = group_end(shapes, boxes, count, 0);

    forest scenery;
    bc_list stack = {.limit = INT64_MAX};
    contact_search s = {{.visit = test_shared}, shapes, shapes, NULL, 0, found};
    if (!forest_open(&scenery, shapes, boxes, shared)) found->status = BC_NO_MEMORY;
    for (int32_t first = shared, end; first < count && found->status == BC_OK; first = end) {
        end = group_end(shapes, boxes, count, first);
        if (!each_pair(boxes + first, end - first, &stack, test_pair, &s) && stack.status != BC_OK)
            found->status = stack.status;
        for (int32_t i = first; shared && i < end && found->status == BC_OK; i++) {
            aim(&s, boxes + i);
            forest_search(&scenery, BC_SHARED, &s.probe);
        }
    }
    forest_close(&scenery);
    free(stack.items);
    free(boxes);
    return sort_contacts(found, shapes->count);
}

int bc_overlaps(const bc_shapes *shapes, const bc_shapes *probes, const bc_ignore *ignore,
                bc_list *found) {
    int32_t count;
    bounds *boxes = all_bounds(shapes, &count);
    forest f;
    contact_search s = {{.visit = test_probe}, shapes, probes, ignore, 0, found};
    if (!forest_open(&f, shapes, boxes, count)) found->status = BC_NO_MEMORY;
    for (int32_t i = 0; i < probes->count && found->status == BC_OK; i++) {
        bounds box = shape_bounds(probes, i);
        aim(&s, &box);
        forest_search_with_shared(&f, probes->group[i], &s.probe);
    }
    forest_close(&f);
    free(boxes);
    return sort_contacts(found, shapes->count > probes->count ? shapes->count : probes->count);
}
