/* From contacts between shapes to events between entities. */
#include <stdlib.h>
#include <string.h>

#include "solid.h"

/* Events are counted into buckets: one for each group's hits, and then one for each's overlaps. */
static size_t bucket(const bc_shapes *shapes, const bc_contact *contact, size_t groups) {
    const bc_filter *a = shapes->filter + contact->a, *b = shapes->filter + contact->b;
    bool blocks = (a->block & b->channel) || (b->block & a->channel);
    return (size_t)shapes->group[contact->b] + (blocks ? 0 : groups);
}

int64_t bc_events(const bc_shapes *shapes, const int64_t *serial, const int64_t *id,
                  const bc_contact *contacts, int64_t count, bc_event *events) {
    size_t groups = (size_t)shapes->group[shapes->count - 1] + 1;
    int64_t *starts = calloc(2 * groups + 1, sizeof *starts);
    if (!starts) return -1;
    for (int64_t i = 0; i < count; i++) starts[bucket(shapes, contacts + i, groups) + 1]++;
    for (size_t i = 0; i < 2 * groups; i++) starts[i + 1] += starts[i];
    int64_t hits = starts[groups];
    for (const bc_contact *contact = contacts; contact < contacts + count; contact++) {
        bc_event *event = events + starts[bucket(shapes, contact, groups)]++;
        event->match = shapes->group[contact->b] - 1;
        event->a = (event->match < 0 ? id : serial)[contact->a];
        event->b = serial[contact->b];
        event->channel_a = shapes->filter[contact->a].channel;
        event->channel_b = shapes->filter[contact->b].channel;
        event->depth = contact->depth;
        memcpy(event->normal, contact->normal, sizeof event->normal);
        memcpy(event->point, contact->point, sizeof event->point);
    }
    free(starts);
    return hits;
}
